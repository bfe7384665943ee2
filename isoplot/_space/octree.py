"""The search in space: the leaves that a surface may pass through, and its slopes in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._field.function import Function
from .._graph.intervals.core import Interval
from .._search.cells import Cells, merged
from .._search.certify import stays_clear
from .._search.search import Search
from .._types import Floats, Indices, Mask, Points

_FAR = 12  # cells; a ray skips no more at once
_SHARP = 1.2  # the range of a slope over its size; a jump shows as 1.5
_LOOSE = 4  # open leaves in a tile for each that is crossed, beyond which bounds are of no use


@dataclass
class Leaves:
    cells: Cells
    corners: Floats  # f, shaped (2, 2, 2, n)
    change: Floats  # (2, 3, n): bounds on f's change along each axis; inf at a break
    side: int  # of the cube of cells that holds them all
    undecided: Points  # the centres of cells that the budget did not reach

    @cached_property
    def places(self) -> Indices:
        return np.ravel_multi_index(tuple(self.cells.places(1)), [self.side] * 3)

    @cached_property
    def slopes(self) -> Floats:
        """The middle of `change`, and half its range."""
        return np.array([self.change[1] + self.change[0], self.change[1] - self.change[0]]) / 2

    @cached_property
    def grid(self) -> Indices:
        """For each cell, flat: which leaf it is, or minus the number of cells to the nearest."""
        near = np.zeros([self.side] * 3, bool)
        near.reshape(-1)[self.places] = True
        gap = np.zeros(near.shape, np.int32)
        for _ in range(_FAR):
            gap -= ~near
            for axis in range(3):
                view = np.moveaxis(near, axis, 0)
                view[1:] |= view[:-1].copy()
                view[:-1] |= view[1:].copy()
        gap.reshape(-1)[self.places] = np.arange(self.cells.number)
        return gap.ravel()


def find_leaves(
    f: Function, is_solid: bool, lipschitz: Floats | None = None, slopes: bool = True
) -> Leaves:
    """`lipschitz` bounds f's change over a cell along each axis. A solid's walls count too."""
    search = _Octree(f, is_solid, lipschitz, slopes)
    search.run()
    cells, corners, change = zip(*search.found, strict=True)
    side, lost = max(f.view.size) + 1, np.hstack(search.lost)
    return Leaves(
        merged(cells), np.concatenate(corners, -1), np.concatenate(change, -1), side, lost
    )


class _Octree(Search):
    tile = 8.0

    def __init__(self, f: Function, is_solid: bool, lipschitz: Floats | None, slopes: bool) -> None:
        super().__init__(f)
        self.is_solid, self.lipschitz, self.wants_slopes = is_solid, lipschitz, slopes
        self.lost = [np.empty((3, 0))]
        self.found = [(Cells(self.lost[0], 1.0), np.empty((2, 2, 2, 0)), np.empty((2, 3, 0)))]

    def passes_leaps(self, cells: Cells, bounds: Interval) -> Mask:
        return bounds.holds_zero() if self.is_solid else super().passes_leaps(cells, bounds)

    def settle(self, cells: Cells, bounds: Interval) -> Mask:
        if self.lipschitz is None or cells.size == self.leaf:
            return super().settle(cells, bounds)
        reach = cells.size * np.linalg.norm(self.lipschitz) / 2
        return ~(np.abs(self.f.values(cells.at(0.5))) > reach)

    def thin(self, cells: Cells) -> tuple[Cells, Mask]:
        """Bounds are too loose where they keep a whole tile open, and far wider than its values."""
        crowded = np.zeros(cells.number, bool)
        if cells.size == 2 and self.f.proves and self.lipschitz is None:
            full = cells.company(self.tile) == (self.tile / 2) ** 3
            if full.any():
                bounds, values = (
                    self.f.bounds(cells.select(full)),
                    self.f.values(cells.select(full).at(0.5)),
                )
                sizes = np.abs(values).reshape(-1, 64).max(axis=1).repeat(64)
                is_loose = (bounds.hi - bounds.lo).ravel() > _LOOSE * sizes
                crowded[full] = (
                    (is_loose & bounds.whole.ravel()).reshape(-1, 64).all(axis=1).repeat(64)
                )
        return cells, crowded

    def finish(self, leaves: Cells) -> None:
        for cells in leaves.chunks(12_000):
            if self.budget.is_low:
                self.give_up(cells)
                continue
            corners = self.f.values(cells.lattice(1))
            if not self.wants_slopes:
                self.found.append((cells, corners, np.empty((2, 3, cells.number))))
                continue
            value, change = self.f.slope_bounds(cells)
            is_whole = value.whole
            if not self.f.proves:  # to a few samples, a pole or a jump is just a sharp turn
                turn = (change.hi - change.lo).max(axis=0)
                is_whole = is_whole & (turn <= _SHARP * change.greatest_size().max(axis=0))
            ends = np.where(is_whole, change[:2], [[[-np.inf]], [[np.inf]]])
            if self.lipschitz is not None:
                steepest = np.where(
                    np.isnan(corners).any(axis=(0, 1, 2)), np.inf, self.lipschitz.max()
                )
                ends = np.clip(ends, -steepest, steepest)
            kept = ~stays_clear(corners, Interval(*ends))
            self.found.append((cells.select(kept), corners[..., kept], ends[..., kept]))

    def give_up(self, cells: Cells) -> None:
        self.lost.append(cells.at(0.5))
