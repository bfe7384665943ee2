"""Lines of constant pixel width along silhouettes and creases.

What a ray sees is kept as rows: u, v, the depth, which is inf for a miss, and the normal.
"""

from functools import partial

import numpy as np

from ..._plane.curves.polylines import close_pairs
from ..._plane.raster.coverage import stroke_into
from ..._search.bisection import bisect
from ..._search.segments import joined
from ..._util.arrays import dot
from ..._util.color import mixed_colors, premultiplied, straight, to_bytes
from ..._util.types import Array, Floats, Indices, Points
from ..scene import Scene3D, strips

_INK = np.array([[24], [24], [24], [255]]) / 255
_CREASE = 1 - np.cos(np.radians(35))  # a gentler turn between two hits may be a smooth surface's
_STEP = 2.5  # pixels by which one hit must lie off the tangent plane of the next
_BISECTIONS = 4  # which place a point of a line to a sixteenth of a pixel
_JOIN = 1.5  # pixels between two points of the same line, at most


def draw_outline(image: Array, scene: Scene3D, width: float) -> None:
    points = np.hstack([_edge_points(scene, strip) for strip in strips(image.shape)])
    pairs = close_pairs(points.T, _JOIN)
    segments = joined([np.array([points, points]), points[:, pairs.T].swapaxes(0, 1)])
    ink = np.zeros(image.shape[:2], np.float32)
    stroke_into(ink, segments, width)
    below = premultiplied(image[ink > 0].T / 255)
    image[ink > 0] = to_bytes(straight(mixed_colors(below, _INK, ink[ink > 0])))


def _edge_points(scene: Scene3D, strip: slice) -> Points:
    """Each place between two neighbouring pixels at which the surface breaks."""
    depth, normals, _ = scene.picture
    found, (rows, columns) = [np.empty((2, 0))], depth.shape

    def at(row: Indices, column: Indices) -> Floats:
        return np.vstack([column + 0.5, row + 0.5, depth[row, column], normals[row, column].T])

    def locate(first: Indices, step: tuple[int, int], part: slice) -> Points:
        return _breaks(scene, np.array([at(*first[part].T), at(*(first[part] + step).T)]))

    for down, across in ((0, 1), (1, 0)):
        stop = min(strip.stop, rows - down)
        seen = np.isfinite(depth[strip.start : stop + down])
        pairs = np.argwhere(seen[: stop - strip.start, : columns - across] | seen[down:, across:])
        found += scene.share(partial(locate, pairs + (strip.start, 0), (down, across)), len(pairs))
    return np.hstack(found)


def _breaks(scene: Scene3D, ends: Floats) -> Points:
    mismatch = partial(_mismatch, scene)

    def look(rows: Floats, _: Indices) -> Floats:
        hits = scene.cast(rows[0], rows[1])
        rows[2], rows[3:] = np.inf, np.nan
        rows[2, hits.ray], rows[3:, hits.ray] = hits.depth, hits.normal
        return rows

    ends = bisect(
        ends[..., mismatch(*ends) > 1],
        look,
        lambda first, middle, last: mismatch(first, middle) <= mismatch(middle, last),
        lambda rows, _, turn: (mismatch(*rows) > 1) & (turn < _BISECTIONS),
    )
    return ends[:, :2, mismatch(*ends) > 1].mean(axis=0)


def _mismatch(scene: Scene3D, a: Floats, b: Floats) -> Floats:
    """A measure that is above 1 where two close hits can't lie on one smooth patch."""
    (first, heading), (second, _) = scene.points(*a[:3]), scene.points(*b[:3])
    gap = np.maximum(*(np.abs(dot(second - first, seen[3:])) for seen in (a, b)))
    step = gap / (_STEP * scene.projection.footprint(np.minimum(a[2], b[2])))
    sides, alignment = np.sign(dot(a[3:], heading) * dot(b[3:], heading)), dot(a[3:], b[3:])
    crease = (1 - np.maximum(alignment, sides * alignment)) / _CREASE
    one_misses = np.isfinite(a[2]) != np.isfinite(b[2])
    return np.where(one_misses, np.inf, np.nan_to_num(np.maximum(step, crease)))
