"""Square cells of the pixel plane, which split in sixteen, at once or in two steps."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .._types import Array

TILE = 64.0  # px; work is budgeted by the tile
LEAF = 0.25  # px; so small that any point of it stands for the whole

# Off the pixel grid by no simple fraction, so that no round number lands on a cell's edge.
_ORIGIN = (-0.3819660112501051, -0.2928932188134524)

# Corners run clockwise from the top left. Edge k joins corner k to the next.
CORNER_U = np.array([[0.0], [1.0], [1.0], [0.0]])
CORNER_V = np.array([[0.0], [0.0], [1.0], [1.0]])
NEXT = [1, 2, 3, 0]


class Cells(NamedTuple):
    """Cells of one size, by their top left corners. Those of one tile stay together."""

    u: Array
    v: Array
    size: float

    @property
    def number(self) -> int:
        return len(self.u)

    @property
    def is_halfway(self) -> bool:
        """Whether these came from a split in four, and need another to regain the usual sizes."""
        return self.size in (8, 2, 0.5)

    def select(self, index: Array) -> "Cells":
        if isinstance(index, np.ndarray) and index.dtype == bool:
            index = index.nonzero()[0]  # several times faster than masking twice
        return Cells(self.u[index], self.v[index], self.size)

    def corners(self) -> tuple[Array, Array]:
        return self.u + self.size * CORNER_U, self.v + self.size * CORNER_V

    def pixel_centres(self) -> Array:
        """For cells of 1 px, which lie a little off the picture's pixels: the centre in each."""
        return np.ceil(np.array([self.u, self.v]) - 0.5) + 0.5

    def split(self, parts: int = 4) -> "Cells":
        size = self.size / parts
        rows, columns = np.divmod(np.arange(parts * parts), parts)
        u, v = self.u[:, None] + columns * size, self.v[:, None] + rows * size
        return Cells(u.ravel(), v.ravel(), size)

    def lattice(self, parts: int, apron: int = 0) -> tuple[Array, Array]:
        """The corners of each cell's parts, shaped to broadcast to (cell, row, column)."""
        offsets = np.arange(-apron, parts + 1 + apron) * (self.size / parts)
        return self.u[:, None, None] + offsets, self.v[:, None, None] + offsets[:, None]

    def are_near(self, size: tuple[int, int], margin: float) -> Array:
        """Which reach within `margin` of a window."""
        start = -margin - self.size
        across = (self.u > start) & (self.u < size[0] + margin)
        return across & (self.v > start) & (self.v < size[1] + margin)

    def near(self, size: tuple[int, int], margin: float) -> "Cells":
        return self.select(self.are_near(size, margin))

    def chunks(self, most: int) -> Iterator["Cells"]:
        return (self.select(np.s_[start : start + most]) for start in range(0, self.number, most))

    def filtered(self, test: Callable[["Cells"], Array], most: int) -> "Cells":
        """Those that pass a test, which is put to `most` at a time."""
        verdicts = [test(chunk) for chunk in self.chunks(most)]
        return self.select(np.concatenate(verdicts)) if verdicts else self

    def keys(self, size: float) -> Array:
        """A number for the square of `size` px that each lies in. Rows differ by `ROW`."""
        column, row = (
            np.floor((x - origin + self.size / 2) / size).astype(np.int64)
            for x, origin in zip((self.u, self.v), _ORIGIN, strict=True)
        )
        return row * ROW + column

    def company(self) -> Array:
        """For each cell, how many share its tile."""
        counts = np.diff(self._tile_starts(), append=self.number)
        return np.repeat(counts, counts)

    def batches(self, most: int) -> Iterator["Cells"]:
        """Runs of whole tiles, of not much more than `most` cells."""
        if self.number <= most:
            yield from [self] if self.number else []
            return
        starts = self._tile_starts()
        cuts = starts[np.unique(starts // max(most, 1), return_index=True)[1]]
        yield from map(self.select, map(slice, cuts, [*cuts[1:], None]))

    def _tile_starts(self) -> Array:
        keys = self.keys(TILE)
        return np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))


ROW = 2**32


def cover(size: tuple[int, int], margin: float, cell: float = TILE) -> Cells:
    """Cells over a window and its margin."""
    u, v = (
        origin + cell * np.arange((-margin - origin) // cell, (side + margin - origin) / cell)
        for side, origin in zip(size, _ORIGIN, strict=True)
    )
    return Cells(np.tile(u, len(v)), np.repeat(v, len(u)), cell)


def coarse_cover(size: tuple[int, int], margin: float) -> Cells:
    """A cover by cells so large that culling them costs little, whatever the window's size."""
    cell = TILE
    while (size[0] + 2 * margin) * (size[1] + 2 * margin) > 4096 * cell**2:
        cell *= 4
    return cover(size, margin, cell)


def corners_of(lattice: Array) -> Array:
    """Values on a lattice, as the (4, n) corner values of the cells that `split` gives."""
    top, bottom = lattice[:, :-1], lattice[:, 1:]
    return np.array([top[..., :-1], top[..., 1:], bottom[..., 1:], bottom[..., :-1]]).reshape(4, -1)
