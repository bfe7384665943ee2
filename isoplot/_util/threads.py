"""The processor's other cores."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from .types import Array

Item = TypeVar("Item")

_FILLED_ASIDE = range(5 * 10**5, 10**7)  # pixels; in more, blank parts are better never touched


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(
    job: Callable[[Any], Item], parts: Sequence[Any], threads: int
) -> Generator[Item, None, None]:
    """As `map`. This thread is one of those that work, since its memory is already in use.

    It works from the first part on, and the others from the last.
    """
    if threads == 1 or len(parts) < 2:
        yield from map(job, parts)
        return
    pool = ThreadPoolExecutor(threads - 1)
    try:
        offers = [pool.submit(job, part) for part in parts[:0:-1]]
        yield job(parts[0])
        for part, offer in zip(parts[1:], reversed(offers), strict=True):
            yield job(part) if offer.cancel() else offer.result()
    finally:
        pool.shutdown(cancel_futures=True)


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
