"""Choosing a box that holds the surface, and a camera that shows it."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._field.drawing import Chart, drawing_of
from .._field.formula import Formula
from .._field.function import Function
from .._field.view import View
from .._graph.rewrite.canonical import canonical
from .._search.cells import Cells
from .._search.diagnostics import Diagnostics
from .._solve.attempt import Attempt
from .._solve.driver import solve
from .._solve.report import SURFACE, report
from .._solve.sampling import is_costly
from .._space.camera import Camera
from .._space.surfaces.curves import intersection_segments
from .._space.surfaces.models import Box, World, shape_of, steepness_of
from .._space.surfaces.parts import take_apart
from .._util.arguments import Limits, optional_limits
from .._util.arrays import length, quietly
from .._util.types import Array, Floats, Mask, Points
from .paths import extent_of_path
from .survey import Survey, far_out, fitted, survey, wide_view

_CELLS = 31
_SLICES = 16  # a side, of a box that may be far too wide
_EFFORT, _TIGHTENING = 0.1, 0.25  # of a picture's budget: for one look, and for all of that
_TRIAL = -1.0, 1.0
_ENDLESS = 1e4  # a surface this many times wider than its distance from the origin has no end
_USUAL_HALF_SIDE = 3.0
_MARGIN = 0.06
_THINNEST_TUBE = 1e-9
_ENOUGH_POINTS = 100


class Enclosure(NamedTuple):
    box: Box
    centre: Array
    radius: float  # of a ball about the centre that holds all there is to see

    def camera(self, size: tuple[int, int], **angles: float) -> Camera:
        """A camera that keeps the ball in view, however it is then turned."""
        fov = Camera.orbit().fov
        opening = math.atan(math.tan(math.radians(fov) / 2) * min(size[0] / size[1], 1))
        distance = self.radius / math.sin(opening)
        return Camera.orbit(distance=distance, target=self.centre, **angles)


def shared_framing(framings: Sequence[Enclosure], is_cube: bool = False) -> Enclosure:
    boxes = [framing.box for framing in framings]
    world = World.around(boxes, is_cube)
    box = tuple(
        zip(np.min(boxes, axis=(0, 2)).tolist(), np.max(boxes, axis=(0, 2)).tolist(), strict=True)
    )
    radius = max(math.dist(framing.centre, world.centre) + framing.radius for framing in framings)
    return Enclosure(box, world.centre, world.radius if is_cube else min(radius, world.radius))


def suits_a_cube(aspect: str | None, given: Sequence[Limits | None], box: Box) -> bool:
    """Whether to stretch the box. A graph whose heights dwarf its base would be only a thread."""
    if aspect is not None:
        return aspect == "auto"
    *base, height = np.ptp(box, axis=1)
    return all(given[:2]) and not given[2] and height > 10 * max(base)


def frame_surface(
    formula: Formula, xlim: Any, ylim: Any, zlim: Any, *, for_camera: bool = True
) -> Enclosure:
    """The given limits, with those that are None fitted to the surface.

    A shape knows its own box, so it is searched only `for_camera`, which needs a close radius.
    """
    given = [ends and _rising(ends) for ends in optional_limits(xlim, ylim, zlim)]
    if all(given):
        return _framing(np.array(given), None)
    formula, shape = formula.within([ends or _TRIAL for ends in given]), shape_of(formula)
    fence = np.array([ends or (-np.inf, np.inf) for ends in given])
    with quietly():
        own = (
            _extent_of_path(formula) if formula.is_parametric else shape.bounds if shape else fence
        )
        extent = np.where(np.isfinite(fence), fence, own)
        is_known = np.isfinite(extent).all()
        if formula.is_parametric:
            extent = _ended(extent, np.zeros(3), given)
        elif not is_known:
            extent = _searched(formula, extent, given)
        else:
            extent = _tightened(formula, extent, ~np.isfinite(fence[:, 0]))
        box = np.where(np.isfinite(fence), fence, _padded(extent))
        if formula.is_parametric or is_known and not for_camera:
            return _framing(box, None)
        points = _seen_in(formula, box).points
    if not points.size:
        report(Diagnostics(nothing_to_frame=True), SURFACE)
    return _framing(box, points)


def _padded(extent: Floats) -> Floats:
    sides = np.ptp(extent, axis=1)
    pad = _MARGIN * np.maximum(sides, sides.max() / 4)
    return extent + np.minimum(pad, np.where(sides > 0, 10 * sides, np.inf))[:, None] * [-1, 1]


def _tightened(formula: Formula, extent: Floats, is_free: Mask) -> Floats:
    """A shape's box grows with each blend and turn. This cuts off what is proved to be empty."""
    node, budget = canonical(formula.parts[0]), Attempt(effort=_TIGHTENING).budget
    cells = Cells(np.indices([_SLICES] * 3, float).reshape(3, -1), 1.0)

    def is_wide(some: Cells) -> bool:
        return bool(some.number and (np.ptp(some.corner[is_free], axis=1) >= _SLICES / 2).all())

    while node.has_bounds and np.ptp(extent, axis=1).all() and not budget.is_low:
        view = View.upright(box := tuple(map(tuple, extent)), [_SLICES] * 3)
        values = (f := Function(node, view, budget)).values(cells.centres())
        if is_wide(cells.select(values < 0)):
            break
        radius = math.hypot(*np.ptp(extent, axis=1)) / _SLICES / 2
        near = cells.select(~(np.abs(values) > (steepness_of(formula, box) or math.inf) * radius))
        near = near.select(f.bounds(near).holds_zero().ravel())
        if is_wide(near) or not near.number:
            break
        ends = np.transpose([near.corner.min(axis=1), near.corner.max(axis=1) + 1])
        extent = np.where(is_free[:, None], view.to_data(ends), extent)
    return extent


def _seen_in(formula: Formula, box: Floats) -> Survey:
    return survey(partial(_look, formula), wide_view(list(map(tuple, box)), [False] * 3, _CELLS))


def _look(formula: Formula, view: View) -> Points:
    """Points of the surface; or failing those, the cells in which it may well be."""
    attempt, surfaces, equations = solve(partial(take_apart, formula, view), effort=_EFFORT)
    curves = [
        each.mean(axis=0)[:3]
        for equation in equations
        for each in intersection_segments(equation, view, attempt)
    ]
    seen = [
        each for surface in surfaces for each in (surface.samples.points, surface.leaves.undecided)
    ]
    points = np.hstack([np.empty((3, 0)), *seen, *curves])
    suspects = np.hstack(
        [np.empty((3, 0)), *(surface.leaves.cells.at(0.5) for surface in surfaces)]
    )
    is_likely = suspects.shape[1] < _CELLS**2 * 4 or attempt.budget.is_low
    return suspects if is_likely and not points.size else points


def _searched(formula: Formula, known: Floats, given: Sequence[Limits | None]) -> Floats:
    """`known`, with its infinite ends moved in to the surface's, or to part of an endless one."""
    look, trial = partial(_look, formula), [ends or _TRIAL for ends in given]
    window = [tuple(ends) if np.isfinite(ends).all() else None for ends in known]
    view = wide_view(window, [False] * 3, _CELLS + 16, is_costly(formula, trial))
    seen = Survey(view, np.empty((3, 0)))
    with far_out(formula):
        seen = survey(look, view)
    if not seen.pixels.size:
        return _ended(known, np.zeros(3), given)
    points = seen.points
    nearest = points[:, np.argmin(length(points))]
    ends = np.transpose([points.min(axis=1), points.max(axis=1)])
    is_open = seen.open_ends & ~np.isfinite(known)
    if is_open.any():
        is_open |= np.abs(ends) > _ENDLESS * max(math.hypot(*nearest), 1)
        ends = np.where(is_open, [-np.inf, np.inf], ends)
        rough = _ended(np.where(np.isfinite(known), known, ends), nearest, given)
        spare = np.ptp(rough, axis=1, keepdims=True) * [-1, 1] * ~(is_open | np.isfinite(known))
        closer = _seen_in(formula, rough + spare)
        seen = closer if closer.pixels.size else seen
    free: Array = ~np.isfinite(known).all(axis=1) & ~is_open.any(axis=1)
    ends = np.where(is_open, [-np.inf, np.inf], fitted(look, seen, free, [False] * 3))
    return _ended(np.where(np.isfinite(known), known, ends), nearest, given)


def _extent_of_path(formula: Formula) -> Floats:
    (path,) = drawing_of(formula, Chart(), 0).paths
    return np.array([ends or (0, 0) for ends in extent_of_path(path, [False] * 3, False)[0]])


def _framing(box: Array, points: Array | None) -> Enclosure:
    centre = box[:, 0] / 2 + box[:, 1] / 2
    radius = math.hypot(*np.ptp(box, axis=1) / 2)
    if points is not None and points.shape[1] > _ENOUGH_POINTS:
        farthest = length(list(points - centre[:, None])).max()
        radius = float(np.clip(1.12 * farthest, radius / 2, radius))
    x, y, z = ((float(low), float(high)) for low, high in box)
    return Enclosure((x, y, z), centre, radius)


def _rising(ends: Limits) -> Limits:
    return min(ends), max(ends)


def _ended(extent: Array, nearest: Array, given: Sequence[Limits | None]) -> Array:
    """`extent` with ends along each axis on which it has none, near the point `nearest`."""
    halves = np.ptp(extent, axis=1) / 2
    known = np.isfinite(halves)
    if known.all():
        return extent if halves.any() else extent + [-1, 1]
    widest = halves[known].max(initial=0)
    if any(given):
        half = max((ends[1] - ends[0]) / 2 for ends in given if ends)
    elif known.sum() == 2 and widest > _THINNEST_TUBE:
        half = _USUAL_HALF_SIDE * widest
    else:
        half = max(_USUAL_HALF_SIDE, 2 * widest, 0 if known.any() else 1.5 * np.abs(nearest).max())
    middle = np.where(np.abs(nearest) < half, 0, nearest)
    low, high = np.where(np.isfinite(extent), extent, middle[:, None] + [-half, half]).T
    ends = np.transpose([np.minimum(low, high - half), np.maximum(high, low + half)])
    return np.where(known[:, None], extent, ends)
