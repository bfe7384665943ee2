"""`mesh`: a surface as triangles, from the same cells and gradient as its picture."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .._field.budget import Budget
from .._field.formula import Formula, Gradient, Variables, read
from .._field.function import Function
from .._field.view import Axis, View
from .._framing.box import frame_surface
from .._graph.functions import call
from .._graph.node import COORDINATES, Node, balanced
from .._graph.rewrite.canonical import canonical
from .._read.callables import Params
from .._search.roots import find_flips
from .._space.meshing.dual_contouring import Contour, dual_contour
from .._space.shading.paint import DEFAULT_COLOR
from .._space.surfaces.implicit import Sheet
from .._space.surfaces.models import Body, Box, colors_of, require_three_dimensions, shape_of
from .._space.surfaces.parts import Parts, take_apart
from .._util.arguments import Limits, whole
from .._util.arrays import along, chunks, quietly
from .._util.errors import warn
from .._util.types import Floats, Indices, Mask, Points

if TYPE_CHECKING:
    from trimesh import Trimesh

MAX_RESOLUTION = 768

_BORDER = 2  # cells around the box
_TIP = 3  # cells that a sharp edge or point may reach past the mesh
_PARALLEL = 0.99  # the cosine of 8 degrees; faces at a wider angle make an edge, not a wall
_CHECKED = 20_000  # places, at which thin parts are looked for


def mesh(
    f: Any,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    zlim: Limits | None = None,
    *,
    resolution: int = 128,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> "Trimesh":
    """Make a surface into triangles, to measure, export or print.

    Args:
        f: Anything that `raymarch` takes. A shape or a condition is a solid, which is watertight,
            faces outward and is closed by the box. An equation or a value is a sheet, which
            faces f > 0 and has no caps.
        xlim, ylim, zlim: The box, in data units. Limits that are left out are fitted.
        resolution: The number of cells along the box's longest side, from 2 to 768.
        params, variables, gradient: As for `Field`.

    Returns:
        A `trimesh.Trimesh`, with a shape's colours on its vertices.
    """
    resolution = whole("resolution", resolution, least=2, most=MAX_RESOLUTION)
    formula = read(f, params, variables, gradient)
    if formula.is_parametric:
        raise TypeError(
            "f is a parametric curve, which has no surface to mesh; draw it with plot3d"
        )
    require_three_dimensions(formula)
    box = frame_surface(formula, xlim, ylim, zlim, for_camera=False).box
    with quietly():
        return _mesh(formula.within(box), box, _view(box, resolution))


def _mesh(formula: Formula, box: Box, view: View, unaffordable: Sequence[Node] = ()) -> "Trimesh":
    from trimesh import Trimesh

    budget = Budget(20 * max(view.size) ** 2)
    parts = take_apart(formula, view, budget, None, shape_of(formula) is not None, unaffordable)
    vertices, faces, is_thin = [np.empty((3, 0))], [np.empty((0, 3), int)], False
    for sheet in parts.sheets:
        sheet = _closed_by(box, sheet) if sheet.is_solid else sheet
        contour = dual_contour(sheet)
        if budget.is_low and parts.costly:
            return _mesh(formula, box, view, parts.costly)
        is_thin = is_thin or _has_thin_part(sheet, contour)
        own = (contour.vertices, contour.faces) if sheet.is_solid else _trimmed(sheet, contour)
        faces.append(own[1] + sum(each.shape[1] for each in vertices))
        vertices.append(own[0])
        del contour, own
    points, triangles = _compact(np.hstack(vertices), np.vstack(faces))
    if trouble := _trouble(parts, budget, view.axes[0].step * is_thin, not len(triangles)):
        warn(trouble)
    data = np.stack(view.to_data(points), axis=1)
    return Trimesh(data, triangles, vertex_colors=_colors(formula, box, data.T), process=False)


def _trouble(parts: Parts, budget: Budget, thin: float, is_empty: bool) -> str | None:
    """`thin` is the width of a cell, if some part is thinner."""
    if budget.is_low:
        return (
            "the work budget ran out, so parts of the mesh may be missing; "
            "simplify f, or lower the resolution"
        )
    if trouble := parts.trouble("mesh"):
        return trouble
    if thin:
        loss = "leaves the mesh empty" if is_empty else "is missing or ragged"
        return (
            f"a part thinner than a cell, which is {thin:.3g} wide, {loss}; "
            "raise the resolution, or thicken it"
        )
    if is_empty and any(equation.others for equation in parts.equations):
        return "the mesh is empty because two equations meet in a curve, which has no area"
    if is_empty:
        return "the mesh is empty because f has no surface in the box, or none with a volume"
    return None


def _view(box: Box, resolution: int) -> View:
    cells = np.ptp(box, axis=1) / np.ptp(box, axis=1).max() * resolution
    axes = (
        Axis(ends, (_BORDER, _BORDER + count))
        for ends, count in zip(box, cells.tolist(), strict=True)
    )
    return View(tuple(axes), tuple(np.ceil(cells + 2 * _BORDER).astype(int).tolist()))


def _closed_by(box: Box, solid: Sheet) -> Sheet:
    walls = [
        wall
        for x, (low, high) in zip(COORDINATES, box, strict=True)
        for wall in (low - x, x - high)
    ]
    outside = balanced("maximum", walls)

    def closed(f: Function) -> Function:
        node: Node = canonical(call("maximum", f.node, outside))
        return type(f)(
            node, f.view, f.budget, method=f.method if isinstance(f.method, str) else "auto"
        )

    f = closed(solid.f)
    return Sheet(f, f if solid.whole is solid.f else closed(solid.whole), None, True)


def _trimmed(sheet: Sheet, contour: Contour) -> tuple[Points, Indices]:
    """A sheet cut at the box and at its guard, and turned to face f > 0, whatever its factor."""
    vertices, faces = contour.vertices, contour.faces
    for k, axis in enumerate(sheet.f.view.axes):
        for end, way in zip(axis.span, (1, -1), strict=True):
            vertices, faces = _clipped(vertices, faces, partial(_is_past, k, end, way))
    if sheet.guard:
        vertices, faces = _clipped(vertices, faces, sheet.allows)
    for part in chunks(len(faces) if sheet.whole.node is not sheet.f.node else 0, 32_768):
        a, b, c = (vertices[:, corner] for corner in faces[part].T)
        gradients = (f.slopes((a + b + c) / 3)[1] for f in (sheet.f, sheet.whole))
        is_turned = np.einsum("ij,ij->j", *gradients) < 0
        faces[part][is_turned] = faces[part][is_turned, ::-1]
    return vertices, faces


def _is_past(axis: int, end: float, way: int, points: Points) -> Mask:
    return way * (points[axis] - end) >= 0


def _clipped(
    vertices: Points, faces: Indices, holds: Callable[[Points], Mask]
) -> tuple[Points, Indices]:
    """The parts of the triangles on which a condition holds."""
    kept = holds(vertices)
    counts = kept[faces].sum(axis=1)
    cut, is_tip = faces[counts % 3 > 0], counts[counts % 3 > 0] == 1
    # Each is turned so that its odd corner comes first.
    a, b, c = np.take_along_axis(
        cut, ((kept[cut] == is_tip[:, None]).argmax(axis=1)[:, None] + np.arange(3)) % 3, 1
    ).T
    edges, which = np.unique(
        np.sort([np.r_[a, a], np.r_[b, c]], axis=0), return_inverse=True, axis=1
    )
    lines = vertices[:, edges].swapaxes(0, 1)
    new = along(lines, find_flips(holds, lines, kept[edges[0]], 24))
    ab, ac = which.reshape(2, -1) + vertices.shape[1]
    parts = np.c_[a, ab, ac][is_tip], np.c_[ab, b, c][~is_tip], np.c_[ab, c, ac][~is_tip]
    return np.hstack([vertices, new]), np.vstack([faces[counts == 3], *parts])


def _compact(vertices: Points, faces: Indices) -> tuple[Points, Indices]:
    is_used = np.bincount(faces.ravel(), minlength=vertices.shape[1]) > 0
    return vertices[:, is_used], (np.cumsum(is_used) - 1)[faces]


def _has_thin_part(sheet: Sheet, contour: Contour) -> bool:
    return sheet.is_solid and _has_thin_wall(sheet.f, contour) or _has_lost_part(sheet, contour)


def _has_thin_wall(f: Function, contour: Contour) -> bool:
    """Whether, less than a cell inside the mesh, the solid ends at a face that is parallel."""
    stride = contour.crossings.shape[1] // _CHECKED + 1
    points, normals = contour.crossings[:, ::stride], contour.normals[:, ::stride]
    value, gradient = f.slopes(points - 0.8 * normals)
    is_opposed = (gradient * normals).sum(axis=0) < -_PARALLEL * np.linalg.norm(gradient, axis=0)
    return int(np.count_nonzero((value > 0) & is_opposed)) > 8


def _has_lost_part(sheet: Sheet, contour: Contour) -> bool:
    """Whether the surface goes on well away from the mesh."""
    f, is_near = sheet.f, np.zeros(np.array(sheet.f.view.size) // _TIP + 3, bool)
    is_near[tuple((contour.crossings / _TIP + 1).astype(np.intp))] = True

    def are_far(points: Points) -> Mask:
        around = (points[:, None] / _TIP).astype(np.intp) + np.indices((3, 3, 3)).reshape(3, -1, 1)
        return ~is_near.take(np.ravel_multi_index(tuple(around), is_near.shape, "clip")).any(axis=0)

    cells = contour.uncrossed.select(np.s_[:: contour.uncrossed.number // _CHECKED + 1])
    cells = cells.select(are_far(cells.at(0.5)))
    if not cells.number:
        return False
    centres = cells.children(2, f.bounds(cells, 2).holds_zero())[0].at(0.5)
    points, normals = np.split(sheet.thin_parts(centres), 2)
    spans = np.array([axis.span for axis in f.view.axes])
    is_real = ((points >= spans[:, :1]) & (points <= spans[:, 1:])).all(axis=0)
    if sheet.is_solid:  # what only touches 0, like the face between stacked blocks, bounds nothing
        is_real &= (f.values(points - 1e-3 * normals) < 0) != (
            f.values(points + 1e-3 * normals) < 0
        )
    return bool(are_far(points[:, is_real]).any())


def _colors(formula: Formula, box: Box, points: Points) -> Floats | None:
    low, high = map(tuple, np.transpose(box).tolist())
    colors = colors_of(Body(formula, box, (low, high)))
    if colors is None or not points.size:
        return None
    rgba = np.full((points.shape[1], 4), 255, np.uint8)
    for part in chunks(len(rgba), 65_536):
        rgb = colors(points[:, part]).T
        rgba[part, :3] = 255 * np.where(np.isnan(rgb), DEFAULT_COLOR, rgb) + 0.5
    if colors.trouble:
        warn(colors.trouble)
    return rgba
