"""The distance estimate |f| / |∇f|.

By Taylor's theorem, f(p + d) ≈ f(p) + ∇f·d. The shortest d that makes this 0 runs along the
gradient, and has the length |f| / |∇f|. That is exact where f is linear, and its error falls with
the square of the distance to a simple zero. It misleads elsewhere: it tends to 0 at a pole too,
and is m times too small near a zero of order m. `xp` is numpy or jax.numpy.
"""

from types import ModuleType

import numpy as np

from .._util.arrays import dot, length, unit
from .._util.types import Array, Vectors


def signed_distance(value: Array, gradient: Vectors, xp: ModuleType = np) -> Array:
    """f / |∇f|, which is 0 at a zero even if the gradient vanishes there."""
    size = length(gradient, xp)
    return value / xp.where((value != 0) | (size > 0), size, 1.0)


def distance_estimate(value: Array, gradient: Vectors, xp: ModuleType = np) -> Array:
    """|f| / |∇f|: about how far the nearest zero is."""
    return xp.abs(signed_distance(value, gradient, xp))


def step_to_zero(value: Array, gradient: Vectors) -> Array:
    """Newton's step: the move along the gradient to where the estimate puts that zero."""
    return -signed_distance(value, gradient) * np.array(unit(gradient))


def distance_along(direction: Vectors, value: Array, gradient: Vectors) -> Array:
    """About how far ahead a ray with a unit `direction` meets a zero: -f / (∇f · direction)."""
    return -value / dot(gradient, direction)
