"""Nodes at a user's coordinates, which may belong to the trace of another function."""

from functools import partial

import numpy as np

from .._gradient.autodiff import partials
from .._gradient.transformable import Transformable
from .._graph.functions import call
from .._graph.node import COORDINATES, Node, apply
from .._graph.operations import Operation
from .._program.arithmetic import Nodes
from .._program.program import program
from .._read.numpy.symbol import Symbol, tensor_of
from .._read.tensors import each
from .._util.arrays import chunks
from .._util.lazy import is_tracer, jnp
from .._util.types import Array, Floats, Vectors
from .function import Function, Method
from .view import View

_BATCH = 32_768  # points, which stay in the processor's cache


def is_traced(nodes: list[Node], coordinates: Vectors) -> bool:
    """Whether some nodes, at some coordinates, have no plain numbers for values."""
    is_open = any(isinstance(x, Symbol) or is_tracer(x) for x in coordinates)
    return is_open or any(node.is_traced for node in nodes)


def evaluated(nodes: list[Node], coordinates: Vectors) -> list[Array]:
    """The nodes' values: as symbols within a trace of NumPy code, by JAX within one of its own."""
    if any(isinstance(x, Symbol) for x in coordinates):
        return [Symbol(each(partial(_at, node), *map(tensor_of, coordinates))) for node in nodes]
    if is_traced(nodes, coordinates):
        inputs = [jnp.asarray(x, float) for x in coordinates]
        parts = program(*nodes).run(Transformable(), dict(enumerate(inputs)))
        return jnp.broadcast_arrays(*parts, *inputs)[: len(nodes)]
    arrays = as_arrays(coordinates)
    points, values = (
        np.array(arrays).reshape(len(arrays), -1),
        np.empty((len(nodes), arrays[0].size)),
    )
    for part in chunks(points.shape[1], _BATCH):
        values[:, part] = program(*nodes).at(*points[:, part])
    return [row.reshape(arrays[0].shape) for row in values]


def as_arrays(coordinates: Vectors) -> list[Floats]:
    return list(np.broadcast_arrays(*(np.asarray(x, dtype=float) for x in coordinates)))


def _at(node: Node, *point: Node) -> Node:
    numbers = (call("positive", x) for x in point)
    return program(node).run(Nodes(), dict(enumerate(numbers)))[0]


def gradient_nodes(f: Function, dimensions: int) -> list[Node]:
    """The partial derivatives of a function that has no view, as nodes."""
    point = COORDINATES[:dimensions]

    def slope(axis: int, *coordinates: Array) -> Floats:
        return f.value_and_gradient(as_arrays(coordinates))[1][axis]

    if isinstance(f.method, tuple):
        return list(f.method)
    if f.method in ("auto", "autodiff") and f.is_differentiable:
        return partials(f.program, Nodes(), point)[1]
    slopes = (partial(slope, axis) for axis in range(dimensions))
    return [apply(Operation("differences", dimensions, form), *point) for form in slopes]


class TracedFunction:
    """The values and the gradient of a node that holds JAX tracers, as `Function` gives them."""

    def __init__(self, node: Node, view: View, method: Method = "auto") -> None:
        self._f, self._view = Function(node, None, method=method), view

    def values(self, points: Vectors) -> Array:
        return evaluated([self._f.node], self._view.to_data(points))[0]

    def value_and_gradient(self, points: Vectors) -> tuple[Array, list[Array]]:
        nodes = [self._f.node, *gradient_nodes(self._f, len(points))]
        value, *parts = evaluated(nodes, self._view.to_data(points))
        return value, list(map(jnp.multiply, parts, self._view.pitch(points)))
