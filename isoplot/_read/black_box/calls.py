"""Calling a function that can't be traced, so that it means what it returns for one point."""

from contextlib import suppress

import numpy as np

from ..._util.arguments import describe
from ..._util.arrays import quietly
from ..._util.types import AnyFunction, Array, Points, Vectors
from ..jax.scope import user_scope

_CHECKED_POINTS = 4  # of a first batch; few, since each is one more call of f
_SMALLEST_TRIAL = 8  # a shorter batch could have the right shape by accident
_PLAIN = (float, np.float64)


class ResultError(TypeError, ValueError):
    """f returned something other than one number for each point."""


def complex_result(use: str) -> ResultError:
    return ResultError(
        f"f gives complex numbers, but {use} needs real ones; "
        "use abs(f), or its real or imaginary part"
    )


def wrong_shape(shape: tuple[int, ...], is_path: bool = False) -> ResultError:
    if is_path:
        return ResultError(
            f"a parametric f must return (x, y) or (x, y, z), but for one t it gave shape {shape}"
        )
    return ResultError(
        f"f must return one number for each point, but for one point it returned shape {shape}; "
        "plot each component by itself, or wrap a curve (x(t), y(t)) in isoplot.Parametric"
    )


def is_undefined(error: Exception) -> bool:
    """Whether an exception only says that the function has no value at the point."""
    if isinstance(error, ValueError):
        words = str(error)  # Python 3.14 rewords "math domain error" for each function
        return words == "math domain error" or words.startswith("expected a ") and ", got" in words
    return isinstance(error, ZeroDivisionError | OverflowError)


def at_point(f: AnyFunction, point: Vectors) -> Array:
    """f at one point, which is NaN where f is undefined."""
    try:
        result = f(*point)
    except Exception as error:
        if not is_undefined(error):
            raise
        return np.nan
    return result if type(result) in _PLAIN else _numbers(result).squeeze()


def _numbers(result: Array) -> Array:
    if isinstance(result, tuple | list) and len(result) in (2, 3):
        result = np.broadcast_arrays(*result)
    array = np.asanyarray(result)
    if array.dtype.kind not in "biufc":
        if not all(hasattr(v, "__float__") or isinstance(v, complex) for v in array.flat):
            raise ResultError(f"f must return a number or a condition, but got {describe(result)}")
        array = array.astype(complex)
        return array if array.imag.any() else array.real
    if isinstance(array, np.ma.MaskedArray):
        return np.ma.filled(*((array, False) if array.dtype == bool else (1.0 * array, np.nan)))
    return np.asarray(array)


class BlackBox:
    """Calls f on whole arrays where that agrees with single points, and point by point if not.

    It learns what f is like from its first values. It pickles if f does.
    """

    def __init__(self, f: AnyFunction, is_path: bool = False) -> None:
        self._f, self._is_path = f, is_path
        self.takes_arrays: bool | None = None
        self.components = 0 if is_path else 1  # 0 until it is known
        self.gives_truth = self.is_complex = False
        self.precision = float(np.finfo(float).eps)

    def __call__(self, points: Points, finished: list[Array] | None = None) -> Array:
        """f at finite points, shaped (components, n).

        Results for single points also go to `finished`, where an interruption leaves them.
        """
        with user_scope(), quietly():
            if self.takes_arrays is None:
                return self._noted(self._trial(points))
            if self.takes_arrays:
                return self._noted(self._batch_or_loop(points))
            return self._noted(self._loop(points, finished))

    def gathered(self, finished: list[Array]) -> Array:
        return self._noted(self._stacked(finished))

    def _noted(self, values: Array) -> Array:
        self.gives_truth |= values.dtype == bool
        self.is_complex |= values.dtype.kind == "c"
        if values.dtype.kind in "fc":
            self.precision = max(self.precision, float(np.finfo(values.dtype).eps))
        return values.astype(complex if values.dtype.kind == "c" else float, copy=False)

    def _trial(self, points: Points) -> Array:
        count = points.shape[1]
        try:
            values = self._batch(points)
        except Exception as error:
            values = self._loop_instead(points, error)
            self.takes_arrays = None if is_undefined(error) else False
            return values
        finite = np.flatnonzero(np.isfinite(values[0]))
        spread = np.linspace(0, count - 1, _CHECKED_POINTS + 2).astype(int)[1:-1]
        checked = np.union1d(spread, finite[:: len(finite) // _CHECKED_POINTS + 1])
        if not self._agrees(values[:, checked], points[:, checked]):
            self.takes_arrays = False
            return self._loop(points)
        if count >= _SMALLEST_TRIAL and (values[:, finite] != values[:, finite[:1]]).any():
            self.takes_arrays = True
        return values

    def _agrees(self, values: Array, points: Points) -> bool:
        try:
            singles = self._loop(points) * 1.0
        except Exception:
            singles = self._loop(points[..., None]) * 1.0
        size = np.abs(singles[np.isfinite(singles)]).max(initial=0)
        # A batch may be summed in another order, and in float32.
        return np.allclose(values * 1.0, singles, 1e-4, 1e-5 * size, equal_nan=True)

    def _loop_instead(self, points: Points, batch_error: Exception) -> Array:
        try:
            return self._loop(points)
        except ResultError:
            raise
        except Exception as error:
            # If the batch got further than the first sign of an array, its error is the real one.
            culprit = error if _is_refusal_of_arrays(batch_error) else batch_error
        if len(points) == 1 and not self._is_path:
            self._refuse_rows_of_points(points[0], culprit)
        raise culprit from None

    def _refuse_rows_of_points(self, x: Array, error: Exception) -> None:
        """Refuse an f that takes one row for each point, as interpolators and fitted models do."""
        takes_rows = any(word in str(error) for word in ("have dimension", "2D array", "2-dimen"))
        count = 3 if "dimension 3" in str(error) else 2
        for columns in (3, 2):
            with suppress(Exception):
                if np.size(self._f(np.resize(x, (5, columns)))) == 5:
                    takes_rows, count = True, columns
        if takes_rows:
            names = ", ".join("xyz"[:count])
            raise TypeError(
                f"f seems to take one (n, {count}) array, but isoplot passes each coordinate by "
                f"itself; use lambda {names}: f(np.c_[{names}])"
            ) from error

    def _batch_or_loop(self, points: Points) -> Array:
        try:
            return self._batch(points)
        except Exception as error:
            if not (is_undefined(error) or isinstance(error, ResultError)):
                raise
        return self._loop(points)

    def _batch(self, points: Points) -> Array:
        values, count = _numbers(self._f(*points.copy())), points.shape[1]
        if self._is_path and values.shape in ((count, 2), (count, 3)) and count > 3:
            values = values.T
        if self._is_path and values.shape in ((2, count), (3, count)):
            self.components = len(values)
            return values
        if self._is_path or values.ndim == 0 or values.size != count:
            raise wrong_shape(values.shape, self._is_path)
        return values.reshape(1, -1)

    def _loop(self, points: Points, finished: list[Array] | None = None) -> Array:
        values = [] if finished is None else finished
        values.extend(at_point(self._f, point) for point in zip(*points.copy(), strict=True))
        return self._stacked(values)

    def _stacked(self, values: list[Array]) -> Array:
        arrays = [value for value in values if type(value) not in _PLAIN]
        shapes = {value.shape for value in arrays} or {()}
        if not self._is_path:
            if shapes != {()}:
                raise wrong_shape(max(shapes))
            if arrays and all(value.dtype == bool for value in arrays):
                self.gives_truth |= len(arrays) + np.isnan(values).sum() == len(values)
            return np.array(values)[None]
        if shapes in ({(2,)}, {(3,)}):
            self.components = max(shapes)[0]
        elif arrays or not np.isnan(values).all():
            raise wrong_shape(max(shapes), is_path=True)
        return np.transpose([np.broadcast_to(value, self.components or 2) for value in values])


def _is_refusal_of_arrays(error: Exception) -> bool:
    phrases = ("truth value of an array", "converted to Python scalars", "numpy.ndarray")
    return is_undefined(error) or any(phrase in str(error) for phrase in phrases)
