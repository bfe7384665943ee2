"""The search in space: the leaves that a surface may pass through, and its gradient in them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np

from ..._field.function import Function
from ..._field.view import ORIGIN
from ..._graph.intervals.core import Interval
from ..._search.cells import Cells
from ..._search.certify import may_vanish, stays_clear
from ..._search.search import Search
from ..._util.arrays import chunks, dot
from ..._util.types import Array, Floats, Indices, Mask, Points

Heading = tuple[int, ...]  # along each axis, the sign of some rays' direction; 0 if they differ

# A leaf's regularity: how far samples can be trusted in it. Each grade includes those before it.
UNRESOLVED = 0  # f may be far steeper than the corners show, so any two samples may hide a root
RESOLVED = 1  # f is about as steep as they show
REGULAR = 2  # there is no line or point of zeros, which a ray should graze
SMOOTH = 3  # there is no kink

_VALUES = 3  # that a ray takes for each leaf in a column of cells
_FAR = 12  # cells; a ray skips no more at once
_KEPT_GRIDS = 4  # for the eye's rays, the light's, and those of packets
_ROUNDING = 5e-5  # cells: what single precision loses over the width of a box
_ANYWHERE = np.array([[0], [0], [0], [0], [1]])  # the slab of a leaf with a discontinuity
_GENTLE = 0.6  # cells by which bounds on the gradient let f stray from a plane
_SHARP = 1.2  # the range of a gradient over its size; a jump shows as 1.5
_LOOSE = 4  # open leaves in a tile for each that is crossed, beyond which bounds are of no use


@dataclass
class Leaves:
    """The smallest cells of an octree, with what rays need to know of f in them."""

    f: Function
    cells: Cells
    corners: Floats  # f, shaped (2, 2, 2, n)
    change: Floats  # (2, 3, n): bounds on f's change along each axis; inf at a discontinuity
    is_smooth: Mask  # whether the gradient is continuous
    undecided: Points  # the centres of cells that the budget did not reach
    work: float  # about the budget's steps for one ray

    @property
    def side(self) -> int:
        """The cells along each side of a cube that holds all the leaves."""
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

        That follows from the mean value theorem. Where f is smooth and gently curved, it is as
        good as a quadratic, and 27 samples give a slab several times thinner.
        """
        (gradient, half), scale = self.gradient_range.copy(), np.abs(self.change).max(axis=(0, 1))
        level, misfit = _fitted(self.corners, gradient)
        error = np.maximum(half.sum(axis=0) / 2, misfit)
        is_gentle = (self.regularity == SMOOTH) & (error < _GENTLE * scale)
        for part in chunks(len(index := np.flatnonzero(is_gentle & (error > scale / 50))), 8192):
            values = self.f.on_lattice(self.cells.select(own := index[part]), 2)
            gradient[:, own] = _mean_gradient(values[::2, ::2, ::2])
            level[own], misfit = _fitted(values, gradient[:, own])
            error[own] = 1.5 * misfit
        level -= dot(gradient, self.cells.at(0.5) - ORIGIN)
        rows = np.array([*gradient, level, error + _ROUNDING * scale]) / scale
        return np.where(np.isfinite(rows).all(axis=0), rows, _ANYWHERE).astype(np.float32)

    @cached_property
    def regularity(self) -> Indices:
        (lo, hi), steepest = self.change, np.abs(self.change).max(axis=(0, 1))
        least, most = self.corners.min(axis=(0, 1, 2)), self.corners.max(axis=(0, 1, 2))
        rises = ((lo * np.sign(hi) >= 0) & (np.abs(lo + hi) > steepest / 4)).any(axis=0)
        regularity = np.where(rises | (least < 0) & (most > 0), REGULAR + self.is_smooth, RESOLVED)
        return np.where(most - least > steepest / 4, regularity, UNRESOLVED).astype(np.int8)

    @cached_property
    def grid(self) -> Callable[[Heading], Indices]:
        return lru_cache(_KEPT_GRIDS)(partial(_grid, self.places, self.side))


def _grid(places: Indices, side: int, heading: Heading) -> Indices:
    """A flat grid of which leaf each cell is, or minus the number of cells to the nearest ahead."""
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
    """The middle value, and the worst error, of a plane with that gradient through a lattice."""
    steps = np.linspace(-0.5, 0.5, len(lattice))[:, None]
    x, y, z = steps[:, None, None], steps[:, None], steps
    rest = lattice - x * gradient[0] - y * gradient[1] - z * gradient[2]
    level = rest.mean(axis=(0, 1, 2))
    return level, np.abs(rest - level).max(axis=(0, 1, 2))


class Octree(Search):
    """A search in space. `lipschitz` bounds f's change over a cell; a solid's walls count too."""

    tile = 8.0
    leaf_batch = 12_000

    def __init__(self, f: Function, is_solid: bool, lipschitz: Floats | None) -> None:
        super().__init__(f)
        self.is_solid, self.lipschitz = is_solid, lipschitz
        self.found: list[tuple[Array, ...]] = []  # what `finish` keeps of each batch of leaves
        self.lost = [np.empty((3, 0))]

    def gather(self, nothing: tuple[Array, ...]) -> list[Array]:
        """Search, and join the arrays of all the batches. `nothing` is an empty batch."""
        self.run()
        return [np.concatenate(part, -1) for part in zip(nothing, *self.found, strict=True)]

    def passes_discontinuities(self, cells: Cells, bounds: Interval) -> Mask:
        return bounds.holds_zero() if self.is_solid else may_vanish(self.f, cells, bounds)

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

    def give_up(self, cells: Cells) -> None:
        self.lost.append(cells.at(0.5))


class LeafSearch(Octree):
    def leaves(self) -> Leaves:
        nothing = np.empty((3, 0)), np.empty((2, 2, 2, 0)), np.empty((2, 3, 0)), np.empty(0, bool)
        places, corners, change, is_smooth = self.gather(nothing)
        work = _VALUES * self.f.cost * len(is_smooth) / np.sort(self.f.view.size)[1:].prod()
        undecided = np.hstack(self.lost)
        return Leaves(self.f, Cells(places, 1.0), corners, change, is_smooth, undecided, work)

    def finish(self, cells: Cells) -> None:
        """Keep the cells that bounds on the gradient don't rule out."""
        value, change = self.f.gradient_bounds(cells)
        corners, is_continuous = self.f.on_lattice(cells), value.continuous
        # To a few samples, a discontinuity is just a sharp turn.
        if not (self.f.proves or self.f.node.is_total):
            turn = (change.hi - change.lo).max(axis=0)
            is_continuous = is_continuous & (turn <= _SHARP * change.greatest_size().max(axis=0))
        ends = np.where(is_continuous, change[:2], [[[-np.inf]], [[np.inf]]])
        if self.lipschitz is not None:
            steepest = np.where(np.isnan(corners).any(axis=(0, 1, 2)), np.inf, self.lipschitz.max())
            ends = np.clip(ends, -steepest, steepest)
        kept = np.flatnonzero(~stays_clear(corners, Interval(*ends)))
        parts = cells.corner, corners, ends, change.continuous.all(axis=0)
        self.found.append(tuple(part.take(kept, -1) for part in parts))
