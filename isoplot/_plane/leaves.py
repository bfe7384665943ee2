"""The last word on leaves: cells at poles, jumps, domain edges, cusps and touching zeros."""

import numpy as np

from .._field.function import Function
from .._graph.intervals.core import Interval
from .._search.cells import Cells, Lines
from .._search.certify import is_clear_of_zero, largest_size, may_vanish, sure_values
from .._search.probe import at_turns, isolated_zeros, probe
from .._types import Floats, Mask, Segments
from .squares import connect, edges_of


def resolve_leaves(f: Function, cells: Cells) -> Segments:
    """The curve in leaves that bounds could not rule out, and whose corners prove nothing."""
    cells = cells.select(_survive_a_split(f, cells))
    if not cells.number:
        return edges_of(cells)[:, :, 0]
    scale, bounds = largest_size(f.values(cells.lattice(1))), _flat(f.bounds(cells))
    scale = np.where(scale > 0, scale, largest_size(np.array(bounds[:2])))
    shares, is_open = _on_edges(f, cells, scale, bounds.whole | (not f.proves))
    # Along a line of poles or holes, a search inside would find nothing at great cost.
    is_bounded = np.isfinite(bounds.hi - bounds.lo) & f.proves
    enclosed = np.isnan(shares).all(axis=0) & ~(is_open & ~is_bounded)
    if (smooth := enclosed & bounds.whole).any():
        enclosed[smooth] = ~_lie_by_a_crossing(f, cells.select(smooth))
    points = isolated_zeros(f, cells.select(enclosed), scale[enclosed])[0]
    return np.concatenate([connect(cells, shares), np.array([points, points])], axis=-1)


def _on_edges(f: Function, cells: Cells, scale: Floats, is_smooth: Mask) -> tuple[Floats, Mask]:
    """The share along each edge at which f is 0, or NaN; and whether a cell meets a bare leap."""
    lines, scales, which = _each_once(edges_of(cells), scale)
    found, is_open = np.full(len(scales), np.nan), np.zeros(len(scales), bool)
    if len(smooth := np.unique(which[:, is_smooth])):
        turn, crosses, touches = at_turns(f, lines[..., smooth], scales[smooth])
        found[smooth] = np.where(crosses | touches, turn, np.nan)
    unknown = np.isnan(found[which]) & (np.isnan(found[which]).sum(axis=0) > 2)
    if len(rest := np.unique(which[unknown])):
        suspects = Lines(lines[..., rest])
        rest = rest[may_vanish(f, suspects, _flat(f.bounds(suspects, rounded=True)), True)]
        findings = probe(f, lines[..., rest], scales[rest])
        found[rest], is_open[rest] = findings.shares, findings.is_open
    return np.concatenate([found[which[:2]], 1 - found[which[2:]]]), is_open[which].any(axis=0)


def _survive_a_split(f: Function, cells: Cells) -> Mask:
    """Most leaves lie only beside a zero, which bounds on their parts can show."""
    bounds = f.bounds(cells, 4, rounded=True)
    parts, places = cells.children(4, bounds.holds_zero())
    bounds = Interval(*(part.take(places) for part in bounds))
    alive = may_vanish(f, parts, bounds, rounded=True)
    if f.proves and (smooth := alive & bounds.whole).any():
        alive[smooth] = ~is_clear_of_zero(f, parts.select(smooth))
    return np.bincount(places[alive] % cells.number, minlength=cells.number) > 0


def _lie_by_a_crossing(f: Function, cells: Cells) -> Mask:
    """Whether f changes sign in the cells around each. A dot there would be lost in that curve."""
    around = cells._replace(corner=cells.corner - cells.size, size=3 * cells.size)
    signs = np.sign(sure_values(f, np.array(np.broadcast_arrays(*around.lattice(3)))))
    return (np.ptp(signs, axis=(0, 1)) == 2) & f.bounds(around).whole[0, 0]


def _each_once(edges: Segments, scale: Floats) -> tuple[Segments, Floats, np.ndarray]:
    """The different edges, running right or down; their scales; and which each cell's edges are."""
    edges = np.concatenate([edges[:, :, :2], edges[::-1, :, 2:]], axis=2).reshape(
        2, edges.shape[1], -1
    )
    across, down = np.rint(edges[:, :2].sum(axis=0) * 64)
    keys = across * 2.0**26 + down + 1j * edges[0, 2:].sum(axis=0)  # with any level
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return edges[..., first], np.tile(scale, 4)[first], which.reshape(4, -1)


def _flat(bounds: Interval) -> Interval:
    return Interval(*(part.ravel() for part in bounds))
