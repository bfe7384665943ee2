"""Telling whether a mesh has lost a part that is thinner than its cells."""

import numpy as np

from ..._field.function import Function
from ..._util.types import Mask, Points
from ..raymarch.normals import normals_at
from ..surfaces.implicit import ImplicitSurface
from .dual_contouring import Contour

_TIP = 3  # cells that a sharp edge or point may reach past the mesh
_PARALLEL = 0.99  # the cosine of 8 degrees; faces at a wider angle make an edge, not a wall
_CHECKED = 20_000  # places, at which thin parts are looked for


def has_thin_part(surface: ImplicitSurface, contour: Contour) -> bool:
    has_thin_wall = surface.is_solid and _has_thin_wall(surface.f, contour)
    return has_thin_wall or _has_lost_part(surface, contour)


def _has_thin_wall(f: Function, contour: Contour) -> bool:
    """Whether, less than a cell inside the mesh, the solid ends at a face that is parallel."""
    stride = contour.crossings.shape[1] // _CHECKED + 1
    points, normals = contour.crossings[:, ::stride], contour.normals[:, ::stride]
    value, gradient = f.value_and_gradient(points - 0.8 * normals)
    is_opposed = (gradient * normals).sum(axis=0) < -_PARALLEL * np.linalg.norm(gradient, axis=0)
    return int(np.count_nonzero((value > 0) & is_opposed)) > 8


def _has_lost_part(surface: ImplicitSurface, contour: Contour) -> bool:
    """Whether the surface goes on well away from the mesh."""
    f, is_near = surface.f, np.zeros(np.array(surface.f.view.size) // _TIP + 3, bool)
    is_near[tuple((contour.crossings / _TIP + 1).astype(np.intp))] = True

    def are_far(points: Points) -> Mask:
        around = (points[:, None] / _TIP).astype(np.intp) + np.indices((3, 3, 3)).reshape(3, -1, 1)
        return ~is_near.take(np.ravel_multi_index(tuple(around), is_near.shape, "clip")).any(axis=0)

    cells = contour.uncrossed.select(np.s_[:: contour.uncrossed.number // _CHECKED + 1])
    cells = cells.select(are_far(cells.at(0.5)))
    if not cells.number:
        return False
    centres = cells.children(2, f.bounds(cells, 2).holds_zero())[0].at(0.5)
    spots = surface.thin_parts(centres)
    points, normals = spots.points, normals_at(surface, spots)
    spans = np.array([axis.span for axis in f.view.axes])
    is_real = ((points >= spans[:, :1]) & (points <= spans[:, 1:])).all(axis=0)
    if surface.is_solid:  # what only touches 0, as between stacked blocks, bounds nothing
        before, after = (f.values(points + step * normals) < 0 for step in (-1e-3, 1e-3))
        is_real &= before != after
    return bool(are_far(points[:, is_real]).any())
