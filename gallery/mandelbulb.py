"""The Mandelbulb

The Mandelbrot iteration with eighth powers, in spherical coordinates. Tracking how fast nearby
points part gives an estimate of the distance to the set, which is all that a ray needs.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot


def eighth_power(x, y, z):
    """Raise the radius to the eighth power, and multiply both angles by eight."""
    across = np.sqrt(x**2 + y**2) + 1e-9
    tilt, turn = (z + 1j * across) ** 8, (x / across + 1j * (y / across)) ** 8
    return tilt.imag * turn.real, tilt.imag * turn.imag, tilt.real


def distance(x, y, z):
    point, growth = (x, y, z), 1.0
    for _ in range(4):
        radius = np.sqrt(sum(part**2 for part in point))
        moved = [part + start for part, start in zip(eighth_power(*point), (x, y, z), strict=True)]
        point = [np.where(radius < 2, new, old) for new, old in zip(moved, point, strict=True)]
        growth = np.where(radius < 2, 8 * radius**7 * growth + 1, growth)
    radius = np.sqrt(sum(part**2 for part in point))
    return 0.5 * np.log(radius) * radius / growth - 0.0008


def by_radius(x, y, z):
    return plt.cm.magma(0.33 + 1.3 * (np.sqrt(x**2 + y**2 + z**2) - 0.65))


fig, ax = plt.subplots(figsize=(5.5, 5.5), layout="constrained")
side = (-1.15, 1.15)
camera = isoplot.Camera.orbit(elev=32, azim=-55, distance=4.7)
isoplot.plot3d(distance, side, side, side, camera=camera, lipschitz=1, color=by_radius, samples=5)
plt.show()
