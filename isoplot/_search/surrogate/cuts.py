"""Cells that no quadratic suits: bisect their crossed edges, and lay a plane through the crossings.

That places a root of a very steep f, a pole, a jump, the edge of the domain, or a classifier's.
"""

from typing import NamedTuple

import numpy as np

from ..._util.arrays import along
from ..._util.types import Floats, Indices, Mask, Sampler, Segments
from ..bisection import bisect
from ..stencils import halved, neighbours, places
from .fits import FitForm, Fits
from .goals import Levels

TRIAL = 96  # values that are held back, to tell roots from poles at the end

_TRIED = 6  # crossings of each kind
_SIZES = 0.25, 40  # px, of the cells that are cut; any other is split
_PRECISION = 0.05  # px, of the last bracket
_AMPLE = 8  # px between the nodes of a grid; a smaller budget than that grid's makes coarser cuts
_LOOK_BACK = 4  # halvings, over which f's change across a root must shrink; a cube root's does


class _Crossings(NamedTuple):
    share: Floats  # of the way along each edge
    ends: Floats  # f just before and after it
    is_root: Mask


def cost_of_cuts(fits: Fits, goal: Levels, spacing: float) -> Indices:
    """The most values that each cut would take, or 0 for a cell that is better split.

    `spacing` is that of a grid with as many values as the budget, in px.
    """
    d, crossed = fits.dimensions, goal.crossed(fits).sum(axis=0)
    changes = np.count_nonzero(np.diff(np.sort(goal.labels(fits.samples), axis=0), axis=0), axis=0)
    is_simple = (changes == 1) & (crossed <= (1, 4, 19)[d - 1])  # as many edges as a plane crosses
    is_sized = (fits.size > _SIZES[0]) & (fits.size <= max(_SIZES[1], 3 * spacing))
    may_jump = fits.is_rough & (fits.is_uneven | fits.has_gap)
    return (may_jump & ~fits.is_cut & is_simple & is_sized) * crossed * _halvings(fits, spacing)


def cut(fits: Fits, goal: Levels, f: Sampler, spacing: float) -> Fits:
    d, each = fits.dimensions, np.arange(len(fits.form))
    crossed, labels = goal.crossed(fits), goal.labels(fits.samples)
    edge, cell = np.nonzero(crossed)
    nodes = neighbours(3, d)[:, edge]
    nodes = np.where(labels[nodes[0], cell] > labels[nodes[1], cell], nodes, nodes[::-1])
    halvings = _halvings(fits, spacing)
    found = _bisected(f, goal, _lines(fits, nodes, cell), fits.samples[nodes, cell], halvings[cell])
    points = np.zeros((*crossed.shape, d))
    points[edge, cell] = along(places(3, d)[:, nodes].swapaxes(0, 1) - 1.0, found.share).T
    is_upper = labels == labels.max(axis=0)
    side, misfit = _plane(points, crossed, is_upper)
    counts, roots = crossed.sum(axis=0), np.bincount(cell, found.is_root, len(each))
    # A plane through as few points as fix it says nothing of the curve's shape.
    misfit = np.maximum(misfit, (counts <= d) * fits.size / 2000)
    is_ramp = (roots == counts) & (labels.min(axis=0) >= 0)
    is_junction = ~is_ramp & ((roots > 0) | _may_end_a_curve(found, cell, fits))
    if goal.partner:  # a straight curve may run through a pole of a complex f
        is_junction |= is_ramp
    fits.need = fits.size * np.where(is_junction, 1, np.minimum(misfit, 1)) / 2
    level = goal.levels[labels.max(axis=0) - 1]
    steepness = np.sort(np.abs((fits.samples - level) / side), axis=0)[len(side) // 4]
    fits.model = np.where(is_ramp, level + steepness * side, side)
    fits.form, fits.is_cut[:] = np.where(is_ramp, FitForm.PLAIN, FitForm.STEP), True
    beside = (np.where(s, np.abs(side), np.inf).argmin(axis=0) for s in (~is_upper, is_upper))
    fits.level, fits.scale = (fits.samples[node, each] for node in beside)
    return fits


def are_all_roots(fits: Fits, goal: Levels, f: Sampler) -> bool:
    """Whether a few of the cells' crossings, the steepest among them, all prove to be roots."""
    edge, cell = np.nonzero(goal.crossed(fits))
    nodes = neighbours(3, fits.dimensions)[:, edge]
    steps = np.nan_to_num(np.ptp(fits.samples[nodes, cell], axis=0))
    order = np.argsort(-steps, kind="stable")[: np.count_nonzero(steps)]
    chosen = np.union1d(order[:_TRIED], order[:: len(order) // _TRIED + 1])
    if not len(chosen):
        return False
    nodes, cell = nodes[:, chosen], cell[chosen]
    halvings = np.full(len(cell), TRIAL // (2 * _TRIED))
    found = _bisected(f, goal, _lines(fits, nodes, cell), fits.samples[nodes, cell], halvings)
    return bool(found.is_root.all())


def _lines(fits: Fits, nodes: Indices, cell: Indices) -> Segments:
    lattice, d = halved(np.array([fits.low, fits.high])), fits.dimensions
    return np.array([lattice[places(3, d)[:, end], np.arange(d)[:, None], cell] for end in nodes])


def _halvings(fits: Fits, spacing: float) -> Indices:
    precision = _PRECISION * max(spacing / _AMPLE, 1) ** 4
    return np.maximum(np.ceil(np.log2(fits.size / 2 / precision)), _LOOK_BACK + 1).astype(int)


def _bisected(
    f: Sampler, goal: Levels, lines: Floats, values: Floats, halvings: Indices
) -> _Crossings:
    """Where each line leaves the label that it starts with. `values` are f at its ends."""

    def halved_so_often(ends: Floats, times: Indices) -> Floats:
        return bisect(
            ends,
            lambda rows, _: np.vstack([rows[:-1], f(rows[1:-1])]),
            lambda first, middle, _: goal.labels(middle[-1]) == goal.labels(first[-1]),
            lambda _, index, turn: turn < times[index],
        )

    shares = np.indices(values.shape)[0, :, None]
    earlier = halved_so_often(np.hstack([shares, lines, values[:, None]]), halvings - _LOOK_BACK)
    share, *_, ends = halved_so_often(earlier, np.full_like(halvings, _LOOK_BACK)).swapaxes(0, 1)
    has_shrunk = ~(np.ptp(ends, axis=0) > np.ptp(earlier[:, -1], axis=0) / 2)
    rests_on_level = (ends[1] == values[1]) & np.isin(ends[1], goal.levels)
    is_root = has_shrunk & ~np.isnan(ends).any(axis=0) & ~rests_on_level
    return _Crossings(share.mean(axis=0), ends, is_root)


def _plane(points: Floats, crossed: Mask, is_upper: Mask) -> tuple[Floats, Floats]:
    """Each node's distance above the least-squares plane, and how badly that parts the nodes."""
    centre = points.sum(axis=0) / crossed.sum(axis=0)[:, None]
    offsets = (points - centre) * crossed[..., None]
    normal = np.linalg.eigh(np.einsum("eci,ecj->cij", offsets, offsets))[1][..., 0]
    side = (places(3, points.shape[2]).T - 1.0) @ normal.T - (normal * centre).sum(axis=1)
    signs = np.where(is_upper, 1, -1)
    side *= np.where((side * signs).sum(axis=0) < 0, -1, 1)
    astray = np.abs(np.einsum("eci,ci->ec", offsets, normal)).max(axis=0)
    # A plane that passes a node on its wrong side may run along the cell's rim, far from the curve.
    beyond = (-side * signs).max(axis=0)
    return side, np.maximum(astray, np.sqrt(beyond.clip(0)))


def _may_end_a_curve(found: _Crossings, cell: Indices, fits: Fits) -> Mask:
    """Whether f nears a level along one side of a discontinuity, as it doesn't toward a pole."""
    sizes, result = np.abs(found.ends - fits.level[cell]), np.zeros(len(fits.form), bool)
    for side in sizes:
        least, most = np.full(len(result), np.inf), np.zeros(len(result))
        np.fmin.at(least, cell, side)
        np.fmax.at(most, cell, side)
        largest = np.fmax.reduce(np.abs(fits.samples - fits.level))
        result |= (least < most / 2) & (least < largest)
    return result
