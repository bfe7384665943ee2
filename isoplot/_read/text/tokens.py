"""Text cut into numbers, words and symbols, with pasted Unicode brought to one spelling."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from ..._graph.node import Node
from .mistakes import Mistake


@dataclass(frozen=True)
class Token:
    kind: str  # "number", "word", "end" or a symbol; a word later becomes "value" or "function"
    text: str
    start: int  # in the text as it was typed
    end: int
    gap: str = ""  # the white space before it
    node: Node | None = None  # what a "value" stands for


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
    ".*": "*",
    "./": "/",
    "=<": "<=",
    "=>": ">=",
}

_SYMBOLS = [*_SYNONYMS, "<=", ">=", "!=", "//", *"+-*/%^=<>!|,()[]{}⌊⌋⌈⌉√∛∜±°"]

_TOKEN = re.compile(
    r"""(?P<gap>\s*) (?:
        (?P<number> (?:[0-9]+(?:_[0-9]{3})*\.?[0-9]*|\.[0-9]+) (?:[eE][-+]?[0-9]+)? )
      | (?:(?:np|numpy|jnp|jax|[mM]ath|sp|scipy|special|sympy)\.(?=[^\W\d]))*
        (?P<word> (?:_\{\w+\}|[^\W\d]) (?:_\{\w+\}|\w)* )
      | (?P<symbol> SYMBOLS )
      | (?P<end> (?:[.,;]\s*)? \Z )
      | (?P<stray> . )
    )""".replace("SYMBOLS", "|".join(map(re.escape, sorted(_SYMBOLS, key=len, reverse=True)))),
    re.VERBOSE | re.DOTALL,
)

_STRAY_ADVICE = {
    **dict.fromkeys("\\$", r"LaTeX isn't read; type \frac{a}{b} as (a)/(b), and \sin x as sin x"),
    **dict.fromkeys("'′\"", "there are no derivatives or strings in an equation"),
    **dict.fromkeys("?:", "define f(x) = ..., and choose between values with where(x < 0, a, b)"),
    ";": "join several equations with 'or'",
    ".": "a dot belongs in a number; multiply with *",
}


def tokens_of(text: str) -> list[Token]:
    """The tokens, of which the last is the "end"."""
    pieces = list(_plain_pieces(text))
    plain = "".join(piece for piece, _ in pieces)
    places = [place for piece, place in pieces for _ in piece] + [len(text)]
    tokens: list[Token] = []
    for match in _TOKEN.finditer(plain):
        kind = str(match.lastgroup)
        start, end = match.span(kind)
        token = Token(kind, match[kind], places[start], places[end - 1] + 1, match["gap"])
        if kind == "end" or token.text == "," and not plain[end:].strip():
            break
        tokens.append(_classified(token))
    last = len(text.rstrip())
    return [*tokens, Token("end", "", last, last)]


def _classified(token: Token) -> Token:
    if token.kind == "stray":
        advice = _STRAY_ADVICE.get(token.text, "remove it")
        raise Mistake(f"can't read the character {token.text!r}: {advice}", token)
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
