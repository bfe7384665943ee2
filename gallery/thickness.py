"""A graph at constant thickness

The test |y - f(x)| < h measures straight up, so the line thins out wherever it is steep, whatever
h is. A stroke measures across the curve.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot


def chirp(x: float) -> float:
    return np.sin(x**2)


def gap(x: float, y: float, h: float) -> float:
    return abs(y - chirp(x)) - h


WINDOW = (0, 4.6), (-1.4, 1.4)
fig, (thin, thick, even) = plt.subplots(1, 3, figsize=(11, 2.8), layout="constrained")
for ax, h in [(thin, 0.015), (thick, 0.07)]:
    isoplot.fill(gap, *WINDOW, ax=ax, params={"h": h}, color="C0", alpha=1, linewidth=0)
    ax.set(title=f"$|y - f(x)| < {h}$", xticks=[], yticks=[])
isoplot.plot(chirp, *WINDOW, ax=even, linewidth=8)
even.set(title="Constant thickness", xticks=[], yticks=[])
plt.show()
