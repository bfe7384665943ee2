"""A region: the pixels inside it, and its edge."""

from dataclasses import dataclass, field, replace

import numpy as np

from .._arrays import ranks
from .._field.estimates import Estimated
from .._field.function import Function
from .._field.gradients import Point
from .._graph.canonical import canonical
from .._graph.node import COORDINATES, TRUE, Node, apply
from .._graph.operations import Operation
from .._graph.relations import both, depth_of, is_inequality, terms_of
from .._search.cells import Cells
from .._search.roots import Sampler, landed
from .._search.segments import joined, left_normals, shortened
from .._types import Array, Floats, Mask, Points, Segments
from .curves import Branch, Finder
from .partition import APRON, Partition
from .squares import corners_of_parts, is_mixed, outline

INSIDE = 0  # the label

_ASIDE = (1e-5, 0.03)  # px from an edge at which to look: for thin parts, and for blunt ones
_COMPASS = np.array([[0.96, -0.28, -0.96, 0.28], [0.28, 0.96, -0.28, -0.96]])[..., None]


@dataclass
class Area:
    partition: Partition
    closed: Segments  # the edge that belongs to the region
    open: Segments  # the edge of a strict inequality
    cracks: Segments  # lines inside it that it leaves out, if those were asked for
    branches: list[Branch] = field(default_factory=list)  # the edge again, less its walls

    @property
    def inside(self) -> Mask:
        return self.partition.labels == INSIDE

    @property
    def edge(self) -> Segments:
        return joined([self.closed, self.open])


def partition_of(finder: Finder, condition: Node) -> Partition:
    """Where all its terms are alike in strictness, the area's depth alone tells what is inside."""
    kinds = {term.name == "less" for term in terms_of(condition)}
    node = depth_of(condition) if len(kinds) < 2 else apply("where", condition, -1.0, 1.0)
    return Partition(finder.function(canonical(node)), np.zeros(1), closed=True not in kinds)


def find_area(finder: Finder, condition: Node, with_cracks: bool, with_edges: bool) -> Area:
    """The edge is where the area's depth is 0, if that parts inside from outside; and its walls."""
    partition, terms = partition_of(finder, condition), terms_of(condition)
    finder.undecided += partition.undecided
    if not with_edges:
        return Area(partition, joined([]), joined([]), joined([]))
    kinds = {term.name == "less" for term in terms}

    def holds(points: Point) -> Mask:
        return partition.label_at(points) == INSIDE

    def belongs(points: Points, reach: float = 1e-7) -> Mask:
        if len(kinds) < 2:
            return np.full(points.shape[1:], True not in kinds)
        return finder.function(canonical(condition)).on_edges(points, reach) > 0.5

    def hides(cells: Cells) -> Mask:
        return holds(cells.lattice(1)).all(axis=(0, 1))

    walls = _walls(finder.function(canonical(depth_of(condition))), partition, holds)
    is_closed = belongs(walls.mean(axis=0), 0.01)
    parts = [[walls[..., is_closed]], [walls[..., ~is_closed]], []]
    branches = (
        finder.branches(depth_of(condition), TRUE, None if with_cracks else hides)
        if any(map(is_inequality, terms))
        else []
    )
    edges = []
    for branch in branches if not finder.budget.is_spent else []:
        segments = shortened(branch.segments, 1.0) if len(kinds) > 1 else branch.segments
        role = _roles(branch, segments[:, :2], holds, belongs)
        edges.append(replace(branch, segments=segments[..., role < 2]))
        for number, part in enumerate(parts):
            part.append(segments[..., role == number])
    closed, opened, cracks = map(joined, parts)
    return Area(partition, closed, opened, cracks, edges)


def _roles(branch: Branch, segments: Segments, holds: Sampler, belongs: Sampler) -> Array:
    """0 for a closed edge, 1 for an open one, 2 for a crack, and 3 for what lies in neither."""
    points = segments.mean(axis=0)
    aside = 2 * _ASIDE[1] * left_normals(segments)
    separates = holds(points + aside) != holds(points - aside)
    surrounded = np.zeros(len(separates), bool)
    on_curve = landed(branch.f, points, 0.06)
    if len(unsure := np.flatnonzero(~separates)):
        sides = np.array([holds(on_curve[:, None, unsure] + d * _COMPASS) for d in _ASIDE])
        separates[unsure], surrounded[unsure] = (
            is_mixed(sides, axis=1).any(axis=0),
            sides.all(axis=(0, 1)),
        )
    is_closed = belongs(on_curve)
    return np.select([separates, surrounded], [~is_closed, 2 + is_closed], 3 * ~is_closed)


def _walls(depth: Function, partition: Partition, holds: Sampler) -> Segments:
    """The edge where the depth is not 0, but jumps, has a pole, or becomes undefined."""
    if depth.node.is_total:
        return joined([])
    inside = partition.padded == INSIDE
    corners = inside[:-1, :-1], inside[1:, :-1], inside[:-1, 1:], inside[1:, 1:]
    mixed = (corners[0] != corners[1]) | (corners[0] != corners[2]) | (corners[0] != corners[3])
    walls = []
    for cells in Cells(np.array(np.nonzero(mixed)) + (0.5 - APRON), 1.0).chunks(4096):
        if depth.budget.is_spent:
            break
        cells = cells.select(~depth.bounds(cells).whole[0, 0])
        parts = 1 if depth.budget.is_low or np.count_nonzero(mixed) > mixed.size / 8 else 4
        fine, truths = cells.split(parts), corners_of_parts(holds(cells.lattice(parts)))
        edged = np.flatnonzero(is_mixed(truths))
        edged = edged[~depth.bounds(fine.select(edged)).whole[0, 0]]
        walls.append(outline(holds, fine.select(edged), truths[:, edged]))
    return joined(walls)


def wound_area(finder: Finder, loop: Segments, guard: Node) -> Area:
    """What a closed line winds around. It is given in pixels, and may run outside the window."""
    view = finder.view

    def depth(x: Array, y: Array) -> Floats:
        u, v = np.broadcast_arrays(*view.to_pixels([x, y]))
        return np.where(_winding(loop, rows, u.ravel(), v.ravel()) != 0, -1.0, 1.0).reshape(u.shape)

    rows = _by_rows(loop)
    value = apply(Operation("winding", 2, depth, cost=60), *COORDINATES[:2])
    condition = both(apply("less_equal", value, 0.0), guard)
    partition = partition_of(finder, condition)

    def holds(points: Point) -> Mask:
        return partition.label_at(points) == INSIDE

    edge = loop
    if guard is not TRUE:
        edge = _walls(Estimated(partition.f.node, view, finder.budget), partition, holds)
    return Area(partition, edge, joined([]), joined([]))


def _by_rows(loop: Segments) -> tuple[Floats, Array, Array]:
    """The first row that a loop reaches, and for each row from there, its segments there."""
    first, last = np.floor(np.sort(loop[:, 1], axis=0)).astype(int)
    segment, place = ranks(last - first + 1)
    row = first[segment] + place - first.min(initial=0)
    return (
        first.min(initial=0),
        np.bincount(row, minlength=1),
        segment[np.argsort(row, kind="stable")],
    )


def _winding(loop: Segments, rows: tuple[Floats, Array, Array], u: Floats, v: Floats) -> Floats:
    """The signed count of crossings to the right of each point."""
    top, counts, members = rows
    row = np.floor(v - top).astype(int)
    point, place = ranks(
        np.where((row >= 0) & (row < len(counts)), counts.take(row, mode="clip"), 0)
    )
    (u0, v0), (u1, v1) = loop[..., members[(np.cumsum(counts) - counts)[row[point]] + place]]
    u, v, count = u[point], v[point], len(u)
    way = (v0 <= v) * 1.0 - (v1 <= v)
    return np.bincount(
        point, way * (way * ((u1 - u0) * (v - v0) - (u - u0) * (v1 - v0)) > 0), count
    )
