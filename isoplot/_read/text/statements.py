"""A text cut into statements, and the `f(x) =` or `a =` that may open one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..._graph.node import COORDINATES, Node
from .latex import check_backslashes, holds_latex, respelled
from .layout import laid_out
from .tokens import CLOSERS, OPENERS, Mistake, Token, characters_of, ended, tokens_of

MAX_REREAD = 100_000  # tokens, so that no text takes long to read

_OPERATOR = r"[*/^=<>,&+∧∨]|\b(?:and|or)\b|\\(?:cdot|times|[lg]eq?|land|lor|\\)(?![a-z])"
_MARK = re.compile(
    rf"""(?P<opener> \\begin | \\left\s?\. | \\?\{{ | [(\[] )
       | (?P<closer> \\end | \\right\s?\. | \\?\}} | [)\]] )
       | (?:{_OPERATOR}|-) \s+ | [\r\n]\s{{0,80}} (?={_OPERATOR}|-\s|\{{|\\left\\\{{)
       | (?P<end> [;\r\n] ) | \\.""",
    re.VERBOSE,
)


@dataclass
class Allowance:
    """What one text may still read again, for its sums and its uses of definitions."""

    tokens: int = MAX_REREAD

    def spend(self, count: int, place: Token) -> None:
        self.tokens -= count
        if self.tokens < 0:
            cause = f"with sums and definitions written out, this has over {MAX_REREAD:,} symbols"
            raise Mistake(f"{cause}; shorten it, or pass a function", place)


@dataclass(eq=False)
class Statement:
    """An equation or a definition. Its `body` is what follows the heading, if it has one."""

    tokens: list[Token]
    allowance: Allowance
    body: list[Token]
    name: Token | None = None
    arguments: list[Token] = field(default_factory=list)
    uses: set[Node] = field(default_factory=set)  # the names that are free in its body

    @property
    def opens_pair(self) -> bool:
        """Whether its body starts as that of `r(t) = (cos t, sin t)` does."""
        depth = 0
        for token in self.body:
            depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
            if depth == 0 or depth == 1 and token.kind == ",":
                break
        return token.kind == "," and self.body[0].kind in ("(", "[")

    def check_coordinates(self) -> None:
        """Refuse a function whose body has a coordinate that its heading lacks."""
        for token in self.body if self.arguments and self.uses & {*COORDINATES} else ():
            if token.node in COORDINATES and token.node in self.uses:
                raise Mistake("this coordinate is not among the function's arguments", token)


def pieces_of(text: str) -> Iterator[str]:
    """The text between the semicolons and line breaks that no bracket or operator spans."""
    characters, start, depth = characters_of(text), 0, 0
    for mark in _MARK.finditer("".join(character.text for character in characters)):
        depth = max(depth + (mark.lastgroup == "opener") - (mark.lastgroup == "closer"), 0)
        if mark.lastgroup == "end" and not depth:
            place = characters[mark.start()]
            yield text[start : place.start]
            start = place.end
    yield text[start:]


def tokens_in(text: str) -> list[Token]:
    """The tokens of one statement, as typed or in LaTeX, and then its "end"."""
    try:
        characters = characters_of(text)
        if is_latex := holds_latex(characters):
            check_backslashes(text)
        tokens = laid_out(tokens_of(respelled(characters))) if is_latex else tokens_of(characters)
        return [replace(token, source=text) for token in ended(tokens, text)]
    except Mistake as error:
        error.source = text
        raise


def statement_of(tokens: list[Token], allowance: Allowance) -> Statement:
    """A statement, with whatever has the shape of a heading. `y = f(x) = ...` has one too."""
    kinds = [token.kind for token in tokens]
    for start in (2, 0) if tokens[0].text in ("y", "Y") and kinds[1] == "=" else (0,):
        equals = kinds.index("=", start) if "=" in kinds[start:] else 0
        more_arguments = [",", "word"] * ((equals - start) // 2 - 2)
        if kinds[start:equals] == ["word", "(", "word", *more_arguments, ")"]:
            arguments = tokens[start + 2 : equals : 2]
            return Statement(tokens, allowance, tokens[equals + 1 :], tokens[start], arguments)
    is_named = kinds[:2] == ["word", "="]
    return Statement(tokens, allowance, tokens[2 * is_named :], tokens[0] if is_named else None)
