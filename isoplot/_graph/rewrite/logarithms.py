"""A formula rewritten so that steps which overflow are done on logarithms."""

import math
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import NamedTuple

from ..functions import call
from ..node import ONE, UNDEFINED, ZERO, Node, apply, in_order


class _Large(NamedTuple):
    """The number sign * exp(size)."""

    sign: Node
    size: Node


@lru_cache(maxsize=32)
def without_overflow(root: Node) -> Node:
    """The same function, with logarithms, quotients and roots of large numbers taken safely."""
    plain: dict[Node, Node] = {}
    large: dict[Node, _Large] = {}
    for node in in_order([root]):
        args = [plain[arg] for arg in node.args]
        plain[node] = apply(node.operation, *args) if node.operation else node
        if node.name in _SOURCES:
            large[node] = _SOURCES[node.name](plain[node], *args)
        elif any(arg in large for arg in node.args):
            parts = [large.get(arg) or _as_large(plain[arg]) for arg in node.args]
            if node.name in ("log", "log1p"):
                sign, size = _sum(parts[0], _Large(ONE, ZERO)) if node.name == "log1p" else parts[0]
                plain[node] = apply("where", apply("less", 0.0, sign), size, UNDEFINED)
            elif node.name in _STEPS:
                large[node] = _STEPS[node.name](*parts)
                if node.name in ("multiply", "divide", "sqrt"):
                    plain[node] = large[node].sign * call("exp", large[node].size)
    return plain[root]


def _as_large(a: Node) -> _Large:
    return _Large(call("sign", a), call("log", call("absolute", a)))


def _sum(*terms: _Large) -> _Large:
    """The largest term is pulled out, which leaves a modest sum."""
    largest = reduce(partial(call, "maximum"), (term.size for term in terms))
    rest = reduce(Node.__add__, (sign * call("exp", size - largest) for sign, size in terms))
    is_positive = all(term.sign is ONE for term in terms)
    sign, size = _Large(ONE, call("log", rest)) if is_positive else _as_large(rest)
    return _Large(sign, largest + size)


def _halved(a: Node, sign: Node) -> _Large:
    return _sum(_Large(ONE, a - math.log(2)), _Large(sign, -a - math.log(2)))


_SOURCES: dict[str, Callable[..., _Large]] = {
    "exp": lambda node, a: _Large(ONE, a),
    "expm1": lambda node, a: _Large(
        call("sign", a), call("maximum", a, 0) + call("log", -call("expm1", -call("absolute", a)))
    ),
    "cosh": lambda node, a: _halved(a, ONE),
    "sinh": lambda node, a: _halved(a, -ONE),
    "gamma": lambda node, a: _Large(call("sign", node), call("gammaln", a)),
    "power": lambda node, a, b: _Large(ONE, b * call("log", a)),
    "whole_power": lambda node, a: _Large(
        call("sign", a) if node.operation.order % 2 else ONE,
        node.operation.order * _as_large(a).size,
    ),
}

_STEPS: dict[str, Callable[..., _Large]] = {
    "add": _sum,
    "subtract": lambda a, b: _sum(a, _Large(-b.sign, b.size)),
    "negative": lambda a: _Large(-a.sign, a.size),
    "multiply": lambda a, b: _Large(a.sign * b.sign, a.size + b.size),
    "divide": lambda a, b: _Large(a.sign * b.sign, a.size - b.size),
    "sqrt": lambda a: _Large(call("sqrt", a.sign), a.size / 2),
}
