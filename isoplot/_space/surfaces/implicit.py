"""A surface: one factor of an equation, or a solid's boundary."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._field.function import Function
from ..._field.view import LINEAR, Axis, Scale, View
from ..._search.bisection import find_flips
from ..._search.newton import projected
from ..._search.roots import find_roots, has_shrunk
from ..._util.arguments import Limits
from ..._util.arrays import along, chunks, gathered, unit
from ..._util.types import Floats, Mask, Points, Segments
from .lipschitz import LipschitzBound, given_bound, proven_bound
from .octree import LeafSearch, Leaves

_BATCH = 32_768


def view_of_box(
    box: Sequence[Limits], sides: Floats, cells: int, scales: Sequence[Scale] = ()
) -> View:
    """One whose cells are cubes where the box has these `sides`, with `cells` along the longest."""
    spans = sides / sides.max() * cells
    axes = map(Axis, box, [(0.0, span) for span in spans.tolist()], scales or [LINEAR] * 3)
    return View(tuple(axes), tuple(math.ceil(span - 1e-9) for span in spans))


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
        """Where along each line f changes sign, given f at its `ends`; and whether it jumps."""
        at_start, at_end = ends
        if self.is_solid and not self.f.node.is_total:  # at a wall only bisection gets anywhere
            share = find_flips(lambda points: self.f.values(points) < 0, lines, at_start < 0, 20)
            beside = along(lines[:, :, None], share + [[-1e-6], [1e-6]])
            residual = np.abs(self.f.values(beside)).max(axis=0)
        elif self.f.node.is_total:
            share = find_roots(self.f.values, lines, at_start, at_end, precision)[0]
            return share, np.zeros(len(share), bool)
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
