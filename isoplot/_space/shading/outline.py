"""Lines of constant pixel width along silhouettes and creases."""

from typing import NamedTuple

import numpy as np

from ..._plane.raster.smoothstep import coverage
from ..._search.segments import distances_to
from ..._util.types import Array, Floats, Points
from ..raymarch.projection import dot
from ..scene import Stage, strips

_INK = 24  # of 255
_CREASE = 1 - np.cos(np.radians(35))
_STEP = 2.5  # pixels by which one hit must lie off the tangent plane of the next
_BISECTIONS = 4
_JOIN = 1.5  # pixels between two points of the same line, at most


class _Seen(NamedTuple):
    u: Floats
    v: Floats
    depth: Floats  # inf for a miss
    normal: Points

    def select(self, index: Array) -> "_Seen":
        return _Seen(*(part[..., index] for part in self))


def draw_outline(image: Array, stage: Stage, width: float) -> None:
    from scipy.ndimage import maximum_filter
    from scipy.spatial import KDTree

    points = np.concatenate([_edge_points(stage, strip) for strip in strips(image.shape)])
    if not len(points):
        return
    near = np.zeros(image.shape[:2], bool)
    near[tuple(np.rint(points).astype(int).T)] = True
    near = maximum_filter(near, 2 * int(width / 2 + 2.5) + 1)
    tree = KDTree(points)
    for strip in strips(image.shape):
        places = np.argwhere(near[strip]) + (strip.start, 0)
        _, nearest = tree.query(places, k=[*range(1, min(4, len(points)) + 1)])
        ink = coverage(_distances(places, points[nearest]), width)
        image[tuple(places.T)] = _inked(image[tuple(places.T)], ink[:, None])


def _edge_points(stage: Stage, strip: slice) -> Array:
    """(row, column) of each place between two neighbouring pixels where the surface breaks."""
    depth, normals, _ = stage.picture
    found, (rows, columns) = [np.empty((0, 2))], depth.shape

    def at(row: Array, column: Array) -> _Seen:
        return _Seen(column + 0.5, row + 0.5, depth[row, column], normals[row, column].T)

    for down, across in ((0, 1), (1, 0)):
        stop = min(strip.stop, rows - down)
        seen = np.isfinite(depth[strip.start : stop + down])
        pairs = np.argwhere(seen[: stop - strip.start, : columns - across] | seen[down:, across:])

        def locate(
            part: slice, first: Array = pairs + (strip.start, 0), step: Array = (down, across)
        ) -> Array:
            return _breaks(stage, at(*first[part].T), at(*(first[part] + step).T))

        found += stage.share(locate, len(pairs))
    return np.concatenate(found)


def _breaks(stage: Stage, a: _Seen, b: _Seen) -> Array:
    for turn in range(_BISECTIONS + 1):
        broken = np.flatnonzero(_mismatch(stage, a, b) > 1)
        a, b = a.select(broken), b.select(broken)
        if turn == _BISECTIONS or not len(broken):
            break
        middle = _Seen(
            (a.u + b.u) / 2, (a.v + b.v) / 2, np.full(len(broken), np.inf), a.normal * np.nan
        )
        hits = stage.cast(middle.u, middle.v).hits
        middle.depth[hits.ray], middle.normal[:, hits.ray] = hits.depth, hits.normal
        first_half = _mismatch(stage, a, middle) > _mismatch(stage, middle, b)
        a, b = _chosen(first_half, a, middle), _chosen(first_half, middle, b)
    return np.transpose([a.v + b.v - 1, a.u + b.u - 1]) / 2


def _chosen(condition: Array, a: _Seen, b: _Seen) -> _Seen:
    return _Seen(*(np.where(condition, *parts) for parts in zip(a, b, strict=True)))


def _mismatch(stage: Stage, a: _Seen, b: _Seen) -> Array:
    """Above 1 where two close hits can't lie on one smooth patch."""
    (first, heading), (second, _) = stage.points(*a[:3]), stage.points(*b[:3])
    gap = np.maximum(*(np.abs(dot(second - first, seen.normal)) for seen in (a, b)))
    step = gap / (_STEP * stage.lens.footprint(np.minimum(a.depth, b.depth)))
    sides = np.sign(dot(a.normal, heading) * dot(b.normal, heading))
    alignment = dot(a.normal, b.normal)
    crease = (1 - np.maximum(alignment, sides * alignment)) / _CREASE
    one_misses = np.isfinite(a.depth) != np.isfinite(b.depth)
    return np.where(one_misses, np.inf, np.nan_to_num(np.maximum(step, crease)))


def _distances(places: Array, nearest: Array) -> Array:
    """To the short segments that join each place's nearest point to its next nearest."""
    first, others = np.broadcast_arrays(nearest[:, :1].T, nearest.T)
    ends = np.where(np.hypot(*(others - first)) < _JOIN, others, first)
    return distances_to(np.array([first, ends]), places.T[:, None]).min(axis=0)


def _inked(rgba: Array, ink: Array) -> Array:
    under = rgba[:, 3:] / 255 * (1 - ink)
    alpha = ink + under
    rgb = (_INK * ink + rgba[:, :3] * under) / np.maximum(alpha, 1e-9)
    return np.rint(np.hstack([rgb, 255 * alpha]))
