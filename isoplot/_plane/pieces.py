"""What a search finds: short straight pieces of curve, and solid cells."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from .._types import Array
from .cells import Cells

# Segments are arrays of shape (2, 2, n): start and end, then u and v. A dot has no length.
Segments = Array


@dataclass
class Pieces:
    lines: list[Segments] = field(default_factory=list)
    solids: list[Cells] = field(default_factory=list)
    undecided: int = 0  # pixels for which the work budget ran out

    @property
    def segments(self) -> Segments:
        return joined(self.lines)

    def __bool__(self) -> bool:
        return any(line.size for line in self.lines) or any(c.number for c in self.solids)

    def add(self, other: "Pieces") -> None:
        self.lines += other.lines
        self.solids += other.solids
        self.undecided += other.undecided


def joined(parts: Iterable[Segments]) -> Segments:
    return np.concatenate([np.empty((2, 2, 0)), *parts], axis=-1)


def lengths(segments: Segments) -> Array:
    return np.sqrt(((segments[1] - segments[0]) ** 2).sum(axis=0))


def along(segments: Segments, share: Array) -> Array:
    """The points that lie `share` of the way from start to end."""
    return segments[0] + share * (segments[1] - segments[0])


def distances_to(segments: Segments, points: Array) -> Array:
    """From each point, shaped (2, n), to its own segment."""
    offset, change = points - segments[0], segments[1] - segments[0]
    share = (offset * change).sum(axis=0) / np.maximum((change**2).sum(axis=0), 1e-18)
    return np.hypot(*(offset - share.clip(0, 1) * change))


def ranks(counts: Array) -> tuple[Array, Array]:
    """For runs of the given lengths: which run each item is in, and its place in that run."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]


def shortened(segments: Segments, longest: float) -> Segments:
    counts = np.maximum(np.ceil(lengths(segments) / longest), 1).astype(int)
    source, place = ranks(counts)
    whole, parts = segments[..., source], counts[source]
    return np.array([along(whole, place / parts), along(whole, (place + 1) / parts)])


@np.errstate(all="ignore")
def cropped(segments: Segments, size: tuple[int, int], margin: float = 0) -> Segments:
    """The parts that lie within `margin` of a window."""
    low, high = -margin - 1e-6, np.reshape(size, (2, 1)) + margin + 1e-6
    start, change = segments[0], segments[1] - segments[0]
    a, b = (low - start) / (change + 0.0), (high - start) / (change + 0.0)
    enter = np.maximum(np.minimum(a, b).max(axis=0), 0)
    leave = np.minimum(np.maximum(a, b).min(axis=0), 1)
    inside = np.array([along(segments, enter), along(segments, leave)])[..., enter <= leave]
    return np.clip(inside, low + 1e-6, high - 1e-6)
