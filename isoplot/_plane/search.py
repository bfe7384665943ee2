"""Find the zeros of a function that has bounds: cull cells, and settle those that are simple.

Work grows with the curve's length, not the picture's area, and nothing thin is missed.
"""

import numpy as np

from .._graph.intervals.core import Interval
from .._types import Array
from .budget import Budget
from .cells import CORNER_U, CORNER_V, LEAF, NEXT, Cells, coarse_cover
from .certify import (
    Change,
    change_over,
    flatness,
    is_calm,
    is_one_arc,
    is_unbounded,
    may_vanish,
    stays_clear,
)
from .crossings import changes_sign, connect, find_roots, outline
from .crowds import thin_crowds
from .land import bent
from .leaves import resolve_leaves
from .pieces import Pieces, Segments, along
from .sampling import rough_pieces
from .view import PixelFunction

_LARGEST_ARC = 16  # px
_GENERATION = 262_144  # cells of one size that may be held at once
_BATCH = 24_000  # cells or edges in one evaluation, which then stays in the processor's cache
_HARD_BATCH = 4096  # leaves in one deep search
_CLOSE_ENOUGH = 2e-3  # of an edge: the last step toward a root, which leaves far less error
_MANY = 400  # cells, beyond which the work on them outweighs NumPy's cost for each call


def search(f: PixelFunction, margin: float, budget: Budget) -> Pieces:
    """The zeros of f in its window, and up to `margin` px outside."""
    return _Search(f, margin, budget).run(coarse_cover(f.view.size, margin))


class _Search:
    def __init__(self, f: PixelFunction, margin: float, budget: Budget) -> None:
        self.f, self.margin, self.budget = f, margin, budget
        self.found = Pieces()
        self._crossed: list[tuple[Segments, Array]] = []  # edges, with f at their two ends

    def run(self, cells: Cells) -> Pieces:
        self.descend(cells)
        self.land_arcs()
        return self.found

    def descend(self, cells: Cells) -> None:
        cells = cells.filtered(self._stay_open, _BATCH)
        if cells.size == LEAF:
            self._resolve(cells)
            return
        cells = self._affordable(cells)
        is_crowded = cells.size <= _LARGEST_ARC and cells.number > _MANY
        parts = 2 if cells.is_halfway or is_crowded else 4
        for parents in cells.batches(_GENERATION // parts**2):
            self.descend(parents.split(parts))

    def land_arcs(self) -> None:
        """Turn the crossed edges, two to a cell, into segments. A full batch is fastest."""
        if self._crossed:
            edges, ends = (np.concatenate(part, -1) for part in zip(*self._crossed, strict=True))
            points = along(
                edges, find_roots(self.f.values, edges, ends[0], ends[1], _CLOSE_ENOUGH)[0]
            )
            self.found.lines.append(bent(self.f, np.array([points[:, ::2], points[:, 1::2]])))
            self._crossed = []

    def _stay_open(self, cells: Cells) -> Array:
        """Which cells may hold a zero that has yet to be drawn."""
        f, view = self.f.function, self.f.view
        self.budget.spend(f, cells.number)
        box = view.box(*cells)
        bounds = f.bounds(box)
        left = may_vanish(f, box, bounds, few=32) & cells.are_near(view.size, self.margin)
        if cells.size == 1 and (broken := left & is_unbounded(bounds)).any():
            lattice = self.f.values(*cells.select(broken).lattice(4))
            left[broken] = ~is_calm(np.moveaxis(lattice, 0, -1))
        hopeful = left & (bounds.whole | (cells.size == LEAF))
        if cells.size <= _LARGEST_ARC and hopeful.any():
            settle = self._settle_leaves if cells.size == LEAF else self._settle
            left[hopeful] = settle(cells.select(hopeful), bounds.select(hopeful.nonzero()))
        return left

    def _affordable(self, cells: Cells) -> Cells:
        """The cells that may be split. The rest are drawn from samples."""
        if cells.size == 1:
            cells = thin_crowds(self.f, cells, self.found, self.budget)
        in_four = cells.size <= _LARGEST_ARC  # as a crowd of such cells is split
        over = self.budget.exceeded(self.f.function, cells, share=4 if in_four else 1)
        if not over.any():
            return cells
        self.found.add(rough_pieces(self.f, cells.select(over), self.budget))
        return cells.select(~over)

    def _settle(self, cells: Cells, bounds: Interval) -> Array:
        """Deal with the unbroken cells that need no finer look, and tell which are left."""
        corners = self.f.at_corners(cells)
        across, down, smooth = self._changes(cells)
        left = ~stays_clear(corners, across, down)
        left &= ~self._settle_areas(cells, corners, bounds, smooth)
        if cells.size <= 1:
            left &= ~self._give_up(cells, left & np.isnan(corners).all(axis=0))
        simple = left & is_one_arc(corners, across, down, cells.size)
        self._keep_arcs(cells.select(simple), corners.compress(simple, axis=1))
        return left & ~simple

    def _settle_leaves(self, leaves: Cells, bounds: Interval) -> Array:
        """As `_settle`. In an unbroken leaf, any change of sign will do for an arc."""
        corners = self.f.at_corners(leaves)
        crossed = bounds.whole & corners.all(axis=0) & changes_sign(corners).any(axis=0)
        left, doubtful = np.ones(leaves.number, bool), bounds.whole & ~crossed
        across, down, _ = self._changes(leaves.select(doubtful))
        left[doubtful] = ~stays_clear(corners[:, doubtful], across, down)
        left &= ~self._settle_areas(leaves, corners, bounds, np.True_)
        left &= ~self._give_up(leaves, left & bounds.whole & np.isnan(corners).all(axis=0))
        left &= ~self._outline_areas(leaves, corners)
        simple = left & crossed
        self._keep_arcs(leaves.select(simple), corners.compress(simple, axis=1))
        return left & ~simple

    def _changes(self, cells: Cells) -> tuple[Change, Change, Array]:
        """How much f can change across each cell and down it, and whether it is smooth there."""
        f, view = self.f.function, self.f.view
        self.budget.spend(f, 3 * cells.number)
        gradient = f.bounds_with_gradient(view.box(*cells))[1]
        across, down = map(change_over, gradient, view.spans(*cells))
        return across, down, gradient[0].whole & gradient[1].whole

    def _give_up(self, cells: Cells, overflows: Array) -> Array:
        """Count as undecided the cells in which f is defined but overflows, as in inf - inf."""
        self.found.undecided += int(overflows.sum() * cells.size**2)
        return overflows

    def _keep_arcs(self, cells: Cells, corners: Array) -> None:
        crossed = changes_sign(corners)
        if (saddle := crossed.all(axis=0)).any():
            shares = np.nan_to_num(corners / (corners - corners[NEXT]), nan=0.5)
            self.found.lines.append(connect(cells.select(saddle), shares[:, saddle]))
        cell, edge = np.divmod(np.flatnonzero((crossed & (crossed.sum(axis=0) == 2)).T), 4)
        if len(cell):
            corner = np.array([edge, (edge + 1) % 4])
            u = cells.u[cell] + cells.size * CORNER_U.take(corner)
            v = cells.v[cell] + cells.size * CORNER_V.take(corner)
            values = corners.take(corner * cells.number + cell)
            self._crossed.append((np.stack([u, v], axis=1), values))
        if sum(edges.shape[-1] for edges, _ in self._crossed) > _BATCH:
            self.land_arcs()

    def _settle_areas(self, cells: Cells, corners: Array, bounds: Interval, smooth: Array) -> Array:
        """Fill cells in which the equation holds throughout, and drop those that only round to 0.

        A smooth function that vanishes with its gradient at four arbitrary points is 0 between.
        """
        spread = bounds.hi - bounds.lo
        noise = np.where(bounds.whole & (spread < np.inf), 1e-9 * spread, 0)
        settled = (np.abs(corners).max(axis=0) <= noise) & smooth
        if settled.any():
            suspects = cells.select(settled)
            zero, flat = flatness(self.f.function, *self.f.view.data(*suspects.corners()))
            self.found.solids.append(suspects.select(flat.all(axis=0)))
            settled[settled] = zero.all(axis=0) & (flat.all(axis=0) | ~flat.any(axis=0))
        return settled

    def _outline_areas(self, leaves: Cells, corners: Array) -> Array:
        """Draw the rims of solid areas, and tell which leaves those run through."""
        if corners.all() and not any(solid.number for solid in self.found.solids):
            return np.zeros(leaves.number, bool)

        def is_flat(u: Array, v: Array) -> Array:
            return flatness(self.f.function, *self.f.view.data(u, v))[1]

        flat = is_flat(*leaves.corners())
        touched = flat.any(axis=0)
        self.found.solids.append(leaves.select(flat.all(axis=0)))
        self.found.lines.append(outline(is_flat, leaves.select(touched), flat[:, touched]))
        return touched

    def _resolve(self, hard: Cells) -> None:
        for leaves in hard.chunks(_HARD_BATCH):
            if self.budget.can_probe:
                self.found.lines.append(resolve_leaves(self.f, leaves, self.budget))
            else:
                self.found.add(rough_pieces(self.f, leaves, self.budget))
