"""The processor's other cores."""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(
    job: Callable[[slice], Item], parts: Sequence[slice], threads: int
) -> Generator[Item, None, None]:
    """The results of `job` for each part, in order.

    This thread works from the first part on, and the others from the last.
    """
    # Python starts no pool once the main thread has ended.
    if threads == 1 or len(parts) < 2 or not threading.main_thread().is_alive():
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
