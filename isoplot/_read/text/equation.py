"""Reading a typed equation, from its text through its heading to its formula."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from ..._graph.complexes import call_scalar
from ..._graph.node import COORDINATES, Node, Y, variable
from ..._util.errors import EquationError, warn
from ..reading import Reading
from .forms import reading_from
from .grammar import Parsed, parse
from .latex import holds_latex, lost_backslash, respelled
from .layout import laid_out
from .library import ANGLE, FUNCTIONS, IMAGINARY_UNIT, RADIUS, RESERVED, TIME
from .names import Vocabulary, nearest_name
from .terms import Term, limited
from .tokens import CASES, CLOSERS, OPENERS, Mistake, Token, characters_of, ended, tokens_of

MAX_LENGTH = 20_000  # characters, so that no text takes long to read

_XYZ = dict(zip("xyz", COORDINATES, strict=True))
_FALLBACKS = {"r": RADIUS, "θ": ANGLE, "theta": ANGLE, "t": TIME}


class _Heading(NamedTuple):
    """The `f(x, y) =` that may open an equation, and what follows it."""

    name: Token
    coordinates: list[Token]  # the arguments that aren't parameters
    body: list[Token]

    @property
    def hides_function(self) -> bool:
        """Whether it could also be a call, as `Ai(x) =` could."""
        return self.name.text.lower() in FUNCTIONS.keys() - RESERVED.keys()

    @property
    def is_of_pair(self) -> bool:
        """Whether it names a parametric curve, as in `r(t) = (cos t, sin t)`."""
        depth = 0
        for token in self.body:
            depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
            if depth == 0 or depth == 1 and token.kind == ",":
                break
        is_pair = token.kind == "," and self.body[0].kind in ("(", "[")
        return is_pair and len(self.coordinates) == 1

    def variables(self) -> list[str] | None:
        """The names that it gives the coordinates, unless they are the usual ones."""
        names = [word.text for word in self.coordinates]
        if sorted(name.lower() for name in names) == list("xyz"[: len(names)]):
            return None
        if len(names) > 3 or len(set(names)) < len(names):
            cause = "a function takes 1, 2 or 3 different coordinates; make the rest parameters"
            raise Mistake(cause, self.coordinates[0], self.coordinates[-1])
        return names

    def resolved_body(self, names: Vocabulary) -> list[Token]:
        """The body, which may use no coordinate that the heading lacks."""
        body = names.resolve(self.body)
        allowed = {token.node for token in names.resolve([*self.coordinates, body[-1]])}
        for token in body:
            if token.node in COORDINATES and token.node not in allowed:
                raise Mistake("this coordinate is not among the function's arguments", token)
        return body


def read_text(
    text: str, parameter_names: Collection[str], variables: Sequence[str] | None
) -> Reading:
    """The formula that `text` spells, in the given parameters and coordinates."""
    with _explained(text):
        tokens = _tokens(text)
        names = _vocabulary(parameter_names, variables, _FALLBACKS)
        declared = 3 if len(variables or ()) == 3 else 0
        if heading := _heading_of(tokens, names):
            try:
                return _defined(heading, parameter_names, variables, declared)
            except Mistake:
                if not heading.hides_function:
                    raise
        parsed = _parsed(_without_arguments(names.resolve(tokens)))
        # The "rac" of a spoilt \frac can pass for a product with r.
        if parsed.used.keys() & {IMAGINARY_UNIT, *_FALLBACKS.values()}:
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
    fallbacks: Mapping[str, Node] | None = None,
) -> Vocabulary:
    parameters = {name: variable(name) for name in parameter_names}
    if variables is None:
        return Vocabulary(parameters, _XYZ, fallbacks)
    return Vocabulary(dict(zip(variables, COORDINATES, strict=False)) | parameters, {})


def _defined(
    heading: _Heading,
    parameter_names: Collection[str],
    variables: Sequence[str] | None,
    declared: int,
) -> Reading:
    """The function, or the parametric curve, that follows a heading."""
    if heading.is_of_pair:
        parameters = {name: variable(name) for name in parameter_names}
        names = Vocabulary(parameters | {heading.coordinates[0].text: TIME}, _XYZ)
        return reading_from(_parsed(names.resolve(heading.body)), 0)
    names = _vocabulary(parameter_names, variables)
    subject = names.value(heading.name.text)
    if not subject and variables is None:
        names = _vocabulary(parameter_names, heading.variables())
    body = heading.resolved_body(names)
    if subject or len(heading.coordinates) < 2:
        reading = reading_from(_parsed(_equated(subject or Y, heading.name, body)), declared)
    else:
        reading = reading_from(_parsed(body), declared or len(heading.coordinates))
    if heading.hides_function and not any(token.node in COORDINATES for token in body):
        name = heading.name.text
        warn(f"{name}(...) = defines a constant named {name}; swap the sides to call the function")
    return reading


def _equated(subject: Node, name: Token, body: list[Token]) -> list[Token]:
    return [replace(name, kind="value", text="", node=subject), replace(name, kind="="), *body]


def _parsed(tokens: list[Token]) -> Parsed:
    """What some tokens spell. With a ±, that is the union of the two readings."""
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


def _heading_of(tokens: list[Token], names: Vocabulary) -> _Heading | None:
    """The heading of `g(t) = ...` or `y(x) = ...`; but `sin(x) = y` and `x(x) = y` have none."""
    if tokens[0].text in ("y", "Y") and tokens[1].kind == "=":  # y = f(x) = ...
        tokens = tokens[2:]
    kinds = [token.kind for token in tokens]
    equals = kinds.index("=") if "=" in kinds else 0
    more_arguments = [",", "word"] * (equals // 2 - 2)
    if kinds[:equals] != ["word", "(", "word", *more_arguments, ")"]:
        return None
    name, arguments = tokens[0], tokens[2:equals:2]
    subject, inputs = names.value(name.text), [names.value(word.text) for word in arguments]
    is_coordinate = subject in COORDINATES and subject not in inputs and inputs[0] in COORDINATES
    is_new = not names.knows(name.text) and not nearest_name(name.text, functions=RESERVED)
    if not (is_new or is_coordinate):
        return None
    coordinates = [word for word in arguments if not names.is_parameter(word.text)]
    heading = _Heading(name, coordinates, tokens[equals + 1 :])
    return None if name.is_latex and heading.hides_function else heading


def _without_arguments(tokens: list[Token]) -> list[Token]:
    """Resolved tokens, in which the `x(t) =` of a parametric curve has become `x =`."""
    dropped: set[int] = set()
    for place, token in enumerate(tokens[:-4]):
        is_first = place == 0 or tokens[place - 1].kind in (",", "and", "row", CASES)
        if is_first and token.node in COORDINATES and tokens[place + 2].node is TIME:
            kinds = [following.kind for following in tokens[place + 1 : place + 5]]
            dropped.update(range(place + 1, place + 4) if kinds == ["(", "value", ")", "="] else ())
    return [token for place, token in enumerate(tokens) if place not in dropped]
