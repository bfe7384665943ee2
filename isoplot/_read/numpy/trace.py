"""Trace NumPy code, by rules for its functions and methods. Any other makes f a black box.

A rule gives only values. The real function is run too, on arrays of ones, and has the last word
on errors, shapes and dtypes. A rule that lacks one of its options refuses it.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from functools import partial, reduce
from typing import Any

import numpy as np

from ..._graph.complexes import Complex, Unordered
from ..._graph.functions import Untraceable
from ..._graph.node import Node, apply
from ..._graph.tables import interpolation
from ..._util.arrays import quietly
from ..._util.types import AnyFunction
from ..dtypes import BOOL, FLOAT
from ..tensors import Tensor, each, elementwise, limited_trace
from .reductions import REDUCTIONS, UFUNC_METHODS
from .symbol import (
    TRACERS,
    Symbol,
    alike,
    as_numbers,
    cast,
    checked_arrays,
    is_symbolic,
    stored,
    symbol_of,
    tensor_of,
)

_may_be_real = ContextVar("may_be_real", default=False)  # where the trace has complex numbers


def trace_numpy(f: AnyFunction, inputs: list[Node]) -> Tensor:
    """What `f` returns for one point, as a tensor of scalars."""
    _may_be_real.set(False)
    try:
        with limited_trace(), checked_arrays(), quietly():
            result = tensor_of(f(*map(Symbol, inputs)))
    except Unordered:
        if not _may_be_real.get():
            raise
    else:
        if not (_may_be_real.get() and any(isinstance(item, Complex) for item in result.flat)):
            return result
    raise Untraceable("whether a result of np.emath is complex depends on the coordinates")


def _of_emath(name: str) -> AnyFunction:
    """The rule for a function of `np.emath`, which gives complex numbers only where it must."""

    def rule(a: Any, *rest: Any) -> Any:
        _may_be_real.set(True)
        return getattr(np, name)(a + 0j, *rest)

    return rule


def _traced(f: AnyFunction, rule: AnyFunction, *, shares: bool = False) -> AnyFunction:
    """What f does to symbols, by a rule. If it `shares`, it may return a view of its argument."""

    def traced(*args: Any, out: Any = None, **options: Any) -> Any:
        model = _on_ones(f, *args, **options)
        try:
            result = _like(model, rule(*args, **options), shares)
        except Untraceable:
            raise
        except TypeError as error:
            raise Untraceable(f"this use of {f.__name__} can't be traced") from error
        return stored(result, out[0] if isinstance(out, tuple) else out)

    return traced


def _on_ones(f: AnyFunction, *args: Any, **options: Any) -> Any:
    return f(*map(_ones, args), **{name: _ones(value) for name, value in options.items()})


def _ones(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_ones, value))
    if not is_symbolic(value):
        return 1.0 if callable(value) and not isinstance(value, type | np.poly1d) else value
    symbol = symbol_of(value)
    ones = np.ones(symbol.shape, symbol.dtype)
    return ones if symbol.is_array or isinstance(value, np.ndarray) else ones[()]


def _like(model: Any, result: Any, shares: bool) -> Any:
    if isinstance(model, list | tuple):
        return type(model)(_like(*pair, shares) for pair in zip(model, result, strict=True))
    dtype = np.asarray(model).dtype
    tensor = cast(symbol_of(result), dtype).tensor
    if not shares:
        shape = np.shape(model)  # a reduction's rule leaves out the dimensions of keepdims
        fits = tensor.size == np.size(model)
        tensor = (tensor.reshape(shape) if fits else np.broadcast_to(tensor, shape)).copy()
    return Symbol(tensor if tensor.ndim or shares else tensor[()], dtype, type(model) is np.ndarray)


def _require_constant(*values: object) -> None:
    if is_symbolic(values):
        raise Untraceable("an option depends on the coordinates")


def _moving(f: AnyFunction, count: int | None = 1) -> AnyFunction:
    """The rule for a function that only moves the items of its first `count` arguments."""

    def rule(*args: Any, **options: Any) -> Any:
        rest = () if count is None else args[count:]
        _require_constant(*rest, *options.values())
        symbols = list(map(symbol_of, args[:count]))
        result = f(*(symbol.tensor for symbol in symbols), *rest, **options)
        if not isinstance(result, list | tuple):
            return _moved(result, symbols[0])
        return list(map(_moved, result, symbols * len(result) if count else symbols))

    return rule


def _moved(result: Any, source: Symbol) -> Symbol:
    return Symbol(result, source.dtype, type(result) is np.ndarray)


def _joining(f: AnyFunction) -> AnyFunction:
    def rule(arrays: Any, *rest: Any, dtype: Any = None, casting: Any = None, **axis: Any) -> Any:
        parts = alike(list(arrays))
        return Symbol(f([part.tensor for part in parts], *rest, **axis), parts[0].dtype)

    return rule


def _block(arrays: Any) -> Symbol:
    def tensors(value: Any) -> Any:
        is_row = isinstance(value, list)
        return list(map(tensors, value)) if is_row else cast(symbol_of(value), dtype).tensor

    dtype = _on_ones(np.block, arrays).dtype
    return Symbol(np.block(tensors(arrays)), dtype)


def _pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Any:
    serials = np.arange(1, array.size + 1).reshape(array.shape)
    if mode not in ("constant", "edge", "wrap", "reflect", "symmetric") or np.ndim(constant_values):
        raise Untraceable("this use of pad can't be traced")
    return np.append(constant_values, array)[np.pad(serials, pad_width, mode)]  # type: ignore


def _on_objects(f: AnyFunction, count: int | None) -> AnyFunction:
    """The rule that runs f on objects, if it only adds, multiplies and moves `count` arguments."""

    def objects(arg: Any) -> Any:
        if arg is None or isinstance(arg, str):
            return arg
        symbol = as_numbers(arg)
        return each(partial(Symbol, dtype=symbol.dtype), symbol.tensor)

    def rule(*args: Any, **options: Any) -> Any:
        rest = () if count is None else args[count:]
        _require_constant(*rest, *options.values())
        if np.asarray(_on_ones(f, *args, **options)).dtype == BOOL:
            raise Untraceable(f"there is no rule for {f.__name__} of conditions")
        return f(*map(objects, args[:count]), *rest, **options)

    return rule


def _where(condition: Any, *choices: Any) -> Symbol:
    if len(choices) != 2:
        raise Untraceable("where needs two choices to be traced")
    a, b = alike(choices)
    tensor = elementwise("where", tensor_of(condition), a.tensor, b.tensor)
    return Symbol(tensor if tensor.ndim else tensor[()], a.dtype, is_array=True)


def _select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = _where(condition, choice, default)
    return default


def _piecewise(x: Any, condlist: Any, funclist: Sequence[Any], *args: Any, **options: Any) -> Any:
    """The last piece whose condition holds. Of several items, a piece would see only some."""
    x, conditions = symbol_of(x), list(np.ravel(symbol_of(condlist)))
    if x.size > 1:
        raise Untraceable("there is no rule for piecewise of an array")
    pieces = [f(x.flatten(), *args, **options) if callable(f) else f for f in funclist]
    return _select(conditions[::-1], pieces[: len(conditions)][::-1], *pieces[len(conditions) :])


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    limits = (a_min, np.maximum), (min, np.maximum), (a_max, np.minimum), (max, np.minimum)
    for limit, f in limits:
        a = a if limit is None else f(a, limit)
    return a


def _nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    if x.dtype != FLOAT or not copy and x.is_array:
        raise Untraceable("this use of nan_to_num can't be traced")
    largest = np.finfo(float).max
    ends = largest if posinf is None else posinf, -largest if neginf is None else neginf
    return _where(np.isnan(x), nan, _where(np.isinf(x), _where(x > 0, *ends), x))


def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    _require_constant(xp, fp)
    x = cast(symbol_of(x), FLOAT)
    result = Symbol(each(partial(apply, interpolation(xp, fp)), x.tensor), FLOAT)
    result = result if left is None else _where(x < np.min(xp), left, result)
    return result if right is None else _where(x > np.max(xp), right, result)


def _polyval(p: Any, x: Any) -> Any:
    result, *rest = symbol_of(p.coeffs if isinstance(p, np.poly1d) else p)
    for coefficient in rest:
        result = result * symbol_of(x) + coefficient
    return result


def _round(a: Symbol, decimals: int = 0) -> Any:
    scale = 10.0 ** abs(decimals)
    return np.rint(a * scale) / scale if decimals >= 0 else np.rint(a / scale) * scale


def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    a, b = as_numbers(a), as_numbers(b)
    close = abs(a - b) <= atol + rtol * abs(b)
    return close & np.isfinite(b) | np.isinf(b) & (a * 1.0 == b)


def _elementwise(name: str) -> AnyFunction:
    return lambda a: Symbol(elementwise(name, tensor_of(a)))


def _part(name: str) -> AnyFunction:
    """The rule for real or imag. NumPy would give a view, so this copy can't be written to."""

    def rule(a: Symbol) -> Symbol:
        if name == "real" and a.dtype.kind != "c":
            return a
        tensor = elementwise(name, a.tensor)
        tensor.flags.writeable = False
        return Symbol(tensor, FLOAT, a.is_array)

    return rule


def _astype(a: Symbol, dtype: Any, *, copy: bool = True) -> Symbol:
    result = cast(a, np.dtype(dtype))
    return Symbol(result.tensor.copy(), result.dtype) if copy else result


def _method(name: str) -> AnyFunction:
    def method(a: Any, *args: Any, **options: Any) -> Any:
        return getattr(a, name)(*args, **options)

    method.__name__ = name
    return method


def _of_ufunc(name: str, rule: AnyFunction) -> AnyFunction:
    def traced(ufunc: np.ufunc, *args: Any, **options: Any) -> Any:
        return _traced(getattr(ufunc, name), partial(rule, ufunc))(*args, **options)

    return traced


def _named(names: str) -> list[AnyFunction]:
    """The functions of these names that this release of NumPy has, in any of its modules."""
    modules = np, np.linalg, np.polynomial.polynomial
    found = (vars(module).get(name) for module in modules for name in names.split())
    return [f for f in found if f]


_MOVERS = """
    reshape ravel transpose matrix_transpose swapaxes moveaxis rollaxis squeeze expand_dims copy
    flip fliplr flipud roll rot90 broadcast_to tile repeat take delete diagonal resize
    split array_split hsplit vsplit dsplit unstack
"""
_MOVERS_OF_ALL = "atleast_1d atleast_2d atleast_3d broadcast_arrays meshgrid"
_EMATH = "sqrt log log2 log10 power arcsin arccos arctanh"
_JOINERS = "stack concatenate hstack vstack dstack column_stack"
_ON_OBJECTS = {
    1: "trace diag diagflat tril triu diff ediff1d vander matrix_power polyder",
    2: "dot vdot inner outer matmul vecdot tensordot cross kron convolve trapezoid",
    None: "einsum polyadd polysub polyval2d polygrid2d polyval3d polygrid3d",
}

_RULES: dict[AnyFunction, AnyFunction] = {
    **{f: _joining(f) for f in _named(_JOINERS)},
    **{f: _on_objects(f, count) for count, names in _ON_OBJECTS.items() for f in _named(names)},
    **REDUCTIONS,
    **dict.fromkeys((np.round, np.around), _round),
    **dict.fromkeys((np.zeros_like, np.empty_like), lambda a, dtype=None, *, shape=None: 0),
    np.ones_like: lambda a, dtype=None, *, shape=None: 1,
    np.full_like: lambda a, fill_value, dtype=None, *, shape=None: fill_value,
    np.correlate: lambda a, v, mode="valid": _on_objects(np.correlate, 2)(a, np.conj(v), mode),
    np.block: _block,
    np.pad: _pad,
    np.append: lambda arr, values, axis=None: _joining(np.concatenate)([arr, values], axis),
    np.linalg.multi_dot: lambda arrays: reduce(np.dot, map(symbol_of, arrays)),
    np.isreal: lambda x: x.imag == 0,
    np.iscomplex: lambda x: x.imag != 0,
    np.select: _select,
    np.piecewise: _piecewise,
    np.clip: _clip,
    np.nan_to_num: _nan_to_num,
    np.interp: _interp,
    np.polyval: _polyval,
    np.isclose: _isclose,
    np.sinc: _elementwise("sinc"),
    np.i0: _elementwise("i0"),
    np.angle: lambda z, deg=False: _elementwise("angle")(z) * (180 / np.pi if deg else 1),
}

_SHARING: dict[AnyFunction, AnyFunction] = {
    **{f: _moving(f) for f in _named(_MOVERS)},
    **{f: _moving(f, None) for f in _named(_MOVERS_OF_ALL)},
    np.real: _part("real"),
    np.imag: _part("imag"),
    np.astype: _astype,
}

_METHODS = "sum prod min max all any mean var std cumsum cumprod dot trace round clip"
_MOVING_METHODS = "reshape ravel flatten transpose swapaxes squeeze copy repeat take diagonal"

TRACERS.update({f: _traced(f, rule) for f, rule in _RULES.items()})
TRACERS.update({f: _traced(f, rule, shares=True) for f, rule in _SHARING.items()})
TRACERS.update({f: partial(_on_ones, f) for f in _named("shape ndim size result_type")})
TRACERS.update({f: partial(_on_ones, f) for f in (np.iscomplexobj, np.isrealobj)})
TRACERS.update({("ufunc", name): _of_ufunc(name, rule) for name, rule in UFUNC_METHODS.items()})
TRACERS.update(dict.fromkeys(_named("fix"), np.trunc))
TRACERS.update({getattr(np.emath, name): _of_emath(name) for name in _EMATH.split()})
TRACERS[np.where] = _where  # common and simple enough to need no model

for _name in _METHODS.split():
    setattr(Symbol, _name, _traced(_method(_name), _RULES[getattr(np, _name)]))
for _name in _MOVING_METHODS.split():
    setattr(Symbol, _name, _traced(_method(_name), _moving(_method(_name)), shares=True))
for _name, _f in {"T": np.transpose, "real": np.real, "imag": np.imag}.items():
    setattr(Symbol, _name, property(TRACERS[_f]))
Symbol.astype = _traced(_method("astype"), _astype, shares=True)  # type: ignore[attr-defined]
