"""Rays, and the spans of them that lie in leaves of the octree. Lengths are in cells."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._field.view import ORIGIN
from ..._util.arrays import chunks, dot
from ..._util.types import Floats, Indices, Mask, Points, Segments
from ..surfaces.octree import Leaves

_WALKERS = 70_000  # rays at once: they stay in the cache, and threads seldom queue for calls
_NOWHERE = np.array([[0], [0], [0], [1], [0]], np.float32)  # the slab of an empty cell

NUDGE = np.float32(2e-3)  # cells past a face, which single precision can't mistake


class Rays(NamedTuple):
    """Rays, along each of which the distance t runs from 0 to `length`."""

    origin: Points
    direction: Points
    length: Floats
    pixel: Floats  # the width of one, there
    is_rough: bool = False  # whether a root may be a twentieth of a pixel out

    def at(self, ray: Indices, t: Floats) -> Points:
        """The points so far along some rays. `t` may have more axes, in front."""
        points = np.empty((3, *t.shape))
        for x, start, heading in zip(points, self.origin, self.direction, strict=True):
            np.multiply(t, heading.take(ray), out=x)
            x += start.take(ray)
        return points


class Spans(NamedTuple):
    ray: Indices
    t: Floats  # (2, n)
    value: Floats  # (2, n)
    slope: Floats  # (2, n): bounds on df/dt
    regularity: Indices  # of its leaf

    def select(self, index: Indices) -> "Spans":
        chosen = np.flatnonzero(index) if index.dtype == bool else index
        return Spans(*(part.take(chosen, -1) for part in self))

    def lines(self, rays: Rays) -> Segments:
        return rays.at(self.ray, self.t).swapaxes(0, 1)


class Roots(NamedTuple):
    ray: Indices
    t: Floats
    is_wall: Mask

    def select(self, index: Indices) -> "Roots":
        return Roots(*(part[index] for part in self))


NO_SPANS = Spans._make([np.empty(0, np.intp), *np.empty((3, 2, 0)), np.empty(0, np.int8)])
NO_ROOTS = Roots(np.empty(0, np.intp), np.empty(0), np.empty(0, bool))


def clear_ahead(leaves: Leaves, rays: Rays, radius: Floats) -> Floats:
    """How far all rays within `radius` of each one are clear of leaves; inf if they always are."""
    t, active = np.zeros(len(radius)), np.flatnonzero(rays.length > 0)
    t[rays.length <= 0], grid = np.inf, leaves.grid((0, 0, 0))
    while len(active):
        cell = (rays.at(active, t[active]) - ORIGIN).clip(0, leaves.side - 1).astype(np.intp)
        gap = -grid.take((cell[0] * leaves.side + cell[1]) * leaves.side + cell[2])
        room = gap - 1 - radius[active]
        active, room = active[room > 0.2], room[room > 0.2]
        t[active] += room
        t[active[t[active] > rays.length[active]]] = np.inf
        active = active[t[active] < np.inf]
    return t


def next_spans(leaves: Leaves, rays: Rays, active: Indices, t: Floats, most: int) -> Spans:
    """The spans in up to `most` cells of each active ray, from the first that may hold a root.

    This moves `t` on. A span has values only if it surely holds just one root; they are estimates.
    """
    slabs = np.hstack([_NOWHERE, leaves.slabs])
    steps = [
        step
        for part in chunks(len(active), _WALKERS)
        for step in _walk(leaves, slabs, rays, active[part], t, most)
    ]
    ray, leaf, start, end, height, rate = map(np.concatenate, zip(*steps, strict=True))
    ray, leaf = ray.astype(np.intp), leaf.astype(np.intp)
    middle, half = leaves.gradient_range
    heading = rays.direction.take(ray, 1)
    slope, spread = dot(middle.take(leaf, 1), heading), dot(half.take(leaf, 1), np.abs(heading))
    root, reach = start - height / rate, leaves.slabs[4].take(leaf) / np.abs(rate)
    ends = np.array([np.fmax(root - reach, start), np.fmin(root + reach, end)], float)
    is_sure = (ends[0] > start) & (ends[1] < end) & (spread <= np.abs(slope))
    change = np.where(is_sure, slope * reach, np.nan)
    spread = np.where(is_sure, np.abs(slope) / 2, spread)  # so that their chord isn't trusted
    slopes = np.array([slope - spread, slope + spread])
    return Spans(ray, ends, np.array([-change, change]), slopes, leaves.regularity.take(leaf))


def _walk(
    leaves: Leaves, slabs: Floats, rays: Rays, active: Indices, t: Floats, most: int
) -> Iterator[list[Floats]]:
    """The ray, leaf and ends of each span that meets its slab, and its height and climb there."""
    state = np.empty((10, len(active)), np.float32)
    state[:3], state[3:6] = rays.origin.take(active, 1) - ORIGIN, rays.direction.take(active, 1)
    state[3:6][np.abs(state[3:6]) < 1e-12] = 1e-12
    state[6], state[7], state[8], state[9] = rays.length[active], t[active], 0, active
    heading = (state[3:6].min(axis=1) > 0) * 1 - (state[3:6].max(axis=1) < 0)
    side, grid = np.float32(leaves.side), leaves.grid(tuple(heading.tolist()))
    while state.shape[1]:
        origin, direction, (far, now, count, ray) = state[:3], state[3:6], state[6:]
        past = now + NUDGE
        point = origin + past * direction
        cell = np.floor(point)
        place = ((cell[0] * side + cell[1]) * side + cell[2]).astype(np.intp)
        leaf = grid.take(place, mode="clip")
        # All the cells short of the nearest leaf are empty, so a whole cube of them is crossed.
        half = np.maximum(-leaf, 1).astype(np.float32) - 0.5
        cell += np.copysign(half, direction) + (0.5 - origin)
        then = np.minimum(np.maximum((cell / direction).min(axis=0), past), far)
        slab = slabs.take(leaf + 1, axis=1, mode="clip")
        rate = dot(slab, direction)
        height = dot(slab, point) + slab[3] - NUDGE * rate
        climb = rate * (then - now) / 2
        gap, going = np.abs(height + climb) - np.abs(climb), (count < most) & (now < far)
        is_open = (gap <= slab[4]) & going
        chosen = np.flatnonzero(is_open)
        yield [x.take(chosen) for x in (ray, leaf, now, then, height, rate)]
        count += is_open | (count > 0)
        count += (gap < -slab[4]) * np.float32(most)  # it went right through
        np.copyto(now, then, where=going)
        going &= (count < most) & (then < far)
        if np.count_nonzero(going) <= 0.75 * len(going):  # idling costs less than sorting out
            t[ray.astype(np.intp)] = now
            state = state.take(np.flatnonzero(going), axis=1)
