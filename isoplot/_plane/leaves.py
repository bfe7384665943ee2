"""The last word on leaves: cells at poles, jumps, domain edges, cusps and touching zeros."""

import numpy as np

from .._graph.intervals.core import Interval, between
from .._types import Array
from .budget import Budget
from .cells import NEXT, Cells
from .certify import is_unbounded, may_vanish
from .crossings import changes_sign, connect, edges_of, find_roots, sampled_crossings
from .pieces import Segments, along, joined
from .probe import pins_a_zero, probe
from .view import PixelFunction

_EDGE_ROUNDS, _INSIDE_ROUNDS = 6, 9
_STATIONS = np.linspace(0, 1, 9)
_FEW = 16
_PINCH = 1e-5  # of an edge


def resolve_leaves(f: PixelFunction, cells: Cells, budget: Budget) -> Segments:
    """The curve in leaves that bounds could not rule out, and whose corners prove nothing."""
    glance = probe(f.function, _diagonals(f, cells), np.zeros(cells.number), (4, 4), 1, budget)
    cells = cells.select(glance.open | ~np.isnan(glance.zeros[0]))
    if not cells.number:
        return joined([])
    corners, whole = f.at_corners(cells), f.function.bounds(f.view.box(*cells)).whole
    shares = np.full(corners.shape, np.nan)
    shares[:, whole] = _narrow_crossings(f, cells.select(whole))
    passes = ~whole & (changes_sign(corners).sum(axis=0) == 2)
    if 0 < passes.sum() <= _FEW:  # more than a few make a line of poles or jumps, not a curve
        shares[:, passes] = sampled_crossings(f.values, cells.select(passes), corners[:, passes])
    done = (~np.isnan(shares)).sum(axis=0) >= 2
    probed = _probed(f, cells.select(~done), corners[:, ~done], whole[~done], budget)
    return joined([connect(cells.select(done), shares[:, done]), probed])


def _narrow_crossings(f: PixelFunction, cells: Cells) -> Array:
    """A short cut for cusps and hairpins: a few samples along an edge may show the other sign."""
    values = f.values(*along(edges_of(cells)[:, :, None], _STATIONS[:, None, None]))
    other = np.sign(values) * np.sign(values[0]) < 0
    middle = (other * _STATIONS[:, None, None]).sum(axis=0) / other.sum(axis=0)
    return np.where(other.any(axis=0), middle, np.nan)


def _probed(
    f: PixelFunction, cells: Cells, corners: Array, whole: Array, budget: Budget
) -> Segments:
    if not cells.number:
        return joined([])
    scale = _scale(f, cells, corners)
    shares = np.full(corners.shape, np.nan)
    if whole.sum() > _FEW:
        shares[:, whole] = _touching_zeros(f, cells.select(whole), scale[whole])
    unknown = np.isnan(shares) & (np.isnan(shares).sum(axis=0) > 2)
    still_open = np.zeros(shares.shape, bool)
    edges, scales = edges_of(cells), np.broadcast_to(scale, shares.shape)
    box = _box_of(f, edges)
    unknown &= may_vanish(f.function, box, f.function.bounds(box, rounded=True))
    for axis in (0, 1):
        chosen = unknown & (np.arange(4) % 2 == axis)[:, None]
        shares[chosen], still_open[chosen] = _probe_edges(
            f, edges[..., chosen], scales[chosen], axis, budget
        )
    enclosed: Array = np.isnan(shares).all(axis=0) & ~still_open.any(axis=0)
    enclosed[enclosed] = ~_has_pole_on_edge(f, edges[..., enclosed])
    return joined(
        [connect(cells, shares), _dots(f, cells.select(enclosed), scale[enclosed], budget)]
    )


def corner_scale(corners: Array) -> Array:
    return np.where(np.isfinite(corners), np.abs(corners), 0).max(axis=0)


def _scale(f: PixelFunction, cells: Cells, corners: Array) -> Array:
    """The size of f around each leaf, beside which a value can be called small."""
    scale = corner_scale(corners)
    if not scale.all():
        bounds = f.function.bounds(f.view.box(*cells))
        scale = np.where(scale > 0, scale, corner_scale(np.array(bounds[:2])))
    return scale


def _in_data(f: PixelFunction, segments: Segments) -> Array:
    return np.array([f.view.data(*end) for end in segments])


def _has_pole_on_edge(f: PixelFunction, edges: Segments) -> Array:
    """Along a line of poles or holes, bounds never tighten, so a search inside would not end."""
    return is_unbounded(f.function.bounds(_box_of(f, edges))).any(axis=0)


def _box_of(f: PixelFunction, segments: Segments) -> list[Interval]:
    return [between(*ends) for ends in _in_data(f, segments).swapaxes(0, 1)]


def _diagonals(f: PixelFunction, cells: Cells) -> Array:
    corner = np.array([cells.u, cells.v])
    return _in_data(f, np.array([corner, corner + cells.size]))


def _touching_zeros(f: PixelFunction, cells: Cells, scale: Array) -> Array:
    """A short cut: where f turns round on an edge, see if it reaches 0 at the turn."""
    shares, edges = np.full((4, cells.number), np.nan), edges_of(cells)
    slopes = f.values_and_slopes(*cells.corners())[1]
    for axis, slope in enumerate(slopes):
        turns = (np.sign(slope) * np.sign(slope[NEXT]) < 0) & (np.arange(4) % 2 == axis)[:, None]
        if not turns.any():
            continue

        def slope_at(u: Array, v: Array, axis: int = axis) -> Array:
            return f.values_and_slopes(u, v)[1][axis]

        turning = edges[..., turns]
        share = find_roots(slope_at, turning, slope[turns], slope[NEXT][turns])[0]
        box = _box_of(f, np.array([along(turning, share + d) for d in (-_PINCH, _PINCH)]))
        touches = pins_a_zero(f.function, box, np.broadcast_to(scale, turns.shape)[turns])
        shares[turns] = np.where(touches, share, np.nan)
    return shares


def _probe_edges(
    f: PixelFunction, edges: Segments, scale: Array, axis: int, budget: Budget
) -> tuple[Array, Array]:
    """Where edges that run along one axis hold a zero, and which are still in doubt."""
    middles = np.round((edges[0] + edges[1]) * 4096)
    _, first, twin = np.unique(middles[0] + 1j * middles[1], return_index=True, return_inverse=True)
    ends = _in_data(f, edges)
    found = probe(
        f.function,
        ends[..., first],
        scale[first],
        (1, 16) if axis else (16, 1),
        _EDGE_ROUNDS,
        budget,
    )
    start, end = ends[:, axis]
    return (found.zeros[axis, twin] - start) / (end - start), found.open[twin]


def _dots(f: PixelFunction, cells: Cells, scale: Array, budget: Budget) -> Segments:
    start, end = ends = _diagonals(f, cells)
    shares = (probe(f.function, ends, scale, (4, 4), _INSIDE_ROUNDS, budget).zeros - start) / (
        end - start
    )
    points = np.array([cells.u, cells.v]) + cells.size * shares
    return np.array([points, points])[..., ~np.isnan(shares[0])]
