"""The public door to f and its gradient."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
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
from .._util.lazy import jnp
from .._util.types import AnyFunction, Array, Floats, Params, Plottable, Points, Vectors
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
        f: Plottable,
        *,
        params: Params | None = None,
        variables: Variables = None,
        gradient: Gradient = "auto",
    ) -> None:
        self._formula: Formula = read(f, params, variables, gradient)
        if self._formula.is_parametric or self._formula.is_union:
            self._formula.real_value("a field")

    def __repr__(self) -> str:
        return f"Field({self._formula.source!r}, gradient={self.gradient!r})"

    def __getstate__(self) -> dict[str, Formula]:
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
        return values_at(self._formula, coordinates, lambda f: in_the_plane(f, f.parts))

    def grad(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """∇f at the points with the `coordinates` x, y[, z], along a new last axis."""
        return self._derived(coordinates, lambda _, gradient, xp: xp.stack(gradient, -1))

    def distance(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """|f| / |∇f| at the `coordinates` x, y[, z]: about how far a zero is, in data units."""
        return self._derived(coordinates, distance_estimate)

    def normal(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """∇f / |∇f| at the points with the `coordinates` x, y[, z], along a new last axis."""
        return self._derived(coordinates, lambda _, gradient, xp: xp.stack(unit(gradient, xp), -1))

    def _check(self, coordinates: Vectors) -> None:
        if len(coordinates) != self._formula.dimensions:
            names = ", ".join("xyz"[: self._formula.dimensions])
            raise TypeError(f"this field takes ({names}), but got {len(coordinates)} coordinates")

    @cached_property
    def _function(self) -> Function:
        formula = self._formula
        (node,) = in_the_plane(formula, [formula.real_value("a gradient")])
        return Function(node, None, method=formula.method)

    def _derived(self, coordinates: Vectors, combine: AnyFunction) -> Array:
        self._check(coordinates)
        f = self._function
        if _are_traced(coordinates):
            value, *parts = _inlined([f.node, *_gradient_nodes(f, len(coordinates))], coordinates)
            return combine(value, parts, np if isinstance(value, Symbol) else jnp)
        with quietly():
            value, gradient = f.value_and_gradient(_arrays(coordinates))
            self._formula.but().real_value("a gradient")  # a black box may just have shown itself
            return np.asarray(combine(value, list(gradient), np), float)


def values_at(formula: Formula, coordinates: Vectors, parts: Callable[..., list[Node]]) -> Array:
    """The values of a formula's real and any imaginary part, at coordinates that may be traced."""
    if _are_traced(coordinates):
        with suppress(Exception):  # the trial's points may lie outside f's domain
            formula = _tried(formula, TRIAL_POINTS)
        real, *imaginary = _inlined(parts(formula), coordinates)
        return real + 1j * imaginary[0] if imaginary else real
    arrays = _arrays(coordinates)
    points = np.array(arrays).reshape(len(arrays), -1)
    nodes = parts(_tried(formula, points[:, :16]))
    values = np.empty((len(nodes), points.shape[1]))
    for part in chunks(points.shape[1], _BATCH):
        values[:, part] = program(*nodes).at(*points[:, part])
    joined = values[0] if len(values) == 1 else np.ascontiguousarray(values.T).view(complex)
    return joined.reshape(arrays[0].shape).astype(bool if nodes[0].is_condition else joined.dtype)


def _tried(formula: Formula, points: Points) -> Formula:
    """The formula, once a new black box has shown at some points whether it is complex."""
    reader = formula.reader
    if not isinstance(reader, UserFunction) or reader.store is None:
        return formula
    if reader.store.box.takes_arrays is None:
        reader.store.values(points[: reader.arity], keep=reader.store.always_keeps)
    return formula.but() if reader.store.box.is_complex else formula


def _arrays(coordinates: Vectors) -> list[Floats]:
    return list(np.broadcast_arrays(*(np.asarray(x, dtype=float) for x in coordinates)))


def _are_traced(coordinates: Vectors) -> bool:
    return any(isinstance(x, Symbol) or is_tracer(x) for x in coordinates)


def _gradient_nodes(f: Function, dimensions: int) -> list[Node]:
    point = COORDINATES[:dimensions]

    def slope(axis: int, *coordinates: Array) -> Floats:
        return f.value_and_gradient(_arrays(coordinates))[1][axis]

    if isinstance(f.method, tuple):
        return list(f.method)
    if f.method in ("auto", "autodiff") and f.is_differentiable:
        return partials(f.program, Nodes(), point)[1]
    slopes = (partial(slope, axis) for axis in range(dimensions))
    return [apply(Operation("differences", dimensions, form), *point) for form in slopes]


def _inlined(nodes: list[Node], coordinates: Vectors) -> list[Array]:
    """`nodes` at coordinates that belong to the trace of another function."""
    if not any(isinstance(x, Symbol) for x in coordinates):
        parts = program(*nodes).run(Jax(), dict(enumerate(coordinates)))
        return jnp.broadcast_arrays(*parts, *coordinates)[: len(nodes)]

    def at(node: Node, *point: Node) -> Node:
        numbers = (call("positive", x) for x in point)
        return program(node).run(Nodes(), dict(enumerate(numbers)))[0]

    return [Symbol(each(partial(at, node), *map(tensor_of, coordinates))) for node in nodes]
