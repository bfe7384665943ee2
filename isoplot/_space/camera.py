"""Where a surface is seen from."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._util.arguments import describe, direction, number, numbers, positive
from .._util.arrays import unit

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
        upright = abs(elev) <= _STEEPEST
        up = (0, 0, 1) if upright else _heading(elev + 90, azim)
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


def axes_of(camera: Camera) -> NDArray[np.float64]:
    """The unit vectors forward, right and up of the picture, as rows."""
    forward = unit(np.subtract(camera.target, camera.eye))
    rights = (np.cross(forward, up) for up in (unit(camera.up), (0, 1, 0), (0, 0, 1)))
    right = unit(next(right for right in rights if math.hypot(*right) > 1e-9))
    return np.array([forward, right, np.cross(right, forward)])


def checked_camera(camera: Any) -> Camera | None:
    if camera is None or isinstance(camera, Camera):
        return camera
    raise TypeError(
        f"camera must be a Camera, such as isoplot.Camera((3, -4, 2)), but got {describe(camera)}"
    )


def _heading(elev: float, azim: float) -> NDArray[np.float64]:
    elev, azim = math.radians(elev), math.radians(azim)
    level = math.cos(elev)
    return np.array([level * math.cos(azim), level * math.sin(azim), math.sin(elev)])
