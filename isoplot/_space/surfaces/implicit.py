"""A formula in a box, taken apart into surfaces: factors of equations, and a solid's boundary."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..._field.drawing import guard_of
from ..._field.formula import Formula
from ..._field.function import Function
from ..._field.view import View
from ..._graph.node import FALSE, ONE, TRUE, Node, apply
from ..._graph.relations import Equation, Relation, both, depth_of, relation_of, terms_of
from ..._graph.rewrite.canonical import canonical
from ..._graph.rewrite.factors import Factor, factors_of
from ..._program.program import program
from ..._search.bisection import find_flips
from ..._search.cells import cells_at
from ..._search.newton import projected
from ..._search.roots import find_roots, has_shrunk
from ..._solve.attempt import Attempt
from ..._util.arrays import along, chunks, gathered, unit
from ..._util.types import Floats, Mask, Points, Segments
from .formulas import require_three_dimensions
from .lipschitz import LipschitzBound, given_bound, proven_bound
from .octree import LeafSearch, Leaves

_BATCH = 32_768  # cells, which then stay in the processor's cache
_PROBES = np.indices((6, 6, 6)).reshape(3, -1) / 5  # of the box; f is often largest at its rim


class SurfacePoints(NamedTuple):
    """Points on a surface, as rays might have met it."""

    points: Points
    heading: Points
    is_wall: Mask  # whether f is discontinuous there, and not 0

    def select(self, chosen: Mask) -> "SurfacePoints":
        return SurfacePoints(*(part[..., chosen] for part in self))


@dataclass(eq=False)
class ImplicitSurface:
    """One factor of an equation, or the boundary of a solid."""

    f: Function
    product: Function  # the value that it is a factor of, whose gradient is the normal
    guard: Function | None = None
    is_solid: bool = False
    lipschitz: Floats | None = None  # how much f can change over a cell, along each axis

    @cached_property
    def leaves(self) -> Leaves:
        return LeafSearch(self.f, self.is_solid, self.lipschitz).leaves()

    @cached_property
    def bound(self) -> LipschitzBound | None:
        if self.lipschitz is None:
            return proven_bound(self.leaves, math.inf)
        given = float(self.lipschitz.max())
        return given_bound(self.f, given) or proven_bound(self.leaves, given)

    def allows(self, points: Points) -> Mask:
        if self.guard is None:
            return np.ones(points.shape[1], bool)
        return self.guard.on_edges(points, 1e-6) > 0.5

    def crossings(
        self, lines: Segments, ends: Floats, precision: float = 1e-6
    ) -> tuple[Floats, Mask]:
        """Where along each line f changes sign, given f at its `ends`; and if it is a wall."""
        at_start, at_end = ends
        if self.f.node.is_total:
            share = find_roots(self.f.values, lines, at_start, at_end, precision)[0]
            return share, np.zeros(len(share), bool)
        if self.is_solid:  # at a wall only bisection gets anywhere
            share = find_flips(lambda points: self.f.values(points) < 0, lines, at_start < 0, 20)
            beside = along(lines[:, :, None], share + [[-1e-6], [1e-6]])
            residual = np.abs(self.f.values(beside)).max(axis=0)
        else:
            share, residual = find_roots(self.f.values, lines, at_start, at_end, 1e-6)
        return share, ~has_shrunk(residual, at_start, at_end, 1e-6)

    @cached_property
    def samples(self) -> SurfacePoints:
        """Points all over the surface in the box, about a cell apart."""
        cells, corners = self.leaves.cells, self.leaves.corners
        signs = np.sign(corners).reshape(8, -1)
        is_uncrossed = (signs == signs[0]).all(axis=0) & (not self.f.budget.is_spent)
        found = [self.thin_parts(cells.at(0.5)[:, is_uncrossed])]
        for part in chunks(cells.number, _BATCH):
            start, ends = corners[0, 0, 0, part], corners[[1, 0, 0], [0, 1, 0], [0, 0, 1], part]
            axis, cell = np.nonzero(np.sign(start) * np.sign(ends) < 0)
            first, heading = cells.corner[:, part][:, cell], np.eye(3)[:, axis]
            values = np.array([start[cell], ends[axis, cell]])
            share, is_wall = self.crossings(np.array([first, first + heading]), values, 1e-3)
            spots = SurfacePoints(first + share * heading, heading, is_wall)
            found.append(spots.select((~is_wall | self.is_solid) & self.allows(spots.points)))
        spots, far = gathered(found), self.f.view.extent[:, None]
        return spots.select(((spots.points >= 0) & (spots.points <= far)).all(axis=0))

    def thin_parts(self, centres: Points) -> SurfacePoints:
        """Points that no change of sign shows: on thin shells, or where f touches 0."""
        centres = centres[:, :: centres.shape[1] // 8192 + 1]
        points, size = centres, np.abs(self.f.values(centres))
        for _ in range(4):
            points = projected(self.f, points, 1.0, steps=4)
            is_near = np.abs(points - centres).max(axis=0) < 0.6
            is_near &= np.abs(self.f.values(points)) < size / 50
            points, centres, size = points[:, is_near], centres[:, is_near], size[is_near]
        is_zero = (np.abs(self.f.values(points)) < 1e-6 * size) & self.allows(points)
        heading = np.nan_to_num(unit(points - centres))
        return SurfacePoints(points, heading, np.zeros(len(size), bool)).select(is_zero)


class Decomposition(NamedTuple):
    """What a formula comes to in one attempt."""

    attempt: Attempt
    surfaces: list[ImplicitSurface]
    equations: Sequence[Equation]  # some of which may be pairs that meet in a curve


def take_apart(
    formula: Formula, view: View, attempt: Attempt, lipschitz: float | None = None
) -> Decomposition:
    """A formula's surfaces. With `lipschitz` it isn't factored, as that bounds no factor."""
    require_three_dimensions(formula)  # a black box, once tried, may turn out to be a condition
    relation, steps = relation_of(formula.condition), None
    if formula.where:
        relation, lipschitz = relation & relation_of(guard_of(formula, None)), None
    relation = attempt.relation(relation, view)
    attempt.diagnostics.overflows |= _overflows(relation, view)
    if lipschitz is not None and view.is_linear:
        steps = lipschitz * np.abs([axis.pitch(0.0) for axis in view.axes])
    surfaces = _surfaces(formula, relation, view, attempt, steps)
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


def _surfaces(
    formula: Formula, relation: Relation, view: View, attempt: Attempt, lipschitz: Floats | None
) -> Iterator[ImplicitSurface]:
    """A surface for each factor of each lone equation, and one for any solid."""
    function = partial(attempt.function, view=view, exact=False)

    def for_normals(f: Function, value: Node) -> Function:
        is_own = not isinstance(formula.method, tuple) or value is formula.parts[0]
        method = formula.method if is_own and len(relation.values) == 1 else "auto"
        node = canonical(value)
        return f if method == "auto" and f.node is node else function(node, method=method)

    for value, guard, _ in (each for each in relation.equations if not each.others):
        for factor in factors_of(value) if lipschitz is None else [Factor(canonical(value))]:
            f, kept = function(factor.value), both(guard, factor.guard)
            allowed = None if kept is TRUE else function(canonical(kept))
            yield ImplicitSurface(f, for_normals(f, value), allowed, lipschitz=lipschitz)
    if relation.area is not FALSE:
        depth = depth_of(relation.area)
        if not depth.is_total and all(term.name != "less" for term in terms_of(relation.area)):
            depth = depth - 1e-300  # a step function may rest on 0, which is then inside
        f = function(canonical(apply("where", apply("isnan", depth), ONE, depth)))
        product = for_normals(f, f.node if formula.method == "auto" else depth)
        yield ImplicitSurface(f, product, is_solid=True, lipschitz=lipschitz)
