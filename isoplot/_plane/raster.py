"""From pieces to pixels. Only the pixels near a piece are touched."""

from collections.abc import Iterable, Iterator

import numpy as np

from .._arrays import ranks, weighed_chunks
from .._search.cells import Cells
from .._search.segments import cropped, distances_to, shortened
from .._types import Array, Segments
from .regions import Area
from .scene import Scene
from .stroke import SOFTNESS, coverage, reach_of, smoothstep

Size = tuple[int, ...]

_BATCH = 32_000  # pairs of a pixel and a segment; this many stay in the processor's cache
_TREE_COST = 150  # of such pairs, for one look-up in a k-d tree


def stroke_into(image: Array, segments: Segments, width: float) -> None:
    """Raise the coverage in `image` to that of a stroke."""
    for index, distance in nearby_pixels(segments, image.shape[::-1], reach_of(width)):
        np.maximum.at(image.reshape(-1), index, coverage(distance, width))


def distance_into(image: Array, segments: Segments, reach: float) -> None:
    """Lower the distances in `image` to those of the segments within `reach`."""
    for index, distance in nearby_pixels(segments, image.shape[::-1], reach):
        np.minimum.at(image.reshape(-1), index, distance)


def fill_into(image: Array, solids: Iterable[Cells], value: float) -> None:
    """Set the pixels whose centres lie in solid cells."""
    height, width = image.shape
    for cells in solids:
        left, top = (np.ceil(x - 0.5).astype(int) for x in cells.corner)
        side = round(cells.size)
        if side >= 16:
            for row, column in zip(top.tolist(), left.tolist(), strict=True):
                rows, columns = (slice(max(k, 0), max(k + side, 0)) for k in (row, column))
                image[rows, columns] = value
            continue
        covered = (np.array([left, top]) + 0.5 < cells.corner + cells.size).all(axis=0)
        down, across = np.divmod(np.arange(max(side, 1) ** 2), max(side, 1))
        rows, columns = top[covered, None] + down, left[covered, None] + across
        seen = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        image[rows[seen], columns[seen]] = value


def filled(scene: Scene) -> Array:
    """The coverage of a scene's region, and of the areas over which its equations hold."""
    size = scene.view.size
    image = _area_coverage(scene.area, size) if scene.area else np.zeros(size[::-1], np.float32)
    fill_into(image, scene.solids, 1)
    return image


def _area_coverage(area: Area, size: Size) -> Array:
    image = area.inside.astype(np.float32, order="C")
    flat = image.reshape(-1)
    # A pixel's coverage only ever moves toward 1/2, so it keeps showing which side it is on.
    for index, distance in nearby_pixels(area.edge, size, SOFTNESS / 2):
        inside, depth = flat[index] > 0.5, np.maximum(distance, 1e-6)
        np.minimum.at(flat, index[inside], smoothstep(depth[inside]))
        np.maximum.at(flat, index[~inside], smoothstep(-depth[~inside]))
    return image


def nearby_pixels(segments: Segments, size: Size, reach: float) -> Iterator[tuple[Array, Array]]:
    """Batches of flat pixel indices, each with its distance to a segment within `reach`."""
    if not segments.size:
        return
    band = int(2 * reach * np.sqrt(2)) + 1
    moves = np.abs(segments[1] - segments[0]).max(axis=0)
    costs, looks = (moves + 2 * reach) * band, size[0] * size[1] + 2 * moves.sum()
    if costs.sum() > _TREE_COST * looks + 1e6 or band**2 > 60 * _BATCH:
        yield from _by_tree(cropped(segments, size, reach), size, reach)
        return
    for part in weighed_chunks(costs, _BATCH):
        yield _by_bands(segments[..., part], size, reach, band)


@np.errstate(all="ignore")
def _by_bands(segments: Segments, size: Size, reach: float, band: int) -> tuple[Array, Array]:
    """Walk along each segment's longer axis, a, and visit a band of pixels along the other, b."""
    change = np.abs(segments[1] - segments[0])
    steep = change[1] > change[0]
    (a0, b0), (a1, b1) = np.where(steep, segments[:, ::-1], segments) - 0.5
    a_size, b_size = np.where(steep, size[1], size[0]), np.where(steep, size[0], size[1])
    first = np.maximum(np.ceil(np.minimum(a0, a1) - reach), 0)
    last = np.minimum(np.floor(np.maximum(a0, a1) + reach), a_size - 1)
    source, place = ranks(np.maximum(last - first + 1, 0).astype(int))
    da, db = a1 - a0, b1 - b0
    slope, scale = np.where(da == 0, 0, db / da), 1 / np.maximum(da * da + db * db, 1e-18)
    from_a = (first - a0)[source] + place
    b = np.ceil(b0[source] + from_a * slope[source] - band / 2)
    steps = np.arange(band, dtype=np.float32)[:, None]
    from_a, from_b = from_a.astype(np.float32), (b - b0[source]).astype(np.float32) + steps
    da, db, scale = (x.astype(np.float32)[source] for x in (da, db, scale))
    share = from_b * (db * scale)
    share += from_a * da * scale
    np.minimum(np.maximum(share, 0, out=share), 1, out=share)
    from_b -= share * db
    squared = (from_a - share * da) ** 2 + from_b * from_b
    near = squared <= reach * reach
    if b.min(initial=0) < 0 or (np.maximum(b0, b1) + 2 * band > b_size).any():
        near &= (steps >= -b.astype(np.float32)) & (steps < (b_size[source] - b).astype(np.float32))
    a_stride, b_stride = np.where(steep, size[0], 1), np.where(steep, 1, size[0])[source]
    index = ((first * a_stride)[source] + place * a_stride[source] + b * b_stride).astype(np.int32)
    index = index + steps.astype(np.int32) * b_stride.astype(np.int32)
    kept = np.flatnonzero(near)
    return index.take(kept), np.sqrt(squared.take(kept))


def _by_tree(segments: Segments, size: Size, reach: float) -> Iterator[tuple[Array, Array]]:
    """Ask, for every pixel, which segments are nearest. This suits a long reach."""
    from scipy.spatial import KDTree

    segments = shortened(segments, 1.0)
    tree = KDTree(segments.mean(axis=0).T, compact_nodes=False, balanced_tree=False)
    for first in range(0, size[0] * size[1] if segments.size else 0, _BATCH):
        index = np.arange(first, min(first + _BATCH, size[0] * size[1]))
        centres = np.array(np.divmod(index, size[0]))[::-1] + 0.5
        nearest = tree.query(centres.T, k=2, distance_upper_bound=reach + 0.5)[1]
        pixel, rank = np.nonzero(nearest < tree.n)
        distance = distances_to(segments[..., nearest[pixel, rank]], centres[:, pixel])
        yield index[pixel[distance <= reach]], distance[distance <= reach].astype(np.float32)
