"""Where a batch keeps its results: rows by lanes of floats, intervals, or duals of either."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._graph.intervals.core import Interval
from .._types import Array, Indices
from .duals import Dual

_FEW_LANES = 12  # with fewer, NumPy's inner loop had better run along the rows
_USUAL_FLAGS = np.True_, np.False_
_STILL = Interval(np.float64(0), np.float64(0))


class Registers:
    """All the floats of an element lie along one leading axis, so that one call fetches them."""

    def __init__(self, like: Any, shape: tuple[int, ...]) -> None:
        self._is_dual = type(like) is Dual
        self._is_bound = isinstance(like.value if self._is_dual else like, Interval)
        ends = 1 + self._is_bound
        self._places: list[int | slice] = list(range(ends))
        count = 0
        if self._is_dual:
            count = len(like.change.lo if self._is_bound else like.change)
            self._places += [slice(ends + k * count, ends + (k + 1) * count) for k in range(ends)]
        self._floats = _empty((ends * (1 + count), *shape), float)
        # A flag stays a scalar while it is the usual one.
        self._flags: list[Array] = [*_USUAL_FLAGS * (1 + self._is_dual)] if self._is_bound else []
        self._flag_shapes = [shape, shape, (count, *shape), (count, *shape)]

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, slice):
            return self._element(lambda array: array[..., rows, :])
        return self._element(lambda array: rows_of(array, rows))

    def __setitem__(self, rows: slice, element: Any) -> None:
        parts = [element]
        if self._is_dual:
            parts = (
                [*element] if type(element) is Dual else [element, _STILL if self._is_bound else 0]
            )
        if self._is_bound:
            for k, flag in enumerate([flag for part in parts for flag in part[2:]]):
                if flag is not self._flags[k]:
                    self._spread_flag(k)[..., rows, :] = flag
            parts = [end for part in parts for end in part[:2]]
        for place, part in zip(self._places, parts, strict=True):
            self._floats[place, rows] = part

    def flat(self, index: Indices) -> Any:
        """The elements at flat places in (rows, lanes)."""
        return self._element(lambda array: array.reshape(*array.shape[:-2], -1).take(index, -1))

    def _spread_flag(self, k: int) -> Array:
        if not self._flags[k].ndim:
            self._flags[k] = _empty(self._flag_shapes[k], bool)
            self._flags[k].fill(_USUAL_FLAGS[k % 2])
        return self._flags[k]

    def _element(self, select: Callable[[Array], Array]) -> Any:
        floats = select(self._floats)
        parts = [floats[place] for place in self._places]
        if self._is_bound:
            flags = [select(flag) if flag.ndim else flag for flag in self._flags]
            parts = [
                Interval(*parts[k : k + 2], *flags[k : k + 2]) for k in range(0, len(parts), 2)
            ]
        return Dual(*parts) if self._is_dual else parts[0]


def rows_of(array: Array, rows: Indices) -> Array:
    if array.shape[-1] >= _FEW_LANES:
        return array.take(rows, -2)
    return array.swapaxes(-1, -2).take(rows, -1).swapaxes(-1, -2)


def taken(element: Any, index: Indices, take: Callable[..., Array] = np.take) -> Any:
    """Some items of an input. A dual's change is the same for all, and has no items."""
    if type(element) is Dual:
        return Dual(taken(element.value, index, take), element.change)
    if isinstance(element, Interval):
        return Interval(take(element.lo, index), take(element.hi, index))
    return take(element, index)


def _empty(shape: tuple[int, ...], dtype: type) -> Array:
    *leading, rows, lanes = shape
    if lanes >= _FEW_LANES:
        return np.empty(shape, dtype)
    return np.empty((*leading, lanes, rows), dtype).swapaxes(-1, -2)
