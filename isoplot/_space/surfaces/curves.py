"""The search for curves in space: parametric ones, and where two surfaces meet."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ..._field.formula import Formula
from ..._field.function import Function
from ..._field.view import View
from ..._gradient.distance import distance_estimate
from ..._graph.intervals.core import Interval
from ..._graph.relations import Equation, both
from ..._graph.rewrite.canonical import canonical
from ..._graph.rewrite.factors import factors_of
from ..._search.cells import Cells
from ..._search.diagnostics import Diagnostics
from ..._search.newton import common_zeros
from ..._search.search import Search
from ..._search.segments import cropped, joined
from ..._solve.attempt import Attempt
from ..._util.arrays import length, unit
from ..._util.types import Mask, Segments
from .formulas import path_of


def find_space_curves(
    formula: Formula, equations: Sequence[Equation], view: View, attempt: Attempt
) -> tuple[Segments, Diagnostics]:
    """The segments of a formula's curves, with t as a fourth coordinate."""
    if formula.is_parametric:
        components, segments, *_ = attempt.follow(path_of(formula), view, 1)
    else:
        components, segments = [], intersection_segments(equations, view, attempt)
    segments = cropped(segments, view.extent.tolist())
    if components:
        segments[:, 3] = components[0].view.to_data([segments[:, 3]])[0]
    return segments, attempt.diagnostics


def intersection_segments(equations: Sequence[Equation], view: View, attempt: Attempt) -> Segments:
    """A short piece of the tangent, from each leaf that two surfaces may both pass through."""
    found = []
    for value, guard, others in equations:
        for a, b in product(factors_of(value), factors_of(others[0])) if others else ():
            search = _IntersectionSearch(*(attempt.function(x.value, view) for x in (a, b)))
            search.run()
            attempt.diagnostics.add(search.diagnostics)
            segments = joined(search.found, 4)
            middles = segments.mean(axis=0)[:3]
            condition = attempt.function(canonical(both(guard, both(a.guard, b.guard))), view)
            kept = condition.on_edges(middles, 1e-6) > 0.5
            for other in others[1:]:
                third = attempt.function(canonical(other), view)
                kept &= distance_estimate(*third.value_and_gradient(middles)) <= 0.7
            found.append(segments[..., kept])
    return joined(found, 4)


class _IntersectionSearch(Search):
    tile = 32.0
    leaf_batch = 20_000

    def __init__(self, f: Function, g: Function) -> None:
        super().__init__(f, g)
        self.found: list[Segments] = []

    def settle(self, cells: Cells, bounds: Interval) -> Mask:
        return self.functions[1].bounds(cells).holds_zero().ravel()

    def finish(self, leaves: Cells) -> None:
        f, g = self.functions
        points, off = common_zeros(f, g, leaves.at(0.5), 1.0)
        points = points[:, (off < 1e-3) & (np.abs(points - leaves.at(0.5)).max(axis=0) < 0.6)]
        first, second = (np.nan_to_num(unit(each.value_and_gradient(points)[1])) for each in (f, g))
        tangent = np.cross(first, second, axis=0)
        # Where the surfaces touch, it shrinks to a dot.
        half = 0.6 * tangent / np.maximum(length(tangent), 0.02)
        self.found.append(np.pad([points - half, points + half], ((0, 0), (0, 1), (0, 0))))
