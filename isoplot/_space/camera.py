"""Where a surface is seen from, and the ray through each position in the picture.

Rays are in *world* units: from the centre of the scene, with its radius as 1. Positions are pixels
from the picture's top left corner. `xp` is numpy or jax.numpy.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._util.arguments import describe, direction, number, numbers, positive
from .._util.arrays import unit
from .._util.types import Array, Floats, Points, Vectors

Vector = tuple[float, float, float]

_STEEPEST = 89.99  # degrees; at the pole itself the azimuth would be lost


@dataclass(frozen=True, init=False)
class Camera:
    """A right-handed point of view. It is immutable, and keeps its arguments as attributes.

    Args:
        eye: The camera's position (x, y, z), in data units.
        target: The point seen in the middle of the picture.
        up: The direction that points up in the picture. Looking along it is allowed.
        fov: The vertical field of view, in degrees.
        height: The height of the view in data units. It makes the camera orthographic: rays are
            then parallel, and start in the plane through `eye`.
    """

    eye: Vector
    target: Vector
    up: Vector
    fov: float
    height: float | None

    def __init__(
        self,
        eye: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        *,
        up: ArrayLike = (0, 0, 1),
        fov: float = 30,
        height: float | None = None,
    ) -> None:
        vars(self).update(
            eye=numbers("eye", eye, 3),
            target=numbers("target", target, 3),
            up=direction("up", up),
            fov=positive("fov", fov, most=179),
            height=None if height is None else positive("height", height),
        )
        if not 0 < self.distance < math.inf:
            raise ValueError(
                f"eye and target must be a finite, nonzero distance apart, but got {self.eye} "
                f"and {self.target}; move one of them"
            )

    @classmethod
    def orbit(
        cls,
        *,
        elev: float = 30,
        azim: float = -60,
        distance: float = 5,
        target: ArrayLike = (0, 0, 0),
        fov: float = 30,
        height: float | None = None,
    ) -> "Camera":
        """A camera placed by angles, as in matplotlib's `view_init`, with z up.

        Args:
            elev: The eye's angle above the xy plane, in degrees.
            azim: Its angle about the z axis, from x toward y, in degrees.
            distance: From the eye to `target`, in data units.
            target: The point seen in the middle of the picture.
            fov: The vertical field of view, in degrees.
            height: The height of an orthographic view, in data units.
        """
        elev, azim = number("elev", elev), number("azim", azim)
        eye = numbers("target", target, 3) + positive("distance", distance) * _heading(elev, azim)
        up = (0, 0, 1) if abs(elev) <= _STEEPEST else _heading(elev + 90, azim)
        return cls(eye, target, up=up, fov=fov, height=height)

    @property
    def distance(self) -> float:
        """From the eye to the target, in data units."""
        return math.dist(self.eye, self.target)

    def turned(self, *, elev: float = 0, azim: float = 0) -> "Camera":
        """This camera, moved around its target at the same distance.

        Args:
            elev: Degrees to rise by. The camera stops just short of looking along `up`.
            azim: Degrees to go around `up`, anticlockwise as seen from above.
        """
        forward, right, _ = axes_of(self)
        up = np.array(unit(self.up))
        outward = np.cross(right, up)
        now = math.degrees(math.atan2(-forward @ up, -forward @ outward))
        raised = min(max(now + number("elev", elev), -_STEEPEST), _STEEPEST)
        offset = _heading(raised, number("azim", azim)) @ np.array([outward, right, up])
        return replace(self, eye=tuple(self.target + self.distance * offset))


def axes_of(camera: Camera) -> Floats:
    """The unit vectors forward, right and up of the picture, as rows."""
    forward = unit(np.subtract(camera.target, camera.eye))
    rights = (np.cross(forward, up) for up in (unit(camera.up), (0, 1, 0), (0, 0, 1)))
    right = unit(next(right for right in rights if math.hypot(*right) > 1e-9))
    return np.array([forward, right, np.cross(right, forward)])


def checked_camera(camera: object) -> Camera | None:
    if camera is None or isinstance(camera, Camera):
        return camera
    raise TypeError(
        f"camera must be a Camera, such as isoplot.Camera((3, -4, 2)), but got {describe(camera)}"
    )


def _heading(elev: float, azim: float) -> Floats:
    elev, azim = math.radians(elev), math.radians(azim)
    level = math.cos(elev)
    return np.array([level * math.cos(azim), level * math.sin(azim), math.sin(elev)])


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
        """The starts and unit directions of the rays through some positions."""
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
    eye = (camera.eye - centre) / radius
    return Projection(eye, axes_of(camera), np.array(pixel), np.divide(size, 2))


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
