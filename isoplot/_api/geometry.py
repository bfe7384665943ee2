"""The public functions that give geometry as data."""

import math
from itertools import product, zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._field.estimates import function_of
from .._field.formula import Gradient, Variables, params_for, require_taken
from .._field.function import Function
from .._field.view import View
from .._graph.node import UNDEFINED, apply
from .._graph.relations import Equation
from .._plane.curves.branches import Branch
from .._plane.curves.intersections import are_clear, distinct, meet
from .._plane.regions.area import INSIDE
from .._plane.scene import Scene2D, SceneOptions, find_scene
from .._search.diagnostics import Diagnostics
from .._search.segments import joined
from .._solve.report import CURVE, report
from .._util.arguments import Limits
from .._util.arrays import quietly
from .._util.lazy import shapely
from .._util.types import Mask, Params, Points, Segments
from .inputs import read_flat, view_of

if TYPE_CHECKING:
    from shapely import MultiPolygon

_FINEST = 4  # cells to a pixel's side, which makes them as small as a curve's leaves
_MOST_CELLS = 2**25


def polylines(
    f: Any,
    xlim: Limits,
    ylim: Limits,
    *,
    size: tuple[int, int] = (800, 600),
    where: Any = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> list[NDArray[np.float64]]:
    """Find a curve, or the outline of an area, as ordered points.

    Args:
        f, xlim, ylim, where, params, variables, gradient: As for `render`.
        size: (width, height) of the picture, in pixels, at which the lines are to look exact.

    Returns:
        Arrays of shape (n, 2) in data units, cut at the window. A loop repeats its first point,
        and an isolated solution has one point. Each runs with f > 0 on its left, or toward larger
        θ or t.
    """
    view = view_of(xlim, ylim, size)
    scene = find_scene(
        read_flat(f, params, variables, gradient, where, has_window=True), view, SceneOptions(1)
    )
    lines = scene.lines()
    report(scene.diagnosed(), CURVE)
    return [np.stack(view.to_data(line.T), axis=1) for line in lines]


def polygons(
    f: Any,
    xlim: Limits,
    ylim: Limits,
    *,
    size: tuple[int, int] = (800, 600),
    where: Any = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> "MultiPolygon":
    """Find what `fill` would fill, as shapely geometry with its holes and islands.

    Args:
        f, xlim, ylim, where, params, variables, gradient: As for `render`.
        size: (width, height) of the picture, in pixels, at which the outlines are to look exact.

    Returns:
        A valid `shapely.MultiPolygon` in data units, closed along the window, poles and the edge
        of f's domain.
    """
    (xlim, ylim), (width, height) = (view := view_of(xlim, ylim, size)).window, view.size
    formula = read_flat(f, params, variables, gradient, where).but(filled=True)
    zoom = int(np.clip(math.sqrt(_MOST_CELLS / (width * height)), 1, _FINEST))
    view = View.of_picture(xlim, ylim, (width * zoom, height * zoom))
    scene = find_scene(formula, view, SceneOptions(edges=False))
    report(scene.diagnostics, CURVE)
    rings = scene.area.partition.rings.get(INSIDE, []) if scene.area else []
    cut = shapely.intersection(_enclosed(rings), shapely.box(0, 0, *view.size))
    in_data = shapely.transform(cut, lambda pixels: np.stack(view.to_data(pixels.T), axis=1))
    parts = _faces(in_data if in_data.is_valid else shapely.make_valid(in_data))
    return shapely.MultiPolygon([shapely.geometry.polygon.orient(part) for part in parts])


def _enclosed(rings: list[Points]) -> Any:
    """Each hole goes to the smallest shell around it."""
    loops = [shapely.LinearRing(ring) for ring in rings if len(ring) > 3]
    is_shell = shapely.is_ccw(loops) if loops else []
    shells = sorted(
        (loop for loop, shell in zip(loops, is_shell, strict=True) if shell),
        key=lambda loop: shapely.Polygon(loop).area,
    )
    holes = [loop for loop, shell in zip(loops, is_shell, strict=True) if not shell]
    own: list[list[Any]] = [[] for _ in shells]
    if holes and shells:
        tree = shapely.STRtree([shapely.Point(hole.coords[0]) for hole in holes])
        shell, hole = tree.query(shapely.polygons(shells), "intersects")
        for k in np.unique(hole, return_index=True)[1]:
            own[shell[k]].append(holes[hole[k]])
    shape = shapely.MultiPolygon(list(map(shapely.Polygon, shells, own)))
    return shape if shape.is_valid else shapely.union_all(_faces(shapely.make_valid(shape)))


def _faces(shape: Any) -> list[Any]:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return [part for part in parts if part.geom_type == "Polygon" and not part.is_empty]


def intersections(
    f: Any,
    g: Any,
    xlim: Limits,
    ylim: Limits,
    *,
    size: tuple[int, int] = (800, 600),
    where: Any = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> NDArray[np.float64]:
    """Find the points at which two curves cross or touch.

    Args:
        f, g: Curves of any kind. A region stands for its edge.
        xlim, ylim, where, params, variables, gradient: As for `render`. They serve both curves.
        size: (width, height) of the picture, in pixels, at which the curves are searched.

    Returns:
        An array of shape (n, 2), sorted by x and then y, and refined as far as float64 allows.
        An arc that both curves share gives a warning, and no points.
    """
    view = view_of(xlim, ylim, size)
    formulas = [read_flat(h, params_for(h, params), variables, gradient, where) for h in (f, g)]
    require_taken(params, formulas)
    scenes = [find_scene(formula, view, SceneOptions(2)) for formula in formulas]
    with quietly():
        pairs = product(*map(_curves_of, scenes))
        meetings = [_exact_meeting(first, second, view) for first, second in pairs]
    arcs = joined(arcs for _, arcs in meetings)
    diagnostics = Diagnostics(shared_arc=bool(arcs.size) or any(scene.solids for scene in scenes))
    report(diagnostics.add(*(scene.diagnostics for scene in scenes)), CURVE)
    data = np.hstack([np.empty((2, 0)), *(points for points, _ in meetings)])
    pixels = np.array(view.to_pixels(data))
    kept = distinct(pixels, 1e-3)
    kept = kept[are_clear(arcs, pixels[:, kept])]
    kept = kept[(np.abs(pixels.T[kept] / view.size - 0.5) <= 0.5 + 1e-9).all(axis=1)]
    # Points that stand one above the other may differ in x by rounding.
    kept = kept[np.argsort(data[0, kept])]
    column = np.cumsum(np.abs(np.diff(pixels[0, kept], prepend=np.nan)) > 1e-5)
    return data.T[kept[np.lexsort((data[1, kept], column))]]


class _OwnedBranch(NamedTuple):
    branch: Branch
    equation: Equation | None  # a path has none, and nor has a region's edge


def _curves_of(scene: Scene2D) -> list[_OwnedBranch]:
    pairs = zip_longest(scene.curves, scene.relation.equations)
    curves = [
        _OwnedBranch(branch, equation) for curve, equation in pairs for branch in curve.branches
    ]
    return curves + [
        _OwnedBranch(edge, None) for edge in (scene.area.branches if scene.area else [])
    ]


def _exact_meeting(
    first: _OwnedBranch, second: _OwnedBranch, view: View
) -> tuple[Points, Segments]:
    """Points in data units, and arcs in pixels."""
    points, arcs = meet(first.branch, second.branch, view)
    for equation in (first.equation, second.equation):
        points = points[:, _belong(equation, points, view)] if equation else points
    data, f, g = np.array(view.to_data(points)), first.branch.f, second.branch.f
    if not (f and g and data.size):
        return data, arcs
    # A pixel's coordinates have fewer digits to spare than those of a point near 0.
    (a, (ax, ay)), (b, (bx, by)) = (Function(h.node, None).value_and_gradient(data) for h in (f, g))
    step = np.array([a * by - b * ay, b * ax - a * bx]) / (ax * by - ay * bx)
    is_small = (np.abs(step.T / [axis.step for axis in view.axes]) < 1e-8).all(axis=1)
    return np.where(is_small, data - step, data), arcs


def _belong(equation: Equation, points: Points, view: View) -> Mask:
    """Which points of a curve's closure are its own, rather than holes or open ends."""
    f = function_of(apply("where", equation.guard, equation.value, UNDEFINED), view)
    if not (f.proves and points.size) or f.node.is_total:
        return np.ones(points.shape[1], bool)
    value = f.on_edges(points, 1e-7)
    return ~np.isnan(value) & ~(np.abs(value) > 1e-3 + np.hypot(*f.value_and_gradient(points)[1]))
