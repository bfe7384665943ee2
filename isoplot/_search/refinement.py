"""Sampling a costly f from coarse to fine, within a count of values.

A sparse grid comes first. The rest is spent in rounds, on the cells in which a curve's place is
least sure. The grid is anchored in the data, not in the window, so a pan or a zoom asks for many of
the same points; and nothing here depends on the size of a picture.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from types import SimpleNamespace
from typing import Any

import numpy as np

from .._arrays import along
from .._field.view import Axis
from .._read.store import keys_of
from .._types import Floats, Indices, Mask, Points
from .interpolant import Fit, Interpolant, quadratic_weights
from .roots import has_shrunk

NOMINAL = 800  # the window's side, in the "pixels" that this module measures in

_GOAL = 0.02  # px
_FIRST_SHARE = 0.3  # of the count, at most, for the first grid
_FINEST_GRID = {1: 16 * NOMINAL, 2: NOMINAL**2 // 2, 3: 80**3}  # samples that the pixels need
_SLOW = 0.3  # a split shrinks a smooth f's error to 1/8, and a kink's only to 1/2
_LARGEST_CUT = 40  # px
_HALVINGS = 9  # of half such a cell, which come to under 0.05 px
_TOUCH = 0.15  # px: the half width of a valley's floor, once it is drawn as a zero


def refined(
    f: Callable[[Points], Floats], axes: Sequence[Axis], count: float, goal: Floats | Axis
) -> Interpolant:
    """An interpolant of f, which takes data coordinates, from at most `count` of its values.

    `goal` is the sorted levels whose curves matter; or for one coordinate, the axis on which f is shown.
    """
    return _Refinement(f, axes, count, goal).run()


class _Refinement:
    def __init__(
        self, f: Callable[[Points], Floats], axes: Sequence[Axis], count: float, goal: Floats | Axis
    ) -> None:
        self._f, self._axes, self._count, self._goal = f, axes, count, goal
        self._dimensions = len(axes)
        self._window = np.sort([axis.scaled_limits for axis in axes])
        self._pixel = np.diff(self._window) / NOMINAL
        self._asked: set[int] = set()
        self._edges = _first_edges(self._window, min(_FIRST_SHARE * count, _FINEST_GRID[len(axes)]))
        ends = ([edges[part] for edges in self._edges] for part in (np.s_[:-1], np.s_[1:]))
        low, high = (np.reshape(np.meshgrid(*end, indexing="ij"), (len(axes), -1)) for end in ends)
        self._cells = self._made(
            low, high, np.zeros((3 ** len(axes), low.shape[1])), np.inf, np.inf
        )

    def run(self) -> Interpolant:
        cells, d = self._cells, self._dimensions
        self._split(np.arange(len(cells.child)), is_first=True)
        for _ in range(200):
            cells = self._cells
            need = np.where(cells.child < 0, cells.need, 0)
            order = np.argsort(-need, kind="stable")[
                : np.count_nonzero(need > max(need.max() / 4, _GOAL))
            ]
            wants_cut = self._wants_cut(order)
            costs = np.where(
                wants_cut, self._crossed(cells.samples[:, order]).sum(0) * _HALVINGS, 5**d - 3**d
            )
            left = self._count - len(self._asked)
            # Half of what is left at a time, so that the last values go where they do most good.
            chosen = np.cumsum(costs) <= min(left, max(left / 2, 400))
            if not chosen.any():
                break
            self._cut(order[chosen & wants_cut])
            self._split(order[chosen & ~wants_cut])
        return self._finished()

    def _values(self, points: Points) -> Floats:
        flat = points.reshape(len(points), -1)
        self._asked.update(keys_of(flat).tolist())
        values = self._f(
            np.array([axis.scale[1](x) for axis, x in zip(self._axes, flat, strict=True)])
        )
        return np.clip(values, -1e290, 1e290).reshape(points.shape[1:])

    def _split(self, parents: Indices, is_first: bool = False) -> None:
        """Halve cells along every axis. What the new samples add to the old fit is its error."""
        if not len(parents):
            return
        cells, d = self._cells, self._dimensions
        nodes = _halved(_halved(np.array([cells.low[:, parents], cells.high[:, parents]])))
        places, own = np.indices([5] * d).reshape(d, -1), _children_nodes(d)
        values = self._values(nodes[places, np.arange(d)[:, None]])
        coarse = values[(places % 2 == 0).all(axis=0)]
        surplus = np.abs(values - _prediction(d) @ coarse)[own].max(axis=0)
        corner = 2 * np.indices([2] * d).reshape(d, -1)
        low, high = (nodes[corner + k, np.arange(d)[:, None]] for k in (0, 2))
        earlier = np.broadcast_to(
            4 * surplus if is_first else cells.surplus[parents], surplus.shape
        )
        parts = (
            x.swapaxes(-1, -2).reshape(*x.shape[:-2], -1)
            for x in (low, high, values[own], surplus, earlier)
        )
        cells.child[parents] = len(cells.child) + 2**d * np.arange(len(parents))
        new = vars(self._made(*parts))
        self._cells = SimpleNamespace(
            **{k: np.concatenate([v, new[k]], -1) for k, v in vars(cells).items()}
        )

    def _made(self, low: Points, high: Points, samples: Floats, surplus: Any, earlier: Any) -> Any:
        count = low.shape[1]
        surplus = np.broadcast_to(np.nan_to_num(surplus, nan=np.inf, posinf=np.inf), count)
        ratio = np.fmin(surplus / earlier, 1)
        cells = SimpleNamespace(low=low, high=high, samples=samples, surplus=surplus)
        cells.child, cells.fit = np.full(count, -1), np.zeros(count, int)
        cells.plane, cells.size = (
            np.zeros((len(low) + 3, count)),
            ((high - low) / self._pixel).max(axis=0),
        )
        cells.is_rough = (ratio > _SLOW) | np.isinf(surplus)
        cells.error = np.fmin(
            surplus * np.maximum(ratio, 1 / 8), np.ptp(samples, axis=0) + surplus / 8
        )
        cells.need = (
            self._need_on_axis(cells)
            if isinstance(self._goal, Axis)
            else self._need_at_levels(cells)
        )
        cells.need[cells.size < (1e-11 if len(low) == 1 else 1e-3)] = 0
        return cells

    def _need_on_axis(self, cells: Any) -> Floats:
        """How far off the screen's coordinate may be."""
        axis: Any = self._goal
        error = np.nan_to_num(cells.error, posinf=1e290)
        least, most = np.fmin.reduce(cells.samples), np.fmax.reduce(cells.samples)
        ends = np.array([least - error, least, most, most + error])
        pixels = ((axis.to_pixels(ends) - min(axis.span)) * NOMINAL / np.ptp(axis.span)).clip(
            -30, NOMINAL + 30
        )
        need = np.abs(np.diff(pixels, axis=0))[::2].max(axis=0)
        is_partial = np.isnan(cells.samples).any(axis=0) & ~np.isnan(least)
        # Toward the edge of the domain a graph may run on out of sight of the samples.
        return np.where(
            is_partial, 1.0, np.nan_to_num(need).clip(max=8) * np.minimum(cells.size**0.1, 1)
        )

    def _need_at_levels(self, cells: Any) -> Floats:
        """How far off a level's curve may be, or how large a piece of it may be hidden."""
        offsets = self._offsets(cells.samples)
        spread, size = np.ptp(cells.samples, axis=0), cells.size
        grid = cells.samples.reshape(*[3] * self._dimensions, -1)
        sides = (cells.high - cells.low) / self._pixel / 2
        slopes = [np.gradient(grid, axis=k, edge_order=2) / side for k, side in enumerate(sides)]
        steepness = reduce(np.hypot, slopes, 0.0).reshape(offsets.shape)
        steepness = steepness[
            np.nan_to_num(np.abs(offsets), nan=np.inf).argmin(axis=0), np.arange(len(size))
        ]
        # Bernstein's coefficients bound the quadratic, so they show a dip between the samples.
        dip = np.maximum(
            -(_bernstein(self._dimensions) @ (offsets * np.sign(offsets[0]))).min(axis=0), 0
        )
        gap = np.abs(offsets).min(axis=0)
        is_crossed, is_flat = self._crossed(cells.samples).any(axis=0), spread == 0
        off = np.fmin(cells.error / np.minimum(steepness, spread / size), size)
        is_near = (gap < 2 * cells.error) | (dip > 0)
        hidden = np.fmin(
            np.fmin(size * np.sqrt(2 * cells.error / spread), 4 * cells.error / steepness), size
        )
        cells.is_valley = is_near & ~is_crossed & ~is_flat
        need = np.where(
            is_crossed, np.where(np.isnan(spread), size / 2, off), hidden * cells.is_valley
        )
        cells.floor = hidden
        return np.nan_to_num(need) * np.where(is_crossed, 1, _GOAL / _TOUCH * 2)

    def _offsets(self, samples: Floats) -> Floats:
        """The samples, less the level nearest to their middle."""
        levels: Any = self._goal
        middle = (np.fmin.reduce(samples) + np.fmax.reduce(samples)) / 2
        return samples - levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, middle)]

    def _labels(self, values: Floats) -> Indices:
        return np.where(np.isnan(values), -1, np.searchsorted(self._goal, values))  # type: ignore[arg-type]

    def _crossed(self, samples: Floats) -> Mask:
        """Which edges between the samples join two sides of a level, or of the domain's edge."""
        if isinstance(self._goal, Axis):
            return np.zeros((1, samples.shape[1]), bool)
        first, last = self._labels(samples)[_edges(self._dimensions)]
        return first != last

    def _wants_cut(self, index: Indices) -> Mask:
        cells = self._cells
        if isinstance(self._goal, Axis):
            return np.zeros(len(index), bool)
        kinds = (
            np.count_nonzero(
                np.diff(np.sort(self._labels(cells.samples[:, index]), axis=0), axis=0), 0
            )
            + 1
        )
        is_lost = cells.is_rough[index] & (cells.need[index] > cells.size[index] / 16)
        is_sized = (cells.size[index] <= _LARGEST_CUT) & (cells.size[index] > 0.25)
        return is_lost & is_sized & (kinds == 2) & (cells.fit[index] == Fit.QUADRATIC)

    def _cut(self, index: Indices) -> None:
        """Bisect the crossed edges of cells that no quadratic suits, and fit a plane to the crossings."""
        if not len(index):
            return
        cells, d = self._cells, self._dimensions
        samples = cells.samples[:, index]
        crossed = self._crossed(samples)
        edge, cell = np.nonzero(crossed)
        node, places = _edges(d)[:, edge], np.indices([3] * d).reshape(d, -1)
        nodes = _halved(np.array([cells.low[:, index], cells.high[:, index]]))
        lines = np.array([nodes[places[:, end], np.arange(d)[:, None], cell] for end in node])
        share, ends, is_root = self._bisected(lines, samples[node, cell])
        points = np.zeros((*crossed.shape, d))
        points[edge, cell] = along(places[:, node].swapaxes(0, 1) - 1.0, share).T
        counts = crossed.sum(axis=0)
        centre = points.sum(axis=0) / counts[:, None]
        offsets = (points - centre) * crossed[..., None]
        normal = np.linalg.eigh(np.einsum("eci,ecj->cij", offsets, offsets))[1][..., 0]
        side = (places.T - 1.0) @ normal.T - (normal * centre).sum(axis=1)
        is_first = self._labels(samples) == self._labels(samples).min(axis=0)
        flip = np.where((side * np.where(is_first, -1, 1)).sum(axis=0) < 0, -1, 1)
        normal, side = normal * flip[:, None], side * flip
        roots = np.bincount(cell, is_root, len(index))
        level = np.bincount(cell, np.nan_to_num(ends.mean(axis=0)), len(index)) / counts
        level = level - self._offsets(level[None])[0]
        steepness = np.sort(np.abs((samples - level) / side), axis=0)[len(samples) // 4]
        beside = (np.where(s, np.abs(side), np.inf).argmin(axis=0) for s in (is_first, ~is_first))
        values = np.where(
            roots == counts, [level, steepness], [samples[k, np.arange(len(index))] for k in beside]
        )
        cells.plane[:, index] = [*normal.T, (normal * centre).sum(axis=1), *values]
        misfit = np.abs(np.einsum("eci,ci->ec", offsets, normal)).max(axis=0)
        misfit = np.maximum(misfit, np.where(is_first, side, -side).max(axis=0))
        # A plane through as few points as fix it says nothing of how the curve bends.
        misfit = np.maximum(misfit, (counts <= d) * cells.size[index] / 2000)
        is_mixed = (roots > 0) & (roots < counts)
        cells.fit[index] = np.where(roots == counts, Fit.RAMP, Fit.STEP)
        cells.need[index] = cells.size[index] * np.where(is_mixed, 0.5, np.minimum(misfit, 1) / 2)

    def _bisected(self, lines: Floats, ends: Floats) -> tuple[Floats, Floats, Mask]:
        """Where each line is crossed, f to both sides of that, and whether it is at a root."""
        at_first, share, each = ends.copy(), np.full(ends.shape[1], 0.5), np.arange(ends.shape[1])
        for halving in range(_HALVINGS):
            middle = (lines[0] + lines[1]) / 2
            value = self._values(middle)
            is_past = (self._labels(value) != self._labels(at_first[0])).astype(int)
            lines[is_past, :, each], ends[is_past, each] = middle.T, value
            share += (0.5 - is_past) / 2 ** (halving + 1)
        level = ends.mean(axis=0) - self._offsets(ends.mean(axis=0)[None])[0]
        return share, ends, has_shrunk(np.ptp(ends, axis=0), *(at_first - level), 2.0**-_HALVINGS)

    def _finished(self) -> Interpolant:
        cells = self._cells
        samples, is_leaf = cells.samples, cells.child < 0
        grid = samples.reshape(*[3] * self._dimensions, -1)
        is_uneven = np.zeros(len(is_leaf), bool)
        for axis in range(self._dimensions):
            a, b = np.moveaxis(np.diff(grid, axis=axis), axis, 0).reshape(2, -1, len(is_leaf))
            is_large = np.maximum(np.abs(a), np.abs(b)) > np.ptp(samples, axis=0) / 2
            is_uneven |= (is_large & ~(np.abs(a - b) < 0.9 * np.abs(a + b))).any(axis=0)
        is_lost = (cells.fit == Fit.QUADRATIC) & ~(cells.error < np.ptp(samples, axis=0) / 8)
        if isinstance(self._goal, Axis):
            is_found = cells.need > 0
            leaps = is_uneven & cells.is_rough & (cells.need > 1) | (cells.size < 1e-6) & is_uneven
        else:
            is_found = self._crossed(samples).any(axis=0)
            leaps = is_found & is_uneven & cells.is_rough
            # A valley that comes within its error of a level is taken to touch it.
            touches = cells.is_valley & (cells.floor <= _TOUCH)
            samples = samples - np.where(
                touches, 2 * cells.error * np.sign(self._offsets(samples)[0]), 0
            )
            is_lost &= ~touches
        fit = np.where(
            is_lost,
            np.where(leaps | np.isnan(samples).any(axis=0), Fit.NEAREST, Fit.LINEAR),
            cells.fit,
        )
        doubt = np.minimum(cells.need, cells.size)[is_leaf & is_found].max(initial=0)
        return Interpolant(
            self._axes,
            self._edges,
            cells.low,
            cells.high,
            cells.child,
            samples,
            fit,
            cells.plane,
            doubt,
        )


def _first_edges(window: Floats, samples: float) -> list[Floats]:
    """The finest cells, a power of 2 wide, whose children need no more samples than that."""
    widths = [2.0 ** math.ceil(math.log2(high - low)) for low, high in window]
    edges = [_edges_across(*ends, width) for ends, width in zip(window, widths, strict=True)]
    while True:
        axis = int(np.argmax(widths / np.diff(window).ravel()))
        widths[axis] /= 2
        finer = [*edges[:axis], _edges_across(*window[axis], widths[axis]), *edges[axis + 1 :]]
        if (
            math.prod(4 * len(each) - 3 for each in finer) > samples
            or widths[axis] < 1e-14 * abs(window[axis]).max()
        ):
            return edges
        edges = finer


def _edges_across(low: float, high: float, width: float) -> Floats:
    """They keep inside the window, where a table ends; and off round numbers, where poles are."""
    shift = 0.3819660112501051 * 256.0 ** math.floor(math.log2(high - low) / 8 - 1)
    inner = shift + width * np.arange(
        math.ceil((low - shift) / width + 0.25), (high - shift) / width - 0.25
    )
    return np.r_[low + 1e-7 * (high - low), inner, high - 1e-7 * (high - low)]


def _halved(nodes: Floats) -> Floats:
    """With midpoints put in. Neighbouring cells get the very same floats in this way."""
    finer = np.empty((2 * len(nodes) - 1, *nodes.shape[1:]))
    finer[::2], finer[1::2] = nodes, (nodes[:-1] + nodes[1:]) / 2
    return finer


@lru_cache
def _children_nodes(d: int) -> Indices:
    """Where each child's 3^d nodes are among its parent's 5^d, shaped (nodes, children)."""
    nodes, corners = (np.indices([n] * d).reshape(d, -1) for n in (3, 2))
    return np.ravel_multi_index(tuple(nodes[:, :, None] + 2 * corners[:, None]), [5] * d)


@lru_cache
def _edges(d: int) -> Indices:
    """The pairs of neighbours among 3^d nodes, shaped (2, edges)."""
    nodes = np.arange(3**d).reshape([3] * d)
    return np.hstack([[np.delete(nodes, end, axis).ravel() for end in (2, 0)] for axis in range(d)])


@lru_cache
def _prediction(d: int) -> Floats:
    return reduce(np.kron, [quadratic_weights(np.linspace(-1, 1, 5)).T] * d)


@lru_cache
def _bernstein(d: int) -> Floats:
    return reduce(np.kron, [np.array([[1, 0, 0], [-0.5, 2, -0.5], [0, 0, 1]])] * d)
