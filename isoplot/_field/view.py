"""The map between the units in which a search works and those of the data.

In a picture those units are pixels: u runs rightward and v downward, from the top left corner.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._graph.intervals.core import Interval, between
from .._util.arguments import Limits
from .._util.types import Array, Floats, Vectors

# The corner of the lattice of cells. It is off the pixel grid by no simple fraction, so that no
# round number falls on a cell's edge.
ORIGIN = np.array([[-0.3819660112501051], [-0.2928932188134524], [-0.2360679774997897]])
TILE = 64.0  # px: the side of the largest cells

Scale = tuple[Callable[[Array], Array], Callable[[Array], Array]]  # from data, and back to it

LINEAR: Scale = np.positive, np.positive
LOG: Scale = np.log, np.exp


@dataclass(frozen=True)
class Axis:
    """A monotonic map that puts the two `limits` at the two pixels of `span`."""

    limits: Limits
    span: tuple[float, float]
    scale: Scale = LINEAR

    @cached_property
    def scaled_limits(self) -> Limits:
        first, last = self.scale[0](np.array(self.limits, float))
        return float(first), float(last)

    @cached_property
    def step(self) -> float:
        """The width of a pixel, in scaled units."""
        first, last = self.scaled_limits
        return (last - first) / (self.span[1] - self.span[0] or 1)

    def to_data(self, pixel: Array) -> Array:
        if self.scale is LINEAR:
            return pixel * self.step + (self.limits[0] - self.span[0] * self.step)
        return _extended(self._exact, pixel, sorted(self.span), self._end_pitches)

    def to_pixels(self, data: Array) -> Array:
        def exact(data: Array) -> Array:
            return (self.scale[0](data) - self.scaled_limits[0]) / self.step + self.span[0]

        if self.scale is LINEAR:
            return exact(data)
        rates = 1 / self._end_pitches
        return _extended(exact, data, sorted(self.limits), rates if rates[0] > 0 else rates[::-1])

    def pitch(self, pixel: Array) -> Array:
        """How far the data moves in one pixel."""
        if self.scale is LINEAR:
            return self.step
        return (self.to_data(pixel + 1 / 64) - self.to_data(pixel - 1 / 64)) * 32

    def interval(self, first: Array, last: Array) -> Interval:
        """The data between two pixels."""
        return between(self.to_data(first), self.to_data(last))

    def _exact(self, pixel: Array) -> Array:
        return self.scale[1](self.scaled_limits[0] + (pixel - self.span[0]) * self.step)

    @cached_property
    def _end_pitches(self) -> Array:
        first, last = sorted(self.span)
        return np.diff(self._exact(np.array([first, first + 1e-3, last - 1e-3, last])))[::2] / 1e-3


def _extended(f: Callable[[Array], Array], x: Array, ends: list[float], slopes: Array) -> Array:
    """f, continued along its tangents past the ends, where a scale may have no inverse."""
    beyond = np.minimum(x - ends[0], 0) * slopes[0] + np.maximum(x - ends[1], 0) * slopes[1]
    return f(np.clip(x, ends[0], ends[1])) + beyond


@dataclass(frozen=True)
class View:
    axes: tuple[Axis, ...]
    size: tuple[int, ...]

    @classmethod
    def of_picture(
        cls, xlim: Limits, ylim: Limits, size: tuple[int, ...], scales: Sequence[Scale] = ()
    ) -> "View":
        across, up = scales or (LINEAR, LINEAR)
        return cls((Axis(xlim, (0, size[0]), across), Axis(ylim, (size[1], 0), up)), size)

    @classmethod
    def upright(
        cls, window: Sequence[Limits], size: Sequence[int], scales: Sequence[Scale] = ()
    ) -> "View":
        """A view in which every coordinate rises with its pixel."""
        triples = zip(window, size, scales or [LINEAR] * len(size), strict=True)
        axes = tuple(Axis(ends, (0, side), scale) for ends, side, scale in triples)
        return cls(axes, tuple(size))

    @property
    def window(self) -> list[Limits]:
        return [axis.limits for axis in self.axes]

    @property
    def extent(self) -> Floats:
        """The far end of each axis in the view's units, which need not be a whole number."""
        return np.array([max(axis.span) for axis in self.axes])

    def along(self, axis: int) -> "View":
        return View((self.axes[axis],), (self.size[axis],))

    def to_data(self, points: Vectors) -> list[Array]:
        return [axis.to_data(x) for axis, x in zip(self.axes, points, strict=False)]

    def to_pixels(self, data: Vectors) -> list[Array]:
        return [axis.to_pixels(x) for axis, x in zip(self.axes, data, strict=False)]

    def pitch(self, points: Vectors) -> list[Array]:
        return [axis.pitch(x) for axis, x in zip(self.axes, points, strict=False)]

    def stacked_pitch(self, points: Vectors, spare_axes: int) -> Floats:
        """The pitches along a first axis, shaped to broadcast with so many more."""
        if self.is_linear:
            return np.array([axis.step for axis in self.axes]).reshape(-1, *[1] * spare_axes)
        stack = np.array(np.broadcast_arrays(*self.pitch(points)))
        return stack.reshape(len(stack), *[1] * (spare_axes + 1 - stack.ndim), *stack.shape[1:])

    @cached_property
    def is_linear(self) -> bool:
        return all(axis.scale is LINEAR for axis in self.axes)
