"""What framing does alike in the plane and in space.

It is a coarse search: through a view that holds all space, and then through closer ones. A
parametric or polar curve needs no search, since each of its coordinates is a graph over t.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import NamedTuple

import numpy as np

from .._field.drawing import Path
from .._field.formula import Formula
from .._field.view import LINEAR, LOG, Scale, View
from .._graph.node import UNDEFINED, Node, apply
from .._search.parametric.following import period_of
from .._util.arguments import Limits
from .._util.arrays import uneven_shares
from .._util.types import Floats, Mask, Points
from .features import USUAL_REACH, graph_of, is_constant, range_of, span_of_features, usual_limits
from .knots import knots_of

Given = Sequence[Limits | None]  # for each axis, its limits if they are known

_FARTHEST = 1e15  # beyond this, floats are more than a tenth apart
_FARTHEST_COSTLY = 1e3  # for an f whose few samples must not be spread too thin
_NEAREST = 1e-6  # a wide view is logarithmic from here out
_WIDE: Scale = (lambda x: np.arcsinh(x / _NEAREST), lambda s: np.sinh(s) * _NEAREST)
_ZOOMS = 14  # each gains about a digit, and a float has few more


class Survey(NamedTuple):
    """The pixels of a view at which one look sees some of the curve or surface."""

    view: View
    pixels: Points

    @property
    def points(self) -> Points:
        return np.array(self.view.to_data(self.pixels))

    @property
    def open_ends(self) -> Mask:
        """Shaped (axes, 2): whether what is seen reaches the low and the high side of the view."""
        low, high = extent_of(self.pixels).T
        return np.transpose([low < 1, high > np.array(self.view.size) - 1])


class Surveyor:
    """Looks for the curve or surface of a formula. A subclass says what one look shows."""

    formula: Formula
    logarithmic: Sequence[bool]  # for each axis
    is_costly = False  # whether f is a black box that can't be looked at freely

    def look(self, view: View) -> Points:
        """The pixels at which something is seen."""
        raise NotImplementedError

    def view(self, window: Given, pixels: int) -> View:
        """A coarse view of `window`, in which an axis with no limits holds the whole line."""
        farthest = _FARTHEST_COSTLY if self.is_costly else _FARTHEST
        pairs = list(zip(window, self.logarithmic, strict=True))
        limits = [ends or (1 / farthest if log else -farthest, farthest) for ends, log in pairs]
        scales = [LOG if log else LINEAR if ends else _WIDE for ends, log in pairs]
        return View.upright(limits, [pixels] * len(limits), scales)

    def survey(self, window: Given, pixels: int) -> Survey:
        view = self.view(window, pixels)
        seen = self.look(view)
        return Survey(view, seen[:, ((seen >= 0) & (seen <= pixels)).all(axis=0)])

    def far_out(self) -> AbstractContextManager[None]:
        """A scope that ignores a black box's errors: it need not work as far out as this looks."""
        return suppress(Exception) if self.formula.stores else nullcontext()

    def survey_far_out(self, window: Given, pixels: int) -> Survey:
        """A survey in which a black box that fails shows nothing."""
        with self.far_out():
            return self.survey(window, pixels)
        return Survey(self.view(window, pixels), np.empty((len(window), 0)))

    def fitted(self, seen: Survey, free: Mask) -> Floats:
        """The extent of what is seen, after closing in along the free axes.

        Along an axis on which it has no size, the two ends are equal.
        """
        pixels = seen.view.size[0]
        for _ in range(_ZOOMS):
            extent = extent_of(seen.pixels)
            around = np.sort(seen.view.to_data(extent + [-1, 1]), axis=1)
            is_rounding = np.ptp(around, axis=1) < 1e-12 * np.abs(around).max(axis=1, initial=1e-9)
            is_small = np.ptp(extent, axis=1) < 0.7 * pixels
            is_wide = np.array([axis.scale is _WIDE for axis in seen.view.axes])
            if not (free & ~is_rounding & (is_small | is_wide)).any():
                break
            zooms = free & ~is_rounding | is_wide
            window = as_limits(np.where(zooms[:, None], around, seen.view.window))
            closer = self.survey(window, pixels)
            if not closer.pixels.size:
                break
            seen = closer
        ends = extent_of(seen.points)
        has_size = np.ptp(seen.pixels, axis=1) > pixels / 16
        return np.where(has_size[:, None], ends, ends.mean(axis=1, keepdims=True))

    def extent_of_path(self, path: Path) -> tuple[list[Limits | None], bool]:
        """Each coordinate's range, or None where it is undefined; and whether they hold it all."""
        domain, is_all = _shown_domain(path, knots_of(self.formula)[0])
        nodes = (apply("where", path.guard, node, UNDEFINED) for node in path.components)
        pairs = zip(nodes, self.logarithmic, strict=True)
        ranges = [self.range_over(node, domain, (False, log)) for node, log in pairs]
        return [limits for limits, _ in ranges], is_all and all(bounded for _, bounded in ranges)

    def range_over(
        self, node: Node, limits: Limits, logarithmic: Sequence[bool]
    ) -> tuple[Limits | None, bool]:
        """`range_of` a function of x or t. `logarithmic` tells the scales of that and its value."""
        t = self.samples_over(limits, logarithmic[0])
        found, is_bounded = range_of(graph_of(node), t, logarithmic[1], closely=not self.is_costly)
        if found and np.ptp(found) < 1e-3 * max(*np.abs(found), 1) and is_constant(node, t[1:-1]):
            found = (float(np.nanmedian(graph_of(node)(t))),) * 2
        return found, is_bounded

    def samples_over(self, limits: Limits, logarithmic: bool) -> Floats:
        """Even samples, off the round numbers, where one could fall on a pole."""
        view = View.upright([limits], [1], [LOG if logarithmic else LINEAR])
        return view.to_data([uneven_shares(120 if self.is_costly else 4000)])[0]


def extent_of(points: Points) -> Floats:
    """The least and the greatest of each coordinate, shaped (axes, 2)."""
    return np.transpose([points.min(axis=1), points.max(axis=1)])


def as_limits(extent: Floats) -> list[Limits]:
    return [(low, high) for low, high in extent.tolist()]


def keeping(given: Given, window: Sequence[Limits]) -> list[Limits]:
    """The limits that are given, and those of `window` for the other axes."""
    return [kept or ends for kept, ends in zip(given, window, strict=True)]


def hull(windows: Sequence[Given]) -> list[Limits]:
    """The least window or box around several."""
    return [span_of(axis) or (0, 0) for axis in zip(*windows, strict=True)]


def span_of(limits: Iterable[Limits | None]) -> Limits | None:
    """The least limits around any that there are. Those that all share stay: they may run back."""
    known = [ends for ends in limits if ends]
    if len(set(known)) > 1:
        return float(np.min(known)), float(np.max(known))
    return known[0] if known else None


def _shown_domain(path: Path, knots: Limits | None) -> tuple[Limits, bool]:
    """A range of t that shows a path, and whether it shows all of it."""
    low, high = path.domain
    if math.isfinite(high - low):
        return (low, high), True
    if knots and max(low, knots[0]) < min(high, knots[1]):
        return (max(low, knots[0]), min(high, knots[1])), True
    start = min(max(0.0, low), high)
    if period := period_of(path):
        return ((start, start + period) if start < high else (start - period, start)), True
    first, last = start - 3 * math.tau, start + 3 * math.tau
    if math.isinf(low) and math.isinf(high):
        spans = [span_of_features(node, 9, False) for node in path.components if node.has_bounds]
        ends = [span.limits for span in spans if span.features.any()] or [_nearest_stretch(path)]
        first, last = np.min(ends), np.max(ends)
    return (max(low, first), min(high, last)), False


def _nearest_stretch(path: Path) -> Limits:
    """The usual range of t, less the ends at which a path with no features runs far away."""
    t = np.outer([-1, 1], np.geomspace(1e-6, USUAL_REACH, 200)).ravel()
    distances = np.abs([graph_of(node)(t) for node in path.components]).max(axis=0)
    near = t[distances <= max(USUAL_REACH, 5 * np.fmin.reduce(distances))]
    return (near.min(), near.max()) if len(near) > 1 else usual_limits(False)
