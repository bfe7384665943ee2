"""The curve in the leaves of the quadtree: at poles, jumps, domain edges, cusps and touches."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..._field.function import Function
from ..._graph.intervals.core import Interval
from ..._search.cells import Cells, Lines
from ..._search.certify import is_clear_of_zero, largest_size, may_vanish, sure_values
from ..._search.probe import at_turns, isolated_zeros, probe
from ..._util.types import Floats, Indices, Mask, Segments
from .squares import connect, edges_of
from .unresolved import neighbours_among

_PILED = 12  # of a leaf's 16 parts; a single line of jumps passes through 7 at most


class _Edges(NamedTuple):
    """The different edges of some cells, running right or down."""

    lines: Segments
    scales: Floats
    which: Indices  # (4, n): the edges of each cell


def resolve_leaves(f: Function, cells: Cells) -> tuple[Segments, Cells]:
    """The curve in leaves that bounds could not rule out, and whose corners prove nothing.

    A smooth leaf beside a change of sign gets no deep search: what that could find would be lost
    in the curve which is drawn there. It also gives the leaves that are full of jumps, and in which
    nothing was found: the search follows only a few of those, and so may have missed a speck.
    """
    survives, jumps = _survive_a_split(f, cells)
    cells, is_piled = cells.select(survives), jumps[survives] >= _PILED
    if not cells.number:
        return edges_of(cells)[:, :, 0], cells
    scale, bounds = largest_size(f.values(cells.lattice(1))), _flat(f.bounds(cells))
    scale = np.where(scale > 0, scale, largest_size(np.array(bounds[:2])))
    edges = _each_once(edges_of(cells), scale)
    found, crosses = _at_turns(f, edges, bounds.continuous | (not f.proves))
    unsettled = np.isnan(found[edges.which]).sum(axis=0) > 2
    if f.proves and (smooth := unsettled & bounds.continuous).any():
        crossed = crosses[edges.which].any(axis=0)
        unsettled[smooth] = ~neighbours_among(cells, crossed).any(axis=0)[smooth]
    if (smooth := unsettled & bounds.continuous).any():
        unsettled[smooth] = ~_lie_by_a_crossing(f, cells.select(smooth))
    is_open = _probe_into(found, f, edges, unsettled)
    shares = np.concatenate([found[edges.which[:2]], 1 - found[edges.which[2:]]])
    # Along a line of poles or holes, a search inside would find nothing at great cost.
    is_bounded = np.isfinite(bounds.hi - bounds.lo) & f.proves
    enclosed = unsettled & np.isnan(shares).all(axis=0) & ~(is_open & ~is_bounded)
    points = isolated_zeros(f, cells.select(enclosed), scale[enclosed])[0]
    segments = np.concatenate([connect(cells, shares), np.array([points, points])], axis=-1)
    return segments, cells.select(enclosed & is_piled & is_bounded)


def _at_turns(f: Function, edges: _Edges, is_smooth: Mask) -> tuple[Floats, Mask]:
    """The share along each edge at which f is 0, or NaN; and whether f changes sign there."""
    found, crosses = np.full(len(edges.scales), np.nan), np.zeros(len(edges.scales), bool)
    if len(smooth := np.unique(edges.which[:, is_smooth])):
        turn, crosses[smooth], touches = at_turns(f, edges.lines[..., smooth], edges.scales[smooth])
        found[smooth] = np.where(crosses[smooth] | touches, turn, np.nan)
    return found, crosses


def _probe_into(found: Floats, f: Function, edges: _Edges, unsettled: Mask) -> Mask:
    """Look deeper at unsettled cells' other edges; tell which cells meet a bare discontinuity."""
    (lines, scales, which), is_open = edges, np.zeros(len(found), bool)
    if len(rest := np.unique(which[np.isnan(found[which]) & unsettled])):
        suspects = Lines(lines[..., rest])
        rest = rest[may_vanish(f, suspects, _flat(f.bounds(suspects, rounded=True)), True)]
        findings = probe(f, lines[..., rest], scales[rest])
        found[rest], is_open[rest] = findings.shares, findings.is_open
    return is_open[which].any(axis=0)


def _survive_a_split(f: Function, cells: Cells) -> tuple[Mask, Indices]:
    """Whether bounds on its parts leave each leaf open, and how many open parts have a jump.

    Most leaves lie only beside a zero.
    """
    bounds = f.bounds(cells, 4, rounded=True)
    parts, places = cells.children(4, bounds.holds_zero())
    bounds = Interval(*(part.take(places) for part in bounds))
    alive = may_vanish(f, parts, bounds, rounded=True)
    if f.proves and (smooth := alive & bounds.continuous).any():
        alive[smooth] = ~is_clear_of_zero(f, parts.select(smooth))
    count = partial(np.bincount, minlength=cells.number)
    owners = places % cells.number
    return count(owners[alive]) > 0, count(owners[alive & ~bounds.continuous])


def _lie_by_a_crossing(f: Function, cells: Cells) -> Mask:
    """Whether f changes sign in the cells around each."""
    around = cells._replace(corner=cells.corner - cells.size, size=3 * cells.size)
    signs = np.sign(sure_values(f, np.array(np.broadcast_arrays(*around.lattice(3)))))
    return (np.ptp(signs, axis=(0, 1)) == 2) & f.bounds(around).continuous[0, 0]


def _each_once(edges: Segments, scale: Floats) -> _Edges:
    edges = np.concatenate([edges[:, :, :2], edges[::-1, :, 2:]], axis=2)
    edges = edges.reshape(2, edges.shape[1], -1)
    across, down = np.rint(edges[:, :2].sum(axis=0) * 64)
    keys = across * 2.0**26 + down + 1j * edges[0, 2:].sum(axis=0)  # with any level
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return _Edges(edges[..., first], np.tile(scale, 4)[first], which.reshape(4, -1))


def _flat(bounds: Interval) -> Interval:
    return Interval(*(part.ravel() for part in bounds))
