"""Choosing a box that holds the surface, and a camera that shows it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._arguments import Limits, optional_limits
from .._errors import warn
from .._field.gradients import length
from .._field.model import Model
from .._types import Array
from .camera import Camera
from .finder import Finder
from .scene import Box, shape_of

_USUAL_HALF_SIDE = 3.0
_MARGIN = 0.06
_THINNEST_TUBE = 1e-9
_ENOUGH_POINTS = 100


class Framing(NamedTuple):
    box: Box
    centre: Array
    radius: float  # of a ball about the centre that holds all there is to see

    def camera(self, size: tuple[int, int], **angles: float) -> Camera:
        """A camera that keeps the ball in view, however it is then turned."""
        fov = Camera.orbit().fov
        opening = math.atan(math.tan(math.radians(fov) / 2) * min(size[0] / size[1], 1))
        distance = self.radius / math.sin(opening)
        return Camera.orbit(distance=distance, target=self.centre, **angles)


def frame_surface(model: Model, xlim: Any, ylim: Any, zlim: Any) -> Framing:
    """The given limits, with those that are None fitted to the surface."""
    given = [ends and _rising(ends) for ends in optional_limits(xlim, ylim, zlim)]
    if all(given):
        return _framing(np.array(given), None)
    fence = np.array([ends or (-np.inf, np.inf) for ends in given])
    with np.errstate(all="ignore"):
        finder = Finder(model, fence)
        extent = _known_extent(model, fence)
        if not np.isfinite(extent).all():
            extent = _ended(finder.extent(extent), finder.nearest, given)
        pad = _MARGIN * np.maximum(np.ptp(extent, axis=1), np.ptp(extent, axis=1).max() / 4)
        box = np.where(np.isfinite(fence), fence, extent + pad[:, None] * [-1, 1])
        points = finder.points_in(box)
    if not points.size:
        warn("no surface was found to frame; if f has zeros, give xlim, ylim and zlim around them")
    return _framing(box, points)


def _framing(box: Array, points: Array | None) -> Framing:
    centre = box[:, 0] / 2 + box[:, 1] / 2
    radius = math.hypot(*np.ptp(box, axis=1) / 2)
    if points is not None and points.shape[1] > _ENOUGH_POINTS:
        farthest = length(list(points - centre[:, None])).max()
        radius = float(np.clip(1.12 * farthest, radius / 2, radius))
    x, y, z = ((float(low), float(high)) for low, high in box)
    return Framing((x, y, z), centre, radius)


def _rising(ends: Limits) -> Limits:
    return min(ends), max(ends)


def _known_extent(model: Model, fence: Array) -> Array:
    shape = shape_of(model)
    bounds = np.array(shape.bounds) if shape else fence
    return np.where(np.isfinite(fence), fence, bounds)


def _ended(extent: Array, nearest: Array, given: Sequence[Limits | None]) -> Array:
    """`extent` with ends along each axis on which it has none, near the point `nearest`."""
    halves = np.ptp(extent, axis=1) / 2
    known = np.isfinite(halves)
    if known.all():
        return extent if halves.any() else extent + [-1, 1]
    widest = halves[known].max(initial=0)
    if any(given):
        half = max((ends[1] - ends[0]) / 2 for ends in given if ends)
    elif known.sum() == 2 and widest > _THINNEST_TUBE:
        half = _USUAL_HALF_SIDE * widest
    else:
        half = max(_USUAL_HALF_SIDE, 2 * widest, 0 if known.any() else 1.5 * np.abs(nearest).max())
    middle = np.where(np.abs(nearest) < half, 0, nearest)
    low, high = np.where(np.isfinite(extent), extent, middle[:, None] + [-half, half]).T
    ends = np.transpose([np.minimum(low, high - half), np.maximum(high, low + half)])
    return np.where(known[:, None], extent, ends)
