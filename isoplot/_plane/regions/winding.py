"""The region that a path winds around, with its ends joined by a chord."""

import math

import numpy as np

from ..._field.drawing import Outline, Path
from ..._field.estimates import Estimated
from ..._field.view import View
from ..._graph.functions import call
from ..._graph.node import COORDINATES, TRUE, Node, apply
from ..._graph.operations import Operation
from ..._graph.relations import both
from ..._search.segments import joined, shortened
from ..._util.arrays import ranks
from ..._util.types import Array, Floats, Segments
from ..curves.branches import CurveFinder
from .area import Area, partition_of, walls_of
from .partition import APRON


def wound_area(finder: CurveFinder, outline: Outline) -> Area:
    """What an outline winds around. It does so in the plane, even if the view is of θ and r."""
    plane, radius = finder.view, max(finder.view.window[1])
    if outline.is_on_polar_axes:
        plane = View.of_picture((-radius, radius), (-radius, radius), (2 * plane.size[1],) * 2)
    loop = joined(_loop(finder, path, plane) for path in outline.paths)
    return _inside(finder, loop, plane, outline.guard)


def _loop(finder: CurveFinder, path: Path, plane: View) -> Segments:
    """Pressing a path onto a box around the window keeps its winding about every point in view."""
    beyond = finder.margin + 2 * APRON
    box = np.sort(plane.to_data([np.array([-beyond, side + beyond]) for side in plane.size]))
    pressed = (call("clip", node, *ends) for node, ends in zip(path.components, box, strict=True))
    path = path._replace(components=tuple(pressed))
    line = finder.attempt.follow(path, plane, beyond + 1).segments[:, :2]
    loop = joined([line, np.array([line[1], np.roll(line[0], -1, axis=-1)])])
    return loop[..., (loop[0] != loop[1]).any(axis=0)]


def _inside(finder: CurveFinder, loop: Segments, plane: View, guard: Node) -> Area:
    """What a closed line winds around. It is given in pixels, and may run outside the window.

    The pixels are those of `plane`. If that isn't the finder's view, the view is of (θ, r).
    """
    view, rows = finder.view, _by_rows(loop)

    def depth(x: Array, y: Array) -> Floats:
        point = [x, y] if plane is view else [y * np.cos(x), y * np.sin(x)]
        u, v = np.broadcast_arrays(*plane.to_pixels(point))
        return np.where(_winding(loop, rows, u.ravel(), v.ravel()) != 0, -1.0, 1.0).reshape(u.shape)

    value = apply(Operation("winding", 2, depth, cost=60), *COORDINATES[:2])
    area = Area(partition_of(finder, both(apply("less_equal", value, 0.0), guard)))
    if guard is not TRUE:
        area.closed = walls_of(Estimated(area.partition.f.node, view, finder.attempt.budget), area)
    else:
        area.closed = loop if plane is view else _as_polar(loop, plane, view)
    return area


def _as_polar(segments: Segments, plane: View, view: View) -> Segments:
    x, y = plane.to_data(shortened(segments, 1.0).swapaxes(0, 1))
    angles, seam = np.unwrap(np.arctan2(y, x), axis=0), min(view.window[0])
    angles -= np.floor((angles.mean(axis=0) - seam) / math.tau) * math.tau
    return np.swapaxes(view.to_pixels([angles, np.hypot(x, y)]), 0, 1)


def _by_rows(loop: Segments) -> tuple[Floats, Array, Array]:
    """The first row that a loop reaches, and for each row from there, its segments there."""
    first, last = np.floor(np.sort(loop[:, 1], axis=0)).astype(int)
    segment, place = ranks(last - first + 1)
    row = first[segment] + place - first.min(initial=0)
    return (
        first.min(initial=0),
        np.bincount(row, minlength=1),
        segment[np.argsort(row, kind="stable")],
    )


def _winding(loop: Segments, rows: tuple[Floats, Array, Array], u: Floats, v: Floats) -> Floats:
    """The signed count of crossings to the right of each point."""
    top, counts, members = rows
    row = np.floor(v - top).astype(int)
    point, place = ranks(
        np.where((row >= 0) & (row < len(counts)), counts.take(row, mode="clip"), 0)
    )
    (u0, v0), (u1, v1) = loop[..., members[(np.cumsum(counts) - counts)[row[point]] + place]]
    u, v, count = u[point], v[point], len(u)
    way = (v0 <= v) * 1.0 - (v1 <= v)
    return np.bincount(
        point, way * (way * ((u1 - u0) * (v - v0) - (u - u0) * (v1 - v0)) > 0), count
    )
