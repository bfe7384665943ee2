"""How an Axes lies on the pixels that it is about to be drawn on."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg

from .._plane.pieces import Segments, cropped, shortened
from .._plane.view import View
from .._types import Array

_VECTOR_ZOOM = 3.0  # pixels to a point, at least, at which vector output is worked out
_LONGEST_SIDE = 16_384  # of the grid behind polar or map Axes


class Screen:
    """The raster over an Axes, and the view that a search uses.

    On rectangular Axes these are one grid. On polar or map Axes the view spans the limits of
    the two coordinates, about as finely as the raster, and what it finds is then projected.
    """

    def __init__(self, ax: Axes, zoom: float = 1.0) -> None:
        self.ax, self.zoom = ax, zoom
        self.is_rectangular = ax.name == "rectilinear"
        box = ax.bbox.get_points() * zoom
        (self.left, self.bottom), (right, self.top) = np.floor(box[0]), np.ceil(box[1])
        self.size = max(int(right - self.left), 1), max(int(self.top - self.bottom), 1)
        if self.is_rectangular:
            size, spans = self.size, (box[:, 0] - self.left, self.top - box[:, 1])
        else:
            size = self._projected_size()
            spans = (np.array([0, size[0]]), np.array([size[1], 0]))
        maps = _axis_map(ax.xaxis, spans[0]), _axis_map(ax.yaxis, spans[1])
        self.view = View(*maps, size, [ax.get_xlim(), ax.get_ylim()])
        self._spans = np.array(spans, float)
        probes = np.array([0, 0.3, 1])
        self.key: Hashable = size, *np.ravel(self.view.data(probes * size[0], probes * size[1]))

    @classmethod
    def for_renderer(cls, ax: Axes, renderer: RendererBase) -> "Screen":
        is_raster = isinstance(renderer, RendererAgg)
        return cls(ax, 1 if is_raster else max(renderer.get_image_magnification(), _VECTOR_ZOOM))

    def pixels(self, renderer: Any, points: float) -> float:
        """A length in points, in pixels of the raster."""
        return renderer.points_to_pixels(points) * self.zoom

    def to_data(self, points: Array) -> Array:
        """Points of the view, shaped (n, 2), in data units."""
        return np.stack(self.view.data(*points.T), axis=-1)

    def inside(self, segments: Segments) -> Segments:
        """The parts of segments of the view that lie within the Axes' limits."""
        corner = self._spans.min(axis=1, keepdims=True)
        width, height = np.ptp(self._spans, axis=1)
        return cropped(segments - corner, (width, height)) + corner

    def to_raster(self, segments: Segments) -> Segments:
        if self.is_rectangular:
            return segments
        parts = shortened(self.inside(segments), 2)
        return np.array([self._raster_points(self.to_data(end.T)).T for end in parts])

    def densified(self, line: Array) -> Array:
        """A polyline of the view, with enough points to follow the bends of a projection."""
        if self.is_rectangular:
            return line
        line = line.clip(0, self.view.size)
        return np.vstack([shortened(np.array([line[:-1].T, line[1:].T]), 4)[0].T, line[-1:]])

    def outline_to_display(self, line: Array) -> Array:
        """A polyline of the view in display units."""
        if self.is_rectangular:
            return self.to_display(line)
        return self.ax.transData.transform(self.to_data(self.densified(line)))

    def to_display(self, points: Array) -> Array:
        """Points of the raster, shaped (n, 2), in display units."""
        return (points * [1, -1] + [self.left, self.top]) / self.zoom

    def from_display(self, points: Array) -> Array:
        return (np.asarray(points) * self.zoom - [self.left, self.top]) * [1, -1]

    def raster_view(self) -> View:
        """A view of the raster itself, for pictures that need only values and slopes."""
        if self.is_rectangular:
            return self.view
        return _ProjectedView(self.view.x, self.view.y, self.size, self.view.window, screen=self)

    def _raster_points(self, data: Array) -> Array:
        return self.from_display(self.ax.transData.transform(data))

    def _projected_size(self) -> tuple[int, int]:
        ends = np.array([0.0, 32.0])
        x, y = (_axis_map(axis, ends)(np.arange(33.0)) for axis in (self.ax.xaxis, self.ax.yaxis))
        grid = self._raster_points(np.stack(np.meshgrid(x, y), -1).reshape(-1, 2)).reshape(
            33, 33, 2
        )
        across, down = (np.nanmax(np.linalg.norm(np.diff(grid, axis=k), axis=-1)) for k in (1, 0))
        width, height = (int(np.clip(33 * step, 1, _LONGEST_SIDE)) for step in (across, down))
        return width, height


def _axis_map(axis: Axis, span: Array) -> Callable[[Array], Array]:
    """From pixels to data, for an axis whose limits lie at the two pixels of `span`."""
    scale: Any = axis.get_transform()
    low, high = scale.transform(np.array(axis.get_view_interval(), float).reshape(-1, 1)).ravel()
    start, slope = span[0], (high - low) / (span[1] - span[0] or 1)
    if scale.is_affine:
        return lambda pixel: low + (pixel - start) * slope

    def exact(pixel: Array) -> Array:
        scaled = np.reshape(low + (pixel - start) * slope, (-1, 1))
        return np.asarray(scale.inverted().transform(scaled)).reshape(np.shape(pixel))

    first, last = np.sort(span)
    before, after = np.diff(exact(np.array([first, first + 1e-3, last - 1e-3, last])))[::2] / 1e-3

    def extended(pixel: Array) -> Array:
        """A scale may have no inverse past its limits, so it goes on along its tangent there."""
        beyond = np.minimum(pixel - first, 0) * before + np.maximum(pixel - last, 0) * after
        return exact(np.clip(pixel, first, last)) + beyond

    return extended


@dataclass(frozen=True)
class _ProjectedView(View):
    screen: Screen = field(repr=False, kw_only=True)

    def data(self, u: Array, v: Array) -> list[Array]:
        ax, points = self.screen.ax, np.stack(np.broadcast_arrays(u, v), axis=-1)
        data = ax.transData.inverted().transform(self.screen.to_display(points.reshape(-1, 2)))
        x, y = data.T.reshape(2, *points.shape[:-1])
        first = min(ax.get_xlim())
        return [first + (x - first) % (2 * np.pi), y]

    def pitch(self, u: Array, v: Array) -> list[Array]:
        return self.screen.view.pitch(np.float64(1), np.float64(1))

    def per_pixel(
        self, gradient: list[Array], pitch: list[Array], u: Array, v: Array
    ) -> list[Array]:
        step = 1e-3
        here = np.array(self.data(u, v))
        moves = [self.data(u + step, v) - here, self.data(u, v + step) - here]
        turns = [(dx + np.pi) % (2 * np.pi) - np.pi for dx, _ in moves]
        return [
            (gradient[0] * dx + gradient[1] * m[1]) / step
            for dx, m in zip(turns, moves, strict=True)
        ]
