"""The points that stand out in a scene: where its curves turn, and where they meet others."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import combinations, product, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._field.estimates import function_of
from .._field.function import Function
from .._field.view import View
from .._graph.node import COORDINATES, UNDEFINED, ZERO, X, apply
from .._graph.relations import Equation
from .._search.segments import joined
from .._solve.attempt import Attempt
from .._util.arguments import describe
from .._util.arrays import quietly
from .._util.numerals import point_label
from .._util.types import Floats, Mask, Points, Segments
from .curves.branches import Branch, CurveFinder
from .curves.intersections import are_clear, distinct, meet
from .curves.turns import turns_of
from .scene import Scene2D

# In the order in which their labels get room.
MARKS = ("intersections", "maxima", "minima", "x_intercepts", "y_intercepts", "inflections")
MAX_CROSSED = 10  # curves; among more, pairs are searched only if `marks` names intersections

_Solution = tuple[Branch, Equation | None]  # a path has no equation, and nor has a region's edge


class KeyPoints(NamedTuple):
    """What `key_points` gives: arrays of shape (n, 2), each sorted by x and then y."""

    x_intercepts: NDArray[np.float64]
    y_intercepts: NDArray[np.float64]
    maxima: NDArray[np.float64]
    minima: NDArray[np.float64]
    inflections: NDArray[np.float64]


class PointFinder:
    """Finds the points of one scene, in data units, and keeps them."""

    def __init__(self, scene: Scene2D) -> None:
        self._view, self._attempt = scene.view, scene.finder.attempt
        self._has_solids = bool(scene.solids)
        pairs = zip_longest(scene.curves, scene.relation.equations)
        curves = [(each, equation) for curve, equation in pairs for each in curve.branches]
        curves += [(edge, None) for edge in (scene.area.branches if scene.area else [])]
        self._curves = [(self._exact(branch), equation) for branch, equation in curves]
        self.key_points, self._turns = cache(self._key_points), cache(self._find_turns)
        self.crossings = lru_cache(maxsize=MAX_CROSSED)(self._crossings)

    def _exact(self, branch: Branch) -> Branch:
        """A branch with f's own functions, in place of any interpolant that served to draw it."""

        def own(f: Function) -> Function:
            node = self._attempt.sampling.unchanged(f.node)
            return f if node is f.node else function_of(node, f.view)

        return replace(branch, f=branch.f and own(branch.f), path=list(map(own, branch.path)))

    @quietly()
    def _key_points(self, name: str) -> Floats:
        """The points of one field of `KeyPoints`."""
        if name.endswith("intercepts"):
            return _in_order(self._intercepts(int(name == "x_intercepts")), self._view)
        points, before = self._turns(2 if name == "inflections" else 1)
        is_kept = {"maxima": before > 0, "minima": before < 0}.get(name, before != 0)
        return _in_order(points[:, is_kept], self._view)

    @quietly()
    def _crossings(self, other: "PointFinder") -> tuple[Floats, bool]:
        """Where it meets another scene of the same view, and whether they share an arc or area."""
        points, arcs = _meetings(self._curves, other._curves, self._view)
        is_shared = bool(arcs.size or self._has_solids or other._has_solids)
        return _in_order(points, self._view), is_shared

    def _intercepts(self, axis: int) -> Points:
        """The points at which one coordinate is 0."""
        view = self._view
        (line,) = CurveFinder(view, 2, Attempt()).branches(COORDINATES[axis])
        found = [np.empty((2, 0))]
        for branch, equation in self._curves:
            if axis == 0 and equation and branch.path and branch.path[0].node is X:
                point = np.array([[0.0], branch.path[1].at_data(np.zeros((1, 1)))])
                found.append(point[:, _belong(equation, np.array(view.to_pixels(point)), view)])
            else:
                found.append(_meetings([(branch, equation)], [(line, None)], view)[0])
        points = np.hstack(found)
        points[axis] = 0
        if axis == 1 and points.size:  # a multiple root is placed far better by a derivative's sign
            turns = np.hstack([self._turns(order)[0] for order in (1, 2)])
            gaps = (
                np.array(view.to_pixels(points))[..., None]
                - np.array(view.to_pixels(turns))[:, None]
            )
            root, turn = np.nonzero((np.abs(gaps[0]) < 2) & (np.abs(gaps[1]) < 1e-10))
            points[0, root] = turns[0, turn]
        return points

    def _find_turns(self, order: int) -> tuple[Points, Floats]:
        found = [np.empty((3, 0))]
        for branch, equation in self._curves:
            rows = np.vstack(turns_of(branch, self._view, order))
            for aside in (-1e-4, 0, 1e-4) if equation else ():  # px, to leave out the curve's ends
                pixels = np.array(self._view.to_pixels(rows[:2])) + [[aside], [0.0]]
                rows = rows[:, _belong(equation, pixels, self._view)]
            found.append(rows)
        rows = np.hstack(found)
        return rows[:2], rows[2]


def checked_marks(marks: Any, count: int) -> list[str]:
    """The kinds of point that `marks=` asks for, on so many curves."""
    marks = [marks] if isinstance(marks, str) else marks
    names = list(marks) if np.iterable(marks) else MARKS[count > MAX_CROSSED :] if marks else ()
    if wrong := [name for name in names if name not in MARKS]:
        raise ValueError(f"marks may name {', '.join(MARKS)}, but got {describe(wrong[0])}")
    return [name for name in MARKS if name in names]


def marks_of(
    scenes: Sequence[Scene2D], names: Sequence[str], given: Sequence[Floats | None]
) -> list[tuple[Floats, str, int | None]]:
    """Each point to mark in some scenes of one view, its label, and its scene if it has just one.

    A scene may be of points that were `given`, and those come first.
    """
    view = scenes[0].view
    curves = {k: _finder_of(each) for k, each in enumerate(scenes) if given[k] is None}
    found: list[tuple[Floats, int | None]]
    found = [(_in_order(points.T, view), k) for k, points in enumerate(given) if points is not None]
    for name in names:
        if name == "intersections":
            found += [(a.crossings(b)[0], None) for a, b in combinations(curves.values(), 2)]
        else:
            found += [(finder.key_points(name), k) for k, finder in curves.items()]
    marks = [(point, owner) for points, owner in found for point in points]
    pixels = np.array(view.to_pixels(np.reshape([point for point, _ in marks], (-1, 2)).T))
    kept = ((marks[k], view.pitch(pixels[:, k])) for k in distinct(pixels, 0.1))
    return [(point, point_label(point, pitches), owner) for (point, owner), pitches in kept]


def _finder_of(scene: Scene2D) -> PointFinder:
    """A finder that is kept with its scene, so that a redraw finds nothing anew."""
    scene.point_finder = scene.point_finder or PointFinder(scene)
    return scene.point_finder


def _meetings(
    ours: list[_Solution], theirs: list[_Solution], view: View
) -> tuple[Points, Segments]:
    found = [_exact_meeting(a, b, view) for a, b in product(ours, theirs)]
    arcs = joined(arcs for _, arcs in found)
    data = np.hstack([np.empty((2, 0)), *(points for points, _ in found)])
    return data[:, are_clear(arcs, np.array(view.to_pixels(data)))], arcs


def _in_order(data: Points, view: View) -> Floats:
    """The different points that are in view, as rows, sorted by x and then y."""
    pixels = np.array(view.to_pixels(data))
    is_in_view = (np.abs(pixels.T / view.size - 0.5) <= 0.5 + 1e-9).all(axis=1)  # up to rounding
    data, pixels = data[:, is_in_view], pixels[:, is_in_view]
    kept = distinct(pixels, 1e-3)  # px; several pairs of branches may find one point
    # Points that stand one above the other may differ in x by rounding.
    kept = kept[np.argsort(data[0, kept])]
    column = np.cumsum(np.abs(np.diff(pixels[0, kept], prepend=np.nan)) > 1e-5)
    return data.T[kept[np.lexsort((data[1, kept], column))]] + 0.0  # which leaves no -0.0


def _exact_meeting(first: _Solution, second: _Solution, view: View) -> tuple[Points, Segments]:
    """The points where two branches meet, in data units, and the arcs they share, in pixels."""
    (a, a_equation), (b, b_equation) = first, second
    points, arcs = meet(a, b, view)
    for equation in filter(None, (a_equation, b_equation)):
        points = points[:, _belong(equation, points, view)]
    data = np.array(view.to_data(points))
    if not (a.f and b.f and data.size):
        return data, arcs
    # Newton's step in data units, since a point near 0 has more digits than its pixel has.
    f, (fx, fy) = Function(a.f.node, None).value_and_gradient(data)
    g, (gx, gy) = Function(b.f.node, None).value_and_gradient(data)
    step = np.array([f * gy - g * fy, g * fx - f * gx]) / (fx * gy - fy * gx)
    is_rounding = (np.abs(step / view.stacked_pitch(points, 1)) < 1e-8).all(axis=0)
    return np.where(is_rounding, data - step, data), arcs


def _belong(equation: Equation, points: Points, view: View) -> Mask:
    """Which points of a curve's closure are its own, rather than holes or open ends."""
    known = equation.value if equation.value.has_bounds else ZERO  # then only the guard can tell
    f = function_of(apply("where", equation.guard, known, UNDEFINED), view)
    if not (f.proves and points.size) or f.node.is_total:
        return np.ones(points.shape[1], bool)
    value = f.on_edges(points, 1e-7)
    # At a point of the curve, |f| is less than its change across a pixel.
    return ~np.isnan(value) & ~(np.abs(value) > 1e-3 + np.hypot(*f.value_and_gradient(points)[1]))
