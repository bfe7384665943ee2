"""The derivative of each operation, as a small graph.

JAX differentiates each named function once. Programs then join the results by the chain rule, so
slopes have bounds like any other values, and a new formula costs no new JAX trace.
"""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce

from .._graph.blends import MIX
from .._graph.functions import call
from .._graph.node import ONE, ZERO, Node, apply, substitute, variable
from .._graph.operations import Operation, bessel
from .._read.jax.trace import trace_jax

RESULT = "result"


def is_differentiable(operations: Iterable[Operation]) -> bool:
    return all(operation.jax or _written_slopes(operation) for operation in operations)


@lru_cache(maxsize=1024)
def tangent(operation: Operation, varying: tuple[bool, ...]) -> Node:
    """The change in an operation's result, where only some of its arguments vary.

    Its inputs are `RESULT`, and ("argument", k) and ("change", k) for each argument.
    """
    args = _stand_ins(operation)
    changes = [variable(("change", k)) if varies else ZERO for k, varies in enumerate(varying)]
    if operation.name == "signed":
        return apply(operation, args[0], *changes[1:])
    if operation.name == "smooth_minimum":
        return apply(MIX, _slope(apply(operation, *args), 0), *changes[1:])
    if operation.name in _CHOICES:
        # Selecting, not weighting, keeps a NaN in the branch that lost out of the result.
        return apply("where", _CHOICES[operation.name](*args), *changes[-2:])
    node = apply(operation, *args)
    slopes = ((_slope(node, k), change) for k, change in enumerate(changes) if change is not ZERO)
    terms = (apply("chain", slope, change) for slope, change in slopes if slope is not ZERO)
    return substitute([reduce(Node.__add__, terms, ZERO)], {node: variable(RESULT)})[0]


def _stand_ins(operation: Operation) -> list[Node]:
    return [variable(("argument", index)) for index in range(operation.arity)]


def _written_slopes(operation: Operation) -> Callable[..., tuple[Node, ...]] | None:
    return operation.slopes or _SLOPES.get(operation.name)


def _slope(node: Node, index: int) -> Node:
    assert node.operation
    slopes = _written_slopes(node.operation)
    return slopes(node, *node.args)[index] if slopes else _slope_by_jax(node.operation, index)


def _slope_by_jax(operation: Operation, index: int) -> Node:
    import jax

    def slope(*args: jax.Array) -> jax.Array:
        def along(arg: jax.Array) -> jax.Array:
            assert operation.jax
            return operation.jax(*args[:index], arg, *args[index + 1 :])

        return jax.jvp(along, (args[index],), (1.0,))[1]

    return trace_jax(slope, _stand_ins(operation)).item()


def _bessel_slope(below: float, above: float) -> Callable[..., tuple[Node]]:
    def slope(node: Node, a: Node) -> tuple[Node]:
        assert node.operation
        lower, upper = (apply(bessel(node.name, node.operation.order + k), a) for k in (-1, 1))
        return (below * lower + above * upper,)

    return slope


# The condition under which an operation gives the first of its two candidates.
_CHOICES: dict[str, Callable[..., Node]] = {
    "where": lambda condition, a, b: condition,
    "minimum": lambda a, b: apply("less_equal", a, b),
    "maximum": lambda a, b: apply("less_equal", b, a),
}

# Arithmetic, and slopes that JAX lacks, or whose JAX form overflows, cancels or has loose bounds.
_SLOPES: dict[str, Callable[..., tuple[Node, ...]]] = {
    "multiply": lambda node, a, b: (b, a),
    "whole_power": lambda node, a: (node.operation.order * a ** (node.operation.order - 1),),
    "divide": lambda node, a, b: (1 / b, -node / b),
    "power": lambda node, a, b: (b * a ** (b - 1), node * call("log", a)),
    "remainder": lambda node, a, b: (ONE, -call("floor_divide", a, b)),
    "hypot": lambda node, a, b: (call("direction_cosine", a, b), call("direction_cosine", b, a)),
    "direction_cosine": lambda node, a, b: (
        b * b / call("hypot", a, b) ** 3,
        -a * b / call("hypot", a, b) ** 3,
    ),
    "arctan2": lambda node, y, x: (x / (x * x + y * y), -y / (x * x + y * y)),
    "tanh": lambda node, a: (call("cosh", a) ** -2,),
    "erf": lambda node, a: (call("exp", -(a * a)) * (2 / math.pi**0.5),),
    "erfc": lambda node, a: (call("exp", -(a * a)) * (-2 / math.pi**0.5),),
    "expit": lambda node, a: (node * call("expit", -a),),
    "sinc": lambda node, a: (call("sinc_slope", a),),
    "gamma": lambda node, a: (node * call("digamma", a),),
    "chain": lambda node, slope, change: (change, slope),
    "jv": _bessel_slope(0.5, -0.5),
    "yv": _bessel_slope(0.5, -0.5),
    "iv": _bessel_slope(0.5, 0.5),
    "kv": _bessel_slope(-0.5, -0.5),
}
