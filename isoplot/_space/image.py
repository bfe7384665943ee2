"""Turning hits into pixels: one ray for each, and more where the picture has an edge."""

from collections.abc import Iterator

import numpy as np

from .._types import Array, Floats, Indices
from .bodies import TILE, Hits
from .paint import Painter, to_srgb
from .scene import THINNEST, Layers, Scene

_BAND = 2**20  # pixels handled at once, which bounds the memory
_EDGE_CONTRAST = 14  # of 255, in the second difference
_GOLDEN = (5**0.5 - 1) / 2


def bands(shape: tuple[int, ...]) -> Iterator[slice]:
    step = max(_BAND // shape[1] // TILE, 1) * TILE
    return (slice(top, min(top + step, shape[0])) for top in range(0, shape[0], step))


def painted(scene: Scene, paint: Painter, samples: int) -> Array:
    """The uint8 RGBA picture."""
    depth, normals, body = scene.picture
    image, offsets = np.zeros((*depth.shape, 4), np.uint8), _offsets(samples)
    # The user's own function may not be safe to call from several threads.
    in_turn = any(callable(style.color) or style.colormap for style in scene.styles)
    is_plain = all(
        s.alpha == 1 and not b.wires.segments.size
        for s, b in zip(scene.styles, scene.bodies, strict=True)
    )

    def paint_centres(part: slice) -> None:
        row, column = np.divmod(places[part], image.shape[1])
        u, v = column + 0.5, row + 0.5
        known = Hits(
            np.arange(len(u)), depth[row, column], np.ascontiguousarray(normals[row, column].T)
        )
        layers = Layers(known, body[row, column]) if is_plain else scene.cast(u, v, through=True)
        image[row, column] = _encoded(_composed(scene, paint, u, v, layers, is_plain))

    def paint_edges(part: slice) -> None:
        row, column = np.divmod(places[part], image.shape[1])
        u, v = (
            (x[:, None] + 0.5 + offset).ravel()
            for x, offset in zip((column, row), offsets, strict=True)
        )
        rgba = _composed(scene, paint, u, v, scene.cast(u, v, through=not is_plain), is_plain)
        image[row, column] = _encoded(rgba.reshape(4, -1, samples).mean(axis=-1))

    places = np.concatenate(
        [_in_tile_order(np.isfinite(depth[band]), band) for band in bands(depth.shape)]
    )
    scene.share(paint_centres, len(places), in_turn=in_turn)
    if samples > 1:
        places = np.concatenate(
            [_in_tile_order(_edges(image, band), band) for band in bands(depth.shape)]
        )
        scene.share(paint_edges, len(places), samples, in_turn)
    return image


def _composed(
    scene: Scene, paint: Painter, u: Floats, v: Floats, layers: Layers, is_plain: bool
) -> Floats:
    """Each ray's light and opacity, with the light weighted by the opacity."""
    rgba, ray = np.zeros((4, len(u)), np.float32), layers.hits.ray
    if is_plain or not len(ray):
        rgba[:3, ray], rgba[3, ray] = paint(u, v, layers) if len(ray) else 0, 1
        return rgba
    alpha = np.array([style.alpha for style in scene.styles])[layers.body]
    if layers.hits.t is not None:  # a very thin curve is drawn wider, and fainter
        faintness = np.array(
            [min((style.width or THINNEST) / THINNEST, 1) for style in scene.styles]
        )
        alpha = alpha * np.where(np.isnan(layers.hits.t), 1, faintness[layers.body])
    losses = np.log(np.maximum(1 - alpha, 1e-9))
    before = np.cumsum(losses) - losses
    weight = alpha * np.exp(before - before[np.searchsorted(ray, ray)])
    shows = np.flatnonzero(weight > 1e-3)
    light = paint(u, v, Layers(layers.hits.select(shows), layers.body[shows]))
    return np.array([np.bincount(ray[shows], x * weight[shows], len(u)) for x in (*light, 1)])


def _offsets(samples: int) -> Array:
    """Even points in a pixel, no two in the same row or column."""
    ranks = np.array(
        [np.arange(samples), np.argsort(np.argsort((np.arange(samples) + 0.5) * _GOLDEN % 1))]
    )
    return (ranks + 0.5) / samples - 0.5


def _encoded(rgba: Floats) -> Array:
    result = np.empty((rgba.shape[1], 4), np.uint8)
    result[:, :3] = (255 * to_srgb(np.minimum(rgba[:3] / np.maximum(rgba[3], 1e-6), 1)) + 0.5).T
    result[:, 3] = 255 * rgba[3] + 0.5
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


def _in_tile_order(chosen: Array, band: slice) -> Indices:
    """Flat indices of the chosen pixels. Neighbours march alike, so they are kept together."""
    row, column = np.nonzero(chosen)
    tile = row // TILE * chosen.shape[1] + column // TILE
    return ((row + band.start) * chosen.shape[1] + column)[np.argsort(tile, kind="stable")]
