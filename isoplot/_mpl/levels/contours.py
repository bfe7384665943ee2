"""Many levels of one function, as a contour set that is computed for the view."""

from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import Collection
from matplotlib.colors import LogNorm
from matplotlib.contour import ContourSet
from matplotlib.path import Path
from matplotlib.text import Text
from numpy.typing import ArrayLike

from ..._api.inputs import read_flat
from ..._field.formula import Formula, Gradient, Variables
from ..._graph.rewrite.canonical import canonical
from ..._plane.curves.polylines import polylines_of
from ..._plane.scene import Scene2D, SceneOptions
from ..._search.segments import kept_where
from ..._util.arguments import Limits, optional_limits
from ..._util.arrays import quietly
from ..._util.types import Array, Params, Segments
from ..live import LiveArtist
from ..painting import compound_path, drawable
from ..plotting import attach, refuse
from ..screen import Screen
from ..window import axes_for, choose_window, show
from .bands import Bands
from .choice import checked_levels, round_levels, values_in_view

_PLURALS = {"color": "colors", "linewidth": "linewidths", "linestyle": "linestyles"}


def contour(
    f: Any,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    levels: int | ArrayLike | None = None,
    ax: Axes | None = None,
    where: Any = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    **style: Any,
) -> "Contours":
    """Plot the curves f = c for many values c, each as exact as a single curve.

    Args:
        f, xlim, ylim, ax, where, params, variables, gradient: As for `plot`.
        levels: The values of f, or about how many round values to pick from those in view.
        **style: As for matplotlib's `contour`: cmap, norm, colors, linewidths, linestyles.

    Returns:
        A `ContourSet`, which `colorbar` and `clabel` take, and which has `set_params`.
    """
    refuse(style, filled="shade the bands between levels with contourf")
    formula = read_flat(f, params, variables, gradient, where)
    return _add(Contours, formula, (xlim, ylim), levels, ax, style)


def contourf(
    f: Any,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    levels: int | ArrayLike | None = None,
    ax: Axes | None = None,
    where: Any = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    **style: Any,
) -> Bands:
    """Fill the bands between values of f, with edges as exact as a curve.

    Args:
        f, xlim, ylim, levels, ax, where, params, variables, gradient: As for `contour`.
        **style: As for matplotlib's `contourf`: cmap, norm, colors, alpha, extend, hatches.

    Returns:
        A filled `ContourSet`, which `colorbar` takes, and which has `set_params`.
    """
    refuse(style, filled="draw lines with contour")
    formula = read_flat(f, params, variables, gradient, where)
    return _add(Bands, formula, (xlim, ylim), levels, ax, {**style, "filled": True})


def _add(
    kind: Any, formula: Formula, limits: Any, levels: Any, ax: Axes | None, style: dict[str, Any]
) -> Any:
    given, values, is_filled = optional_limits(*limits), checked_levels(levels), kind is Bands
    if is_filled and not isinstance(values, int) and len(values) < 2:
        raise ValueError("contourf needs two levels or more to fill between; fill shades f < 0")
    formula.real_value("a contour")
    refuse(style, transform="move or turn the curves inside f")
    ax = axes_for(ax)
    outer = [0.0] if isinstance(values, int) else np.unique(values[[0, -1]]).tolist()
    window = choose_window(ax, formula, given, outer)
    style = {_PLURALS.get(k, k): v for k, v in normalize_kwargs(style, Collection).items()}
    if style.get("norm") == "log":  # a contour set knows a log scale only by its class
        style["norm"] = LogNorm()
    if isinstance(values, int):
        show(ax, window, LiveArtist())
        seen = values_in_view(formula, Screen(ax))
        values, tails = round_levels(seen, values, style, covering=is_filled)
        style = {"extend": tails, **style}
    contours = _empty_contours(kind, ax, values, style)
    # matplotlib's lowest band holds its lower level too.
    lowest = np.nextafter(values[0], -np.inf) if is_filled else values[0]
    contours._options = SceneOptions(levels=(float(lowest), *values[1:].tolist()), bands=is_filled)
    return attach(contours, ax, formula, window, has_colors=True)


class Contours(LiveArtist, ContourSet):
    """A contour set that is computed afresh for each view, leaving gaps for inline labels."""

    _paths: list[Path]
    _gaps: tuple[tuple[Text, float], ...] = ()  # each label, with the space beside it in points
    _label_levels: tuple[float, ...] = ()
    _traced: Scene2D | None = None  # the scene that the paths are of
    _is_drawing = False

    def get_paths(self) -> list[Path]:  # type: ignore[override]
        """One path for each level in view, in data units."""
        if self._is_attached and not self._is_drawing:
            self._update(Screen(self._ax))
        return self._paths

    def set_params(self, params: Params | None = None, /, **values: Any) -> None:
        """Give new `values`, or a dict `params` of them, to f, and remove the outdated labels."""
        super().set_params(params, **values)
        while self.labelTexts:
            self.pop_label()
        self._gaps = ()

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_traced": None}

    def clabel(self, *args: Any, **options: Any) -> list[Text]:
        """Label the levels in view. `args` and `options` are those of `ContourSet.clabel`."""
        self._ax.apply_aspect()
        self._traced = None
        self.get_paths()
        earlier = len(self.labelTexts)
        labels = super().clabel(*args, **options)
        if options.get("inline", True):
            spacing = options.get("inline_spacing", 5) * 72 / self._ax.figure.dpi
            self._gaps += tuple((label, spacing) for label in self.labelTexts[earlier:])
        return labels

    @allow_rasterization
    def draw(self, renderer: RendererBase) -> None:
        """Draw on `renderer`; matplotlib calls this."""
        if self.get_visible():
            screen = Screen.for_renderer(self._ax, renderer)
            self._check_unchanged(screen)
            self._update(screen, renderer)
            self._is_drawing = True
            try:
                ContourSet.draw(self, renderer)
            finally:
                self._is_drawing = False

    def _update(self, screen: Screen, renderer: RendererBase | None = None) -> None:
        scene, levels = self._scene(screen), np.asarray(self.levels)
        if scene is self._traced and not renderer:
            return
        self._traced = scene
        (branch,), value = scene.curves[0].branches, scene.curves[0].value
        assert value
        segments = branch.segments
        if not (renderer and screen.is_rectangular):
            segments = screen.inside(segments)
        for label, spacing in self._gaps:
            if renderer and label in self.labelTexts:
                own = segments[0, 2] == self._level_of(label)
                cut = _without_label(segments[..., own], screen, label, spacing, renderer)
                segments = np.concatenate([segments[..., ~own], cut], axis=-1)
        with quietly():
            sign = scene.finder.function(canonical(value), np.asarray(levels))
            lines = polylines_of([replace(branch, segments=segments)], sign, scene.diagnostics)
        self._report(scene.diagnostics)
        groups: list[list[Array]] = [[] for _ in levels]
        for line in lines:
            level = np.abs(levels - line[0, 2]).argmin()
            groups[level].append(screen.to_data(screen.densified(drawable(line))))
        # In place, since a setter would mark the figure stale in the middle of its own draw.
        self._paths[:] = map(compound_path, groups)

    def _level_of(self, label: Text) -> float:
        return self._label_levels[self.labelTexts.index(label)]

    def add_label(self, x: float, y: float, rotation: float, lev: Any, cvalue: Any) -> None:
        """Label the level `lev` at (`x`, `y`), with a `rotation` and a colour's `cvalue`."""
        super().add_label(x, y, rotation, lev, cvalue)
        self._label_levels = (*self._label_levels[: len(self.labelTexts) - 1], float(lev))


def _without_label(
    segments: Segments, screen: Screen, label: Text, spacing: float, renderer: Any
) -> Segments:
    text, font = label.get_text(), label.get_fontproperties()
    if "$" in text:
        width = max(label.get_window_extent(renderer).size)
    else:
        width = renderer.get_text_width_height_descent(text, font, False)[0]
    radius = (width / 2 + renderer.points_to_pixels(spacing)) * screen.zoom
    middle = label.get_transform().transform(label.get_position())

    def is_clear(points: Array) -> Array:
        there = screen.ax.transData.transform(screen.to_data(points.T))
        return np.hypot(*(there - middle).T) * screen.zoom > radius

    return kept_where(is_clear, segments)


def _empty_contours(kind: Any, ax: Axes, levels: Array, style: dict[str, Any]) -> Any:
    """matplotlib fits the Axes to a new contour set, so it gets lines that change nothing."""
    data_limits, is_empty = ax.dataLim.frozen(), ax.ignore_existing_data_limits
    automatic = ax.get_autoscalex_on(), ax.get_autoscaley_on()
    corners = np.array([ax.get_xlim(), ax.get_ylim()]).T
    # Before 3.11, a contour set takes no properties of a collection but those in its signature.
    own = style.keys() & signature(ContourSet).parameters.keys()
    options = {name: style[name] for name in own}
    ax.set_autoscale_on(False)
    try:
        contours = kind(ax, levels, [[corners]] * (len(levels) - (kind is Bands)), **options)
    finally:
        ax.dataLim.set_points(data_limits.get_points())
        ax.ignore_existing_data_limits = is_empty
        ax.set(autoscalex_on=automatic[0], autoscaley_on=automatic[1])
    try:
        contours.set(capstyle="round", joinstyle="round", snap=False)
        contours.set(**{name: value for name, value in style.items() if name not in own})
    except BaseException:
        contours.remove()
        raise
    contours.sticky_edges.x.clear()
    contours.sticky_edges.y.clear()
    return contours
