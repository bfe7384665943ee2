"""Turning hits into pixels: one ray for each, and more where the picture has an edge."""

from collections.abc import Iterator

import numpy as np

from .._types import Array
from .march import TILE, Hits, Marcher
from .paint import Painter, to_srgb

_BAND = 2**20  # pixels handled at once, which bounds the memory
_EDGE_CONTRAST = 14  # of 255, in the second difference
_GOLDEN = (5**0.5 - 1) / 2


class Pixels:
    """The hit of each pixel's central ray."""

    def __init__(self, marcher: Marcher) -> None:
        self.marcher = marcher
        self.depth, self.normals = marcher.picture()
        self.depth.flags.writeable = self.normals.flags.writeable = False  # shading reads them

    def hits(self, row: Array, column: Array) -> Hits:
        depth = self.depth[row, column] / self.marcher.scene.radius
        normal = np.ascontiguousarray(np.moveaxis(self.normals[row, column], -1, 0))
        return Hits(*self.marcher.position(row, column), depth, normal)

    def bands(self) -> Iterator[slice]:
        rows, columns = self.depth.shape
        step = max(_BAND // columns // TILE, 1) * TILE
        return (slice(top, min(top + step, rows)) for top in range(0, rows, step))


def painted(pixels: Pixels, paint: Painter, samples: int, *, in_turn: bool) -> Array:
    """The uint8 RGBA picture. `in_turn` keeps `paint` on the calling thread."""
    image = np.zeros((*pixels.depth.shape, 4), np.uint8)
    engine, offsets = pixels.marcher.engine, _offsets(samples)

    def paint_centres(places: Array) -> None:
        row, column = np.divmod(places, image.shape[1])
        image[row, column] = _encoded(paint(pixels.hits(row, column)), 1.0)

    def paint_edges(places: Array) -> None:
        row, column = np.divmod(places, image.shape[1])
        u, v = pixels.marcher.position(row[:, None], column[:, None])
        hits = pixels.marcher.cast((u + offsets[0]).ravel(), (v + offsets[1]).ravel())
        image[row, column] = _averaged(hits, paint, samples)

    seen = [_in_tile_order(np.isfinite(pixels.depth[band]), band) for band in pixels.bands()]
    engine.share(paint_centres, np.concatenate(seen), in_turn=in_turn)
    if samples > 1:
        edges = [_in_tile_order(_edges(image, band), band) for band in pixels.bands()]
        engine.share(paint_edges, np.concatenate(edges), rays_each=samples, in_turn=in_turn)
    return image


def _offsets(samples: int) -> Array:
    """Even points in a pixel, no two in the same row or column."""
    ranks = np.array(
        [np.arange(samples), np.argsort(np.argsort((np.arange(samples) + 0.5) * _GOLDEN % 1))]
    )
    return (ranks + 0.5) / samples - 0.5


def _averaged(hits: Hits, paint: Painter, samples: int) -> Array:
    met = np.isfinite(hits.depth)
    light = np.zeros((3, len(met)), np.float32)
    if met.any():
        light[:, met] = paint(hits.select(np.flatnonzero(met)))
    count = met.reshape(-1, samples).sum(axis=-1)
    total = light.reshape(3, -1, samples).sum(axis=-1)
    return _encoded(total / np.maximum(count, 1), count / samples)


def _encoded(light: Array, alpha: Array) -> Array:
    result = np.empty((light.shape[1], 4), np.uint8)
    result[:, :3] = (255 * to_srgb(light) + 0.5).T
    result[:, 3] = 255 * alpha + 0.5
    return result


def _edges(image: Array, band: slice) -> Array:
    """The pixels of a band at which the colour or alpha turns sharply."""
    rows = np.clip(np.arange(band.start - 1, band.stop + 1), 0, len(image) - 1)
    block = np.pad(image[rows], ((0, 0), (1, 1), (0, 0)), "edge").astype(np.int16)
    twice = 2 * block[1:-1, 1:-1]
    across = np.abs(block[1:-1, :-2] + block[1:-1, 2:] - twice)
    down = np.abs(block[:-2, 1:-1] + block[2:, 1:-1] - twice)
    sharp = np.maximum(across, down) > _EDGE_CONTRAST
    return sharp.view(np.uint32)[..., 0] != 0


def _in_tile_order(chosen: Array, band: slice) -> Array:
    """Flat indices of the chosen pixels. Neighbours march alike, so they are kept together."""
    row, column = np.nonzero(chosen)
    tile = row // TILE * chosen.shape[1] + column // TILE
    return ((row + band.start) * chosen.shape[1] + column)[np.argsort(tile, kind="stable")]
