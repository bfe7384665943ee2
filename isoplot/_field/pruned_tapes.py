"""A pruned tape for each cell of a quadtree or an octree over a view.

The tree grows on demand: a cell is split once the work asked of it would have paid for that.
"""

import math
from collections.abc import Sequence
from threading import Lock

import numpy as np

from .._graph.intervals.core import Interval
from .._program.arithmetic import Bounds
from .._program.pruning import pruned
from .._program.tapes import Batch, Tapes, concatenated, entries_of
from .._util.types import Array, Floats, Indices, Mask
from .budget import CALL, Budget
from .view import ORIGIN, TILE, View

FINEST = {1: 4, 2: 4, 3: 1}  # by dimension: no cell is smaller

_CHEAP = 40  # additions; beside such a tape, finding and sorting the items is most of the work
_WORTHWHILE = {1: 0.45, 2: 0.45, 3: 0.85}  # what a tape must have shrunk to, by dimension
_COSTLY = 10_000  # additions; such a tape may shrink in finer cells, even if it hasn't so far
_PATIENCE = 20  # times the price of a split, that must then be asked of its cell
_PRUNING = 12  # the time of bounding and pruning a step, beside that of computing it
_PRUNING_CALLS = 40  # to NumPy, for each group of rows
_FORESIGHT = 4  # a search that asks for bounds on a cell will go on to ask for more
_MOST_ENTRIES = 2e6  # that are pruned at once, in about 200 MB
_MOST_ROWS = 3e6  # about 100 MB, and twice that while more are added


class PrunedTapes:
    """Tapes that each give the result of a root tape, in the cells that `tapes_at` tells."""

    def __init__(self, root: Tapes, view: View, budget: Budget) -> None:
        self.tapes, self._view, self._budget = root, view, budget
        # A root may be sought a little past its cell, so the cells overlap.
        border, self._overlap = (0, 0.01) if len(view.axes) == 3 else (TILE, 0.5)
        self._corner = ORIGIN[: len(view.axes)] - border
        self._extent = np.add(view.size, 2 * border + 0.4)[:, None]
        self._sides = _sides(self._extent.max(), len(view.axes))
        # Cells are numbered as they are made. Each level has a table of the finest at each place.
        self._tables = [np.zeros([1] * len(view.axes), np.int32)]
        self._place, self._level = np.zeros((len(view.axes), 1), int), np.zeros(1, int)
        self._tape, self._demand = np.zeros(1, int), np.zeros(1)
        self._lock = Lock()

    def tapes_at(self, centres: Sequence[Array], size: float, effort: float) -> Indices:
        """The tapes for points, or boxes no larger than `size`, each worth `effort` values."""
        deepest = sum(side >= size for side in self._sides[1:])
        reach, counted = max(size / 2 - self._overlap, 0), 0
        effort *= _FORESIGHT if size else 1
        with self._lock:
            while counted < (count := len(self._tape)):
                cells = self._cells_at(centres, reach, min(deepest, len(self._tables) - 1))
                if self._is_slight(cells, effort):
                    break
                asked = np.bincount(cells.ravel(), minlength=count) * (self._level < deepest)
                self._demand[counted:] += asked[counted:] * effort
                ripe, counted = np.flatnonzero(self._demand >= _PRUNING * 8), count
                for level in np.unique(self._level[ripe]).tolist():
                    self._split(ripe[self._level[ripe] == level], level)
            return self._tape[cells]

    def _is_slight(self, cells: Indices, effort: float) -> bool:
        """Whether a call is too small to pay for being counted."""
        is_few, overhead = cells.size < len(self._tape) / 2, 4 * CALL * len(self.tapes.groups[1])
        return is_few and self.tapes.costs[self._tape[cells]].sum() * effort < overhead

    def _cells_at(self, centres: Sequence[Array], reach: float, level: int) -> Indices:
        """The finest cells down to a level that hold the boxes. Cell 0 holds anything."""
        table, side = self._tables[level], self._sides[level]
        index, outside, straddles = np.zeros((), np.intp), np.False_, np.False_
        for x, start, count in zip(centres, self._corner[:, 0], table.shape, strict=True):
            place = (x - (start - side)) * (1 / side)
            cell = place.astype(np.intp) - 1
            index, outside = index * count + cell, outside | (cell.view(np.uintp) >= count)
            if reach:
                straddles = straddles | (np.abs(place - cell - 1.5) > 0.5 - reach / side)
        cells = table.take(index, mode="clip")
        if level and straddles.any():
            cells = np.where(straddles, self._cells_at(centres, reach, level - 1), cells)
        return np.where(outside, 0, cells) if outside.any() else cells

    def _split(self, cells: Indices, level: int) -> None:
        """Split those cells of one level for which it pays."""
        size = self._sides[level + 1]
        parts, dimensions = round(self._sides[level] / size), len(self._place)
        price = _PRUNING * parts**dimensions
        cells = cells[self._demand[cells] >= price]
        costs, calls = self.tapes.costs[self._tape[cells]], 10 * len(self.tapes.groups[1])
        rows = len(self.tapes.rows.origin)
        if costs @ self._demand[cells] < CALL * calls + 20 * rows or self._budget.is_low:
            return
        fitting = np.cumsum(self.tapes.lengths[self._tape[cells]]) <= (_MOST_ROWS - rows) / 4
        fitting &= price * np.cumsum(costs) < self._budget.steps / 2
        cells, costs = cells[fitting], costs[fitting]
        if not len(cells):
            return
        self._budget.steps -= price * costs.sum()
        self._demand[cells] = -np.inf
        offsets = np.indices([parts] * dimensions).reshape(dimensions, 1, -1)
        children = self._place[:, cells, None] * parts + offsets
        inside = (children * size < self._extent[..., None]).all(axis=0)
        tape = self._pruned(self._tape[cells], children * size, size, inside)
        cost, before = self.tapes.costs[tape], costs[inside.nonzero()[0]]
        has_shrunk = (cost < _WORTHWHILE[dimensions] * before) | (size > self._extent.max() / 8)
        if_no_gain = np.where(cost > _COSTLY, -_PATIENCE * price, -np.inf)
        demand = np.where(has_shrunk & (cost > _CHEAP), 0, if_no_gain)
        self._add(children[:, inside], level + 1, tape, demand)

    def _pruned(self, tape: Indices, corners: Floats, size: float, wanted: Mask) -> Indices:
        """Make tapes for the wanted ones of (parents, children), and tell whose is which."""
        found, count = [self.tapes], len(self.tapes.lengths)
        for part in self.tapes.parts(tape, wanted.shape[1], _MOST_ENTRIES):
            batch = Batch(self.tapes, tape[part])
            self._budget.steps -= CALL * _PRUNING_CALLS * len(batch.groups)
            with Bounds() as bounds:
                registers = batch.run(bounds, self._boxes(corners[:, part], size), wanted.shape[1])
                found.append(pruned(batch, registers.get(None, entries_of), wanted[part]))
        self.tapes = concatenated(found)
        return np.arange(count, len(self.tapes.lengths))

    def _boxes(self, corners: Floats, size: float) -> list[Interval]:
        pairs = zip(self._view.axes, corners + self._corner[..., None], strict=True)
        return [axis.interval(x - self._overlap, x + size + self._overlap) for axis, x in pairs]

    def _add(self, places: Indices, level: int, tape: Indices, demand: Floats) -> None:
        numbers = len(self._tape) + np.arange(len(tape))
        self._place, self._tape = np.hstack([self._place, places]), np.append(self._tape, tape)
        self._level = np.append(self._level, np.full(len(tape), level))
        may_split = level + 1 < len(self._sides)
        self._demand = np.append(self._demand, np.where(may_split, demand, -np.inf))
        if level == len(self._tables):
            self._tables.append(self._inherited(level))
        self._tables[level][tuple(places)] = numbers
        for finer in range(level + 1, len(self._tables)):
            self._tables[finer] = np.maximum(self._tables[finer], self._inherited(finer))

    def _inherited(self, level: int) -> Indices:
        table, (side, size) = self._tables[level - 1], self._sides[level - 1 : level + 1]
        for axis, count in enumerate(np.ceil(self._extent[:, 0] / size).astype(int)):
            table = table.take(np.arange(count) // round(side / size), axis)
        return table


def _sides(widest: float, dimensions: int) -> list[float]:
    """The cells' side at each level. They are those of a search, so that its cells fit in them."""
    if dimensions == 3:
        side = 2.0 ** math.ceil(math.log2(widest))
        return [side, *(side / 2**k for k in range(2, 8) if side >= 2**k)]
    sides = [4.0**k for k in range(math.floor(math.log(widest / 1.5, 4)), 0, -1)]
    return [math.ceil(widest / sides[0]) * sides[0], *sides]
