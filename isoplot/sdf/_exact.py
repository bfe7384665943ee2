"""An exact distance function as one operation.

A formula may reach a smooth result through steps that leap, as when it counts crossings to find a
sign. Its bounds step by step are then useless, but a distance changes no faster than its point
moves.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .._graph.intervals.core import Interval, without_nan
from .._graph.node import Node
from .._graph.operations import Operation
from .._program.program import program
from .._types import Array


@lru_cache(maxsize=64)
def distance_operation(body: Node, arity: int) -> Operation:
    """`body` is the distance, as a formula in the first `arity` coordinates."""
    steps = program(body)

    def numpy(*point: Array) -> Array:
        return steps.evaluate(dict(enumerate(point)))[0]

    def jax(*point: Array) -> Array:
        return steps.emit(dict(enumerate(point)))[0]

    def bounds(*box: Interval) -> Interval:
        value, reach = numpy(*((a.lo + a.hi) / 2 for a in box)), _half_diagonal(box)
        return without_nan(Interval(value - reach, value + reach))

    return Operation("distance", arity, numpy, jax, bounds, total=True, body=body)


def _half_diagonal(box: Sequence[Interval]) -> Array:
    return np.sqrt(sum((a.hi - a.lo) ** 2 for a in box)) / 2
