"""The levels of a contour plot: those that were asked for, or round ones to suit the view."""

from numbers import Integral
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from .._arguments import describe
from .._types import Array, Floats

MAX_LEVELS = 1000


def checked_levels(levels: Any) -> int | Array:
    if levels is None:
        return 8
    if isinstance(levels, Integral) and 0 < int(levels) <= MAX_LEVELS:
        return int(levels)
    try:
        values = np.unique(np.asarray(levels, dtype=float))
    except (TypeError, ValueError):
        raise TypeError(f"levels must be a count or numbers, but got {describe(levels)}") from None
    if isinstance(levels, Integral) or not (
        0 < len(values) <= MAX_LEVELS and np.isfinite(values).all()
    ):
        raise ValueError(
            f"levels must be a count from 1 to {MAX_LEVELS}, or up to that many finite values, "
            f"but got {describe(levels)}"
        )
    return values


def round_levels(values: Floats, count: int, is_log: bool, covering: bool) -> tuple[Floats, str]:
    """Round levels over some values, less the far tails that poles make; and which tails those are.

    With `covering`, the outer levels lie beyond the values, as the bands between them need.
    """
    values = values[values > 0] if is_log else values
    if not values.size or values.min() == values.max():
        raise ValueError("f is constant or undefined in view, so it has no levels; pass levels=")
    low, high = values.min(), values.max()
    a, b = np.quantile(values, [0.05, 0.95])
    if b > a and not is_log:
        low, high = (a if a - low > 3 * (b - a) else low), (b if high - b > 3 * (b - a) else high)
    ticks = (
        _log_ticks(low, high, count)
        if is_log
        else np.asarray(MaxNLocator(count + 1).tick_values(low, high))
    )
    if covering:
        ticks = ticks[
            max(np.count_nonzero(ticks <= low) - 1, 0) : np.count_nonzero(ticks < high) + 1
        ]
        # The samples may fall just short of an extreme.
        near = (high - low) / 50
        below, above = (
            values.min() < ticks[0] or 0 < low - ticks[0] < near and ticks[0] != 0,
            values.max() > ticks[-1] - near * (high != ticks[-1]),
        )
        return ticks, ("neither", "min", "max", "both")[int(below) + 2 * int(above)]
    inside = ticks[(ticks > low) & (ticks < high)]
    return inside if len(inside) else np.array([(low + high) / 2]), "neither"


def _log_ticks(low: float, high: float, count: int) -> Floats:
    """Those of several round spacings that come nearest to the count."""
    first, last = np.floor(np.log10(low)), np.ceil(np.log10(high))
    decades = np.arange(first - 1, last + 1)
    choices = [10.0 ** np.arange(first // k * k, last + k, k) for k in (1, 2, 3, 4, 5, 10, 20, 50)]
    steps = (
        [1, 3],
        [1, 2, 5],
        [1, 2, 3, 5],
        [1, 1.5, 2, 3, 5, 7],
        [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8],
    )
    choices += [np.outer(10.0**decades, each).ravel() for each in steps]
    choices.append(np.geomspace(low, high, count + 2))
    misses = [abs(np.count_nonzero((ticks > low) & (ticks < high)) - count) for ticks in choices]
    misses[-1] = count // 3 + 0.5  # levels that aren't round are a last resort
    return choices[int(np.argmin(misses))]
