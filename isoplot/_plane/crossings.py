"""Where the curve crosses cells' edges, and the segments that join those places."""

from collections.abc import Callable

import numpy as np

from .._types import Array
from .cells import NEXT, Cells
from .pieces import Segments, along, joined

Sampler = Callable[[Array, Array], Array]

_HALVINGS = 8


def edges_of(cells: Cells) -> Segments:
    """Each cell's four edges, shaped (2, 2, 4, n)."""
    corners = np.array(cells.corners())
    return np.array([corners, corners[:, NEXT]])


def changes_sign(corners: Array) -> Array:
    """Which of the four edges have ends of opposite sign."""
    signs = np.sign(corners)
    return signs * signs[NEXT] < 0


def is_mixed(corners: Array, axis: int = 0) -> Array:
    """Whether a condition holds at some of the corners, but not at all."""
    return corners.any(axis=axis) & ~corners.all(axis=axis)


def find_roots(
    f: Sampler, edges: Segments, at_start: Array, at_end: Array, last_step: float = 1e-7
) -> tuple[Array, Array]:
    """The share of the way along each edge at which f changes sign, and f's last value there.

    This is false position, with Anderson and Björck's cure for an end that sticks. Where that
    is slow to settle, every other step is a bisection.
    """
    count = len(at_start)
    shares, residuals, active = np.empty(count), np.empty(count), np.arange(count)
    (a, b), fa, fb = np.linspace(np.zeros(count), 1, 2), at_start, at_end
    start, change, c = edges[0], edges[1] - edges[0], _false_position(a, b, fa, fb)
    for turn in range(40):
        fc = f(*(start + c * change))
        passed, shrink = (fc > 0) != (fb > 0), 1 - fc / fb
        a, fa = np.where(passed, b, a), np.where(passed, fb, fa * np.maximum(shrink, 1e-3))
        by_secant = np.abs(fc * (c - b)) <= last_step * np.abs(fc - fb)
        has_shrunk = np.abs(fc) <= 0.2 * np.abs(fb)
        b, fb, c = c, fc, _false_position(a, c, fa, fc)
        shares[active], residuals[active] = c, fc
        settled = by_secant & has_shrunk & (turn > 0) | (np.abs(a - b) < last_step) | (fc == 0)
        going = np.flatnonzero(~settled)
        if not len(going):
            break
        if len(going) < len(active):
            a, b, c, fa, fb, active = (x[going] for x in (a, b, c, fa, fb, active))
            start, change = start.take(going, axis=1), change.take(going, axis=1)
        if turn > 3 and turn % 2:
            c = (a + b) / 2
    return shares, residuals


def _false_position(a: Array, b: Array, fa: Array, fb: Array) -> Array:
    weight = fb / (fb - fa)
    return b + (a - b) * (weight if np.isfinite(weight).all() else np.nan_to_num(weight, nan=0.5))


def sampled_crossings(f: Sampler, cells: Cells, corners: Array) -> Array:
    """Where f changes sign on each edge, unless it does so by a leap: then |f| doesn't shrink."""
    shares, crossed = np.full(corners.shape, np.nan), changes_sign(corners)
    if crossed.any():
        edges, ends = edges_of(cells)[..., crossed], (corners[crossed], corners[NEXT][crossed])
        share, residual = find_roots(f, edges, *ends)
        smaller, larger = np.sort(np.abs(ends), axis=0)
        # An end that dwarfs the other may stand beside a pole, and is no measure of smallness.
        is_root = np.abs(residual) <= 1e-4 * np.minimum(larger, 1e3 * smaller)
        if (rough := ~is_root).any():
            is_root[rough] = _is_ramp(f, edges[..., rough], ends[0][rough], ends[1][rough])
        shares[crossed] = np.where(is_root, share, np.nan)
    return shares


def _is_ramp(f: Sampler, edges: Segments, at_start: Array, at_end: Array) -> Array:
    """Whether f keeps its slope beyond both ends: a root, though noise keeps |f| from 0."""
    before, after = (f(*along(edges, share)) for share in (-2, 3))
    slopes = np.array([at_start - before, after - at_end]) / (2 * (at_end - at_start))
    return ((slopes > 0.6) & (slopes < 1.6)).all(axis=0)


def find_flips(holds: Sampler, edges: Segments, at_start: Array) -> Array:
    """The share of the way along each edge at which a condition changes."""
    share = np.full(len(at_start), 0.5)
    for halving in range(_HALVINGS if len(share) else 0):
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
