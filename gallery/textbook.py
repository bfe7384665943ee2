"""A textbook figure

The function is pasted from LaTeX. With `ends=True`, each end that belongs to the graph gets a
filled dot, and each end or hole that doesn't gets a hollow one.
"""

import matplotlib.pyplot as plt

import isoplot

FUNCTION = r"""
f(x) = \begin{cases}
    \sqrt{x + 4}              & -4 \le x < -1 \\
    \frac{x^2 - 1}{2(1 - x)}  & -1 \le x \le 2 \\
    \lfloor x \rfloor - 1     & 2 < x < 5
\end{cases}
"""

fig, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
isoplot.plot(FUNCTION, (-4.6, 5.6), (-2.2, 3.6), ends=True, linewidth=2, markersize=7)
ax.set(aspect="equal", xticks=[-4, -3, -2, -1, 1, 2, 3, 4, 5], yticks=[-2, -1, 1, 2, 3])
ax.spines[["left", "bottom"]].set(position="zero", zorder=1)
ax.spines[["top", "right"]].set_visible(False)
ax.grid(alpha=0.3)
plt.show()
