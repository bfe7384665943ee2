"""The canonical form: one graph for the many spellings of a formula.

Sums, products, `min`, `max`, `and` and `or` are opened into n-ary chains, in which constants fold
and like terms collect, and are closed again as balanced trees. The value in exact arithmetic stays
the same, and so does the domain: a term that cancels, but is not defined everywhere, is kept with
a coefficient of 0.
"""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from ..node import (
    FALSE,
    ONE,
    ZERO,
    Node,
    apply,
    balanced,
    constant,
    fixed_power,
    in_order,
    uses_among,
)
from .find_blends import with_blends

Terms = dict[Node, float]  # each with its coefficient; the constant term is that of ONE

_SETS = ("minimum", "maximum", "logical_and", "logical_or")
_SHORT = 2  # items; a longer chain that is used twice stays closed, so that its work is shared
_CANCELLED = 4e-16  # of two coefficients: what their rounding alone can leave


@dataclass(slots=True)
class _Chain:
    name: str
    items: Terms  # terms with coefficients, factors with exponents, or the members of a set


@dataclass(slots=True)
class _Scaled:
    scale: float
    body: Node | _Chain


_NOUGHT = _Scaled(0.0, ONE)


def canonical(root: Node) -> Node:
    return analysed(root)[0]


@lru_cache(maxsize=64)
def analysed(root: Node) -> tuple[Node, "Algebra"]:
    """The canonical node, and the algebra that knows its parts."""
    algebra = Algebra()
    return algebra.of(root), algebra


class Algebra:
    """Makes canonical nodes, and tells what those that it made consist of."""

    def __init__(self) -> None:
        self._nodes: dict[Hashable, Node] = {}  # by their chains, whatever the items' order
        self._chains: dict[Node, _Chain] = {}
        self._scaled: dict[Node, _Scaled] = {}
        self._ratios: dict[float, tuple[float, float]] = {}  # so that x/3 is not made x * 0.333...

    def of(self, root: Node) -> Node:
        nodes = in_order([root])
        uses = uses_among(nodes)
        if (blended := with_blends(nodes, uses)) is not root:
            return self.of(blended)
        forms: dict[Node, _Scaled] = {}
        for node in nodes:
            # A chain with one user is handed over to grow in place, which keeps this linear.
            form = forms[node] = self._form(node, [*map(forms.__getitem__, node.args)])
            if uses[node] > 1 and type(form.body) is _Chain:
                forms[node] = _Scaled(form.scale, self._closed(form.body))
        return self._node(forms[root])

    def terms(self, node: Node) -> Terms:
        """The terms of a canonical node, less any factor that was written outside them all."""
        body = self._unscaled(node).body
        assert isinstance(body, Node)
        return self._items("add", body, math.inf) or {body: 1.0}

    def powers(self, node: Node) -> Terms:
        """The factors of one term, with their exponents."""
        return self._items("multiply", node, math.inf) or ({} if node is ONE else {node: 1})

    def sum(self, terms: Iterable[tuple[Node, float]]) -> Node:
        total = _NOUGHT
        for node, weight in terms:
            form = self._unscaled(node)
            scale, body = form.scale, form.body
            body = _Chain("add", items) if (items := self._items("add", body, math.inf)) else body
            total = self._add(total, _Scaled(scale * weight, body))
        return self._node(total)

    def product(self, powers: Terms) -> Node:
        kept = {base: exponent for base, exponent in powers.items() if exponent}
        return self._closed(_Chain("multiply", kept)) if kept else ONE

    def _unscaled(self, node: Node) -> _Scaled:
        """A canonical node as a number times another."""
        return self._scaled.get(node) or self._form(node, [])

    def _form(self, node: Node, args: list[_Scaled]) -> _Scaled:
        if not args:
            is_number = node.value is not None and not node.is_condition
            finite = is_number and math.isfinite(node.value)
            return _Scaled(float(node.value), ONE) if finite else _Scaled(1.0, node)
        assert node.operation
        name, a, b = node.name, args[0], args[-1]
        if name in _SETS:
            members = _merged(self._members(name, a), self._members(name, b))
            return _Scaled(1.0, _Chain(name, members))
        if name == "negative":
            return _Scaled(-a.scale, a.body)
        if name in ("add", "subtract"):
            return self._add(a, b if name == "add" else _Scaled(-b.scale, b.body))
        if name == "multiply" and _is_modest(a.scale * b.scale, a, b):
            return self._multiply(a, b)
        if name == "divide" and b.scale and _is_modest(a.scale / b.scale, a, b):
            return self._divide(a, b)
        if name == "whole_power" and a.body is not ONE:
            return _Scaled(1.0, _Chain("multiply", {self._node(a): node.operation.order}))
        if name == "power" and a == _Scaled(math.e, ONE):
            return self._unscaled(apply("exp", self._node(b)))
        nodes = [self._node(arg) for arg in args]
        if name == "isnan" and nodes[0].is_total:
            return _Scaled(1.0, FALSE)
        length = self._as_length(nodes[0]) if name == "sqrt" else None
        return self._unscaled(length or apply(node.operation, *nodes))

    def _add(self, a: _Scaled, b: _Scaled) -> _Scaled:
        if not (a.scale and b.scale) and _NOUGHT in (a, b):
            return b if a == _NOUGHT else a
        terms = _merged(self._terms(a), self._terms(b))
        if len(terms) > 1 or 0 in terms.values():
            return _Scaled(1.0, _Chain("add", terms))
        term, weight = terms.popitem() if terms else (ONE, 0.0)
        return _Scaled(weight, term)

    def _multiply(self, a: _Scaled, b: _Scaled) -> _Scaled:
        scale = a.scale * b.scale
        if a.body is not ONE and b.body is not ONE:
            factors = (self._items("multiply", x.body) or {self._closed(x.body): 1} for x in (a, b))
            return _Scaled(scale, _Chain("multiply", _merged(*factors)))
        body = b.body if a.body is ONE else a.body
        if scale:
            return _Scaled(scale, body)
        node = self._closed(body)
        return _NOUGHT if node.is_total else _Scaled(1.0, _Chain("add", {node: 0.0}))

    def _divide(self, a: _Scaled, b: _Scaled) -> _Scaled:
        scale = a.scale / b.scale
        if math.frexp(abs(b.scale))[0] != 0.5:
            self._ratios[abs(scale)] = abs(a.scale), abs(b.scale)
        body = a.body if b.body is ONE else self._closed(a.body) / self._closed(b.body)
        return self._multiply(_Scaled(scale, ONE), _Scaled(1.0, body))

    def _as_length(self, square: Node) -> Node | None:
        """The root of a sum of squares as a hypot, whose gradient is bounded even where it is 0."""
        scale, terms, sides = self._unscaled(square).scale, self.terms(square), []
        for term, weight in terms.items():
            powers = self.powers(term)
            if scale * weight <= 0 or any(exponent != 2 for exponent in powers.values()):
                return None
            sides.append(self.product(dict.fromkeys(powers, 1)) * math.sqrt(scale * weight))
        return balanced("hypot", sides) if len(sides) > 1 else apply("absolute", sides[0])

    def _items(self, name: str, body: Node | _Chain, most: float = _SHORT) -> Terms | None:
        """The items of a chain of one kind, which the caller may change."""
        if isinstance(body, _Chain):
            return body.items if body.name == name else None
        known = self._chains.get(body)
        if known and known.name == name and len(known.items) <= most:
            return known.items.copy()
        return None

    def _terms(self, form: _Scaled) -> Terms:
        """A form's terms. Only a power of 2 is multiplied into a sum, as others would round."""
        if form.body is ONE:
            return {ONE: form.scale}
        terms = self._items("add", form.body)
        if terms is not None and form.scale == 1:
            return terms
        if terms is not None and len(terms) <= 64 and math.frexp(abs(form.scale))[0] == 0.5:
            return {term: weight * form.scale for term, weight in terms.items()}
        return {self._closed(form.body): form.scale}

    def _members(self, name: str, form: _Scaled) -> Terms:
        return form.scale == 1 and self._items(name, form.body) or {self._node(form): 1}

    def _node(self, form: _Scaled) -> Node:
        if form.body is ONE:
            return constant(form.scale)
        body = self._closed(form.body)
        if form.scale == 1:
            return body
        node = self._times(body, form.scale)
        self._scaled.setdefault(node, _Scaled(form.scale, body))
        return node

    def _closed(self, body: Node | _Chain) -> Node:
        if isinstance(body, Node):
            return body
        name, items = body.name, body.items
        if (node := self._nodes.get(key := (name, frozenset(items.items())))) is None:
            if name == "add":
                node = self._total(items)
            elif name == "multiply":
                factors = [fixed_power(base, n) or base**n for base, n in items.items()]
                node = balanced(name, factors)
            else:
                node = balanced(name, list(items))
            self._nodes[key] = node
            if node not in items:
                self._chains.setdefault(node, body)
        return node

    def _total(self, terms: Terms) -> Node:
        """The node for a sum. Equal coefficients are pulled out, and terms with -1 subtracted."""
        groups: dict[float, list[Node]] = {}
        for term, weight in terms.items():
            if term is not ONE:
                groups.setdefault(weight, []).append(term)
        minus, rest = groups.pop(-1, None), terms.get(ONE, 0.0)
        if not groups:
            return apply("subtract", rest, balanced("add", minus or [ZERO]))
        total = balanced("add", [self._times(balanced("add", groups[w]), w) for w in groups])
        total = total - balanced("add", minus) if minus else total
        return total - -rest if rest else total  # as x - a is mostly spelt, so that node is reused

    def _times(self, node: Node, weight: float) -> Node:
        if abs(weight) == 1:
            return node if weight > 0 else -node
        if abs(weight) not in self._ratios:
            return node * weight
        above, below = self._ratios[abs(weight)]
        return node * math.copysign(above, weight) / below


def _is_modest(scale: float, a: _Scaled, b: _Scaled) -> bool:
    """Whether two scales can be joined with no overflow or underflow."""
    return 1e-300 < abs(scale) < 1e300 or not (a.scale and b.scale)


def _merged(a: Terms, b: Terms) -> Terms:
    """The sum of two sets of terms. The larger set is changed in place."""
    a, b = (a, b) if len(a) >= len(b) else (b, a)
    for item, weight in b.items():
        if item in a:
            total = a[item] + weight
            weight = 0.0 if abs(total) <= _CANCELLED * abs(weight) else total
        a[item] = weight
        if not weight and item.is_total:
            del a[item]
    return a
