"""What bounds on f and on its gradient prove about a cell or a segment."""

import math

import numpy as np

from .._field.boxes import Boxes
from .._field.function import Function
from .._graph.intervals.core import Interval
from .._util.types import Floats, Mask, Points
from .cells import Cells, cells_at

NARROW = 0.01  # of f's size in a leaf; in a tiny box, a discontinuity's bounds are wider


def may_vanish(f: Function, boxes: Boxes, bounds: Interval, rounded: bool = False) -> Mask:
    """Whether f can be 0 in each box, and not merely jump past it."""
    possible = bounds.holds_zero()
    discontinuous = np.flatnonzero(possible & ~bounds.continuous)
    if len(discontinuous) and f.sees_discontinuities:
        sides = f.side_bounds(boxes.select(discontinuous), rounded=rounded)
        possible[discontinuous] = sides.holds_zero().any(axis=0)
    return possible


def pins_a_zero(f: Function, tiny: Boxes, scale: Floats) -> Mask:
    """Whether, in a tiny box, f comes as close to 0 as can be told."""
    sides = f.side_bounds(tiny, rounded=True)
    limit = NARROW * scale
    if not f.node.has_bounds:  # a jump is no zero, however much larger f is elsewhere in the leaf
        corners = _corners(tiny)
        centre = corners.mean(axis=1, keepdims=True)
        limit = np.minimum(limit, largest_size(f.values(centre + 2048 * (corners - centre))) / 2)
    found = (sides.holds_zero() & (sides.hi - sides.lo <= limit)).any(axis=0)
    if f.proves and len(jumps := np.flatnonzero(found & (sides.lo != sides.lo[0]).any(axis=0))):
        found[jumps] = _least_seen(f, tiny.select(jumps)) <= 2 * limit[jumps]
    if f.proves and found.any():
        found[found] = ~is_clear_of_zero(f, tiny.select(found))
    return found


def is_clear_of_zero(f: Function, boxes: Boxes) -> Mask:
    """Whether f is continuous in each box, and its gradient keeps it from 0 despite rounding."""
    value, change = f.gradient_bounds(boxes)
    return value.continuous & stays_clear(sure_values(f, _corners(boxes)), change)


def _least_seen(f: Function, tiny: Boxes) -> Floats:
    """The least |f| at a box's corners and on its discontinuity, as loose bounds invent sides."""
    corners = _corners(tiny)
    on_jump = f.on_edges(corners.mean(axis=1), np.ptp(corners, axis=1).max() / 2)
    on_jump = on_jump - corners[len(f.view.axes) :, 0].sum(axis=0)  # any level
    return np.fmin.reduce(np.abs([*f.values(corners), on_jump]))


def _corners(boxes: Boxes) -> Points:
    """The boxes' corners, shaped (coordinates, corners, number)."""
    corners = np.array(np.broadcast_arrays(*boxes.lattice(1)))
    return corners.reshape(len(corners), math.prod(corners.shape[1:-1]), boxes.number)


def rounds_to_zero(f: Function, points: Points, scale: Floats) -> Mask:
    """Whether rounding hides f's sign at each point, and a closer look finds it small.

    This pins a zero where terms cancel, so that bounds are wide even on a tiny box.
    """
    if not f.node.has_bounds:
        return np.zeros(len(scale), bool)
    dots = cells_at(points, len(f.view.axes))
    found = f.proven_bounds(dots, rounded=True).holds_zero().ravel()
    if found.any():
        found[found] = np.abs(f.precise_values(points[:, found])) <= NARROW**2 * scale[found]
    return found


def stays_clear(corners: Floats, change: Interval) -> Mask:
    """Whether a continuous f keeps one sign in a box, by the mean value theorem.

    Either one corner is too far from 0 for the whole box, or each is for the part nearest to it.
    `corners` is shaped (2, ..., n), and `change` bounds f's change across the box along each axis.
    """
    sizes = corners.reshape(-1, corners.shape[-1])
    is_positive = sizes[0] > 0
    ways = np.maximum([-change.lo, change.hi], 0)
    either_way = np.where(is_positive, ways, ways[::-1])
    falls = either_way[:, 0]
    for axis in range(1, len(change.lo)):
        falls = (falls[:, None] + either_way[:, axis]).reshape(-1, len(is_positive))
    sizes = sizes * (2.0 * is_positive - 1)
    return (sizes > falls).any(axis=0) | (sizes + sizes > falls).all(axis=0)


def is_unbounded(bounds: Interval) -> Mask:
    """Whether each box may hold a pole, or a hole such as that of sin(x)/x."""
    return ~bounds.continuous & ~bounds.empty & np.isinf(bounds.hi - bounds.lo)


def is_mere_hole(f: Function, cells: Cells) -> Mask:
    """Whether f, though unbounded in each cell, is smooth there and well clear of 0.

    Bounds are infinite at a hole however small the box, so only samples can tell it from a pole,
    which would show in their fourth differences. A smooth f's are below 1e-6 of it over a pixel.
    """
    low, high, roughness = _survey(f, cells)
    size = np.maximum(low, -high)
    is_hole = (size > high - low) & (roughness < 2e-6 * size)
    is_hole[is_hole] = ~runs_past_zero(f, cells.select(is_hole), np.sign(low[is_hole]), np.inf)
    return is_hole


def is_resolved(f: Function, cells: Cells) -> Mask:
    """Whether samples across each cell show a smooth f, or one that is undefined all over."""
    low, high, roughness = _survey(f, cells)
    return ~(roughness > (high - low) / 2)


def _survey(f: Function, cells: Cells) -> tuple[Floats, Floats, Floats]:
    """f's least and greatest value, and its largest fourth difference, on 5 nodes a side."""
    values = f.values(cells.lattice(4))
    within = tuple(range(values.ndim - 1))
    fourths = [np.fmax.reduce(np.abs(np.diff(values, 4, axis)), axis=within) for axis in within]
    low, high = (join.reduce(values, axis=within) for join in (np.fmin, np.fmax))
    return low, high, np.maximum.reduce(fourths)


def runs_past_zero(f: Function, boxes: Boxes, sign: Floats, widest: float) -> Mask:
    """Whether a pole in each box takes f from that sign to the other infinity.

    Another term may be too large for any sample to show it, as exp(x) is in tan(y) - exp(x).
    """
    if not f.proves or not boxes.number:
        return np.zeros(boxes.number, bool)
    limits = f.pole_ends(boxes, widest)
    has_passed = np.where(sign > 0, limits.hi < -1e100, limits.lo > 1e100) & ~limits.empty
    return (sign != 0) & has_passed.any(axis=0)


def sure_values(f: Function, points: Points) -> Floats:
    """f, but 0 where rounding or overflow leaves its sign unknown."""
    if not f.proves:
        return f.values(points)
    dots = cells_at(points.reshape(len(points), -1), len(f.view.axes))
    lo, hi, _, empty = f.bounds(dots, rounded=True)
    return np.where(empty, np.nan, np.maximum(lo, 0) + np.minimum(hi, 0)).reshape(points.shape[1:])


def flatness(f: Function, points: Points) -> tuple[Mask, Mask]:
    """Whether f is 0 at each point, to within rounding; and whether its gradient is too.

    Both hold inside an area of solutions. The first alone holds where f only rounds to 0.
    """
    if not f.node.has_bounds:
        return (zero := f.values(points) == 0), zero
    dots = cells_at(points.reshape(len(points), -1), len(f.view.axes))
    value, change = f.gradient_bounds(dots, rounded=True)
    zero = value.holds_zero() & np.isfinite(value.hi - value.lo)
    flat = zero & change.holds_zero().all(axis=0)
    return zero.reshape(points.shape[1:]), flat.reshape(points.shape[1:])


def largest_size(values: Floats) -> Floats:
    """The size of f at some points of each box, beside which a value can be called small."""
    sizes = np.where(np.isfinite(values), np.abs(values), 0)
    return sizes.reshape(-1, values.shape[-1]).max(axis=0)
