"""From pieces to pixels. Only the pixels near a piece are touched."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

import numpy as np

from .._arrays import in_bulk
from .._search.cells import Cells
from .._types import Array, Segments
from .footprints import Size, nearby_pixels
from .regions import Area
from .scene import Scene
from .stroke import SOFTNESS, coverage, reach_of, smoothstep

_CLEARED_ASIDE = range(10**6, 10**7)  # pixels; in more, blank parts are better never touched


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
