"""The public functions that plot many levels of one function, and the choice of those levels."""

from copy import deepcopy
from functools import partial
from inspect import signature
from numbers import Integral
from typing import Any, TypeVar, cast

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.cm import ScalarMappable
from matplotlib.collections import Collection
from matplotlib.colors import BoundaryNorm, LogNorm, Normalize
from matplotlib.contour import ContourSet
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from ..._api.inputs import read_2d
from ..._field.estimates import function_of
from ..._field.formula import Formula, Gradient, Variables
from ..._framing.features import keeps_growing
from ..._framing.knots import within_knots
from ..._framing.survey import Given
from ..._graph.node import UNDEFINED, apply
from ..._plane.scene import SceneOptions, scene_of
from ..._search.roots import closest
from ..._util.arguments import LARGEST, Limits, describe, optional_limits
from ..._util.arrays import quietly
from ..._util.types import Array, Floats, Params, Plottable, Points
from ..painting import Keywords
from ..plotting import attach, refuse
from ..screen import Screen, checked_transform
from ..window import Subject, axes_for
from .artists import Bands, Contours, LiveContourSet
from .classes import PALETTE, ClassBands, ClassBorders, labels_of

Kind = TypeVar("Kind", bound=LiveContourSet)

_PLURALS = {"color": "colors", "linewidth": "linewidths", "linestyle": "linestyles"}
_MOST_LEVELS = 1000  # more could not be told apart on a screen
_MOST_CLASSES = 40  # more integers than these are numbers
_GRID = 200  # steps a side, of the samples from which levels are chosen
_LOG_STEPS = (  # round numbers that cut a decade about evenly
    [1, 3],
    [1, 2, 5],
    [1, 2, 3, 5],
    [1, 1.5, 2, 3, 5, 7],
    [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8],
)


def contour(
    f: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    levels: int | ArrayLike | None = None,
    ax: Axes | None = None,
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    **style: Any,
) -> Contours:
    """Plot the curves f = c for many values c, each as exact as a single curve.

    Args:
        f, xlim, ylim, ax, where, params, variables, gradient: As for `plot`.
        levels: The values of f, or about how many round values to pick from those in view.
            Without them, integers, booleans and other labels are classes, whose borders are drawn.
        **style: As for matplotlib's `contour`: cmap, norm, colors, linewidths, linestyles.

    Returns:
        A `ContourSet`, which `colorbar` and `clabel` take, and which has `set_params`.
    """
    refuse(style, filled="shade the bands between levels with contourf")
    formula = read_2d(f, params, variables, gradient, where, role="values", purpose="field")
    return _add(Contours, formula, (xlim, ylim), levels, ax, style)


def contourf(
    f: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    levels: int | ArrayLike | None = None,
    ax: Axes | None = None,
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    **style: Any,
) -> Bands:
    """Fill the bands between values of f, with exact edges; or give each class a colour.

    Args:
        f, xlim, ylim, levels, ax, where, params, variables, gradient: As for `contour`.
        **style: As for matplotlib's `contourf`: cmap, norm, colors, alpha, extend, hatches.

    Returns:
        A filled `ContourSet`, which `colorbar` takes, and which has `set_params`.
    """
    refuse(style, filled="draw lines with contour")
    formula = read_2d(f, params, variables, gradient, where, role="values", purpose="field")
    return _add(Bands, formula, (xlim, ylim), levels, ax, {**style, "filled": True})


def _add(
    kind: type[Kind], f: Formula, limits: Given, levels: object, ax: Axes | None, style: Keywords
) -> Kind:
    given, values = optional_limits(*limits), _checked_levels(levels)
    if kind is Bands and not isinstance(values, int) and len(values) < 2:
        raise ValueError("contourf needs two levels or more to fill between; fill shades f < 0")
    outer: list[Any] = [0.0] if isinstance(values, int) else np.unique(values[[0, -1]]).tolist()
    if levels is None and "norm" not in style and f.root.is_condition and labels_of(f):
        outer = [None]
    else:
        f.real_value("a contour")
    ax = axes_for(ax)
    transform = checked_transform(style.pop("transform", None), ax)
    style = {_PLURALS.get(k, k): v for k, v in normalize_kwargs(style, Collection).items()}
    if isinstance(norm := style.get("norm"), str):  # a contour set knows LogNorm only by its class
        style["norm"] = LogNorm() if norm == "log" else ScalarMappable(style["norm"]).norm
    with (subject := Subject(f, given, transform, outer, isinstance(values, int))).shown_on(
        ax
    ) as at:
        f, choice = within_knots(f).within(at.view.window), None
        if levels is None and norm is None and labels_of(f, at.view.window) is not None:
            attach(classes := _empty_classes(ax, style), f, subject, has_colors=True)
            if len(classes._classes or ()) <= _MOST_CLASSES:
                return cast(Kind, classes)
            classes.remove()
        if isinstance(values, int):
            choice = partial(_round_levels, f, values, style), at.view.window
            values, tails = choice[0](at)
            style = {**style, "extend": tails}
        contours = _empty_contours(kind, ax, values, style)
        contours._choice = choice if ax.get_autoscalex_on() or ax.get_autoscaley_on() else None
        attach(contours, f, subject, has_colors=True)
    return contours


def _empty_classes(ax: Axes, style: Keywords) -> LiveContourSet:
    """A contour set that takes its levels from the classes that it finds."""
    kind, levels = (ClassBands, [-0.5, 0.5]) if "filled" in style else (ClassBorders, [0.0])
    if all(style.get(name) is None for name in ("colors", "cmap", "vmin", "colorizer")):
        style = {**style, "colors": PALETTE if "filled" in style else rcParams["axes.edgecolor"]}
    contours: LiveContourSet = _empty_contours(kind, ax, np.array(levels), style)
    contours._classes = []
    return contours


def _empty_contours(kind: type[Kind], ax: Axes, levels: Floats, style: Keywords) -> Kind:
    """A contour set with lines that change nothing, since matplotlib fits the Axes to them."""
    corners = np.array([ax.get_xlim(), ax.get_ylim()]).T
    data_limits, is_empty = ax.dataLim, ax.ignore_existing_data_limits
    automatic = ax.get_autoscalex_on(), ax.get_autoscaley_on()
    # Before 3.11, a contour set takes no properties of a collection but those in its signature.
    own = style.keys() & signature(ContourSet).parameters.keys()
    options = {name: style[name] for name in own}
    ax.set_autoscale_on(False)
    ax.dataLim = Bbox.null()
    try:
        contours = kind(ax, levels, [[corners]] * (len(levels) - ("filled" in style)), **options)
    finally:
        ax.dataLim, ax.ignore_existing_data_limits = data_limits, is_empty
        ax.set(autoscalex_on=automatic[0], autoscaley_on=automatic[1])
    try:
        contours.set(joinstyle="round", snap=False)
        contours.set(**{name: value for name, value in style.items() if name not in own})
    except BaseException:
        contours.remove()
        raise
    return contours


def _checked_levels(levels: object) -> int | Array:
    if levels is None:
        return 8
    if isinstance(levels, Integral) and 0 < int(levels) <= _MOST_LEVELS:
        return int(levels)
    try:
        values = np.unique(np.asarray(levels, dtype=float))
    except (TypeError, ValueError):
        raise TypeError(f"levels must be a count or numbers, but got {describe(levels)}") from None
    is_usable = 0 < len(values) <= _MOST_LEVELS and np.isfinite(values).all()
    if isinstance(levels, Integral) or not is_usable:
        raise ValueError(
            f"levels must be a count from 1 to {_MOST_LEVELS}, or up to that many finite values, "
            f"but got {describe(levels)}; extend= fills what lies beyond them"
        )
    return values


@quietly()
def _values_in_view(formula: Formula, screen: Screen) -> tuple[Floats, list[bool]]:
    """f on a coarse grid and at its extremes; and whether it has a pole downward, and upward."""
    options = SceneOptions(chart=screen.chart, levels=(LARGEST,), edges=False)
    ((value, guard, _),) = scene_of(
        formula.within(screen.view.window), screen.view, options
    ).relation.equations
    f = function_of(apply("where", guard, value, UNDEFINED), screen.view)
    grid = np.indices((_GRID + 1, _GRID + 1)).reshape(2, -1) / _GRID

    def at(shares: Points) -> Floats:
        if screen.is_rectangular:
            return f.values([np.interp(shares[k], (0, 1), screen.spans[k]) for k in (0, 1)])
        points = screen.under(*(shares[k].clip(0, 1) * screen.size[k] for k in (0, 1)))
        is_shown = (np.abs(points.T / screen.view.size - 0.5) <= 0.5).all(axis=-1).T
        return np.where(is_shown, f.values(points), np.nan)

    def ever_closer(sign: int) -> Floats:
        far = grid[:, np.argsort(sign * values)[:16]]
        near = closest(lambda p: sign * at(p), far, 1 / _GRID, zooms=6)
        nearer = closest(lambda p: sign * at(p), near, 1 / _GRID / 2**6, zooms=6)
        return np.array([at(far), at(near), at(nearer)])

    values = at(grid)
    lows, highs = ever_closer(1), ever_closer(-1)
    values = np.r_[values, lows[-1], highs[-1]]
    return values[np.isfinite(values)], [any(map(keeps_growing, *each)) for each in (lows, highs)]


def _round_levels(f: Formula, count: int, style: Keywords, screen: Screen) -> tuple[Floats, str]:
    """Round levels over f's values in view, and on which sides values are left beyond them.

    They are about evenly spaced in colour. For filled bands, the outer ones enclose the values.
    """
    locator, norm = style.get("locator"), getattr(style.get("colorizer"), "norm", style.get("norm"))
    is_log = isinstance(norm, LogNorm) or isinstance(locator, LogLocator)
    (values, has_poles), covering = _values_in_view(f, screen), "filled" in style
    values = values[values > 0] if is_log else values
    if not values.size or values.min() == values.max():
        raise ValueError("f is constant or undefined in view, so it has no levels; pass levels=")
    usual = _usual_range(values, tail=0.05, reach=3)
    low, high = np.where(has_poles, usual, (values.min(), values.max()))
    if is_bent := is_log or norm is not None and type(norm).__call__ is not Normalize.__call__:
        scale = deepcopy(norm or LogNorm())
        low, high = (low, high) if isinstance(norm, BoundaryNorm) else _range_under(scale, values)
    if locator or not is_bent:
        ticks = np.asarray((locator or MaxNLocator(count + 1)).tick_values(low, high))
    else:
        ticks = _log_ticks(low, high, count) if is_log else _ticks_under(scale, low, high, count)
    slack = 1e-9 * (ticks if is_log else high - low)  # an extreme may be a level, but for rounding
    first = int(np.count_nonzero(ticks - slack <= low))
    last = int(np.count_nonzero(ticks + slack < high))
    if not covering and first >= last:
        return np.array([(low + high) / 2]), style.get("extend", "neither")
    first, last = (max(first - 1, 0), last + 1) if covering else (first, last)
    # A colour bar marks every other one of many levels, and labels only powers of ten.
    if is_log and last - first > 10 and np.log10(ticks[first + 1]).round(9) % 1 == 0:
        first += np.log10(ticks[first]).round(9) % 1 != 0
    below, above = values.min() < (ticks - slack)[first], values.max() > (ticks + slack)[:last][-1]
    levels = ticks[first:last].astype(float)
    if covering:  # or rounding could leave a plateau blank
        levels[0] = levels[0] if below else min(levels[0], values.min())
        levels[-1] = levels[-1] if above else max(levels[-1], values.max())
    tails = ("neither", "min", "max", "both")[covering * (below + 2 * above)]
    return levels, style.get("extend", tails)


def _range_under(norm: Normalize, values: Floats) -> Floats:
    """The range that a norm colours, less any tails that would leave most values in one band."""
    norm.autoscale_None(values)
    shares = np.asarray(norm(values)).clip(0, 1)
    for tail in (0.002, 0.01, 0.03, 0.1):
        ends = _usual_range(shares, tail, reach=0.3)
        if np.histogram(shares, 8, ends)[0].max() < 0.45 * len(shares):
            break
    return np.asarray(norm.inverse(np.array(ends if ends[0] < ends[1] else (0.0, 1.0))))


def _ticks_under(norm: Normalize, low: float, high: float, count: int) -> Floats:
    """Ticks that a norm spaces about evenly, each rounded as far as its neighbours allow."""
    if isinstance(norm, BoundaryNorm):
        return np.asarray(norm.boundaries, float)
    ticks = np.asarray(norm.inverse(np.linspace(norm(low), norm(high), count + 1)))
    gaps = np.pad(np.diff(ticks), 1, mode="edge")
    units = 10 ** np.floor(np.log10(np.minimum(gaps[:-1], gaps[1:]) / 2))
    outward = np.r_[-0.499999, np.zeros(count - 1), 0.499999]
    return np.unique(np.rint(ticks / units + outward) * units + 0.0)


def _usual_range(values: Floats, tail: float, reach: float) -> tuple[float, float]:
    """The range of the values, less a `tail` that runs `reach` times the rest, as at a pole."""
    low, a, b, high = np.quantile(values, [0, tail, 1 - tail, 1])
    far = reach * (b - a) or np.inf
    return a if a - low > far else low, b if high - b > far else high


def _log_ticks(low: float, high: float, count: int) -> Floats:
    """Ticks on a log scale, by whichever round spacing comes nearest to the count."""
    first, last = np.floor(np.log10(low)), np.ceil(np.log10(high))
    choices = [10.0 ** np.arange(first // k * k, last + k, k) for k in (1, 2, 3, 4, 5, 10, 20, 50)]
    choices += [np.outer(10.0 ** np.arange(first, last + 1), steps).ravel() for steps in _LOG_STEPS]
    inner = np.array([np.count_nonzero((ticks > low) & (ticks < high)) for ticks in choices])
    best = int(np.abs(inner - count).argmin())
    is_near = abs(inner[best] - count) <= max(count / 3, 1)
    return choices[best] if is_near else np.geomspace(low, high, count + 2)
