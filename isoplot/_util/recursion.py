"""Recursion with no limit of depth: a generator yields each call, and is sent its result."""

from collections.abc import Generator
from typing import Any

Call = Generator[Any, Any, Any]


def result_of(call: Any) -> Any:
    """What is no generator is a result already."""
    waiting, result = ([call], None) if isinstance(call, Generator) else ([], call)
    while waiting:
        try:
            needed = waiting[-1].send(result)
        except StopIteration as finished:
            waiting.pop()
            result = finished.value
        else:
            is_call = isinstance(needed, Generator)
            waiting += [needed] * is_call
            result = None if is_call else needed
    return result
