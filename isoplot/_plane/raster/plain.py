"""Pictures made from one evaluation at each pixel's centre."""

from collections.abc import Callable

import numpy as np

from ..._field.drawing import Chart, guard_of, in_the_plane
from ..._field.estimates import function_of
from ..._field.formula import Formula
from ..._field.function import Function
from ..._field.view import View
from ..._gradient.distance import distance_estimate
from ..._graph.node import FALSE, TRUE, Node, apply
from ..._graph.relations import depth_of, relation_of
from ..._util.arrays import quietly
from ..._util.types import Array, Floats, Points
from .smoothstep import coverage, smoothstep

_BATCH = 32_768  # pixels, which then stay in the processor's cache


def each_pixel(f: Callable[[list[Array]], Array], size: tuple[int, ...], dtype: type) -> Floats:
    image: Array = np.empty(size[::-1], dtype)
    u, v = np.arange(size[0]) + 0.5, np.arange(size[1])[:, None] + 0.5
    rows = max(_BATCH // size[0], 1)
    with quietly():
        for top in range(0, size[1], rows):
            image[top : top + rows] = f([u, v[top : top + rows]])
    return image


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
        self._functions: dict[Node, Function] = {}

    def distance(self, size: tuple[int, ...], then: Callable[[Array], Array] = abs) -> Floats:
        """The estimate, passed through `then`. It is 0 in a region, and inf where undefined."""

        def outside(pixels: list[Array]) -> Array:
            return then(np.maximum(-self._depth(pixels), 0))

        def nearest(pixels: list[Array]) -> Array:
            least: Array = np.inf
            for value, guard, others in self._relation.equations:
                for other in others:
                    value = apply("hypot", value, other)
                estimate = self._estimate(value, pixels)
                if guard is not TRUE:
                    estimate = np.where(self._holds(guard, pixels), estimate, np.inf)
                least = np.minimum(least, estimate)
            return then(least)

        return each_pixel(nearest if self._relation.area is FALSE else outside, size, np.float32)

    def coverage(self, size: tuple[int, ...], width: float) -> Floats:
        """The coverage of the stroke; or for an inequality, of the area, with an edge as soft."""
        if self._relation.area is FALSE:
            return self.distance(size, lambda distance: coverage(distance, width))
        return each_pixel(lambda pixels: smoothstep(self._depth(pixels)), size, np.float32)

    def _placed(self, node: Node) -> Node:
        return in_the_plane(self._formula, [node], self._chart)[0]

    def _function(self, node: Node) -> Function:
        if node not in self._functions:
            method = self._formula.method
            if not isinstance(method, str) and node is not self._formula.parts[0]:
                method = "auto"  # the user's own gradient is that of f alone
            self._functions[node] = function_of(node, self._view, method=method)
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
        return np.minimum(depth, self._signed(depth_of(self._guard), self._guard, pixels))

    def _signed(self, value: Node, condition: Node, pixels: list[Array]) -> Array:
        estimate = self._estimate(value, pixels)
        return np.where(self._holds(condition, pixels), estimate, -estimate)

    def _estimate(self, node: Node, pixels: list[Array]) -> Array:
        points, jacobian = self._unproject(pixels) if self._unproject else (pixels, None)
        value, gradient = self._function(node).value_and_gradient(points)
        if jacobian is not None:
            gradient = np.einsum("i...,ji...->j...", gradient, jacobian)
        return np.fmin(distance_estimate(value, gradient), np.inf)
