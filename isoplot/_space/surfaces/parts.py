"""A formula in a box, taken apart into surfaces to be searched and the pairs of them that meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._field.formula import Formula
from ..._field.function import Function, Method
from ..._field.view import View
from ..._graph.node import FALSE, ONE, TRUE, Node, apply
from ..._graph.relations import Equation, Relation, both, depth_of, relation_of, terms_of
from ..._graph.rewrite.canonical import canonical
from ..._graph.rewrite.factors import Factor, factors_of
from ..._program.program import program
from ..._search.cells import cells_at
from ..._solve.attempt import Attempt
from ..._util.types import Floats, Points
from .implicit import ImplicitSurface

_PROBES = np.indices((6, 6, 6)).reshape(3, -1) / 5  # of the box; f is often largest at its rim


class Decomposition(NamedTuple):
    """What a formula comes to in one attempt."""

    attempt: Attempt
    surfaces: list[ImplicitSurface]
    equations: Sequence[Equation]  # some of which may be pairs that meet in a curve


def take_apart(
    formula: Formula, view: View, attempt: Attempt, lipschitz: float | None = None
) -> Decomposition:
    """With a known `lipschitz`, f is not split into factors, since that says nothing of theirs."""
    relation, steps = attempt.relation(relation_of(formula.condition), view), None
    attempt.diagnostics.overflows |= _overflows(relation, view)
    if lipschitz is not None and view.is_linear:
        steps = lipschitz * np.abs([axis.pitch(0.0) for axis in view.axes])
    surfaces = _SurfaceFactory(formula, relation, view, attempt, steps)
    return Decomposition(attempt, list(surfaces), relation.equations)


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
                if (bounds.continuous & bounds.holds_zero()).any():
                    return True
    return False


@dataclass
class _SurfaceFactory:
    formula: Formula
    relation: Relation
    view: View
    attempt: Attempt
    lipschitz: Floats | None  # over a cell, along each axis

    def __iter__(self) -> Iterator[ImplicitSurface]:
        for value, guard, others in self.relation.equations:
            if not others:
                yield from self._of_equation(value, guard)
        if self.relation.area is not FALSE:
            yield self._of_solid(self.relation.area)

    def _of_equation(self, value: Node, guard: Node) -> Iterator[ImplicitSurface]:
        for factor in factors_of(value) if self.lipschitz is None else [Factor(canonical(value))]:
            f, kept = self._function(factor.value), both(guard, factor.guard)
            allowed = None if kept is TRUE else self._function(canonical(kept))
            yield ImplicitSurface(
                f, self._with_normals(f, value), allowed, lipschitz=self.lipschitz
            )

    def _of_solid(self, area: Node) -> ImplicitSurface:
        depth = depth_of(area)
        if not depth.is_total and all(term.name != "less" for term in terms_of(area)):
            depth = depth - 1e-300  # a step function may rest on 0, which is then inside
        f = self._function(canonical(apply("where", apply("isnan", depth), ONE, depth)))
        product = self._with_normals(f, f.node if self.formula.method == "auto" else depth)
        return ImplicitSurface(f, product, is_solid=True, lipschitz=self.lipschitz)

    def _function(self, node: Node, method: Method = "auto") -> Function:
        return self.attempt.function(node, self.view, exact=False, method=method)

    def _with_normals(self, f: Function, value: Node) -> Function:
        formula, node = self.formula, canonical(value)
        is_own = not isinstance(formula.method, tuple) or value is formula.parts[0]
        method = formula.method if is_own and len(self.relation.values) == 1 else "auto"
        return f if method == "auto" and f.node is node else self._function(node, method)
