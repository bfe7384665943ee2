"""Curves in space, of even width on the screen: parametric ones, and where two surfaces meet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import along
from .._field.budget import Budget
from .._field.estimates import function_of
from .._field.formula import Formula
from .._field.gradients import length, unit
from .._field.polar import Chart, drawing_of
from .._field.view import View
from .._graph.canonical import canonical
from .._graph.factors import factors_of
from .._graph.intervals.core import Interval
from .._graph.node import TRUE
from .._graph.relations import Equation, both
from .._plane.curves import holds_along
from .._search.cells import Cells
from .._search.following import TURNS, follow
from .._search.roots import common_zeros
from .._search.sampling import Sampling
from .._search.search import Search
from .._search.segments import cropped, joined, kept_where, shortened
from .._types import Floats, Indices, Mask, Segments
from .lens import Lens
from .sheets import extent_of

_FINEST = 4096  # units along the box, for a parametric curve
_FINEST_MEETING = 511
_NEIGHBOURS = 8  # pieces that are tried for each ray, which is enough for two strands that cross

_SPENT = "the work budget ran out, so parts of the curve may be missing"
_ENDLESS = (
    f"the curve neither repeats nor leaves the box, so only {TURNS} turns of it are drawn; "
    "give t a range"
)


@dataclass
class Wires:
    segments: Segments  # in world units, with t as a fourth coordinate
    trouble: str | None = None


def find_wires(body: Any, equations: Sequence[Equation], pixel: float) -> Wires:
    low, high = np.array(body.corners)
    side, budget, is_cut_short = (high - low).max(), Budget(), False
    finest = _FINEST if body.formula.is_parametric else _FINEST_MEETING
    view = body.view(int(np.clip(side / pixel, 63, finest)))
    with np.errstate(all="ignore"):
        parts = [each for equation in equations for each in meetings(equation, view, budget)]
        if body.formula.is_parametric:
            parts, is_cut_short = _followed(body.formula, view, budget)
        segments = cropped(joined(parts, 4), extent_of(view).tolist())
    segments[:, :3] = segments[:, :3] * (side / extent_of(view).max()) + low[:, None]
    return Wires(segments, _SPENT if budget.is_low else _ENDLESS if is_cut_short else None)


def _followed(formula: Formula, view: View, budget: Budget) -> tuple[list[Segments], bool]:
    """A parametric curve's pieces, and whether it was cut short."""
    parts, is_cut_short = [], False
    with Sampling(budget).open() as sampling:
        for path in drawing_of(formula, Chart(), 0).paths:
            strand = follow(path, view, 1, budget, sampling)
            segments = cropped(strand.segments, extent_of(view).tolist())
            if path.guard is not TRUE and strand.components:
                segments = kept_where(holds_along(path.guard, strand.components[0]), segments, 3)
            if strand.components:
                segments[:, 3] = strand.components[0].view.to_data([segments[:, 3]])[0]
            parts.append(segments)
            is_cut_short |= strand.is_cut_short
    return parts, is_cut_short


def meetings(equation: Equation, view: View, budget: Budget) -> list[Segments]:
    """A short piece of the tangent, from each leaf that both surfaces may pass through."""
    found = []
    for a in factors_of(equation.value) if equation.others else ():
        for b in factors_of(equation.others[0]):
            search = _Meeting(
                function_of(a.value, view, budget), function_of(b.value, view, budget)
            )
            search.found = []
            search.run()
            segments = joined(search.found, 4)
            middles = segments.mean(axis=0)[:3]
            guard = function_of(
                canonical(both(equation.guard, both(a.guard, b.guard))), view, budget
            )
            kept = guard.on_edges(middles, 1e-6) > 0.5
            for other in equation.others[1:]:
                value, gradient = function_of(canonical(other), view, budget).slopes(middles)
                kept &= np.abs(value) <= 0.7 * length(gradient)
            found.append(segments[..., kept])
    return found


class _Meeting(Search):
    tile = 32.0

    found: list[Segments]

    def settle(self, cells: Cells, bounds: Interval) -> Mask:
        return self.functions[1].bounds(cells).holds_zero().ravel()

    def finish(self, leaves: Cells) -> None:
        f, g = self.functions
        for cells in leaves.chunks(20_000):
            if self.budget.is_low:
                break
            points, off = common_zeros(f, g, cells.at(0.5), 1.0)
            points = points[:, (off < 1e-3) & (np.abs(points - cells.at(0.5)).max(axis=0) < 0.6)]
            first, second = (np.nan_to_num(unit(each.slopes(points)[1])) for each in (f, g))
            tangent = np.cross(first, second, axis=0)
            # Where the surfaces touch, it shrinks to a dot.
            half = 0.6 * tangent / np.maximum(length(tangent), 0.02)
            self.found.append(np.pad([points - half, points + half], ((0, 0), (0, 1), (0, 0))))

    def give_up(self, cells: Cells) -> None:
        return


class Stroke:
    """Curves as a lens shows them, `width` px wide."""

    def __init__(self, wires: Wires, lens: Lens, size: tuple[int, ...], width: float) -> None:
        from scipy.spatial import KDTree

        self._lens, self._half = lens, width / 2
        ends = np.array([np.vstack([lens.project(end[:3]), end[3:]]) for end in wires.segments])
        ends = cropped(ends[..., (ends[:, 2] > 1e-6).all(axis=0)], size, width)
        longest = max(width / 2, 1.0)
        pieces = shortened(ends, longest)
        # Pieces that lie one on another would crowd out those of a second strand.
        places = np.rint(pieces.mean(axis=0)[:3] * [[2 / longest], [2 / longest], [50]])
        self._pieces = pieces[..., np.unique(places, return_index=True, axis=1)[1]]
        self._reach = self._half + longest
        self._tree = KDTree(self._pieces.mean(axis=0)[:2].T)

    def near(self, u: Floats, v: Floats, slack: float) -> Mask:
        return self._tree.query(np.c_[u, v], distance_upper_bound=self._reach + slack)[0] < np.inf

    def cast(self, u: Floats, v: Floats) -> tuple[Indices, Floats, Floats]:
        """The rays that meet a curve, the depth at which they do, and t there."""
        nearest = self._tree.query(np.c_[u, v], _NEIGHBOURS, distance_upper_bound=self._reach)[1]
        ray, rank = np.nonzero(nearest < self._tree.n)
        pieces, places = self._pieces[..., nearest[ray, rank]], np.array([u[ray], v[ray]])
        change = (pieces[1] - pieces[0])[:2]
        share = ((places - pieces[0, :2]) * change).sum(axis=0) / np.maximum(
            (change**2).sum(axis=0), 1e-18
        )
        points = along(pieces, share.clip(-0.25, 1.25))
        gap = np.hypot(*(points[:2] - places))
        # Depth is taken in coarse steps, so that along one strand the nearest point wins.
        step = 4 * self._reach * self._lens.footprint(1.0 + points[2].mean())
        order = np.lexsort((gap, np.rint(points[2] / step), ray))
        order = order[gap[order] <= self._half]
        best = order[np.diff(ray[order], prepend=-1) > 0]
        ray, (_, _, ahead, t) = ray[best], points[:, best]
        forward = self._lens.axes[0] @ np.array(self._lens.rays(u[ray], v[ray])[1])
        return ray, ahead / forward, t
