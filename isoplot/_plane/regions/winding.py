"""The region that a path winds around, closed by a chord, or if it is polar through the origin."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..._field.drawing import Outline, Path
from ..._field.estimates import Estimated
from ..._field.view import View
from ..._graph.functions import call
from ..._graph.node import COORDINATES, FALSE, TRUE, Node, apply
from ..._graph.operations import Operation
from ..._graph.relations import both, either
from ..._program.program import program
from ..._search.segments import joined, shortened
from ..._util.arrays import ranks
from ..._util.types import Array, Floats, Points, Segments
from ..curves.branches import CurveFinder
from .area import Area, area_of, walls_of
from .partition import APRON


def wound_area(finder: CurveFinder, outline: Outline, beside: Node) -> Area:
    """What an outline winds around in the plane, whatever the view; and an area `beside` it."""
    plane = view = finder.view
    if outline.is_on_polar_axes:
        radius = max(view.window[1])
        plane = View.of_picture((-radius, radius), (-radius, radius), (2 * view.size[1],) * 2)
    loops = [_loop(finder, path, plane) for path in outline.paths]
    loop, windings = joined(loops), list(map(_winding_numbers, loops))

    def depth(x: Array, y: Array) -> Floats:
        point = [x, y] if plane is view else [y * np.cos(x), y * np.sin(x)]
        u, v = np.broadcast_arrays(*plane.to_pixels(point))
        is_wound = np.any([winding(u.ravel(), v.ravel()) for winding in windings], axis=0)
        return np.where(is_wound, -1.0, 1.0).reshape(u.shape)

    value = apply(Operation("winding", 2, depth, cost=60), *COORDINATES[:2])
    area = area_of(finder, either(both(apply("less_equal", value, 0.0), outline.guard), beside))
    if outline.guard is not TRUE or beside is not FALSE:
        area.closed = walls_of(Estimated(area.partition.f.node, view, finder.attempt.budget), area)
    else:
        area.closed = loop if plane is view else _as_polar(loop, plane, view)
    return area


def _loop(finder: CurveFinder, path: Path, plane: View) -> Segments:
    """A path, closed and pressed onto a box around the window, which keeps its winding in view."""
    beyond = finder.margin + 2 * APRON
    box = np.sort(plane.to_data([np.array([-beyond, side + beyond]) for side in plane.size]))
    pressed = (call("clip", node, *ends) for node, ends in zip(path.components, box, strict=True))
    found = finder.attempt.follow(path._replace(components=tuple(pressed)), plane, beyond + 1)
    line, gaps = (
        found.segments[:, :2],
        np.array([found.segments[1], np.roll(found.segments[0], -1, -1)]),
    )
    gaps = gaps[..., (gaps[0] != gaps[1]).any(axis=0)]
    if not gaps.size:
        return line
    # The closing lines run between the path's true ends, which may lie far outside the box.
    a, b = (
        program(*path.components).at(*found.components[0].view.to_data([t])) for t in gaps[:, 2]
    )
    is_on_one_ray = np.abs(np.angle((a[0] + 1j * a[1]) * (b[0] - 1j * b[1]))) < 1e-3
    middle = np.where(path.is_polar & ~is_on_one_ray, 0.0, a)
    corners = [gaps[0, :2], *_pressed(a, middle, box, plane), *_pressed(middle, b, box, plane)]
    loop = joined([line, *map(np.array, pairwise([*corners, gaps[1, :2]]))])
    return loop[..., (loop[0] != loop[1]).any(axis=0)]


def _pressed(a: Points, b: Points, box: Floats, plane: View) -> Floats:
    """The corners, in pixels, of straight lines from a to b once they are pressed onto a box."""
    low, high = box.T[..., None]
    shares = np.sort(np.nan_to_num(np.vstack([low - a, high - a]) / np.vstack([b - a] * 2)), axis=0)
    points = np.array([a, *(a + shares.clip(0, 1)[:, None] * (b - a)), b]).clip(low, high)
    return np.swapaxes(plane.to_pixels(np.nan_to_num(points).swapaxes(0, 1)), 0, 1)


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
