"""The grammar, one method a rule, from the loosest binding to the tightest.

    either      both {"or" both}
    both        negation {"and" negation}
    negation    "not" negation | comparison
    comparison  sum {("=" | "<" | ...) sum}
    sum         product {("+" | "-") product}
    product     signed {("*" | "/" | "%") signed | power}
    signed      ("+" | "-") signed | power
    power       atom {"!" | "°"} ["^" signed]
    atom        number | name | "(" either ")" | "|" sum "|" | "√" signed | call
    call        function ["^" atom] ("(" either {"," either} ")" | signed {power})

A rule yields the rules that it needs, and `_run` keeps them on a list: so no text, however deep,
can overflow Python's stack.
"""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any

from ..._graph.functions import call
from ..._graph.node import Node
from .library import CONSTANTS, INVERSES, real_power
from .mistakes import Mistake, quoted
from .terms import COMPARISONS, Term, applied, combined, joined, literal, negated, raised
from .tokens import Token

MAX_NESTING = 200

Rule = Generator[Any, Term, Term]

_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "⌊": "⌋", "⌈": "⌉"}
_ENCLOSING_FUNCTIONS = {"|": "absolute", "⌊": "floor", "⌈": "ceil"}
_PLAIN_BRACKETS = ("(", "[", "{")
_RADICALS = {"√": 2, "∛": 3, "∜": 4}
_FACTOR_STARTS = {"number", "value", "function", *_CLOSERS, *_RADICALS}


def parse(tokens: Sequence[Token]) -> Node:
    """The value or condition that some tokens spell, once their words are resolved."""
    return _run(_Parser(tokens).whole()).node


def _run(rule: Rule) -> Term:
    waiting = [rule]
    result: Any = None
    while waiting:
        try:
            waiting.append(waiting[-1].send(result))
            result = None
        except StopIteration as finished:
            waiting.pop()
            result = finished.value
    return result


class _Parser:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._ahead = list(reversed(tokens))
        self._open: list[Token] = []  # brackets that are not yet closed

    def whole(self) -> Rule:
        term = yield self._either()
        if self._next.kind != "end":
            raise self._unexpected()
        return term

    def _either(self) -> Rule:
        term = yield self._both()
        while word := self._take("or") or self._take_bars_as_or():
            term = joined(word, term, (yield self._both()))
        return term

    def _both(self) -> Rule:
        term = yield self._negation()
        while word := self._take("and"):
            term = joined(word, term, (yield self._negation()))
        return term

    def _negation(self) -> Rule:
        if word := self._take("not", "!"):
            return joined(replace(word, kind="not"), (yield self._negation()))
        return (yield self._comparison())

    def _comparison(self) -> Rule:
        left = yield self._sum()
        chain = None
        while symbol := self._take(*COMPARISONS):
            right = yield self._sum()
            link = call(COMPARISONS[symbol.kind], left.node, right.node)
            chain, left = call("logical_and", chain, link) if chain else link, right
        return Term(chain) if chain else left

    def _sum(self) -> Rule:
        term = yield self._product()
        while symbol := self._take("+", "-"):
            term = combined(symbol.kind, term, (yield self._product()))
        return term

    def _product(self) -> Rule:
        term = factor = yield self._signed()
        while True:
            if symbol := self._take("*", "/", "//", "%") or self._take_mod():
                before, factor = factor, (yield self._signed())
                if symbol.kind != "*" and not (before.is_constant and factor.is_constant):
                    self._refuse_touching(symbol, "a/(bc) or (a/b)c", "value", "function", "(")
                term = combined(symbol.kind, term, factor)
            elif self._factor_follows(term):
                factor = yield self._implied_factor()
                term = combined("*", term, factor)
            else:
                return term

    def _implied_factor(self) -> Rule:
        first = self._next
        if first.kind == "number":
            raise Mistake("an operator such as * or ^ is missing before this number", first)
        if "\n" in first.gap:
            raise Mistake("an operator is missing between lines; join equations with 'or'", first)
        factor = yield self._power()
        if first.kind == "{" and factor.node.is_condition:
            raise Mistake("limit a curve with 'and', not braces: y = x^2 and x > 0", first)
        return factor

    def _signed(self) -> Rule:
        if sign := self._take("+", "-"):
            term = yield self._signed()
            return negated(term) if sign.kind == "-" else term
        return (yield self._power())

    def _power(self) -> Rule:
        base = yield self._atom()
        while suffix := self._take("!", "°"):
            if suffix.kind == self._next.kind == "!":
                raise Mistake("there is no double factorial; (x!)! is allowed", suffix, self._next)
            name = "factorial" if suffix.kind == "!" else "radians"
            base = applied(replace(suffix, text=name), [base])
        if not (caret := self._take("^")):
            return base
        is_bare = self._next.kind not in _CLOSERS
        term = raised(base, (yield self._signed()))
        if is_bare and base.node is CONSTANTS["e"]:
            self._refuse_touching(caret, "e^(ab) or e^a*b", "value")
        if term.is_constant and math.isinf(term.node.value):
            raise Mistake("this power is too large; the largest number is about 1.8e308", caret)
        return term

    def _atom(self) -> Rule:
        if number := self._take("number"):
            return literal(number)
        if (name := self._take("value")) and name.node:
            return Term(name.node)
        if self._next.kind == "function":
            return (yield self._call())
        if self._next.kind in _RADICALS:
            return (yield self._radical())
        if self._next.kind in _CLOSERS:
            return (yield self._bracketed())
        if self._next.kind == "end":
            raise Mistake("the equation ends too soon: a number or name should follow", self._next)
        cause = f"expected a number, a name or a bracket, but got {quoted(self._next.text)}"
        raise Mistake(cause, self._next)

    def _bracketed(self) -> Rule:
        opener = self._enter()
        term = yield (self._either() if opener.kind in _PLAIN_BRACKETS else self._sum())
        self._leave()
        if opener.kind == "|" and term.is_constant:
            self._refuse_touching(opener, "abs(...) for bars within bars", "value", "(")
        name = _ENCLOSING_FUNCTIONS.get(opener.kind)
        return Term(call(name, term.node)) if name else term

    def _radical(self) -> Rule:
        sign = self._ahead.pop()
        if self._next.kind in _CLOSERS:
            term = yield self._bracketed()
        else:
            term = yield self._signed()
            self._refuse_touching(sign, "√(ab) or √(a)b", "value")
        return Term(real_power(term.node, Fraction(1, _RADICALS[sign.kind])))

    def _call(self) -> Rule:
        name = self._ahead.pop()
        if not self._take("^"):
            return (yield self._application(name))
        minus = self._take("-")
        exponent = yield self._atom()
        exponent = negated(exponent) if minus else exponent
        if exponent.ratio != -1:
            return raised((yield self._application(name)), exponent)
        if name.text not in INVERSES:
            raise Mistake(f"{name.text}^-1 is ambiguous; name the inverse, or divide 1 by it", name)
        return (yield self._application(replace(name, text=INVERSES[name.text])))

    def _application(self, name: Token) -> Rule:
        if self._next.kind in _PLAIN_BRACKETS:
            self._enter()
            args = [(yield self._either())]
            while self._take(","):
                args.append((yield self._either()))
            self._leave()
            return applied(name, args)
        if name.text in ("where", "if"):
            raise Mistake("write y = x^2 and x > 0 to limit a curve, or where(x > 0, a, b)", name)
        if self._next.kind not in {*_FACTOR_STARTS, "-"}:
            raise Mistake(f"{name.text} is a function; write {name.text}(x)", name)
        return applied(name, [(yield self._bare_argument(name))])

    def _bare_argument(self, name: Token) -> Rule:
        """The 2x of `sin 2x cos y`."""
        if self._next.kind in _CLOSERS:
            return (yield self._bracketed())
        term = yield self._signed()
        while self._next.kind == "value" or self._next.kind == "(" and term.is_constant:
            term = combined("*", term, (yield self._implied_factor()))
        unclear = ("*", "/") if term.is_constant else ("(",)
        self._refuse_touching(name, f"{name.text}(...) with its brackets", *unclear)
        return term

    @property
    def _next(self) -> Token:
        return self._ahead[-1]

    def _take(self, *kinds: str) -> Token | None:
        return self._ahead.pop() if self._next.kind in kinds else None

    def _take_mod(self) -> Token | None:
        """The operator of `x mod 2`, though not the function of `2 mod(x, 3)`."""
        if self._next.kind != "function" or self._next.text != "mod":
            return None
        is_call = self._ahead[-2].kind == "(" and not self._ahead[-2].gap
        return None if is_call else replace(self._ahead.pop(), kind="%")

    def _take_bars_as_or(self) -> Token | None:
        """Any bar that `_factor_follows` has passed over stands for "or", as in C or NumPy."""
        bar = self._take("|")
        if bar and not self._next.gap:
            self._take("|")
        return bar and replace(bar, kind="or")

    def _factor_follows(self, term: Term) -> bool:
        if self._next.kind != "|":
            return self._next.kind in _FACTOR_STARTS
        if term.node.is_condition or self._open and self._open[-1].kind == "|":
            return False
        is_double = self._ahead[-2].kind == "|" and not self._ahead[-2].gap
        if is_double and self._ahead[-3].gap:
            return False
        # In 2||x| - 1| a bar closes before the next comparison; in x<0||y<0 none does.
        kinds = (token.kind for token in islice(reversed(self._ahead), 1 + is_double, None))
        return next(kind for kind in kinds if kind in ("|", "end", *COMPARISONS)) in ("|", "end")

    def _enter(self) -> Token:
        self._open.append(self._ahead.pop())
        if len(self._open) > MAX_NESTING:
            cause = f"brackets nest more than {MAX_NESTING} deep; pass a function instead"
            raise Mistake(cause, self._open[-1])
        return self._open[-1]

    def _leave(self) -> None:
        opener = self._open.pop()
        closer = _CLOSERS[opener.kind]
        if self._take(closer):
            return
        if self._next.kind == ",":
            raise self._unexpected()
        advice = ", or write abs(...)" if closer == "|" else ""
        raise Mistake(f"this {opener.kind!r} is never closed; add {closer!r}{advice}", opener)

    def _refuse_touching(self, first: Token, remedy: str, *kinds: str) -> None:
        """Refuse a form that people read in two ways. A space makes it clear."""
        if self._next.kind in kinds and not self._next.gap:
            raise Mistake(f"this is ambiguous; write {remedy}", first, self._next)

    def _unexpected(self) -> Mistake:
        if self._next.kind == ",":
            cause = "a comma only parts a function's arguments; write 0.5, or join with 'and'"
        elif self._next.kind in _CLOSERS.values():
            cause = f"this {self._next.kind!r} closes nothing; remove it"
        else:
            cause = f"didn't expect {quoted(self._next.text)} here"
        return Mistake(cause, self._next)
