"""Trace NumPy code, by calling it on stand-ins that record what is done to them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from .._graph.complexes import Complex, Scalar, scalar
from .._graph.functions import FUNCTIONS, Untraceable, as_number
from .._graph.node import Node, apply
from .._graph.operations import foreign_ufunc
from .._graph.tensors import Axes, Tensor, contract, each, elementwise, fold, limited_trace


def trace_numpy(f: Callable[..., Any], inputs: list[Node]) -> Tensor:
    """What `f` returns for one point, as a tensor of scalars."""
    with limited_trace(), np.errstate(all="ignore"):
        return tensor_of(f(*map(Symbol, inputs)))


def tensor_of(value: Any) -> Tensor:
    """A number, a symbol, or a nested list or array of them, as a tensor of scalars."""
    if isinstance(value, Symbol):
        return value.tensor
    if isinstance(value, list | tuple):
        return np.stack([tensor_of(item) for item in value])
    return each(
        lambda item: item.tensor.item() if isinstance(item, Symbol) else scalar(item), value
    )


class Symbol(NDArrayOperatorsMixin):
    """A number, or a small array, that depends on the coordinates."""

    def __init__(self, tensor: Tensor | Scalar) -> None:
        self.tensor = np.asarray(tensor, dtype=object)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        target = options.pop("out", None)
        if method == "reduce":
            result = fold(ufunc.__name__, tensor_of(args[0]), **{"axis": 0, **options})
        elif method != "__call__" or options or ufunc.nout != 1:
            raise Untraceable(f"this use of {ufunc.__name__} can't be traced")
        else:
            result = _call_ufunc(ufunc, [tensor_of(arg) for arg in args])
        if target and isinstance(target[0], Symbol) and target[0].ndim:
            target[0].tensor[...] = result
        return Symbol(result)

    def __array_function__(self, f: Any, _: Any, args: Any, options: Any) -> Any:
        if f in _ARRAY_FUNCTIONS:
            return Symbol(_ARRAY_FUNCTIONS[f](*args, **options))
        # NumPy's own code moves objects about, and adds and multiplies them, as well as numbers.
        return _packed(f(*_unpacked(args), **options))

    def __getattr__(self, name: str) -> Any:
        """Array methods, and the methods (`sin`, `sqrt`) that ufuncs seek on an array's objects."""
        if name in ("shape", "ndim", "size"):
            return getattr(self.tensor, name)
        if name in ("real", "imag"):
            return Symbol(elementwise(name, self.tensor))
        if name in FUNCTIONS or name in _METHODS:
            return partial(getattr(np, name), self)
        raise AttributeError(name)

    @property
    def dtype(self) -> np.dtype[Any]:
        items = list(self.tensor.flat)
        if any(isinstance(item, Complex) for item in items):
            return np.dtype(complex)
        return np.dtype(bool if all(item.is_condition for item in items) else float)

    @property
    def T(self) -> "Symbol":
        return Symbol(self.tensor.T)

    def astype(self, dtype: Any) -> "Symbol":
        if np.dtype(dtype) == self.dtype:
            return self
        if np.dtype(dtype) == float and self.dtype == bool:
            return Symbol(each(as_number, self.tensor))
        raise Untraceable(f"conversion to {dtype} can't be traced")

    def __getitem__(self, index: Any) -> "Symbol":
        return Symbol(self.tensor[index])

    def __len__(self) -> int:
        return len(self.tensor)

    def __iter__(self) -> Iterator["Symbol"]:
        return map(Symbol, self.tensor)

    def __bool__(self) -> NoReturn:
        raise Untraceable("the function needs a coordinate's actual value")

    __float__ = __int__ = __complex__ = __index__ = __bool__


def _call_ufunc(ufunc: np.ufunc, tensors: list[Tensor]) -> Tensor:
    if ufunc is np.matmul:
        return _dot(*map(Symbol, tensors))
    if ufunc.__name__ in FUNCTIONS:
        return elementwise(ufunc.__name__, *tensors)
    real = all(isinstance(item, Node) for tensor in tensors for item in tensor.flat)
    if ufunc.signature or not real or f"{'d' * ufunc.nin}->d" not in ufunc.types:
        raise Untraceable(f"there is no rule for {ufunc.__name__}")
    return each(lambda *args: apply(foreign_ufunc(ufunc), *map(as_number, args)), *tensors)


def _unpacked(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_unpacked, value))
    if not isinstance(value, Symbol):
        return value
    array = np.empty(value.shape, dtype=object)
    for index, item in np.ndenumerate(value.tensor):
        array[index] = Symbol(item)
    return array


def _packed(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_packed, value))
    is_symbolic = isinstance(value, np.ndarray) and value.dtype == object
    return Symbol(tensor_of(value)) if is_symbolic else value


def _elementwise(name: str) -> Callable[..., Tensor]:
    return lambda *args: elementwise(name, *map(tensor_of, args))


def _reduction(name: str, numeric: bool = False) -> Callable[..., Tensor]:
    def reduced(a: Any, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        tensor = elementwise("positive", tensor_of(a)) if numeric else tensor_of(a)
        return fold(name, tensor, axis, keepdims)

    return reduced


def _dot(a: Any, b: Any) -> Tensor:
    a, b = tensor_of(a), tensor_of(b)
    if not (a.ndim and b.ndim):
        return elementwise("multiply", a, b)
    return contract(a, b, [a.ndim - 1], [max(b.ndim - 2, 0)])


def _norm(a: Symbol, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Tensor:
    if ord is not None and (a.ndim if axis is None else np.size(axis)) > 1:
        raise Untraceable("there is no rule for matrix norms")
    sizes, order = abs(a), 2 if ord is None else ord
    if order == np.inf:
        return fold("maximum", sizes.tensor, axis, keepdims)
    powers = (a if order == 2 and a.dtype == float else sizes) ** order
    return elementwise("power", fold("add", powers.tensor, axis, keepdims), 1 / order)


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for limit, f in (
        (a_min, np.maximum),
        (min, np.maximum),
        (a_max, np.minimum),
        (max, np.minimum),
    ):
        a = a if limit is None else f(a, limit)
    return tensor_of(a)


def _select(conditions: list[Any], choices: list[Any], default: Any = 0) -> Tensor:
    result = tensor_of(default)
    for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
        result = elementwise("where", tensor_of(condition), tensor_of(choice), result)
    return result


def _polyval(coefficients: Any, x: Any) -> Tensor:
    result, *rest = coefficients
    for coefficient in rest:
        result = result * x + coefficient
    return tensor_of(result)


def _round(a: Symbol, decimals: int = 0) -> Tensor:
    return tensor_of(np.rint(a * 10.0**decimals) / 10.0**decimals)


def _full_like(a: Symbol, fill_value: Any, dtype: Any = None) -> Tensor:
    return tensor_of(np.full(a.shape, fill_value, dtype or a.dtype))


_METHODS = ("sum", "prod", "min", "max", "mean", "dot", "round", "ravel", "squeeze", "copy", "conj")

_ARRAY_FUNCTIONS: dict[Any, Callable[..., Tensor]] = {
    **{f: _elementwise(f.__name__) for f in (np.where, np.sinc, np.real, np.imag, np.angle)},
    np.sum: _reduction("add", numeric=True),
    np.prod: _reduction("multiply"),
    np.all: _reduction("logical_and"),
    np.any: _reduction("logical_or"),
    **dict.fromkeys((np.min, np.amin), _reduction("minimum")),
    **dict.fromkeys((np.max, np.amax), _reduction("maximum")),
    **dict.fromkeys((np.round, np.around), _round),
    np.dot: _dot,
    np.linalg.norm: _norm,
    np.clip: _clip,
    np.select: _select,
    np.polyval: _polyval,
    np.full_like: _full_like,
    np.zeros_like: partial(_full_like, fill_value=0),
    np.ones_like: partial(_full_like, fill_value=1),
}
