"""Graphs for a marcher: one value whose zeros are the surface, and a label for its pieces."""

import math
from collections.abc import Iterator
from functools import lru_cache, reduce

from .._field.relations import relation_of
from .._graph.functions import as_number, call
from .._graph.node import FALSE, TRUE, ZERO, Node, apply, constant, in_order
from .._graph.program import program

_MOST_LEAPS = 16  # past this, as in an iterated map, finding every edge costs more than it shows
_UNDEFINED = constant(math.nan)


@lru_cache(maxsize=32)
def surface_value(root: Node) -> Node:
    """A value that is 0 on every equation of a relation, and on the boundary of its area."""
    relation = relation_of(root)
    parts = [
        part.value if part.guard is TRUE else apply("where", part.guard, part.value, _UNDEFINED)
        for part in relation.equations
    ]
    if relation.area is not FALSE or not parts:
        parts.append(_negative_inside(relation.area))
    if len(parts) == 1:
        return parts[0]
    return reduce(Node.__mul__, (apply("where", call("isnan", part), 1.0, part) for part in parts))


def is_solid(root: Node) -> bool:
    """Whether the surface bounds a condition, so that a jump across 0 is a wall of it."""
    return not relation_of(root).equations


@lru_cache(maxsize=32)
def piece_label(value: Node) -> Node:
    """A number that is constant where `value` is continuous, and changes at its poles and jumps."""
    markers = list(dict.fromkeys(_leap_markers(value)))
    if len(markers) > _MOST_LEAPS:
        return ZERO
    # Weights with no simple ratio keep two changes from cancelling.
    terms = (as_number(marker) * math.exp(k / 17) for k, marker in enumerate(markers))
    return reduce(Node.__add__, terms, ZERO)


def _negative_inside(area: Node) -> Node:
    values: dict[Node, Node] = {}
    for node in in_order([area]):
        if node.name == "logical_and":
            values[node] = apply("maximum", *(values[arg] for arg in node.args))
        elif node.name == "logical_or":
            either = [values[arg] for arg in node.args]
            values[node] = call("minimum" if program(*either).is_total else "fmin", *either)
        elif node.name in ("less", "less_equal"):
            values[node] = node.args[0] - node.args[1]
        elif node.is_condition:
            values[node] = 0.5 - as_number(node)
    return values[area]


def _leap_markers(value: Node) -> Iterator[Node]:
    for node in in_order([value]):
        match node.name, node.args:
            case ("divide", (_, crossing)) | ("arctan2", (crossing, _)) | ("sign", (crossing,)):
                if crossing.value is None:
                    yield apply("less", crossing, 0.0)
            case "tan", (angle,):
                yield apply("rint", angle / math.pi)
            case "remainder", (a, b):
                yield apply("floor", a / b)
            case "gamma" | "digamma", (a,):
                yield apply("floor", apply("minimum", a, 0.0))
            case "floor" | "ceil" | "rint" | "trunc", _:
                yield node
            case "where", (condition, _, _):
                yield condition
