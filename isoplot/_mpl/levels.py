"""The levels of a contour plot: those that were asked for, or round ones to suit the view."""

from numbers import Integral
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.ticker import LogLocator, MaxNLocator

from .._arguments import describe
from .._plane.subject import Subject
from .._types import Array
from .screen import Screen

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


def round_levels(subject: Subject, screen: Screen, count: int, norm: Any) -> Array:
    """Round values over the range of f in view, less the far tails that poles make."""
    u, v = (np.linspace(0, side, 203)[1:-1] for side in screen.view.size)
    f = subject.seen(screen.view)[0]
    values = f.values(u, v[:, None])[f.of(subject.limit(screen.view)).values(u, v[:, None])]
    is_log = isinstance(norm, LogNorm) or norm == "log"
    values = values[np.isfinite(values) & ((values > 0) | (not is_log))]
    if not values.size or values.min() == values.max():
        raise ValueError("f is constant or undefined in view, so it has no levels; pass levels=")
    low, high = values.min(), values.max()
    if not is_log:
        a, b = np.quantile(values, [0.05, 0.95])
        if b > a:
            low, high = (
                (a if a - low > 3 * (b - a) else low),
                (b if high - b > 3 * (b - a) else high),
            )
    ticks = np.asarray((LogLocator() if is_log else MaxNLocator(count + 1)).tick_values(low, high))
    inside = ticks[(ticks > low) & (ticks < high)]
    return inside if len(inside) else np.array([(low + high) / 2])
