"""Rules for the periodic functions and for arctan2."""

import numpy as np

from ..._util.types import Array
from .core import Form, Gap, Interval, Rule, gap_where

_LARGE = 1000  # intervals, from which a rough cosine pays
_ROUGH_ERROR = 1e-6  # several roundings in single precision
_POLE = 1e15  # tan passes this only at a float that stands for a pole


def wave(f: Form, crest: float) -> Rule:
    """The rule for sine or cosine, whose crest lies at the fraction `crest` of a turn."""

    def bounds(a: Interval) -> Interval:
        if np.size(a.lo) > _LARGE and _is_rounded_point(a):
            value, error = f(a.lo), a.hi - a.lo
            return Interval(np.maximum(value - error, -1.0), np.minimum(value + error, 1.0))
        if np.size(a.lo) > _LARGE and _is_coarse(a, width := a.hi - a.lo):
            return _rough_cosine((a.lo + a.hi) * (0.25 / np.pi) - crest, width)
        first, last = a.lo * (0.5 / np.pi) - crest, a.hi * (0.5 / np.pi) - crest
        p, q = f(a.lo), f(a.hi)
        # fmin and fmax with 2 or -2 select without branching, and pass over the NaN of f(inf).
        trough, top = np.floor(last - 0.5) + 0.5 >= first, np.floor(last) >= first
        lo = np.fmin(np.minimum(p, q), 2.0 - 4.0 * trough)
        hi = np.fmax(np.maximum(p, q), 4.0 * top - 2.0)
        return Interval(np.maximum(lo, -1.0), np.minimum(hi, 1.0))

    return bounds


def _is_rounded_point(a: Interval) -> bool:
    """Whether the intervals have no width but rounding error. The first alone mostly tells."""
    pairs = (a.lo.flat[0], a.hi.flat[0]), (a.lo, a.hi)
    return all(np.all(hi - lo < 1e-14 * np.abs(lo)) for lo, hi in pairs)


def _is_coarse(a: Interval, width: Array) -> bool:
    """Whether the intervals are wide enough that single precision loses nothing."""
    return bool(width.min() > 6e-4 and a.lo.min() > -6e6 and a.hi.max() < 6e6)


def _rough_cosine(turns: Array, width: Array) -> Interval:
    """Bounds on the cosine within half a width of so many turns, from the distance to a crest.

    NumPy vectorises cosine only in single precision, where it is seven times as fast.
    """
    middle = np.abs((turns - np.rint(turns)).astype(np.float32)) * (2 * np.pi)
    reach = width.astype(np.float32) / 2
    lo = np.cos(np.minimum(middle + reach, np.pi)) - _ROUGH_ERROR
    hi = np.cos(np.maximum(middle - reach, 0)) + _ROUGH_ERROR
    return Interval(np.maximum(lo, -1).astype(float), np.minimum(hi, 1).astype(float))


def tan(a: Interval) -> Interval:
    lo, hi, width = np.tan(a.lo), np.tan(a.hi), a.hi - a.lo
    # Within half a period, tan falls from end to end only by passing a pole.
    continuous = (lo <= hi) & (width < 3) & (np.maximum(-lo, hi) < _POLE)
    return Interval(np.where(continuous, lo, -np.inf), np.where(continuous, hi, np.inf), continuous)


def tan_gap(result: Interval, a: Interval) -> Gap:
    return gap_where(~result.continuous & (a.hi - a.lo < 3), np.tan(a.hi), np.tan(a.lo))


def _meets_cut(y: Interval, x: Interval) -> Array:
    return (y.lo <= 0) & (y.hi >= 0) & (x.lo <= 0)


def arctan2(y: Interval, x: Interval) -> Interval:
    # Away from the cut, the extreme angles are at the two corners that bound the view of the box.
    first: Array = np.where(y.lo > 0, x.hi, x.lo)
    last: Array = np.where(y.hi < 0, x.hi, x.lo)
    lo = np.arctan2(np.where(first > 0, y.lo, y.hi), first)
    hi = np.arctan2(np.where(last > 0, y.hi, y.lo), last)
    cut = _meets_cut(y, x) & ((y.lo < y.hi) | (x.hi >= 0))
    return Interval(np.where(cut, -np.pi, lo), np.where(cut, np.pi, hi), ~cut)


def arctan2_gap(_: Interval, y: Interval, x: Interval) -> Gap:
    below, above = -np.arctan2(np.abs(y.lo), x.hi), np.arctan2(np.abs(y.hi), x.hi)
    return gap_where(_meets_cut(y, x) & (x.hi < 0), below, above)
