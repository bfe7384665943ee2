"""The search in space: the leaves that a surface may pass through, and its slopes in them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from ..._field.function import Function
from ..._field.view import ORIGIN
from ..._graph.intervals.core import Interval
from ..._search.cells import Cells, merged
from ..._search.certify import stays_clear
from ..._search.search import Search
from ..._util.arrays import chunks, dot
from ..._util.types import Floats, Indices, Mask, Points

Heading = tuple[int, ...]  # along each axis, the sign of some rays' direction; 0 if they differ

# How far samples can be trusted in a leaf. Each grade has what those before it have.
WILD = 0  # f may be far steeper than the corners show, so any two samples may hide a root
TAME = 1  # it isn't
PLAIN = 2  # there is no line or point of zeros, which a ray should graze
SMOOTH = 3  # there is no kink

_VALUES = 3  # that a ray takes for each leaf in a column of cells
_FAR = 12  # cells; a ray skips no more at once
_KEPT_GRIDS = 4  # for the eye's rays, the light's, and those of whole packets
_ROUNDING = 5e-5  # cells: what single precision loses over the width of a box
_ANYWHERE = np.array([[0], [0], [0], [0], [1]])  # the slab of a leaf with a discontinuity
_GENTLE = 0.6  # cells by which bounds on the slope let f stray from a plane
_SHARP = 1.2  # the range of a slope over its size; a jump shows as 1.5
_LOOSE = 4  # open leaves in a tile for each that is crossed, beyond which bounds are of no use


@dataclass
class Leaves:
    f: Function
    cells: Cells
    corners: Floats  # f, shaped (2, 2, 2, n)
    change: Floats  # (2, 3, n): bounds on f's change along each axis; inf at a discontinuity
    is_smooth: Mask  # whether the gradient is continuous
    undecided: Points  # the centres of cells that the budget did not reach
    work: float  # about the budget's steps for one ray

    @property
    def side(self) -> int:
        """Of the cube of cells that holds them all."""
        return max(self.f.view.size) + 1

    @cached_property
    def places(self) -> Indices:
        return np.ravel_multi_index(tuple(self.cells.places(1)), [self.side] * 3)

    @cached_property
    def gradient_range(self) -> Floats:
        """The middle of `change`, and half its range."""
        return np.array([self.change[1] + self.change[0], self.change[1] - self.change[0]]) / 2

    @cached_property
    def slabs(self) -> Floats:
        """Rows (a, b, c, d, e): f is within e of ax + by + cz + d, in a scale of the leaf's own.

        That follows from the mean value theorem. Where f is smooth and bends only gently, it is as
        good as a quadratic, and 27 samples give a slab several times thinner.
        """
        (gradient, half), scale = self.gradient_range.copy(), np.abs(self.change).max(axis=(0, 1))
        level, misfit = _fitted(self.corners, gradient)
        error = np.maximum(half.sum(axis=0) / 2, misfit)
        is_gentle = (self.trust == SMOOTH) & (error < _GENTLE * scale)
        for part in chunks(len(index := np.flatnonzero(is_gentle & (error > scale / 50))), 8192):
            values = self.f.on_lattice(self.cells.select(own := index[part]), 2)
            gradient[:, own] = _mean_gradient(values[::2, ::2, ::2])
            level[own], misfit = _fitted(values, gradient[:, own])
            error[own] = 1.5 * misfit
        level -= dot(gradient, self.cells.at(0.5) - ORIGIN)
        rows = np.array([*gradient, level, error + _ROUNDING * scale]) / scale
        return np.where(np.isfinite(rows).all(axis=0), rows, _ANYWHERE).astype(np.float32)

    @cached_property
    def trust(self) -> Indices:
        (lo, hi), steepest = self.change, np.abs(self.change).max(axis=(0, 1))
        least, most = self.corners.min(axis=(0, 1, 2)), self.corners.max(axis=(0, 1, 2))
        rises = ((lo * np.sign(hi) >= 0) & (np.abs(lo + hi) > steepest / 4)).any(axis=0)
        trust = np.where(rises | (least < 0) & (most > 0), PLAIN + self.is_smooth, TAME)
        return np.where(most - least > steepest / 4, trust, WILD).astype(np.int8)

    @cached_property
    def grid(self) -> Callable[[Heading], Indices]:
        return lru_cache(_KEPT_GRIDS)(partial(_grid, self.places, self.side))


def _grid(places: Indices, side: int, heading: Heading) -> Indices:
    """For each cell, flat: which leaf it is, or minus the number of cells to the nearest ahead."""
    # Dilating flat rows is several times faster, and the margin keeps them from wrapping round.
    wide = side + _FAR
    cube = np.zeros([wide] * 3, bool)
    cube[np.unravel_index(places, [side] * 3)] = True
    near, gap = cube.reshape(-1), np.full(cube.size, -_FAR, np.int8)
    for _ in range(_FAR):
        gap += near.view(np.int8)
        for sign, stride in zip(heading, cube.strides, strict=True):
            if sign >= 0:
                near[:-stride] |= near[stride:].copy()
            if sign <= 0:
                near[stride:] |= near[:-stride].copy()
    grid = gap.reshape(cube.shape)[:side, :side, :side].astype(np.int32).ravel()
    grid[places] = np.arange(len(places))
    return grid


def _mean_gradient(corners: Floats) -> Floats:
    return np.array([np.diff(corners, axis=k).mean(axis=(0, 1, 2)) for k in range(3)])


def _fitted(lattice: Floats, gradient: Floats) -> tuple[Floats, Floats]:
    """The middle value, and the worst error, of a plane with that slope through a lattice."""
    steps = np.linspace(-0.5, 0.5, len(lattice))[:, None]
    rest = (
        lattice
        - steps[:, None, None] * gradient[0]
        - steps[:, None] * gradient[1]
        - steps * gradient[2]
    )
    level = rest.mean(axis=(0, 1, 2))
    return level, np.abs(rest - level).max(axis=(0, 1, 2))


class Octree(Search):
    """`lipschitz` bounds f's change over a cell along each axis. A solid's walls count too."""

    tile = 8.0
    leaf_batch = 12_000

    def __init__(self, f: Function, is_solid: bool, lipschitz: Floats | None) -> None:
        super().__init__(f)
        self.is_solid, self.lipschitz = is_solid, lipschitz
        self.found: list[Any] = []
        self.lost = [np.empty((3, 0))]

    def passes_discontinuities(self, cells: Cells, bounds: Interval) -> Mask:
        return (
            bounds.holds_zero() if self.is_solid else super().passes_discontinuities(cells, bounds)
        )

    def settle(self, cells: Cells, bounds: Interval) -> Mask:
        if self.lipschitz is None or cells.size <= 2:
            return super().settle(cells, bounds)
        # Each part of a cell is this near to one of its corners.
        reach = cells.size * np.linalg.norm(self.lipschitz) / 2
        return ~(np.abs(self.f.on_lattice(cells)).min(axis=(0, 1, 2)) > reach)

    def thin(self, cells: Cells) -> tuple[Cells, Mask]:
        """Bounds are too loose where they keep a whole tile open, and far wider than its values."""
        is_dense, each = np.zeros(cells.number, bool), int(self.tile / 2) ** 3
        if cells.size != 2 or not self.f.proves or self.lipschitz is not None:
            return cells, is_dense
        if (full := cells.occupancy(self.tile) == each).any():
            bounds = self.f.bounds(some := cells.select(full))
            sizes = np.abs(self.f.values(some.at(0.5))).reshape(-1, each).max(axis=1, keepdims=True)
            widths = np.where(bounds.continuous, bounds.hi - bounds.lo, 0).reshape(-1, each)
            is_dense[full] = (widths > _LOOSE * sizes).all(axis=1).repeat(each)
        return cells, is_dense

    def finish(self, leaves: Cells) -> None:
        self.found.append(self.examined(leaves))

    def examined(self, cells: Cells) -> tuple[Any, ...]:
        raise NotImplementedError

    def give_up(self, cells: Cells) -> None:
        self.lost.append(cells.at(0.5))


class LeafSearch(Octree):
    def leaves(self) -> Leaves:
        self.run()
        nothing = np.empty((2, 2, 2, 0)), np.empty((2, 3, 0)), np.empty(0, bool)
        cells, *parts = zip((Cells(self.lost[0], 1.0), *nothing), *self.found, strict=True)
        corners, change, is_smooth = (np.concatenate(part, -1) for part in parts)
        work = _VALUES * self.f.cost * len(is_smooth) / np.sort(self.f.view.size)[1:].prod()
        return Leaves(self.f, merged(cells), corners, change, is_smooth, np.hstack(self.lost), work)

    def examined(self, cells: Cells) -> tuple[Any, ...]:
        """Those cells that their slopes don't rule out."""
        value, change = self.f.gradient_bounds(cells)
        corners, is_continuous = self.f.on_lattice(cells), value.continuous
        if not self.f.proves:  # to a few samples, a pole or a jump is just a sharp turn
            turn = (change.hi - change.lo).max(axis=0)
            is_continuous = is_continuous & (turn <= _SHARP * change.greatest_size().max(axis=0))
        ends = np.where(is_continuous, change[:2], [[[-np.inf]], [[np.inf]]])
        if self.lipschitz is not None:
            steepest = np.where(np.isnan(corners).any(axis=(0, 1, 2)), np.inf, self.lipschitz.max())
            ends = np.clip(ends, -steepest, steepest)
        kept = np.flatnonzero(~stays_clear(corners, Interval(*ends)))
        parts = corners, ends, change.continuous.all(axis=0)
        return cells.select(kept), *(part.take(kept, -1) for part in parts)
