"""A place among the tokens, and the questions about what stands there."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ..._graph.node import Z
from ..._util.arguments import printable
from ..calculus.derivatives import DIFFERENTIAL_EQUATION
from .library import INVERSES
from .terms import COMPARISONS, Term
from .tokens import (
    CASES,
    CLOSER_OF,
    CLOSERS,
    COMMA_ADVICE,
    FACTOR_STARTS,
    MAX_NESTING,
    OPENERS,
    WIDE,
    Mistake,
    Token,
    brief,
    quoted,
    too_deep,
)

_ORDERS = ("<", "<=", ">", ">=")
_UNEXPECTED = {
    ",": COMMA_ADVICE,
    ":": "a colon belongs in pieces, as in y = {x < 0: -x, x}",
    "_": "a subscript must come straight after a name",
    "'": f"a prime follows a function's name, as in f'(x), and {DIFFERENTIAL_EQUATION}",
    "...": r"write every term, or \sum_{n=1}^{8}; dots belong in a list, [1, ..., 9]",
    "over": r"this needs braces round it, as in {a \over b}",
}


class Cursor:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._place = 0
        self._has_z = any(token.node is Z for token in tokens)
        self._open: list[Token] = []  # brackets that are not yet closed

    @property
    def _next(self) -> Token:
        return self._tokens[self._place]

    def _at(self, offset: int) -> Token:
        """A token by its distance from the next. Beyond either edge, it is the "end"."""
        place = self._place + offset
        return self._tokens[place if 0 <= place < len(self._tokens) else -1]

    def _pop(self) -> Token:
        self._place += 1
        return self._tokens[self._place - 1]

    def _take(self, *kinds: str) -> Token | None:
        return self._pop() if self._tokens[self._place].kind in kinds else None

    def _typed(self, start: int, end: int) -> str:
        """The tokens from `start` up to `end`, as they were typed, for a message or a label."""
        first, last = self._tokens[start], self._tokens[end - 1]
        return printable(brief(first.source[first.start : last.end]))

    def _end_of_bracket(self, start: int) -> int:
        """The place of the closer for a token that opens a bracket, and for any other its own."""
        depth = 0
        for place in range(start, len(self._tokens)):
            depth += (self._tokens[place].kind in OPENERS) - (self._tokens[place].kind in CLOSERS)
            if depth <= 0:
                break
        return place

    def _take_mod(self) -> Token | None:
        """The operator of `x mod 2`, though not the function of `2 mod(x, 3)`."""
        if self._next.kind != "function" or self._next.text != "mod":
            return None
        is_call = self._at(1).kind == "(" and not self._at(1).gap
        return None if is_call else replace(self._pop(), kind="%")

    def _take_bars_as_or(self) -> Token | None:
        """Take as "or" a bar that `_factor_follows` has passed over, as in C or NumPy."""
        bar = self._take("|")
        if bar and not self._next.gap:
            self._take("|")
        return bar and replace(bar, kind="or")

    def _factor_follows(self, term: Term) -> bool:
        if self._next.kind != "|":
            return self._next.kind in FACTOR_STARTS
        if term.condition or self._open and self._open[-1].kind == "|":
            return False
        is_double = self._at(1).kind == "|" and not self._at(1).gap
        if is_double and self._at(2).gap:
            return False
        # In 2||x| - 1| a bar closes before the next comparison; in x<0||y<0 none does.
        places = range(self._place + 1 + is_double, len(self._tokens))
        kinds = (self._tokens[place].kind for place in places)
        return next(kind for kind in kinds if kind in ("|", "end", *COMPARISONS)) in ("|", "end")

    def _enter(self) -> Token:
        self._open.append(self._pop())
        if len(self._open) > MAX_NESTING:
            raise too_deep(self._open[-1])
        return self._open[-1]

    def _leave(self) -> Token:
        opener = self._open.pop()
        kind = CLOSER_OF[opener.kind]
        if closer := self._take(kind):
            return closer
        if self._next.kind in _UNEXPECTED or opener.kind == CASES:
            raise self._unexpected()
        advice = ", or write abs(...)" if kind == "|" else ""
        raise Mistake(f"this '{opener.kind}' is never closed; add '{kind}'{advice}", opener)

    def _refuse_touching(self, first: Token, remedy: str, *kinds: str) -> None:
        """Refuse a form that people read in two ways. A space makes it clear."""
        if self._next.kind in kinds and not self._next.gap:
            raise Mistake(f"this is ambiguous; write {remedy}", first, self._next)

    def _two_ways(self, first: int, inner: int, split: int) -> Mistake:
        """The mistake of `sin x/2`, where brackets from `inner` could close at `split` or here."""
        cuts = pairwise((first, inner, split, self._place))
        head, body, tail = (self._typed(*cut) for cut in cuts)
        gap = " " * bool(self._tokens[split].gap)
        cause = f"this is ambiguous; write {head}({body}{gap}{tail}) or ({head} {body}){gap}{tail}"
        return Mistake(cause.replace("/ ", "/"), self._tokens[first], self._at(-1))

    def _check_number_as_factor(self) -> None:
        r"""Refuse `x 2`, which lacks an operator, and `2\frac12`, which may be 2.5; not `x 2^x`."""
        follows_number = self._at(-1).kind == "number" and self._at(-2).kind != "^"
        if self._next.kind == "number" and (follows_number or self._at(1).kind != "^"):
            raise Mistake("an operator such as * or ^ is missing before this number", self._next)
        shape = [self._at(offset).kind for offset in range(1, 7)]
        if follows_number and shape == ["{", "number", "}"] * 2:
            cause = r"a mixed number is ambiguous; put + or \cdot before the fraction"
            raise Mistake(cause, self._at(-1), self._at(6))

    def _check_chain(self, start: int) -> None:
        r"""Refuse LaTeX that only looks like a chain of relations, about the side from `start` on.

        `x > 0 \; y > 0` is two conditions, and `y = 2x = x + x` says the same thing twice.
        """
        first, second = self._tokens[start - 1], self._next
        if second.kind not in COMPARISONS:
            return
        for sign, operand in pairwise(self._tokens[start + 1 : self._place]):
            if sign.kind == "-" and "\n" in sign.gap and not operand.gap:
                raise Mistake("this line seems to start another equation", sign)
        if not second.is_latex:
            return
        if first.kind == second.kind == "=" and not self._has_z:
            raise Mistake("keep one form of the equation, or join two with 'and' or 'or'", second)
        is_spaced = any(
            WIDE in token.gap and before.kind in ("value", "number", *CLOSERS)
            for before, token in pairwise(self._tokens[start : self._place])
            if token.kind in FACTOR_STARTS
        )
        if is_spaced or first.kind == "=" != second.kind:
            raise Mistake("put a comma between one equation or condition and the next", second)

    def _check_comma(self) -> None:
        """Refuse `0 < x, y < 1`, which may bound each of x and y at both ends."""
        order, first, _, second, other_order = (self._at(offset) for offset in range(-2, 3))
        are_names = first.kind == second.kind == "value" and first.node is not second.node
        if are_names and order.kind in _ORDERS and other_order.kind in _ORDERS:
            cause = "this comma is ambiguous; give each its own bounds, joined by 'and'"
            raise Mistake(cause, first, second)

    def _check_after_product(self, sign: Token) -> None:
        if self._at(self._next.kind in ("*", "/")).kind in ("∑", "∏"):
            raise Mistake("this is ambiguous; use brackets to show where the product ends", sign)

    def _check_after_multiple(self, name: Token) -> None:
        r"""Refuse `\sin(2n - 1)x`, which in a Fourier series is the sine of the whole product."""
        is_wave = name.text in INVERSES and self._at(-1).kind == ")"
        if is_wave and self._next.kind == "value" and self._at(1).kind != "^":
            remedy = f"{name.text}((...)x), or x {name.text}(...)"
            raise Mistake(f"this is ambiguous; write {remedy}", name, self._next)

    def _check_fractional_part(self, start: int) -> None:
        r"""Refuse `\{x\}`, which may be x - ⌊x⌋. In `\{1 + x\}` the braces are brackets."""
        kinds = (self._tokens[place].kind for place in range(start + 1, self._place))
        needs_brackets = any(kind in OPENERS or kind in ("+", "-", ":") for kind in kinds)
        if not needs_brackets:
            cause = "this is ambiguous; write frac(x) for the fractional part, or (x)"
            raise Mistake(cause, self._tokens[start], self._at(-1))

    def _unexpected(self) -> Mistake:
        token = self._next
        if token.kind in CLOSER_OF.values():
            return Mistake(f"this '{token.kind}' closes nothing; remove it", token)
        cause = _UNEXPECTED.get(token.kind, f"didn't expect {quoted(token.text)} here")
        return Mistake(cause, token)
