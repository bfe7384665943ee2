"""Where a batch keeps its results: rows by lanes of floats, intervals, or duals of either."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._graph.intervals.core import Interval
from .._types import Array, Indices
from .duals import Dual

_USUAL_FLAGS = np.True_, np.False_
_STILL = Interval(np.float64(0), np.float64(0))


class Registers:
    """All the floats of an element lie along one leading axis, so that one call fetches them."""

    def __init__(self, like: Any, shape: tuple[int, ...]) -> None:
        self._is_dual = type(like) is Dual
        self._is_bound = isinstance(like.value if self._is_dual else like, Interval)
        self._is_plain = not (self._is_dual or self._is_bound)
        ends = 1 + self._is_bound
        self._places: list[int | slice] = list(range(ends))
        count = 0
        if self._is_dual:
            count = len(like.change.lo if self._is_bound else like.change)
            self._places += [slice(ends + k * count, ends + (k + 1) * count) for k in range(ends)]
        self._floats = np.empty((ends * (1 + count), *shape))
        # A flag stays a scalar while it is the usual one.
        self._flags: list[Array] = [*_USUAL_FLAGS * (1 + self._is_dual)] if self._is_bound else []
        self._flag_shapes = [shape, shape, (count, *shape), (count, *shape)]

    def whole(self) -> Any:
        return self._element(lambda array, _: array, None)

    def rows(self, index: Indices) -> Any:
        return rows_of(self._floats[0], index) if self._is_plain else self._element(rows_of, index)

    def __setitem__(self, rows: slice, element: Any) -> None:
        if self._is_plain:
            self._floats[0, rows] = element
            return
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
        return self._element(lambda x, index: x.reshape(*x.shape[:-2], -1).take(index, -1), index)

    def _spread_flag(self, k: int) -> Array:
        if not self._flags[k].ndim:
            self._flags[k] = np.full(self._flag_shapes[k], _USUAL_FLAGS[k % 2])
        return self._flags[k]

    def _element(self, select: Callable[[Array, Any], Array], index: Any) -> Any:
        floats, places = select(self._floats, index), self._places
        if not self._is_bound:
            return Dual(floats[0], floats[places[1]]) if self._is_dual else floats[0]
        flags = [select(flag, index) if flag.ndim else flag for flag in self._flags]
        value = Interval(floats[0], floats[1], flags[0], flags[1])
        if not self._is_dual:
            return value
        return Dual(value, Interval(floats[places[2]], floats[places[3]], flags[2], flags[3]))


def rows_of(array: Array, rows: Indices) -> Array:
    return array.take(rows, -2)


def taken(element: Any, index: Indices, take: Callable[..., Array] = np.take) -> Any:
    """Some items of an input. A dual's change is the same for all, and has no items."""
    if type(element) is Dual:
        return Dual(taken(element.value, index, take), element.change)
    if isinstance(element, Interval):
        return Interval(take(element.lo, index), take(element.hi, index))
    return take(element, index)
