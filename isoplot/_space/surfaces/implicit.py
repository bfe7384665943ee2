"""A sheet: one factor of an equation, or a solid's boundary, with its points and normals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._field.function import Function
from ..._field.view import LINEAR, Axis, Scale, View
from ..._gradient.differences import Point, differences, length, unit
from ..._search.roots import find_flips, find_roots, has_shrunk, landed
from ..._util.arguments import Limits
from ..._util.arrays import along, chunks
from ..._util.types import Floats, Mask, Points, Segments
from ..raymarch.lipschitz import Pace, pace_among, pace_at
from .octree import LeafSearch, Leaves

_BATCH = 32_768


def view_of_box(
    box: Sequence[Limits], sides: Floats, cells: int, scales: Sequence[Scale] = ()
) -> View:
    """One whose cells are cubes where the box has these `sides`, with `cells` along the longest."""
    spans = sides / sides.max() * cells
    axes = map(Axis, box, [(0.0, span) for span in spans.tolist()], scales or [LINEAR] * 3)
    return View(tuple(axes), tuple(math.ceil(span - 1e-9) for span in spans))


def extent_of(view: View) -> Floats:
    return np.array([axis.span[1] for axis in view.axes])


@dataclass(eq=False)
class Sheet:
    """One factor of an equation, or the boundary of a solid."""

    f: Function
    whole: Function  # the value that it is a factor of, whose gradient is the normal
    guard: Function | None = None
    is_solid: bool = False
    lipschitz: Floats | None = None  # how much f can change over a cell, along each axis

    @cached_property
    def leaves(self) -> Leaves:
        return LeafSearch(self.f, self.is_solid, self.lipschitz).leaves()

    @cached_property
    def pace(self) -> Pace | None:
        if self.lipschitz is None:
            return pace_among(self.leaves, math.inf)
        given = float(self.lipschitz.max())
        return pace_at(self.f, given) or pace_among(self.leaves, given)

    def allows(self, points: Points) -> Mask:
        if self.guard is None:
            return np.ones(points.shape[1], bool)
        return self.guard.on_edges(points, 1e-6) > 0.5

    def crossings(
        self, lines: Segments, ends: Floats, precision: float = 1e-6
    ) -> tuple[Floats, Mask]:
        """Where along each line f changes sign, given f at its `ends`; and whether it leaps."""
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

    def normals(self, points: Points, heading: Points, is_wall: Mask) -> Points:
        """∇f / |∇f| at points reached along `heading`. With no hint from f, they face back."""
        normals = np.array(unit(self.whole.slopes(points)[1]))
        if len(odd := np.flatnonzero(~np.isfinite(normals[0] + normals[1] + normals[2]) | is_wall)):
            # A step back leaves a zero that only touches, where the gradient vanishes.
            there, back, wall = points[:, odd], heading[:, odd], is_wall[odd]
            gradient = self.whole.slopes(there - 1e-4 * back)[1]
            gradient = np.where(
                length(gradient) > 0, gradient, self.f.slopes(there - 1e-4 * back)[1]
            )
            if wall.any():
                gradient[:, wall] = self._across_wall(there[:, wall], back[:, wall])
            mended = np.array(unit(gradient))
            normals[:, odd] = np.where(np.isfinite(mended).all(axis=0), mended, -back)
        return normals

    @cached_property
    def flat_spots(self) -> Points:
        """Like `samples`, but from the leaves' corners alone."""
        rows = self.leaves.flat_spots()
        return self._in_box(rows[:, self.allows(rows[:3])])

    @cached_property
    def samples(self) -> Points:
        """Points all over it in the box, about a cell apart, and below them their normals."""
        cells, corners = self.leaves.cells, self.leaves.corners
        found = [np.empty((6, 0))]
        for part in chunks(cells.number, _BATCH):
            start, ends = corners[0, 0, 0, part], corners[[1, 0, 0], [0, 1, 0], [0, 0, 1], part]
            axis, cell = np.nonzero(np.sign(start) * np.sign(ends) < 0)
            first, heading = cells.corner[:, part][:, cell], np.eye(3)[:, axis]
            values = np.array([start[cell], ends[axis, cell]])
            share, is_wall = self.crossings(np.array([first, first + heading]), values, 1e-3)
            points = first + share * heading
            is_met = (~is_wall | self.is_solid) & self.allows(points)
            found.append(np.vstack([points, self.normals(points, heading, is_wall)])[:, is_met])
        signs = np.sign(corners).reshape(8, -1)
        if not self.f.budget.is_spent:
            found.append(self.thin_parts(cells.at(0.5)[:, (signs == signs[0]).all(axis=0)]))
        return self._in_box(np.hstack(found))

    def thin_parts(self, centres: Points) -> Floats:
        """Points and normals that no change of sign shows: on thin shells, or where f touches 0."""
        centres = centres[:, :: centres.shape[1] // 8192 + 1]
        points, size = centres, np.abs(self.f.values(centres))
        for _ in range(4):
            points = landed(self.f, points, 1.0, steps=4)
            is_near = np.abs(points - centres).max(axis=0) < 0.6
            is_near &= np.abs(self.f.values(points)) < size / 50
            points, centres, size = points[:, is_near], centres[:, is_near], size[is_near]
            if not points.size:
                return np.empty((6, 0))
        is_zero = (np.abs(self.f.values(points)) < 1e-6 * size) & self.allows(points)
        heading = np.nan_to_num(unit(points - centres))
        normals = self.normals(points, heading, np.zeros(len(size), bool))
        return np.vstack([points, normals])[:, is_zero]

    def _in_box(self, rows: Points) -> Points:
        far = extent_of(self.f.view)[:, None]
        return rows[:, ((rows[:3] >= 0) & (rows[:3] <= far)).all(axis=0)]

    def _across_wall(self, points: Points, heading: Points, step: float = 2e-3) -> Points:
        """Where f leaps, the outward gradient of the distance along the ray to the leap."""
        reach = 32 * step * heading

        def is_inside(points: Points) -> Mask:
            return self.f.values(points) < 0

        starts_inside = is_inside(points - step * heading)

        def to_wall(start: Point) -> Floats:
            lines = np.array([start - reach, start + reach])
            share = find_flips(is_inside, lines, starts_inside, 16)
            return np.where(starts_inside, -share, share)

        return np.array(
            differences(to_wall, list(points), to_wall(points), [step] * 3, central=False)
        )
