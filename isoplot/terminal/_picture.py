"""Pixels, and their two forms as text. Each character cell holds two pixels, one over the other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._arguments import Limits
from .._graph.intervals.core import Array

# A terminal's own background can't be known, and antialiased edges must blend with something.
BACKGROUND = np.array([0.06, 0.07, 0.09])

RAMP = " .:-=+*#%@"
RESET = "\x1b[0m"

_NUMERALS = np.array([str(level) for level in range(256)], object)


class Picture(NamedTuple):
    rgb: Array  # (rows, columns, 3), from 0 to 1
    ink: Array  # (rows, columns), from 0 to 1: how dense a character shows it without colour
    box: Sequence[Limits]
    values: Limits | None = None  # the ends of a colour map


def painted_over(below: Array, rgb: Array, alpha: Array) -> Array:
    return below + (rgb - below) * alpha[..., None]


def half_blocks(rgb: Array) -> list[str]:
    """Lines of "▀", whose ink is the upper pixel and whose background is the lower.

    Colours are set only where they change.
    """
    levels = np.rint(255 * rgb).astype(np.uint8)
    cells = np.concatenate([levels[0::2], levels[1::2]], axis=-1)
    changes = np.ones(cells.shape[:2], bool)
    changes[:, 1:] = (cells[:, 1:] != cells[:, :-1]).any(axis=-1)
    patterns = np.array(["▀", "\x1b[38;2;%s;%s;%s;48;2;%s;%s;%sm▀"], object)[changes.astype(int)]
    pattern = "\n".join("".join(row) + RESET for row in patterns.tolist())
    return (pattern % tuple(_NUMERALS[cells[changes].ravel()].tolist())).split("\n")


def shading(ink: Array) -> list[str]:
    """Lines of ASCII characters."""
    levels = np.rint(np.maximum(ink[0::2], ink[1::2]) * (len(RAMP) - 1)).astype(int)
    return ["".join(row) for row in np.array(list(RAMP))[levels].tolist()]


def tinted(text: str, rgb: Sequence[float]) -> str:
    red, green, blue = (round(255 * part) for part in rgb)
    return f"\x1b[38;2;{red};{green};{blue}m{text}{RESET}"
