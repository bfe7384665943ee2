"""The box that holds a surface, and a camera that shows it."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from .._field.formula import Formula
from .._field.function import Function
from .._field.view import ORIGIN, View
from .._graph.relations import value_of
from .._graph.rewrite.canonical import canonical
from .._program.program import program
from .._search.cells import Cells
from .._search.diagnostics import Diagnostics
from .._solve.attempt import Attempt
from .._solve.driver import solve
from .._solve.report import SURFACE, report
from .._solve.sampling import is_costly
from .._space.camera import Camera
from .._space.surfaces.curves import intersection_segments
from .._space.surfaces.formulas import path_of
from .._space.surfaces.implicit import take_apart
from .._space.surfaces.models import Box, World, lipschitz_of, shape_of
from .._util.arguments import Limits, optional_limits
from .._util.arrays import length, quietly, uneven_shares
from .._util.types import Floats, Points
from .features import keeps_growing, without_tails
from .knots import knots_of
from .survey import Given, Survey, Surveyor, as_limits, extent_of, hull, keeping, span_of

_CELLS = 31  # a side of one look, as in the coarsest octree of a picture
_SLICES = 16  # a side, of a box that may be far too wide
_EFFORT, _TIGHTENING = 0.1, 0.25  # of a picture's budget: for one look, and for all of that
_TRIAL = -1.0, 1.0  # f is first tried here, along an axis with no limits
_ENDLESS = 1e4  # a surface this many times wider than its distance from the origin has no end
_USUAL_HALF_SIDE = 3.0  # of an endless surface: in data units, or in radii of a tube
_MARGIN = 0.06  # of each side, so that the box doesn't clip what a look just missed
_THINNEST_TUBE = 1e-9  # a thinner one is a line, whose radius sets no scale
_ENOUGH_POINTS = 100  # fewer may miss the part that is farthest out
_MOST_WAVES = 3  # across the box of a sheet that is endless along two axes
_MOST_SLENDER = 10  # a graph's height over its base, or the reverse, up to which it keeps its shape


class Enclosure(NamedTuple):
    """The box that shows a surface, and a ball for the camera to keep in view."""

    box: Box
    centre: Floats
    radius: float  # of a ball about the centre that holds all there is to see
    extent: Floats | None = None  # the box with no margins, or None if no surface was found
    is_bounded: bool = True  # whether the surface ends, or is ended by limits that were given
    is_graph: bool = False  # whether it is a height over the plane, to which z was fitted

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


def suits_a_cube(aspects: Sequence[str | None], framings: Sequence[Enclosure]) -> bool:
    """Whether to stretch the box. A tall graph would be only a thread, and a low one a plane."""
    if any(aspects):
        return "auto" in aspects
    *base, height = np.ptp(hull([framing.box for framing in framings]), axis=1)
    graphs = [framing.is_graph for framing in framings]
    is_tall, is_low = height > _MOST_SLENDER * max(base), _MOST_SLENDER * height < max(base)
    return is_tall and any(graphs) or is_low and all(graphs)


def frame_surface(formula: Formula, *limits: object, for_camera: bool = True) -> Enclosure:
    """The given xlim, ylim and zlim, with those that are None fitted to the surface.

    A shape knows its own box, so it is searched only `for_camera`, which needs a close radius.
    """
    given = [ends and (min(ends), max(ends)) for ends in optional_limits(*limits)]
    if (points := formula.points) is not None and points[0].size == 3 and np.isfinite(points).all():
        spare = _MARGIN * (np.abs(points).max() or 1)
        given = [*keeping(given, as_limits(extent_of(points.T) + [-spare, spare]))]
    if not (all(given) or shape_of(formula) or formula.is_parametric):
        given = [ends or knots for ends, knots in zip(given, knots_of(formula), strict=True)]
    if all(given):
        return _enclosure(np.array(given), np.array(given))
    with quietly():
        return _BoxFramer(formula, given).frame(for_camera)


def checked(framing: Enclosure) -> Enclosure:
    """The framing, after a warning if it has no surface in it."""
    report(Diagnostics(nothing_to_frame=framing.extent is None), SURFACE)
    return framing


class Framings:
    """A formula's framings, by the limits that each keeps. `given` are the formula's own."""

    def __init__(self, formula: Formula, given: Given, for_camera: bool) -> None:
        self.formula, self.given, self.for_camera = formula, given, for_camera
        self.found: dict[tuple[Limits | None, ...], Enclosure] = {}

    def within(self, limits: Given | None = None) -> Enclosure:
        if (key := tuple(limits or self.given)) not in self.found:
            self.found[key] = frame_surface(self.formula, *key, for_camera=self.for_camera)
        return self.found[key]


def shared_box(surfaces: Sequence[Framings], fixed: Given, data: Given) -> tuple[Given, bool]:
    """The box of some surfaces and of other `data`, and whether a surface had a say in its size.

    It holds the data and every bounded surface. No endless one widens the extent of the data.
    """
    has_extent = [bool(ends and ends[0] < ends[1]) for ends in data]
    own = [each.within() for each in surfaces if any(has_extent) and not all(fixed)]
    bounded = [each for each in own if each.is_bounded and each.extent is not None]
    held = _hull_of([data, *(each.box for each in bounded)])
    kept = [a or (b if c else None) for a, b, c in zip(fixed, held, has_extent, strict=True)]
    framings = with_surfaces([each.within(kept) for each in surfaces])
    box = _hull_of([held, *(_cut_if_steep(each, framings) for each in framings)])
    has_say = bool(bounded or surfaces and not any(has_extent))
    return [a or b for a, b in zip(kept, box, strict=True)], has_say


def with_surfaces(framings: list[Enclosure]) -> list[Enclosure]:
    """The framings in which a surface was found; or if there are none, all."""
    return [each for each in framings if each.extent is not None] or framings


def _hull_of(boxes: Sequence[Given]) -> Given:
    return list(map(span_of, zip(*boxes, strict=True)))


def _cut_if_steep(own: Enclosure, framings: Sequence[Enclosure]) -> Box:
    """A framing's box, cut down if it is of a steep graph that would flatten all the others."""
    others = [x.extent[2] for x in framings if x is not own and x.extent is not None]
    if not (own.is_graph and others and np.ptp(others)):
        return own.box
    reach = max(2 * np.ptp(others), np.ptp(own.box[:2], axis=1).max() / 2)
    low, high = np.clip(own.box[2], np.min(others) - reach, np.max(others) + reach)
    return (*own.box[:2], (low, high)) if low < high else own.box


class _BoxFramer(Surveyor):
    """Frames one formula in space. An extent is shaped (3, 2), and is infinite where unknown."""

    logarithmic = False, False, False

    def __init__(self, formula: Formula, given: Given) -> None:
        self._given, self._trial = given, keeping(given, [_TRIAL] * 3)
        self.formula, self._is_bounded = formula.within(self._trial), True

    def frame(self, for_camera: bool) -> Enclosure:
        fixed = np.array(keeping(self._given, [(-np.inf, np.inf)] * 3))
        extent = _filled_in(fixed, self._own_extent())
        is_known, is_path = np.isfinite(extent).all(), self.formula.is_parametric
        if is_path:
            extent = self._ended(extent, np.zeros(3))
        else:
            extent = self._tightened(extent) if is_known else self._searched(extent)
        may_be_graph = not (is_path or is_known or self._given[2])
        extent, is_graph = self._as_graph(extent) if may_be_graph else (extent, False)
        box = _filled_in(fixed, _padded(extent))
        if is_path or is_known and not for_camera:
            return _enclosure(box, extent)._replace(is_bounded=self._is_bounded)
        points = self.survey(as_limits(box), _CELLS).points
        framing = _enclosure(box, extent if points.size else None, points)
        return framing._replace(is_bounded=self._is_bounded, is_graph=is_graph)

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
            ranges, self._is_bounded = self.extent_of_path(path_of(self.formula))
            return np.array(keeping(ranges, [(0, 0)] * 3))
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

    def _as_graph(self, extent: Floats) -> tuple[Floats, bool]:
        """The extent, less any heights that run off to a pole; and whether it is a graph's."""
        seen = self.survey_far_out([*as_limits(extent[:2]), None], _CELLS)
        if not (heights := _heights(seen)).size or self.is_costly:
            return extent, heights.size > 0
        fences, ends = without_tails(heights), extent_of(seen.points)[2]
        if extent[2, 0] < np.median(heights) < extent[2, 1]:
            fences = fences.clip(*extent[2])
        is_cut = (fences != ends) & (fences != extent[2])
        poles = [is_cut[k] and self._has_pole(seen, 2 * k - 1) for k in (0, 1)]
        return np.vstack([extent[:2], np.where(poles, fences, extent[2])]), True

    def _has_pole(self, seen: Survey, way: int) -> bool:
        """Whether a graph's top, or for a `way` of -1 its bottom, recedes as we close in on it."""
        peaks: list[float] = []
        while seen.pixels.size and len(peaks) < 3:
            peak = seen.pixels[:, [np.argmax(way * seen.pixels[2])]]
            *base, _ = seen.view.to_data(np.clip(peak + [-1.5, 1.5], 0, _CELLS))
            peaks.append(seen.view.to_data(peak)[2].item())
            if abs(peaks[-1]) > _ENDLESS**3:
                return True
            seen = self.survey_far_out([*as_limits(np.array(base)), None], _CELLS)
        return len(peaks) == 3 and keeps_growing(*peaks)

    def _ended(self, extent: Floats, nearest: Floats) -> Floats:
        """The extent, with ends along each axis on which it has none, near the point `nearest`."""
        halves = np.ptp(extent, axis=1) / 2
        known = np.isfinite(halves)
        self._is_bounded &= bool(known.all())
        if known.all():
            return extent if halves.any() else extent + [-1, 1]
        widest = halves[known].max(initial=0)
        if any(self._given):
            half = max((ends[1] - ends[0]) / 2 for ends in self._given if ends)
        elif known.sum() == 2 and widest > _THINNEST_TUBE:
            half = _USUAL_HALF_SIDE * widest
        else:
            reach = 2 * widest if known.any() else 1.5 * np.abs(nearest).max()
            reach /= max(self._waves(nearest, reach * ~known) / _MOST_WAVES, 1) if widest else 1
            half = max(_USUAL_HALF_SIDE, reach)
        middle = np.where(np.abs(nearest) < half, 0, nearest)
        low, high = _filled_in(extent, middle[:, None] + [-half, half]).T
        ends = np.transpose([np.minimum(low, high - half), np.maximum(high, low + half)])
        return np.where(known[:, None], extent, ends)

    def _waves(self, centre: Floats, reach: Floats) -> float:
        """How often a traced f rises and falls along a line that reaches so far from a centre."""
        value = None if self.formula.is_union else value_of(self.formula.root)
        if value is None or not value.has_bounds:
            return 0
        line = centre[:, None] + np.outer(reach * [1, 0.37, 0.61], 2 * uneven_shares(20_000) - 1)
        ways = np.sign(np.diff(program(value).at(*line)[0]))
        return np.count_nonzero(np.abs(np.diff(ways)) == 2) / 2


def _filled_in(extent: Floats, other: Floats) -> Floats:
    """An extent, with the other's ends in place of its infinite ones."""
    return np.where(np.isfinite(extent), extent, other)


def _heights(seen: Survey) -> Floats:
    """The heights of a graph over an even grid, or none if what is seen is not a graph."""
    places = seen.pixels[:2] - ORIGIN[:2]
    is_upright = (np.abs(places - np.rint(places)) < 1e-9).all(axis=0)  # found along an edge in z
    counts = np.unique(np.rint(places[:, is_upright]), axis=1, return_counts=True)[1]
    is_graph = len(counts) > _CELLS**2 / 4 and np.mean(counts > 1) < 0.02
    return seen.points[2, is_upright & is_graph]


def _padded(extent: Floats) -> Floats:
    sides = np.ptp(extent, axis=1)
    return extent + _MARGIN * np.where(sides > 0, sides, sides.max() / 4)[:, None] * [-1, 1]


def _enclosure(box: Floats, extent: Floats | None, points: Points | None = None) -> Enclosure:
    centre = box[:, 0] / 2 + box[:, 1] / 2
    radius = math.hypot(*np.ptp(box, axis=1) / 2)
    if points is not None and points.shape[1] > _ENOUGH_POINTS:
        farthest = length(points - centre[:, None]).max()
        radius = float(np.clip(1.12 * farthest, radius / 2, radius))
    return Enclosure(tuple(as_limits(box)), centre, radius, extent)
