"""From segments and regions to the coverage of pixels. Only those near an edge take work."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..._search.cells import Cells
from ..._util.arrays import quietly
from ..._util.types import Array, Segments
from ..curves.polylines import simplified
from ..regions.area import INSIDE
from ..scene import Scene2D
from .footprints import Pairs, nearby_pixels
from .smoothstep import SOFTNESS, coverage, reach_of, smoothstep


def stroke(segments: Segments, size: tuple[int, ...], width: float) -> Iterator[Pairs]:
    """A stroke's pixels and their coverage, in batches. Of a pixel's several, the most counts."""
    for index, distance in nearby_pixels(segments, size, reach_of(width)):
        yield index, coverage(distance, width)


@quietly()
def stroke_into(image: Array, segments: Segments, width: float) -> None:
    """Raise the coverage in `image` to that of a stroke."""
    for index, amount in stroke(segments, image.shape[::-1], width):
        np.maximum.at(image.reshape(-1), index, amount)


@quietly()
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


@quietly()
def filled(scene: Scene2D) -> Array:
    """The coverage of a scene's region, and of the areas over which its equations hold."""
    image = np.zeros(scene.view.size[::-1], np.float32)
    if scene.area:
        image[...] = scene.area.inside
        flat = image.reshape(-1)
        # A pixel's coverage only ever moves toward 1/2, so it keeps showing which side it is on.
        for index, distance in nearby_pixels(scene.area.edge, scene.view.size, SOFTNESS / 2):
            inside, depth = flat[index] > 0.5, np.maximum(distance, 1e-6)
            np.minimum.at(flat, index[inside], smoothstep(depth[inside]))
            np.maximum.at(flat, index[~inside], smoothstep(-depth[~inside]))
    fill_into(image, scene.solids, 1)
    return image


def rings_of(scene: Scene2D) -> list[Array]:
    """The closed outlines, in the view's pixels, of a region and of where equations hold."""
    if scene.solids:
        return half_covered(filled(scene))
    return scene.area.partition.rings.get(INSIDE, []) if scene.area else []


def half_covered(image: Array) -> list[Array]:
    """Closed outlines of where coverage passes 1/2. Holes run the other way round."""
    from contourpy import contour_generator

    padded = np.pad(np.pad(image, 2, mode="edge"), 1)
    lines = contour_generator(z=padded, line_type="Separate").lines(0.5)
    return simplified([np.asarray(line) - 2.5 for line in lines])
