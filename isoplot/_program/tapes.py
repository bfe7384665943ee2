"""Many programs at once, batched by operation.

A *tape* is a program as rows of numbers, one row for each step. To run many tapes, their rows are
sorted by depth and operation, so that one NumPy call serves a whole group however long the formula
is. Each tape is run on several *lanes*, which are points or boxes.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._arrays import ranks, weighed_chunks
from .._graph.operations import Operation
from .._types import Array, Floats, Indices
from .arithmetic import Arithmetic
from .duals import Dual
from .program import applied

CONSTANT = 3  # a kind of row; kinds 0 to 2 are the coordinates

_IN_CACHE = 150_000  # floats, of rows times lanes
_MOST_LANES = 512
_FEW_LANES = 12  # with fewer, NumPy's inner loop had better run along the rows
_ROW_COST = 4  # additions, for fetching a row's arguments and storing its result


class Kind(NamedTuple):
    operation: Operation
    immediate: tuple[bool, ...]  # which arguments are numbers, and not other rows


class Origins(NamedTuple):
    """What stays the same about a step, in every tape that has a row for it."""

    kinds: list[Any]
    kind: Indices
    numbers: Floats  # (immediate arguments, n)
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
        return np.append(self.origins.kind, CONSTANT)[self.rows.origin]

    @cached_property
    def costs(self) -> Floats:
        """Of one value from each tape, in additions."""
        steps = [0] * (CONSTANT + 1) + [k.operation.cost for k in self.origins.kinds[CONSTANT + 1 :]]
        return np.add.reduceat(np.add(steps, _ROW_COST)[self.kind], self.starts)

    @cached_property
    def groups(self) -> tuple[Indices, Indices]:
        """Each row's group, and each group's kind."""
        count = len(self.origins.kinds)
        codes = self.rows.depth * count + self.kind
        used = np.flatnonzero(np.bincount(codes))
        group = np.zeros(used[-1] + 1, _sortable(len(used)))
        group[used] = np.arange(len(used))
        return group[codes], used % count

    def run(self, arithmetic: Arithmetic, tape: Indices, inputs: Sequence[Any]) -> list[Any]:
        """The results for n items, each with its own tape. The items are the inputs' last axis."""
        item, block_tapes, place = self._in_blocks(tape)
        lanes = item.shape[1]
        results = [Registers(inputs[0], item.shape) for _ in self.outputs]
        for part in self.parts(block_tapes, lanes * arithmetic.effort**0.5):
            batch = Batch(self, block_tapes[part])
            registers = batch.run(arithmetic, [taken(x, item[part]) for x in inputs], lanes)
            for result, rows in zip(results, batch.outputs, strict=True):
                result[part] = registers[rows]
        return [result.flat(place) for result in results]

    def parts(self, tape: Indices, lanes: float) -> Iterator[slice]:
        """Runs of tapes that stay in the processor's cache, unless calls would then be too short."""
        most = max(_IN_CACHE, 4000 * min(len(self.groups[1]), 1000))
        return weighed_chunks(self.lengths[tape], most / lanes)

    def _in_blocks(self, tape: Indices) -> tuple[Indices, Indices, Indices]:
        """The items as (blocks, lanes), each block's tape, and each item's flat place."""
        counts = np.bincount(tape)
        lanes = int(np.clip(len(tape) / np.count_nonzero(counts) / 2, 1, _MOST_LANES))
        order = np.argsort(tape.astype(_sortable(len(counts))), kind="stable")
        blocks = -(-counts // lanes)
        padding = (np.cumsum(blocks) - blocks) * lanes - (np.cumsum(counts) - counts)
        place = np.empty_like(order)
        place[order] = np.repeat(padding, counts) + np.arange(len(tape))
        item = np.zeros(blocks.sum() * lanes, np.intp)
        item[place] = np.arange(len(tape))
        return item.reshape(-1, lanes), np.repeat(np.arange(len(blocks)), blocks), place


class Batch:
    """Copies of some tapes, with the rows of each group side by side."""

    def __init__(self, tapes: Tapes, tape: Indices) -> None:
        lengths = tapes.lengths[tape]
        block, place = ranks(lengths)
        source = tapes.starts[tape][block] + place
        group = tapes.groups[0][source]
        order = np.argsort(group, kind="stable")
        position = np.empty_like(order)
        position[order] = np.arange(len(order))
        self.tapes, self.block, self.source = tapes, block[order], source[order]
        self.outputs = position[np.cumsum(lengths) - lengths + tapes.outputs[:, tape]]
        self._order, self._position = order, position
        counts = np.bincount(group)
        used, ends = np.flatnonzero(counts), np.cumsum(counts)
        spans = map(slice, (ends - counts)[used].tolist(), ends[used].tolist())
        self.groups = list(zip(tapes.groups[1][used].tolist(), spans, strict=True))

    def linked(self, links: Indices, rows: Any) -> Indices:
        """The rows that some rows refer to, by a column of `Rows`."""
        return self._position[self._order[rows] + links[self.source[rows]]]

    def run(self, arithmetic: Arithmetic, inputs: Sequence[Any], lanes: int) -> "Registers":
        registers = Registers(inputs[0], (len(self.source), lanes))
        for kind, rows in self.groups:
            if kind < CONSTANT:
                registers[rows] = taken(inputs[kind], self.block[rows], _rows_of)
            elif kind == CONSTANT:
                values = self.tapes.rows.value[self.source[rows]]
                registers[rows] = arithmetic.constant(values[:, None])
            else:
                registers[rows] = self._result(arithmetic, registers, kind, rows)
        return registers

    def _result(self, arithmetic: Arithmetic, registers: Any, kind: int, rows: slice) -> Any:
        operation, immediate = self.tapes.origins.kinds[kind]
        origin = self.tapes.rows.origin[self.source[rows]] if True in immediate else None
        links, numbers = iter(self.tapes.rows.args), iter(self.tapes.origins.numbers)
        args = [
            arithmetic.constant(next(numbers)[origin][:, None])
            if is_number
            else registers[self.linked(next(links), rows)]
            for is_number in immediate
        ]
        return applied(arithmetic, operation, args)


class Registers:
    """Room for rows by lanes of whatever `like` is: floats, intervals, or duals of either."""

    def __init__(self, like: Any, shape: tuple[int, ...], *, leading: tuple[int, ...] = ()) -> None:
        self._type, self._shape = type(like), (*leading, *shape)
        self._parts: list[Registers] = []
        self._array: Any = like  # an interval's flag stays a scalar while it is the usual one
        if isinstance(like, Dual):
            directions = np.shape(like.change[0] if isinstance(like.change, tuple) else like.change)
            changes = Registers(like.change, shape, leading=directions[:1])
            self._parts = [Registers(like.value, shape), changes]
        elif isinstance(like, tuple):
            self._parts = [Registers(part, shape, leading=leading) for part in like]
        elif not isinstance(like, np.bool_):
            self._array = _empty(self._shape, float)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, slice):
            return self._mapped(lambda array: array[..., rows, :])
        return self._mapped(lambda array: _rows_of(array, rows))

    def __setitem__(self, rows: slice, element: Any) -> None:
        if self._type is Dual and type(element) is not Dual:
            element = element, (0.0, 0.0) if isinstance(element, tuple) else 0.0
        if self._parts:
            for part, value in zip(self._parts, element, strict=False):
                part[rows] = value
        elif element is not self._array:
            if not self._array.ndim:
                usual, self._array = self._array, _empty(self._shape, bool)
                self._array.fill(usual)
            self._array[..., rows, :] = element

    def flat(self, index: Indices) -> Any:
        return self._mapped(lambda array: array.reshape(*array.shape[:-2], -1).take(index, -1))

    def _mapped(self, f: Callable[[Any], Any]) -> Any:
        if self._parts:
            return self._type(*[part._mapped(f) for part in self._parts])
        return f(self._array) if self._array.ndim else self._array


def _empty(shape: tuple[int, ...], dtype: type) -> Array:
    *leading, rows, lanes = shape
    if lanes >= _FEW_LANES:
        return np.empty(shape, dtype)
    return np.empty((*leading, lanes, rows), dtype).swapaxes(-1, -2)


def _rows_of(array: Array, rows: Indices) -> Array:
    if array.shape[-1] >= _FEW_LANES:
        return array.take(rows, -2)
    return array.swapaxes(-1, -2).take(rows, -1).swapaxes(-1, -2)


def taken(element: Any, index: Indices, take: Callable[..., Array] = np.take) -> Any:
    """Some items of an input. A dual's change is the same for all, and has no items."""
    if type(element) is Dual:
        return Dual(taken(element.value, index, take), element.change)
    if isinstance(element, tuple):
        return type(element)(take(element[0], index), take(element[1], index))  # type: ignore[call-arg]
    return take(element, index)


def _sortable(count: int) -> type:
    """NumPy sorts 16-bit numbers in linear time."""
    return np.uint16 if count <= 2**16 else np.uint32
