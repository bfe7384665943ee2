"""Parts that move space: each looks up another part at a different point."""

import math
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import add

import numpy as np

from .._util.recursion import Call
from .._util.types import Array
from ._parts import OUTWARD, Box, Modified, Point, Sample, chosen, hull, norm, to_corner


@dataclass(frozen=True, eq=False)
class Affine(Modified):
    """`inner` stretched along each axis, turned by an orthogonal matrix, and then shifted.

    Its values shrink as its shortest axis does.
    """

    turn: Array
    shift: Array
    stretch: Array = (1.0, 1.0, 1.0)

    def source(self, point: Point) -> Point:
        moved = [x - shift for x, shift in zip(point, self.shift, strict=True)]
        pairs = zip(self.turn.T, self.stretch, strict=False)
        return [weighted_sum(row, moved) * (1 / factor) for row, factor in pairs]

    def changed(self, value: Array, point: Point) -> Array:
        return value * reduce(np.minimum, self.stretch)

    def extent(self, level: float) -> Call:
        box = yield self.inner.extent(level / min(self.stretch))
        return _mapped(self.turn * self.stretch[: len(box)], box) + self.shift[:, None]

    def lipschitz(self, box: Box) -> Call:
        inverse = (self.turn / self.stretch[: len(box)]).T
        return (yield self.inner.lipschitz(_mapped(inverse, box - self.shift[:, None])))


@dataclass(frozen=True, eq=False)
class Mirrored(Modified):
    axis: int

    def source(self, point: Point) -> Point:
        return [abs(x) if k == self.axis else x for k, x in enumerate(point)]

    def extent(self, level: float) -> Call:
        box = (yield self.inner.extent(level)).copy()
        box[self.axis] = max(box[self.axis, 1], 0) * OUTWARD
        return box

    def lipschitz(self, box: Box) -> Call:
        box = box.copy()
        box[self.axis] = 0, np.abs(box[self.axis]).max()
        return (yield self.inner.lipschitz(box))


@dataclass(frozen=True, eq=False)
class Twisted(Modified):
    """Turns the xy plane by `rate` radians for each unit along `axis`: a twist, or a bend."""

    rate: float
    axis: int

    def source(self, point: Point) -> Point:
        x, y, *rest = point
        angle = self.rate * point[self.axis]
        cos, sin = np.cos(angle), np.sin(angle)
        return [cos * x + sin * y, cos * y - sin * x, *rest]

    def extent(self, level: float) -> Call:
        return _spun((yield self.inner.extent(level)))

    def lipschitz(self, box: Box) -> Call:
        shear = abs(self.rate) * _reach(box[:2]) if self.rate else 0
        stretch = (shear + math.hypot(shear, 2)) / 2 if self.axis == 2 else 1 + shear
        return stretch * (yield self.inner.lipschitz(_spun(box)))


@dataclass(frozen=True, eq=False)
class Extruded(Modified):
    half_height: float

    def source(self, point: Point) -> Point:
        return point[:2]

    def changed(self, value: Array, point: Point) -> Array:
        return to_corner([value, abs(point[2]) - self.half_height])

    def extent(self, level: float) -> Call:
        return np.vstack([(yield self.inner.extent(level)), (self.half_height + level) * OUTWARD])

    def lipschitz(self, box: Box) -> Call:
        return max((yield self.inner.lipschitz(box[:2])), 1.0)


class Revolved(Modified):
    def source(self, point: Point) -> Point:
        return [norm(point[:2]), point[2]]

    def extent(self, level: float) -> Call:
        across, up = yield self.inner.extent(level)
        return np.array([max(across[1], 0) * OUTWARD] * 2 + [up])

    def lipschitz(self, box: Box) -> Call:
        return (yield self.inner.lipschitz(np.array([(0, _reach(box[:2])), box[2]])))


@dataclass(frozen=True, eq=False)
class Sliced(Modified):
    z: float

    def source(self, point: Point) -> Point:
        return [*point, self.z]

    def extent(self, level: float) -> Call:
        return (yield self.inner.extent(level))[:2]

    def lipschitz(self, box: Box) -> Call:
        return (yield self.inner.lipschitz(np.vstack([box, (self.z, self.z)])))


@dataclass(frozen=True, eq=False)
class Repeated(Modified):
    """Copies of `inner` on a grid centred on it. A count may be infinite.

    The copies to both sides of a point are measured. With only the nearest cell's, the value
    would jump between cells unless `inner` were symmetric.
    """

    spacing: Array
    counts: Array
    middle: Array  # of `inner`

    def at(self, point: Point) -> Call:
        first, *others = product(*map(_in_cells, point, self.spacing, self.counts, self.middle))
        least, color = yield self.inner.at(first)
        for source in others:
            value, paint = yield self.inner.at(source)
            least, color = np.minimum(least, value), chosen(value < least, paint, color)
        return Sample(least, color)

    def extent(self, level: float) -> Call:
        spread = np.where(self.counts > 1, self.spacing, 1) * (self.counts - 1) / 2
        return (yield self.inner.extent(level)) + spread[:, None] * OUTWARD

    def lipschitz(self, box: Box) -> Call:
        cell = np.nan_to_num(self.middle)[:, None] + self.spacing[:, None] * OUTWARD
        box = np.where(self.counts[:, None] > 1, hull([box, cell]), box)
        return (yield self.inner.lipschitz(box))


def weighted_sum(weights: Array, point: Point) -> Array:
    pairs = zip(weights, point, strict=True)
    return reduce(add, [w * x for w, x in pairs if not isinstance(w, float) or w])


def _in_cells(x: Array, spacing: float, count: float, middle: float) -> list[Array]:
    if count == 1:
        return [x]
    endless = math.isinf(count)
    x = x if endless else x + spacing * (count - 1) / 2
    cell = np.floor((x - middle) / spacing)
    x = x - spacing * (cell if endless else np.clip(cell, 0, count - 2))
    return [x, x - spacing]


def _mapped(matrix: Array, box: Box) -> Box:
    """A box around the image of `box`. A weight of 0 ignores an infinite end."""
    ends = matrix[..., None] * np.where(matrix[..., None] == 0, 0, box)
    return np.sort(ends).sum(axis=1)


def _reach(box: Box) -> float:
    return math.hypot(*np.abs(box).max(axis=1))


def _spun(box: Box) -> Box:
    """A box around `box` at every angle about the z axis."""
    return np.vstack([[_reach(box[:2]) * OUTWARD] * 2, box[2:]])
