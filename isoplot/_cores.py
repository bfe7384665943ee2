"""The processor's other cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

import numpy as np

from ._types import Array

_FILLED_ASIDE = range(5 * 10**5, 10**7)  # pixels; in more, blank parts are better never touched


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def blank(
    shape: tuple[int, ...], value: float = 0, dtype: type = np.float32
) -> Callable[[], Array]:
    """Begin to fill an array; the result waits for it.

    A picture takes as long to clear as a simple search does, so that is left to another core.
    """
    if shape[0] * shape[1] in _FILLED_ASIDE:
        return _helper(os.getpid()).submit(np.full, shape, value, dtype).result
    return partial(np.full, shape, value, dtype) if value else partial(np.zeros, shape, dtype)


@lru_cache(maxsize=1)
def _helper(process: int) -> ThreadPoolExecutor:
    """A forked process needs its own."""
    return ThreadPoolExecutor(1)
