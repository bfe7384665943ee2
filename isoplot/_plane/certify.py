"""What bounds on f and its gradient prove about a box."""

from collections.abc import Sequence

import numpy as np

from .._field.function import Function
from .._graph.intervals.core import Interval, point
from .._types import Array
from .cells import NEXT

_WOBBLE = 4.0  # px: a cell's size times the tangent of the angle by which the normal may turn in it
_STEEPENING = 30  # how much |∇f| may grow across a cell, for steps to land in it
_MOST_TURN = 3.0  # the tangent of that angle, however small the cell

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
    """Whether a continuous f keeps one sign in a box, by the mean value theorem.

    Either one corner is too far from 0 for the whole box, or each is for its own quarter.
    """
    sign = np.sign(corners[0])
    rightward, leftward, downward, upward = (
        np.maximum(fall, 0)
        for a, b in ((lo * sign, hi * sign) for lo, hi in (across, down))
        for fall in (-np.minimum(a, b), np.maximum(a, b))
    )
    falls = np.array(
        [rightward + downward, leftward + downward, leftward + upward, rightward + upward]
    )
    sizes = corners * sign
    return (sizes > falls).any(axis=0) | (sizes + sizes > falls).all(axis=0)


def is_one_arc(corners: Array, across: Change, down: Change, size: float) -> Array:
    """Whether the curve is nearly straight in a cell, and meets no edge twice."""
    lo, hi = np.array([across[0], down[0]]), np.array([across[1], down[1]])
    # Mirrored so that each change is mostly positive; `least` is negative if it has both signs.
    least, most = np.maximum(lo, -hi), np.maximum(hi, -lo)
    turns = least < 0
    sizes, may_turn = np.abs(corners), most * turns
    pairs = sizes + sizes[NEXT]
    clean = (pairs.reshape(2, 2, -1) > may_turn).all(axis=(0, 1)) & (sizes > 0).all(axis=0)
    # The gradient lies between the directions (far[0], near[1]) and (near[0], far[1]).
    unit = 1 / (most[0] + most[1])
    near, far = least * unit, np.where(turns[::-1], least, most) * unit
    cross, dot = far[0] * far[1] - near[0] * near[1], far[0] * near[0] + near[1] * far[1]
    straight = cross < dot * min(_WOBBLE / size, _MOST_TURN)
    return clean & straight & (np.maximum(*near) > 1 / _STEEPENING)


def is_unbounded(bounds: Interval) -> Array:
    """Whether each box may hold a pole, or a hole such as that of sin(x)/x."""
    return ~bounds.whole & ~bounds.empty & np.isinf(bounds.hi - bounds.lo)


def is_calm(values: Array) -> Array:
    """Whether f, on a lattice shaped (rows, columns, n), is smooth and well clear of 0.

    Bounds are infinite at a hole however small the box, so only samples can tell it from a pole,
    which would show in their fourth differences.
    """
    low, high = (f.reduce(values, axis=(0, 1)) for f in (np.fmin, np.fmax))
    size = np.maximum(low, -high)
    bends = [np.abs(np.diff(values, 4, axis)) for axis in (0, 1) if values.shape[axis] > 4]
    bend = np.maximum.reduce([np.fmax.reduce(each, axis=(0, 1)) for each in bends])
    return (size > high - low) & (bend < 2e-6 * size)


def flatness(f: Function, x: Array, y: Array) -> tuple[Array, Array]:
    """Whether f is 0 at each point, to within rounding; and whether its gradient is too.

    Both hold inside an area of solutions. The first alone holds where f only rounds to 0.
    """
    value, gradient = f.bounds_with_gradient([point(x), point(y)], rounded=True)
    zero = value.holds_zero() & np.isfinite(value.hi - value.lo)
    return zero, zero & gradient[0].holds_zero() & gradient[1].holds_zero()
