"""Where two curves meet: at points, where they may only touch, or along an arc that both share.

Newton's method starts wherever their segments come close. Curves that touch stay within rounding of
each other for some way, so all that is found along one such contact is one point.
"""

import numpy as np

from ..._field.estimates import function_of
from ..._field.view import View
from ..._gradient.distance import distance_estimate
from ..._graph.node import COORDINATES, substitute
from ..._search.newton import common_zeros, projected, projected_on_any
from ..._search.roots import closest, find_roots
from ..._search.segments import distances_to, joined, left_normals, lengths, shortened
from ..._util.arrays import along, chunks, unit
from ..._util.lazy import spatial
from ..._util.types import Floats, Indices, Mask, Points, Segments
from .branches import Branch
from .polylines import close_pairs, resampled
from .zeros import zeros_along

_CLOSE = 0.3  # px: as far as a curve's segments may be from it, at a cusp
_TIP = 1e-3  # px: how nearly the end of a curve can be reached, as that of a square root
_SHORTEST_ARC, _LONGEST_TOUCH = 8.0, 100.0  # px; in between, only an exact match is an arc
_RING = np.array([wave(np.arange(8) * np.pi / 4) for wave in (np.cos, np.sin)])[..., None]


def meet(a: Branch, b: Branch, view: View) -> tuple[Points, Segments]:
    """The points at which two branches meet, and the arcs that they share."""
    if not (a.segments.size and b.segments.size):
        return np.empty((2, 0)), joined([])
    f, g = _ImplicitForm(a, view), _ImplicitForm(b, view)
    pair, pieces = _Pair(f, g), f.pieces_near(g)[:, :2]
    is_shared = pair.are_shared(pieces)
    arcs, starts = pieces[..., is_shared], pieces[..., ~is_shared].mean(axis=0)
    found = [np.empty((2, 0))]
    for part in chunks(starts.shape[1], 20_000):
        if not f.budget.is_spent:
            points, off = common_zeros(f, g, starts[:, part], 1.0)
            points = points[:, off < pair.tolerance]
            found.append(points[:, np.all([h.passes(points, pair.tolerance) for h in (f, g)], 0)])
    points = np.hstack(found)
    points = pair.merged(points[:, are_clear(arcs, points)])
    points = points[:, ~(f.peaks_at(points) & g.peaks_at(points))]
    ends = _tips_that_meet(f, g, joined([arcs, np.array([points, points])]), pair.tolerance)
    if arcs.size or pair.are_tangent(points).any():
        exact = _by_substitution(a, b, f, g) if a.path and b.f else _by_substitution(b, a, g, f)
        if exact is not None:
            return np.hstack([exact, ends[:, are_clear(np.array([exact, exact]), ends)]]), joined(
                []
            )
    return np.hstack([points, ends]), arcs


def _by_substitution(a: Branch, b: Branch, f: "_ImplicitForm", g: "_ImplicitForm") -> Points | None:
    """Where a path meets an equation's curve, by the zeros of that equation along the path.

    Values can't tell a flat touch, as of x¹⁰ and 0, from curves that only near each other, as
    tanh x and 1 do. The algebra of one formula can. It is None if that doesn't apply.
    """
    if not (a.path and b.f and all(each.node.has_bounds for each in (*a.path, b.f))):
        return None
    place = {x: each.node for x, each in zip(COORDINATES, a.path, strict=False)}
    if (t := zeros_along(substitute([b.f.node], place)[0], a.path[0].view)) is None:
        return None
    points = f.at(t)
    points = points[:, np.isfinite(points).all(axis=0)]
    return points[:, f.holds(points) & g.holds(points)]


def _tips_that_meet(
    f: "_ImplicitForm", g: "_ImplicitForm", known: Segments, tolerance: float
) -> Points:
    ours, theirs = (tips[:, are_clear(known, tips)] for tips in (f.tips_near(g), g.tips_near(f)))
    reach = max(_TIP, tolerance)
    is_common = (np.abs(ours[:, None] - theirs[..., None]).max(axis=0) < reach).any(axis=0)
    ours, theirs = ours[:, is_common | g.passes(ours, reach)], theirs[:, f.passes(theirs, reach)]
    return (tips := np.hstack([ours, theirs]))[:, distinct(tips, 2 * reach)]


def are_clear(pieces: Segments, points: Points) -> Mask:
    """Which points are not beside any of some short segments."""
    return spatial.KDTree(pieces.mean(axis=0).T).query(points.T)[0] > 2


def distinct(points: Points, within: float) -> Indices:
    """The first of each cluster of points."""
    # Snapping to a fine grid first keeps many copies from making a vast number of pairs.
    kept = np.sort(np.unique(np.rint(points * (4 / within)), return_index=True, axis=1)[1])
    return np.delete(kept, close_pairs(points.T[kept], within)[:, 1])


def _groups(count: int, first: Indices, second: Indices) -> Indices:
    """A number for each item, which is the same for those that pairs link together."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(first)), (first, second)), (count, count))
    return csgraph.connected_components(links, directed=False)[1]


class _Pair:
    """Two curves, which meet where the gap between them is within their rounding."""

    def __init__(self, f: "_ImplicitForm", g: "_ImplicitForm") -> None:
        self._f, self._g = f, g
        self._rounding = max(f.rounding, g.rounding)  # px
        self.tolerance = max(self._rounding, 1e-7)  # room for a formula whose terms cancel

    def gap(self, points: Points) -> Floats:
        return self._f.distance(points) + self._g.distance(points)

    def are_tangent(self, points: Points) -> Mask:
        (a, b), (c, d) = (unit(h.value_and_gradient(points)[1]) for h in (self._f, self._g))
        return np.abs(a * d - b * c) < 1e-3  # radians; Newton's method gets far nearer than that

    def are_shared(self, pieces: Segments) -> Mask:
        """Which pieces are on a shared arc, where the gap stays as it is. From a touch it grows."""
        points = projected_on_any(self._f, pieces.mean(axis=0), 2.0)
        gaps = self.gap(points)
        shared = (gaps < self.tolerance) & self._g.holds(points)
        points, gaps, sizes = points[:, shared], gaps[shared], lengths(pieces)[shared]
        group = _groups(len(gaps), *close_pairs(points.T, 1.5).T)
        length, exact, parting = (
            np.bincount(group, sizes * weight)
            for weight in (1, gaps < 1e-4 * self.tolerance, gaps > 0.02 * self.tolerance)
        )
        is_arc = (np.where(parting > 0, exact, length) > _SHORTEST_ARC) | (length > _LONGEST_TOUCH)
        shared[shared] = is_arc[group]
        return shared

    def merged(self, points: Points) -> Points:
        """One point for each contact: the middle of those at which the curves are nearest."""
        points = points[:, np.argsort(self.gap(points))]
        points = points[:, distinct(points, 1e-6)]
        if (count := points.shape[1]) < 2:
            return points
        # Points come in clusters, which their neighbours in order of either coordinate link up.
        orders = np.argsort(points)
        nearest = spatial.KDTree(points.T).query(points.T, k=[2])[1].ravel()
        first, second = np.r_[orders[:, :-1].ravel(), :count], np.r_[orders[:, 1:].ravel(), nearest]
        chords = np.array([points[:, first], points[:, second]])
        is_link = lengths(chords) < _LONGEST_TOUCH
        for share in (0.382, 0.707, 0.123):
            between = projected(self._f, along(chords[..., is_link], share), 2.0, steps=3)
            is_link[is_link] = self.gap(between) < self.tolerance
        group, gaps = _groups(count, first[is_link], second[is_link]), self.gap(points)
        least = np.full(group.max() + 1, np.inf)
        np.minimum.at(least, group, gaps)
        is_best = gaps <= 2 * least[group] + self._rounding / 100
        middles = [np.bincount(group, x * is_best) for x in points] / np.bincount(group, is_best)
        on_curve = projected(self._f, middles, _CLOSE)
        return np.where(self.gap(on_curve) < self.gap(middles), on_curve, middles)


class _ImplicitForm:
    """A branch as a function with a gradient: its factor, or for a path the distance to it."""

    def __init__(self, branch: Branch, view: View) -> None:
        self._view, self._is_path = view, bool(branch.path)
        if self._is_path:
            self._pieces = resampled(branch.path, branch.segments, view, 1.0)
        else:
            self._pieces = shortened(branch.segments, 1.0)
        self._tree = spatial.KDTree(self._pieces.mean(axis=0)[:2].T, balanced_tree=False)
        # The search's own function drops the terms of a long sum that can't change its sign.
        exact = [function_of(branch.f.node, view, branch.f.budget)] if branch.f else []
        self._functions = branch.path or exact
        self.budget = self._functions[0].budget
        from_zero = max(np.abs(axis.scaled_limits).max() / abs(axis.step) for axis in view.axes)
        self.rounding = max(f.tolerance(from_zero) for f in self._functions)

    def pieces_near(self, other: "_ImplicitForm") -> Segments:
        gaps = other._tree.query(self._tree.data, distance_upper_bound=1 + _CLOSE)[0]
        return self._pieces[..., gaps < np.inf]

    def tips_near(self, other: "_ImplicitForm") -> Points:
        """A path's ends, corners and cusps, at which Newton's method has no tangent to follow."""
        pieces = self.pieces_near(other) if self._is_path else joined([], 3)
        ends, change = np.hstack([*pieces]), np.tile(pieces[1] - pieces[0], 2)
        outward = np.nan_to_num(unit(change[:2])) * np.repeat([-1, 1], pieces.shape[-1])
        place = np.unique(np.rint(ends[:2] * 50), axis=1, return_inverse=True)[1].ravel()
        pull = np.array([np.bincount(place, x)[place] for x in outward])
        is_tip = np.hypot(*pull) > 0.9
        is_tip[is_tip] = other.holds(ends[:2, is_tip])
        if not is_tip.any() or self.budget.is_spent:
            return np.empty((2, 0))
        ends, change, pull = (each[:, is_tip] for each in (ends, change, pull))

        def shortfall(t: Points) -> Floats:
            offset = self.at(t[0]) - ends[:2, None]
            beyond = (offset * pull[:, None]).sum(axis=0)
            return np.where(np.hypot(*offset) < _CLOSE, -beyond, np.nan)

        reach = np.abs(change[-1]) / np.maximum(np.hypot(*change[:2]), 1e-3)
        return self.at(closest(shortfall, ends[-1:], reach, zooms=50)[0])

    def distance(self, points: Points) -> Floats:
        return distance_estimate(*self.value_and_gradient(points))

    def passes(self, points: Points, within: float) -> Mask:
        """Whether it passes near points. One step would mislead where the gradient is infinite."""
        moves = np.hypot(*(projected(self, points, 1.0, steps=3) - points))
        return (self.distance(points) < within) & (moves < 4 * within) & self.holds(points)

    def peaks_at(self, points: Points) -> Mask:
        """Whether |f| peaks at points, as at a complex f's pole, where samples blur the gap."""
        if self._is_path or self.rounding < _TIP or not points.size:
            return np.zeros(points.shape[1], bool)
        rings = (self._functions[0].values(points[:, None] + r * _RING) for r in (0.2, 0.8))
        near, far = (np.abs(values).max(axis=0) for values in rings)
        return near > far

    def holds(self, points: Points) -> Mask:
        """Whether points are on the part that was found, and so where its guard holds."""
        return distances_to(self._nearest_pieces(points)[:, :2], points) < _CLOSE

    def value_and_gradient(self, points: Points) -> tuple[Floats, Points]:
        if not self._is_path:
            return self._functions[0].value_and_gradient(points)
        pieces = self._nearest_pieces(points)
        t, is_level = self._abreast(pieces, points)
        offset = points - self.at(t)
        velocity = [f.value_and_gradient([t])[1][0] for f in self._functions]
        du, dv = map(np.divide, velocity, self._view.pitch(points))
        normal = np.array(unit([-dv, du]))
        normal = np.where(np.hypot(*normal) > 0.5, normal, left_normals(pieces))
        across, gap = (offset * normal).sum(axis=0), np.hypot(*offset)
        is_past_end = gap > 2 * np.abs(across) + np.where(is_level, 10 * _TIP, 1e-7)
        return np.where(is_past_end, gap, across), np.where(is_past_end, offset / gap, normal)

    def _nearest_pieces(self, points: Points) -> Segments:
        near = self._tree.query(np.nan_to_num(points.T), k=[1, 2, 3][: self._tree.n])[1].T
        near = near.clip(max=self._tree.n - 1)
        best = distances_to(self._pieces[:, :2, near], points[:, None]).argmin(axis=0)
        return self._pieces[..., near[best, np.arange(len(best))]]

    def at(self, t: Floats) -> Points:
        return np.array(self._view.to_pixels([f.values([t]) for f in self._functions]))

    def _abreast(self, pieces: Segments, points: Points) -> tuple[Floats, Mask]:
        """The t at which the path is level with each point, on or near its piece, if it ever is."""
        first, last = pieces[:, -1]
        spare = np.abs(last - first) / 50  # a guard cuts a path only nearly where it should
        known = self._pieces[:, -1].min() - spare, self._pieces[:, -1].max() + spare
        ends = np.clip([2 * first - last, 2 * last - first], *known)
        ends = np.where(np.isfinite(self.at(ends)).all(axis=0), ends, [first, last])
        heading = (pieces[1] - pieces[0])[:2]
        lines = np.array([np.vstack([t, points, heading]) for t in ends])

        def lead(rows: Points) -> Floats:
            return ((self.at(rows[0]) - rows[1:3]) * rows[3:]).sum(axis=0)

        before, after = lead(lines[0]), lead(lines[1])
        share, passes = 1.0 * (np.abs(after) < np.abs(before)), before * after < 0
        found, _ = find_roots(lead, lines[..., passes], before[passes], after[passes], 1e-10)
        share[passes] = found
        return along(ends, share), passes
