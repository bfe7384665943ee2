"""Tools for arrays of vectors, of segments and of ragged runs. `xp` is numpy or jax.numpy."""

from collections.abc import Iterable, Iterator
from functools import partial, reduce
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from .types import AnyFunction, Array, Floats, Indices, Points, Segments, Vectors

Record = TypeVar("Record", bound=tuple[Any, ...])


def quietly() -> np.errstate:
    """A scope, or a decorator, in which NumPy is silent: NaN and overflow are ordinary values."""
    return np.errstate(all="ignore")


def ranks(counts: Indices) -> tuple[Indices, Indices]:
    """For runs of the given lengths: which run each item is in, and its place in that run."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]


def chunks(count: int, most: int) -> Iterator[slice]:
    return (slice(start, start + most) for start in range(0, count, max(most, 1)))


def weighted_chunks(weights: Floats, most: float) -> Iterator[slice]:
    """Runs of items, each of which weighs not much more than `most`."""
    totals = np.cumsum(weights)
    cuts = np.searchsorted(totals, np.arange(most, totals[-1:].sum(), most))
    ends = sorted({0, *cuts.tolist(), len(weights)})
    return map(slice, ends, ends[1:])


def along(segments: Segments, share: Array) -> Points:
    """The points that lie `share` of the way from start to end."""
    return segments[0] + share * (segments[1] - segments[0])


def spread(count: int, dimensions: int) -> Points:
    """Points that fill the unit cube evenly, and keep step with no oscillation.

    They are the multiples of the inverse powers of the root of x^(d + 1) = x + 1.
    """
    root = (1.6180339887, 1.3247179572, 1.2207440846)[dimensions - 1]
    return np.outer(root ** -np.arange(1.0, dimensions + 1), np.arange(1, count + 1)) % 1


def uneven_shares(count: int) -> Floats:
    """0, 1 and `count` even shares between them, which miss the round ones where poles lie."""
    return np.r_[0, np.arange(0.381966, count), count] / count


def gathered(batches: Iterable[Record]) -> Record:
    """Named tuples of arrays as one, joined along the last axis. There must be at least one."""
    first, *rest = batches
    return type(first)(*(np.concatenate(part, -1) for part in zip(first, *rest, strict=True)))


def length(vector: Vectors, xp: ModuleType = np) -> Array:
    """The Euclidean length. It is safe from overflow and underflow like hypot, but much faster."""
    if xp is not np:
        largest = xp.maximum(reduce(xp.maximum, map(abs, vector)), 1e-30)  # never 0, in float32 too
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


def rotation(angle: float, axis: Array) -> Array:
    """Rodrigues's matrix for `angle` degrees. Right angles come out exact."""
    cos, sin = (f(np.radians(angle % 360)) for f in (np.cos, np.sin))
    cos, sin = (round(float(x), 15) if isinstance(x, float) else x for x in (cos, sin))
    turn = cos * np.eye(3) + sin * np.cross(np.eye(3), axis) + (1 - cos) * np.outer(axis, axis)
    return np.asarray(turn)


def remembering(f: AnyFunction) -> AnyFunction:
    """f, with its last result kept. The parts of a result are asked for in turn."""
    last: list[tuple[list[Array], Array]] = [([], None)]

    def remembered(*args: Array) -> Array:
        asked, result = last[0]
        if not asked or not all(map(partial(np.array_equal, equal_nan=True), asked, args)):
            result = f(*args)
            last[0] = list(map(np.array, args)), result
        return result

    return remembered
