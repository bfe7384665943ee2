"""The one interface to f: values and gradients at points, and bounds on cells, in any dimension.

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
from .._graph.intervals.core import Interval, point
from .._graph.node import Node
from .._graph.opaque import Opaque
from .._program.arithmetic import SIDES, Arithmetic, Bounds, Dual, OnEdges, PoleEnds, Sides, Values
from .._program.program import program
from .._program.recording import EVERYTHING, tape_of
from .._read.callables import stores_of
from .._util.arrays import quietly
from .._util.types import Array, Floats, Points, Vectors
from .boxes import Boxes, Subdivision
from .budget import CALL, Budget
from .pruned_tapes import FINEST, PrunedTapes
from .view import View

Method = str | tuple[Node, ...]  # how the gradient is found: by name, or as the user's own nodes
Shape = tuple[int, ...]

_LONG = 100  # steps, from which batching and pruning repay the sorting that they need
_MOST_HELD = 3e7  # floats, or about 240 MB, in the results that a run holds at once
_HANDLING = 20  # steps that a search spends on each item, beside f's own


class Function:
    """A node seen through a view. Its bounds are proofs, by interval arithmetic.

    Args:
        levels: The values that are sought, in order.
        exact: If false, a value outside their range need only be on the right side of it. A long
            formula then prunes far more.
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
    ) -> None:
        self.node, self.budget, self.levels, self.method = node, budget or Budget(), levels, method
        self._view, self._is_exact, self.program = view, exact, program(node)
        self.cost = float(self.program.cost)  # of one value, lately
        self.break_even = float(CALL)  # items that then cost as much as the calls for them

    @property
    def view(self) -> View:
        assert self._view
        return self._view

    def values(self, points: Vectors) -> Floats:
        return self._less_level(self._values(points), points)

    def at_data(self, data: Points) -> Floats:
        """f at points in data units, which no point of the view may round to."""
        return _spread(
            self._evaluate(list(data), self.view.to_pixels(data), data[0].shape), data[0].shape
        )

    def precise_values(self, points: Vectors, shake: bool = False) -> Floats:
        """f, with sums and products in twice the precision. See `Compensated`."""
        value = self._precisely(self._data(points), shake)
        return self._less_level(_spread(value, _shape_of(points)), points)

    def on_lattice(self, boxes: Boxes, parts: int = 1) -> Floats:
        """f at the corners of each box's parts, in agreement with the bounds on that box."""
        return self.values_in(boxes, boxes.lattice(parts))

    def values_in(self, boxes: Boxes, points: Vectors) -> Floats:
        """f at points of each box, shaped (..., number), in agreement with the bounds on it."""
        if self._is_exact or self.program.size <= _LONG or not self.proves:
            return self.values(points)
        shape = _shape_of(points)
        value = self._run(Values(), self._data(points), shape, boxes.centres, boxes.size)
        return self._less_level(_spread(value, shape), points)

    def value_and_gradient(self, points: Vectors) -> tuple[Floats, Floats]:
        """f, and its gradient along a new first axis."""
        data, shape = self._data(points), _shape_of(points)
        if self.method in ("auto", "autodiff") and self.is_differentiable:
            duals = list(map(Dual, data, _seeds(len(data), len(shape))))
            value, change = _undual(self._run(Duals(Values()), duals, shape, lambda: points), 0.0)
            value, gradient = _spread(value, shape), np.full((len(data), *shape), change, float)
            if self._view:
                gradient *= self._view.stacked_pitch(points, len(shape))
            if self.method == "auto" and not np.isfinite(gradient).all():
                self._mend(gradient, points[: len(data)], value)
        elif isinstance(self.method, tuple):
            value, gradient = self._values(points), program(*self.method).at(*data)
            if self._view:
                gradient *= self._view.stacked_pitch(points, len(shape))
        else:
            value = self._values(points)
            gradient = self._differences(points[: len(data)], value)
        return self._less_level(value, points), gradient

    def bounds(self, boxes: Boxes, parts: int = 1, *, rounded: bool = False) -> Interval:
        """Bounds on each part of each box, shaped (parts, ..., number)."""
        return self.proven_bounds(boxes, parts, rounded=rounded)

    def proven_bounds(self, boxes: Boxes, parts: int = 1, *, rounded: bool = False) -> Interval:
        """Bounds by interval arithmetic, even where `bounds` gives estimates."""
        box = Subdivision(self.view, boxes, parts)
        shape = box.shape if parts > 1 else box.shape[-1:]
        # Parts finer than any cell of the pruned tapes share their box's tape.
        is_fine = parts > 1 and 0 < boxes.size <= FINEST[len(box.sides)]
        places = (boxes.centres, boxes.size) if is_fine else (box.centres, boxes.size / parts)
        result = self._run(Bounds(rounded), box.sides, shape, *places)
        return _shaped(result, box.shape, box.level)

    def gradient_bounds(
        self, boxes: Boxes, *, rounded: bool = False, known: Interval | None = None
    ) -> tuple[Interval, Interval]:
        """Bounds on f, and on its change across each box: along each axis, or along a segment.

        Bounds on f that are `known` already are given back as they are.
        """
        box, count = Subdivision(self.view, boxes), len(self.view.axes)
        duals = list(map(Dual, box.sides, map(point, _seeds(count, 1))))
        result = self._run(Duals(Bounds(rounded)), duals, (boxes.number,), box.centres, boxes.size)
        value, gradient = _undual(result, point(0.0))
        *ends, continuous = (_spread(part, (count, boxes.number)) for part in gradient[:3])
        strides = boxes.strides()
        moves = boxes.size or 1 if strides is None else strides[:count]
        if self.view.is_linear:
            pitches = [self.view.stacked_pitch([], 1)]
        else:  # a pixel's pitch changes across the box
            places = (np.array(box.centres()) + k * moves for k in (-0.5, 0, 0.5))
            pitches = [self.view.stacked_pitch(x, 1) for x in places]
        ends = [end * (pitch * moves) for pitch in pitches for end in ends]
        lo, hi = reduce(np.minimum, ends), reduce(np.maximum, ends)
        if strides is not None:  # a NaN is 0 times infinity, or an overflow
            lo = np.fmax(np.where(moves == 0, 0, lo), -np.inf).sum(axis=0, keepdims=True)
            hi = np.fmin(np.where(moves == 0, 0, hi), np.inf).sum(axis=0, keepdims=True)
            continuous = np.array([continuous.all(axis=0)])
        change = Interval(lo, hi, continuous, np.zeros(lo.shape, bool))
        return known or _shaped(value, (boxes.number,), box.level), change

    def side_bounds(self, boxes: Boxes, *, rounded: bool = False) -> Interval:
        """Bounds on each side of the poles and jumps in each box, shaped (sides, number)."""
        if self.node.is_total or not any(operation.gap for operation in self.program.operations):
            return Interval(*(x.reshape(1, -1) for x in self.bounds(boxes, rounded=rounded)))
        return self._by_sides(partial(Sides, rounded=rounded), boxes)

    def pole_ends(self, boxes: Boxes, widest: float) -> Interval:
        """Values that f takes far up each side of a pole. See `PoleEnds`."""
        return self._by_sides(partial(PoleEnds, widest=widest), boxes)

    def on_edges(self, points: Points, reach: float | Floats) -> Floats:
        """f at points, each of which counts as on any edge, jump or pole within `reach`."""
        pairs = zip(self.view.axes, points, strict=False)
        box = [axis.interval(x - reach, x + reach) for axis, x in pairs]
        lo, hi, _, empty = self._run(OnEdges(), box, _shape_of(points), lambda: points)
        return _spread(np.where(empty, np.nan, (lo + hi) / 2), points[0].shape)

    @cached_property
    def is_differentiable(self) -> bool:
        return is_differentiable(self.program.operations)

    @cached_property
    def precision(self) -> float:
        forms = (op.numpy for op in self.program.operations if isinstance(op.numpy, Opaque))
        sources: list[Any] = [*forms, *(store.box for store in stores_of(self.node))]
        return max([each.precision for each in sources], default=float(np.finfo(float).eps))

    def tolerance(self, pixels_from_zero: float) -> float:
        """How far from a true zero, in pixels, rounding may put one."""
        return 100 * self.precision * pixels_from_zero

    def _data(self, points: Vectors) -> list[Array]:
        return self._view.to_data(points) if self._view else list(points)

    def _less_level(self, value: Floats, points: Vectors) -> Floats:
        return value - points[-1] if self._view and len(points) > len(self._view.axes) else value

    def _values(self, points: Vectors) -> Floats:
        """f itself, with no level taken off."""
        shape = _shape_of(points)
        return _spread(self._evaluate(self._data(points), points, shape), shape)

    def _evaluate(self, data: list[Array], points: Vectors, shape: Shape) -> Array:
        return self._run(Values(), data, shape, lambda: points)

    def _precisely(self, data: list[Array], shake: bool = False) -> Array:
        return _undual(self._in_steps(Compensated(shake), data, np.broadcast(*data).size), 0.0)[0]

    def _by_sides(self, start: Callable[[Array], Sides], boxes: Boxes) -> Interval:
        box, shape = Subdivision(self.view, boxes), (SIDES, boxes.number)
        sides = start(np.broadcast_to(np.arange(SIDES)[:, None], shape))
        result = self._run(sides, box.sides, shape, box.centres, boxes.size)
        return _shaped(result, shape, box.level)

    def _run(
        self,
        arithmetic: Arithmetic,
        inputs: list[Any],
        shape: Shape,
        places: Callable[[], Vectors],  # of the items, or of lots of them along the leading axes
        size: float = 0,
    ) -> Any:
        """The result, by whichever way is cheaper: step by step, or pruned and batched."""
        steps, count = self.program, math.prod(shape)
        if steps.size > _LONG and not count:
            return inputs[0]
        if steps.size > _LONG and (pruned := self._pruned_tapes):
            centres = list(places())[: len(inputs)]
            effort = arithmetic.effort * count / np.broadcast(*centres).size
            tape = pruned.tapes_at(centres, size, effort)
            tape = (tape if tape.shape == shape[-1:] else _spread(tape, shape)).reshape(-1)
            tapes, some = pruned.tapes, tape[:: len(tape) // 1000 + 1]
            rows, cost = tapes.lengths[some].mean(), tapes.costs[some].mean() + _HANDLING
            calls = 4 * min(len(tapes.groups[1]), 10 * rows)
            is_cheaper = (cost - steps.cost) * count < CALL * max(steps.calls - calls, 0)
            if is_cheaper or self._is_too_wide(arithmetic, count):
                self._spend(arithmetic, count, calls, cost)
                flat = [_flattened(x, shape) for x in inputs]
                with arithmetic:
                    return _reshaped(tapes.run(arithmetic, tape, flat, count // len(tape)), shape)
        return self._in_steps(arithmetic, inputs, count)

    def _in_steps(self, arithmetic: Arithmetic, inputs: list[Any], count: int) -> Any:
        self._spend(arithmetic, count, self.program.calls, self.program.cost)
        with arithmetic:
            return self.program.run(arithmetic, dict(enumerate(inputs)))[0]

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

    @quietly()
    def _differences(self, points: Vectors, value: Floats) -> Floats:
        central = self.method != "forward"
        if self._view:
            pairs = zip(self._data(points), self._view.pitch(points), strict=True)
            steps = view_steps([x / h for x, h in pairs], self.precision)
        elif central:
            return np.array(scale_free_differences(self._values, points, value))
        else:
            steps = point_steps(points, self.precision)
        return np.array(differences(self._values, points, value, steps, central=central))

    def _mend(self, gradient: Floats, points: Vectors, value: Floats) -> None:
        """Put central differences in place of the derivatives that autodiff finds not finite."""
        bad = np.isfinite(value) & ~np.isfinite(gradient).all(axis=0)
        if bad.any():
            there = [np.broadcast_to(x, bad.shape)[bad] for x in points]
            mended = self._differences(there, value[bad])
            gradient[:, bad] = np.where(np.isfinite(gradient[:, bad]), gradient[:, bad], mended)


def _seeds(count: int, spare_axes: int) -> Floats:
    return np.eye(count).reshape(count, count, *[1] * spare_axes)


def _shape_of(points: Vectors) -> Shape:
    return points.shape[1:] if isinstance(points, np.ndarray) else np.broadcast(*points).shape


def _undual(result: Any, no_change: Any) -> tuple[Any, Any]:
    return result if type(result) is Dual else (result, no_change)


def _spread(array: Array, shape: Shape) -> Floats:
    if isinstance(array, np.ndarray) and array.size == math.prod(shape):
        return array.reshape(shape)
    return np.full(shape, array)


def _shaped(bounds: Interval, shape: Shape, level: Floats | None) -> Interval:
    """Bounds on f less any level, with every part in one shape."""
    if level is not None:
        bounds = bounds._replace(lo=bounds.lo - level, hi=bounds.hi - level)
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
