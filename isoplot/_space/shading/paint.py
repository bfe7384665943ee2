"""The colour of each hit: by light, by normal or by depth. Light is added up in linear RGB."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._read.jax.scope import user_scope
from ..._util.arguments import describe, direction, rgb
from ..._util.arrays import dot, quietly, unit
from ..._util.color import to_linear
from ..._util.types import AnyFunction, Array, Floats, Points
from ..raymarch.ray_caster import Hits
from ..raymarch.searched import SearchedModel
from ..scene import Scene3D, Style
from ..surfaces.models import DEFAULT_COLOR, or_default
from .light import Shade

# The colours of the hits of rays at some positions, with red, green and blue along the first axis.
Painter = Callable[[Floats, Floats, Hits], Floats]

# Directions are (forward, right, up) of the camera, so the lights turn with it.
_KEY = np.array([-0.55, -0.5, 0.72])
_FILL = np.array([-0.45, 0.88, -0.1])
_KEY_COLOR = np.array([[1.0], [0.95], [0.86]], np.float32) * 0.86
_FILL_COLOR = np.array([[0.19], [0.19], [0.22]], np.float32)
_SKY_COLOR = np.array([[0.25], [0.28], [0.33]], np.float32)
_GROUND_COLOR = np.array([[0.13], [0.115], [0.1]], np.float32)
_SHOULDER = 0.8  # brighter light is eased toward 1, so that a highlight has no flat top


class Lighting(NamedTuple):
    mode: str = "lit"
    light: ArrayLike | None = None
    shadows: bool = True
    occlusion: bool = True


def painter(scene: Scene3D, lighting: Lighting) -> Painter:
    mode = lighting.mode
    if not isinstance(mode, str) or mode not in ("lit", "normals", "depth"):
        raise ValueError(f"mode must be 'lit', 'normals' or 'depth', but got {describe(mode)}")
    if mode == "lit":
        return _Lit(scene, lighting)
    if mode == "normals":
        return lambda u, v, hits: to_linear(np.clip((hits.normal + 1) / 2, 0, 1))
    depth = scene.picture.depth
    nearest, farthest = depth.min(), depth.max(initial=0, where=np.isfinite(depth))

    def by_depth(u: Floats, v: Floats, hits: Hits) -> Floats:
        share = np.clip((hits.depth - nearest) / (farthest - nearest or 1), 0, 1)
        return np.tile(to_linear(0.95 - 0.85 * share), (3, 1))

    return by_depth


class _Lit:
    def __init__(self, scene: Scene3D, lighting: Lighting) -> None:
        self._scene, axes = scene, scene.projection.axes
        light = lighting.light
        key = _KEY @ axes if light is None else np.array(direction("light", light))
        key, fill = np.array(unit(key)), np.array(unit(_FILL @ axes))
        self._key, self._fill, self._up = (v.astype(np.float32) for v in (key, fill, axes[2]))
        self._colors = list(map(_colors, scene.models, scene.styles))
        self._shade, casts_shade = None, any(model.surfaces for model in scene.opaque)
        if casts_shade and (lighting.shadows or lighting.occlusion) and (seen := _seen(scene)).size:
            self._shade = Shade(scene, seen, key if lighting.shadows else None, lighting.occlusion)

    def __call__(self, u: Floats, v: Floats, hits: Hits) -> Floats:
        styles = self._scene.styles
        point, heading = self._scene.points(u[hits.ray], v[hits.ray], hits.depth)
        heading, normal = heading.astype(np.float32), hits.normal.astype(np.float32)
        is_back = dot(normal, heading) > 0
        normal *= 1 - 2 * is_back.astype(np.float32)
        lit, open_sky = self._shade.reaching(point, normal) if self._shade else (1, 1)
        direct = _KEY_COLOR * (np.maximum(dot(normal, self._key), 0) * lit)
        ambient = _GROUND_COLOR + (_SKY_COLOR - _GROUND_COLOR) * (dot(normal, self._up) + 1) / 2
        ambient += _FILL_COLOR * np.maximum(dot(normal, self._fill), 0)
        ambient *= open_sky**2
        light = direct + ambient
        shine = direct * _highlight(normal, heading, self._key) + ambient * _sheen(normal, heading)
        result = np.empty_like(light)
        for number, (colors, style) in enumerate(zip(self._colors, styles, strict=True)):
            own: Array = np.flatnonzero(hits.model == number) if len(styles) > 1 else np.s_[:]
            if not point[0, own].size:
                continue
            t = None if hits.t is None else hits.t[own]
            color = colors(point[:, own], t)
            if style.colormap:  # white light that only darkens a little leaves a map readable
                shaded = color * np.minimum(0.4 + 0.6 * light[:, own].mean(axis=0), 1)
            else:
                shaded = _eased(color * light[:, own] + shine[:, own])
            if style.backcolor is not None:
                back = _eased(_fixed(style.backcolor) * light[:, own] + shine[:, own])
                shaded = np.where(is_back[own], back, shaded)
            is_flat = t is not None and style.width is not None and ~np.isnan(t)  # like a line
            result[:, own] = np.where(is_flat, color, shaded)
        return result


def _seen(scene: Scene3D) -> Points:
    """Some of the points in the picture, and below them their normals."""
    depth, normals, _ = scene.picture
    step = max(min(depth.shape) // 150, 1)
    row, column = np.multiply(np.nonzero(depth[::step, ::step] < np.inf), step)
    points = scene.points(column + 0.5, row + 0.5, depth[row, column])[0]
    return np.vstack([points, normals[row, column].T])


def _highlight(normal: Array, heading: Array, key: Array) -> Array:
    alignment = np.fmax(dot(normal, unit(key[:, None] - heading)), 0.5)
    return 0.5 * alignment**90 + 0.06 * alignment**12


def _sheen(normal: Array, heading: Array) -> Array:
    """The light that is mirrored, of which any surface gives more at a glancing angle."""
    return 0.02 + 0.55 * (1 + dot(normal, heading)) ** 4


def _eased(light: Array) -> Array:
    room = 1 - _SHOULDER
    return np.minimum(light, _SHOULDER) + room * np.tanh(np.maximum(light - _SHOULDER, 0) / room)


def _colors(searched: SearchedModel, style: Style) -> Callable[[Points, Floats | None], Floats]:
    model, color, colormap = searched.model, style.color, style.colormap
    if style.backcolor is not None:
        _fixed(style.backcolor)  # which raises for a bad one, even if nothing is hit
    if colormap and model.formula.is_parametric:
        return lambda _, t: to_linear(colormap(t).T[:3])
    if colormap:
        return lambda point, _: to_linear(colormap(*model.to_data(point)).T[:3])
    if callable(color):
        return lambda point, _: to_linear(or_default(_called(color, model.to_data(point))))
    if color is None and (own := searched.colors()):
        return lambda point, _: to_linear(or_default(own(point)))
    fixed = to_linear(DEFAULT_COLOR)[:, None] if color is None else _fixed(color)
    return lambda *_: fixed


def _fixed(color: object) -> Floats:
    return to_linear(np.array(rgb(color), np.float32))[:, None]


def _called(color: AnyFunction, point: list[Array]) -> Array:
    count = len(point[0])
    with user_scope(), quietly():
        result = color(*point)
    if isinstance(result, tuple | list):
        result = np.stack(np.broadcast_arrays(*result, point[0])[:-1], axis=-1)
    result = np.asarray(result, np.float32)
    if result.shape not in ((count, 3), (count, 4)):
        raise ValueError(
            f"color must return (red, green, blue) or an array of shape (n, 3) for n points, but "
            f"for {count} it returned shape {result.shape}; a colormap turns numbers into colours"
        )
    return result[:, :3].T
