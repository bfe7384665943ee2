"""A progress bar for long work, in a terminal or a notebook, and nothing in a pipe."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_PATIENCE = 2.0  # seconds; for shorter work a bar would only flicker


class Progress:
    """A bar that appears once work has run long. If `wanted` is given, it decides instead."""

    def __init__(self, unit: str, wanted: bool | None = None) -> None:
        self._unit, self._wanted = unit, wanted
        self._began: float | None = None
        self._bar: Any = None
        self._done, self._total = 0, 0

    @contextmanager
    def watching(self, total: float) -> Iterator[None]:
        """The scope of some work, which may come to `total` at most."""
        if self._began is not None:
            yield
            return
        self._began, self._done, self._total = time.monotonic(), 0, int(min(total, 2**62))
        try:
            yield
        finally:
            if self._bar is not None:
                self._bar.close()
            self._began = self._bar = None

    def advance(self, count: int) -> None:
        self._done += count
        if self._bar is not None:
            self._bar.update(count)
        elif self._began is not None and self._is_due(time.monotonic() - self._began):
            from tqdm import tqdm

            style: Any = {"unit": f" {self._unit}", "unit_scale": True, "leave": False}
            self._bar = tqdm(desc="isoplot", total=self._total, initial=self._done, **style)

    def _is_due(self, seconds: float) -> bool:
        if self._wanted is not None:
            return self._wanted
        is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
        return seconds > _PATIENCE and bool(is_notebook or sys.stderr and sys.stderr.isatty())
