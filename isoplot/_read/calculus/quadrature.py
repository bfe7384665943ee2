"""Many integrals of one integrand at once, by SciPy's Gauss rule on panels that are halved.

A panel is done when its halves agree with it, and its bounds show no jump, corner or peak that the
samples could have missed. Toward an infinite or singular end, the integrals over a geometric series
of panels are extrapolated by Wynn's epsilon algorithm, as in QUADPACK.
"""

from functools import lru_cache

import numpy as np

from ..._graph.functions import call
from ..._graph.intervals.core import Interval
from ..._graph.node import Node, in_order
from ..._program.program import Program
from ..._util.arrays import chunks, quietly
from ..._util.types import Array, Floats
from ..black_box.store import keys_of

_TOLERANCE = 1e-11  # for each panel, as a share of the integral of |g|
_NODES = 12
_LEVELS = 64  # of halving
_MOST_PANELS = 1024  # that one integral may have left to do; each can hold about one wave
_FEW_PANELS = 64  # beyond which a peak in the bounds is only their looseness
_SERIES = 3.0 ** np.arange(10)[:, None]  # whose edges are none of those that halving gives
_BATCH = 2048  # integrals or panels, which bounds the memory


class Quadrature:
    """A function of two limits and of g's inputs from 1 on. It is NaN where it doesn't converge."""

    def __init__(self, g: Node) -> None:
        nodes = in_order([g])
        parts = [g, *(arg for node in nodes if not node.has_bounds for arg in node.args)]
        parts += [call("sign", *node.args) for node in nodes if node.name == "absolute"]
        parts += [call("less", *node.args) for node in nodes if node.name in ("minimum", "maximum")]
        self._g = Program([g])
        self._watched = Program([g, *(p for p in parts if p.has_bounds and 0 in p.axes)])
        self._at_point = lru_cache(maxsize=8)(lambda *point: self._each(np.c_[list(point)], 0)[0])

    @quietly()
    def __call__(self, *arrays: Array) -> Floats:
        if not any(map(np.ndim, arrays)):
            return self._at_point(*map(float, arrays))
        shape = np.broadcast(*arrays).shape
        table = np.array(np.broadcast_arrays(*arrays), float).reshape(len(arrays), -1)
        limits, args = table[:2], table[2:]
        is_fixed = (table == table[:, :1]).all(axis=1)
        if not is_fixed[2:].all():
            return self._each(table, 0).reshape(shape)
        # Where only the limits vary, most of the way is shared: that between round numbers.
        way = np.sign(limits[::-1] - limits)
        size = np.minimum(np.abs(limits[1] - limits[0]), np.maximum(np.abs(limits), 1))
        step = way * 2.0 ** (np.frexp(size)[1] - 7)
        stops = np.where(is_fixed[:2, None] | (way == 0), limits, np.ceil(limits / step) * step)
        shared = self._each(np.vstack([stops, args]), 0)
        ends = (np.vstack([a, b, args]) for a, b in ((limits[0], stops[0]), (stops[1], limits[1])))
        return (shared + sum(self._each(end, np.abs(shared)) for end in ends)).reshape(shape)

    def _each(self, table: Floats, beside: Array) -> Floats:
        """The integral for each column of limits and arguments, as part of one of size `beside`."""
        _, first, same = np.unique(keys_of(table), return_index=True, return_inverse=True)
        table, beside = table[:, first], np.broadcast_to(beside, same.shape)[first]
        found = [
            self._halving(table[:, k], beside[k].astype(float)) for k in chunks(len(first), _BATCH)
        ]
        return np.concatenate([np.empty(0), *found])[same]

    def _halving(self, table: Floats, mass: Floats) -> Floats:
        (low, high), args, count = np.sort(table[:2], axis=0), table[2:], len(mass)
        total = np.where(np.isnan(table).any(axis=0) | np.isnan(mass), np.nan, 0.0)
        zero = np.clip(0, low, high)  # the commonest place for a singularity becomes an end
        lo, hi, owner = np.r_[low, zero], np.r_[zero, high], np.r_[:count, :count]
        is_left, whole = (lo < hi) & ~np.isnan(total[owner]), None
        for _ in range(_LEVELS):
            if not is_left.any():
                break
            lo, hi, owner = lo[is_left], hi[is_left], owner[is_left]
            whole = self._panels(lo, hi, args[:, owner])[0] if whole is None else whole[is_left]
            beyond = np.where(np.isinf(hi), 2 * lo + 1, 2 * hi - 1)
            middle = np.where(np.isinf(hi - lo), beyond, lo / 2 + hi / 2)
            lo, hi, owner = np.r_[lo, middle], np.r_[middle, hi], np.r_[owner, owner]
            value, size, jump, peak = self._panels(lo, hi, args[:, owner])
            panels = np.bincount(owner)[owner]
            error = np.tile(np.abs(value.reshape(2, -1).sum(axis=0) - whole), 2)
            error = np.maximum(np.maximum(error, jump), np.where(panels < _FEW_PANELS, peak, 0))
            seen = mass + np.bincount(owner, np.where(np.isfinite(size), size, 0), count)
            is_narrow = hi - lo < 1e-15 * np.abs(lo)  # for the floats, as around a jump or a pole
            is_done = np.where(is_narrow, size / 1000, error) <= _TOLERANCE * seen[owner]
            total += np.bincount(owner, np.where(is_done, value, 0), count)
            mass += np.bincount(owner, np.where(is_done, size, 0), count)
            total[owner[~is_done & (is_narrow | np.isnan(jump) | (panels > _MOST_PANELS))]] = np.nan
            is_left, whole = ~is_done & ~np.isnan(total[owner]), value
        total[owner[is_left]] = np.nan
        return np.where(table[0] > table[1], -total, total)

    def _panels(self, lo: Floats, hi: Floats, args: Floats) -> Floats:
        """What `_gauss` gives, with the integrals toward an infinite or singular end extrapolated."""
        if len(lo) > _BATCH:
            return np.hstack(
                [self._panels(lo[k], hi[k], args[:, k]) for k in chunks(len(lo), _BATCH)]
            )
        found, ends = self._gauss(lo, hi, args), np.array([lo, hi])
        inside = ends + [[1], [-1]] * np.minimum(1e-13 * np.abs(ends) + 1e-300, hi - lo)
        at_end, near_end = np.abs(self._g.at(np.array([ends, inside]), *args)[0])
        is_open = ~np.isfinite(ends * at_end) | (at_end > 2 * near_end)
        is_undefined = np.isnan(found[0]) & np.isfinite(hi - lo)
        if (some := is_open.any(axis=0)).any():
            start, end = np.where(is_open[0], ends[::-1], ends)[:, some]
            outward = start + np.sign(end) * (np.abs(start) + 1) * (_SERIES - 1)
            edges = np.where(np.isinf(end), outward, end + (start - end) / _SERIES)
            terms = self._gauss(*np.sort([edges[:-1], edges[1:]], axis=0), args[:, some])
            # Far out, a tail that has died away may overflow, as e^t/(1 + e^t)^2 does.
            has_died = np.minimum.accumulate(terms[1] > 1e-20 * terms[1, 0], axis=0) == 0
            terms[:, 1:][
                np.isnan(terms[:, 1:])
                & (has_died & ~np.isnan(terms[1])).cumsum(0)[:-1].astype(bool)
            ] = 0
            found[:, some] = terms.sum(axis=1)
            found[0, some] = np.where(is_open.all(axis=0)[some], np.nan, _limit(terms[0]))
            found[2, some], found[3, some & np.isfinite(hi - lo)] = 0, 0
        found[2, is_undefined] = np.nan
        return found

    def _gauss(self, lo: Floats, hi: Floats, args: Floats) -> Floats:
        """The integrals of g and of |g| over panels, and what a jump or a peak might add to them."""
        from scipy.integrate import fixed_quad

        def g_and_size(share: Floats) -> Floats:
            (values,) = self._g.at(lo[..., None] + width[..., None] * share, *args[..., None])
            return np.array([values, np.abs(values)])

        width = hi - lo
        value, size = fixed_quad(g_and_size, 0, 1, n=_NODES)[0] * width
        box = Interval(lo + 1e-12 * width, hi - 1e-12 * width)  # a jump at an end does no harm
        g, *parts = self._watched.bound(dict(enumerate([box, *args])))
        is_smooth, most = np.ones(lo.shape, bool), g.greatest_size() * width
        for part in parts:
            is_smooth &= part.continuous
        jump = np.where(is_smooth, 0, np.fmin((g.hi - g.lo) * width, np.inf))
        peak = np.where(np.isfinite(most) & (most > 100 * size), most, 0)
        return np.array([value, size, jump, peak])


def _limit(terms: Floats) -> Floats:
    """The sum of a series along the first axis, from its first terms; NaN if they don't shrink."""
    column = np.cumsum(terms, axis=0)
    total = best = column[-1]
    before = np.zeros_like(column)
    for k in range(1, len(terms)):
        before, column = column, before[1 : len(column)] + 1 / np.diff(column, axis=0)
        best = best if k % 2 else np.where(np.isfinite(column[-1]), column[-1], best)
    last = np.abs(terms[-1])
    best = np.where(last < 0.9999 * np.abs(terms[-2]), best, np.nan)
    return np.where(last <= 1e-16 * np.abs(terms).max(axis=0), total, best)
