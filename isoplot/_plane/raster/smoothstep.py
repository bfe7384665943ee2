"""From distance to ink."""

import numpy as np

from ..._util.types import Array

SOFTNESS = 1.5  # px over which an edge fades


def smoothstep(depth: Array) -> Array:
    """The coverage of a pixel whose centre is `depth` px inside an edge."""
    t = np.clip(depth * (1 / SOFTNESS) + 0.5, 0, 1)
    return np.square(t) * (3 - 2 * t)


def coverage(distance: Array, width: float) -> Array:
    """The coverage at `distance` px from the middle of a stroke `width` px wide."""
    if width >= SOFTNESS:
        return smoothstep(width / 2 - distance)
    return smoothstep(SOFTNESS / 2 - distance) * (width / SOFTNESS)


def reach_of(width: float) -> float:
    """How far from its middle a stroke leaves ink."""
    return (max(width, SOFTNESS) + SOFTNESS) / 2
