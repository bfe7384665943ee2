"""Pixels, and their two forms as text. Each character cell holds two pixels, one over the other."""

from collections.abc import Sequence

import numpy as np

from .._util.types import Array

RAMP = " .:-=+*#%@"
RESET = "\x1b[0m"

_NUMERALS = np.array([str(level) for level in range(256)], object)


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
