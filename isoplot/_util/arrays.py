"""Small tools for ragged arrays and segments."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from .types import Array, Floats, Indices, Points, Segments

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


def weighed_chunks(weights: Floats, most: float) -> Iterator[slice]:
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


def mixed(code: Indices, column: Array) -> Indices:
    """64-bit hashes, with the bits of another 64-bit column stirred in."""
    code = code ^ np.ascontiguousarray(column).view(np.uint64)
    for _ in range(2):
        code = (code ^ code >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return code ^ code >> np.uint64(29)


def off_round(count: int) -> Floats:
    """0, 1 and `count` even shares between them, which miss the round ones where poles lie."""
    return np.r_[0, np.arange(0.381966, count), count] / count


def gathered(batches: Iterable[Record]) -> Record:
    """Named tuples of arrays as one, joined along the last axis. There must be at least one."""
    first, *rest = batches
    return type(first)(*(np.concatenate(part, -1) for part in zip(first, *rest, strict=True)))
