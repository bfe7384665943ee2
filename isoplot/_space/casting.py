"""Where rays meet a sheet. f is sampled only where a ray crosses a leaf of the octree.

Bounds on the slope in a leaf show that most such spans hold no root or just one. The others are
cut in four until they do, or are a pixel long.
"""

import numpy as np

from .._arrays import along, chunks
from .._types import Floats
from .sheets import Sheet
from .span_roots import bracketed_roots, broken_roots, dip_roots
from .spans import NO_ROOTS, NO_SPANS, NUDGE, Rays, Roots, Spans, joined, next_spans

_QUARTERS = np.array([[0.25], [0.5], [0.75]])
_SPANS = 40_000, 400_000  # in a round: enough to outweigh its calls, and few enough for memory
_HARD_SPANS = 16_000  # that are worth the many calls which they need, however few they are


def cast(sheet: Sheet, rays: Rays, every: bool = False) -> tuple[Roots, int]:
    """Each ray's first root, or `every` one; and how many rays the budget left undecided."""
    casting = _Casting(sheet, rays, every)
    active, t = np.flatnonzero(rays.length > 0), np.zeros(len(rays.length), np.float32)
    most = 1
    while len(active) and not sheet.f.budget.is_spent:
        fewest, limit = (min(count // len(active), 3 * sheet.leaves.side) for count in _SPANS)
        most = max(min(3 * most, limit), fewest, 3)
        casting.sort(next_spans(sheet, rays, active, t, most))
        casting.solve(is_last=False)
        active = active[t[active] < np.minimum(casting.limit[active], rays.length[active]) - NUDGE]
    casting.solve(is_last=True)
    casting.undecided[active] = True
    roots = joined(casting.roots)
    return (roots if every else _first(roots, len(t))), int(casting.undecided.sum())


class _Casting:
    """Spans wait here, by kind, until there are enough of them to be worth solving."""

    def __init__(self, sheet: Sheet, rays: Rays, every: bool) -> None:
        self._sheet, self._rays, self._every = sheet, rays, every
        self.limit = np.full(len(rays.length), np.inf)  # no first root lies beyond this
        self.undecided = np.zeros(len(rays.length), bool)
        self.roots = [NO_ROOTS]
        self._brackets, self._dips, self._broken = [NO_SPANS], [NO_SPANS], [NO_SPANS]

    def sort(self, spans: Spans) -> None:
        is_broken = ~np.isfinite(spans.slope[1] - spans.slope[0] + spans.value[0] + spans.value[1])
        if is_broken.any():
            self._broken.append(spans.select(is_broken))
            spans = spans.select(~is_broken)
        while len(spans.ray):
            spans = self._quartered(self._unsettled(spans))

    def solve(self, is_last: bool) -> None:
        sheet, budget = self._sheet, self._sheet.f.budget
        if is_last or sheet.guard:
            self._record(bracketed_roots(sheet, self._rays, self._taken(self._brackets)))
        for waiting, roots_of in ((self._dips, dip_roots), (self._broken, broken_roots)):
            if not is_last and sum(len(spans.ray) for spans in waiting) < _HARD_SPANS:
                continue
            spans = self._taken(waiting)
            order = np.argsort(spans.t[0])  # a root in front spares the spans behind it
            for part in chunks(len(order), _HARD_SPANS):
                some = self._in_front(spans.select(order[part]))
                if budget.is_low:
                    self.undecided[some.ray] = True
                    crossed = some.select(np.sign(some.value).prod(axis=0) < 0)
                    self._record(bracketed_roots(sheet, self._rays, crossed))
                elif len(some.ray):
                    self._record(roots_of(sheet, self._rays, some))

    def _unsettled(self, spans: Spans) -> Spans:
        """Drop those with no root, and set aside those with one, or too short to cut."""
        (a, b), (lo, hi), width = spans.value, spans.slope, spans.t[1] - spans.t[0]
        # f must get to 0 and back, so it must fall by |a| and rise by |b|, or the other way round.
        down, up = np.maximum(-lo, 0) * width, np.maximum(hi, 0) * width
        is_positive = a > 0
        crossed = is_positive != (b > 0)
        needed = np.where(is_positive, a / down + b / up, -a / up - b / down)
        chosen = np.flatnonzero(crossed | (needed <= 1 + 1e-6) | (a == 0))
        spans = spans.select(chosen)
        crossed, width, down, up = (x[chosen] for x in (crossed, width, down, up))
        if not (self._every or self._sheet.guard):
            np.minimum.at(self.limit, spans.ray[crossed], spans.t[1, crossed])
        is_open = spans.t[0] < self.limit[spans.ray]
        is_short = (width < self._rays.pixel[spans.ray]) | self._sheet.f.budget.is_low
        is_bracket = crossed & (is_short | (np.minimum(down, up) <= 1e-9 * np.maximum(down, up)))
        self._brackets.append(spans.select(is_open & is_bracket))
        self._dips.append(spans.select(is_open & ~crossed & is_short))
        return spans.select(is_open & ~is_bracket & ~is_short)

    def _quartered(self, spans: Spans) -> Spans:
        if not len(spans.ray):
            return spans
        inner = along(spans.t, _QUARTERS)
        values = self._sheet.f.values(self._rays.at(spans.ray, inner))
        t, value = _pieces(spans.t, inner), _pieces(spans.value, values)
        return Spans(np.tile(spans.ray, 4), t, value, np.tile(spans.slope, 4))

    def _taken(self, waiting: list[Spans]) -> Spans:
        spans = self._in_front(joined(waiting))
        del waiting[1:]
        return spans

    def _in_front(self, spans: Spans) -> Spans:
        return spans.select(spans.t[0] < self.limit[spans.ray])

    def _record(self, roots: Roots) -> None:
        self.roots.append(roots)
        if not self._every:
            np.minimum.at(self.limit, roots.ray, roots.t)


def _pieces(ends: Floats, inner: Floats) -> Floats:
    nodes = np.vstack([ends[0], inner, ends[1]])
    return np.array([nodes[:-1].ravel(), nodes[1:].ravel()])


def _first(roots: Roots, count: int) -> Roots:
    least, winner = np.full(count, np.inf), np.full(count, -1)
    np.minimum.at(least, roots.ray, roots.t)
    firsts = np.flatnonzero(roots.t == least[roots.ray])
    winner[roots.ray[firsts]] = firsts
    return Roots(*(part[winner[winner >= 0]] for part in roots))
