"""The public functions that give geometry as data."""

import math
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._arguments import Limits
from .._errors import warn
from .._field.formula import Gradient, Variables, params_for, require_taken
from .._field.view import View
from .._read.callables import Params
from .._search.segments import joined, lengths
from .._types import Points
from .meetings import distinct, meet
from .pictures import read_flat, view_of
from .regions import INSIDE
from .scene import Request, find_scene

if TYPE_CHECKING:
    from shapely import MultiPolygon

_FINEST = 4  # cells to a pixel's side, which makes them as small as a curve's leaves
_MOST_CELLS = 2**25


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
    import shapely

    (xlim, ylim), (width, height) = (view := view_of(xlim, ylim, size)).window, view.size
    formula = read_flat(f, params, variables, gradient, where).but(filled=True)
    zoom = int(np.clip(math.sqrt(_MOST_CELLS / (width * height)), 1, _FINEST))
    view = View.of_picture(xlim, ylim, (width * zoom, height * zoom))
    scene = find_scene(formula, view, Request(edges=False))
    if trouble := scene.trouble:
        warn(trouble)
    rings = scene.area.partition.rings.get(INSIDE, []) if scene.area else []
    cut = shapely.intersection(_enclosed(rings), shapely.box(0, 0, *view.size))
    in_data = shapely.transform(cut, lambda pixels: np.stack(view.to_data(pixels.T), axis=1))
    parts = _faces(in_data if in_data.is_valid else shapely.make_valid(in_data))
    return shapely.MultiPolygon([shapely.geometry.polygon.orient(part) for part in parts])


def _enclosed(rings: list[Points]) -> Any:
    """Each hole goes to the smallest shell around it."""
    import shapely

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
    import shapely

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
    scenes = [find_scene(formula, view, Request(2)) for formula in formulas]
    with np.errstate(all="ignore"):
        meetings = [meet(a, b, view) for a, b in product(*(scene.strokes for scene in scenes))]
    arcs = joined(meeting.arcs for meeting in meetings)
    troubles = [scene.trouble for scene in scenes if scene.trouble]
    if lengths(arcs).sum() or any(scene.solids for scene in scenes):
        troubles.append(
            "the curves share an arc or an area, which has no separate points; it is left out"
        )
    for trouble in dict.fromkeys(troubles):
        warn(trouble)
    points = distinct(
        np.hstack([np.empty((2, 0)), *(meeting.points for meeting in meetings)]), arcs
    )
    points = points[:, ((points >= -1e-6) & (points <= np.c_[list(view.size)] + 1e-6)).all(axis=0)]
    data = np.stack(view.to_data(points), axis=1)
    # Points that stand one above the other may differ in x by rounding.
    order = np.argsort(data[:, 0])
    column = np.cumsum(np.abs(np.diff(points[0, order], prepend=np.nan)) > 1e-5)
    return data[order[np.lexsort((data[order, 1], column))]]
