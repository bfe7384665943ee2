"""Where a batch keeps its results: rows by lanes of floats, intervals, or duals of either."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._graph.intervals.core import Interval
from .._util.types import Array, Indices
from .arithmetic import Dual

Select = Callable[[Array, Any], Array]


def rows_of(array: Array, rows: Indices) -> Array:
    return array.take(rows, -2)


class _FloatRegisters:
    nought = 0.0

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._array = np.empty(shape)

    def get(self, index: Any, select: Select = rows_of) -> Array:
        return select(self._array, index)

    def __setitem__(self, rows: slice, values: Array) -> None:
        self._array[..., rows, :] = values


class _IntervalRegisters:
    """One call fetches both ends. A flag stays a scalar while it is the usual one."""

    nought = Interval(np.float64(0), np.float64(0))

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._ends = self._lo, self._hi = np.empty((2, *shape))
        self._continuous: Array = np.True_
        self._empty: Array = np.False_

    def get(self, index: Any, select: Select = rows_of) -> Interval:
        ends, continuous, empty = select(self._ends, index), self._continuous, self._empty
        return Interval(
            ends[0],
            ends[1],
            continuous if continuous is np.True_ else select(continuous, index),
            empty if empty is np.False_ else select(empty, index),
        )

    def __setitem__(self, rows: slice, bounds: Interval) -> None:
        place = ..., rows, slice(None)
        self._lo[place], self._hi[place], continuous, empty = bounds
        if continuous is not np.True_:
            self._continuous = (
                self._continuous if self._continuous.ndim else np.ones(self._lo.shape, bool)
            )
            self._continuous[place] = continuous
        if empty is not np.False_:
            self._empty = self._empty if self._empty.ndim else np.zeros(self._lo.shape, bool)
            self._empty[place] = empty


class _DualRegisters:
    def __init__(self, like: Dual, shape: tuple[int, ...]) -> None:
        kind = _IntervalRegisters if isinstance(like.value, Interval) else _FloatRegisters
        count = len(like.change.lo if kind is _IntervalRegisters else like.change)
        self._value: Any = kind(shape)
        self._change: Any = kind((count, *shape))

    def get(self, index: Any, select: Select = rows_of) -> Dual:
        return Dual(self._value.get(index, select), self._change.get(index, select))

    def __setitem__(self, rows: slice, element: Any) -> None:
        dual = element if type(element) is Dual else (element, self._change.nought)
        self._value[rows], self._change[rows] = dual


def registers_for(like: Any, shape: tuple[int, ...]) -> Any:
    """Room for (rows, lanes) of elements. They are set by slices of rows, and `get` takes any."""
    if type(like) is Dual:
        return _DualRegisters(like, shape)
    return _IntervalRegisters(shape) if isinstance(like, Interval) else _FloatRegisters(shape)


def entries_of(array: Array, entries: Indices | None) -> Array:
    """By their flat places in (rows, lanes); or all of them."""
    flat = array.reshape(*array.shape[:-2], -1)
    return flat if entries is None else flat.take(entries, -1)


def taken(element: Any, index: Indices, take: Select = np.take) -> Any:
    """Some items of an input. A dual's change is the same for all, and has no items."""
    if type(element) is Dual:
        return Dual(taken(element.value, index, take), element.change)
    if isinstance(element, Interval):
        return Interval(take(element.lo, index), take(element.hi, index))
    return take(element, index)
