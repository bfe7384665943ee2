"""Writing frames to a terminal or a pipe."""

import _thread
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count, islice
from typing import TextIO

from .._util.arguments import describe, integer, number, positive
from ._layout import RESET

Cells = tuple[int, int]
Frames = Callable[[float, Cells, bool], list[str]]  # from seconds, a size and "in colour"

MAX_CELLS = 2000  # columns or rows; more than any screen has

_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l", f"{RESET}\x1b[?25h\x1b[?1049l"
_HOLD, _RELEASE = "\x1b[?2026h", "\x1b[?2026l"  # a terminal that can shows the frame all at once
_CLEAR = "\x1b[2J"


class Terminal:
    def __init__(self, file: TextIO | None, size: object) -> None:
        self._file = sys.stdout if file is None else file
        if not hasattr(self._file, "isatty"):
            raise TypeError(f"file must be an open text file, but got {describe(file)}")
        self._size = None if size is None else _checked_size(size)
        self._is_terminal = self._file.isatty() and os.environ.get("TERM") != "dumb"
        wants_color = self._is_terminal or os.environ.get("FORCE_COLOR")
        self._encoding = self._file.encoding or "utf-8"
        has_blocks = self._encoding.lower().startswith("utf")
        self._in_color = bool(wants_color and has_blocks and not os.environ.get("NO_COLOR"))

    def show(self, frames: Frames, seconds: float = 0.0) -> None:
        """Print one frame, and leave a line for the prompt."""
        lines = frames(seconds, self._cells(spare_rows=1), self._in_color)
        self._write("".join(f"{line.rstrip()}\n" for line in lines))

    def play(self, frames: Frames, total: int | None, fps: float) -> None:
        """Play `total` frames, or until Ctrl-C. A pipe gets them one after another, or just one."""
        total = None if total is None else integer("frames", total)
        interval = 1 / positive("fps", fps)
        if not self._is_terminal:
            for index in range(total or 1):
                self.show(frames, index * interval)
            return
        with suppress(KeyboardInterrupt), interruptible():
            # Whatever is to be raised, warned of or compiled comes before the screen is taken.
            frames(0.0, self._cells(), self._in_color)
            try:
                self._write(_ENTER)
                seconds = self._run(frames, total, interval)
            finally:
                self._write(_RELEASE + _LEAVE)
            self.show(frames, seconds)

    def _run(self, frames: Frames, total: int | None, interval: float) -> float:
        """Draw each frame over the last, since clearing would flicker. Give the last one's time."""
        start, seconds, cells = time.monotonic(), 0.0, None
        # A terminal can take as long to read a frame as we take to make the next.
        with ThreadPoolExecutor(1) as writer:
            written = writer.submit(self._file.flush)
            for _ in islice(count(), total):
                seconds, before, cells = time.monotonic() - start, cells, self._cells()
                lines = frames(seconds, cells, self._in_color)
                rows = (f"\x1b[{row};1H{line:{cells[0]}}" for row, line in enumerate(lines, 1))
                text = _HOLD + _CLEAR * (cells != before) + "".join(rows) + _RELEASE
                written.result()
                written = writer.submit(self._write, text)
                time.sleep(max(start + seconds + interval - time.monotonic(), 0))
            written.result()
        return seconds

    def _cells(self, spare_rows: int = 0) -> Cells:
        columns, rows = shutil.get_terminal_size()
        return self._size or (columns, max(rows - spare_rows, 1))

    def _write(self, text: str) -> None:
        self._file.write(text.encode(self._encoding, "replace").decode(self._encoding))
        self._file.flush()


def _checked_size(size: object) -> Cells:
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise TypeError(f"size must be (columns, rows), such as (80, 24), but got {describe(size)}")
    columns, rows = (number("size", side) for side in size)
    if not all(1 <= side <= MAX_CELLS and side % 1 == 0 for side in (columns, rows)):
        raise ValueError(
            f"size must be whole numbers of characters from 1 to {MAX_CELLS:,}, "
            f"but got {columns:g} x {rows:g}"
        )
    return int(columns), int(rows)


@contextmanager
def interruptible() -> Iterator[None]:
    """Send Ctrl-C again if Python drops it, as it does in JAX's garbage-collection hook."""
    usual = sys.unraisablehook

    def resend(unraisable: "sys.UnraisableHookArgs") -> None:
        if unraisable.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, _thread.interrupt_main).start()
        else:
            usual(unraisable)

    sys.unraisablehook = resend
    try:
        yield
    finally:
        sys.unraisablehook = usual
