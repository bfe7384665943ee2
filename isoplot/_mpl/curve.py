"""The artist for an equation."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.backend_bases import MouseEvent, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D, segment_hits
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from .._plane.curves.polylines import resampled, runs_of
from .._plane.raster.coverage import filled
from .._plane.raster.smoothstep import reach_of
from .._plane.scene import Scene2D
from .._util.arrays import quietly
from .._util.errors import warn
from .._util.types import Floats
from .coloring import Colored
from .decoration import draw_arrows, draw_ends, draw_markers, stroke_in_colors
from .live import LiveArtist
from .painting import (
    Color,
    drawable,
    fill_path,
    is_smoothstep,
    outlines,
    paint,
    stroke_lines,
    stroke_segments,
    takes_pixels,
    with_gaps,
)
from .screen import Screen

_COLOR_STEP = 2.0  # px


class Curve(LiveArtist, Line2D, Colored):
    """A line that is computed for the pixels it is drawn on. Get one from `isoplot.plot`.

    It takes every setter of matplotlib's `Line2D` but those for data. With `values`, `colorbar`
    takes it too.
    """

    _arrows = 0
    _has_ends = False

    def polylines(self) -> list[NDArray[np.float64]]:
        """The part of the curve that is in view, in data units, as `isoplot.polylines` gives."""
        return self._lines()

    def get_xydata(self) -> NDArray[np.float64]:
        """The points of the curve in view, shaped (n, 2), with a row of NaN between its pieces."""
        return with_gaps(self._lines() if self._is_attached and self._refine else [])

    def get_xdata(self, orig: bool = True) -> NDArray[np.float64]:
        """The x of `get_xydata`. `orig` makes no difference."""
        return self.get_xydata()[:, 0]

    def get_ydata(self, orig: bool = True) -> NDArray[np.float64]:
        """The y of `get_xydata`. `orig` makes no difference."""
        return self.get_xydata()[:, 1]

    def set_xdata(self, x: Any) -> None:
        """A curve has no data to set, so `x` is ignored, with a warning."""
        self._ignore_data(super().set_xdata, x)

    def set_ydata(self, y: Any) -> None:
        """A curve has no data to set, so `y` is ignored, with a warning."""
        self._ignore_data(super().set_ydata, y)

    def get_bbox(self) -> Bbox:
        """The box around the curve in view, in data units."""
        box = Bbox.null()
        box.update_from_data_xy(self.get_xydata())
        return box

    @allow_rasterization
    def draw(self, renderer: RendererBase) -> None:
        """Draw on `renderer`; matplotlib calls this."""
        if not self.get_visible():
            return
        screen = Screen.for_renderer(self._ax, renderer)
        self._check_unchanged(screen)
        renderer.open_group("curve", self.get_gid())
        if self._refine:
            scene = self._scene(screen, reach_of(screen.pixels(renderer, self.get_linewidth())))
            self._fill_areas(renderer, screen, scene)
            self._stroke(renderer, screen, scene)
            self._decorate(renderer, screen, scene)
            self._report(scene.diagnostics)
        else:
            self._paint_estimate(renderer, self.get_linewidth(), self._ink)
        renderer.close_group("curve")
        self.stale = False

    def get_path(self) -> Path:
        """The curve in view, in data units, for the legend to avoid."""
        return self._footprint(self._lines)

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        """The box around the curve in view, in display units. `renderer` is not needed."""
        return self._extent()

    def contains(self, mouseevent: MouseEvent) -> tuple[bool, dict[str, Any]]:
        """Whether `mouseevent` is within the pick radius. `ind` indexes `get_xydata`."""
        if not self.axes or mouseevent.canvas is not self._ax.figure.canvas:
            return False, {}
        radius = self.get_pickradius() * self._ax.figure.dpi / 72
        x, y = self._ax.transData.transform(self.get_xydata()).T
        with quietly():
            hits = np.asarray(segment_hits(mouseevent.x, mouseevent.y, x, y, radius), int)
        return len(hits) > 0, {"ind": hits}

    def _ignore_data(self, setter: Any, data: Any) -> None:
        if not hasattr(self, "_formula"):
            setter(data)
        else:
            warn("a Curve is computed from f, so new data are ignored; use set_params or plot anew")

    @property
    def _ink(self) -> Color:
        return to_rgba(self.get_color(), self.get_alpha())

    def _try_out(self) -> None:
        super()._try_out()
        if self._values is not None:
            screen = Screen(self._ax)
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

    def _stroke(self, renderer: RendererBase, screen: Screen, scene: Scene2D) -> None:
        if self._values is None and is_smoothstep(renderer, self):
            stroke_segments(renderer, screen, scene.segments, self)
        elif self.get_linestyle() != "None":
            lines, colors = self._shown(screen, scene, scene.finder.margin * screen.is_rectangular)
            if colors:
                stroke_in_colors(renderer, lines, colors, self)
            else:
                stroke_lines(renderer, lines, self)

    def _decorate(self, renderer: RendererBase, screen: Screen, scene: Scene2D) -> None:
        if self.get_marker() not in ("None", "none", "", " "):
            draw_markers(renderer, list(map(screen.line_to_display, screen.lines_of(scene))), self)
        if self._arrows:
            draw_arrows(renderer, *self._shown(screen, scene), self._arrows, self)
        if self._has_ends:
            points, is_filled = scene.ends
            places = self._ax.transData.transform(screen.to_data(points.T))
            draw_ends(renderer, places, is_filled, self)

    def _fill_areas(self, renderer: RendererBase, screen: Screen, scene: Scene2D) -> None:
        if not (scene.area or scene.solids):
            return
        if screen.is_rectangular and takes_pixels(renderer, self):
            paint(renderer, screen, filled(scene), self._ink, self)
        else:
            fill_path(renderer, outlines(screen, scene), self, facecolor=self._ink)
