"""Many programs at once, batched by operation.

A *tape* is a program as rows of numbers, one row for each step. To run many tapes, their rows are
sorted by depth and operation, so that one NumPy call serves a whole group however long the formula
is. Each tape is run on several *lanes*, which are points or boxes.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._graph.operations import Operation
from .._util.arrays import weighed_chunks
from .._util.types import Floats, Indices
from .arithmetic import Arithmetic
from .program import applied
from .registers import entries_of, registers_for, rows_of, taken

CONSTANT = 3  # a kind of row, or of argument; kinds 0 to 2 are the coordinates
ROW = 4  # a kind of argument

_IN_CACHE = 150_000  # floats, of rows times lanes
_LANES = 2 ** np.arange(10)
_SAFE_LANES = 32  # for which even the longest tape has room in memory
_SORTING = 20  # the time that a batch takes to lay out a row, beside that of a value in one lane
_ROW_COST = 4  # additions, for fetching a row's arguments and storing its result


class Kind(NamedTuple):
    operation: Operation
    sources: tuple[int, ...]  # of each argument: a coordinate, `CONSTANT` or `ROW`


class Origins(NamedTuple):
    """What stays the same about a step, in every tape that has a row for it."""

    kinds: list[Any]
    kind: Indices
    numbers: Floats  # (constant arguments, n)
    low: Floats  # the range in which its value has to be exact
    high: Floats
    scale: Floats  # for a link of a sum, the least size at which the whole sum has to be


class Rows(NamedTuple):
    """Rows refer to others by the difference of their places, which holds in any copy of a tape."""

    origin: Indices  # or -1, for a step that has become a constant
    depth: Indices
    args: Indices  # (arguments, n)
    head: Indices  # the top of the sum, `min` or `max` that the row is a link of
    value: Floats  # a constant's


class Tapes:
    def __init__(self, origins: Origins, rows: Rows, lengths: Indices, outputs: Indices) -> None:
        self.origins, self.rows, self.lengths, self.outputs = origins, rows, lengths, outputs
        self.starts = np.cumsum(lengths) - lengths

    @cached_property
    def kind(self) -> Indices:
        return np.append(self.origins.kind, CONSTANT).astype(np.int32)[self.rows.origin]

    @cached_property
    def costs(self) -> Floats:
        """Of one value from each tape, in additions."""
        steps = [0] * (CONSTANT + 1) + [
            k.operation.cost for k in self.origins.kinds[CONSTANT + 1 :]
        ]
        return np.add.reduceat(np.add(steps, _ROW_COST)[self.kind], self.starts)

    @cached_property
    def groups(self) -> tuple[Indices, Indices]:
        """Each row's group, and each group's kind."""
        count = len(self.origins.kinds)
        codes = self.rows.depth * np.int64(count) + self.kind
        used = np.flatnonzero(np.bincount(codes))
        group = np.zeros(used[-1] + 1, _sortable(len(used)))
        group[used] = np.arange(len(used))
        return group[codes], used % count

    def run(
        self, arithmetic: Arithmetic, tape: Indices, inputs: Sequence[Any], each: int = 1
    ) -> list[Any]:
        """The results for the items along the inputs' last axis.

        That axis is (each, n) made flat, and the items of a column share one of n tapes.
        """
        item, block_tapes, place = self._in_blocks(tape, each, arithmetic.effort)
        lanes = item.shape[1]
        results = [registers_for(inputs[0], item.shape) for _ in self.outputs]
        for part in self.parts(block_tapes, lanes * arithmetic.effort**0.5):
            batch = Batch(self, block_tapes[part])
            arithmetic.begin_batch(item[part])
            registers = batch.run(arithmetic, [taken(x, item[part]) for x in inputs], lanes)
            for result, rows in zip(results, batch.outputs, strict=True):
                result[part] = registers.get(rows)
        return [result.get(place, entries_of) for result in results]

    def parts(self, tape: Indices, lanes: float, limit: float = 1e7) -> Iterator[slice]:
        """Runs of tapes that stay in the processor's cache, unless calls would be too short.

        None has many more rows times lanes than `limit`.
        """
        most = max(_IN_CACHE, min(10_000 * len(self.groups[1]), limit))
        return weighed_chunks(self.lengths[tape], most / lanes)

    def _in_blocks(
        self, tape: Indices, each: int, effort: float
    ) -> tuple[Indices, Indices, Indices]:
        """The items as (blocks, lanes), each block's tape, and each item's flat place."""
        if each > _SAFE_LANES:
            tape, each = np.tile(tape, each), 1
        counts = np.bincount(tape)
        order = tape.astype(_sortable(len(counts))).argsort(kind="stable")
        used = (counts > 0).nonzero()[0]
        counts = counts.take(used)
        lanes = _best_lanes(counts, self.lengths.take(used), each, effort)
        blocks = (counts + (lanes - 1)) // lanes
        spare = blocks * lanes - counts
        slots = (spare.cumsum() - spare).repeat(counts) + np.arange(len(tape))
        item, place = np.zeros(blocks.sum() * lanes, np.intp), np.empty_like(order)
        item[slots], place[order] = order, slots
        if each > 1:
            copies = np.arange(each)[:, None]
            item = item.reshape(-1, 1, lanes) + copies * len(tape)
            place = (place + place // lanes * (lanes * (each - 1)) + copies * lanes).ravel()
        return item.reshape(-1, each * lanes), used.repeat(blocks), place


class Batch:
    """Copies of some tapes, with the rows of each group side by side."""

    def __init__(self, tapes: Tapes, tape: Indices) -> None:
        lengths = tapes.lengths.take(tape)
        starts, own = lengths.cumsum() - lengths, np.arange(lengths.sum())
        block = np.arange(len(tape)).repeat(lengths)
        source = (tapes.starts.take(tape) - starts).take(block) + own
        group = tapes.groups[0].take(source)
        order, position = group.argsort(kind="stable"), np.empty_like(own)
        position[order] = own
        self.tapes, self.block, self.source = tapes, block.take(order), source.take(order)
        self.outputs = position.take(starts + tapes.outputs.take(tape, axis=1))
        self._order, self._position = order, position
        self.args = self.linked(tapes.rows.args)
        ends = (
            group.take(order)
            .searchsorted(np.arange(len(tapes.groups[1]), dtype=group.dtype), "right")
            .tolist()
        )
        spans = zip(tapes.groups[1].tolist(), [0, *ends], ends, strict=False)
        self.groups = [(kind, slice(start, end)) for kind, start, end in spans if start < end]

    def linked(self, links: Indices) -> Indices:
        """The row that each refers to, by a column of `Rows`."""
        return self._position.take(self._order + links.take(self.source, axis=-1))

    def run(self, arithmetic: Arithmetic, inputs: Sequence[Any], lanes: int) -> Any:
        registers = registers_for(inputs[0], (len(self.source), lanes))
        origin = self.tapes.rows.origin.take(self.source)
        for kind, rows in self.groups:
            if kind < CONSTANT:
                registers[rows] = taken(inputs[kind], self.block[rows], rows_of)
                continue
            if kind == CONSTANT:
                values = self.tapes.rows.value.take(self.source[rows])
                registers[rows] = arithmetic.constant(values[:, None])
                continue
            operation, sources = self.tapes.origins.kinds[kind]
            args, links, numbers = [], 0, 0
            for source in sources:
                if source == ROW:
                    args.append(registers.get(self.args[links, rows]))
                    links += 1
                elif source == CONSTANT:
                    values = self.tapes.origins.numbers[numbers].take(origin[rows])
                    args.append(arithmetic.constant(values[:, None]))
                    numbers += 1
                else:
                    args.append(taken(inputs[source], self.block[rows], rows_of))
            arithmetic.begin_rows(self.block[rows])
            registers[rows] = applied(arithmetic, operation, args)
        return registers


def _best_lanes(counts: Indices, lengths: Indices, each: int, effort: float) -> int:
    """Too few lanes leave more rows to sort, and too many are left empty."""
    some = slice(None, None, len(counts) // 300 + 1)
    most = max(_IN_CACHE / 4 * counts.sum() / (counts @ lengths), _SAFE_LANES)
    lanes = _LANES[: _LANES.searchsorted(most / each, "right")]
    rows = np.ceil(counts[some] / lanes[:, None]) @ lengths[some]
    return int(lanes[(rows * (_SORTING + lanes * each * effort)).argmin()])


def _sortable(count: int) -> type:
    """NumPy sorts 16-bit numbers in linear time."""
    return np.uint16 if count <= 2**16 else np.uint32
