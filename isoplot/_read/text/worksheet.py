"""Statements that share their definitions: which of them define a name, and which are drawn."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ..._graph.node import COORDINATES, Node, variable
from ..._util.recursion import result_of
from ..._util.types import Params
from ..family import Member, members_of
from .grammar import Context
from .library import POLAR, RESERVED, TIME, VARYING, builtin
from .names import Vocabulary, bound_names, nearest_name
from .notation import with_calculus
from .parser import Parser
from .statements import Statement
from .terms import Term
from .tokens import RELATIONS, Mistake, Token, quoted

Variables = Sequence[str] | None


class Worksheet:
    """Statements with their words resolved. A number such as `a = 2` becomes a parameter."""

    def __init__(self, statements: list[Statement], params: Params, variables: Variables) -> None:
        self.names, self.variables = Vocabulary.of(params, variables), variables
        self._given, self._varying = params, {*VARYING}
        self._definitions: dict[Any, list[Statement]] = {}
        self._polar: dict[str, Node] = {}  # a defined r or θ, as a polar equation still means it
        self._mentioned = {token.text for each in statements for token in each.tokens[1:]}
        defining = set(filter(self._defines, sorted(statements, key=self._precedence)))
        for each in statements:
            self._resolve(each, each in defining)
        self._follow_uses()
        used = set().union(*(each.uses for each in statements))
        self.params = self._numbers(used) | {**params}
        self.drawn = [each not in defining or self._is_drawn(each, used) for each in statements]

    def context(self, statement: Statement, member: Member) -> Context:
        return Context(member, self._definitions, self._varying, statement.allowance)

    def _precedence(self, statement: Statement) -> tuple[bool, int]:
        """New names come first, and short ones, of which a longer word may be a product."""
        name = statement.name.text if statement.name else ""
        return bool(self.names.parts_of(name)), len(name)

    def _defines(self, statement: Statement) -> bool:
        """Whether a statement is a definition. If it is, its name is now known."""
        if not statement.name:
            return False
        name, node = statement.name.text, variable(statement.name.text)
        if node in self._definitions and (statement.arguments or name not in POLAR):
            is_new = True
        elif statement.arguments:
            is_slip = name not in self._mentioned and nearest_name(name, functions=RESERVED)
            is_new = not (self.names.knows(name) or builtin(name.lower()) or is_slip)
        else:
            is_new = self._may_name(name, statement.body)
        if is_new:
            self.names = self.names.with_names({name: node})
            self._polar |= {name: POLAR[name]} if name in POLAR and not self.variables else {}
        if is_new and name not in self._given:
            self._definitions.setdefault(node, []).append(statement)
        return is_new

    def _may_name(self, word: str, body: list[Token]) -> bool:
        """Whether `word = body` defines. A word with a meaning, such as r, names only a number."""
        parts = self.names.parts_of(word)
        if not (parts and parts[-1]):
            return True
        if set(parts) & {*COORDINATES} or len(parts) > 1 and word not in self._mentioned:
            return False
        with suppress(Mistake):  # which is raised again once every name is known
            return not _free(self._resolved(body, self.names)) & {*VARYING}
        return True

    def _resolve(self, statement: Statement, is_definition: bool) -> None:
        """Resolve a statement's words. What only looked like a heading becomes part of its body."""
        names, words = self.names, statement.arguments
        inputs = [names.value(word.text) for word in words]
        subject = statement.name and names.value(statement.name.text)
        has_subject = inputs and {subject, inputs[0]} <= {*COORDINATES} and subject not in inputs
        if not (is_definition or has_subject):
            statement.name, statement.arguments, statement.body = None, [], statement.tokens
        elif words:
            own = (w.text for w, x in zip(words, inputs, strict=True) if not x or x.key is None)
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

    def _follow_uses(self) -> None:
        """Refuse definitions that go round in a circle, and note those that hold a coordinate."""
        first = {node: each[0] for node, each in self._definitions.items()}
        try:
            for node in TopologicalSorter({k: s.uses for k, s in first.items()}).static_order():
                if node in first and not first[node].arguments and first[node].uses & self._varying:
                    self._varying.add(node)
        except CycleError as error:
            name = first[error.args[1][0]].name
            assert name
            cause = "refers to itself, as in a recursion or a differential equation; write it out"
            raise Mistake(f"{quoted(name.text)} {cause}", name) from None

    def _value(self, statement: Statement, member: Member) -> Term:
        return result_of(Parser(statement.body, self.context(statement, member), {}).definition())

    def _numbers(self, used: set[Any]) -> dict[str, Any]:
        """Take out of the definitions the numbers and lists in use that need no other name."""
        found = {}
        for node, (statement, *others) in list(self._definitions.items()):
            if node in used and not (others or statement.arguments or statement.uses):
                values = [self._value(statement, member).value for member in members_of({})]
                if all(value is not None and math.isfinite(value) for value in values):
                    found[node.key] = values if len(values) > 1 else values[0]
                    del self._definitions[node]
        return found

    def _is_drawn(self, statement: Statement, used: set[Node]) -> bool:
        """Whether a definition is drawn, as a function, a polar curve or a point is if unused."""
        name = statement.name
        assert name
        if variable(name.text) in used:
            return name is not statement.tokens[0]  # as in y = f(x) = x^2
        if name.text in self._polar and all(word.text in POLAR for word in statement.arguments):
            self._resolve(statement, False)
        elif not statement.arguments and self._value(statement, Member(self.params)).parts:
            statement.name = None
        elif not statement.arguments and statement.uses & self._varying:
            advice = "a graph starts with y =, and a parameter needs a value (params=, or --param)"
            letters = Vocabulary.of(self._given, self.variables).letters_in(name)
            raise Mistake(f"unknown name {quoted(name.text)}; {advice}", name, letters=letters)
        return bool(statement.arguments) or not statement.name


def _free(tokens: list[Token]) -> set[Any]:
    """The names among some tokens, but for the variables of integrals and the indices of sums."""
    names = {t.node for t in tokens if isinstance(t.node, Node) and t.node.value is None}
    return names - {token.node for token in bound_names(tokens)}
