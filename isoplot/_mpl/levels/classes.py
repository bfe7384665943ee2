"""The contour sets for an f whose values are classes: integers, booleans or other labels."""

from collections.abc import Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from matplotlib import color_sequences
from matplotlib.artist import Artist
from matplotlib.ticker import FixedFormatter, FixedLocator

from ..._field.formula import Formula
from ..._field.view import View
from ..._plane.regions.partition import NO_LABEL
from ..._plane.scene import Scene2D, SceneOptions
from ..._read.black_box.calls import at_point
from ..._read.callables import UserFunction
from ..._util.arguments import Limits
from ..._util.arrays import quietly
from ..._util.types import Floats, Segments
from .artists import Bands, Contours, LiveContourSet

_PAIRS = color_sequences["tab20"]
PALETTE = [*_PAIRS[::2], *_PAIRS[1::2], *color_sequences["tab20b"]]


@quietly()
def labels_of(formula: Formula, window: Sequence[Limits] = ()) -> list[Any] | None:
    """The labels that f's values index, of which integers need none; or None for other numbers."""
    if formula.root.is_condition:
        return None if formula.root.name == "equal" else [False, True]
    if not isinstance(reader := formula.reader, UserFunction) or formula.reading.explicit:
        return None
    if reader.store is not None:
        return reader.store.box.labels or ([] if reader.store.box.gives_integers else None)
    value = at_point(partial(reader.call, reader.params), formula.probes(window, 1)[:, 0])
    return [] if np.asarray(value).dtype.kind in "iu" else None


class Classes(LiveContourSet):
    """A contour set with a path for each class that has been in view, in order."""

    layers: Floats
    _classes: list[float]
    _labels: Sequence[int] = (0,)
    _members: Sequence[Any] = ()
    _names: Sequence[str] = ()

    def legend_elements(self, *args: Any, **options: Any) -> tuple[list[Artist], list[str]]:
        """A handle and a name for each class. `args` and `options` make no difference."""
        self.get_paths()
        return super().legend_elements(*args, **options)[0], list(self._names)

    def _meet(self, bar: Any) -> None:
        super()._meet(bar)
        self._mark(bar)

    def _mark(self, bar: Any) -> None:
        bar.locator, bar.formatter = FixedLocator(list(self.layers)), FixedFormatter(self._names)
        bar.update_ticks()

    def _search(self, view: View, options: SceneOptions) -> Scene2D:
        scene = super()._search(view, options)
        assert scene.bands
        known = labels_of(self._formula.within(view.window), view.window)
        met = [known[int(value)] if known else int(value) for value in self._classes]
        shown = (met[label] for label in np.unique(scene.bands.labels) if label != NO_LABEL)
        if new := [each for each in shown if each not in self._members]:
            self._members = sorted([*self._members, *new], key=_order)
            self._names = [str(each).replace("$", r"\$") for each in self._members]
            self._set_levels(np.arange(len(self._members) + self.filled) - self.filled / 2)
        self._labels = [met.index(each) if each in met else len(met) for each in self._members]
        return scene


class ClassBands(Classes, Bands):
    """The area of each class."""


class ClassBorders(Classes, Contours):
    """The borders, each of which belongs to one of its two classes."""

    def _at_levels(self, segments: Segments) -> Segments:
        segments = segments.copy()
        segments[:, 2] = (segments[0, 2, :, None] == self._labels).argmax(axis=1)
        return segments


def _order(label: Any) -> tuple[Any, str]:
    return (label if isinstance(label, Real) else np.inf), str(label)
