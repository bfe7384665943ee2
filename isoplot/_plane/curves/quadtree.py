"""The search in the plane. A cell is settled once bounds prove that it holds one gentle arc."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._field.function import Function
from ..._graph.intervals.core import Interval
from ..._search.cells import Cells, Lines
from ..._search.certify import flatness, is_mere_hole, is_resolved, is_unbounded, stays_clear
from ..._search.roots import find_roots
from ..._search.search import Search
from ..._search.segments import joined, shortened
from ..._util.arrays import along
from ..._util.lazy import spatial
from ..._util.types import Floats, Mask, Points, Segments
from . import squares
from .arcs import MOST_TURN, SLIGHT_TURN, WOBBLE, refined_chords, turn_of_one_arc
from .leaves import resolve_leaves
from .squares import CORNERS, NEXT, changes_sign, corners_of_parts, edges_of, in_turn, is_mixed
from .unresolved import are_open_in_vain, holds_both_signs, thin_unresolved, with_the_rest_of_tiles

GRAIN = 0.5  # px; in so small a cell, any change of sign will do for an arc
LEAF = 0.25  # px; so small that any point of it stands for the whole

_LARGEST_ARC = 16  # px; a larger cell is split with no attempt at a proof
_COVERED = 2  # px from a curve, within which a speck would hardly show
_CLOSE_ENOUGH = 2e-3  # of an edge: the last step toward a root, which leaves far less error
_TILE_STEPS = 150_000  # that bounds may take in one tile at one size
_TILE_CELLS = (200, 1536)  # but however long or short f is, it may keep so many pixels open
_BLANKET = 400  # of the 1,024 half pixels in a square of 16 px: more than a few curves keep open
_CHEAP_PROOF = 1e6  # steps at one size: under a tenth of a second
_LEAF_WORK = 16  # times that of the cells before them, as each leaf is cut into so many parts
_SEGMENT_STEPS = 1000  # of the budget, for storing and drawing one
_GLANCE = 500_000_000  # steps, for the samples that are taken between two looks at the budget
_BATCH = 24_000  # pixels or edges in one evaluation, which bounds the memory


class Focus(NamedTuple):
    """Which zeros matter, and how closely. A region needs fewer than a curve."""

    grain: float = GRAIN
    hides: Callable[[Cells], Mask] | None = None  # tells which pixels can do without theirs
    skips: Callable[[Cells], Mask] | None = None  # and which cells of any size have none of use


EVERY_ZERO = Focus()


class Quadtree(Search):
    """Finds the zeros of f, as segments and solid cells, up to `margin` px outside its window."""

    leaf = LEAF

    def __init__(self, f: Function, margin: float, focus: Focus) -> None:
        super().__init__(f, margin=margin)
        self.grain, self.hides, self.skips = focus
        self.lines: list[Segments] = []
        self.solids: list[Cells] = []
        self.piled = [np.empty((2, 0))]  # the centres of leaves that are too full of jumps
        # Two edges of each cell that holds an arc, f at their ends, and how far the arc may turn.
        self.crossed: list[tuple[Segments, Floats, Floats]] = []

    def parts(self, cells: Cells) -> int:
        """Four parts a side save calls while cells are few, and two save cells later on."""
        are_many = cells.size <= _LARGEST_ARC and cells.number > self.f.break_even
        return 2 if are_many or math.log2(cells.size) % 2 else 4

    def settle(self, cells: Cells, bounds: Interval) -> Mask:
        left = ~self.skips(cells) if self.skips else np.ones(cells.number, bool)
        if cells.size > _LARGEST_ARC:
            return left
        if cells.size == 1 and (holed := left & is_unbounded(bounds)).any():
            left[holed] = ~is_mere_hole(self.f, cells.select(holed))
        hopeful = left & (bounds.continuous | (cells.size == LEAF))
        if hopeful.all():
            left = self._settle_continuous(cells, bounds)
        elif hopeful.any():
            some = cells.select(hopeful)
            left[hopeful] = self._settle_continuous(some, bounds.select(hopeful.nonzero()))
        if self.hides and cells.size <= 1 and (unasked := left & ~hopeful).any():
            left[unasked] = ~self.hides(cells.select(unasked))
        return left

    def thin(self, cells: Cells) -> tuple[Cells, Mask]:
        cost = self.f.cost + 20 if self.f.proves else 1
        most = np.clip(self.budget.effort * _TILE_STEPS / cost, *_TILE_CELLS)
        if cells.size > 4 or cells.number <= most / 4:
            return cells, np.zeros(cells.number, bool)
        if cells.size == 1:
            cells = thin_unresolved(self.f, cells, most, self.lines)
        is_dense = cells.occupancy() > (most if cells.size > 0.5 else 3 * most)
        if self.f.proves and cells.size <= 0.5:
            is_dense |= cells.occupancy(16) > _BLANKET
        work = cells.number * cost * (_LEAF_WORK if cells.size == 2 * LEAF else 1)
        if self.f.proves and cells.size <= 2 and work > _CHEAP_PROOF:
            is_dense[~is_dense] = are_open_in_vain(self.f, cells.select(~is_dense))
            is_dense = with_the_rest_of_tiles(cells, is_dense)
        return cells, is_dense

    def suits_samples(self, dense: Cells) -> Mask:
        return np.concatenate([is_resolved(self.f, batch) for batch in dense.chunks(2000)])

    def finish(self, leaves: Cells) -> None:
        segments, piled = resolve_leaves(self.f, leaves)
        self._keep(segments)
        self.piled.append(piled.at(0.5)[:2])
        self.diagnostics.undecided |= self.budget.is_low  # which cuts a deep search short

    def give_up(self, cells: Cells) -> None:
        """Draw what a sample a pixel shows, except across poles. The rest is undecided."""
        f, parts = self.estimates[0], max(round(cells.size), 1)
        at_once = min(_BATCH, _GLANCE // (f.program.cost + 1))  # it may not be pruned
        for batch in cells.chunks(max(at_once // parts**2, 1)):
            if self.budget.is_spent:
                self.diagnostics.undecided = True
                return
            bounds = f.bounds(batch, parts)
            corners = corners_of_parts(f.values(batch.lattice(parts)))
            is_open = bounds.holds_zero().reshape(parts**2, -1).T.ravel()
            continuous = bounds.continuous.reshape(parts**2, -1).T.ravel()
            pixels, crossed = batch.split(parts), continuous & changes_sign(corners).any(axis=0)
            self._keep(squares.interpolated(pixels.select(crossed), corners[:, crossed]))
            rest = pixels.select(is_open & ~crossed)
            hidden = np.zeros(rest.number, bool)
            if not self.budget.is_low:
                hidden = holds_both_signs(self.f, rest)
            self._keep(np.array([rest.select(hidden).at(0.5)] * 2))
            self.diagnostics.undecided |= self.budget.is_low or not hidden.all()

    def project_arcs(self) -> None:
        """Turn the crossed edges into segments. A full batch is fastest."""
        if self.crossed:
            edges, ends, turn = (np.concatenate(x, -1) for x in zip(*self.crossed, strict=True))
            shares, _ = find_roots(self.f.values, edges, ends[0], ends[1], _CLOSE_ENOUGH)
            points = along(edges, shares)
            chords = np.array([points[:, ::2], points[:, 1::2]])
            self._keep(refined_chords(self.f, chords, turn, self.grain - LEAF))
            self.crossed.clear()

    def may_lack_specks(self) -> bool:
        """Whether jumps pile up anywhere in view that is not covered by the curve's own stroke."""
        piled = np.hstack(self.piled)
        piled = piled[:, (np.abs(piled.T / self.f.view.size - 0.5) <= 0.5).all(axis=1)]
        if not piled.size:
            return False
        drawn = shortened(joined(each[:, :2] for each in self.lines), 1.0).mean(axis=0)
        return bool((spatial.KDTree(drawn.T).query(piled.T)[0] > _COVERED).any())

    def _keep(self, segments: Segments) -> None:
        self.budget.steps -= _SEGMENT_STEPS * segments.shape[-1]
        self.lines.append(segments)

    def _settle_continuous(self, cells: Cells, bounds: Interval) -> Mask:
        lattice = self.f.on_lattice(cells)
        if cells.size > self.grain:
            return self._settle_by_gradient(cells, bounds, lattice)
        left = ~self._settle_by_signs(cells, bounds, in_turn(lattice))
        if self.hides and left.any():
            left[left] = ~self.hides(cells.select(left))
        if len(rest := np.flatnonzero(left)):
            some = cells.select(rest)
            left[rest] = self._settle_by_gradient(some, bounds.select(rest), lattice[..., rest])
        return left

    def _settle_by_signs(self, cells: Cells, bounds: Interval, corners: Floats) -> Mask:
        is_sure = (np.isfinite(corners) & (corners != 0)).all(axis=0)
        crossed = is_sure & is_mixed(corners > 0)
        if (unsure := crossed & ~bounds.continuous).any():
            crossed[unsure] = self._has_sound_crossings(cells.select(unsure), corners[:, unsure])
        if any(solid.number for solid in self.solids):  # their rims change sign by rounding
            crossed &= ~flatness(self.f, cells.at(CORNERS))[1].any(axis=0)
        turn = np.full(crossed.sum(), SLIGHT_TURN)
        self._keep_arcs(cells.select(crossed), corners[:, crossed], turn)
        return crossed

    def _has_sound_crossings(self, cells: Cells, corners: Floats) -> Mask:
        """Whether f is continuous along each crossed edge, as it is beside a branch cut."""
        if not self.f.proves:
            return np.zeros(cells.number, bool)
        edges = Lines(edges_of(cells).reshape(2, -1, 4 * cells.number))
        is_continuous = self.f.bounds(edges).continuous.reshape(4, -1)
        return (is_continuous | ~changes_sign(corners)).all(axis=0)

    def _settle_by_gradient(self, cells: Cells, bounds: Interval, lattice: Floats) -> Mask:
        corners, (value, change) = in_turn(lattice), self.f.gradient_bounds(cells, known=bounds)
        is_finite = np.isfinite(corners)
        continuous = bounds.continuous & value.continuous & is_finite.all(axis=0)
        left = ~(continuous & stays_clear(lattice, change))
        left &= ~self._settle_areas(cells, corners, bounds, change.continuous.all(axis=0))
        if cells.size <= 4 and self.f.proves and not is_finite.all():
            overflows = left & bounds.continuous & ~is_finite.any(axis=0)
            self.diagnostics.overflows |= overflows.sum() * cells.size**2 >= 1
            left &= ~overflows
        if cells.size == LEAF:
            return left & ~self._outline_areas(cells, corners)
        turn = turn_of_one_arc(corners, change)
        most = MOST_TURN if self.f.proves else min(WOBBLE / cells.size, MOST_TURN)
        simple = np.flatnonzero(left & continuous & (turn < most))
        self._keep_arcs(cells.select(simple), corners.take(simple, axis=1), turn[simple])
        left[simple] = False
        return left

    def _keep_arcs(self, cells: Cells, corners: Floats, turn: Floats) -> None:
        crossed = changes_sign(corners)
        if (saddle := crossed.all(axis=0)).any():
            self._keep(squares.interpolated(cells.select(saddle), corners[:, saddle]))
        has_arc = crossed.sum(axis=0, dtype=np.int8) == 2
        cell, edge = np.divmod(np.flatnonzero((crossed & has_arc).T), 4)
        if len(cell):
            corner = np.array([edge, NEXT.take(edge)])
            edges = cells.select(cell).at(CORNERS[..., 0].take(corner, axis=1)).swapaxes(0, 1)
            ends = corners.take(corner * cells.number + cell)
            self.crossed.append((edges, ends, turn[cell[::2]]))
        if sum(edges.shape[-1] for edges, *_ in self.crossed) > 4 * _BATCH:
            self.project_arcs()

    def _settle_areas(self, cells: Cells, corners: Floats, bounds: Interval, smooth: Mask) -> Mask:
        """Fill cells in which the equation holds throughout, and drop those that only round to 0.

        A smooth formula that vanishes with its gradient at four arbitrary points is 0 between.
        """
        settled = np.abs(corners).max(axis=0) <= _noise(bounds)
        settled &= smooth & self.f.node.has_bounds | (cells.size == LEAF) | (bounds.hi == bounds.lo)
        if settled.any():
            suspects = cells.select(settled)
            flat = flatness(self.f, suspects.at(CORNERS))[1].all(axis=0)
            self.solids.append(suspects.select(flat))
            settled[settled] = flat
        return settled

    def _outline_areas(self, leaves: Cells, corners: Floats) -> Mask:
        """Draw the rims of solid areas, and tell which leaves those run through."""
        if corners.all() and not any(solid.number for solid in self.solids):
            return np.zeros(leaves.number, bool)

        def is_flat(points: Points) -> Mask:
            return flatness(self.f, points)[1]

        flat = is_flat(leaves.at(CORNERS))
        touched = flat.any(axis=0)
        self._keep(squares.outline(is_flat, leaves.select(touched), flat[:, touched]))
        return touched


def _noise(bounds: Interval) -> Floats:
    """A cap on f's rounding error: terms that cancel widen its bounds in step with their size."""
    spread = bounds.hi - bounds.lo
    return np.where(bounds.continuous & (spread < np.inf), 1e-9 * spread, 0)
