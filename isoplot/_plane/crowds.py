"""Pixels in which the curve is too dense to follow."""

import numpy as np

from .._types import Array
from .budget import Budget
from .cells import ROW, Cells
from .pieces import Pieces, Segments
from .view import PixelFunction

# Multiples of two irrationals: spread evenly, and in step with no oscillation.
_SCATTER = np.arange(1, 201)[:, None] * np.array([0.7548776662, 0.5698402910])[:, None, None] % 1
_NEIGHBOURS = np.array([[row * ROW + column] for row in (-1, 0, 1) for column in (-1, 0, 1)])


def thin_crowds(f: PixelFunction, pixels: Cells, found: Pieces, budget: Budget) -> Cells:
    """Draw through each pixel that holds a zero, as do all around it, and return the others.

    Any stroke covers such a pixel, so only the rim of a crowd needs finer work. A zero close to
    the centre makes that exact; one anywhere in the pixel is accepted only to meet the budget.
    """
    for core, share in ((0.4, 0.25), (1.0, 1.0)):
        if budget.exceeded(f.function, pixels, share).any():
            u, v = pixels.pixel_centres() - core / 2
            proven = holds_both_signs(f, Cells(u, v, core))
            keys = pixels.keys(1)
            inner = proven & _neighbours_in(keys, keys[proven]).all(axis=0)
            drawn = proven & _neighbours_in(keys, keys[inner]).any(axis=0)
            found.lines.append(_hatching(pixels.select(drawn)))
            pixels = pixels.select(~inner)
    return pixels


def _neighbours_in(keys: Array, members: Array) -> Array:
    """Whether each of the nine pixels at and around each key is a member, shaped (9, n)."""
    members = np.append(np.sort(members), np.iinfo(np.int64).max)
    wanted = keys + _NEIGHBOURS
    return members[np.searchsorted(members, wanted)] == wanted


def _hatching(pixels: Cells) -> Segments:
    """Upright lines through the centres of the pixels, one for each run."""
    centres = pixels.pixel_centres()
    centres = centres[:, np.lexsort(centres[::-1])]
    breaks = (np.diff(centres, prepend=np.nan, append=np.nan) != [[0], [1]]).any(axis=0)
    return np.array([centres[:, breaks[:-1]], centres[:, breaks[1:]]])


def holds_both_signs(f: PixelFunction, cells: Cells) -> Array:
    """Whether samples show both signs in each cell, with no break known between them."""
    above, below = np.zeros((2, cells.number), bool)
    unproven = np.arange(cells.number)
    for du, dv in np.split(_SCATTER * cells.size, 25, axis=1):
        samples = f.values(cells.u[unproven] + du, cells.v[unproven] + dv)
        above[unproven] |= (samples > 0).any(axis=0)
        below[unproven] |= (samples < 0).any(axis=0)
        proved = (above & below)[unproven]
        unproven = unproven[~proved]
        if proved.sum() <= len(unproven) / 50:  # more samples would hardly pay
            break
    whole = f.function.bounds(f.view.box(*cells)).whole if f.function.program.has_bounds else True
    return above & below & whole
