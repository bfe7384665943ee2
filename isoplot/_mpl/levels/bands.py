"""Filled contours: the bands between levels, as pixels on Agg and as paths elsewhere."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import PathCollection
from matplotlib.contour import ContourSet
from matplotlib.path import Path

from ..._plane.regions.partition import APRON, Partition
from ..._util.arrays import quietly
from ..._util.color import mixed_colors, premultiplied, straight, to_bytes
from ..._util.lazy import ndimage
from ..._util.types import Array, Floats
from ..live import LiveArtist
from ..painting import compound_path, copy_style, draw_image
from ..screen import Screen

_UNDERLAY = 0.6  # points; a viewer blends the two sides of a border with whatever lies under it


class Bands(LiveArtist, ContourSet):
    """A filled contour set that is computed afresh for each view."""

    layers: Floats
    levels: Floats
    hatches: list[str | None]
    _paths: list[Path]
    _outlined: Any = None  # the partition whose outlines the paths are

    def get_paths(self) -> list[Path]:  # type: ignore[override]
        """One path for each band in view, in data units."""
        if self._is_attached:
            self._update(Screen(self._ax))
        return self._paths

    def clabel(self, *args: Any, **options: Any) -> Any:
        """Label the bands' edges. `args` and `options` are those of `ContourSet.clabel`."""
        self.get_paths()
        return super().clabel(*args, **{**options, "inline": False})

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_outlined": None}

    @allow_rasterization
    def draw(self, renderer: RendererBase) -> None:
        """Draw on `renderer`; matplotlib calls this."""
        if not self.get_visible():
            return
        screen = Screen.for_renderer(self._ax, renderer)
        self._check_unchanged(screen)
        self.update_scalarmappable()
        faces = np.resize(self.get_facecolor(), (len(self.layers), 4))
        renderer.open_group("bands", self.get_gid())
        if isinstance(renderer, RendererAgg) and not self.get_path_effects():
            image = self._image(self._partition(screen), faces)
            inner = image[APRON:-APRON, APRON:-APRON]
            image = inner if screen.is_rectangular else _projected(image, screen)
            draw_image(renderer, image, (screen.left, screen.bottom), 1, self)
        else:
            self._fill_paths(renderer, self._update(screen), faces)
        if any(self.hatches) or len(self.get_edgecolor()):
            edges = {"edgecolors": self.get_edgecolor(), "linewidths": self.get_linewidth()}
            for path, hatch in zip(self._update(screen), cycle(self.hatches)):
                # matplotlib 3.10 skips the hatch of a path that has neither face nor edge.
                self._draw(renderer, [path], facecolors=[(0, 0, 0, 0)], hatch=hatch, **edges)
        renderer.close_group("bands")
        self.stale = False

    def _fill_paths(self, renderer: RendererBase, paths: list[Path], faces: Floats) -> None:
        """Two soft edges let the background through, so opaque bands lie on their own colours."""
        if (faces[:, 3] == 1).all():
            self._draw(renderer, paths, facecolors="none", edgecolors=faces, linewidths=_UNDERLAY)
        self._draw(renderer, paths, facecolors=faces, edgecolors="none")

    def _draw(self, renderer: RendererBase, paths: list[Path], **style: Any) -> None:
        proxy = PathCollection(paths, joinstyle="round", **style)
        copy_style(self, proxy)
        proxy.set(transform=self._ax.transData, alpha=None)
        proxy.set_hatch_linewidth(self.get_hatch_linewidth())
        proxy.draw(renderer)

    def _partition(self, screen: Screen) -> Partition:
        bands = self._scene(screen).bands
        assert bands
        return bands

    @property
    def _labels(self) -> range:
        """Of the bands. A value's label is the number of levels below it."""
        first = 0 if self.extend in ("min", "both") else 1
        return range(first, first + len(self.layers))

    def _update(self, screen: Screen) -> list[Path]:
        if (partition := self._partition(screen)) is not self._outlined:
            rings = (partition.rings.get(label, []) for label in self._labels)
            bands = ([screen.to_data(screen.densified(r[::-1])) for r in each] for each in rings)
            # In place, since a setter would mark the figure stale in the middle of its own draw.
            self._paths[:] = [compound_path(band, closed=True) for band in bands]
            self._outlined = partition
        return self._paths

    def _image(self, partition: Partition, faces: Floats) -> Array:
        """Each pixel has its band's colour, and its neighbour's as far as a border cuts into it."""
        palette = np.zeros((4, len(self.levels) + 2), np.float32)  # the last is for no band
        palette[:, self._labels] = faces.T
        labels, height = partition.padded.ravel(), partition.padded.shape[1]
        words = to_bytes(palette).view(np.uint32)  # whole pixels are four times as fast to look up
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
    return to_bytes(
        straight(np.array([ndimage.map_coordinates(x, places, order=1) for x in layers]))
    )
