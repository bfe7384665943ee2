"""Calling a function that can't be traced, so that it means what it returns for one point."""

import math
import re
from copy import copy
from functools import cache

import numpy as np

from ..._util.arguments import describe, tracer_error
from ..._util.arrays import quietly
from ..._util.lazy import is_tracer, jax_is_loaded
from ..._util.types import AnyFunction, Array, Points, Vectors
from ..jax.scope import user_scope

_CHECKED_POINTS = 4  # of a first batch; few, since each is one more call of f
_SMALLEST_TRIAL = 8  # a shorter batch could have the right shape by accident
_PLAIN = (float, np.float64)
_PARTIAL_FUNCTIONS = "sqrt log log2 log10 log1p pow asin acos acosh atanh sin gamma lgamma fmod"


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
        "choose one, as in lambda p: f(p)[..., 0], or wrap a curve (x(t), y(t)) in "
        "isoplot.Parametric"
    )


def is_undefined(error: Exception) -> bool:
    """Whether an exception only says that the function has no value at the point."""
    if isinstance(error, ValueError):
        return _wording(error) in _domain_errors()
    return isinstance(error, ZeroDivisionError | OverflowError)


@cache
def _domain_errors() -> set[str]:
    """How this Python's `math` words its domain errors, each of which is provoked once."""
    found = set()
    for name in _PARTIAL_FUNCTIONS.split():
        for args in [(x,) * count for x in (-2, -2.5, -1.0, math.inf) for count in (1, 2)]:
            try:
                getattr(math, name)(*args)
            except ValueError as error:
                found.add(_wording(error))
            except (TypeError, OverflowError):
                continue
    return found


def _wording(error: Exception) -> str:
    """An error's message, without the number that it may end in."""
    return re.sub(r"-?(\d[\d.e+-]*|inf|nan)$", "", str(error))


def at_point(f: AnyFunction, point: Vectors) -> Array:
    """f at one point, which is NaN where f is undefined."""
    try:
        result = f(*point)
    except Exception as error:
        if not is_undefined(error):
            raise
        return np.nan
    if result is np.ma.masked:
        return np.nan
    return result if type(result) in _PLAIN else _numbers(result).squeeze()


def _numbers(result: Array) -> Array:
    if isinstance(result, tuple | list) and len(result) in (2, 3):
        result = np.broadcast_arrays(*result)
    if is_tracer(result):
        raise tracer_error()
    array = np.asanyarray(result)
    if array.dtype.kind not in "biufc":
        if array.size and all(isinstance(label, str) for label in array.flat):
            return array.astype(str)
        if not all(hasattr(v, "__float__") or isinstance(v, complex) for v in array.flat):
            raise ResultError(f"f must return a number or a condition, but got {describe(result)}")
        array = array.astype(complex)
        return array if array.imag.any() else array.real
    if isinstance(array, np.ma.MaskedArray):
        return np.ma.filled(1.0 * array, np.nan) if np.ma.is_masked(array) else array.data
    return np.asarray(array)


class BlackBox:
    """Calls f on whole arrays where that agrees with single points, and point by point if not.

    It learns what f is like from its first values. It pickles if f does.
    """

    def __init__(self, f: AnyFunction, is_path: bool = False) -> None:
        self.f, self._is_path = f, is_path
        self.takes_arrays: bool | None = None
        self.components = 0 if is_path else 1  # 0 until it is known
        self.gives_truth = self.gives_integers = self.is_complex = False
        self.labels: list[str] = []  # if it gives strings; its values are then their indices
        self._doubles: bool | None = None  # whether any JAX in it is run in double precision
        self._has_underflowed = self._gives_tiny = self._gives_nonzero = False
        self.precision = float(np.finfo(float).eps)

    def __call__(self, points: Points, finished: list[Array] | None = None) -> Array:
        """f at finite points, shaped (components, n).

        Results for single points also go to `finished`, where an interruption leaves them.
        """
        if self._doubles is None and jax_is_loaded():
            self._doubles = self._is_same_in_doubles(points[:, :1])
        with (
            user_scope(self._doubles or None),
            np.errstate(all="ignore", under="call", call=self._note_underflow),
        ):
            if self.takes_arrays is None:
                return self._noted(self._trial(points))
            if self.takes_arrays:
                return self._noted(self._batch_or_loop(points))
            return self._noted(self._loop(points, finished))

    @property
    def underflows(self) -> bool:
        """Whether its zeros may be underflow: it has been seen on the way there, or is all 0."""
        return self._gives_tiny or self._has_underflowed and not self._gives_nonzero

    def _note_underflow(self, *_: object) -> None:
        self._has_underflowed = True

    def gathered(self, finished: list[Array]) -> Array:
        return self._noted(self._stacked(finished))

    def holding(self, f: AnyFunction) -> "BlackBox":
        """A copy with another f, by which the two can travel apart."""
        box = copy(self)
        box.f, box.labels = f, self.labels.copy()
        return box

    def adopt(self, other: "BlackBox", values: Array) -> Array:
        """Take on what a copy has learned about f, and give its values as this box's own."""
        learned = {name: value for name, value in vars(other).items() if value}
        vars(self).update(learned, f=self.f, labels=self.labels)
        self.takes_arrays, self._doubles = other.takes_arrays, other._doubles
        if not other.labels:
            return values
        return self._encoded(np.array(other.labels)[values.astype(int)]) * 1.0

    def _encoded(self, values: Array) -> Array:
        """Numbers as they are, and strings as their places among the labels."""
        if values.dtype.kind != "U":
            return values
        names, places = np.unique(values, return_inverse=True)
        self.labels += [name for name in names.tolist() if name not in self.labels]
        return np.array([*map(self.labels.index, names.tolist())])[places].reshape(values.shape)

    def _is_same_in_doubles(self, point: Points) -> bool:
        """Whether 64 bits leave f the function that it is. They change JAX's random draws."""
        try:
            with quietly(), user_scope(None):
                own = at_point(self.f, point[:, 0])
            with quietly(), user_scope():
                return np.allclose(own, at_point(self.f, point[:, 0]), 1e-3, 1e-5, equal_nan=True)
        except Exception:
            return False

    def _noted(self, values: Array) -> Array:
        self.gives_truth |= values.dtype == bool
        self.gives_integers |= values.dtype.kind in "iu"
        self.is_complex |= values.dtype.kind == "c"
        if values.dtype.kind in "fc":
            kind = np.finfo(values.dtype)
            self.precision = max(self.precision, float(kind.eps))
            self._gives_tiny |= bool(values[np.abs(values) < kind.tiny**0.9].any())
        self._gives_nonzero |= bool(values.any())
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
        raise culprit from None

    def _batch_or_loop(self, points: Points) -> Array:
        try:
            return self._batch(points)
        except Exception as error:
            if not (is_undefined(error) or isinstance(error, ResultError)):
                raise
        return self._loop(points)

    def _batch(self, points: Points) -> Array:
        result, count = self.f(*points.copy()), points.shape[1]
        self.gives_truth |= np.ma.isMaskedArray(result) and result.dtype == bool
        values = self._encoded(_numbers(result))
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
        values.extend(at_point(self.f, point) for point in zip(*points.copy(), strict=True))
        return self._stacked(values)

    def _stacked(self, values: list[Array]) -> Array:
        arrays = [value for value in values if type(value) not in _PLAIN]
        shapes = {value.shape for value in arrays} or {()}
        if not self._is_path:
            if shapes != {()}:
                raise wrong_shape(max(shapes))
            if arrays and all(value.dtype == bool for value in arrays):
                self.gives_truth |= len(arrays) + np.isnan(values).sum() == len(values)
            return self._encoded(np.array(values))[None]
        if shapes in ({(2,)}, {(3,)}):
            self.components = max(shapes)[0]
        elif arrays or not np.isnan(values).all():
            raise wrong_shape(max(shapes), is_path=True)
        return np.transpose([np.broadcast_to(value, self.components or 2) for value in values])


def _is_refusal_of_arrays(error: Exception) -> bool:
    phrases = ("truth value of an array", "converted to Python scalars", "numpy.ndarray")
    return is_undefined(error) or any(phrase in str(error) for phrase in phrases)
