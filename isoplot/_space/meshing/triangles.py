"""A formula as one mesh, cut at its box and at the condition that limits it."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._field.formula import Formula
from ..._field.function import Function
from ..._field.view import Axis, View
from ..._graph.functions import call
from ..._graph.node import COORDINATES, balanced
from ..._graph.rewrite.canonical import canonical
from ..._search.bisection import find_flips
from ..._search.diagnostics import Diagnostics
from ..._solve.attempt import Attempt
from ..._solve.driver import solve
from ..._util.arrays import along, chunks
from ..._util.color import to_bytes
from ..._util.types import Indices, Mask, Points, Sampler
from ..surfaces.implicit import ImplicitSurface, take_apart
from ..surfaces.models import Box, Model, colors_of, or_default, shape_of
from .dual_contouring import Contour, dual_contour
from .thin_parts import has_thin_part

_BORDER = 2  # cells around the box, so that each edge in it has four cells around it


class Triangles(NamedTuple):
    vertices: Points  # in data units
    faces: Indices  # (n, 3)
    colors: NDArray[np.uint8] | None  # RGBA for each vertex
    diagnostics: Diagnostics


def find_triangles(formula: Formula, box: Box, resolution: int) -> Triangles:
    """The mesh of a formula, with `resolution` cells along the box's longest side."""
    cells = np.ptp(box, axis=1) / np.ptp(box, axis=1).max() * resolution
    axes = map(Axis, box, [(_BORDER, _BORDER + count) for count in cells.tolist()])
    view = View(tuple(axes), tuple(np.ceil(cells + 2 * _BORDER).astype(int).tolist()))
    return solve(partial(_search, formula, box, view), 20 * max(view.size) ** 2)


def _search(formula: Formula, box: Box, view: View, attempt: Attempt) -> Triangles:
    solid = formula.but(filled=True) if shape_of(formula) else formula
    (_, surfaces, equations), diagnostics = take_apart(solid, view, attempt), attempt.diagnostics
    vertices, faces = [np.empty((3, 0))], [np.empty((0, 3), int)]
    for surface in surfaces:
        surface = _closed_by(box, surface) if surface.is_solid else surface
        contour = dual_contour(surface)
        diagnostics.undecided |= attempt.budget.is_low
        if not (diagnostics.undecided or diagnostics.thin_part) and has_thin_part(surface, contour):
            diagnostics.thin_part = view.axes[0].step
        own = (contour.vertices, contour.faces) if surface.is_solid else _trimmed(surface, contour)
        faces.append(own[1] + sum(each.shape[1] for each in vertices))
        vertices.append(own[0])
        del contour, own
    points, triangles = np.hstack(vertices), np.vstack(faces)
    is_used = np.bincount(triangles.ravel(), minlength=points.shape[1]) > 0
    points, triangles = points[:, is_used], (np.cumsum(is_used) - 1)[triangles]
    diagnostics.no_volume = not len(triangles)
    diagnostics.only_a_curve = not len(triangles) and any(each.others for each in equations)
    data = np.array(view.to_data(points))
    return Triangles(data, triangles, _colors(formula, box, data, diagnostics), diagnostics)


def _colors(
    formula: Formula, box: Box, points: Points, diagnostics: Diagnostics
) -> NDArray[np.uint8] | None:
    low, high = map(tuple, np.transpose(box).tolist())
    colors = colors_of(Model(formula, box, (low, high)))
    if colors is None or not points.size:
        return None
    rgba = np.full((points.shape[1], 4), 255, np.uint8)
    for part in chunks(len(rgba), 65_536):
        rgba[part, :3] = to_bytes(or_default(colors(points[:, part])))
    diagnostics.add(colors.attempt.diagnostics)
    return rgba


def _closed_by(box: Box, solid: ImplicitSurface) -> ImplicitSurface:
    """A solid, cut off by the walls of its box."""
    axes = zip(COORDINATES, box, strict=True)
    walls = balanced("maximum", [wall for x, (low, high) in axes for wall in (low - x, x - high)])

    def closed(f: Function) -> Function:
        method = f.method if isinstance(f.method, str) else "auto"
        return type(f)(canonical(call("maximum", f.node, walls)), f.view, f.budget, method=method)

    f = closed(solid.f)
    return ImplicitSurface(f, f if solid.product is solid.f else closed(solid.product), None, True)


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
        faces[part][is_turned] = faces[part][is_turned, ::-1]
    return vertices, faces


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
