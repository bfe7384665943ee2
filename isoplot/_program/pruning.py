"""Shorter tapes for smaller cells, after Matt Keeter's method in Fidget.

Where a cell's bounds decide a `min`, `max`, `where`, `and` or `or`, or show that a term of a sum is
below its rounding error, the loser's rows are dropped. The values in the cell stay the same.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._arrays import mixed, ranks
from .._graph.intervals.core import Interval
from .._types import Array, Indices, Mask, Points
from .arithmetic import Arithmetic, Bounds
from .program import Program
from .tapes import CONSTANT, Batch, Rows, Tapes, tape_of

_SHORT = 12  # rows; a tape this short costs less to run than to prune
_MOST_WORK = 3e7  # rows times lanes at one level: about a second
_MOST_ROWS = 4e6  # kept at one level

# Whether an argument makes no difference, given the bounds of the chain that it is a term of.
_LOSES: dict[str, Callable[[Interval, Interval], Mask]] = {
    "minimum": lambda arg, head: (arg.lo > head.hi) & arg.whole,
    "maximum": lambda arg, head: (arg.hi < head.lo) & arg.whole,
    "add": lambda arg, head: (arg.greatest_size() <= 1e-16 * head.least_size()) & arg.whole,
    "logical_and": lambda arg, _: arg.lo > 0,
    "logical_or": lambda arg, _: arg.hi == 0,
}


class Atlas:
    """A tape for each cell of a quadtree or an octree, which runs like the program itself.

    Args:
        steps: The program. Its first result decides which cells matter.
        box: Bounds on the coordinates, given cells' corners and size.
        matters: Whether cells with these bounds deserve finer tapes.
        corner, size, finest: The root cell, and the size of the smallest.
        extent: How much of the root cell is in use, along each axis.
    """

    def __init__(
        self,
        steps: Program,
        box: Callable[[Points, float], list[Interval]],
        matters: Callable[[Interval], Mask],
        corner: Points,
        size: float,
        finest: float,
        extent: Indices,
    ) -> None:
        self._box, self._matters, self._corner = box, matters, corner
        levels = [tape_of(steps)]
        self._sizes, self._tables = [size], [np.zeros([1] * len(corner), np.int32)]
        cells, tape, idle = np.zeros((len(corner), 1), int), np.zeros(1, int), np.zeros(1, int)
        while size > finest and len(tape):
            parts = 4 if size >= 4 * finest and (len(corner) < 3 or len(levels) == 1) else 2
            before, size = levels[-1].lengths[tape].repeat(parts ** len(corner)), size / parts
            if before.sum() > _MOST_WORK or not (
                split := self._split(levels[-1], tape, cells, parts)
            ):
                break
            tapes, tape, cells, wanted = split
            table = self._tables[-1]
            for axis in range(len(corner)):
                table = table.repeat(parts, axis)
            table[tuple(cells)] = tape + sum(len(level.lengths) for level in levels)
            levels.append(tapes)
            self._sizes.append(size)
            self._tables.append(table)
            idle = np.where(
                tapes.lengths[tape] > 0.9 * before, idle.repeat(len(tape) // len(idle)) + 1, 0
            )
            idle *= size < extent.max() / 4
            wanted &= (
                (tapes.lengths[tape] > _SHORT) & (idle < 2) & (cells.T * size < extent).all(axis=1)
            )
            cells, tape, idle = cells[:, wanted], tape[wanted], idle[wanted]
        self.tapes = _joined(levels)

    def tapes_at(self, points: Sequence[Array], size: float = 0) -> Indices:
        """The tapes for boxes of at most `size`, with these centres. Tape 0 holds anywhere."""
        level = max(sum(side >= size for side in self._sizes) - 1, 0)
        table, scale = self._tables[level], 1 / self._sizes[level]
        index, outside = np.zeros((), np.intp), np.False_
        for x, start in zip(points, self._corner[:, 0], strict=True):
            cell = ((x - start) * scale + 1).astype(np.intp) - 1
            index, outside = (
                index * len(table) + cell,
                outside | (cell.view(np.uintp) >= len(table)),
            )
        return np.where(outside, 0, table.take(index, mode="clip"))

    def _split(self, tapes: Tapes, tape: Indices, cells: Indices, parts: int) -> Any:
        """The children's tapes, which one each child has, the children, and which of them matter."""
        size = self._sizes[-1] / parts
        offsets = np.indices([parts] * len(cells)).reshape(len(cells), 1, -1)
        children = cells[..., None] * parts + offsets
        found, wanted, kept = [], [], 0
        for part in tapes.parts(tape, offsets.shape[-1]):
            batch = Batch(tapes, tape[part])
            box = self._box(self._corner[..., None] + children[:, part] * size, size)
            with Bounds() as bounds:
                registers = batch.run(bounds, box, offsets.shape[-1])
                found.append(_distinct(_pruned(batch, bounds, registers)))
            wanted.append(self._matters(registers[batch.outputs[0]]).ravel())
            if (kept := kept + found[-1][0].lengths.sum()) > _MOST_ROWS:
                return None
        firsts = np.cumsum([0, *(len(each.lengths) for each, _ in found)])
        merged, same = _distinct(_joined([each for each, _ in found]))
        tape = same[
            np.concatenate([which + k for (_, which), k in zip(found, firsts, strict=False)])
        ]
        return merged, tape, children.reshape(len(cells), -1), np.concatenate(wanted)


def _pruned(batch: Batch, bounds: Arithmetic, registers: Any) -> Tapes:
    """A tape for each lane of each block. Here a row and a lane make one flat index, an *entry*."""
    everything = registers[:]
    lanes = everything.lo.shape[1]
    is_constant = ((everything.lo == everything.hi) & everything.whole | everything.empty).ravel()
    entries, winners = _live_entries(batch, bounds, registers, is_constant)
    row, lane = np.divmod(entries, lanes)
    source, is_constant = batch.source[row], is_constant[entries]
    number = np.empty(everything.lo.size, np.int32)
    number[entries] = stands_for = np.arange(len(entries))
    args = np.where(
        is_constant | (winners >= 0), stands_for, number[batch.args[:, row] * lanes + lane]
    )
    depth = np.zeros(len(entries), np.int64)
    cuts = np.searchsorted(row, [rows.start for _, rows in batch.groups] + [len(batch.source)])
    for span in map(slice, cuts, cuts[1:]):
        won = np.flatnonzero(winners[span] >= 0) + span.start
        stands_for[won] = stands_for[number[winners[won]]]
        args[:, span] = stands_for[args[:, span]]
        depth[span] = depth[args[:, span]].max(axis=0) + 1
    tape = batch.block[row] * lanes + lane
    kept = np.flatnonzero(winners < 0)
    kept = kept[np.argsort(tape[kept], kind="stable")]
    place = np.empty(len(entries), np.int64)
    place[kept] = np.arange(len(kept))
    place = place[stands_for]
    old, source, is_constant = batch.tapes.rows, source[kept], is_constant[kept]
    numbers = np.where(is_constant, 0.0, old.numbers[:, source])
    fixed = np.where(everything.empty, np.nan, everything.lo).take(entries[kept[is_constant]])
    numbers[0, is_constant] = fixed
    heads = number[batch.heads[row[kept]] * lanes + lane[kept]]
    rows = Rows(
        np.where(is_constant, CONSTANT, old.kind[source]),
        depth[kept],
        place[args[:, kept]] - place[kept],
        numbers,
        np.where(is_constant, 0, place[heads] - place[kept]),
    )
    lengths = np.bincount(tape[kept])
    outputs = place[number[batch.outputs[..., None] * lanes + np.arange(lanes)]]
    starts = np.cumsum(lengths) - lengths
    return Tapes(batch.tapes.kinds, rows, lengths, outputs.reshape(len(outputs), -1) - starts)


def _live_entries(
    batch: Batch, bounds: Arithmetic, registers: Any, is_constant: Mask
) -> tuple[Indices, Indices]:
    """The entries that the results need; and for each, the entry that it just copies, or -1."""
    lanes = len(is_constant) // len(batch.source)
    live = np.zeros((len(batch.source), lanes), bool)
    live[batch.outputs] = True
    entries, winners, heads = [], [], batch.heads
    for kind, rows in reversed(batch.groups):
        own = np.flatnonzero(live[rows])
        entries.append(own + rows.start * lanes)
        winners.append(np.full(len(own), -1))
        if kind <= CONSTANT or not len(own):
            continue
        row, lane = np.divmod(entries[-1], lanes)
        args, needed = batch.args[:, row] * lanes + lane, ~is_constant[entries[-1]]
        choice = _choice(batch, bounds, registers, kind, rows, heads)
        if choice is not None:
            choice = np.broadcast_to(choice, live[rows].shape).take(own)
            winner = args[choice, np.arange(len(own))]
            decided = needed & (choice >= 0) & (winner != entries[-1])
            winners[-1] = np.where(decided, winner, -1)
            args = np.where(decided, winner, args)
        live.reshape(-1)[args[:, needed]] = True
    return np.concatenate(entries[::-1]), np.concatenate(winners[::-1])


def _choice(
    batch: Batch, bounds: Arithmetic, registers: Any, kind: int, rows: slice, heads: Indices
) -> Indices | None:
    """Which argument each entry of a group comes to, or -1."""
    name = batch.tapes.kinds[kind].operation.name
    if name != "where" and name not in _LOSES:
        return None
    a, b, *_ = batch.arguments(bounds, registers, kind, rows)
    if name == "where":
        return np.where(a.lo > 0, 1, np.where(a.hi == 0, 2, -1))
    head = registers[heads[rows]]
    return np.where(_LOSES[name](b, head), 0, np.where(_LOSES[name](a, head), 1, -1))


def _distinct(tapes: Tapes) -> tuple[Tapes, Indices]:
    """Each different tape once, told by a 64-bit hash; and where each of the old ones now is."""
    rows, (_, place) = tapes.rows, ranks(tapes.lengths)
    code = place.astype(np.uint64)
    for column in (rows.kind, *rows.args, *rows.numbers):
        code = mixed(code, column)
    codes = np.add.reduceat(code, tapes.starts)
    for column in tapes.outputs:
        codes = mixed(codes, column)
    _, first, same = np.unique(codes, return_index=True, return_inverse=True)
    tape, place = ranks(tapes.lengths[first])
    kept = tapes.starts[first][tape] + place
    rows = Rows(*(column.take(kept, -1) for column in rows))
    return Tapes(tapes.kinds, rows, tapes.lengths[first], tapes.outputs[:, first]), same


def _joined(many: Sequence[Tapes]) -> Tapes:
    rows = Rows(*(np.concatenate(c, -1) for c in zip(*(each.rows for each in many), strict=True)))
    lengths = np.concatenate([each.lengths for each in many])
    return Tapes(many[0].kinds, rows, lengths, np.hstack([each.outputs for each in many]))
