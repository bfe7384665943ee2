"""The root finder on a segment, and what samples tell of a root or a pole."""

import numpy as np

from .._util.arrays import along
from .._util.types import Array, Floats, Mask, Points, Sampler, Segments
from .stencils import places

APPROACH = 30 * 6.0 ** np.arange(4, -1, -1)[:, None]  # from a discontinuity, in widths of its box

_PARABOLAS = 4  # steps, in which a smooth f's root is settled


def find_roots(
    f: Sampler, lines: Segments, at_start: Floats, at_end: Floats, last_step: float = 1e-7
) -> tuple[Floats, Floats]:
    """The share of the way along each line at which f changes sign, and f's last value there.

    Each step goes to the root of the parabola through the last point and the ends of its bracket,
    after Muller. Where that is slow to settle, as at a kink, it is cut into equal parts.
    """
    count = len(at_start)
    shares, residuals, active = np.empty(count), np.empty(count), np.arange(count)
    start, change = lines[0], lines[1] - lines[0]
    bracket = np.array([np.zeros(count), np.ones(count), at_start, at_end])  # a, b, f(a), f(b)
    c = _false_position(*bracket)
    before = f_before = c  # not used until there is a point before
    for turn in range(_PARABOLAS if count else 0):
        best, fc = c, f(start + c * change)
        if not turn:  # a straight line's root is found at once
            settled = np.abs(fc) <= 1e-8 * last_step * np.fmin(np.abs(at_start), np.abs(at_end))
        else:
            step = fc * (before - c) / (fc - f_before)
            converges = (np.abs(fc) <= 0.2 * np.abs(f_before)) & (np.abs(step) <= last_step)
            settled = (fc == 0) | converges | (bracket[1] - bracket[0] < last_step)
            best = np.minimum(np.maximum(np.where(converges, c + step, c), bracket[0]), bracket[1])
        if settled.any():
            shares[active] = best
            residuals[active] = fc
            if not len(going := (~settled).nonzero()[0]):
                return shares, residuals
            c, fc, active = c[going], fc[going], active[going]
            start, change, bracket = (x.take(going, axis=1) for x in (start, change, bracket))
        before, f_before, c = c, fc, _on_parabola(bracket, c, fc)
        has_passed = (fc > 0) != (bracket[2] > 0)
        end = np.arange(len(fc)) + len(fc) * has_passed  # the flat place of the end that moves
        bracket[:2].reshape(-1)[end], bracket[2:].reshape(-1)[end] = before, fc
        if not (is_inside := (c >= bracket[0]) & (c <= bracket[1])).all():
            c = np.where(is_inside, c, (bracket[0] + bracket[1]) / 2)
    while len(active):
        a, b, fa, fb = bracket = _narrowed(f, start, change, bracket)
        shares[active] = _false_position(*bracket)
        residuals[active] = np.where(np.abs(fa) < np.abs(fb), fa, fb)
        going = np.flatnonzero((b - a > last_step) & (fa != 0) & (fb != 0))
        active = active[going]
        start, change, bracket = (x.take(going, axis=1) for x in (start, change, bracket))
    return shares, residuals


def _on_parabola(bracket: Floats, c: Floats, fc: Floats) -> Floats:
    """The root in each bracket of the parabola through its ends and c, scaled to rise by 1."""
    a, b, fa, fb = bracket
    height, left, right = fc / (fb - fa), c - a, b - c
    rise = (fc - fa) / (fb - fa)
    curvature = ((1 - rise) / right - rise / left) / (b - a)
    slope = rise / left + curvature * left
    return c - 2 * height / (slope + np.sqrt(slope * slope - 4 * curvature * height))


def _narrowed(f: Sampler, start: Points, change: Points, bracket: Floats) -> Floats:
    """The part of each bracket in which f changes sign. Few brackets get many parts a call."""
    (a, b, fa, fb), each = bracket, np.arange(bracket.shape[1])
    parts = 64 if len(a) < 16 else 16 if len(a) < 1000 else 4
    nodes = a + (b - a) * (np.arange(parts + 1) / parts)[:, None]
    points = start[:, None] + nodes[1:-1] * change[:, None]
    values = np.concatenate([[fa], f(points.reshape(len(start), -1)).reshape(-1, len(a)), [fb]])
    has_passed = (values > 0) != (fa > 0)
    has_passed[-1] = True
    ends = has_passed.argmax(axis=0) - [[1], [0]]
    return np.concatenate([nodes[ends, each], values[ends, each]])


def _false_position(a: Floats, b: Floats, fa: Floats, fb: Floats) -> Floats:
    weight = fb / (fb - fa)
    return b + (a - b) * (weight if np.isfinite(weight).all() else np.nan_to_num(weight, nan=0.5))


def has_shrunk(residual: Floats, at_start: Floats, at_end: Floats, narrowing: float = 1e-7) -> Mask:
    """Whether |f| has shrunk as it does toward a root, and not toward a pole or a jump.

    `residual` is f's size once the bracket has narrowed by that factor. A cube root shrinks enough.
    """
    smaller, larger = np.sort(np.abs([at_start, at_end]), axis=0)
    # An end that dwarfs the other may stand beside a pole, and is no measure of smallness.
    return np.abs(residual) <= 2 * narrowing ** (1 / 3) * np.minimum(larger, 1e3 * smaller)


def share_left(values: Floats) -> Floats:
    """The limit of values taken at `APPROACH` from a discontinuity, as a share of the last.

    This is Aitken's extrapolation. A share below 0 shows the curve down an asymptote, as of
    y = log(x), where no float is close enough to the discontinuity to show the change of sign.
    """
    return (values[-1] + rest_of_trend(values)) / values[-1]


def rest_of_trend(values: Floats) -> Floats:
    """How much further values at `APPROACH` will go, or NaN if their steps keep no ratio."""
    steps = np.diff(values, axis=0)
    ratios = steps[1:] / steps[:-1]
    is_steady = (ratios.min(axis=0) > 0) & (ratios.max(axis=0) < 1.5 * ratios.min(axis=0))
    ratio = ratios[-1]
    return np.where(is_steady, steps[-1] * np.where(ratio < 1, ratio / (1 - ratio), np.inf), np.nan)


def closest(f: Sampler, points: Points, reach: Array, zooms: int) -> Points:
    """Where f is least near each point, by ever finer grids. It skips NaN."""
    offsets = places(5, len(points))[..., None] / 2 - 1
    offsets = offsets[:, np.argsort(np.abs(offsets).sum(axis=0).ravel())]  # a tie stays put
    for zoom in range(zooms):
        near = points[:, None] + offsets * (reach / 2**zoom)
        points = near[:, np.fmin(f(near), np.inf).argmin(axis=0), np.arange(points.shape[1])]
    return points


def shares_along(lines: Segments, first: Array, last: Array) -> Segments:
    """The parts of lines between two shares of the way along."""
    return np.array([along(lines, first), along(lines, last)])
