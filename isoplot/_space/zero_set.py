"""Graphs for a marcher: one value whose zeros are the surface, and a label for its pieces."""

import math
from collections.abc import Iterator
from functools import lru_cache, partial, reduce

from .._field.relations import relation_of
from .._graph.derivative import derivative, is_differentiable
from .._graph.functions import as_number, call
from .._graph.node import COORDINATES, FALSE, ZERO, Node, apply, constant, in_order
from .._program.program import program

_MOST_LEAPS = 16  # past this, as in an iterated map, finding every edge costs more than it shows
_SHALLOWEST = 0.02  # keeps off false zeros and poles where two gradients are parallel
_UNDEFINED = constant(math.nan)


@lru_cache(maxsize=32)
def surface_value(root: Node) -> Node:
    """A value that is 0 on every equation of a relation, and on the boundary of its area."""
    relation = relation_of(root)
    parts = []
    for equation in relation.equations:
        is_meeting = root.name.startswith("logical") and equation.value.name == "hypot"
        value = _to_meeting(equation.value) if is_meeting else equation.value
        parts.append(apply("where", equation.guard, value, _UNDEFINED))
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


def _to_meeting(both: Node) -> Node:
    """For hypot(a, b): the distance to the line in which the tangent planes of a and b meet.

    It has the same zeros, but gives a curve of even width however shallow the angle between them.
    """
    a, b = both.args
    if "hypot" in (a.name, b.name) or not is_differentiable(both):
        return both
    da, db = ([derivative(value, axis) for axis in COORDINATES] for value in (a, b))
    offset = [a * db[k] - b * da[k] for k in range(3)]
    tangent = [da[k - 1] * db[k] - da[k] * db[k - 1] for k in range(3)]
    size = _length([*da, *db])
    above = _length([*offset, _SHALLOWEST * size * both])
    return above / _length([*tangent, _SHALLOWEST * size * size])


def _length(vector: list[Node]) -> Node:
    return reduce(partial(apply, "hypot"), vector)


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
