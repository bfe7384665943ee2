"""A search in one dimension, for a parametric curve or a graph.

Its cells are ranges of t. They are culled by their bounds on the screen, and split until bounds on
the velocity prove that the curve keeps close to a few chords. No chord spans a pole or a jump.
"""

import numpy as np

from ..._field.function import Function
from ..._field.view import TILE, Axis, View
from ..._graph.intervals.core import Interval, between
from ..._util.arrays import along
from ..._util.types import Floats, Indices, Mask, Points, Segments
from ..cells import Cells
from ..certify import float_spacing, has_overflowed
from ..diagnostics import Diagnostics
from ..roots import APPROACH, rest_of_trend
from ..search import Search
from ..segments import joined, nearest_share
from .rounding import denoised, outgrows_rounding

SAG = 0.02  # px that a chord may stray from a smooth curve

_PROVEN = 0.3  # px; a quarter of a cell that is proven to stray no more has the sag above
_SPECK = 0.05  # px, below which a part of the curve is a point
_COLUMN = 0.25  # px; where a graph is denser than this, only the range that it covers matters
_TILE_STEPS = 50_000  # that bounds may take in one tile at one size, counted as for values
_TILE_CELLS = (96, 512)  # but however long or short f is, it may keep so many cells open
_LOOSE = 6  # times as wide as samples show, from which bounds are of no use
_BESIDE = 256  # cells from a discontinuity, within which bounds stay loose, as for sin(x)/x
_SWARM = 512  # open cells in a column, beyond which a black box is not followed
_BRIDGED = 4.0  # px between the heights that it visits there, which are joined
_FAR = 1e5  # px from the window, at which points are held so that sums of them stay precise
_CHORD_STEPS = 4000  # of the budget, which so keeps all the chords and their copies within 1 GB
_INK_STEPS = 30  # for each pixel within reach of a chord


def find_chords(
    components: list[Function], screen: View, margin: float, *, graph: int | None = None
) -> tuple[Segments, Diagnostics]:
    """The chords, in order, of the curve whose coordinates are the components.

    Their last coordinate is t, in the units of the components' view. For a graph, that is the
    pixel along the axis `graph`.
    """
    search = _PathSearch(components, screen, margin, graph)
    side, beyond = components[0].view.size[0], 0 if graph is None else margin
    start = 0 if graph is None else -0.382 - TILE * np.ceil(beyond / TILE)
    search.descend(Cells(np.arange(start, side + beyond, TILE)[None], TILE))
    rows = len(components) + 1
    chords, search.diagnostics.noisy = denoised(components, screen, joined(search.found, rows))
    chords = joined([_held(chords), *search.tails], rows)
    return chords[..., np.argsort(chords[:, -1].sum(axis=0), kind="stable")], search.diagnostics


class _PathSearch(Search):
    leaf = 2.0**-38  # near the spacing of floats a thousand units from 0

    def __init__(
        self, components: list[Function], screen: View, margin: float, graph: int | None
    ) -> None:
        super().__init__(*components, margin=margin)
        self.screen = screen
        self.height = None if graph is None else 1 - graph  # the axis of a graph's values
        self.found: list[Segments] = []
        self.tails: list[Segments] = []  # where the curve is known only by its trend
        self.inked: dict[int, tuple[float, float]] = {}  # the range drawn in a dense column

    def parts(self, cells: Cells) -> int:
        """Cut few cells into many parts, which saves calls on the long way to a discontinuity."""
        is_deep = self.leaf * 256 <= cells.size < 1 and self._proves
        if is_deep and cells.number * 256 < min(f.break_even for f in self.functions):
            return 256
        return 16 if cells.number < 128 else 4

    def sift(self, parents: Cells, parts: int) -> Cells:
        boxes = [_in_pixels(a, f.bounds(parents, parts)) for a, f in self._components]
        lo, hi, continuous, empty = (np.array(part) for part in zip(*boxes, strict=True))
        cells, places = parents.children(parts, (self._overlaps(lo, hi) & ~empty).all(axis=0))
        lo, hi = (_held(end.reshape(len(end), -1)[:, places]) for end in (lo, hi))
        continuous = continuous.all(axis=0).take(places)
        left = ~continuous
        if cells.size < 1 and left.any():
            left[left] = ~self._is_plain_discontinuity(cells.select(left))
        if continuous.any():
            is_beside = _are_beside_a_discontinuity(cells, left)[continuous]
            extent = (hi - lo)[:, continuous]
            left[continuous] = ~self._settle_chords(cells.select(continuous), extent, is_beside)
        if self.height is not None and cells.size < _COLUMN and left.sum() > 8:
            heights = Interval(lo[self.height, left], hi[self.height, left], continuous[left])
            left[left] = ~self._are_inked(cells.select(left), heights)
            if not self._proves:
                left[left] = ~self._are_swept(cells.select(left))
        return cells.select(left)

    def thin(self, cells: Cells) -> tuple[Cells, Mask]:
        """Mark the tiles in which bounds keep open many cells that samples find plain."""
        affordable = self.budget.effort * _TILE_STEPS / (sum(f.cost for f in self.functions) + 20)
        most = np.clip(affordable, *_TILE_CELLS) if self._proves else 16_384
        is_dense = np.zeros(cells.number, bool)
        if cells.number > most and len(dense := np.flatnonzero(cells.occupancy() > most)):
            plain = dense[self._look_plain(cells.select(dense))]
            is_dense[plain] = cells.select(plain).occupancy() > most
        return cells, is_dense

    def _look_plain(self, cells: Cells) -> Mask:
        """Whether the curve hardly moves in each; or runs straight, in evenly loose bounds."""
        far = np.reshape(self.screen.size, (-1, 1, 1)) + self.margin
        nodes = self._points(cells.lattice(4)[0])[:-1]
        move = np.ptp(nodes.clip(-self.margin, far), axis=1).max(axis=0)
        is_idle = ~(move > 4 * _SPECK)
        if not self._proves:
            return is_idle
        boxes = [_in_pixels(axis, f.bounds(cells)) for axis, f in self._components]
        extent = np.max([np.where(b.continuous, b.hi - b.lo, np.nan)[0] for b in boxes], axis=0)
        is_usual = extent <= 2 * np.minimum(np.roll(extent, 2), np.roll(extent, -2)) + 1
        return is_idle | is_usual & (extent > _LOOSE * move) & (_sag(nodes) < 4 * _SPECK)

    def finish(self, leaves: Cells) -> None:
        """Follow the curve from each side into a discontinuity, as far as its trend leads."""
        middle = leaves.corner[0] + leaves.size / 2
        # In a deep zoom, the floats of t are further apart than a leaf is wide.
        width = np.maximum(leaves.size, 4 * float_spacing(self.f.view, middle[None])[0])
        for side in (-1, 1):
            nodes = self._points(middle + side * width * APPROACH, held=False)
            rest = np.nan_to_num(rest_of_trend(nodes[:-1].swapaxes(0, 1)), nan=0.0)
            near = _held(nodes[:, -1])
            far = _held(nodes[:, -1] + np.vstack([rest, -side * width * APPROACH[-1]]))
            goes_on = np.abs(far - near)[:-1].max(axis=0) > 2 * _SPECK
            goes_on[goes_on] = outgrows_rounding(self.functions, self.screen, nodes[..., goes_on])
            self.tails.append(np.array([near, far])[::-side][..., goes_on])
            self._pay_for(self.tails[-1])

    def give_up(self, cells: Cells) -> None:
        """Draw through samples where the curve is continuous, and dot them elsewhere."""
        self.diagnostics.undecided |= cells.number > 0
        for batch in cells.chunks(4096):
            if not self.budget.is_spent:
                continuous = np.all([f.bounds(batch).continuous[0] for f in self.functions], axis=0)
                ends = self._points(batch.lattice(1)[0]).swapaxes(0, 1)
                self._keep(np.where(continuous, ends, ends[:1]))

    @property
    def _proves(self) -> bool:
        return all(f.proves for f in self.functions)

    @property
    def _components(self) -> list[tuple[Axis, Function]]:
        return list(zip(self.screen.axes, self.functions, strict=True))

    def _points(self, t: Floats, held: bool = True) -> Points:
        points = np.array([*(axis.to_pixels(f.values([t])) for axis, f in self._components), t])
        return _held(points) if held else points

    def _overlaps(self, lo: Floats, hi: Floats) -> Mask:
        far = np.reshape(self.screen.size, (-1, *[1] * (lo.ndim - 1))) + self.margin
        return (hi >= -self.margin) & (lo <= far)

    def _is_plain_discontinuity(self, cells: Cells) -> Mask:
        """Whether the curve, on each side of a pole or a jump, is out of view or at one point."""
        sides = [_in_pixels(axis, f.side_bounds(cells)) for axis, f in self._components]
        is_gone, is_still = np.zeros(cells.number, bool), np.ones(cells.number, bool)
        for size, (lo, hi, _, empty) in zip(self.screen.size, sides, strict=True):
            unseen = (hi < -self.margin) | (lo > size + self.margin) | empty
            is_gone |= unseen.all(axis=0)
            is_still &= (unseen | (hi - lo < _SPECK)).all(axis=0)
        return is_gone | is_still

    def _settle_chords(self, cells: Cells, extent: Floats, is_beside: Mask) -> Mask:
        nodes = self._points(cells.lattice(4)[0])
        first, last = nodes[:-1, 0], nodes[:-1, -1]
        slopes = [f.gradient_bounds(cells) for f in self.functions]
        pitches = [axis.pitch(x) for axis, x in zip(self.screen.axes, nodes[:, 2], strict=False)]
        pairs = zip(slopes, pitches, strict=True)
        speeds = np.array([between(c.lo[0] / h, c.hi[0] / h)[:2] for (_, c), h in pairs])
        stray = _stray(last - first, speeds[:, 0], speeds[:, 1])
        is_smooth = np.all([value.continuous for value, _ in slopes], axis=0) & (stray <= _PROVEN)
        is_smooth &= np.abs(nodes[:-1]).max(axis=(0, 1)) < _FAR
        # A box that is a speck, or is thin and crossed from end to end, is as good a proof.
        sides, reach = np.sort(extent, axis=0), np.abs(last - first).max(axis=0)
        is_thin = (sides[-2] < _SPECK) & (sides[-1] < reach + _SPECK)
        if is_beside.any():
            is_thin |= is_beside & (np.ptp(nodes[:-1], axis=1).max(axis=0) < 2 * _SPECK)
        is_finite = np.isfinite(nodes).all(axis=(0, 1))
        settled = (is_smooth | is_thin) & is_finite
        is_lost = self._have_overflowed(cells, settled, extent)
        self._keep_runs(nodes[..., settled & ~is_lost])
        self.diagnostics.overflows |= cells.size <= 1 and is_lost.any()
        return np.where(is_lost, cells.size <= 1, settled)

    def _have_overflowed(self, cells: Cells, settled: Mask, extent: Floats) -> Mask:
        """Whether a coordinate is lost to overflow at both ends of each cell, and that shows."""
        # A linear axis draws a value that has become 0 about where it belongs.
        is_lost = ~settled & (cells.size <= 1) | (not self.screen.is_linear)
        if (is_lost := is_lost & self.f.proves).any():
            ends = np.array(cells.select(is_lost).lattice(1))
            lost = [has_overflowed(f, ends).all(axis=0) for f in self.functions]
            is_lost[is_lost] = (lost & (~settled | (extent > 1))[:, is_lost]).any(axis=0)
        return is_lost

    def _keep_runs(self, nodes: Points) -> None:
        """Keep chords through as few of the five points along each cell as the sag allows."""
        halvings = np.searchsorted([SAG, 4 * SAG], _sag(nodes[:-1]))  # each quarters the sag
        for count, stride in enumerate((4, 2, 1)):
            run = nodes[:, ::stride, halvings == count]
            self._keep(np.array([run[:, :-1], run[:, 1:]]).reshape(2, len(run), -1))

    def _keep(self, segments: Segments) -> None:
        segments = segments[..., np.isfinite(segments).all(axis=(0, 1))]
        self._pay_for(segments)
        self.found.append(segments)

    def _pay_for(self, segments: Segments) -> None:
        moves = np.abs(segments[1, :-1] - segments[0, :-1]).max(axis=0)
        ink = np.minimum(moves, max(self.screen.size)).sum() * np.clip(2 * self.margin, 3, 200)
        self.budget.steps -= _CHORD_STEPS * segments.shape[-1] + _INK_STEPS * ink

    def _are_inked(self, cells: Cells, heights: Interval) -> Mask:
        """Draw the longest unbroken range in each dense column, and tell which cells it covers."""
        assert self.height is not None
        height, column = self.height, cells.keys(_COLUMN)
        ends = -self.margin, self.screen.size[height] + self.margin
        dense = np.flatnonzero(heights.continuous & (cells.occupancy(_COLUMN) > 8))
        if len(dense):
            nodes = self._points(cells.select(dense).lattice(8)[0])
            low, high, first = _extremes(nodes, height, column[dense])
            dense = dense[first]
            order = np.lexsort((low[height].clip(*ends) - high[height].clip(*ends), column[dense]))
            longest = order[np.unique(column[dense[order]], return_index=True)[1]]
            spans = np.clip([low[height, longest], high[height, longest]], *ends).T.tolist()
            grows = list(map(self._ink, column[dense[longest]].tolist(), spans))
            self._keep(np.array([low, high])[..., longest[grows]])
        columns, which = np.unique(column, return_inverse=True)
        inked = np.transpose([self.inked.get(k, (np.inf, 0)) for k in columns.tolist()])[:, which]
        low, high = heights.lo.clip(*ends), heights.hi.clip(*ends)
        return (low >= inked[0] - 3 * _SPECK) & (high <= inked[1] + 3 * _SPECK)

    def _are_swept(self, cells: Cells) -> Mask:
        """Where samples can't keep up with a graph, draw the heights that they visit."""
        assert self.height is not None
        height, swept = self.height, cells.occupancy(_COLUMN) > _SWARM
        nodes = self._points(cells.select(swept).lattice(4)[0])
        column = np.broadcast_to(cells.select(swept).keys(_COLUMN), nodes.shape[1:]).ravel()
        nodes = nodes.reshape(len(nodes), -1)
        order = np.lexsort((nodes[height], column))
        steps = np.diff([nodes[height, order], column[order]], prepend=np.nan, append=np.nan)
        is_gap = ~(steps[0] < _BRIDGED) | (steps[1] != 0)
        self._keep(np.array([nodes[:, order[is_gap[:-1]]], nodes[:, order[is_gap[1:]]]]))
        return swept

    def _ink(self, column: int, span: list[float]) -> bool:
        (a, b), (low, high) = span, self.inked.get(column, (np.inf, -np.inf))
        if a <= high and b >= low:
            a, b = min(a, low), max(b, high)
        grows = b - a > high - low
        self.inked[column] = (a, b) if grows else (low, high)
        return grows


def _held(points: Points) -> Points:
    return np.clip(points, -_FAR, _FAR)


def _in_pixels(axis: Axis, bounds: Interval) -> Interval:
    ends = axis.to_pixels(bounds.lo), axis.to_pixels(bounds.hi)
    lo, hi = ends if axis.step > 0 else ends[::-1]
    return Interval(lo, hi, bounds.continuous, bounds.empty)


def _are_beside_a_discontinuity(cells: Cells, is_discontinuous: Mask) -> Mask:
    """Which cells, if they are far under a pixel, lie within `_BESIDE` of a discontinuous one."""
    if cells.size >= _COLUMN or not is_discontinuous.any():
        return np.zeros(cells.number, bool)
    breaks, reach = np.sort(cells.corner[0, is_discontinuous]), _BESIDE * cells.size
    t = cells.corner[0]
    return breaks.searchsorted(t - reach) < breaks.searchsorted(t + reach)


def _extremes(nodes: Points, height: int, column: Indices) -> tuple[Points, Points, Indices]:
    """The lowest and the highest node on each run of adjoining cells, and the run's first cell."""
    is_apart = nodes[-1, 0, 1:] - nodes[-1, -1, :-1] > (nodes[-1, 1] - nodes[-1, 0])[1:]
    is_first = np.r_[True, is_apart | (np.diff(column) != 0)]
    first, each = np.flatnonzero(is_first), np.arange(len(column))
    found = []
    for heights in (nodes[height], -nodes[height]):
        best = nodes[:, heights.argmin(axis=0), each]
        found.append(best[:, np.lexsort((heights.min(axis=0), is_first.cumsum()))[first]])
    return found[0], found[1], first


def _sag(nodes: Points) -> Floats:
    """How far some points along each cell lie from the chord between its first and last."""
    ends = np.array([nodes[:, 0], nodes[:, -1]])[:, :, None]
    aside = nodes[:, 1:-1] - along(ends, nearest_share(ends, nodes[:, 1:-1]))
    return np.sqrt((aside**2).sum(axis=0).max(axis=0, initial=0))


def _stray(chord: Points, slowest: Points, fastest: Points) -> Floats:
    """How far a curve can get from its chord, given bounds on its velocity over a unit of time.

    Along an axis on which it may lag the chord's speed by a, or lead it by b, that is ab / (a + b).
    Straying along the chord matters only if the curve can turn back.
    """
    lag, lead = np.maximum(chord - slowest, 0), np.maximum(fastest - chord, 0)
    apart = 1 / (1 / lag + 1 / lead)
    heading = chord / np.maximum(np.sqrt((chord**2).sum(axis=0)), 1e-18)
    advances = np.fmin(slowest * heading, fastest * heading).sum(axis=0) > 0
    return (apart * np.where(advances, np.sqrt(np.maximum(1 - heading**2, 0)), 1)).sum(axis=0)
