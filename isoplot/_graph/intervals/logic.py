"""Rules for conditions, whose bounds are 0 for false and 1 for true.

As in NumPy, a comparison with an undefined side is false, so a condition is defined everywhere.
These rules therefore set their own flags.
"""

import numpy as np

from ..._types import Array
from .core import Interval


def _truth(surely: Array, possibly: Array) -> Interval:
    return Interval(surely * 1.0, possibly * 1.0, surely == possibly)


def _comparison(a: Interval, b: Interval, surely: Array, possibly: Array) -> Interval:
    return _truth(surely & a.whole & b.whole, possibly & ~a.empty & ~b.empty)


def less(a: Interval, b: Interval) -> Interval:
    return _comparison(a, b, a.hi < b.lo, a.lo < b.hi)


def less_equal(a: Interval, b: Interval) -> Interval:
    return _comparison(a, b, a.hi <= b.lo, a.lo <= b.hi)


def equal(a: Interval, b: Interval) -> Interval:
    return _comparison(a, b, (a.hi <= b.lo) & (b.hi <= a.lo), (a.lo <= b.hi) & (b.lo <= a.hi))


def isnan(a: Interval) -> Interval:
    return _truth(a.empty, ~a.whole | a.empty)


def isinf(a: Interval) -> Interval:
    return _truth(np.False_, np.isinf(a.lo) | np.isinf(a.hi))


def both(a: Interval, b: Interval) -> Interval:
    return _truth(a.lo * b.lo > 0, a.hi * b.hi > 0)


def either(a: Interval, b: Interval) -> Interval:
    return _truth(a.lo + b.lo > 0, a.hi + b.hi > 0)


def negation(a: Interval) -> Interval:
    return _truth(a.hi == 0, a.lo == 0)


def where(condition: Interval, a: Interval, b: Interval) -> Interval:
    use_a, use_b = (condition.hi > 0) & ~a.empty, (condition.lo == 0) & ~b.empty
    lo = np.where(use_a, np.where(use_b, np.minimum(a.lo, b.lo), a.lo), b.lo)
    hi = np.where(use_a, np.where(use_b, np.maximum(a.hi, b.hi), a.hi), b.hi)
    whole = (condition.lo > 0) & a.whole | (condition.hi == 0) & b.whole
    return Interval(lo, hi, whole, ~use_a & ~use_b)


def signed(value: Interval, size: Interval) -> Interval:
    """For a value that is made of pieces, but is known to be as continuous as its size."""
    return Interval(np.maximum(value.lo, -size.hi), np.minimum(value.hi, size.hi), *size[2:])
