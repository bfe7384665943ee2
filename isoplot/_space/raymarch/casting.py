"""Where rays meet a surface. f is sampled only where a ray crosses the slab in an octree's leaf.

Bounds on the gradient in a leaf show that most such spans hold no root or just one. The others are
cut in four until they do. Where f is resolved, close samples then take the place of the bounds.
Elsewhere, spans that are still open at a pixel's length are searched for a dip to 0.
"""

import numpy as np

from ..._search.cells import Lines
from ..._util.arrays import along, chunks, gathered
from ..._util.types import Floats, Indices
from ..surfaces.implicit import ImplicitSurface
from ..surfaces.octree import REGULAR, RESOLVED, SMOOTH
from .span_roots import bracketed_roots, dip_roots, discontinuity_roots, touching
from .spans import NO_ROOTS, NO_SPANS, NUDGE, Rays, Roots, Spans, next_spans

_QUARTERS = np.array([[0.25], [0.5], [0.75]])
_TRUSTED = 3  # px between samples that show every turn of a smooth f; at kinks it is 1
_FINEST = 1 / 16  # px; in a regular leaf few spans stay open, so it is cheapest to cut them on
_ROUNDING = 1e-11  # of f's size at a span's ends
_SPANS = 40_000, 400_000  # in a round: enough to outweigh its calls, and few enough for memory
_LAYER_STEPS = 500  # of the budget, for lighting a root and blending it with the others
_HARD_SPANS = 16_000  # that are worth the many calls which they need, however few they are


def cast(surface: ImplicitSurface, rays: Rays, layers: int = 1) -> tuple[Roots, bool]:
    """Each ray's first root, or that many `layers` at least; and whether any is undecided."""
    casting = _Casting(surface, rays, layers)
    active, t = np.flatnonzero(rays.length > 0), np.zeros(len(rays.length), np.float32)
    most = 0
    while len(active) and not surface.f.budget.is_spent:
        fewest, limit = (min(count // len(active), 3 * surface.leaves.side) for count in _SPANS)
        most = max(min(2 * most, limit), fewest, 2)
        casting.sort(next_spans(surface.leaves, rays, active, t, most))
        casting.solve(is_last=False)
        active = active[t[active] < np.minimum(casting.limit[active], rays.length[active]) - NUDGE]
    casting.solve(is_last=True)
    roots = gathered(casting.roots)
    if layers == 1:
        roots = roots.select(nearest(roots.ray, roots.t, len(t)))
    return roots, casting.undecided or len(active) > 0


class _Casting:
    """The work on some rays. Spans wait here, by kind, until enough are there to solve."""

    def __init__(self, surface: ImplicitSurface, rays: Rays, layers: int) -> None:
        self._surface, self._rays, self._layers = surface, rays, layers
        self.limit = np.full(len(rays.length), np.inf)  # no root that is wanted lies beyond this
        self._count, self._deepest = np.zeros((2, len(rays.length)))  # of the roots so far
        self.undecided = False
        self.roots = [NO_ROOTS]
        self._brackets, self._dips, self._discontinuous = [NO_SPANS], [NO_SPANS], [NO_SPANS]

    def sort(self, spans: Spans) -> None:
        is_sure = ~np.isnan(spans.value[0])
        sure = spans.select(is_sure)
        self._brackets.append(sure)
        self._stop_at(sure.ray, sure.t[1])
        spans = spans.select(~is_sure & (spans.t[0] < self.limit.take(spans.ray)))
        spans = spans._replace(value=self._surface.f.on_lattice(Lines(spans.lines(self._rays))))
        (a, b), (lo, hi) = spans.value, spans.slope
        is_discontinuous = ~np.isfinite(hi - lo + a + b)
        if is_discontinuous.any():
            self._discontinuous.append(spans.select(is_discontinuous))
            spans = spans.select(~is_discontinuous)
        self._cut(spans)

    def _cut(self, spans: Spans) -> None:
        """Settle spans, depth first where they multiply as in noise, so that few are held."""
        while 0 < len(spans.ray) <= _SPANS[1]:
            spans = self._quartered(self._unsettled(spans))
        for part in chunks(len(spans.ray), _SPANS[0]):
            self._cut(self._in_front(spans.select(np.arange(len(spans.ray))[part])))
            self.solve(is_last=False)

    def solve(self, is_last: bool) -> None:
        surface, budget = self._surface, self._surface.f.budget
        if is_last or surface.guard or self._layers > 1:
            self._record(bracketed_roots(surface, self._rays, self._taken(self._brackets)))
        kinds = (self._dips, dip_roots), (self._discontinuous, discontinuity_roots)
        for waiting, roots_of in kinds:
            if not is_last and sum(len(spans.ray) for spans in waiting) < _HARD_SPANS:
                continue
            spans = self._taken(waiting)
            order = np.argsort(spans.t[0])  # a root in front spares the spans behind it
            for part in chunks(len(order), _HARD_SPANS):
                some = self._in_front(spans.select(order[part]))
                if budget.is_low:
                    self.undecided |= len(some.ray) > 0
                    crossed = some.select(np.sign(some.value).prod(axis=0) < 0)
                    self._record(bracketed_roots(surface, self._rays, crossed))
                elif len(some.ray):
                    self._record(roots_of(surface, self._rays, some))

    def _unsettled(self, spans: Spans) -> Spans:
        """The spans to cut on. Those with one root, or too short to cut, are set aside."""
        (a, b), (lo, hi), width = spans.value, spans.slope, spans.t[1] - spans.t[0]
        # f must get to 0 and back, so it must fall by |a| and rise by |b|, or the other way round.
        down, up = np.maximum(-lo, 0), np.maximum(hi, 0)
        is_positive = a > 0
        crossed = is_positive != (b > 0)
        needed = np.where(is_positive, a / down + b / up, -a / up - b / down)
        index = np.flatnonzero(crossed)
        self._stop_at(spans.ray[index], spans.t[1, index])
        index = np.flatnonzero(crossed | (needed <= (1 + 1e-6) * width) | (a == 0))
        index = index[spans.t[0, index] < self.limit.take(spans.ray[index])]
        crossed, width, down, up = (x.take(index) for x in (crossed, width, down, up))
        ray, regularity = spans.ray.take(index), spans.regularity.take(index)
        pixels = width / self._rays.pixel.take(ray) * (not self._surface.f.budget.is_low)
        is_monotonic = np.minimum(down, up) <= 1e-9 * np.maximum(down, up)
        is_short = pixels < np.where(regularity >= RESOLVED, _TRUSTED, 1)
        ends_on_zero = crossed & (b.take(index) == 0) & is_short
        is_bracket = crossed & (is_monotonic | (pixels < 1) | ends_on_zero)
        is_dip = ~crossed & (pixels < np.where(regularity >= REGULAR, _FINEST, 1))
        self._record(touching(self._surface, self._rays, spans.select(index[ends_on_zero])))
        self._brackets.append(spans.select(index[is_bracket & ~ends_on_zero]))
        self._dips.append(spans.select(index[is_dip]))
        return spans.select(index[~(is_bracket | is_dip)])

    def _quartered(self, spans: Spans) -> Spans:
        if not len(spans.ray):
            return spans
        inner = along(spans.t, _cuts(spans))
        points = self._rays.at(spans.ray, inner)
        values = self._surface.f.values_in(Lines(points[:, ::2].swapaxes(0, 1)), points)
        values[np.abs(values) < _ROUNDING * np.abs(spans.value).min(axis=0)] = 0
        t, value = _pieces(spans.t, inner), _pieces(spans.value, values)
        width = (t[1] - t[0]).reshape(4, -1)
        lo, hi = estimates = _slopes_from((value[1] - value[0]).reshape(4, -1) / width, spans.slope)
        is_kinked = (spans.regularity < SMOOTH) & (not self._rays.is_rough)
        is_close = width < np.where(is_kinked, 1, _TRUSTED) * self._rays.pixel.take(spans.ray)
        needed = np.where((lo < 0) & (hi > 0), REGULAR, RESOLVED)
        is_trusted = is_close & (spans.regularity >= needed)
        slope = np.where(is_trusted, estimates, spans.slope[:, None]).reshape(2, -1)
        return Spans(np.tile(spans.ray, 4), t, value, slope, np.tile(spans.regularity, 4))

    def _stop_at(self, ray: Indices, t: Floats) -> None:
        """Note that f has a zero before these places."""
        if self._layers == 1 and not self._surface.guard:
            np.minimum.at(self.limit, ray, t)

    def _taken(self, waiting: list[Spans]) -> Spans:
        spans = self._in_front(gathered(waiting))
        del waiting[1:]
        return spans

    def _in_front(self, spans: Spans) -> Spans:
        return spans.select(spans.t[0] < self.limit[spans.ray])

    def _record(self, roots: Roots) -> None:
        self.roots.append(roots)
        if self._layers == 1:
            np.minimum.at(self.limit, roots.ray, roots.t)
            return
        self._surface.f.budget.steps -= _LAYER_STEPS * len(roots.ray)
        np.add.at(self._count, roots.ray, 1.0)
        np.maximum.at(self._deepest, roots.ray, roots.t)
        full = roots.ray[self._count[roots.ray] >= self._layers]
        self.limit[full] = np.minimum(self.limit[full], self._deepest[full])


def _cuts(spans: Spans) -> Floats:
    """Where to cut: at quarters, but with one where f can get nearest to 0, as at a crease."""
    (a, b), (lo, hi), width = spans.value, spans.slope, spans.t[1] - spans.t[0]
    lowest = ((b - a) / width - np.where(a > 0, hi, lo)) / (np.sign(a) * (lo - hi))
    is_nearest = np.abs(lowest.clip(0.13, 0.87) - _QUARTERS) < 1 / 8
    return np.where(is_nearest, lowest.clip(0.01, 0.99), _QUARTERS)


def _slopes_from(secants: Floats, bounds: Floats) -> Floats:
    """Bounds on each piece's slope: from the secants beside it, or at an end from `bounds`."""
    before = np.where(secants[1] > secants[0], bounds[0], bounds[1])
    after = np.where(secants[3] > secants[2], bounds[1], bounds[0])
    row = np.vstack([before, secants, after])
    lo, hi = (join(join(row[:-2], row[2:]), secants) for join in (np.minimum, np.maximum))
    return np.array([lo, hi]) + (hi - lo) * [[[-0.02]], [[0.02]]]


def _pieces(ends: Floats, inner: Floats) -> Floats:
    nodes = np.vstack([ends[0], inner, ends[1]])
    return np.array([nodes[:-1].ravel(), nodes[1:].ravel()])


def nearest(ray: Indices, t: Floats, count: int) -> Indices:
    """The index of the item with the least `t`, for each of `count` rays that has any."""
    least, winner = np.full(count, np.inf), np.full(count, -1)
    np.minimum.at(least, ray, t)
    firsts = np.flatnonzero(t == least[ray])
    winner[ray[firsts]] = firsts
    return winner[winner >= 0]
