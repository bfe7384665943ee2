"""Exact signed distances, after Inigo Quilez's formulas. They use only what can be traced."""

from functools import reduce
from operator import add

import numpy as np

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
