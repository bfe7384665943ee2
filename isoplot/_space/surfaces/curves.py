"""The search for curves in space: parametric ones, and where two surfaces meet."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._field.budget import Budget
from ..._field.drawing import Chart, Path, drawing_of
from ..._field.estimates import function_of
from ..._field.formula import Formula
from ..._field.function import Function
from ..._field.view import View
from ..._gradient.differences import distance_estimate, length, unit
from ..._graph.intervals.core import Interval
from ..._graph.node import TRUE
from ..._graph.relations import Equation, both
from ..._graph.rewrite.canonical import canonical
from ..._graph.rewrite.factors import factors_of
from ..._graph.rewrite.logarithms import without_overflow
from ..._plane.curves.branches import holds_along
from ..._search.cells import Cells
from ..._search.parametric.following import TURNS, Strand, follow
from ..._search.roots import common_zeros
from ..._search.search import Search
from ..._search.segments import cropped, joined, kept_where
from ..._solve.sampling import Sampling
from ..._util.arrays import quietly
from ..._util.types import Mask, Segments
from .implicit import extent_of
from .parts import OVERFLOWS, too_few_values

_SPENT = "the work budget ran out, so parts of the curve may be missing"
_NOISY = (
    "rounding errors in f are larger than a pixel, so part of the curve may be misplaced; "
    "choose a larger box, or rewrite f so that large terms don't cancel"
)
_ENDLESS = (
    f"the curve neither repeats nor leaves the box, so only {TURNS} turns of it are drawn; "
    "give t a range"
)


class Wires(NamedTuple):
    segments: Segments  # with t as a fourth coordinate
    trouble: str | None = None


@quietly()
def find_wires(formula: Formula, equations: Sequence[Equation], view: View) -> Wires:
    if formula.is_parametric:
        (path,) = drawing_of(formula, Chart(), 0).paths
        return _of_path(path, view)
    budget = Budget()
    parts = [each for equation in equations for each in meetings(equation, view, budget)]
    segments = cropped(joined(parts, 4), extent_of(view).tolist())
    return Wires(segments, _SPENT if budget.is_low else None)


def _of_path(path: Path, view: View) -> Wires:
    strand, doubt = _followed(path, view)
    if strand.chords.overflows:
        safer = tuple(map(without_overflow, path.components))
        strand, doubt = _followed(path._replace(components=safer), view)
    segments = cropped(strand.segments, extent_of(view).tolist())
    if strand.components:
        if path.guard is not TRUE:
            segments = kept_where(holds_along(path.guard, strand.components[0]), segments, 3)
        segments[:, 3] = strand.components[0].view.to_data([segments[:, 3]])[0]
    return Wires(segments, _trouble(strand, doubt))


def _followed(path: Path, view: View) -> tuple[Strand, float]:
    """With its doubt. A direct search that runs out of values gives way to an interpolant."""
    while True:
        with Sampling(budget := Budget()).open() as sampling:
            strand = follow(path, view, 1, budget, sampling)
        if not sampling.must_start_again:
            return strand, sampling.doubt


def _trouble(strand: Strand, doubt: float) -> str | None:
    if strand.chords.undecided:
        return _SPENT
    if strand.chords.overflows:
        return OVERFLOWS
    if strand.chords.noisy:
        return _NOISY
    if doubt > 1:
        return too_few_values("curve", doubt)
    return _ENDLESS if strand.is_cut_short else None


def meetings(equation: Equation, view: View, budget: Budget) -> list[Segments]:
    """A short piece of the tangent, from each leaf that both surfaces may pass through."""
    found = []
    for a in factors_of(equation.value) if equation.others else ():
        for b in factors_of(equation.others[0]):
            search = _Meeting(
                function_of(a.value, view, budget), function_of(b.value, view, budget)
            )
            search.run()
            segments = joined(search.found, 4)
            middles = segments.mean(axis=0)[:3]
            guard = function_of(
                canonical(both(equation.guard, both(a.guard, b.guard))), view, budget
            )
            kept = guard.on_edges(middles, 1e-6) > 0.5
            for other in equation.others[1:]:
                third = function_of(canonical(other), view, budget)
                kept &= distance_estimate(*third.slopes(middles)) <= 0.7
            found.append(segments[..., kept])
    return found


class _Meeting(Search):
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
        first, second = (np.nan_to_num(unit(each.slopes(points)[1])) for each in (f, g))
        tangent = np.cross(first, second, axis=0)
        # Where the surfaces touch, it shrinks to a dot.
        half = 0.6 * tangent / np.maximum(length(tangent), 0.02)
        self.found.append(np.pad([points - half, points + half], ((0, 0), (0, 1), (0, 0))))

    def give_up(self, cells: Cells) -> None:
        return
