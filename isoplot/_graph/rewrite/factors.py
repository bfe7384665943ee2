"""Simpler equations with the same solutions, found from the canonical form.

A product or a square hides a plain change of sign, and an outer function may overflow, saturate or
only touch 0. So products are split, and functions that can be inverted are peeled off.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..._util.arrays import quietly
from ..intervals.special import from_scipy
from ..node import COORDINATES, ONE, TRUE, ZERO, Node, apply, balanced, constant
from .canonical import Algebra, Terms, analysed

_MOST_FACTORS = 64  # each costs a search of its own
_ROUNDING = 1e-15  # relative; numbers that agree this well were meant to be equal

_INVERSES: dict[str, Callable[[float], float]] = {
    **{"log": np.exp, "expm1": np.log1p, "log1p": np.expm1, "sqrt": np.square},
    **{"arccos": np.cos, "arccosh": np.cosh},
    **{"erfc": from_scipy("erfcinv"), "expit": from_scipy("logit")},
}
_ODD_INVERSES: dict[str, Callable[[float], float]] = {
    **{"sinh": np.arcsinh, "arcsinh": np.sinh, "tanh": np.arctanh, "arctanh": np.tanh},
    **{"arcsin": np.sin, "arctan": np.tan, "cbrt": lambda c: c * c * c},
    **{"erf": from_scipy("erfinv"), "erfinv": from_scipy("erf")},
}
_PHASES = {"sin": 0, "cos": 1}  # in quarter turns

_Term = tuple[Node, float]  # with its coefficient


class Factor(NamedTuple):
    """The points at which `value` is 0 and `guard` holds."""

    value: Node
    guard: Node = TRUE
    graph: tuple[int, Node] | None = None  # an axis, and what `value` = 0 says that coordinate is


@lru_cache(maxsize=256)
def factors_of(value: Node) -> tuple[Factor, ...]:
    """Factors whose zeros, taken together, are those of `value`."""
    node, algebra = analysed(value)
    with quietly():
        return tuple(_Factoring(algebra).factors(node))


def _defined(node: Node) -> Node:
    return TRUE if node.is_total else apply("logical_not", apply("isnan", node))


def _logarithm(node: Node) -> _Term | None:
    """The natural logarithm of an exponential in any base, or None for another node."""
    if node.name == "exp":
        return node.args[0], 1.0
    if node.name == "power" and (base := node.args[0].value) is not None and 0 < base < math.inf:
        return node.args[1], math.log(base)
    return None


class _Case(NamedTuple):
    value: Node
    beside: tuple[Node, ...] = ()  # values that must be defined for its zeros to count


class _Factoring:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra

    def factors(self, value: Node) -> list[Factor]:
        found: list[Factor] = []
        waiting, seen = [_Case(value)], set()
        while waiting:
            node, beside = waiting.pop()
            if (node, beside) in seen:
                continue
            seen.add((node, beside))
            parts = self._parts(node)
            if parts is None or len(found) + len(waiting) + len(parts) > _MOST_FACTORS:
                guard = balanced("logical_and", [*map(_defined, beside)] or [TRUE])
                found.append(Factor(node, guard, self._solved(node, 1) or self._solved(node, 0)))
                continue
            for part in reversed(parts):
                partial = (other for other in part.beside if not other.is_total)
                waiting.append(_Case(part.value, (*beside, *partial)))
        return found

    def _parts(self, node: Node) -> list[_Case] | None:
        """What `node` = 0 comes to, or None if it is as simple as it gets."""
        if node.value is not None:
            return None if node.value == 0 else []
        terms = self._algebra.terms(node)
        if cancelled := tuple(term for term, weight in terms.items() if not weight):
            return [_Case(self._algebra.sum(item for item in terms.items() if item[1]), cancelled)]
        if len(terms) == 1:
            (term,) = terms
            return self._of_product(term) if term is node else [_Case(term)]
        return self._common_factor(terms) or self._of_pair(terms)

    def _of_product(self, term: Node) -> list[_Case] | None:
        bases = list(self._algebra.powers(term))
        if bases != [term]:
            partial = [base for base in bases if not base.is_total]
            return [_Case(base, tuple(b for b in partial if b is not base)) for base in bases]
        if term.name == "divide":
            return [_Case(term.args[0], (term,))]
        if term.name == "sign":
            return [_Case(term.args[0])]
        return self._inverted(term, 0.0)

    def _common_factor(self, terms: Terms) -> list[_Case] | None:
        if ONE in terms:
            return None
        powers = [self._algebra.powers(term) for term in terms]
        common = {base: min(each.get(base, 0) for each in powers) for base in powers[0]}
        if not any(common.values()):
            return None
        left = ({base: n - common.get(base, 0) for base, n in each.items()} for each in powers)
        rest = self._algebra.sum(zip(map(self._algebra.product, left), terms.values(), strict=True))
        factor = self._algebra.product(common)
        return [_Case(factor, (rest,)), _Case(rest, (factor,))]

    def _of_pair(self, terms: Terms) -> list[_Case] | None:
        if len(terms) != 2:
            return None
        (a, a_weight), (b, b_weight) = sorted(terms.items(), key=lambda item: item[0] is ONE)
        ratio = -b_weight / a_weight
        if not 0 < abs(ratio) < math.inf:
            return None
        ratio = math.copysign(1, ratio) if abs(abs(ratio) - 1) < _ROUNDING else ratio
        if b is ONE:
            return self._inverted(a, ratio)
        parts = self._unwrapped(a, b, ratio)
        return parts and [_Case(part.value, (a, b)) for part in parts]

    def _inverted(self, term: Node, level: float) -> list[_Case] | None:
        """g(a) = level, as equations in a."""
        if level and len(self._algebra.terms(term)) > 1:
            return self._equated(term, ONE, level)
        if term.operation is None:
            return None
        if exponent := _logarithm(term):
            return self._exponents_equal(exponent, (ONE, 0.0), level)
        a, name = term.args[0], term.name
        if name == "arctan" and abs(level) >= math.pi / 2:  # whose tangent is finite by rounding
            return []
        if inverse := _INVERSES.get(name) or _ODD_INVERSES.get(name):
            root = float(inverse(level))
            is_right = np.isclose(term.operation.numpy(root), level, 1e-9, 0)  # if it is in range
            return self._equated(a, ONE, root) if math.isfinite(root) and is_right else None
        if name == "cosh":
            return self._equated(a, ONE, np.arccosh(level), -np.arccosh(level))
        if name == "tan":
            return [self._wave(self._algebra.sum([(a, 1), (ONE, -math.atan(level))]))]
        if name in _PHASES and abs(level) == 1:
            crest = (2 - level - _PHASES[name]) * math.pi / 2
            return [self._wave(self._algebra.sum([(a, 0.5), (ONE, -crest / 2)]))]
        if name == "power" and (order := term.args[1].value) is not None and level == 0:
            return [_Case(a)] if order > 0 else []
        return self._roots(term, ONE, level)

    def _unwrapped(self, a: Node, b: Node, ratio: float) -> list[_Case] | None:
        """g(p) = ratio g(q), as equations in p and q."""
        if a.name in _PHASES and b.name in _PHASES and abs(ratio) == 1:
            return self._beats(a, b, ratio)
        if (first := _logarithm(a)) and (second := _logarithm(b)):
            return self._exponents_equal(first, second, ratio)
        if a.operation is None or a.operation is not b.operation:
            return None
        p, q = a.args[0], b.args[0]
        if a.name in _INVERSES and ratio == 1 or a.name in _ODD_INVERSES and abs(ratio) == 1:
            return self._equated(p, q, ratio)
        if a.name == "cosh" and ratio == 1:
            return self._equated(p, q, 1, -1)
        return self._roots(a, q, ratio)

    def _exponents_equal(self, p: _Term, q: _Term, ratio: float) -> list[_Case]:
        """e^p = ratio e^q, as an equation in p and q."""
        if ratio <= 0:
            return []
        return [_Case(self._algebra.sum([p, (q[0], -q[1]), (ONE, -math.log(ratio))]))]

    def _roots(self, term: Node, q: Node, ratio: float) -> list[_Case] | None:
        """p^n = ratio q^n, or |p| = ratio |q|, as equations in p and q."""
        assert term.operation
        if term.name not in ("whole_power", "absolute"):
            return None
        order = term.operation.order or 1
        root = math.copysign(abs(ratio) ** (1 / order), ratio)
        if order % 2 and term.name == "whole_power":
            return self._equated(term.args[0], q, root)
        return self._equated(term.args[0], q, root, -root) if ratio >= 0 else None

    def _beats(self, a: Node, b: Node, ratio: float) -> list[_Case]:
        """sin p - sin q = 2 sin((p - q)/2) sin((p + q + π)/2), with phases for cos and for +."""
        p, q = _PHASES[a.name], _PHASES[b.name] + 1 - ratio
        halves = (
            [(a.args[0], 0.5), (b.args[0], sign / 2), (ONE, phase % 4 * math.pi / 4)]
            for sign, phase in ((-1, p - q), (1, p + q + 2))
        )
        return [self._wave(self._algebra.sum(half)) for half in halves]

    def _wave(self, angle: Node) -> _Case:
        wave = apply("sin", angle)
        is_nought = wave.value is not None and abs(wave.value) <= _ROUNDING * abs(angle.value)
        return _Case(ZERO if is_nought else wave)

    def _equated(self, p: Node, q: Node, *ratios: float) -> list[_Case]:
        real = (float(ratio) for ratio in ratios if not math.isnan(ratio))
        return [_Case(self._algebra.sum([(p, 1), (q, -r)]) if r else p) for r in real]

    def _solved(self, node: Node, axis: int) -> tuple[int, Node] | None:
        """The coordinate along `axis` in terms of the others, if `node` is linear in it."""
        terms = self._algebra.terms(node)
        weight = terms.pop(COORDINATES[axis], 0)
        if not weight or any(axis in term.axes for term in terms):
            return None
        rest = self._algebra.sum((term, -w * math.copysign(1, weight)) for term, w in terms.items())
        return axis, rest / constant(abs(weight))
