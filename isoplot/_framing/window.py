"""The window that shows curves and regions, where the user gave none or only half of one."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, cast

import numpy as np

from .._field.drawing import Chart, Drawing, drawing_of, in_the_plane
from .._field.formula import Formula
from .._field.function import Function
from .._field.view import LINEAR, LOG, View
from .._gradient.autodiff import partials
from .._graph.node import COORDINATES, FALSE, Node
from .._graph.relations import Equation, Relation, is_inequality, terms_of
from .._graph.rewrite.factors import factors_of
from .._plane.curves.ends import graphs_of
from .._plane.curves.squares import CORNERS
from .._plane.regions.steps import find_levels
from .._plane.scene import SceneOptions, scene_of
from .._program.arithmetic import Nodes
from .._program.program import program
from .._search.newton import common_zeros
from .._search.segments import cropped, shortened
from .._solve.sampling import is_costly
from .._util.arguments import LARGEST, Limits
from .._util.arrays import quietly, unit
from .._util.types import Floats, Points
from .features import (
    USUAL_REACH,
    Span,
    calm_range,
    crossings,
    graph_of,
    ladder,
    span_of_features,
    switches_of,
    usual_limits,
    without_tails,
)
from .knots import knots_of, within_knots
from .survey import Given, Survey, Surveyor, as_limits, extent_of, hull, keeping, span_of

_PIXELS = 128  # a side of one look, which need only be rough
_EFFORT = 0.02  # of a picture's budget, for one look
_MOST_STRETCH = 4  # the ratio of spans up to which equal aspect still fills the Axes
_MOST_STEEP = 2  # times the height that other graphs need, by which a steep one may pass them
_MOST_LANDMARKS = 24  # a curve with more is taken to repeat without end
_NO_POINTS = np.empty((2, 0))


class Framing(NamedTuple):
    """A tight window with no margins, for one formula."""

    framer: "Framer | None"  # which can look at the curve again, if that has no ends
    window: list[Limits]
    is_bounded: bool = False  # all of the curve is inside
    core: Points = _NO_POINTS  # its features, which a shared window should hold
    has_scale: bool = False  # they set the window's size, which is otherwise just a usual one

    @property
    def rank(self) -> int:
        """Of several curves, those that rank highest set the window."""
        return 2 if self.is_bounded else self.has_scale

    @property
    def is_points(self) -> bool:
        return bool(self.framer and self.framer.formula.points is not None)

    @property
    def graph(self) -> Node | None:
        """The g of an endless graph y = g(x), whose height depends on the range of x."""
        return self.framer.graph if self.framer and not self.is_bounded else None


@quietly()
def shared_window(
    framings: Sequence[Framing], held: Given = (None, None), closed: Sequence[bool] = (False, False)
) -> list[Limits]:
    """One window for several formulas, and for other data that must be `held`.

    It holds every bounded curve. An endless one adds its features, or what it needs to be seen;
    but nothing along an axis that the other data has `closed`. Points are held, and set no scale.
    """
    if any(f.is_points for f in framings):
        return _with_points(framings, held, closed)
    top, whole = max(f.rank for f in framings), [f.window for f in framings if f.is_bounded]
    given = next((f.framer.given for f in framings if f.framer), (None, None))
    fixed = [
        given[k] or closed[k] and span_of(w[k] for w in [held, *whole]) or None for k in (0, 1)
    ]
    graphs = [f for f in framings if f.graph]
    cores = [f.core for f in graphs]
    lines = [f.graph for f in framings if f.graph and f.framer and not any(f.framer.logarithmic)]
    if len(lines) == len(framings) == 2 and not any(fixed):
        cores.append(crossings(*lines))
    needs = [held, *(as_limits(extent_of(points)) for points in cores if points.size)]
    leading = [f for f in framings if f.rank == top]
    xlim = fixed[0] or hull([*needs, *(f.window for f in leading)])[0]
    needs = [*([held] if fixed[0] else needs), *(f.window for f in leading if not f.graph)]
    window = [xlim, fixed[1] or _shared_heights(graphs, xlim, [y for _, y in needs if y], top < 2)]
    for each in framings:
        if each.rank < top and each.framer and not all(fixed) and not each.framer.is_seen(window):
            window = keeping(fixed, _reaching(window, each.framer, each))
    return window


def _with_points(framings: Sequence[Framing], held: Given, closed: Sequence[bool]) -> list[Limits]:
    """A window that holds some points too, with room to see where an endless curve goes next."""
    curves, dots = [f for f in framings if not f.is_points], [f for f in framings if f.is_points]
    framer, points = cast(Framer, dots[0].framer), np.hstack([f.core for f in dots])
    if not points.size:
        return shared_window(curves, held, closed) if curves else dots[0].window
    ends = extent_of(points)
    if not all(f.is_bounded for f in curves) and not any(framer.logarithmic):
        window = hull([shared_window(curves, held, closed), as_limits(ends)])
        ends += np.outer(np.ptp(window, axis=1), [-0.25, 0.25]) * np.logical_not(closed)[:, None]
    held = hull([held, as_limits(ends)])
    if curves:
        return shared_window(curves, held, closed)
    return keeping(framer.given, list(map(_roomy, held, framer.logarithmic)))


def _shared_heights(graphs: list[Framing], xlim: Limits, needs: list[Limits], lead: bool) -> Limits:
    """The ylim for some `needs` and graphs. If graphs `lead`, only one that is too steep is cut."""
    framers = [each.framer for each in graphs if each.framer]
    is_log = any(framer.logarithmic[1] for framer in framers)
    scale, back = LOG if is_log else LINEAR
    heights = [scale(found) for framer in framers if (found := framer.heights(xlim))]
    spans = [whole for whole, _ in heights if lead]
    gentlest = sorted(filter(np.ptp, spans), key=np.ptp)[:1]
    needed = np.ravel([*map(scale, needs), *(calm for _, calm in heights), *gentlest])
    if not needed.size:
        return graphs[0].window[1]
    room, every = _MOST_STEEP * np.ptp(needed), np.r_[needed, *spans]
    low, high = back(np.clip([every.min(), every.max()], needed.min() - room, needed.max() + room))
    return _roomy((float(low), float(high)), is_log)


def _reaching(window: list[Limits], framer: "Framer", framing: Framing) -> list[Limits]:
    """A wider window that shows a curve: its core if that is enough, or else its own window."""
    corners = np.array(window)
    around = extent_of(np.hstack([corners, framing.core]))
    around += np.diff(around) / 4 * [-1, 1] * (around != corners)
    wider = as_limits(around)
    if not any(framer.logarithmic) and framer.is_seen(wider):
        return wider
    return hull([window, framing.window]) if framer.is_seen(framing.window) else window


def are_comparable(xlim: Limits, ylim: Limits) -> bool:
    width, height = abs(xlim[1] - xlim[0]), abs(ylim[1] - ylim[0])
    return max(width, height) <= _MOST_STRETCH * min(width, height)


class Framer(Surveyor):
    """Frames one formula, or with `level` that contour of it. Given limits are kept.

    f is first tried within them; and along any other axis, over its knots or `near` other data.
    """

    def __init__(
        self,
        formula: Formula,
        given: Given = (None, None),
        logarithmic: Sequence[bool] = (False, False),
        chart: Chart | None = None,
        level: float | None = None,
        near: Given = (None, None),
    ) -> None:
        self.given, self.logarithmic = list(given), logarithmic
        self.knots = [None, None] if formula.path or formula.reading.polar else knots_of(formula)
        self.knots = list(map(on_scale, self.knots, logarithmic))
        self._known = [kept or ends for kept, ends in zip(given, self.knots, strict=True)]
        usual = [(0.1, 10.0) if log else (-5.0, 5.0) for log in logarithmic]
        trial = keeping(self._known, keeping(near, usual))
        self._usual = self._known[0] or near[0] or usual_limits(logarithmic[0])  # for a graph
        self.formula, self._level = within_knots(formula).within(trial), level
        levels = () if level is None else (level,)
        self._options = SceneOptions(effort=_EFFORT, chart=chart or Chart(), levels=levels)
        self._drawing = Drawing(Relation())
        if level is None:
            self._drawing = drawing_of(self.formula, self._options.chart, USUAL_REACH)
        self.is_costly = is_costly(self.formula, trial)
        self.graph = self._as_graph()
        self.frame, self.heights = cache(self._frame), cache(self._heights)

    @property
    def is_graph(self) -> bool:
        return self.graph is not None and not self.formula.filled

    @property
    def is_shape(self) -> bool:
        """Whether x and y are likely to be in the same units."""
        return not (self.is_graph or any(self.knots))

    @quietly()
    def _frame(self) -> Framing:
        if all(self._known):
            return Framing(self, keeping(self._known, [(0, 0)] * 2), True)
        if (points := self.formula.points) is not None:
            is_shown = np.isfinite(points) & ((points > 0) | np.logical_not(self.logarithmic))
            return self._of_paths()._replace(core=points[is_shown.all(axis=1)].T)
        if self._drawing.paths:
            return self._of_paths()
        if self.graph is not None:
            framing = self._of_graph(self.graph)
            if not self.given[1] or self.is_seen(framing.window):
                return framing
        framing = self._of_relation()
        return framing._replace(is_bounded=framing.is_bounded or any(self.knots))

    def is_seen(self, window: Sequence[Limits]) -> bool:
        return self.survey_far_out(window, _PIXELS).pixels.size > 0

    def outline(self, framing: Framing) -> Points:
        """Points of a bounded curve, or else all over its window."""
        view = View.upright(framing.window, (16, 16))
        if framing.is_bounded and not all(self.knots):
            return self.survey(framing.window, _PIXELS).points
        return np.array(view.to_data(np.indices((17, 17)).reshape(2, -1)))

    def look(self, view: View) -> Points:
        find = find_levels if self._options.levels else scene_of
        scene = find(self.formula, view, self._options)
        if self._level == 0 and scene.finder.attempt.has_underflowed:
            return _NO_POINTS  # where a density's tail rounds to 0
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

    def _heights(self, xlim: Limits) -> tuple[Limits, Limits] | None:
        """A graph's range over some x, and the part of it in which it turns or levels off."""
        assert self.graph
        limits = self.range_over(self.graph, xlim, self.logarithmic)[0]
        y = graph_of(self.graph)(self.samples_over(xlim, self.logarithmic[0])[1:-1])
        return limits and (limits, calm_range(y, limits))

    def _stays_low(self, xlim: Limits) -> bool:
        """Whether a graph turns or levels off at its full height, as a bell or a wave does."""
        spare = 0 if self.logarithmic[0] else xlim[1] - xlim[0]
        heights = self.heights((xlim[0] - spare, xlim[1] + spare))
        return bool(heights and np.ptp(heights[1]) > 0.9 * np.ptp(heights[0]))

    def _of_graph(self, graph: Node) -> Framing:
        is_log, decades = self.logarithmic[0], 30 if graph.has_bounds else 9
        if any(step.name == "integral" for step in program(graph).operations):
            decades = 3  # farther out, quadrature over ever more waves takes seconds to fail
        span = Span(self._usual, np.empty(0), bool(self.knots[0]))
        if not self._known[0] and not self.is_costly:
            with self.far_out():
                span = span_of_features(graph, decades, is_log)
        limits, is_bounded = self.range_over(graph, span.limits, self.logarithmic)
        window = [span.limits, self.given[1] or _roomy(limits, self.logarithmic[1])]
        core = np.array([span.features, graph_of(graph)(span.features)])
        if not limits or limits[0] == limits[1]:
            core = _NO_POINTS
        elif span.has_scale and self._stays_low(span.limits):
            core = np.array(window)
        core = core[:, np.abs(core[1] - np.mean(window[1])) <= 0.51 * np.ptp(window[1])]
        is_bounded &= span.is_entire and (self._drawing.relation.area is FALSE or any(self.knots))
        return Framing(self, window, is_bounded, core, span.has_scale)

    def _of_paths(self) -> Framing:
        windows, is_bounded = [], not self._drawing.relation.equations
        for path in self._drawing.paths:
            ranges, is_all = self.extent_of_path(path)
            windows.append(list(map(_roomy, ranges, self.logarithmic)))
            is_bounded &= is_all
        outline = self._drawing.outline
        is_sector = outline and self.formula.reading.polar and not outline.is_on_polar_axes
        if is_sector and not any(self.logarithmic):
            windows.append([(0.0, 0.0)] * 2)  # the tip of a sector
        return Framing(self, keeping(self.given, hull(windows)), is_bounded, has_scale=True)

    def _of_relation(self) -> Framing:
        free = np.array([not ends for ends in self._known])
        usual = self._part_of_endless(_NO_POINTS)
        with self.far_out():
            if free.all() and self._repeats() and self.is_seen(usual):
                return Framing(self, usual)
        seen = self.survey_far_out(self._known, _PIXELS)
        with self.far_out():
            if seen.pixels.size and not seen.open_ends[free].any():
                framing = self._of_bounded(self._without_tail(self.fitted(seen, free)))
                if not self._goes_on(seen, framing.window):
                    return framing
        landmarks = self._landmarks(seen)
        window = _holding(self._part_of_endless(seen.points), landmarks, len(self._values) == 1)
        nearest = seen.points[:, np.argsort(np.abs(seen.points).max(axis=0))[:1]]
        core = landmarks if landmarks.size else nearest
        return Framing(self, window, False, core, bool(landmarks.size))

    def _goes_on(self, seen: Survey, window: list[Limits]) -> bool:
        """Whether a curve only seems to end, as where f overflows or is too steep for samples."""
        if len(self._values) != 1 or self.formula.where or self._drawing.relation.area is not FALSE:
            return False
        f, count = Function(self._values[0], self.view(window, 1)), 16 if self.is_costly else 200
        beside = seen.points[:, :: seen.pixels.shape[1] // count + 1] * [[0.99], [1.01]]
        if (np.abs(f.program.at(*beside)) > 1e150).any():
            return True
        side, ends = np.linspace(-0.2, 1.2, count), np.array([[-0.2], [1.2]])
        rims = [rim for k, rim in enumerate([[ends, side], [side, ends]]) if not self._known[k]]
        if not any((np.abs(np.diff(np.sign(f.values(rim)))) == 2).any() for rim in rims):
            return False
        # Signs change around the window, as they do at a pole too.
        wider = keeping(self._known, as_limits(np.array(f.view.to_data([ends[:, 0]] * 2))))
        return not f.node.has_bounds or self.survey(wider, _PIXELS).open_ends.any()

    def _without_tail(self, ends: Floats) -> Floats:
        """An extent, less where a region runs on along the x axis but is too thin to see."""
        area, beyond = (
            self._drawing.relation.area,
            ends[0] + np.ptp(ends[0]) / 8 * np.array([-1, 1]),
        )
        has_tail = program(area).at(beyond[:, None], ladder(200)[::100]).any()
        while has_tail and np.ptp(ends, axis=1).all():
            x, y = self.survey(as_limits(ends), _PIXELS).points
            thick = x[np.abs(y) > np.ptp(ends[1]) / 100]
            if not len(thick) or not 0 < (width := np.ptp(thick)) < np.ptp(ends[0]) / 2:
                break
            ends[0] = np.clip([thick.min() - width / 4, thick.max() + width / 4], *ends[0])
        return ends

    def _of_bounded(self, ends: Floats) -> Framing:
        spare = np.ptp(ends, axis=1).max() / 2 or max(1.0, 1e-3 * np.abs(ends).max())
        axes = zip(as_limits(ends), self.logarithmic, strict=True)
        window = [(lo, hi) if lo < hi else _about(lo, spare, log) for (lo, hi), log in axes]
        return Framing(self, keeping(self._known, window), True, ends)

    @property
    def _values(self) -> Sequence[Node]:
        if self._level is None:
            return self._drawing.relation.values
        return [value - self._level for value in in_the_plane(self.formula, self.formula.parts)]

    def _repeats(self) -> bool:
        """Whether signs along the rim show that a curve goes on and on, which saves a search."""
        view = self.view(self._known, _PIXELS)
        values = [value for value in self._values if value.has_bounds]
        side, ends = np.linspace(0, _PIXELS, 512), np.array([[0.0], [_PIXELS]])
        functions = [Function(value, view) for value in values[:8]]
        lines = [f.values(point) for f in functions for point in ([side, ends], [ends, side])]
        flips = np.abs(np.diff(np.sign(lines))) == 2 if lines else []
        return any(each.sum() > _MOST_LANDMARKS for each in flips)

    def _part_of_endless(self, points: Points) -> list[Limits]:
        """A window about the origin that takes in the nearest part of the curve."""
        if any(self._known):
            axis = int(self._known[0] is not None)
            fixed = self._known[1 - axis] or (0, 0)
            other = _spread_across(points, axis, fixed, self.logarithmic[axis])
            return keeping(self._known, [other, other])
        nearest = np.abs(points).max(axis=0).min() if points.size else 0
        reach = float(max(USUAL_REACH / 2, 2.5 * nearest))
        return [(0.1, 10 * reach) if log else (-reach, reach) for log in self.logarithmic]

    def _landmarks(self, seen: Survey) -> Points:
        """The places where the curve is level, upright, broken or else diagonal, if few."""
        if any(self._known) or any(self.logarithmic) or self.formula.where:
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


def on_scale(limits: Limits | None, logarithmic: bool) -> Limits | None:
    """The limits, unless a logarithmic axis can't show them."""
    return None if limits and logarithmic and min(limits) <= 0 else limits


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
    elif 1e-6 < room.max() < (high - low).min() / 100:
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
