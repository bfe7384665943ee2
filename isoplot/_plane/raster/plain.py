"""Pictures made from one evaluation at each pixel's centre."""

from collections.abc import Callable

import numpy as np

from ..._field.drawing import Chart, guard_of, in_the_plane
from ..._field.estimates import function_of
from ..._field.formula import Formula
from ..._field.function import Function, Method
from ..._field.inlining import TracedFunction
from ..._field.view import View
from ..._gradient.transformable import estimate
from ..._graph.node import FALSE, TRUE, Node, apply
from ..._graph.opaque import compiled
from ..._graph.relations import depth_of, relation_of
from ..._util.arrays import quietly
from ..._util.lazy import jnp
from ..._util.types import Array, Floats, Points
from .smoothstep import coverage, smoothstep

_BATCH = 32_768  # pixels, which then stay in the processor's cache


def each_pixel(
    f: Callable[[list[Array]], Array], size: tuple[int, ...], dtype: type, is_traced: bool = False
) -> Array:
    u, v = np.arange(size[0]) + 0.5, np.arange(size[1])[:, None] + 0.5
    if is_traced:
        return jnp.broadcast_to(f([u, v]), size[::-1])
    image: Array = np.empty(size[::-1], dtype)
    rows = max(_BATCH // size[0], 1)
    with quietly():
        for top in range(0, size[1], rows):
            image[top : top + rows] = f([u, v[top : top + rows]])
    return image


def sampled_values(node: Node, view: View) -> Array:
    """A node's value at each pixel."""
    return each_pixel(_function_of(node, view).values, view.size, np.float64, node.is_traced)


def _function_of(node: Node, view: View, method: Method = "auto") -> Function | TracedFunction:
    if node.is_traced:
        return TracedFunction(node, view, method)
    return function_of(compiled(node), view, method=method)


class PlainEstimate:
    """The plain estimate |f|/|∇f|, in pixels. `unproject` maps other pixels to the view's."""

    def __init__(
        self,
        formula: Formula,
        view: View,
        chart: Chart | None = None,
        unproject: Callable[[list[Array]], tuple[Points, Floats]] | None = None,
    ) -> None:
        self._formula, self._view = formula.within(view.window), view
        if formula.is_parametric:
            raise TypeError(
                "a parametric curve has no estimate of distance; leave out refine=False"
            )
        self._chart, self._unproject = chart, unproject
        guard = relation_of(guard_of(self._formula, chart))
        self._relation = relation_of(self._placed(self._formula.condition)) & guard
        self._guard = guard.area
        self._functions: dict[Node, Function | TracedFunction] = {}
        self._is_traced = any(node.is_traced for node in (*self._relation.values, self._guard))
        self._xp = jnp if self._is_traced else np

    def distance(self, size: tuple[int, ...], then: Callable[[Array], Array] = abs) -> Floats:
        """The estimate, passed through `then`. It is 0 in a region, and inf where undefined."""

        def outside(pixels: list[Array]) -> Array:
            return then(self._xp.maximum(-self._depth(pixels), 0))

        def nearest(pixels: list[Array]) -> Array:
            least: Array = np.inf
            for value, guard, others in self._relation.equations:
                for other in others:
                    value = apply("hypot", value, other)
                distance = self._estimate(value, pixels)
                if guard is not TRUE:
                    distance = self._xp.where(self._holds(guard, pixels), distance, np.inf)
                least = self._xp.minimum(least, distance)
            return then(least)

        return each_pixel(
            nearest if self._relation.area is FALSE else outside, size, np.float32, self._is_traced
        )

    def coverage(self, size: tuple[int, ...], width: float) -> Floats:
        """The coverage of the stroke; or for an inequality, of the area, with an edge as soft."""
        if self._relation.area is FALSE:
            return self.distance(size, lambda distance: coverage(distance, width))
        return each_pixel(
            lambda pixels: smoothstep(self._depth(pixels)), size, np.float32, self._is_traced
        )

    def _placed(self, node: Node) -> Node:
        return in_the_plane(self._formula, [node], self._chart)[0]

    def _function(self, node: Node) -> Function | TracedFunction:
        if node not in self._functions:
            method = self._formula.method
            if not isinstance(method, str) and node is not self._formula.parts[0]:
                method = "auto"  # the user's own gradient is that of f alone
            self._functions[node] = _function_of(node, self._view, method)
        return self._functions[node]

    def _holds(self, condition: Node, pixels: list[Array]) -> Array:
        points = self._unproject(pixels)[0] if self._unproject else pixels
        return self._function(condition).values(points)

    def _depth(self, pixels: list[Array]) -> Array:
        """The estimate, positive inside a region. With `where=`, it is the lesser of the two."""
        value, own = self._formula.real_value("a region"), self._formula.condition
        depth = self._signed(self._placed(value), relation_of(self._placed(own)).area, pixels)
        if self._guard is TRUE:
            return depth
        return self._xp.minimum(depth, self._signed(depth_of(self._guard), self._guard, pixels))

    def _signed(self, value: Node, condition: Node, pixels: list[Array]) -> Array:
        distance = self._estimate(value, pixels)
        return self._xp.where(self._holds(condition, pixels), distance, -distance)

    def _estimate(self, node: Node, pixels: list[Array]) -> Array:
        points, jacobian = self._unproject(pixels) if self._unproject else (pixels, None)
        value, gradient = self._function(node).value_and_gradient(points)
        if jacobian is not None:
            gradient = np.einsum("i...,ji...->j...", gradient, jacobian)
        return self._xp.fmin(estimate(value, gradient, self._xp), np.inf)
