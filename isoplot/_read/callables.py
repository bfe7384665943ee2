"""Read a Python callable: trace it if that gives its true values, else keep it as a black box."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._graph.jax_scope import jax_is_loaded, user_scope
from .._graph.node import COORDINATES, ONE, Node, Y, apply, variable
from .._graph.operations import Operation
from .._graph.tensors import Tensor
from .._graph.trace_jax import trace_jax
from .._program.program import program
from .black_box import BlackBox, at_point, complex_result, wrong_shape
from .formula import Formula
from .signatures import Caller, accepted, caller
from .trace_numpy import trace_numpy

Params = Mapping[str, Any]

_CHECK_POINTS = np.array([[0.37, 0.71, 0.53], [-1.3, 0.19, -0.41], [2.9, -1.7, 1.1]])


def read_callable(
    f: Callable[..., Any], params: Params, variables: Sequence[str] | None
) -> Formula:
    call = caller(f, params, variables)
    root = _read(call, params)
    if len(call.coordinates) > 1 or root.is_condition:
        return Formula(root, max(len(call.coordinates), 2))
    return Formula(Y - root, 2, explicit=True)


def read_gradient(gradient: Callable[..., Any], formula: Formula, params: Params) -> list[Node]:
    """The partial derivatives that the user's own function gives."""
    params = accepted(gradient, params)
    count = 1 if formula.explicit else formula.dimensions
    try:
        call = caller(gradient, params, [f"coordinate {k}" for k in range(count)])
    except TypeError:
        raise TypeError(f"gradient must take the same {count} coordinate(s) as f") from None
    if formula.explicit:
        return [-_read(call, params), ONE]

    def component(axis: int) -> Callable[..., Any]:
        def partial_derivative(*args: Any, **named: Any) -> Any:
            parts = gradient(*args, **named)
            found = len(parts) if isinstance(parts, list | tuple) or np.ndim(parts) else 1
            if found != count:
                raise ValueError(f"gradient must return {count} partial derivatives, not {found}")
            return parts[axis]

        return partial_derivative

    return [_read(replace(call, f=component(axis)), params) for axis in range(count)]


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _read(call: Caller, params: Params) -> Node:
    for names in _symbolic_choices(params):
        if (root := _traced(call, params, names)) is not None:
            return root
    box = BlackBox(lambda *point: call(point, params))
    count = len(call.coordinates)
    return apply(Operation("black box", count, box), *COORDINATES[:count])


def _symbolic_choices(params: Params) -> Iterator[tuple[str, ...]]:
    """Which parameters to leave open, most first. One that counts a loop must be a plain number."""
    numbers = tuple(name for name, value in params.items() if is_number(value))
    fractional = tuple(name for name in numbers if not isinstance(params[name], Integral))
    yield from dict.fromkeys([numbers, fractional, ()])


def _traced(call: Caller, params: Params, names: tuple[str, ...]) -> Node | None:
    count = len(call.coordinates)
    inputs = [*COORDINATES[:count], *map(variable, names)]

    def f(*args: Any) -> Any:
        return call(args[:count], {**params, **dict(zip(names, args[count:], strict=True))})

    # An error here is no loss: a real bug comes again when f is called as a black box.
    if (result := _attempt(trace_numpy, f, inputs)) is not None:
        root = _one_real(result)
        return root if _matches(root, call, params) else None
    if jax_is_loaded() and (result := _attempt(trace_jax, f, inputs)) is not None:
        return _one_real(result)
    return None


def _attempt(trace: Callable[..., Tensor], f: Callable[..., Any], inputs: list[Node]) -> Tensor:
    try:
        return trace(f, inputs)
    except Exception:
        return None


def _one_real(result: Tensor) -> Node:
    if result.size != 1:
        raise wrong_shape(result.shape)
    if not isinstance(result.item(), Node):
        raise complex_result()
    return result.item()


def _matches(root: Node, call: Caller, params: Params) -> bool:
    """Whether the graph gives what f gives at a few points. f may branch on its input's type."""
    points = _CHECK_POINTS[:, : len(call.coordinates)]
    numbers = {name: np.float64(value) for name, value in params.items() if is_number(value)}
    (traced,) = program(root).evaluate(dict([*numbers.items(), *enumerate(points.T)]))
    with user_scope(), np.errstate(all="ignore"):
        for point, ours in zip(points, np.broadcast_to(traced * 1.0, len(points)), strict=True):
            try:
                theirs = at_point(lambda *args: call(args, params), point) * 1.0
            except Exception:
                return False
            if np.isfinite(theirs) != np.isfinite(ours):
                return False
            if abs(ours - theirs) > 1e-6 * abs(theirs) + 1e-12:
                return False
    return True
