"""Sampling a costly f from coarse to fine, within a count of values.

A sparse grid comes first. The rest is spent in rounds, on the cells in which a curve's place is
least sure. The grid is anchored in the data, not in the window, so a pan or a zoom asks for many of
the same points; and nothing here depends on the size of a picture.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..._field.estimates import Surrogate
from ..._field.view import Axis
from ..._read.black_box.store import keys_of
from ..._util.arrays import chunks, quietly
from ..._util.types import Array, Floats, Indices, Mask, Points, Sampler
from ..stencils import children_nodes, halved, neighbours, places
from .cuts import TRIAL, are_all_roots, cost_of_cuts, cut
from .fits import NOMINAL, FitForm, Fits, Patches, extrapolate_error, improve, is_clear
from .goals import Goal, Levels

_BATCH = 32_768  # points, each of which takes a copy of its leaf's fit
_ENOUGH = 0.01  # px of error, which no picture shows
_VISIBLE = 0.5  # px of error, from which a curve is visibly off
_URGENCY = 8  # the weight of such an error, beside that of a curve which may not exist
_FIRST_SHARE = 0.45  # of the count, at most, for the first grid
_FINEST_GRID = {1: 16 * NOMINAL, 2: NOMINAL**2 // 2, 3: 80**3}  # samples that the pixels need
_ROUNDS = 200  # at most, as a round may ask for no new value
_LEAST_ROUND = 400  # values, so that the last of a budget doesn't take many rounds
_RECUT = 10, 60, 400  # values that the children of a cut cell take, by dimension
_HUGE = 1e290  # at which values are held, so that sums of them stay finite


@dataclass(eq=False)
class Interpolant(Surrogate):
    """A tree of cells with 3 samples a side, and a fit in each leaf. It is called like f."""

    axes: Sequence[Axis]
    edges: list[Floats]  # of the top cells, along each axis
    cells: Fits  # and their ancestors
    child: Indices  # the first of each cell's children, or -1
    error: float  # in 1/800 of the window: how far off a curve that was found may be

    @cached_property
    def spacing(self) -> float:
        return min(1 / (8 * max(map(len, self.edges))), 1 / 200)

    def __call__(self, *coordinates: Array) -> Floats:
        arrays = np.broadcast_arrays(*coordinates)
        point = self._scaled(arrays).reshape(len(arrays), -1)
        values = np.empty(point.shape[1])
        for part in chunks(len(values), _BATCH):
            values[part] = self.cells.values(self.leaves_at(point[:, part]), point[:, part])
        return values.reshape(arrays[0].shape)

    def rules_out(self, *corners: Array) -> Mask:
        arrays, cells = np.broadcast_arrays(*corners), self.cells
        point = self._scaled(arrays).reshape(len(arrays), -1, arrays[0].shape[-1])
        leaf = self.leaves_at(point.reshape(len(point), -1)).reshape(point.shape[1:])
        # No smaller leaf fits between those that are as large as the box.
        is_large = cells.high[:, leaf] - cells.low[:, leaf] >= np.ptp(point, axis=1, keepdims=True)
        return (cells.misses_levels[leaf] & is_large).all(axis=(0, 1))

    def _scaled(self, data: Sequence[Array]) -> Points:
        return np.array([axis.scale[0](x) for axis, x in zip(self.axes, data, strict=True)])

    def leaves_at(self, point: Points) -> Indices:
        cell: Array = 0
        for x, edges in zip(point, self.edges, strict=True):
            cell = cell * (len(edges) - 1) + np.searchsorted(edges[1:-1], x)
        active = np.flatnonzero(self.child[cell] >= 0)
        while len(active):
            parent = cell[active]
            is_upper = point.take(active, axis=1) > self._middles.take(parent, axis=1)
            cell[active] = self.child[parent] + 2 ** np.arange(len(point))[::-1] @ is_upper
            active = active[self.child[cell[active]] >= 0]
        return cell

    @cached_property
    def _middles(self) -> Points:
        return (self.cells.low + self.cells.high) / 2


@quietly()
def refined(f: Sampler, axes: Sequence[Axis], count: float, goal: Goal) -> Interpolant:
    """An interpolant of f, which takes data coordinates, from at most `count` of its values."""
    return _Refinement(f, axes, count, goal).run()


class _Refinement:
    """The growing tree. Only for `Levels` are cells cut, or checked against their neighbours."""

    def __init__(self, f: Sampler, axes: Sequence[Axis], count: float, goal: Goal) -> None:
        self._f, self._axes, self._count, self._goal = f, axes, count, goal
        d, window = len(axes), np.sort([axis.scaled_limits for axis in axes])
        self._pixel = np.diff(window) / NOMINAL
        self._spacing = NOMINAL / max(count, 1) ** (1 / d)  # px, of a grid with as many values
        self._asked: set[int] = set()
        self._edges = _first_edges(window, min(_FIRST_SHARE * count, _FINEST_GRID[d]))
        ends = ([edges[part] for edges in self._edges] for part in (np.s_[:-1], np.s_[1:]))
        low, high = (np.reshape(np.meshgrid(*end, indexing="ij"), (d, -1)) for end in ends)
        tops = low.shape[1]
        unknown = Patches(np.full((5**d, tops), np.nan), np.zeros((3**d, tops), int))
        self._cells = Fits(low, high, self._pixel, unknown)
        self._child = np.full(tops, -1)

    def run(self) -> Interpolant:
        self._split(np.arange(len(self._child)), is_first=True)
        for _ in range(_ROUNDS):
            if not self._take_round():
                break
        leaves = self._cells.select(self._child < 0)
        error = np.minimum(leaves.need, leaves.size)[self._goal.is_found(leaves)].max(initial=0)
        if isinstance(self._goal, Levels):
            self._goal.finish(leaves, partial(are_all_roots, goal=self._goal, f=self._values))
        else:
            self._goal.finish(leaves)
        self._cells.put(self._child < 0, leaves)
        return Interpolant(self._axes, self._edges, self._cells, self._child, error)

    def _take_round(self) -> bool:
        """Split or cut the neediest cells, and tell whether any could be afforded."""
        need, d = np.where(self._child < 0, self._cells.need, 0), len(self._axes)
        need[need <= _ENOUGH] = 0
        need *= np.where(self._cells.is_valley | (need < _VISIBLE), 1, _URGENCY)
        needy = np.flatnonzero(need > need.max() / 4)
        needy = needy[np.argsort(-need[needy], kind="stable")]
        cuts = np.zeros(len(needy), int)
        if isinstance(self._goal, Levels) and len(needy):
            cuts = cost_of_cuts(self._cells.select(needy), self._goal, self._spacing)
        # Each child of a split may try f at both ends of a pole and of two folds.
        costs = np.where(cuts > 0, cuts, 5**d - 3**d + 6 * 2**d)
        # A cell that has been cut is better left as it is than split into ones that can't be.
        costs += self._cells.is_cut[needy] * _RECUT[d - 1]
        left = self._count - TRIAL - len(self._asked)
        # Half of what is left at a time, so that the last values go where they do most good.
        chosen = np.cumsum(costs) <= min(left, max(left / 2, _LEAST_ROUND))
        if isinstance(self._goal, Levels) and len(index := needy[chosen & (cuts > 0)]):
            fits = cut(self._cells.select(index), self._goal, self._values, self._spacing)
            self._cells.put(index, fits)
        if len(index := needy[chosen & (cuts == 0)]):
            self._split(index)
        return bool(chosen.any())

    def _values(self, points: Points) -> Floats:
        flat = points.reshape(len(points), -1)
        self._asked.update(keys_of(flat).tolist())
        return np.clip(self._f(self._data(flat)), -_HUGE, _HUGE).reshape(points.shape[1:])

    def _data(self, points: Points) -> Points:
        return np.array([axis.scale[1](x) for axis, x in zip(self._axes, points, strict=True)])

    def _split(self, index: Indices, is_first: bool = False) -> None:
        """Halve cells along every axis."""
        parents, d = self._cells.select(index), len(self._axes)
        lattice, axes = halved(halved(np.array([parents.low, parents.high]))), np.arange(d)[:, None]
        nodes = lattice[places(5, d), axes]
        values = self._values(nodes)
        parent, which = np.divmod(np.arange(2**d * len(index)), 2**d)
        low, high = (lattice[2 * places(2, d)[:, which] + k, axes, parent] for k in (0, 2))
        patches = Patches(values[:, parent], children_nodes(d)[:, which])
        fits = self._fitted(low, high, patches, None if is_first else parents.select(parent))
        if isinstance(self._goal, Levels) and self._goal.partner:
            others = self._goal.partner(self._data(nodes.reshape(d, -1))).reshape(values.shape)
            fits.need[is_clear(Patches(others[:, parent], patches.own), d)] = 0
        self._child[index] = len(self._child) + 2**d * np.arange(len(index))
        self._child = np.r_[self._child, np.full(len(parent), -1)]
        self._cells.extend(fits)
        if isinstance(self._goal, Levels) and not is_first:
            is_smooth = (fits.form == FitForm.PLAIN) & ~fits.is_rough
            self._check_neighbours(fits.select(is_smooth & (fits.need > 0)), self._goal)

    def _fitted(self, low: Points, high: Points, patches: Patches, parents: Fits | None) -> Fits:
        fits = Fits(low, high, self._pixel, patches)
        fits.level = self._goal.nearest(fits.samples)
        if len(index := np.flatnonzero(self._goal.wants_better(fits))):
            chosen = fits.select(index), patches.select(index)
            fits.put(index, improve(*chosen, self._goal.forms, self._values))
        if parents is None:
            extrapolate_error(fits, 2 * fits.misfit)
            middle = np.sort(np.abs(patches.values - fits.level), axis=0)[len(patches.values) // 2]
            fits.usual = np.nan_to_num(middle, nan=np.inf)
        else:
            extrapolate_error(fits, parents.misfit)
            fits.usual = parents.usual * 2 ** (-1 / 3)  # as a cube root shrinks
        self._goal.assess(fits, patches)
        fits.need[fits.size < self._goal.finest] = 0
        return fits

    def _check_neighbours(self, fits: Fits, goal: Levels) -> None:
        """Raise the need of a larger cell whose fit doesn't meet a curve that enters it."""
        d = fits.dimensions
        edge, cell = np.nonzero(goal.crossed(fits))
        middle = places(3, d)[:, neighbours(3, d)[:, edge]].mean(axis=1) - 1
        own = fits.select(cell)
        tree = Interpolant(self._axes, self._edges, self._cells, self._child, 0)
        other = tree.leaves_at(own.at(1.001 * middle))
        is_larger = self._cells.sides[0, other] > 1.5 * own.sides[0]
        theirs = self._cells.values(other, own.at(middle))
        ours = own.values(np.arange(len(cell)), own.at(middle))
        steepness = np.ptp(own.samples, axis=0) / np.hypot.reduce(own.sides)
        gap = np.fmin(np.abs(theirs - ours) / steepness, own.size / 2)
        np.maximum.at(self._cells.need, other[is_larger], gap[is_larger])


def _first_edges(window: Floats, samples: float) -> list[Floats]:
    """The finest cells, a power of 2 wide, whose children need about that many samples."""
    sides = np.diff(window).ravel()
    widths = 2.0 ** np.ceil(np.log2(sides))
    edges = [across[[0, -1]] for across in map(_edges_across, window, widths)]
    while True:
        axis = int(np.argmax(widths / sides))
        widths[axis] /= 2
        finer = [*edges[:axis], _edges_across(window[axis], widths[axis]), *edges[axis + 1 :]]
        is_rounding = widths[axis] < 1e-14 * np.abs(window[axis]).max()
        # The count for an average position decides, so that a pan keeps the same widths.
        average, actual = np.prod(4 * sides / widths + 3), math.prod(4 * len(e) - 3 for e in finer)
        if is_rounding or average > samples or actual > 2 * samples:
            return edges
        edges = finer


def _edges_across(ends: Floats, width: float) -> Floats:
    """Edges inside the window, where a table ends, and off round numbers, where poles are."""
    low, high = ends
    shift = 0.3819660112501051 * 256.0 ** math.ceil(math.log2(high - low) / 8)
    steps = np.arange(math.ceil((low - shift) / width + 0.25), (high - shift) / width - 0.25)
    return np.r_[low + 1e-7 * (high - low), shift + width * steps, high - 1e-7 * (high - low)]
