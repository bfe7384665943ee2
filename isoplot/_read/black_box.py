"""Calling a function that can't be traced, so that it means what it returns for one point."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._arguments import describe
from .._graph.jax_scope import user_scope
from .._types import Array

_CHECKED_POINTS = 5
_SMALLEST_TRIAL = 8  # a shorter batch could have the right shape by accident


class ResultError(TypeError, ValueError):
    """f returned something other than one real number for each point."""


def complex_result() -> ResultError:
    return ResultError(
        "f must return real numbers, but it returned complex ones; "
        "plot abs(f), or its real or imaginary part"
    )


def wrong_shape(shape: tuple[int, ...]) -> ResultError:
    return ResultError(
        f"f must return one number for each point, but for one point it returned shape {shape}; "
        "plot each component by itself"
    )


def is_undefined(error: Exception) -> bool:
    """Whether an exception only says that the function has no value at the point."""
    if isinstance(error, ValueError):
        words = str(error)  # Python 3.14 rewords "math domain error" for each function
        return words == "math domain error" or words.startswith("expected a ") and ", got" in words
    return isinstance(error, ZeroDivisionError | OverflowError)


def at_point(f: Callable[..., Any], point: Sequence[Any]) -> Array:
    """f at one point as a 0-d array, which is NaN where f is undefined."""
    try:
        result = _real_array(f(*point))
    except Exception as error:
        if not is_undefined(error):
            raise
        return np.array(np.nan)
    if result.size != 1:
        raise wrong_shape(result.shape)
    return result.reshape(())


def _real_array(result: Any) -> Array:
    array = np.asanyarray(result)
    if array.dtype.kind == "c":
        raise complex_result()
    if array.dtype.kind not in "biuf" and not all(hasattr(v, "__float__") for v in array.flat):
        raise ResultError(f"f must return a number or a condition, but got {describe(result)}")
    if isinstance(array, np.ma.MaskedArray):
        return (
            np.ma.filled(array, False) if array.dtype == bool else np.ma.filled(1.0 * array, np.nan)
        )
    return np.asarray(array, float if array.dtype == object else None)


class BlackBox:
    """Calls f on whole arrays where that agrees with single points, and point by point if not."""

    def __init__(self, f: Callable[..., Any]) -> None:
        self._f = f
        self._takes_arrays: bool | None = None
        self.gives_truth = False
        self.precision = float(np.finfo(float).eps)

    def __call__(self, *coordinates: Array) -> Array:
        arrays = np.broadcast_arrays(*coordinates)
        points = np.array([array.ravel() for array in arrays], dtype=float)
        finite = np.isfinite(points).all(axis=0)
        result = np.full(len(finite), np.nan)
        if finite.any():
            with user_scope(), np.errstate(all="ignore"):
                result[finite] = self._values(points if finite.all() else points[:, finite])
        return result.reshape(arrays[0].shape)

    def _values(self, points: Array) -> Array:
        if self._takes_arrays is None:
            values = self._trial(points)
        elif self._takes_arrays:
            values = self._batch_or_loop(points)
        else:
            values = self._loop(points)
        self.gives_truth |= values.dtype == bool
        if values.dtype.kind == "f":
            self.precision = max(self.precision, float(np.finfo(values.dtype).eps))
        return values

    def _trial(self, points: Array) -> Array:
        count = points.shape[1]
        spread = np.linspace(0, count - 1, _CHECKED_POINTS + 2).astype(int)[1:-1]
        try:
            values = self._batch(points)
        except Exception as error:
            values = self._loop_instead(points, error)
            self._takes_arrays = None if is_undefined(error) else False
            return values
        finite = np.flatnonzero(np.isfinite(values))
        checked = np.union1d(spread, finite[:: len(finite) // _CHECKED_POINTS + 1])
        if not self._agrees(values[checked], points[:, checked]):
            self._takes_arrays = False
            return self._loop(points)
        if count >= _SMALLEST_TRIAL and (values[finite] != values[finite[:1]]).any():
            self._takes_arrays = True
        return values

    def _agrees(self, values: Array, points: Array) -> bool:
        try:
            singles = self._loop(points)
        except Exception:
            singles = self._loop(points[..., None])
        size = np.abs(singles[np.isfinite(singles)].astype(float)).max(initial=0)
        return np.allclose(values * 1.0, singles * 1.0, 1e-4, 1e-5 * size, equal_nan=True)

    def _loop_instead(self, points: Array, batch_error: Exception) -> Array:
        try:
            return self._loop(points)
        except ResultError:
            raise
        except Exception as error:
            # If the batch got further than the first sign of an array, its error is the real one.
            culprit = error if _is_refusal_of_arrays(batch_error) else batch_error
        raise culprit from None

    def _batch_or_loop(self, points: Array) -> Array:
        try:
            return self._batch(points)
        except Exception as error:
            if not (is_undefined(error) or isinstance(error, ResultError)):
                raise
        return self._loop(points)

    def _batch(self, points: Array) -> Array:
        values = _real_array(self._f(*points.copy()))
        if values.ndim == 0 or values.size != points.shape[1]:
            raise wrong_shape(values.shape)
        return values.ravel()

    def _loop(self, points: Array) -> Array:
        values = [at_point(self._f, point) for point in zip(*points.copy(), strict=True)]
        if any(value.dtype == bool for value in values[:64]):
            self.gives_truth |= all(value.dtype == bool or np.isnan(value) for value in values)
        return np.array(values)


def _is_refusal_of_arrays(error: Exception) -> bool:
    phrases = ("truth value of an array", "converted to Python scalars", "numpy.ndarray")
    return is_undefined(error) or any(phrase in str(error) for phrase in phrases)
