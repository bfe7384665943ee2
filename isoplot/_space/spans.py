"""Rays, and the spans of them that lie in leaves of the octree. Lengths are in cells."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._field.view import ORIGIN
from .._types import Floats, Indices, Mask, Points, Segments
from .octree import Leaves
from .sheets import Sheet

NUDGE = np.float32(2e-3)  # cells past a face, which single precision can't mistake


class Rays(NamedTuple):
    """The distance t along each runs from 0 to `length`."""

    origin: Points
    direction: Points
    length: Floats
    pixel: Floats  # the width of one, there

    def at(self, ray: Indices, t: Floats) -> Points:
        """`t` may have more axes, in front."""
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

    def select(self, index: Any) -> "Spans":
        chosen = np.flatnonzero(index) if index.dtype == bool else index
        return Spans(*(part.take(chosen, -1) for part in self))

    def lines(self, rays: Rays) -> Segments:
        return rays.at(self.ray, self.t).swapaxes(0, 1)


class Roots(NamedTuple):
    ray: Indices
    t: Floats
    is_wall: Mask


NO_SPANS = Spans(np.empty(0, np.intp), *np.empty((3, 2, 0)))
NO_ROOTS = Roots(np.empty(0, np.intp), np.empty(0), np.empty(0, bool))


def joined(many: Sequence[Any]) -> Any:
    """Spans, or roots."""
    return type(many[0])(*(np.concatenate(part, -1) for part in zip(*many, strict=True)))


def clear_ahead(leaves: Leaves, rays: Rays, radius: Floats) -> Floats:
    """How far all rays within `radius` of each one are clear of leaves; inf if they always are."""
    t, active = np.zeros(len(radius)), np.flatnonzero(rays.length > 0)
    t[rays.length <= 0] = np.inf
    while len(active):
        cell = (rays.at(active, t[active]) - ORIGIN).clip(0, leaves.side - 1).astype(np.intp)
        gap = -leaves.grid.take((cell[0] * leaves.side + cell[1]) * leaves.side + cell[2])
        room = gap - 1 - radius[active]
        active, room = active[room > 0.2], room[room > 0.2]
        t[active] += room
        t[active[t[active] > rays.length[active]]] = np.inf
        active = active[t[active] < np.inf]
    return t


def next_spans(sheet: Sheet, rays: Rays, active: Indices, t: Floats, most: int) -> Spans:
    """Up to `most` for each active ray. This moves `t` on to the end of the last."""
    ray, rank, start, end, leaf = _walk(sheet.leaves, rays, active, t, most)
    # A span that starts where the one before it ended shares that value of f.
    number = np.zeros(len(active) * most + 1, np.int32)
    place = ray * most + rank
    number[place + 1] = np.arange(len(ray))
    before = number.take(place)
    fresh = np.flatnonzero((rank == 0) | (end.take(before) != start))
    ray = active.take(ray)
    values = sheet.f.values(rays.at(np.r_[ray, ray[fresh]], np.r_[end, start[fresh]]))
    at_start = values.take(before)
    at_start[fresh] = values[len(ray) :]
    middle = spread = 0.0
    for heading, mean, half in zip(rays.direction, *sheet.leaves.slopes, strict=True):
        heading = heading.take(ray)
        middle, spread = middle + mean[leaf] * heading, spread + half[leaf] * np.abs(heading)
    ends, slope = np.array([start, end], float), np.array([middle - spread, middle + spread])
    return Spans(ray, ends, np.array([at_start, values[: len(ray)]]), slope)


def _walk(leaves: Leaves, rays: Rays, active: Indices, t: Floats, most: int) -> list[Any]:
    """For each span: which active ray it is of, its rank there, its two ends, and its leaf."""
    state = np.empty((10, len(active)), np.float32)
    state[:3], state[3:6] = rays.origin.take(active, 1) - ORIGIN, rays.direction.take(active, 1)
    state[3:6][np.abs(state[3:6]) < 1e-12] = 1e-12
    state[6], state[7], state[8], state[9] = (
        rays.length[active],
        t[active],
        0,
        np.arange(len(active)),
    )
    side, steps = np.float32(leaves.side), []
    while state.shape[1]:
        origin, direction, (far, now, count, ray) = state[:3], state[3:6], state[6:]
        past = now + NUDGE
        cell = np.floor(origin + past * direction)
        place = ((cell[0] * side + cell[1]) * side + cell[2]).astype(np.intp)
        leaf = leaves.grid.take(place, mode="clip")
        # All the cells nearer than the nearest leaf are empty, so a whole cube of them is crossed.
        half = np.maximum(-leaf, 1).astype(np.float32) - 0.5
        cell += np.copysign(half, direction) + (0.5 - origin)
        then = np.minimum(np.maximum((cell / direction).min(axis=0), past), far)
        going = (count < most) & (now < far)
        is_open = (leaf >= 0) & going
        chosen = np.flatnonzero(is_open)
        steps.append([x.take(chosen) for x in (ray, count, now, then, leaf)])
        count += is_open
        now[:] = np.where(going, then, now)
        going &= (count < most) & (then < far)
        if np.count_nonzero(going) <= 0.75 * len(going):  # idling costs less than sorting out
            t[active[ray.astype(np.intp)]] = now
            state = state.take(np.flatnonzero(going), axis=1)
    ray, rank, *rest, leaf = map(np.concatenate, zip(*steps, strict=True))
    return [ray.astype(np.intp), rank.astype(np.intp), *rest, leaf.astype(np.intp)]
