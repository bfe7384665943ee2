"""Blending colours. Channels run from 0 to 1, along the first axis, with any alpha last.

A premultiplied colour has its red, green and blue multiplied by its alpha. Only in that form is
the mean of two colours, or one laid over another, a plain weighted sum.
"""

import numpy as np
from numpy.typing import NDArray

from .types import Array, Floats


def to_linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Array) -> Array:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def premultiplied(rgba: Array) -> Floats:
    return np.concatenate([rgba[:3] * rgba[3], rgba[3:]])


def straight(rgba: Array) -> Floats:
    """A premultiplied colour as images hold it, with its alpha apart. A clear one is black."""
    return np.concatenate([np.minimum(rgba[:3] / np.maximum(rgba[3], 1e-6), 1), rgba[3:]])


def mixed_colors(below: Array, above: Array, share: Array) -> Floats:
    """An opaque or premultiplied colour, with a `share` of it covered by another."""
    return below + (above - below) * share


def to_bytes(channels: Array) -> NDArray[np.uint8]:
    """Colours as an image's bytes, with the channels along the last axis."""
    return np.ascontiguousarray(np.moveaxis(255 * channels + 0.5, 0, -1), np.uint8)
