"""The artist for an equation."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from matplotlib.backend_bases import MouseEvent, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D, segment_hits
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike, NDArray

from .._plane.curves.polylines import resampled, runs_of
from .._plane.scene import Scene2D
from .._util.arrays import quietly
from .._util.errors import warn
from .._util.types import Floats, Indices
from .coloring import Colored
from .decoration import draw_arrows, draw_ends, draw_markers, stroke_in_colors
from .live import StrokedArtist
from .painting import (
    compound_path,
    drawable,
    fill_scene,
    is_smoothstep,
    stroke_lines,
    stroke_segments,
    with_gaps,
)
from .screen import Screen

_COLOR_STEP = 2.0  # px of one colour, which is too short to show as a step


class Curve(StrokedArtist, Line2D, Colored):
    """A line that is computed for the pixels it is drawn on. Get one from `isoplot.plot`.

    It takes every setter of matplotlib's `Line2D` but those for data. With `values`, `colorbar`
    takes it too.
    """

    _arrows = 0
    _has_ends = False

    def get_xydata(self) -> NDArray[np.float64]:
        """The points of the curve in view, shaped (n, 2), with a row of NaN between its pieces."""
        return with_gaps(self.polylines() if self._is_attached and self._refine else [])

    def get_xdata(self, orig: bool = True) -> NDArray[np.float64]:
        """The x of `get_xydata`. `orig` makes no difference."""
        return self.get_xydata()[:, 0]

    def get_ydata(self, orig: bool = True) -> NDArray[np.float64]:
        """The y of `get_xydata`. `orig` makes no difference."""
        return self.get_xydata()[:, 1]

    def set_xdata(self, x: ArrayLike) -> None:
        """A curve has no data to set, so `x` is ignored, with a warning."""
        self._ignore_data(super().set_xdata, x)

    def set_ydata(self, y: ArrayLike) -> None:
        """A curve has no data to set, so `y` is ignored, with a warning."""
        self._ignore_data(super().set_ydata, y)

    def get_bbox(self) -> Bbox:
        """The box around the curve in view, in data units."""
        return _box_around(self.get_xydata())

    def get_path(self) -> Path:
        """The curve in view, in data units, for the legend to avoid."""
        return compound_path(self.polylines() if self._is_attached and self._refine else [])

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        """The box around the curve in view, in display units. `renderer` is not needed."""
        if not (points := self.get_xydata()).size:
            return self._ax.bbox.frozen()
        return _box_around(self.get_transform().transform(points))

    def contains(self, mouseevent: MouseEvent) -> tuple[bool, dict[str, Indices]]:
        """Whether `mouseevent` is within the pick radius. `ind` indexes `get_xydata`."""
        if not self.axes or mouseevent.canvas is not self._ax.figure.canvas:
            return False, {}
        radius = self.get_pickradius() * self._ax.figure.dpi / 72
        x, y = self.get_transform().transform(self.get_xydata()).T
        with quietly():
            hits = np.asarray(segment_hits(mouseevent.x, mouseevent.y, x, y, radius), int)
        return len(hits) > 0, {"ind": hits}

    def _ignore_data(self, setter: Callable[[ArrayLike], None], data: ArrayLike) -> None:
        if not hasattr(self, "_formula"):
            setter(data)
        else:
            warn("a Curve is computed from f, so new data are ignored; use set_params or plot anew")

    def _fill_color(self) -> ColorType:
        return to_rgba(self.get_color(), self.get_alpha())

    def _try_out(self, screen: Screen) -> None:
        super()._try_out(screen)
        if self._values is not None:
            valued = self._valued_lines(screen, self._scene(screen), 0)
            self._fit_colors(np.concatenate([[], *(values for _, values in valued)]))

    @quietly()
    def _valued_lines(
        self, screen: Screen, scene: Scene2D, beyond: float
    ) -> list[tuple[Floats, Floats]]:
        """The lines in short steps, each with the values at its points."""
        f = self._value_function()
        found: list[tuple[Floats, Floats]] = []
        for curve in scene.curves:
            follows_t = curve.value is None and (self._formula.is_parametric or f.is_of_angle)
            if follows_t:
                (branch,) = curve.branches
                path, segments = branch.path, screen.inside(branch.segments, beyond)
                lines = runs_of(resampled(path, segments, screen.view, _COLOR_STEP))
            else:
                lines = screen.lines_of(replace(scene, curves=[curve], area=None), beyond)
                lines = [screen.densified(drawable(line), _COLOR_STEP) for line in lines]
            if lines:
                points = np.concatenate(lines)
                if follows_t:
                    values = f(*path[0].view.to_data(points.T[2:]))
                else:
                    values = f.on(screen.chart, *screen.to_data(points).T)
                stops = np.cumsum([len(line) for line in lines])
                found += zip(lines, np.split(values, stops[:-1]), strict=True)
        return found

    def _shown(
        self, screen: Screen, scene: Scene2D, beyond: float = 0
    ) -> tuple[list[Floats], list[Floats]]:
        """The lines in display units, and with `values` a colour for each of their steps."""
        if self._values is None:
            lines, colors = screen.lines_of(replace(scene, area=None), beyond), []
        else:
            valued = self._valued_lines(screen, scene, beyond)
            lines = [line for line, _ in valued]
            colors = [self.to_rgba((v[:-1] + v[1:]) / 2, self.get_alpha()) for _, v in valued]
        return [screen.line_to_display(line) for line in lines], colors

    def _draw_scene(self, renderer: RendererBase, screen: Screen, scene: Scene2D) -> None:
        if scene.area or scene.solids:
            fill_scene(renderer, screen, scene, self._fill_color(), self)
        if self._values is None and is_smoothstep(renderer, self):
            stroke_segments(renderer, screen, scene.segments, self)
        elif self.get_linestyle() != "None":
            lines, colors = self._shown(screen, scene, scene.finder.margin * screen.is_rectangular)
            if colors:
                stroke_in_colors(renderer, lines, colors, self)
            else:
                stroke_lines(renderer, lines, self)
        self._decorate(renderer, screen, scene)

    def _decorate(self, renderer: RendererBase, screen: Screen, scene: Scene2D) -> None:
        if self.get_marker() not in ("None", "none", "", " "):
            lines = list(map(screen.line_to_display, screen.lines_of(scene)))
            draw_markers(renderer, lines, self, self._ax)
        if self._arrows:
            draw_arrows(renderer, *self._shown(screen, scene), self._arrows, self)
        if self._has_ends:
            points, is_filled = scene.ends
            places = screen.transform.transform(screen.to_data(points.T))
            draw_ends(renderer, places, is_filled, self, self._ax)


def _box_around(points: Floats) -> Bbox:
    box = Bbox.null()
    box.update_from_data_xy(points)
    return box
