"""The window that shows curves and regions, where the user gave none or only half of one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._field.drawing import Chart, Drawing, drawing_of, in_the_plane
from .._field.formula import Formula
from .._field.function import Function
from .._field.view import View
from .._gradient.autodiff import partials
from .._graph.node import COORDINATES, FALSE, Node
from .._graph.relations import Equation, Relation, is_inequality, terms_of
from .._graph.rewrite.factors import factors_of
from .._plane.curves.ends import graphs_of
from .._plane.curves.squares import CORNERS
from .._plane.scene import SceneOptions, scene_of
from .._program.arithmetic import Nodes
from .._search.newton import common_zeros
from .._search.segments import cropped, shortened
from .._solve.sampling import is_costly
from .._util.arguments import LARGEST, Limits
from .._util.arrays import quietly, unit
from .._util.types import Floats, Points
from .features import (
    USUAL_REACH,
    graph_of,
    span_of_features,
    switches_of,
    usual_limits,
    without_tails,
)
from .survey import Given, Survey, Surveyor, as_limits, extent_of, hull, keeping

_PIXELS = 128  # a side of one look, which need only be rough
_EFFORT = 0.02  # of a picture's budget, for one look
_MOST_STRETCH = 4  # the ratio of spans up to which equal aspect still fills the Axes
_MOST_LANDMARKS = 24  # a curve with more is taken to repeat without end
_NO_POINTS = np.empty((2, 0))


@dataclass(frozen=True, eq=False)
class Framing:
    """A tight window with no margins, for one formula."""

    framer: "Framer"
    window: list[Limits]
    is_bounded: bool  # whether all of the curve is inside
    core: Points  # its features, which a window should hold if it holds nothing else of it


def shared_window(framings: Sequence[Framing]) -> list[Limits]:
    """One window for several formulas. An endless curve adds only what it needs to be seen."""
    bounded = [each for each in framings if each.is_bounded]
    if not bounded:
        placed = [each for each in framings if each.core.shape[1] > 1 or each.core.any()]
        xlim = hull([each.window for each in placed or framings])[0]
        return hull([each.framer.across(xlim) or [xlim, each.window[1]] for each in framings])
    window = hull([each.window for each in bounded])
    for each in framings:
        if not each.is_bounded and not each.framer.is_seen(window):
            window = keeping(each.framer.given, _reaching(window, each))
    return window


def _reaching(window: list[Limits], framing: Framing) -> list[Limits]:
    """A wider window that shows a curve: its core if that is enough, or else its own window."""
    framer, corners = framing.framer, np.array(window)
    around = extent_of(np.hstack([corners, framing.core]))
    around += np.diff(around) / 4 * [-1, 1] * (around != corners)
    wider = as_limits(around)
    if not any(framer.logarithmic) and framer.is_seen(wider):
        return wider
    return hull([window, framing.window]) if framer.is_seen(framing.window) else window


def suits_equal_aspect(framings: Sequence[Framing], window: Sequence[Limits]) -> bool:
    has_shape = not all(each.framer.is_graph for each in framings)
    return has_shape and not any(framings[0].framer.logarithmic) and are_comparable(*window)


def are_comparable(xlim: Limits, ylim: Limits) -> bool:
    return 1 / _MOST_STRETCH <= abs((xlim[1] - xlim[0]) / (ylim[1] - ylim[0])) <= _MOST_STRETCH


class Framer(Surveyor):
    """Frames one formula, or with `level` that contour of it. Given limits are kept."""

    def __init__(
        self,
        formula: Formula,
        given: Given = (None, None),
        logarithmic: Sequence[bool] = (False, False),
        chart: Chart | None = None,
        level: float | None = None,
    ) -> None:
        self.given, self.logarithmic = list(given), logarithmic
        trial = keeping(given, [(0.1, 10.0) if log else (-5.0, 5.0) for log in logarithmic])
        self.formula, self._level = formula.within(trial), level
        levels = () if level is None else (level,)
        self._options = SceneOptions(effort=_EFFORT, chart=chart or Chart(), levels=levels)
        self._drawing = Drawing(Relation())
        if level is None:
            self._drawing = drawing_of(self.formula, self._options.chart, USUAL_REACH)
        self.is_costly = is_costly(self.formula, trial)
        self._graph = self._as_graph()

    @property
    def is_graph(self) -> bool:
        return self._graph is not None and not self.formula.filled

    @quietly()
    def frame(self) -> Framing:
        if self._drawing.paths:
            return self._of_paths()
        if self._graph is not None and (self.given[0] or not self.given[1]):
            return self._of_graph(self._graph)
        return self._of_relation()

    @quietly()
    def across(self, xlim: Limits) -> list[Limits] | None:
        """The window that shows a graph over `xlim`, or None for any other curve."""
        return None if self._graph is None else [xlim, self._heights(self._graph, xlim)[0]]

    def is_seen(self, window: Sequence[Limits]) -> bool:
        return self.survey(window, _PIXELS).pixels.size > 0

    def look(self, view: View) -> Points:
        scene = scene_of(self.formula, view, self._options)
        corners = [cells.at(CORNERS)[:2].reshape(2, -1).clip(0, _PIXELS) for cells in scene.solids]
        inside = np.array(np.nonzero(scene.area.inside.T)) + 0.5 if scene.area else _NO_POINTS
        # A chord may cross the whole view, with neither of its ends in it.
        outline = shortened(cropped(scene.outline, view.size), 2).clip(0, _PIXELS)
        return np.hstack([*outline, *corners, inside])

    def _as_graph(self) -> Node | None:
        """The g of y = g(x), undefined where it isn't drawn; or of y < g(x), whose edge it is."""
        relation = self._drawing.relation
        terms = terms_of(relation.area)
        edges = [Equation(term.args[0]) for term in terms if is_inequality(term)]
        equations = relation.equations or edges
        if len(equations) != 1 or len(terms) > (not relation.equations):
            return None
        graphs = graphs_of(equations[0])
        return graphs[0] if len(graphs) == len(factors_of(equations[0].value)) == 1 else None

    def _heights(self, graph: Node, xlim: Limits) -> tuple[Limits, bool]:
        """The ylim for a graph over some x, and whether that is known to hold all of it."""
        if self.given[1]:
            return self.given[1], False
        limits, is_bounded = self.range_over(graph, xlim, self.logarithmic)
        return _roomy(limits, self.logarithmic[1]), is_bounded

    def _of_graph(self, graph: Node) -> Framing:
        is_log, decades = self.logarithmic[0], 30 if graph.has_bounds else 9
        xlim, features, is_entire = self.given[0] or usual_limits(is_log), np.empty(0), False
        if not self.given[0] and not self.is_costly:
            with self.far_out():
                xlim, features, is_entire = span_of_features(graph, decades, is_log)
        ylim, is_bounded = self._heights(graph, xlim)
        core = np.array([features, graph_of(graph)(features)])
        core = core[:, (core[1] >= min(ylim)) & (core[1] <= max(ylim))]
        is_bounded &= is_entire and self._drawing.relation.area is FALSE
        return Framing(self, [xlim, ylim], is_bounded, core)

    def _of_paths(self) -> Framing:
        windows, is_bounded = [], not self._drawing.relation.equations
        for path in self._drawing.paths:
            ranges, is_all = self.extent_of_path(path)
            windows.append(list(map(_roomy, ranges, self.logarithmic)))
            is_bounded &= is_all
        return Framing(self, keeping(self.given, hull(windows)), is_bounded, _NO_POINTS)

    def _of_relation(self) -> Framing:
        free, usual = np.array([not ends for ends in self.given]), self._part_of_endless(_NO_POINTS)
        with self.far_out():
            if free.all() and self._repeats() and self.is_seen(usual):
                return Framing(self, usual, False, _NO_POINTS)
        seen = self.survey_far_out(self.given, _PIXELS)
        if seen.pixels.size and not seen.open_ends[free].any():
            return self._of_bounded(self.fitted(seen, free))
        landmarks = self._landmarks(seen)
        window = _holding(self._part_of_endless(seen.points), landmarks, len(self._values) == 1)
        nearest = seen.points[:, np.argsort(np.abs(seen.points).max(axis=0))[:1]]
        return Framing(self, window, False, landmarks if landmarks.size else nearest)

    def _of_bounded(self, ends: Floats) -> Framing:
        spare = np.ptp(ends, axis=1).max() / 2 or max(1.0, 1e-3 * np.abs(ends).max())
        axes = zip(as_limits(ends), self.logarithmic, strict=True)
        window = [(lo, hi) if lo < hi else _about(lo, spare, log) for (lo, hi), log in axes]
        return Framing(self, keeping(self.given, window), True, ends)

    @property
    def _values(self) -> Sequence[Node]:
        if self._level is None:
            return self._drawing.relation.values
        return [value - self._level for value in in_the_plane(self.formula, self.formula.parts)]

    def _repeats(self) -> bool:
        """Whether signs along the rim show that a curve goes on and on, which saves a search."""
        view = self.view(self.given, _PIXELS)
        values = [value for value in self._values if value.has_bounds]
        side, ends = np.linspace(0, _PIXELS, 512), np.array([[0.0], [_PIXELS]])
        functions = [Function(value, view) for value in values[:8]]
        lines = [f.values(point) for f in functions for point in ([side, ends], [ends, side])]
        flips = np.abs(np.diff(np.sign(lines))) == 2 if lines else []
        return any(each.sum() > _MOST_LANDMARKS for each in flips)

    def _part_of_endless(self, points: Points) -> list[Limits]:
        """A window about the origin that takes in the nearest part of the curve."""
        if any(self.given):
            axis = int(self.given[0] is not None)
            fixed = self.given[1 - axis] or (0, 0)
            other = _spread_across(points, axis, fixed, self.logarithmic[axis])
            return keeping(self.given, [other, other])
        nearest = np.abs(points).max(axis=0).min() if points.size else 0
        reach = float(max(USUAL_REACH / 2, 2.5 * nearest))
        return [(0.1, 10 * reach) if log else (-reach, reach) for log in self.logarithmic]

    def _landmarks(self, seen: Survey) -> Points:
        """The places where the curve is level, upright, broken or else diagonal, if few."""
        if any(self.given) or any(self.logarithmic) or self.formula.where:
            return _NO_POINTS
        starts = seen.pixels[:, :: seen.pixels.shape[1] // 500 + 1]
        values = self._values if starts.size and len(self._values) < 4 else []
        found = [_landmarks_of(value, seen.view, starts) for value in values]
        landmarks = np.hstack([_NO_POINTS, *found])
        count = np.unique(np.round(np.arcsinh(landmarks), 2), axis=1).shape[1]
        return landmarks if count <= _MOST_LANDMARKS else landmarks[:, :0]


def _landmarks_of(value: Node, view: View, starts: Points) -> Points:
    f = Function(value, view)
    if not (value.has_bounds and f.is_differentiable and f.program.size < 500):
        return _NO_POINTS

    def also_zero(node: Node) -> Points:
        g = Function(node, view)
        points, off = common_zeros(f, g, starts, 4.0)
        if not (points := points[:, off < 1e-7]).size:
            return points
        # Along a line or an asymptote, the two curves run together and have no one place.
        (a, b), (c, d) = (unit(h.value_and_gradient(points)[1]) for h in (f, g))
        beside = points + [[0.03], [0.02]]
        again = common_zeros(f, g, beside, 4.0)[0]
        is_fixed = (np.abs(again - points).max(axis=0) < 1e-3) & ~(abs(a * d - b * c) < 1e-9)
        is_fixed &= ~(np.abs(g.values(beside)) < 1 / LARGEST)  # a zero that underflow made
        data = np.array(view.to_data(points))
        return data[:, is_fixed & (np.abs(data).max(axis=0) < 1e9)]

    across, up = partials(f.program, Nodes(), COORDINATES[:2])[1]
    found = np.hstack([also_zero(node) for node in (across, up, *switches_of(value)[:4])])
    return found if found.size else np.hstack([also_zero(across - up), also_zero(across + up)])


def _roomy(limits: Limits | None, logarithmic: bool) -> Limits:
    """The limits, or if they are missing or equal, ones with room between them."""
    low, high = limits or (1.0 * logarithmic,) * 2
    is_flat = high - low <= 1e-12 * abs(high)
    return _about(low, max(1, abs(low) / 10), logarithmic) if is_flat else (low, high)


def _about(centre: float, reach: float, logarithmic: bool) -> Limits:
    return (centre / 10, centre * 10) if logarithmic else (centre - reach, centre + reach)


def _holding(window: list[Limits], points: Points, may_move: bool) -> list[Limits]:
    """The window; or one with room around `points`, if they are outside it or lost in it."""
    if not points.size:
        return window
    low, high = np.transpose(window)
    middle, size = (points.min(axis=1) + points.max(axis=1)) / 2, np.ptp(points, axis=1).max()
    least, most = points.min(axis=1, initial=0), points.max(axis=1, initial=0)
    room = (most - least) / 2
    if may_move and np.abs(middle).max() > max(20 * size, USUAL_REACH):
        reach = 3 * size if size > 1e-6 * np.abs(middle).max() else USUAL_REACH / 2
        low, high = middle - reach, middle + reach
    elif 1e-9 < room.max() < (high - low).min() / 100:
        low, high = least - 2 * room.max(), most + 2 * room.max()
    elif ((least < low) | (most > high)).any():
        room = np.maximum(room, room.max() / 2 * (room < (high - low) / 2))
        low, high = np.minimum(low, least - room), np.maximum(high, most + room)
    return as_limits(np.transpose([low, high]))


def _spread_across(points: Points, axis: int, fixed: Limits, logarithmic: bool) -> Limits:
    """Limits for one axis that hold the branch nearest to 0 along most of the other."""
    reach = abs(fixed[1] - fixed[0]) / 2
    if not points.size:
        return _about(1.0 * logarithmic, reach, logarithmic)
    values = np.log(points[axis]) if logarithmic else points[axis]
    bins = np.digitize(points[1 - axis], np.linspace(*fixed, 33))
    nearest = np.array([min(values[bins == k], key=abs) for k in np.unique(bins)])
    if logarithmic:
        low, high = np.exp(without_tails(nearest))
        return low / 2, high * 2
    reach = max(reach, 1.5 * float(np.median(np.abs(nearest))))
    return -reach, reach
