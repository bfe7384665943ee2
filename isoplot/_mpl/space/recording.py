"""What an artist of mplot3d draws, recorded with a depth for each vertex.

The artist is drawn twice on a renderer that only takes notes, once through a projection that moves
each point sideways in proportion to its depth. So no kind of artist needs code of its own.
"""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform, Transform

from ..._util.types import Array, Floats, Indices, Points

_PARALLAX = 1e-6  # so small that it changes no order or shape, and far above rounding


class PathBatch(NamedTuple):
    """The arguments of one `draw_path_collection`. Its items take their entries in rotation."""

    pen: GraphicsContextBase
    transform: Transform
    paths: list[Path]
    scalings: Floats  # of markers; other paths have none
    offsets: Floats  # in display units
    faces: Floats
    edges: Floats
    widths: Array
    dashes: Array
    antialiased: Array
    urls: Array
    options: dict[str, Array]

    def anchors(self) -> tuple[Points, Indices]:
        """Each marker's place or each path's vertices, and the index at which each item begins."""
        if len(self.scalings):
            return self.offsets.T, np.arange(len(self.offsets) + 1)
        counts = [len(path) for path in self.paths]
        offsets = np.resize(self.offsets, (len(counts), 2)).repeat(counts, axis=0)
        vertices = self.transform.transform(np.vstack([path.vertices for path in self.paths]))
        return (vertices + offsets).T, np.cumsum([0, *counts])

    def select(self, items: Indices) -> "PathBatch":
        def picked(entries: Array) -> Array:
            if len(entries) < 2:
                return entries
            index = items % len(entries)
            return entries[index] if type(entries) is np.ndarray else [entries[k] for k in index]

        options = {name: picked(entries) for name, entries in self.options.items()}
        return PathBatch._make([*self[:2], *map(picked, self[2:-1]), options])

    def draw(self, renderer: Any) -> None:
        (pen := renderer.new_gc()).copy_properties(self.pen)
        arguments = *self[1:5], IdentityTransform(), *self[5:-1], "screen"
        renderer.draw_path_collection(pen, *arguments, **self.options)
        pen.restore()


def recorded(artist: Any, ax: Any, renderer: RendererBase) -> list[tuple[PathBatch, Floats]]:
    """Each batch that an artist draws, with the depths of its anchors; NaN if they have none."""
    true, takes = ax.M, [_Recorder(renderer), _Recorder(renderer)]
    for parallax, recorder in zip((_PARALLAX, 0), takes, strict=True):
        ax.M = true + parallax * np.outer([1, 0, 0, 0], true[2])
        if hasattr(artist, "do_3d_projection"):
            artist.do_3d_projection()
        artist.draw(recorder)
    unit = _PARALLAX * ax.bbox.width / ax.viewLim.width
    pairs = zip(*(recorder.batches for recorder in takes), strict=True)
    shifts = [(batch, (moved.anchors()[0] - batch.anchors()[0])[0]) for moved, batch in pairs]
    return [(batch, np.where(shift == 0, np.nan, shift / unit)) for batch, shift in shifts]


class _Recorder(RendererBase):
    """A renderer that takes down whatever is drawn as batches."""

    def __init__(self, renderer: RendererBase) -> None:
        super().__init__()
        self.batches: list[PathBatch] = []
        vars(self).update(points_to_pixels=renderer.points_to_pixels)

    def draw_path(self, gc: Any, path: Path, transform: Transform, rgbFace: Any = None) -> None:
        self._note(gc, transform, [path], np.empty((0, 3, 3)), np.zeros((1, 2)), rgbFace)

    def draw_markers(self, gc: Any, *arguments: Any) -> None:  # type: ignore[override]
        marker, scaling, path, transform, *face = arguments
        scalings, offsets = scaling.get_matrix()[None], transform.transform(path.vertices)
        self._note(gc, IdentityTransform(), [marker], scalings, offsets, *face)

    def draw_path_collection(self, gc: Any, *arguments: Any, **options: Array) -> None:
        transform, paths, scalings, offsets, to_display, *styles, _ = arguments
        if len(paths) and len(offsets):
            (pen := GraphicsContextBase()).copy_properties(gc)
            places = np.array(scalings), to_display.transform(np.ma.filled(offsets, np.nan))
            self.batches.append(PathBatch._make([pen, transform, paths, *places, *styles, options]))

    def _note(self, gc: Any, *arguments: Any) -> None:
        *places, face = arguments
        colors = np.reshape([] if face is None else face, (-1, 4)), np.array([gc.get_rgb()])
        line = [gc.get_linewidth()], [gc.get_dashes()], [gc.get_antialiased()], [gc.get_url()]
        self.draw_path_collection(gc, *places, IdentityTransform(), *colors, *line, "screen")
