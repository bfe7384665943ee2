"""What every artist watches: its parameters, any black box, and the mouse."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import MouseEvent

from .._field.formula import Formula
from .._read.black_box.store import Store
from .._read.callables import UserFunction
from .._util.arguments import Limits
from .._util.errors import warn
from .._util.types import AnyFunction, Floats, Params, Points
from .styles import label_of

_POINTS = 3  # of a slow black box, that are asked for again at each draw
_PREVIEW_SECONDS = 0.04  # that a rough picture should take
_LARGEST_BLOCK = 8  # px a side; a coarser picture would be hard to recognise


class FormulaArtist(Artist):
    """An artist that is computed from a formula."""

    _formula: Formula
    _version = 0  # which goes up whenever what was last drawn is out of date
    _is_moving = False  # whether the explorer is changing it so fast that a rough picture will do
    _block = 1  # px a side that share a sample in a rough picture
    _samples: list[tuple[Store, Points, Floats]] | None = None  # of each black box, as it was

    def set_params(self, params: Params | None = None, /, **values: object) -> None:
        """Give new `values`, or a dict `params` of them, to f. The view stays as it is."""
        has_own_label = self._formula.varied and self.get_label() == label_of(self._formula)
        self._formula = self._formula.with_params({**(params or {}), **values})
        if has_own_label:
            self.set_label(label_of(self._formula))
        self._version, self._samples, self.stale = self._version + 1, None, True

    def __getstate__(self) -> dict[str, object]:
        return {**Artist.__getstate__(self), "_samples": None}  # type: ignore[dict-item]

    @cached_property
    def _reported(self) -> set[str]:
        return set()

    @contextmanager
    def _pacing(self, block: int) -> Iterator[None]:
        """Time a picture in blocks of some size, and choose one that keeps up with the mouse."""
        start = time.perf_counter()
        yield
        ratio = (time.perf_counter() - start) / _PREVIEW_SECONDS
        if block >= self._block and not 0.5 < ratio < 1.3:
            self._block = min(math.ceil(block * min(math.sqrt(ratio), 1.5)), _LARGEST_BLOCK)

    def _check_unchanged(self, box: Sequence[Limits]) -> None:
        """Sample each black box the first time, and later warn if its values have changed."""
        if self._samples is None:
            self._formula = self._formula.within(box)
            self._samples = list(_samples_of(self._formula, box))
            return
        for number, (store, points, before) in enumerate(self._samples):
            count = None if store.is_quick else _POINTS
            telling = np.argsort(~np.isfinite(before[0]), kind="stable")[:count]
            now = store.values(points[:, telling], keep=False)
            if not np.allclose(now, before[:, telling], 1e-6, 0, equal_nan=True):
                store.forget()
                self._samples[number] = store, points, store.values(points, keep=True)
                self._version += 1
                warn(
                    "f can't be traced, and its values have changed since it was plotted; give it "
                    "a copy of any object that is changed in place, or pass that in params="
                )
                return


def _samples_of(formula: Formula, box: Sequence[Limits]) -> Iterator[tuple[Store, Points, Floats]]:
    for part in (formula, formula.where):
        if part and isinstance(part.reader, UserFunction) and part.reader.store is not None:
            points = part.probes(box)
            yield part.reader.store, points, part.reader.store.values(points, keep=True)


class DragListener:
    """Tells whether a mouse button that went down in an artist's Axes is still held."""

    def __init__(self, artist: Artist) -> None:
        self._artist, self.is_held = artist, False
        self._connections: list[int] = []

    def listen(self) -> None:
        if not self._connections:
            connect: AnyFunction = self._artist.figure.canvas.mpl_connect
            self._connections = [connect(*pair) for pair in self._handlers().items()]

    def stop(self) -> None:
        while self._connections:
            self._artist.figure.canvas.mpl_disconnect(self._connections.pop())

    def _handlers(self) -> dict[str, Callable[[MouseEvent], None]]:
        return {"button_press_event": self._on_press, "button_release_event": self._on_release}

    def _takes(self, event: MouseEvent) -> bool:
        artist = self._artist
        return artist.axes is not None and event.inaxes is artist.axes and artist.get_visible()

    def _on_press(self, event: MouseEvent) -> None:
        self.is_held = self._takes(event)

    def _on_release(self, event: MouseEvent) -> None:
        if self.is_held:
            self.is_held, self._artist.stale = False, True
            event.canvas.draw_idle()
