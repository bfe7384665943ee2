"""`Grid`: values on a grid, as a function."""

import sys
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._graph.node import COORDINATES, apply
from .._graph.splines import interpolation_on
from .._read.reading import Reading
from .._util.arguments import describe
from .._util.lazy import is_tracer
from .._util.types import Floats
from .inlining import evaluated

_DEGREES = {"linear": 1, "cubic": 3}


class Grid:
    """A function that interpolates a 2-D or 3-D array. It stands for f, or is called inside one.

    It is undefined outside its extent, and in each cell that has a NaN or masked corner.

    Args:
        values: Real numbers of any dtype, which are copied. Booleans count as 0 and 1; as f itself,
            they stand for the region or the solid in which they are true.
        x, y, z: The coordinates, which rise or fall at any spacing: as 1-D arrays, or as
            `np.meshgrid` gives them. By default, the indices.
        order: The names of the array's axes. By default it is "yx" in the plane, as in `contour`,
            and "xyz" in space, as in `np.mgrid`.
        method: "linear", or "cubic" for a smooth spline.
    """

    def __init__(
        self,
        values: ArrayLike,
        *,
        x: ArrayLike | None = None,
        y: ArrayLike | None = None,
        z: ArrayLike | None = None,
        order: str | None = None,
        method: str = "linear",
    ) -> None:
        array = _reals("values", values)
        if array.ndim not in (2, 3) or min(array.shape) < 2:
            raise ValueError(
                "values must have 2 or 3 dimensions, each of 2 items or more, but has the shape "
                f"{array.shape}"
            )
        if not isinstance(method, str) or method not in _DEGREES:
            raise ValueError(f"method must be 'linear' or 'cubic', but got {describe(method)}")
        if z is not None and array.ndim == 2:
            raise ValueError("z was given, but values has only 2 dimensions")
        given = dict(zip("xyz"[: array.ndim], (x, y, z), strict=False))
        order = _checked_order(order, given, array.shape)
        axes = [_axis(name, given[name], order.index(name), array.shape) for name in given]
        rising = tuple(slice(None, None, 1 if axis[0] < axis[1] else -1) for axis in axes)
        self._values = np.array(array.transpose(list(map(order.index, given)))[rising], order="C")
        self._axes, self._method = list(map(np.sort, axes)), method
        self._labels: list[str] = []  # of its axes and then of its values, if they have names
        self._is_mask = np.asanyarray(values).dtype == bool
        self.nin = array.ndim

    def __repr__(self) -> str:
        return f"Grid({' x '.join(map(str, self._values.shape))}, method={self._method!r})"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_reading"}

    def __call__(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """The interpolated values at the points with the `coordinates` x, y[, z]."""
        if len(coordinates) != self.nin:
            names = ", ".join("xyz"[: self.nin])
            raise TypeError(f"this grid takes ({names}), but got {len(coordinates)} coordinates")
        return evaluated([self._reading.root], coordinates)[0]

    @cached_property
    def _reading(self) -> Reading:
        operation = interpolation_on(self._axes, self._values, _DEGREES[self._method])
        return Reading(apply(operation, *COORDINATES[: self.nin]), self.nin, is_mask=self._is_mask)


def as_function(f: Any) -> Any:
    """f itself, or for an `xarray.DataArray` a grid of its coordinates. An array is refused."""
    if "xarray" in sys.modules and isinstance(f, sys.modules["xarray"].DataArray):
        return _of_data_array(f if f.ndim == 2 else f.squeeze())
    if not callable(f) and (np.ndim(f) > 1 if isinstance(f, list) else getattr(f, "ndim", 0) > 1):
        raise TypeError(
            "f is an array, which has no coordinates; pass isoplot.Grid(values, x=x, y=y), or "
            "isoplot.Grid(values) to use its indices"
        )
    return f


def _of_data_array(array: Any) -> Grid:
    if array.ndim not in (2, 3):
        raise ValueError(
            f"a DataArray must have 2 or 3 dimensions to be drawn, but has {array.dims}; "
            "choose a part with sel or isel"
        )
    axes = [array[name] for name in array.dims[::-1]]
    for axis in axes:
        _reals(f"the coordinate {axis.name!r}", axis.values)
    given = {name: axis.values for name, axis in zip("xyz", axes, strict=False)}
    grid = Grid(array.values, order="zyx"[-array.ndim :], **given)
    grid._labels = list(map(_label, [*axes, array]))
    return grid


def _label(array: Any) -> str:
    name = array.attrs.get("long_name") or array.attrs.get("standard_name") or array.name
    units = array.attrs.get("units")
    return ("" if name is None else str(name)) + (f" [{units}]" if units else "")


def _reals(name: str, values: Any) -> Floats:
    """An array as floats, with NaN where it is masked."""
    if is_tracer(values):
        raise TypeError(f"{name} is a JAX tracer, but a Grid can't be differentiated by its arrays")
    array = np.asanyarray(values)
    if array.dtype.kind not in "biuf" and not np.can_cast(array.dtype, float):
        remedies = {"c": "take abs, or a part", "M": "use matplotlib.dates.date2num"}
        remedy = remedies.get(array.dtype.kind, "convert them first")
        raise TypeError(f"{name} must be real numbers, but has the dtype {array.dtype}; {remedy}")
    return np.asarray(np.ma.filled(array.astype(float, copy=False), np.nan))


def _checked_order(order: str | None, given: dict[str, Any], shape: tuple[int, ...]) -> str:
    """The names of the array's axes. Arrays from `np.meshgrid` show them by where they vary."""
    if order is None:
        shown = {
            _varying_axis(name, x): name for name, x in given.items() if np.ndim(x) == len(shape)
        }
        rest = (name for name in ("yx" if len(shape) == 2 else "xyz") if name not in shown.values())
        order = "".join(shown.get(axis) or next(rest, "?") for axis in range(len(shape)))
    if not isinstance(order, str) or sorted(order) != list(given):
        raise ValueError(
            f"order must name each of the array's axes once, as {''.join(given)!r} does, and each "
            f"coordinate must vary along its own, but got {describe(order)}"
        )
    return order


def _varying_axis(name: str, coordinates: Any) -> int:
    array = _reals(name, coordinates)
    changes = [np.ptp(array, axis).max() for axis in range(array.ndim)]
    if sorted(changes)[-2] > 1e-9 * max(changes):  # beyond rounding
        raise ValueError(
            f"{name} varies along several axes, as on a curvilinear grid, "
            "but a Grid is rectilinear; pass a function such as SciPy's LinearNDInterpolator"
        )
    return int(np.argmax(changes))


def _axis(name: str, coordinates: Any, axis: int, shape: tuple[int, ...]) -> Floats:
    """One axis's coordinates, as a row that rises or falls."""
    row = np.arange(shape[axis], dtype=float) if coordinates is None else _reals(name, coordinates)
    if row.ndim == len(shape) and _varying_axis(name, row) == axis:
        row = row[tuple(slice(None) if k == axis else 0 for k in range(row.ndim))]
    if row.shape != (shape[axis],):
        raise ValueError(
            f"{name} has the shape {row.shape}, but goes with axis {axis} of values, whose "
            f"shape is {shape}; if its axes are in another order, name them, as in order='xy'"
        )
    if not (np.isfinite(row).all() and ((np.diff(row) > 0).all() or (np.diff(row) < 0).all())):
        raise ValueError(f"{name} must be finite, and must only rise or only fall; sort it first")
    return row


def names_of(formula: Any) -> list[str]:
    """What a formula's `DataArray`, if it is one, calls its axes and then its values."""
    return formula.source._labels if isinstance(formula.source, Grid) else []
