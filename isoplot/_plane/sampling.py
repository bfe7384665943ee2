"""Find zeros from samples alone: for a function with no bounds, or where bounds cost too much."""

from typing import NamedTuple

import numpy as np

from .._types import Array
from .budget import Budget
from .cells import NEXT, Cells, corners_of, cover
from .closing import sink_along, sink_within
from .crossings import changes_sign, connect, edges_of, outline, sampled_crossings
from .crowds import holds_both_signs, thin_crowds
from .leaves import corner_scale
from .pieces import Pieces, Segments
from .view import PixelFunction

_SAMPLES = 131_072  # in one batch
_BLOCK = 32  # px
_ROUGH_COST = 80  # samples that it takes to tell roots from leaps in one hard cell
_LEAF_SAMPLES = 7 * 7  # in a pixel: the corners of its leaves, and a ring around them


class _Sampled(NamedTuple):
    cells: Cells
    corners: Array  # f, shaped (4, n)
    dips: Array  # the edges along which |f| may sink to 0, shaped (4, n)

    def select(self, index: Array) -> "_Sampled":
        return _Sampled(self.cells.select(index), self.corners[:, index], self.dips[:, index])

    @property
    def is_promising(self) -> Array:
        kinds = np.nan_to_num(np.sign(self.corners), nan=2)
        return (kinds != kinds[0]).any(axis=0) | self.dips.any(axis=0)


def sample_search(f: PixelFunction, margin: float, budget: Budget) -> Pieces:
    """The zeros of f in its window, and up to `margin` px outside, as far as samples show."""
    found = Pieces()
    blocks = cover(f.view.size, margin).split(2).near(f.view.size, margin)
    for batch in blocks.batches(_SAMPLES // _BLOCK**2):
        pixels = _promising(_sampled(f, batch, _BLOCK), found).cells.near(f.view.size, margin)
        pixels = thin_crowds(f, pixels, found, budget)
        over = budget.exceeded(f.function, pixels, share=2)
        found.add(rough_pieces(f, pixels.select(over), budget))
        for parents in pixels.select(~over).batches(_SAMPLES // _LEAF_SAMPLES):
            budget.spend(f.function, _LEAF_SAMPLES * parents.number)
            _resolve(f, _promising(_sampled(f, parents, 4), found), found, budget)
    return found


def rough_pieces(f: PixelFunction, cells: Cells, budget: Budget) -> Pieces:
    """What a few samples a pixel show. Pixels in which they show nothing are undecided.

    So are all of them once the budget is spent, when any change of sign is taken on trust.
    """
    found, parts = Pieces(), max(round(cells.size), 1)
    for batch in cells.batches(_SAMPLES // (parts + 3) ** 2):
        pixels = _sampled(f, batch, parts)
        promising = pixels.is_promising
        if budget.is_spent:
            found.lines.append(
                _centres(pixels.cells.select(changes_sign(pixels.corners).any(axis=0)))
            )
            found.undecided += int(np.ceil(batch.number * batch.size**2))
            continue
        budget.spend(f.function, _ROUGH_COST * int(promising.sum()))
        promising[promising] = _resolve(f, pixels.select(promising), found, budget)
        rest = pixels.cells.select(~promising)
        hidden = holds_both_signs(f, rest) if parts == 1 else np.zeros(rest.number, bool)
        found.lines.append(_centres(rest.select(hidden)))
        found.undecided += int(np.ceil((~hidden).sum() * rest.size**2))
    return found


def _centres(cells: Cells) -> Segments:
    """A dot in each cell."""
    return np.array([[cells.u, cells.v]] * 2) + cells.size / 2


def _sampled(f: PixelFunction, cells: Cells, parts: int) -> _Sampled:
    lattice = f.values(*cells.lattice(parts, apron=1))
    rows, columns = lattice[:, 1:-1], lattice[:, :, 1:-1]
    middle = rows[..., 1:-1]
    across = corners_of(_is_valley(rows[..., :-2], middle, rows[..., 2:]))
    down = corners_of(_is_valley(columns[:, :-2], middle, columns[:, 2:]))
    dips = np.where(np.arange(4)[:, None] % 2, down | down[NEXT], across | across[NEXT])
    return _Sampled(cells.split(parts), corners_of(middle), dips)


def _is_valley(before: Array, middle: Array, after: Array) -> Array:
    """Whether |f| is least in the middle, and falls steeply enough that it could reach 0."""
    sign, size = np.sign(middle), np.abs(middle)
    a, b = before * sign, after * sign
    return (np.minimum(a, b) >= size) & (np.maximum(a, b) > 1.2 * size)


def _promising(sampled: _Sampled, found: Pieces) -> _Sampled:
    """Those that may hold a curve. Those that are 0 at every corner are solid."""
    found.solids.append(sampled.cells.select((sampled.corners == 0).all(axis=0)))
    return sampled.select(sampled.is_promising)


def _resolve(f: PixelFunction, sampled: _Sampled, found: Pieces, budget: Budget) -> Array:
    """Add the curve in each cell, and tell which cells had any."""
    cells, corners, dips = sampled
    zero = corners == 0
    at_area = zero.any(axis=0) & (not f.function.program.has_bounds)
    border = outline(lambda u, v: f.values(u, v) == 0, cells.select(at_area), zero[:, at_area])
    shares, scale = sampled_crossings(f.values, cells, corners), corner_scale(corners)
    doubtful = dips | changes_sign(corners) | (np.isnan(corners) != np.isnan(corners[NEXT]))
    doubtful &= np.isnan(shares) & (np.isnan(shares).sum(axis=0) > 2) & ~at_area
    if budget.is_spent:
        found.undecided += int(np.ceil(doubtful.any(axis=0).sum() * cells.size**2))
        doubtful[:] = False
    scales = np.broadcast_to(scale, shares.shape)[doubtful]
    shares[doubtful] = sink_along(f, edges_of(cells)[..., doubtful], scales, budget)
    met = ~np.isnan(shares).all(axis=0)
    hollow = ~met & (doubtful & dips)[::2].any(axis=0) & (doubtful & dips)[1::2].any(axis=0)
    dots = sink_within(f, cells.select(hollow), scale[hollow], budget)
    found.lines += [border, connect(cells.select(met), shares[:, met]), np.array([dots, dots])]
    return met | at_area
