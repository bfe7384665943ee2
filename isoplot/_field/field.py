"""The public door to f and its gradient."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._gradient.autodiff import partials
from .._gradient.distance import distance_estimate
from .._graph.functions import call
from .._graph.node import COORDINATES, Node, apply
from .._graph.operations import Operation
from .._program.arithmetic import Jax, Nodes
from .._program.program import program
from .._read.callables import TRIAL_POINTS, UserFunction
from .._read.jax.scope import is_tracer
from .._read.numpy.symbol import Symbol, tensor_of
from .._read.tensors import each
from .._util.arrays import chunks, quietly, unit
from .._util.types import Params
from .drawing import in_the_plane
from .formula import Formula, Gradient, Variables, read
from .function import Function

_BATCH = 32_768  # points, which stay in the processor's cache


class Field:
    """A function of two or three coordinates, with its gradient.

    A field reads `f` once, so passing it in place of `f` saves that work at every later call.
    Its methods take coordinates in data units that broadcast together, return NumPy arrays
    with vectors along the last axis, and may also be used inside another f.

    Args:
        f: A callable of (x), (x, y) or (x, y, z); an equation as text; a SymPy expression or
            relation; an `isoplot.sdf` shape; or another field. The value of an explicit f(x)
            is y - f(x); of `a = b` and `a < b`, a - b; and of `a > b`, b - a.
        params: Values for f's named parameters.
        variables: The names of the coordinates, in order, where they can't be told from f.
        gradient: "autodiff" (JAX), "central" or "forward" differences, a callable that returns
            the partial derivatives (f' for an explicit f), or "auto", which takes autodiff
            wherever that works and central differences elsewhere.
    """

    def __init__(
        self,
        f: Any,
        *,
        params: Params | None = None,
        variables: Variables = None,
        gradient: Gradient = "auto",
    ) -> None:
        self._formula: Formula = read(f, params, variables, gradient)
        if self._formula.is_parametric:
            self._formula.real_value("a field")

    def __repr__(self) -> str:
        return f"Field({self._formula.source!r}, gradient={self.gradient!r})"

    def __getstate__(self) -> dict[str, Any]:
        return {"_formula": self._formula}

    @property
    def gradient(self) -> Gradient:
        """The method in use: "autodiff", "central", "forward", or the callable that was given."""
        if self._formula.gradient != "auto":
            return self._formula.gradient
        return "autodiff" if Function(self._formula.root, None).is_differentiable else "central"

    def with_params(self, **values: Any) -> "Field":
        """The same field with new `values` for some parameters.

        That needs no new trace or compile, unless one of them is an array or counts a loop.
        """
        return Field(self._formula.with_params(values))

    def __call__(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """f at the points with the `coordinates` x, y[, z]; NaN where it is undefined.

        The values are complex if f's are.
        """
        self._check(coordinates)
        return values_at(
            self._formula, coordinates, lambda formula: in_the_plane(formula, formula.parts)
        )

    def grad(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """∇f at the points with the `coordinates` x, y[, z], along a new last axis."""
        return self._derived(coordinates, lambda xp, value, gradient: xp.stack(gradient, axis=-1))

    def distance(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """|f| / |∇f| at the `coordinates` x, y[, z]: about how far a zero is, in data units."""
        return self._derived(
            coordinates, lambda xp, f, gradient: distance_estimate(f, gradient, xp)
        )

    def normal(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """∇f / |∇f| at the points with the `coordinates` x, y[, z], along a new last axis."""
        return self._derived(
            coordinates, lambda xp, f, gradient: xp.stack(unit(gradient, xp), axis=-1)
        )

    def _check(self, coordinates: tuple[Any, ...]) -> None:
        if len(coordinates) != self._formula.dimensions:
            names = ", ".join("xyz"[: self._formula.dimensions])
            raise TypeError(f"this field takes ({names}), but got {len(coordinates)} coordinates")

    @cached_property
    def _function(self) -> Function:
        formula = self._formula
        (node,) = in_the_plane(formula, [formula.real_value("a gradient")])
        return Function(node, None, method=formula.method)

    def _derived(self, coordinates: tuple[Any, ...], combine: Callable[..., Any]) -> Any:
        self._check(coordinates)
        f = self._function
        if _are_traced(coordinates):
            value, *parts = _inlined([f.node, *_gradient_nodes(f, len(coordinates))], coordinates)
            xp = np if isinstance(value, Symbol) else sys.modules["jax"].numpy
            return combine(xp, value, parts)
        with quietly():
            value, gradient = f.value_and_gradient(_arrays(coordinates))
            self._formula.but().real_value("a gradient")  # a black box may just have shown itself
            return np.asarray(combine(np, value, list(gradient)), float)


def values_at(
    formula: Formula, coordinates: tuple[Any, ...], parts: Callable[..., list[Node]]
) -> Any:
    is_traced, reader = _are_traced(coordinates), formula.reader
    points = (
        None if is_traced else np.array(arrays := _arrays(coordinates)).reshape(len(arrays), -1)
    )
    if isinstance(reader, UserFunction) and reader.store is not None:
        if reader.store.box.takes_arrays is None:  # see whether it is complex
            with suppress(*[Exception] * is_traced):
                trial = TRIAL_POINTS if points is None else points[:, :16]
                reader.store.values(trial[: reader.arity], keep=reader.store.always_keeps)
        formula = formula.but() if reader.store.box.is_complex else formula
    nodes = parts(formula)
    if points is None:
        real, *imaginary = _inlined(nodes, coordinates)
        return real + 1j * imaginary[0] if imaginary else real
    f, values = Function(nodes[0], None, others=nodes[1:]), np.empty((len(nodes), points.shape[1]))
    for part in chunks(points.shape[1], _BATCH):
        values[:, part] = f.all_values(points[:, part])
    joined = values[0] if len(values) == 1 else np.ascontiguousarray(values.T).view(complex)
    return joined.reshape(arrays[0].shape).astype(bool if nodes[0].is_condition else joined.dtype)


def _arrays(coordinates: Any) -> list[Any]:
    return list(np.broadcast_arrays(*(np.asarray(x, dtype=float) for x in coordinates)))


def _are_traced(coordinates: tuple[Any, ...]) -> bool:
    return any(isinstance(x, Symbol) or is_tracer(x) for x in coordinates)


def _gradient_nodes(f: Function, dimensions: int) -> list[Node]:
    point = COORDINATES[:dimensions]

    def by_differences(axis: int) -> Node:
        def slope(*point: Any) -> Any:
            return f.value_and_gradient(_arrays(point))[1][axis]

        return apply(Operation("differences", dimensions, slope), *point)

    if isinstance(f.method, tuple):
        return list(f.method)
    if f.method in ("auto", "autodiff") and f.is_differentiable:
        return partials(f.program, Nodes(), point)[1]
    return [by_differences(axis) for axis in range(dimensions)]


def _inlined(nodes: list[Node], coordinates: tuple[Any, ...]) -> list[Any]:
    """`nodes` at coordinates that belong to the trace of another function."""
    if not any(isinstance(x, Symbol) for x in coordinates):
        parts = program(*nodes).run(Jax(), dict(enumerate(coordinates)))
        return sys.modules["jax"].numpy.broadcast_arrays(*parts, *coordinates)[: len(nodes)]

    def placed(node: Node) -> Callable[..., Node]:
        def at(*point: Node) -> Node:
            numbers = (call("positive", x) for x in point)
            return program(node).run(Nodes(), dict(enumerate(numbers)))[0]

        return at

    return [Symbol(each(placed(node), *map(tensor_of, coordinates))) for node in nodes]
