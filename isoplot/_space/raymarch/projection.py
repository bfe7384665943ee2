"""The ray through each position in a picture. `xp` is numpy or jax.numpy.

Rays are in *world* units: from the centre of the scene, with its radius as 1. Positions are pixels
from the picture's top left corner.
"""

import math
from collections.abc import Sequence
from functools import reduce
from types import ModuleType
from typing import NamedTuple

import numpy as np

from ..._util.types import Array, Floats, Points, Vectors
from ..camera import Camera, axes_of


class Projection(NamedTuple):
    """A camera as plain numbers, so that compiled code takes it as an argument."""

    eye: Floats
    axes: Floats  # forward, right and up
    pixel: Floats  # a pixel's width at the eye, and its growth with distance
    middle: Floats  # the position that lies straight ahead

    def footprint(self, depth: Array) -> Array:
        """The width of a pixel at some distance along a ray."""
        return self.pixel[0] + self.pixel[1] * depth

    def rays(self, u: Array, v: Array, xp: ModuleType = np) -> tuple[list[Array], list[Array]]:
        """Starts and unit directions."""
        (forward, right, up), (shift, spread) = self.axes, self.pixel
        u, v = u - self.middle[0], self.middle[1] - v
        aside = [u * right[k] + v * up[k] for k in range(3)]
        shrink = 1 / xp.sqrt(1 + spread**2 * (u * u + v * v))
        origin = [self.eye[k] + shift * aside[k] for k in range(3)]
        return origin, [(forward[k] + spread * aside[k]) * shrink for k in range(3)]

    def to_picture(self, points: Points) -> Points:
        """The position of each point in the picture, and its distance ahead."""
        ahead, right, up = np.einsum("ij,j...->i...", self.axes, (points.T - self.eye).T)
        size = self.footprint(ahead)
        return np.array([self.middle[0] + right / size, self.middle[1] - up / size, ahead])


def projection_of(camera: Camera, centre: Floats, radius: float, size: Sequence[int]) -> Projection:
    if camera.height is None:
        pixel = 0.0, 2 * math.tan(math.radians(camera.fov) / 2) / size[1]
    else:
        pixel = camera.height / radius / size[1], 0.0
    return Projection(
        (camera.eye - centre) / radius, axes_of(camera), np.array(pixel), np.divide(size, 2)
    )


def box_span(
    origin: Vectors, direction: Vectors, low: Vectors, high: Vectors, xp: ModuleType = np
) -> tuple[Array, Array]:
    """Where each ray enters and leaves a box. It misses if the second comes first."""
    entries, exits = [], []
    for k in range(3):
        inverse = 1 / xp.where(direction[k] == 0, 1e-30, direction[k])
        middle = ((low[k] + high[k]) / 2 - origin[k]) * inverse
        half = (high[k] - low[k]) / 2 * xp.abs(inverse)
        entries.append(middle - half)
        exits.append(middle + half)
    return reduce(xp.maximum, entries, 0.0), reduce(xp.minimum, exits)


def ray_points(origin: Vectors, direction: Vectors, t: Array) -> list[Array]:
    return [origin[k] + t * direction[k] for k in range(3)]
