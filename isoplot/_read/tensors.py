"""Small arrays of scalars, held as NumPy arrays of objects. Both tracers compute with these."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, reduce
from itertools import accumulate
from typing import Any

import numpy as np

from .._graph.complexes import Scalar, call_scalar, scalar
from .._graph.functions import Untraceable
from .._util.types import AnyFunction, Array

Tensor = Any  # an array of objects, each a `Scalar`
Axes = int | Sequence[int] | None
Binary = Callable[[Scalar, Scalar], Scalar]

MAX_STEPS = 250_000  # of one trace, which bounds its time and memory

_steps_left: ContextVar[list[int] | None] = ContextVar("steps_left", default=None)


@contextmanager
def limited_trace() -> Iterator[None]:
    """Give up on a function so long, or so wide, that it runs better as it was written."""
    token = _steps_left.set([MAX_STEPS])
    try:
        yield
    finally:
        _steps_left.reset(token)


def spend(steps: int) -> None:
    left = _steps_left.get() or [MAX_STEPS]
    left[0] -= steps
    if left[0] < 0:
        raise Untraceable(f"the function takes more than {MAX_STEPS} steps")


def each(f: AnyFunction, *tensors: Tensor) -> Tensor:
    arrays = [np.asarray(tensor, dtype=object) for tensor in tensors]
    if not any(array.ndim for array in arrays):
        spend(1)
        result = np.empty((), dtype=object)
        result[()] = f(*(array[()] for array in arrays))
        return result
    spend(np.broadcast(*arrays).size)
    return np.frompyfunc(f, len(arrays), 1)(*arrays)


def constants(array: Array) -> Tensor:
    array = np.asarray(array)
    if array.size > MAX_STEPS:
        spend(array.size)
    return each(scalar, array)


def elementwise(name: str, *tensors: Tensor) -> Tensor:
    return each(partial(call_scalar, name), *tensors)


def fold(f: Binary, tensor: Tensor, axis: Axes = None, initial: Scalar | None = None) -> Tensor:
    """Reduce along some axes, or all, from left to right."""
    axes = range(tensor.ndim) if axis is None or not tensor.ndim else np.ravel(axis).tolist()
    moved = np.moveaxis(tensor, axes, range(-len(axes), 0))
    result = np.empty(moved.shape[: tensor.ndim - len(axes)], dtype=object)
    lanes = moved.reshape(result.size, math.prod(moved.shape[result.ndim :]))
    spend(tensor.size)
    for place, lane in enumerate(lanes):
        result.flat[place] = reduce(f, lane) if initial is None else reduce(f, lane, initial)
    return result


def running(f: Binary, tensor: Tensor, axis: int) -> Tensor:
    """What `fold` gives for each beginning of an axis."""
    spend(tensor.size)
    result = np.moveaxis(tensor, axis, -1).copy()
    for index in np.ndindex(result.shape[:-1]):
        result[index] = list(accumulate(result[index], f))
    return np.moveaxis(result, -1, axis)
