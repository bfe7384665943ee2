"""f, read once: its graph, parameters and gradient method, and the condition that limits it."""

import sys
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from numbers import Integral
from typing import Any

import numpy as np

from .._gradient.autodiff import is_differentiable
from .._graph.node import FALSE, ZERO, Node, apply, constant, inputs_of, substitute, variable
from .._graph.relations import both, either, value_of
from .._program.program import program
from .._read.black_box.calls import complex_result
from .._read.black_box.store import Store
from .._read.callables import UserFunction, is_scalar, read_gradient, stores_of
from .._read.family import MAX_LIST, Family, Member, Place
from .._read.points import Purpose
from .._read.reading import Reading, Role, in_role
from .._read.signatures import accepted, caller, probed_caller
from .._util.arguments import Limits, describe, integer, number, printable
from .._util.arrays import spread
from .._util.lazy import is_tracer
from .._util.types import AnyFunction, Floats, Params, Plottable, Points
from .grid import as_function
from .wrappers import CurveWrapper, Parametric, Polar, Wrapper

Gradient = str | AnyFunction
Variables = Sequence[str] | int | None
Reader = Reading | UserFunction | Family

_METHODS = ("auto", "autodiff", "central", "forward")
_PROBES = 12  # points of a window at which f is tried before it is drawn
_LONGEST_NAME = 72  # characters, so that a legend fits 80 columns


class Texts(tuple[str, ...]):
    """Texts that share their definitions, as one f."""


@dataclass(frozen=True, eq=False)
class Formula:
    """An f as `read` gives it. Its nodes have the parameters' values built in."""

    source: Plottable
    params: dict[str, Any]
    variables: tuple[str, ...] | int | None
    gradient: Gradient
    reader: Reader
    where: "Formula | None" = None
    filled: bool = False  # a value, or a lone equation, stands for f < 0
    role: Role = "plain"
    place: Place | None = None  # which it is of its source's several curves
    varied: tuple[str, ...] = ()  # the parameters whose values tell it from the others
    # The last window that f was tried in, and the formula for that window if it is another.
    _tried: list[Any] = field(default_factory=list, init=False)

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.source, self.params, self.variables, self.gradient
        rest = self.where, self.filled, self.role, self.varied
        return _read_again, (*arguments, self.place, *rest)

    @property
    def is_union(self) -> bool:
        """Whether it stands for several curves, from several statements or from a list."""
        return isinstance(self.reader, Family) and len(self.reader.members) > 1

    @property
    def members(self) -> list["Formula"]:
        """A formula for each of its curves, which `with_params` changes without the others."""
        if not (self.is_union and isinstance(self.reader, Family)):
            return [self]
        return [
            self.but(
                reader=self.reader._replace(members=[member]),
                params=self.params | member.values,
                where=self.where and self.where.with_params(self.where._shared(member.values)),
                place=member.place,
                varied=(*self.varied, *member.values),
            )
            for member in self.reader.members
        ]

    @property
    def label(self) -> str:
        return ", ".join(self.label_parts)

    @property
    def label_parts(self) -> list[str]:
        """What a legend calls a member: its statement's text, then its value from each list."""
        member = self.reader.members[0] if isinstance(self.reader, Family) else Member({})
        name = member.text or str(getattr(self.source, "__name__", self.source))
        name = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."
        values = (f"{key} = {self.params[key]:g}" for key in self.varied)
        return [*map(printable, (name, *member.captions.values(), *values))]

    @cached_property
    def reading(self) -> Reading:
        """What was read, with the parameters left open where they could be."""
        if self.is_union:
            return Reading(FALSE, max(member.dimensions for member in self.members))
        source = self.reader.members[0] if isinstance(self.reader, Family) else self.reader
        reading = source if isinstance(source, Reading) else source.reading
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
        return self.condition if self.is_union else self.bound(self.reading.root)

    @cached_property
    def points(self) -> Floats | None:
        """The coordinates of the points that it stands for, as rows; or None if it is no points."""
        rows = [[self.bound(node).value for node in point] for point in self.reading.points]
        return np.array(rows, float) if rows else None

    @cached_property
    def path(self) -> tuple[Node, ...]:
        return tuple(map(self.bound, self.reading.path))

    @cached_property
    def condition(self) -> Node:
        """What is drawn: where this holds, or if it is a value, where that is 0."""
        if self.is_union:
            return reduce(either, (member._in_a_union() for member in self.members))
        root = self.root
        if any(store.box.labels for store in stores_of(root)):
            raise TypeError(
                "f gives labels, which have no zeros; draw them with contourf or contour"
            )
        if self.reading.is_mask and root is self.reading.root:
            return apply("less_equal", 0.5, root)
        if self.filled and (not root.is_condition or root.name == "equal"):
            value = self.real_value("a region")
            return apply("less_equal" if root.is_condition else "less", value, ZERO)
        if self.reading.imaginary is None:
            return root
        return both(*(apply("equal", part, ZERO) for part in self.parts))

    def _in_a_union(self) -> Node:
        if self.reading.polar or self.is_parametric:
            raise TypeError("a polar or parametric curve must stand alone here; pass it by itself")
        return self.condition if self.condition.is_condition else apply("equal", self.root, ZERO)

    @cached_property
    def parts(self) -> list[Node]:
        """f's value, and then its imaginary part if it has one."""
        if self.is_union:
            raise ValueError("f gives several curves, and so no single value; pass one of them")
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
        packing = self.reader.call.packing if isinstance(self.reader, UserFunction) else None
        parts = read_gradient(self.gradient, self.reading, self.params, packing)
        return tuple(map(self.bound, parts))

    @cached_property
    def stores(self) -> list[Store]:
        """The stores of its black boxes."""
        own = stores_of(self.reading.root, *self.reading.path)
        return own + (self.where.stores if self.where else [])

    @cached_property
    def used_names(self) -> set[Hashable]:
        """The parameters and coordinates that what was read depends on."""
        if self.is_union:
            return set().union(*(member.used_names for member in self.members))
        reading = self.reading
        return inputs_of(reading.root, reading.imaginary or ZERO, *reading.path) | self.counts

    @cached_property
    def counts(self) -> set[str]:
        """The parameters that count, as the bound of a sum does, and so were built in."""
        members = self.reader.members if isinstance(self.reader, Family) else []
        return set().union(*(member.built_in for member in members))

    @cached_property
    def open_names(self) -> set[Hashable]:
        """The parameters that can change with no new reading."""
        lists = (name for name, value in self.params.items() if isinstance(value, list))
        return self.used_names - self.counts - {*lists}

    def bound(self, node: Node) -> Node:
        numbers = {name: value for name, value in self.params.items() if is_scalar(value)}
        return substitute([node], {variable(k): constant(1.0 * v) for k, v in numbers.items()})[0]

    def with_params(self, values: Params) -> "Formula":
        """The same f with other parameters. It is read again only if one was built into it."""
        where = self.where
        if where and (shared := where._shared(values)):
            where = where.with_params(shared)
            values = {k: v for k, v in values.items() if k in self.params or k not in shared}
        params, reader = checked_params({**self.params, **values}), self.reader
        if isinstance(reader, UserFunction) and params.keys() == self.params.keys():
            reader = reader.with_params(params) if values else reader
        elif not all(name in self.open_names and is_scalar(params[name]) for name in values):
            defined = reader.definitions if isinstance(reader, Family) else ()
            unknown = [name for name in values if name not in self.params and name not in defined]
            if unknown and not isinstance(reader, UserFunction):
                known = ", ".join(self.params) or "none"
                raise ValueError(f"f has no parameter {unknown[0]!r}; its parameters are: {known}")
            reader = _reader(self.source, params, self.variables, self.place)
            params = reader.params if isinstance(reader, Family) else params
        changed = self.but(params=params, reader=reader, where=where)
        if self._tried and self._tried[1] is None and not self.stores:  # the trace still holds
            changed._tried[:] = self._tried
        return changed

    def _shared(self, values: Params) -> Params:
        return {name: values[name] for name in self.params if name in values}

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
    purpose: Purpose = "curve",
) -> Formula:
    """Read any f, keeping what a field has already traced.

    `where` shares f's parameters and the names of its coordinates, and may have more. With
    `has_window`, the caller promises to use the formula only `within` one.
    """
    if where is not None:
        formula = read(f, params_for(f, params), variables, gradient, purpose=purpose)
        shared = {**formula.params, **(params or {})}
        names = None if callable(where) or type(formula.variables) is int else formula.variables
        limit = read(where, params_for(where, shared) or None, names, purpose=purpose)
        taken = {*formula.params, *(limit.params if callable(where) else limit.used_names)}
        unread = {name: value for name, value in shared.items() if str(name) not in taken}
        return (formula.with_params(unread) if unread else formula).but(where=limit)
    old = getattr(f, "_formula", f)
    if not isinstance(old, Formula):
        f, params = as_function(f), checked_params(params)
        return _checked(f, params, variables, gradient, has_window=has_window, purpose=purpose)
    for store in old.stores:
        if old is not f and not store.always_keeps:
            store.forget()  # a field can't know that its black box has stayed the same
    gradient = old.gradient if gradient == "auto" else gradient
    if variables is not None:
        old = _checked(old.source, old.params, variables, gradient, place=old.place)
    elif gradient != old.gradient:
        old = _checked(old.source, old.params, old.variables, gradient, old.place, old.reader)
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
    place: Place | None = None,
    reader: Reader | None = None,
    has_window: bool = False,
    purpose: Purpose = "curve",
) -> Formula:
    names, gradient = _checked_variables(variables, params), _checked_gradient(gradient)
    if reader is None:
        reader = _reader(f, params, names, place, has_window, purpose)
        params = reader.params if isinstance(reader, Family) else params
    if isinstance(reader, UserFunction) and names is None and len(reader.call.coordinates) == 1:
        names = reader.arity  # so that it is read the same way again
    formula = Formula(f, params, names, gradient, reader, place=place)
    roots = [member.root for member in formula.members] if formula.method == "autodiff" else []
    if roots and not is_differentiable(program(*roots).operations):
        raise ValueError(
            "gradient='autodiff' needs an f that can be traced, but this one is a black box; "
            "write it with NumPy or jax.numpy, or use gradient='central'"
        )
    return formula


def _read_again(*arguments: Any) -> Formula:
    *own, where, filled, role, varied = arguments
    return _checked(*own).but(where=where, filled=filled, role=role, varied=varied)


def _reader(
    f: Plottable,
    params: Params,
    variables: Variables,
    place: Place | None,
    has_window: bool = False,
    purpose: Purpose = "curve",
) -> Reader:
    if isinstance(known := getattr(f, "_reading", None), Reading) and not (params or variables):
        return known  # an sdf shape or a grid
    count, names = (variables, None) if isinstance(variables, int) else (None, variables)
    written = tuple("xyz"[:count]) if count else names
    if isinstance(f, str | Texts):
        from .._read.text import read_text

        return read_text(f, _numeric(params), written, place)
    if "sympy" in sys.modules and isinstance(f, sys.modules["sympy"].Basic):
        from .._read.sympy.expression import read_sympy

        return read_sympy(f, _numeric(params), written, place)
    if not callable(_innermost(f)):
        example = "lambda x, y: x**2 + y**2 - 1 or 'x^2 + y^2 = 1'"
        raise TypeError(
            f"f must be a function, an equation as text, a SymPy expression or a Field, but got "
            f"{describe(f)}; try {'its method predict' if hasattr(f, 'predict') else example}"
        )
    inner, is_path = f._f if isinstance(f, CurveWrapper) else f, isinstance(f, Parametric)
    # A function that has an executor may not be able to run here.
    if not isinstance(f, CurveWrapper) and not names and (count or not getattr(f, "_is_remote", 0)):
        call = probed_caller(_innermost(f), params, purpose, count)
    else:
        call = caller(_innermost(f), params, names, count)
    function = UserFunction(call, params, is_path)
    if is_path and function.arity != 1:
        raise TypeError("a parametric f takes t alone; give the rest values with params=")
    if isinstance(inner, Wrapper):
        setting = call.coordinates, call.arity, is_path
        return function.sampled(lambda params, box: inner._store((params, *setting), box))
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


def _numeric(params: Params) -> dict[str, Any]:
    """The parameters of text or SymPy, each as a float or a list of floats."""
    found: dict[str, Any] = {}
    for name, value in params.items():
        check = partial(number, f"params[{name!r}]")
        is_list = isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1
        if is_tracer(value) and not is_list:
            found[name] = value
        else:
            found[name] = list(map(check, value[: MAX_LIST + 1])) if is_list else check(value)
    return found


def checked_params(params: Params | None) -> dict[str, Any]:
    if params is None:
        return {}
    if not isinstance(params, Mapping):
        raise TypeError(f"params must be a dict such as {{'a': 2}}, but got {describe(params)}")
    # Keys may be SymPy symbols, and values 0-d arrays.
    return {
        str(name): value.item() if _is_zero_dimensional(value) else value
        for name, value in params.items()
    }


def _is_zero_dimensional(value: Any) -> bool:
    is_numeric = getattr(getattr(value, "dtype", None), "kind", None) is not None  # no random key
    return is_numeric and getattr(value, "shape", None) == () and not is_tracer(value)


def _checked_variables(variables: Variables, params: Params) -> tuple[str, ...] | int | None:
    if variables is None:
        return None
    if isinstance(variables, Integral):
        return integer("variables", variables, least=1, most=3)
    if isinstance(variables, str):
        variables = variables.replace(",", " ").split()
    if not isinstance(variables, Sequence):
        raise TypeError(
            f"variables must be a count, or names such as ('k', 'w'), but got {describe(variables)}"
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
