"""Checks on the arguments that the public functions share."""

import math
import reprlib
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from .lazy import is_tracer
from .types import Array

MAX_SIDE = 32_768  # px
MAX_PIXELS = 2**29  # 2 GB of float32
LARGEST = 1e300  # a window's margins must not overflow
_FEWEST_FLOATS = 64  # across a window, or rounding would show as steps

Limits = tuple[float, float]
Check = Callable[[str, object], float]


def describe(value: object) -> str:
    """A short, printable account of what came, for an error message."""
    return f"{reprlib.repr(value)} ({type(value).__name__})"


def printable(text: str) -> str:
    """`text` on one line, with nothing left in it that a terminal would obey."""
    return "".join(" " if c.isspace() else c if c.isprintable() else "?" for c in text)


def number(name: str, value: Any) -> float:
    """`value` as a finite float."""
    if is_tracer(value):
        raise TypeError(f"{name} is a JAX tracer, but jit, vmap and grad don't pass through it")
    try:
        if isinstance(value, str | bytes | complex):
            raise TypeError
        result = float(value)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a real number, but got {describe(value)}") from None
    except OverflowError:
        result = math.inf
    if not math.isfinite(result):
        raise ValueError(f"{name} must be finite, but got {reprlib.repr(value)}")
    return result


def positive(name: str, value: object, *, most: float = math.inf) -> float:
    """`value` as a float above 0 and no greater than `most`."""
    result = number(name, value)
    if result <= 0:
        raise ValueError(f"{name} must be positive, but got {result:g}")
    if result > most:
        raise ValueError(f"{name} is limited to {most:g}, but got {result:g}; use a smaller one")
    return result


def integer(name: str, value: object, *, least: int = 1, most: float = math.inf) -> int:
    """`value` as an int from `least` to `most`."""
    result = number(name, value)
    if result % 1 or result < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, but got {result:g}")
    return int(positive(name, result, most=most))


def numbers(name: str, value: object, count: int, check: Check = number) -> tuple[float, ...]:
    """`value` as one float for each axis."""
    form = f"{count} numbers ({', '.join('xyz'[:count])})"
    return tuple(check(name, item) for item in _items(name, value, count, form))


def direction(name: str, value: object) -> tuple[float, ...]:
    """`value` as a vector in space that has a length."""
    result = numbers(name, value, 3)
    if not any(result):
        raise ValueError(f"{name} must be a direction, such as (0, 0, 1), but got {result}")
    return result


def rgb(color: Any) -> tuple[float, float, float]:
    """A matplotlib colour as red, green and blue, from 0 to 1."""
    is_triple = type(color) is tuple and len(color) == 3
    if is_triple and all(isinstance(x, float) and 0 <= x <= 1 for x in color):
        return float(color[0]), float(color[1]), float(color[2])  # matplotlib is slow to import
    from matplotlib.colors import to_rgb

    try:
        return to_rgb(color)
    except (TypeError, ValueError):
        raise ValueError(
            "color must be a matplotlib colour, such as 'tomato' or (1, 0.4, 0.3), "
            f"but got {describe(color)}"
        ) from None


def limits(name: str, value: object) -> Limits:
    """`value` as the two ends of an axis, which may run either way."""
    ends = _items(name, value, 2, "a pair (low, high), such as (-2, 2)")
    first, last = (number(name, end) for end in ends)
    if first == last:
        raise ValueError(f"{name} is empty: got ({first:g}, {last:g}); give two different ends")
    if abs(last - first) < _FEWEST_FLOATS * math.ulp(max(abs(first), abs(last))):
        raise ValueError(
            f"{name} is too narrow for double precision: got ({first!r}, {last!r}); "
            "widen it, or shift the coordinates so that the window lies near 0"
        )
    if max(abs(first), abs(last)) > LARGEST:
        raise ValueError(f"{name} is limited to ±{LARGEST:g}, but got {value!r}; rescale the axis")
    return first, last


def optional_limits(*spans: object) -> list[Limits | None]:
    """xlim, ylim and maybe zlim, each of which may be None."""
    named = zip(("xlim", "ylim", "zlim"), spans, strict=False)
    return [None if span is None else limits(name, span) for name, span in named]


def picture_size(value: object, name: str = "size") -> tuple[int, int]:
    """`value` as (width, height) in whole pixels."""
    sides = _items(name, value, 2, "a pair (width, height) in pixels, such as (800, 600)")
    width, height = (number(name, side) for side in sides)
    if min(width, height) < 1 or width % 1 or height % 1:
        raise ValueError(f"{name} must be two positive whole numbers of pixels, but got {value!r}")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise ValueError(
            f"{name} is limited to {MAX_SIDE:,} px a side and {MAX_PIXELS:,} px in all, but got "
            f"{width:,.0f} x {height:,.0f}; render the picture in tiles"
        )
    return int(width), int(height)


def sizes(name: str, value: Any, count: int, check: Check = positive) -> Array:
    """`value` as one float for each axis, where a single number serves for all."""
    return np.array(numbers(name, value if np.iterable(value) else [value] * count, count, check))


def not_negative(name: str, value: object) -> float:
    if (result := number(name, value)) < 0:
        raise ValueError(f"{name} must be 0 or more, but got {result:g}")
    return result


def unit_vector(name: str, value: object) -> Array:
    """A direction in space, given as three numbers or as the name of an axis."""
    if isinstance(value, str):
        return np.eye(3)[axis_index(name, value, 3)]
    vector = np.array(direction(name, value))
    vector /= np.abs(vector).max()
    return vector / np.linalg.norm(vector)


def axis_index(name: str, value: object, count: int) -> int:
    names = list("xyz"[:count])
    if not isinstance(value, str) or value not in names:
        raise ValueError(f"{name} must be one of {names}, but got {describe(value)}")
    return names.index(value)


def box_of(name: str, value: Any, count: int) -> Array:
    if not np.iterable(value) or len(value := list(value)) != count:
        raise ValueError(f"{name} must be {count} pairs (low, high), but got {describe(value)}")
    return np.sort([limits(name, ends) for ends in value])


def _items(name: str, value: Any, count: int, form: str) -> list[Any]:
    kind: type[Exception] = TypeError
    if not isinstance(value, str | bytes | set | dict):
        with suppress(TypeError):
            items, kind = list(islice(value, count + 1)), ValueError
            if len(items) == count:
                return items
    raise kind(f"{name} must be {form}, but got {describe(value)}")


def tracer_error() -> TypeError:
    return TypeError(
        "a JAX tracer has reached a search, which JAX can't follow; jit, vmap and grad pass "
        "through a Field's methods, a shape's value, sample, and render or distance with "
        "refine=False, if f isn't a black box"
    )
