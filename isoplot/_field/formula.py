"""f, read once: its graph, parameters and gradient method, and the condition that limits it."""

import sys
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._gradient.autodiff import is_differentiable
from .._graph.node import ZERO, Node, apply, constant, inputs_of, substitute, variable
from .._graph.relations import both, value_of
from .._program.program import program
from .._read.black_box.calls import complex_result
from .._read.black_box.store import Store
from .._read.callables import UserFunction, is_number, read_gradient, stores_of
from .._read.reading import Reading, Role, in_role
from .._read.signatures import accepted, caller
from .._util.arguments import Limits, describe, number
from .._util.arrays import spread
from .._util.types import AnyFunction, Params, Plottable, Points
from .wrappers import CurveWrapper, Parametric, Polar, Wrapper

Gradient = str | AnyFunction
Variables = Sequence[str] | None

_METHODS = ("auto", "autodiff", "central", "forward")
_PROBES = 12  # points of a window at which f is tried before it is drawn


@dataclass(frozen=True, eq=False)
class Formula:
    """An f as `read` gives it. Its nodes have the parameters' values built in."""

    source: Plottable
    params: dict[str, Any]
    variables: tuple[str, ...] | None
    gradient: Gradient
    reader: Reading | UserFunction
    where: "Formula | None" = None
    filled: bool = False  # a value, or a lone equation, stands for f < 0
    role: Role = "plain"
    # The last window that f was tried in, and the formula for that window if it is another.
    _tried: list[Any] = field(default_factory=list, init=False)

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.source, self.params, self.variables, self.gradient
        return _read_again, (*arguments, self.where, self.filled, self.role)

    @cached_property
    def reading(self) -> Reading:
        """What was read, with the parameters left open where they could be."""
        reading = self.reader.reading if isinstance(self.reader, UserFunction) else self.reader
        if not isinstance(self.source, Polar):
            return reading if reading.polar else in_role(reading, self.role)
        if reading.dimensions == 3:
            raise TypeError("a polar f takes θ, or θ and r; give the rest values with params=")
        return replace(reading, polar=True, explicit=False)

    @property
    def dimensions(self) -> int:
        return self.reading.dimensions

    @property
    def is_parametric(self) -> bool:
        return bool(self.reading.path)

    @property
    def domain(self) -> Limits | None:
        return self.source._domain if isinstance(self.source, CurveWrapper) else None

    @cached_property
    def root(self) -> Node:
        return self.bound(self.reading.root)

    @cached_property
    def path(self) -> tuple[Node, ...]:
        return tuple(map(self.bound, self.reading.path))

    @cached_property
    def condition(self) -> Node:
        """What is drawn: where this holds, or if it is a value, where that is 0."""
        root = self.root
        if self.filled and (not root.is_condition or root.name == "equal"):
            value = self.real_value("a region")
            return apply("less_equal" if root.is_condition else "less", value, ZERO)
        if self.reading.imaginary is None:
            return root
        return both(*(apply("equal", part, ZERO) for part in self.parts))

    @cached_property
    def parts(self) -> list[Node]:
        """f's value, and then its imaginary part if it has one."""
        if self.is_parametric:
            raise TypeError(
                "f is a parametric curve, which has no value at a point; draw it with plot, "
                "render or polylines, or pass an equation"
            )
        if (value := value_of(self.root)) is None:
            raise ValueError(
                "f is a compound relation, which has no single value; "
                "pass one equation or inequality, or a function that returns a number"
            )
        imaginary = self.reading.imaginary
        return [value] if imaginary is None else [value, self.bound(imaginary)]

    def real_value(self, use: str) -> Node:
        if len(self.parts) > 1:
            raise complex_result(use)
        return self.parts[0]

    @cached_property
    def method(self) -> str | tuple[Node, ...]:
        """How the gradient is found: a method's name, or the user's own partial derivatives."""
        if not callable(self.gradient):
            return self.gradient
        return tuple(map(self.bound, read_gradient(self.gradient, self.reading, self.params)))

    @cached_property
    def stores(self) -> list[Store]:
        """The stores of its black boxes."""
        own = stores_of(self.reading.root, *self.reading.path)
        return own + (self.where.stores if self.where else [])

    @cached_property
    def open_names(self) -> set[Hashable]:
        """The parameters that can change with no new reading."""
        reading = self.reading
        return inputs_of(reading.root, reading.imaginary or ZERO, *reading.path)

    def bound(self, node: Node) -> Node:
        numbers = {name: value for name, value in self.params.items() if is_number(value)}
        return substitute([node], {variable(k): constant(float(v)) for k, v in numbers.items()})[0]

    def with_params(self, values: Params) -> "Formula":
        """The same f with other parameters. It is read again only if one was built into it."""
        where = self.where
        if where and (shared := {name: values[name] for name in where.params if name in values}):
            where = where.with_params(shared)
            values = {k: v for k, v in values.items() if k in self.params or k not in shared}
        params, reader = _checked_params({**self.params, **values}), self.reader
        if not all(name in self.open_names and is_number(params[name]) for name in values):
            unknown = [name for name in values if name not in self.params]
            if unknown and not isinstance(reader, UserFunction):
                known = ", ".join(self.params) or "none"
                raise ValueError(f"f has no parameter {unknown[0]!r}; its parameters are: {known}")
            reader = _reader(self.source, params, self.variables)
        elif isinstance(reader, UserFunction) and values:
            reader = reader.with_params(params)
        changed = self.but(params=params, reader=reader, where=where)
        if self._tried and self._tried[1] is None and not self.stores:  # the trace still holds
            changed._tried[:] = self._tried
        return changed

    def but(self, **changes: Any) -> "Formula":
        """A copy with some fields changed, which works out its nodes afresh."""
        return replace(self, **changes)

    def within(self, window: Sequence[Limits]) -> "Formula":
        """The formula to use in a window, where f is first tried at a few points.

        That raises a black box's bugs and shows what it returns; and it shows up a false trace.
        """
        box = [(min(ends), max(ends)) for ends in window]
        if self._tried and _is_near(box, self._tried[0]):
            return self._tried[1] or self
        tried, reader = self, self.reader
        if isinstance(reader, UserFunction):
            points = self.probes(box)
            if reader.store is None and not reader.agrees(points) and not reader.has_changed():
                reader = reader.sampled()
            if reader.store is not None:
                reader.store.values(points, keep=True)
                tried = self.but(reader=reader)
        if self.where and (where := self.where.within(window)) is not self.where:
            tried = tried.but(where=where)
        self._tried[:] = box, tried
        tried._tried[:] = box, None
        return tried

    def probes(self, window: Sequence[Limits], count: int = _PROBES) -> Points:
        """A few fixed points of a window, as arguments for a callable f."""
        assert isinstance(self.reader, UserFunction)
        box = np.array(window, float)[: self.reader.arity]
        if isinstance(self.source, CurveWrapper):
            low, high = self.domain or (0, np.inf)
            start = low if np.isfinite(low) else min(high - 6, 0)
            end = high if np.isfinite(high) else start + 6
            box = np.array([(start, end), (0, np.abs(box).max())])
        if self.reader.store is None:  # a long f takes long to call
            count = max(count // (1 + program(self.reading.root).size // 500), 1)
        low, high = box[: self.reader.arity].T[..., None]
        return low + spread(count, len(low)) * (high - low)


def read(
    f: Plottable,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    where: Plottable = None,
    has_window: bool = False,
) -> Formula:
    """Read any f, keeping what a field has already traced.

    `where` shares f's parameters and the names of its coordinates, and may have more. With
    `has_window`, the caller promises to use the formula only `within` one.
    """
    if where is not None:
        formula = read(f, params_for(f, params), variables, gradient)
        shared = {**formula.params, **(params or {})}
        names = None if callable(where) else formula.variables
        limit = read(where, params_for(where, shared) or None, names)
        taken = {*formula.params, *(limit.params if callable(where) else limit.open_names)}
        unread = {name: value for name, value in shared.items() if str(name) not in taken}
        return (formula.with_params(unread) if unread else formula).but(where=limit)
    old = getattr(f, "_formula", f)
    if not isinstance(old, Formula):
        return _checked(f, _checked_params(params), variables, gradient, has_window=has_window)
    for store in old.stores:
        if old is not f and not store.always_keeps:
            store.forget()  # a field can't know that its black box has stayed the same
    gradient = old.gradient if gradient == "auto" else gradient
    if variables is not None:
        old = _checked(old.source, old.params, variables, gradient)
    elif gradient != old.gradient:
        old = _checked(old.source, old.params, old.variables, gradient, old.reader)
    return old if params is None else old.with_params(params)


def params_for(f: Plottable, params: Params | None) -> Params | None:
    """Those of `params` that f has a use for, when they are shared among several functions."""
    f, formula = _innermost(f), getattr(f, "_formula", None)
    if not (callable(f) and isinstance(params, Mapping)):
        return params
    named = {str(name): value for name, value in params.items()}
    if isinstance(formula, Formula):
        return {name: value for name, value in named.items() if name in formula.params}
    return accepted(f, named)


def require_taken(params: Params | None, formulas: Sequence[Formula]) -> None:
    """Refuse a parameter that is shared among several functions, and belongs to none."""
    parts = [part for formula in formulas for part in (formula, formula.where) if part]
    if unused := [name for name in params or () if not any(str(name) in p.params for p in parts)]:
        raise ValueError(f"params names {unused[0]!r}, but none of the functions takes it")


def _checked(
    f: Plottable,
    params: dict[str, Any],
    variables: Variables,
    gradient: Gradient,
    reader: Reading | UserFunction | None = None,
    has_window: bool = False,
) -> Formula:
    names, gradient = _checked_variables(variables, params), _checked_gradient(gradient)
    formula = Formula(f, params, names, gradient, reader or _reader(f, params, names, has_window))
    if formula.method == "autodiff" and not is_differentiable(program(formula.root).operations):
        raise ValueError(
            "gradient='autodiff' needs an f that can be traced, but this one is a black box; "
            "write it with NumPy or jax.numpy, or use gradient='central'"
        )
    return formula


def _read_again(*arguments: Any) -> Formula:
    *own, where, filled, role = arguments
    return _checked(*own).but(where=where, filled=filled, role=role)


def _reader(
    f: Plottable, params: Params, variables: Variables, has_window: bool = False
) -> Reading | UserFunction:
    if isinstance(known := getattr(f, "_reading", None), Reading) and not (params or variables):
        return known  # an sdf shape
    if isinstance(f, str):
        from .._read.text import read_text

        return read_text(f, _numeric(params), variables)
    if "sympy" in sys.modules and isinstance(f, sys.modules["sympy"].Basic):
        from .._read.sympy.expression import read_sympy

        return read_sympy(f, _numeric(params), variables)
    if not callable(_innermost(f)):
        raise TypeError(
            f"f must be a function, an equation as text, a SymPy expression or a Field, but got "
            f"{describe(f)}; try lambda x, y: x**2 + y**2 - 1 or 'x^2 + y^2 = 1'"
        )
    is_path, inner = isinstance(f, Parametric), f._f if isinstance(f, CurveWrapper) else f
    function = UserFunction(caller(_innermost(f), params, variables), params, is_path)
    if is_path and function.arity != 1:
        raise TypeError("a parametric f takes t alone; give the rest values with params=")
    if isinstance(inner, Wrapper):
        return function.sampled(partial(inner._store, (params, function.call.coordinates, is_path)))
    return function.traced(has_window)


def _innermost(f: Plottable) -> Plottable:
    while isinstance(f, Wrapper):
        f = f._f
    return f


def _is_near(box: list[Limits], earlier: list[Limits]) -> bool:
    """Whether a window is about the same as one in which f was tried, as after a short pan."""
    return len(box) == len(earlier) and all(
        max(abs(a - low), abs(b - high)) <= (high - low) / 3
        for (a, b), (low, high) in zip(box, earlier, strict=True)
    )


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
