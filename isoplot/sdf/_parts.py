"""The tree that a shape is made of. Each part knows its value, colour, extent and Lipschitz bound.

A method that needs another part's yields that call, so a tree may be of any depth.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from .._graph.intervals.core import Interval
from .._graph.node import apply
from .._graph.operations import Operation
from .._read.numpy.symbol import Symbol, tensor_of
from .._util.recursion import Call
from .._util.types import AnyFunction, Array

Point = Sequence[Array]  # of symbols
Box = Any  # an array with a row (low, high) for each axis; its ends may be infinite
Color = Array  # packed into one number, so that choosing between two is one step

OUTWARD = np.array([-1.0, 1.0])
BARE: Color = -1.0  # no paint

_LEVELS = 255 * 500  # of a channel, in which hex colours and round decimals are exact
_MANY = 32  # blended parts, whose colours would be too slow to mix pair by pair
_PLACES = [2.0**34, 2.0**17, 1.0]  # 17 bits a channel, so that a float64 holds all three


class Sample(NamedTuple):
    value: Array
    color: Color = BARE


def norm(vector: Point) -> Array:
    return np.sqrt(sum(x**2 for x in vector))


def to_corner(excess: Point) -> Array:
    """The signed distance to where all of `excess` is negative, if its parts are perpendicular."""
    return norm([np.maximum(x, 0) for x in excess]) + np.minimum(reduce(np.maximum, excess), 0)


def packed(rgb: Sequence[Array]) -> Color:
    return sum(np.rint(x * _LEVELS) * _PLACES[k] for k, x in enumerate(rgb))


def unpacked(color: Color) -> list[Array]:
    """Red, green and blue, which are NaN where there is no paint."""
    above: list[Array] = [np.floor(np.where(color < 0, np.nan, color) / x) for x in _PLACES]
    higher: list[Array] = [0, *above]
    return [(x - 2**17 * more) / _LEVELS for x, more in zip(above, higher, strict=False)]


def chosen(condition: Array, first: Color, second: Color) -> Color:
    return first if first is second else np.where(condition, first, second)


class Part:
    def at(self, point: Point) -> Sample | Call:
        """The part's `Sample` at a point."""
        raise NotImplementedError

    def extent(self, level: float) -> Box | Call:
        """A box that holds every point at which the value is at most `level`, which is >= 0."""
        raise NotImplementedError

    def lipschitz(self, box: Box) -> float | Call:
        """A bound on the gradient's length within `box`."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Primitive(Part):
    f: Callable[..., Array]
    bounds: Box
    gradient_bound: float = 1.0

    def at(self, point: Point) -> Sample:
        return Sample(self.f(*point))

    def extent(self, level: float) -> Box:
        return self.bounds + level * OUTWARD

    def lipschitz(self, box: Box) -> float:
        return self.gradient_bound


@dataclass(frozen=True, eq=False)
class Modified(Part):
    """A part that is like another, `inner`, in all that a subclass leaves alone."""

    inner: Part

    def source(self, point: Point) -> Point:
        """Where `inner` is looked up."""
        return point

    def changed(self, value: Array, point: Point) -> Array:
        return value

    def at(self, point: Point) -> Call:
        value, color = yield self.inner.at(self.source(point))
        return Sample(self.changed(value, point), color)

    def extent(self, level: float) -> Call:
        return (yield self.inner.extent(level))

    def lipschitz(self, box: Box) -> Call:
        return (yield self.inner.lipschitz(box))


@dataclass(frozen=True, eq=False)
class Painted(Modified):
    color: Color

    def at(self, point: Point) -> Call:
        return Sample((yield self.inner.at(point)).value, self.color)


@dataclass(frozen=True, eq=False)
class Offset(Modified):
    distance: float

    def changed(self, value: Array, point: Point) -> Array:
        return value - self.distance

    def extent(self, level: float) -> Call:
        return (yield self.inner.extent(max(level + self.distance, 0)))


class Boundary(Modified):
    """The boundary alone, with no inside."""

    def changed(self, value: Array, point: Point) -> Array:
        return abs(value)


class Complement(Modified):
    def changed(self, value: Array, point: Point) -> Array:
        return -value

    def extent(self, level: float) -> Call:
        return np.zeros_like((yield self.inner.extent(0))) + np.inf * OUTWARD


@dataclass(frozen=True, eq=False)
class Combined(Part):
    """A union or an intersection, blended where the two values are within `smooth`."""

    a: Part
    b: Part
    is_union: bool
    smooth: float

    def at(self, point: Point) -> Call:
        if self.is_union and (self._is_sharp or any(islice(self._members(), _MANY, None))):
            samples = []
            for part in self._members():
                samples.append((yield part.at(point)))
            if self._is_sharp:
                return _nearest(samples)
            value = yield self._blended(self, iter(samples))
            return Sample(value, _weighted(samples, self.smooth))
        (a, first), (b, second) = (yield self.a.at(point)), (yield self.b.at(point))
        if second is BARE and (first is BARE or not self.is_union):
            return Sample(self._joined(a, b), first)
        color = self._mixed(first, second, *((a, b) if self.is_union else (b, a)))
        return Sample(self._joined(a, b), color)

    def extent(self, level: float) -> Call:
        level += self.smooth / 4 * self.is_union
        a, b = (yield self.a.extent(level)), (yield self.b.extent(level))
        if self.is_union:
            return hull([a, b])
        return np.sort(np.transpose([np.maximum(a, b)[:, 0], np.minimum(a, b)[:, 1]]))

    def lipschitz(self, box: Box) -> Call:
        return max((yield self.a.lipschitz(box)), (yield self.b.lipschitz(box)))

    def _is_like(self, part: Part) -> TypeGuard["Combined"]:
        if not (isinstance(part, Combined) and part.is_union):
            return False
        return part.smooth is self.smooth or (part.smooth == self.smooth) is True

    @property
    def _is_sharp(self) -> bool:
        return isinstance(self.smooth, float) and not self.smooth

    def _members(self) -> Iterator[Part]:
        """The members of this union, and of the unions like it within it, in order."""
        waiting: list[Part] = [self]
        while waiting:
            part = waiting.pop()
            if self._is_like(part):
                waiting += part.b, part.a
            else:
                yield part

    def _blended(self, part: Part, samples: Iterator[Sample]) -> Call:
        """The value of a part of this union, from its members'. Blends depend on their order."""
        if not self._is_like(part):
            return next(samples).value
        a = yield self._blended(part.a, samples)
        return self._joined(a, (yield self._blended(part.b, samples)))

    def _joined(self, a: Array, b: Array) -> Array:
        sharp = np.minimum(a, b) if self.is_union else np.maximum(a, b)
        if self._is_sharp:
            return sharp
        fillet = np.maximum(self.smooth - abs(a - b), 0) ** 2 * (0.25 / self.smooth)
        return sharp - fillet if self.is_union else sharp + fillet

    def _mixed(self, first: Color, second: Color, a: Array, b: Array) -> Color:
        """The colour of the two parts together. The second makes the surface where a > b."""
        if not self.is_union:  # the face of a cut takes the first part's colour, if it has none
            second = chosen(second < 0, first, second)
        winner = chosen(a > b, second, first)
        if self._is_sharp or first is BARE or second is BARE:
            return winner
        args = (tensor_of(x).item() for x in (first, second, (a - b) / self.smooth))
        return chosen(abs(a - b) < self.smooth, Symbol(apply(_MIXTURE, *args)), winner)


def _nearest(samples: list[Sample]) -> Sample:
    """The least sample. Each is compared with the least of all, so that most can be pruned."""
    least = in_pairs(np.minimum, [value for value, _ in samples])
    if all(color is BARE for _, color in samples):
        return Sample(least)

    def first(a: Any, b: Any) -> tuple[Array, Color]:
        return a[0] | b[0], chosen(a[0], a[1], b[1])

    return Sample(least, in_pairs(first, [(x <= least, color) for x, color in samples])[1])


def _share(lead: Array) -> Array:
    """A part's share of the colour, where it is nearer than another by `lead` blend widths."""
    return (1 + np.sin(np.pi / 2 * lead)) / 2


def _mixture(first: Color, second: Color, lead: Array) -> Color:
    """Two colours mixed, where the second's part has that lead. Unpainted parts don't mix."""
    share, pairs = _share(np.clip(lead, -1, 1)), zip(unpacked(first), unpacked(second), strict=True)
    blend = packed([p + (q - p) * share for p, q in pairs])
    return np.where(np.minimum(first, second) >= 0, blend, np.where(lead > 0, second, first))


def _mixture_bounds(first: Interval, second: Interval, _: Interval) -> Interval:
    return Interval(np.minimum(np.minimum(first.lo, second.lo), 0), np.float64(packed([1, 1, 1])))


# As one step, so that a long chain of blends stays short enough to prune.
_MIXTURE = Operation("mixture", 3, _mixture, None, _mixture_bounds, cost=100)


def _weighted(samples: list[Sample], smooth: float) -> Color:
    """The colours of many parts, each mixed with the nearest's as a pair's would be."""
    if all(color is BARE for _, color in samples):
        return BARE
    least, nearest = _nearest(samples)
    terms = []
    for value, color in samples:
        lag = np.minimum(np.maximum((value - least) * (1 / smooth), 0), 1)
        weight = np.where((lag < 1) & (color >= 0), 1 / _share(lag) - 1, 0)
        terms.append([weight, *(weight * x for x in unpacked(np.maximum(color, 0)))])
    total, *channels = (in_pairs(np.add, list(column)) for column in zip(*terms, strict=True))
    mean = packed([channel / total for channel in channels])
    may_be_bare = any(not isinstance(color, float) or color < 0 for _, color in samples)
    return chosen(nearest < 0, BARE, mean) if may_be_bare else mean


def in_pairs(join: AnyFunction, items: list[Any]) -> Any:
    """Some items joined two by two, in a tree of the least depth."""
    while len(items) > 1:
        items = [*map(join, items[::2], items[1::2]), *items[len(items) // 2 * 2 :]]
    return items[0]


def combine(parts: Sequence[Part], is_union: bool, smooth: float) -> Part:
    """A balanced tree, which stays shallow however many parts there are."""
    if len(parts) == 1:
        return parts[0]
    half = (len(parts) + 1) // 2
    a, b = (combine(side, is_union, smooth) for side in (parts[:half], parts[half:]))
    return Combined(a, b, is_union, smooth)


def hull(boxes: Sequence[Box]) -> Box:
    return np.transpose([np.min(boxes, axis=(0, 2)), np.max(boxes, axis=(0, 2))])
