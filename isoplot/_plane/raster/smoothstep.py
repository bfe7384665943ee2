"""From distance to ink, by the smoothstep 3t² - 2t³.

That cubic rises from 0 to 1 with no corner at either end. Here t runs across a band `SOFTNESS` px
wide that is centred on an edge. It is symmetric about its middle, so the ink across a stroke adds
up to the stroke's width.
"""

from ..._util.types import Array

SOFTNESS = 1.5  # px over which an edge fades


def eased(t: Array) -> Array:
    """The smoothstep of shares from 0 to 1."""
    return t * t * (3 - 2 * t)


def smoothstep(depth: Array) -> Array:
    """The coverage of a pixel whose centre is `depth` px inside an edge."""
    return eased((depth * (1 / SOFTNESS) + 0.5).clip(0, 1))


def coverage(distance: Array, width: float) -> Array:
    """The coverage at `distance` px from the middle of a stroke `width` px wide."""
    if width >= SOFTNESS:
        return smoothstep(width / 2 - distance)
    return smoothstep(SOFTNESS / 2 - distance) * (width / SOFTNESS)


def reach_of(width: float) -> float:
    """How far from its middle a stroke leaves ink."""
    return (max(width, SOFTNESS) + SOFTNESS) / 2
