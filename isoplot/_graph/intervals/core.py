"""The interval type, and the operations on it that rules share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._util.types import Array

Form = Callable[..., Array]
Gap = tuple[Array, Array]
GapRule = Callable[..., Gap]

TINY = 5e-324  # the least positive float
_UNDERFLOW = 1e-307  # above any value that has underflowed
_ROUNDING = 2 * np.finfo(float).eps  # relative, of one operation


class Interval(NamedTuple):
    """Bounds on the values that a function takes, where it is defined, in each of many boxes."""

    lo: Array
    hi: Array
    continuous: Array = np.True_  # defined and continuous all over the box
    empty: Array = np.False_  # defined nowhere in it

    def holds_zero(self) -> Array:
        return all_of((self.lo <= 0) & (self.hi >= 0), ~self.empty)

    def least_size(self) -> Array:
        return np.maximum(np.maximum(self.lo, -self.hi), 0.0)

    def greatest_size(self) -> Array:
        return np.maximum(-self.lo, self.hi)

    def select(self, index: Array) -> "Interval":
        return Interval(*(part[index] for part in self))


Rule = Callable[..., Interval]


def all_of(a: Array, b: Array) -> Array:
    """a & b. Flags are mostly scalars, which NumPy is ten times slower to join with an array."""
    return a if b is np.True_ else b if a is np.True_ else a & b


def any_of(a: Array, b: Array) -> Array:
    return a if b is np.False_ else b if a is np.False_ else a | b


def point(value: Array) -> Interval:
    return Interval(value, value)


def between(a: Array, b: Array) -> Interval:
    return Interval(np.minimum(a, b), np.maximum(a, b))


def unbounded(*_: Interval) -> Interval:
    """The rule that claims nothing."""
    return Interval(np.float64(-np.inf), np.float64(np.inf), np.False_)


def without_nan(a: Interval) -> Interval:
    return Interval(np.fmax(a.lo, -np.inf), np.fmin(a.hi, np.inf), a.continuous, a.empty)


def rounded_outward(a: Interval) -> Interval:
    """Widen by the rounding error of one operation. Signs, and so zeros, are kept."""
    lo = np.minimum(a.lo * (1 - _ROUNDING), a.lo * (1 + _ROUNDING))
    hi = np.maximum(a.hi * (1 - _ROUNDING), a.hi * (1 + _ROUNDING))
    return Interval(lo, hi, a.continuous, a.empty)


def keeping_sign(a: Interval, sign: Callable[[], Array]) -> Interval:
    """Undo underflow to 0 where `sign()`, which is asked only if need be, is certainly not 0."""
    if np.count_nonzero(a.lo) == np.size(a.lo) and np.count_nonzero(a.hi) == np.size(a.hi):
        return a
    known = sign()
    up, down = known > 0, known < 0
    lo = np.where(up, np.maximum(a.lo, TINY), np.where(down, np.minimum(a.lo, -_UNDERFLOW), a.lo))
    hi = np.where(down, np.minimum(a.hi, -TINY), np.where(up, np.maximum(a.hi, _UNDERFLOW), a.hi))
    return Interval(lo, hi, a.continuous, a.empty)


def gap_where(condition: Array, below: Array, above: Array) -> Gap:
    return np.where(condition, below, 0.0), np.where(condition, above, 0.0)
