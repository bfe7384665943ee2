"""The ends of a graph's pieces, which a textbook marks with filled and hollow dots."""

import numpy as np

from ..._field.function import Function
from ..._field.view import Axis, View
from ..._graph.intervals.core import Interval
from ..._graph.node import UNDEFINED, Node, Y, apply, substitute
from ..._graph.relations import Equation, Relation, both
from ..._graph.rewrite.factors import factors_of
from ..._search.cells import Cells
from ..._search.roots import APPROACH, rest_of_trend
from ..._search.search import Search
from ..._solve.attempt import Attempt
from ..._util.arrays import quietly
from ..._util.types import Floats, Mask, Points

_MOST_ENDS = 3000  # since each is compared with every other

_SAME = 0.75  # px between two dots that are one
_NEAREST = 3e-4  # px from a discontinuity, at which rounding still spares the values beside a hole


def graphs_of(equation: Equation) -> list[Node]:
    """The g of each factor of the form y = g(x), undefined where it isn't drawn."""
    graphs = []
    for factor in () if equation.others else factors_of(equation.value):
        if factor.graph and factor.graph[0] == 1:
            (guard,) = substitute([both(equation.guard, factor.guard)], {Y: factor.graph[1]})
            graphs.append(apply("where", guard, factor.graph[1], UNDEFINED))
    return graphs


@quietly()
def find_ends(relation: Relation, view: View, attempt: Attempt) -> tuple[Points, Mask]:
    """Dots at discontinuities, and which are filled. Where f meets both limits, it has none."""
    graphs = [graph for equation in relation.equations for graph in graphs_of(equation)]
    found = [_at_discontinuities(attempt.function(g, view.along(0)), view.axes[1]) for g in graphs]
    attempt.diagnostics.sampled_ends = bool(graphs) and attempt.sampling.has_surrogates
    marks = np.hstack([np.empty((3, 0)), *found])
    low, high = np.sort([axis.span for axis in view.axes]).T[..., None]
    u, v, role = marks[:, ((marks[:2] > low - _SAME) & (marks[:2] < high + _SAME)).all(axis=0)]
    if len(u) > _MOST_ENDS:
        attempt.diagnostics.too_many_ends = True
        return np.empty((2, 0)), np.empty(0, bool)
    is_same = np.hypot(u - u[:, None], v - v[:, None]) < _SAME
    from_left, is_on, from_right = ((is_same & (role == k)).any(axis=1) for k in (-1, 0, 1))
    is_shown = ~(from_left & is_on & from_right) & ~np.tril(is_same, -1).any(axis=1)
    return np.array([u, v])[:, is_shown], is_on[is_shown]


def _at_discontinuities(f: Function, down: Axis) -> Floats:
    """Rows of u, v and a role: 0 for f's value, and -1 or 1 for its limit from left or right."""
    search = _DiscontinuitySearch(f)
    search.run()
    leaves = np.sort(np.concatenate(search.found))
    first = leaves[np.diff(leaves, prepend=-np.inf) > _NEAREST]
    last = leaves[np.diff(leaves, append=np.inf) > _NEAREST] + search.leaf
    u, reach = (first + last) / 2, (last - first) / 2 + search.leaf
    rows = [np.array([u, down.to_pixels(values_at_breaks(f, u, reach)), 0 * u])]
    for side in (-1, 1):
        offsets = reach + _NEAREST * APPROACH / APPROACH[-1]
        heights = down.to_pixels(f.values([u + side * offsets]))
        rest = rest_of_trend(heights)
        is_noise = (np.ptp(heights[-3:], axis=0) < _SAME) & ~(np.abs(rest) < _SAME)
        rows.append(np.array([u, heights[-1] + np.where(is_noise, 0, rest), 0 * u + side]))
    return np.hstack(rows)


def values_at_breaks(f: Function, u: Floats, reach: Floats) -> Floats:
    """f at the discontinuity within `reach` of each u, which in a black box is a round number."""
    if f.proves:
        return f.on_edges(u[None], reach)
    ends = np.sort(f.view.to_data([np.array([u - reach, u + reach])])[0], axis=0)
    return Function(f.node, None).values([np.array(list(map(roundest, *ends)))])


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits in a range."""
    candidates = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return 0.0 if low <= 0 <= high else next((x for x in candidates if low <= x <= high), low)


class _DiscontinuitySearch(Search):
    leaf = 2.0**-22

    def __init__(self, f: Function) -> None:
        super().__init__(f, margin=1)
        self.found: list[Floats] = [np.empty(0)]

    def admits(self, bounds: Interval) -> Mask:
        return ~bounds.empty & (~bounds.continuous | (not self.f.proves))

    def passes_discontinuities(self, cells: Cells, bounds: Interval) -> Mask:
        return np.ones(cells.number, bool)

    def settle(self, cells: Cells, bounds: Interval) -> Mask:
        """Samples tell a jump only once they are close. Too many breaks in a pixel are no ends."""
        is_open = ~bounds.continuous | (cells.size > 1 / 16)
        most = 64 if cells.size > _NEAREST else 4096
        is_open[is_open] = cells.select(is_open).occupancy(1) <= most
        return is_open

    def parts(self, cells: Cells) -> int:
        return 16

    def finish(self, leaves: Cells) -> None:
        self.found.append(leaves.corner[0])
        self.leaf = leaves.size
