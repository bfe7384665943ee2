"""Curves, regions and surfaces

An implicit curve, shaded inequalities, a function with poles, and a surface: one call each.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot

BLUE, ORANGE, TEAL, PINK = "#2458b3", "#f08a24", "#12968f", "#d6336c"


def fan(x: float, y: float) -> float:
    r, angle = np.hypot(x, y), np.arctan2(y, x)
    return r - 1 + np.sin(3 * angle + 2 * r**2) / 2


def by_height(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    return plt.cm.plasma(0.58 + z / 7)


fig, (curve, region, graph, surface) = plt.subplots(1, 4, figsize=(12, 3.4), layout="constrained")

side = (-1.8, 1.8)
levels = np.arange(-5, 10) / 5
isoplot.contour(fan, side, side, ax=curve, levels=levels, colors=BLUE, linewidths=0.7, alpha=0.3)
isoplot.fill(fan, ax=curve, color=BLUE, alpha=0.12, linewidth=0)
isoplot.plot(fan, ax=curve, color=BLUE, linewidth=4)
curve.set_title(r"$r - 1 + \sin(3\theta + 2r^2)\,/\,2 = 0$")

region.set(xlim=(-1.8, 1.8), ylim=(-1.95, 1.65), title="Inequalities")
for text, color in [("(x² + y² − 1)³ ≤ x²y³", PINK), ("y < sin(3x)/2", ORANGE)]:
    isoplot.plot(text, ax=region, color=color, linewidth=2, label=text)
region.legend(loc="lower center")

isoplot.plot(np.tan, (-2 * np.pi, 2 * np.pi), (-6, 6), ax=graph, color=TEAL, linewidth=3)
graph.set_title(r"$y = \tan x$, with no false lines")

tanglecube = "x^4 + y^4 + z^4 - 5(x^2 + y^2 + z^2) + 11.8 = 0"
isoplot.plot3d(tanglecube, ax=surface, color=by_height, elev=22, azim=-62)
surface.set_title("$x^4 + y^4 + z^4 + 11.8 = 5r^2$")

for ax in fig.axes:
    ax.set(xticks=[], yticks=[], box_aspect=1)
    ax.spines[:].set_color("0.8")
plt.show()
