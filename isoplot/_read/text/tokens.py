"""Text cut into numbers, words and symbols, and the mistakes that point at them.

Pasted Unicode is brought to one spelling, and each token keeps its place in the text as typed.
"""

import re
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby

from ..._graph.complexes import Scalar
from ..._graph.functions import Untraceable
from ..._util.arguments import printable

MAX_NESTING = 200  # brackets; far more than anyone types

WIDE = "\t"  # in a gap, a space that LaTeX shows
NOTHING = ""  # the kind of a token that only keeps its neighbours apart
BRACE, BAR, CASES, END_CASES = r"\{", r"\left|", r"\begin{cases}", r"\end{cases}"
CLOSER_OF = {
    **dict(zip("([{|⌊⌈", ")]}|⌋⌉", strict=True)),
    **{BRACE: r"\}", BAR: r"\right|", CASES: END_CASES},
}
PLAIN_BRACKETS = ("(", "[", "{", BRACE)
RELATIONS = ("=", "!=", "<", "<=", ">", ">=", "∈", "∈R")
RADICALS = {"√": 2, "∛": 3, "∜": 4}
COMMANDS = {
    r"\frac": r"\frac{a}{b}",
    r"\binom": r"\binom{n}{k}",
    r"\sqrt": r"\sqrt{x}",
    r"\sqrt[]": r"\sqrt[n]{x}",
    r"\overline": r"\overline{x + iy}",
}
FACTOR_STARTS = {"number", "value", "function", *"∑∏∫∂", *CLOSER_OF, *RADICALS, *COMMANDS}
OPENERS = {*CLOSER_OF, "begin"} - {"|"}
CLOSERS = {*CLOSER_OF.values(), "finish"} - {"|"}
OPERAND_ENDS = {"word", "number", "!", "°", "'", "|", "∈R", *CLOSERS}

_LOOKALIKES = {
    **dict.fromkeys("−–—‐‑‒", "-"),
    **dict.fromkeys("×·⋅∙•∗✕", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("∣│", "|"),
    **dict.fromkeys("\u2061\u2062", " "),  # MathML's invisible "apply" and "times"
    **dict.fromkeys("′’", "'"),
    "∂": " d",
    "≠": "!=",
    "ˆ": "^",
    "∞": " inf ",
}

_SYNONYMS = {
    **dict.fromkeys(("**", ".^"), "^"),
    **dict.fromkeys(("==", ":="), "="),
    **dict.fromkeys(("&&", "&", "∧"), "and"),
    **dict.fromkeys(("~", "¬"), "not"),
    **dict.fromkeys(("<>", "~="), "!="),
    "∨": "or",
    "∈ R": "∈R",
    "∓": "±",
    "⟨": "(",
    "⟩": ")",
    ".*": "*",
    "./": "/",
    "=<": "<=",
    "=>": ">=",
}

_SYMBOLS = [*_SYNONYMS, *RELATIONS, "//", "...", *"+-*/%^!|,:()[]{}⌊⌋⌈⌉√∛∜±°'"]

_TOKEN = re.compile(
    r"""(?P<gap>\s*) (?:
        (?P<number> (?:[0-9]+(?:_[0-9]{3})*(?:\.(?!\.\.))?[0-9]*|\.[0-9]+) (?:[eE][-+]?[0-9]+)? )
      | (?:(?:np|numpy|jnp|jax|[mM]ath|sp|scipy|special|sympy)\.(?=[^\W\d]))*
        (?P<word> (?:_\{\w+\}|[^\W\d]) (?:_\{\w+\}|\w)* )
      | (?P<symbol> SYMBOLS )
      | (?P<end> \Z )
      | (?P<stray> . )
    )""".replace("SYMBOLS", "|".join(map(re.escape, sorted(_SYMBOLS, key=len, reverse=True)))),
    re.VERBOSE | re.DOTALL,
)

_STRAY_ADVICE = {
    '"': "there are no strings in an equation, and a second derivative has two primes, f''(x)",
    "∇": "write each partial derivative, as in d/dx f(x, y)",
    "?": "choose between values with {x < 0: a, b}",
    ";": "a semicolon parts statements, so close the brackets before it",
    ".": "a dot belongs in a number; multiply with *",
}


_STYLE_MARKS = {"<super>": ("^(", ")"), "<sub>": ("_", ""), "<fraction>": ("(", ")")}
_CONTEXT = 32  # characters shown on each side of a fault
_LONGEST_QUOTE = 24  # characters, so that a message stays short whatever was typed

COMMA_ADVICE = "a comma parts a function's arguments, or conditions; write 0.5, or join with 'and'"


@dataclass(frozen=True)
class Token:
    kind: str  # "number", "word", "end" or a symbol; a word later becomes "value" or "function"
    text: str
    start: int  # in the text as it was typed
    end: int
    gap: str = ""  # the white space before it
    node: Scalar | None = None  # what a "value" stands for
    is_latex: bool = False  # it is part of a text that holds LaTeX
    source: str = ""  # the statement as it was typed

    @property
    def key(self) -> Hashable:
        """What every spelling of a name has in common."""
        return self.node or self.text


class Mistake(Exception):
    """A cause and its place. `read_text` turns it into the `EquationError` that users see.

    It may name some `letters` that would mend it, if they were parameters.
    """

    def __init__(
        self, cause: str, first: Token, last: Token | None = None, letters: Sequence[str] = ()
    ) -> None:
        self.cause, self.start, self.end = cause, first.start, (last or first).end
        self.source, self.letters = first.source, letters

    def shown_in(self, text: str) -> str:
        """The cause, then the text around the fault with a mark under it."""
        start, end = self.start, min(self.end, self.start + _LONGEST_QUOTE)
        before = "..." * (start > _CONTEXT) + printable(text[max(start - _CONTEXT, 0) : start])
        after = printable(text[end : end + _CONTEXT]) + "..." * (end + _CONTEXT < len(text))
        fault = printable(text[start:end])
        mark = " " * _columns(before) + "^" * max(_columns(fault), 1)
        return f"{self.cause}\n    {(before + fault + after).rstrip()}\n    {mark}"


@contextmanager
def pointing_at(first: Token, last: Token | None = None) -> Iterator[None]:
    """Give a place in the text to a refusal from the code that text shares with SymPy."""
    try:
        yield
    except (ValueError, Untraceable) as error:
        raise Mistake(str(error), first, last) from None


def characters_of(text: str) -> list[Token]:
    """The characters of the plain spelling, each with its place in `text`."""
    pieces = _plain_pieces(text)
    return [Token("character", c, place, place + 1) for piece, place in pieces for c in piece]


def tokens_of(parts: Sequence[Token]) -> list[Token]:
    """Characters gathered into tokens. A part that is already a token stays one."""
    plain = "".join(part.text if part.kind == "character" else "\0" for part in parts)
    tokens: list[Token] = []
    for match in _TOKEN.finditer(plain):
        if (kind := str(match.lastgroup)) == "end":
            break
        first, last = parts[match.start(kind)], parts[match.end(kind) - 1]
        if first.kind == "character":
            first = _classified(Token(kind, match[kind], first.start, last.end))
        tokens.append(replace(first, gap=match["gap"] + first.gap))
    return tokens


def ended(tokens: list[Token], text: str) -> list[Token]:
    """The tokens with an "end" in place of the sentence's punctuation, if none is stray."""
    if tokens and tokens[-1].text in (".", ",", ";"):
        tokens = tokens[:-1]
    for token in tokens:
        if token.kind == "stray":
            advice = _STRAY_ADVICE.get(token.text, "remove it")
            raise Mistake(f"can't read the character {token.text!r}: {advice}", token)
    last = len(text.rstrip())
    return [*tokens, Token("end", "", last, last)]


def argument_count(kind: str) -> int:
    return sum(map(COMMANDS.get(kind, "").count, "{["))


def too_deep(opener: Token) -> Mistake:
    """The mistake of a bracket that opens past `MAX_NESTING`."""
    return Mistake(f"brackets nest more than {MAX_NESTING} deep; pass a function instead", opener)


def _classified(token: Token) -> Token:
    if token.kind == "symbol":
        return replace(token, kind=_SYNONYMS.get(token.text, token.text))
    if token.text.lower() in ("and", "or", "not"):
        return replace(token, kind=token.text.lower())
    return replace(token, text=token.text.replace("{", "").replace("}", ""))


def _plain_pieces(text: str) -> Iterator[tuple[str, int]]:
    """The plain spelling of each character, with the character's place."""
    for style, group in groupby(enumerate(text), lambda item: _style(item[1])):
        run = [(_plain(character), place) for place, character in group]
        first, last = run[0][1], run[-1][1]
        if style == "<fraction>" and (len(run) > 1 or text[first - 1 : first].isdigit()):
            place = Token("number", "", first, last + 1)
            raise Mistake("a mixed number is ambiguous; write it as a sum, (2 + 1/2)", place)
        opener, closer = _STYLE_MARKS.get(style, ("", ""))
        yield from [(opener, first), *run, (closer, last)]


def _style(character: str) -> str:
    return unicodedata.decomposition(character).partition(" ")[0]


def _plain(character: str) -> str:
    if character not in _LOOKALIKES and unicodedata.category(character) == "Cf":
        return ""  # zero-width spaces and direction marks come along unseen in a paste
    return "".join(_LOOKALIKES.get(c, c) for c in unicodedata.normalize("NFKC", character))


def brief(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."


def quoted(text: str) -> str:
    return repr(brief(text)).replace("\\\\", "\\")


def _columns(text: str) -> int:
    shown = [c for c in text if not unicodedata.combining(c)]
    return len(shown) + sum(unicodedata.east_asian_width(c) in "WF" for c in shown)
