"""Trace jax.numpy code, by reading its jaxpr.

Primitives come and go between releases of JAX, so they are matched by name. A function that
uses an unknown one becomes a single operation, which JAX runs and differentiates whole.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .._types import Array
from .complexes import Complex, Scalar, call_scalar
from .functions import Untraceable, as_condition, as_number
from .jax_scope import jax_scope
from .node import Node, apply
from .operations import Operation
from .tensors import Tensor, constants, contract, each, elementwise, fold, limited_trace

_BATCHES = (256, 4096, 65536)  # padding to a few sizes keeps the compiles few


def trace_jax(f: Callable[..., Any], inputs: Sequence[Node]) -> Tensor:
    """What `f` returns for one point, as a tensor of scalars."""
    import jax
    import jax.numpy as jnp

    def stacked(*args: Any) -> Any:  # a new function each time, since JAX caches by identity
        result = f(*args)
        return jnp.asarray(result) if isinstance(result, list | tuple) else result

    with jax_scope():
        traced = jax.make_jaxpr(stacked)(*[jax.ShapeDtypeStruct((), np.float64)] * len(inputs))
        try:
            with limited_trace():
                (result,) = _read(traced, [np.asarray(node, dtype=object) for node in inputs])
            return result
        except Untraceable:
            return _as_one_operation(traced, inputs)


def jax_operation(f: Callable[..., Any], arity: int) -> Operation:
    """An operation made from a JAX function of `arity` scalars."""
    import jax
    import jax.numpy as jnp

    batched = jnp.vectorize(f)
    compiled = jax.jit(batched)

    def on_numpy(*args: Array) -> Array:
        arrays = np.broadcast_arrays(*args)
        count = arrays[0].size
        batch = next((size for size in _BATCHES if size >= count), _BATCHES[-1])
        padded = np.zeros((arity, max(-(-count // batch), 1), batch))
        padded.reshape(arity, -1)[:] = [np.resize(a, padded[0].size) for a in arrays]
        with jax_scope():
            rows = [np.asarray(compiled(*padded[:, row])) for row in range(padded.shape[1])]
        return np.concatenate(rows)[:count].reshape(arrays[0].shape)

    return Operation("jax function", arity, on_numpy, batched)


def _as_one_operation(traced: Any, inputs: Sequence[Node]) -> Tensor:
    import jax

    (output,) = traced.out_avals
    if np.issubdtype(output.dtype, np.complexfloating):
        raise Untraceable("the result is complex")

    def component(index: tuple[int, ...], *args: Any) -> Any:
        doubles = (jax.numpy.asarray(arg, float) for arg in args)
        return jax.core.eval_jaxpr(traced.jaxpr, traced.consts, *doubles)[0][index].astype(float)

    result = np.empty(output.shape, dtype=object)
    for index in np.ndindex(output.shape):
        node = apply(jax_operation(partial(component, index), len(inputs)), *inputs)
        result[index] = apply("less_equal", 0.5, node) if output.dtype == bool else node
    return result


def _read(closed: Any, args: Sequence[Tensor]) -> list[Tensor]:
    jaxpr = getattr(closed, "jaxpr", closed)
    values = dict(zip(jaxpr.invars, args, strict=True))
    values.update(zip(jaxpr.constvars, map(constants, getattr(closed, "consts", ())), strict=True))

    def value(atom: Any) -> Tensor:
        return constants(atom.val) if hasattr(atom, "val") else values[atom]

    for equation in jaxpr.eqns:
        results = _read_equation(equation, [value(atom) for atom in equation.invars])
        values.update(zip(equation.outvars, (np.asarray(r, object) for r in results), strict=True))
    return [value(atom) for atom in jaxpr.outvars]


def _read_equation(equation: Any, args: list[Tensor]) -> list[Tensor]:
    name, params = equation.primitive.name, equation.params
    if name in _CALLS:
        body = params[_CALLS[name]]
        if _library_function(body) in _WHOLE_FUNCTIONS:
            return [elementwise(_WHOLE_FUNCTIONS[_library_function(body)], *args)]
        return _read(body, args)
    if name in _SEVERAL_RESULTS:
        return list(_SEVERAL_RESULTS[name](args, params))
    if name == "div" and np.issubdtype(equation.outvars[0].aval.dtype, np.integer):
        return [elementwise("trunc", elementwise("divide", *args))]
    if name in _RULES:
        return [_RULES[name](args, params)]
    if name in _ELEMENTWISE:
        return [elementwise(_ELEMENTWISE[name], *args)]
    raise Untraceable(f"there is no rule for {name}")


def _library_function(body: Any) -> str:
    """The name of the function of JAX's own that `body` came from, if it is one."""
    name, _, place = getattr(body, "jaxpr", body).debug_info.func_src_info.partition(" at ")
    return name.lstrip("_") if "jax/_src/" in place.replace("\\", "/") else ""


def _convert(args: list[Tensor], params: Any) -> Tensor:
    kind = np.dtype(params["new_dtype"]).kind
    if kind == "c":
        return elementwise("add", args[0], 0j)
    real = elementwise("real", args[0]) if isinstance(args[0].flat[0], Complex) else args[0]
    if kind == "b":
        return each(as_condition, real)
    return each(as_number, real) if kind == "f" else elementwise("trunc", real)


def _select(args: list[Tensor], _: Any) -> Tensor:
    which, result, *others = args
    for number, case in enumerate(others, start=1):
        is_choice = which.flat[0].is_condition
        result = elementwise(
            "where", which if is_choice else elementwise("equal", which, number), case, result
        )
    return result


def _broadcast(args: list[Tensor], params: Any) -> Tensor:
    shape = np.ones(len(params["shape"]), dtype=int)
    shape[list(params["broadcast_dimensions"])] = args[0].shape
    return np.broadcast_to(args[0].reshape(shape), params["shape"])


def _slice(args: list[Tensor], params: Any) -> Tensor:
    strides = params["strides"] or [1] * args[0].ndim
    return args[0][tuple(map(slice, params["start_indices"], params["limit_indices"], strides))]


def _dynamic_slice(args: list[Tensor], params: Any) -> Tensor:
    array, *starts = args
    if any(start.item().value is None for start in starts):
        raise Untraceable("an index depends on the coordinates")
    sizes = np.array(params["slice_sizes"])
    first = np.clip([int(start.item().value) for start in starts], 0, array.shape - sizes)
    return array[tuple(map(slice, first, first + sizes))]


def _dot(args: list[Tensor], params: Any) -> Tensor:
    (a_axes, b_axes), (batch, _) = params["dimension_numbers"]
    if batch:
        raise Untraceable("there is no rule for a batched product")
    return contract(args[0], args[1], a_axes, b_axes)


def _multiply(a: Scalar, b: Scalar) -> Scalar:
    """A product, or the gamma function, which JAX spells as its sign times its size."""
    if isinstance(a, Node) and a.name == "gammasgn":
        size = apply("exp", apply("gammaln", *a.args))
        return apply("gamma", *a.args) if b is size else call_scalar("multiply", a, b)
    return call_scalar("multiply", a, b)


def _polynomial(args: list[Tensor], _: Any) -> Tensor:
    x, *coefficients, result = args
    for coefficient in reversed(coefficients):
        result = elementwise("add", elementwise("multiply", result, x), coefficient)
    return result


def _round(args: list[Tensor], params: Any) -> Tensor:
    if params["rounding_method"].name == "TO_NEAREST_EVEN":
        return elementwise("rint", *args)
    half = elementwise("copysign", 0.5, *args)
    return elementwise("trunc", elementwise("add", args[0], half))


def _cond(args: list[Tensor], params: Any) -> list[Tensor]:
    branches = [_read(branch, args[1:]) for branch in params["branches"]]
    return [_select([args[0], *cases], params) for cases in zip(*branches, strict=True)]


def _scan(args: list[Tensor], params: Any) -> list[Tensor]:
    if "num_consts" in params:
        fixed, carried = params["num_consts"], params["num_carry"]
    else:
        fixed, carried, _ = map(len, params["ft_in"].unpack())
    carry, rows = args[fixed : fixed + carried], []
    order = slice(None, None, -1 if params["reverse"] else 1)
    for turn in range(params["length"])[order]:
        items = [sequence[turn, ...] for sequence in args[fixed + carried :]]
        results = _read(params["jaxpr"], [*args[:fixed], *carry, *items])
        carry = results[:carried]
        rows.append(results[carried:])
    return [*carry, *map(np.stack, zip(*rows[order], strict=True))]


def _reduction(name: str) -> Callable[[list[Tensor], Any], Tensor]:
    return lambda args, params: fold(name, args[0], params["axes"])


_CALLS = {
    "jit": "jaxpr",
    "remat2": "jaxpr",
    "closed_call": "call_jaxpr",
    "custom_jvp_call": "call_jaxpr",
    "custom_vjp_call": "call_jaxpr",
}

# JAX builds these from comparisons, selections and bits, which would look like jumps.
_WHOLE_FUNCTIONS = {
    **{name: name for name in ("hypot", "remainder", "sinc", "logaddexp", "floor_divide")},
    **{name: name for name in ("copysign", "signbit", "gammasgn")},
    "gamma_real_impl": "gamma",
}

_SAME_NAME = (
    "add sqrt cbrt square exp exp2 expm1 log log2 log1p sin cos tan sinh cosh tanh floor ceil sign "
    "erf erfc digamma real imag"
)
_RENAMED = {
    "sub": "subtract", "div": "divide", "neg": "negative", "pow": "power",
    "rem": "fmod", "abs": "absolute", "min": "minimum", "max": "maximum",
    "add_any": "add", "asin": "arcsin", "acos": "arccos", "atan": "arctan",
    "atan2": "arctan2", "asinh": "arcsinh", "acosh": "arccosh", "atanh": "arctanh",
    "lgamma": "gammaln", "erf_inv": "erfinv", "logistic": "expit", "lt": "less",
    "le": "less_equal", "gt": "greater", "ge": "greater_equal", "eq": "equal",
    "ne": "not_equal", "is_finite": "isfinite", "and": "bitwise_and", "or": "bitwise_or",
    "xor": "bitwise_xor", "not": "invert", "conj": "conjugate",
}  # fmt: skip
_ELEMENTWISE = {name: name for name in _SAME_NAME.split()} | _RENAMED

_RULES: dict[str, Callable[[list[Tensor], Any], Tensor]] = {
    **dict.fromkeys(("copy", "copy_p", "stop_gradient"), lambda args, _: args[0]),
    "integer_pow": lambda args, params: elementwise("power", args[0], params["y"]),
    "rsqrt": lambda args, _: elementwise("reciprocal", elementwise("sqrt", *args)),
    "one_minus_square": lambda args, _: each(lambda a: 1 - a * a, *args),
    "clamp": lambda args, _: elementwise("clip", args[1], args[0], args[2]),
    "complex": lambda args, _: each(Complex, *args),
    "mul": lambda args, _: each(_multiply, *args),
    "polynomial": _polynomial,
    "round": _round,
    "convert_element_type": _convert,
    "select_n": _select,
    "broadcast_in_dim": _broadcast,
    "slice": _slice,
    "dynamic_slice": _dynamic_slice,
    "dot_general": _dot,
    "reshape": lambda args, params: args[0].reshape(params["new_sizes"]),
    "squeeze": lambda args, params: np.squeeze(args[0], tuple(params["dimensions"])),
    "transpose": lambda args, params: np.transpose(args[0], params["permutation"]),
    "rev": lambda args, params: np.flip(args[0], params["dimensions"]),
    "stack": lambda args, params: np.stack(args, params["axis"]),
    "concatenate": lambda args, params: np.concatenate(args, params["dimension"]),
    "iota": lambda _, params: constants(np.indices(params["shape"])[params["dimension"]]),
    "reduce_sum": _reduction("add"),
    "reduce_prod": _reduction("multiply"),
    "reduce_min": _reduction("minimum"),
    "reduce_max": _reduction("maximum"),
    "reduce_and": _reduction("logical_and"),
    "reduce_or": _reduction("logical_or"),
}

_SEVERAL_RESULTS: dict[str, Callable[[list[Tensor], Any], Sequence[Tensor]]] = {
    "cond": _cond,
    "scan": _scan,
    "unstack": lambda args, params: np.moveaxis(args[0], params["axis"], 0),
    "split": lambda args, params: np.split(
        args[0], np.cumsum(params["sizes"])[:-1], params["axis"]
    ),
}
