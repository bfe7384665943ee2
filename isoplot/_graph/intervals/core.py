"""The interval type, and the families that most rules belong to."""

import math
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


def increasing(f: Form) -> Rule:
    return lambda a: Interval(f(a.lo), f(a.hi))


def decreasing(f: Form) -> Rule:
    return lambda a: Interval(f(a.hi), f(a.lo))


def even(f: Form) -> Rule:
    """The rule for a function of |x| that rises with it."""
    return lambda a: Interval(f(a.least_size()), f(a.greatest_size()))


def never_zero(rule: Rule) -> Rule:
    """The rule for a positive function whose values may underflow."""
    return lambda a: keeping_sign(rule(a), lambda: 1.0)


def short_of(rule: Rule, low: float, high: float) -> Rule:
    """The rule for a function that nears `low` and `high`, and reaches them only by rounding."""
    inner = math.nextafter(low, high), math.nextafter(high, low)

    def bounds(a: Interval) -> Interval:
        result = rule(a)
        return Interval(np.clip(result.lo, *inner), np.clip(result.hi, *inner))

    return bounds


def on_domain(rule: Rule, low: float, high: float = np.inf, *, closed: bool = True) -> Rule:
    """The rule for a function defined from `low` to `high`, with or without those ends."""

    def bounds(a: Interval) -> Interval:
        continuous = a.lo >= low if closed else a.lo > low
        if high < np.inf:
            continuous = continuous & (a.hi <= high if closed else a.hi < high)
        if continuous.all():
            return rule(a)
        empty = (a.hi < low) | (a.lo > high) if closed else (a.hi <= low) | (a.lo >= high)
        inside = rule(Interval(np.clip(a.lo, low, high), np.clip(a.hi, low, high)))
        return Interval(inside.lo, inside.hi, continuous, empty)

    return bounds


def gently_curved(f: Form, curvature: float, low: float, high: float) -> Rule:
    """The rule for a function with values from `low` to `high`, and |f''| at most `curvature`."""

    def bounds(a: Interval) -> Interval:
        ends = between(f(a.lo), f(a.hi))
        sag = curvature / 8 * (a.hi - a.lo) ** 2
        return Interval(np.fmax(ends.lo - sag, low), np.fmin(ends.hi + sag, high))

    return bounds


def gap_where(condition: Array, below: Array, above: Array) -> Gap:
    return np.where(condition, below, 0.0), np.where(condition, above, 0.0)
