"""The public functions that put a curve or a region on an Axes."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cbook import normalize_kwargs
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from .._api.inputs import read_2d
from .._field.drawing import Chart, drawing_of
from .._field.formula import Formula, Gradient, Variables
from .._field.grid import names_of
from .._framing.knots import knots_of, within_knots
from .._framing.survey import Given
from .._graph.node import FALSE
from .._graph.relations import terms_of
from .._util.arguments import Limits, describe, integer, optional_limits, positive
from .._util.types import Params, Plottable
from .curve import Curve
from .live import LiveArtist
from .painting import Keywords
from .region import Region
from .screen import checked_transform
from .window import Subject, axes_for

_MOST_ARROWS = 10_000  # more would only thicken the line
_FACE_OPACITY = 0.3  # so that regions show through each other


def plot(
    f: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    ax: Axes | None = None,
    refine: bool = True,
    values: Plottable = None,
    arrows: int = 0,
    ends: bool = False,
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    **style: Any,
) -> Curve | Region:
    """Plot f(x, y) = 0, y = f(x), or a relation, at a constant thickness.

    Args:
        f: Anything that `Field` takes, or a condition.
        xlim, ylim: The view, in data units. Without them the curve takes part in autoscaling.
        ax: The Axes to draw on; by default, the current one.
        refine: If False, use the plain estimate |f|/|∇f| at each pixel, as fractals need.
        values: A function of (x, y), or of t for a parametric curve, that gives the colour
            through the `cmap`, `norm`, `vmin` and `vmax` in `style`.
        arrows: How many arrowheads to spread along what is in view. They point the way the curve
            runs: with f > 0 on its left, or toward larger θ or t.
        ends: Whether to mark the ends and holes of a graph y = f(x) with filled and hollow dots.
        where: A condition, as text or a callable, that limits what is drawn.
        params, variables, gradient: As for `Field`.
        **style: Properties of a `Line2D`, such as color, linewidth (in points), label and
            transform; for a region, those of a `Patch`.

    Returns:
        A `Curve`, or a `Region` if f holds only inequalities.
    """
    given, formula = _limits(xlim, ylim), read_2d(f, params, variables, gradient, where)
    arrows = integer("arrows", arrows, most=_MOST_ARROWS) if arrows else 0
    extras = {"values": values, "arrows": arrows or None, "ends": ends or None}
    extras = {name: value for name, value in extras.items() if value is not None}
    return _add(formula, given, ax, refine, style, extras)


def fill(
    f: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    ax: Axes | None = None,
    where: Plottable = None,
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
    given, formula = _limits(xlim, ylim), read_2d(f, params, variables, gradient, where)
    region = _add(formula.but(filled=True), given, ax, True, style, {})
    assert isinstance(region, Region)
    return region


def _limits(xlim: object, ylim: object) -> list[Limits | None]:
    for value in (xlim, ylim):
        if isinstance(value, str):
            raise TypeError(
                f"xlim and ylim must be pairs (low, high), but got {describe(value)}; in place of "
                "a format string such as 'r--', write color='r' and linestyle='--'"
            )
    return optional_limits(xlim, ylim)


def _add(
    formula: Formula, given: Given, ax: Axes | None, refine: bool, style: Keywords, extras: Keywords
) -> Curve | Region:
    ax = axes_for(ax)
    subject = Subject(formula, given, checked_transform(style.pop("transform", None), ax))
    with subject.shown_on(ax) as screen:
        formula = within_knots(formula).within(screen.view.window)
        is_filled = is_region(formula)
        if extras and (is_filled or not refine):
            what = "f is a region" if is_filled else "refine=False finds none"
            raise TypeError(f"{next(iter(extras))} is for a curve, but {what}")
        artist = _region(ax, formula, style) if is_filled else _curve(ax, style, extras)
        artist._refine = refine
        attach(artist, formula, subject, has_colors="values" in extras)
    return artist


def is_region(formula: Formula) -> bool:
    if formula.filled:
        return True
    relation = drawing_of(formula, Chart(), 1).relation
    return not relation.equations and relation.area is not FALSE


def refuse(style: Keywords, **remedies: str) -> None:
    """Raise for a keyword that matplotlib would take, but that can't have its effect here."""
    for name in remedies.keys() & style.keys():
        raise TypeError(f"{name} is not supported; {remedies[name]}")


def attach(artist: LiveArtist, formula: Formula, subject: Subject, has_colors: bool) -> None:
    """Give an artist that is on an Axes its formula, and try that out."""
    ax, artist._formula, artist._subject = artist._ax, formula, subject
    try:
        # Autoscaling adds no margin beyond given limits, nor around a table of two coordinates.
        knots = [None] if all(subject.given) or subject.transform else knots_of(formula)
        for k, edges in enumerate(artist.sticky_edges):
            edges[:] = subject.given[k] or all(knots) and knots[k] or ()
        ax.autoscale_view()
        ax.apply_aspect()  # as a draw will, which can then use the same search
        screen = artist._screen()
        artist._check_unchanged(screen.view.window)
        artist._try_out(screen)
    except BaseException:
        artist.remove()
        raise
    name_axes([ax.xaxis, ax.yaxis], formula)
    if has_colors:
        ax._current_image = artist  # type: ignore[attr-defined]  # for a bare plt.colorbar()


def name_axes(axes: list[Axis], formula: Formula) -> None:
    """Label each axis that has no label, if f is a `DataArray`."""
    for axis, name in zip(axes, names_of(formula), strict=False):
        if not axis.get_label_text():
            axis.set_label_text(name, parse_math=False)


def next_line(ax: Axes, **style: Any) -> Line2D:
    """A line in the style that `ax.plot` would give next. There is no other way to ask for it."""
    (line,) = Axes.plot(ax, [], [], scalex=False, scaley=False, **style)
    line.remove()
    return line


def _curve(ax: Axes, style: Keywords, extras: Keywords) -> Curve:
    curve = Curve([], [])
    curve._take_colors(extras.get("values"), style)
    curve._arrows, curve._has_ends = extras.get("arrows", 0), "ends" in extras
    style = normalize_kwargs(style, Line2D)
    if style.get("linewidth") is not None:
        positive("linewidth", style["linewidth"])
    if "values" in extras:
        style.setdefault("color", curve.cmap(0.5))  # for the legend
    curve.update_from(next_line(ax, **style))
    curve.set(solid_capstyle="round", solid_joinstyle="round")
    curve.set(**{name: value for name, value in style.items() if value is not None})
    ax.add_line(curve)
    return curve


def _region(ax: Axes, formula: Formula, style: Keywords) -> Region:
    style = normalize_kwargs({("color" if k == "c" else k): v for k, v in style.items()}, PathPatch)
    if style.get("linewidth"):  # 0 leaves the edge out
        positive("linewidth", style["linewidth"])
    color, face = style.pop("color", None), style.get("facecolor")
    if color is None:
        color = next_line(ax).get_color() if face is None or to_rgba(face)[3] == 0 else face
    area = drawing_of(formula, Chart(), 1).relation.area
    is_strict = area is not FALSE and {term.name for term in terms_of(area)} == {"less"}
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
