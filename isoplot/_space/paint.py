"""The colour of each hit: by light, by normal or by depth. Light is added up in linear RGB."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._arguments import rgb
from .._graph.jax_scope import user_scope
from .._types import Array
from .camera import direction
from .march import Hits, Marcher
from .rays import dot
from .scene import Scene
from .shadows import Lighting, light_reaching

Painter = Callable[[Hits], Array]  # red, green and blue along the first axis
Colors = Callable[[Array], Array]  # from points in box units

_DEFAULT_COLOR = np.array([0.33, 0.58, 0.85], np.float32)

# Directions are (forward, right, up) of the camera, so the lights turn with it.
_KEY = np.array([-0.55, -0.5, 0.72])
_FILL = np.array([-0.45, 0.88, -0.1])
_KEY_COLOR = np.array([[1.0], [0.95], [0.86]], np.float32) * 0.86
_FILL_COLOR = np.array([[0.19], [0.19], [0.22]], np.float32)
_SKY_COLOR = np.array([[0.25], [0.28], [0.33]], np.float32)
_GROUND_COLOR = np.array([[0.13], [0.115], [0.1]], np.float32)
_SHOULDER = 0.8  # brighter light is eased toward 1, so that a highlight has no flat top


def to_linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Array) -> Array:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def by_normal(hits: Hits) -> Array:
    return to_linear(np.clip((hits.normal + 1) / 2, 0, 1))


def by_depth(nearest: float, farthest: float) -> Painter:
    def paint(hits: Hits) -> Array:
        share = np.clip((hits.depth - nearest) / (farthest - nearest or 1), 0, 1)
        return np.tile(to_linear(0.95 - 0.85 * share), (3, 1))

    return paint


def by_light(marcher: Marcher, color: Any, light: Any, shadows: bool, occlusion: bool) -> Painter:
    colors, axes = _colors(marcher.scene, color), marcher.view.axes
    key = _KEY @ axes if light is None else np.array(direction("light", light))
    key, fill = _unit(key / np.abs(key).max()), _unit(_FILL @ axes)
    lighting = Lighting(key, marcher.view.half_sides, np.array([shadows, occlusion], float))
    key, fill, up = (v.astype(np.float32) for v in (key, fill, axes[2]))

    def paint(hits: Hits) -> Array:
        point, heading = marcher.points(hits)
        heading = heading.astype(np.float32)
        normal = np.where(dot(hits.normal, heading) > 0, -hits.normal, hits.normal)
        lit = open_sky = np.float32(1)
        if shadows or occlusion:
            rows = np.concatenate([point, normal], dtype=float)
            lit, open_sky = marcher.engine.run(light_reaching, lighting, rows)
        direct = _KEY_COLOR * (np.maximum(dot(normal, key), 0) * lit)
        ambient = _GROUND_COLOR + (_SKY_COLOR - _GROUND_COLOR) * (dot(normal, up) + 1) / 2
        ambient += _FILL_COLOR * np.maximum(dot(normal, fill), 0)
        ambient *= open_sky * open_sky
        shine = direct * _highlight(normal, heading, key) + ambient * _sheen(normal, heading)
        return _eased(colors(point) * (direct + ambient) + shine)

    return paint


def _highlight(normal: Array, heading: Array, key: Array) -> Array:
    alignment = np.fmax(dot(normal, _unit(key[:, None] - heading)), 0.5)
    return 0.5 * alignment**90 + 0.06 * alignment**12


def _sheen(normal: Array, heading: Array) -> Array:
    """Any surface is more of a mirror at a glancing angle."""
    return 0.02 + 0.55 * (1 + dot(normal, heading)) ** 4


def _eased(light: Array) -> Array:
    room = 1 - _SHOULDER
    return np.minimum(light, _SHOULDER) + room * np.tanh(np.maximum(light - _SHOULDER, 0) / room)


def _unit(v: Array) -> Array:
    return v / np.maximum(np.sqrt(dot(v, v)), 1e-20)


def _colors(scene: Scene, color: Any) -> Colors:
    if color is None and scene.shape:
        color = scene.shape.color_at
    if callable(color):
        return lambda point: to_linear(_called(color, scene.to_data(point)))
    fixed = to_linear(np.array(_DEFAULT_COLOR if color is None else rgb(color), np.float32))
    return lambda _: fixed[:, None]


def _called(color: Callable[..., Any], point: list[Array]) -> Array:
    """The colours that a function gives, with the default wherever it gives NaN."""
    count = len(point[0])
    with user_scope(), np.errstate(all="ignore"):
        result = color(*point)
    if isinstance(result, tuple | list):
        result = np.stack(np.broadcast_arrays(*result, point[0])[:-1], axis=-1)
    result = np.asarray(result, np.float32)
    if result.shape not in ((count, 3), (count, 4)):
        raise ValueError(
            f"color must return (red, green, blue) or an array of shape (n, 3) for n points, but "
            f"for {count} it returned shape {result.shape}; a colormap turns numbers into colours"
        )
    channels = result[:, :3].T
    return np.where(np.isnan(channels), _DEFAULT_COLOR[:, None], np.clip(channels, 0, 1))
