"""The symbol that NumPy code is called on, with its operators, its ufuncs and its aliasing.

For one point f gets float64 scalars, so a symbol is either such a scalar, which `+=` replaces,
or an array, perhaps of no dimensions, which `+=` changes for all who hold it or a view of it.
"""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, partialmethod, reduce
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from ..._graph.complexes import Complex, Scalar, scalar
from ..._graph.functions import Untraceable
from ..._graph.node import constant
from ..._util.lazy import is_tracer
from ..._util.types import AnyFunction, Params
from ..dtypes import BOOL, COMPLEX, FLOAT, INT, DType, check_wide, conversion
from ..tensors import Tensor, constants, each, elementwise, spend
from .ufuncs import outputs

# Filled by trace.py, with the tracers of functions and of ufuncs' methods.
TRACERS: dict[object, AnyFunction] = {}

_PLAIN = {float: FLOAT, int: INT, bool: BOOL, np.float64: FLOAT, np.int64: INT, np.bool_: BOOL}


class Symbol(NDArrayOperatorsMixin):
    """A number, or a small array, that depends on the coordinates."""

    __slots__ = ("_held", "dtype", "is_array")

    def __init__(
        self, held: Tensor | Scalar, dtype: DType | None = None, is_array: bool = False
    ) -> None:
        if dtype is None:
            held, dtype = _of_one_kind(np.asarray(held, dtype=object))
        if type(held) is np.ndarray and not is_array:
            held, is_array = (held, True) if held.ndim else (held[()], False)
        self._held: Any = held
        self.dtype: DType = dtype
        self.is_array: bool = is_array

    @property
    def tensor(self) -> Tensor:
        tensor = np.asarray(self._held, dtype=object)
        if self.is_array:
            self._held = tensor
        return tensor

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        if method != "__call__":
            return _tracer(("ufunc", method))(ufunc, *args, **options)
        if ufunc.signature:
            return _tracer(ufunc)(*args, **options)
        result = None if options else _on_scalars(ufunc, args)
        return _on_arrays(ufunc, args, **options) if result is None else result

    def __array_function__(self, f: object, _: object, args: tuple, options: Params) -> Any:
        return _tracer(f)(*args, **options)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """An array of objects. NumPy makes one where it doesn't dispatch, as on a list's items."""
        if self.dtype == BOOL:
            _listed.get([]).append(self)
        return np.asarray(each(partial(Symbol, dtype=self.dtype), self.tensor), dtype)

    shape = property(lambda self: self.tensor.shape)
    ndim = property(lambda self: self.tensor.ndim)
    size = property(lambda self: self.tensor.size)

    if TYPE_CHECKING:  # array methods are added from tables

        def __getattr__(self, name: str) -> Any: ...

    def __getitem__(self, index: Any) -> "Symbol":
        part = self.tensor[_constant_index(index)]
        return Symbol(part, self.dtype, type(part) is np.ndarray)

    def __setitem__(self, index: Any, value: Any) -> None:
        if not self.is_array:
            raise Untraceable("a scalar has no items to set")
        tensor = cast(symbol_of(value), self.dtype).tensor
        self.tensor[_constant_index(index)] = tensor if tensor.ndim else tensor[()]

    def __len__(self) -> int:
        return len(self.tensor)

    def __iter__(self) -> Iterator["Symbol"]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> NoReturn:
        raise Untraceable("the function needs a coordinate's actual value")

    __float__ = __int__ = __complex__ = __index__ = __bool__


def _tracer(key: object) -> AnyFunction:
    if key not in TRACERS:
        raise Untraceable(f"there is no rule for {getattr(key, '__name__', key)}")
    return TRACERS[key]


def _of_one_kind(tensor: Tensor) -> tuple[Tensor, DType]:
    kinds = {
        COMPLEX if isinstance(item, Complex) else BOOL if item.is_condition else FLOAT
        for item in tensor.flat
    }
    dtype = np.result_type(*kinds) if kinds else FLOAT
    convert = conversion(BOOL, dtype)
    return each(convert, tensor) if convert and len(kinds) > 1 else tensor, dtype


def _constant_index(index: Any) -> Any:
    if is_symbolic(index):
        raise Untraceable("an index depends on the coordinates")
    return index


def is_symbolic(value: object) -> bool:
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    if isinstance(value, list | tuple):
        return any(map(is_symbolic, value))
    return isinstance(value, Symbol)


def symbol_of(value: Any) -> Symbol:
    """A number, a symbol, or a nested list or array of them, as np.asarray would read it."""
    if isinstance(value, Symbol):
        return value
    if type(value) in _PLAIN:
        return Symbol(constant(value), _PLAIN[type(value)])
    if isinstance(value, np.ndarray) and type(value) is not np.ndarray:
        raise Untraceable(f"there is no rule for a {type(value).__name__}")
    if is_tracer(value) and not value.ndim and value.dtype.kind == "f":
        return Symbol(constant(value), FLOAT)
    if not is_symbolic(value):
        array = np.asarray(value)
        if array.dtype.kind not in "biufcO":
            raise Untraceable(f"there is no rule for {array.dtype}")
        return Symbol(constants(array), None if array.dtype == object else array.dtype)
    if isinstance(value, np.ndarray):
        return symbol_of(value.tolist())
    parts = alike(value)
    return Symbol(np.stack([part.tensor for part in parts]), parts[0].dtype)


def tensor_of(value: Any) -> Tensor:
    """A number, a symbol, or a nested list or array of them, as a tensor of scalars."""
    return symbol_of(value).tensor


def alike(values: Sequence[Any]) -> list[Symbol]:
    """Several values, in the dtype that holds them all."""
    symbols = list(map(symbol_of, values))
    dtype = reduce(np.promote_types, {symbol.dtype for symbol in symbols})
    return [cast(symbol, dtype) for symbol in symbols]


def cast(symbol: Symbol, dtype: DType) -> Symbol:
    """A symbol in another dtype, or the same symbol if it has that dtype already."""
    check_wide(dtype)
    if symbol.dtype == dtype:
        return symbol
    convert = conversion(symbol.dtype, dtype)
    return Symbol(each(convert, symbol.tensor) if convert else symbol.tensor.copy(), dtype)


def as_numbers(value: Any) -> Symbol:
    symbol = symbol_of(value)
    return cast(symbol, INT) if symbol.dtype == BOOL else symbol


def _on_scalars(ufunc: np.ufunc, args: Sequence[Any]) -> Symbol | None:
    """A ufunc's result if all its arguments are scalars, as is usual, and otherwise None."""
    items, dtypes = [], []
    for arg in args:
        kind = type(arg)
        if kind is Symbol and type(arg._held) is not np.ndarray:
            items.append(arg._held)
            dtypes.append(arg.dtype)
        elif kind in _PLAIN:
            items.append(constant(arg))
            dtypes.append(_PLAIN[kind])
        elif kind is complex or kind is np.ndarray and not arg.ndim and arg.dtype == FLOAT:
            items.append(scalar(arg if kind is complex else arg[()]))
            dtypes.append(COMPLEX if kind is complex else FLOAT)
        else:
            return None
    if ufunc.nout > 1:
        return None
    ((step, dtype),) = outputs(ufunc, *dtypes)
    spend(1)
    return Symbol(step(*items), dtype)


def _on_arrays(
    ufunc: np.ufunc,
    args: Sequence[Any],
    out: Sequence[Any] = (),
    where: Any = True,
    dtype: Any = None,
    **others: Any,
) -> Any:
    if others or where is not True and not out:
        raise Untraceable(f"this use of {ufunc.__name__} can't be traced")
    symbols = list(map(symbol_of, args))
    loop = outputs(ufunc, *(s.dtype for s in symbols), dtype=dtype and np.dtype(dtype))
    results = [Symbol(each(step, *(s.tensor for s in symbols)), made) for step, made in loop]
    for place, target in enumerate(out):
        results[place] = stored(results[place], target, where)
    return results[0] if ufunc.nout == 1 else tuple(results)


def stored(result: Symbol, target: Any, where: Any = True) -> Any:
    """What a call with `out=target` returns."""
    if target is None and where is True:
        return result
    if not (type(target) is np.ndarray or isinstance(target, Symbol) and target.is_array):
        raise Untraceable("out= needs an array")
    old = symbol_of(target)
    if not np.can_cast(result.dtype, old.dtype, "same_kind"):
        raise Untraceable(f"a result of {result.dtype} doesn't fit an array of {old.dtype}")
    new = cast(result, old.dtype).tensor
    if where is not True:
        new = elementwise("where", tensor_of(where), new, old.tensor)
    if isinstance(target, Symbol):
        target.tensor[...] = new
    elif target.dtype == object:
        target[...] = each(partial(Symbol, dtype=old.dtype), new)
    else:
        return _Overwritten(target, np.broadcast_to(new, target.shape).copy())
    return target


_unread: ContextVar[set[object]] = ContextVar("unread")
_listed: ContextVar[list[Symbol]] = ContextVar("listed")  # conditions put in arrays of objects


class _Overwritten(Symbol):
    """The new contents of an array of numbers, which can't hold them, as in `total += x`.

    It is as good as the array only if it takes the array's place: nothing else may still hold
    the array when it is read, and it must be read.
    """

    __slots__ = ("_array", "_token")

    def __init__(self, array: np.ndarray[Any, Any], tensor: Tensor) -> None:
        if array.base is not None:
            raise Untraceable("a view of an array of numbers is written to")
        super().__init__(tensor, array.dtype, is_array=True)
        self._array, self._token = weakref.ref(array), object()
        _unread.get(set()).add(self._token)

    @property
    def tensor(self) -> Tensor:
        if self._array() is not None:
            raise Untraceable("an array of numbers is written to, and held elsewhere")
        _unread.get(set()).discard(self._token)
        return self._held


@contextmanager
def checked_arrays() -> Iterator[None]:
    token, listed = _unread.set(set()), _listed.set([])
    try:
        yield
        if _unread.get():
            raise Untraceable("an array of numbers is written to")
    finally:
        _unread.reset(token)
        _listed.reset(listed)


def _binary(ufunc: np.ufunc, reflected: bool = False) -> AnyFunction:
    def method(self: Symbol, other: Any) -> Any:
        # `a + b` of conditions is `or`, but np.sum([a, b]) counts them, and by this same method.
        is_sum = ufunc is np.add and self.dtype == getattr(other, "dtype", type(other)) == BOOL
        if is_sum and _listed.get([]):
            raise Untraceable("it isn't known whether these conditions are counted")
        args = (other, self) if reflected else (self, other)
        result = _on_scalars(ufunc, args)
        return ufunc(*args) if result is None else result

    return method


def _in_place(ufunc: np.ufunc) -> AnyFunction:
    return lambda self, other: ufunc(self, other, out=self) if self.is_array else NotImplemented


_ARITHMETIC = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide, "pow": np.power,
    "floordiv": np.floor_divide, "mod": np.remainder,
    "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
}  # fmt: skip

for _name, _ufunc in _ARITHMETIC.items():
    setattr(Symbol, f"__{_name}__", _binary(_ufunc))
    setattr(Symbol, f"__r{_name}__", _binary(_ufunc, reflected=True))
    setattr(Symbol, f"__i{_name}__", _in_place(_ufunc))

# On an array of objects, np.sin calls each one's method `sin`, and so on.
for _name, _ufunc in vars(np).items():
    if isinstance(_ufunc, np.ufunc):
        setattr(Symbol, _name, partialmethod(_ufunc))
