"""Lengths and products of many vectors at once. `xp` is numpy or jax.numpy."""

from functools import reduce
from types import ModuleType

import numpy as np

from .types import Array, Vectors


def length(vector: Vectors, xp: ModuleType = np) -> Array:
    """The Euclidean length. It is safe from overflow and underflow like hypot, but much faster."""
    if xp is not np:
        largest = xp.maximum(reduce(xp.maximum, map(abs, vector)), 1e-30)
        return largest * xp.sqrt(sum((part / largest) ** 2 for part in vector))
    try:
        with np.errstate(over="raise", under="raise"):
            return np.sqrt(reduce(np.add, map(np.square, vector)))
    except FloatingPointError:
        return reduce(np.hypot, vector, 0.0)


def unit(vector: Vectors, xp: ModuleType = np) -> list[Array]:
    size = length(vector, xp)
    return [part / size for part in vector]


def dot(a: Vectors, b: Vectors) -> Array:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
