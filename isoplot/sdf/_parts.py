"""The tree that a shape is made of. Each part knows its value, extent, steepness and colour."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from .._types import Array

Point = Sequence[Array]
Box = Any  # an array with a row (low, high) for each axis; its ends may be infinite

OUTWARD = np.array([-1.0, 1.0])


def norm(vector: Point) -> Array:
    return np.sqrt(sum(x**2 for x in vector))


def to_corner(excess: Point) -> Array:
    """The signed distance to where all of `excess` is negative, if its parts are perpendicular."""
    return norm([np.maximum(x, 0) for x in excess]) + np.minimum(reduce(np.maximum, excess), 0)


class Part:
    def value(self, point: Point) -> Array:
        raise NotImplementedError

    def extent(self, level: float) -> Box:
        """A box that holds every point at which the value is at most `level`, which is >= 0."""
        raise NotImplementedError

    def steepness(self, box: Box) -> float:
        """A bound on the gradient's length within `box`."""
        raise NotImplementedError

    def color(self, point: Point) -> Array:
        """RGB along a last axis, which may need broadcasting; NaN where there is no paint."""
        return np.full(3, np.nan)

    def value_and_color(self, point: Point) -> tuple[Array, Array]:
        return self.value(point), self.color(point)


@dataclass(frozen=True, eq=False)
class Primitive(Part):
    f: Callable[..., Array]
    bounds: Box
    slope: float = 1.0

    def value(self, point: Point) -> Array:
        return self.f(*point)

    def extent(self, level: float) -> Box:
        return self.bounds + level * OUTWARD

    def steepness(self, box: Box) -> float:
        return self.slope


@dataclass(frozen=True, eq=False)
class Modified(Part):
    """A part that is like another, `inner`, in all that a subclass leaves alone."""

    inner: Part

    def value(self, point: Point) -> Array:
        return self.inner.value(point)

    def extent(self, level: float) -> Box:
        return self.inner.extent(level)

    def steepness(self, box: Box) -> float:
        return self.inner.steepness(box)

    def color(self, point: Point) -> Array:
        return self.inner.color(point)


@dataclass(frozen=True, eq=False)
class Painted(Modified):
    rgb: Array

    def color(self, point: Point) -> Array:
        return self.rgb


@dataclass(frozen=True, eq=False)
class Offset(Modified):
    distance: float

    def value(self, point: Point) -> Array:
        return self.inner.value(point) - self.distance

    def extent(self, level: float) -> Box:
        return self.inner.extent(max(level + self.distance, 0))


class Skin(Modified):
    """The boundary alone, with no inside."""

    def value(self, point: Point) -> Array:
        return abs(self.inner.value(point))


class Outside(Modified):
    def value(self, point: Point) -> Array:
        return -self.inner.value(point)

    def extent(self, level: float) -> Box:
        return np.zeros_like(self.inner.extent(0)) + np.inf * OUTWARD


@dataclass(frozen=True, eq=False)
class Extruded(Modified):
    half_height: float

    def value(self, point: Point) -> Array:
        return to_corner([self.inner.value(point[:2]), abs(point[2]) - self.half_height])

    def extent(self, level: float) -> Box:
        return np.vstack([self.inner.extent(level), (self.half_height + level) * OUTWARD])

    def steepness(self, box: Box) -> float:
        return max(self.inner.steepness(box[:2]), 1.0)

    def color(self, point: Point) -> Array:
        return self.inner.color(point[:2])


@dataclass(frozen=True, eq=False)
class Combined(Part):
    """A union or an intersection, blended where the two values are within `smooth`."""

    a: Part
    b: Part
    is_union: bool
    smooth: float

    def value(self, point: Point) -> Array:
        return self._joined(self.a.value(point), self.b.value(point))

    def extent(self, level: float) -> Box:
        if self.is_union:
            return hull([part.extent(level + self.smooth / 4) for part in (self.a, self.b)])
        a, b = self.a.extent(level), self.b.extent(level)
        return np.sort(np.transpose([np.maximum(a, b)[:, 0], np.minimum(a, b)[:, 1]]))

    def steepness(self, box: Box) -> float:
        return max(self.a.steepness(box), self.b.steepness(box))

    def color(self, point: Point) -> Array:
        return self.value_and_color(point)[1]

    def value_and_color(self, point: Point) -> tuple[Array, Array]:
        (a, first), (b, second) = self.a.value_and_color(point), self.b.value_and_color(point)
        return self._joined(a, b), self._mixed(first, second, a - b if self.is_union else b - a)

    def _joined(self, a: Array, b: Array) -> Array:
        sharp = np.minimum(a, b) if self.is_union else np.maximum(a, b)
        if not self.smooth:
            return sharp
        fillet = np.maximum(self.smooth - abs(a - b), 0) ** 2 * (0.25 / self.smooth)
        return sharp - fillet if self.is_union else sharp + fillet

    def _mixed(self, first: Array, second: Array, lead: Array) -> Array:
        """`lead` is positive where the second part makes the surface."""
        if first.ndim == second.ndim == 1 and np.array_equal(first, second, equal_nan=True):
            return first
        if not self.is_union:  # the face of a cut takes the body's colour, if it has none
            second = np.where(np.isnan(second), first, second)
        winner = np.where(lead[..., None] > 0, second, first)
        if not self.smooth:
            return winner
        share = (1 + np.sin(np.pi / 2 * np.clip(lead / self.smooth, -1, 1))) / 2
        blend = first + (second - first) * share[..., None]
        return np.where(np.isnan(blend), winner, blend)


def combine(parts: Sequence[Part], is_union: bool, smooth: float) -> Part:
    """A balanced tree, which stays shallow however many parts there are."""
    if len(parts) == 1:
        return parts[0]
    half = (len(parts) + 1) // 2
    a, b = (combine(side, is_union, smooth) for side in (parts[:half], parts[half:]))
    return Combined(a, b, is_union, smooth)


def hull(boxes: Sequence[Box]) -> Box:
    return np.transpose([np.min(boxes, axis=(0, 2)), np.max(boxes, axis=(0, 2))])
