"""Values that hold in parts of the plane: Desmos's `{x < 0: -x, x}` and LaTeX's cases."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..._graph.complexes import Complex, Scalar, call_scalar
from ..._graph.functions import call
from ..._graph.node import ONE, TRUE, Node, constant
from .mistakes import Mistake
from .terms import Term, all_of
from .tokens import Token

_UNDEFINED = constant(math.nan)

# What {x > 0} is as a factor. Its condition waits for the whole comparison that it stands in.
RESTRICTION = Term(ONE)


class Piece(NamedTuple):
    value: Term
    guards: list[Term]  # the conditions under which it holds; none for "otherwise"
    start: Token


def limited(term: Term, limits: Sequence[Node]) -> Term:
    """A condition with more conditions, or a value that is undefined outside them."""
    if not limits:
        return term
    if term.condition:
        return Term(all_of([term.condition, *limits]), misuse=term.misuse)
    return Term(_chosen(all_of(limits), term.node, None))


def piecewise(pieces: Sequence[Piece]) -> Term:
    """The value of the first piece that holds, and undefined where none does."""
    result: Scalar | None = None
    for value, guards, start in reversed(pieces):
        if value.condition:
            raise Mistake("a piece needs a value, as in y = {x < 0: -x, x}", start)
        if not guards and result:
            raise Mistake("this piece has no condition, so it must be the last", start)
        if len(guards) > 1:
            raise Mistake("join this piece's conditions with 'and' or 'or', not a comma", start)
        result = _chosen(_guard(guards, start), value.node, result)
    return Term(result or _UNDEFINED)


def in_braces(items: Sequence[Piece]) -> Term:
    """As in Desmos, a condition with no value has the value 1."""
    return piecewise([Piece(Term(ONE), [p.value], p.start) if _is_bare(p) else p for p in items])


def cases(rows: Sequence[Piece], opener: Token) -> Term:
    """The rows after a large brace: pieces of a value or of an equation, or else a system."""
    statements = [row.value.condition for row in rows if row.value.condition]
    if len(statements) < len(rows):
        return piecewise(rows)
    misuse = Mistake("a row has a value, then &, then its condition: -x & x < 0", opener)
    subjects = {node.args[0] if node.name == "equal" else None for node in statements}
    if len(subjects) == 1 and (subject := subjects.pop()) and rows[0].guards:
        values = [Term(node.args[1]) for node in statements]
        value = piecewise([Piece(v, *row[1:]) for v, row in zip(values, rows, strict=True)]).node
        assert isinstance(value, Node)
        return Term(call("equal", subject, value), misuse=misuse)
    return Term(all_of([*statements, *(_guard(*row[1:]) for row in rows)]), misuse=misuse)


def _is_bare(piece: Piece) -> bool:
    return bool(piece.value.condition) and not piece.guards


def _guard(guards: Sequence[Term], start: Token) -> Node:
    conditions = [guard.condition for guard in guards if guard.condition and not guard.parts]
    if len(conditions) < len(guards):
        raise Mistake("this piece's condition must be a comparison, such as x < 0", start)
    return all_of(conditions)


def _chosen(condition: Node, value: Scalar, otherwise: Scalar | None) -> Scalar:
    if condition is TRUE:
        return value
    undefined = Complex(_UNDEFINED, _UNDEFINED) if isinstance(value, Complex) else _UNDEFINED
    return call_scalar("where", condition, value, otherwise or undefined)
