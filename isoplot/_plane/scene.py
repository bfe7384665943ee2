"""Everything that a formula puts in a window."""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from .._field.drawing import Chart, Drawing, drawing_of, drawing_of_levels
from .._field.formula import Formula
from .._field.function import Function
from .._field.view import View
from .._gradient.distance import distance_estimate
from .._graph.node import FALSE, UNDEFINED, Node, apply
from .._graph.relations import Equation, Relation
from .._graph.rewrite.canonical import canonical
from .._search.cells import Cells
from .._search.diagnostics import Diagnostics
from .._search.segments import cropped, joined, kept_where
from .._solve.attempt import Attempt
from .._solve.driver import solve
from .._util.arrays import quietly
from .._util.types import Mask, Points, Segments
from .curves.branches import Branch, CurveFinder
from .curves.ends import find_ends
from .curves.intersections import meet
from .curves.polylines import polylines_of
from .regions.area import Area, EdgeUse, find_area
from .regions.partition import Partition
from .regions.winding import wound_area


@dataclass
class SolutionSet:
    """The branches of one equation or path, and the value that is positive to its left."""

    branches: list[Branch]
    value: Node | None = None


@dataclass
class Scene2D:
    """The curves, the region or the bands that a search has found."""

    finder: CurveFinder
    relation: Relation = field(default_factory=Relation)
    curves: list[SolutionSet] = field(default_factory=list)
    area: Area | None = None
    bands: Partition | None = None
    is_sampled_condition: bool = False  # whether f is a black box that gives a truth value
    gives_integers: bool = False  # whether it is one that gives those
    point_finder: Any = None  # which keeps the points that have been marked

    @property
    def diagnostics(self) -> Diagnostics:
        return self.finder.attempt.diagnostics

    @property
    def view(self) -> View:
        return self.finder.view

    @cached_property
    def segments(self) -> Segments:
        return joined(branch.segments for curve in self.curves for branch in curve.branches)

    @cached_property
    def ends(self) -> tuple[Points, Mask]:
        return find_ends(self.relation, self.view, self.finder.attempt)

    @property
    def outline(self) -> Segments:
        """The curves, and the region's edge."""
        return joined([self.segments, *([self.area.edge] if self.area else [])])

    @property
    def solids(self) -> list[Cells]:
        """The cells in which an equation holds throughout."""
        return [cells for curve in self.curves for each in curve.branches for cells in each.solids]

    def lines(self, crop: Callable[[Segments], Segments] | None = None) -> list[Points]:
        """Directed polylines of u, v and any t, within the window or as `crop` cuts them."""
        crop, found = crop or partial(cropped, size=self.view.size), []
        for curve in self.curves:
            sign = self.finder.function(canonical(curve.value)) if curve.value else None
            branches = [replace(each, segments=crop(each.segments)) for each in curve.branches]
            found += polylines_of(branches, sign, self.diagnostics)
        if self.area:
            edge = Branch(crop(self.area.edge))
            found += polylines_of([edge], self.area.partition.f, self.diagnostics)
        return found

    def diagnosed(self) -> Diagnostics:
        """The diagnostics, with any hidden reason why the scene is empty, which takes values."""
        found, values = copy(self.diagnostics), self.relation.values
        found.solid_class = self.gives_integers and bool(self.solids)
        if self.bands or self.outline.size or self.solids or self.area and self.area.inside.any():
            return found
        found.false_at_samples = self.is_sampled_condition
        if len(values) == 1 and not (values[0].is_total or found.false_at_samples):
            width, height = self.view.size
            grid = np.linspace(0, width, 97)[1:-1], np.linspace(0, height, 73)[1:-1, None]
            samples = self.finder.function(values[0]).values(grid)
            found.undefined = bool(np.isnan(samples).all())
            has_both_signs = (samples > 0).any() and (samples < 0).any()
            found.only_jumps = bool(self.relation.equations and has_both_signs)
        return found


@dataclass(frozen=True)
class SceneOptions:
    """What is wanted of a formula, beside its curve."""

    margin: float = 0.0  # px around the window, from where a stroke could reach in
    effort: float = 1.0
    chart: Chart = Chart()
    levels: tuple[float, ...] = ()  # if given, the curves at these values
    bands: bool = False  # or rather, the bands between them
    cracks: bool = False  # the lines that a region leaves out
    is_fill: bool = False  # whether a region's edge serves only to soften its fill
    edges: bool = True  # a region's edge, or the levels' curves

    @property
    def edge_use(self) -> EdgeUse:
        if not self.edges:
            return "none"
        return "cracks" if self.cracks else "soften" if self.is_fill else "draw"


@quietly()
def find_scene(formula: Formula, view: View, options: SceneOptions) -> Scene2D:
    """Search a window, in which f is first tried at a few points."""
    formula = formula.within(view.window)
    scene = scene_of(formula, view, options)
    scene.is_sampled_condition = any(store.box.gives_truth for store in formula.stores)
    scene.gives_integers = any(store.box.gives_integers for store in formula.stores)
    return scene


def scene_of(formula: Formula, view: View, options: SceneOptions) -> Scene2D:
    """Search a window, taking f as it is."""
    if options.levels:
        search = partial(_find_levels, drawing_of_levels(formula, options.chart), view, options)
    else:
        reach = math.hypot(*np.abs(view.window).max(axis=1))
        search = partial(_find_zeros, drawing_of(formula, options.chart, reach), view, options)
    return solve(search, math.prod(view.size), options.effort)


def _find_zeros(drawing: Drawing, view: View, options: SceneOptions, attempt: Attempt) -> Scene2D:
    attempt.diagnostics.cut_short = drawing.is_cut_short
    finder = CurveFinder(view, options.margin, attempt)
    scene = Scene2D(finder, attempt.relation(drawing.relation, view))
    scene.curves = [_of_equation(finder, equation) for equation in scene.relation.equations]
    if drawing.outline:
        scene.area = wound_area(finder, drawing.outline, scene.relation.area)
        return scene
    if scene.relation.area is not FALSE:
        scene.area = find_area(finder, scene.relation.area, options.edge_use)
    for path in drawing.paths:
        found = attempt.follow(path, view, options.margin)
        scene.curves.append(SolutionSet([Branch(found.segments, None, found.components)]))
    return scene


def _find_levels(drawing: Drawing, view: View, options: SceneOptions, attempt: Attempt) -> Scene2D:
    ((value, guard, _),), levels = drawing.relation.equations, np.array(options.levels)
    value = attempt.value_at_levels(value, view, levels)
    guard = attempt.relation(Relation(area=guard), view).area
    finder = CurveFinder(view, options.margin, attempt)
    scene = Scene2D(finder, Relation((Equation(value, guard),)))
    if options.bands:
        limited = canonical(apply("where", guard, value, UNDEFINED))
        scene.bands = Partition(finder.function(limited, levels), levels, closed=True)
        attempt.diagnostics.add(scene.bands.diagnostics)
    elif options.edges:
        scene.curves = [SolutionSet([finder.contours(value, levels, guard)], value)]
    return scene


def _of_equation(finder: CurveFinder, equation: Equation) -> SolutionSet:
    if not equation.others:
        return SolutionSet(finder.branches(equation.value, equation.guard), equation.value)
    first, second, *rest = equation.value, *equation.others
    ours, theirs = finder.branches(first), finder.branches(second)
    found = []
    for a, b in product(ours, theirs):
        points, arcs = meet(a, b, finder.view)
        found.append(Branch(joined([arcs, np.array([points, points])]), a.f))
    # Where one equation holds over an area, the other's curve is wanted.
    for solid, value, others in ((ours, first, theirs), (theirs, second, ours)):
        if any(branch.solids for branch in solid):
            found += [finder.guarded(branch, apply("equal", value, 0.0)) for branch in others]
    for f in map(finder.function, rest):
        holds = partial(_is_on_curve, f)
        found = [replace(each, segments=kept_where(holds, each.segments)) for each in found]
    return SolutionSet([finder.guarded(branch, equation.guard) for branch in found], first)


def _is_on_curve(f: Function, points: Points) -> Mask:
    return distance_estimate(*f.value_and_gradient(points[:2])) < 0.05
