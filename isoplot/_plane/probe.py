"""A deep search of leaves, or of their edges, for zeros that their corners don't show.

Each round cuts the boxes that are still open into 16, and drops those that bounds rule out.
All bounds here allow for rounding, so that noise is never taken for a change of sign.
"""

from typing import NamedTuple

import numpy as np

from .._field.function import Function
from .._graph.intervals.core import Interval, point
from .._types import Array
from .budget import Budget
from .certify import boxes_at, change_over, is_calm, is_unbounded, may_vanish, stays_clear
from .pieces import ranks

_SMALL = 2e-5  # of a leaf: a box this small, with narrow bounds that hold 0, counts as a zero
_NARROW = 0.01  # of the size of f at the leaf's corners
_MOST_OPEN = 4  # boxes for each edge or leaf
APPROACH = np.array([[27000.0], [900.0], [30.0]])  # distances from a break, in widths of its box
_CUT_COST = 100  # plain bounds that one cut is worth

_BETWEEN_NODES, _AT_NODE = (np.s_[:-1], np.s_[1:]), (np.s_[:], np.s_[:])


class Boxes(NamedTuple):
    """Boxes in data units. `low` and `high` are (2, n); an edge has no extent along one axis."""

    low: Array
    high: Array
    owner: Array

    def select(self, index: Array) -> "Boxes":
        return Boxes(*(part[..., index] for part in self))

    def intervals(self) -> list[Interval]:
        return [Interval(*ends) for ends in zip(self.low, self.high, strict=True)]


class Findings(NamedTuple):
    zeros: Array  # (2, n): a zero in each box, or NaN
    open: Array  # which of the others were not ruled out


def probe(
    f: Function, ends: Array, scale: Array, fan: tuple[int, int], rounds: int, budget: Budget
) -> Findings:
    """Search boxes, given by two opposite corners, cutting each by `fan` in every round."""
    boxes = Boxes(ends.min(axis=0), ends.max(axis=0), np.arange(len(scale)))
    zeros = np.full((2, len(scale)), np.nan)

    def record(found: Boxes) -> None:
        zeros[:, found.owner] = (found.low + found.high) / 2

    for turn in range(1, rounds + 1):
        if not len(boxes.owner):
            break
        budget.spend(f, _CUT_COST * len(boxes.owner))
        boxes, crossed = _cut(f, boxes, fan)
        record(boxes.select(crossed))
        if max(fan) ** -turn <= _SMALL:
            record(boxes.select(pins_a_zero(f, boxes.intervals(), scale[boxes.owner])))
        boxes = boxes.select(np.isnan(zeros[0, boxes.owner]))
    if 1 in fan and len(boxes.owner):
        record(boxes.select(_ends_at_zero(f, boxes)))
    return Findings(zeros, np.isin(np.arange(len(scale)), boxes.owner))


def pins_a_zero(f: Function, box: list[Interval], scale: Array) -> Array:
    """Whether, in a tiny box, f comes as close to 0 as can be told."""
    sides = f.bounds_by_side(box, rounded=True) if f.program.has_gaps else None
    bounds = sides or f.bounds(box, rounded=True)
    pinned = bounds.holds_zero() & (bounds.hi - bounds.lo <= _NARROW * scale)
    return pinned.any(axis=0) if sides else pinned


def tends_to_zero(values: Array) -> Array:
    """Whether three values, ever closer to a break in f, head for 0 or beyond.

    This is Aitken's extrapolation. It finds the curve down an asymptote, as of y = log(x),
    where no float is close enough to the break to show the change of sign.
    """
    far, middle, near = values * np.sign(values[2])
    ratio = (middle - near) / (far - middle)
    to_come = np.where(ratio < 1, (middle - near) * ratio / (1 - ratio), np.inf)
    return (far > middle) & (middle > near) & (to_come > 0.9 * near)


def _ends_at_zero(f: Function, boxes: Boxes) -> Array:
    centre, width = (boxes.low + boxes.high) / 2, boxes.high - boxes.low
    found = np.zeros(len(boxes.owner), bool)
    for side in (-1, 1):
        points = centre[:, None] + side * APPROACH * width[:, None]
        bounds = f.bounds([point(x) for x in points], rounded=True)
        clear = np.abs(bounds.lo[2] - bounds.lo[1]) > 100 * (bounds.hi - bounds.lo).max(axis=0)
        found |= tends_to_zero(bounds.lo) & clear & bounds.whole.all(axis=0)
    return found & ~f.bounds(boxes.intervals()).whole


def _cut(f: Function, boxes: Boxes, fan: tuple[int, int]) -> tuple[Boxes, Array]:
    """The most promising parts of the boxes, and which of those hold a change of sign."""
    x, y = (_nodes(*ends) for ends in zip(boxes.low, boxes.high, fan, strict=True))
    (left, right), (top, bottom) = (_BETWEEN_NODES if n > 1 else _AT_NODE for n in fan)
    box = [Interval(x[None, left], x[None, right]), Interval(y[top, None], y[bottom, None])]
    bounds = f.bounds(box, rounded=True)
    at_nodes = f.bounds([point(x[None]), point(y[:, None])], rounded=True)
    if (holed := is_unbounded(bounds).any(axis=(0, 1))).any():
        calm = is_calm(np.where(at_nodes.whole, at_nodes.lo, np.nan))
        bounds = bounds._replace(empty=bounds.empty | holed & calm)
    alive = may_vanish(f, box, bounds)
    sure = np.maximum(at_nodes.lo, 0) + np.minimum(at_nodes.hi, 0)
    sure[at_nodes.empty] = 0
    places = (top, left), (top, right), (bottom, right), (bottom, left)
    corners = np.array([sure[place][alive] for place in places])
    low, high = np.array([axis[:2] for axis in boxes_at(box, alive)]).swapaxes(0, 1)
    parts = Boxes(low, high, np.broadcast_to(boxes.owner, alive.shape)[alive])
    return _best(f, parts, corners, bounds.whole[alive])


def _nodes(low: Array, high: Array, parts: int) -> Array:
    if parts == 1:
        return low[None]
    nodes = low + (high - low) * (np.arange(parts + 1)[:, None] / parts)
    nodes[-1] = high
    return nodes


def _best(f: Function, parts: Boxes, corners: Array, whole: Array) -> tuple[Boxes, Array]:
    """A few parts of each box: those that change sign, then those that break, then the lowest."""
    crossed = whole & (corners.min(axis=0) < 0) & (corners.max(axis=0) > 0)
    kept = crossed | ~np.isin(parts.owner, parts.owner[crossed], kind="table")
    smooth = kept & whole & ~crossed
    if smooth.any():
        box = parts.select(smooth).intervals()
        gradient = f.bounds_with_gradient(box, rounded=True)[1]
        changes = map(change_over, gradient, (axis.hi - axis.lo for axis in box))
        kept[smooth] = ~stays_clear(corners[:, smooth], *changes)
    index = np.flatnonzero(kept)
    nearness = np.where(whole[index], np.abs(corners[:, index]).min(axis=0), -1)
    index = index[np.lexsort((nearness, parts.owner[index]))]
    index = index[ranks(np.bincount(parts.owner[index]))[1] < _MOST_OPEN]
    return parts.select(index), crossed[index]
