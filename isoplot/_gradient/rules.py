"""The derivatives that are written out, where JAX has none or its own serve badly."""

import math
from collections.abc import Callable

from .._graph.functions import call
from .._graph.node import ONE, Node, apply
from .._graph.operations import Derivatives, bessel


def _bessel_slope(below: float, above: float) -> Derivatives:
    def slope(node: Node, a: Node) -> tuple[Node]:
        assert node.operation
        lower, upper = (apply(bessel(node.name, node.operation.order + k), a) for k in (-1, 1))
        return (below * lower + above * upper,)

    return slope


# The condition under which an operation gives the first of its two candidates.
CHOICES: dict[str, Callable[..., Node]] = {
    "where": lambda condition, a, b: condition,
    "minimum": lambda a, b: apply("less_equal", a, b),
    "maximum": lambda a, b: apply("less_equal", b, a),
}


# Arithmetic, and slopes that JAX lacks, or whose JAX form overflows, cancels or has loose bounds.
DERIVATIVES: dict[str, Derivatives] = {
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
