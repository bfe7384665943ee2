"""What a text's names make it: Cartesian, complex, polar or parametric."""

from ..._graph.complexes import Complex, nodes_of
from ..._graph.functions import call
from ..._graph.node import COORDINATES, TRUE, Node, X, Y, Z, balanced, inputs_of, substitute
from ..reading import Reading, reading_of
from .grammar import Parsed
from .library import ANGLE, IMAGINARY_UNIT, RADIUS, TIME, VARYING
from .terms import Term, all_of, compared, conjuncts, limited, whole_number
from .tokens import Mistake, Token

_AS_PARAMETER = "give it a value as a parameter (params=, or the command's --param)"
_SECOND_EQUATION = "join equations with ; or 'or' to draw them all, or 'and' for where they meet"
_COMPLEX_PARTS = {"re", "im", "real", "imag", "arg", "conj", "conjugate"}


def reading_from(parsed: Parsed, declared: int) -> Reading:
    """What a parsed text means. `declared` is how many coordinates it is said to take, or 0."""
    if parsed.points and not parsed.used.keys() & {*VARYING}:
        return _points(parsed)
    if parsed.pair or TIME in parsed.used:
        return _parametric(parsed)
    if parsed.second_equation:
        raise Mistake(_SECOND_EQUATION, parsed.second_equation)
    if RADIUS in parsed.used or ANGLE in parsed.used:
        return _polar(parsed)
    _check_z_is_real(parsed)
    return _cartesian(parsed.term, parsed.limits, declared)


def _points(parsed: Parsed) -> Reading:
    """Points, whose root is the condition of being at one of them."""
    assert parsed.pair
    if len({len(point.parts) for point in parsed.points}) > 1:
        raise Mistake("some of these points have 2 coordinates, and some 3", *parsed.pair)
    places = [limited(point, parsed.limits).condition or TRUE for point in parsed.points]
    parts = [nodes_of(*(limited(x, parsed.limits).node for x in p.parts)) for p in parsed.points]
    return Reading(balanced("logical_or", places), len(parts[0]), points=tuple(map(tuple, parts)))


def _cartesian(term: Term, limits: list[Node], declared: int) -> Reading:
    if limits and isinstance(term.node, Node) and reading_of(term.node, declared).explicit:
        return reading_of(all_of([call("equal", Y, term.node), *limits]), declared)
    node = limited(term, limits).node
    if isinstance(node, Node):
        return reading_of(node, declared)
    is_in_space = declared == 3 or Z.key in inputs_of(node.re, node.im)
    return Reading(node.re, 3 if is_in_space else 2, imaginary=node.im)


def _check_z_is_real(parsed: Parsed) -> None:
    """Refuse |z - i| = 1: whoever types that means a circle, not a set in space."""
    places = [token for node, token in parsed.used.items() if node in COORDINATES and token.text]
    is_complex = IMAGINARY_UNIT in parsed.used or parsed.functions & _COMPLEX_PARTS
    if is_complex and [token.text.lower() for token in places] == ["z"]:
        raise Mistake("z is a real coordinate; write x + iy for a complex number", places[0])


def _polar(parsed: Parsed) -> Reading:
    if any(coordinate in parsed.used for coordinate in COORDINATES):
        name = parsed.used.get(RADIUS) or parsed.used[ANGLE]
        remedy = "or write a polar equation, in r and θ with no x, y or z"
        raise _no_value(name, remedy)
    term = parsed.term
    if not (root := term.condition):
        is_graph = isinstance(term.node, Node) and RADIUS.key not in inputs_of(term.node)
        sides = (Term(RADIUS), term) if is_graph else (term, whole_number(0))
        root = compared(Token("=", "=", 0, 0), *sides)
    (root,) = substitute([all_of([root, *parsed.limits])], {ANGLE: X, RADIUS: Y})
    return Reading(root, 2, polar=True)


def _parametric(parsed: Parsed) -> Reading:
    if name := parsed.used.get(RADIUS) or parsed.used.get(ANGLE):
        remedy = "since a parametric curve runs in t, and a polar equation in θ"
        raise _no_value(name if parsed.pair or X in parsed.used else parsed.used[TIME], remedy)
    root = parsed.term.condition or TRUE
    path, conditions = _path(conjuncts(all_of([root, *parsed.limits])))
    if len(path) < 2 or TIME.key not in inputs_of(*path):
        raise _no_path(parsed)
    if parsed.second_equation and any(node.name == "equal" for node in conditions):
        raise Mistake(_SECOND_EQUATION, parsed.second_equation)
    (root,) = substitute([all_of(conditions)], dict(zip(COORDINATES, path, strict=False)))
    if Z.key in inputs_of(root):
        cause = "this curve has no z; give it a third part, in t alone"
        raise Mistake(cause, parsed.used.get(Z, parsed.used[TIME]))
    root, *path = substitute([root, *path], {TIME: X})
    return Reading(root, len(path), path=tuple(path))


def _path(conditions: list[Node]) -> tuple[list[Node], list[Node]]:
    """What some conditions say that x, y and z are, and the other conditions."""
    coordinates = {coordinate.key for coordinate in COORDINATES}
    path: dict[Node, Node] = {}
    others = []
    for node in conditions:
        sides = sorted(node.args, key=lambda side: side not in COORDINATES)
        is_solved = node.name == "equal" and sides[0] in COORDINATES and sides[0] not in path
        if is_solved and not inputs_of(sides[1]) & coordinates:
            path[sides[0]] = sides[1]
        else:
            others.append(node)
    return [path[c] for c in COORDINATES if c in path and X in path and Y in path], others


def _no_path(parsed: Parsed) -> Mistake:
    if TIME not in parsed.used and parsed.pair:
        cause = (
            "this pair has no t that is free to vary, as a curve (cos t, sin t) has; "
            "a point, such as (1, 2), has no x or y and stands alone"
        )
        return Mistake(cause, *parsed.pair)
    name = parsed.used[TIME]
    is_complex = isinstance(parsed.term.node, Complex)
    example = "(re(...), im(...))" if is_complex else "x = cos t and y = sin t"
    remedy = f"or write one parametric curve, with x and y in {name.text} alone: {example}"
    return _no_value(name, remedy)


def _no_value(name: Token, remedy: str) -> Mistake:
    cause = f"{name.text!r} has no value; {_AS_PARAMETER}, {remedy}"
    return Mistake(cause, name, letters=[name.text])
