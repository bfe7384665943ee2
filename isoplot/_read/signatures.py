"""Which of a callable's arguments are coordinates, and how to pass them."""

import inspect
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from inspect import Parameter
from typing import Any

import numpy as np

from .._util.types import AnyFunction, Array, Params
from .bindings import Binding
from .points import Packing, Purpose, packing_of

_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


@dataclass(frozen=True)
class Caller:
    """Calls f with a point's coordinates, in order, and with parameters by name."""

    f: AnyFunction
    coordinates: tuple[str, ...]  # the arguments that take them
    leading: tuple[str, ...]  # the arguments that go by position
    packing: Packing | None = None  # if one argument takes them all

    @property
    def arity(self) -> int:
        return self.packing.width if self.packing else len(self.coordinates)

    def __call__(self, params: Params, *point: Array) -> Array:
        if self.packing:
            return self.packing.call(partial(self._with, params), point)
        return self._with(params, *point)

    def _with(self, params: Params, *args: Array) -> Array:
        named = {**params, **dict(zip(self.coordinates, args, strict=True))}
        return self.f(*[named.pop(name) for name in self.leading], **named)


def caller(
    f: AnyFunction,
    params: Collection[str],
    variables: Sequence[str] | None,
    count: int | None = None,
) -> Caller:
    """Match the arguments of f to coordinates and parameters, or say why they don't match.

    `variables` names the coordinates. `count` says how many they are, in one argument or several.
    """
    arguments = _arguments(f)
    _check_names(arguments, params)
    positional = [a.name for a in arguments if a.kind in _POSITIONAL]
    required = [a for a in arguments if a.default is a.empty and a.kind not in _VARIADIC]
    open_names = [a.name for a in required if a.name not in params]
    if count and len(set(open_names) & set(positional)) != 1:
        variables = [f"coordinate {k}" for k in range(count)]
    if variables is None:
        coordinates = tuple(name for name in open_names if name in positional)
    elif set(variables) <= {a.name for a in arguments}:
        coordinates = tuple(variables)
    else:
        positional += [f"*{k}" for k in range(len(variables)) if _has(arguments, _VARIADIC[0])]
        coordinates = tuple(name for name in positional if name not in params)[: len(variables)]
    _check_coordinates(coordinates, open_names, variables)
    given = [name in params or name in coordinates for name in positional]
    return Caller(Binding(f), coordinates, tuple(positional[: [*given, False].index(False)]))


def probed_caller(f: AnyFunction, params: Params, purpose: Purpose, count: int | None) -> Caller:
    """`caller`, once calls have shown whether a lone argument is a number, a point or rows."""

    def packed(call: Caller, width: int | None) -> Caller:
        return replace(call, packing=packing_of(partial(call._with, params), f, purpose, width))

    arguments = [a for a in _arguments(f) if a.default is a.empty and a.name not in params]
    if arguments and arguments[0].kind == Parameter.VAR_POSITIONAL:  # as Flax's `apply` has
        lone = packed(caller(f, params, None, 1), None)
        if lone.packing and count in (None, lone.arity):
            return lone
    call = caller(f, params, None, count)
    return call if len(call.coordinates) > 1 or count == 1 else packed(call, count)


def accepted(f: AnyFunction, params: Params) -> dict[str, Any]:
    """The entries of `params` that f has an argument for."""
    arguments = _arguments(f)
    names = params if _has(arguments, Parameter.VAR_KEYWORD) else [a.name for a in arguments]
    return {name: value for name, value in params.items() if name in names}


def _arguments(f: AnyFunction) -> list[Parameter]:
    count = getattr(f, "nin", None)
    if not isinstance(count, int):
        try:
            plain = f.pyfunc if isinstance(f, np.vectorize) else f
            return list(inspect.signature(plain).parameters.values())
        except ValueError:  # a built-in such as math.log
            return [Parameter("x", _POSITIONAL[0]), Parameter("more", Parameter.VAR_POSITIONAL)]
    return [Parameter(f"x{k + 1}", Parameter.POSITIONAL_ONLY) for k in range(count)]


def _has(arguments: list[Parameter], kind: object) -> bool:
    return any(argument.kind == kind for argument in arguments)


def _check_names(arguments: list[Parameter], params: Collection[str]) -> None:
    names = [a.name for a in arguments if a.kind not in _VARIADIC]
    unknown = [name for name in params if name not in names]
    if unknown and not _has(arguments, Parameter.VAR_KEYWORD):
        raise ValueError(
            f"params names {unknown[0]!r}, but the arguments of f are ({', '.join(names)}); "
            "use one of those"
        )


def _check_coordinates(
    coordinates: tuple[str, ...], required: list[str], variables: Sequence[str] | None
) -> None:
    if variables is not None and len(variables) != len(coordinates):
        raise TypeError(
            f"variables names {len(variables)} coordinates, but f takes {len(coordinates)} "
            "arguments besides its params; give one name for each"
        )
    if not 1 <= len(coordinates) <= 3:
        raise TypeError(
            f"f must take 1, 2 or 3 coordinates, but it requires {len(coordinates)} positional "
            f"arguments ({', '.join(coordinates)}); give the others values with params=, "
            "or name the coordinates with variables="
        )
    if missing := [name for name in required if name not in coordinates]:
        raise TypeError(
            f"f requires the argument {missing[0]!r}, which is not a coordinate; "
            f"give it a value with params={{{missing[0]!r}: ...}}"
        )
