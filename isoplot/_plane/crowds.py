"""Pixels in which the curve is too dense, or too costly, to follow."""

import numpy as np

from .._graph.intervals.core import Array
from .cells import NEXT, ROW, Cells
from .crossings import changes_sign, connect, edges_of, find_roots
from .pieces import Pieces
from .view import PixelFunction

_SCATTER = np.arange(1, 13)[:, None] * np.array([0.7548776662, 0.5698402910])[:, None, None] % 1
_NEIGHBOURS = [row * ROW + column for row in (-1, 0, 1) for column in (-1, 0, 1)]
_PIXELS = 32_768  # in one batch


def thin_crowds(f: PixelFunction, pixels: Cells, found: Pieces) -> Cells:
    """Fill each pixel that holds a zero, as do all around it, and return the others.

    Any stroke covers such a pixel, so only the rim of a crowd needs finer work.
    """
    samples = f.values(pixels.u + _SCATTER[0], pixels.v + _SCATTER[1])
    proven = (samples > 0).any(axis=0) & (samples < 0).any(axis=0)
    if f.f.program.has_bounds:
        proven &= f.f.bounds(f.view.box(*pixels)).whole
    keys = pixels.keys(1)
    crowd = np.append(np.sort(keys[proven]), np.iinfo(np.int64).max)
    for offset in _NEIGHBOURS:
        wanted = keys[proven] + offset
        proven[proven] = crowd[np.searchsorted(crowd, wanted)] == wanted
    found.solids.append(pixels.select(proven))
    return pixels.select(~proven)


def rough_pieces(f: PixelFunction, cells: Cells) -> Pieces:
    """What one sample a pixel shows. Pixels in which it shows nothing are undecided."""
    found, parts = Pieces(), round(cells.size)
    for batch in cells.batches(_PIXELS // parts**2):
        pixels = batch.split(parts)
        shares = sampled_crossings(f, pixels, f.values(*pixels.corners()))
        crossed = ~np.isnan(shares).all(axis=0)
        found.lines.append(connect(pixels.select(crossed), shares[:, crossed]))
        found.undecided += int((~crossed).sum())
    return found


def sampled_crossings(f: PixelFunction, cells: Cells, corners: Array) -> Array:
    """Where f changes sign on each edge, unless it does so by a leap: then |f| doesn't shrink."""
    shares, crossed = np.full(corners.shape, np.nan), changes_sign(corners)
    if crossed.any():
        ends = corners[crossed], corners[NEXT][crossed]
        share, residual = find_roots(f.values, edges_of(cells)[..., crossed], *ends)
        shrunk = np.abs(residual) <= np.minimum(*np.abs(ends)) * 1e-3 + 1e-6 * _finite(ends)
        shares[crossed] = np.where(shrunk, share, np.nan)
    return shares


def _finite(ends: tuple[Array, Array]) -> Array:
    """The larger end, unless it is so much larger that it may stand beside a pole."""
    smaller, larger = np.sort(np.abs(ends), axis=0)
    return np.minimum(larger, 1e5 * smaller)
