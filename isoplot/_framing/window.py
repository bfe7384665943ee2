"""Choose a window for curves and regions, where the user gave none or only half of one."""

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
from .._plane.scene import SceneOptions, drawing_in, scene_of
from .._program.arithmetic import Nodes
from .._search.newton import common_zeros
from .._search.segments import cropped, shortened
from .._solve.sampling import is_costly
from .._util.arguments import LARGEST, Limits
from .._util.arrays import quietly, unit
from .._util.types import Floats, Points
from .features import USUAL_REACH, graph_of, span_of_features, switches_of, usual_limits
from .paths import extent_of_path, range_over
from .survey import Given, Survey, far_out, fitted, survey, wide_view, without_tails

_PIXELS = 128
_EFFORT = 0.02
_MOST_STRETCH = 4  # the ratio of spans up to which equal aspect still fills the Axes
_MOST_LANDMARKS = 24


@dataclass(frozen=True, eq=False)
class Framing:
    """A tight window with no margins, for one formula."""

    framer: "Framer"
    window: list[Limits]
    is_bounded: bool  # whether all of the curve is inside
    core: Points  # its features, which a window should hold if it holds nothing else of it


def shared_window(framings: Sequence[Framing]) -> list[Limits]:
    """One window for several. A curve with no ends adds to it only what it needs to be seen."""
    bounded = [each for each in framings if each.is_bounded]
    if not bounded:
        placed = [each for each in framings if each.core.shape[1] > 1 or each.core.any()]
        xlim = _hull([each.window for each in placed or framings])[0]
        return _hull([each.framer.across(xlim) or [xlim, each.window[1]] for each in framings])
    window = _hull([each.window for each in bounded])
    for each in framings:
        if not each.is_bounded and not each.framer.is_seen(window):
            wider = _reaching(window, each)
            window = [given or ends for given, ends in zip(each.framer.given, wider, strict=True)]
    return window


def _reaching(window: list[Limits], framing: Framing) -> list[Limits]:
    """A wider window that shows a curve: its core if that is enough, or else its own window."""
    framer, corners = framing.framer, np.array(window)
    around = np.sort(np.hstack([corners, framing.core]))[:, [0, -1]]
    around += np.diff(around) / 4 * [-1, 1] * (around != corners)
    wider = list(map(tuple, around.tolist()))
    if not any(framer.logarithmic) and framer.is_seen(wider):
        return wider
    return _hull([window, framing.window]) if framer.is_seen(framing.window) else window


def suits_equal_aspect(framings: Sequence[Framing], window: Sequence[Limits]) -> bool:
    has_shape = not all(each.framer.is_graph for each in framings)
    return has_shape and not any(framings[0].framer.logarithmic) and are_comparable(*window)


def are_comparable(xlim: Limits, ylim: Limits) -> bool:
    return 1 / _MOST_STRETCH <= abs((xlim[1] - xlim[0]) / (ylim[1] - ylim[0])) <= _MOST_STRETCH


class Framer:
    """Limits that are given are kept. With `level`, it frames that contour."""

    def __init__(
        self,
        formula: Formula,
        given: Given = (None, None),
        logarithmic: Sequence[bool] = (False, False),
        chart: Chart | None = None,
        level: float | None = None,
    ) -> None:
        self.given, self.logarithmic = list(given), logarithmic
        pairs = zip(given, logarithmic, strict=True)
        trial = [ends or ((0.1, 10.0) if log else (-5.0, 5.0)) for ends, log in pairs]
        self._formula, self._level = formula.within(trial), level
        self._request = SceneOptions(
            0, _EFFORT, chart or Chart(), () if level is None else (level,)
        )
        self._drawing = Drawing(Relation())
        if level is None:
            self._drawing = drawing_of(self._formula, self._request.chart, USUAL_REACH)
        self._is_costly = is_costly(self._formula, trial)
        self._graph = self._as_graph()

    @property
    def is_graph(self) -> bool:
        return self._graph is not None and not self._formula.filled

    def frame(self) -> Framing:
        with quietly():
            if self._drawing.paths:
                return self._of_paths()
            if self._graph is not None and not (self.given[1] and not self.given[0]):
                return self._of_graph()
            return self._of_relation()

    def across(self, xlim: Limits) -> list[Limits] | None:
        """For a graph, the window that shows it over `xlim`."""
        if self._graph is None:
            return None
        with quietly():
            return [xlim, self.given[1] or self._range(self._graph, xlim)[0]]

    def is_seen(self, window: Sequence[Limits]) -> bool:
        return survey(self._look, wide_view(window, self.logarithmic, _PIXELS)).pixels.size > 0

    def _look(self, view: View) -> Points:
        scene = scene_of(drawing_in(self._formula, view, self._request), view, self._request)
        corners = [cells.at(CORNERS)[:2].reshape(2, -1).clip(0, _PIXELS) for cells in scene.solids]
        inside = np.array(np.nonzero(scene.area.inside.T)) + 0.5 if scene.area else np.empty((2, 0))
        # A chord may cross the whole view, with neither of its ends in it.
        outline = shortened(cropped(scene.outline, view.size), 2).clip(0, _PIXELS)
        return np.hstack([*outline, *corners, inside])

    def _as_graph(self) -> Node | None:
        """g, where it is drawn, for y = g(x); and for y < g(x), whose edge that is."""
        relation = self._drawing.relation
        terms = terms_of(relation.area)
        edges = [Equation(term.args[0]) for term in terms if is_inequality(term)]
        equations = relation.equations or edges
        if len(equations) != 1 or len(terms) > (not relation.equations):
            return None
        graphs = graphs_of(equations[0])
        return graphs[0] if len(graphs) == len(factors_of(equations[0].value)) == 1 else None

    def _range(self, graph: Node, xlim: Limits) -> tuple[Limits, bool]:
        """The heights of a graph over some x, and whether it has no pole there."""
        found = range_over(graph, xlim, self.logarithmic, self._is_costly)
        return _roomy(found and found[0], self.logarithmic[1]), bool(found and found[1])

    def _of_graph(self) -> Framing:
        assert self._graph
        is_log, decades = self.logarithmic[0], 30 if self._graph.has_bounds else 9
        xlim, features, is_entire = self.given[0] or usual_limits(is_log), np.empty(0), False
        if not self.given[0] and not self._is_costly:
            with far_out(self._formula):
                xlim, features, is_entire = span_of_features(self._graph, decades, is_log)
        ylim, is_bounded = self.given[1], False
        if ylim is None:
            ylim, is_bounded = self._range(self._graph, xlim)
        core = np.array([features, graph_of(self._graph)(features)])
        core = core[:, (core[1] >= min(ylim)) & (core[1] <= max(ylim))]
        is_bounded &= is_entire and self._drawing.relation.area is FALSE
        return Framing(self, [xlim, ylim], is_bounded, core)

    def _of_paths(self) -> Framing:
        windows, is_bounded = [], not self._drawing.relation.equations
        for path in self._drawing.paths:
            ranges, is_all = extent_of_path(path, self.logarithmic, self._is_costly)
            windows.append(list(map(_roomy, ranges, self.logarithmic)))
            is_bounded &= is_all
        window = [given or ends for given, ends in zip(self.given, _hull(windows), strict=True)]
        return Framing(self, window, is_bounded, np.empty((2, 0)))

    def _of_relation(self) -> Framing:
        free = np.array([ends is None for ends in self.given])
        view = wide_view(self.given, self.logarithmic, _PIXELS, self._is_costly)
        usual = self._part_of_endless(np.empty((2, 0)))
        seen = Survey(view, np.empty((2, 0)))
        with far_out(self._formula):
            if free.all() and self._repeats(view) and self.is_seen(usual):
                return Framing(self, usual, False, np.empty((2, 0)))
            seen = survey(self._look, view)
        if seen.pixels.size and not seen.open_ends[free].any():
            return self._of_bounded(fitted(self._look, seen, free, self.logarithmic))
        landmarks = (
            self._landmarks(seen) if free.all() and not any(self.logarithmic) else np.empty((2, 0))
        )
        window = _holding(self._part_of_endless(seen.points), landmarks, len(self._values) == 1)
        nearest = seen.points[:, np.argsort(np.abs(seen.points).max(axis=0))[:1]]
        return Framing(self, window, False, landmarks if landmarks.size else nearest)

    def _of_bounded(self, ends: Floats) -> Framing:
        spare = np.ptp(ends, axis=1).max() / 2 or max(1.0, 1e-3 * np.abs(ends).max())
        window = []
        for given, (low, high), log in zip(
            self.given, ends.tolist(), self.logarithmic, strict=True
        ):
            window.append(given or ((low, high) if low < high else _about(low, spare, log)))
        return Framing(self, window, True, ends)

    @property
    def _values(self) -> Sequence[Node]:
        if self._level is None:
            return self._drawing.relation.values
        return [value - self._level for value in in_the_plane(self._formula, self._formula.parts)]

    def _repeats(self, view: View) -> bool:
        """A quick sign that a curve goes on and on, which saves searching all of it."""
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
            return [limits or other for limits in self.given]
        nearest = np.abs(points).max(axis=0).min() if points.size else 0
        reach = float(max(USUAL_REACH / 2, 2.5 * nearest))
        return [(0.1, 10 * reach) if log else (-reach, reach) for log in self.logarithmic]

    def _landmarks(self, seen: Survey) -> Points:
        """Where the curve is level, upright, broken or else diagonal, if such places are few."""
        starts = seen.pixels[:, :: seen.pixels.shape[1] // 500 + 1]
        is_usable = starts.size and len(self._values) < 4 and not self._formula.where
        found = [_landmarks_of(value, seen.view, starts) for value in self._values if is_usable]
        landmarks = np.hstack([np.empty((2, 0)), *found])
        count = np.unique(np.round(np.arcsinh(landmarks), 2), axis=1).shape[1]
        return landmarks if count <= _MOST_LANDMARKS else landmarks[:, :0]


def _landmarks_of(value: Node, view: View, starts: Points) -> Points:
    f = Function(value, view)
    if not (value.has_bounds and f.is_differentiable and f.program.size < 500):
        return np.empty((2, 0))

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
    landmarks = np.hstack([also_zero(node) for node in (across, up, *switches_of(value)[:4])])
    return (
        landmarks if landmarks.size else np.hstack([also_zero(across - up), also_zero(across + up)])
    )


def _hull(windows: Sequence[Sequence[Limits]]) -> list[Limits]:
    """Limits that all the windows share stay as they are, for they may run backward."""
    spans = zip(*windows, strict=True)
    return [s[0] if len(set(s)) == 1 else (float(np.min(s)), float(np.max(s))) for s in spans]


def _roomy(limits: Limits | None, logarithmic: bool) -> Limits:
    """Some limits, or if they are missing or equal, ones with room between them."""
    low, high = limits or (1.0 * logarithmic,) * 2
    is_flat = high - low <= 1e-12 * abs(high)
    return _about(low, max(1, abs(low) / 10), logarithmic) if is_flat else (low, high)


def _about(centre: float, reach: float, logarithmic: bool) -> Limits:
    return (centre / 10, centre * 10) if logarithmic else (centre - reach, centre + reach)


def _holding(window: list[Limits], points: Points, may_move: bool) -> list[Limits]:
    """`window`; or one with room around `points`, if they are outside it or lost in it."""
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
    return list(zip(low.tolist(), high.tolist(), strict=True))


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
