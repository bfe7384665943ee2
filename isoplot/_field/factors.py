"""Simpler values with the same zeros. A square or a product hides a plain change of sign."""

from functools import lru_cache

import numpy as np

from .._graph.node import Node, apply, in_order

_KEEP_ZEROS = {
    *("negative", "absolute", "sign", "whole_power", "sqrt", "cbrt", "expm1", "log1p", "erf"),
    *("sinh", "tanh", "arcsin", "arctan", "arcsinh", "arctanh"),
}
_NEVER_ZERO = {"exp", "cosh", "expit", "erfc"}
_PHASES = {"sin": 0, "cos": 1}  # in quarter turns
_MOST_FACTORS = 64


@lru_cache(maxsize=64)
def factors_of(value: Node) -> tuple[Node, ...]:
    """Values whose zeros, taken together, are those of `value`."""
    total: set[Node] = set()
    for node in in_order([value]):
        if node.operation is None or node.operation.total and total.issuperset(node.args):
            total.add(node)
    found: list[Node] = []
    seen, stack = set(), [value]
    while stack:
        node = stack.pop()
        if node not in seen:
            seen.add(node)
            parts = _parts(node, total, may_split=len(found) + len(stack) < _MOST_FACTORS)
            found += [node] if parts is None else []
            stack += parts or []
    return tuple(found)


def _parts(node: Node, total: set[Node], may_split: bool) -> list[Node] | None:
    def never_zero(part: Node) -> bool:
        if part.value is not None:
            return bool(np.isfinite(part.value) and part.value != 0)
        return part.name in _NEVER_ZERO and part in total

    if node.name in _KEEP_ZEROS:
        return [node.args[0]]
    if node.name == "power" and node.args[1].value is not None and node.args[1].value > 0:
        return [node.args[0]]
    if node.name in ("multiply", "divide") and never_zero(node.args[1]):
        return [node.args[0]]
    if node.name == "multiply" and never_zero(node.args[0]):
        return [node.args[1]]
    # A factor that has poles or gaps could cancel, or leave undefined, the zeros of the other.
    if node.name == "multiply" and node in total and may_split:
        return list(node.args)
    if node.name in ("add", "subtract") and all(arg.name in _PHASES for arg in node.args):
        return _beats(node)
    return _unwrapped(*node.args) if node.name == "subtract" else None


def _unwrapped(left: Node, right: Node) -> list[Node] | None:
    """g(a) = g(b) without the g, which could underflow or overflow on both sides."""
    operation = left.operation
    if operation is None or operation is not right.operation:
        return None
    a, b = left.args[0], right.args[0]
    if operation.name == "whole_power":
        return [a - b] if operation.order % 2 else [a - b, a + b]
    return [a - b] if operation.name in ("exp", "tanh", "erf", "expit", "sinh") else None


def _beats(waves: Node) -> list[Node]:
    """A sum of two equal waves is a product. Its factors' curves cross, which is slow to follow."""
    (a, a_phase), (b, b_phase) = ((wave.args[0], _PHASES[wave.name]) for wave in waves.args)
    b_phase += 2 if waves.name == "add" else 0

    def half_wave(angle: Node, phase: int) -> Node:
        return apply("sin", angle * 0.5 + phase % 4 * np.pi / 4)

    # sin a - sin b = 2 sin((a - b)/2) sin((a + b + π)/2)
    return [half_wave(a - b, a_phase - b_phase), half_wave(a + b, a_phase + b_phase + 2)]
