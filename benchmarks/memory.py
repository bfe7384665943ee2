"""Run a job in a process of its own, so that its first call and its peak memory can be measured."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any


def run_apart(job: Callable[..., Any], *arguments: Any) -> tuple[Any, str, str]:
    """The job's result, and table cells for its time and the process's peak memory."""
    # A process that is spawned would inherit this one's peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_measured, job, *arguments).result()


def _measured(job: Callable[..., Any], *arguments: Any) -> tuple[Any, str, str]:
    start = time.perf_counter()
    result = job(*arguments)
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return result, f"{seconds:.2f} s", f"{peak / 1e6:,.0f} MB"
