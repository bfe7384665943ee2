"""A volume of data

A million points along paths of the Lorenz equations are counted in 48 × 48 × 48 bins, and the
counts are smoothed. `Grid` makes the array a function, and `levels` draws three of its surfaces.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import gaussian_filter

import isoplot

point, visits = np.random.default_rng(0).normal(0, 5, (3, 2000)), []
for step in range(7000):
    x, y, z = point
    point = point + 0.002 * np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 * z / 3])
    if step >= 2000 and step % 10 == 0:
        visits.append(point)

counts, edges = np.histogramdd(np.hstack(visits).T, 48, [(-25, 25), (-30, 30), (-2, 52)])
x, y, z = ((edge[1:] + edge[:-1]) / 2 for edge in edges)
density = isoplot.Grid(gaussian_filter(counts, 1.6), x=x, y=y, z=z)

fig = plt.figure(figsize=(5.5, 4.2), layout="constrained")
ax = fig.add_subplot(projection="3d", elev=15, azim=-50, xlabel="x", ylabel="y", zlabel="z")
style = {"colors": ["skyblue", "gold", "crimson"], "alpha": [0.2, 0.35, 1], "shadows": False}
isoplot.plot3d(density, levels=[20, 130, 280], ax=ax, **style)
ax.locator_params(nbins=4)
ax.legend(title="Points in a bin", loc="upper left", bbox_to_anchor=(-0.15, 1))
plt.show()
