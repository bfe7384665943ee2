r"""The grammar, one method a rule, from the loosest binding to the tightest.

    statement   either {"," either}
    either      both {"or" both}
    both        negation {"and" negation}
    negation    "not" negation | comparison
    comparison  sum {("=" | "<" | ...) sum} | sum "∈" interval
    sum         product {("+" | "-") product}
    product     signed {("*" | "/" | "%") signed | power}
    signed      ("+" | "-") signed | power
    power       atom {"!" | "°"} ["^" signed]
    atom        number | name | list | "|" sum "|" | "√" signed | call | command | series | cases
    list        "(" either [":" either] {"," either [":" either]} ")"
    call        function ["_" atom] ["^" atom] (list | signed {power})
    command     "\frac" atom atom | "\sqrt" atom | ...
    series      ("∑" | "∏") "_" "{" name "=" sum "}" "^" atom product
    cases       "\begin{cases}" either {"," either} {"\\" either {"," either}} "\end{cases}"

A rule yields the rules that it needs, and `result_of` keeps them on a list: so no text, however
deep, can overflow Python's stack.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial, reduce

from ..._graph.complexes import Scalar
from ..._graph.functions import call
from ..._graph.node import COORDINATES, TRUE, Node
from ..._util.recursion import Call, result_of
from . import terms
from .cursor import Cursor
from .library import ANGLE, CONSTANTS, INVERSES, RADIUS, TIME, real_power
from .terms import COMPARISONS, RESTRICTION, Piece, Term, applied, combined, joined, negated, raised
from .tokens import (
    BAR,
    BRACE,
    CASES,
    CLOSER_OF,
    COMMA_ADVICE,
    COMMANDS,
    FACTOR_STARTS,
    PLAIN_BRACKETS,
    RADICALS,
    Mistake,
    Token,
    argument_count,
    quoted,
)

MAX_TERMS = 2_000  # of sums and products, which are written out
MAX_REREAD = 100_000  # tokens in all those terms, so that no text takes long to read

_ENCLOSING_FUNCTIONS = {"|": "abs", BAR: "abs", "⌊": "floor", "⌈": "ceil"}
_UNCLEAR_AFTER_DIVISOR = ("value", "function", "(", "number", *COMMANDS)
_VARYING = (*COORDINATES, RADIUS, ANGLE, TIME)


@dataclass
class Parsed:
    """What the grammar finds in a text."""

    term: Term = RESTRICTION
    limits: list[Node] = field(default_factory=list)  # restrictions that no comparison has taken
    used: dict[Scalar, Token] = field(default_factory=dict)  # the first place of each name
    functions: set[str] = field(default_factory=set)
    pair: tuple[Token, Token] | None = None  # the brackets of the last (a, b)
    second_equation: Token | None = None  # the comma before it


def parse(tokens: Sequence[Token]) -> Parsed:
    """What some tokens spell, once their words are resolved."""
    return result_of(_Parser(tokens).statement())


class _Parser(Cursor):
    def __init__(self, tokens: Sequence[Token]) -> None:
        super().__init__(tokens)
        self._found = Parsed()
        self._limits = self._found.limits
        self._indices: dict[str, Term | None] = {}  # of the sums that are being read
        self._terms_written = self._tokens_reread = 0
        self._coordinate_uses = self._index_uses = 0

    def statement(self) -> Call:
        clauses = [(self._next, (yield self._either()))]
        while self._next.kind == ",":
            self._check_comma()
            clauses.append((self._pop(), (yield self._either())))
        if self._next.kind != "end":
            raise self._unexpected()
        if len(clauses) == 1:
            return replace(self._found, term=clauses[0][1])
        conditions: list[Node] = []
        equations: list[Token] = []
        for comma, term in clauses:
            if not term.condition and term is not RESTRICTION:
                raise Mistake(COMMA_ADVICE, comma if conditions else clauses[1][0])
            conditions.append(term.condition or TRUE)
            equations += [comma] * any(n.name == "equal" for n in terms.conjuncts(conditions[-1]))
        second = equations[1] if len(equations) > 1 else None
        return replace(self._found, term=Term(terms.all_of(conditions)), second_equation=second)

    def _either(self) -> Call:
        term = yield self._both()
        while word := self._take("or") or self._take_bars_as_or():
            term = joined(word, term, (yield self._both()))
        return term

    def _both(self) -> Call:
        term = yield self._negation()
        while word := self._take("and"):
            term = joined(word, term, (yield self._negation()))
        return term

    def _negation(self) -> Call:
        if word := self._take("not", "!"):
            return joined(replace(word, kind="not"), (yield self._negation()))
        return (yield self._comparison())

    def _comparison(self) -> Call:
        mark = len(self._limits)
        left = yield self._sum()
        chain = None
        while symbol := self._take(*COMPARISONS):
            start = self._place
            right = yield self._sum()
            self._check_chain(start)
            link = terms.compared(symbol, left, right)
            chain, left = call("logical_and", chain, link) if chain else link, right
        if not chain and (symbol := self._take("∈", "∈R")):
            chain = (yield self._interval(symbol, left)) if symbol.kind == "∈" else TRUE
        term = Term(chain) if chain else left
        return self._within_limits(term, mark) if term.condition and not term.parts else term

    def _interval(self, symbol: Token, term: Term) -> Call:
        if opener := self._take("(", "["):
            low = yield self._sum()
            high = (yield self._sum()) if self._take(",") else None
            if high and (closer := self._take(")", "]")):
                return terms.between(term, (opener, low), (closer, high))
        raise Mistake("an interval should follow, such as [0, 1] or (0, 2π]", symbol)

    def _within_limits(self, term: Term, mark: int) -> Term:
        """`term` under the restrictions that have been read since there were `mark` of them."""
        limits, self._limits[mark:] = self._limits[mark:], []
        return terms.limited(term, limits)

    def _sum(self) -> Call:
        term = yield self._product()
        while symbol := self._take("+", "-"):
            term = combined(symbol.kind, term, (yield self._product()), symbol)
        return term

    def _product(self, series: Token | None = None) -> Call:
        term = factor = yield self._signed()
        while True:
            if series and series.kind == "∏":
                self._check_after_product(series)
            if symbol := self._take("*", "/", "//", "%") or self._take_mod():
                before, factor = factor, (yield self._signed())
                if symbol.kind != "*" and not (before.is_constant and factor.is_constant):
                    self._refuse_touching(symbol, "a/(bc) or (a/b)c", *_UNCLEAR_AFTER_DIVISOR)
                term = combined(symbol.kind, term, factor, symbol)
            elif self._factor_follows(term):
                factor = yield self._implied_factor()
                term = term if factor is RESTRICTION else combined("*", term, factor, self._next)
            else:
                return term

    def _implied_factor(self) -> Call:
        first = self._next
        if first.kind == "number" or first.kind == r"\frac":
            self._check_number_as_factor()
        if "\n" in first.gap:
            cause = "an operator is missing between lines; join equations with 'or' or 'and'"
            raise Mistake(cause, first)
        factor = yield self._power()
        is_aside = first.kind == "(" and first.is_latex
        if not factor.condition or factor.misuse or not (first.kind == "{" or is_aside):
            return factor
        if is_aside and not first.gap:
            cause = r"this is ambiguous; put a comma before a condition, or \cdot before a factor"
            raise Mistake(cause, first, self._at(-1))
        self._limits.append(factor.condition)
        return RESTRICTION

    def _signed(self) -> Call:
        if sign := self._take("+", "-"):
            term = yield self._signed()
            return negated(term) if sign.kind == "-" else term
        return (yield self._power())

    def _power(self) -> Call:
        base = yield self._atom()
        while suffix := self._take("!", "°"):
            if suffix.kind == self._next.kind == "!":
                raise Mistake("there is no double factorial; (x!)! is allowed", suffix, self._next)
            name = "factorial" if suffix.kind == "!" else "radians"
            base = applied(replace(suffix, text=name), [base])
        if not (caret := self._take("^")):
            return base
        is_bare = self._next.kind not in CLOSER_OF
        term = raised(base, (yield self._signed()))
        if is_bare and base.node is CONSTANTS["e"]:
            self._refuse_touching(caret, "e^(ab) or e^a*b", "value")
        if math.isinf(term.value or 0):
            raise Mistake("this power is too large; the largest number is about 1.8e308", caret)
        return term

    def _atom(self) -> Call:
        kind = self._next.kind
        if kind == "number":
            return terms.literal(self._pop())
        if kind == "value":
            return self._named(self._pop())
        if kind in _ATOMS:
            return (yield _ATOMS[kind](self))
        if kind == "end":
            raise Mistake("the equation ends too soon: a number or name should follow", self._next)
        cause = f"expected a number, a name or a bracket, but got {quoted(self._next.text)}"
        raise Mistake(cause, self._next)

    def _named(self, name: Token) -> Term:
        if index := self._indices.get(name.text):
            self._index_uses += 1
            return index
        if not name.node:
            cause = f"{quoted(name.text)} is an index, but stands outside its sum or product"
            raise Mistake(f"{cause}, which ends at the first + or -; add brackets", name)
        self._coordinate_uses += name.node in _VARYING
        self._found.used.setdefault(name.node, name)
        return Term(name.node)

    def _enclosed(self) -> Call:
        opener = self._enter()
        term = yield self._sum()
        self._leave()
        if opener.kind == "|" and term.is_constant:
            self._refuse_touching(opener, "abs(...) for bars within bars", "value", "(")
        return applied(replace(opener, text=_ENCLOSING_FUNCTIONS[opener.kind]), [term])

    def _bracketed(self) -> Call:
        start, opener = self._place, self._next
        items = yield self._list()
        if opener.kind == BRACE or opener.kind == "{" and len(items) > 1:
            if all(item.condition and not item.misuse for item in items):
                self._limits.append(reduce(partial(call, "logical_or"), [i.node for i in items]))
                return RESTRICTION
            if len(items) > 1:
                raise Mistake(COMMA_ADVICE, opener, self._at(-1))
            self._check_fractional_part(start)
        if len(items) == 1:
            return items[0]
        self._found.pair = opener, self._at(-1)
        return terms.pair(items, *self._found.pair)

    def _list(self, is_apart: bool = False) -> Call:
        """The items in some brackets. Pieces, which have colons, come to one item.

        A restriction in a piece, or in items that are kept apart, holds for that item alone.
        """
        opener, items, has_pieces = self._enter(), list[Piece](), False
        while not items or self._take(","):
            start, mark = self._next, len(self._limits)
            term, guards = (yield self._either()), []
            if opener.kind in ("{", BRACE) and self._take(":"):
                term, guards, has_pieces = (yield self._either()), [term], True
            term = self._within_limits(term, mark) if is_apart or has_pieces else term
            items.append(Piece(term, guards, start))
        self._leave()
        return [terms.in_braces(items)] if has_pieces else [item.value for item in items]

    def _cases(self) -> Call:
        opener, rows = self._enter(), list[Piece]()
        while not rows or self._take("row"):
            start, mark = self._next, len(self._limits)
            row = Piece(self._within_limits((yield self._either()), mark), [], start)
            while self._take(","):
                row.guards.append((yield self._either()))
            self._take("otherwise")
            rows.append(row)
        self._leave()
        return terms.cases(rows, opener)

    def _radical(self) -> Call:
        sign = self._pop()
        if self._next.kind in CLOSER_OF:
            term = yield self._atom()
        else:
            term = yield self._signed()
            self._refuse_touching(sign, "√(ab) or √(a)b", "value", "number")
        return Term(real_power(term.operand, Fraction(1, RADICALS[sign.kind])))

    def _command(self) -> Call:
        command, args = self._pop(), []
        for _ in range(argument_count(command.kind)):
            if self._next.kind not in FACTOR_STARTS:
                raise Mistake(f"an argument is missing; write {COMMANDS[command.kind]}", command)
            args.append((yield self._atom()))
        return terms.commanded(command, args)

    def _series(self) -> Call:
        """A sum or a product. Its body is read again for each term, so its index is a literal."""
        sign = self._pop()
        index, values = yield self._index(sign)
        start, outside = self._place, self._indices.get(index)
        result = empty = terms.whole_number(int(sign.kind == "∏"))
        for value in values or [values.start]:  # an empty sum's body must still be passed over
            self._indices[index], self._place = terms.whole_number(value), start
            term = yield self._product(sign)
            result = combined("*" if sign.kind == "∏" else "+", result, term, sign)
            if value == values.start:
                self._tokens_reread += (self._place - start) * max(len(values) - 1, 0)
            if self._tokens_reread > MAX_REREAD:
                cause = f"written out, the terms would have over {MAX_REREAD:,} symbols; take fewer"
                raise Mistake(f"{cause}, or pass a function", sign)
        self._indices[index] = outside
        return result if values else empty

    def _index(self, sign: Token) -> Call:
        high = (yield self._bound()) if self._take("^") else None
        if self._take("_") and self._next.kind in PLAIN_BRACKETS:
            self._enter()
            if (name := self._take("value")) and self._take("="):
                low = yield self._sum()
                self._leave()
                if high or self._take("^") and (high := (yield self._bound())):
                    return name.text, self._range(sign, low.value, high.value)
        raise Mistake(r"give an index and both its bounds, as in \sum_{n=1}^{8}", sign)

    def _range(self, sign: Token, low: float | None, high: float | None) -> range:
        """The values of an index, which are counted before any is used."""
        if low is None or high is None:
            cause = "the bounds of a sum or product must be numbers, not parameters or coordinates"
            raise Mistake(cause, sign)
        if self._terms_written + max(high - low + 1, 1) > MAX_TERMS:
            cause = f"sums and products may have {MAX_TERMS:,} terms in all; take fewer"
            raise Mistake(f"{cause}, or pass a function", sign)
        if not (low.is_integer() and high.is_integer()):
            raise Mistake("the bounds of a sum or product must be whole numbers", sign)
        self._terms_written += max(int(high - low + 1), 1)
        return range(int(low), int(high) + 1)

    def _bound(self) -> Call:
        minus = self._take("-")
        term = yield self._atom()
        return negated(term) if minus else term

    def _call(self) -> Call:
        name = self._pop()
        self._found.functions.add(name.text)
        subscript = (yield self._atom()) if self._take("_") else None
        uses = self._index_uses
        exponent = (yield self._bound()) if self._take("^") else None
        if exponent and exponent.ratio == -1 and uses == self._index_uses:
            if name.text not in INVERSES:
                cause = f"{name.text}^-1 is ambiguous; name the inverse, or divide 1 by it"
                raise Mistake(cause, name)
            name, exponent = replace(name, text=INVERSES[name.text]), None
        term = applied(name, (yield self._arguments(name)), subscript)
        return raised(term, exponent) if exponent else term

    def _arguments(self, name: Token) -> Call:
        if self._next.kind in PLAIN_BRACKETS:
            uses = self._coordinate_uses, self._index_uses
            items = yield self._list(is_apart=True)
            if self._coordinate_uses == uses[0] and self._index_uses > uses[1]:
                self._check_after_multiple(name)
            return items
        if name.text in ("where", "if"):
            raise Mistake("write y = x^2 and x > 0 to limit a curve, or where(x > 0, a, b)", name)
        if self._next.kind not in FACTOR_STARTS and self._next.kind != "-":
            raise Mistake(f"{name.text} is a function; write {name.text}(x)", name)
        return [(yield self._bare_argument(name))]

    def _bare_argument(self, name: Token) -> Call:
        """The 2x of `sin 2x cos y`."""
        if self._next.kind in CLOSER_OF:
            return (yield self._atom())
        uses = self._coordinate_uses
        term = yield self._signed()
        while (
            self._next.kind == "value"
            or (self._next.kind == "(" and term.is_constant)
            or (self._next.kind in COMMANDS and uses == self._coordinate_uses)
        ):
            term = combined("*", term, (yield self._implied_factor()), name)
        remedy = f"{name.text}(...) with its brackets"
        if self._next.kind == "number" and self._at(1).kind == "^":
            raise Mistake(f"this is ambiguous; write {remedy}", name, self._next)
        unclear = ("*", "/") if term.is_constant else ("(", *COMMANDS)
        self._refuse_touching(name, remedy, *unclear)
        return term


_ATOMS = {
    **dict.fromkeys(PLAIN_BRACKETS, _Parser._bracketed),
    **dict.fromkeys(_ENCLOSING_FUNCTIONS, _Parser._enclosed),
    **dict.fromkeys(RADICALS, _Parser._radical),
    **dict.fromkeys(COMMANDS, _Parser._command),
    **dict.fromkeys("∑∏", _Parser._series),
    CASES: _Parser._cases,
    "function": _Parser._call,
}
