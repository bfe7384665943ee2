"""The box that holds a surface, and a camera that shows it."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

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
from .._space.surfaces.implicit import take_apart
from .._space.surfaces.models import Box, World, lipschitz_of, shape_of
from .._util.arguments import optional_limits
from .._util.arrays import length, quietly
from .._util.types import Floats, Points
from .survey import Given, Surveyor, as_limits, extent_of, hull, keeping

_CELLS = 31  # a side of one look, as in the coarsest octree of a picture
_SLICES = 16  # a side, of a box that may be far too wide
_EFFORT, _TIGHTENING = 0.1, 0.25  # of a picture's budget: for one look, and for all of that
_TRIAL = -1.0, 1.0  # f is first tried here, along an axis with no limits
_ENDLESS = 1e4  # a surface this many times wider than its distance from the origin has no end
_USUAL_HALF_SIDE = 3.0  # of an endless surface: in data units, or in radii of a tube
_MARGIN = 0.06  # of each side, so that the box doesn't clip what a look just missed
_THINNEST_TUBE = 1e-9  # a thinner one is a line, whose radius sets no scale
_ENOUGH_POINTS = 100  # fewer may miss the part that is farthest out


class Enclosure(NamedTuple):
    """The box that shows a surface, and a ball for the camera to keep in view."""

    box: Box
    centre: Floats
    radius: float  # of a ball about the centre that holds all there is to see

    def camera(self, size: tuple[int, int], **angles: float) -> Camera:
        """A camera that keeps the ball in view, however it is then turned."""
        fov = Camera.orbit().fov
        opening = math.atan(math.tan(math.radians(fov) / 2) * min(size[0] / size[1], 1))
        distance = self.radius / math.sin(opening)
        return Camera.orbit(distance=distance, target=self.centre, **angles)


def shared_enclosure(framings: Sequence[Enclosure], is_cube: bool = False) -> Enclosure:
    boxes = [framing.box for framing in framings]
    world = World.around(boxes, is_cube)

    radius = max(math.dist(framing.centre, world.centre) + framing.radius for framing in framings)
    radius = world.radius if is_cube else min(radius, world.radius)
    return Enclosure(tuple(hull(boxes)), world.centre, radius)


def suits_a_cube(aspect: str | None, given: Given, box: Box) -> bool:
    """Whether to stretch the box. A graph whose heights dwarf its base would be only a thread."""
    if aspect is not None:
        return aspect == "auto"
    *base, height = np.ptp(box, axis=1)
    return all(given[:2]) and not given[2] and height > 10 * max(base)


def frame_surface(
    formula: Formula, xlim: object, ylim: object, zlim: object, *, for_camera: bool = True
) -> Enclosure:
    """The given limits, with those that are None fitted to the surface.

    A shape knows its own box, so it is searched only `for_camera`, which needs a close radius.
    """
    given = [ends and (min(ends), max(ends)) for ends in optional_limits(xlim, ylim, zlim)]
    if all(given):
        return _enclosure(np.array(given))
    framer = _BoxFramer(formula, given)
    with quietly():
        return framer.frame(for_camera)


class _BoxFramer(Surveyor):
    """Frames one formula in space. An extent is shaped (3, 2), and is infinite where unknown."""

    logarithmic = False, False, False

    def __init__(self, formula: Formula, given: Given) -> None:
        self._given, self._trial = given, keeping(given, [_TRIAL] * 3)
        self.formula = formula.within(self._trial)

    def frame(self, for_camera: bool) -> Enclosure:
        fixed = np.array(keeping(self._given, [(-np.inf, np.inf)] * 3))
        extent = _filled_in(fixed, self._own_extent())
        is_known, is_path = np.isfinite(extent).all(), self.formula.is_parametric
        if is_path:
            extent = self._ended(extent, np.zeros(3))
        else:
            extent = self._tightened(extent) if is_known else self._searched(extent)
        box = _filled_in(fixed, _padded(extent))
        if is_path or is_known and not for_camera:
            return _enclosure(box)
        points = self.survey(as_limits(box), _CELLS).points
        report(Diagnostics(nothing_to_frame=not points.size), SURFACE)
        return _enclosure(box, points)

    def look(self, view: View) -> Points:
        """Points of the surface; or failing those, the cells in which it may well be."""
        search = partial(take_apart, self.formula, view)
        attempt, surfaces, equations = solve(search, effort=_EFFORT)
        curves = intersection_segments(equations, view, attempt).mean(axis=0)[:3]
        seen = [x for each in surfaces for x in (each.samples.points, each.leaves.undecided)]
        points = np.hstack([*seen, curves])
        if points.size or not surfaces:
            return points
        suspects = np.hstack([surface.leaves.cells.at(0.5) for surface in surfaces])
        return suspects if suspects.shape[1] < _CELLS**2 * 4 or attempt.budget.is_low else points

    def _own_extent(self) -> Floats:
        """The extent that a path or a shape gives with no search."""
        if self.formula.is_parametric:
            (path,) = drawing_of(self.formula, Chart(), 0).paths
            return np.array(keeping(self.extent_of_path(path)[0], [(0, 0)] * 3))
        shape = shape_of(self.formula)
        return np.array(shape.bounds if shape else [-np.inf, np.inf])

    def _tightened(self, extent: Floats) -> Floats:
        """A shape's box, which grows with each blend and turn, less what is proved to be empty."""
        node, budget = canonical(self.formula.parts[0]), Attempt(effort=_TIGHTENING).budget
        cells = Cells(np.indices([_SLICES] * 3, float).reshape(3, -1), 1.0)
        is_free = np.array([not ends for ends in self._given])

        def is_wide(some: Cells) -> bool:
            return bool(some.number and (np.ptp(some.corner[is_free], axis=1) >= _SLICES / 2).all())

        while node.has_bounds and np.ptp(extent, axis=1).all() and not budget.is_low:
            f = Function(node, View.upright(as_limits(extent), [_SLICES] * 3), budget)
            values = f.values(cells.centres())
            if is_wide(cells.select(values < 0)):
                break
            radius = math.hypot(*np.ptp(extent, axis=1)) / _SLICES / 2
            lipschitz = lipschitz_of(self.formula, tuple(f.view.window)) or math.inf
            near = cells.select(~(np.abs(values) > lipschitz * radius))
            near = near.select(f.bounds(near).holds_zero().ravel())
            if is_wide(near) or not near.number:
                break
            ends = f.view.to_data(extent_of(near.corner) + [0, 1])
            extent = np.where(is_free[:, None], ends, extent)
        return extent

    def _searched(self, known: Floats) -> Floats:
        """An extent, with infinite ends moved in to the surface, or to part of an endless one."""
        self.is_costly = is_costly(self.formula, self._trial)
        window = [ends if np.isfinite(ends).all() else None for ends in as_limits(known)]
        seen = self.survey_far_out(window, _CELLS + 16)
        if not seen.pixels.size:
            return self._ended(known, np.zeros(3))
        nearest, ends = seen.points[:, np.argmin(length(seen.points))], extent_of(seen.points)
        is_open = seen.open_ends & ~np.isfinite(known)
        if is_open.any():
            is_open |= np.abs(ends) > _ENDLESS * max(math.hypot(*nearest), 1)
            ends = np.where(is_open, [-np.inf, np.inf], ends)
            rough = self._ended(_filled_in(known, ends), nearest)
            spare = np.ptp(rough, axis=1, keepdims=True) * [-1, 1] * ~(is_open | np.isfinite(known))
            closer = self.survey(as_limits(rough + spare), _CELLS)
            seen = closer if closer.pixels.size else seen
        free = ~np.isfinite(known).all(axis=1) & ~is_open.any(axis=1)
        ends = np.where(is_open, [-np.inf, np.inf], self.fitted(seen, free))
        return self._ended(_filled_in(known, ends), nearest)

    def _ended(self, extent: Floats, nearest: Floats) -> Floats:
        """The extent, with ends along each axis on which it has none, near the point `nearest`."""
        halves = np.ptp(extent, axis=1) / 2
        known = np.isfinite(halves)
        if known.all():
            return extent if halves.any() else extent + [-1, 1]
        widest = halves[known].max(initial=0)
        if any(self._given):
            half = max((ends[1] - ends[0]) / 2 for ends in self._given if ends)
        elif known.sum() == 2 and widest > _THINNEST_TUBE:
            half = _USUAL_HALF_SIDE * widest
        else:
            reach = 2 * widest if known.any() else 1.5 * np.abs(nearest).max()
            half = max(_USUAL_HALF_SIDE, reach)
        middle = np.where(np.abs(nearest) < half, 0, nearest)
        low, high = _filled_in(extent, middle[:, None] + [-half, half]).T
        ends = np.transpose([np.minimum(low, high - half), np.maximum(high, low + half)])
        return np.where(known[:, None], extent, ends)


def _filled_in(extent: Floats, other: Floats) -> Floats:
    """An extent, with the other's ends in place of its infinite ones."""
    return np.where(np.isfinite(extent), extent, other)


def _padded(extent: Floats) -> Floats:
    sides = np.ptp(extent, axis=1)
    pad = _MARGIN * np.maximum(sides, sides.max() / 4)
    return extent + np.minimum(pad, np.where(sides > 0, 10 * sides, np.inf))[:, None] * [-1, 1]


def _enclosure(box: Floats, points: Points | None = None) -> Enclosure:
    centre = box[:, 0] / 2 + box[:, 1] / 2
    radius = math.hypot(*np.ptp(box, axis=1) / 2)
    if points is not None and points.shape[1] > _ENOUGH_POINTS:
        farthest = length(points - centre[:, None]).max()
        radius = float(np.clip(1.12 * farthest, radius / 2, radius))
    return Enclosure(tuple(as_limits(box)), centre, radius)
