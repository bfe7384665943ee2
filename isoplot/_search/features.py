"""What is worth seeing of a function of one variable: zeros, turns, corners and the domain's edges."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._arguments import LARGEST, Limits
from .._graph.intervals.core import Interval
from .._graph.node import Node, X, in_order
from .._program.program import program
from .._types import Floats, Mask
from .framing import without_tails
from .roots import find_flips, find_roots

Graph = Callable[[Floats], Floats]

USUAL_REACH = 10.0

_PER_DECADE = 40
_ARITHMETIC = ("add", "subtract", "multiply", "negative")
_MOST_LANDMARKS = 16
_SHOWN = 6  # features to each side, of a function that has no end of them


class Span(NamedTuple):
    limits: Limits
    features: Floats
    is_whole: bool  # f is undefined outside it


def graph_of(node: Node) -> Graph:
    def values(x: Floats) -> Floats:
        y = np.broadcast_to(program(node).evaluate({0: x})[0], x.shape)
        return np.where(np.abs(y) < LARGEST, y, np.nan)

    return values


def span_of_features(node: Node, decades: int, is_positive: bool) -> Span:
    """The range of x to show. Samples spread over every scale, about 0 and about each landmark."""
    ladder = np.logspace(-decades, decades, 2 * decades * _PER_DECADE + 1) * 1.0137
    x = ladder if is_positive else np.r_[-ladder[::-1], ladder]
    landmarks = _landmarks(node, x)
    near = np.logspace(-11, -1, 10 * _PER_DECADE // 2)
    x = np.unique(np.r_[x, np.outer(landmarks[landmarks != 0], 1 + np.r_[-near, near]).ravel()])
    bounds = _bounds_at(node, x)
    is_defined = ~bounds.empty
    if not is_defined.any():
        return Span(
            (0.1, 100.0) if is_positive else (-USUAL_REACH, USUAL_REACH), np.empty(0), False
        )
    edges = _edges_of_domain(node, x, is_defined)
    zeros, turns, is_endless = _zeros_and_turns(x, bounds)
    features = np.unique(np.r_[landmarks, edges, turns])
    if not len(features) and not is_positive:
        features = np.zeros(1)  # where it crosses the y axis
    features = np.unique(np.r_[features, zeros])
    is_endless |= len(edges) > 2 * _SHOWN
    low, high = _around(graph_of(node), features, is_endless, is_positive)
    first = -np.inf if is_defined[0] else edges[0]
    last = np.inf if is_defined[-1] else edges[-1]
    if np.isfinite(last - first) and not is_endless:
        return Span((first, last), features, True)
    limits = (
        (max(low, first), min(high, last)) if max(low, first) < min(high, last) else (low, high)
    )
    return Span(limits, features[(features >= low) & (features <= high)], False)


def range_of(
    f: Graph, x: Floats, logarithmic: bool = False, closely: bool = True
) -> tuple[Limits, bool] | None:
    """The range of f over some evenly spread x, less what runs off to a pole; and whether none does."""

    def scaled(x: Floats) -> Floats:
        return np.log(np.where((y := f(x)) > 0, y, np.nan)) if logarithmic else f(x)

    y = np.r_[np.nan, scaled(x[1:-1]), np.nan]
    if np.isnan(y).all():
        return None
    fences = without_tails(y[~np.isnan(y)])
    steps, sizes = np.diff(y), np.abs(y[1:-1])
    turns = y[1:-1][(steps[:-1] * steps[1:] < 0) & (np.abs(np.diff(steps)) < 0.01 * sizes)]
    if len(turns) and np.nanmin(sizes) < np.abs(turns).max() / 20 and not logarithmic:
        turns = np.r_[turns, 0]
    if len(turns) and (room := np.ptp(turns)) > 1e-3 * np.abs(turns).max():
        fences = np.array([turns.min() - room, turns.max() + room])
    peaks = [_peak(scaled, x, y, sign, closely) for sign in (-1, 1)]
    ends = [fence if peak is None else peak for fence, peak in zip(fences, peaks, strict=True)]
    low, high = np.exp(ends) if logarithmic else ends
    return (float(low), float(high)), None not in peaks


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
    early, late = np.abs(np.diff(np.array(heights)[[0, len(heights) // 2, -1]]))
    return None if late > 0.2 * early and late > 1e-4 * abs(heights[-1]) else heights[-1]


def _bounds_at(node: Node, x: Floats) -> Interval:
    """Values with their rounding errors, so that noise shows no features."""
    if node.has_bounds:
        bounds = program(node).bound({0: x}, rounded=True)[0]
        return Interval(*np.broadcast_arrays(*bounds, x)[:4])
    y = np.broadcast_to(program(node).evaluate({0: x})[0], x.shape)
    slack = 1e-6 * np.abs(y)
    return Interval(
        y - slack, y + slack, ~np.isnan(y), np.isnan(y) & (np.abs(x) < 500) | np.isnan(y).all()
    )


def _landmarks(node: Node, x: Floats) -> Floats:
    """Where a function's argument is 0, as at the centre of a bell too narrow for samples to find."""
    inner = (each for each in in_order([node]) if each.operation and each.name not in _ARITHMETIC)
    args = []
    for each in inner:
        is_choice = each.name in ("minimum", "maximum", "less", "less_equal")
        args += [each.args[0] - each.args[1]] if is_choice else each.args[each.name == "divide" :]
    found: list[float] = []
    for arg in [a for a in dict.fromkeys(args) if a.axes and a.has_bounds and not a.is_condition][
        :200
    ]:
        if len(set(found)) >= _MOST_LANDMARKS or program(arg).size > 50:
            continue
        f = graph_of(arg)
        y = f(x)
        if len(k := np.flatnonzero(np.sign(y[:-1]) * np.sign(y[1:]) < 0)) in (1, 2):
            lines = np.array([x[k], x[k + 1]])[:, None]
            share = find_roots(lambda points, f=f: f(points[0]), lines, y[k], y[k + 1], 1e-13)[0]  # type: ignore[misc]
            found += np.where(x[k] * x[k + 1] < 0, 0, x[k] + share * (x[k + 1] - x[k])).tolist()
    return np.unique(found) if node is not X else np.empty(0)


def _edges_of_domain(node: Node, x: Floats, is_defined: Mask) -> Floats:
    k = np.flatnonzero(is_defined[:-1] != is_defined[1:])
    lines = np.array([x[k], x[k + 1]])[:, None]
    share = find_flips(lambda points: ~_bounds_at(node, points[0]).empty, lines, is_defined[k], 30)
    return np.where(x[k] * x[k + 1] < 0, 0, x[k] + share * (x[k + 1] - x[k]))


def _zeros_and_turns(x: Floats, bounds: Interval) -> tuple[Floats, Floats, bool]:
    """Those that the samples resolve, and whether others follow without end."""
    lo, hi = (np.where(bounds.empty, np.nan, end) for end in bounds[:2])
    found = []
    for signs in ((lo > 0) * 1 - (hi < 0), (lo[1:] > hi[:-1]) * 1 - (hi[1:] < lo[:-1])):
        known = np.flatnonzero(signs)
        flips = np.flatnonzero(np.diff(signs[known]))
        found.append((known[flips], known[flips + 1]))
    turns = found[1][1]
    is_crowd = np.convolve(np.bincount(turns, minlength=len(x)), np.ones(25), "same") > 7
    is_crowd = np.convolve(is_crowd, np.ones(25), "same") > 0
    crowd = np.abs(x[is_crowd & (np.bincount(turns, minlength=len(x)) > 0)])
    is_endless = bool(len(crowd)) and crowd.max() > 1e4 * max(crowd.min(), 1e-3)
    zeros, turning = (
        np.where(x[a] * x[b] < 0, 0, (x[a] + x[b]) / 2)[~is_crowd[b]] for a, b in found
    )
    ends = x[np.flatnonzero(np.diff(is_crowd))] if not is_endless else []
    if is_endless:  # those just before the crowd are needed too
        zeros, turning = (np.where(x[a] * x[b] < 0, 0, (x[a] + x[b]) / 2) for a, b in found)
    return zeros, np.r_[turning, ends], is_endless


def _around(f: Graph, features: Floats, is_endless: bool, is_positive: bool) -> Limits:
    if not len(features):
        return 0.1, 100.0
    if is_endless:
        features = features[np.r_[True, np.diff(features) > 0.07 * np.abs(features[1:])]]
        features = np.sort(features[np.argsort(np.abs(features), kind="stable")[: 2 * _SHOWN + 1]])
    low, high = float(features[0]), float(features[-1])
    if is_positive:
        return low / 10, high * 10
    if is_endless and high > low:
        return low, high
    width = high - low if high - low > 0.07 * max(-low, high) else 0.0
    knees = [_knee(f, end, way) for end, way in ((low, -1), (high, 1))]
    reaches = [max(width / 2, min(3 * knee, 4 * width or np.inf)) for knee in knees]
    usual = max(reaches) or max(USUAL_REACH, 1e-6 * abs(low), high - low)
    return low - (reaches[0] or usual), high + (reaches[1] or usual)


def _knee(f: Graph, x: float, way: int) -> float:
    """How far from x it is before f stops following one power of the distance; 0 if it never does."""
    distance = np.logspace(-3, 3, 61) * abs(x) if x else np.logspace(-24, 24, 481)
    distance = np.r_[np.logspace(-9, -3, 60, endpoint=False) * abs(x), distance] if x else distance
    y = f(x + way * distance)
    change = np.abs(np.diff(y))
    powers = np.diff(np.log(np.where(change > 1e-9 * np.abs(y[1:]), change, np.nan))) / np.log(
        10**0.1
    )
    known = np.flatnonzero(np.isfinite(powers))
    if len(known) < 10:
        return 0.0
    # A feature is placed only roughly, which can raise the power from 1 to its order at first.
    falls = powers[known] < np.maximum.accumulate(powers[known]) - 1
    soars = (powers[known] > powers[known[0]] + 2) & (powers[known[-1]] > 20)
    bent = known[falls | soars]
    return float(distance[bent[0] + 1]) if len(bent) else 0.0
