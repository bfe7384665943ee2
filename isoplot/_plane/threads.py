"""A second thread for large jobs. NumPy lets go of the interpreter while it loops."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import numpy as np

THREADS = 2  # more would mostly wait for the interpreter

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_threads(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """The results, in order. Only a few are held at a time."""
    quietly = np.errstate(all="ignore")(work)
    waiting = iter(jobs)
    with ThreadPoolExecutor(THREADS) as pool:
        started = [pool.submit(quietly, job) for job in islice(waiting, 2 * THREADS)]
        while started:
            yield started.pop(0).result()
            started += [pool.submit(quietly, job) for job in islice(waiting, 1)]
