"""Bounds estimated from samples: for a black box, or a formula whose own are too loose."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from .._graph.intervals.core import Form, Interval, without_nan
from .._graph.node import Node, unbounded_forms
from .._graph.opaque import Opaque
from .._program.program import program
from .._read.black_box.store import BoxOutput
from .._util.arrays import chunks, gathered, spread
from .._util.types import Array, Floats, Mask, Vectors
from .boxes import Boxes
from .budget import Budget
from .function import Function, Shape
from .view import View

_SAMPLES = 40_000  # in one batch, which then stays in the processor's cache
_SPACING = {1: 1 / 16, 2: 1.0, 3: 1.0}  # of the first samples, in the view's units, by dimension
_COARSE_SPACING = {1: 1 / 4, 2: 8.0, 3: 2.0}  # the same, where the distance estimate culls
_DENSE_COST = 100  # steps for one value, below which samples at every pixel take no time
_TOO_COSTLY = 25_000  # steps; no picture could afford such values in twice the precision
OVERSHOOT = 2  # second differences by which f may pass a sample at a turn; √|x| needs 1.4


class Surrogate(ABC):
    """An interpolant, as the NumPy form of an operation. It gives a steep root a gentle slope."""

    @property
    @abstractmethod
    def spacing(self) -> float:
        """The share of the window between samples that show all that its own first ones did."""

    @abstractmethod
    def rules_out(self, *corners: Array) -> Mask:
        """Whether it meets no level in each box, whose corners lie along the leading axes."""


def function_of(node: Node, view: View, budget: Budget | None = None, **options: Any) -> Function:
    kind = Function if node.has_bounds else ByDistance if _suits_distances(node) else Estimated
    return kind(node, view, budget, **options)


def _suits_distances(node: Node) -> bool:
    """Whether f is too costly to sample at every pixel, and its size hints at its nearest zero."""
    forms = unbounded_forms(node)
    is_graded = all(isinstance(form, Opaque) and not form.is_stepped for form in forms)
    return is_graded and program(node).cost >= _DENSE_COST


class Estimated(Function):
    """A function taken to be monotonic between samples, except beside one where it turns back."""

    proves = False

    def bounds(self, boxes: Boxes, parts: int = 1, *, rounded: bool = False) -> Interval:
        each = max(round(boxes.size / parts / self._spacing), 1)
        lattices = self._lattices(boxes, parts * each)
        return gathered(_ranges(values, each, self.node.is_total) for values in lattices)

    def gradient_bounds(
        self, boxes: Boxes, *, rounded: bool = False, known: Interval | None = None
    ) -> tuple[Interval, Interval]:
        if not boxes.size and self.node.has_bounds:  # at a point, even loose bounds are tight
            return super().gradient_bounds(boxes, rounded=rounded)
        each = max(round(boxes.size / self._spacing), 2)
        found = [_changes(values, each) for values in self._lattices(boxes, each)]
        value, change = (gathered(each) for each in zip(*found, strict=True))
        return value._replace(continuous=value.continuous | self.node.is_total), change

    def side_bounds(self, boxes: Boxes, *, rounded: bool = False) -> Interval:
        if self.sees_discontinuities and boxes.size <= 1:
            sides = gathered(map(_on_each_side, self._lattices(boxes, 1)))
        else:
            sides = Interval(*(part.reshape(1, -1) for part in self.bounds(boxes)))
        # An interpolant knows where it only jumps past its levels, which takes long to find out.
        form = self.node.operation and self.node.operation.numpy
        if isinstance(form, Surrogate):
            return sides._replace(empty=sides.empty | form.rules_out(*self._data(boxes.lattice(1))))
        return sides

    @cached_property
    def sees_discontinuities(self) -> bool:  # type: ignore[override]
        """Whether a jump in the samples is one: in a plain black box it may be a steep root."""
        return bool(self._forms) and all(
            form.store.box.gives_truth if type(form) is BoxOutput else isinstance(form, Surrogate)
            for form in self._forms
        )

    def tolerance(self, pixels_from_zero: float) -> float:
        """How far from a true zero, in pixels, rounding or an interpolant's error may put one."""
        is_interpolated = any(isinstance(form, Surrogate) for form in self._forms)
        return 0.1 if is_interpolated else super().tolerance(pixels_from_zero)

    @cached_property
    def _forms(self) -> list[Form]:
        """The NumPy forms of the operations that have no bounds."""
        return unbounded_forms(self.node)

    @cached_property
    def _spacing(self) -> float:
        """The distance between samples, a power of 2. An interpolant needs no more than its own."""
        shares = (form.spacing if isinstance(form, Surrogate) else 0 for form in self._forms)
        wanted = min(shares, default=0) * min(self.view.size)
        return 2.0 ** math.floor(math.log2(max(wanted, _SPACING[len(self.view.axes)])))

    def _lattices(self, boxes: Boxes, parts: int, apron: int = 1) -> Iterator[Floats]:
        sides = 1 if boxes.strides() is not None else len(self.view.axes)
        for part in chunks(max(boxes.number, 1), max(_SAMPLES // (parts + 3) ** sides, 1)):
            yield self.values(boxes.select(part).lattice(parts, apron)) * 1.0

    def _evaluate(self, data: list[Array], points: Vectors, shape: Shape) -> Array:
        if self.node.has_bounds and self._cancels:
            return self._precisely(data)
        if self.node.has_bounds:
            return super()._evaluate(data, points, shape)
        self.budget.asked += np.broadcast(*data).size
        if self.budget.asked > self.budget.values:
            return np.nan
        try:
            return super()._evaluate(data, points, shape)
        except Exception:
            # An interpolator raises beyond its table, and we look a little past the window.
            pairs = zip(data, self.view.window, strict=True)
            inside = [np.where((min(e) <= x) & (x <= max(e)), x, np.nan) for x, e in pairs]
            if not any(np.isnan(x).any() for x in inside):
                raise
        return super()._evaluate(inside, points, shape)

    @cached_property
    def _cancels(self) -> bool:
        """Whether rounding errors, anywhere in view, rival f's change over 1/100 of a pixel."""
        if self.program.cost > _TOO_COSTLY:
            return False
        points = spread(1024, len(self.view.axes)) * np.reshape(self.view.size, (-1, 1))
        nudged = points + [[0.01], [0.007], [0.004]][: len(points)]
        plain = super()._evaluate(self._data(points), points, points.shape[1:])
        precise, nearby = (self._precisely(self._data(p)) for p in (points, nudged))
        return bool(np.any(np.abs(plain - precise) > 0.1 * np.abs(nearby - precise)))


class ByDistance(Estimated):
    """A function that is sampled from coarse to fine, and culled by the distance estimate.

    A cell is kept if f changes sign in it, or if |f| at a corner is less than a step between
    samples, at the steepest slope that was seen in the cell's parent.
    """

    def bounds(self, boxes: Boxes, parts: int = 1, *, rounded: bool = False) -> Interval:
        if boxes.size / parts <= _SPACING[len(self.view.axes)] / 2:
            return super().bounds(boxes, parts)
        each = max(round(boxes.size / parts / self._spacing), 1)
        lattices = self._lattices(boxes, parts * each, apron=0)
        return gathered(_within_a_step(values, each) for values in lattices)

    @cached_property
    def _spacing(self) -> float:
        return _COARSE_SPACING[len(self.view.axes)]


def _within_a_step(values: Floats, each: int) -> Interval:
    within = tuple(range(values.ndim - 1))
    steps = [np.fmax.reduce(np.abs(np.diff(values, axis=k)), within) for k in within]
    margin = np.hypot.reduce(steps)
    lo, hi = _pooled(np.minimum, values, each) - margin, _pooled(np.maximum, values, each) + margin
    empty = _pooled(np.logical_and, np.isnan(values), each)
    return without_nan(Interval(lo, hi, np.isfinite(hi - lo), empty))


def _inner(values: Floats, but: int = -1) -> Floats:
    """The samples without their apron, except along one axis."""
    return values[tuple(slice(None) if k == but else slice(1, -1) for k in range(values.ndim - 1))]


def _cut(values: Array, axis: int, index: slice) -> Array:
    return values[(slice(None),) * axis + (index,)]


def _pooled(join: np.ufunc, values: Array, each: int) -> Array:
    """`join` over the nodes of each part, which has `each` steps along every axis."""
    for axis in range(values.ndim - 1):
        rest = _cut(values, axis, slice(-1))
        if each > 1:
            shape = rest.shape[:axis] + (-1, each) + rest.shape[axis + 1 :]
            rest = join.reduce(rest.reshape(shape), axis + 1)
        values = join(rest, _cut(values, axis, slice(each, None, each)))
    return values


def _ranges(values: Floats, each: int, is_total: bool) -> Interval:
    middle = _inner(values)
    low, high, steps = middle.copy(), middle.copy(), []
    for axis in range(values.ndim - 1):
        steps.append(np.diff(_inner(values, but=axis), axis=axis))
        before, after = _cut(steps[-1], axis, slice(-1)), _cut(steps[-1], axis, slice(1, None))
        rises = steps[-1] > 0
        turns = np.nonzero(_cut(rises, axis, slice(-1)) != _cut(rises, axis, slice(1, None)))
        beyond = middle[turns] - OVERSHOOT * (after[turns] - before[turns])
        low[turns], high[turns] = np.fmin(low[turns], beyond), np.fmax(high[turns], beyond)
    lo, hi = _pooled(np.minimum, low, each), _pooled(np.maximum, high, each)
    partial = np.isnan(lo)
    empty = _pooled(np.logical_and, np.isnan(middle), each) if partial.any() else partial
    continuous = ~partial if each > 1 or is_total else ~partial & _is_even(steps)
    lo, hi = np.where(partial, -np.inf, lo), np.where(partial, np.inf, hi)
    return Interval(lo, hi, continuous, empty)


def _on_each_side(values: Floats) -> Interval:
    """Bounds on the samples above 0 and on the rest, in each box that has both."""
    bounds = Interval(*(part.reshape(1, -1) for part in _ranges(values, 1, False)))
    samples = values.reshape(-1, values.shape[-1])
    sides = np.where([samples > 0, samples <= 0], samples, np.nan)
    lo, hi = np.fmin.reduce(sides, axis=1), np.fmax.reduce(sides, axis=1)
    is_split = np.isfinite(hi - lo).all(axis=0) & np.isfinite(samples).all(axis=0)
    slack = 2 * OVERSHOOT * (hi - lo)
    lo, hi = np.where(is_split, lo - slack, bounds.lo), np.where(is_split, hi + slack, bounds.hi)
    return bounds._replace(lo=lo, hi=hi)


def _is_even(steps: list[Floats]) -> Mask:
    """Whether each part's steps are like those beside them. A pole or a jump stands out."""
    sizes, curvatures = [], []
    for axis, step in enumerate(steps):
        size, curvature = np.abs(_cut(step, axis, slice(1, -1))), np.abs(np.diff(step, 2, axis))
        if not step.all():  # two jumps in a row could pass for a slope, but not beside a plateau
            is_flat = (_cut(step, axis, slice(-2)) == 0) | (_cut(step, axis, slice(2, None)) == 0)
            curvature = np.maximum(curvature, 2 * size * is_flat)
        for other in set(range(len(steps))) - {axis}:
            size, curvature = (_larger_of_pairs(x, other) for x in (size, curvature))
        sizes.append(size)
        curvatures.append(curvature)
    return np.maximum.reduce(curvatures) <= np.maximum.reduce(sizes)


def _larger_of_pairs(values: Floats, axis: int) -> Floats:
    return np.maximum(_cut(values, axis, slice(-1)), _cut(values, axis, slice(1, None)))


def _changes(values: Floats, each: int) -> tuple[Interval, Interval]:
    """Bounds on f and on its change along each axis of the box, `continuous` if f is smooth."""
    within = tuple(range(values.ndim - 1))
    lo, hi, curvatures = [], [], []
    for axis in within:
        step = np.diff(_inner(values, but=axis), axis=axis)
        curvatures.append(np.abs(np.diff(step, axis=axis)).max(axis=within))
        own = _cut(step, axis, slice(1, -1))
        lo.append((own.min(axis=within) - curvatures[-1]) * each)
        hi.append((own.max(axis=within) + curvatures[-1]) * each)
    curvature, inner = np.max(curvatures, 0), _inner(values)
    least, most = inner.min(axis=within) - curvature, inner.max(axis=within) + curvature
    smooth = curvature * each <= np.maximum(np.max(hi, 0), -np.min(lo, 0)) * 0.75
    flags = np.broadcast_to(smooth, np.shape(lo))
    change = without_nan(Interval(lo, hi, flags, np.zeros_like(flags)))
    return Interval(least, most, smooth, np.isnan(least)), change
