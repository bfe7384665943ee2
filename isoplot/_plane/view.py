"""The map from pixels to data, and a function seen through it.

Pixel coordinates are u (rightward) and v (downward), from the window's top left corner.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._arguments import Limits
from .._field.function import Function
from .._graph.intervals.core import Interval, between
from .._graph.node import Node
from .._types import Array
from .cells import Cells


@dataclass(frozen=True)
class View:
    """`x` and `y` are monotonic functions of u and v, which is all that a log axis needs."""

    x: Callable[[Array], Array]
    y: Callable[[Array], Array]
    size: tuple[int, int]
    limits: list[Limits] | None = None  # the window, where it ends short of the outer pixels' edges

    @classmethod
    def linear(cls, xlim: Limits, ylim: Limits, size: tuple[int, int]) -> "View":
        across, down = (xlim[1] - xlim[0]) / size[0], (ylim[0] - ylim[1]) / size[1]
        return cls(lambda u: xlim[0] + u * across, lambda v: ylim[1] + v * down, size)

    @property
    def window(self) -> list[Limits]:
        if self.limits:
            return self.limits
        left, right = self.x(np.array([0.0, self.size[0]]))
        top, bottom = self.y(np.array([0.0, self.size[1]]))
        return [(left, right), (bottom, top)]

    def data(self, u: Array, v: Array) -> list[Array]:
        return [self.x(u), self.y(v)]

    def pitch(self, u: Array, v: Array) -> list[Array]:
        """How far the data moves in one pixel, along each axis."""
        return [self.x(u + 0.5) - self.x(u - 0.5), self.y(v + 0.5) - self.y(v - 0.5)]

    def per_pixel(
        self, gradient: list[Array], pitch: list[Array], u: Array, v: Array
    ) -> list[Array]:
        """A gradient in data units, as the slopes along u and v at those pixels."""
        return [slope * step for slope, step in zip(gradient, pitch, strict=True)]

    def spans(self, u: Array, v: Array, size: float) -> list[Array]:
        return [self.x(u + size) - self.x(u), self.y(v + size) - self.y(v)]

    def box(self, u: Array, v: Array, size: float) -> list[Interval]:
        return [between(self.x(u), self.x(u + size)), between(self.y(v), self.y(v + size))]


@dataclass(frozen=True)
class PixelFunction:
    """f as a function of pixel coordinates, so that its slopes and distances are in pixels."""

    function: Function
    view: View

    def of(self, node: Node) -> "PixelFunction":
        return PixelFunction(self.function.of(node), self.view)

    def values(self, u: Array, v: Array) -> Array:
        return self.function.values(self.view.data(u, v))

    def at_corners(self, cells: Cells) -> Array:
        """f at the cells' corners, shaped (4, n). What depends on x or y alone is done once."""
        ends = np.array([[0.0], [cells.size]])
        return self.values(cells.u + ends, (cells.v + ends)[:, None])[[0, 0, 1, 1], [0, 1, 1, 0]]

    def values_and_slopes(self, u: Array, v: Array) -> tuple[Array, list[Array]]:
        pitch = self.view.pitch(u, v)
        value, gradient = self.function.values_and_gradient(self.view.data(u, v), pitch)
        return value, self.view.per_pixel(gradient, pitch, u, v)
