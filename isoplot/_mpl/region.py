"""The artist for an inequality."""

from typing import Any

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.backend_bases import MouseEvent, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from .._plane.paths import polygons
from .._plane.pieces import Segments, joined
from .._plane.raster import filled
from .._plane.scene import Scene
from .._plane.stroke import reach_of
from .live import Live
from .painting import copy_style, fill_path, outlines, paint, stroke, takes_pixels
from .screen import Screen


class Region(Live, PathPatch):
    """A patch that is computed for the pixels it is drawn on. Get one from `isoplot.fill`.

    It takes the setters of matplotlib's `Patch`. Unless a line style is set, its edge is dashed
    where the inequality is strict.
    """

    _dashes_strict_edges = True

    def polylines(self) -> list[NDArray[np.float64]]:
        """The part of the edge that is in view, in data units, as `isoplot.polylines` gives."""
        return self._lines()

    def set_linestyle(self, ls: Any) -> None:
        """Draw the whole edge in the line style `ls`, strict or not."""
        super().set_linestyle(ls)
        self._dashes_strict_edges = False

    set_ls = set_linestyle

    @allow_rasterization
    def draw(self, renderer: RendererBase) -> None:
        """Draw on `renderer`; matplotlib calls this."""
        if not self.get_visible():
            return
        screen = Screen.for_renderer(self._ax, renderer)
        self._check_unchanged(screen)
        renderer.open_group("region", self.get_gid())
        if self._refine:
            width = screen.pixels(renderer, self.get_linewidth())
            scene = self._scene(screen, reach_of(width))
            self._draw_face(renderer, screen, scene)
            for segments, linestyle in self._edges(scene):
                stroke(renderer, screen, segments, self._pen(linestyle))
        else:
            self._paint_estimate(renderer, self.get_linewidth(), to_rgba(self.get_facecolor()))
        renderer.close_group("region")
        self.stale = False

    def get_path(self) -> Path:
        """The outline of the region in view, in data units, for the legend to avoid."""
        return self._footprint(self._outlines)

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        """The box around the region in view, in display units. `renderer` is not needed."""
        screen = Screen(self._ax)
        path = outlines(screen, filled(self._scene(screen))) if self._refine else None
        return path.get_extents() if path else self._ax.bbox.frozen()

    def contains(
        self, mouseevent: MouseEvent, radius: float | None = None
    ) -> tuple[bool, dict[Any, Any]]:
        """Whether the condition holds at `mouseevent`. `radius` is not used."""
        if not self.axes or not self._ax.contains(mouseevent)[0]:
            return False, {}
        f, relation = self._subject.seen(Screen(self._ax).view)
        point = self._ax.transData.inverted().transform([(mouseevent.x, mouseevent.y)])
        return bool(f.function.of(relation.area).values(list(point.T))[0]), {}

    def _outlines(self) -> list[NDArray[np.float64]]:
        screen = Screen(self._ax)
        lines = polygons(filled(self._scene(screen)))
        return [screen.to_data(screen.densified(line)) for line in lines]

    def _draw_face(self, renderer: RendererBase, screen: Screen, scene: Scene) -> None:
        image = filled(scene)
        as_pixels = screen.is_rectangular and takes_pixels(renderer, self)
        if as_pixels:
            paint(renderer, screen, image, to_rgba(self.get_facecolor()), self)
        if self.get_hatch() or not as_pixels:
            style = {"facecolor": "none"} if as_pixels else {}
            fill_path(renderer, outlines(screen, image), self, **style)

    def _edges(self, scene: Scene) -> list[tuple[Segments, Any]]:
        if not scene.area or not self._dashes_strict_edges:
            return [(scene.outline, self.get_linestyle())]
        solid = joined([*scene.area.closed, scene.curve.segments])
        return [(solid, "-"), (joined(scene.area.open), "--")]

    def _pen(self, linestyle: Any) -> Line2D:
        pen = Line2D([], [], marker="None", solid_capstyle="round", solid_joinstyle="round")
        copy_style(self, pen)
        pen.set(color=self.get_edgecolor(), alpha=None, linewidth=self.get_linewidth())
        pen.set(linestyle=linestyle, antialiased=self.get_antialiased())
        return pen
