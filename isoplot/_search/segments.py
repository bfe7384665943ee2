"""Arrays of segments. Any coordinate past those of space, a level or t, is carried along."""

from collections.abc import Iterable, Sequence

import numpy as np

from .._util.arrays import along, chunks, quietly, ranks
from .._util.types import Array, Floats, Indices, Points, Sampler, Segments
from .bisection import find_flips

_BATCH = 30_000  # segments at once, as each may be cut into many parts
_GUARD_STEP = 0.5  # px between the points at which a condition is tried


def joined(parts: Iterable[Segments], rows: int = 2) -> Segments:
    """Lots of segments as one array, with only their first `rows` coordinates."""
    return np.concatenate([np.empty((2, rows, 0)), *(part[:, :rows] for part in parts)], axis=-1)


def lengths(segments: Segments, dimensions: int = 2) -> Floats:
    return np.sqrt(((segments[1] - segments[0])[:dimensions] ** 2).sum(axis=0))


def nearest_share(segments: Segments, points: Points) -> Floats:
    """The share of the way along each segment at which it comes nearest to its point."""
    offset, change = points - segments[0], segments[1] - segments[0]
    return ((offset * change).sum(axis=0) / np.maximum((change**2).sum(axis=0), 1e-18)).clip(0, 1)


def distances_to(segments: Segments, points: Points) -> Floats:
    """The distance from each point to its own segment, in the plane."""
    return np.hypot(*(points - along(segments, nearest_share(segments, points))))


def shortened(segments: Segments, longest: float, dimensions: int = 2) -> Segments:
    return _divided(segments, longest, dimensions)[0]


def _divided(segments: Segments, longest: float, dimensions: int) -> tuple[Segments, Indices]:
    counts = np.maximum(np.ceil(lengths(segments, dimensions) / longest), 1).astype(int)
    source, place = ranks(counts)
    shares = np.array([place, place + 1])[:, None] / counts.take(source)
    pieces = (segments[1] - segments[0]).take(source, -1) * shares
    pieces += segments[0].take(source, -1)
    return pieces, source


def left_normals(segments: Segments) -> Points:
    """Unit vectors that stand to the segments as the second axis does to the first."""
    (du, dv), size = (segments[1] - segments[0])[:2], lengths(segments)
    return np.where(size > 0, np.array([-dv, du]) / np.maximum(size, 1e-300), [[1.0], [0.0]])


@quietly()
def cropped(segments: Segments, size: Sequence[float], margin: Array = 0) -> Segments:
    """The parts that lie within `margin` of a window."""
    count = len(size)
    low, high = -margin - 1e-6, np.reshape(size, (-1, 1)) + margin + 1e-6
    start, change = segments[0, :count], (segments[1] - segments[0])[:count] + 0.0
    a, b = (low - start) / change, (high - start) / change
    enter = np.maximum(np.minimum(a, b).max(axis=0), 0)
    leave = np.minimum(np.maximum(a, b).min(axis=0), 1)
    ends = np.where(leave == 1, segments[1], along(segments, leave))
    inside = np.array([along(segments, enter), ends])[..., enter <= leave]
    inside[:, :count] = np.clip(inside[:, :count], low + 1e-6, high - 1e-6)
    return inside


def kept_where(holds: Sampler, segments: Segments, dimensions: int = 2) -> Segments:
    """The parts of the segments on which a condition holds, in order."""
    kept = [segments[..., :0]]
    for batch in (segments[..., part] for part in chunks(segments.shape[-1], _BATCH)):
        parts, source = _divided(batch, _GUARD_STEP, dimensions)
        at_start, at_end = holds(parts[0]), holds(parts[1])
        cut = np.flatnonzero(at_start != at_end)
        flips = along(parts[..., cut], find_flips(holds, parts[..., cut], at_start[cut], 12))
        parts[at_start[cut].astype(int), :, cut] = flips.T
        # Runs of parts are put back together.
        is_first = at_start <= (np.diff(source, prepend=-1) > 0)
        is_last = at_end <= (np.diff(source, append=len(source)) > 0)
        is_kept = at_start | at_end
        is_first[1:] |= ~at_end[:-1]
        is_last[:-1] |= ~at_start[1:]
        kept.append(np.array([parts[0][:, is_kept & is_first], parts[1][:, is_kept & is_last]]))
    return np.concatenate(kept, axis=-1)
