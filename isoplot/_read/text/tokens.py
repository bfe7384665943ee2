"""Text cut into numbers, words and symbols, with pasted Unicode brought to one spelling."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ..._graph.complexes import Scalar
from .mistakes import Mistake


@dataclass(frozen=True)
class Token:
    kind: str  # "number", "word", "end" or a symbol; a word later becomes "value" or "function"
    text: str
    start: int  # in the text as it was typed
    end: int
    gap: str = ""  # the white space before it
    node: Scalar | None = None  # what a "value" stands for
    is_latex: bool = False  # it is part of a text that holds LaTeX


MAX_NESTING = 200

WIDE = "\t"  # in a gap, a space that LaTeX shows
NOTHING = ""  # the kind of a token that only keeps its neighbours apart
BRACE, BAR, CASES, END_CASES = r"\{", r"\left|", r"\begin{cases}", r"\end{cases}"
CLOSERS = {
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
FACTOR_STARTS = {"number", "value", "function", "∑", "∏", *CLOSERS, *RADICALS, *COMMANDS}
OPENERS = {*CLOSERS, "begin"} - {"|"}
SHUTTERS = {*CLOSERS.values(), "finish"} - {"|"}
OPERAND_ENDS = {"word", "number", "!", "°", "|", "∈R", *SHUTTERS}

_LOOKALIKES = {
    **dict.fromkeys("−–—‐‑‒", "-"),
    **dict.fromkeys("×·⋅∙•∗✕", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("∣│", "|"),
    **dict.fromkeys("\u2061\u2062", " "),  # MathML's invisible "apply" and "times"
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

_SYMBOLS = [*_SYNONYMS, *RELATIONS, "//", *"+-*/%^!|,:()[]{}⌊⌋⌈⌉√∛∜±°"]

_TOKEN = re.compile(
    r"""(?P<gap>\s*) (?:
        (?P<number> (?:[0-9]+(?:_[0-9]{3})*\.?[0-9]*|\.[0-9]+) (?:[eE][-+]?[0-9]+)? )
      | (?:(?:np|numpy|jnp|jax|[mM]ath|sp|scipy|special|sympy)\.(?=[^\W\d]))*
        (?P<word> (?:_\{\w+\}|[^\W\d]) (?:_\{\w+\}|\w)* )
      | (?P<symbol> SYMBOLS )
      | (?P<end> \Z )
      | (?P<stray> . )
    )""".replace("SYMBOLS", "|".join(map(re.escape, sorted(_SYMBOLS, key=len, reverse=True)))),
    re.VERBOSE | re.DOTALL,
)

_STRAY_ADVICE = {
    **dict.fromkeys("'′\"", "there are no derivatives or strings in an equation"),
    **dict.fromkeys("∫∂∇", "there are no integrals or derivatives in an equation"),
    "?": "choose between values with {x < 0: a, b}",
    ";": "join several equations with 'or' or 'and'",
    ".": "a dot belongs in a number; multiply with *",
}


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


_STYLE_MARKS = {"<super>": ("^(", ")"), "<sub>": ("_", ""), "<fraction>": ("(", ")")}


def _style(character: str) -> str:
    return unicodedata.decomposition(character).partition(" ")[0]


def _plain(character: str) -> str:
    if character not in _LOOKALIKES and unicodedata.category(character) == "Cf":
        return ""  # zero-width spaces and direction marks come along unseen in a paste
    return "".join(_LOOKALIKES.get(c, c) for c in unicodedata.normalize("NFKC", character))
