"""The one interface to f: values and slopes at points, and bounds on cells, in any dimension.

Everything is in the units of a view. A point may have one row more than the view has axes: that
is a level, which is subtracted from f.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial, reduce
from typing import Any, Protocol

import numpy as np

from .._arrays import chunks
from .._graph.derivative import is_differentiable
from .._graph.intervals.core import Interval, between, concatenated
from .._graph.node import Node
from .._program.arithmetic import SIDES, Arithmetic, Bounds, OnEdges, PoleEnds, Sides, Values
from .._program.duals import Compensated, Dual, Duals
from .._program.program import Program, program
from .._program.recording import EVERYTHING, tape_of
from .._read.callables import stores_of
from .._types import Array, Floats, Points
from .atlas import Atlas
from .budget import CALL, Budget
from .gradients import Point, differences, point_steps, scale_free_differences, view_steps
from .stand_in import StandIn
from .view import LINEAR, View

Method = str | tuple[Node, ...]  # how the gradient is found: by name, or as the user's own nodes

_LONG = 100  # steps, from which batching and pruning repay the sorting that they need
_SIDES = np.arange(SIDES)[:, None]
_MOST_HELD = 3e7  # floats, roughly
_HANDLING = 20  # steps that a search spends on each item, beside f's own


class Boxes(Protocol):
    """Cells, or segments, which can be cut into equal parts."""

    @property
    def size(self) -> float: ...

    @property
    def number(self) -> int: ...

    def lattice(self, parts: int, apron: int = 0) -> list[Array]:
        """The parts' corners, as coordinates that broadcast to (parts + 1, ..., number)."""

    def select(self, index: Any) -> "Boxes": ...

    def strides(self) -> Floats | None:
        """For segments, the move from start to end."""


class Function:
    """A node seen through a view. Its bounds are proofs, by interval arithmetic.

    Args:
        levels: The values that are sought, in order.
        exact: If false, a value outside their range need only be on the right side of it. A long
            formula then prunes far more.
        others: More nodes, whose values `all_values` gives from the same program.
    """

    proves = tells_leaps = True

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

    @property
    def view(self) -> View:
        assert self._view
        return self._view

    def values(self, points: Point) -> Floats:
        return self._less_level(self.all_values(points)[0], points)

    def all_values(self, points: Point) -> list[Floats]:
        shape = np.broadcast(*points).shape
        return [_spread(value, shape) for value in self._evaluate(self._data(points), points)]

    def precise_values(self, points: Point, shake: bool = False) -> Floats:
        """With sums and products in twice the precision. See `Compensated`."""
        value = self._precisely(self._data(points), shake)[0]
        return self._less_level(_spread(value, np.broadcast(*points).shape), points)

    def on_lattice(self, boxes: Boxes, parts: int = 1) -> Floats:
        """f at the corners of each box's parts, in agreement with the bounds on that box."""
        lattice = boxes.lattice(parts)
        if self._is_exact or self.program.size <= _LONG or not self.proves:
            return self.values(lattice)
        shape = np.broadcast(*lattice).shape
        centres = [x.reshape(-1) for x in self._box(boxes, 1)[1]]
        (value, *_) = self._run(Values(), self._data(lattice), centres, boxes.size, shape[:-1])
        return self._less_level(_spread(value, shape), lattice)

    def slopes(self, points: Point) -> tuple[Floats, Floats]:
        """f, and its gradient along a new first axis."""
        data, shape = self._data(points), np.broadcast(*points).shape
        if self.method in ("auto", "autodiff") and self.is_differentiable:
            seeds = _seeds(len(data), len(shape))
            duals = list(map(Dual, data, seeds))
            value, gradient = _undual(self._run(Duals(Values()), duals, points)[0], 0.0)
            value, gradient = _spread(value, shape), _spread(gradient, (len(data), *shape))
            if self._view:
                gradient = gradient * _stacked(self._view.pitch(points), len(shape))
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
        box, centres, level = self._box(boxes, parts)
        result = self._run(Bounds(rounded), box, centres, boxes.size / parts)[0]
        return _shaped(_lowered(result, level), np.broadcast(*centres).shape)

    def slope_bounds(self, boxes: Boxes, *, rounded: bool = False) -> tuple[Interval, Interval]:
        """Bounds on f, and on its change across each box: along each axis, or along a segment."""
        box, centres, level = self._box(boxes, 1)
        box = [Interval(x.lo.reshape(-1), x.hi.reshape(-1)) for x in box]
        centres = [x.reshape(-1) for x in centres]
        duals = [
            Dual(x, Interval(seed, seed)) for x, seed in zip(box, _seeds(len(box), 1), strict=True)
        ]
        result = self._run(Duals(Bounds(rounded)), duals, centres, boxes.size)[0]
        value, slopes = _undual(result, Interval(0.0, 0.0))
        strides = boxes.strides()
        strides = None if strides is None else strides[: len(box)]
        moves = np.full((len(box), 1), boxes.size or 1) if strides is None else strides
        # On a scale that bends, a pixel's pitch changes across the box.
        shares = (0,) if all(axis.scale is LINEAR for axis in self.view.axes) else (-0.5, 0, 0.5)
        pitches = (self.view.pitch(centres + k * moves if k else centres) for k in shares)
        spans = [_stacked(pitch, 1) * moves for pitch in pitches]
        ends = [slope * span for slope in slopes[:2] for span in spans]
        # A NaN is 0 times infinity, or an overflow.
        lo = np.fmax(reduce(np.minimum, ends), -np.inf)
        hi = np.fmin(reduce(np.maximum, ends), np.inf)
        change = _shaped(Interval(lo, hi, slopes.whole), (len(box), boxes.number))
        if strides is not None:
            lo, hi = (
                np.where(strides == 0, 0, end).sum(axis=0, keepdims=True) for end in change[:2]
            )
            change = Interval(lo, hi, change.whole.all(axis=0, keepdims=True), change.empty[:1])
        return _shaped(_lowered(value, level), (boxes.number,)), change

    def side_bounds(self, boxes: Boxes, *, rounded: bool = False) -> Interval:
        """Bounds on each side of the poles and jumps in each box, shaped (sides, number)."""
        if self.node.is_total or not any(operation.gap for operation in self.program.operations):
            return Interval(*(x.reshape(1, -1) for x in self.bounds(boxes, rounded=rounded)))
        if self.program.size > _LONG and (plain := self.bounds(boxes, rounded=rounded)).whole.all():
            return Interval(*(x.reshape(1, -1) for x in plain))
        return self._by_sides(partial(Sides, _SIDES, rounded), boxes)

    def pole_ends(self, boxes: Boxes, widest: float) -> Interval:
        """Values that f takes far up each side of a pole. See `PoleEnds`."""
        return self._by_sides(partial(PoleEnds, _SIDES, widest), boxes)

    def on_edges(self, points: Points, reach: float) -> Floats:
        """f at points, each of which counts as on any edge, jump or pole within `reach`."""
        box = [
            axis.interval(x - reach, x + reach)
            for axis, x in zip(self.view.axes, points, strict=False)
        ]
        lo, hi, _, empty = self._run(OnEdges(), box, points)[0]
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
        if any(isinstance(operation.numpy, StandIn) for operation in self.program.operations):
            return 0.1
        return 100 * self.precision * pixels_from_zero

    def _data(self, points: Point) -> list[Array]:
        return self._view.to_data(points) if self._view else list(points)

    def _less_level(self, value: Floats, points: Point) -> Floats:
        return value - points[-1] if self._view and len(points) > len(self._view.axes) else value

    def _evaluate(self, data: list[Array], points: Point) -> list[Array]:
        return self._run(Values(), data, points)

    def _precisely(self, data: list[Array], shake: bool = False) -> list[Array]:
        arithmetic, steps = Compensated(shake), self.program
        self._spend(arithmetic, np.broadcast(*data).size, steps.size, steps.cost)
        with arithmetic:
            results = steps.run(arithmetic, dict(enumerate(data)))
        return [_undual(result, 0.0)[0] for result in results]

    def _by_sides(self, start: Callable[[], Sides], boxes: Boxes) -> Interval:
        """The choice of sides is made step by step, so it can't be batched by operation."""
        found, most = [], int(_MOST_HELD / (SIDES * Sides.effort * (self.program.width + 1)))
        for part in chunks(max(boxes.number, 1), most + 1):
            batch = boxes.select(part)
            box, _, level = self._box(batch, 1)
            flat = [Interval(x.lo.reshape(-1), x.hi.reshape(-1)) for x in box]
            with start() as sides:
                self._spend(sides, SIDES * batch.number, self.program.size, self.program.cost)
                result = self.program.run(sides, dict(enumerate(flat)))[0]
            found.append(_shaped(_lowered(result, level), (SIDES, batch.number)))
        return concatenated(found)

    def _box(self, boxes: Boxes, parts: int) -> tuple[list[Interval], list[Array], Array]:
        """The parts in data units, their centres, and their levels."""
        lattice, box, centres = boxes.lattice(parts), [], []
        is_rising = boxes.strides() is None
        for axis, nodes in zip(self.view.axes, lattice, strict=False):
            varying = (slice(None),) * nodes.shape.index(parts + 1)
            first, last = (*varying, slice(-1)), (*varying, slice(1, None))
            data = axis.to_data(nodes)
            if is_rising and axis.scale is LINEAR:
                box.append(Interval(*(data[first], data[last])[:: 1 if axis.step > 0 else -1]))
            else:
                box.append(between(data[first], data[last]))
            centres.append((nodes[first] + nodes[last]) / 2)
        has_levels = len(lattice) > len(box)
        return box, centres, lattice[-1].reshape(-1, boxes.number)[0] if has_levels else None

    def _run(
        self,
        arithmetic: Arithmetic,
        inputs: list[Any],
        places: Any,
        size: float = 0,
        each: tuple[int, ...] = (),  # the shape of the items at one place
    ) -> list[Any]:
        """The results, by whichever way is cheaper: step by step, or pruned and batched."""
        steps: Program = self.program
        places = list(places)[: len(inputs)]
        shape = each + np.broadcast(*places).shape
        count = math.prod(shape)
        if steps.size > _LONG and not count:
            return inputs[:1] * len(steps.outputs)
        if steps.size > _LONG and (atlas := self._atlas):
            tape = atlas.tapes_at(places, size, arithmetic.effort * math.prod(each))
            tape = _spread(tape, shape).reshape(-1)
            tapes, some = atlas.tapes, tape[:: count // 1000 + 1]
            rows, cost = tapes.lengths[some].mean(), tapes.costs[some].mean() + _HANDLING
            calls = 4 * min(len(tapes.groups[1]), 10 * rows)
            is_cheaper = (cost - steps.cost) * count < CALL * max(steps.size - calls, 0)
            if is_cheaper or self._is_too_wide(arithmetic, count):
                self._spend(arithmetic, count, calls, cost)
                with arithmetic:
                    flat = [_flattened(x, shape) for x in inputs]
                    return [_reshaped(x, shape) for x in tapes.run(arithmetic, tape, flat)]
        self._spend(arithmetic, count, steps.size, steps.cost)
        with arithmetic:
            return steps.run(arithmetic, dict(enumerate(inputs)))

    def _is_too_wide(self, arithmetic: Arithmetic, count: int) -> bool:
        """Whether a run step by step would hold too much at once."""
        held = count * arithmetic.effort
        return held * self.program.size > _MOST_HELD and held * self.program.width > _MOST_HELD

    def _spend(self, arithmetic: Arithmetic, count: int, calls: float, cost: float) -> None:
        self.cost = cost
        work = count * (cost + _HANDLING) + CALL * (calls + _HANDLING)
        self.budget.steps -= arithmetic.effort * work

    @cached_property
    def _atlas(self) -> Atlas | None:
        if self._view is None or not self.node.has_bounds:
            return None
        is_exact = self._is_exact or self.node.is_condition
        wanted = EVERYTHING if is_exact else (self.levels[0], self.levels[-1])
        return Atlas(tape_of(self.program, wanted), self._view, self.budget)

    def _differences(self, points: Any, value: Floats) -> Floats:
        def values(moved: Point) -> Floats:
            return self.all_values(moved)[0]

        central, points = self.method != "forward", list(points)
        with np.errstate(all="ignore"):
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


def _stacked(pitch: list[Array], spare_axes: int) -> Floats:
    stack = np.array(np.broadcast_arrays(*pitch))
    return stack.reshape(len(stack), *[1] * (spare_axes + 1 - stack.ndim), *stack.shape[1:])


def _undual(result: Any, no_change: Any) -> tuple[Any, Any]:
    return result if type(result) is Dual else (result, no_change)


def _lowered(bounds: Interval, level: Array) -> Interval:
    return bounds if level is None else bounds._replace(lo=bounds.lo - level, hi=bounds.hi - level)


def _spread(array: Array, shape: tuple[int, ...]) -> Floats:
    is_full = isinstance(array, np.ndarray) and array.shape == shape
    return array if is_full else np.full(shape, array)


def _shaped(bounds: Interval, shape: tuple[int, ...]) -> Interval:
    return Interval(*[_spread(part, shape) for part in bounds])


def _flattened(element: Any, shape: tuple[int, ...]) -> Any:
    if type(element) is Dual:
        seed = element.change
        is_interval = isinstance(seed, Interval)
        seed = (seed.lo if is_interval else seed).reshape(-1, 1, 1)
        return Dual(_flattened(element.value, shape), Interval(seed, seed) if is_interval else seed)
    if isinstance(element, Interval):
        return Interval(_flattened(element.lo, shape), _flattened(element.hi, shape))
    return _spread(element, shape).reshape(-1)


def _reshaped(element: Any, shape: tuple[int, ...]) -> Any:
    if isinstance(element, tuple):
        return type(element)(*(_reshaped(part, shape) for part in element))
    return element.reshape(*element.shape[:-1], *shape) if element.ndim else element
