"""A gyroid

The triply periodic surface sin x cos y + sin y cos z + sin z cos x = 0, thickened into a wall
and cut to a ball by two inequalities.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot


def gyroid(x, y, z):
    return np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)


def wall(x, y, z):
    return (abs(gyroid(x, y, z)) < 0.22) & (np.sqrt(x**2 + y**2 + z**2) < 8)


def by_side(x, y, z):
    value = gyroid(x, y, z)[:, None]
    sides = np.where(value > 0, (0.98, 0.62, 0.2), (0.15, 0.62, 0.72))
    return np.where(abs(value) > 0.21, sides, (0.96, 0.95, 0.92))


fig, ax = plt.subplots(figsize=(5.5, 5.5), layout="constrained")
isoplot.plot3d(wall, color=by_side, lipschitz=3**0.5, elev=24, azim=-58)
plt.show()
