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
    atom        number | name | list | "|" sum "|" | "√" signed | call | command | cases
    list        "(" either [":" either] {"," either [":" either]} ")"
    call        function ["_" atom] {"'"} ["^" atom] (list | signed {power})
    command     "\frac" atom atom | "\sqrt" atom | ...
    cases       "\begin{cases}" either {"," either} {"\\" either {"," either}} "\end{cases}"

A rule yields the rules that it needs, and `result_of` keeps them on a list: so no text, however
deep, can overflow Python's stack.
"""

import re
from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial, reduce
from typing import Any, Literal, NamedTuple

from ..._graph.complexes import Scalar
from ..._graph.functions import call
from ..._graph.node import TRUE, Node
from ..._util.recursion import Call
from ..family import Member
from . import terms
from .cursor import Cursor
from .library import CONSTANTS, INVERSES, real_power
from .statements import Allowance, Statement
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
    brief,
    pointing_at,
    quoted,
)

_ENCLOSING_FUNCTIONS = {"|": "abs", BAR: "abs", "⌊": "floor", "⌈": "ceil"}
_UNCLEAR_AFTER_DIVISOR = ("value", "function", "(", "number", *COMMANDS)

# What a name is. How text is read depends on that, and never on the value that the name has.
Kind = Literal["constant", "index", "parameter", "coordinate"]
Scope = dict[Hashable, tuple[Term, Kind]]  # of arguments, indices and variables of integration


@dataclass
class Parsed:
    """What the grammar finds in a text."""

    term: Term = RESTRICTION
    limits: list[Node] = field(default_factory=list)  # restrictions that no comparison has taken
    used: dict[Scalar, Token] = field(default_factory=dict)  # the first place of each name
    functions: set[str] = field(default_factory=set)
    pair: tuple[Token, Token] | None = None  # the brackets of the last (a, b)
    second_equation: Token | None = None  # the comma before it
    points: list[Term] = field(default_factory=list)  # its clauses, if all of them are pairs


class Context(NamedTuple):
    """What a statement is read with, beside its tokens."""

    member: Member
    definitions: Mapping[Any, list[Statement]]  # by the node that stands for the name
    varying: Container[Any]  # the coordinates, and the names that are defined by them
    allowance: Allowance


class Grammar(Cursor):
    """The rules for resolved tokens. `Parser` adds those for calculus, lists and definitions."""

    def __init__(
        self, tokens: Sequence[Token], context: Context, scope: Scope, found: Parsed | None = None
    ) -> None:
        super().__init__(tokens)
        self._context, self._scope, self._found = context, scope, found or Parsed()
        self._limits: list[Node] = []
        self._letters: list[tuple[Hashable, Kind]] = []  # each name that has been read
        self._bare = (
            0,
            0,
            0,
        )  # where the last call with no brackets, and its argument, start and end

    def statement(self) -> Call:
        clauses = [(self._next, (yield self._either()))]
        while self._next.kind == ",":
            self._check_comma()
            clauses.append((self._pop(), (yield self._either())))
        if self._next.kind != "end":
            raise self._unexpected()
        self._found.limits = self._limits
        self._found.points = [t for _, t in clauses] if all(t.parts for _, t in clauses) else []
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
        start, mark, fraction = self._place, len(self._letters), None
        term = yield self._signed()
        while True:
            if series and series.kind == "∏":
                self._check_after_product(series)
            before, earlier, bare = start, mark, self._bare
            start, mark = self._place, len(self._letters)
            if symbol := self._take("*", "/", "//", "%") or self._take_mod():
                term = combined(symbol.kind, term, (yield self._signed()), symbol)
                if symbol.kind == "/" and bare[2] == start and self._is_literal(start, mark):
                    raise self._two_ways(*bare)
                if symbol.kind != "*" and not self._is_number(earlier):
                    self._refuse_touching(symbol, "a/(bc) or (a/b)c", *_UNCLEAR_AFTER_DIVISOR)
                is_touched = symbol.kind == "/" and not self._next.gap
                fraction = (before, start + 1, self._place) if is_touched else None
                start += 1
            elif self._factor_follows(term):
                factor = yield self._implied_factor()
                if fraction and fraction[2] == start and self._kinds(mark) <= {"constant"}:
                    raise self._two_ways(*fraction)
                term = term if factor is RESTRICTION else combined("*", term, factor, self._next)
            else:
                return term

    def _implied_factor(self) -> Call:
        first = self._next
        if first.kind == "number" or first.kind == r"\frac":
            self._check_number_as_factor()
        if "\n" in first.gap and first.kind not in ("{", BRACE):
            cause = "an operator is missing between lines; close any bracket before a new statement"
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
        term = raised(base, exponent := (yield self._signed()))
        if is_bare and base.node is CONSTANTS["e"]:
            self._refuse_touching(caret, "e^(ab) or e^a*b", "value")
        if exponent.overflows:
            raise Mistake("this exponent is too large; the largest is about 1.8e308", caret)
        return term

    def _atom(self) -> Call:
        kind = self._next.kind
        if kind == "number":
            return terms.literal(self._pop())
        if kind == "value":
            return (yield self._named(self._pop()))
        if kind in _ATOMS:
            return (yield _ATOMS[kind](self))
        if kind in ("...", "'"):
            raise self._unexpected()
        if kind == "end":
            raise Mistake("the equation ends too soon: a number or name should follow", self._next)
        cause = f"expected a number, a name or a bracket, but got {quoted(self._next.text)}"
        raise Mistake(cause, self._next)

    def _named(self, name: Token) -> Any:
        self._letters.append((name.key, self._kind_of(name)))
        if name.key in self._scope:
            return self._scope[name.key][0]
        if not name.node:
            cause = f"{quoted(name.text)} stands outside its sum, product or integral"
            raise Mistake(f"{cause}; a sum ends at the first + or -, so add brackets", name)
        self._found.used.setdefault(name.node, name)
        with pointing_at(name):
            self._context.member.use(getattr(name.node, "key", None))
        return Term(name.node)

    def _kind_of(self, name: Token) -> Kind:
        if name.key in self._scope:
            return self._scope[name.key][1]
        if name.node in self._context.varying:
            return "coordinate"
        return "constant" if getattr(name.node, "key", None) is None else "parameter"

    def _kinds(self, mark: int) -> set[Kind]:
        """The kinds of the names that have been read since there were `mark` of them."""
        return {kind for _, kind in self._letters[mark:]}

    def _is_number(self, mark: int) -> bool:
        return self._kinds(mark) <= {"constant", "index"}

    def _is_literal(self, start: int, mark: int) -> bool:
        """Whether what has been read from `start` on is a number such as 2 or π, but not ln 2."""
        has_call = any(token.kind == "function" for token in self._tokens[start : self._place])
        return not has_call and self._kinds(mark) <= {"constant"}

    def _enclosed(self) -> Call:
        opener, mark = self._enter(), len(self._letters)
        term = yield self._sum()
        self._leave()
        if opener.kind == "|" and self._is_number(mark):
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

    def _bound(self) -> Call:
        minus = self._take("-")
        term = yield self._atom()
        return negated(term) if minus else term

    def _call(self) -> Call:
        start, name = self._place, self._pop()
        self._found.functions.add(name.text)
        subscript = (yield self._atom()) if self._take("_") else None
        primes, mark = 0, len(self._letters)
        while prime := self._take("'"):
            primes += prime.text.count("prime") or 1
        order = terms.whole_number(primes) if primes else None
        exponent = (yield self._bound()) if self._take("^") else None
        if exponent and name.node and re.search(r"^\W*\(|⁽", self._typed(start + 1, self._place)):
            order, exponent = exponent, None  # f^(3), in brackets, is the third derivative
        if exponent and exponent.ratio == -1 and not self._kinds(mark):
            if name.text not in INVERSES:
                cause = f"{brief(name.text)}^-1 is ambiguous; name the inverse, or divide 1 by it"
                raise Mistake(cause, name)
            name, exponent = replace(name, text=INVERSES[name.text]), None
        inner, is_bare = self._place, self._next.kind not in CLOSER_OF and not name.node
        args = yield self._arguments(name)
        self._bare = (start, inner, self._place) if is_bare else self._bare
        if (
            name.text == "log"
            and name.source[name.start] == "\\"
            and not subscript
            and not args[1:]
        ):
            cause = r"\log has base 10 in Desmos and e in papers; write \log_{10} or \ln"
            raise Mistake(cause, name)
        term = yield self._applied(name, args, subscript, order)
        return raised(term, exponent) if exponent else term

    def _applied(
        self, name: Token, args: list[Term], subscript: Term | None, order: Term | None
    ) -> Call:
        """The value of a call, or of its derivative of some `order`."""
        raise NotImplementedError

    def _arguments(self, name: Token) -> Call:
        if self._next.kind in PLAIN_BRACKETS:
            mark = len(self._letters)
            items = yield self._list(is_apart=True)
            if self._kinds(mark) & {"index", "coordinate"} == {"index"}:
                self._check_after_multiple(name)
            return items
        if name.text in ("where", "if"):
            raise Mistake("write y = x^2 and x > 0 to limit a curve, or where(x > 0, a, b)", name)
        if self._next.kind not in FACTOR_STARTS and self._next.kind != "-":
            raise Mistake(f"{name.text} is a function; write {name.text}(x)", name)
        return [(yield self._bare_argument(name))]

    def _bare_argument(self, name: Token) -> Call:
        """The 2x of `sin 2x cos y`. Once it holds a coordinate, it ends before an exponential."""
        if self._next.kind in CLOSER_OF:
            return (yield self._atom())
        start, mark = self._place, len(self._letters)
        term = yield self._signed()
        while not ((varies := "coordinate" in self._kinds(mark)) and self._exponential_follows()):
            kind, split, middle = self._next.kind, self._place, len(self._letters)
            is_part = kind == "(" and self._is_number(mark) or kind in COMMANDS and not varies
            if kind != "value" and not is_part:
                remedy = f"{name.text}(...) with its brackets"
                if kind == "number" and self._at(1).kind == "^":
                    raise Mistake(f"this is ambiguous; write {remedy}", name, self._next)
                unclear = ("*", "/") if self._is_number(mark) else ("(", *COMMANDS)
                self._refuse_touching(name, remedy, *unclear)
                break
            term = combined("*", term, (yield self._implied_factor()), name)
            if set(self._letters[mark:middle]) & set(self._letters[middle:]):
                raise self._two_ways(start - 1, start, split)
        return term

    def _exponential_follows(self) -> bool:
        """Whether a power of e is next, or a power whose exponent holds a coordinate."""
        if self._next.kind not in ("value", "number") or self._at(1).kind != "^":
            return False
        first = self._place + 2 + (self._at(2).kind in ("+", "-"))
        exponent = self._tokens[first : self._end_of_bracket(first) + 1]
        is_of_e = self._next.kind == "value" and self._next.text in "eE"
        return is_of_e or any(
            t.kind == "value" and self._kind_of(t) == "coordinate" for t in exponent
        )


_ATOMS = {
    **dict.fromkeys(PLAIN_BRACKETS, lambda parser: parser._bracketed()),
    **dict.fromkeys(_ENCLOSING_FUNCTIONS, Grammar._enclosed),
    **dict.fromkeys(RADICALS, Grammar._radical),
    **dict.fromkeys(COMMANDS, Grammar._command),
    CASES: Grammar._cases,
    "function": Grammar._call,
}
