"""Nodes of the graph. Equal subexpressions are one object, so `is` compares formulas."""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from threading import RLock
from typing import Any
from weakref import ref

import numpy as np

from .._util.arrays import quietly
from .._util.lazy import is_tracer
from .intervals.core import point
from .operations import OPERATIONS, Operation, whole_power

_LARGEST_WHOLE_POWER = 2**20  # which takes 20 squarings
_NUMBERS = float, int, np.float64
_PARTIAL, _SAMPLED, _TRACED = 8, 16, 32  # bits of `Node.traits`, above those of the coordinates
_CHOICES = {"minimum", "maximum", "smooth_minimum", "where", "logical_and", "logical_or"}


@dataclass(frozen=True, eq=False)
class Traced:
    """The name of an input that holds its own value, which is a JAX tracer."""

    value: Any


class Node:
    """A constant, an input, or an operation on other nodes. It stands for one real number.

    Get one from `constant`, `variable` or `apply`. The inputs 0, 1 and 2 are the coordinates;
    a parameter is an input named by a string.
    """

    __slots__ = ("__weakref__", "args", "key", "name", "operation", "traits", "uses", "value")

    def __init__(
        self,
        operation: Operation | None = None,
        args: tuple["Node", ...] = (),
        value: Any = None,
        key: Hashable = None,
    ) -> None:
        self.operation, self.args = operation, args
        self.value = value  # a constant's np.float64 or np.bool_
        self.key = key  # an input's name
        self.name: str = operation.name if operation else ""
        traits, uses = 0 if value == value else _PARTIAL, 0.0
        if key is not None:
            traits, uses = 1 << key if key in (0, 1, 2) else _TRACED * (type(key) is Traced), 1.0
        elif operation:
            is_total = operation.total or self.name == "divide" and _is_factor(args[1])
            traits = (0 if is_total else _PARTIAL) | (0 if operation.bounds else _SAMPLED)
            for arg in args[:1] if self.name == "signed" else args:
                traits |= arg.traits
                uses = max(uses, arg.uses) if self.name in _CHOICES else uses + arg.uses
        self.traits: int = traits  # inherited bits: one for each coordinate, and those above
        self.uses: float = uses  # of the inputs, with nothing shared and each choice made

    @property
    def axes(self) -> list[int]:
        """The coordinates that it depends on."""
        return [axis for axis in range(3) if self.traits >> axis & 1]

    @property
    def is_total(self) -> bool:
        """Whether it is defined and continuous everywhere."""
        return not self.traits & _PARTIAL

    @property
    def has_bounds(self) -> bool:
        return not self.traits & _SAMPLED

    @property
    def is_traced(self) -> bool:
        """Whether it depends on a JAX tracer, so that only JAX can compute it."""
        return bool(self.traits & _TRACED)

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


class _Entry(ref[Node]):
    __slots__ = ("identity",)
    identity: Hashable


# With a WeakValueDictionary, a long formula would take a quarter longer to read.
_entries: dict[Hashable, _Entry] = {}
_lock = RLock()  # a node may be freed, and so forgotten, by the thread that holds it


def _interned(identity: Hashable, *parts: Any) -> Node:
    """The one node with an identity. If there is none yet, it is made of the `parts`."""
    with _lock:
        if not (node := (entry := _entries.get(identity)) and entry()):
            entry = _entries[identity] = _Entry(node := Node(*parts), _forget)
            entry.identity = identity
        return node


def _forget(entry: _Entry, entries: dict[Hashable, _Entry] = _entries, lock: Any = _lock) -> None:
    """Drop a freed node's entry. The defaults outlive the module's names as Python shuts down."""
    with lock:
        if entries.get(entry.identity) is entry:
            del entries[entry.identity]


def constant(value: Any) -> Node:
    if type(value) not in _NUMBERS and is_tracer(value):
        return variable(Traced(value))
    is_truth = type(value) not in _NUMBERS and np.asarray(value).dtype == bool
    value = bool(value) if is_truth else float(value)
    # As keys, 0.0 would equal -0.0, True would equal 1.0, and NaN would equal nothing.
    identity = value if value and value == value and not is_truth else repr(value)
    return _interned(identity, None, (), np.bool_(value) if is_truth else np.float64(value))


def variable(key: Hashable) -> Node:
    return _interned((None, key), None, (), None, key)


COORDINATES = X, Y, Z = variable(0), variable(1), variable(2)
ZERO, ONE, UNDEFINED = constant(0.0), constant(1.0), constant(np.nan)
TRUE, FALSE = constant(True), constant(False)
_TWO = constant(2.0)  # held, or each square would make it and free it again


def apply(operation: Operation | str, *operands: Operand) -> Node:
    """The node for an operation, simplified only in ways that keep its values and its domain."""
    if isinstance(operation, str):
        operation = OPERATIONS[operation]
    args = tuple([x if type(x) is Node else constant(x) for x in operands])
    is_number = args[0].value is not None and all(arg.value is not None for arg in args)
    if is_number and (folded := _folded(operation, [arg.value for arg in args])):
        return folded
    if (simplify := _SIMPLER.get(operation.name)) and (simpler := simplify(*args)):
        return simpler
    # The identity holds ids, not nodes: that keeps freeing a deep graph from recursing.
    return _interned((id(operation), *map(id, args)), operation, args)


def _folded(operation: Operation, values: list[Any]) -> Node | None:
    """An operation on constants: undefined at a pole, and None if it is too large for a float."""
    with quietly():
        result = operation.numpy(*values)
        if not np.isinf(result) or not np.isfinite(values).all() or not operation.bounds:
            return constant(result)
        return None if operation.bounds(*map(point, values)).continuous else UNDEFINED


def balanced(name: str, nodes: Sequence[Node]) -> Node:
    """Many nodes joined by an associative operation, in a tree of the least depth."""
    while len(nodes) > 2:
        pairs = [apply(name, a, b) for a, b in zip(nodes[::2], nodes[1::2], strict=False)]
        nodes = [*pairs, *nodes[2 * len(pairs) :]]
    return nodes[0] if len(nodes) == 1 else apply(name, *nodes)


def _chained(slope: Node, change: Node) -> Node | None:
    if change is ZERO:
        return ZERO
    return slope * change if _is_factor(slope) or _is_factor(change) and slope.is_total else None


def _chosen(condition: Node, a: Node, b: Node) -> Node | None:
    if condition.value is not None or a is b:
        return a if condition.value else b
    return _extreme(condition, a, b) if condition.name in ("less", "less_equal") else None


def _is_factor(node: Node) -> bool:
    return node.value is not None and 0 < abs(node.value) < np.inf


def _extreme(comparison: Node, a: Node, b: Node) -> Node | None:
    """where(a < b, a, b) as a minimum, which is continuous and can be balanced."""
    if set(comparison.args) != {a, b} or not (a.is_total and b.is_total):
        return None
    return apply("minimum" if comparison.args[0] is a else "maximum", a, b)


def _gathered(a: Node, b: Node) -> Node | None:
    """x * x as a power, whose bounds are tighter than a product's."""
    base, n = (a.args[0], a.operation.order) if a.operation and a.name == "whole_power" else (a, 1)
    if a is b:
        return apply(whole_power(2), a)
    return apply(whole_power(int(n) + 1), b) if base is b else None


def fixed_power(base: Node, exponent: float) -> Node | None:
    if exponent == 0.5:
        return apply("sqrt", base)
    if exponent % 1 or not 0 < abs(exponent) <= _LARGEST_WHOLE_POWER:
        return None
    raised = base if abs(exponent) == 1 else apply(whole_power(int(abs(exponent))), base)
    return raised if exponent > 0 else 1 / raised


_SIMPLER: dict[str, Callable[..., Node | None]] = {
    "negative": lambda a: a.args[0] if a.name == "negative" else None,
    "add": lambda a, b: a if b is ZERO else b if a is ZERO else None,
    "subtract": lambda a, b: a if b is ZERO else None,
    "multiply": lambda a, b: a if b is ONE else b if a is ONE else _gathered(a, b),
    "divide": lambda a, b: a if b is ONE else None,
    "power": lambda a, b: None if b.value is None else fixed_power(a, float(b.value)),
    "chain": _chained,
    "where": _chosen,
}


def in_order(roots: Iterable[Node], through: Container[str] | None = None) -> list[Node]:
    """Every node under `roots`, once, each after its arguments; or only `through` some names."""
    done: dict[Node, None] = {}
    path: list[Node] = []
    waiting = [iter(roots)]
    while waiting:
        for node in waiting[-1]:
            if node in done:
                continue
            if node.args and (through is None or node.name in through):
                path.append(node)
                waiting.append(iter(node.args))
                break
            done[node] = None
        else:
            waiting.pop()
            if path:
                done[path.pop()] = None
    return list(done)


def uses_among(nodes: Iterable[Node]) -> Counter[Node]:
    """How many times each node is an argument of these."""
    return Counter(chain.from_iterable([node.args for node in nodes]))


def inputs_of(*roots: Node) -> set[Hashable]:
    return {node.key for node in in_order(roots) if node.key is not None}


def substitute(roots: Iterable[Node], replacements: Mapping[Node, Node]) -> list[Node]:
    """`roots` with some nodes replaced, all at once."""
    roots = list(roots)
    if not replacements:
        return roots
    new = dict(replacements)
    for node in in_order(roots):
        if node not in new:
            args = (new[arg] for arg in node.args)
            new[node] = apply(node.operation, *args) if node.operation else node
    return [new[root] for root in roots]


def unbounded_forms(*roots: Node) -> list[Any]:
    """The NumPy forms of the operations under some nodes that have no interval form."""
    nodes = in_order(root for root in roots if not root.has_bounds)
    return [node.operation.numpy for node in nodes if node.operation and not node.operation.bounds]
