"""The one interface to f: values and slopes at points, and bounds on cells, in any dimension.

Everything is in the units of a view. A point may have one row more than the view has axes: that
is a level, which is subtracted from f.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from .._gradient.autodiff import Duals, is_differentiable
from .._gradient.compensated import Compensated
from .._gradient.differences import differences, point_steps, scale_free_differences, view_steps
from .._graph.intervals.core import Interval
from .._graph.node import Node
from .._program.arithmetic import SIDES, Arithmetic, Bounds, Dual, OnEdges, PoleEnds, Sides, Values
from .._program.program import program
from .._program.recording import EVERYTHING, tape_of
from .._read.callables import stores_of
from .._util.arrays import quietly
from .._util.types import Array, Floats, Mask, Points, Vectors
from .boxes import Boxes, Subdivision
from .budget import CALL, Budget
from .pruned_tapes import FINEST, PrunedTapes
from .surrogate import Surrogate
from .view import View

Method = str | tuple[Node, ...]  # how the gradient is found: by name, or as the user's own nodes
Shape = tuple[int, ...]

_LONG = 100  # steps, from which batching and pruning repay the sorting that they need
_MOST_HELD = 3e7  # floats, roughly
_HANDLING = 20  # steps that a search spends on each item, beside f's own


class Function:
    """A node seen through a view. Its bounds are proofs, by interval arithmetic.

    Args:
        levels: The values that are sought, in order.
        exact: If false, a value outside their range need only be on the right side of it. A long
            formula then prunes far more.
        others: More nodes, whose values `all_values` gives from the same program.
    """

    proves = sees_discontinuities = True

    def __init__(
        self,
        node: Node,
        view: View | None,
        budget: Budget | None = None,
        *,
        levels: Sequence[float] = (0.0,),
        exact: bool = True,
        method: Method = "auto",
        others: Sequence[Node] = (),
    ) -> None:
        self.node, self.budget, self.levels, self.method = node, budget or Budget(), levels, method
        self._view, self._is_exact, self.program = view, exact, program(node, *others)
        self.cost = float(self.program.cost)  # of one value, lately
        self.break_even = float(CALL)  # items that then cost as much as the calls for them

    @property
    def view(self) -> View:
        assert self._view
        return self._view

    def values(self, points: Vectors) -> Floats:
        shape = _shape_of(points)
        value = self._evaluate(self._data(points), points, shape)[0]
        return self._less_level(_spread(value, shape), points)

    def all_values(self, points: Vectors) -> list[Floats]:
        shape = _shape_of(points)
        return [_spread(x, shape) for x in self._evaluate(self._data(points), points, shape)]

    def precise_values(self, points: Vectors, shake: bool = False) -> Floats:
        """With sums and products in twice the precision. See `Compensated`."""
        value = self._precisely(self._data(points), shake)[0]
        return self._less_level(_spread(value, _shape_of(points)), points)

    def on_lattice(self, boxes: Boxes, parts: int = 1) -> Floats:
        """f at the corners of each box's parts, in agreement with the bounds on that box."""
        return self.values_in(boxes, boxes.lattice(parts))

    def values_in(self, boxes: Boxes, points: Vectors) -> Floats:
        """Likewise at any points of each box, shaped (..., number)."""
        if self._is_exact or self.program.size <= _LONG or not self.proves:
            return self.values(points)
        shape = _shape_of(points)
        (value, *_) = self._run(Values(), self._data(points), shape, boxes.centres, boxes.size)
        return self._less_level(_spread(value, shape), points)

    def value_and_gradient(self, points: Vectors) -> tuple[Floats, Floats]:
        """f, and its gradient along a new first axis."""
        data, shape = self._data(points), _shape_of(points)
        if self.method in ("auto", "autodiff") and self.is_differentiable:
            value, gradient = self._dual_values(data, points, shape)
            if self._view:
                gradient *= self._view.stacked_pitch(points, len(shape))
            if self.method == "auto" and not np.isfinite(gradient).all():
                gradient = self._mended(gradient, points[: len(data)], value)
            return self._less_level(value, points), gradient
        value = self.all_values(points)[0]
        if isinstance(self.method, tuple):
            slopes = program(*self.method).evaluate(dict(enumerate(data)))
            pitch = self._view.pitch(points) if self._view else [1.0] * len(data)
            gradient = np.array([_spread(s * h, shape) for s, h in zip(slopes, pitch, strict=True)])
        else:
            gradient = self._differences(points[: len(data)], value)
        return self._less_level(value, points), gradient

    def bounds(self, boxes: Boxes, parts: int = 1, *, rounded: bool = False) -> Interval:
        """Bounds on each part of each box, shaped (parts, ..., number)."""
        return self.proven_bounds(boxes, parts, rounded=rounded)

    def proven_bounds(self, boxes: Boxes, parts: int = 1, *, rounded: bool = False) -> Interval:
        """By interval arithmetic, even if `bounds` are estimates."""
        box = Subdivision(self.view, boxes, parts)
        shape = box.shape if parts > 1 else box.shape[-1:]
        # Parts finer than any cell of the pruned tapes share their box's tape.
        is_fine = parts > 1 and 0 < boxes.size <= FINEST[len(box.sides)]
        places = (boxes.centres, boxes.size) if is_fine else (box.centres, boxes.size / parts)
        result = self._run(Bounds(rounded), box.sides, shape, *places)[0]
        return _shaped(_lowered(result, box.level), box.shape)

    def gradient_bounds(
        self, boxes: Boxes, *, rounded: bool = False, known: Interval | None = None
    ) -> tuple[Interval, Interval]:
        """Bounds on f, and on its change across each box: along each axis, or along a segment.

        It saves work to say if the first are `known`.
        """
        box = Subdivision(self.view, boxes)
        value, ends, continuous = self._dual_bounds(box, boxes.size, rounded)
        strides = boxes.strides()
        moves = boxes.size or 1 if strides is None else strides[: len(box.sides)]
        if self.view.is_linear:
            ends *= self.view.stacked_pitch([], 1) * moves
        else:  # a pixel's pitch changes across the box
            places = (np.array(box.centres()) + k * moves for k in (-0.5, 0, 0.5))
            ends = np.vstack([ends * (self.view.stacked_pitch(x, 1) * moves) for x in places])
        lo, hi = reduce(np.minimum, ends), reduce(np.maximum, ends)
        if strides is not None:  # a NaN is 0 times infinity, or an overflow
            lo = np.fmax(np.where(moves == 0, 0, lo), -np.inf).sum(axis=0, keepdims=True)
            hi = np.fmin(np.where(moves == 0, 0, hi), np.inf).sum(axis=0, keepdims=True)
            continuous = continuous.all(axis=0, keepdims=True)
        change = Interval(lo, hi, continuous, np.zeros(lo.shape, bool))
        return known or _shaped(_lowered(value, box.level), (boxes.number,)), change

    def side_bounds(self, boxes: Boxes, *, rounded: bool = False) -> Interval:
        """Bounds on each side of the poles and jumps in each box, shaped (sides, number)."""
        if self.node.is_total or not any(operation.gap for operation in self.program.operations):
            return Interval(*(x.reshape(1, -1) for x in self.bounds(boxes, rounded=rounded)))
        return self._by_sides(partial(Sides, rounded=rounded), boxes)

    def pole_ends(self, boxes: Boxes, widest: float) -> Interval:
        """Values that f takes far up each side of a pole. See `PoleEnds`."""
        return self._by_sides(partial(PoleEnds, widest=widest), boxes)

    def on_edges(self, points: Points, reach: float) -> Floats:
        """f at points, each of which counts as on any edge, jump or pole within `reach`."""
        box = [
            axis.interval(x - reach, x + reach)
            for axis, x in zip(self.view.axes, points, strict=False)
        ]
        lo, hi, _, empty = self._run(OnEdges(), box, _shape_of(points), lambda: points)[0]
        return _spread(np.where(empty, np.nan, (lo + hi) / 2), points[0].shape)

    @cached_property
    def is_differentiable(self) -> bool:
        return is_differentiable(self.program.operations)

    @cached_property
    def precision(self) -> float:
        stores = stores_of(self.node)
        return max([store.box.precision for store in stores], default=float(np.finfo(float).eps))

    def tolerance(self, pixels_from_zero: float) -> float:
        """How far from a true zero, in pixels, rounding or an interpolant's error may put one."""
        if any(isinstance(operation.numpy, Surrogate) for operation in self.program.operations):
            return 0.1
        return 100 * self.precision * pixels_from_zero

    def _data(self, points: Vectors) -> list[Array]:
        return self._view.to_data(points) if self._view else list(points)

    def _less_level(self, value: Floats, points: Vectors) -> Floats:
        return value - points[-1] if self._view and len(points) > len(self._view.axes) else value

    def _evaluate(self, data: list[Array], points: Vectors, shape: Shape) -> list[Array]:
        return self._run(Values(), data, shape, lambda: points)

    def _dual_values(
        self, data: list[Array], points: Vectors, shape: Shape
    ) -> tuple[Floats, Floats]:
        duals = list(map(Dual, data, _seeds(len(data), len(shape))))
        value, slopes = _undual(self._run(Duals(Values()), duals, shape, lambda: points)[0], 0.0)
        return _spread(value, shape), np.full((len(data), *shape), slopes, float)

    def _dual_bounds(
        self, box: Subdivision, size: float, rounded: bool
    ) -> tuple[Any, Floats, Mask]:
        """Bounds on f; both ends of those on its slopes in data units; and where they are whole."""
        count, shape = len(box.sides), box.shape[-1:]
        duals = list(map(Dual, box.sides, (Interval(seed, seed) for seed in _seeds(count, 1))))
        result = self._run(Duals(Bounds(rounded)), duals, shape, box.centres, size)[0]
        value, slopes = _undual(result, Interval(0.0, 0.0))
        return (
            value,
            _stacked(slopes[:2], (count, *shape)),
            _spread(slopes.continuous, (count, *shape)),
        )

    def _precisely(self, data: list[Array], shake: bool = False) -> list[Array]:
        arithmetic, steps = Compensated(shake), self.program
        self._spend(arithmetic, np.broadcast(*data).size, steps.calls, steps.cost)
        with arithmetic:
            results = steps.run(arithmetic, dict(enumerate(data)))
        return [_undual(result, 0.0)[0] for result in results]

    def _by_sides(self, start: Callable[[Array], Sides], boxes: Boxes) -> Interval:
        box, shape = Subdivision(self.view, boxes), (SIDES, boxes.number)
        sides = start(np.broadcast_to(np.arange(SIDES)[:, None], shape))
        result = self._run(sides, box.sides, shape, box.centres, boxes.size)[0]
        return _shaped(_lowered(result, box.level), shape)

    def _run(
        self,
        arithmetic: Arithmetic,
        inputs: list[Any],
        shape: Shape,
        places: Callable[[], Vectors],  # of the items, or of lots of them along the leading axes
        size: float = 0,
    ) -> list[Any]:
        """The results, by whichever way is cheaper: step by step, or pruned and batched."""
        steps, count = self.program, math.prod(shape)
        if steps.size > _LONG and not count:
            return inputs[:1] * len(steps.outputs)
        if steps.size > _LONG and (pruned := self._pruned_tapes):
            centres = list(places())[: len(inputs)]
            tape = pruned.tapes_at(
                centres, size, arithmetic.effort * count / np.broadcast(*centres).size
            )
            tape = (tape if tape.shape == shape[-1:] else _spread(tape, shape)).reshape(-1)
            tapes, some = pruned.tapes, tape[:: len(tape) // 1000 + 1]
            rows, cost = tapes.lengths[some].mean(), tapes.costs[some].mean() + _HANDLING
            calls = 4 * min(len(tapes.groups[1]), 10 * rows)
            is_cheaper = (cost - steps.cost) * count < CALL * max(steps.calls - calls, 0)
            if is_cheaper or self._is_too_wide(arithmetic, count):
                self._spend(arithmetic, count, calls, cost)
                with arithmetic:
                    flat = [_flattened(x, shape) for x in inputs]
                    return [
                        _reshaped(x, shape)
                        for x in tapes.run(arithmetic, tape, flat, count // len(tape))
                    ]
        self._spend(arithmetic, count, steps.calls, steps.cost)
        with arithmetic:
            return steps.run(arithmetic, dict(enumerate(inputs)))

    def _is_too_wide(self, arithmetic: Arithmetic, count: int) -> bool:
        """Whether a run step by step would hold too much at once."""
        held = count * arithmetic.effort
        return held * self.program.size > _MOST_HELD and held * self.program.width > _MOST_HELD

    def _spend(self, arithmetic: Arithmetic, count: int, calls: float, cost: float) -> None:
        each, fixed = cost + _HANDLING, CALL * (calls + _HANDLING)
        self.cost, self.break_even = cost, fixed / each
        self.budget.steps -= arithmetic.effort * (count * each + fixed)
        self.budget.for_items += arithmetic.effort * count * each

    @cached_property
    def _pruned_tapes(self) -> PrunedTapes | None:
        if self._view is None or not self.node.has_bounds:
            return None
        is_exact = self._is_exact or self.node.is_condition
        wanted = EVERYTHING if is_exact else (self.levels[0], self.levels[-1])
        return PrunedTapes(tape_of(self.program, wanted), self._view, self.budget)

    def _differences(self, points: Any, value: Floats) -> Floats:
        def values(moved: Vectors) -> Floats:
            return self.all_values(moved)[0]

        central, points = self.method != "forward", list(points)
        with quietly():
            if self._view:
                pairs = zip(self._data(points), self._view.pitch(points), strict=True)
                steps = view_steps([x / h for x, h in pairs], self.precision)
            elif central:
                return np.array(scale_free_differences(values, points, value))
            else:
                steps = point_steps(points, self.precision)
            return np.array(differences(values, points, value, steps, central=central))

    def _mended(self, gradient: Floats, points: Any, value: Floats) -> Floats:
        """Put central differences in place of slopes for which autodiff gives no finite value."""
        bad = np.isfinite(value) & ~np.isfinite(gradient).all(axis=0)
        if bad.any():
            gradient, there = gradient.copy(), [np.broadcast_to(x, bad.shape)[bad] for x in points]
            slopes = self._differences(there, value[bad])
            gradient[:, bad] = np.where(np.isfinite(gradient[:, bad]), gradient[:, bad], slopes)
        return gradient


def _seeds(count: int, spare_axes: int) -> Floats:
    return np.eye(count).reshape(count, count, *[1] * spare_axes)


def _shape_of(points: Vectors) -> Shape:
    return points.shape[1:] if isinstance(points, np.ndarray) else np.broadcast(*points).shape


def _stacked(parts: Sequence[Array], shape: Shape, dtype: type = float) -> Array:
    stack: Array = np.empty((len(parts), *shape), dtype)
    for k, part in enumerate(parts):
        stack[k] = part
    return stack


def _undual(result: Any, no_change: Any) -> tuple[Any, Any]:
    return result if type(result) is Dual else (result, no_change)


def _lowered(bounds: Interval, level: Array) -> Interval:
    return bounds if level is None else bounds._replace(lo=bounds.lo - level, hi=bounds.hi - level)


def _spread(array: Array, shape: Shape) -> Floats:
    if isinstance(array, np.ndarray) and array.size == math.prod(shape):
        return array.reshape(shape)
    return np.full(shape, array)


def _shaped(bounds: Interval, shape: Shape) -> Interval:
    return Interval(*[_spread(part, shape) for part in bounds])


def _flattened(element: Any, shape: Shape) -> Any:
    if type(element) is Dual:
        seed = element.change
        is_interval = isinstance(seed, Interval)
        seed = (seed.lo if is_interval else seed).reshape(-1, 1, 1)
        return Dual(_flattened(element.value, shape), Interval(seed, seed) if is_interval else seed)
    if isinstance(element, Interval):
        return Interval(_flattened(element.lo, shape), _flattened(element.hi, shape))
    return _spread(element, shape).reshape(-1)


def _reshaped(element: Any, shape: Shape) -> Any:
    if isinstance(element, tuple):
        return type(element)(*(_reshaped(part, shape) for part in element))
    return element.reshape(*element.shape[:-1], *shape) if element.ndim else element
