"""Arithmetic on the parts of an equation, which remembers what is a literal fraction."""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from ..._graph.functions import as_number, call
from ..._graph.node import Node, constant
from .library import builtin, real_power
from .mistakes import Mistake
from .tokens import Token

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

_LARGEST_EXACT = 10**9


class Term(NamedTuple):
    node: Node
    ratio: Fraction | None = None  # its exact value, if it is made of whole literals alone

    @property
    def is_constant(self) -> bool:
        return self.node.value is not None


def literal(token: Token) -> Term:
    value = float(token.text)
    if math.isinf(value):
        raise Mistake("this number is too large; the largest is about 1.8e308", token)
    return Term(constant(value), _if_small(Fraction(value)) if value.is_integer() else None)


def negated(a: Term) -> Term:
    return Term(call("negative", a.node), None if a.ratio is None else -a.ratio)


def combined(symbol: str, a: Term, b: Term) -> Term:
    name, exactly = _ARITHMETIC[symbol]
    node = call(name, as_number(a.node), as_number(b.node))
    if a.ratio is None or not b.ratio:
        return Term(node)
    return Term(node, _if_small(Fraction(exactly(a.ratio, b.ratio))))


def raised(base: Term, exponent: Term) -> Term:
    if exponent.ratio is None:
        return Term(call("power", base.node, exponent.node))
    return Term(real_power(base.node, exponent.ratio))


def joined(connective: Token, *terms: Term) -> Term:
    """`and`, `or` or `not` of some conditions."""
    if not all(term.node.is_condition for term in terms):
        cause = f"{connective.kind!r} needs whole equations or inequalities, as in x > 0 and y > 0"
        raise Mistake(cause, connective)
    return Term(call(f"logical_{connective.kind}", *(term.node for term in terms)))


def applied(name: Token, args: Sequence[Term]) -> Term:
    function = builtin(name.text)
    assert function
    build, least, most = function
    if not least <= len(args) <= most:
        wanted = {least: f"{least}", math.inf: f"{least} or more"}.get(most, f"{least} or {most}")
        plural = "s" * (most > 1)
        raise Mistake(f"{name.text} takes {wanted} argument{plural}, but got {len(args)}", name)
    if name.text in ("pow", "power"):
        return raised(*args)
    convert = (lambda node: node) if name.text in ("where", "if") else as_number
    return Term(build(*(convert(arg.node) for arg in args)))


def _if_small(ratio: Fraction) -> Fraction | None:
    return ratio if max(abs(ratio.numerator), ratio.denominator) <= _LARGEST_EXACT else None
