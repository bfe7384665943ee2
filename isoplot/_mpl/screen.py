"""How an Axes lies on the pixels that it is about to be drawn on."""

from collections.abc import Callable, Hashable
from functools import partial
from math import tau
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as MplAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.projections import PolarAxes
from matplotlib.projections.geo import GeoAxes
from matplotlib.transforms import Transform

from .._field.drawing import Chart
from .._field.estimates import function_of
from .._field.view import LINEAR, Axis, Scale, View
from .._framing.window import Framing
from .._graph.node import X, Y, apply
from .._graph.operations import Operation
from .._plane.regions.partition import Partition
from .._plane.scene import Scene2D
from .._search.segments import cropped, shortened
from .._util.arguments import Limits, describe
from .._util.arrays import quietly
from .._util.types import Array, Floats, Points, Sampler, Segments

_LONGEST_SIDE = 2**18  # of the grid behind polar or map Axes
_MOST_PIXELS = 2**26  # of that grid, which bounds the memory
_TURNS = 360.0, tau  # the periods that a longitude or an angle may have


class Screen:
    """The raster over an Axes, and the view that a search uses.

    These are one grid if each coordinate of f runs along one side of the Axes. Otherwise the view
    spans all that is in sight, about as finely as the raster, and what it finds is then projected.

    Args:
        transform: From f's coordinates to the display, if they aren't the Axes' own.
        bounded: Gives the frames of f's bounded curves, which tell its turn of longitude on a map.
    """

    def __init__(
        self,
        ax: Axes,
        zoom: float,
        transform: Transform | None,
        bounded: Callable[[], list[Framing]],
    ) -> None:
        self.ax, self.zoom, self.transform = ax, zoom, transform or ax.transData
        self.chart = Chart() if transform else chart_of(ax)
        self.is_rectangular = not transform and ax.transData.is_separable
        has_angles = not transform and isinstance(ax, PolarAxes | GeoAxes)
        self.may_tear = not (self.is_rectangular or has_angles or self.transform.is_affine)
        box = ax.bbox.get_points() * zoom
        (self.left, self.bottom), (right, self.top) = np.floor(box[0]), np.ceil(box[1])
        self.size = max(int(right - self.left), 1), max(int(self.top - self.bottom), 1)
        self._axes = [(limits_of(axis), scale_of(axis)) for axis in (ax.xaxis, ax.yaxis)]
        self._period, self._seam = tau * has_angles, min(self._axes[0][0])
        if not (self.is_rectangular or has_angles):
            self._axes = [(limits, LINEAR) for limits in self._in_sight(bounded)]
        if self.is_rectangular:
            spans = np.array([box[:, 0] - self.left, self.top - box[:, 1]])
            self.view = self._view(self.size, spans)
        else:
            size = self._projected_size()
            self.view = self._view(size, np.array([[0, size[0]], [size[1], 0]]))
        self.spans = np.sort([axis.span for axis in self.view.axes])
        probes = np.outer(self.view.size, [0, 0.3, 1])
        self.key: Hashable = self.view.size, *np.ravel(self.view.to_data(probes))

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
        segments = cropped(segments - corner, np.ptp(spans, axis=1)) + corner
        return self._untorn(shortened(segments, 1)) if self.may_tear else segments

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
        return self.transform.transform(self.to_data(self.densified(line)))

    def to_display(self, points: Array) -> Array:
        """Points of the raster, shaped (n, 2), in display units."""
        return (points * [1, -1] + [self.left, self.top]) / self.zoom

    def under(self, u: Array, v: Array) -> Points:
        """The points of the view's first turn under points of the raster, or NaN beside a map."""
        places = np.stack(np.broadcast_arrays(u, v), axis=-1)
        points = self.view.to_pixels(self.from_display(self.to_display(places.reshape(-1, 2))))
        return np.reshape(points, (2, *places.shape[:-1]))

    @quietly()
    def from_display(self, places: Array) -> Points:
        """f's coordinates at points in display units, which are shaped (n, 2)."""
        data = self.transform.inverted().transform(places)
        if self.may_tear:  # beside a map, its inverse may give any value
            is_right = np.abs(self.transform.transform(data) - places).max(axis=1) < 0.5
            data = np.where(is_right[:, None], data, np.nan)
        if self._period:
            data[:, 0] = self._seam + (data[:, 0] - self._seam) % self._period
        return data.T

    def unproject(self, pixels: list[Array]) -> tuple[Points, Floats]:
        """The view's points under pixels, and how they move with each of the raster's axes."""
        (u, v), step, turn = pixels, 1e-3, self._period / abs(self.view.axes[0].step)
        here = self.under(u, v)
        moves = np.array([self.under(u + step, v), self.under(u, v + step)]) - here
        if turn:
            moves[:, 0] -= turn * np.rint(moves[:, 0] / turn)
        return here, moves / step

    @quietly()
    def projected(self, partition: Partition) -> Partition:
        """A partition of the view as one of the raster, which no edge of a map can tear."""
        if self.is_rectangular:
            return partition

        def label(u: Array, v: Array) -> Floats:
            points = self.under(u, v)
            labels, is_known = np.full(points.shape[1:], np.nan), np.isfinite(points).all(axis=0)
            labels[is_known] = partition.label_at(points[:, is_known])
            return np.where(labels < 0, np.nan, labels)

        raster = View.upright([(0, side) for side in self.size], self.size)
        f = function_of(apply(Operation("label", 2, label), X, Y), raster)
        return Partition(f, np.arange(partition.padded.max(initial=0) + 1) + 0.5, True)

    def _view(self, size: tuple[int, int], spans: Floats) -> View:
        pairs = zip(self._axes, spans.tolist(), strict=True)
        return View(tuple(Axis(ends, tuple(span), scale) for (ends, scale), span in pairs), size)

    def _raster_points(self, data: Array) -> Array:
        return (self.transform.transform(data) * self.zoom - [self.left, self.top]) * [1, -1]

    @quietly()
    def _untorn(self, segments: Segments) -> Segments:
        """The short segments that are on the map, and a little way from any cut in it."""
        middle, half = segments[:, :2].mean(axis=0), np.diff(segments[:, :2], axis=0)[0]
        half *= 0.8 / np.maximum(np.hypot(*half), 1e-9)
        a, b, c = (self._raster_points(self.to_data((middle + k * half).T)) for k in (-1, 0, 1))
        return segments[..., np.hypot(*(a - 2 * b + c).T) < 1]

    def _in_sight(self, bounded: Callable[[], list[Framing]]) -> list[Limits]:
        """Limits of f's coordinates that hold all that the Axes show."""
        count = 2 if self.transform.is_affine else 97
        shares = np.indices((count, count)).reshape(2, -1).T / (count - 1)
        points = self.from_display(self.ax.transAxes.transform(shares))
        if not (points := points[:, np.isfinite(points).all(axis=0)]).size:
            return [(0, 1), (0, 1)]
        some = points.T[:: points.shape[1] // 23 + 1]
        places = self._raster_points(some)
        for turn in _TURNS if self.may_tear else ():
            if np.median(np.abs(self._raster_points(some + [turn, 0]) - places)) < 1e-3:
                ends = np.ravel([each.window[0] for each in bounded()])
                middle = (ends.min() + ends.max()) / 2 if (np.abs(ends) > turn / 2).any() else 0
                self._period, self._seam = turn, middle - turn / 2
                points[0] = self._seam + (points[0] - self._seam) % turn
        spare = np.ptp(points, axis=1) / 10 * (count > 2)  # for a pole or a limb between samples
        low, high = points.min(axis=1) - spare, points.max(axis=1) + spare
        if self._period:
            low[0], high[0] = max(low[0], self._seam), min(high[0], self._seam + self._period)
        return list(zip(low.tolist(), high.tolist(), strict=True))

    @quietly()
    def _projected_size(self) -> tuple[int, int]:
        """The view's size, by the greatest stretch over a tiny step; a long one may wrap round."""
        view, step = self._view((1, 1), np.array([[0.0, 1], [0, 1]])), 1e-7
        grid = np.indices((17, 17)).reshape(2, -1) / 16 * (1 - step)
        here, *moved = (
            self._raster_points(np.transpose(view.to_data(grid + move)))
            for move in step * np.eye(3, 2, -1)[..., None]
        )
        stretches = np.array([np.hypot(*(there - here).T) / step for there in moved])
        stretches = stretches[:, np.isfinite(stretches).all(axis=0)]
        if not stretches.size:
            return self.size
        # A map may stretch without bound at its poles.
        most = np.minimum(stretches.max(axis=1), 2 * np.median(stretches, axis=1))
        sides = most.clip(1, _LONGEST_SIDE)
        width, height = np.ceil(sides * min((_MOST_PIXELS / sides.prod()) ** 0.5, 1))
        return int(width), int(height)


def chart_of(ax: Axes) -> Chart:
    return Chart(float(min(ax.get_xlim())) if isinstance(ax, PolarAxes) else None)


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


def checked_transform(transform: Any, ax: Axes) -> Transform | None:
    """A transform that the user gave, or None for the Axes' own."""
    if hasattr(transform, "_as_mpl_transform"):  # as a map's coordinate system has
        transform = transform._as_mpl_transform(ax)
    if transform is None or transform == ax.transData:
        return None
    try:
        transform.inverted().transform([(0, 0)])
    except (AttributeError, NotImplementedError, np.linalg.LinAlgError):
        message = f"transform must be a Transform with an inverse, but got {describe(transform)}"
        raise (ValueError if isinstance(transform, Transform) else TypeError)(message) from None
    return transform
