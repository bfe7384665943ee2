"""Conditions taken apart: into equations, which are curves, and the rest, which is an area."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from .functions import as_number
from .node import FALSE, ONE, TRUE, ZERO, Node, apply, in_order, substitute

MAX_EQUATIONS = 256  # each costs a search of its own

_INEQUALITIES = ("less", "less_equal")
_REVERSED = {"less": "less_equal", "less_equal": "less"}
_COMPARISONS = (*_INEQUALITIES, "equal")
_CONNECTIVES = ("logical_and", "logical_or", "logical_not")


class Equation(NamedTuple):
    """The points at which `value` and all the `others` are 0, and `guard` holds."""

    value: Node
    guard: Node = TRUE
    others: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Relation:
    """The union of some equations and an area. Its conditions compare values with 0."""

    equations: tuple[Equation, ...] = ()
    area: Node = FALSE

    def __or__(self, other: "Relation") -> "Relation":
        return Relation(self.equations + other.equations, either(self.area, other.area))

    def __and__(self, other: "Relation") -> "Relation":
        if len(self.equations) * len(other.equations) > MAX_EQUATIONS:
            raise ValueError(
                f"the relation combines into more than {MAX_EQUATIONS} equations; plot it in parts"
            )
        meetings = [
            Equation(a.value, both(a.guard, b.guard), (*a.others, b.value, *b.others))
            for a, b in product(self.equations, other.equations)
        ]
        parts = [
            equation._replace(guard=both(equation.guard, rest.area))
            for one, rest in ((self, other), (other, self))
            for equation in one.equations
            if rest.area is not FALSE
        ]
        return Relation((*parts, *meetings), both(self.area, other.area))

    @property
    def values(self) -> list[Node]:
        """Every value that it compares with 0."""
        found = [value for each in self.equations for value in (each.value, *each.others)]
        for condition in (self.area, *(each.guard for each in self.equations)):
            found += [term.args[0] for term in terms_of(condition) if is_inequality(term)]
        return list(dict.fromkeys(found))

    def mapped(self, change: Callable[[Node], Node]) -> "Relation":
        equations = (
            Equation(change(each.value), change(each.guard), tuple(map(change, each.others)))
            for each in self.equations
        )
        return Relation(tuple(equations), change(self.area))


@lru_cache(maxsize=64)
def relation_of(root: Node) -> Relation:
    """Where a condition is true, or where a value is 0."""
    if not root.is_condition:
        return Relation((Equation(root),))
    wanted = _wanted_senses(root)
    found: dict[tuple[Node, bool], Relation] = {}
    for node, sense in product(in_order([root], _CONNECTIVES), (True, False)):
        if (node, sense) not in wanted:
            continue
        if node.name == "logical_not":
            found[node, sense] = found[node.args[0], not sense]
        elif node.name in _CONNECTIVES:
            a, b = (found[arg, sense] for arg in node.args)
            found[node, sense] = a & b if (node.name == "logical_and") == sense else a | b
        else:
            found[node, sense] = _leaf(node, sense)
    relation = found[root, True]
    return Relation(tuple(dict.fromkeys(relation.equations)), relation.area)


def value_of(root: Node) -> Node | None:
    """a - b for `a = b` or `a < b`, a value itself, and None for a compound relation."""
    if root.name in _COMPARISONS:
        return root.args[0] - root.args[1]
    return None if root.is_condition else root


@lru_cache(maxsize=64)
def depth_of(area: Node) -> Node:
    """One value that is negative inside an area: `and` is a maximum, and `or` a minimum.

    It is 1 where a term is undefined, so that such a term doesn't spoil an `or`.
    """
    depths: dict[Node, Node] = {}
    for node in in_order([area], _CONNECTIVES):
        if node.name in ("logical_and", "logical_or"):
            name = "maximum" if node.name == "logical_and" else "minimum"
            depths[node] = apply(name, *(depths[arg] for arg in node.args))
        elif is_inequality(node):
            value = node.args[0] - node.args[1]
            may_fail = node is not area and not value.is_total
            depths[node] = apply("where", apply("isnan", value), ONE, value) if may_fail else value
        elif node.is_condition:
            depths[node] = 0.5 - as_number(node)
    return depths[area]


@lru_cache(maxsize=16)
def terms_of(area: Node) -> tuple[Node, ...]:
    """What an area is joined from: mostly inequalities, whose first argument is their value."""
    terms = (node for node, _ in _wanted_senses(area) if node.name not in _CONNECTIVES)
    return tuple(node for node in dict.fromkeys(terms) if node.operation)


@lru_cache(maxsize=16)
def with_opposites_shared(area: Node) -> Node:
    """An area in which, of any terms a < b and a >= b, one is the negation of the other."""
    terms, negations = set(terms_of(area)), dict[Node, Node]()
    for term in filter(is_inequality, terms_of(area)):
        if (value := term.args[0]).name == "subtract" and value.is_total:
            opposite = apply(_REVERSED[term.name], value.args[1] - value.args[0], ZERO)
            if opposite in terms and opposite not in negations:
                negations[term] = apply("logical_not", opposite)
    return substitute([area], negations)[0]


def is_inequality(term: Node) -> bool:
    return term.name in _INEQUALITIES


def both(a: Node, b: Node) -> Node:
    if FALSE in (a, b):
        return FALSE
    return b if a is TRUE else a if b is TRUE else apply("logical_and", a, b)


def either(a: Node, b: Node) -> Node:
    if TRUE in (a, b):
        return TRUE
    return b if a is FALSE else a if b is FALSE else apply("logical_or", a, b)


def _wanted_senses(root: Node) -> dict[tuple[Node, bool], None]:
    """Each term under the connectives, with whether it must be true or false."""
    wanted: dict[tuple[Node, bool], None] = {}
    stack = [(root, True)]
    while stack:
        node, sense = stack.pop()
        if (node, sense) not in wanted and node.name in _CONNECTIVES:
            stack += [(arg, sense != (node.name == "logical_not")) for arg in node.args]
        wanted[node, sense] = None
    return wanted


def _leaf(node: Node, sense: bool) -> Relation:
    """Where a term is true, or false. A comparison is reversed, so it fails where undefined."""
    if node.name not in _COMPARISONS:
        return Relation(area=node if sense else apply("logical_not", node))
    a, b = node.args
    if node.name != "equal":
        name, value = (node.name, a - b) if sense else (_REVERSED[node.name], b - a)
        return Relation(area=apply(name, value, ZERO))
    if sense:
        return Relation((Equation(a - b),))
    return Relation(area=either(apply("less", a - b, ZERO), apply("less", b - a, ZERO)))
