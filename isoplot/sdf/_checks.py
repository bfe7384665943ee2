"""Checks on the arguments of shapes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._arguments import describe, limits, number, positive
from ._parts import Array

Check = Callable[[str, Any], float]


def numbers(name: str, value: Any, count: int, check: Check = number) -> Array:
    """`value` as one number for each axis."""
    if isinstance(value, str | bytes | set | dict) or not np.iterable(value):
        raise TypeError(f"{name} must be {count} numbers, one an axis, but got {describe(value)}")
    items = [check(name, item) for item in value]
    if len(items) != count:
        raise ValueError(f"{name} must be {count} numbers, one an axis, but got {describe(value)}")
    return np.array(items)


def sizes(name: str, value: Any, count: int, check: Check = positive) -> Array:
    """Like `numbers`, but one number serves for all axes."""
    return numbers(name, value if np.iterable(value) else [value] * count, count, check)


def not_negative(name: str, value: Any) -> float:
    if (result := number(name, value)) < 0:
        raise ValueError(f"{name} must be 0 or more, but got {result:g}")
    return result


def whole(name: str, value: Any, least: int = 1) -> int:
    result = number(name, value)
    if result % 1 or result < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, but got {result:g}")
    return int(result)


def unit_vector(name: str, value: Any) -> Array:
    """A direction in space, given as three numbers or as the name of an axis."""
    if isinstance(value, str):
        return np.eye(3)[axis_index(name, value, 3)]
    vector = numbers(name, value, 3)
    if not vector.any():
        raise ValueError(f"{name} must be a direction, such as (0, 0, 1), but got {value!r}")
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


def rgb(color: Any) -> Array:
    from matplotlib.colors import to_rgb

    try:
        return np.array(to_rgb(color))
    except (TypeError, ValueError):
        raise ValueError(
            "color must be a matplotlib colour, such as 'tomato' or (1, 0.4, 0.3), "
            f"but got {describe(color)}"
        ) from None
