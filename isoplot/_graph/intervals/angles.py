"""Rules for the periodic functions and for arctan2."""

import numpy as np

from .core import Array, Function, Gap, Interval, Rule, gap_where

_POLE = 1e15  # tan passes this only at a float that stands for a pole


def wave(f: Function, crest: float) -> Rule:
    """For sine or cosine, whose crest lies at the fraction `crest` of a turn."""

    def bounds(a: Interval) -> Interval:
        first, last = a.lo * (0.5 / np.pi) - crest, a.hi * (0.5 / np.pi) - crest
        p, q = f(a.lo), f(a.hi)
        lo = np.where(np.floor(last - 0.5) + 0.5 >= first, -1.0, np.minimum(p, q))
        return Interval(lo, np.where(np.floor(last) >= first, 1.0, np.maximum(p, q)))

    return bounds


def tan(a: Interval) -> Interval:
    lo, hi, width = np.tan(a.lo), np.tan(a.hi), a.hi - a.lo
    # Within half a period, tan falls from end to end only by passing a pole.
    whole = (lo <= hi) & (width < 3) & (np.maximum(-lo, hi) < _POLE)
    return Interval(np.where(whole, lo, -np.inf), np.where(whole, hi, np.inf), whole)


def tan_gap(result: Interval, a: Interval) -> Gap:
    return gap_where(~result.whole & (a.hi - a.lo < 3), np.tan(a.hi), np.tan(a.lo))


def _meets_cut(y: Interval, x: Interval) -> Array:
    return (y.lo <= 0) & (y.hi >= 0) & (x.lo <= 0)


def arctan2(y: Interval, x: Interval) -> Interval:
    # Away from the cut the extreme angles are at the two corners that bound the view of the box.
    lo = np.arctan2(np.where(x.hi > 0, y.lo, y.hi), np.where(y.lo > 0, x.hi, x.lo))
    hi = np.arctan2(np.where(x.hi > 0, y.hi, y.lo), np.where(y.hi < 0, x.hi, x.lo))
    astride = (x.lo < 0) & (x.hi > 0)
    lo = np.where(astride & (y.hi < 0), np.arctan2(y.hi, x.lo), lo)
    hi = np.where(astride & (y.lo > 0), np.arctan2(y.lo, x.lo), hi)
    cut = _meets_cut(y, x)
    on_axis = (y.lo == 0) & (y.hi == 0) & (x.hi < 0)
    lo = np.where(cut & ~on_axis, -np.pi, lo)
    return Interval(np.minimum(lo, hi), np.where(cut & ~on_axis, np.pi, hi), ~cut | on_axis)


def arctan2_gap(_: Interval, y: Interval, x: Interval) -> Gap:
    below, above = -np.arctan2(np.abs(y.lo), x.hi), np.arctan2(np.abs(y.hi), x.hi)
    return gap_where(_meets_cut(y, x) & (x.hi < 0), below, above)
