"""Nodes of the graph. Equal subexpressions are one object, so `is` compares formulas."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from .operations import OPERATIONS, Operation, whole_power

_LARGEST_WHOLE_POWER = 2**20


class Node:
    """A constant, an input, or an operation on other nodes. It stands for one real number.

    The inputs 0, 1 and 2 are the coordinates; a parameter is an input named by a string.
    """

    __slots__ = ("__weakref__", "args", "key", "operation", "value")

    operation: Operation | None
    args: tuple["Node", ...]
    value: Any  # a constant's np.float64 or np.bool_, else None
    key: Hashable  # an input's name, else None

    @property
    def name(self) -> str:
        return self.operation.name if self.operation else ""

    @property
    def is_condition(self) -> bool:
        return self.operation.logical if self.operation else isinstance(self.value, np.bool_)

    def __add__(self, other: "Operand") -> "Node":
        return apply("add", self, other)

    def __radd__(self, other: "Operand") -> "Node":
        return apply("add", other, self)

    def __sub__(self, other: "Operand") -> "Node":
        return apply("subtract", self, other)

    def __rsub__(self, other: "Operand") -> "Node":
        return apply("subtract", other, self)

    def __mul__(self, other: "Operand") -> "Node":
        return apply("multiply", self, other)

    def __rmul__(self, other: "Operand") -> "Node":
        return apply("multiply", other, self)

    def __truediv__(self, other: "Operand") -> "Node":
        return apply("divide", self, other)

    def __rtruediv__(self, other: "Operand") -> "Node":
        return apply("divide", other, self)

    def __pow__(self, other: "Operand") -> "Node":
        return apply("power", self, other)

    def __neg__(self) -> "Node":
        return apply("negative", self)


Operand = Node | float

_nodes: WeakValueDictionary[Hashable, Node] = WeakValueDictionary()


def _shared(
    operation: Operation | None, args: tuple[Node, ...], value: Any = None, key: Hashable = None
) -> Node:
    # The key holds ids, not nodes: that keeps freeing a deep graph from recursing through here.
    identity = (operation, *map(id, args)) if operation else (repr(value), key)
    node = _nodes.get(identity)
    if node is None:
        node = Node()
        node.operation, node.args, node.value, node.key = operation, args, value, key
        _nodes[identity] = node
    return node


def constant(value: Any) -> Node:
    is_truth = np.asarray(value).dtype == bool
    return _shared(None, (), np.bool_(value) if is_truth else np.float64(value))


def variable(key: Hashable) -> Node:
    return _shared(None, (), key=key)


COORDINATES = X, Y, Z = variable(0), variable(1), variable(2)
ZERO, ONE = constant(0.0), constant(1.0)
TRUE, FALSE = constant(True), constant(False)


def apply(operation: Operation | str, *operands: Operand) -> Node:
    """The node for an operation, simplified only in ways that keep its values and its domain."""
    if isinstance(operation, str):
        operation = OPERATIONS[operation]
    args = tuple(a if isinstance(a, Node) else constant(a) for a in operands)
    if all(arg.value is not None for arg in args):
        with np.errstate(all="ignore"):
            return constant(operation.numpy(*(arg.value for arg in args)))
    return _simpler(operation.name, *args) or _shared(operation, args)


def _simpler(name: str, a: Node, b: Node | None = None, *rest: Node) -> Node | None:
    if b is None:
        return a.args[0] if name == a.name == "negative" else None
    if name in ("add", "subtract") and b is ZERO or name in ("multiply", "divide") and b is ONE:
        return a
    if name == "add" and a is ZERO or name == "multiply" and a is ONE:
        return b
    if name == "multiply":
        return _gathered(a, b)
    if name == "power" and b.value is not None:
        return _fixed_power(a, float(b.value))
    if name == "where" and (a.value is not None or b is rest[0]):
        return b if a.value else rest[0]
    return None


def _gathered(a: Node, b: Node) -> Node | None:
    """x * x as a power, whose bounds are tighter than a product's."""
    base, n = (a.args[0], a.operation.order) if a.operation and a.name == "whole_power" else (a, 1)
    if a is b:
        return apply(whole_power(2), a)
    return apply(whole_power(int(n) + 1), b) if base is b else None


def _fixed_power(base: Node, exponent: float) -> Node | None:
    if exponent == 0.5:
        return apply("sqrt", base)
    if exponent % 1 or not 0 < abs(exponent) <= _LARGEST_WHOLE_POWER:
        return None
    raised = base if abs(exponent) == 1 else apply(whole_power(int(abs(exponent))), base)
    return raised if exponent > 0 else 1 / raised


def in_order(roots: Iterable[Node]) -> list[Node]:
    """Every node under `roots`, once, each after its arguments."""
    done: dict[Node, None] = {}
    stack = list(roots)[::-1]
    while stack:
        waiting = [arg for arg in stack[-1].args if arg not in done]
        if waiting:
            stack += waiting[::-1]
        else:
            done[stack.pop()] = None
    return list(done)


def inputs_of(*roots: Node) -> set[Hashable]:
    return {node.key for node in in_order(roots) if node.key is not None}


def substitute(roots: Iterable[Node], replacements: Mapping[Node, Node]) -> list[Node]:
    """`roots` with some nodes replaced, all at once."""
    roots = list(roots)
    new = dict(replacements)
    for node in in_order(roots):
        if node not in new:
            args = (new[arg] for arg in node.args)
            new[node] = apply(node.operation, *args) if node.operation else node
    return [new[root] for root in roots]
