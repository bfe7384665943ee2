"""A plot as a few pixels on a dark background."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._util.arguments import Limits
from ..._util.types import Array

# A terminal's own background can't be known, and antialiased edges must blend with something.
BACKGROUND = np.array([0.06, 0.07, 0.09])


class Picture(NamedTuple):
    rgb: Array  # (rows, columns, 3), from 0 to 1
    ink: Array  # (rows, columns), from 0 to 1: how dense a character shows it without colour
    box: Sequence[Limits]
    values: Limits | None = None  # the ends of a colour map
