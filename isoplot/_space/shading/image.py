"""Turning hits into pixels: one ray for each, and a bisection between two that an edge parts."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._search.bisection import bisections
from ..._util.arguments import integer, number, positive, rgb
from ..._util.arrays import along, dot, quietly
from ..._util.color import premultiplied, straight, to_bytes, to_linear, to_srgb
from ..._util.types import Array, Floats, Indices, Mask
from ..raymarch.ray_caster import ALL_THE_WAY, Hits, Query
from ..scene import FAINTEST, THINNEST, Scene3D, enlarged, strips
from .layers import Layers
from .outline import draw_outline
from .paint import Lighting, Painter, painter

_MOST_SAMPLES = 256  # a byte can't show an edge's place more closely
_TRIAL_RAYS = 2000  # enough for the mean number of layers
_WIDEST_OUTLINE = 256  # px; the work grows with the width
_EDGE_CONTRAST = 14  # of 255, in the first and the second difference
_UNSEEN = 10 / 255  # an edge's contrast times the error in its place, in px
_THICKNESS = 8  # px behind a face, within which a side that is seen edge-on still counts
_DECODED = to_linear(np.arange(256, dtype=np.float32) / 255)


def shaded(
    scene: Scene3D,
    lighting: Lighting,
    outline: float = 0.0,
    samples: int = 16,
    layers: Layers | None = None,
) -> NDArray[np.uint8]:
    """The picture of a scene. What each pixel's central ray meets is added to any `layers`."""
    samples = integer("samples", samples, most=_MOST_SAMPLES)
    if number("outline", outline) != 0:
        outline = positive("outline", outline, most=_WIDEST_OUTLINE)
    with quietly():
        image = _Shader(scene, painter(scene, lighting), layers).image(samples)
        if outline:
            draw_outline(image, scene, outline)
    return image


def on_background(image: Array, color: Any) -> NDArray[np.uint8]:
    """A picture laid over a matplotlib colour."""
    from matplotlib.colors import to_rgba
    from PIL import Image

    rgba = to_bytes(np.array([*rgb(color), to_rgba(color)[3]])).tolist()
    below = Image.new("RGBA", image.shape[1::-1], tuple(rgba))
    return np.array(Image.alpha_composite(below, Image.fromarray(image)))


class _Shader:
    """Makes the sRGB picture of a scene. Until then, colours are premultiplied linear RGBA."""

    def __init__(self, scene: Scene3D, paint: Painter, layers: Layers | None) -> None:
        self._scene, self._paint, self._layers = scene, paint, layers
        self._depth, self._normals, self._model = map(np.ascontiguousarray, scene.picture)
        self._image = np.zeros((*self._depth.shape, 4), np.uint8)
        self._pixels, self._width = self._image.reshape(-1, 4), self._depth.shape[1]
        self._load = 1 if scene.is_plain else self._load_of_a_ray()
        # The user's own function may not be safe to call from several threads.
        in_turn = any(callable(style.color) or style.colormap for style in scene.styles)
        self._share = partial(scene.share, in_turn=in_turn)

    def image(self, samples: int) -> NDArray[np.uint8]:
        """The picture, with each edge placed to within 1 / `samples` px."""
        block = self._scene.block
        for strip in strips(self._depth.shape):
            rows, columns = np.nonzero(self._depth[strip][::block, ::block] < np.inf)
            places = (rows * block + strip.start) * self._width + columns * block
            self._share(partial(self._paint_centres, places), len(places), self._load)
        if samples > 1 and block == 1:
            self._smooth(math.ceil(math.log2(samples)))
        return enlarged(self._image, block)[: len(self._depth), : self._width]

    def _load_of_a_ray(self) -> int:
        """How many plain rays hold as much memory as one that passes through its layers."""
        step = math.isqrt(self._depth.size // _TRIAL_RAYS) + 1
        v, u = np.add(np.multiply(np.nonzero(self._depth[::step, ::step] < np.inf), step), 0.5)
        hits = self._scene.cast(u, v, Query(normals=False, is_rough=True), every=True)
        return len(hits.model) // (2 * len(u) + 1) + 1

    def _paint_centres(self, places: Indices, part: slice) -> None:
        place = places[part]
        v, u = np.add(np.divmod(place, self._width), self._scene.block / 2)
        if self._scene.is_plain:
            normal = np.ascontiguousarray(self._normals.reshape(-1, 3).take(place, axis=0).T)
            depth, model = self._depth.take(place), self._model.take(place)
            hits = Hits(np.arange(len(u)), depth, normal, model=model)
        else:
            hits = self._scene.cast(u, v, Query(is_rough=True), every=True)
        hits, light = self._shown(u, v, hits)
        self._pixels[place] = _encoded(self._summed(hits.ray, light, len(u)))
        if self._layers:
            self._layers.add(u[hits.ray], v[hits.ray], hits, light)

    def _look(self, u: Floats, v: Floats, window: Floats) -> Floats:
        hits = self._scene.cast(u, v, Query(window, is_rough=True), not self._scene.is_plain)
        hits, light = self._shown(u, v, hits)
        return self._summed(hits.ray, light, len(u))

    def _summed(self, ray: Indices, light: Floats, count: int) -> Floats:
        """The colour of each of `count` rays, from what its hits give."""
        if not self._scene.is_plain:
            return np.array([np.bincount(ray, channel, count) for channel in light], float)
        rgba = np.zeros((4, count), np.float32)
        rgba[:, ray] = light
        return rgba

    def _shown(self, u: Floats, v: Floats, hits: Hits) -> tuple[Hits, Floats]:
        """The hits that show, and the colour that each gives through those in front of it."""
        ray, styles = hits.ray, self._scene.styles
        if self._scene.is_plain or not len(ray):
            light = np.ones((4, len(ray)), np.float32)
            light[:3] = self._paint(u, v, hits) if len(ray) else 0
            return hits, light
        alpha = np.array([style.alpha for style in styles])[hits.model]
        if hits.t is not None:  # a very thin curve is drawn wider, and fainter
            widths = np.array([style.width or THINNEST for style in styles])[hits.model]
            alpha = alpha * np.where(np.isnan(hits.t), 1, np.minimum(widths / THINNEST, 1))
        losses = np.log(np.maximum(1 - alpha, 1e-9))
        before = np.cumsum(losses) - losses
        unhidden = np.exp(before - before[np.searchsorted(ray, ray)])
        shows = np.flatnonzero(unhidden > FAINTEST)
        hits, weight = hits.select(shows), (alpha * unhidden)[shows]
        return hits, np.vstack([self._paint(u, v, hits) * weight, weight])

    def _smooth(self, halvings: int) -> None:
        """Give each pixel at an edge the mean colour along whichever of row and column crosses."""
        first, step = np.hstack([_edges(self._image, s) for s in strips(self._depth.shape)])
        if not len(first):
            return
        pairs = np.array([first, first + step])
        gains = self._share(partial(self._gains, pairs, halvings), len(first), 2 * self._load)
        places, pixel = np.unique(pairs, return_inverse=True)
        line = (2 * pixel.reshape(2, -1) + (step > 1)).ravel()
        channels = np.concatenate(gains, axis=-1).swapaxes(0, 1)
        changes = np.array([np.bincount(line, x.ravel(), 2 * len(places)) for x in channels], "f4")
        by_row, by_column = changes[:, ::2], changes[:, 1::2]
        change = np.where(np.abs(by_row).sum(0) > np.abs(by_column).sum(0), by_row, by_column)
        self._pixels[places] = _encoded(np.clip(_decoded(self._pixels[places]) + change, 0, 1))

    def _gains(self, pairs: Indices, halvings: int, part: slice) -> Floats:
        """What each of two neighbours gains from the colours on its half of the way between."""
        pairs = pairs[:, part]
        ends = np.array(np.divmod(pairs, self._width)[::-1]) + 0.5
        colors = np.array([_decoded(self._pixels[end]) for end in pairs])
        window, behind = np.tile(ALL_THE_WAY, pairs.shape[1]), colors[0] * 0
        if self._scene.is_plain:
            first, second = self._depth.take(pairs)
            window = self._window(np.where(first < second, pairs[0], pairs[1]))
            behind = np.where(first > second, *colors)

        def seen(points: Floats, pair: Indices) -> Floats:
            rgba = self._look(points[0], points[1], window[:, pair])
            return np.where(rgba[3] > 0, rgba, behind[:, pair])

        return _halves(seen, ends.swapaxes(0, 1), colors, halvings) - colors / 2

    def _window(self, places: Indices) -> Floats:
        """The depths between which a ray beside each pixel can meet that pixel's surface."""
        (row, column), projection = np.divmod(places, self._width), self._scene.projection
        near, heading = self._depth[row, column], projection.rays(column + 0.5, row + 0.5)[1]
        slant = 1 / np.maximum(np.abs(dot(self._normals[row, column].T, heading)), 0.02)
        return near + projection.footprint(near) * [-2 - slant, _THICKNESS + 2 * slant]


def _halves(
    look: Callable[[Floats, Indices], Floats], ends: Floats, colors: Floats, halvings: int
) -> Floats:
    """The integral of the colour over each half of segments, with `colors` at their `ends`."""

    def seen(rows: Floats, index: Indices) -> Floats:
        return np.vstack([rows[:1], look(along(ends[..., index], rows[0]), index)])

    def is_later(first: Floats, middle: Floats, last: Floats) -> Mask:
        return _contrast(first[1:], middle[1:]) < _contrast(middle[1:], last[1:])

    def goes_on(rows: Floats, _: Indices, turn: int) -> Mask:
        return (turn == 0) | (turn < halvings) & (_contrast(*rows[:, 1:]) / 2**turn >= _UNSEEN)

    def add(index: Indices, rows: Floats) -> None:
        (start, end), mean = rows[:, 0], rows[:, 1:].mean(axis=0)
        totals[(start >= 0.5) * 1, :, index] += ((end - start) * mean).T

    totals = np.zeros_like(colors)
    brackets = np.hstack([np.indices(colors[:, :1].shape, np.float32)[0], colors])
    for index, calm in bisections(brackets, seen, is_later, goes_on):
        add(index, calm)
    add(np.arange(ends.shape[-1]), brackets)
    return totals


def _contrast(a: Floats, b: Floats) -> Floats:
    """The difference between two colours, about as the eye sees it."""
    return np.abs(np.sqrt(a) - np.sqrt(b)).max(axis=0)


def _encoded(rgba: Floats) -> Array:
    """Premultiplied linear light as sRGB pixels."""
    rgba = straight(rgba)
    rgba[:3] = to_srgb(rgba[:3])
    return to_bytes(rgba)


def _decoded(pixels: Array) -> Floats:
    return premultiplied(np.vstack([_DECODED[pixels[:, :3].T], pixels[:, 3] / np.float32(255)]))


def _edges(image: Array, strip: slice) -> Indices:
    """Neighbours between which the colour jumps: one's flat index, and the step to the other."""
    width = image.shape[1]
    pixels, words = image.reshape(-1, 4), image.view(np.uint32)[..., 0]
    rows, found = words[strip.start : strip.stop + 1], []
    across = np.diff(words[strip], append=words[strip, -1:]) != 0
    for step, differs in ((1, across), (width, rows[1:] != rows[:-1])):
        first = np.flatnonzero(differs) + strip.start * width
        difference = pixels.take(first + step, axis=0).astype(np.int16) - pixels.take(first, axis=0)
        is_large = _exceeds(difference)
        first, difference = first[is_large], difference[is_large]
        around = pixels.take(first + step * np.arange(-1, 3)[:, None], axis=0, mode="clip")
        before, _, after = np.diff(around.astype(np.int16), axis=0)
        first = first[_exceeds(difference - before) | _exceeds(difference - after)]
        found.append(np.array([first, np.full_like(first, step)]))
    return np.hstack(found)


def _exceeds(change: Array) -> Array:
    return (np.abs(change) > _EDGE_CONTRAST).view(np.uint32)[:, 0] != 0
