"""What may be drawn along a curve: colours, arrowheads, and dots at its ends. All in display units."""

from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from .._types import Floats, Mask
from .painting import copy_style

_ARROW = np.array([[0.6, 0], [-0.4, 0.36], [-0.4, -0.36]]) @ [1, 1j]  # in lengths of the head


def stroke_in_colors(
    renderer: RendererBase, lines: list[Floats], colors: list[Floats], pen: Any
) -> None:
    """Each line has an RGBA colour for each of its steps. Steps of one colour are drawn together."""
    pieces, shades, dashes = [], [], []
    offset, pattern = pen._unscaled_dash_pattern
    unit = renderer.points_to_pixels(pen._dash_pattern[1][0] / pattern[0]) if pattern else 1
    for line, color in zip(lines, colors, strict=True):
        cuts = np.r_[0, np.flatnonzero(np.diff(color, axis=0).any(axis=1)) + 1, len(color)]
        pieces += [line[a : b + 1] for a, b in zip(cuts[:-1], cuts[1:], strict=True)]
        shades += list(color[cuts[:-1]])
        dashes += [(offset + run / unit, pattern) for run in _runs(line)[cuts[:-1]]]
    is_solid = not pattern and pen.get_alpha() in (
        None,
        1,
    )  # round ends would show where they overlap
    collection = LineCollection(
        pieces, colors=shades, linewidths=pen.get_linewidth(), linestyles=dashes if pattern else "-"
    )
    copy_style(pen, collection)
    collection.set(
        capstyle="round" if is_solid else "butt",
        joinstyle="round",
        antialiased=pen.get_antialiased(),
    )
    if pieces and pen.get_linestyle() != "None":
        collection.draw(renderer)


def draw_arrows(
    renderer: RendererBase,
    lines: list[Floats],
    count: int,
    pen: Line2D,
    colors: list[Floats] | None,
) -> None:
    """Heads in the middles of `count` equal stretches of all the lines together."""
    if not lines:
        return
    starts = np.concatenate([line[:-1] for line in lines]) @ [1, 1j]
    steps = np.concatenate([np.diff(line, axis=0) for line in lines]) @ [1, 1j]
    runs = np.cumsum(np.abs(steps))
    if not runs[-1:].sum() > 0.1:
        return
    places = (np.arange(count) + 0.5) / count * runs[-1]
    step = np.searchsorted(runs, places)
    heading = steps[step] / np.abs(steps[step])
    middles = starts[step] + steps[step] - heading * (runs[step] - places)
    size = renderer.points_to_pixels(5 + 3 * pen.get_linewidth())
    corners = middles[:, None] + size * heading[:, None] * _ARROW
    faces = np.concatenate(colors)[step] if colors else pen.get_color()
    heads = PolyCollection(
        np.stack([corners.real, corners.imag], -1), facecolors=faces, linewidths=0
    )
    copy_style(pen, heads)
    heads.set_path_effects([])
    heads.draw(renderer)


def draw_ends(renderer: RendererBase, points: Floats, is_filled: Mask, pen: Line2D) -> None:
    paper = next(
        (c for c in (pen.axes.get_facecolor(), pen.figure.get_facecolor()) if c[3]), "white"
    )  # type: ignore[union-attr]
    for chosen, face in ((~is_filled, paper), (is_filled, pen.get_color())):
        dots = Line2D(*points[chosen].T)
        copy_style(pen, dots)
        dots.set(
            linestyle="None", marker="o", fillstyle="full", markerfacecolor=face, path_effects=[]
        )
        dots.set(
            markeredgecolor=pen.get_color(),
            markeredgewidth=min(pen.get_linewidth(), pen.get_markersize() / 4),
        )
        dots.draw(renderer)


def _runs(line: Floats) -> Floats:
    return np.r_[0, np.cumsum(np.hypot(*np.diff(line, axis=0).T))]
