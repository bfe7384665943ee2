"""Unresolved cells: where the curve is too dense to follow, or its bounds too loose."""

import numpy as np

from ..._field.function import Function
from ..._field.view import TILE
from ..._search.cells import ROW, Cells, Lines
from ..._util.arrays import chunks, spread
from ..._util.types import Indices, Mask, Points, Segments

_SCATTER = spread(200, 2)[..., None]  # the places in a cell at which both signs are sought
_BATCH = 8192  # cells, which bounds the memory
_LOOSE = 8  # times as wide as f is large
_STRETCHES = 32  # of a diagonal, so that a root is seldom in the same one as a pole
_NEIGHBOURS = np.array([[row * ROW + column] for row in (-1, 0, 1) for column in (-1, 0, 1)])


def thin_unresolved(f: Function, pixels: Cells, most: float, lines: list[Segments]) -> Cells:
    """Draw through each pixel that holds a zero, as do all around it, and return the others.

    Any stroke covers such a pixel, so only the rim of a dense area needs finer work. A zero close
    to the centre makes that exact; one anywhere in the pixel is accepted only in a tile that would
    otherwise keep more than `most` open.
    """
    for core, share in ((0.4, 0.25), (1.0, 1.0)):
        if (pixels.occupancy() > share * most).any():
            centres = np.ceil(pixels.corner - 0.5) + 0.5  # cells lie a little off the pixels
            proven = holds_both_signs(f, pixels._replace(corner=centres - core / 2, size=core))
            inner = proven & neighbours_among(pixels, proven).all(axis=0)
            drawn = proven & neighbours_among(pixels, inner).any(axis=0)
            lines.append(_hatching(pixels._replace(corner=centres).select(drawn).at(0.0)))
            pixels = pixels.select(~inner)
    return pixels


def are_open_in_vain(f: Function, cells: Cells) -> Mask:
    """Whether each is in a block of 4 x 4, all open, where f keeps one sign in far wider bounds.

    A block outside the window may have been cut short.
    """
    keys = _keys(cells, 4 * cells.size)
    _, block, counts = np.unique(keys, return_inverse=True, return_counts=True)
    suspects = np.flatnonzero((counts[block] == 16) | ~cells.are_near(f.view.size, 0))
    votes = np.zeros(cells.number)
    for part in chunks(len(suspects), _BATCH):
        some = cells.select(suspects[part])
        corners, (lo, hi, continuous, _) = f.on_lattice(some), f.bounds(some)
        is_loose = continuous & (hi - lo > _LOOSE * np.abs(corners).max(axis=(0, 1)))
        votes[suspects[part]] = np.sign(corners).mean(axis=(0, 1)) * is_loose[0, 0]
    return (np.abs(np.bincount(block, votes)) == counts)[block]


def with_the_rest_of_tiles(cells: Cells, is_dense: Mask) -> Mask:
    """The dense cells, and all others in tiles that are mostly dense, which would cost most."""
    _, tile, counts = np.unique(_keys(cells, TILE), return_inverse=True, return_counts=True)
    return is_dense | (2 * np.bincount(tile, is_dense) > counts)[tile]


def _keys(cells: Cells, size: float) -> Indices:
    """One number for each cube of `size` at each level."""
    if cells.level is None:
        return cells.keys(size)
    return cells.keys(size) + np.unique(cells.level, return_inverse=True)[1] * ROW**2


def neighbours_among(cells: Cells, chosen: Mask) -> Mask:
    """Whether each of the nine cells at and around each one is chosen, shaped (9, n)."""
    keys = _keys(cells, cells.size)
    members = np.append(np.sort(keys[chosen]), np.iinfo(np.int64).max)
    wanted = keys + _NEIGHBOURS
    return members[np.searchsorted(members, wanted)] == wanted


def _hatching(centres: Points) -> Segments:
    """Upright lines through the centres of pixels, one for each run."""
    centres = centres[:, np.lexsort([centres[1], centres[0], *centres[2:]])]
    one_down = np.eye(3)[: len(centres), 1:2]
    breaks = (np.diff(centres, prepend=np.nan, append=np.nan) != one_down).any(axis=0)
    return np.array([centres[:, breaks[:-1]], centres[:, breaks[1:]]])


def holds_both_signs(f: Function, cells: Cells) -> Mask:
    """Whether samples show both signs in each cell, with no discontinuity known between them."""
    above, below = np.zeros((2, cells.number), bool)
    unproven = np.arange(cells.number)
    for shares in np.split(_SCATTER, 25, axis=1):
        samples = f.values(cells.select(unproven).at(shares))
        above[unproven] |= (samples > 0).any(axis=0)
        below[unproven] |= (samples < 0).any(axis=0)
        proved = (above & below)[unproven]
        unproven = unproven[~proved]
        if proved.sum() <= len(unproven) / 50:  # more samples would hardly pay
            break
    both = above & below
    if f.node.has_bounds and both.any():
        both[both] = _is_continuous_somewhere(f, cells.select(both))
    return both


def _is_continuous_somewhere(f: Function, cells: Cells) -> Mask:
    """Whether f is continuous in each cell, or at least across a change of sign on a diagonal."""
    found = f.proven_bounds(cells).continuous[0, 0].copy()
    unsure = np.flatnonzero(~found)
    for part in chunks(len(unsure), 1000):
        diagonals = Lines(np.array([cells.select(unsure[part]).at(end) for end in (0.0, 1.0)]))
        signs = np.sign(f.values(diagonals.lattice(_STRETCHES)))
        continuous = f.proven_bounds(diagonals, _STRETCHES).continuous
        found[unsure[part]] = (continuous & (signs[:-1] * signs[1:] < 0)).any(axis=0)
    return found
