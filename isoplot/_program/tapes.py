"""Many programs at once, batched by operation.

A *tape* is a program as rows of numbers, one row for each step. To run many tapes, their rows are
sorted by depth and operation, so that one NumPy call serves a whole group however long the formula
is. Each tape is run on several *lanes*, which are points or boxes. The results are kept in
*registers*: rows by lanes of floats, intervals, or duals of either.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._graph.intervals.core import Interval
from .._graph.operations import Operation
from .._util.arrays import gathered, weighted_chunks
from .._util.types import Array, Floats, Indices
from .arithmetic import Arithmetic, Dual
from .program import applied

CONSTANT = 3  # a kind of row, or of argument; kinds 0 to 2 are the coordinates
ROW = 4  # a kind of argument

_IN_CACHE = 150_000  # floats, of rows times lanes, that stay in the processor's cache
_LANES = 2 ** np.arange(10)  # the numbers of lanes to choose from
_SAFE_LANES = 32  # for which even the longest tape has room in memory
_SORTING = 20  # the time that a batch takes to lay out a row, beside that of a value in one lane
_ROW_COST = 4  # additions, for fetching a row's arguments and storing its result
Select = Callable[..., Array]


class Kind(NamedTuple):
    operation: Operation
    sources: tuple[int, ...]  # of each argument: a coordinate, `CONSTANT` or `ROW`


class Origins(NamedTuple):
    """What stays the same about a step, in every tape that has a row for it."""

    kinds: list[Any]  # 0 to `CONSTANT`, and then a `Kind` for each sort of step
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
        """The cost of one value from each tape, in additions."""
        steps = [kind.operation.cost if type(kind) is Kind else 0 for kind in self.origins.kinds]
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

    def run(self, arithmetic: Arithmetic, tape: Indices, inputs: list[Any], each: int = 1) -> Any:
        """The result for the items along the inputs' last axis.

        That axis is (each, n) made flat, and the items of a column share one of n tapes.
        """
        item, block_tapes, place = self._in_blocks(tape, each, arithmetic.effort)
        lanes = item.shape[1]
        result = _registers_for(inputs[0], item.shape)
        for part in self.parts(block_tapes, lanes * arithmetic.effort**0.5):
            batch = Batch(self, block_tapes[part])
            arithmetic.begin_batch(item[part])
            registers = batch.run(arithmetic, [_taken(x, item[part]) for x in inputs], lanes)
            result[part] = registers.get(batch.outputs)
        return result.get(place, entries_of)

    def parts(self, tape: Indices, lanes: float, limit: float = 1e7) -> Iterator[slice]:
        """Runs of tapes that stay in the processor's cache, unless calls would be too short.

        None has many more rows times lanes than `limit`.
        """
        most = max(_IN_CACHE, min(10_000 * len(self.groups[1]), limit))
        return weighted_chunks(self.lengths[tape], most / lanes)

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


def concatenated(many: Sequence[Tapes]) -> Tapes:
    lengths = np.concatenate([each.lengths for each in many])
    outputs = np.concatenate([each.outputs for each in many])
    return Tapes(many[0].origins, gathered(each.rows for each in many), lengths, outputs)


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
        self.outputs = position.take(starts + tapes.outputs.take(tape))
        self._order, self._position = order, position
        self.args = self.linked(tapes.rows.args)
        numbers = np.arange(len(tapes.groups[1]), dtype=group.dtype)
        ends = group.take(order).searchsorted(numbers, "right").tolist()
        spans = zip(tapes.groups[1].tolist(), [0, *ends], ends, strict=False)
        self.groups = [(kind, slice(start, end)) for kind, start, end in spans if start < end]

    def linked(self, links: Indices) -> Indices:
        """The row that each refers to, by a column of `Rows`."""
        return self._position.take(self._order + links.take(self.source, axis=-1))

    def run(self, arithmetic: Arithmetic, inputs: Sequence[Any], lanes: int) -> Any:
        registers = _registers_for(inputs[0], (len(self.source), lanes))
        origin = self.tapes.rows.origin.take(self.source)
        for kind, rows in self.groups:
            if kind < CONSTANT:
                registers[rows] = _taken(inputs[kind], self.block[rows], _rows_of)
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
                    args.append(_taken(inputs[source], self.block[rows], _rows_of))
            arithmetic.begin_rows(self.block[rows])
            registers[rows] = applied(arithmetic, operation, args)
        return registers


def _best_lanes(counts: Indices, lengths: Indices, each: int, effort: float) -> int:
    """The cheapest number of lanes: too few leave more rows to sort, and too many stay empty."""
    some = slice(None, None, len(counts) // 300 + 1)
    most = max(_IN_CACHE / 4 * counts.sum() / (counts @ lengths), _SAFE_LANES)
    lanes = _LANES[: _LANES.searchsorted(most / each, "right")]
    rows = np.ceil(counts[some] / lanes[:, None]) @ lengths[some]
    return int(lanes[(rows * (_SORTING + lanes * each * effort)).argmin()])


def _sortable(count: int) -> type:
    """A dtype for so many keys. NumPy sorts 16-bit numbers in linear time."""
    return np.uint16 if count <= 2**16 else np.uint32


def _rows_of(array: Array, rows: Indices) -> Array:
    return array.take(rows, -2)


class _FloatRegisters:
    nought = 0.0

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._array = np.empty(shape)

    def get(self, index: Indices | None, select: Select = _rows_of) -> Array:
        return select(self._array, index)

    def __setitem__(self, rows: slice, values: Array) -> None:
        self._array[..., rows, :] = values


class _IntervalRegisters:
    """Intervals, whose ends one call fetches. A flag stays a scalar while it is the usual one."""

    nought = Interval(np.float64(0), np.float64(0))

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._ends = self._lo, self._hi = np.empty((2, *shape))
        self._continuous: Array = np.True_
        self._empty: Array = np.False_

    def get(self, index: Indices | None, select: Select = _rows_of) -> Interval:
        ends = select(self._ends, index)
        continuous = np.True_ if self._continuous is np.True_ else select(self._continuous, index)
        empty = np.False_ if self._empty is np.False_ else select(self._empty, index)
        return Interval(ends[0], ends[1], continuous, empty)

    def __setitem__(self, rows: slice, bounds: Interval) -> None:
        place = ..., rows, slice(None)
        self._lo[place], self._hi[place], continuous, empty = bounds
        if continuous is not np.True_:
            if not self._continuous.ndim:
                self._continuous = np.ones(self._lo.shape, bool)
            self._continuous[place] = continuous
        if empty is not np.False_:
            if not self._empty.ndim:
                self._empty = np.zeros(self._lo.shape, bool)
            self._empty[place] = empty


class _DualRegisters:
    def __init__(self, like: Dual, shape: tuple[int, ...]) -> None:
        kind = _IntervalRegisters if isinstance(like.value, Interval) else _FloatRegisters
        count = len(like.change.lo if kind is _IntervalRegisters else like.change)
        self._value: Any = kind(shape)
        self._change: Any = kind((count, *shape))

    def get(self, index: Indices | None, select: Select = _rows_of) -> Dual:
        return Dual(self._value.get(index, select), self._change.get(index, select))

    def __setitem__(self, rows: slice, element: Any) -> None:
        dual = element if type(element) is Dual else (element, self._change.nought)
        self._value[rows], self._change[rows] = dual


def _registers_for(like: Any, shape: tuple[int, ...]) -> Any:
    """Room for (rows, lanes) of elements. They are set by slices of rows, and `get` takes any."""
    if type(like) is Dual:
        return _DualRegisters(like, shape)
    return _IntervalRegisters(shape) if isinstance(like, Interval) else _FloatRegisters(shape)


def entries_of(array: Array, entries: Indices | None) -> Array:
    """Some entries of an array, by their flat places in (rows, lanes); or all of them."""
    flat = array.reshape(*array.shape[:-2], -1)
    return flat if entries is None else flat.take(entries, -1)


def _taken(element: Any, index: Indices, take: Select = np.take) -> Any:
    """Some items of an input. A dual's change is the same for all, and has no items."""
    if type(element) is Dual:
        return Dual(_taken(element.value, index, take), element.change)
    if isinstance(element, Interval):
        return Interval(take(element.lo, index), take(element.hi, index))
    return take(element, index)
