"""What an artist watches: a black box, of which it can't keep a copy; and the mouse."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._field.formula import Formula
from .._read.callables import UserFunction
from .._util.arguments import Limits
from .._util.errors import warn

_POINTS = 3  # that are asked for again at each draw


class ChangeDetector:
    def __init__(self, formula: Formula, box: Sequence[Limits]) -> None:
        self._boxes = [
            (part.reader.store, part.probes(box))
            for part in (formula, formula.where)
            if part and isinstance(part.reader, UserFunction) and part.reader.store is not None
        ]
        self._values = [store.values(points, keep=True) for store, points in self._boxes]

    def warns_of_change(self) -> bool:
        for number, (store, points) in enumerate(self._boxes):
            before, count = self._values[number], None if store.is_quick else _POINTS
            telling = np.argsort(~np.isfinite(before[0]), kind="stable")[:count]
            now = store.values(points[:, telling], keep=False)
            if not np.allclose(now, before[:, telling], 1e-6, 0, equal_nan=True):
                store.forget()
                self._values[number] = store.values(points, keep=True)
                warn(
                    "f can't be traced, and its values have changed since it was plotted; if it "
                    "reads a loop variable, bind that (lambda x, y, a=a: ...) or pass it in params="
                )
                return True
        return False


class DragListener:
    """Whether a mouse button that went down in an artist's Axes is still held."""

    def __init__(self, artist: Any) -> None:
        self._artist, self.is_held = artist, False
        self._connections: list[int] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._artist,)

    def listen(self) -> None:
        if not self._connections:
            connect = self._artist.figure.canvas.mpl_connect
            self._connections = [connect(*pair) for pair in self._handlers().items()]

    def stop(self) -> None:
        while self._connections:
            self._artist.figure.canvas.mpl_disconnect(self._connections.pop())

    def _handlers(self) -> dict[str, Any]:
        return {"button_press_event": self._on_press, "button_release_event": self._on_release}

    def _takes(self, event: Any) -> bool:
        artist = self._artist
        return artist.axes is not None and event.inaxes is artist.axes and artist.get_visible()

    def _on_press(self, event: Any) -> None:
        self.is_held = self._takes(event)

    def _on_release(self, event: Any) -> None:
        if self.is_held:
            self.is_held, self._artist.stale = False, True
            event.canvas.draw_idle()
