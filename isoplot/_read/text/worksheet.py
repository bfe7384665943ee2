"""Statements that share their definitions: which of them define a name, and which are drawn."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ..._graph.node import COORDINATES, Node, variable
from ..._util.recursion import result_of
from ..family import Member, members_of
from .grammar import Context, Scope
from .library import POLAR, RESERVED, TIME, VARYING, builtin
from .names import Vocabulary, bound_names, nearest_name
from .notation import with_calculus
from .parser import Parser
from .statements import Statement
from .terms import Term
from .tokens import RELATIONS, Mistake, Token, quoted


class Worksheet:
    """Statements with their words resolved. A number such as `a = 2` becomes a parameter."""

    def __init__(
        self,
        statements: list[Statement],
        params: Mapping[str, Any],
        variables: Sequence[str] | None,
    ) -> None:
        self._given = self.names = Vocabulary.of(params, variables)
        self._params, self._has_polar = params, variables is None
        self._definitions: dict[Any, list[Statement]] = {}
        self._polar: dict[
            str, Node
        ] = {}  # r and θ, if defined; they stay polar in a polar equation
        self._mentioned = {token.text for each in statements for token in each.tokens[1:]}
        defining = set(filter(self._defines, sorted(statements, key=self._precedence)))
        for each in statements:
            self._resolve(each, each in defining)
        used = set().union(*(each.uses for each in statements))
        self._varying = {*VARYING}
        for node in self._in_order():
            if any(
                not s.arguments and s.uses & self._varying for s in self._definitions.get(node, ())
            ):
                self._varying.add(node)
        self.numbers = {node.key: self._number(node) for node in self._definitions if node in used}
        self.numbers = {name: value for name, value in self.numbers.items() if value is not None}
        for name in self.numbers:
            del self._definitions[variable(name)]
        self.drawn = [each not in defining or self._is_drawn(each, used) for each in statements]

    def parser(
        self, tokens: list[Token], statement: Statement, member: Member, scope: Scope
    ) -> Parser:
        member.terms = 0
        context = Context(member, self._definitions, self._varying, statement.allowance)
        return Parser(tokens, context, scope)

    def _precedence(self, statement: Statement) -> tuple[bool, int]:
        """New names come first, and short ones, of which a longer word may be a product."""
        name = statement.name.text if statement.name else ""
        return bool(self._given.parts_of(name)), len(name)

    def _defines(self, statement: Statement) -> bool:
        """Whether a statement is a definition. If it is, its name is now known."""
        if not statement.name:
            return False
        name, node = statement.name.text, variable(statement.name.text)
        parts, is_mentioned = self.names.parts_of(name), name in self._mentioned
        if node in self._definitions and (statement.arguments or name not in POLAR):
            is_new = True
        elif statement.arguments:
            is_slip = not is_mentioned and nearest_name(name, functions=RESERVED)
            is_new = not (self.names.knows(name) or builtin(name.lower()) or is_slip)
        elif is_new := not set(parts) & {*COORDINATES} or parts[-1] is None:
            # With another meaning, as r, e and a parameter have, it is defined only as a number.
            if parts and parts[-1]:
                is_new = len(parts) == 1 or is_mentioned
                with suppress(Mistake):
                    is_new &= not _free(self._resolved(statement.body, self.names)) & {*VARYING}
        if is_new:
            self.names = self.names.with_names({name: node})
            self._polar |= {name: POLAR[name]} if name in POLAR and self._has_polar else {}
        if is_new and name not in self._params:
            self._definitions.setdefault(node, []).append(statement)
        return is_new

    def _resolve(self, statement: Statement, is_definition: bool) -> None:
        """Resolve a statement's words. What only looked like a heading becomes part of its body."""
        names, words = self.names, statement.arguments
        inputs = [names.value(word.text) for word in words]
        subject = statement.name and names.value(statement.name.text)
        has_subject = inputs and {subject, inputs[0]} <= {*COORDINATES} and subject not in inputs
        if not (is_definition or has_subject):
            statement.name, statement.arguments, statement.body = None, [], statement.tokens
        elif words:
            own = (
                w.text
                for w, node in zip(words, inputs, strict=True)
                if not (node and node.key is not None)
            )
            names = names.with_names({name: variable((name,)) for name in own}, is_closed=True)
            statement.arguments = [replace(word, node=names.value(word.text)) for word in words]
        body = self._resolved(statement.body, names)
        if self._polar and not statement.name:
            polar = self._resolved(statement.body, names.with_names(self._polar))
            is_pair = body[0].kind == "(" and not any(token.kind in RELATIONS for token in body)
            body = body if is_pair or _free(polar) & {*COORDINATES, TIME} else polar
        statement.body = body
        statement.uses = _free(body) - {word.node for word in statement.arguments}

    def _resolved(self, tokens: list[Token], names: Vocabulary) -> list[Token]:
        return [
            replace(token, kind="function") if self._is_function(token) else token
            for token in names.resolve(with_calculus(tokens, names))
        ]

    def _is_function(self, token: Token) -> bool:
        return token.node in self._definitions and bool(self._definitions[token.node][0].arguments)

    def _in_order(self) -> list[Node]:
        """The defined names, each after those that it uses."""
        uses = {
            node: set().union(*(s.uses for s in each)) for node, each in self._definitions.items()
        }
        try:
            return list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            name = self._definitions[error.args[1][0]][0].name
            assert name
            cause = (
                f"{quoted(name.text)} refers to itself; write out its formula, without recursion"
            )
            raise Mistake(f"{cause} and not as a differential equation", name) from None

    def _value(self, statement: Statement, member: Member) -> Term:
        return result_of(self.parser(statement.body, statement, member, {}).definition())

    def _number(self, node: Node) -> float | list[float] | None:
        """The number or the list that a name is defined as, if that takes no other name."""
        statement, *others = self._definitions[node]
        if others or statement.arguments or statement.uses:
            return None
        values = [self._value(statement, member).value for member in members_of({})]
        numbers = [value for value in values if value is not None and math.isfinite(value)]
        return None if len(numbers) < len(values) else numbers if len(numbers) > 1 else numbers[0]

    def _is_drawn(self, statement: Statement, used: set[Node]) -> bool:
        """Whether a definition is drawn, as a function, a polar curve or a point is if unused."""
        name = statement.name
        assert name
        if variable(name.text) in used:
            return name is not statement.tokens[0]  # as in y = f(x) = x^2
        if name.text in self._polar and all(word.text in POLAR for word in statement.arguments):
            self._resolve(statement, False)
        elif not statement.arguments:
            if not self._value(statement, Member(self.numbers | self._params)).parts:
                if statement.uses & self._varying:  # so its name is likelier a parameter's
                    raise Mistake(self._given.unknown(name.text), name)
                return False
            statement.name = None
        return True


def _free(tokens: list[Token]) -> set[Any]:
    """The names among some tokens, but for the variables of integrals and the indices of sums."""
    names = {
        token.node for token in tokens if isinstance(token.node, Node) and token.node.value is None
    }
    return names - {token.node for token in bound_names(tokens)}
