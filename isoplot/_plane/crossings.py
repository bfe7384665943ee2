"""Where the curve crosses cells' edges, and the segments that join those places."""

from collections.abc import Callable

import numpy as np

from .._graph.intervals.core import Array
from .cells import NEXT, Cells
from .pieces import Segments, along, joined

Sampler = Callable[[Array, Array], Array]

_SETTLED = 1e-7  # of an edge's length


def edges_of(cells: Cells) -> Segments:
    """Each cell's four edges, shaped (2, 2, 4, n)."""
    corners = np.array(cells.corners())
    return np.array([corners, corners[:, NEXT]])


def changes_sign(corners: Array) -> Array:
    """Which of the four edges have ends of opposite sign."""
    signs = np.sign(corners)
    return signs * signs[NEXT] < 0


def find_roots(f: Sampler, edges: Segments, at_start: Array, at_end: Array) -> tuple[Array, Array]:
    """The share of the way along each edge at which f changes sign, and f's last value there.

    This is false position, with Anderson and Björck's cure for an end that sticks.
    """
    a, b, fa, fb = np.zeros(len(at_start)), np.ones(len(at_start)), at_start, at_end
    shares, residuals, active = a.copy(), a.copy(), np.arange(len(a))
    for turn in range(24):
        weight = fb / (fb - fa)
        c = b - (b - a) * (0.5 if turn % 6 == 5 else np.where(np.isfinite(weight), weight, 0.5))
        fc = f(*along(edges, c))
        shares[active], residuals[active] = c, fc
        going = np.abs(fc * (c - b)) > _SETTLED * np.abs(fc - fb)
        going |= np.abs(fc) > 1e-4 * np.abs(at_start[active] - at_end[active])
        passed, shrink = (fc > 0) != (fb > 0), 1 - fc / fb
        a, fa = np.where(passed, b, a), np.where(passed, fb, fa * np.where(shrink > 0, shrink, 0.5))
        b, fb = c, fc
        if not going.any():
            break
        if going.mean() < 0.5:
            a, b, fa, fb, active, edges = (x[..., going] for x in (a, b, fa, fb, active, edges))
    return shares, residuals


def find_flips(holds: Sampler, edges: Segments, at_start: Array, halvings: int = 8) -> Array:
    """The share of the way along each edge at which a condition changes."""
    share = np.full(len(at_start), 0.5)
    for halving in range(halvings if len(share) else 0):
        share += np.where(holds(*along(edges, share)) == at_start, 0.25, -0.25) / 2**halving
    return share


def outline(holds: Sampler, cells: Cells, corners: Array) -> Segments:
    """The border of where a condition holds, given whether it does at the cells' corners."""
    flips = corners != corners[NEXT]
    shares = np.full(corners.shape, np.nan)
    shares[flips] = find_flips(holds, edges_of(cells)[..., flips], corners[flips])
    return connect(cells, shares)


def connect(cells: Cells, shares: Array) -> Segments:
    """Join the places where a curve meets each cell's edges. `shares` is NaN where it doesn't."""
    points, met = along(edges_of(cells), shares), ~np.isnan(shares)
    count, cell = met.sum(axis=0), np.arange(cells.number)
    first, last = met.argmax(axis=0), 3 - met[::-1].argmax(axis=0)
    through = np.array([points[:, first, cell], points[:, last, cell]])[..., count == 2]
    crossing = (points[:, pair].swapaxes(0, 1)[..., count == 4] for pair in ([0, 2], [1, 3]))
    # A curve that ends or forks in a cell is taken to do so at its centre.
    edge, cell = np.nonzero(met & (count % 2 == 1))
    centres = np.array([cells.u[cell], cells.v[cell]]) + cells.size / 2
    return joined([through, *crossing, np.array([points[:, edge, cell], centres])])
