"""Data around a fitted surface

Noisy measurements, their least-squares quadratic, and the residuals. The points and the lines are
mplot3d's own. Those behind the surface are dimmed by it.
"""

import matplotlib.pyplot as plt
import numpy as np
from mpl_toolkits.mplot3d.art3d import Line3DCollection

import isoplot

rng = np.random.default_rng(3)
x, y = rng.uniform(-2, 2, (2, 70))
z = 5 - 0.6 * x**2 - 0.35 * y**2 + 0.3 * x * y + rng.normal(0, 0.55, x.size)


def terms(x, y):
    return [1 + 0 * x, x, y, x**2, x * y, y**2]


weights = np.linalg.lstsq(np.transpose(terms(x, y)), z)[0]


def fit(x, y):
    return sum(weight * term for weight, term in zip(weights, terms(x, y), strict=True))


fig = plt.figure(figsize=(5.5, 4.4), layout="constrained")
ax = fig.add_subplot(projection="3d", elev=24, azim=-52, xlabel="x", ylabel="y", zlabel="z")
ax.scatter(x, y, z, color="black", s=14, depthshade=False, label="data")
residuals = np.transpose([[x, y, z], [x, y, fit(x, y)]], (2, 0, 1))
ax.add_collection3d(Line3DCollection(residuals, color="black", linewidth=0.8))
isoplot.plot3d(fit, (-2, 2), (-2, 2), ax=ax, color="orange", alpha=0.8, label="fit")
ax.locator_params(nbins=4)
ax.legend(loc="upper left")
plt.show()
