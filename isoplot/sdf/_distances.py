"""Exact signed distances, after Inigo Quilez's formulas. They use only what can be traced."""

from functools import reduce
from operator import add

import numpy as np

from .._graph.node import Node, apply
from .._program.terms import composite
from .._read.numpy.symbol import Symbol, tensor_of
from .._util.types import Array
from ._parts import Point, norm, to_corner


def ball(radius: float, *point: Array) -> Array:
    return norm(point) - radius


def block(half_sides: Array, *point: Array) -> Array:
    return to_corner([abs(x) - half for x, half in zip(point, half_sides, strict=True)])


def half_space(normal: Array, *point: Array) -> Array:
    return weighted_sum(normal, point)


def segment(start: Array, end: Array, *point: Array) -> Array:
    """It is one step of a program, so the bars of a truss are batched as one kind."""
    chord = end - start
    numbers = np.r_[start, chord, chord / (chord @ chord or 1)].tolist()
    return Symbol(apply(_TO_SEGMENT[len(point)], *(tensor_of(x).item() for x in point), *numbers))


def _to_segment(*args: Node) -> Node:
    point, start, chord, weights = np.split(np.array(args, object), 4)
    offset = [Symbol(x - x0) for x, x0 in zip(point, start, strict=True)]
    share = np.clip(sum(x * Symbol(w) for x, w in zip(offset, weights, strict=True)), 0, 1)
    gap = [x - share * Symbol(dx) for x, dx in zip(offset, chord, strict=True)]
    return tensor_of(norm(gap)).item()


_TO_SEGMENT = {n: composite("to segment", _to_segment, 4 * n) for n in (2, 3)}


def octahedron(radius: float, x: Array, y: Array, z: Array) -> Array:
    """By projection onto the face in the point's octant, which is a simplex."""
    point = abs(x), abs(y), abs(z)
    least, greatest = reduce(np.minimum, point), reduce(np.maximum, point)
    excess = sum(point) - radius
    shift = np.maximum(greatest - radius, (excess - least) / 2)
    to_edge = norm([np.minimum(part, shift) for part in point])
    return np.where(excess / 3 <= least, excess / 3**0.5, to_edge)


def weighted_sum(weights: Array, point: Point) -> Array:
    return reduce(add, [x if w == 1 else w * x for w, x in zip(weights, point, strict=True) if w])
