"""What bounds on f and on its gradient prove about a cell or a segment."""

import math

import numpy as np

from .._field.boxes import Boxes
from .._field.function import Function
from .._field.view import View
from .._graph.intervals.core import Interval
from .._util.types import Floats, Mask, Points
from .cells import Cells, Lines, cells_at

FAINT = 300  # floats by which rounding may part a zero and a pole that cancel, in a hole
NARROW = 0.01  # of f's size in a leaf; in a tiny box, a discontinuity's bounds are wider

_BY_CHANCE = 1e-4  # that a box holds a number with so few digits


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
    if found.any():
        found[found] = is_attained(f, tiny.select(found), 2 * limit[found])
    if f.proves and found.any():
        found[found] = ~is_clear_of_zero(f, tiny.select(found))
    return found


def is_clear_of_zero(f: Function, boxes: Boxes) -> Mask:
    """Whether f is continuous in each box, and its gradient keeps it from 0 despite rounding."""
    value, change = f.gradient_bounds(boxes)
    return value.continuous & stays_clear(sure_values(f, _corners(boxes)), change)


def is_attained(f: Function, tiny: Boxes, limit: Floats) -> Mask:
    """Whether |f| is within a limit on the very jump or edge of its domain that a box may hold.

    A value that f only nears there, as x - floor(x) nears 1, is not. A black box can't say where
    its edge lies, so it is asked only if the box holds a round number.
    """
    corners, count = _corners(tiny), len(f.view.axes)
    if f.node.has_bounds:
        is_known = ~f.proven_bounds(tiny).continuous.ravel()
        value = f.on_edges(corners.mean(axis=1), np.ptp(corners, axis=1).max() / 2)
    else:
        ends = np.array(f.view.to_data(corners))
        middle, width = ends.mean(axis=1), np.ptp(ends, axis=1).max(axis=0)
        digits = 10.0 ** -np.ceil(np.log10(width / _BY_CHANCE))
        rounded = np.rint(middle * digits) / digits
        is_round = (np.abs(rounded - middle) <= width) & (np.ptp(ends, axis=1) > 0)
        is_known, value = is_round.any(axis=0), f.at_data(np.where(is_round, rounded, middle))
    return ~is_known | (np.abs(value - corners[count:, 0].sum(axis=0)) <= limit)  # less any level


def bounds_at(f: Function, points: Points) -> Interval:
    """Bounds on f at points, which allow for the rounding of each step and of the point itself."""
    count = len(f.view.axes)
    reach = np.zeros(points.shape)
    reach[:count] = 2 * float_spacing(f.view, points)
    return f.bounds(Lines(np.array([points - reach, points + reach])), rounded=True).select(0)


def float_spacing(view: View, points: Points) -> Points:
    """The least move of each coordinate, in the view's units, that changes it in the data."""
    of_data = np.spacing(np.abs(view.to_data(points))) / np.abs(view.stacked_pitch(points, 1))
    return np.maximum(of_data, np.spacing(float(max(view.size))))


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
    if found.any():
        near = cells_at(points[:, found], len(f.view.axes), 1e-7)  # px, well above rounding
        found[found] = is_attained(f, near, NARROW * scale[found])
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


def has_overflowed(f: Function, points: Points) -> Mask:
    """Whether a continuous f's values are lost: not finite, or 0 though bounds show otherwise."""
    values = f.values(points)
    is_lost, is_zero = ~np.isfinite(values), values == 0
    if is_zero.any():
        is_lost[is_zero] = sure_values(f, points[:, is_zero]) != 0
    return is_lost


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
