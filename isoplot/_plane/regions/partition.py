"""The window cut into parts by the value of f: inside and outside, or the bands between levels.

Every pixel's centre gets a label. Borders cross the *cracks* between pixels with different labels,
and marching squares joins the crossings, so the parts always close up and fit together. A *dart* is
a crack seen from one of its two pixels, which it keeps on its right. A pixel is known by its flat
place in the grid.
"""

from functools import cached_property

import numpy as np

from ..._field.function import Function
from ..._field.view import TILE
from ..._graph.intervals.core import Interval
from ..._search.bisection import find_flips
from ..._search.cells import Cells
from ..._search.certify import sure_values
from ..._search.diagnostics import Diagnostics
from ..._util.arrays import along, chunks
from ..._util.types import Floats, Indices, Points, Vectors
from ..curves.polylines import simplified

NO_LABEL = -1
APRON = 4  # px that are labelled around the window

_MIXED, _BEYOND = -2, -3  # the labels of a cell that must be split, and of the grid's surround
_BATCH = 32_768  # cells or pixels, which then stay in the processor's cache


class Partition:
    """Labels for pixels: how many levels lie below f. One equal to f counts unless `closed`."""

    def __init__(self, f: Function, levels: Floats, closed: bool) -> None:
        self.f, self._levels, self._side = f, levels, "left" if closed else "right"
        self.diagnostics = Diagnostics()
        self.padded = self._labelled()  # (columns, rows), with the apron

    @property
    def labels(self) -> Indices:
        """The labels in the window, shaped (rows, columns)."""
        return self.padded[APRON:-APRON, APRON:-APRON].T

    def label_at(self, points: Vectors) -> Indices:
        return self._label_of(self.f.values(points), points)

    def _label_of(self, values: Floats, points: Vectors) -> Indices:
        values = values * 1.0
        if self.f.proves and not self.f.node.is_condition and not values.all():
            is_nought = values == 0  # which may be an underflow
            noughts = np.array(np.broadcast_arrays(*points))[:, is_nought]
            values[is_nought] = sure_values(self.f, noughts)
        return np.where(np.isnan(values), NO_LABEL, self._label(values))

    @cached_property
    def rough_cracks(self) -> tuple[Indices, Indices, Floats]:
        """The cracks to a sixteenth of a pixel, which is enough to blend two colours."""
        return self._cracks(halvings=3)

    def _cracks(self, halvings: int) -> tuple[Indices, Indices, Floats]:
        """Each crack's two pixels, as flat places in `padded`, and the share at its crossing."""
        labels, height = self.padded, self.padded.shape[1]
        down = np.flatnonzero(labels.ravel()[:-1] != labels.ravel()[1:])
        down, across = down[down % height < height - 1], np.flatnonzero(labels[:-1] != labels[1:])
        first, second = np.r_[down, across], np.r_[down + 1, across + height]
        shares = np.full(len(first), 0.5)
        for part in chunks(len(first), _BATCH):
            if not self.f.budget.is_spent:
                lines = np.array([self._centres(first[part]), self._centres(second[part])])
                shares[part] = find_flips(self.label_at, lines, labels.take(first[part]), halvings)
        return first, second, shares

    @cached_property
    def rings(self) -> dict[int, list[Points]]:
        """Each label's outlines in pixels, shaped (n, 2): clockwise on the screen, unless holes."""
        first, second, shares = self._cracks(halvings=9)
        labels = np.pad(self.padded, 1, constant_values=_BEYOND)
        place = first + 2 * (first // self.padded.shape[1]) + labels.shape[1] + 1
        keys = 2 * place + (second - first > 1)
        order = np.argsort(keys)
        return _rings(labels, keys[order], shares[order], -0.5 - APRON)

    def _centres(self, places: Indices) -> Points:
        return np.array(np.divmod(places, self.padded.shape[1])) + (0.5 - APRON)

    def _label(self, values: Floats) -> Indices:
        if len(self._levels) > 1:
            return np.searchsorted(self._levels, values, self._side)  # type: ignore[call-overload]
        is_above = np.greater if self._side == "left" else np.greater_equal
        return is_above(values, self._levels[0]).view(np.int8)

    def _labelled(self) -> Indices:
        """The labels with the apron. Bounds label entire cells where they can, down to 4 px."""
        shape = [-(-(side + APRON) // int(TILE)) + 1 for side in self.f.view.size]
        labels = np.full(shape, _MIXED, np.int8 if len(self._levels) < 127 else np.int16)
        for size in (TILE, TILE / 4, TILE / 16):
            index, cells = self._mixed_cells(labels, size)
            can_bound = self.f.proves and not self.f.budget.is_low
            for part in chunks(cells.number if can_bound else 0, _BATCH):
                labels[index[0][part], index[1][part]] = self._throughout(cells.select(part))
            coarse, labels = labels, labels.repeat(4, axis=1).repeat(4, axis=0)
        index, cells = self._mixed_cells(coarse, 4)
        blocks = labels.reshape(len(labels) // 4, 4, -1, 4)
        for part in chunks(cells.number, _BATCH // 16):
            blocks[index[0][part], :, index[1][part]] = self._each_pixel(cells.select(part))
        first = int(TILE) - APRON
        return labels[tuple(slice(first, int(TILE) + n + APRON) for n in self.f.view.size)].copy()

    def _mixed_cells(self, labels: Indices, size: float) -> tuple[Indices, Cells]:
        """Cells yet to label, between their outer pixels' centres. The grid starts a tile early."""
        index = np.array(np.divmod(np.flatnonzero(labels == _MIXED), labels.shape[1]))
        cells = Cells(index * size + (0.5 - TILE), size - 1)
        is_near = cells.are_near(self.f.view.size, APRON)
        return index[:, is_near], cells.select(is_near)

    def _each_pixel(self, blocks: Cells) -> Indices | int:
        if not self.f.budget.is_spent:
            pixels = blocks.lattice(3)
            return np.moveaxis(self._label_of(self.f.values_in(blocks, pixels), pixels), -1, 0)
        self.diagnostics.undecided = True
        return NO_LABEL

    def _throughout(self, cells: Cells) -> Indices:
        bounds = Interval(*(part.ravel() for part in self.f.bounds(cells)))
        low, high = self._label(bounds.lo), self._label(bounds.hi)
        is_uniform = (low == high) & bounds.continuous
        return np.where(bounds.empty, NO_LABEL, np.where(is_uniform, low, _MIXED))


def _rings(
    labels: Indices, keys: Indices, shares: Floats, origin: float
) -> dict[int, list[Floats]]:
    """The outlines, shaped (n, 2), of each label from 0 up. The first pixel lies at `origin`.

    `shares` tell where borders cross the cracks, in order of `keys`. A crack's key is twice its
    first pixel's place, plus 1 if it runs across.
    """
    height, flat = labels.shape[1], labels.ravel()
    own, other, ahead, following = _darts(labels)
    if not len(own):
        return {}

    def centres(places: Indices) -> Floats:
        return np.array(np.divmod(places, height)) + origin

    first, last = np.minimum(own, other), np.maximum(own, other)
    key = 2 * first + (last - first > 1)
    known = np.searchsorted(keys, key).clip(max=len(keys) - 1)
    share = np.where(keys[known] == key, shares[known], 0.5) if len(keys) else 0.5
    crossings = along(np.array([centres(first), centres(last)]), share)
    # Where three or four parts meet, each goes by way of the middle, so that no gap is left.
    square = flat[[own, other, other + ahead, own + ahead]]
    is_junction = (square != np.roll(square, 1, axis=0)).sum(axis=0) > 2
    middles = (centres(own) + centres(other + ahead)) / 2
    cycles, starts = _cycles(following)
    is_used = np.c_[np.ones(len(cycles), bool), is_junction[cycles]]
    vertices = np.stack([crossings.T, middles.T], axis=1)[cycles][is_used]
    cuts = np.cumsum(is_used.sum(axis=1))[starts[1:] - 1]
    lines = [np.vstack([ring, ring[:1]]) for ring in np.split(vertices, cuts)]
    # Thinning spares the junctions, which other rings share.
    is_pinned = np.c_[is_junction | is_junction[np.argsort(following)], is_junction][cycles]
    pins = np.insert(is_pinned[is_used], [*cuts, len(vertices)], True)
    rings: dict[int, list[Floats]] = {}
    for dart, ring in zip(cycles[starts], simplified(lines, 0.01, pins), strict=True):
        rings.setdefault(int(flat[own[dart]]), []).append(ring)
    return rings


def _darts(labels: Indices) -> tuple[Indices, Indices, Indices, Indices]:
    """Each dart's own pixel, the other one, the step ahead, and the dart that follows it."""
    height, flat = labels.shape[1], labels.ravel()
    down, across = np.flatnonzero(flat[:-1] != flat[1:]), np.flatnonzero(labels[:-1] != labels[1:])
    own = np.r_[down, down + 1, across, across + height]
    other = np.r_[down + 1, down, across + height, across]
    own, other = own[flat[own] >= 0], other[flat[own] >= 0]
    steps = np.array([1, height, -1, -height])
    out = (other - own == steps[:, None]).argmax(axis=0)
    ahead = steps[(out + 3) % 4]
    goes_on, turns_out = flat[own + ahead] == flat[own], flat[other + ahead] == flat[own]
    next_own = np.where(goes_on, np.where(turns_out, other + ahead, own + ahead), own)
    next_out = np.where(goes_on, np.where(turns_out, (out + 1) % 4, out), (out + 3) % 4)
    order = np.argsort(darts := 4 * own + out)
    return own, other, ahead, order[np.searchsorted(darts[order], 4 * next_own + next_out)]


def _cycles(following: Indices) -> tuple[Indices, Indices]:
    """The items of a permutation, cycle by cycle in order, and where each cycle starts."""
    least, skip = np.arange(len(following)), following
    for _ in range(len(following).bit_length()):
        least, skip = np.minimum(least, least[skip]), skip[skip]
    is_last = following == least
    to_go, skip = 1 - is_last, np.where(is_last, np.arange(len(least)), following)
    for _ in range(len(following).bit_length()):
        to_go, skip = to_go + to_go[skip], skip[skip]
    order = np.lexsort((-to_go, least))
    return order, np.flatnonzero(np.diff(least[order], prepend=-1))
