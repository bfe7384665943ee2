"""Lines of constant pixel width along silhouettes and creases."""

import numpy as np

from .._plane.pieces import distances_to
from .._plane.stroke import coverage
from .._types import Array
from .image import Pixels
from .march import Hits, Marcher
from .rays import dot

_INK = 24  # of 255
_CREASE = 1 - np.cos(np.radians(35))
_STEP = 2.5  # pixels by which one hit must lie off the tangent plane of the next
_BISECTIONS = 4
_JOIN = 1.5  # pixels between two points of the same line, at most


def draw_outline(image: Array, pixels: Pixels, width: float) -> None:
    from scipy.ndimage import maximum_filter
    from scipy.spatial import KDTree

    points = np.concatenate([_edge_points(pixels, band) for band in pixels.bands()])
    if not len(points):
        return
    near = np.zeros(image.shape[:2], bool)
    near[tuple(np.rint(points).astype(int).T)] = True
    near = maximum_filter(near, 2 * int(width / 2 + 2.5) + 1)
    tree = KDTree(points)
    for band in pixels.bands():
        places = np.argwhere(near[band]) + (band.start, 0)
        _, nearest = tree.query(places, k=[*range(1, min(4, len(points)) + 1)])
        ink = coverage(_distances(places, points[nearest]), width)
        image[tuple(places.T)] = _inked(image[tuple(places.T)], ink[:, None])


def _edge_points(pixels: Pixels, band: slice) -> Array:
    """(row, column) of each place between two neighbouring pixels where the surface breaks."""
    marcher, (rows, columns) = pixels.marcher, pixels.depth.shape
    found = [np.empty((0, 2))]
    for down, across in ((0, 1), (1, 0)):
        stop = min(band.stop, rows - down)
        seen = np.isfinite(pixels.depth[band.start : stop + down])
        pairs = np.argwhere(seen[: stop - band.start, : columns - across] | seen[down:, across:])

        def locate(pairs: Array, step: tuple[int, int] = (down, across)) -> Array:
            return _breaks(marcher, pixels.hits(*pairs.T), pixels.hits(*(pairs + step).T))

        found += marcher.engine.share(locate, pairs + (band.start, 0))
    return np.concatenate(found)


def _breaks(marcher: Marcher, a: Hits, b: Hits) -> Array:
    for turn in range(_BISECTIONS + 1):
        broken = np.flatnonzero(_mismatch(marcher, a, b) > 1)
        a, b = a.select(broken), b.select(broken)
        if turn == _BISECTIONS or not len(broken):
            break
        middle = marcher.cast((a.u + b.u) / 2, (a.v + b.v) / 2)
        first_half = _mismatch(marcher, a, middle) > _mismatch(marcher, middle, b)
        a, b = _chosen(first_half, a, middle), _chosen(first_half, middle, b)
    left, top = marcher.position(0, 0)
    return np.transpose([top - (a.v + b.v) / 2, (a.u + b.u) / 2 - left])


def _chosen(condition: Array, a: Hits, b: Hits) -> Hits:
    return Hits(*(np.where(condition, *parts) for parts in zip(a, b, strict=True)))


def _mismatch(marcher: Marcher, a: Hits, b: Hits) -> Array:
    """Above 1 where two close hits can't lie on one smooth patch."""
    with np.errstate(invalid="ignore"):
        (first, heading), (second, _) = marcher.points(a), marcher.points(b)
        gap = np.maximum(*(np.abs(dot(second - first, hits.normal)) for hits in (a, b)))
        step = gap / (_STEP * marcher.view.footprint(np.minimum(a.depth, b.depth)))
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
