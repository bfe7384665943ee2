"""A region: the pixels inside it, and its edge."""

from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..._field.function import Function
from ..._graph.node import TRUE, Node, apply
from ..._graph.relations import depth_of, is_inequality, terms_of, with_opposites_shared
from ..._graph.rewrite.canonical import canonical
from ..._search.cells import Cells
from ..._search.newton import projected
from ..._search.segments import joined, left_normals, lengths, shortened
from ..._util.arrays import chunks
from ..._util.lazy import spatial
from ..._util.types import Indices, Mask, Points, Segments, Vectors
from ..curves.branches import Branch, CurveFinder
from ..curves.quadtree import GRAIN, LEAF, Focus
from ..curves.squares import corners_of_parts, is_mixed, outline
from .partition import APRON, Partition

INSIDE = 0  # the label of a region's pixels

_BATCH = 100_000  # segments, which bounds the memory
_ASIDE = (1e-5, 0.03)  # px from an edge at which to look: for thin parts, and for blunt ones
_COMPASS = np.array([[0.96, -0.28, -0.96, 0.28], [0.28, 0.96, -0.28, -0.96]])[..., None, None]

# What the edge is found for: to soften the fill, to be drawn, or to be drawn with its cracks.
EdgeUse = Literal["none", "soften", "draw", "cracks"]


class Area:
    """A region. `is_closed` says if its edge belongs to it, and is None if only some may."""

    def __init__(self, partition: Partition, is_closed: bool | None) -> None:
        self.partition, self.is_closed = partition, is_closed
        self.closed = joined([])  # the edge that belongs to the region
        self.open = joined([])  # the edge of a strict inequality
        self.cracks = joined([])  # lines inside it that it leaves out
        self.branches: list[Branch] = []  # the edge again, less its walls

    def owns(self, points: Points, reach: float) -> Mask:
        """Whether points within `reach` of its edge are on a part that belongs to it."""
        if self.is_closed is None:
            return self.partition.f.on_edges(points, reach) < 0
        return np.full(points.shape[1:], self.is_closed)

    def holds(self, points: Vectors) -> Mask:
        return self.partition.label_at(points) == INSIDE

    def holds_corners(self, cells: Cells) -> Mask:
        return self.holds(cells.lattice(1)).all(axis=(0, 1))

    def has_pixel_near(self, cells: Cells) -> Mask:
        """Whether one of the four pixels around each cell's centre is inside."""
        labels = self.partition.padded
        column, row = np.floor(cells.at(0.5) + (APRON - 0.5)).astype(int)
        steps = np.array([0, 1, labels.shape[1], labels.shape[1] + 1])[:, None]
        return (labels.take(column * labels.shape[1] + row + steps, mode="clip") == INSIDE).any(0)

    @cached_property
    def inside(self) -> Mask:
        return np.ascontiguousarray(self.partition.labels == INSIDE)

    @property
    def edge(self) -> Segments:
        return joined([self.closed, self.open])


def area_of(finder: CurveFinder, condition: Node) -> Area:
    """A region with no edge yet. Its depth tells what is inside, if its terms are alike."""
    is_strict = [term.name == "less" for term in terms_of(condition)]
    if are_unlike := any(is_strict) and not all(is_strict):
        node = apply("where", with_opposites_shared(condition), -1.0, 1.0)
    else:
        node = depth_of(condition)
    partition = Partition(finder.function(canonical(node)), np.zeros(1), not any(is_strict))
    finder.attempt.diagnostics.add(partition.diagnostics)
    return Area(partition, None if are_unlike else not any(is_strict))


def find_area(finder: CurveFinder, condition: Node, use: EdgeUse) -> Area:
    """A region. Its edge is where its depth is 0, if that parts in from out; and its walls."""
    area = area_of(finder, condition)
    if use == "none":
        return area
    depth = depth_of(condition)
    walls = walls_of(finder.function(canonical(depth)), area)
    has_zeros = any(map(is_inequality, terms_of(condition)))
    branches = finder.branches(depth, TRUE, _focus_of(condition, area, use)) if has_zeros else []
    closed, opened, cracks = [], [], []
    for branch in branches if not finder.attempt.budget.is_spent else []:
        assert branch.f
        segments = shortened(branch.segments, 1.0) if area.is_closed is None else branch.segments
        role = np.empty(segments.shape[-1], np.int8)
        for some in chunks(len(role), _BATCH):
            role[some] = _roles(area, branch.f, segments[:, :2, some])
        area.branches.append(replace(branch, segments=segments[..., role < 2]))
        closed.append(segments[..., role == 0])
        opened.append(segments[..., role == 1])
        cracks.append(segments[..., role == 2])
    if use != "soften":  # two dashed lines, one on the other, would look solid
        walls = _apart(walls, joined(closed + opened))
    is_closed = area.owns(walls.mean(axis=0), 0.01)
    area.closed = joined([*closed, walls[..., is_closed]])
    area.open = joined([*opened, walls[..., ~is_closed]])
    area.cracks = joined(cracks)
    return area


def _focus_of(condition: Node, area: Area, use: EdgeUse) -> Focus:
    """Which zeros of the depth are needed.

    A comparison that is used both ways, as by `xor`, gives it zeros that part nothing. Trying the
    condition with that comparison true and then false shows where.
    """
    hides = {"soften": area.has_pixel_near, "draw": area.holds_corners}.get(use)
    focus = Focus(1.0 if use == "soften" else GRAIN, hides)
    if not condition.has_bounds or with_opposites_shared(condition) is condition:
        return focus

    def is_uniform(cells: Cells) -> Mask:
        sides = area.partition.f.side_bounds(cells)
        return sides.lo.min(axis=0) == sides.hi.max(axis=0)

    return focus._replace(skips=is_uniform)


def _apart(walls: Segments, edge: Segments) -> Segments:
    """The walls that are not on an edge too, as they are where the depth jumps to 0."""
    if not (walls.size and edge.size):
        return walls
    tree = spatial.KDTree(shortened(edge, 0.25).mean(axis=0).T, balanced_tree=False)
    return walls[..., tree.query(walls.mean(axis=0).T, distance_upper_bound=0.15)[0] == np.inf]


def _roles(area: Area, f: Function, segments: Segments) -> Indices:
    """Each segment's role: 0 for a closed edge, 1 for an open one, 2 for a crack, or else 3."""
    points, aside = segments.mean(axis=0), 2 * _ASIDE[1] * left_normals(segments)
    # What is longer than a leaf comes from a change of sign.
    separates = (lengths(segments) > 1.5 * LEAF) & (f is area.partition.f)
    sides = np.stack([points + aside, points - aside], 1).compress(~separates, axis=-1)
    separates[~separates] = np.not_equal(*area.holds(sides))
    surrounded, unsure = np.zeros(len(separates), bool), np.flatnonzero(~separates)
    moving = slice(None) if area.is_closed is None else unsure
    points[:, moving] = projected(f, points[:, moving], 0.06)
    if len(unsure):
        sides = area.holds(points[:, None, None, unsure] + _COMPASS * np.reshape(_ASIDE, (2, 1)))
        separates[unsure] = is_mixed(sides).any(axis=0)
        surrounded[unsure] = sides.all(axis=(0, 1))
    is_closed = area.owns(points, 1e-7)
    return np.select([separates, surrounded], [~is_closed, 2 + is_closed], 3 * ~is_closed)


def walls_of(depth: Function, area: Area) -> Segments:
    """The edge where the depth is not 0, but jumps, has a pole, or becomes undefined."""
    if depth.node.is_total:
        return joined([])
    inside, holds = area.partition.padded == INSIDE, area.holds
    corners = inside[:-1, :-1], inside[1:, :-1], inside[:-1, 1:], inside[1:, 1:]
    mixed = (corners[0] != corners[1]) | (corners[0] != corners[2]) | (corners[0] != corners[3])
    walls = []
    for cells in Cells(np.array(np.nonzero(mixed)) + (0.5 - APRON), 1.0).chunks(4096):
        if depth.budget.is_spent:
            break
        cells = cells.select(~depth.bounds(cells).continuous[0, 0])
        parts = 1 if depth.budget.is_low or np.count_nonzero(mixed) > mixed.size / 8 else 4
        fine, truths = cells.split(parts), corners_of_parts(holds(cells.lattice(parts)))
        edged = np.flatnonzero(is_mixed(truths))
        edged = edged[~depth.bounds(fine.select(edged)).continuous[0, 0]]
        walls.append(outline(holds, fine.select(edged), truths[:, edged]))
    return joined(walls)
