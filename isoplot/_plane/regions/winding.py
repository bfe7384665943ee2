"""The region that a path winds around, with its ends joined by a chord."""

import math
from collections.abc import Callable

import numpy as np

from ..._field.drawing import Outline, Path
from ..._field.estimates import Estimated
from ..._field.view import View
from ..._graph.functions import call
from ..._graph.node import COORDINATES, TRUE, apply
from ..._graph.operations import Operation
from ..._graph.relations import both
from ..._search.segments import joined, shortened
from ..._util.arrays import ranks
from ..._util.types import Array, Floats, Segments
from ..curves.branches import CurveFinder
from .area import Area, area_of, walls_of
from .partition import APRON


def wound_area(finder: CurveFinder, outline: Outline) -> Area:
    """What an outline winds around. It does so in the plane, even if the view is of θ and r."""
    plane = view = finder.view
    if outline.is_on_polar_axes:
        radius = max(view.window[1])
        plane = View.of_picture((-radius, radius), (-radius, radius), (2 * view.size[1],) * 2)
    loop = joined(_loop(finder, path, plane) for path in outline.paths)
    winding = _winding_numbers(loop)

    def depth(x: Array, y: Array) -> Floats:
        point = [x, y] if plane is view else [y * np.cos(x), y * np.sin(x)]
        u, v = np.broadcast_arrays(*plane.to_pixels(point))
        return np.where(winding(u.ravel(), v.ravel()) != 0, -1.0, 1.0).reshape(u.shape)

    value = apply(Operation("winding", 2, depth, cost=60), *COORDINATES[:2])
    area = area_of(finder, both(apply("less_equal", value, 0.0), outline.guard))
    if outline.guard is not TRUE:
        area.closed = walls_of(Estimated(area.partition.f.node, view, finder.attempt.budget), area)
    else:
        area.closed = loop if plane is view else _as_polar(loop, plane, view)
    return area


def _loop(finder: CurveFinder, path: Path, plane: View) -> Segments:
    """A path, closed and pressed onto a box around the window, which keeps its winding in view."""
    beyond = finder.margin + 2 * APRON
    box = np.sort(plane.to_data([np.array([-beyond, side + beyond]) for side in plane.size]))
    pressed = (call("clip", node, *ends) for node, ends in zip(path.components, box, strict=True))
    path = path._replace(components=tuple(pressed))
    line = finder.attempt.follow(path, plane, beyond + 1).segments[:, :2]
    loop = joined([line, np.array([line[1], np.roll(line[0], -1, axis=-1)])])
    return loop[..., (loop[0] != loop[1]).any(axis=0)]


def _as_polar(segments: Segments, plane: View, view: View) -> Segments:
    x, y = plane.to_data(shortened(segments, 1.0).swapaxes(0, 1))
    angles, seam = np.unwrap(np.arctan2(y, x), axis=0), min(view.window[0])
    angles -= np.floor((angles.mean(axis=0) - seam) / math.tau) * math.tau
    return np.swapaxes(view.to_pixels([angles, np.hypot(x, y)]), 0, 1)


def _winding_numbers(loop: Segments) -> Callable[[Floats, Floats], Floats]:
    """A function that gives the signed count of a loop's crossings to the right of points.

    Each point is tried only against the segments that reach its row of pixels.
    """
    first, last = np.floor(np.sort(loop[:, 1], axis=0)).astype(int)
    top, (segment, place) = first.min(initial=0), ranks(last - first + 1)
    rows = first[segment] + place - top
    counts, members = np.bincount(rows, minlength=1), segment[np.argsort(rows, kind="stable")]

    def winding(u: Floats, v: Floats) -> Floats:
        row = np.floor(v - top).astype(int)
        point, place = ranks(counts.take(row, mode="clip") * ((row >= 0) & (row < len(counts))))
        (u0, v0), (u1, v1) = loop[..., members[(np.cumsum(counts) - counts)[row[point]] + place]]
        way = (v0 <= v[point]) * 1.0 - (v1 <= v[point])
        is_right = way * ((u1 - u0) * (v[point] - v0) - (u[point] - u0) * (v1 - v0)) > 0
        return np.bincount(point, way * is_right, len(u))

    return winding
