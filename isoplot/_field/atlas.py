"""A pruned tape for each cell of a quadtree or an octree over a view."""

import math
from collections.abc import Sequence

import numpy as np

from .._graph.intervals.core import Interval
from .._program.arithmetic import Bounds
from .._program.program import Program
from .._program.pruning import distinct, joined, pruned
from .._program.recording import EVERYTHING, Range, tape_of
from .._program.tapes import Batch, Tapes
from .._types import Array, Indices, Mask
from .budget import Budget
from .view import ORIGIN, TILE, View

_CHEAP = 45  # additions; such a tape costs less to run than to prune
_CHEAP_PIXELS = 2400  # that, times the side of a cell, in the small cells of the plane
_WORTHWHILE = 0.8  # of its cost, that a tape must shrink to as its cell is halved
_MOST_WORK = 2e8  # additions at one level: about two seconds, in intervals
_MOST_ROWS = 4e6  # kept at one level
_PRUNING = 12  # the time of bounding and pruning a step, beside that of computing it


class Atlas:
    """Its tapes, run as `tapes_at` says, give the program's results.

    Args:
        levels: The range of the first result that is sought. Other cells keep coarse tapes.
        exact: If false, the first result need only lie on the right side of that range.
    """

    def __init__(self, steps: Program, view: View, budget: Budget, levels: Range, exact: bool) -> None:
        self._view, self._budget, self._levels = view, budget, levels
        self._in_space = len(view.axes) == 3
        # A root may be sought a little past its cell, so the cells overlap.
        border, self._overlap = (0, 0.01) if self._in_space else (TILE, 0.5)
        self._corner = ORIGIN[: len(view.axes)] - border
        self._extent = np.add(view.size, 2 * border + 0.4)[:, None]
        self._sizes = self._sides()
        self._tables = [np.zeros([1] * len(view.axes), np.int32)]
        self.tapes = self._grown(tape_of(steps, EVERYTHING if exact else levels))

    def tapes_at(self, centres: Sequence[Array], size: float = 0) -> Indices:
        """The tapes for points, or for boxes no larger than `size`. Tape 0 holds anywhere."""
        level = sum(side >= size for side in self._sizes[1 : len(self._tables)])
        return self._looked_up(centres, max(size / 2 - self._overlap, 0), level)

    def _looked_up(self, centres: Sequence[Array], reach: float, level: int) -> Indices:
        table, side = self._tables[level], self._sizes[level]
        index, outside, astride = np.zeros((), np.intp), np.False_, np.False_
        for x, start, count in zip(centres, self._corner[:, 0], table.shape, strict=True):
            place = (x - (start - side)) * (1 / side)
            cell = place.astype(np.intp) - 1
            index, outside = index * count + cell, outside | (cell.view(np.uintp) >= count)
            if reach:
                astride = astride | (np.abs(place - cell - 1.5) > 0.5 - reach / side)
        tapes = table.take(index, mode="clip")
        if level and astride.any():
            tapes = np.where(astride, self._looked_up(centres, reach, level - 1), tapes)
        return np.where(outside, 0, tapes) if outside.any() else tapes

    def _sides(self) -> list[float]:
        """Of the cells at each level. They are those of a search, so that its cells fit in them."""
        widest = self._extent.max()
        if self._in_space:
            side = 2.0 ** math.ceil(math.log2(widest))
            return [side, *(side / 2**k for k in range(2, 7) if side >= 2**k)]
        return [4.0**k for k in range(math.ceil(math.log(widest, 4)), 0, -1)]

    def _grown(self, root: Tapes) -> Tapes:
        levels, dimensions = [root], len(self._corner)
        cells, tape = np.zeros((dimensions, 1), int), np.zeros(1, int)
        for side, size in zip(self._sizes, self._sizes[1:], strict=False):
            parts, before = round(side / size), levels[-1].costs[tape]
            work = before.sum() * parts**dimensions
            if not 0 < work < _MOST_WORK or self._budget.is_low:
                break
            self._budget.steps -= _PRUNING * work
            if not (split := self._split(levels[-1], tape, cells, parts, size)):
                break
            tapes, tape, cells, parent, matters = split
            self._chart(cells, tape + sum(len(level.lengths) for level in levels), parts, size)
            levels.append(tapes)
            cost, is_small = tapes.costs[tape], size < self._extent.max() / 8
            matters &= cost > (_CHEAP if self._in_space else max(_CHEAP, _CHEAP_PIXELS / size))
            matters &= ~is_small | (cost < _WORTHWHILE ** math.log2(parts) * before[parent])
            cells, tape = cells[:, matters], tape[matters]
        return joined(levels)

    def _chart(self, cells: Indices, tape: Indices, parts: int, size: float) -> None:
        """A table for the next level, in which cells that weren't split keep their tapes."""
        table = self._tables[-1]
        for axis, count in enumerate(np.ceil(self._extent[:, 0] / size).astype(int)):
            table = table.take(np.arange(count) // parts, axis)
        table[tuple(cells)] = tape
        self._tables.append(table)

    def _split(
        self, tapes: Tapes, tape: Indices, cells: Indices, parts: int, size: float
    ) -> tuple[Tapes, Indices, Indices, Indices, Mask] | None:
        """The children's tapes, which one each has, the children, their parents, and which matter."""
        offsets = np.indices([parts] * len(cells)).reshape(len(cells), 1, -1)
        children, lanes = cells[..., None] * parts + offsets, offsets.shape[-1]
        inside = (children * size < self._extent[..., None]).all(axis=0)
        found, which, matters, count, kept = [], [], [], 0, 0
        for part in tapes.parts(tape, lanes / 2):
            batch = Batch(tapes, tape[part])
            with Bounds() as bounds:
                registers = batch.run(bounds, self._boxes(children[:, part] * size, size), lanes)
                shorter, same = distinct(pruned(batch, registers[:], inside[part]))
            found.append(shorter)
            which.append(same + count)
            matters.append(self._matter(registers[batch.outputs[0]])[inside[part]])
            count, kept = count + len(shorter.lengths), kept + shorter.lengths.sum()
            if kept > _MOST_ROWS:
                return None
        tape, parent = np.concatenate(which), inside.nonzero()[0]
        return joined(found), tape, children[:, inside], parent, np.concatenate(matters)

    def _boxes(self, corners: Array, size: float) -> list[Interval]:
        pairs = zip(self._view.axes, corners + self._corner[..., None], strict=True)
        return [axis.interval(x - self._overlap, x + size + self._overlap) for axis, x in pairs]

    def _matter(self, bounds: Interval) -> Mask:
        return (bounds.lo <= self._levels[1]) & (bounds.hi >= self._levels[0]) & ~bounds.empty
