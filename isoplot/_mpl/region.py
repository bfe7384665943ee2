"""The artist for an inequality."""

from typing import Any

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.backend_bases import MouseEvent, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import TickedStroke
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from .._plane.curves.branches import Branch
from .._plane.curves.polylines import polylines_of
from .._plane.raster.coverage import filled
from .._plane.raster.smoothstep import reach_of
from .._plane.regions.area import INSIDE
from .._plane.scene import Scene2D, SceneOptions
from .._search.segments import joined
from .._util.arrays import quietly
from .._util.types import Segments
from .live import LiveArtist
from .painting import (
    copy_style,
    fill_path,
    is_smoothstep,
    outlines,
    paint,
    rings_of,
    stroke_lines,
    stroke_segments,
    takes_pixels,
)
from .screen import Screen


class Region(LiveArtist, PathPatch):
    """A patch that is computed for the pixels it is drawn on. Get one from `isoplot.fill`.

    It takes the setters of matplotlib's `Patch`. Unless a line style is set, its edge is dashed
    where the inequality is strict, and so is a line that it leaves out.
    """

    _options = SceneOptions(cracks=True)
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
                self._stroke(renderer, screen, scene, segments, self._pen(linestyle))
            self._report(scene.diagnostics)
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
        path = outlines(screen, self._scene(screen)) if self._refine else None
        return path.get_extents() if path else self._ax.bbox.frozen()

    def contains(
        self, mouseevent: MouseEvent, radius: float | None = None
    ) -> tuple[bool, dict[Any, Any]]:
        """Whether the condition holds at `mouseevent`. `radius` is not used."""
        if not self.axes or not self._ax.contains(mouseevent)[0]:
            return False, {}
        return self.contains_point((mouseevent.x, mouseevent.y)), {}

    def contains_points(self, points: Any, radius: float | None = None) -> NDArray[np.bool_]:
        """Whether the condition holds at `points`, in display units. `radius` is not used."""
        screen = Screen(self._ax)
        area, data = self._scene(screen).area, self._ax.transData.inverted().transform(points)
        if area is None:
            return np.zeros(len(data), bool)
        with quietly():
            return area.partition.label_at(np.array(screen.view.to_pixels(data.T))) == INSIDE

    def contains_point(self, point: Any, radius: float | None = None) -> bool:
        """Whether the condition holds at `point`, in display units. `radius` is not used."""
        return bool(self.contains_points([point])[0])

    def _outlines(self) -> list[NDArray[np.float64]]:
        screen = Screen(self._ax)
        return [
            screen.to_data(screen.densified(ring.clip(*screen.spans.T)))
            for ring in rings_of(self._scene(screen))
        ]

    def _draw_face(self, renderer: RendererBase, screen: Screen, scene: Scene2D) -> None:
        as_pixels = screen.is_rectangular and takes_pixels(renderer, self)
        if as_pixels:
            paint(renderer, screen, filled(scene), to_rgba(self.get_facecolor()), self)
        if self.get_hatch() or not as_pixels:
            style: dict[str, Any] = {"facecolor": "none"} if as_pixels else {}
            effects = [e for e in self.get_path_effects() or () if not isinstance(e, TickedStroke)]
            fill_path(renderer, outlines(screen, scene), self, path_effects=effects, **style)

    def _edges(self, scene: Scene2D) -> list[tuple[Segments, Any]]:
        if not scene.area:
            return [(scene.outline, self.get_linestyle())]
        if not self._dashes_strict_edges:
            return [(scene.outline, self.get_linestyle()), (scene.area.cracks, "--")]
        return [
            (joined([scene.area.closed, scene.segments]), "-"),
            (joined([scene.area.open, scene.area.cracks]), "--"),
        ]

    def _stroke(
        self,
        renderer: RendererBase,
        screen: Screen,
        scene: Scene2D,
        segments: Segments,
        pen: Line2D,
    ) -> None:
        if is_smoothstep(renderer, pen):
            stroke_segments(renderer, screen, segments, pen)
        elif segments.size and pen.get_linewidth():
            branch = Branch(segments if screen.is_rectangular else screen.inside(segments))
            with quietly():
                sign = scene.area.partition.f if scene.area else None
                lines = polylines_of([branch], sign, scene.diagnostics)
            stroke_lines(renderer, [screen.line_to_display(line) for line in lines], pen)

    def _pen(self, linestyle: Any) -> Line2D:
        pen = Line2D([], [], marker="None", solid_capstyle="round", solid_joinstyle="round")
        copy_style(self, pen)
        pen.set(color=self.get_edgecolor(), alpha=None, linewidth=self.get_linewidth())
        pen.set(linestyle=linestyle, antialiased=self.get_antialiased())
        return pen
