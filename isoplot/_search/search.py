"""The one search: cull cells by their bounds, settle those that are simple, and split the rest.

Work grows with the size of what is found, not with that of the window, and nothing thin is missed.
Where bounds are too loose to cull, the same search goes on with estimates from samples.
"""

from copy import copy
from functools import cached_property

import numpy as np

from .._field.estimates import Estimated
from .._field.function import Function
from .._field.view import TILE
from .._graph.intervals.core import Interval
from .._util.arrays import ranks
from .._util.types import Floats, Mask
from .cells import Cells, cover, merged
from .certify import may_vanish
from .diagnostics import Diagnostics

_BATCH = 48_000  # cells in one evaluation, which then stays in the processor's cache
_BATCH_STEPS = 3e7  # for one value in each; all that is asked of them may take 100 times that
_GENERATION = 500_000  # cells of one size that may be held at once
_FEW_DISCONTINUITIES = 32  # cells, which cost less to split than to bound on each side


class Search:
    """A search for zeros. A subclass says what is settled, and what becomes of the other cells."""

    leaf = 1.0  # the size of the smallest cells
    leaf_batch = 4096  # the most leaves between two looks at the budget
    tile = TILE

    def __init__(self, *functions: Function, margin: float = 0) -> None:
        self.functions, self.margin, self.budget = functions, margin, functions[0].budget
        self.diagnostics = Diagnostics()

    @property
    def f(self) -> Function:
        return self.functions[0]

    @cached_property
    def estimates(self) -> tuple[Function, ...]:
        """Its functions, with bounds from samples."""
        return tuple(Estimated(f.node, f.view, f.budget, levels=f.levels) for f in self.functions)

    def run(self, levels: Floats | None = None) -> None:
        """Search for f = 0, or for f at each of several sorted levels."""
        parts = 1 if self.f.proves else 4  # samples of a whole tile would all be taken again
        for tiles in cover(self.f.view.size, self.margin, self.tile).chunks(_BATCH // 16):
            if levels is None:
                self.descend(self.sift(tiles, parts))
                continue
            bounds = self.f.bounds(tiles, parts)
            cells, places = tiles.children(parts, ~bounds.empty)
            first = np.searchsorted(levels, bounds.lo.take(places))
            cell, rank = ranks(np.searchsorted(levels, bounds.hi.take(places), "right") - first)
            order = np.argsort(first[cell] + rank, kind="stable")
            cells = cells.select(cell[order])._replace(level=levels[(first[cell] + rank)[order]])
            self.descend(self._sifted(cells, 1) if parts > 1 else cells)

    def descend(self, cells: Cells) -> None:
        if cells.number and cells.size <= self.leaf:
            for leaves in cells.chunks(self._at_once(self.leaf_batch)):
                (self.give_up if self.budget.is_low else self.finish)(leaves)
        elif cells.number:
            cells = self._affordable(cells)
            parts = self.parts(cells)
            for parents in cells.chunks(_GENERATION // parts ** len(cells.corner)):
                self.descend(self._sifted(parents, parts))

    def sift(self, parents: Cells, parts: int) -> Cells:
        """The parts that may hold a zero, and that are not settled."""
        bounds = self.f.bounds(parents, parts)
        cells, places = parents.children(parts, self.admits(bounds))
        bounds = Interval(*(part.take(places) for part in bounds))
        kept = cells.are_near(self.f.view.size, self.margin)
        if np.count_nonzero(~bounds.continuous) > _FEW_DISCONTINUITIES or cells.size <= self.leaf:
            kept &= self.passes_discontinuities(cells, bounds)
        if not kept.all():
            cells, bounds = cells.select(kept), bounds.select(kept.nonzero())
        return cells.select(self.settle(cells, bounds)) if cells.number else cells

    def admits(self, bounds: Interval) -> Mask:
        return bounds.holds_zero()

    def passes_discontinuities(self, cells: Cells, bounds: Interval) -> Mask:
        return may_vanish(self.f, cells, bounds)

    def settle(self, cells: Cells, bounds: Interval) -> Mask:
        """Deal with the cells that need no finer look, and tell which are left."""
        return np.ones(cells.number, bool)

    def parts(self, cells: Cells) -> int:
        """Into how many parts to cut each side."""
        return 2

    def thin(self, cells: Cells) -> tuple[Cells, Mask]:
        """The cells that are still open, and which of those are too dense to be split."""
        return cells, np.zeros(cells.number, bool)

    def suits_samples(self, dense: Cells) -> Mask:
        """Which cells may be left to estimates. The rest keep their proofs, budget allowing."""
        return np.ones(dense.number, bool)

    def finish(self, leaves: Cells) -> None:
        raise NotImplementedError

    def give_up(self, cells: Cells) -> None:
        """Deal with cells that the budget won't cover."""
        self.diagnostics.undecided = True

    def _at_once(self, most: int) -> int:
        """How many cells to take before the next look at the budget."""
        return int(min(most, _BATCH_STEPS / (min(self.f.cost, self.f.program.cost) + 1) + 1))

    def _sifted(self, parents: Cells, parts: int) -> Cells:
        found = []
        for batch in parents.chunks(self._at_once(_BATCH) // parts ** len(parents.corner) + 1):
            if self.budget.is_low:
                self.give_up(batch)
            else:
                found.append(self.sift(batch, parts))
        return merged(found) if found else parents.select(np.s_[:0])

    def _affordable(self, cells: Cells) -> Cells:
        cells, is_dense = self.thin(cells)
        if not is_dense.any():
            return cells
        if any(f.proves for f in self.functions):
            estimates, sampling = self.estimates, copy(self)
            sampling.functions = estimates
            is_dense[is_dense] = sampling.suits_samples(cells.select(is_dense))
            sampling.descend(sampling._sifted(cells.select(is_dense), 1))
        else:
            self.give_up(cells.select(is_dense))
        return cells.select(~is_dense)
