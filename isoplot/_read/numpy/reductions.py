"""Rules for NumPy's sums, means, norms and their kin. Their caller puts back `keepdims`."""

from typing import Any

import numpy as np

from ..._graph.complexes import Scalar
from ..._graph.functions import Untraceable
from ..._util.types import AnyFunction
from ..dtypes import BOOL
from ..tensors import Axes, elementwise, fold, running
from .symbol import Symbol, as_numbers, cast, symbol_of, tensor_of
from .ufuncs import outputs

_EXTREMES = np.minimum, np.maximum, np.fmin, np.fmax


def _folding(ufunc: np.ufunc, a: Any, dtype: Any) -> tuple[Symbol, AnyFunction]:
    """The array in the dtype that `ufunc` accumulates in, and one step of that."""
    a = symbol_of(a)
    a = cast(a, ufunc.accumulate(np.ones(1, a.dtype), dtype=dtype).dtype)
    ((step, _),) = outputs(ufunc, a.dtype, a.dtype)
    return a, step


def _reduce(
    ufunc: np.ufunc,
    a: Any,
    axis: Axes = 0,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Symbol:
    a, step = _folding(ufunc, a, dtype)
    tensor = a.tensor

    def item(value: Any) -> Scalar:
        return cast(symbol_of(value), a.dtype).tensor.item()

    if where is not True:
        if ufunc not in (np.add, np.multiply, np.logical_and, np.logical_or, *_EXTREMES):
            raise Untraceable(f"there is no rule for {ufunc.__name__} with where=")
        idle = item(initial if ufunc in _EXTREMES else ufunc.identity)
        tensor = elementwise("where", tensor_of(where), tensor, idle)
    if initial is None and (not tensor.size or ufunc in (np.hypot, np.gcd)):
        initial = ufunc.identity
    return Symbol(fold(step, tensor, axis, None if initial is None else item(initial)), a.dtype)


def _reduction(ufunc: np.ufunc, blank: float | None = None) -> AnyFunction:
    """The rule that reduces by a ufunc, with `blank`, if given, in place of NaN."""

    def rule(a: Any, axis: Axes = None, *dtype: Any, **options: Any) -> Symbol:
        a = a if blank is None else np.where(np.isnan(symbol_of(a)), blank, a)
        return _reduce(ufunc, a, axis, *dtype, **options)

    return rule


def _accumulate(ufunc: np.ufunc, a: Any, axis: int | None = 0, dtype: Any = None) -> Symbol:
    a, step = _folding(ufunc, a, dtype)
    tensor = a.tensor.ravel() if axis is None or not a.ndim else a.tensor
    return Symbol(running(step, tensor, axis or 0), a.dtype)


def _outer(ufunc: np.ufunc, a: Any, b: Any) -> Any:
    return ufunc(symbol_of(a)[(..., *[None] * symbol_of(b).ndim)], symbol_of(b))


def _mean(a: Any, axis: Axes = None, *, keepdims: bool = False, where: Any = True) -> Any:
    counts = np.sum(np.broadcast_to(where, np.shape(a)), axis, keepdims=keepdims)
    return np.sum(as_numbers(a), axis, keepdims=keepdims, where=where) / counts


def _average(
    a: Any, axis: int | None = None, weights: Any = None, *, keepdims: bool = False
) -> Any:
    if weights is None:
        return _mean(a, axis)
    a, weights = as_numbers(a), as_numbers(weights)
    if a.shape != weights.shape:
        a, axis = np.moveaxis(a, axis, -1), -1  # type: ignore[arg-type, assignment]
    return np.sum(a * weights, axis) / np.sum(weights, axis)


def _squared_size(a: Any) -> Any:
    return a.real**2 + a.imag**2 if a.dtype.kind == "c" else a**2


def _var(a: Symbol, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> Any:
    total = np.sum(_squared_size(a - _mean(a, axis, keepdims=True)), axis)
    return total / max(a.size // total.size - ddof, 0)


def _norm(x: Any, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Any:
    x = symbol_of(x) * 1.0
    if ord in (None, "fro", "f"):
        return np.sqrt(np.sum(_squared_size(x), axis))
    if (x.ndim if axis is None else np.size(axis)) > 1:
        raise Untraceable("there is no rule for matrix norms")
    if ord in (np.inf, -np.inf):
        return (np.max if ord > 0 else np.min)(abs(x), axis)
    if ord == 0:
        return np.sum(x != 0, axis)
    return _norm(x, None, axis) if ord == 2 else np.sum(abs(x) ** ord, axis) ** (1 / ord)


def _vector_norm(x: Any, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Any:
    return _norm(x.ravel() if axis is None else x, ord, axis)


UFUNC_METHODS: dict[str, AnyFunction] = {
    "reduce": _reduce,
    "accumulate": _accumulate,
    "outer": _outer,
}

REDUCTIONS: dict[AnyFunction, AnyFunction] = {
    **dict.fromkeys((np.min, np.amin), _reduction(np.minimum)),
    **dict.fromkeys((np.max, np.amax), _reduction(np.maximum)),
    np.sum: _reduction(np.add),
    np.prod: _reduction(np.multiply),
    np.all: _reduction(np.logical_and),
    np.any: _reduction(np.logical_or),
    np.nansum: _reduction(np.add, 0),
    np.nanprod: _reduction(np.multiply, 1),
    np.nanmin: _reduction(np.fmin),
    np.nanmax: _reduction(np.fmax),
    np.cumsum: lambda a, axis=None, dtype=None: _accumulate(np.add, a, axis, dtype),
    np.cumprod: lambda a, axis=None, dtype=None: _accumulate(np.multiply, a, axis, dtype),
    np.count_nonzero: lambda a, axis=None, keepdims=False: np.sum(cast(a, BOOL), axis),
    np.ptp: lambda a, axis=None, *, keepdims=False: np.max(a, axis) - np.min(a, axis),
    np.mean: _mean,
    np.average: _average,
    np.var: _var,
    np.std: lambda *args, **options: np.sqrt(_var(*args, **options)),
    np.linalg.norm: _norm,
    np.linalg.vector_norm: _vector_norm,
}
