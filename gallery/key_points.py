"""Key points

`marks=True` labels the intercepts, turns and inflections in view, and the points at which the
curves of one text meet. Values are exact where that is plain, and they follow a pan or a zoom.
"""

import matplotlib.pyplot as plt

import isoplot

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
isoplot.plot("f(x) = x^3 - 3x; y = f(x); y = f'(x)", (-2.8, 2.8), (-4, 4), ax=left, marks=True)
isoplot.plot("r = 1 + cos θ; r = 3 cos θ", (-1, 3.6), (-2, 2), ax=right, marks=True)
right.set_aspect("equal")
for ax in (left, right):
    ax.legend(loc="lower right")
    ax.grid(alpha=0.3)
plt.show()
