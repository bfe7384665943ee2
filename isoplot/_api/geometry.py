"""The public functions that give geometry as data."""

import math
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._field.formula import Formula, Gradient, Variables, params_for, require_taken
from .._field.view import LOG, View
from .._framing.window import Framer, shared_window
from .._plane.points import KeyPoints, PointFinder
from .._plane.regions.area import INSIDE
from .._plane.scene import SceneOptions, find_scene
from .._search.diagnostics import Diagnostics
from .._solve.report import CURVE, report
from .._util.arguments import Limits, optional_limits
from .._util.lazy import shapely
from .._util.types import Params, Plottable, Points
from .inputs import read_2d, scale_named, view_of

_FINEST = 4  # cells to a pixel's side, which makes them as small as a curve's leaves
_MOST_CELLS = 2**25  # in all, which bounds the memory that a large picture takes
_MARGINS = np.array([-0.05, 0.05])  # of a framed window, as matplotlib adds them
_STRAIGHT = 8  # cells; on a log scale, a longer side would bend on its way back to data units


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
        logarithmic = [scale is LOG for scale in scales]
        framers = [[Framer(each, given, logarithmic) for each in f.members] for f in formulas]
        formulas = [
            f if f.is_union else own[0].formula for f, own in zip(formulas, framers, strict=True)
        ]
        unit = View.upright(shared_window([f.frame() for f in chain(*framers)]), (1, 1), scales)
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
    first, second = (find_scene(formula, view, SceneOptions(2)) for formula in formulas)
    points, share_an_arc = PointFinder(first).crossings(PointFinder(second))
    report(Diagnostics(shared_arc=share_an_arc).add(first.diagnostics, second.diagnostics), CURVE)
    return points


def key_points(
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
) -> KeyPoints:
    """Find where a curve meets the axes, where it turns, and where a graph's bend changes.

    Args:
        f: A curve of any kind. A region stands for its edge.
        xlim, ylim, xscale, yscale, where, params, variables, gradient: As for `polylines`.
        size: (width, height) of the picture, in pixels, at which the curve is searched.

    Returns:
        A named tuple of `x_intercepts`, `y_intercepts`, `maxima`, `minima` and `inflections`. Each
        is an array of shape (n, 2), sorted by x and then y, and refined as far as float64 allows.
        A corner may be a maximum or a minimum. An end, a pole, a hole or a flat stretch is none.
    """
    formula = read_2d(f, params, variables, gradient, where)
    (formula,), view = _framed([formula], xlim, ylim, size, xscale, yscale)
    scene = find_scene(formula, view, SceneOptions(2))
    found = KeyPoints(*map(PointFinder(scene).key_points, KeyPoints._fields))
    report(scene.diagnosed(), CURVE)
    return found
