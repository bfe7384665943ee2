"""A formula in a box as one mesh."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._field.formula import Formula
from ..._field.view import Axis, View
from ..._search.diagnostics import Diagnostics
from ..._solve.attempt import Attempt
from ..._solve.driver import solve
from ..._util.arrays import chunks
from ..._util.color import to_bytes
from ..._util.types import Indices, Points
from ..surfaces.colors import or_default
from ..surfaces.models import Box, Model, colors_of, shape_of
from ..surfaces.parts import take_apart
from .dual_contouring import dual_contour
from .thin_parts import has_thin_part
from .trimming import closed_by, compact, trimmed

_BORDER = 2  # cells around the box


class Triangles(NamedTuple):
    vertices: Points  # in data units
    faces: Indices  # (n, 3)
    colors: NDArray[np.uint8] | None  # RGBA for each vertex
    diagnostics: Diagnostics


def find_triangles(formula: Formula, box: Box, resolution: int) -> Triangles:
    """The mesh of a formula, with `resolution` cells along the box's longest side."""
    view = _view(box, resolution)
    return solve(partial(_search, formula, box, view), 20 * max(view.size) ** 2)


def _search(formula: Formula, box: Box, view: View, attempt: Attempt) -> Triangles:
    solid = formula.but(filled=True) if shape_of(formula) else formula
    (_, surfaces, equations), diagnostics = take_apart(solid, view, attempt), attempt.diagnostics
    vertices, faces = [np.empty((3, 0))], [np.empty((0, 3), int)]
    for surface in surfaces:
        surface = closed_by(box, surface) if surface.is_solid else surface
        contour = dual_contour(surface)
        diagnostics.undecided |= attempt.budget.is_low
        if not (diagnostics.undecided or diagnostics.thin_part) and has_thin_part(surface, contour):
            diagnostics.thin_part = view.axes[0].step
        own = (contour.vertices, contour.faces) if surface.is_solid else trimmed(surface, contour)
        faces.append(own[1] + sum(each.shape[1] for each in vertices))
        vertices.append(own[0])
        del contour, own
    points, triangles = compact(np.hstack(vertices), np.vstack(faces))
    diagnostics.no_volume = not len(triangles)
    diagnostics.only_a_curve = not len(triangles) and any(each.others for each in equations)
    data = np.array(view.to_data(points))
    return Triangles(data, triangles, _colors(formula, box, data, diagnostics), diagnostics)


def _view(box: Box, resolution: int) -> View:
    cells = np.ptp(box, axis=1) / np.ptp(box, axis=1).max() * resolution
    axes = (
        Axis(ends, (_BORDER, _BORDER + count))
        for ends, count in zip(box, cells.tolist(), strict=True)
    )
    return View(tuple(axes), tuple(np.ceil(cells + 2 * _BORDER).astype(int).tolist()))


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
