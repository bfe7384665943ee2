"""The artist for an equation."""

from typing import Any

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.backend_bases import MouseEvent, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D, segment_hits
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from .._plane.raster import filled
from .._plane.scene import Scene
from .._plane.stroke import reach_of
from .live import Live
from .painting import fill_path, outlines, paint, stroke, takes_pixels
from .screen import Screen


class Curve(Live, Line2D):
    """A line that is computed for the pixels it is drawn on. Get one from `isoplot.plot`.

    It takes every setter of matplotlib's `Line2D` but those for data.
    """

    def polylines(self) -> list[NDArray[np.float64]]:
        """The part of the curve that is in view, in data units, as `isoplot.polylines` gives."""
        return self._lines()

    @allow_rasterization
    def draw(self, renderer: RendererBase) -> None:
        """Draw on `renderer`; matplotlib calls this."""
        if not self.get_visible():
            return
        screen = Screen.for_renderer(self._ax, renderer)
        self._check_unchanged(screen)
        color = to_rgba(self.get_color(), self.get_alpha())
        renderer.open_group("curve", self.get_gid())
        if self._refine:
            width = screen.pixels(renderer, self.get_linewidth())
            scene = self._scene(screen, reach_of(width))
            self._fill_areas(renderer, screen, scene)
            stroke(renderer, screen, scene.curve.segments, self)
        else:
            self._paint_estimate(renderer, self.get_linewidth(), color)
        renderer.close_group("curve")
        self.stale = False

    def get_path(self) -> Path:
        """The curve in view, in data units, for the legend to avoid."""
        return self._footprint(self._lines)

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        """The box around the curve in view, in display units. `renderer` is not needed."""
        return self._extent()

    def contains(self, mouseevent: MouseEvent) -> tuple[bool, dict[str, Any]]:
        """Whether `mouseevent` lies within the pick radius of the curve."""
        if not self.axes or mouseevent.canvas is not self._ax.figure.canvas:
            return False, {}
        radius = self.get_pickradius() * self._ax.figure.dpi / 72
        for line in self._lines():
            x, y = self._ax.transData.transform(line).T
            with np.errstate(all="ignore"):
                if np.size(segment_hits(mouseevent.x, mouseevent.y, x, y, radius)):
                    return True, {}
        return False, {}

    def _fill_areas(self, renderer: RendererBase, screen: Screen, scene: Scene) -> None:
        if not (scene.area or any(cells.number for cells in scene.curve.solids)):
            return
        color = to_rgba(self.get_color(), self.get_alpha())
        if screen.is_rectangular and takes_pixels(renderer, self):
            paint(renderer, screen, filled(scene), color, self)
        else:
            fill_path(renderer, outlines(screen, filled(scene)), self, facecolor=color)
