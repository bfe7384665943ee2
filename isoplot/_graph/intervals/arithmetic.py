"""Rules for sums, products, quotients, powers and steps."""

import operator

import numpy as np

from ..._util.arrays import length
from ..._util.types import Array
from .core import TINY, Form, Gap, Interval, Rule, all_of, between, gap_where, keeping_sign


def add(a: Interval, b: Interval) -> Interval:
    return Interval(a.lo + b.lo, a.hi + b.hi)


def subtract(a: Interval, b: Interval) -> Interval:
    return Interval(a.lo - b.hi, a.hi - b.lo)


def negative(a: Interval) -> Interval:
    return Interval(-a.hi, -a.lo)


def absolute(a: Interval) -> Interval:
    return Interval(a.least_size(), a.greatest_size())


def minimum(a: Interval, b: Interval) -> Interval:
    return Interval(np.minimum(a.lo, b.lo), np.minimum(a.hi, b.hi))


def maximum(a: Interval, b: Interval) -> Interval:
    return Interval(np.maximum(a.lo, b.lo), np.maximum(a.hi, b.hi))


def hypot(a: Interval, b: Interval) -> Interval:
    least = length([a.least_size(), b.least_size()])
    return Interval(least, length([a.greatest_size(), b.greatest_size()]))


def direction_cosine(a: Interval, b: Interval) -> Interval:
    """a / hypot(a, b), which rises with a and shrinks as |b| grows."""
    least, most = b.least_size(), b.greatest_size()
    lo = a.lo / np.maximum(length([a.lo, np.where(a.lo < 0, least, most)]), TINY)
    hi = a.hi / np.maximum(length([a.hi, np.where(a.hi > 0, least, most)]), TINY)
    return Interval(lo, hi, (least > 0) | (a.lo > 0) | (a.hi < 0))


def _certain_sign(a: Interval) -> Array:
    """1 or -1 where the whole interval has that sign, and 0 elsewhere."""
    return (a.lo > 0) * 1.0 - (a.hi < 0)


def _is_number(a: Interval) -> bool:
    return isinstance(a.lo, float) and a.lo == a.hi


def _corners(f: Form, a: Interval, b: Interval) -> Interval:
    """The hull of f at the four corners. fmin and fmax pass over 0 * inf, which is no extreme."""
    p, s = f(a.lo, b.lo), f(a.hi, b.hi)
    if a.lo is a.hi or b.lo is b.hi:
        return Interval(np.fmin(p, s), np.fmax(p, s))
    q, r = f(a.lo, b.hi), f(a.hi, b.lo)
    return Interval(np.fmin(np.fmin(p, q), np.fmin(r, s)), np.fmax(np.fmax(p, q), np.fmax(r, s)))


def _scaled(f: Form, a: Interval, number: float) -> Interval:
    lo, hi = (a.lo, a.hi) if number > 0 else (a.hi, a.lo)
    return Interval(f(lo, number), f(hi, number))


def multiply(a: Interval, b: Interval) -> Interval:
    if _is_number(a):
        a, b = b, a
    if _is_number(b) and not 0 < abs(b.lo) < 1:
        return _scaled(np.multiply, a, b.lo) if b.lo else Interval(b.lo, b.lo)
    try:
        with np.errstate(under="raise"):
            return _product(a, b)
    except FloatingPointError:
        return keeping_sign(_product(a, b), lambda: _certain_sign(a) * _certain_sign(b))


def _product(a: Interval, b: Interval) -> Interval:
    return _scaled(np.multiply, a, b.lo) if _is_number(b) else _corners(np.multiply, a, b)


def chain(slope: Interval, change: Interval) -> Interval:
    """A product in which a change of exactly 0 wins over an infinite or undefined slope."""
    if _is_number(slope) and slope.lo:
        product = _scaled(np.multiply, change, slope.lo)
    elif change.lo is not change.hi and np.size(slope.lo) > 2000 and slope.lo.min() >= 0:
        lo = np.fmin(slope.lo * change.lo, slope.hi * change.lo)
        product = Interval(lo, np.fmax(slope.lo * change.hi, slope.hi * change.hi))
    else:
        product = _corners(np.multiply, slope, change)
    if slope.continuous is np.True_ or slope.continuous.all():
        return Interval(product.lo, product.hi, change.continuous, change.empty)
    still = (change.lo == 0) & (change.hi == 0)
    lo = np.where(still, 0.0, np.where(slope.empty, -np.inf, product.lo))
    hi = np.where(still, 0.0, np.where(slope.empty, np.inf, product.hi))
    return Interval(lo, hi, all_of(change.continuous, slope.continuous | still), change.empty)


def divide(a: Interval, b: Interval) -> Interval:
    continuous = (b.lo > 0) | (b.hi < 0)
    if continuous.all():
        quotient = _scaled(np.divide, a, b.lo) if _is_number(b) else _corners(np.divide, a, b)
    else:
        # An end at 0 is neared from inside the interval, which the zero's sign must say.
        signed = Interval(b.lo + 0.0, -(0.0 - b.hi))
        lo, hi, *_ = _corners(np.divide, a, signed)
        is_pole = (b.lo < 0) & (b.hi > 0)
        nought = (a.lo == 0) & (a.hi == 0)
        lo = np.where(nought, 0.0, np.where(is_pole, -np.inf, lo))
        hi = np.where(nought, 0.0, np.where(is_pole, np.inf, hi))
        quotient = Interval(lo, hi, continuous, (b.lo == 0) & (b.hi == 0))
    return keeping_sign(quotient, lambda: _certain_sign(a) * _certain_sign(b))


def divide_gap(_: Interval, a: Interval, b: Interval) -> Gap:
    left, right = a.least_size() / b.lo, a.least_size() / b.hi
    below, above = np.where(a.lo > 0, left, -right), np.where(a.lo > 0, right, -left)
    return gap_where((b.lo < 0) & (b.hi > 0), below, above)


def raised(x: Array, n: int, times: Form = operator.mul) -> Array:
    """x**n for a whole n >= 1, by squaring, which is many times faster than pow."""
    if n == 1:
        return x
    half = raised(x, n // 2, times)
    return times(times(half, half), x) if n % 2 else times(half, half)


def whole_power(n: int) -> Rule:
    def bounds(a: Interval) -> Interval:
        base = a if n % 2 else absolute(a)
        result = Interval(raised(base.lo, n), raised(base.hi, n))
        if np.count_nonzero(result.lo) == np.count_nonzero(base.lo) and n % 2 == 0:
            return result
        return keeping_sign(result, lambda: _certain_sign(base))

    return bounds


def power(a: Interval, b: Interval) -> Interval:
    """Bounds on a**b. A negative a counts only if b can rest on a whole number."""
    if (a.lo > 0).all():
        return keeping_sign(_corners(np.power, a, b), lambda: 1.0)
    n = np.ceil(b.lo)
    fixed = (n <= b.hi) & (b.hi - b.lo < 1e-9)
    stepping = (n <= b.hi) & ~b.continuous & ~fixed & (a.lo < 0)
    signed = fixed | stepping
    least = np.abs(np.where(signed, a.least_size(), np.maximum(a.lo, 0)))
    greatest = np.abs(np.where(signed, a.greatest_size(), np.maximum(a.hi, 0)))
    size = keeping_sign(_corners(np.power, Interval(least, greatest), b), lambda: 1.0 * (least > 0))
    pole = (least == 0) & (b.lo < 0)
    odd = fixed & (n % 2 == 1) & (a.lo < 0)
    left = -np.power(np.abs(a.lo), n)
    ends = between(left, np.copysign(np.power(np.abs(a.hi), n), np.where(a.hi == 0, -1, a.hi)))
    lo = np.where(stepping | odd & pole, -size.hi, np.where(odd, ends.lo, size.lo))
    hi = np.where(odd & ~pole, ends.hi, size.hi)
    continuous = (a.lo > 0) | (a.lo == 0) & (b.lo > 0) | fixed & ~pole
    return Interval(lo, hi, continuous, (a.hi < 0) & ~signed)


def power_gap(_: Interval, a: Interval, b: Interval) -> Gap:
    pole = (a.lo < 0) & (a.hi > 0) & (b.lo == b.hi) & (b.lo < 0) & (b.lo % 2 == 1)
    return gap_where(pole, np.power(a.lo, b.lo), np.power(a.hi, b.lo))


def steps(f: Form) -> Rule:
    """The rule for a rising function with whole values."""

    def bounds(a: Interval) -> Interval:
        lo, hi = f(a.lo), f(a.hi)
        return Interval(lo, hi, lo == hi)

    return bounds


def step_gap(result: Interval, *_: Interval) -> Gap:
    return gap_where(result.lo < result.hi, result.lo, result.lo + 1)


def _turns(a: Interval, b: Interval) -> tuple[Interval, Interval]:
    """How many times b goes into a; and a, or 0 where that is unknown, as it is slow to divide."""
    known = a.greatest_size() < 1e17 * b.least_size()
    a = Interval(np.where(known, a.lo, 0.0), np.where(known, a.hi, 0.0))
    quotient = _corners(np.floor_divide, a, b)
    return Interval(quotient.lo, np.where(known, quotient.hi, np.inf)), a


def remainder(a: Interval, b: Interval) -> Interval:
    turns, a = _turns(a, b)
    continuous = (turns.lo == turns.hi) & np.isfinite(turns.hi)
    ends = _corners(np.remainder, a, b)
    lo = np.where(continuous, ends.lo, np.minimum(b.lo, 0))
    hi = np.where(continuous, ends.hi, np.maximum(b.hi, 0))
    return Interval(lo, hi, continuous, (b.lo == 0) & (b.hi == 0))


def remainder_gap(_: Interval, a: Interval, b: Interval) -> Gap:
    turns, a = _turns(a, b)
    once = (turns.hi == turns.lo + 1) & (b.lo == b.hi)
    return gap_where(once, np.remainder(a.hi, b.lo), np.remainder(a.lo, b.lo))
