"""The contour sets that are computed for the view: lines at levels, and the bands between them."""

from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import PathCollection
from matplotlib.contour import ContourSet
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.typing import ColorType

from ..._graph.rewrite.canonical import canonical
from ..._plane.curves.polylines import polylines_of
from ..._plane.regions.partition import APRON
from ..._plane.scene import Scene2D
from ..._search.segments import kept_where
from ..._util.arrays import quietly
from ..._util.color import mixed_colors, premultiplied, straight, to_bytes
from ..._util.lazy import ndimage
from ..._util.types import Array, Floats, Params, Segments
from ..live import LiveArtist
from ..painting import compound_path, copy_style, draw_image, drawable
from ..screen import Screen

_UNDERLAY = 0.6  # points; a viewer blends the two sides of a border with whatever lies under it


class LiveContourSet(LiveArtist, ContourSet):
    """A contour set whose paths follow the view.

    They are replaced in place, since a setter would mark the figure stale during its own draw.
    """

    levels: Floats
    _paths: list[Path]
    _traced: Scene2D | None = None  # the scene that the paths are of
    _is_drawing = False

    def get_paths(self) -> list[Path]:  # type: ignore[override]
        """One path for each level or band in view, in data units."""
        if self._is_attached and not self._is_drawing:
            self._update(Screen(self._ax))
        return self._paths

    def __getstate__(self) -> dict[str, object]:
        return {**super().__getstate__(), "_traced": None}

    def _update(self, screen: Screen) -> None:
        if (scene := self._scene(screen)) is not self._traced:
            self._paths[:], self._traced = self._paths_of(screen, scene), scene

    def _paths_of(self, screen: Screen, scene: Scene2D) -> list[Path]:
        raise NotImplementedError


class Bands(LiveContourSet):
    """A filled contour set: pixels on Agg, and paths elsewhere."""

    layers: Floats
    hatches: list[str | None]

    def clabel(self, *args: Any, **options: Any) -> list[Text]:
        """Label the bands' edges. `args` and `options` are those of `ContourSet.clabel`."""
        self.get_paths()
        return super().clabel(*args, **{**options, "inline": False})

    def _draw(self, renderer: RendererBase, screen: Screen) -> None:
        self.update_scalarmappable()
        faces = np.resize(self.get_facecolor(), (len(self.layers), 4))
        renderer.open_group("bands", self.get_gid())
        if isinstance(renderer, RendererAgg) and not self.get_path_effects():
            image = self._image(self._scene(screen), faces)
            inner = image[APRON:-APRON, APRON:-APRON]
            image = inner if screen.is_rectangular else _projected(image, screen)
            draw_image(renderer, image, (screen.left, screen.bottom), 1, self)
        else:
            self._update(screen)
            if (faces[:, 3] == 1).all():  # or the background would show between two soft edges
                self._draw_paths(renderer, self._paths, "none", faces, linewidths=_UNDERLAY)
            self._draw_paths(renderer, self._paths, faces, "none")
        if any(self.hatches) or len(self.get_edgecolor()):
            self._update(screen)
            # matplotlib 3.10 skips the hatch of a path that has neither face nor edge.
            clear, edge, width = [(0, 0, 0, 0)], self.get_edgecolor(), self.get_linewidth()
            for path, hatch in zip(self._paths, cycle(self.hatches)):
                self._draw_paths(renderer, [path], clear, edge, hatch=hatch, linewidths=width)
        renderer.close_group("bands")

    def _draw_paths(
        self, renderer: RendererBase, paths: list[Path], face: Array, edge: Array, **style: Any
    ) -> None:
        proxy = PathCollection(paths, facecolors=face, edgecolors=edge, joinstyle="round", **style)
        copy_style(self, proxy)
        proxy.set(transform=self._ax.transData, alpha=None)
        proxy.set_hatch_linewidth(self.get_hatch_linewidth())
        proxy.draw(renderer)

    @property
    def _labels(self) -> range:
        """The labels of the bands. A value's label is the number of levels below it."""
        first = 0 if self.extend in ("min", "both") else 1
        return range(first, first + len(self.layers))

    def _paths_of(self, screen: Screen, scene: Scene2D) -> list[Path]:
        assert scene.bands
        rings = (scene.bands.rings.get(label, []) for label in self._labels)
        bands = ([screen.to_data(screen.densified(r[::-1])) for r in each] for each in rings)
        return [compound_path(band, closed=True) for band in bands]

    def _image(self, scene: Scene2D, faces: Floats) -> Array:
        """An image of the bands, in which a pixel that a border cuts has both their colours."""
        partition = scene.bands
        assert partition
        palette = np.zeros((4, len(self.levels) + 2), np.float32)  # the last is for no band
        palette[:, self._labels] = faces.T
        labels, height = partition.padded.ravel(), partition.padded.shape[1]
        words = to_bytes(palette).view(np.uint32)  # entire pixels are four times as fast to look up
        image = words.take(partition.padded.T, mode="wrap")[..., None].view(np.uint8)
        first, second, shares = partition.rough_cracks
        weights = np.abs(shares - 0.5).astype(np.float32)
        order = np.argsort(weights, kind="stable")  # the nearest border is written last
        own, other = np.where(shares < 0.5, [first, second], [second, first])[:, order]
        below, above = (premultiplied(palette)[:, labels[pixel]] for pixel in (own, other))
        mixed = straight(mixed_colors(below, above, weights[order]))
        image[own % height, own // height] = to_bytes(mixed)
        return image


def _projected(image: Array, screen: Screen) -> Array:
    """An image of the view and its apron, as it lies on the raster of polar or map Axes."""
    rows, columns = np.indices(screen.size[::-1], sparse=True)
    with quietly():
        points = np.nan_to_num(screen.under(columns + 0.5, rows + 0.5))
    # Each pixel takes what lies within the limits, for the Axes cut it off at their own edge.
    places = points.clip(0.5, np.reshape(screen.view.size, (2, 1, 1)) - 0.5)[::-1] + (APRON - 0.5)
    layers = premultiplied(np.moveaxis(image, -1, 0) / np.float32(255))
    sampled = np.array([ndimage.map_coordinates(layer, places, order=1) for layer in layers])
    return to_bytes(straight(sampled))


class Contours(LiveContourSet):
    """A contour set of lines, which leave gaps for inline labels."""

    _gaps: tuple[tuple[Text, float], ...] = ()  # each label, with the space beside it in points
    _label_levels: tuple[float, ...] = ()

    def set_params(self, params: Params | None = None, /, **values: object) -> None:
        """Give new `values`, or a dict `params` of them, to f, and remove the outdated labels."""
        super().set_params(params, **values)
        while self.labelTexts:
            self.pop_label()
        self._gaps = ()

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

    def _draw(self, renderer: RendererBase, screen: Screen) -> None:
        self._traced = self._scene(screen)
        self._paths[:] = self._paths_of(screen, self._traced, renderer)
        self._is_drawing = True
        try:
            ContourSet.draw(self, renderer)
        finally:
            self._is_drawing = False

    def _paths_of(
        self, screen: Screen, scene: Scene2D, renderer: RendererBase | None = None
    ) -> list[Path]:
        (branch,), value = scene.curves[0].branches, scene.curves[0].value
        assert value
        segments, levels = branch.segments, np.asarray(self.levels)
        if not (renderer and screen.is_rectangular):
            segments = screen.inside(segments)
        for label, spacing in self._gaps:
            if renderer and label in self.labelTexts:
                own = segments[0, 2] == self._label_levels[self.labelTexts.index(label)]
                cut = _without_label(segments[..., own], screen, label, spacing, renderer)
                segments = np.concatenate([segments[..., ~own], cut], axis=-1)
        with quietly():
            sign = scene.finder.function(canonical(value), levels)
            lines = polylines_of([replace(branch, segments=segments)], sign, scene.diagnostics)
        self._report(scene.diagnostics)
        groups: list[list[Array]] = [[] for _ in levels]
        for line in lines:
            level = np.abs(levels - line[0, 2]).argmin()
            groups[level].append(screen.to_data(screen.densified(drawable(line))))
        return list(map(compound_path, groups))

    def add_label(self, x: float, y: float, rotation: float, lev: float, cvalue: ColorType) -> None:
        """Label the level `lev` at (`x`, `y`), with a `rotation` and a colour's `cvalue`."""
        super().add_label(x, y, rotation, lev, cvalue)
        self._label_levels = (*self._label_levels[: len(self.labelTexts) - 1], float(lev))


def _without_label(
    segments: Segments, screen: Screen, label: Text, spacing: float, renderer: RendererBase
) -> Segments:
    text, font = label.get_text(), label.get_fontproperties()
    if "$" in text:
        width = max(label.get_window_extent(renderer).size)
    else:
        width = renderer.get_text_width_height_descent(text, font, False)[0]
    radius = width / 2 * screen.zoom + screen.pixels(renderer, spacing)
    middle = label.get_transform().transform(label.get_position())

    def is_clear(points: Array) -> Array:
        there = screen.ax.transData.transform(screen.to_data(points.T))
        return np.hypot(*(there - middle).T) * screen.zoom > radius

    return kept_where(is_clear, segments)
