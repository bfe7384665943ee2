"""The public functions that put a curve or a region on an Axes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from .._arguments import Limits, optional_limits, positive
from .._field.model import Gradient, Variables
from .._field.relations import Relation, terms_of
from .._graph.node import FALSE
from .._plane.subject import Subject, subject_of
from .._plane.view import View
from .._read.callables import Params
from .curve import Curve
from .live import Live
from .region import Region
from .window import Window, axes_for, choose_window, show

_FACE_OPACITY = 0.3

Drawn = TypeVar("Drawn", bound=Live)


def plot(
    f: Any,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    ax: Axes | None = None,
    refine: bool = True,
    where: Any = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    **style: Any,
) -> Curve | Region:
    """Plot f(x, y) = 0, y = f(x), or a relation, at a constant thickness.

    Args:
        f: Anything that `Field` takes, or a condition.
        xlim, ylim: The view, in data units. Without them, Axes that have data or limits keep
            their view, and others are framed around the curve.
        ax: The Axes to draw on; by default, the current one.
        refine: If False, use the plain estimate |f|/|∇f| at each pixel, as fractals need.
        where: A condition, as text or a callable, that limits what is drawn.
        params, variables, gradient: As for `Field`.
        **style: Properties of a `Line2D`, such as color, linewidth (in points) and label;
            for a region, those of a `Patch`.

    Returns:
        A `Curve`, or a `Region` if f holds only inequalities.
    """
    given = optional_limits(xlim, ylim)
    return _add(subject_of(f, where, params, variables, gradient), given, ax, refine, style)


def fill(
    f: Any,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    ax: Axes | None = None,
    where: Any = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    **style: Any,
) -> Region:
    """Shade where a condition holds, or where f < 0.

    Args:
        f, xlim, ylim, ax, where, params, variables, gradient: As for `plot`.
        **style: Properties of a `Patch`, such as color, facecolor, edgecolor, alpha, hatch,
            linewidth (in points) and label.
    """
    given = optional_limits(xlim, ylim)
    subject = replace(subject_of(f, where, params, variables, gradient), filled=True)
    region = _add(subject, given, ax, True, style)
    assert isinstance(region, Region)
    return region


def _add(
    subject: Subject,
    given: Sequence[Limits | None],
    ax: Axes | None,
    refine: bool,
    style: dict[str, Any],
) -> Curve | Region:
    refuse(style, transform="move or turn the curve inside f")
    ax = axes_for(ax)
    window = choose_window(ax, [subject], given)
    view = View.linear(window.box[0] or ax.get_xlim(), window.box[1] or ax.get_ylim(), (1, 1))
    relation = subject.seen(view)[1]
    is_region = subject.filled or not relation.equations and relation.area is not FALSE
    artist = _region(ax, relation, style) if is_region else _curve(ax, style)
    artist._refine = refine
    return attach(artist, ax, subject, window)


def refuse(style: dict[str, Any], **remedies: str) -> None:
    """Raise for a keyword that matplotlib would take, but that can't have its effect here."""
    for name in remedies.keys() & style.keys():
        raise TypeError(f"{name} is not supported; {remedies[name]}")


def attach(artist: Drawn, ax: Axes, subject: Subject, window: Window) -> Drawn:
    """Give an artist that is on `ax` its subject, and set the view."""
    try:
        show(ax, window, artist)
        artist._subject, artist._found = subject, {}
        artist._try_out()
    except BaseException:
        artist.remove()
        raise
    return artist


def _next_line(ax: Axes, **style: Any) -> Line2D:
    """A line in the style that `ax.plot` would give next. There is no other way to ask for it."""
    (line,) = ax.plot([], [], scalex=False, scaley=False, **style)
    line.remove()
    return line


def _curve(ax: Axes, style: dict[str, Any]) -> Curve:
    style = normalize_kwargs(style, Line2D)
    if style.get("linewidth") is not None:
        positive("linewidth", style["linewidth"])
    curve = Curve([], [])
    curve.update_from(_next_line(ax, **style))
    curve.set(solid_capstyle="round", solid_joinstyle="round")
    curve.set(**{name: value for name, value in style.items() if value is not None})
    ax.add_line(curve)
    return curve


def _region(ax: Axes, relation: Relation, style: dict[str, Any]) -> Region:
    style = normalize_kwargs({("color" if k == "c" else k): v for k, v in style.items()}, PathPatch)
    if style.get("linewidth"):  # 0 leaves the edge out
        positive("linewidth", style["linewidth"])
    color, face = style.pop("color", None), style.get("facecolor")
    if color is None:
        color = _next_line(ax).get_color() if face is None or to_rgba(face)[3] == 0 else face
    is_strict = all(term.name == "less" for term in terms_of(relation.area))
    region = Region(
        Path(np.empty((0, 2))),
        facecolor=to_rgba(color, _FACE_OPACITY * to_rgba(color)[3]),
        edgecolor=color,
        linewidth=rcParams["lines.linewidth"],
        linestyle="--" if is_strict else "-",  # for the legend's patch
    )
    region._dashes_strict_edges = True
    region.set(**{name: value for name, value in style.items() if value is not None})
    ax.add_patch(region)
    return region
