"""Everything that is known about one f: its formula, parameters and gradient method."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._arguments import Limits, describe, number
from .._graph.derivative import is_differentiable
from .._graph.node import Node, apply, inputs_of
from .._read.callables import Params, is_number, read_callable, read_gradient
from .._read.formula import Formula
from .function import Function
from .relations import value_of

Gradient = str | Callable[..., Any]
Variables = Sequence[str] | None

_METHODS = ("auto", "autodiff", "central", "forward")
_PROBES = 16


class Model:
    """f, read once. `whole` evaluates its value or, if it has none, its condition."""

    def __init__(
        self,
        f: Any,
        params: Params | None,
        variables: Variables,
        gradient: Gradient,
        formula: Formula | None = None,
    ) -> None:
        self.source = f
        self.params = _checked_params(params)
        self.variables = _checked_variables(variables, self.params)
        self.gradient = _checked_gradient(gradient)
        self.formula = formula or _read(f, self.params, self.variables)
        self._slopes: tuple[Node, ...] = ()
        if callable(gradient):
            self._slopes = tuple(read_gradient(gradient, self.formula, self.params))
        if gradient == "autodiff" and not is_differentiable(self.formula.root):
            raise ValueError(
                "gradient='autodiff' needs an f that can be traced, but this one is a black box; "
                "write it with NumPy or jax.numpy, or use gradient='central'"
            )
        self._open = inputs_of(self.formula.root, *self._slopes)
        self.whole = self._function()

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.source, self.params, self.variables, self.gradient)

    @property
    def function(self) -> Function:
        """The value of f, with its gradient."""
        if value_of(self.formula.root) is None:
            raise ValueError(
                "f is a compound relation, which has no single value; "
                "pass one equation or inequality, or a function that returns a number"
            )
        return self.whole

    def with_params(self, values: Params) -> "Model":
        """The same f with other parameters. It is read again only if one was built into it."""
        params = _checked_params({**self.params, **values})
        if not all(name in self._open and is_number(params[name]) for name in values):
            self._check_known(values)
            return Model(self.source, params, self.variables, self.gradient)
        other = object.__new__(Model)
        vars(other).update(vars(self), params=params)
        other.whole = other._function()
        return other

    def within(self, box: Sequence[Limits]) -> tuple[Function, Node]:
        """The function to use in a window, and the root of the formula there.

        A black box is tried here first: that raises its bugs, and shows if it is a condition.
        """
        root = self.formula.root
        if not self.whole.black_boxes:
            return self.whole, root
        self.fingerprint(box)
        inner = root.args[1] if self.formula.explicit else root
        if inner.name == "black box" and self.whole.black_boxes[0].gives_truth:
            root = apply("less_equal", 0.5, inner)
        return replace(self.whole, fence=box), root

    def fingerprint(self, box: Sequence[Limits]) -> np.ndarray:
        """f at a few fixed points of a window."""
        shares = np.arange(1, _PROBES + 1)[:, None] * np.sqrt([2, 3, 5])[: len(box)] % 1
        low, high = np.transpose(box)
        return self.whole.values(list((low + shares * (high - low)).T))

    def _function(self) -> Function:
        numbers = {name: np.float64(v) for name, v in self.params.items() if name in self._open}
        choice = "custom" if callable(self.gradient) else self.gradient
        node = value_of(self.formula.root) or self.formula.root
        return Function(node, self.formula.dimensions, numbers, choice, self._slopes)

    def _check_known(self, values: Params) -> None:
        unknown = [name for name in values if name not in self.params]
        if unknown and (isinstance(self.source, str) or _is_sympy(self.source)):
            known = ", ".join(self.params) or "none"
            raise ValueError(f"f has no parameter {unknown[0]!r}; its parameters are: {known}")


def _read(f: Any, params: Params, variables: Variables) -> Formula:
    if isinstance(f, Formula):
        return f
    if isinstance(f, str):
        from .._read.text import read_text

        return read_text(f, _numeric(params), variables)
    if _is_sympy(f):
        from .._read.symbolic import read_sympy

        return read_sympy(f, _numeric(params), variables)
    if not callable(f):
        raise TypeError(
            f"f must be a function, an equation as text, a SymPy expression or a Field, but got "
            f"{describe(f)}; try lambda x, y: x**2 + y**2 - 1 or 'x^2 + y^2 = 1'"
        )
    return read_callable(f, params, variables)


def _is_sympy(f: Any) -> bool:
    return "sympy" in sys.modules and isinstance(f, sys.modules["sympy"].Basic)


def _numeric(params: Params) -> list[str]:
    for name, value in params.items():
        number(f"params[{name!r}]", value)
    return list(params)


def _checked_params(params: Params | None) -> dict[str, Any]:
    if params is None:
        return {}
    if not isinstance(params, Mapping):
        raise TypeError(f"params must be a dict such as {{'a': 2}}, but got {describe(params)}")
    # Keys may be SymPy symbols, and values 0-d arrays.
    return {
        str(name): value.item() if getattr(value, "shape", None) == () else value
        for name, value in params.items()
    }


def _checked_variables(variables: Variables, params: Params) -> tuple[str, ...] | None:
    if variables is None:
        return None
    if isinstance(variables, str):
        variables = variables.replace(",", " ").split()
    if not isinstance(variables, Sequence):
        raise TypeError(
            f"variables must be names such as ('k', 'w'), but got {describe(variables)}"
        )
    names = tuple(map(str, variables))
    if not 1 <= len(names) <= 3 or len(set(names)) < len(names):
        raise ValueError(f"variables must be 1, 2 or 3 different names, but got {names}")
    if both := [name for name in names if name in params]:
        raise ValueError(f"{both[0]!r} is in both variables and params; remove it from one")
    return names


def _checked_gradient(gradient: Gradient) -> Gradient:
    if callable(gradient) or isinstance(gradient, str) and gradient in _METHODS:
        return gradient
    kind = ValueError if isinstance(gradient, str) else TypeError
    raise kind(
        f"gradient must be one of {', '.join(map(repr, _METHODS))}, or a function that returns "
        f"the partial derivatives, but got {describe(gradient)}"
    )
