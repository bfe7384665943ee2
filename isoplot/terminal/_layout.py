"""A plot set out as lines of text, with its title, limits and legend."""

import math
from collections.abc import Iterator

from .._api.plots.choice import Plot
from .._api.plots.picture import Picture
from .._api.plots.request import Request
from .._read.text import printable
from .._util.arguments import Limits
from ._characters import half_blocks, shading, tinted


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
    body = half_blocks(picture.rgb) if in_color else shading(picture.ink)
    return [*header, *body, *caption, *legend]


def _legend(request: Request, columns: int, in_color: bool) -> Iterator[str]:
    for label, color in request.legend():
        yield (tinted("██", color) if in_color else "--") + f" {label}"[: max(columns - 2, 0)]


def _caption(request: Request, picture: Picture, seconds: float) -> list[str]:
    parts = [_span(name, span) for name, span in zip("xyz", picture.box, strict=False)]
    if picture.values:
        parts.append(_span("f", picture.values))
    if request.runs_t:
        times = [formula.params["t"] for formula in request.at(seconds) if "t" in formula.params]
        parts.append(f"t = {times[0]:.2f}")
    return parts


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
