"""The area under a curve, and Riemann bars

An inequality shades the area, and an integral draws how it grows. `floor` holds the height still
across each bar, and the strict inequality leaves a line out between the bars.
"""

import matplotlib.pyplot as plt

import isoplot

AREA = r"""
f(x) = 1 + \sin 2x
y = f(x)
0 <= y <= f(x) {0 <= x <= 2}
y = \int_0^x f(t) dt
"""
BARS = """
f(x) = 4 - x^2
h = 2/n
y = f(x)
0 <= y <= f(h floor(x/h)) and 0 <= x <= 2 and mod(x, h) > 0
"""

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
isoplot.plot(AREA, (-0.5, 3.5), (-0.5, 4.5), ax=left, label=["f", "area", "∫ f from 0 to x"])
isoplot.plot(BARS, (-0.3, 2.3), (-0.5, 4.5), ax=right, params={"n": 8}, linestyle="-")
left.legend(loc="upper left")
for ax in (left, right):
    ax.grid(alpha=0.3)
plt.show()
