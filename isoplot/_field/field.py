"""The public door to f and its gradient."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._graph.functions import call
from .._graph.jax_scope import is_tracer
from .._graph.node import COORDINATES, Node, apply, substitute
from .._graph.operations import Operation
from .._graph.tensors import each
from .._program.program import program
from .._read.callables import Params
from .._read.signatures import accepted
from .._read.trace_numpy import Symbol, tensor_of
from .function import Function
from .gradients import distance_estimate, unit
from .model import Gradient, Model, Variables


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
        self._model: Model = model_of(f, params, variables, gradient)

    def __repr__(self) -> str:
        return f"Field({self._model.source!r}, gradient={self.gradient!r})"

    @property
    def gradient(self) -> Gradient:
        """The method in use: "autodiff", "central", "forward", or the callable that was given."""
        chosen = self._model.gradient
        return chosen if callable(chosen) else self._model.whole.method

    def with_params(self, **values: Any) -> "Field":
        """The same field with new `values` for some parameters.

        That needs no new trace or compile, unless one of them is an array or counts a loop.
        """
        return Field(self._model.with_params(values))

    def __call__(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """f at the points with the `coordinates` x, y[, z]; NaN where it is undefined."""
        f = self._function(coordinates)
        if _are_traced(coordinates):
            return _inlined(f, [f.node], coordinates)[0]
        return np.array(f.values(_arrays(coordinates)), dtype=float)

    def grad(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """∇f at the points with the `coordinates` x, y[, z], along a new last axis."""
        return self._derived(coordinates, lambda xp, value, slopes: xp.stack(slopes, axis=-1))

    def distance(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """|f| / |∇f| at the `coordinates` x, y[, z]: about how far a zero is, in data units."""
        return self._derived(coordinates, lambda xp, f, slopes: distance_estimate(f, slopes, xp))

    def normal(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """∇f / |∇f| at the points with the `coordinates` x, y[, z], along a new last axis."""
        return self._derived(coordinates, lambda xp, f, slopes: xp.stack(unit(slopes, xp), axis=-1))

    def _function(self, coordinates: tuple[Any, ...]) -> Function:
        f = self._model.function
        if len(coordinates) != f.dimensions:
            names = ", ".join("xyz"[: f.dimensions])
            raise TypeError(f"this field takes ({names}), but got {len(coordinates)} coordinates")
        return f

    def _derived(self, coordinates: tuple[Any, ...], combine: Callable[..., Any]) -> Any:
        f = self._function(coordinates)
        if _are_traced(coordinates):
            value, *slopes = _inlined(f, [f.node, *_slope_nodes(f)], coordinates)
            xp = np if isinstance(value, Symbol) else sys.modules["jax"].numpy
            return combine(xp, value, slopes)
        with np.errstate(all="ignore"):
            return np.asarray(combine(np, *f.values_and_gradient(_arrays(coordinates))), float)


def model_of(f: Any, params: Params | None, variables: Variables, gradient: Gradient) -> Model:
    """Read any f, keeping what a field has already traced."""
    model = f._model if isinstance(f, Field) else f
    if not isinstance(model, Model):
        return Model(f, params, variables, gradient)
    gradient = model.gradient if gradient == "auto" else gradient
    if variables is not None:
        model = Model(model.source, model.params, variables, gradient)
    elif gradient != model.gradient:
        model = Model(model.source, model.params, model.variables, gradient, model.formula)
    return model if params is None else model.with_params(params)


def params_for(f: Any, params: Params | None) -> Params | None:
    """Those of `params` that f has a use for, when they are shared among several functions."""
    if not (callable(f) and isinstance(params, Mapping)):
        return params
    model = f._model if isinstance(f, Field) else None
    named = {str(name): value for name, value in params.items()}
    return {k: v for k, v in named.items() if k in model.params} if model else accepted(f, named)


def _arrays(coordinates: tuple[Any, ...]) -> list[Any]:
    return list(np.broadcast_arrays(*(np.asarray(x, dtype=float) for x in coordinates)))


def _are_traced(coordinates: tuple[Any, ...]) -> bool:
    return any(isinstance(x, Symbol) or is_tracer(x) for x in coordinates)


def _slope_nodes(f: Function) -> list[Node]:
    def by_differences(axis: int) -> Node:
        def slope(*point: Any) -> Any:
            return f.values_and_gradient(_arrays(point))[1][axis]

        return apply(Operation("differences", f.dimensions, slope), *COORDINATES[: f.dimensions])

    return list(f.slopes) or [by_differences(axis) for axis in range(f.dimensions)]


def _inlined(f: Function, nodes: list[Node], coordinates: tuple[Any, ...]) -> list[Any]:
    """`nodes` at coordinates that belong to the trace of another function."""
    nodes = substitute(nodes, f.constants)
    if not any(isinstance(x, Symbol) for x in coordinates):
        parts = program(*nodes).emit(dict(enumerate(coordinates)))
        return sys.modules["jax"].numpy.broadcast_arrays(*parts, *coordinates)[: len(nodes)]

    def placed(node: Node) -> Callable[..., Node]:
        def at(*point: Node) -> Node:
            numbers = (call("positive", x) for x in point)
            return substitute([node], dict(zip(COORDINATES, numbers, strict=False)))[0]

        return at

    return [Symbol(each(placed(node), *map(tensor_of, coordinates))) for node in nodes]
