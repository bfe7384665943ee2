"""Dual contouring, after Ju, Losasso, Schaefer and Warren: a quad across each crossed edge.

Each patch of surface in a cell gets one vertex, where the tangent planes at its crossings meet, so
edges and corners stay sharp. As in Nielson's dual marching cubes, that keeps the mesh manifold.
"""

from functools import cache
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from ..._field.view import ORIGIN
from ..._gradient.distance import distance_estimate
from ..._search.cells import Cells
from ..._util.arrays import chunks
from ..._util.types import Array, Floats, Indices, Mask, Points
from ..raymarch.normals import normals_at
from ..surfaces.implicit import ImplicitSurface, SurfacePoints
from ..surfaces.octree import Octree

_BATCH = 32_768  # edges or vertices, which then stay in the processor's cache
_DAMPING = 0.03  # planes that differ by under about 10 degrees are not trusted to meet
_TWIST = 0.05  # cells between a quad's diagonals, from which it is drawn through its crossing
_APART = 2e-3  # of the way to its crossings; vertices that meet at a corner stay apart in float32

_BITS = 2 ** np.arange(8, dtype=np.uint8)[:, None]  # corner 4x + 2y + z is inside
_CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T
_STEPS = np.eye(3, dtype=int)
_SQUARE = (0, 0), (1, 0), (1, 1), (0, 1)
# The four cells around an edge along each axis, anticlockwise, as offsets of the edge in them.
_AROUND = np.array([[p * _STEPS[a - 2] + q * _STEPS[a - 1] for p, q in _SQUARE] for a in range(3)])


class Contour(NamedTuple):
    vertices: Points
    faces: Indices  # (n, 3), facing f > 0
    crossings: Points
    normals: Points
    uncrossed: Cells  # that may hold some of the surface, though no sample in them showed it


class _CrossedCells(Octree):
    """A search that stops a level early: corners are needed anyway, and cost less than bounds."""

    leaf = 2.0
    leaf_batch = 3000

    def finish(self, cells: Cells) -> None:
        """Keep the places and corners of the parts in which f changes sign, and other cells."""
        lattice = self.f.on_lattice(cells, 2)
        corners = np.array([lattice[i : i + 2, j : j + 2, k : k + 2] for i, j, k in _CORNERS])
        corners = corners.reshape(8, -1)
        is_mixed = _cases(corners) % 255 > 0
        parts, index = cells.children(2, is_mixed)
        uncrossed = cells.corner[:, ~is_mixed.reshape(8, -1).any(axis=0)]
        self.found.append((parts.places(1).astype(np.int16), corners.take(index, 1), uncrossed))


def dual_contour(surface: ImplicitSurface) -> Contour:
    nothing = np.empty((3, 0), np.int16), np.empty((8, 0)), np.empty((3, 0))
    places, corners, uncrossed = _CrossedCells(surface.f, surface.is_solid, None).gather(nothing)
    side = max(surface.f.view.size) + 2
    strides = np.array([side * side, side, 1])
    keys, corners = _closed(surface, strides @ places, corners, side)
    cases = _cases(corners)
    axis, cell = np.nonzero((corners[0] < 0) != (corners[[4, 2, 1]] < 0))
    start = np.array(np.unravel_index(keys[cell], [side] * 3), np.int16)
    points, normals, is_met = _crossings(surface, start, axis, corners[[0 * axis, 4 >> axis], cell])
    is_met &= ((start > 0) | (_STEPS[:, axis] > 0)).all(axis=0)  # it has four cells around it
    axis, cell, points, normals = (x[..., is_met] for x in (axis, cell, points, normals))
    patch, counts, is_ambiguous = _patches()
    firsts = np.cumsum(counts[cases]) - counts[cases]
    quads, by_saddle = np.empty((4, len(cell)), np.int32), np.zeros(len(cell), bool)
    for k in range(4):
        offsets = _AROUND[:, k]
        other = np.searchsorted(keys, keys[cell] - (offsets @ strides)[axis])
        quads[k] = firsts[other] + patch[cases[other], axis, (offsets @ [4, 2, 1])[axis]]
        by_saddle |= is_ambiguous[cases[other]]
    starts_inside = corners[0, cell] < 0
    quads = np.where(starts_inside, quads, quads[::-1])
    homes = np.array(np.unravel_index(np.repeat(keys, counts[cases]), [side] * 3), np.int16)
    vertices = _placed(surface, quads, points, normals, homes)
    outer_node = keys[cell] + strides[axis] * starts_inside
    vertices, faces = _triangles(vertices, quads, points, by_saddle, outer_node)
    return Contour(vertices, faces, points, normals, Cells(uncrossed, 2.0))


def _cases(corners: Floats) -> Indices:
    return ((corners < 0) * _BITS).sum(axis=0, dtype=np.uint8)


def _closed(
    surface: ImplicitSurface, keys: Indices, corners: Floats, side: int
) -> tuple[Indices, Floats]:
    """Sorted cells, with every neighbour across a crossed face. Estimated bounds can miss some."""
    order = np.argsort(keys)
    keys, corners = keys[order], corners[:, order]
    fresh, values = keys, corners
    while len(fresh) and not surface.f.budget.is_spent:
        inside, wanted = values.reshape(2, 2, 2, -1) < 0, []
        places = np.unravel_index(fresh, [side] * 3)
        for axis, end in product(range(3), (0, 1)):
            face = inside.take(end, axis).reshape(4, -1)
            has_room = places[axis] < surface.f.view.size[axis] if end else places[axis] > 0
            goes_on = face.any(axis=0) & ~face.all(axis=0) & has_room
            there = fresh[goes_on] + (2 * end - 1) * side ** (2 - axis)
            wanted.append(there[keys.take(np.searchsorted(keys, there), mode="clip") != there])
        fresh = np.unique(np.concatenate(wanted))
        nodes = np.array(np.unravel_index(fresh, [side] * 3))[:, None] + _CORNERS.T[..., None]
        values = surface.f.values(nodes + ORIGIN[..., None])
        if len(fresh):
            place = np.searchsorted(keys, fresh)
            keys, corners = np.insert(keys, place, fresh), np.insert(corners, place, values, axis=1)
    return keys, corners


def _crossings(
    surface: ImplicitSurface, start: Indices, axis: Indices, ends: Floats
) -> tuple[Points, Points, Mask]:
    points, normals = np.empty(start.shape), np.empty(start.shape, np.float32)
    is_met = np.empty(len(axis), bool)
    for part in chunks(len(axis), _BATCH):
        first, heading = start[:, part] + ORIGIN, np.eye(3)[:, axis[part]]
        lines = np.array([first, first + heading])
        share, is_wall = surface.crossings(lines, ends[:, part])
        points[:, part] = first + share * heading
        normals[:, part] = normals_at(surface, SurfacePoints(points[:, part], heading, is_wall))
        is_met[part] = surface.is_solid | ~is_wall & ~np.isnan(ends[0, part] - ends[1, part])
    return points, normals, is_met


def _placed(
    surface: ImplicitSurface, quads: Indices, points: Points, normals: Points, homes: Indices
) -> Points:
    """The points with the least squared distance to each vertex's tangent planes."""

    def total(weights: Floats | None) -> Array:
        return sum(np.bincount(corner, weights, homes.shape[1]) for corner in quads)

    centres = np.array([total(x) for x in points]) / np.maximum(total(None), 1)
    heights = (normals * points).sum(axis=0)
    pairs = combinations_with_replacement(range(3), 2)
    gram = {(j, k): total(normals[j] * normals[k].astype(float)) for j, k in pairs}
    pulls = np.array([total(normal * heights) for normal in normals])
    for part in chunks(homes.shape[1], _BATCH):
        matrix = np.array([[gram[min(j, k), max(j, k)][part] for k in range(3)] for j in range(3)])
        centre, home = centres[:, part], homes[:, part] + ORIGIN
        move = _solved(matrix, pulls[:, part] - (matrix * centre).sum(axis=1)) * (1 - _APART)
        # A feature may lie outside the cell that sees it, but not far, nor off the surface.
        ends = np.where(move > 0, home + 1, home)
        room = np.fmin(np.abs((ends - centre) / move).min(axis=0), 1)
        if len(out := np.flatnonzero(room < 1)):
            off = distance_estimate(*surface.f.value_and_gradient((centre + move)[:, out]))
            is_astray = ~(off < 0.03) | (np.abs(move[:, out]).max(axis=0) > 1.5)
            move[:, out] *= np.where(is_astray, room[out] * (1 - _APART), 1)
        centres[:, part] += move
    return centres


def _solved(matrix: Floats, pull: Points) -> Points:
    """A move by damped least squares, repeated: firm directions converge, and weak ones stay."""
    damped = matrix + _DAMPING * np.eye(3)[..., None]
    inverse = np.cross(damped[[1, 2, 0]], damped[[2, 0, 1]], axis=1)
    inverse /= (inverse[0] * damped[0]).sum(axis=0)
    move = np.zeros_like(pull)
    for _ in range(6):
        move = (inverse * (pull + _DAMPING * move)).sum(axis=1)
    return move


def _triangles(
    vertices: Points, quads: Indices, points: Points, by_saddle: Mask, outer_node: Indices
) -> tuple[Points, Indices]:
    """Vertices and faces: two faces for a flat quad, and a fan about its crossing otherwise."""
    is_fan, is_turned = by_saddle.copy(), np.empty(len(by_saddle), bool)
    for part in chunks(len(is_fan), _BATCH):
        a, b, c, d = (vertices.take(corner, axis=1) for corner in quads[:, part])
        across = np.cross(c - a, d - b, axis=0)
        size = np.sqrt((across**2).sum(axis=0))
        gaps = [np.abs((across * (x - a)).sum(axis=0)) for x in (b, points[:, part])]
        is_fan[part] |= ~(np.maximum(gaps[0], gaps[1] / 3) < _TWIST * size)
        is_turned[part] = ((d - b) ** 2).sum(axis=0) < ((c - a) ** 2).sum(axis=0)
    flat = np.where(is_turned, np.roll(quads, 1, axis=0), quads)[:, ~is_fan]
    first, last = quads[:, is_fan], np.roll(quads[:, is_fan], -1, axis=0)
    hub = np.broadcast_to(vertices.shape[1] + np.arange(first.shape[1]), first.shape)
    vertices = np.hstack([vertices, points[:, is_fan]])
    # Two patches can meet twice across one face. Each such side gets a vertex in its middle.
    pair = np.minimum(first, last).astype(np.int64) * vertices.shape[1] + np.maximum(first, last)
    _, which, counts = np.unique(pair, return_inverse=True, return_counts=True)
    is_double = counts[which].reshape(pair.shape) > 2
    names = np.array([pair[is_double], np.broadcast_to(outer_node[is_fan], pair.shape)[is_double]])
    middle = np.unique(names, return_inverse=True, axis=1)[1].ravel()
    sums = np.array([np.bincount(middle, x) for x in vertices[:, hub[is_double]]])
    middles = sums / np.bincount(middle)
    middle += vertices.shape[1]
    faces: list[Array] = [
        flat[:3],
        flat[[0, 2, 3]],
        [hub[~is_double], first[~is_double], last[~is_double]],
        [hub[is_double], first[is_double], middle],
        [hub[is_double], middle, last[is_double]],
    ]
    return np.hstack([vertices, middles]), np.hstack(faces).T


@cache
def _patches() -> tuple[Indices, Indices, Mask]:
    """Tables by a cell's case: each edge's patch, the count of patches, and if it has a saddle.

    An edge is told by its axis and its first corner. On a saddle the inner corners are joined.
    """
    patch, counts = np.zeros((256, 3, 8), np.int8), np.zeros(256, np.int32)
    is_ambiguous = np.zeros(256, bool)
    faces = (np.vstack([_AROUND, _AROUND + _STEPS[:, None]]) @ [4, 2, 1]).tolist()
    for case in range(256):
        loops: list[set[tuple[int, int]]] = []
        for face in faces:
            sides = [sorted((face[k], face[(k + 1) % 4])) for k in range(4)]
            crossed = [(a, b) for a, b in sides if case >> a & 1 != case >> b & 1]
            is_ambiguous[case] |= len(crossed) == 4
            shift = 1 - (case >> face[0] & 1) if len(crossed) == 4 else 0
            for k in range(0, len(crossed), 2):
                link = {crossed[k - shift], crossed[k + 1 - shift]}
                joined = link.union(*(loop for loop in loops if loop & link))
                loops = [loop for loop in loops if not loop & link] + [joined]
        counts[case] = len(loops)
        for number, loop in enumerate(loops):
            for a, b in loop:
                patch[case, 3 - (b - a).bit_length(), a] = number
    return patch, counts, is_ambiguous
