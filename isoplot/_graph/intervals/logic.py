"""Rules for conditions, whose bounds are 0 for false and 1 for true.

As in NumPy, a comparison with an undefined side is false, so a condition is defined everywhere.
These rules therefore set their own flags.
"""

import numpy as np

from ..._util.types import Array
from .core import Interval, all_of


def _truth(surely: Array, possibly: Array) -> Interval:
    return Interval(np.multiply(surely, 1.0), np.multiply(possibly, 1.0), surely == possibly)


def _comparison(a: Interval, b: Interval, surely: Array, possibly: Array) -> Interval:
    surely = all_of(surely, all_of(a.continuous, b.continuous))
    return _truth(surely, all_of(possibly, all_of(~a.empty, ~b.empty)))


def less(a: Interval, b: Interval) -> Interval:
    return _comparison(a, b, a.hi < b.lo, a.lo < b.hi)


def less_equal(a: Interval, b: Interval) -> Interval:
    return _comparison(a, b, a.hi <= b.lo, a.lo <= b.hi)


def equal(a: Interval, b: Interval) -> Interval:
    return _comparison(a, b, (a.hi <= b.lo) & (b.hi <= a.lo), (a.lo <= b.hi) & (b.lo <= a.hi))


def isnan(a: Interval) -> Interval:
    return _truth(a.empty, ~a.continuous | a.empty)


def isinf(a: Interval) -> Interval:
    return _truth(np.False_, np.isinf(a.lo) | np.isinf(a.hi))


def both(a: Interval, b: Interval) -> Interval:
    return _truth(a.lo * b.lo > 0, a.hi * b.hi > 0)


def either(a: Interval, b: Interval) -> Interval:
    return _truth(a.lo + b.lo > 0, a.hi + b.hi > 0)


def negation(a: Interval) -> Interval:
    return _truth(a.hi == 0, a.lo == 0)


def where(condition: Interval, a: Interval, b: Interval) -> Interval:
    use_a, use_b = all_of(condition.hi > 0, ~a.empty), all_of(condition.lo == 0, ~b.empty)
    lo = np.minimum(np.where(use_a, a.lo, b.lo), np.where(use_b, b.lo, a.lo))
    hi = np.maximum(np.where(use_a, a.hi, b.hi), np.where(use_b, b.hi, a.hi))
    continuous = all_of(condition.lo > 0, a.continuous) | all_of(condition.hi == 0, b.continuous)
    is_filled = a.empty is np.False_ and b.empty is np.False_
    return Interval(lo, hi, continuous, np.False_ if is_filled else ~(use_a | use_b))


def signed(size: Interval, far: Interval, near: Interval) -> Interval:
    """Bounds on a continuous value in two forms. `far` serves where its size keeps off 0."""
    is_far = size.lo > 0
    lo, hi = np.where(is_far, far.lo, near.lo), np.where(is_far, far.hi, near.hi)
    return Interval(lo, hi, *size[2:])
