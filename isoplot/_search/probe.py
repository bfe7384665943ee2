"""A deep search of short segments and of leaves, for zeros that their ends and corners don't show.

These lie at poles, jumps, cusps, the edge of the domain, and where f only touches 0. All bounds
here allow for rounding, so that noise is never taken for a change of sign.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._field.function import Function
from .._graph.intervals.core import Interval
from .._util.arrays import along, ranks
from .._util.types import Floats, Indices, Mask, Points, Segments
from . import certify
from .cells import Cells, Lines, cells_at
from .roots import APPROACH, find_roots, share_left, shares_along
from .stencils import hessians, places

# In shares of a segment. Over the first, a square root shrinks to the width that `pins_a_zero`
# asks for; the second leaves `APPROACH` room inside the segment, and is well above rounding.
_TINY, _LEAST = 2e-5, 1e-7
_LAST = 1e-11  # of a segment: about the spacing of floats in a picture
_UNSURE = 0.2  # of a value, by which its extrapolation may be off
_VANISHED = 1e-7  # of f's size at the ends: what is left of a parabola at 1/3000 of the segment
_LARGEST = 1e300  # stands for the size of an undefined value
_BEAM = 4  # parts of each segment that are followed, so that work doesn't grow with depth


class Findings(NamedTuple):
    """What a probe found on each segment. Places are shares of the way along it."""

    first: Floats  # the start of the first part found to hold a zero, or NaN
    last: Floats  # the end of that part
    is_open: Mask  # whether a discontinuity in f was followed to the end, and showed no zero

    @property
    def shares(self) -> Floats:
        return (self.first + self.last) / 2


class _SegmentParts(NamedTuple):
    owner: Indices
    start: Floats
    width: float

    def select(self, index: Mask | Indices | slice) -> "_SegmentParts":
        return _SegmentParts(self.owner[index], self.start[index], self.width)

    def of(self, lines: Segments) -> Lines:
        return Lines(shares_along(lines[..., self.owner], self.start, self.start + self.width))


def probe(f: Function, lines: Segments, scale: Floats, with_jumps: bool = False) -> Findings:
    """Cut each segment again and again, and follow the few parts likeliest to hold a zero.

    `scale` is f's size nearby. With `with_jumps`, a discontinuity across 0 counts as a zero too.
    """
    first, last = np.full((2, len(scale)), np.nan)
    parts = _SegmentParts(np.arange(len(scale)), np.zeros(len(scale)), 1.0)

    def record(found: _SegmentParts) -> None:
        earlier = found.select(~(first[found.owner] <= found.start)).select(np.s_[::-1])
        first[earlier.owner], last[earlier.owner] = earlier.start, earlier.start + earlier.width

    while parts.width > _LEAST and len(parts.owner) and not f.budget.is_low:
        parts, bounds, ends = _cut(f, lines, parts, with_jumps)
        crossed = (bounds.continuous | with_jumps) & (np.sign(ends).prod(axis=0) < 0)
        has_vanished = bounds.hi - bounds.lo <= _VANISHED * scale[parts.owner]
        record(parts.select(crossed | has_vanished & bounds.continuous))
        parts = _likeliest(f, lines, parts, bounds, ends, ~(first[parts.owner] <= parts.start))
        if parts.width <= _tiny(f) and len(parts.owner):
            record(parts.select(certify.pins_a_zero(f, parts.of(lines), scale[parts.owner])))
            parts = parts.select(~(first[parts.owner] <= parts.start + 64 * parts.width))
    if parts.width <= _LEAST and len(parts.owner):
        reaches, nears = _ends_at_zero(f, parts.of(lines))
        record(parts.select(reaches))
        for crossed in _last_crossings(f, lines, parts.select(nears & ~reaches)):
            record(crossed)
    return Findings(first, last, np.isin(np.arange(len(scale)), parts.owner) & np.isnan(first))


def at_turns(f: Function, lines: Segments, scale: Floats) -> tuple[Floats, Mask, Mask]:
    """The share of each continuous segment at which |f| turns back, or NaN if it doesn't.

    It also tells whether f has changed sign by then, and whether it just touches 0 there.
    """
    count, dimensions = len(scale), len(f.view.axes)
    crosses, touches = np.zeros((2, count), bool)
    # Each point carries its segment's direction and f's sign at the start.
    side = np.sign(certify.sure_values(f, lines[0]))
    tags = np.vstack([(lines[1] - lines[0])[:dimensions], side])
    tagged = np.concatenate([[tags, tags], lines], axis=1)

    def rise(points: Points) -> Floats:
        """f's slope along the segment. It is 0 once f has changed sign, which ends the search."""
        value, gradient = f.value_and_gradient(points[len(tags) :])
        has_crossed = f.proves & (value * points[dimensions] < 0)
        return np.where(has_crossed, 0, (gradient * points[:dimensions]).sum(axis=0))

    ends = rise(tagged.swapaxes(0, 1))
    turns = np.flatnonzero((ends[0] * side < 0) & (ends[1] * side > 0))
    shares = np.full(count, np.nan)
    if len(turns):
        falls, rises = ends[:, turns]
        shares[turns] = share = find_roots(rise, tagged[..., turns], falls, rises, _tiny(f) / 8)[0]
        bottoms = certify.sure_values(f, along(lines[..., turns], share))
        crosses[turns] = bottoms * side[turns] < 0
        is_clear = f.proves & (crosses[turns] | (np.abs(bottoms) > certify.NARROW * scale[turns]))
        if len(low := turns[~is_clear]):
            touches[low] = _touch(f, lines[..., low], shares[low], scale[low])
    # A black box may have changed sign by a discontinuity, which only `probe` can tell.
    return shares, crosses & f.node.has_bounds, touches & ~crosses


def _touch(f: Function, lines: Segments, shares: Floats, scale: Floats) -> Mask:
    tiny = Lines(shares_along(lines, shares - _tiny(f) / 2, shares + _tiny(f) / 2))
    found = certify.pins_a_zero(f, tiny, scale)
    if (rest := ~found).any():
        found[rest] = certify.rounds_to_zero(f, along(lines, shares)[:, rest], scale[rest])
    return found


def isolated_zeros(f: Function, cells: Cells, scale: Floats) -> tuple[Points, Indices]:
    """Zeros in or beside cells, at the bottom of a pit or of a narrow valley; and their cells."""
    dimensions = len(cells.corner)
    pattern = places(3, dimensions)[..., None] - 1.0
    best = centres = cells.at(0.5)
    owner, reach, found = np.arange(cells.number), np.full(cells.number, cells.size / 2), []
    is_noisy = f.proves and cells.number and not certify.sure_values(f, centres).all()
    values = f.precise_values if is_noisy else f.values
    for _ in range(80):
        if not len(owner) or f.budget.is_low:
            break
        points = np.repeat(best[:, None], pattern.shape[1], axis=1)
        points[:dimensions] += pattern * reach
        sizes = np.abs(values(points))
        guesses = np.repeat(best[:, None], 2, axis=1)
        guesses[:dimensions] += (_bottoms(sizes, dimensions) * reach).clip(-cells.size, cells.size)
        spread = np.where(np.isnan(sizes).any(axis=0), _LARGEST, certify.largest_size(sizes))
        points, sizes = np.hstack([points, guesses]), np.vstack([sizes, np.abs(values(guesses))])
        sizes = np.where(np.isnan(sizes), np.inf, sizes)
        sizes[pattern.shape[1] // 2] *= 1 - 1e-12  # so that a tie is no reason to move
        pick, least = sizes.argmin(axis=0), sizes.min(axis=0)
        moved = points[:, pick, np.arange(len(owner))]
        step = np.abs(moved - best)[:dimensions].max(axis=0)
        best = moved
        reach = np.clip(step, reach / 3, reach) * np.where(pick < pattern.shape[1], 1, 0.7)
        hopeful = (least <= 0.8 * spread) & (np.abs(best - centres[:, owner]).max(0) < cells.size)
        is_done = (reach < _tiny(f) * cells.size / 8) | (least == 0)
        found.append((best[:, hopeful & is_done], owner[hopeful & is_done]))
        best, reach, owner = (x[..., hopeful & ~is_done] for x in (best, reach, owner))
    best, owner = (np.concatenate(part, -1) for part in zip(*found, (best, owner), strict=True))
    if not len(owner):
        return best, owner
    tiny = cells_at(best, dimensions, _tiny(f) * cells.size)
    is_zero = certify.pins_a_zero(f, tiny, scale[owner])
    is_zero |= certify.rounds_to_zero(f, best, scale[owner])
    return best[:, is_zero], owner[is_zero]


def _tiny(f: Function) -> float:
    """A tiny box's width. It is less for samples, which take any valley so near 0 for a zero."""
    return _TINY if f.node.has_bounds or f.tolerance(1) > 1e-12 else 2 * _LEAST


def _bottoms(sizes: Floats, dimensions: int) -> Points:
    """The least points of the quadratics through |f| and through f², on 3 nodes a side.

    The first is exact for a smooth pit, and the second for a cone, however narrow either is.
    """
    sizes = sizes / certify.largest_size(sizes)
    samples, steps = np.hstack([sizes, sizes**2]), 3 ** np.arange(dimensions)[::-1]
    gradient = (samples[len(sizes) // 2 + steps] - samples[len(sizes) // 2 - steps]).T / 2
    unit = np.eye(dimensions)
    hessian = hessians(samples, dimensions) * (1 + 1e-12 * unit) + 1e-30 * unit
    is_sound = np.abs(np.linalg.det(np.nan_to_num(hessian))) > 0
    hessian[~(is_sound & np.isfinite(hessian).all(axis=(1, 2)))] = unit
    moves = -np.linalg.solve(hessian, np.nan_to_num(gradient)[..., None])
    return moves[..., 0].T.reshape(dimensions, 2, -1)


def _cut(
    f: Function, lines: Segments, parts: _SegmentParts, with_jumps: bool
) -> tuple[_SegmentParts, Interval, Floats]:
    """The parts of the parts that may hold a zero, with their bounds, and f at their two ends."""
    fan = 16 if len(parts.owner) < 1000 else 4  # for fewer calls, or for fewer values
    segments = parts.of(lines)
    bounds = f.bounds(segments, fan, rounded=True)
    nodes = certify.sure_values(f, np.array(segments.lattice(fan)))
    if with_jumps:
        nodes = np.nan_to_num(nodes, nan=1.0)
    is_jump = with_jumps & (np.sign(nodes[:-1]) * np.sign(nodes[1:]) < 0)
    parent, place = np.nonzero((bounds.holds_zero() | is_jump).T)
    width = parts.width / fan
    children = _SegmentParts(parts.owner[parent], parts.start[parent] + place * width, width)
    bounds, ends = bounds.select((place, parent)), nodes[[place, place + 1], parent]
    alive = certify.may_vanish(f, children.of(lines), bounds, rounded=True) | is_jump[place, parent]
    return children.select(alive), bounds.select(alive), ends[:, alive]


def _likeliest(
    f: Function, lines: Segments, parts: _SegmentParts, bounds: Interval, ends: Floats, kept: Mask
) -> _SegmentParts:
    """A few parts of each segment, in order along it: the discontinuous, then the lowest."""
    if f.proves and (smooth := kept & bounds.continuous).any():
        change = f.gradient_bounds(parts.select(smooth).of(lines), rounded=True)[1]
        kept[smooth] = ~certify.stays_clear(ends[:, smooth], change)
    index = np.flatnonzero(kept)
    nearness = np.where(bounds.continuous[index], np.abs(ends[:, index]).min(axis=0), -1)
    index = index[np.lexsort((nearness, parts.owner[index]))]
    return parts.select(np.sort(index[ranks(np.bincount(parts.owner[index]))[1] < _BEAM]))


def _ends_at_zero(f: Function, tiny: Lines) -> tuple[Mask, Mask]:
    """Whether f reaches 0 on or very near a discontinuity, and whether it tends to about 0."""
    reaches, size, beside = np.zeros(tiny.number, bool), np.zeros(tiny.number), []
    for side in (-1, 1):
        points = along(tiny.ends[:, :, None], 0.5 + side * APPROACH)
        values, error = f.values(points), np.zeros(tiny.number)
        if f.proves:
            lo, hi, *_ = certify.bounds_at(f, points[:, 1])
            error = hi - lo
        left = np.where(
            np.abs(values[1] - values[0]) > certify.FAINT * error, share_left(values), 1
        )
        reaches |= left < -_UNSURE
        size = np.fmax(size, np.abs(values[-1]) * (np.abs(left) <= _UNSURE))
        beside.append(np.sign(certify.sure_values(f, points[:, -1])))
    reaches |= certify.runs_past_zero(f, tiny, np.sign(np.nansum(beside, axis=0)), _TINY)
    is_discontinuous = ~f.bounds(tiny).continuous[0]
    if (nears := (size > 0) & is_discontinuous).any():
        reaches[nears] |= certify.is_attained(f, tiny.select(nears), size[nears])
    return reaches & is_discontinuous, nears


def _last_crossings(f: Function, lines: Segments, parts: _SegmentParts) -> Iterator[_SegmentParts]:
    """Changes of sign on the rest of the way into discontinuities, as far as floats can go."""
    while parts.width > _LAST and len(parts.owner) and f.proves:
        parts, bounds, ends = _cut(f, lines, parts, with_jumps=False)
        yield parts.select(bounds.continuous & (np.sign(ends).prod(axis=0) < 0))
        parts = _likeliest(f, lines, parts, bounds, ends, ~bounds.continuous)
