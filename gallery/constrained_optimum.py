"""A constrained optimum

A curve runs with f > 0 on its left, so matplotlib's ticks mark the side that a constraint forbids.
`intersections` gives the corners, `polygons` the area, and the best corner is the optimum.
"""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patheffects import withTickedStroke

import isoplot

CONSTRAINTS = ["x² + y² ≤ 25", "x + 3y ≤ 13", "2 ≤ xy", "0.5 ≤ y"]
WINDOW = (0, 7), (0, 5.4)

edges = [constraint.replace("≤", "=") for constraint in CONSTRAINTS]
feasible = " and ".join(CONSTRAINTS)
shape = isoplot.polygons(feasible, *WINDOW)
crossings = np.vstack([isoplot.intersections(f, g, *WINDOW) for f, g in combinations(edges, 2)])
slack = np.max([isoplot.Field(edge)(*crossings.T) for edge in edges], axis=0)
corners = crossings[slack < 1e-9]
best = max(corners, key=sum)

fig, ax = plt.subplots(figsize=(7.6, 4.8), layout="constrained")
ax.set(xlim=WINDOW[0], ylim=WINDOW[1], aspect="equal", xlabel="$x$", ylabel="$y$")
isoplot.fill(feasible, color="0.6", linewidth=0, label=f"Feasible, area {shape.area:.2f}")
levels = isoplot.contour("x + y", levels=[5, 7, 9], colors="0.4", linewidths=0.6)
ax.clabel(levels, fmt="x + y = %d", manual=[(3, 2), (5.6, 1.4), (5.7, 3.3)])
for edge, constraint in zip(edges, CONSTRAINTS, strict=True):
    isoplot.plot(edge, path_effects=[withTickedStroke(spacing=7, length=0.8)], label=constraint)
ax.plot(*corners.T, "o", color="k", markerfacecolor="w")
ax.plot(*best, "*", color="k", markersize=16, label=f"Greatest x + y = {sum(best):.6g}")
fig.legend(loc="outside right upper")
plt.show()
