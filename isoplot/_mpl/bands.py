"""Filled contours: the bands between levels, as pixels on Agg and as paths elsewhere."""

from typing import Any

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import PathCollection
from matplotlib.contour import ContourSet
from matplotlib.path import Path

from .._plane.partition import APRON, Partition
from .._types import Array, Floats
from .live import Live
from .painting import compound_path, copy_style, draw_image
from .screen import Screen

_UNDERLAY = 0.6  # points; a viewer blends the two sides of a border with whatever lies under it


class Bands(Live, ContourSet):
    """A filled contour set that is computed afresh for each view."""

    _outlined: Any = None  # the partition whose outlines the paths are

    def get_paths(self) -> list[Path]:  # type: ignore[override]
        """One path for each band in view, in data units."""
        if self._is_attached:
            self._update(Screen(self._ax))
        return self._paths  # type: ignore[attr-defined]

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
        is_raster = isinstance(renderer, RendererAgg)
        as_pixels = is_raster and screen.is_rectangular and not self.get_path_effects()
        is_hatched = any(hatch is not None for hatch in self.hatches)
        renderer.open_group("bands", self.get_gid())
        if as_pixels:
            draw_image(
                renderer,
                self._image(self._partition(screen), faces),
                (screen.left, screen.bottom),
                1,
                self,
            )
        if is_hatched or not as_pixels or len(self.get_edgecolor()):
            paths = self._update(screen)
            if not is_raster and (faces[:, 3] == 1).all():
                self._draw(
                    renderer, paths, facecolors="none", edgecolors=faces, linewidths=_UNDERLAY
                )
            shown = faces * (not as_pixels)
            for k, path in enumerate(paths):
                style = {
                    "edgecolors": self.get_edgecolor(),
                    "linewidths": self.get_linewidth(),
                    "antialiaseds": False,
                }
                self._draw(
                    renderer,
                    [path],
                    facecolors=shown[k],
                    hatch=self.hatches[k % len(self.hatches)],
                    **style,
                )
        renderer.close_group("bands")
        self.stale = False

    def _draw(self, renderer: RendererBase, paths: list[Path], **style: Any) -> None:
        stand_in = PathCollection(paths, joinstyle="round", **style)
        copy_style(self, stand_in)
        stand_in.set(transform=self._ax.transData, alpha=None)
        stand_in.draw(renderer)

    def _partition(self, screen: Screen) -> Partition:
        bands = self._scene(screen).bands
        assert bands
        return bands

    @property
    def _labels(self) -> range:
        """A band's label is one more than its lower level's number; below all levels, there are two."""
        first = 0 if self.extend in ("min", "both") else 1
        return range(first, first + len(self.layers))

    def _update(self, screen: Screen) -> list[Path]:
        paths: Any = self._paths  # type: ignore[attr-defined]
        if (partition := self._partition(screen)) is not self._outlined:
            rings = (partition.rings.get(label, []) for label in self._labels)
            # In place, since a setter would mark the figure stale in the middle of its own draw.
            paths[:] = [
                compound_path(
                    [screen.to_data(screen.densified(ring[::-1])) for ring in each], closed=True
                )
                for each in rings
            ]
            self._outlined = partition
        return paths

    def _image(self, partition: Partition, faces: Floats) -> Array:
        """Each pixel has its band's colour, mixed with its neighbour's as far as a border cuts into it."""
        palette = np.zeros((len(self.levels) + 2, 4), np.float32)  # the last is for no band
        palette[self._labels] = faces
        words = (255 * palette + 0.5).astype(np.uint8).view(np.uint32).ravel()
        labels, height = partition.padded.ravel(), partition.padded.shape[1]
        image = words.take(np.ascontiguousarray(partition.padded.T), mode="wrap")
        first, second, shares = partition.cracks(halvings=3)
        own, other = np.where(shares < 0.5, [first, second], [second, first])
        order = np.argsort(
            -np.minimum(shares, 1 - shares), kind="stable"
        )  # the nearest border is written last
        own, other, weight = (
            own[order],
            other[order],
            np.abs(shares[order] - 0.5).astype(np.float32),
        )
        palette[:, :3] *= palette[:, 3:]
        mixed = palette[labels[own]] + weight[:, None] * (
            palette[labels[other]] - palette[labels[own]]
        )
        mixed[:, :3] /= np.maximum(mixed[:, 3:], 1e-6)
        image[own % height, own // height] = (
            (255 * mixed + 0.5).astype(np.uint8).view(np.uint32).ravel()
        )
        return image[APRON:-APRON, APRON:-APRON, None].view(np.uint8)
