"""What a program can compute with: floats, intervals, JAX arrays or nodes."""

from typing import Any, NamedTuple, Self

import numpy as np

from .._graph.intervals.core import Interval, all_of, any_of, between, rounded_outward, unbounded
from .._graph.node import Node, apply, constant
from .._graph.operations import Operation
from .._util.arguments import tracer_error
from .._util.arrays import quietly
from .._util.lazy import jax, jnp
from .._util.types import Array, Indices

SIDES = 4  # `Sides` can follow either side of the first two discontinuities that it meets

_LARGEST = np.finfo(float).max
_BESIDE_POLE = 1e300  # leaves room for the steps that follow


class Arithmetic:
    """A way to do steps. As a context manager, in one thread, it sets how NumPy reports errors."""

    effort = 1.0  # the time that a step takes, beside one on floats

    @staticmethod
    def constant(value: Array) -> Any:
        return value

    @staticmethod
    def traced(value: Array) -> Any:
        """A JAX tracer that the formula holds."""
        raise tracer_error()

    def apply(self, operation: Operation, args: list[Any]) -> Any:
        raise NotImplementedError

    def begin_batch(self, items: Indices) -> None:
        """Note that the steps which follow serve these flat items, shaped (blocks, lanes)."""

    def begin_rows(self, blocks: Indices) -> None:
        """Note that the next operation is many steps at once, each in one of these blocks."""

    def __enter__(self) -> Self:
        self._state = self._errors()
        self._state.__enter__()
        return self

    def __exit__(self, *error: Any) -> None:
        self._state.__exit__(*error)

    def _errors(self) -> np.errstate:
        return np.errstate(all="ignore")


class Values(Arithmetic):
    def apply(self, operation: Operation, args: list[Array]) -> Array:
        return operation.numpy(*args)


class Nodes(Arithmetic):
    """The arithmetic that builds a graph."""

    constant = traced = staticmethod(constant)

    def apply(self, operation: Operation, args: list[Node]) -> Node:
        return apply(operation, *args)


class Jax(Arithmetic):
    """The arithmetic of JAX arrays. Constants are weakly typed, so that float32 stays float32."""

    @staticmethod
    def constant(value: Array) -> float:
        return value.item()

    @staticmethod
    def traced(value: Array) -> Array:
        return value

    def apply(self, operation: Operation, args: list[Array]) -> Array:
        if operation.jax:
            return operation.jax(*args)
        arrays = jnp.broadcast_arrays(*args)
        dtype = jnp.result_type(*arrays, 0.0)

        def on_host(*values: Array) -> Array:
            with quietly():
                return np.asarray(operation.numpy(*(np.asarray(v, float) for v in values)), dtype)

        result = jax.ShapeDtypeStruct(arrays[0].shape, dtype)
        return jax.pure_callback(on_host, result, *arrays, vmap_method="broadcast_all")


class Bounds(Arithmetic):
    """Interval arithmetic. `rounded` widens each step by its rounding error."""

    effort = 6.0

    def __init__(self, rounded: bool = False) -> None:
        self._rounded, self._needs_clipping = rounded, False

    @staticmethod
    def constant(value: Array) -> Interval:
        value, undefined = value if value.dtype == float else value * 1.0, np.isnan(value)
        if not undefined.any():
            return Interval(value, value)
        lo, hi = np.fmax(value, -np.inf), np.fmin(value, np.inf)
        return Interval(lo, hi, ~undefined, undefined)

    def apply(self, operation: Operation, args: list[Interval]) -> Interval:
        result = self._rule(operation, args)
        if self._needs_clipping or operation.cost > 20:  # SciPy's functions don't report
            # An overflow proves only that a value is beyond the floats, and a NaN proves nothing.
            lo = np.minimum(np.fmax(result.lo, -np.inf), _LARGEST)
            hi = np.maximum(np.fmin(result.hi, np.inf), -_LARGEST)
            result, self._needs_clipping = Interval(lo, hi, result.continuous, result.empty), False
        if self._rounded and not operation.exact and np.ndim(result.lo):
            result = rounded_outward(result)
        if not operation.selective:
            for arg in args:
                if arg.continuous is not np.True_:
                    continuous = all_of(result.continuous, arg.continuous)
                    empty = any_of(result.empty, arg.empty)
                    result = Interval(result.lo, result.hi, continuous, empty)
        return result

    def _rule(self, operation: Operation, args: list[Interval]) -> Interval:
        return (operation.bounds or unbounded)(*args)

    def _errors(self) -> np.errstate:
        # Letting the processor report these is much cheaper than looking for them at each step.
        return np.errstate(all="ignore", invalid="call", over="call", call=self._note)

    def _note(self, *_: object) -> None:
        self._needs_clipping = True


class Sides(Bounds):
    """Bounds on one side of each pole or jump, which leave out the gap between the sides.

    Each box has a `side` below `SIDES`, and spends one bit of it on each discontinuity that it
    meets. The sides together hold every value, and their `continuous` flags mean nothing.
    """

    effort = 10.0

    def __init__(self, side: Array, rounded: bool = False) -> None:
        super().__init__(rounded)
        self._given = self._side = side
        self._blocks: Indices | None = None
        self._counts: dict[str, Array] = {}

    def begin_batch(self, items: Indices) -> None:
        self._side, self._counts = self._given.flat[items], {}

    def begin_rows(self, blocks: Indices) -> None:
        self._blocks = blocks

    def _rule(self, operation: Operation, args: list[Interval]) -> Interval:
        result = super()._rule(operation, args)
        if not operation.gap:
            return result
        below, above = operation.gap(result, *args)
        bit = 1 << np.minimum(self._earlier("gaps", below < above), SIDES)
        side = self._side if self._blocks is None else self._side[self._blocks]
        has_gap, upper = (below < above) & (bit < SIDES), side & bit > 0
        lo = np.where(has_gap & upper, above, result.lo)
        return result._replace(lo=lo, hi=np.where(has_gap & ~upper, below, result.hi))

    def _earlier(self, kind: str, events: Array) -> Array:
        """Count this step's events, and tell how many of the kind each box met before it."""
        if (blocks := self._blocks) is None:
            before = self._counts.get(kind, 0)
            self._counts[kind] = before + events
            return before
        counts = self._counts.setdefault(kind, np.zeros(self._side.shape, int))
        events = np.broadcast_to(events, (len(blocks), counts.shape[1]))
        running = events.cumsum(axis=0) - events
        before = counts[blocks] + running - running[blocks.searchsorted(blocks)]
        counts[blocks] = before + events  # the last row of each block wins
        return before


class PoleEnds(Sides):
    """Bounds in which a side that runs off to infinity shrinks to its far end, a value f takes.

    That holds only of a box's one discontinuity, as two may depend on each other; and of a true
    pole, not one that loose bounds suggest. So a second, or an argument over `widest`, gives
    nothing.
    """

    def __init__(self, side: Array, widest: float) -> None:
        super().__init__(side)
        self._widest = widest

    def _rule(self, operation: Operation, args: list[Interval]) -> Interval:
        lo, hi, continuous, empty = super()._rule(operation, args)
        if operation.total or operation.selective:
            return Interval(lo, hi, continuous, empty)
        # A quotient that reaches from 0 to infinity has a numerator that vanishes too.
        at_pole = ~continuous & (np.isinf(lo) != np.isinf(hi)) & (lo != 0) & (hi != 0)
        is_second = ~continuous & (self._earlier("discontinuities", ~continuous) > 0)
        for arg in args:
            at_pole = at_pole & (arg.hi - arg.lo < self._widest * (1 + arg.least_size()))
        far = np.where(np.isinf(hi), _BESIDE_POLE, -_BESIDE_POLE)
        lo, hi = np.where(at_pole, far, lo), np.where(at_pole, far, hi)
        return Interval(lo, hi, continuous, empty | is_second)


class OnEdges(Bounds):
    """Values in tiny boxes, each taken to stand for a point exactly on any edge that it meets.

    No float may lie on the edge of `x^2 <= 2`, or on a pole of tan, yet this tells what holds.
    """

    def __init__(self) -> None:
        super().__init__(rounded=True)

    def _rule(self, operation: Operation, args: list[Interval]) -> Interval:
        if not operation.bounds:
            ends = (operation.numpy(*(arg[k] for arg in args)) * 1.0 for k in (0, 1))
            result = between(*ends)
            return Interval(result.lo, result.hi, ~np.isnan(result.lo), np.isnan(result.lo))
        lo, hi, continuous, empty = operation.bounds(*args)
        if operation.logical:
            lo = hi = lo if operation.name == "less" else hi
        elif operation.name == "remainder":
            lo, hi = np.where(continuous, lo, 0.0), np.where(continuous, hi, 0.0)
        elif operation.name == "arctan2":
            lo = np.where(args[1].hi < 0, hi, lo)
        elif operation.exact and operation.gap:  # a step, at a whole number or a half
            at_edge = operation.numpy(np.rint(args[0].lo + args[0].hi) / 2)
            lo = hi = np.where(continuous, lo, at_edge)
        elif not operation.selective:
            empty = empty | ~continuous & np.isinf(hi - lo)
        return Interval(lo, hi, ~empty, empty)


class Dual(NamedTuple):
    """A value and its derivative, each of which is a float, an interval or the like."""

    value: Any
    change: Any
