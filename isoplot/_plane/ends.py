"""The ends of a graph's pieces, which a textbook marks with filled and hollow dots."""

from typing import NamedTuple

import numpy as np

from .._field.estimates import function_of
from .._field.function import Function
from .._field.view import Axis
from .._graph.factors import factors_of
from .._graph.intervals.core import Interval
from .._graph.node import UNDEFINED, Y, apply, substitute
from .._graph.relations import both
from .._search.cells import Cells
from .._search.roots import APPROACH, rest_of_trend
from .._search.search import Search
from .._types import Floats, Mask, Points
from .scene import Scene

_SAME = 0.75  # px between two dots that are one
_NEAREST = 3e-4  # px from a break, at which rounding still spares the values beside a hole


class Ends(NamedTuple):
    points: Points
    is_filled: Mask


def find_ends(scene: Scene) -> Ends:
    found, (across, down) = [np.empty((3, 0))], scene.view.axes
    with np.errstate(all="ignore"):
        for equation in scene.relation.equations:
            for factor in () if equation.others else factors_of(equation.value):
                if factor.graph and factor.graph[0] == 1:
                    (guard,) = substitute(
                        [both(equation.guard, factor.guard)], {Y: factor.graph[1]}
                    )
                    node = apply("where", guard, factor.graph[1], UNDEFINED)
                    found.append(
                        _at_breaks(
                            function_of(node, scene.view.along(0), scene.finder.budget), down
                        )
                    )
    u, v, role = np.hstack(found)[:, :3000]
    is_same = np.hypot(u - u[:, None], v - v[:, None]) < _SAME
    from_left, is_on, from_right = ((is_same & (role == k)).any(axis=1) for k in (-1, 0, 1))
    is_shown = ~(from_left & is_on & from_right) & ~np.tril(is_same, -1).any(axis=1)
    is_shown &= (
        (u >= min(across.span))
        & (u <= max(across.span))
        & (v >= min(down.span))
        & (v <= max(down.span))
    )
    return Ends(np.array([u, v])[:, is_shown], is_on[is_shown])


def _at_breaks(f: Function, down: Axis) -> Floats:
    """Rows of u, v and a role: 0 for f's own value, and -1 or 1 for its limit from the left or right."""
    search = _Breaks(f, margin=1)
    search.found = [np.empty(0)]
    search.run()
    leaves = np.sort(np.concatenate(search.found))
    starts = np.flatnonzero(np.diff(leaves, prepend=-np.inf) > _NEAREST)
    first, last = (
        leaves[starts],
        leaves[np.r_[starts[1:], len(leaves)][: len(starts)] - 1] + search.leaf,
    )
    u, reach = (first + last) / 2, (last - first) / 2 + search.leaf
    if f.proves:
        own = f.on_edges(u[None], reach)
    else:  # the break of a black box is taken to be at the roundest number near it
        ends = np.sort(f.view.to_data([np.array([u - reach, u + reach])])[0], axis=0)
        own = Function(f.node, None).values([np.array([_roundest(*pair) for pair in ends.T])])
    rows = [np.array([u, down.to_pixels(own), 0 * u])]
    for side in (-1, 1):
        heights = down.to_pixels(
            f.values([u + side * (reach + _NEAREST * APPROACH / APPROACH[-1])])
        )
        rest = rest_of_trend(heights)
        is_still = np.ptp(heights[-3:], axis=0) < _SAME
        rows.append(
            np.array(
                [
                    u,
                    heights[-1] + np.where(is_still & ~(np.abs(rest) < _SAME), 0, rest),
                    0 * u + side,
                ]
            )
        )
    points = np.hstack(rows)
    return points[:, np.isfinite(points[1])]


def _roundest(low: float, high: float) -> float:
    candidates = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return 0.0 if low <= 0 <= high else next(x for x in candidates if low <= x <= high)


class _Breaks(Search):
    leaf = 2.0**-22

    found: list[Floats]

    def admits(self, bounds: Interval) -> Mask:
        return ~bounds.empty & (~bounds.whole | (not self.f.proves))

    def passes_leaps(self, cells: Cells, bounds: Interval) -> Mask:
        return np.ones(cells.number, bool)

    def settle(self, cells: Cells, bounds: Interval) -> Mask:
        """Samples tell a jump only once they are close. Too many breaks in a pixel are no ends."""
        is_open = ~bounds.whole | (cells.size > 1 / 16)
        is_open[is_open] = cells.select(is_open).company(1) <= (
            64 if cells.size > _NEAREST else 4096
        )
        return is_open

    def parts(self, cells: Cells) -> int:
        return 16

    def finish(self, leaves: Cells) -> None:
        self.found.append(leaves.corner[0])
        self.leaf = leaves.size

    def give_up(self, cells: Cells) -> None:
        return
