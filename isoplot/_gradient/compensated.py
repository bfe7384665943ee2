"""Values in about twice the precision, from floats that carry their rounding errors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._graph.intervals.arithmetic import raised
from .._graph.operations import OPERATIONS, Operation
from .._program.arithmetic import Dual, Values
from .._util.types import Array
from .autodiff import Duals

_SPLITTER = 2.0**27 + 1  # parts a float into two halves, whose products are exact


class Compensated(Duals):
    """Floats with their rounding errors, which makes sums and products about twice as precise.

    The exact error of a sum is by Knuth's formula, and that of a product by Dekker's.
    """

    def __init__(self, shake: bool = False) -> None:
        """With `shake`, other functions and constants err as rounding might, to show the effect."""
        super().__init__(Values())
        self.effort, self._shake, self._count = 20.0, shake, 0

    def apply(self, operation: Operation, args: list[Any]) -> Any:
        if operation.name == "whole_power":
            times = OPERATIONS["multiply"]
            return raised(args[0], int(operation.order), lambda *ab: self.apply(times, [*ab]))
        args = list(map(_shaken_constant, args)) if self._shake else args
        result = super().apply(operation, args)
        if operation.name not in _ERRORS and (operation.exact or not self._shake):
            return result
        value, carried = result if type(result) is Dual else (result, 0.0)
        values = (arg.value if type(arg) is Dual else arg for arg in args)
        error = carried + _ERRORS.get(operation.name, self._shaken)(value, *values)
        error = np.where(np.isfinite(error), error, 0.0)
        better = value + error
        return Dual(better, error - (better - value))

    def _shaken(self, value: Array, *_: Array) -> Array:
        self._count += 1
        return value * (1e-16 * (1 + self._count * 0.618 % 1) * (-1) ** self._count)


def _shaken_constant(value: Any) -> Any:
    """A constant with an error, unless its few digits show it to be exact, as 3 and 0.25 are."""
    is_rounded = type(value) is np.float64 and np.frexp(value)[0] * 2**32 % 1 > 0
    return (
        Dual(value, value * 2e-16 * (1 + np.frexp(value)[0] * 2**32 % 1)) if is_rounded else value
    )


def _sum_error(total: Array, a: Array, b: Array) -> Array:
    from_b = total - a
    return (a - (total - from_b)) + (b - from_b)


def _product_error(product: Array, a: Array, b: Array) -> Array:
    a_high, b_high = (x * _SPLITTER - (x * _SPLITTER - x) for x in (a, b))
    a_low, b_low = a - a_high, b - b_high
    return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


_ERRORS: dict[str, Callable[..., Array]] = {
    "add": _sum_error,
    "subtract": lambda difference, a, b: _sum_error(difference, a, -b),
    "multiply": _product_error,
    "divide": lambda ratio, a, b: (a - ratio * b - _product_error(ratio * b, ratio, b)) / b,
}
