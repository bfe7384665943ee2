"""Choosing a box that holds the surface, and a camera that shows it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._arguments import Limits, limits
from .._field.function import Function
from .._field.gradients import distance_estimate, length
from .._field.model import Model
from .._graph.intervals.core import Array
from .camera import Camera
from .scene import Box, shape_of
from .zero_set import is_solid, surface_value

_SEEDS = 768
_STEPS = 70
_USUAL_HALF_SIDE = 3.0
_MARGIN = 0.06
_ENDLESS = 1e4  # a surface this many times wider than its distance from the origin has no end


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
    given = [
        None if ends is None else _rising(limits(name, ends))
        for name, ends in (("xlim", xlim), ("ylim", ylim), ("zlim", zlim))
    ]
    if all(given):
        return _framing(np.array(given), None)
    fence = np.array([ends or (-np.inf, np.inf) for ends in given])
    with np.errstate(all="ignore"):
        finder = _Finder(model, fence)
        extent = _known_extent(model, fence)
        if not np.isfinite(extent).all():
            extent = _ended(finder.extent(extent), finder.nearest, given)
        pad = _MARGIN * np.maximum(np.ptp(extent, axis=1), np.ptp(extent, axis=1).max() / 4)
        box = np.where(np.isfinite(fence), fence, extent + pad[:, None] * [-1, 1])
        return _framing(box, finder.points_in(box))


def _framing(box: Array, points: Array | None) -> Framing:
    centre = box[:, 0] / 2 + box[:, 1] / 2
    radius = math.hypot(*np.ptp(box, axis=1) / 2)
    if points is not None and points.shape[1] > _SEEDS / 8:
        farthest = length(list(points - centre[:, None])).max()
        radius = float(np.clip(1.08 * farthest, radius / 2, radius))
    x, y, z = ((float(low), float(high)) for low, high in box)
    return Framing((x, y, z), centre, radius)


def _rising(ends: Limits) -> Limits:
    return min(ends), max(ends)


def _known_extent(model: Model, fence: Array) -> Array:
    shape = shape_of(model)
    bounds = np.array(shape.bounds) if shape else fence
    return np.where(np.isfinite(fence), fence, bounds)


def _ended(extent: Array, nearest: Array, given: Sequence[Limits | None]) -> Array:
    """`extent` with a side of a sensible length along each axis on which it has no end."""
    halves = np.ptp(extent, axis=1) / 2
    known = np.isfinite(halves)
    rounding = 1e-5 * max(np.abs(extent[known]).max(initial=0), 0 if known.all() else 1)
    if chosen := [(ends[1] - ends[0]) / 2 for ends in given if ends]:
        half = max(chosen)
    elif halves[known].max(initial=0) > rounding and not known.all():
        half = _USUAL_HALF_SIDE * halves[known].max()
    elif known.all() and halves.max() > 1e-7 * rounding:
        return extent
    else:
        half = max(_USUAL_HALF_SIDE, 0 if known.any() else 1.5 * np.abs(nearest).max())
    if known.all():
        return extent if chosen else extent + [-1, 1]
    middle = np.where(np.abs(nearest) < half, 0, nearest)
    low = np.where(np.isfinite(extent[:, 0]), extent[:, 0], middle - half)
    high = np.where(np.isfinite(extent[:, 1]), extent[:, 1], middle + half)
    low, high = np.minimum(low, high - half), np.maximum(high, low + half)
    return np.where(known[:, None], extent, np.transpose([low, high]))


class _Finder:
    """Finds points of the surface, by walking seeds down the gradient."""

    def __init__(self, model: Model, fence: Array) -> None:
        trial_box = np.where(np.isfinite(fence), fence, [-1.0, 1.0])
        function, root = model.within([(low, high) for low, high in trial_box])
        self._f: Function = function.of(surface_value(root))
        self._solid, self._fence = is_solid(root), fence
        self.nearest = np.clip(0.0, *fence.T)

    def extent(self, known: Array) -> Array:
        """The surface's ends along each axis where `known` has none; inf where it has none too."""
        scales = np.geomspace(1e-3, 1e3, _SEEDS)
        points = self._landed(self.nearest, scales)
        if not points.size:
            points = self._landed(self.nearest, scales**4)
        if not points.size:
            return known
        self.nearest = points[:, np.argmin(length(list(points)))]
        scale = max(math.hypot(*self.nearest), np.abs(known[np.isfinite(known)]).max(initial=1))
        far = self._landed(self.nearest, scale * scales * 1e3)
        points = np.hstack([points, far])
        endless = np.transpose([points.min(axis=1), points.max(axis=1)])
        endless = np.abs(endless) > _ENDLESS * scale
        if not endless.any():
            for _ in range(2):
                middle = points.min(axis=1) / 2 + points.max(axis=1) / 2
                points = np.hstack([points, self._landed(middle, np.ptp(points, axis=1).max())])
        found = np.transpose([points.min(axis=1), points.max(axis=1)])
        return np.where(np.isfinite(known), known, np.where(endless, [-np.inf, np.inf], found))

    def points_in(self, box: Array) -> Array:
        self._fence = box
        return self._landed(box.mean(axis=1), np.ptp(box, axis=1).max() * 0.6)

    def _landed(self, centre: Array, scale: Array) -> Array:
        """Where seeds land that start up to `scale` from `centre` along each axis."""
        spread = np.arange(1, _SEEDS + 1) * np.array(
            [[0.8191725134], [0.6710436067], [0.5497004779]]
        )
        point = self._fenced(centre[:, None] + scale * (2 * (spread % 1) - 1))
        scale = np.broadcast_to(scale, _SEEDS)
        value, step = self._newton(point, scale)
        reach, found = scale.copy(), [np.empty((3, 0))]
        for _ in range(_STEPS):
            distance = length(list(step))
            moved = self._fenced(point + step * np.minimum(reach / distance, 1))
            moved = np.where(distance > 0, moved, point)
            new_value, new_step = self._newton(moved, np.minimum(scale, distance))
            better = np.abs(new_value) <= 0.999 * np.abs(value)
            tolerance = np.maximum(1e-7 * np.minimum(scale, length(list(moved))), 1e-12 * scale)
            arrived = (np.abs(new_value) <= 0.5 * np.abs(value)) & (distance < tolerance)
            found.append(moved[:, arrived])
            reach = np.where(better, 4 * reach, np.minimum(reach, distance) / 4)
            point, step = np.where(better, moved, point), np.where(better, new_step, step)
            value = np.where(better, new_value, value)
            busy = ~arrived & np.isfinite(distance) & (reach > 1e-3 * np.minimum(distance, scale))
            if not busy.any():
                break
            point, step, value = point[:, busy], step[:, busy], value[busy]
            reach, scale = reach[busy], scale[busy]
        return np.hstack(found)

    def _newton(self, point: Array, scale: Array) -> tuple[Array, Array]:
        """f, and the step to where the distance estimate puts its zero."""
        value, gradient = self._f.values_and_gradient(list(point), [scale] * 3)
        normal = np.array(gradient) / length(gradient)
        return value, -np.sign(value) * distance_estimate(value, gradient) * normal

    def _fenced(self, point: Array) -> Array:
        return np.clip(point, self._fence[:, :1], self._fence[:, 1:])
