"""Turning hits into pixels: one ray for each, and a bisection between two that an edge parts."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._search.bisection import bisections
from ..._util.arguments import integer, number, positive
from ..._util.arrays import along, dot, quietly
from ..._util.color import premultiplied, straight, to_bytes, to_linear, to_srgb
from ..._util.types import Array, Floats, Indices, Mask
from ..raymarch.ray_caster import ALL_THE_WAY, Hits, Query
from ..scene import FAINTEST, THINNEST, Layers, Scene3D, enlarged, strips
from .outline import draw_outline
from .paint import Lighting, Painter, painter

# The light and opacity of the rays at some positions, with the light weighted by the opacity.
Look = Callable[[Floats, Floats, Floats], Floats]

_MOST_SAMPLES = 256
_TRIAL_RAYS = 2000
_WIDEST_OUTLINE = 256
_EDGE_CONTRAST = 14  # of 255, in the first and the second difference
_UNSEEN = 10 / 255  # an edge's contrast times the doubt in its place, in px
_THICKNESS = 8  # px behind a face, within which a side that is seen edge-on still counts
_DECODED = to_linear(np.arange(256, dtype=np.float32) / 255)


def shaded(
    scene: Scene3D, lighting: Lighting, outline: Any = 0.0, samples: Any = 16
) -> NDArray[np.uint8]:
    samples = integer("samples", samples, most=_MOST_SAMPLES)
    if number("outline", outline) != 0:
        outline = positive("outline", outline, most=_WIDEST_OUTLINE)
    with quietly():
        image = _painted(scene, painter(scene, lighting), samples)
        if outline:
            draw_outline(image, scene, outline)
    return image


def _painted(scene: Scene3D, paint: Painter, samples: int) -> Array:
    """The uint8 RGBA picture, with each edge placed to within 1 / `samples` px."""
    depth, normals, model = scene.picture
    image = np.zeros((*depth.shape, 4), np.uint8)
    # The user's own function may not be safe to call from several threads.
    in_turn = any(callable(style.color) or style.colormap for style in scene.styles)
    is_plain = all(style.alpha == 1 for style in scene.styles) and not scene.has_curves

    def look(u: Floats, v: Floats, window: Floats = ALL_THE_WAY) -> Floats:
        layers = scene.cast(u, v, Query(window, is_rough=True), every=not is_plain)
        return _composed(scene, paint, u, v, layers, is_plain)

    def paint_centres(places: Indices, part: slice) -> None:
        place = places[part]
        v, u = np.add(np.divmod(place, image.shape[1]), block / 2)
        if is_plain:
            normal = np.ascontiguousarray(normals.reshape(-1, 3).take(place, axis=0).T)
            layers = Layers(Hits(np.arange(len(u)), depth.take(place), normal), model.take(place))
        rgba = _composed(scene, paint, u, v, layers, True) if is_plain else look(u, v)
        image.reshape(-1, 4)[place] = _encoded(rgba)

    depth, normals, model = map(np.ascontiguousarray, (depth, normals, model))
    block, load = scene.block, 1 if is_plain else _load_of_a_ray(scene)
    for strip in strips(depth.shape):
        rows, columns = np.nonzero(depth[strip][::block, ::block] < np.inf)
        places = (rows * block + strip.start) * depth.shape[1] + columns * block
        scene.share(partial(paint_centres, places), len(places), load, in_turn)
    if samples > 1 and block == 1:
        _smooth(image, scene, look, math.ceil(math.log2(samples)), load, in_turn, is_plain)
    return enlarged(image, block)[: depth.shape[0], : depth.shape[1]]


def _load_of_a_ray(scene: Scene3D) -> int:
    """How many plain rays hold as much memory as one that passes through its layers."""
    depth = scene.picture.depth
    step = math.isqrt(depth.size // _TRIAL_RAYS) + 1
    v, u = np.add(np.multiply(np.nonzero(depth[::step, ::step] < np.inf), step), 0.5)
    layers = scene.cast(u, v, Query(normals=False, is_rough=True), every=True)
    return len(layers.model) // (2 * len(u) + 1) + 1


def _smooth(
    image: Array,
    scene: Scene3D,
    look: Look,
    halvings: int,
    load: int,
    in_turn: bool,
    is_plain: bool,
) -> None:
    """Give each pixel at an edge the mean colour along its row or its column, whichever crosses."""
    pixels, width = image.reshape(-1, 4), image.shape[1]
    first, step = np.hstack([_edges(image, strip) for strip in strips(image.shape)])
    pairs = np.array([first, first + step])

    def across(part: slice) -> Floats:
        ends = np.array(np.divmod(pairs[:, part], width)[::-1]) + 0.5
        colors = np.array([_decoded(pixels[end]) for end in pairs[:, part]])
        window, behind = _window(scene, ends, is_plain), colors[0] * 0
        if is_plain:
            depths = scene.picture.depth[tuple(ends[::-1].astype(np.intp))]
            behind = np.where(depths[0] > depths[1], *colors)

        def seen(points: Floats, pair: Indices) -> Floats:
            rgba = look(points[0], points[1], window[:, pair])
            return np.where(rgba[3] > 0, rgba, behind[:, pair])

        return _halves(seen, ends.swapaxes(0, 1), colors, halvings) - colors / 2

    if not len(first):
        return
    gains = np.concatenate(scene.share(across, len(first), 2 * load, in_turn), axis=-1)
    places, pixel = np.unique(pairs, return_inverse=True)
    line = (2 * pixel.reshape(2, -1) + (step > 1)).ravel()
    changes = np.array(
        [np.bincount(line, gains[:, k].ravel(), 2 * len(places)) for k in range(4)], np.float32
    )
    by_row, by_column = changes[:, ::2], changes[:, 1::2]
    change = np.where(np.abs(by_row).sum(0) > np.abs(by_column).sum(0), by_row, by_column)
    pixels[places] = _encoded(np.clip(_decoded(pixels[places]) + change, 0, 1))


def _window(scene: Scene3D, ends: Floats, is_plain: bool) -> Floats:
    """The depths between which a ray between two pixels can meet the nearer one's surface."""
    if not is_plain:
        return np.tile([[0], [np.inf]], ends.shape[-1])
    depth, normals, _ = scene.picture
    column, row = ends.astype(np.intp)
    is_first = depth[row[0], column[0]] < depth[row[1], column[1]]
    column, row = np.where(is_first, *column), np.where(is_first, *row)
    near, heading = depth[row, column], scene.projection.rays(column + 0.5, row + 0.5)[1]
    slant = 1 / np.maximum(np.abs(dot(normals[row, column].T, heading)), 0.02)
    return near + scene.projection.footprint(near) * [-2 - slant, _THICKNESS + 2 * slant]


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
    """About as the eye sees it."""
    return np.abs(np.sqrt(a) - np.sqrt(b)).max(axis=0)


def _composed(
    scene: Scene3D, paint: Painter, u: Floats, v: Floats, layers: Layers, is_plain: bool
) -> Floats:
    """Each ray's light and opacity, with the light weighted by the opacity."""
    rgba, ray = np.zeros((4, len(u)), np.float32), layers.hits.ray
    if is_plain or not len(ray):
        rgba[:3, ray], rgba[3, ray] = paint(u, v, layers) if len(ray) else 0, 1
        return rgba
    alpha = np.array([style.alpha for style in scene.styles])[layers.model]
    if layers.hits.t is not None:  # a very thin curve is drawn wider, and fainter
        widths = np.array([style.width or THINNEST for style in scene.styles])[layers.model]
        alpha = alpha * np.where(np.isnan(layers.hits.t), 1, np.minimum(widths / THINNEST, 1))
    losses = np.log(np.maximum(1 - alpha, 1e-9))
    before = np.cumsum(losses) - losses
    unhidden = np.exp(before - before[np.searchsorted(ray, ray)])
    weight, shows = alpha * unhidden, np.flatnonzero(unhidden > FAINTEST)
    light = paint(u, v, Layers(layers.hits.select(shows), layers.model[shows]))
    return np.array([np.bincount(ray[shows], x * weight[shows], len(u)) for x in (*light, 1)])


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
    for step, differs in (
        (1, np.diff(words[strip], append=words[strip, -1:]) != 0),
        (width, rows[1:] != rows[:-1]),
    ):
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
