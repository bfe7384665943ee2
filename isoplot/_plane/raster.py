"""From pieces to pixels. Only the pixels near a piece are touched."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

import numpy as np

from .._arrays import chunks, in_bulk
from .._search.cells import Cells
from .._search.segments import cropped, distances_to, shortened
from .._types import Array, Indices, Segments
from .regions import Area
from .scene import Scene
from .stroke import SOFTNESS, coverage, reach_of, smoothstep

Size = tuple[int, ...]

_SHORTEST = 4.0  # px; segments are cut to twice the reach, which visits the fewest pixels, or this
_SIZES, _PER_SIZE = 4, 1000  # of square, about; and the segments that repay the calls for one
_BATCH = 80_000  # pairs of a pixel and a segment; this many stay in the processor's cache
_SEGMENTS = 500_000  # at once, which bounds the memory
_CLEARED_ASIDE = range(10**6, 10**7)  # pixels; in more, blank parts are better never touched
_TREE_COST = 150  # of such pairs, for one look-up in a k-d tree


@in_bulk()
def stroke_into(image: Array, segments: Segments, width: float) -> None:
    """Raise the coverage in `image` to that of a stroke."""
    for index, distance in nearby_pixels(segments, image.shape[::-1], reach_of(width)):
        np.maximum.at(image.reshape(-1), index, coverage(distance, width))


@in_bulk()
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


def blank(size: Size) -> Callable[[], Array]:
    """Begin to clear an image; the result waits for it.

    A large one takes as long as a simple search does, so that is left to another core.
    """
    if size[0] * size[1] not in _CLEARED_ASIDE:
        return partial(np.zeros, size[::-1], np.float32)
    return _helper(os.getpid()).submit(np.full, size[::-1], 0, np.float32).result


@lru_cache(maxsize=1)
def _helper(process: int) -> ThreadPoolExecutor:
    """A forked process needs its own."""
    return ThreadPoolExecutor(1)


def filled(scene: Scene, image: Array | None = None) -> Array:
    """The coverage of a scene's region, and of the areas over which its equations hold."""
    image = np.zeros(scene.view.size[::-1], np.float32) if image is None else image
    if scene.area:
        _area_into(image, scene.area)
    fill_into(image, scene.solids, 1)
    return image


@in_bulk()
def _area_into(image: Array, area: Area) -> None:
    image[...] = area.inside
    flat = image.reshape(-1)
    # A pixel's coverage only ever moves toward 1/2, so it keeps showing which side it is on.
    for index, distance in nearby_pixels(area.edge, image.shape[::-1], SOFTNESS / 2):
        inside, depth = flat[index] > 0.5, np.maximum(distance, 1e-6)
        np.minimum.at(flat, index[inside], smoothstep(depth[inside]))
        np.maximum.at(flat, index[~inside], smoothstep(-depth[~inside]))


def nearby_pixels(segments: Segments, size: Size, reach: float) -> Iterator[tuple[Array, Array]]:
    """Batches of flat pixel indices, each with its distance to a segment within `reach`."""
    for part in chunks(segments.shape[-1], _SEGMENTS):
        yield from _near(segments[..., part], size, reach)


def _near(segments: Segments, size: Size, reach: float) -> Iterator[tuple[Array, Array]]:
    if max(segments.max(), -segments.min()) > 2 * max(size) + reach:
        segments = cropped(segments, size, reach)
    longest = max(2 * reach, _SHORTEST)
    pieces = shortened(segments, longest)
    moves = np.abs(pieces[1] - pieces[0]).max(axis=0)
    sides = (moves + 2 * reach).astype(int) + 1
    step = int(longest / min(len(sides) / _PER_SIZE, _SIZES)) or 1 if len(sides) else 1
    sides += (sides.max(initial=0) - sides) % step
    looks, pairs = size[0] * size[1] + 2 * moves.sum(), np.minimum(sides, max(size)) ** 2.0
    if pairs.sum() > _TREE_COST * looks + 1e6 or pairs.max(initial=0) > 1e6:
        yield from _by_tree(cropped(segments, size, reach), size, reach)
        return
    table = _squares_around(pieces, sides, size, reach)
    batch = min(int(pairs.sum()) // 12 + _BATCH // 5, _BATCH)  # fresh memory is slow to touch
    for side in np.flatnonzero(np.bincount(sides)).tolist():
        alike, shape = table.compress(sides == side, axis=1), [min(side, most) for most in size]
        for part in chunks(alike.shape[1], batch // side**2 + 1):
            yield _in_squares(alike[:, part], shape, size[0], reach)


def _squares_around(segments: Segments, sides: Indices, size: Size, reach: float) -> Array:
    """A square of pixels around each segment, moved into the picture if it would jut out.

    The rows are its first column and row; where that pixel lies, along the segment and across it,
    from the middle; the segment's direction; and half its length.
    """
    corner = np.ceil(np.minimum(*segments) - (reach + 0.5))
    corner = np.maximum(np.minimum(corner, np.reshape(size, (2, 1)) - sides), 0)
    u, v = (corner - segments[0]).astype(np.float32)
    du, dv = (segments[1] - segments[0]).astype(np.float32)
    du += 1e-15  # a dot needs a direction too
    u, v, span = u + (1 - du) / 2, v + (1 - dv) / 2, np.sqrt(du * du + dv * dv)
    du, dv = du / span, dv / span
    return np.array([*corner, u * du + v * dv, u * dv - v * du, du, dv, span / 2], np.float32)


def _in_squares(table: Array, shape: list[int], width: int, reach: float) -> tuple[Array, Array]:
    (column, row), (beyond, aside, du, dv, half) = table[:2].astype(np.intp), table[2:]
    right, down = np.arange(shape[0])[:, None], np.arange(shape[1])[:, None, None]
    index = row * width + column + (down * width + right)
    right, down = right.astype(np.float32), down.astype(np.float32)
    beyond, aside = beyond + right * du + down * dv, aside + right * dv - down * du
    np.maximum(np.abs(beyond, out=beyond), half, out=beyond)
    beyond -= half
    squared = np.add(np.square(beyond, out=beyond), np.square(aside, out=aside), out=aside)
    near = np.flatnonzero(squared <= reach * reach)
    return index.take(near), np.sqrt(squared.take(near))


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
