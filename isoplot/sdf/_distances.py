"""Exact signed distances, after Inigo Quilez's formulas. They use only what can be traced."""

from functools import partial, reduce

import numpy as np

from .._graph.node import X, Y, apply
from .._graph.tensors import each
from .._read.trace_numpy import Symbol, tensor_of, trace_numpy
from ._exact import distance_operation
from ._parts import Array, Point, norm, to_corner


def ball(radius: float, *point: Array) -> Array:
    return norm(point) - radius


def block(half_sides: Array, *point: Array) -> Array:
    return to_corner([abs(x) - half for x, half in zip(point, half_sides, strict=True)])


def half_space(normal: Array, *point: Array) -> Array:
    return weighted_sum(normal, point)


def segment(start: Array, end: Array, *point: Array) -> Array:
    offset, chord = [x - x0 for x, x0 in zip(point, start, strict=True)], end - start
    if not chord.any():
        return norm(offset)
    share = np.clip(weighted_sum(chord / (chord @ chord), offset), 0, 1)
    return norm([x - share * dx for x, dx in zip(offset, chord, strict=True)])


def polygon(vertices: Array, x: Array, y: Array) -> Array:
    formula = partial(_by_crossings, vertices)
    if not (isinstance(x, Symbol) or isinstance(y, Symbol)):
        return formula(x, y)
    operation = distance_operation(trace_numpy(formula, [X, Y]).item(), 2)
    return Symbol(each(partial(apply, operation), tensor_of(x), tensor_of(y)))


def _by_crossings(vertices: Array, x: Array, y: Array) -> Array:
    """A point is inside if a ray from it crosses an odd number of edges."""
    squares = []
    side: Array = 1.0
    for (x0, y0), (x1, y1) in zip(vertices, np.roll(vertices, -1, axis=0), strict=True):
        half = np.hypot(x1 - x0, y1 - y0) / 2
        tangent = np.array([x1 - x0, y1 - y0]) / (2 * half)
        offset = x - (x0 + x1) / 2, y - (y0 + y1) / 2
        # Measured across and along the edge, the gradient stays exact right up to it.
        across = weighted_sum([-tangent[1], tangent[0]], offset)
        beyond = np.maximum(abs(weighted_sum(tangent, offset)) - half, 0)
        squares.append(across**2 + beyond**2)
        if y0 != y1:
            level = (min(y0, y1) <= y) & (y < max(y0, y1))
            side = side * np.where(level & (across * np.sign(y1 - y0) > 0), -1.0, 1.0)
    return side * np.sqrt(reduce(np.minimum, squares))


def octahedron(radius: float, x: Array, y: Array, z: Array) -> Array:
    """By projection onto the face in the point's octant, which is a simplex."""
    point = abs(x), abs(y), abs(z)
    least, greatest = reduce(np.minimum, point), reduce(np.maximum, point)
    excess = sum(point) - radius
    shift = np.maximum(greatest - radius, (excess - least) / 2)
    to_edge = norm([np.minimum(part, shift) for part in point])
    return np.where(excess / 3 <= least, excess / 3**0.5, to_edge)


def weighted_sum(weights: Array, point: Point) -> Array:
    return sum(weight * x for weight, x in zip(weights, point, strict=True) if weight)
