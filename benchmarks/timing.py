"""Time two jobs turn about, so that a busy moment slows both."""

import time
from collections.abc import Callable
from statistics import median

Job = Callable[[int], object]  # takes the number of its turn


def race(peer: Job, ours: Job, turns: int = 7) -> str:
    """A table cell: our median time, and the peer's time over it."""
    peer(-1), ours(-1)
    times = [(seconds(peer, turn), seconds(ours, turn)) for turn in range(turns)]
    ours_alone, ratio = median(b for _, b in times), median(a / b for a, b in times)
    return f"{ours_alone * 1e3:,.0f} ms, {ratio:.{2 if ratio < 1 else 1}f}×"


def seconds(job: Job, turn: int) -> float:
    start = time.perf_counter()
    job(turn)
    return time.perf_counter() - start


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
