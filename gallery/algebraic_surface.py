"""Barth's sextic

A polynomial of degree six with 65 double points, the most that one can have. There is no mesh,
so the points where its cones meet stay sharp.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot

PHI = (1 + 5**0.5) / 2


def barth(x, y, z):
    r2 = x**2 + y**2 + z**2
    planes = (PHI**2 * x**2 - y**2) * (PHI**2 * y**2 - z**2) * (PHI**2 * z**2 - x**2)
    return (4 * planes == (1 + 2 * PHI) * (r2 - 1) ** 2) & (r2 < 2.2**2)


def by_radius(x, y, z):
    return plt.cm.cool((np.sqrt(x**2 + y**2 + z**2) - 0.7) / 1.5)


fig, ax = plt.subplots(figsize=(5.5, 5.5), layout="constrained")
side = (-2.3, 2.3)
camera = isoplot.Camera.orbit(elev=18, azim=-76, distance=8.7)
isoplot.plot3d(barth, side, side, side, camera=camera, color=by_radius)
plt.show()
