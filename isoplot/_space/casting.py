"""Where rays meet a sheet. f is sampled only where a ray crosses a leaf of the octree.

Bounds on the slope in a leaf show that most such spans hold no root or just one. The others are
cut in four until they do, or are a pixel long; what is then left goes to the probe.
"""

from typing import NamedTuple

import numpy as np

from .._arrays import along
from .._field.gradients import distance_estimate, length, step_to_zero
from .._field.view import ORIGIN
from .._search.cells import Lines
from .._search.certify import largest_size
from .._search.probe import at_turns, probe
from .._search.roots import landed, shares_along
from .._types import Floats, Indices, Mask, Points, Segments
from .octree import Leaves
from .sheets import Sheet

_NUDGE = np.float32(2e-3)  # cells past a face, which single precision can't mistake
_GRAZE = 0.6  # px within which a ray sees a line or a point of zeros
_QUARTERS = np.array([[0.25], [0.5], [0.75]])


class Rays(NamedTuple):
    """In the units of a sheet's view. The distance t along each runs from 0 to `length`."""

    origin: Points
    direction: Points
    length: Floats
    pixel: Floats  # the width of one, there

    def at(self, ray: Indices, t: Floats) -> Points:
        return (
            self.origin.take(ray, 1)[(slice(None), *[None] * (t.ndim - 1))]
            + t * self.direction.take(ray, 1)[(slice(None), *[None] * (t.ndim - 1))]
        )


class Roots(NamedTuple):
    ray: Indices
    t: Floats
    is_wall: Mask


class _Spans(NamedTuple):
    ray: Indices
    t: Floats  # (2, n)
    value: Floats  # (2, n)
    slope: Floats  # (2, n): bounds on df/dt

    def select(self, index: Mask) -> "_Spans":
        chosen = np.flatnonzero(index)
        return _Spans(*(part.take(chosen, -1) for part in self))


def cast(sheet: Sheet, rays: Rays, every: bool = False) -> tuple[Roots, int]:
    """Each ray's first root, or `every` one; and how many rays the budget left undecided."""
    active, t = np.flatnonzero(rays.length > 0), np.zeros(len(rays.length), np.float32)
    found, reach = [Roots(active[:0], np.empty(0), np.empty(0, bool))], 3
    undecided = np.zeros(len(t), bool)
    while len(active):
        if sheet.f.budget.is_spent:
            undecided[active] = True
            break
        spans = _walk(sheet, rays, active, t, reach)
        found.append(_roots(sheet, rays, spans, every or sheet.guard is not None, undecided))
        is_done = np.zeros(len(t), bool)
        is_done[found[-1].ray] = not every
        active = active[~is_done[active] & (t[active] < rays.length[active] - _NUDGE)]
        reach = min(3 * reach, max(600_000 // max(len(active), 1), 3))
    roots = Roots(*map(np.concatenate, zip(*found, strict=True)))
    return (roots if every else _first(roots, len(t))), int(undecided.sum())


def clear_ahead(leaves: Leaves, rays: Rays, radius: Floats) -> Floats:
    """How far all rays within `radius` of each one are clear of leaves; inf if they always are."""
    t, active = np.zeros(len(radius)), np.flatnonzero(rays.length > 0)
    t[rays.length <= 0] = np.inf
    while len(active):
        cell = (rays.at(active, t[active]) - ORIGIN).clip(0, leaves.side - 1).astype(np.intp)
        room = (
            -leaves.grid.take(np.ravel_multi_index(tuple(cell), [leaves.side] * 3))
            - 1
            - radius[active]
        )
        active, room = active[room > 0.2], room[room > 0.2]
        t[active] += room
        t[active[t[active] > rays.length[active]]] = np.inf
        active = active[t[active] < np.inf]
    return t


def _first(roots: Roots, count: int) -> Roots:
    least = np.full(count, np.inf)
    np.minimum.at(least, roots.ray, roots.t)
    winner = np.full(count, -1)
    winner[roots.ray[roots.t == least[roots.ray]]] = np.flatnonzero(roots.t == least[roots.ray])
    return Roots(*(part[winner[winner >= 0]] for part in roots))


def _walk(sheet: Sheet, rays: Rays, active: Indices, t: Floats, reach: int) -> _Spans:
    """Each ray's next few spans in leaves. This moves `t` on to the end of the last."""
    leaves = sheet.leaves
    direction = rays.direction.take(active, 1).astype(np.float32)
    direction[np.abs(direction) < 1e-12] = 1e-12
    origin = (rays.origin.take(active, 1) - ORIGIN).astype(np.float32)
    state = np.vstack(
        [
            origin,
            direction,
            rays.length[active],
            t[active],
            np.zeros(len(active)),
            np.arange(len(active)),
        ],
        dtype=np.float32,
    )
    strides = np.float32([leaves.side**2, leaves.side, 1])
    steps = []
    while state.shape[1]:
        origin, direction, (far, now, count, ray) = state[:3], state[3:6], state[6:]
        cell = np.floor(origin + (now + _NUDGE) * direction)
        leaf = leaves.grid.take(
            (cell[0] * strides[0] + cell[1] * strides[1] + cell[2]).astype(np.intp), mode="clip"
        )
        # All the cells nearer than the nearest leaf are empty, so a whole cube of them is crossed.
        half = np.maximum(-leaf, 1).astype(np.float32) - 0.5
        exits = (cell + (0.5 - origin) + np.copysign(half, direction)) / direction
        then = np.minimum(
            np.maximum(np.minimum(np.minimum(exits[0], exits[1]), exits[2]), now + _NUDGE), far
        )
        is_open = np.flatnonzero(leaf >= 0)
        steps.append((ray[is_open], count[is_open], now[is_open], then[is_open], leaf[is_open]))
        count[is_open] += 1
        now[:] = then
        if not (going := (count < reach) & (then < far)).all():
            t[active[ray[~going].astype(np.intp)]] = then[~going]
            state = state.compress(going, axis=1)
    ray, rank, start, end, leaf = map(np.concatenate, zip(*steps, strict=True))
    ray, rank = ray.astype(np.intp), rank.astype(np.intp)
    # A span that starts where the one before it ended shares that value of f.
    number = np.zeros((len(active), reach), np.int32)
    number[ray, rank] = np.arange(len(ray))
    before = number[ray, rank - 1]
    fresh = np.flatnonzero((rank == 0) | (end[before] != start))
    ray = active[ray]
    values = sheet.f.values(rays.at(np.r_[ray, ray[fresh]], np.r_[end, start[fresh]]))
    at_start = values[before]
    at_start[fresh] = values[len(ray) :]
    change, direction = leaves.change.take(leaf, -1), rays.direction.take(ray, 1)
    middle, spread = (
        ((change[0] + change[1]) * direction).sum(axis=0),
        ((change[1] - change[0]) * np.abs(direction)).sum(axis=0),
    )
    slope = np.array([middle - spread, middle + spread]) / 2
    return _Spans(
        ray, np.array([start, end], float), np.array([at_start, values[: len(ray)]]), slope
    )


def _roots(sheet: Sheet, rays: Rays, spans: _Spans, every: bool, undecided: Mask) -> Roots:
    limit = np.full(len(rays.length), np.inf)  # no first root lies beyond this
    is_rough = ~np.isfinite(spans.slope[1] - spans.slope[0] + spans.value[0] + spans.value[1])
    rough, brackets, dips = spans.select(is_rough), [], []
    spans = spans.select(~is_rough) if is_rough.any() else spans
    while True:
        (a, b), (lo, hi), width = spans.value, spans.slope, spans.t[1] - spans.t[0]
        crossed = (a > 0) != (b > 0)
        if not every:
            np.minimum.at(limit, spans.ray[crossed], spans.t[1, crossed])
        # From each end, f takes this share of the span at least to reach 0.
        down, up = np.maximum(-lo, 0) * width, np.maximum(hi, 0) * width
        needed = np.where(a > 0, a / down + b / up, -a / up - b / down)
        is_open = (crossed | (needed <= 1) | (a == 0)) & (spans.t[0] < limit[spans.ray])
        is_short = (width < rays.pixel[spans.ray]) | sheet.f.budget.is_low
        is_single = (np.minimum(down, up) <= 1e-9 * np.maximum(down, up)) | is_short
        brackets.append(spans.select(is_open & crossed & is_single))
        dips.append(spans.select(is_open & ~crossed & is_short))
        if not (is_open := is_open & ~(crossed & is_single) & ~is_short).any():
            break
        spans = _quartered(sheet, rays, spans.select(is_open))

    def in_front(many: list[_Spans]) -> _Spans:
        joined = _Spans(*(np.concatenate(part, -1) for part in zip(*many, strict=True)))
        return joined.select(joined.t[0] < limit[joined.ray])

    found = [_bracketed(sheet, rays, in_front(brackets))]
    rough, dip = in_front([rough]), in_front(dips)
    if sheet.f.budget.is_low:
        undecided[rough.ray] = undecided[dip.ray] = True
        found.append(_bracketed(sheet, rays, rough.select(rough.value.prod(axis=0) < 0)))
    else:
        for part in range(0, len(rough.ray) + len(dip.ray), 20_000):
            found += _hard_roots(sheet, rays, rough, dip, part)
    return Roots(*map(np.concatenate, zip(*found, strict=True)))


def _quartered(sheet: Sheet, rays: Rays, spans: _Spans) -> _Spans:
    inner = along(spans.t, _QUARTERS)
    nodes = (
        np.vstack([ends[0], middle, ends[1]])
        for ends, middle in (
            (spans.t, inner),
            (spans.value, sheet.f.values(rays.at(spans.ray, inner))),
        )
    )
    t, value = (np.array([x[:-1].ravel(), x[1:].ravel()]) for x in nodes)
    return _Spans(np.tile(spans.ray, 4), t, value, np.tile(spans.slope, 4))


def _lines(rays: Rays, spans: _Spans) -> Segments:
    return rays.at(spans.ray, spans.t).swapaxes(0, 1)


def _bracketed(sheet: Sheet, rays: Rays, spans: _Spans) -> Roots:
    points, is_met, is_wall = sheet.crossings(_lines(rays, spans), *spans.value)
    t = ((points - rays.origin.take(spans.ray, 1)) * rays.direction.take(spans.ray, 1)).sum(axis=0)
    return Roots(spans.ray[is_met], t[is_met], is_wall[is_met])


def _hard_roots(sheet: Sheet, rays: Rays, rough: _Spans, dips: _Spans, first: int) -> list[Roots]:
    """Those in spans that break, or in which f may dip to 0 and come back."""
    f, spans = (
        sheet.f,
        _Spans(
            *(
                np.concatenate(part, -1)[..., first : first + 20_000]
                for part in zip(dips, rough, strict=True)
            )
        ),
    )
    lines, scale = _lines(rays, spans), largest_size(spans.value)
    shares = np.full((2, len(scale)), np.nan)
    is_dip = np.arange(first, first + len(scale)) < len(dips.ray)
    unknown = np.flatnonzero(
        f.bounds(Lines(lines), rounded=True).holds_zero()[0] | ~is_dip | (not f.proves)
    )
    if len(turning := unknown[is_dip[unknown]]):
        turn, crosses, touches = at_turns(f, lines[..., turning], scale[turning])
        touches |= _grazes(
            sheet, along(lines[..., turning], turn), rays.pixel[spans.ray[turning]], ~crosses
        )
        shares[:, turning] = np.where(crosses, [0 * turn, turn], np.where(touches, turn, np.nan))
        unknown = np.setdiff1d(unknown, turning[~np.isnan(turn) | (not f.proves)])
    shares[:, unknown] = probe(f, lines[..., unknown], scale[unknown], sheet.is_solid)[:2]
    met = np.flatnonzero(~np.isnan(shares[0]))
    t = along(spans.t[:, met], shares[:, met])
    narrowed = _Spans(
        spans.ray[met],
        t,
        f.values(shares_along(lines[..., met], *shares[:, met]).swapaxes(0, 1)),
        t,
    )
    crossed = np.sign(narrowed.value).prod(axis=0) < 0
    touching = narrowed.select(~crossed)
    t = touching.t.mean(axis=0)
    kept = sheet.allows(rays.at(touching.ray, t))
    # The probe has already told these roots from poles.
    crossing = narrowed.select(crossed)
    points, _, is_wall = sheet.crossings(_lines(rays, crossing), *crossing.value)
    depth = ((points - rays.origin[:, crossing.ray]) * rays.direction[:, crossing.ray]).sum(axis=0)
    allowed = sheet.allows(points)
    return [
        Roots(touching.ray[kept], t[kept], np.zeros(kept.sum(), bool)),
        Roots(crossing.ray[allowed], depth[allowed], (is_wall & sheet.is_solid)[allowed]),
    ]


def _grazes(sheet: Sheet, points: Points, pixel: Floats, wanted: Mask) -> Mask:
    """Whether a line or a point of zeros lies beside each point. A surface's own rim doesn't count."""
    f, grazes = sheet.f, np.zeros(len(pixel), bool)
    index = np.flatnonzero(wanted & np.isfinite(points[0]))
    if not len(index):
        return grazes
    value, gradient = f.slopes(points[:, index])
    beyond = f.values(
        points[:, None, index] + step_to_zero(value, gradient)[:, None] * [[1.05], [1.3], [2], [3]]
    )
    is_near = (distance_estimate(value, gradient) < _GRAZE * pixel[index]) & (
        beyond * value >= 0
    ).all(axis=0)
    if len(index := index[is_near]):
        there = landed(f, points[:, index], pixel[index], steps=16)
        has_vanished = np.abs(f.values(there)) < 1e-6 * np.abs(value[is_near])
        has_passed = f.values(there + 0.05 * (there - points[:, index])) * value[is_near] < 0
        grazes[index] = (
            has_vanished & ~has_passed & (length(there - points[:, index]) < _GRAZE * pixel[index])
        )
    return grazes
