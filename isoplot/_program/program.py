"""A graph laid out as a list of steps, to run on NumPy arrays, JAX arrays or intervals."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._graph.intervals.core import Interval, point, rounded_outward, unbounded, without_nan
from .._graph.node import Node, in_order
from .._graph.operations import Operation
from .._types import Array

Inputs = Mapping[Hashable, Any]

SIDES = 4  # `Program.bound` can follow either side of the first two leaps that it meets

# Roughly how many additions the slower operations are worth.
_COSTS = {
    **dict.fromkeys(("sin", "cos", "tan", "hypot", "divide", "log", "exp", "erf"), 2),
    **dict.fromkeys(("arctan2", "power", "remainder", "gammaln", "digamma"), 8),
    **dict.fromkeys(("gamma", "jv", "yv", "iv", "kv"), 20),
}


class _Step(NamedTuple):
    operation: Operation
    args: tuple[int, ...]
    result: int
    spent: list[int]  # slots that no later step reads


class Program:
    """The steps that compute some nodes. Get one from `program`, which remembers recent ones."""

    def __init__(self, roots: Sequence[Node]) -> None:
        nodes = in_order(roots)
        slots = {node: slot for slot, node in enumerate(nodes)}
        self._constants = [node.value for node in nodes]
        self._constant_bounds = [_constant_bounds(node.value) for node in nodes]
        self._inputs = [(slots[node], node.key) for node in nodes if node.key is not None]
        self._outputs = [slots[root] for root in roots]
        self._steps = [
            _Step(node.operation, tuple(slots[arg] for arg in node.args), slots[node], [])
            for node in nodes
            if node.operation
        ]
        last_readers = {slot: step for step in self._steps for slot in step.args}
        for slot in last_readers.keys() - self._outputs:
            last_readers[slot].spent.append(slot)
        self.cost = sum(_cost(step.operation) for step in self._steps)
        self.has_bounds = all(step.operation.bounds for step in self._steps)
        self.has_gaps = any(step.operation.gap for step in self._steps)
        self.is_total = all(step.operation.total for step in self._steps)
        self.is_native_jax = all(step.operation.jax for step in self._steps)

    def evaluate(self, inputs: Inputs) -> list[Array]:
        """The values, by NumPy. One that ignores some inputs isn't broadcast to their shape."""
        with np.errstate(all="ignore"):
            return self._run(self._constants, inputs, lambda op, args: op.numpy(*args))

    def emit(self, inputs: Inputs) -> list[Any]:
        """The values as JAX expressions. Constants are weakly typed, so float32 stays float32."""
        constants = [None if value is None else value.item() for value in self._constants]
        return self._run(constants, inputs, _emit_step)

    def bound(
        self, inputs: Inputs, *, rounded: bool = False, side: Array | None = None
    ) -> list[Interval]:
        """Bounds on the values, given an `Interval` or a number for each input.

        `rounded` widens each step by its rounding error. `side`, a whole number below `SIDES`
        for each box, picks one side of each leap: the sides together hold every value, and
        their `whole` flags mean nothing.
        """
        chooser = None if side is None else _SideChooser(side)

        def step(operation: Operation, args: list[Interval]) -> Interval:
            result = _bound_step(operation, args)
            if chooser and operation.gap:
                result = chooser.choose(operation, result, args)
            if rounded and not operation.exact and np.ndim(result.lo):
                return rounded_outward(result)
            return result

        boxes = {k: v if isinstance(v, Interval) else point(v) for k, v in inputs.items()}
        with np.errstate(all="ignore", invalid="raise"):
            return self._run(self._constant_bounds, boxes, step)

    def _run(
        self, constants: list[Any], inputs: Inputs, step: Callable[[Operation, list[Any]], Any]
    ) -> list[Any]:
        slots = constants.copy()
        for slot, key in self._inputs:
            slots[slot] = inputs[key]
        for operation, args, result, spent in self._steps:
            slots[result] = step(operation, [slots[arg] for arg in args])
            for slot in spent:
                slots[slot] = None
        return [slots[slot] for slot in self._outputs]


@lru_cache(maxsize=128)
def program(*roots: Node) -> Program:
    return Program(roots)


def _cost(operation: Operation) -> int:
    if operation.body is not None:
        return program(operation.body).cost // 4  # its bounds need only its value
    return _COSTS.get(operation.name, operation.cost)


def _constant_bounds(value: Any) -> Interval | None:
    if value is None:
        return None
    return unbounded()._replace(empty=np.True_) if np.isnan(value) else point(np.float64(value))


def _bound_step(operation: Operation, args: list[Interval]) -> Interval:
    rule = operation.bounds or unbounded
    try:
        result = rule(*args)
    except FloatingPointError:
        # Letting the processor report a NaN is much cheaper than looking for one at each step.
        with np.errstate(invalid="ignore"):
            result = without_nan(rule(*args))
    if operation.selective:
        return result
    for arg in args:
        if arg.whole is not np.True_:
            result = Interval(
                result.lo, result.hi, result.whole & arg.whole, result.empty | arg.empty
            )
    return result


class _SideChooser:
    """Spends one bit of each box's side number on each leap that the box meets."""

    def __init__(self, side: Array) -> None:
        self._bits = np.int8(side + SIDES)  # the leading bit marks where the choices run out

    def choose(self, operation: Operation, result: Interval, args: list[Interval]) -> Interval:
        assert operation.gap
        with np.errstate(invalid="ignore"):
            below, above = operation.gap(result, *args)
            leaps = (below < above) & (self._bits > 1)
        upper = self._bits & 1 == 1
        self._bits = self._bits >> leaps
        lo = np.where(leaps & upper, above, result.lo)
        hi = np.where(leaps & ~upper, below, result.hi)
        return Interval(lo, hi, result.whole, result.empty)


def _emit_step(operation: Operation, args: list[Any]) -> Any:
    import jax
    import jax.numpy as jnp

    if operation.jax:
        return operation.jax(*args)
    arrays = jnp.broadcast_arrays(*args)
    dtype = jnp.result_type(*arrays, 0.0)

    def on_host(*values: Any) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(operation.numpy(*(np.asarray(v, float) for v in values)), dtype)

    result = jax.ShapeDtypeStruct(arrays[0].shape, dtype)
    return jax.pure_callback(on_host, result, *arrays, vmap_method="broadcast_all")
