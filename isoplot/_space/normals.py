"""Normals for the few hits at which the compiled gradient gives none."""

import numpy as np

from .._field.gradients import differences, unit
from .._types import Array
from .engine import Engine
from .rays import Vectors, along

_WALL_STEP = 0.02  # pixels
_WALL_SEARCH = 32  # steps to either side
_BISECTIONS = 16


def mended_normals(
    engine: Engine, point: Array, direction: Array, footprint: Array, is_wall: Array
) -> Array:
    """Unit normals at points in box units. Where f gives no hint at all, they face the eye."""
    gradient = np.empty_like(point)
    with np.errstate(all="ignore"):
        if is_wall.any():
            walls = point[:, is_wall], direction[:, is_wall], footprint[is_wall]
            gradient[:, is_wall] = _across_wall(engine, *walls)
        if not is_wall.all():
            # A step back leaves a zero that only touches, where the gradient vanishes.
            before = (point - 1e-3 * footprint * direction)[:, ~is_wall]
            gradient[:, ~is_wall] = engine.host.value_and_gradient(before)[1]
        normal = np.array(unit(list(gradient)))
    return np.where(np.isfinite(normal).all(axis=0), normal, -direction)


def _across_wall(engine: Engine, point: Array, direction: Array, footprint: Array) -> Vectors:
    """Where f leaps, the gradient of the distance along the ray to the leap, pointing outward."""
    step = _WALL_STEP * footprint
    reach = _WALL_SEARCH * step

    def is_inside(start: Vectors, t: Array) -> Array:
        return engine.host.value(along(start, direction, t)) < 0

    starts_inside = is_inside(point, -step)

    def to_wall(start: Vectors) -> Array:
        t = np.zeros_like(step)
        for turn in range(1, _BISECTIONS + 1):
            t += np.where(is_inside(start, t) == starts_inside, reach, -reach) / 2**turn
        return np.where(starts_inside, -t, t)

    return differences(to_wall, list(point), to_wall(point), [step] * 3, central=False)
