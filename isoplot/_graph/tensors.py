"""Small arrays of scalars, held as NumPy arrays of objects. Both tracers compute with these."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, reduce
from typing import Any

import numpy as np

from .complexes import call_scalar, scalar
from .functions import Untraceable

Tensor = Any
Axes = int | Sequence[int] | None

MAX_STEPS = 30_000

_steps_left: ContextVar[list[int]] = ContextVar("steps_left")


@contextmanager
def limited_trace() -> Iterator[None]:
    """Give up on a function so long, or so wide, that it runs better as it was written."""
    token = _steps_left.set([MAX_STEPS])
    try:
        yield
    finally:
        _steps_left.reset(token)


def each(f: Callable[..., Any], *tensors: Tensor) -> Tensor:
    arrays = [np.asarray(tensor, dtype=object) for tensor in tensors]
    left = _steps_left.get([MAX_STEPS])
    left[0] -= np.broadcast(*arrays).size
    if left[0] < 0:
        raise Untraceable(f"the function takes more than {MAX_STEPS} steps")
    return np.asarray(np.frompyfunc(f, len(arrays), 1)(*arrays), dtype=object)


def constants(array: Any) -> Tensor:
    return each(scalar, np.asarray(array))


def elementwise(name: str, *tensors: Tensor) -> Tensor:
    return each(partial(call_scalar, name), *tensors)


def fold(name: str, tensor: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Reduce along some axes, or all, with the function `name` of two arguments."""
    listed = range(tensor.ndim) if axis is None else np.atleast_1d(axis)
    axes = tuple(int(a) for a in listed)
    moved = np.moveaxis(tensor, axes, range(len(axes)))
    rows = moved.reshape(-1, *moved.shape[len(axes) :])
    result = np.asarray(reduce(partial(elementwise, name), rows), dtype=object)
    return np.expand_dims(result, axes) if keepdims else result


def contract(a: Tensor, b: Tensor, a_axes: Sequence[int], b_axes: Sequence[int]) -> Tensor:
    """np.tensordot."""
    count = len(a_axes)
    a, b = np.moveaxis(a, a_axes, range(count)), np.moveaxis(b, b_axes, range(count))
    left = np.expand_dims(a, tuple(range(a.ndim, a.ndim + b.ndim - count)))
    right = np.expand_dims(b, tuple(range(count, a.ndim)))
    return fold("add", elementwise("multiply", left, right), range(count))
