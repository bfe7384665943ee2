"""Hiding mplot3d's artists by depth, by drawing their parts between the layers of the surfaces.

A part's *slot* is the number of layers in front of it. A line is cut where its slot changes, and
a marker or a polygon is clipped to the pixels of each of its slots. All stay vectors.
"""

from collections.abc import Iterator
from copy import copy
from itertools import pairwise

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox, BboxTransform, TransformedPath

from ..._plane.raster.coverage import half_covered
from ..._space.shading.layers import Layers
from ..._util.arrays import along, quietly, ranks
from ..._util.lazy import ndimage
from ..._util.types import Floats, Points
from ..painting import compound_path
from .recording import PathBatch

Parts = Iterator[tuple[int, PathBatch]]  # each with its slot

_SMALL = 10  # px; nine samples tell whether an item up to this wide is all in one slot
_MOST_CLIPPED = 2000  # small items of a batch; in a denser cloud, each goes whole by its middle
_LONGEST = 4000  # samples along one segment of a line, which may run far out of the picture
_FLUSH = 0.25  # px by which a polygon that lies in a surface is taken to stand out of it
_NINE = np.indices((3, 3)).reshape(2, -1, 1) / 2


class Splitter:
    """Sorts what artists draw into slots, for a picture of `size` that covers `box`."""

    def __init__(self, layers: Layers, size: tuple[int, ...], box: Bbox, point: float) -> None:
        self._layers, self._size, self._zoom = layers, np.array(size), size[0] / box.width
        self._to_display = BboxTransform(Bbox([(0, size[1]), (size[0], 0)]), box).frozen()
        self._point = point * self._zoom

    @quietly()
    def split(self, batch: PathBatch, depth: Floats) -> list[tuple[int, PathBatch]]:
        """A batch as smaller ones. Those of each slot stay in their order."""
        anchors, starts = batch.anchors()
        points = np.vstack([self._to_display.inverted().transform(anchors.T).T, depth])
        padded = np.pad(points, ((0, 0), (0, 1)), constant_values=np.nan)
        low, high = (join.reduceat(padded, starts[:-1], axis=1) for join in (np.fmin, np.fmax))
        radius = np.resize(batch.widths, len(starts) - 1) * self._point / 2
        if has_markers := len(batch.scalings) > 0:
            size = max(np.abs(path.vertices).max(initial=0) for path in batch.paths) * self._zoom
            radius += np.resize(size * np.abs(batch.scalings[:, :2]).max(axis=(1, 2)), len(radius))
        lift = radius if has_markers else np.full(len(radius), _FLUSH)  # a marker is like a ball
        low[:2], high[:2] = low[:2] - radius, high[:2] + radius
        u, v = along(np.array([low, high])[:, :2, None], _NINE)
        tried = np.vstack([(self._layers.beneath(u, v, x[2]) > lift).sum(0) for x in (low, high)])
        is_odd = np.ptp(tried, axis=0) > 0
        is_odd = is_odd & (is_odd.sum() <= _MOST_CLIPPED) | ((high - low)[:2].max(axis=0) > _SMALL)
        slots, parts, done = tried[4], list[tuple[int, PathBatch]](), 0
        for k in np.flatnonzero(is_odd & np.isfinite(low[2])).tolist():
            item, own = batch.select(np.array([k])), points[:, starts[k] : starts[k + 1]]
            codes, is_hollow = item.paths[0].codes, not (has_markers or item.faces[:, 3].any())
            if is_hollow and (codes is None or np.max(codes) <= Path.LINETO):
                pieces = list(self._cut(item, own, radius[k]))
            else:
                pieces = list(self._clipped(item, own, np.array([low[:, k], high[:, k]]), lift[k]))
            slots[k] = pieces[0][0]
            if len(pieces) > 1:
                parts += [*_whole(batch, slots, done, k), *pieces]
                done = k + 1
        return [*parts, *_whole(batch, slots, done, len(slots))]

    def _cut(self, line: PathBatch, points: Points, radius: float) -> Parts:
        """The stretches of a line."""
        if (codes := line.paths[0].codes) is not None:
            points = np.insert(points, np.flatnonzero(codes == Path.MOVETO), np.nan, axis=1)
        lengths = np.r_[np.nan_to_num(np.hypot(*np.diff(points[:2]))), 0]
        vertex, step = ranks(counts := np.ceil(2 * lengths).clip(1, _LONGEST).astype(int))
        samples = along(
            points[:, [vertex, vertex + (step > 0)]].swapaxes(0, 1), step / counts[vertex]
        )
        slots = (self._layers.beneath(*samples) > radius + 0.5).sum(axis=0)
        arcs = np.cumsum((lengths / counts)[vertex]) / self._point
        (pen := copy(line.pen)).set_capstyle("butt")
        line, (phase, dashes) = line._replace(pen=pen, transform=self._to_display), line.dashes[0]
        for first, end in pairwise([0, *np.flatnonzero(np.diff(slots)) + 1, len(slots)]):
            run = np.arange(max(first - 1, 0), min(end + 1, len(slots)))  # overlaps hide the seams
            run = run[(step[run] == 0) | (run == run[0]) | (run == run[-1])]
            paths, pattern = [Path(samples[:2, run].T)], [((phase or 0) + arcs[run[0]], dashes)]
            yield slots[first], line._replace(paths=paths, dashes=pattern)

    def _clipped(self, item: PathBatch, points: Points, extent: Floats, lift: float) -> Parts:
        """A marker or a flat polygon in each of its slots, clipped to the pixels of that slot."""
        first, last = np.clip(extent[:, :2] + [[-2], [3]], -self._size / 4, 1.25 * self._size) // 1
        u, v = np.meshgrid(*map(np.arange, first + 0.5, last + 1))
        points = points[:, np.isfinite(points).all(axis=0)]
        middle = points.mean(axis=1)
        slope = np.linalg.lstsq(points[:2].T - middle[:2], points[2] - middle[2], 1e-6)[0]
        depth = middle[2] + slope[0] * (u - middle[0]) + slope[1] * (v - middle[1])
        beneath = self._layers.beneath(u, v, depth.clip(*extent[:, 2])) - lift
        if len(slots := np.unique((beneath > 0).sum(axis=0))) == 1:
            yield slots[0], item
            return
        # A ramp, and not a step, puts each outline between the pixels, where the depths cross.
        behind = [1, *np.sort((beneath / 4 + 0.5).clip(0, 1), axis=0)[::-1], 0]
        for slot in slots:
            cover = np.minimum(behind[slot], 1 - behind[slot + 1])
            if slot and (item.faces[:, 3] == 1).all():  # an overlap hides the seam
                cover = ndimage.maximum_filter(cover, 3)
            outline = compound_path([line + first for line in half_covered(cover)], closed=True)
            (pen := copy(item.pen)).set_clip_path(TransformedPath(outline, self._to_display))
            yield slot, item._replace(pen=pen, paths=item.paths if len(outline) else [outline])


def _whole(batch: PathBatch, slots: Floats, first: int, end: int) -> Parts:
    """A run of a batch's items, each of which lies in one slot."""
    for slot in np.unique(slots[first:end]):
        yield slot, batch.select(first + np.flatnonzero(slots[first:end] == slot))
