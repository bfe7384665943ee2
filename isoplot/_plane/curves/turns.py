"""Where the first or the second derivative of y changes sign along a curve.

A sign is 0 wherever rounding leaves it in doubt. Each change is closed in on from both sides, which
finds a corner as well as a smooth turn. If the two sides stay apart, the curve is flat there.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, reduce

import numpy as np

from ..._field.estimates import function_of
from ..._field.function import Function
from ..._field.view import Axis, View
from ..._gradient.autodiff import is_differentiable, partial_derivative
from ..._graph.intervals.core import Interval
from ..._graph.node import Node, X, in_order
from ..._program.program import program
from ..._search.newton import common_zeros
from ..._search.roots import find_roots
from ..._search.segments import shortened
from ..._util.arrays import along
from ..._util.types import Array, Floats, Mask, Points, Segments
from .branches import Branch
from .ends import roundest, values_at_breaks
from .intersections import are_clear
from .polylines import runs_of

_REACH = 1.5  # px from an implicit curve, within which a turn is sought
_FLAT = 4.0  # px; a turn that is in doubt over a longer way is a flat stretch
_CLEAR = 1e-9  # px by which samples must differ, in case the terms of a black box cancel
_FOLDS, _MOST_FOLDS = ("absolute", "minimum", "maximum"), 64  # the steps that make corners


def turns_of(branch: Branch, view: View, order: int) -> tuple[Points, Floats]:
    """The points, in data units, at which a derivative changes sign; and its sign before each."""
    if branch.segments.size and branch.path and (order == 1 or branch.path[0].node is X):
        return _along_path(branch, view, order)
    if branch.segments.size and branch.f and not branch.path and order == 1:
        return _along_zeros(function_of(branch.f.node, view, branch.f.budget), branch.segments)
    return np.empty((2, 0)), np.empty(0)


def _along_path(branch: Branch, view: View, order: int) -> tuple[Points, Floats]:
    segments, height = branch.segments, branch.path[1]
    (axis,) = height.view.axes
    tips = np.array([segments[0, :, 0], segments[1, :, -1]])
    is_loop = order == 1 and np.ptp(tips[:, :2], axis=0).max() < 1e-6 < np.ptp(tips[:, 2])
    start, end = axis.to_data(tips[:, 2])
    runs = runs_of(shortened(segments[:, [2, 0, 1]], 0.5, dimensions=1)[:, [1, 2, 0]])
    runs = [axis.to_data((run[1:, 2] + run[:-1, 2]) / 2) for run in runs]
    runs[-1] = np.r_[runs[-1], runs[0] + (end - start) if is_loop else ()]

    def wrapped(t: Floats) -> Points:
        return np.where(is_loop & (t > end), t - (end - start), t)[None]

    def place(t: Floats) -> Points:
        return np.array([f.at_data(wrapped(t)) for f in branch.path])

    def gap(first: Floats, last: Floats) -> Floats:
        return np.hypot(*np.subtract(view.to_pixels(place(first)), view.to_pixels(place(last))))

    def signs(rows: Points, clear: float = 0) -> Floats:
        rise = view.axes[1].pitch(view.axes[1].to_pixels(height.at_data(t := wrapped(rows[0]))))
        return _signs(height, t, order, rise, view, clear)

    t = np.concatenate(runs)
    run = np.repeat(np.arange(len(runs)), list(map(len, runs)))
    known = np.flatnonzero(sampled := signs(t[None], _CLEAR))
    flips = np.flatnonzero((np.diff(sampled[known]) != 0) & (np.diff(run[known]) == 0))
    before = sampled[known[flips]]
    (first,), (last,) = _narrowed(signs, t[known[[flips, flips + 1]]][:, None], before)
    u, pitch = axis.to_pixels(wrapped(t := _middle(first, last, axis))), np.abs(axis.step)
    reach = np.abs(axis.to_pixels(first) - axis.to_pixels(last)) / 2 + 1e-9
    is_kept = np.isfinite([values_at_breaks(f, u[0], reach) for f in branch.path]).all(axis=0)
    # Where a path goes back the way that it came, the curve has an end.
    is_kept &= (gap(first, last) < _FLAT) & ~(gap(t - pitch, t + pitch) < 1e-9)
    return place(t)[:, is_kept], before[is_kept] * np.sign(axis.step)


def _along_zeros(f: Function, segments: Segments) -> tuple[Points, Floats]:
    """The turns of f = 0, which near each is the graph of a function whose slope is -fx / fy."""
    view = f.view

    def landed(rows: Points) -> tuple[Points, Floats, Floats]:
        """The zeros straight above or below some points, and f at each end of the way searched."""
        lines = np.array([[rows[0], rows[1] + side * rows[2]] for side in (-1, 1)])
        below, above = map(f.at_data, lines)
        share, passes = 1.0 * (np.abs(above) < np.abs(below)), np.sign(below) * np.sign(above) < 0
        found, _ = find_roots(f.at_data, lines[..., passes], below[passes], above[passes], 1e-14)
        share[passes] = found
        return along(lines, share), below, above

    def signs(rows: Points, clear: float = 0) -> Floats:
        points, below, above = landed(rows)
        return _signs(f, points, 1, (above - below) / (2 * _REACH), view, clear)

    u, v = shortened(segments[:, :2], 1.0).mean(axis=0)
    reach = _REACH * np.abs(view.axes[1].pitch(v)) + 0 * v
    lines = np.array([[*view.to_data([u + side * _REACH, v]), reach] for side in (-1, 1)])
    before, after = (signs(end, _CLEAR) for end in lines)
    first, last = _narrowed(signs, lines[..., (flips := before * after < 0)], before[flips])
    x = _middle(first[0], last[0], view.axes[0])
    (x, y), _, above = landed(middle := np.array([x, *first[1:]]))
    slopes = -before[flips] * np.sign(above) * np.sign(view.axes[0].step)
    # A sign also flips where a zero leaves the way searched, so there must be one on both sides.
    aside = 1e-9 * np.diff(lines, axis=0)[0][:, flips]
    ends = [landed(each)[1:] for each in (first - aside, last + aside)]
    is_kept = (np.sign(ends).prod(axis=1) < 0).all(axis=0)
    is_kept &= (signs(middle) == 0) | (np.abs(last[0] - first[0]) < np.abs(aside[0]))  # one flip
    is_kept &= _are_outermost(f, np.array(view.to_pixels([x, y])), slopes, 0.01)
    turns = np.array([x, _middle(y, y, view.axes[1]), slopes])[:, is_kept]
    for tips in _tips(f, np.array([u, v])):
        known = np.array([view.to_pixels(turns)] * 2)
        turns = np.c_[turns, tips[:, are_clear(known, np.array(view.to_pixels(tips)))]]
    return turns[:2], turns[2]


def _tips(f: Function, starts: Points) -> Iterator[Floats]:
    """Rows of x, y and the slope before, for corners and turns so sharp that x turns back too."""
    folds = [reduce(Node.__sub__, step.args) for step in in_order([f.node]) if step.name in _FOLDS]
    for node in filter(None, [*folds[:_MOST_FOLDS], _derivative(f.node, 1)]):
        points, off = common_zeros(f, Function(node, f.view), starts, 1.0)
        slopes = np.sign((points[1] - starts[1]) * f.view.axes[1].step)
        moves = np.hypot(*(points - starts))
        is_kept = (off < 1e-9) & (moves > _REACH / 4) & (moves < _REACH) & (slopes != 0)
        is_kept[is_kept] = _are_outermost(f, points[:, is_kept], slopes[is_kept], -1e-4)
        yield np.array([*f.view.to_data(points), slopes])[:, is_kept]


def _are_outermost(f: Function, points: Points, slopes: Floats, least: float) -> Mask:
    """Whether no part of f = 0 rises from a maximum, or falls from a minimum, by `least` radians.

    A part does where the curve crosses itself.
    """
    arcs = np.outer([1, 0.05], np.exp(1j * np.linspace(least, np.pi - least, 64))).reshape(-1, 1)
    up = slopes * np.sign(f.view.axes[1].step)
    signs = np.sign(f.values([points[0] + arcs.real, points[1] + up * arcs.imag]))
    return np.abs(signs.sum(axis=0)) == len(arcs)


def _narrowed(signs: Callable[[Points], Floats], lines: Segments, before: Floats) -> Segments:
    """On each line, the last point with the sign `before`, and the first with the other sign."""
    own = np.r_[before, -before]
    both = np.concatenate([np.dstack([lines, lines[::-1]]), [[own], [own]]], axis=1)
    half = np.full(len(own), 0.5)
    share = find_roots(lambda rows: (signs(rows[:-1]) == rows[-1]) - 0.5, both, half, -half, 1e-14)
    return np.array(np.split(along(both, share[0])[:-1], 2, axis=1))


def _middle(first: Floats, last: Floats, axis: Axis) -> Floats:
    """A round number near each middle, so that a cusp is met exactly."""
    middle = (first + last) / 2
    slack = np.abs(last - first) / 16 + 4e-16 * np.abs(middle)
    slack += 2e-14 * np.abs(axis.pitch(axis.to_pixels(middle)))
    return np.array(list(map(roundest, middle - slack, middle + slack)))


def _signs(
    f: Function, points: Points, order: int, rise: Array, view: View, clear: float
) -> Floats:
    """The sign of a derivative of f by its first input. One pixel upward adds `rise` to f."""
    axes = (*view.axes, *f.view.axes)
    rounding = f.precision * max(np.abs(a.scaled_limits).max() / abs(a.step) for a in axes)  # px
    pitches = np.abs(np.broadcast_arrays(*f.view.pitch(f.view.to_pixels(points)), points[0]))
    if derivative := _derivative(f.node, order):
        slack = 8 * rounding * pitches[: len(points)] * [[0], [1]][: len(points)]
        box = map(Interval, points - slack, points + slack)
        lo, hi, _, empty = program(derivative).bound(dict(enumerate(box)), rounded=True)[0]
        return np.where(empty, 0, 1.0 * (lo > 0) - (hi < 0)) + np.zeros(points.shape[1])
    signs, offsets = np.zeros(points.shape[1]), np.arange(3 * order + 1)[:, None] - 1.5 * order
    # A long step suits a smooth turn. A short one, where it can tell, places a corner better.
    for step in (30 * rounding ** (1 / (order + 2)), 1e3 * rounding)[: 1 if clear else 2]:
        x = points[0] + offsets * step * pitches[0]
        values = f.at_data(np.array(np.broadcast_arrays(x, *points[1:])))
        change = np.median(
            np.diff(values, order, axis=0)[::order], axis=0
        )  # skips a corner's spike
        steepness = np.abs(rise) + np.median(np.abs(np.diff(values, axis=0)), axis=0) / step
        signs = np.where(
            np.abs(change) > (8 * rounding + clear) * steepness, np.sign(change), signs
        )
    return signs


@lru_cache(maxsize=32)
def _derivative(node: Node, order: int) -> Node | None:
    """A derivative by X, if it can be had as a formula with bounds."""
    for _ in range(order):
        if not is_differentiable(program(node).operations):
            return None
        node = partial_derivative(node, X)
    return node if node.has_bounds else None
