"""What the words of an equation mean: `2xy` is a product, and `xsinx` holds a function."""

import re
import string
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise

from ..._graph.node import COORDINATES, Node
from .library import CONSTANTS, FUNCTIONS, builtin
from .mistakes import Mistake, printable, quoted
from .tokens import Token

_LOWER_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_LONGEST_PIECE = 32  # of a word that is several names run together

_GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξοπρστυφχψω"
}
_GREEK |= {name.title(): letter.upper() for name, letter in _GREEK.items()}
_OTHER_SPELLING = _GREEK | {letter: name for name, letter in _GREEK.items()}

_ADVICE = {
    **dict.fromkeys(("for", "when", "with"), "limit a curve with 'and': y = x^2 and x > 0"),
    **dict.fromkeys(("else", "otherwise"), "choose between values with where(x < 0, a, b)"),
}


class Vocabulary:
    """The names that one equation may use. Those that the user declared come first, by case."""

    def __init__(self, declared: Mapping[str, Node], coordinates: Mapping[str, Node]) -> None:
        self._own_names = [*coordinates, *declared]
        self._declared = {
            **{other: node for name, node in declared.items() for other in _spellings(name)},
            **declared,
        }
        self._values = {**CONSTANTS, **coordinates}

    def value(self, name: str) -> Node | None:
        return self._declared.get(name) or self._values.get(name.translate(_LOWER_CASE))

    def is_parameter(self, name: str) -> bool:
        return name in self._declared and self._declared[name] not in COORDINATES

    def knows(self, word: str) -> bool:
        return self._pieces(word) is not None

    def resolve(self, tokens: Sequence[Token]) -> list[Token]:
        """The tokens, with each word replaced by the values and functions in it."""
        resolved: list[Token] = []
        for token, following in pairwise(tokens):
            resolved += self._resolved(token, following) if token.kind == "word" else [token]
        self._check_swallowed(resolved)
        return [*resolved, tokens[-1]]

    def _resolved(self, word: Token, following: Token) -> Iterator[Token]:
        pieces = self._pieces(word.text)
        is_called = following.kind in ("(", "[", "{", "^")
        if pieces is None or _looks_like_parameter(word.text, self) and not is_called:
            raise Mistake(self._unknown(word.text), word)
        may_be_power = pieces[-1].isdigit() and following.kind == "("
        may_be_base = len(pieces) > 1 and re.search(r"(?i)log(?!10\D)\d+\D", word.text)
        if may_be_power or may_be_base:
            cause = "is ambiguous; write the number as in sin(2x), sin(x)^2 or log_2(x)"
            raise Mistake(f"{quoted(word.text)} {cause}", word)
        start, gap = word.start, word.gap
        for piece in pieces:
            end = min(start + len(piece), word.end) if len(pieces) > 1 else word.end
            yield replace(self._token(piece, word), start=start, end=end, gap=gap)
            start, gap = end, ""

    def _token(self, piece: str, word: Token) -> Token:
        if node := self.value(piece):
            return replace(word, kind="value", text=piece, node=node)
        kind = "number" if piece.isdigit() else "function"
        return replace(word, kind=kind, text=piece.translate(_LOWER_CASE))

    def _pieces(self, word: str) -> list[str] | None:
        """The names that a word is made of, taking at each place the longest that leads on."""
        if self.value(word) or builtin(word.translate(_LOWER_CASE)):
            return [word]
        ends = {len(word): len(word)}  # where a piece can start, and where it then ends
        for start in reversed(range(len(word))):
            for end in range(min(start + _LONGEST_PIECE, len(word)), start, -1):
                if end in ends and self._is_piece(word[start:end]):
                    ends[start] = end
                    break
        if 0 not in ends:
            return None
        cuts = [0]
        while cuts[-1] < len(word):
            cuts.append(ends[cuts[-1]])
        pieces = [word[start:end] for start, end in pairwise(cuts)]
        return pieces if all(self._may_follow(*pair) for pair in pairwise(pieces)) else None

    def _is_piece(self, piece: str) -> bool:
        plain = piece.translate(_LOWER_CASE)
        is_value = piece in self._declared or plain in self._values and plain not in ("inf", "nan")
        is_function = plain in FUNCTIONS and (len(plain) > 2 or plain == "ln")
        return is_value or is_function or piece.isascii() and piece.isdigit()

    def _may_follow(self, first: str, second: str) -> bool:
        """`sin2x` is fine, but `x2` has lost a caret, and `sine` is no sin(e)."""
        if self.value(first) or first.isdigit():
            return not second.isdigit()
        return self.value(second) is not CONSTANTS["e"]

    def _check_swallowed(self, tokens: list[Token]) -> None:
        """Refuse `asin(x)` where a is a parameter that is used nowhere else."""
        a = self._declared.get("a")
        if a is None or any(token.node is a for token in tokens):
            return
        for token in tokens:
            if token.kind == "function" and token.text[0] == "a" and token.text[1:] in FUNCTIONS:
                rest = token.text[1:]
                raise Mistake(f"a{rest} is ambiguous here; write a*{rest} or arc{rest}", token)

    def _unknown(self, word: str) -> str:
        if (match := re.fullmatch(r"(\D+)([2-9])", word)) and self.value(match[1]):
            advice = f"did you mean {match[1]}^{match[2]} or {match[2]}{match[1]}?"
        elif word.lower() in _ADVICE:
            advice = _ADVICE[word.lower()]
        elif near := nearest_name(word, self._own_names):
            advice = f"did you mean {quoted(near)}?"
        else:
            advice = "a parameter needs a value (params=, or the command's --param)"
            if names := printable(", ".join(self._own_names))[:60]:
                advice += f"; the names here are {names}"
        return f"unknown name {quoted(word)}; {advice}"


def nearest_name(word: str, own_names: Sequence[str] = ()) -> str | None:
    """The name that a word is likeliest to be a slip for."""
    names = {name.lower(): name for name in own_names}
    if len(word) > 2 and word not in _GREEK:
        names = {name: name for name in (*FUNCTIONS, *CONSTANTS)} | names
    near = get_close_matches(word[:_LONGEST_PIECE].lower(), names, n=1, cutoff=0.7)
    return names[near[0]] if near else None


def _looks_like_parameter(word: str, names: Vocabulary) -> bool:
    """Whether a function's name, such as y0 or gamma, is likelier a parameter with no value."""
    is_common = word in _GREEK or re.fullmatch(r"[yik]_?[0-9]+|[jyik][nv]", word.lower())
    return bool(is_common) and not names.value(word) and builtin(word.lower()) is not None


def _spellings(name: str) -> list[str]:
    """theta_1 may also be typed theta1, θ_1 or θ1."""
    plain = unicodedata.normalize("NFKC", name)
    letters = plain.rstrip(string.digits)
    stem, index = letters.rstrip("_"), plain[len(letters) :]
    stems = (stem, _OTHER_SPELLING.get(stem, stem))
    return [stem + joint + index for stem in stems for joint in ("", "_" * bool(index))]
