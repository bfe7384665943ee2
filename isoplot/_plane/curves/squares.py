"""Marching squares: where a curve crosses cells' edges, and the segments that join those places."""

import numpy as np

from ..._search.bisection import find_flips
from ..._search.cells import Cells
from ..._util.arrays import along
from ..._util.types import Floats, Mask, Sampler, Segments

# Corners run clockwise from the top left, and edge k joins corner k to the next.
CORNERS = np.array([[0.0, 1, 1, 0], [0, 0, 1, 1]])[..., None]
NEXT = np.array([1, 2, 3, 0])

_IN_TURN = np.array([0, 2, 3, 1])


def in_turn(lattice: Floats) -> Floats:
    """Values on a lattice of 2 x 2, corner by corner."""
    return lattice.reshape(4, -1).take(_IN_TURN, axis=0)


def corners_of_parts(lattice: Floats) -> Floats:
    """Values on a finer lattice, as the (4, n) corner values of the cells that `split` gives."""
    left, right = lattice[:-1], lattice[1:]
    corners = np.array([left[:, :-1], right[:, :-1], right[:, 1:], left[:, 1:]])
    return np.moveaxis(corners, -1, 1).reshape(4, -1)


def edges_of(cells: Cells) -> Segments:
    """Each cell's four edges, shaped (2, coordinates, 4, n)."""
    corners = cells.at(CORNERS)
    return np.array([corners, corners[:, NEXT]])


def changes_sign(corners: Floats) -> Mask:
    """Which of the four edges have ends of opposite sign."""
    above, below = corners > 0, corners < 0
    return above & below.take(NEXT, axis=0) | below & above.take(NEXT, axis=0)


def is_mixed(corners: Mask) -> Mask:
    """Whether a condition holds at some of the corners, but not at all."""
    return corners.any(axis=0) & ~corners.all(axis=0)


def interpolated(cells: Cells, corners: Floats) -> Segments:
    """The curve, as if f were linear along each edge."""
    shares = np.nan_to_num(corners / (corners - corners[NEXT]), nan=0.5)
    return connect(cells, np.where(changes_sign(corners), shares, np.nan))


def outline(holds: Sampler, cells: Cells, corners: Mask) -> Segments:
    """The border of where a condition holds, given whether it does at the cells' corners."""
    flips = corners != corners[NEXT]
    shares = np.full(corners.shape, np.nan)
    shares[flips] = find_flips(holds, edges_of(cells)[..., flips], corners[flips])
    return connect(cells, shares)


def connect(cells: Cells, shares: Floats) -> Segments:
    """Join the places where a curve meets each cell's edges. `shares` is NaN where it doesn't."""
    points, met = along(edges_of(cells), shares), ~np.isnan(shares)
    count, cell = met.sum(axis=0), np.arange(cells.number)
    first, last = met.argmax(axis=0), 3 - met[::-1].argmax(axis=0)
    through = np.array([points[:, first, cell], points[:, last, cell]])[..., count == 2]
    crossing = (points[:, pair].swapaxes(0, 1)[..., count == 4] for pair in ([0, 2], [1, 3]))
    # A curve that ends or forks in a cell is taken to do so at its centre.
    edge, cell = np.nonzero(met & (count % 2 == 1))
    spurs = np.array([points[:, edge, cell], cells.select(cell).at(0.5)])
    return np.concatenate([through, *crossing, spurs], axis=-1)
