"""The contour sets that are computed for the view: lines at levels, and the bands between them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import PathCollection
from matplotlib.colorbar import Colorbar
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.contour import ContourSet
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from matplotlib.typing import ColorType

from ..._field.grid import names_of
from ..._field.view import View
from ..._graph.rewrite.canonical import canonical
from ..._plane.curves.polylines import polylines_of
from ..._plane.regions.partition import APRON, Partition
from ..._plane.regions.steps import find_levels
from ..._plane.scene import Scene2D, SceneOptions
from ..._search.segments import kept_where
from ..._util.arguments import Limits
from ..._util.arrays import quietly
from ..._util.color import mixed_colors, premultiplied, straight, to_bytes
from ..._util.types import Array, Floats, Params, Segments
from ..live import LiveArtist
from ..painting import compound_path, copy_style, draw_image
from ..screen import Screen

_UNDERLAY = 0.6  # points; a viewer blends the two sides of a border with whatever lies under it
# A loop so small that its round joins make a dot, which a line with flat ends can't.
_DOT = np.resize([[0, 0, 0], [0.01, 0, 0], [0, 0.01, 0]], (7, 3))


class LiveContourSet(LiveArtist, ContourSet):
    """A contour set whose paths follow the view.

    They are replaced in place, since a setter would mark the figure stale during its own draw.
    """

    levels: Floats
    _paths: list[Path]
    _traced: Scene2D | None = None  # the scene that the paths are of
    _is_drawing = False
    _classes: list[float] | None = None  # the values that the last search met, if they are classes
    # Until the first draw, automatic levels follow the view: what chooses them, and its last view.
    _choice: tuple[Callable[[Screen], tuple[Floats, str]], list[Limits]] | None = None

    def get_paths(self) -> list[Path]:  # type: ignore[override]
        """One path for each level or band in view, in data units."""
        if self._is_attached and not self._is_drawing:
            self._update(self._screen())
        return self._paths

    def __getstate__(self) -> dict[str, object]:
        return {**super().__getstate__(), "_traced": None, "_choice": None}

    @property
    def colorbar(self) -> Colorbar | None:
        """The colour bar, if there is one."""
        return self.colorizer.colorbar

    @colorbar.setter
    def colorbar(self, bar: Any) -> None:
        # A bar announces itself before it has an axis, so any names wait for its first ticks.
        self.colorizer.colorbar = bar
        if bar:
            bar.update_ticks = partial(self._meet, bar)

    def _meet(self, bar: Any) -> None:
        del bar.update_ticks
        if (names := names_of(self._formula)) and not bar.long_axis.get_label_text():
            bar.set_label(names[-1], parse_math=False)
        bar.update_ticks()

    def _search(self, view: View, options: SceneOptions) -> Scene2D:
        levels = np.array(self.levels, float)
        if self.filled:  # matplotlib's lowest band holds its lower level too
            levels[0] = np.nextafter(levels[0], -np.inf)
        options = replace(options, levels=tuple(levels.tolist()), bands=self.filled)
        self._classes = None if self._classes is None else []
        return find_levels(self._formula.within(view.window), view, options, self._classes)

    def _settle_levels(self, screen: Screen) -> None:
        choice, self._choice = self._choice, None
        if choice and not np.allclose(choice[1], screen.view.window, 1e-9, 0):
            with suppress(ValueError):  # f is constant there
                self._set_levels(*choice[0](screen))
                self._version += 1

    def _set_levels(self: Any, levels: Floats, extend: str = "neither") -> None:
        """Take other levels, by those steps of `ContourSet.__init__` that depend on them."""
        is_automatic, self.levels = self.get_clim() == (self.levels[0], self.levels[-1]), levels
        self.extend = extend
        self._process_levels()
        if self.colors is not None:
            self.cmap = ListedColormap(np.resize(to_rgba_array(self.colors), (len(self.layers), 4)))
        elif is_automatic:
            self.set_clim(levels[0], levels[-1])
        self._process_colors()
        if not self.filled:
            self.set_linestyle(self._process_linestyles(self._orig_linestyles))
        if bar := self.colorbar:
            bar.boundaries, bar.values, bar.extend = self._levels, self.cvalues, extend
            bar._inside = slice(
                int(extend in ("min", "both")), -(extend in ("max", "both")) or None
            )
            bar.update_normal(self)
            self._mark(bar)

    def _mark(self, bar: Colorbar) -> None:
        bar.set_ticks(FixedLocator(list(self.levels), nbins=10))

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
        self._settle_levels(screen)
        scene = self._scene(screen)
        assert scene.bands
        partition = screen.projected(scene.bands)
        self.update_scalarmappable()
        faces = np.resize(self.get_facecolor(), (len(self.layers), 4))
        renderer.open_group("bands", self.get_gid())
        if isinstance(renderer, RendererAgg) and not self.get_path_effects():
            image = self._image(partition, faces)[APRON:-APRON, APRON:-APRON]
            draw_image(renderer, image, (screen.left, screen.bottom), 1, self)
        else:
            paths = self._outlines(partition, screen.to_display)
            if (faces[:, 3] == 1).all():  # or the background would show between two soft edges
                self._draw_paths(renderer, paths, "none", faces, linewidths=_UNDERLAY)
            self._draw_paths(renderer, paths, faces, "none")
        if any(self.hatches) or len(self.get_edgecolor()):
            # matplotlib 3.10 skips the hatch of a path that has neither face nor edge.
            clear, edge, width = [(0, 0, 0, 0)], self.get_edgecolor(), self.get_linewidth()
            paths = self._outlines(partition, screen.to_display)
            for path, hatch in zip(paths, cycle(self.hatches)):
                self._draw_paths(renderer, [path], clear, edge, hatch=hatch, linewidths=width)
        renderer.close_group("bands")

    def _draw_paths(
        self, renderer: RendererBase, paths: list[Path], face: Array, edge: Array, **style: Any
    ) -> None:
        proxy = PathCollection(paths, facecolors=face, edgecolors=edge, joinstyle="round", **style)
        copy_style(self, proxy)
        proxy.set_alpha(None)
        proxy.draw(renderer)

    @property
    def _labels(self) -> Sequence[int]:
        """The labels of the bands. A value's label is the number of levels below it."""
        first = 0 if self.extend in ("min", "both") else 1
        return range(first, first + len(self.layers))

    def _paths_of(self, screen: Screen, scene: Scene2D) -> list[Path]:
        assert scene.bands
        return self._outlines(scene.bands, lambda ring: screen.to_data(screen.densified(ring)))

    def _outlines(self, partition: Partition, placed: Callable[[Array], Array]) -> list[Path]:
        bands = (partition.rings.get(label, []) for label in self._labels)
        return [compound_path([placed(ring[::-1]) for ring in band], closed=True) for band in bands]

    def _image(self, partition: Partition, faces: Floats) -> Array:
        """An image of the bands, in which a pixel that a border cuts has both their colours."""
        most = max([int(partition.padded.max()), *self._labels])
        palette = np.zeros((4, most + 2), np.float32)  # the last is for no band
        palette[:, self._labels] = faces.T[:, : len(self._labels)]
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
        self._settle_levels(self._screen())
        self._traced = None
        self.get_paths()
        earlier = len(self.labelTexts)
        labels = super().clabel(*args, **options)
        if options.get("inline", True):
            spacing = options.get("inline_spacing", 5) * 72 / self._ax.figure.dpi
            self._gaps += tuple((label, spacing) for label in self.labelTexts[earlier:])
        return labels

    def _draw(self, renderer: RendererBase, screen: Screen) -> None:
        self._settle_levels(screen)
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
        segments, levels = self._at_levels(branch.segments), np.asarray(self.levels)
        if not (renderer and screen.is_rectangular):
            segments = screen.inside(segments)
        for label, spacing in self._gaps:
            if renderer and label in self.labelTexts:
                level = self._label_levels[self.labelTexts.index(label)]
                own = _nearest(levels, segments[0, 2]) == _nearest(levels, level)
                cut = _without_label(segments[..., own], screen, label, spacing, renderer)
                segments = np.concatenate([segments[..., ~own], cut], axis=-1)
        with quietly():
            sign = scene.finder.function(canonical(value), levels) if value else None
            lines = polylines_of([replace(branch, segments=segments)], sign, scene.diagnostics)
        self._report(scene.diagnostics)
        groups: list[list[Array]] = [[] for _ in levels]
        for line in lines:
            drawn = screen.densified(line if len(line) > 1 else line + _DOT)
            groups[_nearest(levels, line[0, 2])].append(screen.to_data(drawn))
        return list(map(compound_path, groups))

    def _at_levels(self, segments: Segments) -> Segments:
        return segments

    def add_label(self, x: float, y: float, rotation: float, lev: float, cvalue: ColorType) -> None:
        """Label the level `lev` at (`x`, `y`), with a `rotation` and a colour's `cvalue`."""
        super().add_label(x, y, rotation, lev, cvalue)
        self._label_levels = (*self._label_levels[: len(self.labelTexts) - 1], float(lev))


def _nearest(levels: Floats, values: Array) -> Array:
    return np.searchsorted((levels[:-1] + levels[1:]) / 2, values)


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
        there = screen.transform.transform(screen.to_data(points.T))
        return np.hypot(*(there - middle).T) * screen.zoom > radius

    return kept_where(is_clear, segments)
