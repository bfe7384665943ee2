"""The pixels that lie near segments, and their distances."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._search.segments import cropped, distances_to, shortened
from ..._util.arrays import chunks, ranks, weighted_chunks
from ..._util.lazy import spatial
from ..._util.types import Array, Floats, Indices, Points, Segments

Size = tuple[int, ...]
Pairs = tuple[Indices, Array]  # flat indices of pixels, each with its distance to a segment

_BATCH = 100_000  # pairs; this many stay in the processor's cache
_SEGMENTS = 500_000  # at once, which bounds the memory
_LONGEST = 1000  # px of a segment, and of a column across it, which does so too
_TREE_COST = 150  # pairs, for one look-up in a k-d tree
_JOINT = 1 / 128  # px; ends in one square of this size are taken to meet


def nearby_pixels(segments: Segments, size: Size, reach: float) -> Iterator[Pairs]:
    """Batches of pixels within `reach`. Each comes once or more, once with its least distance."""
    for part in chunks(segments.shape[-1], _SEGMENTS):
        yield from _near(segments[..., part], size, reach)


def _near(segments: Segments, size: Size, reach: float) -> Iterator[Pairs]:
    if max(segments.max(), -segments.min()) > 2 * max(size) + reach:
        segments = cropped(segments, size, reach)
    if (moves := np.abs(segments[1] - segments[0])).max(initial=0) > _LONGEST:
        segments = shortened(segments, _LONGEST)
    across, length = min(2 * reach, max(size)), moves.sum()
    pairs = 1.4 * across * (length + across * moves.shape[1] / 2)  # at a slope of about 1
    if pairs > _TREE_COST * (size[0] * size[1] + 2 * length) + 1e6 or across > _LONGEST / 2:
        yield from _by_tree(cropped(segments, size, reach), size, reach)
        return
    yield from _by_scanning(segments, size, reach)


def _by_scanning(segments: Segments, size: Size, reach: float) -> Iterator[Pairs]:
    """Scan along each segment. Steep ones are taken as flat ones of the transposed picture."""
    overhangs, is_steep = _overhangs(segments, reach), np.less(*np.abs(segments[1] - segments[0]))
    for order, chosen in ((1, (~is_steep).nonzero()[0]), (-1, is_steep.nonzero()[0])):
        if len(chosen):
            grid = _Grid(*size[::order], *(1, size[0])[::order])
            flat = segments.take(chosen, -1)[:, ::order]
            yield from _by_columns(flat, overhangs.take(chosen), grid, reach)


def _overhangs(segments: Segments, reach: float) -> Floats:
    """How far past its ends each segment must look.

    Where two meet with a turn of θ, each takes half of the wedge between their bands, which is
    reach·sin(θ/2) deep. A loose end is as one that turns right back.
    """
    change = (segments[1] - segments[0]).astype(np.float32)
    span = np.sqrt(np.add(*np.square(change)))
    change /= np.where(span > 4 * _JOINT, span, np.nan)  # or an end may be taken for the other
    outward, depths = np.concatenate([-change, change], axis=1), np.ones(2 * len(span), np.float32)
    a, b = _joints(np.concatenate(segments, axis=1))
    turns = np.add(*np.square(outward.take(a, 1) + outward.take(b, 1)))
    depths[a] = depths[b] = np.fmin(np.sqrt(turns) / 2, 1)
    return np.maximum(*depths.reshape(2, -1)) * reach + 2 * _JOINT


def _joints(ends: Points) -> tuple[Indices, Indices]:
    """The indices of pairs of ends that meet."""
    u, v = (ends * (1 / _JOINT)).astype(np.int64)
    order = np.argsort(places := u * 2**32 + v)
    meets = np.diff(places[order]) == 0
    meets[1:] &= ~meets[:-1]
    return order[:-1][meets], order[1:][meets]


class _Grid(NamedTuple):
    """A picture, or its transpose."""

    columns: int
    rows: int
    right: int  # the steps in a pixel's flat index
    down: int


def _by_columns(
    segments: Segments, overhangs: Floats, grid: _Grid, reach: float
) -> Iterator[Pairs]:
    """Scan segments that are no steeper than 1, with a short column of pixels across each."""
    (u, v), (du, dv) = (segments[0] + segments[1] - 1) / 2, segments[1] - segments[0]
    slope, half = dv / (du + (du == 0)), np.abs(du) / 2
    secant = np.sqrt(1 + slope * slope)
    wide = half + np.minimum(overhangs + reach * np.abs(slope) / secant, reach)
    first = np.maximum(np.ceil(u - wide), 0)
    counts = np.maximum(np.minimum(np.floor(u + wide) + 1, grid.columns) - first, 0).astype(int)
    rows = min(int(2 * reach * secant.max()) + 1, grid.rows)
    table = np.array([first, first - u, v, slope, secant, half * secant, overhangs], np.float32)
    # Fresh memory is slow to touch, so a small job takes smaller batches.
    batch = min(int(counts.sum()) * rows // 12 + _BATCH // 2, _BATCH)
    for part in weighted_chunks(counts, batch / rows):
        segment, step = ranks(counts[part])
        columns = table[:, part].take(segment, 1)
        yield _in_columns(columns, step.astype(np.float32), rows, grid, reach)


def _in_columns(table: Array, step: Array, rows: int, grid: _Grid, reach: float) -> Pairs:
    """Near pixels in columns, each `step` past its segment's first and `right` of its middle."""
    column, right, height, slope, secant, half, overhang = table
    table[:2] += step
    height += right * slope
    top = np.minimum(np.maximum(np.ceil(height - rows / 2), 0), grid.rows - rows)
    down = np.arange(rows, dtype=np.int32)[:, None]
    first = column.astype(np.int32) * grid.right + top.astype(np.int32) * grid.down
    index = first + down * grid.down
    aside = top - height + down.astype(np.float32)
    aside *= 1 / secant
    beyond = aside * slope
    beyond += right * secant
    np.maximum(np.abs(beyond, out=beyond), half, out=beyond)
    beyond -= half
    is_near = beyond <= overhang
    squared = np.add(np.square(beyond, out=beyond), np.square(aside, out=aside), out=aside)
    is_near &= squared <= reach * reach
    near = is_near.ravel().nonzero()[0]
    return index.take(near), np.sqrt(squared.take(near))


def _by_tree(segments: Segments, size: Size, reach: float) -> Iterator[Pairs]:
    """Ask, for every pixel, which segments are nearest. This suits a long reach."""
    segments = shortened(segments, 1.0)
    tree = spatial.KDTree(segments.mean(axis=0).T, compact_nodes=False, balanced_tree=False)
    for first in range(0, size[0] * size[1] if segments.size else 0, _BATCH):
        index = np.arange(first, min(first + _BATCH, size[0] * size[1]))
        centres = np.array(np.divmod(index, size[0]))[::-1] + 0.5
        nearest = tree.query(centres.T, k=2, distance_upper_bound=reach + 0.5)[1]
        pixel, rank = np.nonzero(nearest < tree.n)
        distance = distances_to(segments[..., nearest[pixel, rank]], centres[:, pixel])
        yield index[pixel[distance <= reach]], distance[distance <= reach].astype(np.float32)
