"""A tensor-product spline through values on a grid, as an operation with true bounds.

A B-spline lies between the least and the greatest of the coefficients that act on a box, which a
pyramid of minima and maxima gives at once. In a small box its values at the corners are tighter:
over a width w it leaves the chord by at most |f″| w² / 8.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import product

import numpy as np

from .._util.lazy import interpolate, ndimage
from .._util.types import Array, Floats, Indices, Mask
from .intervals.core import Interval
from .node import ZERO, Node, apply
from .operations import Operation


def interpolation_on(axes: Sequence[Floats], values: Floats, degree: int) -> Operation:
    """The spline through values at rising coordinates. It is undefined in cells that lack one."""
    gaps = None
    if (is_missing := ~np.isfinite(values)).any():
        nearest = ndimage.distance_transform_edt(is_missing, None, False, True)
        values = np.nan_to_num(values[tuple(nearest)], posinf=0, neginf=0)
        for axis in range(values.ndim):
            is_missing = np.delete(is_missing, 0, axis) | np.delete(is_missing, -1, axis)
        gaps = _Pyramid(is_missing)
    knots, degrees = [np.r_[x[0], x, x[-1]] for x in axes], [1] * len(axes)
    for axis, x in enumerate(axes if degree > 1 else ()):
        fit = interpolate.make_interp_spline(x, values, min(degree, len(x) - 1), axis=axis)
        knots[axis], degrees[axis], values = fit.t, fit.k, np.moveaxis(fit.c, 0, axis)
    return _operation(_Spline(knots, degrees, values), _Domain(axes, gaps))


class _Pyramid:
    """The minima and maxima of an array's blocks, of 1, 2, 4 and more items a side."""

    def __init__(self, array: Array) -> None:
        self._levels = [(np.ascontiguousarray(array),) * 2]
        while max(self._levels[-1][0].shape) > 2:
            low, high = self._levels[-1]
            self._levels.append((_halved(np.minimum, low), _halved(np.maximum, high)))

    def range(self, first: Indices, last: Indices) -> tuple[Floats, Floats]:
        """Bounds on the items from one index to another, each shaped (axes, n)."""
        # Blocks so large that the range meets at most two of them along each axis
        level = np.frexp(np.maximum((last - first).max(axis=0) - 1, 0))[1]
        level = np.minimum(level, len(self._levels) - 1)
        lo, hi = np.empty((2, len(level)))
        for k in np.flatnonzero(np.bincount(level)):
            own, (low, high) = np.flatnonzero(level == k), self._levels[k]
            strides = np.divide(low.strides, low.itemsize).astype(int)[:, None, None]
            ends = (np.stack([first[:, own], last[:, own]], axis=1) >> k) * strides
            blocks = [sum(corner) for corner in product(*ends)]
            lo[own], hi[own] = low.take(blocks).min(axis=0), high.take(blocks).max(axis=0)
        return lo, hi


def _halved(join: np.ufunc, array: Array) -> Array:
    for axis in range(array.ndim):
        rows = np.moveaxis(array, axis, 0)
        halved = rows[::2].copy(order="K")
        join(halved[: len(rows) // 2], rows[1::2], out=halved[: len(rows) // 2])
        array = np.moveaxis(halved, 0, axis)
    return np.ascontiguousarray(array)


class _Spline:
    """A spline, for points and boxes that lie within its knots, shaped (axes, n)."""

    def __init__(self, knots: list[Floats], degrees: list[int], coefficients: Floats) -> None:
        self.knots, self.degrees = knots, np.array(degrees)[:, None]
        self._spline = interpolate.NdBSpline(
            tuple(knots), np.ascontiguousarray(coefficients), degrees
        )
        self.derivative = cache(self._derivative)

    def __call__(self, points: Floats) -> Floats:
        return self._spline(np.moveaxis(points, 0, -1))

    def pieces(self, points: Floats) -> Indices:
        """The first coefficient that acts at each point, along each axis."""
        pairs = zip(self.knots, points, self.degrees[:, 0], strict=True)
        return np.array([t[k + 1 : len(t) - k - 1].searchsorted(x, "right") for t, x, k in pairs])

    def hull(self, lo: Floats, hi: Floats) -> tuple[Floats, Floats]:
        return self._pyramid.range(self.pieces(lo), self.pieces(hi) + self.degrees)

    def bounds(self, lo: Floats, hi: Floats) -> Interval:
        first, last = self.pieces(lo), self.pieces(hi)
        least, most = self._pyramid.range(first, last + self.degrees)
        if len(small := np.flatnonzero((last - first <= np.maximum(self.degrees, 1)).all(axis=0))):
            near = self._by_corners(lo[:, small], hi[:, small], last[:, small])
            least[small], most[small] = np.clip(near, least[small], most[small])
        return Interval(least, most, ((first == last) | (self.degrees > 0)).all(axis=0))

    def _by_corners(self, lo: Floats, hi: Floats, last: Indices) -> Floats:
        """Bounds in boxes that hold at most one knot along any axis on which it has corners."""
        nodes, sag = [], 0.0
        for axis, degree in enumerate(self.degrees[:, 0]):
            nodes.append([lo[axis], hi[axis]])
            if degree == 1:
                nodes[-1].append(np.maximum(self.knots[axis][last[axis] + 1], lo[axis]))
            elif degree > 1:
                curvature = np.abs(self.derivative(axis).derivative(axis).hull(lo, hi)).max(axis=0)
                sag = sag + curvature * (hi[axis] - lo[axis]) ** 2 / 8
        values = self(np.array(list(product(*nodes))).swapaxes(0, 1))
        return np.array([values.min(axis=0) - sag, values.max(axis=0) + sag])

    @cached_property
    def _pyramid(self) -> _Pyramid:
        return _Pyramid(self._spline.c)

    def _derivative(self, axis: int) -> "_Spline":
        knots, degrees = self.knots.copy(), self.degrees[:, 0].tolist()
        t, k = knots[axis], degrees[axis]
        steps = np.moveaxis(np.diff(self._spline.c, axis=axis), axis, -1)
        steps *= k / (t[k + 1 : -1] - t[1 : -k - 1])
        knots[axis], degrees[axis] = t[1:-1], k - 1
        return _Spline(knots, degrees, np.moveaxis(steps, -1, axis))


class _Domain:
    """The cells of a grid, less those that have a gap."""

    def __init__(self, axes: Sequence[Floats], gaps: _Pyramid | None) -> None:
        self._axes, self._gaps = axes, gaps
        self.low, self.high = np.array([x[[0, -1]] for x in axes]).T[..., None]
        self._slack = 1e-12 * (self.high - self.low)  # so that rounding doesn't cut off its rim

    def clipped(self, points: Floats) -> Floats:
        return np.fmin(np.fmax(points, self.low), self.high)

    def holds(self, lo: Floats, hi: Floats) -> tuple[Mask, Mask]:
        """Whether each box lies wholly in the domain, and whether any of it may."""
        low, high = self.low - self._slack, self.high + self._slack
        wholly, partly = ((lo >= low) & (hi <= high)).all(0), ((hi >= low) & (lo <= high)).all(0)
        if self._gaps is None:
            return wholly, partly
        only_gaps, any_gap = self._gaps.range(self._cells(lo), self._cells(hi))
        return wholly & (any_gap == 0), partly & (only_gaps == 0)

    def _cells(self, points: Floats) -> Indices:
        pairs = zip(self._axes, points, strict=True)
        return np.array([axis[1:-1].searchsorted(x, "right") for axis, x in pairs])


def _operation(spline: _Spline, domain: _Domain) -> Operation:
    count = len(domain.low)

    def values(*coordinates: Array) -> Floats:
        points = np.array(np.broadcast_arrays(*coordinates), float)
        flat = points.reshape(count, -1)
        found = np.where(domain.holds(flat, flat)[0], spline(domain.clipped(flat)), np.nan)
        return found.reshape(points.shape[1:])

    def bounds(*sides: Interval) -> Interval:
        ends = np.array(np.broadcast_arrays(*(side[k] for k in (0, 1) for side in sides)), float)
        lo, hi = ends.reshape(2, count, -1)
        wholly, partly = domain.holds(lo, hi)
        least, most, continuous, _ = spline.bounds(domain.clipped(lo), domain.clipped(hi))
        parts = least, most, continuous & wholly, ~partly
        return Interval(*(part.reshape(ends.shape[1:]) for part in parts))

    @cache
    def slope(axis: int) -> Operation | None:
        return _operation(spline.derivative(axis), domain) if spline.degrees[axis] else None

    def derivatives(_: Node, *args: Node) -> tuple[Node, ...]:
        return tuple(apply(step, *args) if step else ZERO for step in map(slope, range(count)))

    values.extent = [*np.hstack([domain.low, domain.high])]  # type: ignore[attr-defined]
    return Operation("grid", count, values, None, bounds, derivatives=derivatives, cost=50 * count)
