"""Checks on the arguments of shapes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._util.arguments import describe, direction, limits, number, numbers, positive
from .._util.types import Array

Check = Callable[[str, Any], float]


def sizes(name: str, value: Any, count: int, check: Check = positive) -> Array:
    """Like `numbers`, but one number serves for all axes."""
    return np.array(numbers(name, value if np.iterable(value) else [value] * count, count, check))


def not_negative(name: str, value: Any) -> float:
    if (result := number(name, value)) < 0:
        raise ValueError(f"{name} must be 0 or more, but got {result:g}")
    return result


def unit_vector(name: str, value: Any) -> Array:
    """A direction in space, given as three numbers or as the name of an axis."""
    if isinstance(value, str):
        return np.eye(3)[axis_index(name, value, 3)]
    vector = np.array(direction(name, value))
    vector /= np.abs(vector).max()
    return vector / np.linalg.norm(vector)


def axis_index(name: str, value: Any, count: int) -> int:
    names = list("xyz"[:count])
    if not isinstance(value, str) or value not in names:
        raise ValueError(f"{name} must be one of {names}, but got {describe(value)}")
    return names.index(value)


def box_of(name: str, value: Any, count: int) -> Array:
    if not np.iterable(value) or len(value := list(value)) != count:
        raise ValueError(f"{name} must be {count} pairs (low, high), but got {describe(value)}")
    return np.sort([limits(name, ends) for ends in value])
