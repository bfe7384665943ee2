"""What is worth seeing of a function of one variable: zeros, turns, corners and domain edges."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._graph.intervals.core import Interval
from .._graph.node import Node, X, in_order, substitute
from .._program.program import program
from .._search.bisection import find_flips
from .._search.roots import closest, find_roots
from .._util.arguments import LARGEST, Limits
from .._util.arrays import uneven_shares
from .._util.types import Floats, Indices, Mask, Points

Graph = Callable[[Floats], Floats]

USUAL_REACH = 10.0  # each way from 0, as a graphing calculator starts

_PER_DECADE = 40  # samples, which then differ by 6%
_ARITHMETIC = ("add", "subtract", "multiply", "negative")  # these make no feature of their own
_MOST_LANDMARKS = 16  # since each adds 400 samples
_RESOLVED = 0.07  # a little over the share by which samples differ
_ODD = np.pi / 3.1  # keeps samples off round numbers
_INTEGRAL = 1e12  # from here out many floats are integers, at which x^x is defined
_SHOWN = 6  # features to each side, of a function that has no end of them


class Span(NamedTuple):
    """The range of x that shows a graph, and the x of the features in it."""

    limits: Limits
    features: Floats
    is_entire: bool = False  # f is undefined outside it
    has_scale: bool = False  # the features set its width, which for a power of x none do


def usual_limits(is_positive: bool) -> Limits:
    return (0.1, 100.0) if is_positive else (-USUAL_REACH, USUAL_REACH)


def ladder(decades: int, is_positive: bool = False) -> Floats:
    """Samples of every size, up to so many decades to each side of 1."""
    sizes = np.logspace(-decades, decades, 2 * decades * _PER_DECADE + 1) * _ODD
    return sizes if is_positive else np.r_[-sizes[::-1], sizes]


def graph_of(node: Node) -> Graph:
    def values(x: Floats) -> Floats:
        y = np.broadcast_to(program(node).evaluate({0: x})[0], x.shape)
        return np.where(np.abs(y) < LARGEST, y, np.nan)

    return values


def span_of_features(node: Node, decades: int, is_positive: bool, origin: float = 0) -> Span:
    """The range of x to show. Samples spread over every scale, about 0 and about each landmark.

    Features that are huddled far from 0 are moved there for a second look; `origin` is then where
    0 has gone, which is no landmark although every power of x points to it.
    """
    if not node.has_bounds and is_constant(node, USUAL_REACH * uneven_shares(999)):
        return Span(usual_limits(is_positive), np.empty(0))
    x = ladder(decades, is_positive)
    landmarks = _landmarks(node, x)
    landmarks = landmarks[~np.isclose(landmarks, origin, 1e-9, 0) & (landmarks != 0)]
    near = np.logspace(-11, -1, 10 * _PER_DECADE // 2)
    x = np.unique(np.r_[x, np.outer(landmarks, 1 + np.r_[-near, near]).ravel()])
    bounds = _bounds_at(node, x)
    is_defined = ~bounds.empty
    if (modest := is_defined[np.abs(x) < _INTEGRAL]).any():
        is_defined &= ((x > -_INTEGRAL) | modest[0]) & ((x < _INTEGRAL) | modest[-1])
    if not is_defined.any():
        return Span(usual_limits(is_positive), np.empty(0))
    edges = _edges_of_domain(node, x, is_defined)
    zeros, turns, is_endless = _zeros_and_turns(x, bounds._replace(empty=~is_defined))
    features = np.unique(np.r_[landmarks, edges, turns])
    if not len(features) and not is_positive:
        features = np.zeros(1)  # where it crosses the y axis
    features = np.unique(np.r_[features, zeros])
    centre = (
        _centre_of_waves(x, bounds, landmarks)
        if is_endless
        else _centre_of_blur(features, landmarks)
    )
    if centre and not origin and not is_positive:
        moved = span_of_features(substitute([node], {X: X + centre})[0], decades, False, -centre)
        low, high = moved.limits
        return Span((low + centre, high + centre), moved.features + centre, *moved[2:])
    if len(features) == len(turns) == 1:
        features = _peak_near(graph_of(node), turns)
    is_endless |= len(edges) > 2 * _SHOWN
    own = _around(node, features, is_endless, is_positive)
    low, high = own or np.add(usual_limits(is_positive), features[:1].sum())
    first = -np.inf if is_defined[0] else edges[0]
    last = np.inf if is_defined[-1] else edges[-1]
    if np.isfinite(last - first) and not is_endless:
        return Span((first, last), features, True, True)
    limits = max(low, first), min(high, last)
    limits = limits if limits[0] < limits[1] else (low, high)
    return Span(limits, features[(features >= low) & (features <= high)], False, own is not None)


def range_of(
    f: Graph, x: Floats, logarithmic: bool = False, closely: bool = True
) -> tuple[Limits | None, bool]:
    """The range of f over evenly spread x, less what runs off to a pole; and whether none does."""

    def scaled(x: Floats) -> Floats:
        return np.log(np.where((y := f(x)) > 0, y, np.nan)) if logarithmic else f(x)

    y = np.r_[np.nan, scaled(x[1:-1]), np.nan]
    if np.isnan(y).all():
        return None, False
    fences = without_tails(y[~np.isnan(y)])
    steps, sizes = np.diff(y), np.abs(y[1:-1])
    turns = y[1:-1][(steps[:-1] * steps[1:] < 0) & (np.abs(np.diff(steps)) < 0.01 * sizes)]
    if len(turns) and np.nanmin(sizes) < np.abs(turns).max() / 20 and not logarithmic:
        turns = np.r_[turns, 0]
    if len(turns) and (room := np.ptp(turns)) > 1e-3 * np.abs(turns).max():
        held = np.r_[turns, np.nanmedian(y)]
        fences = np.array([held.min() - room, held.max() + room])
    peaks = [_peak(scaled, x, y, sign, closely) for sign in (-1, 1)]
    ends = [fence if peak is None else peak for fence, peak in zip(fences, peaks, strict=True)]
    low, high = np.exp(ends) if logarithmic else ends
    return (float(low), float(high)), None not in peaks


def is_constant(node: Node, x: Floats) -> bool:
    """Whether rounding, and nothing else, makes a function vary over evenly spread x."""
    if node.has_bounds:
        lo, hi, _, empty = _bounds_at(node, x)
        return bool(lo[~empty].max(initial=-np.inf) <= hi[~empty].min(initial=np.inf))
    y = graph_of(node)(x)
    turns, kinds = np.count_nonzero(np.diff(np.sign(np.diff(y)))), len(np.unique(y))
    return bool(kinds * 2 < len(y) < turns * 10 and np.ptp(y) < 1e-6 * max(abs(y[0]), 1))


def calm_range(y: Floats, limits: Limits) -> Limits:
    """The part of a graph's range in which it turns or ends level; or else the end nearest to 0."""
    steps = np.diff(y := y[~np.isnan(y)])
    is_calm = np.abs(steps) * len(y) < 0.45 * (limits[1] - limits[0])
    is_calm[1:-1] = steps[1:-1] * steps[:-2] <= 0
    calm = y[:-1][is_calm & (y[:-1] >= limits[0]) & (y[:-1] <= limits[1])]
    return (calm.min(), calm.max()) if len(calm) else (np.clip(0, *limits),) * 2


def crossings(first: Node, second: Node) -> Points:
    """Where two formulas' graphs cross, unless that is often, or far out along their tails."""
    x, difference = ladder(12), first - second
    x = _zeros_and_turns(x, _bounds_at(difference, x))[0] if difference.has_bounds else x[:0]
    y = graph_of(first)(x := x[: _SHOWN * (len(x) <= _SHOWN)])
    return np.array([x, y])[:, np.abs(y) > 1e-3 * np.abs(y).max(initial=1e-3)]


def without_tails(values: Floats) -> Floats:
    """The range of some values, less what lies far beyond most of them, as it does near a pole."""
    low, high = np.quantile(values, [0.08, 0.92])
    return np.clip([low - (high - low) / 2, high + (high - low) / 2], values.min(), values.max())


def _peak(f: Graph, x: Floats, y: Floats, sign: int, closely: bool) -> float | None:
    """The extreme of f on one side, or None if it keeps growing as we close in on it."""
    heights = []
    for _ in range(7 if closely else 14):
        if np.isnan(y).all():
            break
        best = int(np.nanargmax(sign * y))
        heights.append(y[best])
        x = np.linspace(x[max(best - 1, 0)], x[min(best + 1, len(x) - 1)], 65 if closely else 5)
        y = np.r_[np.nan, f(x[1:-1]), np.nan]
    return None if keeps_growing(*np.array(heights)[[0, len(heights) // 2, -1]]) else heights[-1]


def keeps_growing(first: float, middle: float, last: float) -> bool:
    """Whether ever closer looks at an extreme show a pole, or end only in an overflow."""
    early, late = abs(middle - first), abs(last - middle)
    return late > 0.2 * early and late > 1e-4 * abs(last) or abs(last) > LARGEST / 1e10


def _bounds_at(node: Node, x: Floats) -> Interval:
    """Bounds on f's values that cover their rounding errors, so that noise shows no features."""
    if node.has_bounds:
        bounds = program(node).bound({0: x}, rounded=True)[0]
        return Interval(*np.broadcast_arrays(*bounds, x)[:4])
    y = np.broadcast_to(program(node).evaluate({0: x})[0], x.shape)
    slack = 1e-6 * np.abs(y)
    # A NaN that begins only far out is likely to be an overflow, and no edge of the domain.
    is_nan = np.isnan(y)
    nearer = program(node).evaluate({0: x.clip(-500, 500)})[0]
    return Interval(y - slack, y + slack, ~is_nan, is_nan & np.isnan(nearer))


def switches_of(node: Node) -> list[Node]:
    """Short parts of a formula, at whose zeros it has a corner, a pole, an edge or a centre."""
    found: list[Node] = []
    for each in in_order([node]):
        if each.name in ("minimum", "maximum", "less", "less_equal"):
            found.append(each.args[0] - each.args[1])
        elif each.name not in _ARITHMETIC:
            found += each.args[each.name == "divide" :]
    usable = [a for a in dict.fromkeys(found) if a.axes and a.has_bounds and not a.is_condition]
    return [each for each in usable[:200] if program(each).size <= 50]


def _landmarks(node: Node, x: Floats) -> Floats:
    """The zeros of f's switches, such as the centre of a bell too narrow for samples to find."""
    found: set[float] = set()
    for switch in switches_of(node):
        if len(found) < _MOST_LANDMARKS:
            found.update(_few_zeros(graph_of(switch), x).tolist())
    return np.array(sorted(found))


def _few_zeros(f: Graph, x: Floats) -> Floats:
    y = f(x)
    if len(k := np.flatnonzero(np.sign(y[:-1]) * np.sign(y[1:]) < 0)) > 2:
        return np.empty(0)
    lines = np.array([x[k], x[k + 1]])[:, None]
    share = find_roots(lambda points: f(points[0]), lines, y[k], y[k + 1], 1e-13)[0]
    return _between(x[k], x[k + 1], share)


def _between(first: Floats, last: Floats, share: Floats | float = 0.5) -> Floats:
    return np.where(first * last < 0, 0, first + share * (last - first))


def _edges_of_domain(node: Node, x: Floats, is_defined: Mask) -> Floats:
    k = np.flatnonzero(is_defined[:-1] != is_defined[1:])
    lines = np.array([x[k], x[k + 1]])[:, None]
    share = find_flips(lambda points: ~_bounds_at(node, points[0]).empty, lines, is_defined[k], 30)
    return _between(x[k], x[k + 1], share)


def _zeros_and_turns(x: Floats, bounds: Interval) -> tuple[Floats, Floats, bool]:
    """The zeros and turns that samples resolve, and whether they go on until samples can't."""
    is_lost = bounds.empty | (np.maximum(-bounds.lo, bounds.hi) < 1 / LARGEST)  # to underflow
    lo, hi = (np.where(is_lost, np.nan, end) for end in bounds[:2])
    zeros, _ = _flips(x, (lo > 0) * 1 - (hi < 0))
    turns, after = _flips(x, (lo[1:] > hi[:-1]) * 1 - (hi[1:] < lo[:-1]), width=1)
    is_dense = np.convolve(np.bincount(after, minlength=len(x)), np.ones(25), "same") > 7
    is_unresolved = np.convolve(is_dense, np.ones(25), "same") > 0
    unresolved = np.abs(turns[is_unresolved[after]])
    # Turns that thicken toward 0, as those of sin(1/x) do, have only noise within them.
    is_within = np.abs(np.log10(np.abs(x) / unresolved.min(initial=np.inf)) + 2) < 0.5
    is_clear = ((hi - lo <= 1e-3 * np.abs(hi)) & is_within).sum() > is_within.sum() / 4
    if is_clear and unresolved.max() > 8 * unresolved.min():
        return zeros, turns, True
    zeros = zeros[~is_unresolved[np.searchsorted(x, zeros)]]
    rims = x[np.flatnonzero(np.diff(is_unresolved))]
    return zeros, np.r_[turns[~is_unresolved[after]], rims], False


def _centre_of_waves(x: Floats, bounds: Interval, landmarks: Floats) -> float:
    """A landmark at which f is far larger than it is about 0, as in a packet; or else 0."""
    sizes = np.where(bounds.empty, 0, np.maximum(np.maximum(bounds.lo, -bounds.hi), 0))
    for place in landmarks:
        there, near_zero = np.abs(x / place - 1) < 0.1, np.abs(x / place) < 0.5
        if sizes[there].max() > 5 * sizes[near_zero].max(initial=0):
            return float(place)
    return 0.0


def _centre_of_blur(features: Floats, landmarks: Floats) -> float:
    """The middle of features that are too close for the samples to tell apart; or else 0."""
    is_blurred = len(features) and not len(landmarks) and _are_one(features[0], features[-1])
    return float(features.mean()) if is_blurred else 0.0


def _peak_near(f: Graph, x: Floats) -> Floats:
    reach = _RESOLVED * np.abs(x)
    way = np.sign(2 * f(x) - f(x - 2 * reach) - f(x + 2 * reach))
    return closest(lambda near: -way * f(near[0]), x[None], reach, zooms=40)[0]


def _are_one(low: float, high: float) -> bool:
    return high - low <= _RESOLVED * max(-low, high)


def _flips(x: Floats, signs: Indices, width: int = 0) -> tuple[Floats, Indices]:
    """Where signs change, passing over those that are 0; and the sample after each change.

    Each sign is of a sample, or of a step from it that is `width` samples long.
    """
    known = np.flatnonzero(signs)
    flips = np.flatnonzero(np.diff(signs[known]))
    return _between(x[known[flips]], x[known[flips + 1] + width]), known[flips + 1]


def _around(node: Node, features: Floats, is_endless: bool, is_positive: bool) -> Limits | None:
    """The range of x about some features, or None if f has no scale of its own."""
    if not len(features):
        knee = _knee(node, 0, 1) if is_positive else 0
        return (knee / 100, knee * 100) if knee else None
    if is_endless:
        features = features[np.r_[True, np.diff(features) > _RESOLVED * np.abs(features[1:])]]
        features = features[np.argsort(np.abs(features), kind="stable")[: 2 * _SHOWN + 1]]
        features = np.sort(features[np.abs(features) <= 3.3 * np.abs(features[:5]).max()])
    low, high = float(features[0]), float(features[-1])
    if is_positive:
        return low / 10, high * 10
    if is_endless and high > low:
        return min(low, -high / 2), max(high, -low / 2)
    if not _are_one(low, high):
        return _with_tails(graph_of(node), low, high)
    left, right = 3 * _knee(node, low, -1), 3 * _knee(node, high, 1)
    if not (usual := max(left, right, 1e-6 * abs(low) * (abs(low) > 1e7))):
        return None
    return low - max(left or usual, usual / 2), high + max(right or usual, usual / 2)


def _with_tails(f: Graph, low: float, high: float) -> Limits:
    """Limits that go on to each side until f levels off, or would dwarf what lies between."""
    bottom, top = range_of(f, low + (high - low) * uneven_shares(500))[0] or (0, 0)
    distances, ends = (high - low) * np.r_[np.geomspace(1 / 8, 4, 41), 40], []
    for x in (low - distances, high + distances):
        y = f(x)
        height = np.abs(y - (bottom + top) / 2)
        is_steep = (height[:-1] > 1.5 * (top - bottom)) & (np.diff(height) > 0)
        is_level = ~(np.abs(y[:-1] - y[-1]) > 0.03 * (top - bottom)) & ~np.isnan(y[-1])
        stays_level = np.logical_and.accumulate(is_level[::-1])[::-1]
        is_end = is_steep | stays_level & (distances[:-1] > 0.75 * (high - low))
        ends.append(float(x[np.r_[is_end[:-1], True].argmax()]))
    return ends[0], ends[1]


def _knee(node: Node, x: float, way: int) -> float:
    """How far from x f stops following one power of the distance; 0 if it never does."""
    distance = np.logspace(-9, 3, 121) * abs(x) if x else np.logspace(-24, 24, 481)
    y = graph_of(node)(x + way * distance)
    change, noise = np.abs(np.diff(y)), 1e-9 * np.abs(y[1:])
    if node.has_bounds:
        errors = np.ptp(_bounds_at(node, x + way * distance)[:2], axis=0)
        noise = np.maximum(noise, 100 * (errors[:-1] + errors[1:]))
    elif change[0] == 0 and (change > 0).any():  # terms cancel, and a first step is their rounding
        noise = np.maximum(noise, 1e3 * change[change > 0][0])
    powers = 10 * np.diff(np.log10(np.where(change > noise, change, np.nan)))
    known = np.flatnonzero(np.isfinite(powers))
    if len(known) and abs(powers[known[0]]) > 50:  # no power leads in, as for exp(-1/x)
        known = known[np.logical_or.accumulate(np.abs(powers[known]) < 1)]
    if len(known) < 10:
        return 0.0
    # A feature is placed only roughly, which can raise the power from 1 to its order at first.
    falls = powers[known] < np.maximum.accumulate(powers[known]) - 0.85
    is_steep = (powers[known] > powers[known[0]] + 2) & (powers[known[-1]] > 20)
    # Past the knee of an exponential, all else would soon be dwarfed.
    knees = (distance[known + 1] / np.where(is_steep, 2.5, 1))[falls | is_steep]
    return float(knees[0]) if len(knees) else 0.0
