"""Linear functions of the coordinates, such as a model's flat faces, each made into one step.

Steps are joined only where the one step rounds as they do. So k (x - a) stays as it is: multiplied
out, it would lose the digits of a window near a.
"""

from collections.abc import Callable, Iterable
from functools import cache, reduce
from operator import add, mul, neg
from typing import Any, NamedTuple

from .._graph.node import Node
from .program import Program, Step
from .tapes import CONSTANT, Kind
from .terms import composite


class Linear(NamedTuple):
    axes: tuple[Any, ...]
    weights: tuple[float, ...]  # one for each of those, summed in that order
    offset: float = 0.0
    steps: int = 0  # that it takes as it is written


def linear_steps(program: Program, steps: Iterable[Step]) -> dict[int, Linear]:
    """By their slots, those that stand for several steps."""
    forms = {slot: Linear((), (), float(value)) for slot, value in program.constants.items()}
    forms |= {slot: Linear((axis,), (1.0,)) for slot, axis in program.inputs.items()}
    for operation, args, result in steps:
        is_linear = args[0] in forms and args[-1] in forms and operation.name in _RULES
        if is_linear and (form := _RULES[operation.name](forms[args[0]], forms[args[-1]])):
            forms[result] = form
    return {slot: form for slot, form in forms.items() if form.steps > 1}


@cache
def kind_of(axes: tuple[int, ...]) -> Kind:
    """Its arguments are those coordinates, their weights, and the offset."""

    def build(*args: Node) -> Node:
        return reduce(add, map(mul, args[: len(axes)], args[len(axes) :])) + args[-1]

    sources = (*axes, *[CONSTANT] * (len(axes) + 1))
    return Kind(composite("linear", build, len(sources)), sources)


def _sum(a: Linear, b: Linear) -> Linear | None:
    if (len(a.axes), b.axes) < (len(b.axes), a.axes):  # the longer first, or else the earlier axis
        a, b = b, a
    if a.offset or b.axes and (b.offset or len(b.axes) > 1 or b.axes[0] in a.axes):
        return None
    return Linear(a.axes + b.axes, a.weights + b.weights, b.offset, a.steps + b.steps + 1)


def _negative(a: Linear, steps: int) -> Linear:
    return Linear(a.axes, (*map(neg, a.weights),), -a.offset, a.steps + steps)


def _product(a: Linear, b: Linear) -> Linear | None:
    a, b = (a, b) if a.axes else (b, a)
    return None if a.steps or b.axes else Linear(a.axes, (b.offset,), 0.0, 1)


_RULES: dict[str, Callable[[Linear, Linear], Linear | None]] = {
    "add": _sum,
    "subtract": lambda a, b: _sum(a, _negative(b, 0)),
    "negative": lambda a, _: _negative(a, 1),
    "multiply": _product,
}
