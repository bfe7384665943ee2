"""Finding points of a surface with no box to look in, by walking seeds down the gradient."""

import math

import numpy as np

from .._field.gradients import length, step_to_zero
from .._field.model import Model
from .._types import Array
from .zero_set import is_solid, surface_value

_SEEDS = 768
_STEPS = 80
_BISECTIONS = 40
_ENDLESS = 1e4  # a surface this many times wider than its distance from the origin has no end
_SCALES = np.geomspace(1e-3, 1e3, _SEEDS)
# Multiples of the inverse powers of 1.2207..., the root of x^4 = x + 1, fill a cube evenly.
_SPREAD = 2 * (np.outer(1.2207440846 ** -np.arange(1, 4), np.arange(1, _SEEDS + 1)) % 1) - 1


class Finder:
    """Looks within `fence`, which has a row (low, high) for each axis and may be infinite."""

    def __init__(self, model: Model, fence: Array) -> None:
        trial_box = np.where(np.isfinite(fence), fence, [-1.0, 1.0])
        function, root = model.within([(low, high) for low, high in trial_box])
        self._f = function.of(surface_value(root))
        self._solid, self._fence = is_solid(root), fence
        self.nearest = np.clip(0.0, *fence.T)  # to the origin, of the points found

    def extent(self, known: Array) -> Array:
        """`known` with its infinite ends moved in to the surface's own, where it has ends."""
        points = self._points(self.nearest, _SCALES)
        if not points.size:
            points = self._points(self.nearest, _SCALES**4)
        if not points.size:
            return known
        self.nearest = points[:, np.argmin(length(list(points)))]
        scale = max(math.hypot(*self.nearest), np.abs(known[np.isfinite(known)]).max(initial=1))
        near = _around(np.hstack([points, self._points(self.nearest, scale * _SCALES / 10)]))
        found = _around(np.hstack([near, self._points(self.nearest, scale * _SCALES * 1e3)]))
        if np.abs(found).max() > _ENDLESS * scale:
            grew = np.abs(found - near) > np.ptp(near, axis=1, keepdims=True) / 2 + 1e-9 * scale
            found = np.where(grew, [-np.inf, np.inf], found)
        else:
            for _ in range(2):
                more = self._points(found.mean(axis=1), np.ptp(found, axis=1).max())
                found = _around(np.hstack([found, more]))
        return np.where(np.isfinite(known), known, found)

    def points_in(self, box: Array) -> Array:
        self._fence = box
        return self._points(box.mean(axis=1), np.ptp(box, axis=1).max() * 0.6)

    def _points(self, centre: Array, scale: Array) -> Array:
        """What seeds find that start up to `scale` from `centre` along each axis."""
        seeds = self._fenced(centre[:, None] + scale * _SPREAD)
        landed = self._landed(seeds, np.broadcast_to(scale, _SEEDS))
        return np.hstack([landed, self._on_walls(seeds)]) if self._solid else landed

    def _landed(self, point: Array, scale: Array) -> Array:
        """Newton's method, with steps held within a reach that shrinks when one does no good."""
        value, step = self._newton(point, scale)
        reach, is_close, found = scale, np.zeros(_SEEDS, bool), []
        for _ in range(_STEPS):
            distance = length(list(step))
            moved = self._fenced(point + step * np.fmin(reach / distance, 1))
            new_value, new_step = self._newton(moved, np.minimum(scale, 1e3 * distance))
            better, halved = (np.abs(new_value) < share * np.abs(value) for share in (0.999, 0.5))
            size = np.clip(length(list(moved)), 1e-3 * np.minimum(scale, 1), scale)
            is_close = is_close | halved & (distance < 1e-7 * size)
            is_close |= (new_value == 0) & (distance < reach) & (np.abs(value) > 1e-200)
            reach = np.where(better, 4 * reach, np.minimum(reach, distance) / 4)
            point, step = np.where(better, [moved, new_step], [point, step])
            value = np.where(better, new_value, value)
            busy = np.where(is_close, halved, reach > 1e-3 * np.minimum(distance, scale))
            busy &= np.isfinite(step).all(axis=0)
            found.append(point[:, is_close & ~busy])
            point, step, value = point[:, busy], step[:, busy], value[busy]
            reach, scale, is_close = reach[busy], scale[busy], is_close[busy]
            if not busy.any():
                break
        return np.hstack([*found, point[:, is_close]])

    def _newton(self, point: Array, scale: Array) -> tuple[Array, Array]:
        """f, and the step to where the distance estimate puts its zero."""
        value, gradient = self._f.values_and_gradient(list(point), [scale] * 3)
        return value, np.array(step_to_zero(value, gradient))

    def _on_walls(self, seeds: Array) -> Array:
        """Points between seeds inside a solid and seeds outside it, which need no gradient."""
        is_inside = self._f.values(list(seeds)) < 0
        if is_inside.all() or not is_inside.any():
            return seeds[:, :0]
        inside, outside = (
            seeds[:, np.resize(np.flatnonzero(side), _SEEDS)] for side in (is_inside, ~is_inside)
        )
        for _ in range(_BISECTIONS):
            middle = (inside + outside) / 2
            is_inside = self._f.values(list(middle)) < 0
            inside, outside = np.where(is_inside, [middle, outside], [inside, middle])
        return inside

    def _fenced(self, point: Array) -> Array:
        return np.clip(point, self._fence[:, :1], self._fence[:, 1:])


def _around(points: Array) -> Array:
    """The ends along each axis. Read as two points, they are opposite corners."""
    return np.transpose([points.min(axis=1), points.max(axis=1)])
