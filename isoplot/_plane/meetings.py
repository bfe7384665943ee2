"""Where two curves meet: at points, where they may only touch, or along an arc that both share."""

from typing import Any, NamedTuple

import numpy as np

from .._arrays import along, chunks
from .._field.gradients import distance_estimate, unit
from .._field.view import View
from .._search.roots import common_zeros, find_roots, landed_on_any
from .._search.segments import distances_to, joined, left_normals, lengths, shortened
from .._types import Floats, Mask, Points, Segments
from .curves import Branch

_CLOSE = 0.3  # px: as far as a curve's segments may be from it, at a cusp
_SHARED = 8.0  # px to one side of a point; curves that only touch have parted by then


class Meeting(NamedTuple):
    points: Points
    arcs: Segments


def meet(a: Branch, b: Branch, view: View) -> Meeting:
    """Newton's method starts wherever the two curves' segments come close."""
    from scipy.spatial import KDTree

    ours, theirs = shortened(a.segments, 1.0), shortened(b.segments, 1.0)
    if not (ours.size and theirs.size):
        return Meeting(np.empty((2, 0)), joined([]))
    trees = [KDTree(each.mean(axis=0)[:2].T, balanced_tree=False) for each in (ours, theirs)]
    f, g = (_Nearness(*each, view) for each in ((a, ours, trees[0]), (b, theirs, trees[1])))
    gaps = trees[1].query(trees[0].data, distance_upper_bound=1 + _CLOSE)[0]
    pieces, tolerance = ours[:, :2, gaps < np.inf], max(f.tolerance, g.tolerance)
    points, arcs = [np.empty((2, 0))], []
    for part in chunks(pieces.shape[-1], 20_000):
        if f.budget.is_spent:
            break
        shared = _are_shared(f, g, pieces[..., part], tolerance)
        arcs.append(pieces[..., part][..., shared])
        found, off = common_zeros(f, g, pieces[..., part][..., ~shared].mean(axis=0), 1.0)
        found = found[:, np.argsort(off)[: np.count_nonzero(off < tolerance)]]
        points.append(found[:, f.holds(found) & g.holds(found)])
    return Meeting(distinct(np.hstack(points), joined(arcs)), joined(arcs))


def distinct(points: Points, arcs: Segments) -> Points:
    """The first of each cluster of points, less those at the ends of arcs."""
    from scipy.spatial import KDTree

    if arcs.size and points.size:
        points = points[:, KDTree(arcs.mean(axis=0).T).query(points.T)[0] > 2]
    # Snapping to a fine grid first keeps a crowd of copies from making a vast number of pairs.
    points = points[:, np.sort(np.unique(np.rint(points * 200), return_index=True, axis=1)[1])]
    pairs = KDTree(points.T).query_pairs(0.02, output_type="ndarray")
    return np.delete(points, pairs[:, 1], axis=1)


def _are_shared(f: "_Nearness", g: "_Nearness", pieces: Segments, tolerance: float) -> Mask:
    def lies_on_both(points: Points) -> Mask:
        points = landed_on_any(f, points, 2.0)
        return (
            np.maximum(*(distance_estimate(*h.slopes(points)) for h in (f, g))) < tolerance
        ) & g.holds(points)

    shared = lies_on_both(pieces.mean(axis=0)) & (lengths(pieces) > 0)
    if shared.any():
        chosen = pieces[..., shared]
        step = _SHARED / lengths(chosen)
        far = [lies_on_both(along(chosen, 0.5 + side * step)) for side in (-1, 1)]
        shared[shared] = far[0] | far[1]
    return shared


class _Nearness:
    """A branch as a function with slopes: its own factor, or for a path the distance to it."""

    def __init__(self, branch: Branch, pieces: Segments, tree: Any, view: View) -> None:
        self._branch, self._pieces, self._tree, self._view = branch, pieces, tree, view
        functions = branch.path or [branch.f]
        self.budget = functions[0].budget  # type: ignore[union-attr]
        rounding = max(np.abs(axis.scaled_limits).max() / abs(axis.step) for axis in view.axes)
        # An interpolant is only meant to be right to a small part of a pixel.
        self.tolerance = max(max(f.tolerance(rounding) for f in functions if f), 1e-6)

    def holds(self, points: Points) -> Mask:
        """Whether points are on the part that was found, and so where its guard holds."""
        nearest = self._tree.query(points.T, k=[1, 2, 3][: self._tree.n])[1].T
        return distances_to(self._pieces[:, :2, nearest], points[:, None]).min(axis=0) < _CLOSE

    def slopes(self, points: Points) -> tuple[Floats, Points]:
        if not self._branch.path:
            assert self._branch.f
            return self._branch.f.slopes(points)
        near = self._tree.query(np.nan_to_num(points.T), k=[1, 2, 3][: self._tree.n])[1].T
        best = distances_to(self._pieces[:, :2, near], points[:, None]).argmin(axis=0)
        pieces = self._pieces[..., near[best, np.arange(len(best))]]
        t = self._abreast(pieces, points)
        offset = points - self._at(t)
        velocity = [
            f.slopes([t])[1][0] / axis.pitch(x)
            for f, axis, x in zip(self._branch.path, self._view.axes, points, strict=True)
        ]
        normal = np.array(unit([-velocity[1], velocity[0]]))
        normal = np.where(np.isfinite(normal).all(axis=0), normal, left_normals(pieces))
        across, gap = (offset * normal).sum(axis=0), np.hypot(*offset)
        is_past_end = gap > 2 * np.abs(across) + 1e-7
        return np.where(is_past_end, gap, across), np.where(is_past_end, offset / gap, normal)

    def _at(self, t: Floats) -> Points:
        return np.array(self._view.to_pixels([f.values([t]) for f in self._branch.path]))

    def _abreast(self, pieces: Segments, points: Points) -> Floats:
        """The t at which the path is level with each point, on its piece or just beyond."""
        first, last = pieces[:, -1]
        known = self._pieces[:, -1].min(), self._pieces[:, -1].max()
        ends = np.clip([2 * first - last, 2 * last - first], *known)
        ends = np.where(np.isfinite(self._at(ends)).all(axis=0), ends, [first, last])
        heading = (pieces[1] - pieces[0])[:2]
        lines = np.array([np.vstack([t, points, heading]) for t in ends])

        def lead(rows: Points) -> Floats:
            return ((self._at(rows[0]) - rows[1:3]) * rows[3:]).sum(axis=0)

        leads = np.array([lead(rows) for rows in lines])
        share, passes = 1.0 * (np.abs(leads[1]) < np.abs(leads[0])), leads[0] * leads[1] < 0
        share[passes] = find_roots(lead, lines[..., passes], *leads[:, passes], 1e-10)[0]
        return along(ends, share)
