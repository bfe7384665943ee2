"""How true a mesh is to its surface: how thin its parts are, and how far off it lies, in cells."""

import numpy as np

from ..._gradient.distance import distance_estimate
from ..._search.bisection import find_flips
from ..._util.arrays import along, chunks, dot, spread, unit
from ..._util.lazy import spatial
from ..._util.types import Floats, Indices, Mask, Points
from ..raymarch.normals import normals_at
from ..surfaces.implicit import ImplicitSurface, SurfacePoints
from .dual_contouring import Contour

_BATCH = 8000  # points
_ACROSS = np.array([1e-3, 0.3, 0.7, 1.1, 1.7, 2.4, 3.2])  # steps in search of an opposite face
_TIP = 12, 0.03  # cells, or of the box: an edge that is this near makes two faces a wedge
_STRAY = 5  # cells from the nearest crossing, at which a part of a sheet counts as missing
_AROUND = np.vstack([np.eye(3), -np.eye(3)]).T[..., None]


class Gauge:
    """Measures a contour by about `count` points of the true surface, on it or missed by it."""

    def __init__(self, surface: ImplicitSurface, contour: Contour, count: int) -> None:
        self._surface, self._f, self._count = surface, surface.f, count
        self._contour = contour
        self._tree = spatial.KDTree(contour.crossings.T, balanced_tree=False, compact_nodes=False)
        some = np.s_[:: contour.crossings.shape[1] // count + 1]
        met, normals = contour.crossings[:, some], contour.normals[:, some]
        cells = contour.uncrossed.select(np.s_[:: contour.uncrossed.number // count + 1])
        seeds = cells.children(2, self._f.bounds(cells, 2).holds_zero())[0].at(0.5)
        seeds = np.hstack(
            [seeds[:, :: seeds.shape[1] // count + 1], met + 2 * spread(met.shape[1], 3) - 1]
        )
        for part in chunks(seeds.shape[1], _BATCH):
            spots = surface.thin_parts(seeds[:, part])
            met = np.hstack([met, spots.points])
            normals = np.hstack([normals, normals_at(surface, spots)])
        low, high = np.array([axis.span for axis in self._f.view.axes]).T[..., None]
        is_real = ((met >= low) & (met <= high)).all(axis=0) & surface.allows(met)
        # What only touches 0, as between stacked blocks, bounds nothing.
        before, after = (self._f.values(met + way * _ACROSS[0] * normals) < 0 for way in (-1, 1))
        self._points, self._normals = (x[:, is_real & (before != after)] for x in (met, normals))
        # A sheet has no mesh where f only touches 0, and finer cells would not give it one.
        strays = self._tree.query(met[:, is_real & (not surface.is_solid)].T)[0]
        self.is_partial = bool((strays > _STRAY).any())
        width, is_wedge = self._opposite(self._points, self._normals)
        # The width of the thinnest gap or part, over the least that a mesh is sure to keep.
        self.thinnest = (width / np.abs(self._normals).sum(axis=0))[~is_wedge].min(initial=np.inf)
        self._points, self._normals = self._points[:, ~is_wedge], self._normals[:, ~is_wedge]

    def lost(self, tolerance: float) -> float:
        """How far the surface strays from the crossings' tangent planes, if over `tolerance`."""
        if not self._tree.n:
            return np.inf if self._points.size else 0.0
        near = self._tree.query(self._points.T, 8)[1].T.clip(max=self._tree.n - 1)
        offset = self._points[:, None] - self._contour.crossings[:, near]
        normals = self._contour.normals[:, near]
        between = unit(normals + self._normals[:, None])  # which discounts a smooth bend
        gaps = np.fmin(np.abs(dot(offset, normals)), np.abs(dot(offset, between))).min(axis=0)
        return self._worst(self._points[:, gaps > tolerance], gaps[gaps > tolerance])

    def error(self, vertices: Points, faces: Indices, tolerance: float) -> float:
        """The greatest distance from triangles to the surface, if that is over `tolerance`."""
        if len(faces) > self._count:
            faces = faces[np.argsort(-_bends(vertices, faces))[: self._count]]
        a, b, c = (vertices[:, corner] for corner in faces.T)
        points = np.hstack([a, b, c, (a + b) / 2, (b + c) / 2, (c + a) / 2, (a + b + c) / 3])
        parts = (points[:, part] for part in chunks(points.shape[1] + 1, 4 * _BATCH))
        distance = np.hstack([distance_estimate(*self._f.value_and_gradient(x)) for x in parts])
        points, distance = (x[..., ~(distance <= tolerance)] for x in (points, distance))
        is_off = ~_varies(self._f.values(points[:, None] + tolerance * _AROUND) < 0)  # for a wall
        return self._worst(points[:, is_off], np.fmin(distance[is_off], 1))

    def _worst(self, points: Points, errors: Floats) -> float:
        """The greatest of some errors, but for those by an acute edge or the end of f's domain."""
        order = np.argsort(-errors)[:500]
        near = self._tree.query(points[:, order].T, 12)[1].clip(max=self._tree.n - 1).ravel()
        crossings, normals = self._contour.crossings[:, near], self._contour.normals[:, near]
        is_exempt = self._opposite(crossings, normals)[1].reshape(-1, 12).any(axis=1)
        is_exempt |= np.isnan(self._f.values(points[:, None, order] + 2 * _AROUND)).any(axis=0)
        return float(errors[order][~is_exempt].max(initial=0))

    def _opposite(self, points: Points, normals: Points) -> tuple[Floats, Mask]:
        """How far off a face lies opposite each point, on either side; and if the two soon meet."""
        widths, is_wedge = np.full(points.shape[1], np.inf), np.zeros(points.shape[1], bool)
        tip = max(_TIP[0], _TIP[1] * max(self._f.view.size))
        for heading in (normals, -normals):
            index, width, normal = _first_faces(self._surface, points, heading)
            cosine = -dot(normal, normals[:, index])
            meets = (cosine < 1) & (width * cosine < tip * np.sqrt(1 - cosine**2))
            is_wedge[index[meets]] = True
            widths[index] = np.minimum(widths[index], width)
        return widths, is_wedge


def _first_faces(
    surface: ImplicitSurface, points: Points, heading: Points
) -> tuple[Indices, Floats, Points]:
    """Which rays from points of a surface soon meet it again; how far on; and its normals there."""
    f = surface.f
    is_inside = np.array([f.values(points + step * heading) < 0 for step in _ACROSS])
    index = np.flatnonzero(_varies(is_inside))
    after, heading = (is_inside != is_inside[0])[:, index].argmax(axis=0), heading[:, index]
    steps = _ACROSS[[after - 1, after]]
    lines = points[:, index] + steps[:, None] * heading
    share = find_flips(lambda there: f.values(there) < 0, lines, is_inside[0, index], 14)
    spots = SurfacePoints(along(lines, share), heading, index < 0)
    return index, along(steps, share), normals_at(surface, spots)


def _bends(vertices: Points, faces: Indices) -> Floats:
    """How far each triangle's sides leave the mesh's mean planes at its corners."""
    a, b, c = (vertices.astype(np.float32)[:, corner] for corner in faces.T)
    normals = np.nan_to_num(unit(np.cross(b - a, c - a, axis=0)))
    around = np.array(unit([np.bincount(faces.ravel(), x.repeat(3)) for x in normals]), np.float32)
    sides = zip(faces.T, (b - a, c - b, a - c), strict=True)
    return np.nan_to_num(sum(np.abs(dot(around[:, corner], side)) for corner, side in sides))


def _varies(flags: Mask) -> Mask:
    return (flags != flags[0]).any(axis=0)
