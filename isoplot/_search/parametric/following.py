"""Following a path over its range of t, which may have no end."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._field.drawing import Path
from ..._field.estimates import function_of
from ..._field.function import Function
from ..._field.view import LINEAR, View
from ..._graph.node import Node, in_order
from ..._graph.relations import depth_of
from ..._graph.rewrite.canonical import canonical
from ..._program.program import program
from ..._util.arguments import Limits
from ..._util.arrays import spread
from ..._util.lazy import spatial
from ..._util.types import Array, Floats, Points, Sampler, Segments
from ..diagnostics import Diagnostics
from ..segments import joined, shortened
from .chords import find_chords

TURNS = 100  # of 2π, drawn to each side of a path that never repeats, leaves or settles

_STEPS = 1024  # the size of a view of t
_OCTAVES = 2.0 ** np.arange(3, 40)  # of t, in each of which the rest of a path is sampled
_SETTLED = 4.0  # px; a path that is still this large after TURNS turns is straight, or a blot
_POINT = 0.1  # px, below which the rest of a path is a point
_PERIODS = {"sin": math.tau, "cos": math.tau, "tan": math.pi, "floor": 1, "ceil": 1, "rint": 1}


class Polyline(NamedTuple):
    """A path as it was found. Each segment's last coordinate is in the components' view of t."""

    components: list[Function]
    segments: Segments  # in order
    diagnostics: Diagnostics
    goes_far: bool = False  # it was followed for more than `TURNS` turns


def follow(
    path: Path,
    screen: View,
    margin: float,
    components_over: Callable[[View], list[Function]],
    few_turns: bool,
) -> Polyline:
    """One period of a path, or all of it until the rest is out of view or already inked.

    With `few_turns`, no more than `TURNS` turns of an endless one are followed.
    """
    low, high = path.domain
    start = min(max(0.0, low), high)

    def over(domain: Limits, is_vast: bool = False) -> Polyline:
        view = View.upright([domain], [_STEPS], [(np.arcsinh, np.sinh) if is_vast else LINEAR])
        components = components_over(view)
        return Polyline(components, *find_chords(components, screen, margin))

    def around(reach: float) -> Polyline:
        return over((max(low, start - reach), min(high, start + reach)), reach > 1e4)

    is_traced, is_finite = all(node.has_bounds for node in path.components), high - low < math.inf
    if low >= high:
        return Polyline([], joined([], len(path.components) + 1), Diagnostics())
    is_short = is_finite and (high - low <= TURNS * math.tau or not is_traced)
    if not is_short and (period := period_of(path)):
        first = max(min(start, high - period), low)
        return over((first, min(first + period, high)))
    if is_finite:
        return over((low, high))
    if few_turns or not is_traced:
        return _cut_short(around(TURNS * math.tau))
    rest = _rest(path, start, screen)
    if (settled := _reach(rest, screen, _SETTLED)) <= _OCTAVES[-1]:
        end = _reach(rest, screen, _POINT)
        reach = max(settled, min(end, TURNS * math.tau))
        offsets = np.geomspace(reach, end, 40 if end > reach else 0)
        tails = np.clip([start - offsets[::-1], start + offsets], low, high)
        return _with_tails(around(reach), tails, screen)._replace(goes_far=reach > TURNS * math.tau)
    for reach in (16, 64, 256, TURNS * math.tau):
        found = around(reach)
        if _is_inked(rest[:, reach < 2 * _OCTAVES], found.segments, screen):
            return found
    return _cut_short(found)


def _cut_short(found: Polyline) -> Polyline:
    found.diagnostics.cut_short = True
    return found


def holds_along(condition: Node, like: Function) -> Sampler:
    """A condition on t, at points whose last coordinate is t in the view of `like`."""
    f = function_of(canonical(condition), like.view, like.budget)
    return lambda points: f.on_edges(points[-1:], 0) > 0.5


def period_of(path: Path) -> float | None:
    """The least multiple of a wave's half period after which the path is seen to repeat."""
    (low, high), is_traced = path.domain, all(node.has_bounds for node in path.components)
    start = max(low, min(0.0, high - TURNS * math.tau))
    nodes = (*path.components, depth_of(path.guard)) if is_traced else path.components
    units = _half_periods(path) if is_traced else [math.pi, 1.0]
    periods = np.unique(np.outer(units, np.arange(1, 1001 if is_traced else 25)))

    def repeats(t: Floats) -> Array:
        here, later = program(*nodes).at(t), program(*nodes).at(t + periods)
        slack = 1e-9 * np.abs(here).max(initial=0, where=np.isfinite(here))
        return np.isclose(later, here, 1e-7, slack, equal_nan=True).all(axis=(0, 1))

    periods = periods[repeats(np.array([[start + 0.618]]))][: 1000 if is_traced else 2]
    periods = periods[repeats(start + spread(32 if is_traced else 4, 1).T * periods)]
    return float(periods[0]) if len(periods) else None


def _half_periods(path: Path) -> list[float]:
    """The half period of each periodic operation whose argument is linear in t."""
    found = set()
    for node in in_order(path.components):
        period = _PERIODS.get(node.name) or node.name == "remainder" and node.args[1].value
        if period:
            a, b, c = np.broadcast_to(program(node.args[0]).evaluate({0: np.arange(1.0, 4)})[0], 3)
            if a != b and math.isclose(b - a, c - b, rel_tol=1e-9):
                found.add(abs(period / (b - a)) / 2)
    return sorted(found)[-8:]


def _rest(path: Path, start: float, screen: View) -> Points:
    """Samples in pixels, or NaN off the path, shaped (coordinates, octaves, ways, samples)."""
    offsets = _OCTAVES[:, None] * (1 + spread(512, 1))
    t = start + np.stack([offsets, -offsets], axis=1)
    *data, holds = program(*path.components, path.guard).evaluate({0: t})
    is_drawn = holds & (t >= path.domain[0]) & (t <= path.domain[1])
    return np.array([np.where(is_drawn, x, np.nan) for x in screen.to_pixels(data)])


def _reach(rest: Points, screen: View, least: float) -> float:
    """The end of the last octave that may pass through the window, with `least` px yet to go."""
    size = np.reshape(screen.size, (-1, 1, 1, 1))
    gap = np.fmin.reduce(np.maximum(-rest, rest - size).max(axis=0), axis=-1)
    # Between samples the path may come nearer, by a small part of the ground that they cover.
    pairs = np.nan_to_num(np.abs(np.diff(rest)).max(axis=0), posinf=0)
    is_near = gap < 16 + 0.2 * np.median(pairs, axis=-1)
    # The box around each octave and all that follow it.
    low, high = (op.accumulate(op.reduce(rest, -1)[:, ::-1], 1) for op in (np.fmin, np.fmax))
    matters = (is_near & ((high - low).max(axis=0)[::-1] > least)).any(axis=-1)
    return float(2 * _OCTAVES[matters].max(initial=_OCTAVES[0]))


def _with_tails(polyline: Polyline, tails: Floats, screen: View) -> Polyline:
    """Carry a path on to its limits by short chords, through a row of t before it and one after."""
    (u,) = polyline.components[0].view.to_pixels([tails])
    points = np.array([*screen.to_pixels([f.values([u]) for f in polyline.components]), u])
    chords = np.array([points[..., :-1], points[..., 1:]])
    moves = np.abs(chords[1] - chords[0])
    is_kept = (moves[:-1].max(axis=0) <= _SETTLED) & (moves[-1] > 0)
    before, after = (chords[:, :, k, is_kept[k]] for k in (0, 1))
    return polyline._replace(segments=np.concatenate([before, polyline.segments, after], axis=-1))


def _is_inked(rest: Points, segments: Segments, screen: View) -> bool:
    points = rest.reshape(len(rest), -1)
    points = points[:, ((points >= 0) & (points <= np.reshape(screen.size, (-1, 1)))).all(axis=0)]
    ink = shortened(segments[:, :-1], 0.25)[0]
    if not (points.size and ink.size):
        return False
    return bool(spatial.KDTree(ink.T).query(points.T, distance_upper_bound=0.3)[0].max() < 0.3)
