"""Conditions taken apart: into equations, which are curves, and the rest, which is an area."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from .._graph.node import FALSE, TRUE, ZERO, Node, apply, in_order

MAX_EQUATIONS = 256

_COMPARISONS = ("less", "less_equal", "equal")
_CONNECTIVES = ("logical_and", "logical_or", "logical_not")


@dataclass(frozen=True)
class Equation:
    """The points at which `value` is 0 and `guard` holds."""

    value: Node
    guard: Node = TRUE


@dataclass(frozen=True)
class Relation:
    """The union of some equations and an area. Its conditions compare values with 0."""

    equations: tuple[Equation, ...] = ()
    area: Node = FALSE

    def __or__(self, other: "Relation") -> "Relation":
        equations = tuple(dict.fromkeys(self.equations + other.equations))
        return Relation(equations, _either(self.area, other.area))

    def __and__(self, other: "Relation") -> "Relation":
        if len(self.equations) * len(other.equations) > MAX_EQUATIONS:
            raise ValueError(
                f"the relation combines into more than {MAX_EQUATIONS} equations; plot it in parts"
            )
        crossings = [
            Equation(apply("hypot", a.value, b.value), _both(a.guard, b.guard))
            for a, b in product(self.equations, other.equations)
        ]
        parts = [
            Equation(equation.value, _both(equation.guard, rest.area))
            for one, rest in ((self, other), (other, self))
            for equation in one.equations
            if rest.area is not FALSE
        ]
        return Relation((*parts, *crossings), _both(self.area, other.area))


@lru_cache(maxsize=64)
def relation_of(root: Node) -> Relation:
    """Where a condition is true, or where a value is 0."""
    if not root.is_condition:
        return Relation((Equation(root),))
    wanted = _wanted_senses(root)
    found: dict[tuple[Node, bool], Relation] = {}
    for node, sense in product(in_order([root]), (True, False)):
        if (node, sense) not in wanted:
            continue
        if node.name == "logical_not":
            found[node, sense] = found[node.args[0], not sense]
        elif node.name in _CONNECTIVES:
            a, b = (found[arg, sense] for arg in node.args)
            found[node, sense] = a & b if (node.name == "logical_and") == sense else a | b
        else:
            found[node, sense] = _leaf(node, sense)
    return found[root, True]


def value_of(root: Node) -> Node | None:
    """a - b for `a = b` or `a < b`, a value itself, and None for a compound relation."""
    if root.name in _COMPARISONS:
        return root.args[0] - root.args[1]
    return None if root.is_condition else root


def terms_of(area: Node) -> list[Node]:
    """What an area is joined from: mostly inequalities, whose first argument is their value."""
    terms = (node for node, _ in _wanted_senses(area) if node.name not in _CONNECTIVES)
    return [node for node in dict.fromkeys(terms) if node.operation]


def is_inequality(term: Node) -> bool:
    return term.name in ("less", "less_equal")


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
    """Negating a comparison by reversing it keeps it false where it is undefined."""
    if node.name not in _COMPARISONS:
        return Relation(area=node if sense else apply("logical_not", node))
    a, b = node.args
    if node.name != "equal":
        reverse = "less" if node.name == "less_equal" else "less_equal"
        return Relation(
            area=apply(node.name, a - b, ZERO) if sense else apply(reverse, b - a, ZERO)
        )
    if sense:
        return Relation((Equation(a - b),))
    return Relation(area=_either(apply("less", a - b, ZERO), apply("less", b - a, ZERO)))


def _both(a: Node, b: Node) -> Node:
    if FALSE in (a, b):
        return FALSE
    return b if a is TRUE else a if b is TRUE else apply("logical_and", a, b)


def _either(a: Node, b: Node) -> Node:
    if TRUE in (a, b):
        return TRUE
    return b if a is FALSE else a if b is FALSE else apply("logical_or", a, b)
