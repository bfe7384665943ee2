"""Choose a window for curves and regions, where the user gave none or only half of one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from .._arguments import Limits
from .._field.formula import Formula
from .._field.function import Function
from .._field.polar import Chart, Drawing, drawing_of
from .._field.view import View
from .._graph.factors import factors_of
from .._graph.node import COORDINATES, FALSE, UNDEFINED, Node, Y, apply, substitute
from .._graph.relations import Equation, Relation, both, terms_of
from .._program.arithmetic import Nodes
from .._program.duals import partials
from .._search.features import USUAL_REACH, graph_of, range_of, span_of_features
from .._search.following import shown_domain
from .._search.framing import FARTHEST, Given, Sighting, fitted, lens, sight, without_tails
from .._search.roots import common_zeros
from .._search.sampling import is_costly
from .._types import Points
from .scene import Request, find_scene
from .squares import CORNERS

_PIXELS = 128
_EFFORT = 0.02
_MOST_STRETCH = 4  # the ratio of spans up to which equal aspect still fills the Axes
_MOST_BENDS = 24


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
        placed = [
            each for each in framings if each.core.shape[1] > 1 or each.core.any()
        ] or framings
        xlim = _hull([each.window for each in placed])[0]
        return _hull([each.framer.across(xlim) or [xlim, each.window[1]] for each in framings])
    window = _hull([each.window for each in bounded])
    for each in framings:
        if not each.is_bounded and not each.framer.is_seen(window):
            core = list(
                zip(
                    each.core.min(axis=1, initial=np.inf),
                    each.core.max(axis=1, initial=-np.inf),
                    strict=True,
                )
            )
            wider = _hull([window, core])
            wider = [
                (a - (b - a) / 4 * (a < c), b + (b - a) / 4 * (b > d))
                for (a, b), (c, d) in zip(wider, window, strict=True)
            ]
            if any(each.framer.logarithmic) or not each.framer.is_seen(wider):
                wider = _hull([window, each.window]) if each.framer.is_seen(each.window) else window
            window = [given or ends for given, ends in zip(each.framer.given, wider, strict=True)]
    return window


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
        trial = [
            ends or ((0.1, 10.0) if log else (-5.0, 5.0))
            for ends, log in zip(given, logarithmic, strict=True)
        ]
        self._formula, self._level = formula.within(trial), level
        self._request = Request(0, _EFFORT, chart or Chart(), () if level is None else (level,))
        self._drawing: Drawing = (
            drawing_of(self._formula, self._request.chart, USUAL_REACH)
            if level is None
            else Drawing(Relation())
        )
        self._is_costly = is_costly(
            self._formula.stores, lambda count: self._formula.probes(trial, count)
        )
        self._graph = self._as_graph()

    @property
    def is_graph(self) -> bool:
        return self._graph is not None and not self._formula.filled

    def frame(self) -> Framing:
        with np.errstate(all="ignore"):
            if self._drawing.paths:
                return self._of_paths()
            if self._graph is not None and not (self.given[1] and not self.given[0]):
                return self._of_graph()
            return self._of_relation()

    def across(self, xlim: Limits) -> list[Limits] | None:
        """For a graph, the window that shows it over `xlim`."""
        if self._graph is None:
            return None
        with np.errstate(all="ignore"):
            return [
                xlim,
                self.given[1] or self._range(self._graph, xlim, self.logarithmic[0], 1)[0],
            ]

    def is_seen(self, window: Sequence[Limits]) -> bool:
        return sight(self._look, lens(window, self.logarithmic, _PIXELS)).pixels.size > 0

    def _look(self, view: View) -> Points:
        scene = find_scene(self._formula, view, self._request, is_tried=True)
        corners = [cells.at(CORNERS)[:2].reshape(2, -1).clip(0, _PIXELS) for cells in scene.solids]
        inside = np.array(np.nonzero(scene.area.inside.T)) + 0.5 if scene.area else np.empty((2, 0))
        return np.hstack([*scene.outline, *corners, inside])

    def _as_graph(self) -> Node | None:
        """g, undefined where its guard fails, for y = g(x); and for y < g(x), whose edge that is."""
        relation = self._drawing.relation
        terms = terms_of(relation.area)
        equations = relation.equations or [
            Equation(term.args[0]) for term in terms if term.args and term.name.startswith("less")
        ]
        if len(equations) != 1 or len(terms) > (not relation.equations) or equations[0].others:
            return None
        factors = factors_of(equations[0].value)
        if len(factors) != 1 or not factors[0].graph or factors[0].graph[0] != 1:
            return None
        height = factors[0].graph[1]
        (guard,) = substitute([both(equations[0].guard, factors[0].guard)], {Y: height})
        return apply("where", guard, height, UNDEFINED)

    def _range(self, node: Node, limits: Limits, is_log: bool, axis: int) -> tuple[Limits, bool]:
        # Off the round numbers, where a sample could land on a pole and pass for a peak.
        count = 120 if self._is_costly else 4000
        shares = np.r_[0, np.arange(0.381966, count), count] * (_PIXELS / count)
        t = lens([limits], [is_log], _PIXELS).to_data([shares])[0]
        log = self.logarithmic[axis]
        found = range_of(graph_of(node), t, log, closely=not self._is_costly)
        (low, high), is_bounded = found or ((1.0 * log, 1.0 * log), False)
        return (
            (low, high)
            if high - low > 1e-12 * abs(high)
            else _about(low, max(1, abs(low) / 10), log)
        ), is_bounded

    def _of_graph(self) -> Framing:
        assert self._graph
        is_log, features, is_whole = self.logarithmic[0], np.empty(0), False
        xlim = self.given[0] or ((0.1, 100.0) if is_log else (-USUAL_REACH, USUAL_REACH))
        if not self.given[0] and not self._is_costly:
            with suppress(*[Exception] * bool(self._formula.stores)):  # it need not work so far out
                xlim, features, is_whole = span_of_features(
                    self._graph, 30 if self._graph.has_bounds else 9, is_log
                )
        ylim, is_bounded = (
            (self.given[1], False) if self.given[1] else self._range(self._graph, xlim, is_log, 1)
        )
        core = np.array([features, graph_of(self._graph)(features)])
        is_bounded &= is_whole and self._drawing.relation.area is FALSE
        return Framing(
            self, [xlim, ylim], is_bounded, core[:, (core[1] >= min(ylim)) & (core[1] <= max(ylim))]
        )

    def _of_paths(self) -> Framing:
        windows, is_bounded = [], not self._drawing.relation.equations
        for path in self._drawing.paths:
            domain, is_all = shown_domain(path)
            nodes = [apply("where", path.guard, node, UNDEFINED) for node in path.components]
            ranges = [self._range(node, domain, False, axis) for axis, node in enumerate(nodes)]
            windows.append([ends for ends, _ in ranges])
            is_bounded &= is_all and all(has_ends for _, has_ends in ranges)
        window = [given or ends for given, ends in zip(self.given, _hull(windows), strict=True)]
        return Framing(self, window, is_bounded, np.empty((2, 0)))

    def _of_relation(self) -> Framing:
        free = np.array([ends is None for ends in self.given])
        view = lens(self.given, self.logarithmic, _PIXELS, 1e3 if self._is_costly else FARTHEST)
        usual = self._part_of_endless(np.empty((2, 0)))
        seen = Sighting(view, np.empty((2, 0)))
        with suppress(*[Exception] * bool(self._formula.stores)):  # it need not work so far out
            if free.all() and self._repeats(view) and self.is_seen(usual):
                return Framing(self, usual, False, np.empty((2, 0)))
            seen = sight(self._look, view)
        if seen.pixels.size and not seen.open_ends[free].any():
            ends = fitted(self._look, seen, free, self.logarithmic)
            spare = np.ptp(ends, axis=1).max() / 2 or max(1.0, 1e-3 * np.abs(ends).max())
            sized = (
                (low, high) if low < high else _about(low, spare, log)
                for (low, high), log in zip(ends.tolist(), self.logarithmic, strict=True)
            )
            return Framing(
                self, [a or b for a, b in zip(self.given, sized, strict=True)], True, ends
            )
        window = self._part_of_endless(seen.points)
        bends = self._bends(seen) if free.all() and not any(self.logarithmic) else np.empty((2, 0))
        nearest = seen.points[:, np.argsort(np.abs(seen.points).max(axis=0))[:1]]
        return Framing(self, _holding(window, bends), False, bends if bends.size else nearest)

    def _repeats(self, view: View) -> bool:
        """A quick sign that a curve goes on and on, which saves searching all of it."""
        values = [value for value in self._drawing.relation.values if value.has_bounds]
        side, ends = np.linspace(0, _PIXELS, 512), np.array([[0.0], [_PIXELS]])
        functions = [Function(value, view) for value in values[:8]]
        signs = [
            np.sign(np.vstack([f.values([side, ends]), f.values([ends, side])])) for f in functions
        ]
        return any(np.count_nonzero(np.abs(np.diff(s)) == 2) > 2 * _MOST_BENDS for s in signs)

    def _part_of_endless(self, points: Points) -> list[Limits]:
        """A window about the origin that takes in the nearest part of the curve."""
        if any(self.given):
            axis = int(self.given[0] is not None)
            other = _spread_across(
                points, axis, self.given[1 - axis] or (0, 0), self.logarithmic[axis]
            )
            return [limits or other for limits in self.given]
        nearest = np.abs(points).max(axis=0).min() if points.size else 0
        reach = float(max(USUAL_REACH / 2, 2.5 * nearest))
        return [(0.1, 10 * reach) if log else (-reach, reach) for log in self.logarithmic]

    def _bends(self, seen: Sighting) -> Points:
        """Where the curve is level, upright or singular, if those places are few."""
        values = (
            self._drawing.relation.values
            if self._level is None
            else [self._formula.parts[0] - self._level]
        )
        found = [np.empty((2, 0))]
        starts = seen.pixels[:, :: seen.pixels.shape[1] // 500 + 1]
        for value in values if len(values) < 4 and not self._formula.where else ():
            f = Function(value, seen.view)
            if not (
                value.has_bounds and f.is_differentiable and f.program.size < 500 and starts.size
            ):
                continue
            for slope in partials(f.program, Nodes(), COORDINATES[:2])[1]:
                g = Function(slope, seen.view)
                points, off = common_zeros(f, g, starts, 4.0)
                points = points[:, off < 1e-7]
                # Along a line or an asymptote, Newton's method doesn't come back from a nudge.
                again = (
                    common_zeros(f, g, points + [[0.03], [0.02]], 4.0)[0] if points.size else points
                )
                points = np.array(seen.view.to_data(points))[
                    :, np.abs(again - points).max(axis=0) < 1e-3
                ]
                found.append(points[:, np.abs(points).max(axis=0) < 1e9])
        bends = np.hstack(found)
        return (
            bends
            if np.unique(np.round(np.arcsinh(bends), 2), axis=1).shape[1] <= _MOST_BENDS
            else found[0]
        )


def _hull(windows: Sequence[Sequence[Limits]]) -> list[Limits]:
    ends = np.array(windows, float)
    if (
        len(ends) > 1 and (ends[:, :, 0] > ends[:, :, 1]).all(axis=0).any()
    ):  # limits that run backward
        return [
            tuple(ends[0, k])
            if (ends[:, k] == ends[0, k]).all()
            else (ends[:, k].min(), ends[:, k].max())
            for k in (0, 1)
        ]  # type: ignore[misc]
    return list(
        zip(ends[:, :, 0].min(axis=0).tolist(), ends[:, :, 1].max(axis=0).tolist(), strict=True)
    )


def _about(centre: float, reach: float, logarithmic: bool) -> Limits:
    return (centre / 10, centre * 10) if logarithmic else (centre - reach, centre + reach)


def _holding(window: list[Limits], points: Points) -> list[Limits]:
    """`window`; or one with room around `points`, if they are outside it or lost in it."""
    low, high = np.transpose(window)
    least, most = points.min(axis=1, initial=0), points.max(axis=1, initial=0)
    room = (most - least) / 2
    if 1e-9 < room.max() < (high - low).min() / 100:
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
