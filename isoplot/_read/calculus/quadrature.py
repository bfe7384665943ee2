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
_LEVELS = 128  # of halving
_MOST_PANELS = 1024  # that one integral may have left to do; each can hold about one wave
_FEW_PANELS = 64  # beyond which a peak in the bounds is only their looseness
_TERMS = np.arange(10.0)[:, None]  # of a series; with the ratio e, its edges aren't those of halves
_BATCH = 2048  # integrals or panels, which bounds the memory


class Quadrature:
    """A function of two limits and of g's inputs from 1 on. It is NaN where it doesn't converge."""

    def __init__(self, g: Node) -> None:
        nodes = in_order([g])
        parts = [g, *(arg for node in nodes if not node.has_bounds for arg in node.args)]
        parts += [call("sign", *node.args) for node in nodes if node.name == "absolute"]
        parts += [call("less", *node.args) for node in nodes if node.name in ("minimum", "maximum")]
        waves = [node for node in nodes if node.name in ("sin", "cos", "jv") and 0 in node.axes]
        self._g, self._phases = Program([g]), Program([wave.args[0] for wave in waves])
        self._watched = Program([g, *(p for p in parts if p.has_bounds and 0 in p.axes)])
        self._at_point = lru_cache(maxsize=8)(lambda *point: self._each(np.c_[list(point)])[0])

    @quietly()
    def __call__(self, *arrays: Array) -> Floats:
        if not any(map(np.ndim, arrays)):
            return self._at_point(*map(float, arrays))
        shape = np.broadcast(*arrays).shape
        table = np.array(np.broadcast_arrays(*arrays), float).reshape(len(arrays), -1)
        limits, args = table[:2], table[2:]
        is_fixed = (table == table[:, :1]).all(axis=1)
        if not is_fixed[2:].all():
            return self._each(table).reshape(shape)
        # Where only the limits vary, most of the way is shared: that between round numbers.
        way = np.sign(limits[::-1] - limits)
        size = np.minimum(np.abs(limits[1] - limits[0]), np.maximum(np.abs(limits), 1))
        step = way * 2.0 ** (np.frexp(size)[1] - 7)
        stops = np.where(is_fixed[:2, None] | (way == 0), limits, np.ceil(limits / step) * step)
        shared = self._each(np.vstack([stops, args]))
        ends = (np.vstack([a, b, args]) for a, b in ((limits[0], stops[0]), (stops[1], limits[1])))
        return (shared + sum(self._each(end, np.abs(shared)) for end in ends)).reshape(shape)

    def _each(self, table: Floats, beside: Array = 0.0) -> Floats:
        """The integral for each column of limits and arguments, as part of one of size `beside`."""
        _, first, same = np.unique(keys_of(table), return_index=True, return_inverse=True)
        table, beside = table[:, first], np.broadcast_to(beside, same.shape)[first]
        found = [self._halving(table[:, k], beside[k]) for k in chunks(len(first), _BATCH)]
        return np.concatenate([np.empty(0), *found])[same]

    def _halving(self, table: Floats, mass: Floats) -> Floats:
        (low, high), args, count = np.sort(table[:2], axis=0), table[2:], len(mass)
        total = np.where(np.isnan(table).any(axis=0) | np.isnan(mass) & (low < high), np.nan, 0.0)
        zero = np.clip(0, low, high)  # the commonest place for a singularity becomes an end
        lo, hi, owner = np.r_[low, zero], np.r_[zero, high], np.r_[:count, :count]
        is_left, whole = (lo < hi) & ~np.isnan(total[owner]), None
        for _ in range(_LEVELS):
            if not is_left.any():
                break
            lo, hi, owner = lo[is_left], hi[is_left], owner[is_left]
            whole = self._panels(lo, hi, args[:, owner])[0] if whole is None else whole[is_left]
            middle = self._middle(lo, hi, args[:, owner])
            lo, hi, owner = np.r_[lo, middle], np.r_[middle, hi], np.r_[owner, owner]
            value, size, jump, peak = self._panels(lo, hi, args[:, owner])
            panels = np.bincount(owner)[owner]
            error = np.tile(np.abs(value.reshape(2, -1).sum(axis=0) - whole), 2)
            error = np.maximum(np.maximum(error, jump), np.where(panels < _FEW_PANELS, peak, 0))
            seen = mass + np.bincount(owner, np.where(np.isfinite(size), size, 0), count)
            is_narrow = hi - lo < 1e-13 * np.abs(lo)  # for the floats, as around a jump or a pole
            error[is_narrow] = np.fmin(error, size / 1000)[is_narrow]
            is_done = error <= _TOLERANCE * seen[owner]
            total += np.bincount(owner, np.where(is_done, value, 0), count)
            mass += np.bincount(owner, np.where(is_done, size, 0), count)
            total[owner[~is_done & (is_narrow | np.isnan(jump) | (panels > _MOST_PANELS))]] = np.nan
            is_left, whole = ~is_done & ~np.isnan(total[owner]), value
        total[owner[is_left]] = np.nan
        return np.where(table[0] > table[1], -total, total)

    def _panels(self, lo: Floats, hi: Floats, args: Floats) -> Floats:
        """As `_gauss`, but right at an infinite or singular end. A NaN jump says g is undefined."""
        if len(lo) > _BATCH:
            parts = [self._panels(lo[k], hi[k], args[:, k]) for k in chunks(len(lo), _BATCH)]
            return np.hstack(parts)
        found, ends = self._gauss(lo, hi, args), np.array([lo, hi])
        at_end, near_end = np.abs(self._g.at(np.array([ends, _inside(ends, ends[::-1])]), *args)[0])
        is_open = ~np.isfinite(ends * at_end) | (at_end > 2 * near_end)
        is_undefined = ~np.isfinite(found[0]) & np.isfinite(hi - lo)
        if (some := is_open.any(axis=0)).any():
            start, end = np.where(is_open[0], ends[::-1], ends)[:, some]
            found[:, some] = self._toward(start, end, args[:, some])
        found[0, is_open.all(axis=0)] = found[2, is_undefined] = np.nan
        return found

    def _toward(self, start: Floats, end: Floats, args: Floats) -> Floats:
        """As `_gauss`, by a series of panels that nears an end."""
        edges, is_tail = end + (start - end) / np.exp(_TERMS), np.isinf(end)
        edges[:, is_tail] = self._outward(start[is_tail], end[is_tail], args[:, is_tail])
        lo, hi = np.sort([edges[:-1], edges[1:]], axis=0)
        value, size, *risks = self._gauss(lo, hi, args)
        # A tail that has died away may then overflow, as e^t/(1 + e^t)^2 does.
        overflows = np.isnan(size) & np.maximum.accumulate(size <= 1e-20 * size[0])
        value[overflows] = size[overflows] = 0
        # Bounds stay loose however near a singular end they come, and prove nothing there.
        counts = np.isfinite(risks) & is_tail & ~overflows.any(axis=0)
        total, (jump, peak) = _limit(value), np.sum(risks, axis=1, where=counts)
        # What was extrapolated is in doubt if g may jump farther out.
        last = _inside(end, start)
        farther = self._gauss(np.fmin(edges[-1], last), np.fmax(edges[-1], last), args)[2]
        jump += np.where(is_tail & (farther > 0), np.fmax(np.abs(total - value.sum(axis=0)), 0), 0)
        at_last = np.abs(self._g.at(last, *args)[0])
        is_pole = np.isnan(total) & (at_last * np.abs(last - end) > size[-1] / 2)
        diverges = np.where(is_tail, at_last > 1e-20 * size[0], is_pole)
        return np.array([total, size.sum(axis=0), np.where(diverges, np.nan, jump), peak])

    def _outward(self, start: Floats, end: Floats, args: Floats) -> Floats:
        """The edges of panels toward infinity: half waves if g alternates, or else ever wider."""
        edges = start + np.sign(end) * (np.abs(start) + 1) * np.expm1(_TERMS)
        if not (self._phases.outputs and start.size):
            return edges
        turns = np.abs(np.diff(self._phases.at(start + [[0], [1e-3]], *args), axis=1)).max(axis=0)
        waves = start + np.sign(end) * _TERMS * (np.pi * 1e-3 / turns)
        signs = np.sign(self._g.at(waves + np.sign(end) * 1e-4 / turns, *args)[0])
        return np.where((signs[1:] * signs[:-1] < 0).all(axis=0), waves, edges)

    def _middle(self, lo: Floats, hi: Floats, args: Floats) -> Floats:
        """Where to cut panels: at a round number if they are finite, as jumps tend to be at one."""
        step = 2.0 ** (np.frexp(hi - lo)[1] - 2)
        middle = np.rint((lo / 2 + hi / 2) / step) * step
        if (tails := np.isinf(hi - lo)).any():
            start, end = np.where(np.isinf(hi), [lo, hi], [hi, lo])[:, tails]
            middle[tails] = self._outward(start, end, args[:, tails])[1:3].T @ [0.7, 0.3]
        return middle

    def _gauss(self, lo: Floats, hi: Floats, args: Floats) -> Floats:
        """The integrals of g and |g| over panels, and what a jump and a peak might add."""
        from scipy.integrate import fixed_quad

        def g_and_size(share: Floats) -> Floats:
            (values,) = self._g.at(lo[..., None] + width[..., None] * share, *args[..., None])
            return np.array([values, np.abs(values)])

        width = hi - lo
        value, size = fixed_quad(g_and_size, 0, 1, n=_NODES)[0] * width
        box = Interval(_inside(lo, hi), _inside(hi, lo))  # a jump at an end does no harm
        g, *parts = self._watched.bound(dict(enumerate([box, *args])))
        is_smooth, most = np.ones(lo.shape, bool), g.greatest_size() * width
        for part in parts:
            is_smooth &= part.continuous
        jump = np.where(is_smooth, 0, np.fmin((g.hi - g.lo) * width, np.inf))
        peak = np.where(np.isfinite(most) & (most > 100 * size + 1e-280), most, 0)
        return np.array([value, size, jump, peak])


def _inside(end: Floats, other: Floats) -> Floats:
    """A point about as near to a panel's end as the floats allow."""
    gap = np.minimum(1e-13 * np.abs(end) + 1e-300, np.abs(other - end))
    return np.where(np.isinf(end), np.sign(end) * 1e100, end + np.sign(other - end) * gap)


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
