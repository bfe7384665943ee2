"""The public door to f and its gradient."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._gradient.transformable import estimate
from .._graph.node import Node
from .._read.callables import TRIAL_POINTS, UserFunction
from .._read.numpy.symbol import Symbol
from .._util.arrays import quietly, unit
from .._util.lazy import jnp
from .._util.types import AnyFunction, Array, Params, Plottable, Points, Vectors
from .drawing import in_the_plane
from .formula import Formula, Gradient, Variables, read
from .function import Function
from .inlining import as_arrays, evaluated, gradient_nodes, is_traced


class Field:
    """A function of two or three coordinates, with its gradient.

    A field reads `f` once, so passing it in place of `f` saves that work at every later call.
    Its methods take coordinates in data units that broadcast together, return NumPy arrays
    with vectors along the last axis, and may also be used inside another f, and under JAX's
    `jit`, `vmap` and `grad`.

    Args:
        f: A callable of (x), (x, y) or (x, y, z), or of a point or rows of points; an equation as
            text; a SymPy expression or relation; an `isoplot.sdf` shape; a `Grid`; or a field.
            The value of f(x) is y - f(x); of `a = b` and `a < b`, a - b; and of `a > b`, b - a.
        params: Values for f's named parameters.
        variables: The names of the coordinates, in order, or their number, where these can't be
            told from f.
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

        That needs no new trace or compile, unless one counts a loop or changes its shape.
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
        return self._derived(coordinates, estimate)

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
        if is_traced([f.node], coordinates):
            value, *parts = evaluated([f.node, *gradient_nodes(f, len(coordinates))], coordinates)
            return combine(value, parts, np if isinstance(value, Symbol) else jnp)
        with quietly():
            value, gradient = f.value_and_gradient(as_arrays(coordinates))
            self._formula.but().real_value("a gradient")  # a black box may just have shown itself
            return np.asarray(combine(value, list(gradient), np), float)


def values_at(formula: Formula, coordinates: Vectors, parts: Callable[..., list[Node]]) -> Array:
    """The values of a formula's real and any imaginary part, at coordinates that may be traced."""
    if is_traced([formula.root], coordinates):
        with suppress(Exception):  # the trial's points may lie outside f's domain
            formula = _tried(formula, TRIAL_POINTS)
        real, *imaginary = evaluated(parts(formula), coordinates)
        return real + 1j * imaginary[0] if imaginary else real
    arrays = as_arrays(coordinates)
    nodes = parts(_tried(formula, np.array([array.flat[:16] for array in arrays])))
    values = np.stack(evaluated(nodes, arrays), axis=-1)
    joined = values.view(complex if len(nodes) == 2 else float)[..., 0]
    return joined.astype(bool) if nodes[0].is_condition else joined


def _tried(formula: Formula, points: Points) -> Formula:
    """The formula, once a new black box has shown at some points whether it is complex."""
    reader = formula.reader
    if not isinstance(reader, UserFunction) or reader.store is None:
        return formula
    if reader.store.box.takes_arrays is None:
        reader.store.values(points[: reader.arity], keep=reader.store.always_keeps)
    return formula.but() if reader.store.box.is_complex else formula
