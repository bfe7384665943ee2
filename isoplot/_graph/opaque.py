"""A whole function as one operation. It has no bounds, but is cheap enough to sample directly."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from .._util.arrays import remembering
from .._util.progress import Progress
from .._util.types import Array, Floats
from .intervals.core import Form
from .node import Node, apply, in_order, substitute
from .operations import Operation

# For long formulas that JAX can run: one compiled operation with the same values.
COMPILED: WeakKeyDictionary[Node, Node] = WeakKeyDictionary()

Batched = Callable[[Floats], Floats]  # of points, shaped (coordinates, n)


@dataclass(frozen=True, eq=False)
class Opaque:
    """The NumPy form of such an operation."""

    values: Batched
    precision: float = float(np.finfo(float).eps)
    is_stepped: bool = False  # then its size says nothing of the distance to a zero
    progress: Progress = field(default_factory=partial(Progress, "values"))

    def __call__(self, *args: Array) -> Floats:
        values = _on_arrays(self.values, *args)
        self.progress.advance(values.size)
        return values


def opaque(
    form: Opaque,
    gradient: Batched | None,
    arity: int,
    cost: int,
    total: bool,
    in_jax: Callable[[int | None], Form] | None = None,
) -> Operation:
    """The operation. `in_jax` gives the JAX form of one partial derivative, or of f for None."""
    if gradient is None:
        return Operation("opaque", arity, form, cost=cost, total=total)
    at_once = remembering(partial(_on_arrays, gradient))

    def step(axis: int) -> Operation:
        jax = in_jax(axis) if in_jax else None
        return Operation("partial", arity, lambda *args: at_once(*args)[axis], jax, cost=cost)

    steps = list(map(step, range(arity)))

    def derivatives(_: Node, *args: Node) -> tuple[Node, ...]:
        return tuple(apply(step, *args) for step in steps)

    jax = in_jax(None) if in_jax else None
    return Operation("opaque", arity, form, jax, derivatives=derivatives, cost=cost, total=total)


def compiled(root: Node) -> Node:
    """A formula in which each long part that JAX can run is one compiled operation."""
    known = (node for node in (in_order([root]) if COMPILED else ()) if node in COMPILED)
    return substitute([root], {node: COMPILED[node] for node in known})[0]


def _on_arrays(f: Batched, *args: Array) -> Floats:
    arrays = np.broadcast_arrays(*args)
    result = f(np.array(arrays, float).reshape(len(args), -1))
    return result.reshape(result.shape[:-1] + arrays[0].shape)
