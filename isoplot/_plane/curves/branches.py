"""The curve of an equation or of a path, limited to where its guard holds."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import numpy as np

from ..._field.function import Function
from ..._field.view import View
from ..._graph.node import COORDINATES, TRUE, Node, X, substitute
from ..._graph.relations import both
from ..._graph.rewrite.canonical import canonical
from ..._graph.rewrite.factors import Factor, factors_of
from ..._search.cells import Cells, cells_at
from ..._search.newton import projected
from ..._search.parametric.chords import find_chords
from ..._search.parametric.following import holds_along
from ..._search.segments import cropped, joined, kept_where
from ..._solve.attempt import Attempt
from ..._util.arrays import spread
from ..._util.types import Floats, Mask, Points, Segments
from .quadtree import EVERY_ZERO, LEAF, Focus, Quadtree
from .squares import CORNERS, is_mixed, outline

_ON_THE_EDGE = 1e-7  # px; two of Newton's steps bring a chord's point nearer the curve than this


@dataclass
class Branch:
    """The curve of one factor of an equation, or of one path."""

    segments: Segments
    f: Function | None = None  # the factor; a path has none
    path: list[Function] = field(default_factory=list)  # if so, the segments are in order of t
    solids: list[Cells] = field(default_factory=list)


@dataclass
class CurveFinder:
    """Finds curves in one view, or up to `margin` px outside it."""

    view: View
    margin: float
    attempt: Attempt
    _functions: dict[Hashable, Function] = field(default_factory=dict)

    def function(self, node: Node, levels: Floats | None = None) -> Function:
        """A node in the view. Away from the levels, or from 0, only its side of them is right."""
        ends = (0.0,) if levels is None else tuple(levels.tolist())
        if (node, ends) not in self._functions:
            # A search takes too few gradients to repay compiling them.
            options = {"exact": False} if node.has_bounds else {"method": "central"}
            f = self.attempt.function(node, self.view, levels=ends, **options)
            self._functions[node, ends] = f
        return self._functions[node, ends]

    def branches(self, value: Node, guard: Node = TRUE, focus: Focus = EVERY_ZERO) -> list[Branch]:
        found = []
        for factor in factors_of(value):
            if factor.graph:
                branch = self._graph(factor)
            else:
                branch = self._implicit(self.function(factor.value), None, focus)
            found.append(self.guarded(branch, both(guard, factor.guard)))
        return found

    def contours(self, value: Node, levels: Floats, guard: Node) -> Branch:
        """A value's curves at all levels, from one search. Their last coordinate is the level."""
        f = self.function(canonical(value), levels)
        return self.guarded(self._implicit(f, levels, EVERY_ZERO), guard)

    def guarded(self, branch: Branch, guard: Node) -> Branch:
        """The part of a branch on which a condition holds."""
        if guard is TRUE:
            return branch
        if branch.path:
            place = {x: f.node for x, f in zip(COORDINATES, branch.path, strict=False)}
            holds_at = holds_along(substitute([guard], place)[0], branch.path[0])
            return replace(branch, segments=kept_where(holds_at, branch.segments))
        condition = self.function(canonical(guard))

        def holds_on_curve(points: Points) -> Mask:
            points = projected(branch.f, points, LEAF / 4) if branch.f else points
            return condition.on_edges(points, _ON_THE_EDGE) > 0.5

        def holds(points: Points) -> Mask:
            return condition.values(points[:2]) > 0

        lines, solids = [kept_where(holds_on_curve, branch.segments)], []
        for cells in branch.solids:
            parts = max(round(cells.size), 1)
            for batch in cells.chunks(65_536 // parts**2):
                pixels = batch.split(parts)
                corners = holds(pixels.at(CORNERS))
                mixed = is_mixed(corners)
                lines.append(outline(holds, pixels.select(mixed), corners[:, mixed]))
                solids.append(pixels.select(holds(pixels.at(0.5))))
        return replace(branch, segments=joined(lines, branch.segments.shape[1]), solids=solids)

    def _implicit(self, f: Function, levels: Floats | None, focus: Focus) -> Branch:
        search = Quadtree(f, self.margin, focus)
        search.run(levels)
        search.project_arcs()
        search.diagnostics.piled_jumps = focus is EVERY_ZERO and search.may_lack_specks()
        self.attempt.diagnostics.add(search.diagnostics)
        solids = [cells for cells in search.solids if cells.number]
        segments = joined(search.lines, 2 if levels is None else 3)
        if solids and self.attempt.has_underflowed:
            self.attempt.diagnostics.underflows = True
            return Branch(segments[..., ~_border_on_underflow(f, segments)], f)
        return Branch(segments, f, solids=solids)

    def _graph(self, factor: Factor) -> Branch:
        """The branch of a graph, as a path whose t is the pixel along the other axis."""
        assert factor.graph
        axis, height = factor.graph
        (height,) = substitute([height], {COORDINATES[1 - axis]: X} if axis == 0 else {})
        view = self.view.along(1 - axis)
        components = [self.attempt.function(node, view) for node in (X, height)[:: 2 * axis - 1]]
        chords, diagnostics = find_chords(components, self.view, self.margin, graph=1 - axis)
        self.attempt.diagnostics.add(diagnostics)
        segments = cropped(chords, self.view.size, self.margin + 1)
        return Branch(segments, self.function(factor.value), components)


def _border_on_underflow(f: Function, segments: Segments) -> Mask:
    """Whether f is 0, or next to nothing, anywhere about a pixel from each segment's middle."""
    around = cells_at(segments.mean(axis=0), 2, 2.0).at(spread(6, 2)[..., None])
    return (np.abs(f.values(around)) < 1e-290).any(axis=0)
