"""What bounds on f and its gradient prove about a box."""

from collections.abc import Sequence

import numpy as np

from .._field.function import Function
from .._graph.intervals.core import Array, Interval, point
from .cells import NEXT

_WOBBLE = 3.2  # px: a cell's size times the angle through which the normal may turn in it
_STEEPENING = 20  # how much |∇f| may grow across a cell, for steps to land in it
_OUTWARD = np.array([[-1.0], [1.0], [-1.0], [1.0]])

Change = tuple[Array, Array]  # the least and the most that f changes across a box, along one axis


def may_vanish(f: Function, box: Sequence[Interval], bounds: Interval, few: int = 0) -> Array:
    """Whether f can be 0 in each box, and not merely leap past it. A `few` leaps are let by."""
    possible = bounds.holds_zero()
    broken = possible & ~bounds.whole
    if f.program.has_gaps and np.count_nonzero(broken) > few:
        possible[broken] = f.bounds_by_side(boxes_at(box, broken)).holds_zero().any(axis=0)
    return possible


def boxes_at(box: Sequence[Interval], chosen: Array) -> list[Interval]:
    def picked(end: Array) -> Array:
        return np.broadcast_to(end, chosen.shape)[chosen]

    return [Interval(picked(axis.lo), picked(axis.hi)) for axis in box]


def change_over(slope: Interval, span: Array) -> Change:
    """The least and the most that f changes along `span`, which may be negative."""
    a, b = slope.lo * span, slope.hi * span
    lo, hi = np.minimum(a, b), np.maximum(a, b)
    unknown = slope.empty | np.isnan(lo)
    if not unknown.any():
        return lo, hi
    most = np.where(span == 0, 0, np.inf)
    return np.where(unknown, -most, lo), np.where(unknown, most, hi)


def stays_clear(corners: Array, across: Change, down: Change) -> Array:
    """Whether a continuous f keeps the sign of its four corners, by the mean value theorem."""
    signs = np.sign(corners)
    clear = np.abs(signs.sum(axis=0)) == 4
    sizes, positive = np.abs(corners[:, clear]), signs[0, clear] > 0
    changes = np.array([*across, *down])[:, clear] * _OUTWARD
    # The most that |f| can fall going right, left, down and up.
    falls = np.maximum(np.where(positive, changes, changes[[1, 0, 3, 2]]), 0)
    falls = falls[[0, 1, 1, 0]] + falls[[2, 2, 3, 3]]
    clear[clear] = (sizes > falls).any(axis=0) | (2 * sizes > falls).all(axis=0)
    return clear


def is_one_arc(corners: Array, across: Change, down: Change, size: float) -> Array:
    """Whether the curve is nearly straight in a cell, and meets no edge twice."""
    lo, hi = np.array([across[0], down[0]]), np.array([across[1], down[1]])
    least, greatest = np.maximum(np.maximum(lo, -hi), 0), np.maximum(-lo, hi)
    # The sizes of the two changes bound the normal's angle; if one has both signs, twice over.
    turns = (lo < 0) & (hi > 0)
    steepest, flattest = np.arctan(greatest / least[::-1])
    backward = np.minimum(-lo, hi) / least[::-1]
    turn = np.where(turns, np.array([steepest, flattest]) + backward, 0).sum(axis=0)
    turn = np.where(turns.any(axis=0), turn, steepest + flattest - np.pi / 2)
    straight = (turn < min(_WOBBLE / size, 0.8)) & (
        greatest[0] + greatest[1] < _STEEPENING * (least[0] + least[1])
    )
    sizes, may_turn = np.abs(corners), (greatest * turns)[[0, 1, 0, 1]]
    return straight & ((sizes + sizes[NEXT] > may_turn) & (sizes > 0)).all(axis=0)


def flatness(f: Function, x: Array, y: Array) -> tuple[Array, Array]:
    """Whether f is 0 at each point, to within rounding; and whether its gradient is too.

    Both hold inside an area of solutions. The first alone holds where f only rounds to 0.
    """
    value, gradient = f.bounds_with_gradient([point(x), point(y)], rounded=True)
    zero = value.holds_zero() & np.isfinite(value.hi - value.lo)
    return zero, zero & gradient[0].holds_zero() & gradient[1].holds_zero()
