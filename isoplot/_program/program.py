"""A graph laid out as a list of steps, which run one at a time in any arithmetic."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from typing import Any

import numpy as np

from .._graph.intervals.core import Interval, point
from .._graph.node import Node, Traced, in_order
from .._graph.operations import Operation
from .._util.types import AnyFunction, Array, Floats
from .arithmetic import Arithmetic, Bounds, Values

Inputs = Mapping[Hashable, Any]
Step = tuple[Operation, tuple[int, ...], int]  # with the slots of its arguments and its result


class Program:
    """The steps that compute some nodes. Get one from `program`, which remembers recent ones."""

    def __init__(self, roots: Sequence[Node]) -> None:
        nodes = in_order(roots)
        slots = {node: slot for slot, node in enumerate(nodes)}
        self.size = len(nodes)
        self.constants = {slots[node]: node.value for node in nodes if node.value is not None}
        self.inputs = {slots[node]: node.key for node in nodes if node.key is not None}
        self.outputs = [slots[root] for root in roots]
        place = slots.__getitem__
        self.steps: list[Step] = [
            (node.operation, (*map(place, node.args),), slot)
            for slot, node in enumerate(nodes)
            if node.operation
        ]
        counts = Counter([step[0] for step in self.steps])
        inner = (op.body.operations if op.body else [op] for op in counts)
        self.operations: list[Operation] = list(dict.fromkeys(chain.from_iterable(inner)))
        self.cost = sum(operation.cost * count for operation, count in counts.items())
        inside = sum(len(op.body.steps) * count for op, count in counts.items() if op.body)
        self.calls = self.size + inside  # to NumPy, in a run
        self._starts: dict[AnyFunction, list[Any]] = {}  # with the constants filled in

    @cached_property
    def width(self) -> int:
        """The most results that are held at once."""
        freed = Counter(reader for k, reader in enumerate(self._readers) if k not in self.constants)
        return max(accumulate((1 - freed[result] for *_, result in self.steps), initial=0))

    @cached_property
    def _readers(self) -> list[int]:
        """The slot of the last step to read each slot, or -1 for an output."""
        readers = [-1] * self.size
        for _, args, result in self.steps:
            for slot in args:
                readers[slot] = result
        for slot in self.outputs:
            readers[slot] = -1
        return readers

    def run(self, arithmetic: Arithmetic, inputs: Inputs, constants: Array = None) -> list[Any]:
        """The results. One that ignores some inputs isn't broadcast to their shape.

        `constants`, if given, take the place of the graph's own, in order.
        """
        lift = arithmetic.constant
        if constants is None and lift not in self._starts:
            self._starts[lift] = self._filled(map(lift, self.constants.values()))
        slots = self._starts[lift].copy() if constants is None else self._filled(constants)
        for slot, key in self.inputs.items():
            slots[slot] = arithmetic.traced(key.value) if type(key) is Traced else inputs[key]
        fetch, apply, readers = slots.__getitem__, arithmetic.apply, self._readers
        for operation, args, result in self.steps:
            if operation.body:
                slots[result] = applied(arithmetic, operation, [*map(fetch, args)])
            else:
                slots[result] = apply(operation, [*map(fetch, args)])
            for slot in args:
                if readers[slot] == result:
                    slots[slot] = None
        return [slots[slot] for slot in self.outputs]

    def evaluate(self, inputs: Inputs) -> list[Array]:
        with Values() as values:
            return self.run(values, inputs)

    def at(self, *coordinates: Array) -> Floats:
        """The results at some points, as floats along a new first axis."""
        results = self.evaluate(dict(enumerate(coordinates)))
        return np.array(np.broadcast_arrays(*results, *coordinates)[: len(results)], float)

    def bound(self, inputs: Inputs, *, rounded: bool = False) -> list[Interval]:
        """Bounds on the results, given an `Interval` or a number for each input."""
        boxes = {k: v if isinstance(v, Interval) else point(v) for k, v in inputs.items()}
        with Bounds(rounded) as bounds:
            return self.run(bounds, boxes)

    def _filled(self, constants: Iterable[Any]) -> list[Any]:
        slots: list[Any] = [None] * self.size
        for slot, value in zip(self.constants, constants, strict=True):
            slots[slot] = value
        return slots


def applied(arithmetic: Arithmetic, operation: Operation, args: list[Any]) -> Any:
    if operation.body:
        return operation.body.run(arithmetic, dict(enumerate(args)))[0]
    return arithmetic.apply(operation, args)


@lru_cache(maxsize=256)
def program(*roots: Node) -> Program:
    return Program(roots)
