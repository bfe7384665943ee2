"""Telling a path from its rounding errors, which grow without limit toward a hole.

Where both parts of a quotient vanish, rounding parts their zeros by a float or two. That makes a
faint pole, as in sin(x)/(x - π), or noise, as in (1 - cos x)/x². Neither belongs to the curve.
"""

from collections.abc import Sequence

import numpy as np

from ..._field.function import Function
from ..._field.view import View
from ..._util.types import Floats, Mask, Points, Segments
from ..cells import Lines
from ..certify import FAINT, bounds_at, float_spacing

_NOISE = 0.2  # px by which rounding may move a point unseen
_BRIDGE = 2  # of t; the strokes on its two sides close a gap so short


def outgrows_rounding(components: Sequence[Function], screen: View, nodes: Points) -> Mask:
    """Whether the first step through points that near a discontinuity is too large for rounding.

    A black box has no bounds to tell by. But moving the zero of c (t - a)/(t - b) by a float moves
    its value by c floats/(t - b), and c is about that value, or else the screen's size.
    """
    t, step = nodes[-1, 1], np.abs(nodes[:-1, 1] - nodes[:-1, 0]).max(axis=0)
    pairs = zip(screen.axes, components, nodes[:, 1], strict=False)
    sizes = [np.abs(f.values([t]) / axis.pitch(place)) for axis, f, place in pairs]
    moved = float_spacing(components[0].view, t[None])[0] / np.abs(t - nodes[-1, -1])
    error = np.max([*sizes, np.full(len(t), max(screen.size))], axis=0) * moved
    return step > FAINT * np.fmax(error, _errors(components, screen, t))


def _errors(components: Sequence[Function], screen: View, t: Floats) -> Floats:
    """The px by which rounding, of a step or of t itself, may have moved the point at each t."""
    errors = np.zeros(len(t))
    for axis, f in zip(screen.axes, components, strict=True):
        if f.proves and f.node.operation and len(t):
            lo, hi, *_ = bounds_at(f, t[None])
            errors = np.fmax(errors, np.abs(axis.to_pixels(hi) - axis.to_pixels(lo)))
    return errors


def denoised(components: list[Function], screen: View, chords: Segments) -> tuple[Segments, bool]:
    """Place noisy chords again in twice the precision, and tell whether a long run stays noisy.

    A run that stays noisy is dropped if it is short, or if it lies around a discontinuity.
    """
    noisy = np.flatnonzero(_errors(components, screen, chords[:, -1].mean(axis=0)) > _NOISE)
    if not len(noisy):
        return chords, False
    noisy, chords = noisy[np.argsort(chords[0, -1, noisy])], chords.copy()
    t, is_sure = chords[:, -1, noisy], np.ones(len(noisy), bool)
    # A steep curve that moves by a few floats of t still looks the same.
    shift = 2 * float_spacing(components[0].view, t[:1])[0] * _is_continuous(components, t)
    for row, (axis, f) in enumerate(zip(screen.axes, components, strict=True)):
        place, shaken = (axis.to_pixels(f.precise_values([t], shake)) for shake in (False, True))
        slope = np.abs((place[1] - place[0]) / (t[1] - t[0]))
        is_sure &= (np.abs(place - shaken) <= _NOISE + slope * shift).all(axis=0)
        chords[:, row, noisy] = np.where(np.isfinite(place), place, chords[:, row, noisy])
    if is_sure.all():
        return chords, False
    start, end = t[:, ~is_sure]
    is_first = np.r_[True, start[1:] - end[:-1] > _BRIDGE]
    runs = np.array([start[is_first], end[np.roll(is_first, -1)]])
    is_long = runs[1] - runs[0] > _BRIDGE
    is_kept = (is_long & _is_continuous(components, runs))[is_first.cumsum() - 1]
    return np.delete(chords, noisy[~is_sure][~is_kept], axis=-1), bool(is_long.any())


def _is_continuous(components: list[Function], spans: Floats) -> Mask:
    """Whether the path is continuous over each range of t, and a little beyond it."""
    lines = Lines((spans + [[-_BRIDGE], [_BRIDGE]])[:, None])
    return np.all([f.bounds(lines).continuous[0] for f in components], axis=0)
