"""The ray through each position in the picture, in box units. `xp` is numpy or jax.numpy."""

import math
from collections.abc import Sequence
from functools import reduce
from types import ModuleType
from typing import NamedTuple

import numpy as np

from .._types import Array
from .camera import Camera, axes_of
from .scene import Scene

Vectors = Sequence[Array]  # the x, y and z of many vectors


class View(NamedTuple):
    """A camera as plain numbers, so that compiled code takes it as an argument."""

    eye: Array
    axes: Array  # forward, right and up
    pixel: Array  # a pixel's width at the eye, and its growth with distance; one of them is 0
    half_sides: Array

    def footprint(self, depth: Array) -> Array:
        """The width of a pixel at some distance along a ray."""
        return self.pixel[0] + self.pixel[1] * depth


class Rays(NamedTuple):
    """Stretches of rays. The distance t along each runs from 0 to `length`."""

    origin: Vectors
    direction: Vectors
    length: Array
    footprint: Array  # at the origin

    def at(self, t: Array) -> list[Array]:
        return along(self.origin, self.direction, t)


def view_of(scene: Scene, camera: Camera, rows: int) -> View:
    if camera.height is None:
        pixel = 0.0, 2 * math.tan(math.radians(camera.fov) / 2) / rows
    else:
        pixel = camera.height / scene.radius / rows, 0.0
    eye = (camera.eye - scene.centre) / scene.radius
    return View(eye, axes_of(camera), np.array(pixel), scene.half_sides)


def lines_of_sight(view: View, u: Array, v: Array, xp: ModuleType = np) -> tuple[Vectors, Vectors]:
    """Starts and unit directions for positions `u` px right of the middle and `v` px above it."""
    forward, right, up = view.axes
    shift, spread = view.pixel
    u, v = u.astype(float), v.astype(float)
    aside = [u * right[k] + v * up[k] for k in range(3)]
    shrink = 1 / xp.sqrt(1 + spread**2 * (u * u + v * v))
    origin = [view.eye[k] + shift * aside[k] for k in range(3)]
    return origin, [(forward[k] + spread * aside[k]) * shrink for k in range(3)]


def box_span(
    origin: Vectors, direction: Vectors, half_sides: Vectors, xp: ModuleType = np
) -> tuple[Array, Array]:
    """Where each ray enters and leaves a centred box. It misses if the second comes first."""
    entries, exits = [], []
    for k in range(3):
        inverse = 1 / xp.where(direction[k] == 0, 1e-30, direction[k])
        middle, half = -origin[k] * inverse, half_sides[k] * xp.abs(inverse)
        entries.append(middle - half)
        exits.append(middle + half)
    return reduce(xp.maximum, entries, 0.0), reduce(xp.minimum, exits)


def along(origin: Vectors, direction: Vectors, t: Array) -> list[Array]:
    return [origin[k] + t * direction[k] for k in range(3)]


def dot(a: Vectors, b: Vectors) -> Array:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
