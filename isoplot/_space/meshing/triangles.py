"""A formula as one mesh, cut at its box and at the condition that limits it."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._field.formula import Formula
from ..._field.view import Axis, View
from ..._search.bisection import find_flips
from ..._search.diagnostics import Diagnostics
from ..._solve.attempt import Attempt
from ..._solve.driver import solve
from ..._util.arrays import along, chunks, quietly, spread
from ..._util.color import to_bytes
from ..._util.lazy import spatial
from ..._util.types import Indices, Mask, Points, Sampler
from ..surfaces.implicit import ImplicitSurface, take_apart
from ..surfaces.models import Box, Model, colors_of, or_default, shape_of
from .accuracy import Gauge
from .dual_contouring import Contour, dual_contour
from .rims import BORDER, closed, continued
from .simplify import simplified

MOST_TRIANGLES = 6_000_000  # of an even mesh, which then takes under 2 GB

_FIRST = 96  # cells along the box, from which a mesh is refined
_MOST_REFINED = 2_000_000  # triangles, which take three times the memory to simplify
_MOST_CELLS = 2**30, 30_000  # in the box, and along it
_GAUGED = 4000, 30_000  # points of the surface: for an even mesh, and for one by tolerance
_SHARE = 0.8  # of the tolerance, since the error is measured only at some points


class Triangles(NamedTuple):
    vertices: Points  # in data units; or while they are refined, in cells
    faces: Indices  # (n, 3)
    colors: NDArray[np.uint8] | None = None  # RGBA for each vertex


class TooManyTriangles(Exception):
    """A mesh would be over the size limit. The argument is a resolution that would not."""


class _Draft(NamedTuple):
    """The triangles of each surface in one view, and how they measure, in its cells."""

    parts: list[tuple[Triangles, Gauge]]
    thinnest: float
    error: float  # or 0, if it is within the tolerance
    diagnostics: Diagnostics


def find_triangles(
    formula: Formula, box: Box, resolution: int | None, tolerance: float | None
) -> tuple[list[Triangles], Diagnostics]:
    """A mesh for each of a formula's surfaces. With no `resolution`, its cells shrink as needed."""
    sides = np.ptp(box, axis=1) / (longest := np.ptp(box, axis=1).max())
    finest = resolution or min((_MOST_CELLS[0] / sides.prod()) ** (1 / 3), _MOST_CELLS[1])
    cells: float = resolution or _FIRST
    while True:
        axes = map(Axis, box, [(BORDER, BORDER + count) for count in (sides * cells).tolist()])
        view = View(tuple(axes), tuple(np.ceil(sides * cells + 2 * BORDER).astype(int).tolist()))
        limit = _SHARE * (tolerance or 0) * cells / longest
        search = partial(_search, formula, view, limit)
        parts, thinnest, error, diagnostics = solve(search, 20 * max(view.size) ** 2)
        count = sum(len(part.faces) for part, _ in parts)
        most = min(finest, cells * math.sqrt(_MOST_REFINED / max(count, 1)))
        is_final = most < 1.15 * cells or diagnostics.undecided or diagnostics.surrogate_error
        if is_final or thinnest >= 1 and not error:
            break
        # Errors fall with the square of a cell's size, once no part is lost.
        wanted = 1.15 / thinnest if thinnest < 1 else 1.2 * math.sqrt(error / limit)
        cells, parts = min(cells * np.clip(wanted, 1.4, 6), most), []
    is_ragged = thinnest < 0.6 or any(gauge.is_partial for _, gauge in parts)
    diagnostics.thin_part, diagnostics.no_volume = longest / cells * is_ragged, not count
    diagnostics.mesh_error = longest / cells * error * (_SHARE * error > limit)
    finish = partial(_finished, view, partial(_colors, formula, view, diagnostics), limit, error)
    return [finish(part, gauge) for part, gauge in parts if len(part.faces)], diagnostics


def _search(formula: Formula, view: View, limit: float, attempt: Attempt) -> _Draft:
    solid = formula.but(filled=True) if shape_of(formula) else formula
    (_, surfaces, equations), diagnostics = take_apart(solid, view, attempt), attempt.diagnostics
    diagnostics.only_a_curve = not surfaces and any(each.others for each in equations)
    surfaces = [closed(each) if each.is_solid else continued(each) for each in surfaces]
    if (count := sum(map(_expected_triangles, surfaces))) > MOST_TRIANGLES:
        raise TooManyTriangles(0.97 * view.extent.max() * math.sqrt(MOST_TRIANGLES / count))
    parts, thinnest, error = [], math.inf, 0.0
    for surface in surfaces:
        contour = dual_contour(surface)
        diagnostics.undecided |= attempt.budget.is_low
        own = (contour.vertices, contour.faces) if surface.is_solid else _trimmed(surface, contour)
        gauge = Gauge(surface, contour, _GAUGED[bool(limit)])
        parts.append((Triangles(*own), gauge))
        thinnest = min(thinnest, gauge.thinnest)
        error = max(error, gauge.lost(limit), gauge.error(*own, limit)) if limit else 0
    return _Draft(parts, thinnest, error, diagnostics)


@quietly()
def _finished(
    view: View, colors_at: Sampler, limit: float, error: float, part: Triangles, gauge: Gauge
) -> Triangles:
    """A surface's triangles in data units: coloured, and simplified to any `limit` on the error."""

    def is_close(vertices: Points, faces: Indices) -> bool:
        return gauge.error(vertices, faces, max(limit, error) / math.sqrt(_SHARE)) == 0

    (vertices, faces, _), colors = part, colors_at(part.vertices)
    if is_simplified := limit and len(faces) < 1.1 * _MOST_REFINED:
        # Where colours meet, triangles stay small, or one would bleed across a whole face.
        is_fixed = colors is not None and np.ptp(colors.view(np.uint32)[faces, 0], axis=1) > 0
        most = min(limit, gauge.thinnest / 3, max(view.size) / 50)
        vertices, faces = simplified(vertices, faces, is_fixed, most, is_close)
    is_used = np.bincount(faces.ravel(), minlength=vertices.shape[1]) > 0
    vertices, faces = vertices[:, is_used], (np.cumsum(is_used) - 1)[faces]
    if colors is not None:
        sources = spatial.KDTree(part.vertices.T).query(vertices.T)[1] if is_simplified else is_used
        colors = colors[sources]
    return Triangles(np.array(view.to_data(vertices)), faces, colors)


def _colors(
    formula: Formula, view: View, diagnostics: Diagnostics, points: Points
) -> NDArray[np.uint8] | None:
    low, high = zip(*(axis.span for axis in view.axes), strict=True)
    if (colors := colors_of(Model(formula, tuple(view.window), (low, high)))) is None:
        return None
    rgba = np.full((points.shape[1], 4), 255, np.uint8)
    for part in chunks(len(rgba), 65_536):
        rgba[part, :3] = to_bytes(or_default(colors(points[:, part])))
    diagnostics.add(colors.attempt.diagnostics)
    return rgba


def _expected_triangles(surface: ImplicitSurface) -> float:
    """About how many triangles a surface will have, from a sample of the cells' edges."""
    size = np.reshape(surface.f.view.size, (3, 1))
    count = int(3000 * size.prod() / MOST_TRIANGLES) + 1  # of which 500 are crossed, at the limit
    starts = spread(count, 3) * (size - 1)
    ends = (starts, starts + np.resize(np.eye(3), (count, 3)).T)
    before, after = (surface.f.values(each) for each in ends)
    # A cell has three edges, and a crossed one gives two triangles, or now and then four.
    return 6.3 * size.prod() * np.mean(np.sign(before) * np.sign(after) < 0)


def _trimmed(surface: ImplicitSurface, contour: Contour) -> tuple[Points, Indices]:
    """A surface cut at the box and at its guard, and turned to face f > 0, whatever its factor."""
    vertices, faces = contour.vertices, contour.faces
    for k, axis in enumerate(surface.f.view.axes):
        for end, way in zip(axis.span, (1, -1), strict=True):
            vertices, faces = _clipped(vertices, faces, partial(_is_past, k, end, way))
    if surface.guard:
        vertices, faces = _clipped(vertices, faces, surface.allows)
    for part in chunks(len(faces) if surface.product.node is not surface.f.node else 0, 32_768):
        a, b, c = (vertices[:, corner] for corner in faces[part].T)
        gradients = (f.value_and_gradient((a + b + c) / 3)[1] for f in (surface.f, surface.product))
        is_turned = np.einsum("ij,ij->j", *gradients) < 0
        # They get vertices of their own, since neighbours that face opposite ways are no manifold.
        faces[part][is_turned] = faces[part][is_turned, ::-1] + vertices.shape[1]
    return np.tile(vertices, 1 + (faces.max(initial=0) >= vertices.shape[1])), faces


def _is_past(axis: int, end: float, way: int, points: Points) -> Mask:
    return way * (points[axis] - end) >= 0


def _clipped(vertices: Points, faces: Indices, holds: Sampler) -> tuple[Points, Indices]:
    """The parts of the triangles on which a condition holds."""
    kept = holds(vertices)
    counts = kept[faces].sum(axis=1)
    cut, is_tip = faces[counts % 3 > 0], counts[counts % 3 > 0] == 1
    # Each is turned so that its odd corner comes first.
    odd = (kept[cut] == is_tip[:, None]).argmax(axis=1)
    a, b, c = np.take_along_axis(cut, (odd[:, None] + np.arange(3)) % 3, 1).T
    sides = np.sort([np.r_[a, a], np.r_[b, c]], axis=0)
    edges, which = np.unique(sides, return_inverse=True, axis=1)
    lines = vertices[:, edges].swapaxes(0, 1)
    new = along(lines, find_flips(holds, lines, kept[edges[0]], 24))
    ab, ac = which.reshape(2, -1) + vertices.shape[1]
    parts = np.c_[a, ab, ac][is_tip], np.c_[ab, b, c][~is_tip], np.c_[ab, c, ac][~is_tip]
    return np.hstack([vertices, new]), np.vstack([faces[counts == 3], *parts])
