"""Checks on the arguments that the public functions share."""

import math
import reprlib
from typing import Any

MAX_SIDE = 32_768
MAX_PIXELS = 2**29
LARGEST = 1e300  # a window's margins must not overflow
_FEWEST_FLOATS = 64  # across a window

Limits = tuple[float, float]


def describe(value: object) -> str:
    """A short, printable account of what came, for an error message."""
    return f"{reprlib.repr(value)} ({type(value).__name__})"


def number(name: str, value: Any) -> float:
    """`value` as a finite float."""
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


def positive(name: str, value: Any, *, most: float = math.inf) -> float:
    """`value` as a float above 0 and no greater than `most`."""
    result = number(name, value)
    if result <= 0:
        raise ValueError(f"{name} must be positive, but got {result:g}")
    if result > most:
        raise ValueError(f"{name} is limited to {most:g}, but got {result:g}; use a smaller one")
    return result


def limits(name: str, value: Any) -> Limits:
    """`value` as the two ends of an axis, which may run either way."""
    first, last = (number(name, end) for end in _pair(name, value, "(low, high), such as (-2, 2)"))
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


def picture_size(value: Any, name: str = "size") -> tuple[int, int]:
    """`value` as (width, height) in whole pixels."""
    sides = _pair(name, value, "(width, height) in pixels, such as (800, 600)")
    width, height = (number(name, side) for side in sides)
    if min(width, height) < 1 or width % 1 or height % 1:
        raise ValueError(f"{name} must be two positive whole numbers of pixels, but got {value!r}")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise ValueError(
            f"{name} is limited to {MAX_SIDE:,} px a side and {MAX_PIXELS:,} px in all, but got "
            f"{width:,.0f} x {height:,.0f}; render the picture in tiles"
        )
    return int(width), int(height)


def _pair(name: str, value: Any, form: str) -> tuple[Any, Any]:
    try:
        if isinstance(value, str | bytes | set | dict):
            raise TypeError
        first, second = value
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{name} must be a pair {form}, but got {describe(value)}") from None
    return first, second
