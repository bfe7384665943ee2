"""The public functions that put a curve or a region on an Axes."""

from collections.abc import Sequence
from contextlib import ExitStack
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
from .._plane.points import checked_marks
from .._util.arguments import Limits, describe, integer, optional_limits, positive
from .._util.types import Params, Plottable
from .curve import Curve
from .live import LiveArtist
from .marks import add_marks
from .painting import Keywords
from .region import Region
from .screen import checked_transform
from .styles import listed, styles_of_members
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
    marks: bool | Sequence[str] = False,
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    **style: Any,
) -> Any:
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
        marks: True, or a list of the names in `key_points` and "intersections". Each such point
            in view gets a dot, and its coordinates where there is room. Intersections are those
            of the curves in f.
        where: A condition, as text or a callable, that limits what is drawn.
        params, variables, gradient: As for `Field`.
        **style: Properties of a `Line2D`, such as color, linewidth (in points), label and
            transform; for a region, those of a `Patch`.

    Returns:
        A `Curve`, or a `Region` if f holds only inequalities. Text that gives several has a list
        of them, and then color, alpha and label may be lists too.
    """
    given, formula = _limits(xlim, ylim), read_2d(f, params, variables, gradient, where)
    arrows = integer("arrows", arrows, most=_MOST_ARROWS) if arrows else 0
    extras = {"values": values, "arrows": arrows or None, "ends": ends or None}
    extras = {name: value for name, value in extras.items() if value is not None}
    if (names := checked_marks(marks, len(formula.members))) and not refine:
        raise TypeError("marks is for a curve, but refine=False finds none")
    added = _add(formula.members, given, ax, refine, style, extras)
    if names:
        add_marks(listed(added), names)
    return added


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
) -> Any:
    """Shade where a condition holds, or where f < 0.

    Args:
        f, xlim, ylim, ax, where, params, variables, gradient: As for `plot`.
        **style: Properties of a `Patch`, such as color, facecolor, edgecolor, alpha, hatch,
            linewidth (in points) and label.

    Returns:
        A `Region`, or for text that gives several, a list of them.
    """
    given, formula = _limits(xlim, ylim), read_2d(f, params, variables, gradient, where)
    members = [each.but(filled=each.points is None) for each in formula.members]
    return _add(members, given, ax, True, style, {})


def _limits(xlim: object, ylim: object) -> list[Limits | None]:
    for value in (xlim, ylim):
        if isinstance(value, str):
            raise TypeError(
                f"xlim and ylim must be pairs (low, high), but got {describe(value)}; in place of "
                "a format string such as 'r--', write color='r' and linestyle='--'"
            )
    return optional_limits(xlim, ylim)


def _add(
    formulas: list[Formula], given: Given, ax: Any, refine: bool, style: Keywords, extras: Keywords
) -> Any:
    """An artist for each formula, all framed together; or for a lone formula, its artist."""
    ax = axes_for(ax)
    transform = checked_transform(style.pop("transform", None), ax)
    subjects = [Subject(formula, given, transform) for formula in formulas]
    with subjects[0].shown_on(ax, *subjects[1:]) as screen, ExitStack() as on_error:
        formulas = [within_knots(formula).within(screen.view.window) for formula in formulas]
        kinds = [Region if is_region(formula) else Curve for formula in formulas]
        if extras and (Curve not in kinds or not refine):
            what = "refine=False finds none" if Curve in kinds else "f is a region"
            raise TypeError(f"{next(iter(extras))} is for a curve, but {what}")
        artists: list[Any] = []
        for f, kind, own in zip(formulas, kinds, styles_of_members(formulas, style), strict=True):
            own = {key: value for key, value in own.items() if _takes(kind, key, kinds)}
            artist = _region(ax, f, own) if kind is Region else _curve(ax, f, own, extras)
            artist._refine = refine or f.points is not None
            artists.append(artist)
            on_error.callback(_discard, artist)
        for artist, formula, subject in zip(artists, formulas, subjects, strict=True):
            attach(artist, formula, subject, "values" in extras and isinstance(artist, Curve))
        on_error.pop_all()
    if "values" in extras and len(curves := [x for x in artists if isinstance(x, Curve)]) > 1:
        ends = [curve.get_clim() for curve in curves]
        curves[0].set_clim(np.min(ends), np.max(ends))
        for curve in curves:
            curve.norm = curves[0].norm
    return artists if artists[1:] else artists[0]


def _takes(kind: type, keyword: str, kinds: Sequence[type]) -> bool:
    """Whether a keyword is for this kind of artist, as it is unless it suits only the other."""
    suited = [each for each in kinds if hasattr(each, f"set_{keyword}")]
    return kind in suited or not suited or keyword == "c"


def _discard(artist: LiveArtist) -> None:
    if artist.axes:
        artist.remove()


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


def _curve(ax: Axes, formula: Formula, style: Keywords, extras: Keywords) -> Curve:
    curve = Curve([], [])
    curve._take_colors(extras.get("values"), style)
    curve._arrows, curve._has_ends = extras.get("arrows", 0), "ends" in extras
    style = normalize_kwargs(style, Line2D)
    if formula.points is not None:
        style = {"marker": "o", "linestyle": "None", "zorder": Line2D.zorder + 0.5, **style}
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
