"""Many levels of one function, as a contour set that is computed for the view."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import Collection
from matplotlib.contour import ContourSet
from matplotlib.path import Path
from matplotlib.text import Text
from numpy.typing import ArrayLike

from .._arguments import Limits, optional_limits
from .._field.model import Gradient, Variables
from .._plane.curves import kept_where
from .._plane.paths import link
from .._plane.subject import subject_of
from .._read.callables import Params
from .._types import Array
from .levels import checked_levels, round_levels
from .live import Live
from .painting import compound_path, drawable
from .plotting import attach, refuse
from .screen import Screen
from .window import axes_for, choose_window, show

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
    given, values = optional_limits(xlim, ylim), checked_levels(levels)
    subject = subject_of(f, where, params, variables, gradient)
    refuse(style, transform="move or turn the curves inside f", filled="shade bands with fill")
    ax = axes_for(ax)
    outermost = [0.0] if isinstance(values, int) else values[[0, -1]]
    window = choose_window(ax, [replace(subject, level=c) for c in outermost], given)
    style = {_PLURALS.get(k, k): v for k, v in normalize_kwargs(style, Collection).items()}
    if isinstance(values, int):
        show(ax, window, Live())
        values = round_levels(subject, Screen(ax), values, style.get("norm"))
    return attach(_empty_contours(ax, values, style), ax, subject, window)


class Contours(Live, ContourSet):
    """A contour set that is computed afresh for each view, leaving gaps for inline labels."""

    cvalues: Array
    _gaps: tuple[tuple[Text, float], ...] = ()  # each label, with the space beside it in points

    def set_params(self, params: Params | None = None, /, **values: Any) -> None:
        """Give new `values`, or a dict `params` of them, to f, and remove the outdated labels."""
        super().set_params(params, **values)
        while self.labelTexts:
            self.pop_label()
        self._gaps = ()
        self._update(Screen(self._ax))

    def clabel(self, *args: Any, **options: Any) -> list[Text]:
        """Label the levels in view. `args` and `options` are those of `ContourSet.clabel`."""
        self._ax.apply_aspect()
        self._update(Screen(self._ax))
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
            ContourSet.draw(self, renderer)

    def _try_out(self) -> None:
        screen = Screen(self._ax)
        self._check_unchanged(screen)
        self._update(screen)
        scenes = [scene for *_, scene in self._found.values()]
        if not any(scene.curve or scene.undecided for scene in scenes):
            scenes[0].warn_if_misleading()

    def _update(self, screen: Screen, renderer: RendererBase | None = None) -> None:
        # In place, since a setter would mark the figure stale in the middle of its own draw.
        paths: Any = self.get_paths()
        paths[:] = [self._path(screen, level, renderer) for level in np.asarray(self.levels)]

    def _path(self, screen: Screen, level: float, renderer: RendererBase | None) -> Path:
        scene = self._scene(screen, subject=replace(self._subject, level=level))
        segments = screen.to_raster(scene.outline if renderer else screen.inside(scene.outline))
        for label, spacing in self._gaps if renderer else ():
            if label in self.labelTexts and self._level_of(label) == level:
                segments = _without_label(segments, screen, label, spacing, renderer)
        to_data = self._ax.transData.inverted()
        lines = [to_data.transform(screen.to_display(drawable(line))) for line in link(segments)]
        return compound_path(lines)

    def _level_of(self, label: Text) -> float:
        value = self.labelCValues[self.labelTexts.index(label)]
        return float(np.asarray(self.levels)[list(np.asarray(self.cvalues)).index(value)])


def _without_label(
    segments: Array, screen: Screen, label: Text, spacing: float, renderer: Any
) -> Array:
    width = renderer.get_text_width_height_descent(
        label.get_text(), label.get_fontproperties(), False
    )[0]
    if "$" in label.get_text():
        width = max(label.get_window_extent(renderer).size)
    radius = (width / 2 + renderer.points_to_pixels(spacing)) * screen.zoom
    x, y = screen.from_display(label.get_transform().transform(label.get_position()))
    return kept_where(lambda u, v: np.hypot(u - x, v - y) > radius, segments)


def _empty_contours(ax: Axes, levels: Array, style: dict[str, Any]) -> Contours:
    """matplotlib fits the Axes to a new contour set, so it gets lines that change nothing."""
    data_limits, is_empty = ax.dataLim.frozen(), ax.ignore_existing_data_limits
    automatic = ax.get_autoscalex_on(), ax.get_autoscaley_on()
    corners = np.array([ax.get_xlim(), ax.get_ylim()]).T
    ax.set_autoscale_on(False)
    try:
        style = {"capstyle": "round", "joinstyle": "round", "snap": False, **style}
        contours = Contours(ax, levels, [[corners]] * len(levels), **style)
    finally:
        ax.dataLim.set_points(data_limits.get_points())
        ax.ignore_existing_data_limits = is_empty
        ax.set(autoscalex_on=automatic[0], autoscaley_on=automatic[1])
    contours.sticky_edges.x.clear()
    contours.sticky_edges.y.clear()
    return contours
