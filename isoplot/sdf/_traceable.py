"""Checks on a shape's sizes. A JAX tracer passes as a symbol, so that it can be differentiated."""

from typing import Any

import numpy as np

from .._read.numpy.symbol import Symbol, symbol_of
from .._util import arguments
from .._util.arguments import Check
from .._util.lazy import is_tracer
from .._util.types import Array


def _or_traced(check: Check) -> Any:
    def checked(name: str, x: Any) -> Any:
        x = symbol_of(1.0 * x) if is_tracer(x) else x
        return x if isinstance(x, Symbol) else check(name, x)

    return checked


number, positive = _or_traced(arguments.number), _or_traced(arguments.positive)
not_negative = _or_traced(arguments.not_negative)


def vector(name: str, value: object, count: int) -> Array:
    return np.array(arguments.numbers(name, value, count, number))


def sizes(name: str, value: object, count: int) -> Array:
    return arguments.sizes(name, value, count, positive)


def is_traced(*values: Any) -> bool:
    return any(np.asarray(value).dtype == object for value in values)
