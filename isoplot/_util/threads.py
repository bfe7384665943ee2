"""The processor's other cores."""

import math
import os
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import numpy as np

from .types import Array

Item = TypeVar("Item")

_CLEARED_ASIDE = range(10**6, 10**7)  # pixels; in more, blank parts are better never touched


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(
    job: Callable[[slice], Item], parts: Sequence[slice], threads: int
) -> Generator[Item, None, None]:
    """The results of `job` for each part, in order.

    This thread works from the first part on, and the others from the last.
    """
    if threads == 1 or len(parts) < 2 or not _may_start_threads():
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


def blank_picture(size: Sequence[int]) -> Callable[[], Array]:
    """Begin to clear a picture on another core, as that takes as long as a simple search.

    The function that is returned waits for it.
    """
    if math.prod(size) not in _CLEARED_ASIDE or not _may_start_threads():
        return partial(np.zeros, size[::-1], np.float32)
    image, pool = np.empty(size[::-1], np.float32), ThreadPoolExecutor(1)
    clearing = pool.submit(image.fill, 0)
    pool.shutdown(wait=False)
    return lambda: clearing.result() or image


def _may_start_threads() -> bool:
    """Python starts no pool once the main thread has ended."""
    return threading.main_thread().is_alive()
