"""Forward-mode autodiff on the graph.

JAX differentiates each named function once, and the sum, product and chain rules join the results.
The derivative is thus a graph like any other, with bounds of its own, and a new formula costs no
new JAX trace.
"""

import math
from collections.abc import Callable
from functools import lru_cache, reduce

from .functions import call
from .node import COORDINATES, ZERO, Node, apply, constant, in_order, substitute, variable
from .operations import Operation, bessel
from .trace_jax import trace_jax


def is_differentiable(root: Node) -> bool:
    operations = (node.operation for node in in_order([root]) if node.operation)
    return all(operation.jax or _written_slopes(operation) for operation in operations)


def _written_slopes(operation: Operation) -> Callable[..., tuple[Node, ...]] | None:
    return operation.slopes or _SLOPES.get(operation.name)


@lru_cache(maxsize=128)
def derivative(root: Node, wrt: Node) -> Node:
    changes = {wrt: constant(1.0)}
    for node in in_order([root]):
        if not node.is_condition and any(arg in changes for arg in node.args):
            change = _change(node, [changes.get(arg, ZERO) for arg in node.args])
            if change is not ZERO:
                changes[node] = change
    return changes.get(root, ZERO)


def _change(node: Node, changes: list[Node]) -> Node:
    # Selecting, not weighting, keeps a NaN in the branch that lost out of the result.
    if node.name == "where":
        return apply("where", node.args[0], *changes[1:])
    if node.name in ("minimum", "maximum"):
        a, b = node.args if node.name == "minimum" else node.args[::-1]
        return apply("where", apply("less_equal", a, b), *changes)
    if node.name in ("add", "subtract", "negative"):
        return apply(node.name, *changes)
    terms = (_term(node, index, change) for index, change in enumerate(changes))
    return reduce(Node.__add__, terms)


def _term(node: Node, index: int, change: Node) -> Node:
    assert node.operation
    if change is ZERO:
        return ZERO
    if slopes := _written_slopes(node.operation):
        slope = slopes(node, *node.args)[index]
    elif (body := node.operation.body) is not None:
        arguments = dict(zip(COORDINATES, node.args, strict=False))
        (slope,) = substitute([derivative(body, COORDINATES[index])], arguments)
    else:
        stand_ins = dict(zip(_stand_ins(node.operation), node.args, strict=True))
        (slope,) = substitute([_slope_by_jax(node.operation, index)], stand_ins)
    if slope is ZERO:
        return ZERO
    if node.name in _STEEP and change.value is None:
        return apply("chain", slope, change)
    return slope * change


def _stand_ins(operation: Operation) -> list[Node]:
    return [variable(("argument", index)) for index in range(operation.arity)]


@lru_cache(maxsize=256)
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


# Operations whose slope can be infinite where their value is finite.
_STEEP = {"sqrt", "cbrt", "power", "hypot", "arcsin", "arccos", "arccosh", "arctan2"}

# Arithmetic, and slopes that JAX lacks, or whose JAX form overflows, cancels or has loose bounds.
_SLOPES: dict[str, Callable[..., tuple[Node, ...]]] = {
    "multiply": lambda node, a, b: (b, a),
    "whole_power": lambda node, a: (node.operation.order * a ** (node.operation.order - 1),),
    "divide": lambda node, a, b: (1 / b, -node / b),
    "power": lambda node, a, b: (b * a ** (b - 1), node * call("log", a)),
    "remainder": lambda node, a, b: (constant(1.0), -call("floor_divide", a, b)),
    "hypot": lambda node, a, b: (a / node, b / node),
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
