"""The public functions that give geometry as data."""

import math
from itertools import product, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._field.estimates import function_of
from .._field.formula import Formula, Gradient, Variables, params_for, require_taken
from .._field.function import Function
from .._field.view import LOG, View
from .._framing.window import Framer, shared_window
from .._graph.node import UNDEFINED, apply
from .._graph.relations import Equation
from .._plane.curves.branches import Branch
from .._plane.curves.intersections import are_clear, distinct, meet
from .._plane.regions.area import INSIDE
from .._plane.scene import Scene2D, SceneOptions, find_scene
from .._search.diagnostics import Diagnostics
from .._search.segments import joined
from .._solve.report import CURVE, report
from .._util.arguments import Limits, optional_limits
from .._util.arrays import quietly
from .._util.lazy import shapely
from .._util.types import Mask, Params, Plottable, Points, Segments
from .inputs import read_2d, scale_named, view_of

_FINEST = 4  # cells to a pixel's side, which makes them as small as a curve's leaves
_MOST_CELLS = 2**25  # in all, which bounds the memory that a large picture takes
_MARGINS = np.array([-0.05, 0.05])  # of a framed window, as matplotlib adds them
_STRAIGHT = 8  # cells; on a log scale, a longer side would bend on its way back to data units

_Solution = tuple[Branch, Equation | None]  # a path has no equation, and nor has a region's edge


def polylines(
    f: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    size: tuple[int, int] = (800, 600),
    xscale: str = "linear",
    yscale: str = "linear",
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> list[NDArray[np.float64]]:
    """Find a curve, or the outline of an area, as ordered points.

    Args:
        f, xscale, yscale, where, params, variables, gradient: As for `render`.
        xlim, ylim: The window in data units; by default, the one that `plot` would frame.
        size: (width, height) of the picture, in pixels, at which the lines are to look exact.

    Returns:
        Arrays of shape (n, 2) in data units, cut at the window. A loop repeats its first point,
        and an isolated solution has one point. Each runs with f > 0 on its left, or toward larger
        θ or t.
    """
    formula = read_2d(f, params, variables, gradient, where, has_window=True)
    (formula,), view = _framed([formula], xlim, ylim, size, xscale, yscale)
    scene = find_scene(formula, view, SceneOptions(1))
    lines = scene.lines()
    report(scene.diagnosed(), CURVE)
    return [np.stack(view.to_data(line.T), axis=1) for line in lines]


def _framed(
    formulas: list[Formula], xlim: Any, ylim: Any, size: tuple[int, int], *names: str
) -> tuple[list[Formula], View]:
    """The formulas and their view. Limits that are missing are those that `plot` would choose."""
    given = optional_limits(xlim, ylim)
    scales = list(map(scale_named, "xy", names, given))
    if not all(given):
        framers = [Framer(each, given, [scale is LOG for scale in scales]) for each in formulas]
        formulas = [framer.formula for framer in framers]
        unit = View.upright(shared_window([framer.frame() for framer in framers]), (1, 1), scales)
        margins = (a.scale[1](a.scaled_limits + _MARGINS * a.step) for a in unit.axes)
        xlim, ylim = (tuple(ends) for ends in margins)
    return formulas, view_of(given[0] or xlim, given[1] or ylim, size, *names)


def polygons(
    f: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    size: tuple[int, int] = (800, 600),
    xscale: str = "linear",
    yscale: str = "linear",
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> "shapely.MultiPolygon":
    """Find what `fill` would fill, as shapely geometry with its holes and islands.

    Args:
        f, xlim, ylim, xscale, yscale, where, params, variables, gradient: As for `polylines`.
        size: (width, height) of the picture, in pixels, at which the outlines are to look exact.

    Returns:
        A valid `shapely.MultiPolygon` in data units, closed along the window, poles and the edge
        of f's domain.
    """
    formula = read_2d(f, params, variables, gradient, where).but(filled=True)
    (formula,), view = _framed([formula], xlim, ylim, size, xscale, yscale)
    (xlim, ylim), (width, height) = view.window, view.size
    zoom = int(np.clip(math.sqrt(_MOST_CELLS / (width * height)), 1, _FINEST))
    view = View.of_picture(xlim, ylim, (width * zoom, height * zoom), [a.scale for a in view.axes])
    scene = find_scene(formula, view, SceneOptions(edges=False))
    report(scene.diagnostics, CURVE)
    rings = scene.area.partition.rings.get(INSIDE, []) if scene.area else []
    cut = shapely.intersection(_enclosed(rings), shapely.box(0, 0, *view.size))
    cut = cut if view.is_linear else shapely.segmentize(cut, _STRAIGHT)
    in_data = shapely.transform(cut, lambda pixels: np.stack(view.to_data(pixels.T), axis=1))
    parts = _faces(in_data if in_data.is_valid else shapely.make_valid(in_data))
    return shapely.MultiPolygon([shapely.geometry.polygon.orient(part) for part in parts])


def _enclosed(rings: list[Points]) -> "shapely.Geometry":
    """The area within some rings. Each hole goes to the smallest shell around it."""
    loops = [shapely.LinearRing(ring) for ring in rings if len(ring) > 3]
    holes = [loop for loop in loops if not loop.is_ccw]
    shells = [loop for loop in loops if loop.is_ccw]
    shells.sort(key=lambda loop: shapely.Polygon(loop).area)
    own: list[list[shapely.LinearRing]] = [[] for _ in shells]
    if holes and shells:
        tree = shapely.STRtree(shapely.get_point(holes, 0))
        shell, hole = tree.query(shapely.polygons(shells), "intersects")
        for k in np.unique(hole, return_index=True)[1]:
            own[shell[k]].append(holes[hole[k]])
    shape = shapely.MultiPolygon(list(map(shapely.Polygon, shells, own)))
    return shape if shape.is_valid else shapely.union_all(_faces(shapely.make_valid(shape)))


def _faces(shape: "shapely.Geometry") -> list["shapely.Polygon"]:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return [part for part in parts if part.geom_type == "Polygon" and not part.is_empty]


def intersections(
    f: Plottable,
    g: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    size: tuple[int, int] = (800, 600),
    xscale: str = "linear",
    yscale: str = "linear",
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> NDArray[np.float64]:
    """Find the points at which two curves cross or touch.

    Args:
        f, g: Curves of any kind. A region stands for its edge.
        xlim, ylim, xscale, yscale, where, params, variables, gradient: As for `polylines`. They
            serve both curves.
        size: (width, height) of the picture, in pixels, at which the curves are searched.

    Returns:
        An array of shape (n, 2), sorted by x and then y, and refined as far as float64 allows.
        An arc that both curves share gives a warning, and no points.
    """
    formulas = [read_2d(h, params_for(h, params), variables, gradient, where) for h in (f, g)]
    require_taken(params, formulas)
    formulas, view = _framed(formulas, xlim, ylim, size, xscale, yscale)
    scenes = [find_scene(formula, view, SceneOptions(2)) for formula in formulas]
    with quietly():
        pairs = product(*map(_curves_of, scenes))
        meetings = [_exact_meeting(first, second, view) for first, second in pairs]
    arcs = joined(arcs for _, arcs in meetings)
    diagnostics = Diagnostics(shared_arc=bool(arcs.size) or any(scene.solids for scene in scenes))
    report(diagnostics.add(*(scene.diagnostics for scene in scenes)), CURVE)
    data = np.hstack([np.empty((2, 0)), *(points for points, _ in meetings)])
    pixels = np.array(view.to_pixels(data))
    kept = distinct(pixels, 1e-3)  # px; several pairs of branches may find one point
    kept = kept[are_clear(arcs, pixels[:, kept])]
    is_in_view = np.abs(pixels.T[kept] / view.size - 0.5) <= 0.5 + 1e-9  # up to rounding
    kept = kept[is_in_view.all(axis=1)]
    # Points that stand one above the other may differ in x by rounding.
    kept = kept[np.argsort(data[0, kept])]
    column = np.cumsum(np.abs(np.diff(pixels[0, kept], prepend=np.nan)) > 1e-5)
    return data.T[kept[np.lexsort((data[1, kept], column))]]


def _curves_of(scene: Scene2D) -> list[_Solution]:
    pairs = zip_longest(scene.curves, scene.relation.equations)
    curves = [(branch, equation) for curve, equation in pairs for branch in curve.branches]
    return curves + [(edge, None) for edge in (scene.area.branches if scene.area else [])]


def _exact_meeting(first: _Solution, second: _Solution, view: View) -> tuple[Points, Segments]:
    """The points where two branches meet, in data units, and the arcs they share, in pixels."""
    (a, a_equation), (b, b_equation) = first, second
    points, arcs = meet(a, b, view)
    for equation in filter(None, (a_equation, b_equation)):
        points = points[:, _belong(equation, points, view)]
    data = np.array(view.to_data(points))
    if not (a.f and b.f and data.size):
        return data, arcs
    # Newton's step in data units, since a point near 0 has more digits than its pixel has.
    f, (fx, fy) = Function(a.f.node, None).value_and_gradient(data)
    g, (gx, gy) = Function(b.f.node, None).value_and_gradient(data)
    step = np.array([f * gy - g * fy, g * fx - f * gx]) / (fx * gy - fy * gx)
    is_rounding = (np.abs(step / view.stacked_pitch(points, 1)) < 1e-8).all(axis=0)
    return np.where(is_rounding, data - step, data), arcs


def _belong(equation: Equation, points: Points, view: View) -> Mask:
    """Which points of a curve's closure are its own, rather than holes or open ends."""
    f = function_of(apply("where", equation.guard, equation.value, UNDEFINED), view)
    if not (f.proves and points.size) or f.node.is_total:
        return np.ones(points.shape[1], bool)
    value = f.on_edges(points, 1e-7)
    # At a point of the curve, |f| is less than its change across a pixel.
    return ~np.isnan(value) & ~(np.abs(value) > 1e-3 + np.hypot(*f.value_and_gradient(points)[1]))
