"""Framing is a coarse search in any dimension: through a view that holds all space, then closer."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import NamedTuple

import numpy as np

from .._field.formula import Formula
from .._field.view import LINEAR, Scale, View
from .._util.arguments import Limits
from .._util.types import Floats, Mask, Points

Given = Sequence[Limits | None]
Look = Callable[[View], Points]  # gives the pixels at which something is seen

_FARTHEST = 1e15  # beyond this, floats are more than a tenth apart
_FARTHEST_COSTLY = 1e3  # for an f whose few samples must not be spread too thin

_NEAREST = 1e-6  # a wide view is logarithmic from here out
_WIDE: Scale = (lambda x: np.arcsinh(x / _NEAREST), lambda s: np.sinh(s) * _NEAREST)
_LOG: Scale = np.log, np.exp
_ZOOMS = 14


class Survey(NamedTuple):
    """What one look shows."""

    view: View
    pixels: Points

    @property
    def points(self) -> Points:
        return np.array(self.view.to_data(self.pixels))

    @property
    def open_ends(self) -> Mask:
        """Shaped (axes, 2): whether what is seen reaches the low and the high side of the view."""
        size = np.array(self.view.size)
        return np.transpose([self.pixels.min(axis=1) < 1, self.pixels.max(axis=1) > size - 1])


def wide_view(
    window: Given, logarithmic: Sequence[bool], pixels: int, is_costly: bool = False
) -> View:
    """A coarse view of `window`, in which an axis with no limits holds the whole line."""
    farthest = _FARTHEST_COSTLY if is_costly else _FARTHEST
    pairs = list(zip(window, logarithmic, strict=True))
    limits = [ends or (1 / farthest if log else -farthest, farthest) for ends, log in pairs]
    scales = [_LOG if log else LINEAR if ends else _WIDE for ends, log in pairs]
    return View.upright(limits, [pixels] * len(limits), scales)


def far_out(formula: Formula) -> AbstractContextManager[None]:
    """A scope that ignores a black box's errors: it need not work as far out as framing looks."""
    return suppress(Exception) if formula.stores else nullcontext()


def survey(look: Look, view: View) -> Survey:
    pixels = look(view)
    is_inside = (pixels >= 0) & (pixels <= np.reshape(view.size, (-1, 1)))
    return Survey(view, pixels[:, is_inside.all(axis=0)])


def fitted(look: Look, seen: Survey, free: Mask, logarithmic: Sequence[bool]) -> Floats:
    """The extent of what is seen, shaped (axes, 2), after closing in along the free axes.

    Along an axis on which it has no size, the two ends are equal.
    """
    pixels = seen.view.size[0]
    for _ in range(_ZOOMS):
        extent = np.array([seen.pixels.min(axis=1), seen.pixels.max(axis=1)])
        around = np.sort(seen.view.to_data((extent + [[-1], [1]]).T), axis=1)
        too_fine = np.diff(around).ravel() < 1e-12 * np.maximum(np.abs(around).max(axis=1), 1e-9)
        is_small = np.ptp(extent, axis=0) < 0.7 * pixels
        is_bent = [axis.scale is _WIDE for axis in seen.view.axes]
        if not (free & ~too_fine & (is_small | is_bent)).any():
            break
        kept = zip(free & ~too_fine, around.tolist(), seen.view.window, is_bent, strict=True)
        window = [tuple(near if zooms or bent else old) for zooms, near, old, bent in kept]
        closer = survey(look, wide_view(window, logarithmic, pixels))  # type: ignore[arg-type]
        if not closer.pixels.size:
            break
        seen = closer
    ends = np.transpose([seen.points.min(axis=1), seen.points.max(axis=1)])
    has_size = np.ptp(seen.pixels, axis=1) > pixels / 16
    return np.where(has_size[:, None], ends, ends.mean(axis=1, keepdims=True))


def without_tails(values: Floats) -> Floats:
    """The range of some values, less what lies far beyond most of them, as it does near a pole."""
    low, high = np.quantile(values, [0.08, 0.92])
    return np.clip([low - (high - low) / 2, high + (high - low) / 2], values.min(), values.max())
