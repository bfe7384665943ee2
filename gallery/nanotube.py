"""A large model

A boron nitride nanotube of 280 atoms and 406 bonds, each a shape with its own colour. In each cell
of the box, only the few shapes that can be the nearest are evaluated.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial import KDTree

import isoplot
from isoplot import sdf

AROUND, RINGS = 7, 20  # an armchair tube, with bonds of length 1

ring, cell, kind = np.indices((RINGS, AROUND, 2)).reshape(3, -1)
radius = 3 * AROUND / (2 * np.pi)
angle = (3 * cell + kind + 1.5 * ring) / radius
places = np.c_[ring * 3**0.5 / 2, radius * np.cos(angle), radius * np.sin(angle)]

atoms = [
    sdf.sphere(0.3).translate(place).color("royalblue" if is_nitrogen else "lightsalmon")
    for place, is_nitrogen in zip(places, kind, strict=True)
]
bonds = [
    sdf.capsule(places[i], places[j], 0.11).color("gainsboro")
    for i, j in KDTree(places).query_pairs(1.1)
]

fig, ax = plt.subplots(figsize=(4.8, 3), layout="constrained")
camera = isoplot.Camera((31, -20, 9), target=(9.6, 0, -0.5), fov=21)
isoplot.plot3d(atoms[0].union(*atoms[1:], *bonds), camera=camera)
plt.show()
