"""Find the zeros of a function that has no bounds, from a sample at each pixel."""

import numpy as np

from .._graph.intervals.core import Array
from .budget import Budget
from .cells import LEAF, NEXT, Cells, corners_of, cover
from .crossings import changes_sign, connect, edges_of, outline
from .crowds import rough_pieces, sampled_crossings, thin_crowds
from .leaves import corner_scale
from .pieces import Pieces, Segments
from .probe import APPROACH, tends_to_zero
from .view import PixelFunction

_SAMPLES = 131_072  # in one batch
_CLOSINGS = 14


def sample_search(f: PixelFunction, margin: float, budget: Budget) -> Pieces:
    """The zeros of f in its window, and up to `margin` px outside, as far as samples show."""
    found = Pieces()
    blocks = cover(f.view.size, margin).split(2).near(f.view.size, margin)
    for batch in blocks.batches(_SAMPLES // 32**2):
        pixels = _candidates(f, batch, 32, found)[0].near(f.view.size, margin)
        if budget.exceeded(f.f, pixels, share=0.25).any():
            pixels = thin_crowds(f, pixels, found)
        over = budget.exceeded(f.f, pixels)
        found.add(rough_pieces(f, pixels.select(over)))
        for parents in pixels.select(~over).batches(_SAMPLES // 49):
            budget.spend(f.f, 400 * parents.number)
            _resolve(f, *_candidates(f, parents, 4, found), found)
    return found


def _candidates(f: PixelFunction, cells: Cells, parts: int, found: Pieces) -> tuple[Cells, Array]:
    """The parts that may hold a zero, with f at their corners. Those that are all 0 are solid."""
    lattice = f.values(*cells.lattice(parts, apron=1))
    corners, children = corners_of(lattice[:, 1:-1, 1:-1]), cells.split(parts)
    kinds = np.nan_to_num(np.sign(corners), nan=2)
    solid = (kinds == 0).all(axis=0)
    found.solids.append(children.select(solid))
    chosen = (kinds != kinds[0]).any(axis=0) | corners_of(_valleys(lattice)).any(axis=0) & ~solid
    return children.select(chosen), corners[:, chosen]


def _valleys(lattice: Array) -> Array:
    """Inner nodes where |f| is least along a row or column, and falls steeply enough to reach 0."""
    middle = lattice[:, 1:-1, 1:-1]
    sign, size = np.sign(middle), np.abs(middle)
    found = np.zeros(middle.shape, bool)
    rows, columns = lattice[:, 1:-1], lattice[:, :, 1:-1]
    for before, after in ((rows[..., :-2], rows[..., 2:]), (columns[:, :-2], columns[:, 2:])):
        a, b = before * sign, after * sign
        found |= (np.minimum(a, b) >= size) & (np.maximum(a, b) > 1.2 * size)
    return found


def _resolve(f: PixelFunction, leaves: Cells, corners: Array, found: Pieces) -> None:
    zero = corners == 0
    at_area = zero.any(axis=0)
    border = outline(lambda u, v: f.values(u, v) == 0, leaves.select(at_area), zero[:, at_area])
    leaves, corners = leaves.select(~at_area), corners[:, ~at_area]
    shares, edges = sampled_crossings(f, leaves, corners), edges_of(leaves)
    scale = corner_scale(corners)
    doubtful = np.isnan(shares) & (np.isnan(shares).sum(axis=0) > 2)
    doubtful &= ~(np.isnan(corners) & np.isnan(corners[NEXT]))
    scales = np.broadcast_to(scale, shares.shape)[doubtful]
    shares[doubtful] = _close_in(f, edges[..., doubtful], scales)
    bare = np.isnan(shares).all(axis=0) & np.isfinite(corners).all(axis=0)
    bare &= ~changes_sign(corners).any(axis=0)
    found.lines += [border, connect(leaves, shares), _dots(f, leaves.select(bare), scale[bare])]


def _close_in(f: PixelFunction, edges: Segments, scale: Array) -> Array:
    """The share of the way along each edge at which |f| sinks to 0; NaN if it doesn't."""

    def values(shares: Array, index: Array) -> Array:
        start, end = edges[..., None, index]
        return f.values(*(start + shares * (end - start)))

    result, active = np.full(len(scale), np.nan), np.arange(len(scale))
    best, width = np.full(len(scale), 0.5), 1.0
    for _ in range(_CLOSINGS):
        if not len(active):
            return result
        shares = np.clip(best + width * np.linspace(-0.5, 0.5, 9)[:, None], 0, 1)
        samples = values(shares, active)
        pick, least, hopeful = _lowest(samples)
        best, width = shares[pick, np.arange(len(active))], width / 4
        landed = least <= 1e-7 * scale[active]
        result[active[landed]] = best[landed]
        going = hopeful & ~landed
        active, best, least, broken = (
            x[going] for x in (active, best, least, np.isnan(samples).any(axis=0))
        )
    trends = (tends_to_zero(values(best + side * width * APPROACH, active)) for side in (-1, 1))
    reached = (least <= 1e-3 * scale[active]) & ~broken | broken & np.logical_or(*trends)
    result[active[reached]] = best[reached]
    return result


def _dots(f: PixelFunction, leaves: Cells, scale: Array) -> Segments:
    """Isolated zeros, by a search that shrinks its pattern only once that holds the lowest point."""
    pattern = np.reshape(np.meshgrid(*[np.linspace(-0.5, 0.5, 7)] * 2), (2, -1, 1))
    centres = np.array([leaves.u, leaves.v]) + LEAF / 2
    best, width, dots = centres, np.full(leaves.number, LEAF), [np.empty((2, 0))]
    for _ in range(3 * _CLOSINGS):
        if not len(width):
            break
        points = best[:, None] + width * pattern
        samples = f.values(*points)
        pick, least, hopeful = _lowest(samples)
        best = points[:, pick, np.arange(len(width))]
        width = width / np.where(np.abs(pattern[:, pick, 0]).max(axis=0) < 0.5, 2, 1)
        inside = np.abs(best - centres).max(axis=0) < LEAF
        landed = inside & (least <= 1e-7 * scale)
        landed |= (
            inside & (samples.min(axis=0) < 0) & (samples.max(axis=0) > 0) & (least < scale / 9)
        )
        dots.append(best[:, landed])
        going = hopeful & inside & ~landed
        best, width, centres, scale = (x[..., going] for x in (best, width, centres, scale))
    return np.array([np.concatenate(dots, axis=1)] * 2)


def _lowest(samples: Array) -> tuple[Array, Array, Array]:
    """Which sample has the least |f|, that size, and whether f varies enough to reach 0 nearby."""
    sizes = np.where(np.isnan(samples), np.inf, np.abs(samples))
    least = sizes.min(axis=0)
    spread = np.fmax.reduce(samples) - np.fmin.reduce(samples)
    hopeful = (least <= 4 * spread) | np.isnan(samples).any(axis=0)
    return sizes.argmin(axis=0), least, hopeful & np.isfinite(least)
