"""Reading typed equations, from their text through their statements to their formulas."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from ..._graph.complexes import call_scalar
from ..._graph.node import COORDINATES, FALSE, Node, Y
from ..._util.errors import EquationError
from ..._util.recursion import result_of
from ..._util.types import Params
from ..family import Family, Member, Place, members_of
from ..reading import Reading
from .forms import reading_from
from .grammar import Context, Parsed, Scope
from .latex import check_backslashes, lost_backslash
from .library import ANGLE, IMAGINARY_UNIT, RADIUS, TIME
from .names import Vocabulary
from .parser import Parser
from .statements import Allowance, Statement, pieces_of, statement_of, tokens_in
from .terms import Term, conjuncts
from .tokens import CASES, Mistake, Token
from .worksheet import Variables, Worksheet

MAX_LENGTH = 20_000  # characters, so that no text takes long to read
MAX_STATEMENTS = 1000  # and as many curves, each of which is searched by itself
MAX_LETTERS = 50  # unknown ones, each of which takes another reading

_TOO_MANY = f"a text may have {MAX_STATEMENTS:,} statements, and as many curves; plot it in parts"


def read_text(
    texts: str | Sequence[str], params: Params, variables: Variables, place: Place | None = None
) -> Family:
    """The curves of a text, or of texts that share their definitions; or the one at a `place`."""
    texts = [texts] if isinstance(texts, str) else texts
    with _explained(*texts):
        statements = [each for text in texts for each in _statements(text, params, variables)]
        return _family(statements, params, variables, place)


def unknown_letters(texts: Sequence[str], params: Params) -> list[str]:
    """The letters that some texts need values for. Any other mistake ends the search."""
    found: dict[str, float] = {}
    while texts and len(found) < MAX_LETTERS:
        known = {**params, **found}
        with suppress(EquationError), _explained(*texts):
            try:
                _family([s for text in texts for s in _statements(text, known, None)], known, None)
            except Mistake as mistake:
                found |= {name: 1.0 for name in mistake.letters if name not in known}
        if found.keys() <= known.keys():
            break
    return list(found)


def statements_in(text: str, params: Params) -> list[str]:
    """The text of each statement, on one line."""
    with _explained(text):
        return [" ".join(each.tokens[0].source.split()) for each in _statements(text, params, None)]


def number_defined(statement: str) -> str | None:
    """The name in a statement such as `a = 2`, if it is one."""
    with suppress(EquationError), _explained(statement):
        read_number(statement.partition("=")[2])
        name = statement_of(tokens_in(statement), Allowance()).name
        return name.text if name else None
    return None


def read_number(text: str) -> float:
    """The value of text that has no coordinates, such as -2pi."""
    with _explained(text):
        tokens, member = Vocabulary({}, {}).resolve(tokens_in(text)), Member({})
        parser = Parser(tokens, Context(member, {}, (), Allowance()), {})
        if (value := result_of(parser.definition()).value) is None or member.length:
            cause = "expected a real number, but got a comparison, a pair or a complex number"
            raise Mistake(cause, tokens[0], tokens[-1])
        return value


@contextmanager
def _explained(*texts: str) -> Iterator[None]:
    for text in texts:
        if len(text) > MAX_LENGTH:
            raise EquationError(
                f"the equation is too long: {len(text):,} characters, and the limit is "
                f"{MAX_LENGTH:,}; pass a function instead"
            )
    try:
        yield
    except Mistake as mistake:
        likelier = next(filter(None, map(lost_backslash, texts)), mistake)
        raise EquationError(likelier.shown_in(likelier.source or texts[0])) from None


def _statements(text: str, params: Params, variables: Variables) -> list[Statement]:
    """The statements of a text. It is a single one if it can be read as one equation."""
    pieces = [piece for piece in pieces_of(text) if piece.strip()]
    if len(pieces) > 1:
        with suppress(Mistake, EquationError):
            whole = _family([statement_of(tokens_in(text), Allowance())], params, variables)
            reading = whole.members[0].reading
            terms = conjuncts(reading.root)
            defines = any(term is FALSE or term.name == "equal" and not term.axes for term in terms)
            pieces = pieces if defines or reading.points else [text]
    allowance = Allowance()
    found = [statement_of(each, allowance) for each in map(tokens_in, pieces) if len(each) > 1]
    if not found:
        raise EquationError("the equation is empty; type one such as x^2 + y^2 = 1")
    return found


def _family(
    statements: list[Statement], params: Params, variables: Variables, place: Place | None = None
) -> Family:
    if len(statements) > MAX_STATEMENTS:
        raise EquationError(_TOO_MANY)
    sheet, members = Worksheet(statements, params, variables), list[Member]()
    for number, statement in enumerate(statements):
        if number == place[0] if place else sheet.drawn[number]:
            for member in members_of(sheet.params, number, place):
                member.reading = _reading(sheet, statement, member)
                member.text = statement.tokens[0].source.strip()
                members.append(member)
        if len(members) > MAX_STATEMENTS:
            raise EquationError(_TOO_MANY)
    if not members:
        cause = "this defines a name, but nothing is drawn; add an equation that uses it"
        raise Mistake(cause, statements[-1].tokens[0])
    return Family(members, [s.name.text for s in statements if s.name and not s.arguments])


def _reading(sheet: Worksheet, statement: Statement, member: Member) -> Reading:
    """The curve of an equation; or of the function, or the parametric curve, after a heading."""

    def parsed(tokens: list[Token], meanings: Mapping[Token, Node]) -> Parsed:
        scope: Scope = {word.key: (Term(node), "coordinate") for word, node in meanings.items()}
        found = _parsed(tokens, sheet.context(statement, member), scope)
        return replace(found, used={node: word for word, node in meanings.items()} | found.used)

    declared, body = 3 if len(sheet.variables or ()) == 3 else 0, statement.body
    if not (name := statement.name):
        found = parsed(_without_arguments(body), {})
        # The "rac" of a spoilt \frac can pass for a product with r.
        if found.used.keys() & {IMAGINARY_UNIT, RADIUS, ANGLE, TIME}:
            check_backslashes(body[0].source)
        return reading_from(found, declared)
    words = [word for word in statement.arguments if not sheet.names.is_parameter(word.text)]
    if len(words) == 1 and statement.opens_pair and (found := parsed(body, {words[0]: TIME})).pair:
        return reading_from(found, 0)
    statement.check_coordinates()
    subject = sheet.names.value(name.text)
    meanings = _coordinates_of(words, are_named=subject in COORDINATES or bool(sheet.variables))
    if subject not in COORDINATES and len(words) > 1:
        return reading_from(parsed(body, meanings), declared or len(words))
    left = replace(name, kind="value", text="")
    meanings[left] = subject if subject and subject in COORDINATES else Y
    return reading_from(parsed([left, replace(name, kind="="), *body], meanings), declared)


def _coordinates_of(words: list[Token], are_named: bool) -> dict[Token, Node]:
    """The coordinate that each argument stands for: its own, or else the one in its position."""
    own = {word: node for word in words for node in COORDINATES if word.node is node}
    if len(words) > 3 or len({word.node for word in words}) < len(words):
        cause = "a function takes 1, 2 or 3 different coordinates; make the rest parameters"
        raise Mistake(cause, words[0], words[-1])
    if len(own) == len(words) and (are_named or {*own.values()} == {*COORDINATES[: len(own)]}):
        return own
    return dict(zip(words, COORDINATES, strict=False))


def _parsed(tokens: list[Token], context: Context, scope: Scope) -> Parsed:
    """What some tokens spell. With a ±, that is the union of the two readings."""
    signs = [token for token in tokens if token.kind == "±"]
    if not signs:
        context.member.terms = 0
        return result_of(Parser(tokens, context, scope).statement())
    if len(signs) > 1:
        raise Mistake("a second ± is ambiguous; join the cases with 'or'", signs[1])
    plus, minus = (
        _parsed([replace(t, kind=sign) if t.kind == "±" else t for t in tokens], context, scope)
        for sign in "+-"
    )
    if not plus.term.condition:
        raise Mistake("± needs a whole equation, such as y = ±sqrt(x)", signs[0])
    if TIME in plus.used:
        raise Mistake("a parametric curve can't have a ±; draw one for each sign", signs[0])
    union = Term(call_scalar("logical_or", plus.term.node, minus.term.node))
    return replace(plus, term=union, points=plus.points + minus.points)


def _without_arguments(tokens: list[Token]) -> list[Token]:
    """Resolved tokens, in which `x(t) =` has become `x =`, and `r(θ) =` has become `r =`."""
    headings = {(RADIUS, ANGLE), *((coordinate, TIME) for coordinate in COORDINATES)}
    dropped: set[int] = set()
    for place, token in enumerate(tokens[:-4]):
        is_first = place == 0 or tokens[place - 1].kind in (",", "and", "row", CASES)
        if is_first and (token.node, tokens[place + 2].node) in headings:
            kinds = [following.kind for following in tokens[place + 1 : place + 5]]
            dropped.update(range(place + 1, place + 4) if kinds == ["(", "value", ")", "="] else ())
    return [token for place, token in enumerate(tokens) if place not in dropped]
