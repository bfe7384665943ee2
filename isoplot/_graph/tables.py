"""Straight lines through a table of constants, as np.interp draws them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .._util.types import Array
from .functions import Untraceable
from .intervals.core import Interval, between
from .node import ZERO, Node, apply
from .operations import Operation


def interpolation(knots: Array, values: Array) -> Operation:
    """The function through the points, which is level beyond the first and the last."""
    if np.iscomplexobj(values):
        raise Untraceable("there is no rule for a table of complex numbers")
    knots, values = np.array(knots, dtype=float), np.array(values, dtype=float)
    if not (np.isfinite([knots, values]).all() and (np.diff(knots) > 0).all()):
        raise Untraceable("a table must be finite, with rising knots")
    f, hull = partial(np.interp, xp=knots, fp=values), _hulls(values)
    slope = _staircase(knots, np.pad(np.diff(values) / np.diff(knots), 1))

    def bounds(a: Interval) -> Interval:
        ends = between(f(a.lo), f(a.hi))
        first, end = np.searchsorted(knots, a.lo), np.searchsorted(knots, a.hi)
        inner, has_knot = hull(np.minimum(first, end - 1), end - 1), first < end
        lo = np.where(has_knot, np.minimum(ends.lo, inner.lo), ends.lo)
        return Interval(lo, np.where(has_knot, np.maximum(ends.hi, inner.hi), ends.hi))

    def derivatives(_: Node, a: Node) -> tuple[Node]:
        return (apply(slope, a),)

    return Operation("interp", 1, f, None, bounds, derivatives=derivatives, cost=20, total=True)


def _staircase(edges: Array, heights: Array) -> Operation:
    step, hull = partial(np.searchsorted, edges, side="right"), _hulls(heights)

    def f(x: Array) -> Array:
        return np.where(np.isnan(x), np.nan, heights[step(x)])

    def bounds(a: Interval) -> Interval:
        result = hull(step(a.lo), step(a.hi))
        return Interval(result.lo, result.hi, result.lo == result.hi)

    return Operation("interp_slope", 1, f, None, bounds, derivatives=lambda *_: (ZERO,), cost=20)


def _hulls(values: Array) -> Callable[[Array, Array], Interval]:
    """The least and greatest of `values` from one index to another, by a sparse table."""
    rows = [np.array([values, -values])]  # row k has the minima of the runs of 2**k
    while 2 ** len(rows) <= len(values):
        rows.append(np.minimum(rows[-1], np.roll(rows[-1], -(2 ** (len(rows) - 1)), axis=1)))
    table = np.stack(rows, axis=1)

    def hull(first: Array, last: Array) -> Interval:
        k = np.frexp(last - first + 1)[1] - 1
        lo, negated = np.minimum(table[:, k, first], table[:, k, last + 1 - 2**k])
        return Interval(lo, -negated)

    return hull
