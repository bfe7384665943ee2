"""Families of rules, each for the functions whose graphs have one kind of shape."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..._util.types import Array
from .core import Form, Gap, GapRule, Interval, Rule, between, gap_where, keeping_sign, without_nan

Measure = Callable[[Interval], Array]  # something that holds all over each interval


def increasing(f: Form) -> Rule:
    return lambda a: Interval(f(a.lo), f(a.hi))


def decreasing(f: Form) -> Rule:
    return lambda a: Interval(f(a.hi), f(a.lo))


def even(f: Form) -> Rule:
    """The rule for a function of |x| that rises with it."""
    return lambda a: Interval(f(a.least_size()), f(a.greatest_size()))


def never_zero(rule: Rule) -> Rule:
    """The rule for a positive function whose values may underflow."""
    return signed(rule, lambda _: 1.0)


def short_of(rule: Rule, low: float, high: float) -> Rule:
    """The rule for a function that nears `low` and `high`, and reaches them only by rounding."""
    inner = math.nextafter(low, high), high if high == math.inf else math.nextafter(high, low)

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


def monotone(
    f: Form,
    turns: Sequence[float] = (),
    discontinuities: Mapping[float, Sequence[float]] | None = None,
) -> Rule:
    """The rule for f, monotone between `turns` and `discontinuities`, which map to its limits."""

    def bounds(a: Interval) -> Interval:
        lo, hi, continuous, _ = between(f(a.lo), f(a.hi))
        for place in turns:
            inside, value = (a.lo < place) & (place < a.hi), f(place)
            lo = np.where(inside, np.minimum(lo, value), lo)
            hi = np.where(inside, np.maximum(hi, value), hi)
        for place, limits in (discontinuities or {}).items():
            clear = (place < a.lo) | (a.hi < place)
            lo = np.where(clear, lo, np.minimum(lo, min(limits)))
            hi = np.where(clear, hi, np.maximum(hi, max(limits)))
            continuous = continuous & clear
        return Interval(lo, hi, continuous)

    return bounds


def swinging(f: Form, size: Measure, rate: Measure, centre: float = 0) -> Rule:
    """The rule for a wave with |f - centre| <= size and |f''| <= size * rate**2.

    Over a width w, a graph leaves its chord by at most |f''| w**2 / 8.
    """

    def bounds(a: Interval) -> Interval:
        ends, reach = between(f(a.lo), f(a.hi)), size(a)
        sag = reach / 8 * (rate(a) * (a.hi - a.lo)) ** 2
        lo, hi = np.fmax(ends.lo - sag, centre - reach), np.fmin(ends.hi + sag, centre + reach)
        return Interval(np.fmin(lo, ends.lo), np.fmax(hi, ends.hi))

    return bounds


def joined(left: Rule, place: float, right: Rule) -> Rule:
    """Join two rules at `place`, where the function is continuous."""

    def bounds(a: Interval) -> Interval:
        start, end = np.broadcast_arrays(a.lo, a.hi)
        lo, hi = np.full(start.shape, np.inf), np.full(start.shape, -np.inf)
        continuous = np.ones(start.shape, bool)
        for rule, met, cut in (left, start < place, np.minimum), (right, end >= place, np.maximum):
            if met.any():
                part = without_nan(rule(Interval(cut(start[met], place), cut(end[met], place))))
                lo[met], hi[met] = np.minimum(lo[met], part.lo), np.maximum(hi[met], part.hi)
                continuous[met] &= part.continuous
        return Interval(lo, hi, continuous)

    return bounds


def never_nan(rule: Rule) -> Rule:
    """The rule with infinite bounds in place of NaN, which SciPy gives without a report."""
    return lambda *args: without_nan(rule(*args))


def signed(rule: Rule, sign: Measure) -> Rule:
    """The rule for a function that may underflow where it is known to have a `sign`."""
    return lambda a: keeping_sign(rule(a), lambda: sign(a))


def discontinuity_gap(rule: Rule, place: float) -> GapRule:
    """The gap rule for a pole or a jump at `place`."""
    before, after = math.nextafter(place, -math.inf), math.nextafter(place, math.inf)

    def gap(_: Interval, a: Interval) -> Gap:
        left = rule(Interval(np.minimum(a.lo, before), np.float64(before)))
        right = rule(Interval(np.float64(after), np.maximum(a.hi, after)))
        below, above = np.minimum(left.hi, right.hi), np.maximum(left.lo, right.lo)
        return gap_where((a.lo <= place) & (place <= a.hi) & (below < above), below, above)

    return gap
