"""The levels of a contour plot: those that were asked for, or round ones to suit the view."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.ticker import LogLocator, MaxNLocator

from ..._field.estimates import function_of
from ..._field.formula import Formula
from ..._framing.features import keeps_growing
from ..._graph.node import UNDEFINED, apply
from ..._plane.scene import SceneOptions, find_scene
from ..._search.roots import closest
from ..._util.arguments import LARGEST, describe
from ..._util.arrays import quietly
from ..._util.types import Array, Floats, Points
from ..screen import Screen

MAX_LEVELS = 1000

_GRID = 200  # steps a side
_LOG_STEPS = (
    [1, 3],
    [1, 2, 5],
    [1, 2, 3, 5],
    [1, 1.5, 2, 3, 5, 7],
    [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8],
)


def checked_levels(levels: Any) -> int | Array:
    if levels is None:
        return 8
    if isinstance(levels, Integral) and 0 < int(levels) <= MAX_LEVELS:
        return int(levels)
    try:
        values = np.unique(np.asarray(levels, dtype=float))
    except (TypeError, ValueError):
        raise TypeError(f"levels must be a count or numbers, but got {describe(levels)}") from None
    is_usable = 0 < len(values) <= MAX_LEVELS and np.isfinite(values).all()
    if isinstance(levels, Integral) or not is_usable:
        raise ValueError(
            f"levels must be a count from 1 to {MAX_LEVELS}, or up to that many finite values, "
            f"but got {describe(levels)}; extend= fills what lies beyond them"
        )
    return values


class Seen(NamedTuple):
    """f on a coarse grid and at its extremes, where its limit holds."""

    finite: Floats
    has_poles: tuple[bool, bool]  # downward and upward


@quietly()
def values_in_view(formula: Formula, screen: Screen) -> Seen:
    options = SceneOptions(chart=screen.chart, levels=(LARGEST,), edges=False)
    ((value, guard, _),) = find_scene(formula, screen.view, options).relation.equations
    f = function_of(apply("where", guard, value, UNDEFINED), screen.view)
    grid = np.indices((_GRID + 1, _GRID + 1)).reshape(2, -1) / _GRID

    def at(shares: Points) -> Floats:
        return f.values([np.interp(shares[k], (0, 1), screen.spans[k]) for k in (0, 1)])

    def ever_closer(sign: int) -> Floats:
        far = grid[:, np.argsort(sign * values)[:16]]
        near = closest(lambda p: sign * at(p), far, 1 / _GRID, zooms=6)
        nearer = closest(lambda p: sign * at(p), near, 1 / _GRID / 2**6, zooms=6)
        return np.array([at(far), at(near), at(nearer)])

    values = at(grid)
    lows, highs = ever_closer(1), ever_closer(-1)
    values = np.r_[values, lows[-1], highs[-1]]
    poles = any(map(keeps_growing, *lows)), any(map(keeps_growing, *highs))
    return Seen(values[np.isfinite(values)], poles)


def round_levels(
    seen: Seen, count: int, style: dict[str, Any], covering: bool
) -> tuple[Floats, str]:
    """Round levels over some values, and on which sides values are left beyond them.

    With `covering`, the outer levels enclose the values, as the bands between them need.
    """
    locator, norm = style.get("locator"), getattr(style.get("colorizer"), "norm", style.get("norm"))
    is_log = isinstance(norm, LogNorm) or isinstance(locator, LogLocator)
    values = seen.finite[seen.finite > 0] if is_log else seen.finite
    if not values.size or values.min() == values.max():
        raise ValueError("f is constant or undefined in view, so it has no levels; pass levels=")
    if is_log:
        low, high = np.exp(_usual_range(np.log(values), tail=0.002, reach=0.3))
    else:
        usual = _usual_range(values, tail=0.05, reach=3)
        low, high = np.where(seen.has_poles, usual, (values.min(), values.max()))
    if locator or not is_log:
        ticks = np.asarray((locator or MaxNLocator(count + 1)).tick_values(low, high))
    else:
        ticks = _log_ticks(low, high, count)
    slack = 1e-9 * (ticks if is_log else high - low)  # an extreme may be a level, but for rounding
    first = int(np.count_nonzero(ticks - slack <= low))
    last = int(np.count_nonzero(ticks + slack < high))
    if not covering and first >= last:
        return np.array([(low + high) / 2]), "neither"
    first, last = (max(first - 1, 0), last + 1) if covering else (first, last)
    # A colour bar marks every other one of many levels, and labels only powers of ten.
    if is_log and last - first > 10 and np.log10(ticks[first + 1]).round(9) % 1 == 0:
        first += np.log10(ticks[first]).round(9) % 1 != 0
    below, above = values.min() < (ticks - slack)[first], values.max() > (ticks + slack)[:last][-1]
    return ticks[first:last], ("neither", "min", "max", "both")[covering * (below + 2 * above)]


def _usual_range(values: Floats, tail: float, reach: float) -> tuple[float, float]:
    """The range of the values, less a `tail` that runs `reach` times the rest, as at a pole."""
    low, a, b, high = np.quantile(values, [0, tail, 1 - tail, 1])
    far = reach * (b - a) or np.inf
    return a if a - low > far else low, b if high - b > far else high


def _log_ticks(low: float, high: float, count: int) -> Floats:
    """Those of several round spacings that come nearest to the count."""
    first, last = np.floor(np.log10(low)), np.ceil(np.log10(high))
    choices = [10.0 ** np.arange(first // k * k, last + k, k) for k in (1, 2, 3, 4, 5, 10, 20, 50)]
    choices += [np.outer(10.0 ** np.arange(first, last + 1), steps).ravel() for steps in _LOG_STEPS]
    inner = np.array([np.count_nonzero((ticks > low) & (ticks < high)) for ticks in choices])
    best = int(np.abs(inner - count).argmin())
    is_near = abs(inner[best] - count) <= max(count / 3, 1)
    return choices[best] if is_near else np.geomspace(low, high, count + 2)
