"""The normal of a surface f = 0 is its unit gradient, ∇f / |∇f|, which points toward f > 0.

The gradient is the one that the distance estimate uses, by autodiff or by differences. Where it
vanishes or doesn't exist, the normal is taken from just before the surface, along the ray.
"""

from types import ModuleType

import numpy as np

from ..._field.function import Function
from ..._gradient.differences import differences
from ..._search.bisection import find_flips
from ..._util.arrays import length, unit
from ..._util.types import Array, Floats, Mask, Points, Vectors
from ..surfaces.implicit import ImplicitSurface, SurfacePoints

_STEP_BACK = 1e-4  # cells: clear of rounding, and far below a pixel
_WALL_STEP = 2e-3  # cells; bisection places a wall a thousand times more closely than this


def normal_of(gradient: Vectors, xp: ModuleType = np) -> list[Array]:
    """∇f / |∇f|, which is NaN where the gradient is 0 or not finite."""
    normal = unit(gradient, xp)
    is_known = xp.isfinite(sum(normal))
    return [xp.where(is_known, part, xp.nan) for part in normal]


def normals_at(surface: ImplicitSurface, spots: SurfacePoints) -> Points:
    """The normals at points of a surface. Where f gives no hint, they face back along the ray."""
    normals = np.array(normal_of(surface.product.value_and_gradient(spots.points)[1]))
    if (is_odd := np.isnan(normals[0]) | spots.is_wall).any():
        points, heading, is_wall = spots.select(is_odd)
        before = points - _STEP_BACK * heading
        gradient = surface.product.value_and_gradient(before)[1]
        gradient = np.where(length(gradient) > 0, gradient, surface.f.value_and_gradient(before)[1])
        if is_wall.any():
            gradient[:, is_wall] = _across_wall(surface.f, points[:, is_wall], heading[:, is_wall])
        mended = normal_of(gradient)
        normals[:, is_odd] = np.where(np.isnan(mended), -heading, mended)
    return normals


def _across_wall(f: Function, points: Points, heading: Points) -> list[Floats]:
    """The outward gradient, at a discontinuity, of the distance along the ray to it."""
    reach = 32 * _WALL_STEP * heading

    def is_inside(points: Points) -> Mask:
        return f.values(points) < 0

    starts_inside = is_inside(points - _WALL_STEP * heading)

    def to_wall(start: Vectors) -> Floats:
        share = find_flips(is_inside, np.array([start - reach, start + reach]), starts_inside, 16)
        return np.where(starts_inside, -share, share)

    return differences(to_wall, list(points), to_wall(points), [_WALL_STEP] * 3, central=False)
