"""Polar and parametric formulas, as paths and relations in the coordinates of a picture."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from .._graph.functions import call
from .._graph.intervals.core import Interval, between
from .._graph.node import FALSE, TRUE, ZERO, Node, X, Y, apply, constant, substitute
from .._graph.relations import (
    Equation,
    Relation,
    both,
    either,
    is_inequality,
    relation_of,
    terms_of,
)
from .._graph.rewrite.canonical import canonical
from .._graph.rewrite.factors import Factor, factors_of
from .._program.program import Inputs, program
from .._util.arguments import Limits
from .._util.types import Floats
from .formula import Formula

MOST_TURNS = 16  # of an equation in r and θ that isn't solved for r

_SHORT = 200  # steps of a formula that is worth trying to solve
_EVERYWHERE = (-math.inf, math.inf)


class Path(NamedTuple):
    """A curve whose coordinates are functions of X, which stands for t or θ."""

    components: tuple[Node, ...]
    guard: Node
    domain: Limits
    is_polar: bool = False


class Chart(NamedTuple):
    """A picture's coordinates: x and y, or on polar Axes an angle from `seam` and a radius."""

    seam: float | None = None

    def angle(self, start: float) -> Node:
        """θ at a point, within one turn above `start`."""
        angle = call("arctan2", Y, X) if self.seam is None else X
        return call("remainder", angle - start, math.tau) + start

    @property
    def radius(self) -> Node:
        return call("hypot", X, Y) if self.seam is None else Y

    def place(self, radius: Node) -> tuple[Node, Node]:
        """The point at the angle X, for a radius of either sign."""
        if self.seam is None:
            return radius * call("cos", X), radius * call("sin", X)
        angle = X + call("where", call("less", radius, 0), math.pi, 0)
        return call("remainder", angle - self.seam, math.tau) + self.seam, call("absolute", radius)


class Outline(NamedTuple):
    """Paths in x and y, and the condition that limits the region which they wind around."""

    paths: tuple[Path, ...]
    guard: Node
    is_on_polar_axes: bool  # the picture is then of θ and r, and not of x and y


class Drawing(NamedTuple):
    """All that a formula stands for."""

    relation: Relation
    paths: tuple[Path, ...] = ()
    is_cut_short: bool = False  # θ has no end, and only some turns are taken
    outline: Outline | None = None  # of paths that are filled


def in_the_plane(formula: Formula, nodes: Sequence[Node], chart: Chart | None = None) -> list[Node]:
    """Some of a formula's nodes as functions of a point. A polar one takes its first turn."""
    if not formula.reading.polar:
        return list(nodes)
    chart = chart or Chart()
    start = _ends(formula.domain or _EVERYWHERE, one_turn=True)[0]
    return substitute(nodes, {X: chart.angle(start), Y: chart.radius})


def guard_of(formula: Formula, chart: Chart | None) -> Node:
    """What `where=` asks of a point."""
    if (where := formula.where) and not where.root.is_condition:
        raise TypeError("where must be a condition such as 'y > 0', but it gives a number")
    return in_the_plane(where, [where.root], chart)[0] if where else TRUE


def drawing_of(formula: Formula, chart: Chart, reach: float) -> Drawing:
    """The equations, area and paths of a formula. `reach` is the greatest radius in view."""
    if formula.is_union:
        return reduce(_united, (drawing_of(member, chart, reach) for member in formula.members))
    drawing, limit = _unlimited(formula, chart, reach), guard_of(formula, chart)
    if formula.filled and drawing.paths:
        is_polar = chart.seam is not None and formula.reading.polar
        plain = _unlimited(formula, Chart(), reach).paths
        drawing = drawing._replace(outline=Outline(plain, relation_of(limit).area, is_polar))
    if formula.where is None:
        return drawing
    paths = []
    for path in drawing.paths:
        (along,) = substitute([limit], dict(zip((X, Y), path.components, strict=False)))
        paths.append(path._replace(guard=both(path.guard, along)))
    return drawing._replace(relation=drawing.relation & relation_of(limit), paths=tuple(paths))


def _united(a: Drawing, b: Drawing) -> Drawing:
    outline = a.outline or b.outline
    if a.outline and b.outline:
        outline = a.outline._replace(paths=a.outline.paths + b.outline.paths)
    is_cut_short = a.is_cut_short or b.is_cut_short
    return Drawing(a.relation | b.relation, a.paths + b.paths, is_cut_short, outline)


def drawing_of_levels(formula: Formula, chart: Chart) -> Drawing:
    """f's value as one equation, whose levels are sought in place of its zeros."""
    (value,) = in_the_plane(formula, [formula.real_value("a contour")], chart)
    return Drawing(Relation((Equation(value, relation_of(guard_of(formula, chart)).area),)))


def _unlimited(formula: Formula, chart: Chart, reach: float) -> Drawing:
    if formula.points is not None and not formula.filled:  # each is a path that stands still
        paths = (Path(tuple(map(constant, point)), TRUE, (0, 1)) for point in formula.points)
        return Drawing(Relation(), tuple(paths))
    if formula.is_parametric:
        guard, domain = _bounds_of(relation_of(formula.root).area, formula.domain)
        return Drawing(Relation(), (Path(formula.path, guard, domain),))
    if formula.reading.polar:
        return _of_polar(formula, chart, reach)
    return Drawing(relation_of(formula.condition))


def _of_polar(formula: Formula, chart: Chart, reach: float) -> Drawing:
    is_wound = formula.filled and _is_solved_for_radius(formula.root)
    relation = relation_of(formula.root if is_wound else formula.condition)
    paths: list[Path] = []
    equations, is_cut_short = [], False
    for equation in relation.equations:
        guard, given = _bounds_of(equation.guard, formula.domain)
        if given[0] == -math.inf and (ends := _negative_range(guard)):
            is_bound = substitute([guard], {X: constant(ends[0])}) != [TRUE]  # unlike |θ| > 1
            given = (ends[0], given[1]) if is_bound else given
        domain = _ends(given, one_turn=False)
        for factor in factors_of(equation.value):
            kept = both(guard, factor.guard)
            if not equation.others and (radii := _radii(factor)):
                for radius in radii:
                    (along,) = substitute([kept], {Y: radius})
                    path = Path(chart.place(radius), along, domain, is_polar=True)
                    paths += [] if any(_retraces(path, other) for other in paths) else [path]
                continue
            part = Equation(factor.value, kept, equation.others)
            turns, is_short = _each_turn(part, domain, chart, reach)
            equations += turns
            is_cut_short |= is_short
    area = _turns(relation.area, formula.domain, chart)
    return Drawing(Relation(tuple(equations), area), tuple(paths), is_cut_short)


def _radii(factor: Factor) -> list[Node]:
    """r as functions of θ, if the factor is linear in r (a conic) or in r² (a lemniscate)."""
    if factor.graph and factor.graph[0] == 1:
        return [factor.graph[1]]
    for unknown in (Y, canonical(Y * Y)) if program(factor.value).size < _SHORT else ():
        slope, rest = map(canonical, _line(factor.value, unknown) or (ZERO, ZERO))
        # Where both vanish, a whole ray would be left out.
        if slope is not ZERO and (slope.value or rest.value):
            solved = -rest / slope
            return [solved] if unknown is Y else [call("sqrt", solved), -call("sqrt", solved)]
    return []


def _line(node: Node, unknown: Node) -> tuple[Node, Node] | None:
    """a and b, free of r, for which the node is a * unknown + b."""
    if node is unknown or 1 not in node.axes:
        return (constant(1.0), ZERO) if node is unknown else (ZERO, node)
    varying = [k for k, arg in enumerate(node.args) if 1 in arg.axes]
    is_scaled = (node.name, *varying) in (("multiply", 0), ("multiply", 1), ("divide", 0))
    if not is_scaled and node.name not in ("add", "subtract", "negative"):
        return None
    lines = [(a, a) if is_scaled and 1 not in a.axes else _line(a, unknown) for a in node.args]
    if not all(lines):
        return None
    slopes, rests = ([line[k] for line in lines if line] for k in (0, 1))
    return apply(node.name, *slopes), apply(node.name, *rests)


def _retraces(path: Path, other: Path) -> bool:
    """Whether a path is another half a turn on, as -r is of r for a lemniscate."""
    nodes = [(*each.components, each.guard) for each in (path, other)]
    if path.domain != other.domain or math.isfinite(path.domain[1]):
        return False
    if not all(node.has_bounds for node in nodes[0] + nodes[1]):
        return False
    angles = np.linspace(0.0123, 40, 97) + max(path.domain[0], 0)  # off round numbers
    here, there = program(*nodes[0]).at(angles), program(*nodes[1]).at(angles + math.pi)
    return np.allclose(here, there, 1e-9, 0, equal_nan=True)


def _is_solved_for_radius(root: Node) -> bool:
    equations = relation_of(root).equations
    factors = [factor for equation in equations for factor in factors_of(equation.value)]
    return bool(factors) and all(factor.graph and factor.graph[0] == 1 for factor in factors)


def _each_turn(
    equation: Equation, domain: Limits, chart: Chart, reach: float
) -> tuple[list[Equation], bool]:
    """An equation for each turn and each sign of r, until the turns repeat or leave the view."""
    low, high = domain
    start = low if math.isfinite(low) else high - math.tau * MOST_TURNS
    # Some radii are modest, since a vast one would hide the part that θ plays.
    radii = np.r_[np.linspace(0.0171, 1, 7) * reach, 0.0137, 0.37, 2.9][:, None]
    angles = np.linspace(0.0123, 6.2, 31)
    turns: list[Equation] = []
    seen: list[Floats] = []
    nodes = equation.value, equation.guard, *equation.others
    for turn in range(min(MOST_TURNS, math.ceil(min(high - start, 1e9) / math.tau))):
        first, count = start + turn * math.tau, len(turns)
        for sign in (1, -1):
            angle = first + (angles - first + math.pi * (sign < 0)) % math.tau
            values = program(*nodes).evaluate({0: angle, 1: sign * radii})
            sizes = np.abs(np.broadcast_arrays(*values, angle <= high))
            if any(np.allclose(sizes, earlier, 1e-9, 0, equal_nan=True) for earlier in seen):
                continue
            seen.append(sizes)
            theta = chart.angle(first - math.pi * (sign < 0)) + math.pi * (sign < 0)
            value, guard, *others = substitute(nodes, {X: theta, Y: sign * chart.radius})
            if first + math.tau > high:
                guard = both(guard, call("less_equal", theta - high, 0))
            turns.append(Equation(value, guard, tuple(others)))
        later, any_radius = Interval(*np.array([first + math.tau, high])), between(-reach, reach)
        (rest,) = program(equation.value).bound({0: later, 1: any_radius})
        if len(turns) == count or first + math.tau >= high or not rest.holds_zero():
            return turns, False
    return turns, True


def _turns(area: Node, domain: Limits | None, chart: Chart) -> Node:
    """An area with r >= 0, once for each turn of its range of θ."""
    if area is FALSE:
        return FALSE
    rest, given = _bounds_of(area, domain)
    if given[0] == -math.inf and (ends := _negative_range(rest)):
        given = ends[0], min(given[1], max(ends[1], ends[0] + math.tau))
    low, high = _ends(given, one_turn=True)
    turns, shape = [], area if high - low < math.tau - 1e-9 else rest  # 1e-9 is for rounding
    for turn in range(math.ceil(min((high - low) / math.tau - 1e-9, MOST_TURNS))):
        angle = chart.angle(low + turn * math.tau)
        (placed,) = substitute([shape], {X: angle, Y: chart.radius})
        is_full = low + (turn + 1) * math.tau <= high + 1e-9
        turns.append(placed if is_full else both(placed, call("less_equal", angle - high, 0)))
    return reduce(either, turns, FALSE)


def _negative_range(condition: Node) -> tuple[float, ...]:
    """The range of θ over which terms such as |θ| < 1 change, if that starts below 0.

    A term that keeps changing, as cos θ > 0 does, sets no range. One with an r in it sets a range
    only if it holds within less than a turn.
    """
    edges = np.linspace(-MOST_TURNS, MOST_TURNS, 8001) * math.tau - 1e-9  # a bound of 0 isn't below
    box: Inputs = {0: Interval(edges[:-1], edges[1:]), 1: between(1e-9, 1e300)}
    found = []
    for term in (term for term in terms_of(condition) if 0 in term.axes and term.has_bounds):
        surely, possibly = (np.resize(end, 8000) for end in program(term).bound(box)[0][:2])
        changes = edges[1:-1][np.diff(surely + possibly) != 0]
        is_narrow = possibly.mean() < 1 / (2 * MOST_TURNS) and not possibly[[0, -1]].any()
        if np.abs(changes).max(initial=0) < edges[-1] / 2 and (is_narrow or term.axes == [0]):
            found += changes.tolist()
    return (min(found), max(found)) if min(found, default=0) < -1e-6 else ()


def _ends(given: Limits, one_turn: bool) -> Limits:
    """The range of θ: upward from 0, or for one turn, except where an end is given."""
    low, high = given
    if not math.isfinite(low):
        low = 0.0 if high > 0 else high - math.tau if one_turn else low
    if one_turn and not math.isfinite(high):
        high = math.tau if low < math.tau else low + math.tau
    return low, high


def _bounds_of(condition: Node, domain: Limits | None) -> tuple[Node, Limits]:
    """What is left of a condition once its plain bounds on X are taken out, and their range."""
    (low, high), rest, waiting = domain or _EVERYWHERE, TRUE, [condition]
    while waiting:
        term = waiting.pop()
        factors = factors_of(term.args[0]) if is_inequality(term) and term.axes == [0] else ()
        if term.name == "logical_and":
            waiting += term.args
        elif len(factors) == 1 and factors[0].graph and term.is_condition and term.args[0].is_total:
            end = float(factors[0].graph[1].value)
            trials = (constant(end + side * (1 + abs(end))) for side in (-1, 1))
            below, above = (substitute([term], {X: trial})[0].value for trial in trials)
            low = max(low, end) if above and not below else low
            high = min(high, end) if below and not above else high
            rest = rest if below != above else both(rest, term)
        else:
            rest = both(rest, term)
    return rest, (low, high)
