"""Everything that a formula puts in a window, and the warnings that go with it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from .._field.budget import Budget
from .._field.drawing import MOST_TURNS, Chart, Drawing, drawing_of, guard_of, in_the_plane
from .._field.formula import Formula
from .._field.function import Function
from .._field.view import View
from .._gradient.differences import distance_estimate
from .._graph.node import FALSE, UNDEFINED, Node, apply
from .._graph.relations import Equation, Relation, relation_of
from .._graph.rewrite.canonical import canonical
from .._graph.rewrite.logarithms import without_overflow
from .._search.cells import Cells
from .._search.parametric.following import TURNS, follow
from .._search.segments import cropped, joined, kept_where
from .._solve.sampling import MISSES_POLES, Sampling
from .._util.arrays import quietly
from .._util.errors import warn
from .._util.types import Floats, Mask, Points, Segments
from .curves.branches import Branch, Finder
from .curves.ends import Ends, find_ends, graphs_of
from .curves.intersections import meet
from .curves.polylines import polylines_of
from .regions.area import Area, EdgeUse, find_area
from .regions.partition import Partition
from .regions.winding import wound_area


@dataclass
class Locus:
    """The branches of one equation or path, and the value that is positive to its left."""

    branches: list[Branch]
    value: Node | None = None


@dataclass
class Scene:
    formula: Formula
    finder: Finder
    relation: Relation = field(default_factory=Relation)
    curves: list[Locus] = field(default_factory=list)
    area: Area | None = None
    bands: Partition | None = None
    doubt: float = 0.0  # of a sampled f, in 1/800 of the window
    is_sampled: bool = False  # by an interpolant, for f is costly
    misses_poles: bool = False

    @property
    def view(self) -> View:
        return self.finder.view

    @property
    def branches(self) -> list[Branch]:
        return [branch for curve in self.curves for branch in curve.branches]

    @cached_property
    def segments(self) -> Segments:
        return joined(branch.segments for branch in self.branches)

    @cached_property
    def ends(self) -> Ends:
        if self.is_sampled and any(map(graphs_of, self.relation.equations)):
            warn("f has few samples, so ends=True may miss ends; give Sampled more budget")
        return find_ends(self.relation, self.view, self.finder.budget)

    @property
    def outline(self) -> Segments:
        """The curves, and the region's edge."""
        return joined([self.segments, *([self.area.edge] if self.area else [])])

    @property
    def solids(self) -> list[Cells]:
        """The cells in which an equation holds throughout."""
        return [cells for branch in self.branches for cells in branch.solids]

    @property
    def is_empty(self) -> bool:
        return not (self.outline.size or self.solids or self.area and self.area.inside.any())

    def lines(self, low: Floats | float = 0.0, high: Floats | None = None) -> list[Points]:
        """Directed polylines within a box of pixels. Their columns are u, v and any t."""
        corner = np.zeros((2, 1)) + np.reshape(low, (-1, 1))
        size = np.subtract(self.view.size if high is None else high, low).tolist()

        def inside(segments: Segments) -> Segments:
            shift = np.pad(corner, ((0, segments.shape[1] - 2), (0, 0)))
            return cropped(segments - shift, size) + shift

        found = []
        for curve in self.curves:
            sign = self.finder.function(canonical(curve.value)) if curve.value else None
            found += polylines_of(
                [replace(b, segments=inside(b.segments)) for b in curve.branches], sign
            )
        if self.area:
            found += polylines_of([Branch(inside(self.area.edge))], self.area.partition.f)
        return found

    @property
    def trouble(self) -> str | None:
        """What may be wrong with the picture."""
        if undecided := self.finder.undecided:
            return (
                f"the work budget ran out with about {undecided:,} pixels undecided, so parts of "
                "the curve may be missing; zoom in, simplify f, or use refine=False for a fractal"
            )
        if self.misses_poles:
            return MISSES_POLES
        if self.finder.overflows:
            return (
                "a step of f overflows in part of the window, and nothing is drawn there; rewrite "
                "f with logarithms, such as lgamma for log(gamma), or choose a smaller window"
            )
        if self.finder.noisy:
            return (
                "rounding errors in f are larger than a pixel, so part of the curve may be "
                "misplaced; zoom out, or rewrite f so that large terms don't cancel"
            )
        if self.doubt > 1:
            return (
                f"the budget of values ran out, so the curve may be off by {self.doubt / 8:.2g}% "
                "of the window; zoom in, or give more with isoplot.Sampled(f, budget=...)"
            )
        if self.finder.is_cut_short:
            return (
                f"the curve neither repeats nor leaves the window, so only {TURNS} turns of it are "
                f"drawn, or {MOST_TURNS} if it isn't solved for r; give a range, such as "
                "0 <= t <= 50"
            )
        return None

    def warn_if_misleading(self) -> None:
        if trouble := self.trouble:
            warn(trouble)
        elif self.is_empty and not self.bands and (why := self._why_empty()):
            warn(f"the picture is empty because {why}")

    def _why_empty(self) -> str | None:
        if any(store.box.gives_truth for store in self.formula.stores):
            return (
                "f is a condition that can't be traced, and is false at every sample; for an "
                "equation a == b, return a - b, and for two at once, a complex number"
            )
        values = self.relation.values
        if len(values) != 1 or values[0].is_total:
            return None
        width, height = self.view.size
        grid = np.linspace(0, width, 97)[1:-1], np.linspace(0, height, 73)[1:-1, None]
        samples = self.finder.function(values[0]).values(grid)
        if np.isnan(samples).all():
            return "f is undefined everywhere in view; check the window against its domain"
        if self.relation.equations and (samples > 0).any() and (samples < 0).any():
            return "f changes sign in view only by jumping, at a pole, a step or a gap, not by 0"
        return None


@dataclass(frozen=True)
class Wanted:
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


def find_scene(formula: Formula, view: View, wanted: Wanted, is_tried: bool = False) -> Scene:
    """Search a window. Where a step of f overflows, try again with that step on logarithms.

    A trace is first compared with f in the window, unless the caller says that it `is_tried`.
    """
    with quietly():
        formula = formula if is_tried else formula.within(view.window)
        if wanted.levels:
            return _searched(partial(_find_levels, wanted), formula, view, wanted)
        reach = math.hypot(*(max(map(abs, ends)) for ends in view.window))
        drawing = drawing_of(formula, wanted.chart, reach)
        scene = _searched(partial(_find_drawing, drawing, wanted), formula, view, wanted)
        may_mend = scene.finder.overflows and not scene.finder.undecided
        if may_mend and (safer := _on_logarithms(drawing)) != drawing:
            return _searched(partial(_find_drawing, safer, wanted), formula, view, wanted)
        return scene


def _on_logarithms(drawing: Drawing) -> Drawing:
    paths = (
        path._replace(components=tuple(map(without_overflow, path.components)))
        for path in drawing.paths
    )
    return Drawing(drawing.relation.mapped(without_overflow), tuple(paths), drawing.is_cut_short)


def _searched(
    find: Callable[[Scene, Sampling], None], formula: Formula, view: View, wanted: Wanted
) -> Scene:
    """What a search can't afford is searched again, with an interpolant in its place."""
    unaffordable: list[Node] = []
    has_overflowed = False
    while True:
        budget = Budget(math.prod(view.size), wanted.effort / (2 if unaffordable else 1))
        scene = Scene(formula, Finder(view, wanted.margin, budget))
        with Sampling(budget, unaffordable).open() as sampling:
            find(scene, sampling)
        is_short = budget.steps < 0 or budget.is_low and scene.finder.undecided
        costly = sampling.unaffordable(is_hopeless=budget.steps < 0) if is_short else []
        if not (sampling.must_start_again or costly):
            scene.doubt, scene.is_sampled = sampling.doubt, sampling.has_stand_ins
            scene.misses_poles = sampling.misses_poles or has_overflowed
            return scene
        has_overflowed |= bool(costly and scene.finder.overflows)
        unaffordable = unaffordable or costly


def _find_drawing(drawing: Drawing, wanted: Wanted, scene: Scene, sampling: Sampling) -> None:
    finder = scene.finder
    finder.is_cut_short = drawing.is_cut_short
    sampling.prepare(drawing.relation, scene.view)
    scene.relation = drawing.relation.mapped(sampling.changed)
    scene.curves = [_of_equation(finder, equation) for equation in scene.relation.equations]
    if scene.relation.area is not FALSE:
        scene.area = find_area(finder, scene.relation.area, wanted.edge_use)
    if scene.formula.filled and drawing.paths:
        scene.area = wound_area(finder, scene.formula, wanted.chart, sampling)
        return
    for path in drawing.paths:
        strand = follow(path, scene.view, finder.margin, finder.budget, sampling)
        scene.curves.append(Locus([finder.of_strand(strand, sampling.changed(path.guard))]))


def _of_equation(finder: Finder, equation: Equation) -> Locus:
    if not equation.others:
        return Locus(finder.branches(equation.value, equation.guard), equation.value)
    first, second, *rest = equation.value, *equation.others
    ours, theirs = finder.branches(first), finder.branches(second)
    found = []
    for a in ours:
        for b in theirs:
            points, arcs = meet(a, b, finder.view)
            found.append(Branch(joined([arcs, np.array([points, points])]), a.f))
    # Where one equation holds over an area, the other's curve is wanted.
    for solid, value, others in ((ours, first, theirs), (theirs, second, ours)):
        if any(branch.solids for branch in solid):
            found += [finder.guarded(branch, apply("equal", value, 0.0)) for branch in others]
    for f in map(finder.function, rest):
        found = [_on_curve_of(f, branch) for branch in found]
    return Locus([finder.guarded(branch, equation.guard) for branch in found], first)


def _on_curve_of(f: Function, branch: Branch) -> Branch:
    def is_on_it(points: Points) -> Mask:
        return distance_estimate(*f.slopes(points[:2])) < 0.05

    return replace(branch, segments=kept_where(is_on_it, branch.segments))


def _find_levels(wanted: Wanted, scene: Scene, sampling: Sampling) -> None:
    formula, finder, levels = scene.formula, scene.finder, np.array(wanted.levels)
    (value,) = in_the_plane(formula, [formula.real_value("a contour")], wanted.chart)
    limit = relation_of(guard_of(formula, wanted.chart))
    sampling.prepare_levels(value, scene.view, levels)
    sampling.prepare(limit, scene.view)
    value, guard = sampling.changed(value), sampling.changed(limit.area)
    scene.relation = Relation((Equation(value, guard),))
    if wanted.bands:
        limited = canonical(apply("where", guard, value, UNDEFINED))
        scene.bands = Partition(finder.function(limited, levels), levels, closed=True)
        finder.undecided += scene.bands.undecided
    elif wanted.edges:
        scene.curves = [Locus([finder.contours(value, levels, guard)], value)]
