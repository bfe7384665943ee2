"""The cells of a binary tree, a quadtree or an octree; and segments, which split too."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._field.view import ORIGIN, TILE
from .._util.arrays import along, chunks
from .._util.types import Array, Floats, Indices, Mask, Points, Segments
from .stencils import places

ROW = 2**20  # by which `Cells.keys` of neighbours along the second axis differ


class Cells(NamedTuple):
    """Cubes of one size, by their least corners. Those of one tile stay together."""

    corner: Points
    size: float
    level: Floats | None = None  # the value of f that is sought in each, if it is not 0

    @property
    def number(self) -> int:
        return self.corner.shape[1]

    def select(self, index: Array) -> "Cells":
        if isinstance(index, slice):
            corner = self.corner[:, index]
        else:
            index = index.nonzero()[0] if index.dtype == bool else index  # faster than two masks
            corner = self.corner.take(index, axis=1)
        return Cells(corner, self.size, None if self.level is None else self.level[index])

    def centres(self) -> Points:
        return self.corner + self.size / 2

    def strides(self) -> None:
        return None

    def lattice(self, parts: int, apron: int = 0) -> list[Array]:
        """The corners of each cell's parts, shaped to broadcast to (parts + 1, ..., number)."""
        offsets = _offsets(len(self.corner), parts, apron, self.size)
        nodes = list(map(np.add, self.corner, offsets))
        return nodes if self.level is None else [*nodes, self.level]

    def at(self, shares: Array) -> Points:
        """The points so far across each cell, given as (axes, ..., 1 or number), with levels."""
        shares = np.asarray(shares)
        spare = [1] * max(shares.ndim - 2, 0)
        points = self.corner.reshape(len(self.corner), *spare, -1) + self.size * shares
        if self.level is None:
            return points
        return np.concatenate([points, np.broadcast_to(self.level, (1, *points.shape[1:]))])

    def children(self, parts: int, chosen: Mask) -> tuple["Cells", Indices]:
        """The chosen parts, and their flat places in `chosen`, which is shaped as bounds are."""
        lanes = parts ** len(self.corner)
        parent, lane = np.divmod(np.flatnonzero(chosen.reshape(lanes, self.number).T), lanes)
        size = self.size / parts
        moves = places(parts, len(self.corner)) * size
        corner = self.corner.take(parent, axis=1) + moves.take(lane, axis=1)
        level = None if self.level is None else self.level[parent]
        return Cells(corner, size, level), lane * self.number + parent

    def split(self, parts: int) -> "Cells":
        return self.children(parts, np.ones((parts ** len(self.corner), self.number), bool))[0]

    def are_near(self, size: Sequence[int], margin: float) -> Mask:
        """Which cells reach within `margin` of a window."""
        far = np.array(size)[:, None] + margin
        return ((self.corner > -margin - self.size) & (self.corner < far)).all(axis=0)

    def chunks(self, most: int) -> Iterator["Cells"]:
        return map(self.select, chunks(self.number, most))

    def places(self, size: float) -> Indices:
        """The cube of `size` that each cell lies in, by its number along each axis."""
        offsets = self.corner - ORIGIN[: len(self.corner)] + self.size / 2
        return np.floor(offsets / size).astype(int)

    def keys(self, size: float) -> Indices:
        """The cube of `size` that each cell lies in, as one number."""
        return ROW ** np.arange(len(self.corner)) @ self.places(size)

    def occupancy(self, size: float = TILE) -> Indices:
        """How many cells share each one's cube of `size`, and its level."""
        keys = self.keys(size)
        is_first = np.diff(keys, prepend=keys[:1] - 1) != 0
        if self.level is not None:
            is_first |= np.diff(self.level, prepend=np.nan) != 0
        counts = np.diff(np.flatnonzero(is_first), append=self.number)
        return np.repeat(counts, counts)


class Lines(NamedTuple):
    """Segments as things to bound. Levels, if any, are their last coordinate."""

    ends: Segments
    size: float = 0.0

    @property
    def number(self) -> int:
        return self.ends.shape[-1]

    def select(self, index: Array) -> "Lines":
        return Lines(self.ends[..., index], self.size)

    def centres(self) -> Points:
        return (self.ends[0] + self.ends[1]) / 2

    def strides(self) -> Floats:
        return self.ends[1] - self.ends[0]

    def lattice(self, parts: int, apron: int = 0) -> list[Array]:
        if parts == 1 and not apron:
            return list(self.ends.swapaxes(0, 1))
        return list(along(self.ends[:, :, None], _offsets(1, parts, apron, 1.0)[0]))


def cover(size: tuple[int, ...], margin: float, cell: float = TILE) -> Cells:
    """Cells over a window and its margin."""
    sides = [
        origin + cell * np.arange((-margin - origin) // cell, (side + margin - origin) / cell)
        for side, origin in zip(size, ORIGIN[:, 0], strict=False)
    ]
    return Cells(np.array(np.meshgrid(*sides, copy=False)).reshape(len(size), -1), cell)


def merged(many: Sequence[Cells]) -> Cells:
    """One or more lots of cells of the same size, as one."""
    corners, sizes, levels = zip(*many, strict=True)
    return Cells(np.hstack(corners), sizes[0], None if levels[0] is None else np.hstack(levels))


def cells_at(points: Points, dimensions: int, size: float = 0.0) -> Cells:
    """Cells centred on points."""
    level = points[dimensions] if len(points) > dimensions else None
    return Cells(points[:dimensions] - size / 2, size, level)


@lru_cache(maxsize=256)
def _offsets(dimensions: int, parts: int, apron: int, size: float) -> list[Floats]:
    steps = np.arange(-apron, parts + 1.0 + apron) * size / parts
    return [x[..., None] for x in np.meshgrid(*[steps] * dimensions, indexing="ij", sparse=True)]
