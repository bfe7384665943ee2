"""A whole typed equation: its limits, its heading, and what it says about the coordinates."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ..._errors import EquationError
from ..._graph.functions import call
from ..._graph.node import COORDINATES, Node, Y, variable
from ..formula import Formula, formula_of
from .grammar import parse
from .heading import heading_of
from .mistakes import Mistake
from .names import Vocabulary
from .tokens import Token, tokens_of

MAX_LENGTH = 20_000

_XYZ = dict(zip("xyz", COORDINATES, strict=True))


def read_text(
    text: str, parameter_names: Collection[str], variables: Sequence[str] | None
) -> Formula:
    """The formula that `text` spells, in the given parameters and coordinates."""
    with _explained(text):
        tokens = _tokens(text)
        names = _vocabulary(parameter_names, variables)
        declared = 3 if len(variables or ()) == 3 else 0
        if not (heading := heading_of(tokens, names)):
            return formula_of(_parsed(names.resolve(tokens)), declared)
        subject = names.value(heading.name.text)
        if not subject and variables is None:
            names = _vocabulary(parameter_names, heading.variables())
        body = heading.resolved_body(names)
        if subject or len(heading.coordinates) < 2:
            return formula_of(_parsed(_equated(subject or Y, heading.name, body)), declared)
        return formula_of(_parsed(body), declared or len(heading.coordinates))


def read_number(text: str) -> float:
    """The value of text that has no coordinates, such as -2pi."""
    with _explained(text):
        tokens = Vocabulary({}, {}).resolve(_tokens(text))
        node = parse(tokens)
        if node.is_condition:
            raise Mistake("expected a number, but got a comparison", tokens[0], tokens[-1])
        return float(node.value)


@contextmanager
def _explained(text: str) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise EquationError(mistake.shown_in(text)) from None


def _tokens(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise EquationError(
            f"the equation is too long: {len(text):,} characters, and the limit is "
            f"{MAX_LENGTH:,}; pass a function instead"
        )
    tokens = tokens_of(text)
    if len(tokens) == 1:
        raise EquationError("the equation is empty; type one such as x^2 + y^2 = 1")
    return tokens


def _vocabulary(parameter_names: Collection[str], variables: Sequence[str] | None) -> Vocabulary:
    parameters = {name: variable(name) for name in parameter_names}
    if variables is None:
        return Vocabulary(parameters, _XYZ)
    return Vocabulary(dict(zip(variables, COORDINATES, strict=False)) | parameters, {})


def _equated(subject: Node, name: Token, body: list[Token]) -> list[Token]:
    return [replace(name, kind="value", node=subject), replace(name, kind="="), *body]


def _parsed(tokens: list[Token]) -> Node:
    """The root of the formula. With a ±, it is the union of the two readings."""
    signs = [token for token in tokens if token.kind == "±"]
    if not signs:
        return parse(tokens)
    if len(signs) > 1:
        raise Mistake("a second ± is ambiguous; join the cases with 'or'", signs[1])
    plus, minus = (
        parse([replace(token, kind=sign) if token.kind == "±" else token for token in tokens])
        for sign in "+-"
    )
    if not plus.is_condition:
        raise Mistake("± needs a whole equation, such as y = ±sqrt(x)", signs[0])
    return call("logical_or", plus, minus)
