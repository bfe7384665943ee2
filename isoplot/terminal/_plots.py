"""Choosing the kind of picture, and setting it out as lines of text."""

import math
from collections.abc import Iterator
from typing import Any

from .._arguments import Limits, describe, limits, positive
from .._field.text import printable
from .._space.camera import checked_camera
from ._flat import Curves, HeightMap
from ._picture import Picture, half_blocks, shading, tinted
from ._request import Request
from ._solid import Surfaces

Plot = Curves | HeightMap | Surfaces


def plot_of(request: Request) -> Plot:
    if request.aspect not in (None, "equal", "auto"):
        raise ValueError(f"aspect must be 'equal' or 'auto', but got {describe(request.aspect)}")
    positive("width", request.width)
    checked_camera(request.camera)
    has_z = any(model.formula.dimensions == 3 for model in request.models)
    kind = HeightMap if request.heightmap else Surfaces if has_z else Curves
    if kind is not Surfaces and (request.spin or request.camera or request.angles):
        raise ValueError(
            "only a surface can spin or be seen from an angle, but this picture is flat; "
            "give an equation with a z, such as z = sin(x) cos(y), and ask for no height map"
        )
    if kind is Curves and request.limits[2]:
        raise ValueError("zlim was given, but f has no z; leave it out, or ask for a height map")
    if kind is not Curves and request.where is not None:
        raise ValueError("where limits only curves and regions; join a condition to f with 'and'")
    return kind(request)


def checked_limits(*spans: Any) -> Any:
    """(xlim, ylim, zlim), each of which may be None."""
    named = zip(("xlim", "ylim", "zlim"), spans, strict=True)
    return tuple(None if span is None else limits(name, span) for name, span in named)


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
        times = [model.params["t"] for model in request.at(seconds) if "t" in model.params]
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
