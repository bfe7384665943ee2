"""What may be drawn along a curve, in display units: colours, markers, arrowheads and end dots."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.typing import ColorType

from .._util.types import Array, Floats, Mask
from .painting import copy_style, line_like, with_gaps

_ARROW = np.array([0.6, -0.4 + 0.36j, -0.4 - 0.36j])  # in lengths of the head


class _Track:
    """Lines laid end to end. Points are complex numbers."""

    def __init__(self, lines: list[Floats]) -> None:
        self._ends = np.concatenate([[], *(line[1:] @ [1, 1j] for line in lines)])
        self._steps = np.concatenate([[], *(np.diff(line @ [1, 1j]) for line in lines)])
        self._runs = np.cumsum(np.abs(self._steps))
        self.length = float(self._runs[-1:].sum())

    def at(self, places: Floats) -> tuple[Array, Array, Array]:
        """The points so far along, their headings, and the numbers of the steps that hold them."""
        step = np.searchsorted(self._runs, places, "right")
        heading = self._steps[step] / np.abs(self._steps[step])
        return self._ends[step] - heading * (self._runs[step] - places), heading, step


def stroke_in_colors(
    renderer: RendererBase, lines: list[Floats], colors: list[Floats], pen: Line2D
) -> None:
    """Draw lines that have an RGBA colour for each step. Steps of one colour are one piece."""
    offset, pattern = pen._unscaled_dash_pattern  # type: ignore[attr-defined]
    _, scaled = pen._dash_pattern  # type: ignore[attr-defined]
    unit = renderer.points_to_pixels(scaled[0] / pattern[0]) if pattern else 1
    is_plain = not pattern and pen.get_alpha() in (None, 1)
    pieces, shades, dashes = [], [], []
    for line, color in zip(lines, colors, strict=True):
        cuts = np.r_[0, np.flatnonzero(np.diff(color, axis=0).any(axis=1)) + 1, len(color)]
        runs = np.r_[0, np.cumsum(np.hypot(*np.diff(line, axis=0).T))]
        # Where that can't show, a piece runs on under the next, which leaves no seam.
        pieces += [line[a : b + 1 + is_plain] for a, b in zip(cuts[:-1], cuts[1:], strict=True)]
        shades += list(color[cuts[:-1]])
        dashes += [(offset + run / unit, pattern) for run in runs[cuts[:-1]]]

    def draw(pieces: list[Floats], shades: list[Floats], **style: object) -> None:
        collection = LineCollection(pieces, colors=shades, linewidths=pen.get_linewidth())
        copy_style(pen, collection)
        collection.set(joinstyle="round", antialiased=pen.get_antialiased(), **style)
        collection.draw(renderer)

    if is_plain:
        ends = [end for line in lines for end in (line[:2], line[-2:])]
        tips = [color[k] for color in colors for k in (0, -1)]
        draw(ends, tips, capstyle=pen.get_solid_capstyle())
    draw(pieces, shades, capstyle="butt", linestyle=dashes if pattern else "-")


def draw_markers(renderer: RendererBase, lines: list[Floats], pen: Line2D, ax: Axes) -> None:
    """Mark the vertices; or, if `markevery` is a share of the Axes' diagonal, that far apart."""
    every, points = pen.get_markevery(), with_gaps(lines)
    start, step = every if isinstance(every, tuple) and len(every) == 2 else (0, every)
    if isinstance(step, float):
        track, diagonal = _Track(lines), np.hypot(*ax.bbox.size)
        spaced = track.at(np.arange(start * diagonal, track.length, max(step * diagonal, 0.1)))[0]
        dots = [line for line in lines if len(line) == 1]
        every, points = None, np.vstack([np.c_[spaced.real, spaced.imag], *dots])
    if len(points):
        line_like(pen, points, linestyle="None", markevery=every).draw(renderer)


def draw_arrows(
    renderer: RendererBase, lines: list[Floats], colors: list[Floats], count: int, pen: Line2D
) -> None:
    """Draw heads in the middles of `count` equal stretches of all the lines together."""
    if (track := _Track(lines)).length < 0.1:
        return
    middles, heading, step = track.at((np.arange(count) + 0.5) / count * track.length)
    size = renderer.points_to_pixels(5 + 3 * pen.get_linewidth())
    corners = middles[:, None] + size * heading[:, None] * _ARROW
    faces = np.concatenate(colors)[step] if colors else to_rgba(pen.get_color(), pen.get_alpha())
    heads = PolyCollection(list(np.stack([corners.real, corners.imag], -1)), linewidths=0)
    copy_style(pen, heads)
    heads.set(facecolor=faces, path_effects=[])
    heads.draw(renderer)


def draw_ends(
    renderer: RendererBase, points: Floats, is_filled: Mask, pen: Line2D, ax: Axes
) -> None:
    ring = min(pen.get_linewidth(), pen.get_markersize() / 4)
    for chosen, face in ((~is_filled, paper_of(ax)), (is_filled, pen.get_color())):
        dots = line_like(pen, points[chosen], linestyle="None", marker="o", fillstyle="full")
        dots.set(mfc=face, mec=pen.get_color(), mew=ring, path_effects=[])
        dots.draw(renderer)


def paper_of(ax: Axes) -> ColorType:
    """The colour that shows behind what is drawn on an Axes."""
    backgrounds = ax.get_facecolor(), ax.figure.get_facecolor()
    return next((color for color in backgrounds if to_rgba(color)[3]), "white")
