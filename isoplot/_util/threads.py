"""The processor's other cores."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")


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
