"""The root finder, what samples tell of a root or a pole, and the step that lands on a zero."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._arrays import along
from .._field.gradients import distance_estimate, length, unit
from .._types import Array, Floats, Mask, Points, Segments

Sampler = Callable[[Array], Array]  # of points


def find_roots(
    f: Sampler, lines: Segments, at_start: Floats, at_end: Floats, last_step: float = 1e-7
) -> tuple[Floats, Floats]:
    """The share of the way along each line at which f changes sign, and f's last value there.

    This is false position, with Anderson and Björck's cure for an end that sticks. Where that
    is slow to settle, the bracket is also cut into equal parts at each step.
    """
    count = len(at_start)
    shares, residuals, active = np.empty(count), np.empty(count), np.arange(count)
    a: Floats = np.zeros(count)
    b: Floats = np.ones(count)
    fa, fb = at_start, at_end
    start, change, c = lines[0], lines[1] - lines[0], _false_position(a, b, fa, fb)
    for turn in range(50 if count else 0):
        fc = f(start + c * change)
        passed, shrink = (fc > 0) != (fb > 0), 1 - fc / fb
        a, fa = np.where(passed, b, a), np.where(passed, fb, fa * np.maximum(shrink, 1e-3))
        settled = (fc == 0) | (np.abs(a - c) < last_step)
        if turn:
            converges = np.abs(fc) <= 0.2 * np.abs(fb)
            settled |= converges & (np.abs(fc * (c - b)) <= last_step * np.abs(fc - fb))
        b, fb, c = c, fc, _false_position(a, c, fa, fc)
        if settled.any() or turn == 49:
            shares[active], residuals[active] = c, fc
            if not len(going := np.flatnonzero(~settled)):
                break
            a, b, c, fa, fb, active = (x[going] for x in (a, b, c, fa, fb, active))
            start, change = start.take(going, axis=1), change.take(going, axis=1)
        if turn > 3:
            a, b, fa, fb = _narrowed(f, start, change, a, b, fb)
            c = _false_position(a, b, fa, fb)
    return shares, residuals


def _narrowed(
    f: Sampler, start: Points, change: Points, a: Floats, b: Floats, fb: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """The part of each bracket in which f changes sign, and f at its ends. Calls cost the most."""
    nodes, each = np.linspace(b, a, 17 if len(a) < 1000 else 3), np.arange(len(a))
    points = start[:, None] + nodes[1:] * change[:, None]
    values = np.vstack([fb, f(points.reshape(len(start), -1)).reshape(-1, len(a))])
    has_passed = (values > 0) != (fb > 0)
    has_passed[-1] = True
    far = has_passed.argmax(axis=0)
    return nodes[far, each], nodes[far - 1, each], values[far, each], values[far - 1, each]


def _false_position(a: Floats, b: Floats, fa: Floats, fb: Floats) -> Floats:
    weight = fb / (fb - fa)
    return b + (a - b) * (weight if np.isfinite(weight).all() else np.nan_to_num(weight, nan=0.5))


def has_shrunk(residual: Floats, at_start: Floats, at_end: Floats, narrowing: float = 1e-7) -> Mask:
    """Toward a root |f| shrinks, while toward a pole or a jump it doesn't.

    `residual` is f's size once the bracket has narrowed by that factor. A cube root shrinks enough.
    """
    smaller, larger = np.sort(np.abs([at_start, at_end]), axis=0)
    # An end that dwarfs the other may stand beside a pole, and is no measure of smallness.
    return np.abs(residual) <= 2 * narrowing ** (1 / 3) * np.minimum(larger, 1e3 * smaller)


def find_flips(holds: Sampler, lines: Segments, at_start: Array, halvings: int = 8) -> Floats:
    """The share of the way along each line at which a condition, or a label, changes."""
    share = np.full(lines.shape[-1], 0.5)
    start, change = lines[0], lines[1] - lines[0]
    for halving in range(halvings if len(share) else 0):
        share += ((holds(start + share * change) == at_start) - 0.5) / 2 ** (halving + 1)
    return share


def tends_to_zero(values: Floats) -> Mask:
    """Whether values taken at `APPROACH` from a break in f head steadily for 0 or beyond.

    This is Aitken's extrapolation. It finds the curve down an asymptote, as of y = log(x),
    where no float is close enough to the break to show the change of sign.
    """
    return (values[-1] + rest_of_trend(values)) / values[-1] < 0.1


def rest_of_trend(values: Floats) -> Floats:
    """How much further such values will go, or NaN if their steps keep no steady ratio."""
    steps = np.diff(values, axis=0)
    ratios = steps[1:] / steps[:-1]
    is_steady = (ratios.min(axis=0) > 0) & (ratios.max(axis=0) < 1.5 * ratios.min(axis=0))
    ratio = ratios[-1]
    return np.where(is_steady, steps[-1] * np.where(ratio < 1, ratio / (1 - ratio), np.inf), np.nan)


APPROACH = 30 * 6.0 ** np.arange(4, -1, -1)[:, None]  # distances, in widths of the break's box


class Landing(NamedTuple):
    points: Points
    distance: Floats  # moved
    normals: Points


def land(f: Any, points: Points, longest: Array) -> Landing:
    """Take the step |f|/|∇f| toward a zero from each point, unless it would pass `longest`."""
    value, slopes = f.slopes(points)
    size = length(slopes)
    distance, normals = np.abs(value) / size, slopes / size
    taken = (distance <= longest) & (size < np.inf)
    if not taken.all():
        distance, normals = np.where(taken, distance, 0), np.nan_to_num(normals)
    moved = points.copy()
    moved[: len(normals)] -= normals * np.copysign(distance, value)
    return Landing(moved, distance, normals)


def landed(f: Any, points: Points, longest: float, steps: int = 2) -> Points:
    """Points that were near a zero, a few steps later: on it, to within rounding."""
    for _ in range(steps):
        points = land(f, points, longest).points
    return points


def landed_on_any(f: Any, points: Points, longest: float) -> Points:
    """Likewise, at a zero of any order.

    Steps fall short of a square's zero, and overshoot a square root's, by a steady ratio. So two
    of them give the limit, by Aitken's extrapolation.
    """
    for _ in range(3):
        first = land(f, points, longest).points
        before, after = first - points, land(f, first, 2 * longest).points - first
        ratio = np.nan_to_num((before * after).sum(axis=0) / (before**2).sum(axis=0))
        points = first + after / (1 - ratio.clip(-4, 0.9))
    return points


def common_zeros(f: Any, g: Any, points: Points, longest: float) -> tuple[Points, Floats]:
    """Where f and g are both 0, by Newton's method from nearby points; and how far off they are.

    Each step is the shortest onto both tangent planes. Where the zero sets touch, it halves the
    distance, until rounding takes over; so the best point on the way is kept.
    """
    best, least = points.copy(), np.full(points.shape[1], np.inf)
    active, last_step = np.arange(len(least)), np.full(len(least), np.inf)
    for _ in range(60):
        (a, da), (b, db) = f.slopes(points), g.slopes(points)
        a, b = (np.copysign(distance_estimate(v, dv), v) for v, dv in ((a, da), (b, db)))
        da, db = np.nan_to_num(unit(da)), np.nan_to_num(unit(db))
        cosine = (da * db).sum(axis=0)
        across = db - cosine * da
        aside = np.nan_to_num(
            (b - cosine * a) * across / (across**2).sum(axis=0), posinf=0, neginf=0
        )
        step, off = a * da + aside, np.maximum(np.abs(a), np.abs(b))
        better = off <= least[active]
        best[:, active[better]], least[active[better]] = points[:, better], off[better]
        size = length(step)
        going = (size > 1e-14) & ((size < 0.9 * last_step) | (size > 1e-4)) & (off < 4 * longest)
        points = (points - step * np.minimum(longest / size, 1))[:, going]
        active, last_step = active[going], size[going]
        if not len(active):
            break
    return best, least


def closest(f: Sampler, points: Points, reach: Array, zooms: int) -> Points:
    """Where f is least near each point, by ever finer grids. It needs no slopes, and skips NaN."""
    offsets = np.indices([5] * len(points)).reshape(len(points), -1, 1) / 2 - 1
    offsets = offsets[:, np.argsort(np.abs(offsets).sum(axis=0).ravel())]  # a tie stays put
    for zoom in range(zooms):
        near = points[:, None] + offsets * (reach / 2**zoom)
        points = near[:, np.fmin(f(near), np.inf).argmin(axis=0), np.arange(points.shape[1])]
    return points


def shares_along(lines: Segments, first: Array, last: Array) -> Segments:
    """The parts of lines between two shares of the way along."""
    return np.array([along(lines, first), along(lines, last)])
