"""The terms of an equation, and how they combine: by arithmetic, by logic and in pieces.

A term remembers whether it is a literal fraction, since x^(1/3) is real for a negative x.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from ..._graph.complexes import Complex, Scalar, call_scalar, truth_of
from ..._graph.functions import Untraceable, as_number, call
from ..._graph.node import COORDINATES, ONE, TRUE, UNDEFINED, Node, constant, in_order
from .library import builtin, real_power
from .tokens import Mistake, Token, brief, quoted

COMPARISONS = {
    "=": "equal",
    "!=": "not_equal",
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
}

_ARITHMETIC = {
    "+": ("add", operator.add),
    "-": ("subtract", operator.sub),
    "*": ("multiply", operator.mul),
    "/": ("divide", operator.truediv),
    "//": ("floor_divide", operator.floordiv),
    "%": ("remainder", operator.mod),
}

_BOUNDS = {"(": ">", "[": ">=", ")": "<", "]": "<="}

_LARGEST_EXACT = 10**9  # in a fraction, so that exact arithmetic stays cheap


class Term(NamedTuple):
    node: Scalar
    ratio: Fraction | None = None  # its exact value, if it is made of whole literals alone
    parts: tuple["Term", ...] = ()  # of a pair (a, b), whose node says that x = a and y = b
    misuse: Mistake | None = None  # what to say if it is taken for a value

    @property
    def value(self) -> float | None:
        """The real number that it is, if it is one."""
        if isinstance(self.node, Complex) or self.condition or self.node.value is None:
            return None
        return float(self.node.value)

    @property
    def overflows(self) -> bool:
        """Whether it is an operation on numbers, whose result is too large for a float."""
        args = self.node.args if isinstance(self.node, Node) else ()
        return bool(args) and all(arg.value is not None for arg in args)

    @property
    def condition(self) -> Node | None:
        return self.node if isinstance(self.node, Node) and self.node.is_condition else None

    @property
    def operand(self) -> Scalar:
        if self.misuse:
            raise self.misuse
        return self.node

    @property
    def number(self) -> Scalar:
        node = self.operand
        return as_number(node) if isinstance(node, Node) else node


# What {x > 0} is as a factor. Its condition waits for the whole comparison that it stands in.
RESTRICTION = Term(ONE)


def literal(token: Token) -> Term:
    value = float(token.text)
    if math.isinf(value):
        raise Mistake("this number is too large; the largest is about 1.8e308", token)
    return Term(constant(value), _if_small(Fraction(value)) if value.is_integer() else None)


def whole_number(n: int) -> Term:
    return Term(constant(float(n)), _if_small(Fraction(n)))


def negated(a: Term) -> Term:
    return Term(call_scalar("negative", a.operand), None if a.ratio is None else -a.ratio)


def combined(symbol: str, a: Term, b: Term, place: Token) -> Term:
    name, exactly = _ARITHMETIC[symbol]
    node = _built(place, partial(call_scalar, name), a.number, b.number)
    if a.ratio is None or not b.ratio:
        return Term(node)
    return Term(node, _if_small(Fraction(exactly(a.ratio, b.ratio))))


def raised(base: Term, exponent: Term) -> Term:
    if exponent.ratio is None:
        return Term(call_scalar("power", base.operand, exponent.operand))
    return Term(real_power(base.operand, exponent.ratio))


def compared(symbol: Token, a: Term, b: Term) -> Node:
    if a.parts and len(a.parts) == len(b.parts) and symbol.kind == "=":
        return all_of(compared(symbol, *pair) for pair in zip(a.parts, b.parts, strict=True))
    left, right = a.operand, b.operand
    if isinstance(left, Node) and isinstance(right, Node):
        return call(COMPARISONS[symbol.kind], left, right)
    if symbol.kind not in ("=", "!="):
        raise Mistake("complex numbers have no order; compare their abs, re, im or arg", symbol)
    is_equal = truth_of(call_scalar("equal", left, right))
    return is_equal if symbol.kind == "=" else call("logical_not", is_equal)


def joined(connective: Token, *terms: Term) -> Term:
    """The term that `and`, `or` or `not` makes of some conditions."""
    conditions = [term.condition for term in terms if term.condition]
    if len(conditions) < len(terms):
        cause = f"{connective.kind!r} needs whole equations or inequalities, as in x > 0 and y > 0"
        raise Mistake(cause, connective)
    return Term(call(f"logical_{connective.kind}", *conditions))


def all_of(conditions: Iterable[Node]) -> Node:
    needed = [condition for condition in dict.fromkeys(conditions) if condition is not TRUE]
    return reduce(partial(call, "logical_and"), needed) if needed else TRUE


def between(term: Term, *ends: tuple[Token, Term]) -> Node:
    """The condition that `term` lies in an interval, whose ends come with their brackets."""
    return all_of(
        compared(replace(bracket, kind=_BOUNDS[bracket.kind]), term, end)
        for bracket, end in ends
        if end.value != (-math.inf if bracket.kind in "([" else math.inf)
    )


def conjuncts(condition: Node) -> list[Node]:
    """The conditions of which `condition` says that all hold."""
    return [node for node in in_order([condition], {"logical_and"}) if node.name != "logical_and"]


def pair(parts: Sequence[Term], opener: Token, closer: Token) -> Term:
    cause = "a comma in brackets makes a point or a parametric curve, (X, Y) or (X, Y, Z), "
    nodes = [p.node for p in parts if isinstance(p.node, Node) and not p.condition]
    if len(parts) > 3 or len(nodes) < len(parts):
        raise Mistake(cause + "whose parts are 2 or 3 real values", opener, closer)
    node = all_of(call("equal", *sides) for sides in zip(COORDINATES, nodes, strict=False))
    cause += "which must stand alone: work on each part, and write decimals as 0.5"
    return Term(node, parts=tuple(parts), misuse=Mistake(cause, opener, closer))


def commanded(command: Token, args: Sequence[Term]) -> Term:
    """What one of LaTeX's commands makes of its arguments."""
    if command.kind == r"\frac":
        return combined("/", args[0], args[1], command)
    if command.kind == r"\overline" and not isinstance(args[0].node, Complex):
        cause = r"a bar is the complex conjugate, as in \overline{x + iy}, but this is real"
        raise Mistake(cause, command)
    name = {r"\binom": "binomial", r"\sqrt": "sqrt", r"\sqrt[]": "root", r"\overline": "conj"}
    in_order = args[::-1] if command.kind == r"\sqrt[]" else args
    return applied(replace(command, text=name[command.kind]), in_order)


def applied(name: Token, args: Sequence[Term], subscript: Term | None = None) -> Term:
    if subscript:
        if name.node or len(args) > 1 or name.text != "log" and not name.text.startswith("bessel"):
            raise Mistake("a subscript fits only a base or an order: log_2(x), J_2(x)", name)
        args = [*args, subscript] if name.text == "log" else [subscript, *args]
    function = builtin(name.text)
    assert function
    build, least, most = function
    check_count(name, len(args), least, most)
    if name.text in ("pow", "power"):
        return raised(*args)
    if name.text not in ("where", "if"):
        return Term(_built(name, build, *(arg.number for arg in args)))
    if isinstance(args[0].node, Complex):
        raise Mistake(f"{name.text} needs a condition first, but got a complex number", name)
    return Term(build(*(arg.operand for arg in args)))


def check_count(name: Token, count: int, least: int, most: float) -> None:
    if not least <= count <= most:
        wanted = {least: f"{least}", math.inf: f"{least} or more"}.get(most, f"{least} or {most}")
        plural = "s" * (most > 1)
        raise Mistake(f"{brief(name.text)} takes {wanted} argument{plural}, but got {count}", name)


def _built(name: Token, build: Callable[..., Scalar], *args: Scalar) -> Scalar:
    try:
        return build(*args)
    except Untraceable as error:
        if all(isinstance(arg, Node) for arg in args):
            raise Mistake(str(error), name) from None
        cause = f"{quoted(name.text)} can't take a complex number; give it re(...) or abs(...)"
        raise Mistake(cause, name) from None


def _if_small(ratio: Fraction) -> Fraction | None:
    return ratio if max(abs(ratio.numerator), ratio.denominator) <= _LARGEST_EXACT else None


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
    return Term(result or UNDEFINED)


def in_braces(items: Sequence[Piece]) -> Term:
    """The value of Desmos's `{x < 0: -x, x}`, where a condition with no value has the value 1."""
    return piecewise([_with_value(item) for item in items])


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


def _with_value(piece: Piece) -> Piece:
    is_bare = piece.value.condition and not piece.guards
    return Piece(Term(ONE), [piece.value], piece.start) if is_bare else piece


def _guard(guards: Sequence[Term], start: Token) -> Node:
    conditions = [guard.condition for guard in guards if guard.condition and not guard.parts]
    if len(conditions) < len(guards):
        raise Mistake("this piece's condition must be a comparison, such as x < 0", start)
    return all_of(conditions)


def _chosen(condition: Node, value: Scalar, otherwise: Scalar | None) -> Scalar:
    if condition is TRUE:
        return value
    undefined = Complex(UNDEFINED, UNDEFINED) if isinstance(value, Complex) else UNDEFINED
    return call_scalar("where", condition, value, otherwise or undefined)
