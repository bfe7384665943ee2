"""The world in which a camera stands, and the placing of formulas in it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._field.formula import Formula
from .._util.types import Floats
from .camera import Camera
from .raymarch.projection import Lens, lens_of
from .surfaces.models import Body, Box, steepness_of


class World(NamedTuple):
    """The space in which a camera stands: the data's, perhaps stretched about its centre."""

    centre: Floats
    radius: float
    stretch: Floats

    @classmethod
    def around(cls, boxes: Sequence[Box], is_cube: bool = False) -> "World":
        low, high = np.min(boxes, axis=(0, 2)), np.max(boxes, axis=(0, 2))
        stretch = (high - low)[0] / (high - low) if is_cube else np.ones(3)
        return cls(low / 2 + high / 2, math.hypot(*(high - low) / 2 * stretch), stretch)


def placed(
    parts: Sequence[tuple[Formula, Box, float | None]],
    camera: Camera,
    size: tuple[int, int],
    is_cube: bool = False,
) -> tuple[list[Body], Lens]:
    """Models in one world, each from a formula, its box and any Lipschitz bound; and their view."""
    world, bodies = World.around([box for _, box, _ in parts], is_cube), []
    for formula, box, given in parts:
        low, high = map(tuple, (np.transpose(box) - world.centre) * world.stretch / world.radius)
        bodies.append(
            Body(formula.within(box), box, (low, high), steepness_of(formula, box, given))
        )
    return bodies, lens_of(camera, world.centre, world.radius, size)
