r"""The grammar's rules for what binds a variable: sums, products, integrals and derivatives.

series      ("∑" | "∏") "_" "{" name "=" sum "}" "^" atom product
integral    "∫" "_" atom "^" atom (sum "dt" | product) | "integral" "(" sum "," name "," ... ")"
derivative  "d/dx" product
"""

from ..._graph.complexes import Scalar, nodes_of
from ..._graph.node import Node, in_order
from ..._util.recursion import Call
from ..calculus.derivatives import DIFFERENTIAL_EQUATION, derivative, new_variable
from ..calculus.integrals import integral
from . import terms
from .grammar import Grammar, Kind
from .library import VARYING
from .notation import MISSING_DT
from .terms import Term, combined
from .tokens import CLOSER_OF, PLAIN_BRACKETS, Mistake, Token, pointing_at


class Calculus(Grammar):
    def _atom(self) -> Call:
        rule = _ATOMS.get(self._next.kind)
        return rule(self) if rule else super()._atom()

    def _with(self, name: Token, value: Term, kind: Kind, rule: Call) -> Call:
        """What a rule reads while a name has a value."""
        outside, self._scope = self._scope, {**self._scope, name.key: (value, kind)}
        term = yield rule
        self._scope = outside
        return term

    def _series(self) -> Call:
        """A sum or a product. Its body is read again for each term, so its index is a literal."""
        sign = self._pop()
        index, values = yield self._index(sign)
        start = self._place
        result = empty = terms.whole_number(int(sign.kind == "∏"))
        for value in values or [values.start]:  # an empty sum's body must still be passed over
            self._place = start
            term = yield self._with(index, terms.whole_number(value), "index", self._product(sign))
            result = combined("*" if sign.kind == "∏" else "+", result, term, sign)
            if value == values.start:
                self._context.allowance.spend((self._place - start) * max(len(values) - 1, 0), sign)
        return result if values else empty

    def _index(self, sign: Token) -> Call:
        high = (yield self._bound()) if self._take("^") else None
        if self._take("_") and self._next.kind in PLAIN_BRACKETS:
            self._enter()
            if (name := self._take("value")) and self._take("="):
                low = yield self._sum()
                self._leave()
                if high or self._take("^") and (high := (yield self._bound())):
                    with pointing_at(sign):
                        return name, self._context.member.indices(low.number, high.number)
        raise Mistake(r"give an index and both its bounds, as in \sum_{n=1}^{8}", sign)

    def _integral(self) -> Call:
        sign, name, over = self._pop(), self._take("value"), new_variable()
        limits: dict[str, Term] = {}
        if not name:
            raise Mistake(MISSING_DT, sign)
        if sign.text == "integral":
            self._enter()
            body = yield self._with(name, Term(over), "coordinate", self._sum())
            for mark in "_^" if self._take(",") and self._take("value") else "":
                limits |= {mark: (yield self._sum())} if self._take(",") else {}
            self._leave()
        else:
            while len(limits) < 2 and (script := self._take("_", "^")):
                limits[script.kind] = yield self._bound()
            ends_in_dt = sign.text and self._next.kind != "d"
            rule = self._sum() if ends_in_dt else self._product()
            body = yield self._with(name, Term(over), "coordinate", rule)
            if ends_in_dt and not self._take("d"):
                raise self._unexpected()
        if len(limits) < 2:
            raise Mistake(r"give both limits: \int_0^x t^2 dt, or integral(t^2, t, 0, x)", sign)
        with pointing_at(sign):
            return Term(integral(body.number, over, limits["_"].number, limits["^"].number))

    def _differential(self) -> Call:
        """A dt that comes before its integrand, and is a factor of 1."""
        self._pop()
        return (yield terms.whole_number(1))

    def _derivative(self) -> Call:
        sign, name = self._pop(), self._next
        at, order = (yield self._atom()).number, (yield self._atom())
        # A free name stays as it is, since the definitions that are used may hold it too.
        is_free = at is name.node and isinstance(at, Node) and at.key is not None
        by = at if is_free and name.key not in self._scope else new_variable()
        start, mark = self._place, len(self._letters)
        body = yield self._with(name, Term(by), self._kind_of(name), self._product())
        letters = {key for key, _ in self._letters[mark:]}
        if name.key not in letters and letters & {*VARYING}:
            raise Mistake(DIFFERENTIAL_EQUATION, sign)
        after = self._end_of_bracket(start) + 1
        if (
            self._tokens[start].kind in CLOSER_OF
            and after < self._place
            and self._tokens[after].kind == "*"
        ):
            cause = "this is ambiguous; put brackets round the derivative, or round all the product"
            raise Mistake(cause, sign, self._tokens[after])
        return self._derived(sign, body, by, order, at)

    def _derived(self, place: Token, f: Term, by: Node, order: Term, at: Scalar) -> Term:
        if not isinstance(at, Node):
            raise Mistake("a derivative is taken by a real variable, but this is complex", place)
        with pointing_at(place):
            node = derivative(f.number, by, self._context.member.number(order.number), at)
        self._context.allowance.spend(len(in_order(nodes_of(node))), place)
        return Term(node)


_ATOMS = {
    **dict.fromkeys("∑∏", Calculus._series),
    "∫": Calculus._integral,
    "d": Calculus._differential,
    "∂": Calculus._derivative,
}
