"""Choose a window for a curve or region, where the user gave none or only half of one."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .._arguments import LARGEST, Limits
from .._field.model import Model
from .._graph.node import TRUE, Node
from .._types import Array
from .bends import find_bends, is_polynomial
from .scene import find_scene
from .subject import Subject
from .view import View

_PIXELS = 128
_EFFORT = 0.02
_FARTHEST = 1e15
_DEFAULT_REACH = 10.0
_MOST_STRETCH = 4  # the ratio of spans up to which equal aspect still fills the Axes

Given = Sequence[Limits | None]


class Framing(NamedTuple):
    xlim: Limits
    ylim: Limits
    equal: bool  # whether both axes should have one scale
    bounded: bool  # whether all of the curve is inside


def frame_curve(
    subject: Model | Subject,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    *,
    logarithmic: Sequence[bool] = (False, False),
) -> Framing:
    """A tight window with no margins. Limits that are given are kept."""
    subject = subject if isinstance(subject, Subject) else Subject(subject)
    explicit = subject.model.formula.explicit and not subject.filled
    bounded = False
    with np.errstate(all="ignore"):
        if xlim is None or ylim is None and not explicit:
            window, bounded = _around(subject, (xlim, ylim), logarithmic, explicit)
            if not (bounded or xlim or ylim or any(logarithmic)):
                window = _widened(window, _bends(subject), explicit)
            xlim, found = window
            ylim = ylim if explicit and not bounded else found
        if ylim is None:
            ylim = _range_of_graph(subject, xlim, logarithmic)
    equal = not explicit and not any(logarithmic) and are_comparable(xlim, ylim)
    return Framing(xlim, ylim, equal, bounded)


def are_comparable(xlim: Limits, ylim: Limits) -> bool:
    return 1 / _MOST_STRETCH <= abs((xlim[1] - xlim[0]) / (ylim[1] - ylim[0])) <= _MOST_STRETCH


def is_seen(subject: Subject, xlim: Limits, ylim: Limits) -> bool:
    return _points(subject, View.linear(xlim, ylim, (_PIXELS, _PIXELS))).size > 0


def _around(
    subject: Subject, given: Given, logarithmic: Sequence[bool], explicit: bool
) -> tuple[list[Limits], bool]:
    """Look at the whole plane through a lens that shrinks what is far away, then close in."""
    view = _lens(given, logarithmic)
    try:
        if not any(given) and _runs_off(subject, view):
            usual = _part_of_endless(subject, np.empty((2, 0)), given, logarithmic, explicit)
            defined = explicit and not np.isnan(_graph(subject, np.array(usual[0]), False)).all()
            if defined or is_seen(subject, *usual):
                return usual, False
        pixels = _points(subject, view)
    except Exception:
        if not subject.model.whole.black_boxes:
            raise
        pixels = np.empty((2, 0))  # a black box need not work so far out; `plot` tries it again
    free = np.array([limits is None for limits in given])
    if pixels.size and np.abs(pixels[free] - _PIXELS / 2).max() < _PIXELS / 2 - 1:
        return _fitted(subject, view, pixels, given, logarithmic), True
    points = np.array(view.data(*pixels))
    return _part_of_endless(subject, points, given, logarithmic, explicit), False


def _runs_off(subject: Subject, view: View) -> bool:
    """A quick sign that a curve has no end, which saves searching all of a periodic one."""
    f, relation = subject.seen(view)
    side, ends = np.linspace(0, _PIXELS, 512), np.array([[0.0], [_PIXELS]])

    def on_border(node: Node) -> Array:
        return np.vstack([f.of(node).values(side, ends), f.of(node).values(ends, side)])

    signs = [np.sign(on_border(each.value)) for each in relation.equations if each.guard is TRUE]
    return on_border(relation.area).any() or any((abs(np.diff(s)) == 2).any() for s in signs)


def _scale(logarithmic: bool) -> tuple[Callable[..., Array], Callable[..., Array]]:
    return (np.log, np.exp) if logarithmic else (np.positive, np.positive)


def _axis(limits: Limits | None, logarithmic: bool) -> Callable[[Array], Array]:
    forward, back = _scale(logarithmic) if limits or logarithmic else (np.arcsinh, np.sinh)
    ends = limits or (1 / _FARTHEST if logarithmic else -_FARTHEST, _FARTHEST)
    low, high = forward(ends)
    return lambda pixel: back(low + (high - low) * pixel / _PIXELS)


def _lens(window: Given, logarithmic: Sequence[bool]) -> View:
    """A coarse view of `window`, in which an axis with no limits holds the whole line."""
    x, y = (_axis(*pair) for pair in zip(window, logarithmic, strict=True))
    return View(x, y, (_PIXELS, _PIXELS))


def _points(subject: Subject, view: View) -> Array:
    """Pixels that the curve, or the region, is seen to hold."""
    scene = find_scene(subject, view, 0, _EFFORT)
    corners = [np.reshape(cells.corners(), (2, -1)).clip(0, _PIXELS) for cells in scene.solids]
    points = np.concatenate([*scene.outline, *corners], axis=1)
    return points[:, np.abs(points - _PIXELS / 2).max(axis=0) <= _PIXELS / 2]


def _fitted(
    subject: Subject, view: View, pixels: Array, given: Given, logarithmic: Sequence[bool]
) -> list[Limits]:
    free = np.array([limits is None for limits in given])
    for _ in range(8):
        extent = np.array([pixels.min(axis=1), pixels.max(axis=1)])
        ends = np.sort(view.data(*extent.T), axis=1)
        around = np.sort(view.data(*(extent + [[-1], [1]]).T), axis=1)
        too_fine = np.diff(around).ravel() < 1e-12 * np.maximum(np.abs(around).max(axis=1), 1e-3)
        if not (free & ~too_fine & (np.ptp(extent, axis=0) < 0.8 * _PIXELS)).any():
            break
        window = [limits or (low, high) for limits, (low, high) in zip(given, around, strict=True)]
        view = _lens(window, logarithmic)
        if not (pixels := _points(subject, view)).size:
            break
    spans = np.where(np.ptp(extent, axis=0) > 8, np.diff(ends).ravel(), 0)
    spare = spans.max() / 2 or max(1.0, 1e-3 * np.abs(ends).max())
    return [
        limits or ((low, high) if span else _about(low, spare, log))
        for limits, (low, high), span, log in zip(
            given, ends.tolist(), spans, logarithmic, strict=True
        )
    ]


def _about(centre: float, reach: float, logarithmic: bool) -> Limits:
    return (centre / 10, centre * 10) if logarithmic else (centre - reach, centre + reach)


def _part_of_endless(
    subject: Subject, points: Array, given: Given, logarithmic: Sequence[bool], explicit: bool
) -> list[Limits]:
    """A window about the origin that takes in the nearest part of the curve."""
    if any(given):
        axis = int(given[0] is not None)
        fixed = given[1 - axis]
        assert fixed
        other = _spread_across(points, axis, fixed, logarithmic[axis])
        return [limits or other for limits in given]
    nearest = np.abs(points[: 1 if explicit else 2]).max(axis=0).min() if points.size else 0
    reach = float(max(_DEFAULT_REACH if explicit else _DEFAULT_REACH / 2, 2.5 * nearest))
    window = [(0.1, 10 * reach) if log else (-reach, reach) for log in logarithmic]
    if explicit:
        window[0] = _domain(subject, window[0], logarithmic[0])
    return window


def _bends(subject: Subject) -> Array:
    f = subject.model.whole
    if subject.where or not is_polynomial(f.node):
        return np.empty((2, 0))
    lens = _lens((None, None), (False, False))
    starts = np.array(lens.data(*find_scene(subject, lens, 0, _EFFORT).outline[0]))
    return find_bends(f.of(f.node - (subject.level or 0)), starts)


def _widened(window: list[Limits], points: Array, explicit: bool) -> list[Limits]:
    """`window`, with room around `points` if any is outside it. A graph's y is framed later."""
    low, high = np.transpose(window)
    outside = (points < low[:, None]) | (points > high[:, None])
    if not outside[: 1 if explicit else 2].any():
        return window
    least, most = points.min(axis=1, initial=0), points.max(axis=1, initial=0)
    room = (most - least) / 2
    low, high = np.minimum(low, least - room), np.maximum(high, most + room)
    return list(zip(low.tolist(), high.tolist(), strict=True))


def _spread_across(points: Array, axis: int, fixed: Limits, logarithmic: bool) -> Limits:
    """Limits for one axis that hold the branch nearest to 0 along most of the other."""
    reach = abs(fixed[1] - fixed[0]) / 2
    if not points.size:
        return _about(1.0 * logarithmic, reach, logarithmic)
    values = np.log(points[axis]) if logarithmic else points[axis]
    bins = np.digitize(points[1 - axis], np.linspace(*fixed, 33))
    nearest = np.array([min(values[bins == k], key=abs) for k in np.unique(bins)])
    if logarithmic:
        low, high = np.exp(_without_outliers(nearest))
        return low / 2, high * 2
    reach = max(reach, 1.5 * float(np.median(np.abs(nearest))))
    return -reach, reach


def _graph(subject: Subject, x: Array, logarithmic: bool) -> Array:
    y = -subject.model.whole.values([x, np.zeros_like(x)])
    return np.where((np.abs(y) < LARGEST) & ((y > 0) | (not logarithmic)), y, np.nan)


def _domain(subject: Subject, xlim: Limits, logarithmic: bool) -> Limits:
    x = _axis(xlim, logarithmic)(np.linspace(0, _PIXELS, 2001))
    defined = x[~np.isnan(_graph(subject, x, False))]
    return (float(defined[0]), float(defined[-1])) if len(defined) > 1 else xlim


def _range_of_graph(subject: Subject, xlim: Limits, logarithmic: Sequence[bool]) -> Limits:
    """The range of an explicit f, less the parts that run off to a pole."""
    # Off the round numbers, where a sample could land on a pole and pass for a peak.
    stations = np.arange(-0.618034, 4001) * (_PIXELS / 4000)
    x = _axis(xlim, logarithmic[0])(stations[1:-1])
    y = _graph(subject, x, logarithmic[1])
    if np.isnan(y).all():
        return _about(1.0 * logarithmic[1], 1, logarithmic[1])
    forward, back = _scale(logarithmic[1])
    fences = back(_without_outliers(forward(y[~np.isnan(y)])))
    x, y = np.r_[xlim[0], x, xlim[1]], np.r_[np.nan, y, np.nan]
    low, high = (
        float(fence if (peak := _peak(subject, x, y, sign, logarithmic[1])) is None else peak)
        for sign, fence in zip((-1, 1), fences, strict=True)
    )
    if high - low <= 1e-12 * abs(high):
        return _about(low, max(1, abs(low) / 10), logarithmic[1])
    return low, high


def _peak(subject: Subject, x: Array, y: Array, sign: int, logarithmic: bool) -> float | None:
    """The extreme of f on one side, or None if it keeps growing as we close in on it."""
    heights = []
    for _ in range(7):
        if np.isnan(y).all():
            break
        best = int(np.nanargmax(sign * y))
        heights.append(y[best])
        x = np.linspace(x[max(best - 1, 0)], x[min(best + 1, len(x) - 1)], 65)
        y = _graph(subject, x, logarithmic)
        y[[0, -1]] = np.nan
    scaled = np.log(heights) if logarithmic else np.array(heights)
    early, late = np.abs(np.diff(scaled[[0, len(scaled) // 2, -1]]))
    return None if late > 0.2 * early and late > 1e-6 * abs(scaled[-1]) else heights[-1]


def _without_outliers(values: Array) -> Array:
    low, high = np.quantile(values, [0.08, 0.92])
    return np.clip([low - (high - low) / 2, high + (high - low) / 2], values.min(), values.max())
