"""The gradient by finite differences, for an f that can't be differentiated.

The central difference (f(x + h) - f(x - h)) / 2h errs by about h²|f‴| / 6, and the forward one by
h|f″| / 2. Rounding adds ε|f| / h, where ε is f's precision, so h must be neither long nor short.
"""

import numpy as np

from .._util.arrays import length
from .._util.types import Array, Sampler, Vectors

_RUNGS = 12  # steps to try: about two for each factor of 10


def differences(
    f: Sampler, point: Vectors, value: Array, steps: Vectors, *, central: bool
) -> list[Array]:
    """The gradient of f. A central difference uses one side where the other is undefined."""
    gradient = []
    for axis, step in enumerate(steps):
        slope = ahead = _one_sided(f, point, value, axis, step)
        if central:
            behind = _one_sided(f, point, value, axis, -step)
            slope = np.where(np.isfinite(behind), (ahead + behind) / 2, ahead)
            slope = np.where(np.isfinite(ahead), slope, behind)
        gradient.append(slope)
    return gradient


def view_steps(point: Vectors, precision: float) -> list[Array]:
    """Steps, in pixels, for a point so many pixels from 0: short, yet well clear of rounding."""
    least = min(max(1e-3, 100 * precision**0.5), 0.5)
    return [np.clip(precision**0.5 * np.abs(x), least, 0.5) for x in point]


def point_steps(point: Vectors, precision: float) -> list[Array]:
    """Steps for one-sided differences, where there is no view to give a scale."""
    scale = np.minimum(length(point), 1.0)
    least = np.where(scale > 0, scale, 1.0)
    sizes = (np.where(x == 0, least, np.maximum(abs(x), 1e-3 * least)) for x in point)
    return [precision**0.5 * size for size in sizes]


def scale_free_differences(f: Sampler, point: Vectors, value: Array) -> list[Array]:
    """Central differences where there is no view: of a ladder of steps, the one that settles."""
    return [_settled_slope(f, point, value, axis) for axis in range(len(point))]


def _settled_slope(f: Sampler, point: Vectors, value: Array, axis: int) -> Array:
    size = np.abs(point[axis])
    longest = 0.03 * np.maximum(size, 1)
    shortest = np.maximum(1e-7 * np.clip(size, 1e-7, 1), 1e-14 * size)
    best, least_error, previous = (np.full(value.shape, x) for x in (0.0, np.inf, np.nan))
    for rung in range(_RUNGS):
        step = longest * (shortest / longest) ** (rung / (_RUNGS - 1))
        ahead, behind = (_one_sided(f, point, value, axis, s) for s in (step, -step))
        ahead = np.where(np.isfinite(ahead), ahead, behind)
        behind = np.where(np.isfinite(behind), behind, ahead)
        slope, steepness = (ahead + behind) / 2, np.abs(ahead) + np.abs(behind)
        # Rounding can make two short steps agree exactly, so it counts toward the error.
        noise = np.finfo(float).eps * np.abs(value) / step
        error = (np.abs(slope - previous) + noise) / steepness * (1 - 1e-3 * rung)
        better = error < least_error
        best, least_error = np.where(better, slope, best), np.where(better, error, least_error)
        previous = slope
    return np.where(np.isfinite(value), best, np.nan)


def _one_sided(f: Sampler, point: Vectors, value: Array, axis: int, step: Array) -> Array:
    moved = point[axis] + step
    return (f([*point[:axis], moved, *point[axis + 1 :]]) - value) / (moved - point[axis])
