"""The levels of a stepped f, which is constant in patches, as a classifier's answer is.

Such an f meets no level. Its level lines run along its jumps, which are the borders of a partition.
"""

from dataclasses import replace

import numpy as np

from ..._field.formula import Formula
from ..._field.view import View
from ..._graph.functions import as_number
from ..._graph.node import UNDEFINED, apply
from ..._graph.rewrite.canonical import canonical
from ..._search.cells import Cells
from ..._search.segments import joined
from ..._util.arrays import along, quietly, ranks
from ..._util.lazy import ndimage
from ..._util.types import Floats, Indices, Segments
from ..curves.branches import Branch
from ..scene import Scene2D, SceneOptions, SolutionSet, scene_of
from .partition import APRON, NO_LABEL, Partition

_MOST_CLASSES = 1000  # which bounds the work on an f that turns out to count something


@quietly()
def find_levels(
    formula: Formula, view: View, options: SceneOptions, classes: list[float] | None = None
) -> Scene2D:
    """Search for levels, along jumps too, or for the borders of `classes`, taking f as it is."""
    if classes is not None:
        options = replace(options, levels=tuple(np.arange(-200, 200) + 0.5))  # for any surrogate
        if (reading := formula.reading).root.is_condition:
            formula = formula.but(reader=replace(reading, root=as_number(reading.root)))
    elif formula.root.is_total:
        return scene_of(formula, view, options)
    scene = scene_of(formula, view, replace(options, bands=False, edges=False))
    sampling = scene.finder.attempt.sampling
    if classes is not None or sampling.is_stepped:
        scene.bands = steps = Steps(scene, np.array(options.levels), classes)
        scene.curves = [] if options.bands else [SolutionSet([Branch(steps.lines())])]
        return scene
    scene = scene_of(formula, view, options)
    for branch in scene.curves[0].branches if scene.curves and sampling.flat_share else ():
        jumps = Steps(scene, np.array(options.levels)).lines(only_jumps=True)
        branch.segments = joined([branch.segments, jumps], 3)
    return scene


class Steps(Partition):
    """A partition in which a black box is asked for few values, except along the borders.

    With `classes`, a label is the place of f's value in that list, to which new values are added.
    """

    def __init__(self, scene: Scene2D, levels: Floats, classes: list[float] | None = None) -> None:
        ((value, guard, _),), self._classes = scene.relation.equations, classes
        limited = canonical(apply("where", guard, value, UNDEFINED))
        super().__init__(scene.finder.function(limited, levels), levels, closed=True)
        scene.diagnostics.add(self.diagnostics)

    def lines(self, only_jumps: bool = False) -> Segments:
        """The borders, with each level that they cross; or between classes, with one label."""
        first, second, shares = self._cracks(halvings=5)
        cracks = np.array([self._centres(first), self._centres(second)])
        low, high = np.sort([self.padded.take(first), self.padded.take(second)], axis=0)
        is_kept = low != NO_LABEL
        if only_jumps:
            for side in (along(cracks, shares + 0.05), along(cracks, shares - 0.05)):
                is_kept &= self.f.values(side) == self.f.values(side + [[0.003], [0.004]])
        crack, place = ranks(is_kept * (high - low if self._classes is None else 1))
        level = low[crack] + place
        # As in marching squares, each crossing is joined to the middle of those in its two squares.
        cracks, aside = cracks[..., crack], np.diff(cracks[:, ::-1, crack], axis=0)[0]
        corners = np.hstack([cracks[0], cracks[0] - aside])
        square = np.unique(np.r_[corners, [np.tile(level, 2)]], axis=1, return_inverse=True)[
            1
        ].ravel()
        ends = np.tile(
            np.r_[
                along(cracks, shares[crack]),
                [self._levels[level] if self._classes is None else level],
            ],
            2,
        )
        middles = np.array([np.bincount(square, row) for row in ends[:2]]) / np.bincount(square)
        return np.array([ends, np.r_[middles[:, square], ends[2:]]])

    def _label(self, values: Floats) -> Indices:
        if self._classes is None:
            return super()._label(values)
        found, which = np.unique(values, return_inverse=True)
        new = np.setdiff1d(found[np.isfinite(found)], self._classes)
        self._classes += new[: _MOST_CLASSES - len(self._classes)].tolist()
        places = {value: place for place, value in enumerate(self._classes)}
        return np.array([places.get(v, NO_LABEL) for v in found.tolist()], int)[which]

    def _labelled(self) -> Indices:
        """One pixel of each 4 x 4 block is tried, and then all of any block beside a difference."""
        if self.f.proves and self._classes is None:
            return super()._labelled()
        width, height = (side + 2 * APRON for side in self.f.view.size)
        index = np.indices((-(-width // 4), -(-height // 4)))
        corners = 4 * index + (0.5 - APRON)
        # The pixels are staggered, so that a strip along a row or a column can't pass between them.
        guesses = self.label_at(corners + index[::-1] % 4).astype(np.int16)
        blocks, is_done = np.tile(guesses[..., None, None], (4, 4)), np.zeros(guesses.shape, bool)
        while True:
            most = ndimage.maximum_filter(blocks.max(axis=(2, 3)), 3)
            least = ndimage.minimum_filter(blocks.min(axis=(2, 3)), 3)
            if not (chosen := ~is_done & ((most != least) | self.f.proves)).any():
                return blocks.swapaxes(1, 2).reshape(4 * len(blocks), -1)[:width, :height].copy()
            blocks[chosen] = self._each_pixel(Cells(corners[:, chosen], 3.0))
            is_done |= chosen
