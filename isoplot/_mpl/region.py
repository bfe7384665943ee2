"""The artist for an inequality."""

import numpy as np
from matplotlib.backend_bases import MouseEvent, RendererBase
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import TickedStroke
from matplotlib.transforms import Bbox
from matplotlib.typing import ColorType, LineStyleType
from numpy.typing import ArrayLike, NDArray

from .._plane.curves.branches import Branch
from .._plane.curves.polylines import polylines_of
from .._plane.raster.coverage import rings_of
from .._plane.scene import Scene2D, SceneOptions
from .._search.segments import joined
from .._util.arrays import quietly
from .._util.types import Segments
from .live import StrokedArtist
from .painting import (
    compound_path,
    copy_style,
    fill_scene,
    is_smoothstep,
    outlines,
    stroke_lines,
    stroke_segments,
)
from .screen import Screen


class Region(StrokedArtist, PathPatch):
    """A patch that is computed for the pixels it is drawn on. Get one from `isoplot.fill`.

    It takes the setters of matplotlib's `Patch`. Unless a line style is set, its edge is dashed
    where the inequality is strict, and so is a line that it leaves out.
    """

    _options = SceneOptions(cracks=True)
    _dashes_strict_edges = True

    def set_linestyle(self, ls: LineStyleType | None) -> None:
        """Draw the whole edge in the line style `ls`, strict or not."""
        super().set_linestyle(ls)
        self._dashes_strict_edges = False

    set_ls = set_linestyle

    def get_path(self) -> Path:
        """The outline of the region in view, in data units, for the legend to avoid."""
        if not (self._is_attached and self._refine):
            return compound_path([])
        screen = self._screen()
        rings = (ring.clip(*screen.spans.T) for ring in rings_of(self._scene(screen)))
        return compound_path([screen.to_data(screen.densified(ring)) for ring in rings])

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        """The box around the region in view, in display units. `renderer` is not needed."""
        screen = self._screen()
        path = outlines(screen, self._scene(screen)) if self._refine else None
        return path.get_extents() if path else self._ax.bbox.frozen()

    def contains(
        self, mouseevent: MouseEvent, radius: float | None = None
    ) -> tuple[bool, dict[str, object]]:
        """Whether the condition holds at `mouseevent`. `radius` is not used."""
        if not self.axes or not self._ax.contains(mouseevent)[0]:
            return False, {}
        return self.contains_point((mouseevent.x, mouseevent.y)), {}

    def contains_points(self, points: ArrayLike, radius: float | None = None) -> NDArray[np.bool_]:
        """Whether the condition holds at `points`, in display units. `radius` is not used."""
        screen = self._screen()
        area, data = self._scene(screen).area, screen.from_display(np.asarray(points, float))
        if area is None:
            return np.zeros(data.shape[1], bool)
        with quietly():
            return area.holds(np.array(screen.view.to_pixels(data)))

    def contains_point(self, point: ArrayLike, radius: float | None = None) -> bool:
        """Whether the condition holds at `point`, in display units. `radius` is not used."""
        return bool(self.contains_points(np.array([point]))[0])

    def _fill_color(self) -> ColorType:
        return self.get_facecolor()

    def _draw_scene(self, renderer: RendererBase, screen: Screen, scene: Scene2D) -> None:
        effects = [e for e in self.get_path_effects() or () if not isinstance(e, TickedStroke)]
        fill_scene(renderer, screen, scene, self._fill_color(), self, path_effects=effects)
        pen = Line2D([], [], marker="None", solid_capstyle="round", solid_joinstyle="round")
        copy_style(self, pen)
        pen.set(color=self.get_edgecolor(), alpha=None, linewidth=self.get_linewidth())
        if hasattr(self, "get_edgegapcolor"):  # from matplotlib 3.11
            pen.set_gapcolor(self.get_edgegapcolor())
        for segments, linestyle in self._edges(scene):
            pen.set(linestyle=linestyle, antialiased=self.get_antialiased())
            if is_smoothstep(renderer, pen):
                stroke_segments(renderer, screen, segments, pen)
            elif segments.size and pen.get_linewidth():
                branch = Branch(segments if screen.is_rectangular else screen.inside(segments))
                sign = scene.area.partition.f if scene.area else None
                with quietly():
                    lines = polylines_of([branch], sign, scene.diagnostics)
                stroke_lines(renderer, [screen.line_to_display(line) for line in lines], pen)

    def _edges(self, scene: Scene2D) -> list[tuple[Segments, LineStyleType]]:
        if not scene.area:
            return [(scene.outline, self.get_linestyle())]
        if not self._dashes_strict_edges:
            return [(scene.outline, self.get_linestyle()), (scene.area.cracks, "--")]
        return [
            (joined([scene.area.closed, scene.segments]), "-"),
            (joined([scene.area.open, scene.area.cracks]), "--"),
        ]
