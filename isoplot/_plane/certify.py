"""What bounds on f and its gradient prove about a box."""

from collections.abc import Sequence

import numpy as np

from .._field.function import Function
from .._graph.intervals.core import Array, Interval, point
from .cells import NEXT

_WOBBLE = 1.6  # px: a cell's size times the angle through which the normal may turn in it


def may_vanish(f: Function, box: Sequence[Interval], bounds: Interval) -> Array:
    """Whether f can be 0 in each box, and not merely leap past it."""
    possible = bounds.holds_zero()
    broken = possible & ~bounds.whole
    if f.program.has_gaps and broken.any():
        possible[broken] = f.bounds_by_side(boxes_at(box, broken)).holds_zero().any(axis=0)
    return possible


def boxes_at(box: Sequence[Interval], chosen: Array) -> list[Interval]:
    def picked(end: Array) -> Array:
        return np.broadcast_to(end, chosen.shape)[chosen]

    return [Interval(picked(axis.lo), picked(axis.hi)) for axis in box]


def change_over(slope: Interval, span: Array) -> tuple[Array, Array]:
    """The least and the most that f changes along `span`, which may be negative."""
    a, b = slope.lo * span, slope.hi * span
    lo, hi = np.minimum(a, b), np.maximum(a, b)
    unknown = slope.empty | np.isnan(lo)
    return np.where(unknown, -np.inf, lo), np.where(unknown, np.inf, hi)


def stays_clear(corners: Array, across: tuple[Array, Array], down: tuple[Array, Array]) -> Array:
    """Whether a continuous f keeps the sign of its four corners, by the mean value theorem."""
    positive = corners[0] > 0
    sizes = np.where(positive, corners, -corners)
    right, left, below, above = (
        np.maximum(np.where(positive, a, b), 0)  # the most that |f| can fall in each direction
        for lo, hi in (across, down)
        for a, b in ((-lo, hi), (hi, -lo))
    )
    falls = np.array([right + below, left + below, left + above, right + above])
    return (sizes > falls).any(axis=0) | (2 * sizes > falls).all(axis=0)


def is_one_arc(
    corners: Array, across: tuple[Array, Array], down: tuple[Array, Array], size: float
) -> Array:
    """Whether the curve is nearly straight in a cell, and meets no edge twice."""
    lo, hi = np.array([across, down]).swapaxes(0, 1)
    least, greatest = np.maximum(np.maximum(lo, -hi), 0), np.maximum(-lo, hi)
    # The curve's slope against either axis is a ratio of the two changes.
    ratios = np.array([lo[::-1] / lo, lo[::-1] / hi, hi[::-1] / lo, hi[::-1] / hi])
    turn = np.where(
        least > 0, np.arctan(ratios.max(axis=0)) - np.arctan(ratios.min(axis=0)), np.inf
    )
    straight = np.fmin(*turn) < min(_WOBBLE / size, 0.8)
    may_turn = np.where((lo < 0) & (hi > 0), greatest, 0)[[0, 1, 0, 1]]
    sizes = np.abs(corners)
    return straight & (sizes + sizes[NEXT] > may_turn).all(axis=0) & (sizes > 0).all(axis=0)


def flatness(f: Function, x: Array, y: Array) -> tuple[Array, Array]:
    """Whether f is 0 at each point, to within rounding; and whether its gradient is too.

    Both hold inside an area of solutions. The first alone holds where f only rounds to 0.
    """
    value, gradient = f.bounds_with_gradient([point(x), point(y)], rounded=True)
    zero = value.holds_zero() & np.isfinite(value.hi - value.lo)
    return zero, zero & gradient[0].holds_zero() & gradient[1].holds_zero()
