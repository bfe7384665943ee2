"""A whole typed equation: its limits, its heading, and what it says about the coordinates."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ..._graph.complexes import call_scalar
from ..._graph.node import COORDINATES, Node, Y, variable
from ..._util.errors import EquationError, warn
from ..reading import Reading
from .forms import Parsed, reading_from
from .grammar import parse
from .heading import Heading, heading_of, without_arguments
from .latex import holds_latex, lost_backslash, respelled
from .layout import laid_out
from .library import ANGLE, IMAGINARY_UNIT, RADIUS, TIME
from .mistakes import Mistake
from .names import Vocabulary
from .pieces import limited
from .terms import Term
from .tokens import Token, characters_of, ended, tokens_of

MAX_LENGTH = 20_000

_XYZ = dict(zip("xyz", COORDINATES, strict=True))
_SPARE = {"r": RADIUS, "θ": ANGLE, "theta": ANGLE, "t": TIME}


def read_text(
    text: str, parameter_names: Collection[str], variables: Sequence[str] | None
) -> Reading:
    """The formula that `text` spells, in the given parameters and coordinates."""
    with _explained(text):
        tokens = _tokens(text)
        names = _vocabulary(parameter_names, variables, _SPARE)
        declared = 3 if len(variables or ()) == 3 else 0
        if heading := heading_of(tokens, names):
            try:
                return _defined(heading, parameter_names, variables, declared)
            except Mistake:
                if not heading.hides_function:
                    raise
        parsed = _parsed(without_arguments(names.resolve(tokens)))
        # The "rac" of a spoilt \frac can pass for a product with r.
        if parsed.used.keys() & {IMAGINARY_UNIT, *_SPARE.values()}:
            _check_backslashes(text)
        return reading_from(parsed, declared)


def read_number(text: str) -> float:
    """The value of text that has no coordinates, such as -2pi."""
    with _explained(text):
        tokens = Vocabulary({}, {}).resolve(_tokens(text))
        parsed = parse(tokens)
        if (value := limited(parsed.term, parsed.limits).value) is None:
            cause = "expected a real number, but got a comparison, a pair or a complex number"
            raise Mistake(cause, tokens[0], tokens[-1])
        return value


@contextmanager
def _explained(text: str) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise EquationError((lost_backslash(text) or mistake).shown_in(text)) from None


def _check_backslashes(text: str) -> None:
    if mistake := lost_backslash(text):
        raise mistake


def _tokens(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise EquationError(
            f"the equation is too long: {len(text):,} characters, and the limit is "
            f"{MAX_LENGTH:,}; pass a function instead"
        )
    characters = characters_of(text)
    if holds_latex(characters):
        _check_backslashes(text)
        tokens = ended(laid_out(tokens_of(respelled(characters))), text)
    else:
        tokens = ended(tokens_of(characters), text)
    if len(tokens) == 1:
        raise EquationError("the equation is empty; type one such as x^2 + y^2 = 1")
    return tokens


def _vocabulary(
    parameter_names: Collection[str],
    variables: Sequence[str] | None,
    spare: Mapping[str, Node] | None = None,
) -> Vocabulary:
    parameters = {name: variable(name) for name in parameter_names}
    if variables is None:
        return Vocabulary(parameters, _XYZ, spare)
    return Vocabulary(dict(zip(variables, COORDINATES, strict=False)) | parameters, {})


def _defined(
    heading: Heading,
    parameter_names: Collection[str],
    variables: Sequence[str] | None,
    declared: int,
) -> Reading:
    """The function, or the parametric curve, that follows a heading."""
    if heading.is_of_pair:
        names = Vocabulary(
            {name: variable(name) for name in parameter_names} | heading.time(), _XYZ
        )
        return reading_from(_parsed(names.resolve(heading.body)), 0)
    names = _vocabulary(parameter_names, variables)
    subject = names.value(heading.name.text)
    if not subject and variables is None:
        names = _vocabulary(parameter_names, heading.variables())
    body = heading.resolved_body(names)
    if subject or len(heading.coordinates) < 2:
        formula = reading_from(_parsed(_equated(subject or Y, heading.name, body)), declared)
    else:
        formula = reading_from(_parsed(body), declared or len(heading.coordinates))
    if heading.hides_function and not any(token.node in COORDINATES for token in body):
        name = heading.name.text
        warn(f"{name}(...) = defines a constant named {name}; swap the sides to call the function")
    return formula


def _equated(subject: Node, name: Token, body: list[Token]) -> list[Token]:
    return [replace(name, kind="value", text="", node=subject), replace(name, kind="="), *body]


def _parsed(tokens: list[Token]) -> Parsed:
    """With a ±, the term is the union of the two readings."""
    signs = [token for token in tokens if token.kind == "±"]
    if not signs:
        return parse(tokens)
    if len(signs) > 1:
        raise Mistake("a second ± is ambiguous; join the cases with 'or'", signs[1])
    plus, minus = (
        parse([replace(token, kind=sign) if token.kind == "±" else token for token in tokens])
        for sign in "+-"
    )
    if not plus.term.condition:
        raise Mistake("± needs a whole equation, such as y = ±sqrt(x)", signs[0])
    if TIME in plus.used:
        raise Mistake("a parametric curve can't have a ±; draw one for each sign", signs[0])
    return replace(plus, term=Term(call_scalar("logical_or", plus.term.node, minus.term.node)))
