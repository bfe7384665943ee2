"""A formula in a box, taken apart into sheets to be searched and the pairs of them that meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._field.budget import Budget
from ..._field.estimates import function_of
from ..._field.formula import Formula
from ..._field.function import Function
from ..._field.view import View
from ..._graph.node import FALSE, ONE, TRUE, Node, apply
from ..._graph.relations import Equation, Relation, both, depth_of, relation_of, terms_of
from ..._graph.rewrite.canonical import canonical
from ..._graph.rewrite.factors import Factor, factors_of
from ..._graph.rewrite.logarithms import without_overflow
from ..._program.program import program
from ..._search.cells import cells_at
from ..._solve.sampling import MISSES_POLES, Sampling
from ..._util.types import Floats, Points
from .implicit import Sheet

OVERFLOWS = (
    "a step of f overflows in part of the box, and nothing is found there; rewrite f with "
    "logarithms, such as lgamma for log(gamma), or choose a smaller box"
)

_PROBES = np.indices((6, 6, 6)).reshape(3, -1) / 5  # of the box; f is often largest at its rim


class Parts(NamedTuple):
    sheets: list[Sheet]
    equations: Sequence[Equation] = ()  # with stand-ins for costly values
    doubt: float = 0.0  # px of 800
    overflows: bool = False
    costly: Sequence[Node] = ()  # values that may be called `unaffordable` in a second try
    misses_poles: bool = False

    def trouble(self, thing: str) -> str | None:
        if self.overflows:
            return OVERFLOWS
        if self.misses_poles:
            return MISSES_POLES
        return too_few_values(thing, self.doubt) if self.doubt > 1 else None


def too_few_values(thing: str, doubt: float) -> str:
    return (
        f"the budget of values ran out, so the {thing} may be off by {doubt / 8:.2g}% of the box; "
        "give more with isoplot.Sampled(f, budget=...)"
    )


def take_apart(
    formula: Formula,
    view: View,
    budget: Budget,
    lipschitz: float | None = None,
    filled: bool = False,
    unaffordable: Sequence[Node] = (),
) -> Parts:
    """With a known `lipschitz`, f is searched whole, since that says nothing of its factors."""
    relation = relation_of(formula.but(filled=True).condition if filled else formula.condition)
    if overflows := _overflows(relation, view):
        relation = relation.mapped(without_overflow)
        overflows = _overflows(relation, view)
    with Sampling(budget, unaffordable).open() as sampling:
        sampling.prepare(relation, view)
    relation, steps = relation.mapped(sampling.changed), None
    if lipschitz is not None and view.is_linear:
        steps = lipschitz * np.abs([axis.pitch(0.0) for axis in view.axes])
    sheets = _Sheets(formula, relation, view, budget, steps)
    second_try = sampling.unaffordable(), sampling.misses_poles
    return Parts(list(sheets), relation.equations, sampling.doubt, overflows, *second_try)


def _overflows(relation: Relation, view: View) -> bool:
    """Whether there is a probe at which a factor is defined and may be 0, but has no value."""
    points = _PROBES * (np.reshape(view.size, (3, 1)) - 1)

    def lost(node: Node, points: Points) -> Points:
        (values,) = program(node).evaluate(dict(enumerate(view.to_data(points))))
        return points[:, ~np.isfinite(np.broadcast_to(values, points.shape[1]))]

    for value in (value for value in relation.values if value.has_bounds):
        suspects = lost(canonical(value), points)
        for factor in factors_of(value) if suspects.size else ():
            if (own := lost(factor.value, suspects)).size:
                bounds = Function(factor.value, view).bounds(cells_at(own, 3, 1.0))
                if (bounds.whole & bounds.holds_zero()).any():
                    return True
    return False


@dataclass
class _Sheets:
    formula: Formula
    relation: Relation
    view: View
    budget: Budget
    lipschitz: Floats | None  # over a cell, along each axis

    def __iter__(self) -> Iterator[Sheet]:
        for value, guard, others in self.relation.equations:
            if not others:
                yield from self._of_equation(value, guard)
        if self.relation.area is not FALSE:
            yield self._of_solid(self.relation.area)

    def _of_equation(self, value: Node, guard: Node) -> Iterator[Sheet]:
        for factor in factors_of(value) if self.lipschitz is None else [Factor(canonical(value))]:
            f, kept = self._function(factor.value), both(guard, factor.guard)
            allowed = None if kept is TRUE else self._function(canonical(kept))
            yield Sheet(f, self._with_normals(f, value), allowed, lipschitz=self.lipschitz)

    def _of_solid(self, area: Node) -> Sheet:
        depth = depth_of(area)
        if not depth.is_total and all(term.name != "less" for term in terms_of(area)):
            depth = depth - 1e-300  # a step function may rest on 0, which is then inside
        f = self._function(canonical(apply("where", apply("isnan", depth), ONE, depth)))
        whole = self._with_normals(f, f.node if self.formula.method == "auto" else depth)
        return Sheet(f, whole, is_solid=True, lipschitz=self.lipschitz)

    def _function(self, node: Node, method: object = "auto") -> Function:
        return function_of(node, self.view, self.budget, exact=False, method=method)

    def _with_normals(self, f: Function, value: Node) -> Function:
        formula, node = self.formula, canonical(value)
        is_own = not isinstance(formula.method, tuple) or value is formula.parts[0]
        method = formula.method if is_own and len(self.relation.values) == 1 else "auto"
        return f if method == "auto" and f.node is node else self._function(node, method)
