"""Where sampling goes wrong

matplotlib's `contour` joins changes of sign on a grid, here of 200 × 200 points. It draws poles
and jumps as if they were zeros, misses what touches zero or is thin, and can't follow a zoom.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot

CASES = {
    "A pole\n$y = \\tan x$": (lambda x, y: y - np.tan(x), (-5, 5), (-5, 5)),
    "A jump\n$y = \\lfloor x \\rfloor$": (lambda x, y: y - np.floor(x), (-2.5, 2.5), (-3.5, 2.5)),
    "A touching zero\n$y\\,(x^2 + y^2 - 1)^2 = 0$": (
        lambda x, y: y * (x**2 + y**2 - 1) ** 2,
        (-1.5, 1.5),
        (-1.5, 1.5),
    ),
    "A cusp\n$y^2 = x^7$": (lambda x, y: y**2 - x**7, (-0.1, 1), (-1, 1)),
    "A deep zoom\n$y = x\\,\\sin(1/x)$": (lambda x, y: y - x * np.sin(1 / x), (-1, 1), (-1, 1)),
}

fig, axes = plt.subplots(2, 5, figsize=(11, 4.9), sharex="col", sharey="col", layout="constrained")
for (title, (f, xlim, ylim)), (top, bottom) in zip(CASES.items(), axes.T, strict=True):
    x, y = np.meshgrid(np.linspace(*xlim, 200), np.linspace(*ylim, 200))
    top.contour(x, y, f(x, y), levels=[0], colors="C3", linewidths=2)
    isoplot.plot(f, xlim, ylim, ax=bottom, linewidth=2)
    top.set(title=title, xticks=[], yticks=[])

# Both were drawn for the wide view. Only one is drawn afresh for this, 500 times narrower.
axes[0, -1].set(xlim=(0.014, 0.018), ylim=(-0.025, 0.025))
axes[0, 0].set_ylabel("plt.contour", color="C3", size="x-large")
axes[1, 0].set_ylabel("isoplot.plot", color="C0", size="x-large")
plt.show()
