"""The whole parser: the grammar and its calculus, with lists and the uses of definitions.

A definition's body is read again at each use, with its arguments standing for their values.
"""

import math
from collections.abc import Sequence

import numpy as np

from ..._graph.complexes import nodes_of
from ..._graph.node import COORDINATES, constant, inputs_of
from ..._util.arrays import quietly
from ..._util.recursion import Call
from ..calculus.derivatives import new_variable
from ..family import MAX_LIST
from . import terms
from .calculus import Calculus
from .grammar import Scope
from .library import TIME, VARYING
from .terms import Term
from .tokens import COMMA_ADVICE, FACTOR_STARTS, PLAIN_BRACKETS, Mistake, Token, pointing_at, quoted


class Parser(Calculus):
    def definition(self) -> Call:
        """What a definition's body stands for, which conditions after commas may limit."""
        term = yield self._either()
        while comma := self._take(","):
            if not (condition := (yield self._either()).condition):
                raise Mistake(COMMA_ADVICE, comma)
            self._limits.append(condition)
        if self._next.kind != "end":
            raise self._unexpected()
        return self._within_limits(term, 0)

    def _named(self, name: Token) -> Call:
        term = yield super()._named(name)
        if getattr(name.node, "key", None) in self._context.member.values:
            self._refuse_touching(name, "a product with *, since a list has no index", "[")
        if name.key in self._scope or name.node not in self._context.definitions:
            return term
        return (yield self._expanded(name, []))

    def _expanded(self, name: Token, args: Sequence[Term]) -> Call:
        statement, *others = self._context.definitions[name.key]
        if others:
            raise Mistake(f"{quoted(name.text)} is defined twice; remove or rename one", name)
        terms.check_count(name, len(args), len(statement.arguments), len(statement.arguments))
        statement.check_coordinates()
        self._context.allowance.spend(len(statement.body), name)
        # A name such as u = x^2 takes x as it stands where u is used: in an integral, say.
        scope: Scope = {key: self._scope[key] for key in VARYING if key in self._scope and not args}
        scope |= {a.key: (b, "coordinate") for a, b in zip(statement.arguments, args, strict=True)}
        return Parser(statement.body, self._context, scope, self._found).definition()

    def _arguments(self, name: Token) -> Call:
        """As for any function; but one that is defined needs brackets, or takes its own x and y."""
        if name.node:
            self._letters.append((name.key, "parameter"))
        if not name.node or self._next.kind in PLAIN_BRACKETS:
            return (yield super()._arguments(name))
        own = self._context.definitions[name.key][0].arguments
        if self._next.kind in FACTOR_STARTS or any(word.node not in VARYING for word in own):
            raise Mistake(f"{quoted(name.text)} is a function; put its arguments in brackets", name)
        args = []
        for word in own:
            args.append((yield self._named(word)))
        return args

    def _applied(
        self, name: Token, args: list[Term], subscript: Term | None, order: Term | None
    ) -> Call:
        if order and len(args) > 1:
            raise Mistake("a prime needs a function of one argument; write d/dx or d/dy", name)
        by = new_variable()
        given = [Term(by)] if order else args
        if name.node and not subscript:
            term = yield self._expanded(name, given)
        else:
            term = terms.applied(name, given, subscript)
        return self._derived(name, term, by, order, args[0].number) if order else term

    def _bracketed(self) -> Call:
        """Square brackets round several items hold a list; or with a t in them, a curve."""
        if self._next.kind != "[":
            return (yield super()._bracketed())
        opener, items = self._enter(), list[tuple[Term, str]]()
        while not items or self._take(",") and self._next.kind != "...":
            start = self._place
            items.append(((yield self._either()), self._typed(start, self._place)))
        parts = [term for term, _ in items]
        if dots := self._take("..."):
            self._take(",")
            items = self._range(dots, [*parts, (yield self._sum())])
        closer = self._leave()
        if len(parts) == 1 and not dots:
            return parts[0]
        nodes = tuple(node for part in parts for node in nodes_of(part.node))
        is_pair = TIME.key in inputs_of(*nodes) or nodes == COORDINATES[: len(nodes)]
        if is_pair and not parts[0].parts:
            self._found.pair = opener, closer
            return terms.pair(parts, opener, closer)
        with pointing_at(opener, closer):
            term, self._context.member.captions[opener] = self._context.member.item(items)
        return term

    @quietly()
    def _range(self, dots: Token, given: list[Term]) -> list[tuple[Term, str]]:
        """The items of `[1, ..., 9]`, or of `[1, 3, ..., 9]`."""
        with pointing_at(dots):
            numbers = [self._context.member.number(term.number) for term in given]
        *first, last = (math.nan if number is None else number for number in numbers)
        step = first[1] - first[0] if len(first) > 1 else math.copysign(1, last - first[0])
        values = first[0] + step * np.arange(MAX_LIST + 1)
        is_even = np.allclose(first[: len(values)], values[: len(first)], 1e-9, 1e-9 * abs(step))
        if not (is_even and 0 < abs(step) < math.inf and (last - first[0]) / step >= 0):
            raise Mistake("a range needs even steps toward its end, as in [1, 3, ..., 9]", dots)
        values[np.abs(values) < 1e-9 * abs(step)] = 0  # which rounding has missed
        return [(Term(constant(x)), f"{x:g}") for x in values[(last - values) / step > -1e-9]]
