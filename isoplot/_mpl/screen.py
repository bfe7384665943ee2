"""How an Axes lies on the pixels that it is about to be drawn on."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as MplAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Transform

from .._field.drawing import Chart
from .._field.view import LINEAR, Axis, Scale, View
from .._plane.scene import Scene2D
from .._search.segments import cropped, shortened
from .._util.arguments import Limits
from .._util.types import Array, Floats, Points, Sampler, Segments

_VECTOR_ZOOM = 3.0  # pixels to a point, at least, at which vector output is worked out
_LONGEST_SIDE = 2**18  # of the grid behind polar or map Axes
_MOST_PIXELS = 2**26  # of that grid, which bounds the memory


class Screen:
    """The raster over an Axes, and the view that a search uses.

    On rectangular Axes these are one grid. On polar or map Axes the view spans the limits of
    the two coordinates, about as finely as the raster, and what it finds is then projected.
    """

    def __init__(self, ax: Axes, zoom: float = 1.0) -> None:
        self.ax, self.zoom, self.chart = ax, zoom, chart_of(ax)
        self.is_rectangular = ax.name == "rectilinear"
        box = ax.bbox.get_points() * zoom
        (self.left, self.bottom), (right, self.top) = np.floor(box[0]), np.ceil(box[1])
        self.size = max(int(right - self.left), 1), max(int(self.top - self.bottom), 1)
        if self.is_rectangular:
            spans = np.array([box[:, 0] - self.left, self.top - box[:, 1]])
            self.view = self._view(self.size, spans)
        else:
            size = self._projected_size()
            self.view = self._view(size, np.array([[0, size[0]], [size[1], 0]]))
        self.spans = np.sort([axis.span for axis in self.view.axes])
        probes = np.outer(self.view.size, [0, 0.3, 1])
        self.key: Hashable = self.view.size, *np.ravel(self.view.to_data(probes))

    @classmethod
    def for_renderer(cls, ax: Axes, renderer: RendererBase) -> "Screen":
        is_raster = isinstance(renderer, RendererAgg)
        return cls(ax, 1 if is_raster else max(renderer.get_image_magnification(), _VECTOR_ZOOM))

    def pixels(self, renderer: RendererBase, points: float) -> float:
        """A length in points, in pixels of the raster."""
        return float(np.asarray(renderer.points_to_pixels(points))) * self.zoom

    def to_data(self, points: Array) -> Array:
        """Points of the view, shaped (n, 2), in data units."""
        return np.stack(self.view.to_data(points.T), axis=-1)

    def inside(self, segments: Segments, beyond: float = 0) -> Segments:
        """The parts of segments of the view within the Axes' limits, or some pixels `beyond`."""
        spans = self.spans + [-beyond, beyond]
        corner = np.pad(spans[:, :1], ((0, segments.shape[1] - 2), (0, 0)))
        return cropped(segments - corner, np.ptp(spans, axis=1)) + corner

    def lines_of(self, scene: Scene2D, beyond: float = 0) -> list[Points]:
        """A scene's polylines, as far as some pixels `beyond` the Axes' limits."""
        return scene.lines(partial(self.inside, beyond=beyond))

    def to_raster(self, segments: Segments) -> Segments:
        if self.is_rectangular:
            return segments
        parts = shortened(self.inside(segments), 2)
        return np.array([self._raster_points(self.to_data(end.T)).T for end in parts])

    def densified(self, line: Array, step: float = 0) -> Array:
        """A polyline with points `step` px apart, or with enough to follow a projection."""
        if self.is_rectangular and not step:
            return line
        if not self.is_rectangular:
            line = np.c_[line[:, :2].clip(0, self.view.size), line[:, 2:]]
        starts = shortened(np.array([line[:-1].T, line[1:].T]), step or 4)[0]
        return np.vstack([starts.T, line[-1:]])

    def line_to_display(self, line: Array) -> Array:
        """A polyline of the view in display units."""
        if self.is_rectangular:
            return self.to_display(line[:, :2])
        return self.ax.transData.transform(self.to_data(self.densified(line)))

    def to_display(self, points: Array) -> Array:
        """Points of the raster, shaped (n, 2), in display units."""
        return (points * [1, -1] + [self.left, self.top]) / self.zoom

    def under(self, u: Array, v: Array) -> Points:
        """The points of the view's first turn under points of the raster."""
        places = np.stack(np.broadcast_arrays(u, v), axis=-1)
        x, y = self.ax.transData.inverted().transform(self.to_display(places.reshape(-1, 2))).T
        first = min(self.ax.get_xlim())
        points = self.view.to_pixels([first + (x - first) % (2 * np.pi), y])
        return np.reshape(points, (2, *places.shape[:-1]))

    def unproject(self, pixels: list[Array]) -> tuple[Points, Floats]:
        """The view's points under pixels, and how they move with each of the raster's axes."""
        (u, v), step, turn = pixels, 1e-3, 2 * np.pi / abs(self.view.axes[0].step)
        here = self.under(u, v)
        moves = np.array([self.under(u + step, v), self.under(u, v + step)]) - here
        moves[:, 0] -= turn * np.rint(moves[:, 0] / turn)
        return here, moves / step

    def _view(self, size: tuple[int, int], spans: Floats) -> View:
        pairs = zip([self.ax.xaxis, self.ax.yaxis], spans.tolist(), strict=True)
        axes = (Axis(limits_of(axis), tuple(span), scale_of(axis)) for axis, span in pairs)
        return View(tuple(axes), size)

    def _raster_points(self, data: Array) -> Array:
        return (self.ax.transData.transform(data) * self.zoom - [self.left, self.top]) * [1, -1]

    def _projected_size(self) -> tuple[int, int]:
        """The view's size, by the greatest stretch over a tiny step; a long one may wrap round."""
        view, step = self._view((1, 1), np.array([[0.0, 1], [0, 1]])), 1e-7
        grid = np.indices((17, 17)).reshape(2, -1) / 16 * (1 - step)
        here, *moved = (
            self._raster_points(np.transpose(view.to_data(grid + move)))
            for move in step * np.eye(3, 2, -1)[..., None]
        )
        stretches = [np.hypot(*(there - here).T) / step for there in moved]
        # A map may stretch without bound at its poles.
        most = np.minimum(np.nanmax(stretches, axis=1), 2 * np.nanmedian(stretches, axis=1))
        sides = most.clip(1, _LONGEST_SIDE)
        width, height = np.ceil(sides * min((_MOST_PIXELS / sides.prod()) ** 0.5, 1))
        return int(width), int(height)


def chart_of(ax: Axes) -> Chart:
    return Chart(float(min(ax.get_xlim())) if ax.name == "polar" else None)


def limits_of(axis: MplAxis) -> Limits:
    first, last = axis.get_view_interval()
    return float(first), float(last)


def scale_of(axis: MplAxis) -> Scale:
    transform = axis.get_transform()
    if transform.is_affine:
        return LINEAR

    def applied(each: Transform) -> Sampler:
        return lambda x: np.asarray(each.transform(np.reshape(x, (-1, 1)))).reshape(np.shape(x))

    return applied(transform), applied(transform.inverted())
