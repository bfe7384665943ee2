"""Arithmetics that carry a small change beside each value: a slope, or a rounding error."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._graph.operations import OPERATIONS, Operation
from .._program.arithmetic import Arithmetic, Values
from .._program.program import Program
from .._util.types import Array
from .autodiff import RESULT, tangent

_LINEAR = ("add", "subtract", "negative")
_NAMES = [(("argument", k), ("change", k)) for k in range(16)]
_SPLITTER = 2.0**27 + 1


class Dual(NamedTuple):
    value: Any
    change: Any


class Duals(Arithmetic):
    """Forward-mode autodiff in another arithmetic. What doesn't vary stays a plain value.

    A change may hold several directions along a leading axis, so one pass gives a whole gradient.
    """

    def __init__(self, base: Arithmetic) -> None:
        self.base, self.effort = base, 4 * base.effort
        self.constant = base.constant  # type: ignore[method-assign]

    def apply(self, operation: Operation, args: list[Any]) -> Any:
        varying = tuple([type(arg) is Dual for arg in args])
        values = [arg.value if varies else arg for arg, varies in zip(args, varying, strict=True)]
        value = self.base.apply(operation, values)
        if operation.logical or not any(varying):
            return value
        if operation.name in _LINEAR:
            changes = [arg.change for arg in args if type(arg) is Dual]
            if all(varying):
                return Dual(value, self.base.apply(operation, changes))
            if varying[0] or operation.name == "add":
                return Dual(value, changes[0])
            return Dual(value, self.base.apply(OPERATIONS["negative"], changes))
        inputs: dict[Any, Any] = {RESULT: value}
        for (argument, change), arg, plain in zip(_NAMES, args, values, strict=False):
            inputs[argument] = plain
            if type(arg) is Dual:
                inputs[change] = arg.change
        return Dual(value, _tangent_program(operation, varying).run(self.base, inputs)[0])

    def _errors(self) -> Any:
        return self.base._errors()


class Compensated(Duals):
    """Floats with their rounding errors, which makes sums and products about twice as precise.

    The exact error of a sum is by Knuth's formula, and that of a product by Dekker's.
    """

    def __init__(self, shake: bool = False) -> None:
        """With `shake`, each other function errs as rounding might, to show what that does."""
        super().__init__(Values())
        self.effort, self._shake, self._count = 20.0, shake, 0

    def apply(self, operation: Operation, args: list[Any]) -> Any:
        if operation.name == "whole_power":
            return self._raised(args[0], int(operation.order))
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

    def _raised(self, base: Any, n: int) -> Any:
        if n == 1:
            return base
        half = self._raised(base, n // 2)
        square = self.apply(OPERATIONS["multiply"], [half, half])
        return self.apply(OPERATIONS["multiply"], [square, base]) if n % 2 else square


def partials(steps: Program, base: Arithmetic, point: Sequence[Any], constants: Any = None) -> Any:
    """A program's value and each partial derivative, in an arithmetic with no spare axis."""
    one, slopes = base.constant(np.float64(1)), []
    for axis, x in enumerate(point):
        (result,) = steps.run(
            Duals(base), {**dict(enumerate(point)), axis: Dual(x, one)}, constants
        )
        value, slope = result if type(result) is Dual else (result, base.constant(np.float64(0)))
        slopes.append(slope)
    return value, slopes


@lru_cache(maxsize=1024)
def _tangent_program(operation: Operation, varying: tuple[bool, ...]) -> Program:
    return Program([tangent(operation, varying)])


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
