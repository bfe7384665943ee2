"""What the words of an equation mean: `2xy` is a product, and `xsinx` holds a function."""

import re
import string
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise

from ..._graph.complexes import Scalar
from ..._graph.node import COORDINATES, Node, variable
from ..._util.arguments import printable
from ..calculus.derivatives import DIFFERENTIAL_EQUATION
from .library import (
    CONSTANTS,
    FUNCTIONS,
    IMAGINARY_UNIT,
    POLAR,
    RESERVED,
    TIME,
    UNRESERVED,
    builtin,
)
from .tokens import PLAIN_BRACKETS, Mistake, Token, quoted

_LOWER_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_LONGEST_PIECE = 32  # of several names run together, so that splitting takes linear time

GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξοπρστυφχψω"
}
GREEK |= {name.title(): letter.upper() for name, letter in GREEK.items()}
_OTHER_SPELLING = GREEK | {letter: name for name, letter in GREEK.items()}

_LAST_FUNCTION = re.compile(f"(.*?)({'|'.join(UNRESERVED)}|Γ)")
_LETTER = re.compile(rf"(?=((?:{'|'.join(GREEK)}|[^\W\d_])(?:_?[0-9]+|_[^\W_]+)?))")
_LAST_NUMBER = re.compile(r"(\D+)([2-9]|[1-9][0-9]+)")
_SUBSCRIPTED = re.compile(r"([^_]*?(?:_[0-9]+)?)(log|[JYIK])_([^_]*)")

_ADVICE = {
    **dict.fromkeys(("for", "when", "with"), "limit a curve with 'and': y = x^2 and x > 0"),
    **dict.fromkeys(("else", "otherwise"), "choose between values with {x < 0: a, b}"),
    **dict.fromkeys(("sum", "sum_", "prod", "prod_"), r"write \sum_{n=1}^{8} or \prod_{n=1}^{8}"),
    **dict.fromkeys(("dx", "dy", "dt", "df"), "write f'(x), d/dx f(x) or integral(g, t, a, b)"),
    "in": "write a range as 0 <= t <= 1, or t ∈ [0, 1]",
    "j": "the imaginary unit is i, and a parameter needs a value (params=)",
    "li": "the logarithmic integral from 0 is li, so Li(x) is li(x) - li(2)",
}


class Vocabulary:
    """The names that one equation may use. Those that the user declared come first, by case.

    The `fallbacks`, i and the indices of sums count only in a word that has no other reading.
    """

    def __init__(
        self,
        declared: Mapping[str, Node],
        coordinates: Mapping[str, Node],
        fallbacks: Mapping[str, Node] | None = None,
    ) -> None:
        self._own_names = [*coordinates, *declared]
        self._declared = _in_every_spelling(declared)
        self._values = {**CONSTANTS, **coordinates}
        self._fallbacks: dict[str, Scalar] = {"i": IMAGINARY_UNIT, **(fallbacks or {})}
        self._indices: set[str] = set()

    @classmethod
    def of(cls, params: Collection[str], variables: Sequence[str] | None) -> "Vocabulary":
        parameters = {name: variable(name) for name in params}
        if variables is None:
            return cls(parameters, dict(zip("xyz", COORDINATES, strict=True)), POLAR | {"t": TIME})
        return cls(dict(zip(variables, COORDINATES, strict=False)) | parameters, {})

    def with_names(self, names: Mapping[str, Node], is_closed: bool = False) -> "Vocabulary":
        """A vocabulary with more names. A closed one, as for a function, has no free r, θ or t."""
        wider = copy(self)
        wider._own_names = [*self._own_names, *names]
        wider._declared = self._declared | _in_every_spelling(names)
        wider._fallbacks = {"i": IMAGINARY_UNIT} if is_closed else self._fallbacks
        return wider

    def parts_of(self, word: str) -> list[Scalar | None]:
        """The values that a word is a product of, if any, with None for a function."""
        pieces = self._known_pieces(word) or self._fallback_pieces(word) or []
        return [self.value(piece) or self._fallbacks.get(piece) for piece in pieces]

    def value(self, name: str) -> Node | None:
        return self._declared.get(name) or self._values.get(name.translate(_LOWER_CASE))

    def is_parameter(self, name: str) -> bool:
        return name in self._declared and isinstance(self._declared[name].key, str)

    def knows(self, word: str) -> bool:
        return self._known_pieces(word) is not None

    def letters_in(self, token: Token, is_called: bool = False) -> list[str]:
        """The unknown letters that a word is a product of, unless it is likelier a slip."""
        word = spaced = token.text
        for subscript in re.findall(r"_\{(\w+)\}", token.source[token.start : token.end]):
            spaced = spaced.replace(f"_{subscript}", f"_{subscript} ")
        found = {*_LETTER.findall(spaced), *filter(str.isalpha, word)}
        new = {x for x in found if not (self.value(x) or self._is_fallback(x) or self._is_power(x))}
        wider = copy(self)
        wider._fallbacks = {**self._fallbacks, **{name: variable(name) for name in new}}
        if pieces := (is_called or "log_" in word) and wider._subscripted(word, is_called):
            return [piece for piece in pieces if piece in new]
        pieces = wider._split(word, wider._is_any_piece) or [word]
        counts = [len(x) if x not in found and builtin(x.lower()) else 1 for x in pieces]
        is_function = is_called and counts[-1] == 1 and sum(counts) > 2
        is_keyword = word in _ADVICE and word[0] not in "dj"
        return [] if is_function or is_keyword else [piece for piece in pieces if piece in new]

    def resolve(self, tokens: Sequence[Token]) -> list[Token]:
        """The tokens, with each word replaced by the values and functions in it."""
        self._indices = {name.text for name in bound_names(tokens) if name.kind == "word"}
        resolved: list[Token] = []
        for place, token in enumerate(tokens):
            ahead = tokens[place + 1 : place + 4]
            resolved += self._resolved(token, ahead) if token.kind == "word" else [token]
        self._check_arc_prefix(resolved, {t.start for t in tokens if t.kind == "function"})
        return resolved

    def _resolved(self, word: Token, ahead: Sequence[Token]) -> Iterator[Token]:
        following = ahead[0]
        is_call = word.text in UNRESERVED and following.kind in PLAIN_BRACKETS
        if is_call and not self.value(word.text):  # re(x + iy), even beside an r
            pieces: list[str] | None = [word.text]
        else:
            pieces = self._pieces(word.text, ahead)
        if not pieces and following.kind == "'":
            raise Mistake(f"{quoted(word.text)} is not defined, and {DIFFERENTIAL_EQUATION}", word)
        if not pieces:
            letters = self.letters_in(word, following.kind in ("(", "["))
            raise Mistake(self._unknown(word.text), word, letters=letters)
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
        node = self.value(piece) or self._fallbacks.get(piece)
        if node or piece in self._indices:
            return replace(word, kind="value", text=piece, node=node)
        kind = piece if piece in "_{}" else "number" if piece.isdigit() else "function"
        return replace(word, kind=kind, text=piece.translate(_LOWER_CASE))

    def _pieces(self, word: str, ahead: Sequence[Token]) -> list[str] | None:
        is_called = ahead[0].kind in (*PLAIN_BRACKETS, "^")
        if word in self._indices:
            return [word]
        known = self._known_pieces(word)
        is_unsplit = known in (None, [word]) and not self.value(word)
        if is_unsplit and _looks_like_parameter(word) and not is_called:
            product = self._fallback_pieces(word)
            return None if product == [word] else product
        return (
            known
            or self._unreserved_function(word, ahead[0])
            or self._fallback_pieces(word)
            or self._subscripted(word, is_called)
            or self._with_base_of_power(word, ahead)
        )

    def _known_pieces(self, word: str) -> list[str] | None:
        plain = word.translate(_LOWER_CASE)
        if self.value(word) or builtin(plain) and (plain in RESERVED or plain not in FUNCTIONS):
            return [word]
        return self._split(word, self._is_piece)

    def _fallback_pieces(self, word: str) -> list[str] | None:
        """The names in a word, fallbacks included. No Greek letter's name but `xi` is a product."""
        if word in GREEK and word != "xi" and word not in self._fallbacks:
            return None
        return self._split(word, self._is_any_piece)

    def _unreserved_function(self, word: str, following: Token) -> list[str] | None:
        """The pieces of `Ai x` or `xAi(x)`. There is no function in `a + bi` or `re^(iθ)`."""
        if word.translate(_LOWER_CASE) in FUNCTIONS:
            product = self._fallback_pieces(word) or []
            has_own_name = any(p in self._declared or p in self._indices for p in product)
            is_product = has_own_name or (word, following.kind) == ("re", "^")
            return None if is_product or word == "Li" else [word]
        match = following.kind in PLAIN_BRACKETS and _LAST_FUNCTION.fullmatch(word)
        return (
            (before := self._fallback_pieces(match[1])) and [*before, match[2]] if match else None
        )

    def _subscripted(self, word: str, is_called: bool) -> list[str] | None:
        """The pieces of `xJ_n` or `log_a`; or of `J_`, whose order follows in braces."""
        if not (match := _SUBSCRIPTED.fullmatch(word)):
            return None
        before, order = self._fallback_pieces(match[1]), self._fallback_pieces(match[3])
        if before is None or order is None or len(order) > 1 and not is_called:
            return None
        name = "log" if match[2] == "log" else f"bessel{match[2]}"
        return [*before, name, "_", *(["{", *order, "}"] if order else [])]

    def _with_base_of_power(self, word: str, ahead: Sequence[Token]) -> list[str] | None:
        """The pieces of the x2 in `x2^x`. But `x2^2` is likelier the square of a name."""
        kinds = [token.kind for token in ahead if token.kind not in PLAIN_BRACKETS]
        match = _LAST_NUMBER.fullmatch(word)
        if not match or ahead[0].kind != "^" or kinds[1:2] == ["number"]:
            return None
        return (before := self._fallback_pieces(match[1])) and [*before, match[2]]

    def _split(self, word: str, is_piece: Callable[[str], bool]) -> list[str] | None:
        """The names that a word is made of, taking at each place the longest that leads on."""
        ends = {len(word): len(word)}  # where a piece can start, and where it then ends
        for start in reversed(range(len(word))):
            for end in range(min(start + _LONGEST_PIECE, len(word)), start, -1):
                if end in ends and is_piece(word[start:end]):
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
        is_function = plain in RESERVED and (len(plain) > 2 or plain == "ln")
        return is_value or is_function or piece.isascii() and piece.isdigit()

    def _is_any_piece(self, piece: str) -> bool:
        is_function = piece in UNRESERVED and len(piece) > 2
        return is_function or self._is_fallback(piece) or self._is_piece(piece)

    def _is_fallback(self, piece: str) -> bool:
        return piece in self._fallbacks or piece in self._indices

    def _may_follow(self, first: str, second: str) -> bool:
        """Whether two names may touch, as in `sin2x`. `x2` lacks a caret; `sine` is no sin(e)."""
        if self.value(first) or self._is_fallback(first) or first.isdigit():
            return not second.isdigit()
        return self.value(second) is not CONSTANTS["e"]

    def _check_arc_prefix(self, tokens: list[Token], commands: Collection[int]) -> None:
        """Refuse `asin(x)` where a is a parameter that is used nowhere else."""
        a = self._declared.get("a")
        if a is None or any(token.node is a for token in tokens):
            return
        for token in tokens:
            is_typed = token.kind == "function" and token.start not in commands
            if is_typed and token.text[0] == "a" and token.text[1:] in RESERVED:
                rest = token.text[1:]
                raise Mistake(f"a{rest} is ambiguous here; write a*{rest} or arc{rest}", token)

    def _is_power(self, word: str) -> bool:
        """Whether a word is a power that lacks its caret, as x2 is."""
        base = word[:-1]
        return word[-1] in "23456789" and bool(self.value(base) or self._is_fallback(base))

    def _unknown(self, word: str) -> str:
        if self._is_power(word):
            advice = f"did you mean {word[:-1]}^{word[-1]} or {word[-1]}{word[:-1]}?"
        elif word.lower() in _ADVICE:
            advice = _ADVICE[word.lower()]
        elif near := nearest_name(word, self._own_names):
            advice = f"did you mean {quoted(near)}?"
        else:
            advice = "a parameter needs a value (params=, or the command's --param)"
            if names := printable(", ".join(self._own_names))[:60]:
                advice += f"; the names here are {names}"
        return f"unknown name {quoted(word)}; {advice}"


def bound_names(tokens: Sequence[Token]) -> Iterator[Token]:
    """The variables of integrals, and the indices of sums."""
    for place, token in enumerate(tokens[:-3]):
        if token.kind == "∫" or token.kind == "_" and tokens[place + 3].kind == "=":
            yield tokens[place + 1 + (token.kind == "_")]


def nearest_name(
    word: str, own_names: Sequence[str] = (), functions: Collection[str] = FUNCTIONS
) -> str | None:
    """The name that a word is likeliest to be a slip for."""
    names = {name.lower(): name for name in own_names}
    if len(word) > 2 and word not in GREEK:
        names = {name: name for name in (*functions, *CONSTANTS)} | names
    near = get_close_matches(
        word[:_LONGEST_PIECE].lower(), names, n=1, cutoff=0.7
    )  # 3 of 4 letters
    return names[near[0]] if near else None


def _looks_like_parameter(word: str) -> bool:
    """Whether a function's name, such as y0 or gamma, is likelier a parameter with no value."""
    is_common = word in GREEK or re.fullmatch(r"[yik]_?[0-9]+|[jyik][nv]|[ζβ]", word.lower())
    return bool(is_common) and builtin(word.lower()) is not None


def _in_every_spelling(names: Mapping[str, Node]) -> dict[str, Node]:
    return {other: node for name, node in names.items() for other in _spellings(name)} | {**names}


def _spellings(name: str) -> list[str]:
    """The ways to type a name: theta_1 may also be theta1, θ_1 or θ1."""
    plain = unicodedata.normalize("NFKC", name)
    letters = plain.rstrip(string.digits)
    stem, index = letters.rstrip("_"), plain[len(letters) :]
    stems = (stem, _OTHER_SPELLING.get(stem, stem))
    return [stem + joint + index for stem in stems for joint in ("", "_" * bool(index))]
