"""A plot set out as lines of text, with its title, limits and legend.

Each character holds two pixels, one over the other.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from .._api.plots.choice import Plot
from .._api.plots.request import Picture, Request
from .._read.text import printable
from .._util.arguments import Limits
from .._util.types import Array

_RAMP = " .:-=+*#%@"
RESET = "\x1b[0m"

_NUMERALS = np.array([str(level) for level in range(256)], object)


def lines_of(
    plot: Plot,
    seconds: float,
    cells: tuple[int, int],
    in_color: bool,
    *,
    title: str = "",
    bare: bool = False,
) -> list[str]:
    """The title, picture, limits and legend, within `cells` = (columns, rows)."""
    columns, rows = cells
    header = [printable(title)[:columns]] if title else []
    legend = [] if bare else list(_legend(plot.request, columns, in_color))[: rows // 3]
    caption = [] if bare else [""]
    while True:  # the caption tells of the picture, but takes its rows from it
        reserved = len(header) + len(caption) + len(legend)
        picture = plot.picture((columns, 2 * max(rows - reserved, 1)), seconds)
        caption = [] if bare else _wrapped(_caption(plot.request, picture, seconds), columns)
        if len(header) + len(caption) + len(legend) <= reserved:
            break
    body = _half_blocks(picture.rgb) if in_color else _shading(picture.ink)
    return [*header, *body, *caption, *legend]


def _legend(request: Request, columns: int, in_color: bool) -> Iterator[str]:
    for label, color in request.legend():
        yield (_tinted("██", color) if in_color else "--") + f" {label}"[: max(columns - 2, 0)]


def _caption(request: Request, picture: Picture, seconds: float) -> list[str]:
    parts = [_span(name, span) for name, span in zip("xyz", picture.box, strict=False)]
    if picture.values:
        parts.append(_span("f", picture.values))
    if request.runs_t:
        times = [formula.params["t"] for formula in request.at(seconds) if "t" in formula.params]
        parts.append(f"t = {times[0]:.2f}")
    return [*parts, *picture.marks]


def _wrapped(parts: list[str], columns: int) -> list[str]:
    lines = parts[:1]
    for part in parts[1:]:
        joined = f"{lines[-1]}   {part}"
        lines[-1:] = [joined] if len(joined) <= columns else [lines[-1], part]
    return [line if len(line) <= columns else "" for line in lines]  # a cut number would mislead


def _span(name: str, span: Limits) -> str:
    """Two ends, with enough digits to tell them apart in a deep zoom."""
    low, high = span
    digits = 3 + max(math.ceil(math.log10(max(abs(low), abs(high)) / abs(high - low))), 0)
    low, high = (float(f"{end:.{digits}g}") + 0.0 for end in span)
    return f"{name}: {low:.{max(digits, 6)}g} to {high:.{max(digits, 6)}g}"


def _half_blocks(rgb: Array) -> list[str]:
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


def _shading(ink: Array) -> list[str]:
    """Lines of ASCII characters, each as dense as the stronger of its two pixels."""
    levels = np.rint(np.maximum(ink[0::2], ink[1::2]) * (len(_RAMP) - 1)).astype(int)
    return ["".join(row) for row in np.array(list(_RAMP))[levels].tolist()]


def _tinted(text: str, rgb: Sequence[float]) -> str:
    red, green, blue = (round(255 * part) for part in rgb)
    return f"\x1b[38;2;{red};{green};{blue}m{text}{RESET}"
