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
from .._types import Floats, Indices
from .arithmetic import Arithmetic
from .duals import Dual
from .program import Program

CONSTANT = 3  # a kind of row; kinds 0 to 2 are the coordinates

_IN_CACHE = 400_000  # floats, of rows times lanes
_MOST_LANES = 512


class Kind(NamedTuple):
    operation: Operation
    immediate: tuple[bool, ...]  # which arguments are numbers held in the row itself


class Rows(NamedTuple):
    """Rows refer to others by the difference of their places, which holds in any copy of a tape."""

    kind: Indices
    depth: Indices
    args: Indices  # (arguments, n)
    numbers: Floats  # (arguments, n)
    head: Indices  # the top of the sum, `min` or `max` that the row is a link of


class Tapes:
    def __init__(self, kinds: list[Any], rows: Rows, lengths: Indices, outputs: Indices) -> None:
        self.kinds, self.rows, self.lengths, self.outputs = kinds, rows, lengths, outputs
        self.starts = np.cumsum(lengths) - lengths

    @cached_property
    def groups(self) -> tuple[Indices, Indices]:
        """Each row's group, and each group's kind."""
        codes, group = np.unique(
            self.rows.depth * len(self.kinds) + self.rows.kind, return_inverse=True
        )
        return group.astype(_sortable(len(codes))), codes % len(self.kinds)

    def run(self, arithmetic: Arithmetic, tape: Indices, inputs: Sequence[Any]) -> list[Any]:
        """The results for n items, each with its own tape. The items are the inputs' last axis."""
        order = np.argsort(tape.astype(_sortable(len(self.lengths))), kind="stable")
        counts = np.bincount(tape)
        lanes = int(np.clip(len(tape) / np.count_nonzero(counts) / 3, 1, _MOST_LANES))
        blocks = -(-counts // lanes)
        padding = (np.cumsum(blocks) - blocks) * lanes - (np.cumsum(counts) - counts)
        place = np.empty_like(order)
        place[order] = np.repeat(padding, counts) + np.arange(len(tape))
        item = np.zeros(blocks.sum() * lanes, np.intp)
        item[place] = np.arange(len(tape))
        item, block_tapes = item.reshape(-1, lanes), np.repeat(np.arange(len(blocks)), blocks)
        results = [Registers(inputs[0], item.shape) for _ in self.outputs]
        for part in self.parts(block_tapes, lanes * arithmetic.effort**0.5):
            batch = Batch(self, block_tapes[part])
            registers = batch.run(arithmetic, [taken(x, item[part], -1) for x in inputs], lanes)
            for result, rows in zip(results, batch.outputs, strict=True):
                result[part] = registers[rows]
        return [result.flat(place) for result in results]

    def parts(self, tape: Indices, lanes: float) -> Iterator[slice]:
        """Runs of tapes that stay in the processor's cache, unless that would make calls too short."""
        most = max(_IN_CACHE, 4000 * min(len(self.groups[1]), 1000))
        return weighed_chunks(self.lengths[tape], most / lanes)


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
        self.args = position[order + tapes.rows.args.take(self.source, axis=1)]
        self.outputs = position[np.cumsum(lengths) - lengths + tapes.outputs[:, tape]]
        self._order, self._position = order, position
        counts = np.bincount(group)
        used, ends = np.flatnonzero(counts), np.cumsum(counts)
        spans = map(slice, (ends - counts)[used].tolist(), ends[used].tolist())
        self.groups = list(zip(tapes.groups[1][used].tolist(), spans, strict=True))

    @property
    def heads(self) -> Indices:
        return self._position[self._order + self.tapes.rows.head[self.source]]

    def run(self, arithmetic: Arithmetic, inputs: Sequence[Any], lanes: int) -> "Registers":
        registers = Registers(inputs[0], (len(self.source), lanes))
        for kind, rows in self.groups:
            if kind < CONSTANT:
                registers[rows] = taken(inputs[kind], self.block[rows], -2)
            elif kind == CONSTANT:
                registers[rows] = self._number(arithmetic, 0, rows)
            else:
                args = self.arguments(arithmetic, registers, kind, rows)
                registers[rows] = arithmetic.apply(self.tapes.kinds[kind].operation, args)
        return registers

    def arguments(self, arithmetic: Arithmetic, registers: Any, kind: int, rows: slice) -> Any:
        return [
            self._number(arithmetic, k, rows) if is_immediate else registers[self.args[k, rows]]
            for k, is_immediate in enumerate(self.tapes.kinds[kind].immediate)
        ]

    def _number(self, arithmetic: Arithmetic, k: int, rows: slice) -> Any:
        return arithmetic.constant(self.tapes.rows.numbers[k].take(self.source[rows])[:, None])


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
            self._array = np.empty(self._shape)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, slice):
            return self._mapped(lambda array: array[..., rows, :])
        return self._mapped(lambda array: array.take(rows, axis=-2))

    def __setitem__(self, rows: slice, element: Any) -> None:
        if self._type is Dual and type(element) is not Dual:
            element = element, (0.0, 0.0) if isinstance(element, tuple) else 0.0
        if self._parts:
            for part, value in zip(self._parts, element, strict=False):
                part[rows] = value
        elif element is not self._array:
            if not self._array.ndim:
                self._array = np.full(self._shape, self._array)
            self._array[..., rows, :] = element

    def flat(self, index: Indices) -> Any:
        return self._mapped(lambda array: array.reshape(*array.shape[:-2], -1).take(index, -1))

    def _mapped(self, f: Callable[[Any], Any]) -> Any:
        if self._parts:
            return self._type(*[part._mapped(f) for part in self._parts])
        return f(self._array) if self._array.ndim else self._array


def taken(element: Any, index: Indices, axis: int) -> Any:
    """Some items of an input. A dual's change is the same for all, and has no items."""
    if type(element) is Dual:
        return Dual(taken(element.value, index, axis), element.change)
    if isinstance(element, tuple):
        return element._replace(lo=element.lo.take(index, axis), hi=element.hi.take(index, axis))  # type: ignore[attr-defined]
    return element.take(index, axis)


def tape_of(steps: Program) -> Tapes:
    """A whole program as one tape."""
    width = max(operation.arity for operation in steps.operations)
    numbers = {slot: float(value) for slot, value in steps.constants.items()}
    kinds: dict[Any, int] = {kind: kind for kind in range(CONSTANT + 1)}
    table = np.zeros((2 + width, steps.size), np.int64)
    held = np.zeros((width, steps.size))
    table[0], held[0, list(numbers)] = CONSTANT, list(numbers.values())
    table[0, list(steps.inputs)] = list(steps.inputs.values())
    depths, records = [0] * steps.size, []
    for operation, args, result, _ in steps.steps:
        kind = kinds.setdefault(Kind(operation, tuple([a in numbers for a in args])), len(kinds))
        depths[result] = 1 + max([depths[a] for a in args])
        records.append((result, kind, *args, *[result] * (width - len(args))))
    results, step_kinds, *columns = np.transpose(records)
    table[0, results] = step_kinds
    is_number = table[0] == CONSTANT
    held[:, results] = held[0, columns]
    kept = ~is_number
    kept[steps.outputs] = True
    place = np.cumsum(kept) - 1
    table[1] = depths
    table[2:, results] = np.where(is_number[columns], 0, place[columns] - place[results])
    heads = place[_heads(steps)] - place
    rows = Rows(table[0, kept], table[1, kept], table[2:, kept], held[:, kept], heads[kept])
    return Tapes(list(kinds), rows, np.array([kept.sum()]), place[steps.outputs][:, None])


def _heads(steps: Program) -> list[int]:
    uses = np.bincount(
        [*steps.outputs, *(arg for step in steps.steps for arg in step.args)]
    ).tolist()
    operations = {step.result: step.operation for step in steps.steps}
    heads = list(range(steps.size))
    for operation, args, result, _ in reversed(steps.steps):
        for arg in args:
            if uses[arg] == 1 and operations.get(arg) is operation:
                heads[arg] = heads[result]
    return heads


def _sortable(count: int) -> type:
    """NumPy sorts 16-bit numbers in linear time."""
    return np.uint16 if count <= 2**16 else np.uint32
