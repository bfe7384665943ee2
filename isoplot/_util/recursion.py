"""Recursion with no limit of depth: a generator yields each call, and is sent its result."""

from collections.abc import Generator
from types import GeneratorType
from typing import Any

Call = Generator[Any, Any, Any]


def result_of(value: Any) -> Any:
    """What a `Call` comes to. Anything but a generator is a result already."""
    waiting: list[Call] = []
    while waiting or isinstance(value, GeneratorType):
        if isinstance(value, GeneratorType):
            waiting.append(value)
            value = None
        try:
            value = waiting[-1].send(value)
        except StopIteration as finished:
            waiting.pop()
            value = finished.value
    return value
