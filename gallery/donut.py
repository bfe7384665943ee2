"""A donut

One equation gives the dough. The icing is a colour that depends on position.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot


def icing(x, y, z):
    angle = np.arctan2(y, x)
    drips = 0.14 + 0.06 * np.sin(9 * angle) + 0.04 * np.sin(14 * angle + 1)
    return np.where((z > drips)[:, None], (0.96, 0.42, 0.6), (1, 0.76, 0.46))


fig, ax = plt.subplots(figsize=(6, 4.5), layout="constrained")
camera = isoplot.Camera.orbit(elev=36, distance=4.9, target=(0, 0, -0.12))
isoplot.plot3d(
    "(sqrt(x^2 + y^2) - 1)^2 + z^2 = 0.22", camera=camera, color=icing, light=(-0.1, -1, 0.9)
)
plt.show()
