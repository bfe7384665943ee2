"""Close in on the least |f| by samples, to find zeros that show no change of sign."""

import numpy as np

from .._types import Array
from .budget import Budget
from .cells import Cells
from .pieces import Segments
from .probe import APPROACH, tends_to_zero
from .view import PixelFunction

_ROUNDS = 14
_VANISHED = 1e-7  # of the size of f at the cell's corners
_LINE = np.linspace(-0.5, 0.5, 9)[:, None]
_PATTERN = np.reshape(np.meshgrid(*[np.linspace(-0.5, 0.5, 7)] * 2), (2, -1, 1))


def sink_along(f: PixelFunction, edges: Segments, scale: Array, budget: Budget) -> Array:
    """The share of the way along each edge at which |f| sinks to 0; NaN if it doesn't."""

    def values(shares: Array, index: Array) -> Array:
        start, end = edges[..., None, index]
        budget.spend(f.function, shares.size // 4)
        return f.values(*(start + shares * (end - start)))

    result, active = np.full(len(scale), np.nan), np.arange(len(scale))
    best, width = np.full(len(scale), 0.5), 1.0
    for _ in range(_ROUNDS):
        if not len(active):
            return result
        shares = np.clip(best + width * _LINE, 0, 1)
        samples = values(shares, active)
        pick, least, hopeful = _lowest(samples)
        best, width = shares[pick, np.arange(len(active))], width / 4
        landed = least <= _VANISHED * scale[active]
        result[active[landed]] = best[landed]
        broken = np.isnan(samples).any(axis=0)
        active, best, least, broken = (x[hopeful & ~landed] for x in (active, best, least, broken))
    trends = (tends_to_zero(values(best + side * width * APPROACH, active)) for side in (-1, 1))
    reached = np.where(broken, np.logical_or(*trends), least <= 1e-3 * scale[active])
    result[active[reached]] = best[reached]
    return result


def sink_within(f: PixelFunction, cells: Cells, scale: Array, budget: Budget) -> Array:
    """Isolated zeros, by a pattern of samples that shrinks only once it holds the lowest."""
    centres = np.array([cells.u, cells.v]) + cells.size / 2
    best, width, dots = centres, np.full(cells.number, cells.size), [np.empty((2, 0))]
    for _ in range(3 * _ROUNDS):
        if not len(width) or budget.is_spent:
            break
        points = best[:, None] + width * _PATTERN
        samples = f.values(*points)
        budget.spend(f.function, samples.size // 4)
        pick, least, hopeful = _lowest(samples)
        best = points[:, pick, np.arange(len(width))]
        width = width / np.where(np.abs(_PATTERN[:, pick, 0]).max(axis=0) < 0.5, 2, 1)
        inside = np.abs(best - centres).max(axis=0) < cells.size
        passed = (samples.min(axis=0) < 0) & (samples.max(axis=0) > 0) & (least < 1e-3 * scale)
        landed = inside & (passed | (least <= _VANISHED * scale))
        dots.append(best[:, landed])
        going = hopeful & inside & ~landed
        best, width, centres, scale = (x[..., going] for x in (best, width, centres, scale))
    return np.concatenate(dots, axis=1)


def _lowest(samples: Array) -> tuple[Array, Array, Array]:
    """Which sample has the least |f|, that size, and whether f varies enough to reach 0 nearby."""
    sizes = np.where(np.isnan(samples), np.inf, np.abs(samples))
    least = sizes.min(axis=0)
    spread = np.fmax.reduce(sizes, where=np.isfinite(sizes), initial=0) - least
    hopeful = (least <= 4 * spread) | np.isnan(samples).any(axis=0)
    hopeful |= (samples.min(axis=0) < 0) & (samples.max(axis=0) > 0) & (least < 40 * spread)
    return sizes.argmin(axis=0), least, hopeful & np.isfinite(least)
