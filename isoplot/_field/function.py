"""One node with its parameters: its values, gradient and bounds, in 2D and 3D."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._arguments import Limits
from .._graph.derivative import derivative, is_differentiable
from .._graph.intervals.core import Interval
from .._graph.node import COORDINATES, Node, constant, in_order, variable
from .._program.program import SIDES, Program, program
from .._read.black_box import BlackBox
from .._types import Array
from .gradients import Point, differences, point_steps, scale_free_differences, view_steps


@dataclass(frozen=True, eq=False)
class Function:
    """The gradient machinery that curves, regions and surfaces share."""

    node: Node
    dimensions: int
    params: Mapping[str, Any]
    choice: str = "auto"  # as the user gave it, or "custom"
    custom_slopes: tuple[Node, ...] = ()
    fence: Sequence[Limits] | None = None  # outside it, a black box is allowed to raise

    def of(self, node: Node) -> "Function":
        """Another node, such as a part of this one, with the same parameters and method."""
        if node is self.node:
            return self
        if node.name == "subtract" and node.args[0] is self.node and node.args[1].value is not None:
            return replace(self, node=node)  # another level has the same gradient
        choice = "auto" if self.choice == "custom" else self.choice
        return replace(self, node=node, choice=choice, custom_slopes=())

    @cached_property
    def program(self) -> Program:
        return program(self.node)

    @cached_property
    def method(self) -> str:
        """How the gradient is found: "autodiff", "central", "forward" or "custom"."""
        if self.choice != "auto":
            return self.choice
        return "autodiff" if is_differentiable(self.node) else "central"

    @cached_property
    def black_boxes(self) -> list[BlackBox]:
        forms = (node.operation.numpy for node in in_order([self.node]) if node.operation)
        return [form for form in forms if isinstance(form, BlackBox)]

    @cached_property
    def slopes(self) -> tuple[Node, ...]:
        """The gradient as nodes; empty if it is found by differences."""
        return self._derivatives if self.method == "autodiff" else self.custom_slopes

    @cached_property
    def _derivatives(self) -> tuple[Node, ...]:
        return tuple(derivative(self.node, axis) for axis in COORDINATES[: self.dimensions])

    @property
    def constants(self) -> dict[Node, Node]:
        """What to substitute, to build the parameters' values into a graph."""
        return {variable(name): constant(value) for name, value in self.params.items()}

    @property
    def precision(self) -> float:
        return max([box.precision for box in self.black_boxes], default=float(np.finfo(float).eps))

    def values(self, point: Point) -> Array:
        try:
            return self._evaluate(self.program, point)[0]
        except Exception:
            if self.fence is None:
                raise
        # An interpolator raises beyond its table, and we look a little past the window.
        fenced = [
            np.where((min(ends) <= x) & (x <= max(ends)), x, np.nan)
            for x, ends in zip(point, self.fence, strict=True)
        ]
        return self._evaluate(self.program, fenced)[0]

    def values_and_gradient(
        self, point: Point, pitch: Point | None = None
    ) -> tuple[Array, list[Array]]:
        """f and ∇f. `pitch` is the size of a pixel along each axis, where there is a view."""
        if not self.slopes:
            value = self.values(point)
            return value, self._differences(point, value, pitch)
        value, *gradient = self._evaluate(program(self.node, *self.slopes), point)
        if self.choice == "auto" and not all(np.isfinite(slope).all() for slope in gradient):
            return value, self._mended(gradient, point, value, pitch)
        return value, gradient

    def emit(self, point: Point, params: Mapping[str, Any]) -> Array:
        """f as a JAX expression, of coordinates and parameters that may be traced."""
        return self._emit(self.program, point, params)[0]

    def emit_with_gradient(
        self, point: Point, params: Mapping[str, Any], pitch: Point
    ) -> tuple[Array, list[Array]]:
        """f and ∇f as JAX expressions. Unlike `values_and_gradient`, it leaves NaN slopes be."""
        import jax.numpy as jnp

        if self.slopes:
            value, *gradient = self._emit(program(self.node, *self.slopes), point, params)
            return value, gradient
        value = self.emit(point, params)
        steps = view_steps(
            point, pitch, max(self.precision, float(jnp.finfo(value.dtype).eps)), jnp
        )
        central = self.method == "central"
        slopes = differences(
            lambda moved: self.emit(moved, params), point, value, steps, central=central, xp=jnp
        )
        return value, slopes

    def bounds(self, box: Sequence[Interval], *, rounded: bool = False) -> Interval:
        return self._bound(self.program, box, rounded=rounded)[0]

    def bounds_with_gradient(
        self, box: Sequence[Interval], *, rounded: bool = False
    ) -> tuple[Interval, list[Interval]]:
        """Bounds on f and, by autodiff whatever the method, on ∇f."""
        steps = program(self.node, *self._derivatives)
        value, *gradient = self._bound(steps, box, rounded=rounded)
        return value, gradient

    def bounds_by_side(self, box: Sequence[Interval], *, rounded: bool = False) -> Interval:
        """Bounds on each side of f's poles and jumps, with the sides along a new first axis."""
        side = np.arange(SIDES).reshape(-1, *[1] * np.ndim(box[0].lo))
        return self._bound(self.program, box, rounded=rounded, side=side)[0]

    def _inputs(self, point: Sequence[Any], params: Mapping[str, Any]) -> dict[Hashable, Any]:
        return dict([*params.items(), *enumerate(point)])

    def _evaluate(self, steps: Program, point: Point) -> list[Array]:
        shape = np.broadcast(*point).shape
        return [_spread(part, shape) for part in steps.evaluate(self._inputs(point, self.params))]

    def _emit(self, steps: Program, point: Point, params: Mapping[str, Any]) -> list[Array]:
        import jax.numpy as jnp

        shape = jnp.broadcast_shapes(*map(jnp.shape, point))
        return [jnp.broadcast_to(part, shape) for part in steps.emit(self._inputs(point, params))]

    def _bound(self, steps: Program, box: Sequence[Interval], **options: Any) -> list[Interval]:
        shape = np.broadcast(*(axis.lo for axis in box), options.get("side", 0)).shape
        results = steps.bound(self._inputs(box, self.params), **options)
        return [Interval(*(_spread(part, shape) for part in result)) for result in results]

    def _differences(self, point: Point, value: Array, pitch: Point | None) -> list[Array]:
        central = self.method != "forward"
        with np.errstate(all="ignore"):
            if pitch is not None:
                steps = view_steps(point, pitch, self.precision)
            elif central:
                return scale_free_differences(self.values, point, value)
            else:
                steps = point_steps(point, self.precision)
            return differences(self.values, point, value, steps, central=central)

    def _mended(
        self, gradient: list[Array], point: Point, value: Array, pitch: Point | None
    ) -> list[Array]:
        """Put central differences in place of slopes for which autodiff gives no finite value."""
        mended = np.array(gradient)
        bad = np.isfinite(value) & ~np.isfinite(mended).all(axis=0)
        if bad.any():

            def there(vector: Point) -> list[Array]:
                return [np.broadcast_to(part, bad.shape)[bad] for part in vector]

            slopes = self._differences(there(point), value[bad], pitch and there(pitch))
            mended[:, bad] = np.where(np.isfinite(mended[:, bad]), mended[:, bad], slopes)
        return list(mended)


def _spread(array: Array, shape: tuple[int, ...]) -> Array:
    return (
        array if isinstance(array, np.ndarray) and array.shape == shape else np.full(shape, array)
    )
