"""Chords of a path whose points are spoilt by rounding, as beside the hole of (1 - cos x)/x²."""

import numpy as np

from ..._field.function import Function
from ..._field.view import View
from ..._util.types import Floats, Mask, Segments
from ..cells import cells_at

_NOISE = 0.1  # px
_BRIDGE = 2  # of t; the strokes on its two sides close a gap so short


def is_noisy(components: list[Function], screen: View, t: Floats) -> Mask:
    """Whether rounding may have moved the path's point at each t."""
    noisy = np.zeros(len(t), bool)
    for axis, f in zip(screen.axes, components, strict=True):
        if f.proves and f.node.operation and len(t):
            lo, hi, *_ = f.bounds(cells_at(t[None], 1), rounded=True)
            near = np.clip([axis.to_pixels(lo[0]), axis.to_pixels(hi[0])], -1e3, 1e5)
            noisy |= np.abs(near[1] - near[0]) > 2 * _NOISE
    return noisy


def denoised(components: list[Function], screen: View, chords: Segments) -> tuple[Segments, bool]:
    """Place noisy chords again in twice the precision, and drop short runs that stay in doubt.

    It also tells whether a longer run does.
    """
    noisy = np.flatnonzero(is_noisy(components, screen, chords[:, -1].mean(axis=0)))
    if not len(noisy):
        return chords, False
    t, chords, is_sure = chords[:, -1, noisy], chords.copy(), np.ones(len(noisy), bool)
    for row, (axis, f) in enumerate(zip(screen.axes, components, strict=True)):
        place, shaken = (axis.to_pixels(f.precise_values([t], shake)) for shake in (False, True))
        is_sure &= (np.abs(place - shaken) <= 2 * _NOISE).all(axis=0)
        chords[:, row, noisy] = np.where(np.isfinite(place), place, chords[:, row, noisy])
    units, first = np.unique(np.floor(t.mean(axis=0)[~is_sure]), return_inverse=True)
    lengths = np.bincount(first, np.abs(t[1] - t[0])[~is_sure], len(units))
    is_long = (lengths > _BRIDGE) | np.isin([units - _BRIDGE, units + _BRIDGE], units).any(axis=0)
    kept = np.ones(chords.shape[-1], bool)
    kept[noisy[~is_sure][~is_long[first]]] = False
    return chords[..., kept], bool(is_long.any())
