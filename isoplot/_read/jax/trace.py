"""Trace jax.numpy code, by reading its jaxpr.

A function with a step that can't be read becomes a single operation, which JAX runs and
differentiates itself. Primitives come and go between releases, so they are matched by name.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from ..._graph.complexes import Complex, Scalar, nodes_of
from ..._graph.functions import Untraceable, call
from ..._graph.node import Node, apply
from ..._graph.operations import Operation
from ..._graph.tables import interpolation
from ..._util.arrays import quietly
from ..._util.lazy import jax, jnp
from ..._util.types import AnyFunction, Array, Params
from ..tensors import Tensor, constants, each, limited_trace, spend
from .primitives import by_rule, chosen, dtypes_of, library_rule
from .scope import jax_scope

if TYPE_CHECKING:
    from jax.extend.core import ClosedJaxpr, JaxprEqn

_BATCHES = (256, 4096, 65536)  # padding to a few sizes keeps the compiles few
Value = Any  # a tensor, or an array of constants that no rule has needed yet


def trace_jax(f: AnyFunction, inputs: Sequence[Node]) -> Tensor:
    """What `f` returns for one point, as a tensor of scalars."""

    def stacked(*args: Array) -> Array:  # a new function each time, since JAX caches by identity
        result = f(*args)
        return jnp.asarray(result) if isinstance(result, list | tuple) else result

    with jax_scope(), quietly():
        traced = jax.make_jaxpr(stacked)(*[jax.ShapeDtypeStruct((), np.float64)] * len(inputs))
        try:
            with limited_trace():
                (result,) = _read(traced, [np.asarray(node, dtype=object) for node in inputs])
                return _tensor(result)
        except Untraceable:
            return _as_one_operation(traced, inputs)


def _read(closed: "ClosedJaxpr", args: Sequence[Value]) -> list[Value]:
    jaxpr = getattr(closed, "jaxpr", closed)
    values = dict(zip(jaxpr.invars, args, strict=True))
    values.update(zip(jaxpr.constvars, getattr(closed, "consts", ()), strict=True))

    def value(atom: Any) -> Value:
        return np.asarray(atom.val, atom.aval.dtype) if hasattr(atom, "val") else values[atom]

    for equation in jaxpr.eqns:
        results = _read_equation(equation, [value(atom) for atom in equation.invars])
        values.update(zip(equation.outvars, results, strict=True))
    return [value(atom) for atom in jaxpr.outvars]


def _read_equation(equation: "JaxprEqn", args: list[Value]) -> Sequence[Value]:
    name, params = equation.primitive.name, equation.params
    if name in _CALLS:
        return _call(equation, params[_CALLS[name]], args)
    if name in _CONTROL:
        return _CONTROL[name](args, params)
    if name in _INDEXED and not _are_constant(args):
        return [_rearranged(equation, args)]
    try:
        return by_rule(equation, list(map(_tensor, args)))
    except Untraceable:
        if not _are_constant(args) or equation.effects:
            raise
    return _run(equation, args)


def _is_tensor(value: Value) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == object


def _tensor(value: Value) -> Tensor:
    if not _is_tensor(value) and getattr(value.dtype, "kind", "?") not in "biufc":
        raise Untraceable(f"there is no rule for {value.dtype}")
    return value if _is_tensor(value) else constants(value)


def _are_constant(values: Sequence[Value]) -> bool:
    items = (item for value in values if _is_tensor(value) for item in value.flat)
    return all(node.value is not None for item in items for node in nodes_of(item))


def _array(value: Value, dtype: DTypeLike = float) -> Array:
    """A constant as an array of numbers."""
    if not _are_constant([value]):
        raise Untraceable("an index, a table or a loop's length depends on the coordinates")
    if not _is_tensor(value):
        return value
    items = [
        complex(a.re.value, a.im.value) if isinstance(a, Complex) else a.value for a in value.flat
    ]
    return np.array(items).astype(dtype).reshape(value.shape)


def _run(equation: "JaxprEqn", args: Sequence[Value]) -> list[Value]:
    """Have JAX take a step on constants."""
    arrays = map(_array, args, dtypes_of(equation.invars))
    results = equation.primitive.bind(*arrays, **equation.params)
    return results if equation.primitive.multiple_results else [results]


def _rearranged(equation: "JaxprEqn", args: list[Value]) -> Tensor:
    """Have JAX move serial numbers in place of the items. No fill value is mistaken for one."""
    items: list[Scalar] = []
    args, first = list(args), 1_000_003
    (dtype,) = dtypes_of(equation.outvars)
    if dtype.itemsize < 4:  # too narrow to hold the serial numbers
        raise Untraceable(f"there is no rule for indexing an array of {dtype}")
    for place in _INDEXED[equation.primitive.name]:
        tensor = _tensor(args[place])
        serials = first + len(items) + np.arange(tensor.size)
        args[place] = serials.reshape(tensor.shape).astype(dtype)
        items += tensor.flat
    picks = np.real(_run(equation, args)[0]).astype(float) - first
    if not ((picks >= 0) & (picks < len(items))).all():
        raise Untraceable("an index is out of range")
    return each(lambda pick: items[int(pick)], picks)


def _call(equation: "JaxprEqn", body: "ClosedJaxpr", args: list[Value]) -> Sequence[Value]:
    name, _, place = getattr(body, "jaxpr", body).debug_info.func_src_info.partition(" at ")
    name = name.lstrip("_") if "jax/_src/" in place.replace("\\", "/") else ""
    if name == "interp" and len(args) == 3:
        return [_interp(body, *args)]
    if not _are_constant(args) and (rule := library_rule(name, equation)):
        return rule(*map(_tensor, args[equation.params.get("num_consts", 0) :]))
    return _read(body, args)


def _interp(body: "ClosedJaxpr", x: Value, knots: Value, values: Value) -> Tensor:
    jaxpr: Any = getattr(body, "jaxpr", body)
    avals = [atom.aval for atom in jaxpr.invars]
    table = _array(knots, avals[1].dtype), _array(values, avals[2].dtype)
    operation = interpolation(*table)
    # Whether it extrapolates shows only in its values.
    run = jax.jit(lambda x: jax.core.eval_jaxpr(jaxpr, getattr(body, "consts", ()), x, *table))
    for far in (-1e30, 1e30):  # beyond any table, and still within float32
        (end,) = run(np.full(avals[0].shape, far, avals[0].dtype))
        if avals[0].dtype != float or (end != operation.numpy(far)).any():
            raise Untraceable("there is no rule for this kind of interpolation")
    return each(lambda a: apply(operation, call("positive", a)), _tensor(x))


def _cond(args: list[Value], params: Params) -> list[Value]:
    which: Node = _tensor(args[0]).item()
    if which.value is not None:
        return _read(params["branches"][int(which.value)], args[1:])
    branches = [map(_tensor, _read(branch, args[1:])) for branch in params["branches"]]
    return [each(chosen, which, *cases) for cases in zip(*branches, strict=True)]


def _scan(args: list[Value], params: Params) -> list[Value]:
    if "num_consts" in params:
        fixed, carried = params["num_consts"], params["num_carry"]
    else:
        fixed, carried, _ = map(len, params["ft_in"].unpack())
    if not params["length"]:
        raise Untraceable("there is no rule for an empty scan")
    sequences = list(map(_tensor, args[fixed + carried :]))
    carry, rows = args[fixed : fixed + carried], []
    order = slice(None, None, -1 if params["reverse"] else 1)
    spend(params["length"])
    for turn in range(params["length"])[order]:
        items = [sequence[turn, ...] for sequence in sequences]
        results = _read(params["jaxpr"], [*args[:fixed], *carry, *items])
        carry = results[:carried]
        rows.append(list(map(_tensor, results[carried:])))
    return [*carry, *map(np.stack, zip(*rows[order], strict=True))]


def _while(args: list[Value], params: Params) -> list[Value]:
    first, end = params["cond_nconsts"], params["cond_nconsts"] + params["body_nconsts"]
    carry = args[end:]
    while _array(*_read(params["cond_jaxpr"], [*args[:first], *carry])).all():
        spend(1)
        carry = _read(params["body_jaxpr"], [*args[first:end], *carry])
    return carry


def _as_one_operation(traced: "ClosedJaxpr", inputs: Sequence[Node]) -> Tensor:
    def node(part: AnyFunction, index: tuple[int, ...]) -> Node:
        def component(*args: Array) -> Array:
            (result,) = jax.core.eval_jaxpr(traced.jaxpr, traced.consts, *args)
            return part(jnp.asarray(result)[index]).astype(float)

        return apply(_operation(_in_doubles(component), len(inputs)), *inputs)

    (output,) = traced.out_avals
    result = np.empty(output.shape, dtype=object)
    for index in np.ndindex(output.shape):
        real = node(jnp.real, index)
        if output.dtype.kind == "c":
            result[index] = Complex(real, node(jnp.imag, index))
        else:
            result[index] = apply("less_equal", 0.5, real) if output.dtype == bool else real
    return result


def _operation(f: AnyFunction, arity: int) -> Operation:
    """An operation made from a JAX function of `arity` scalars."""
    if not _compiles(f, arity):
        raise Untraceable("JAX can't run the function on a batch of points")
    for mode in (jax.jacfwd, jax.grad):
        partials = [_in_doubles(mode(f, index)) for index in range(arity)]
        if _compiles(lambda *args, partials=partials: sum(g(*args) for g in partials), arity):
            break
    else:  # without a JAX form, an operation is known to need finite differences
        return Operation("jax function", arity, _forms(f)[0])
    steps = [Operation("jax partial", arity, *_forms(g)) for g in partials]

    def derivatives(_: Node, *args: Node) -> tuple[Node, ...]:
        return tuple(apply(step, *args) for step in steps)

    return Operation("jax function", arity, *_forms(f), derivatives=derivatives)


def _in_doubles(f: AnyFunction) -> AnyFunction:
    return lambda *args: f(*(jnp.asarray(arg, float) for arg in args))


def _compiles(f: AnyFunction, arity: int) -> bool:
    """Whether JAX can batch f. It reports a missing rule in many ways, some only as it lowers."""
    try:
        jax.jit(jax.vmap(f)).lower(*[jax.ShapeDtypeStruct((2,), np.float64)] * arity)
    except Exception:
        return False
    return True


def _forms(f: AnyFunction) -> tuple[AnyFunction, AnyFunction]:
    """A function of scalars as one of NumPy's arrays, and as one of JAX's."""
    compiled = jax.jit(jax.vmap(f))

    def values(*args: Array) -> Array:
        arrays = np.broadcast_arrays(*args)
        count = arrays[0].size
        batch = next((size for size in _BATCHES if size >= count), _BATCHES[-1])
        padded = np.array([np.resize(a, (-(-count // batch) or 1, batch)) for a in arrays], float)
        with jax_scope():
            rows = [np.asarray(compiled(*row)) for row in padded.swapaxes(0, 1)]
        return np.concatenate(rows)[:count].reshape(arrays[0].shape)

    return values, jnp.vectorize(f)


_CALLS = {
    "jit": "jaxpr",
    "remat2": "jaxpr",
    "closed_call": "call_jaxpr",
    "custom_jvp_call": "call_jaxpr",
    "custom_vjp_call": "call_jaxpr",
}


_CONTROL = {"cond": _cond, "scan": _scan, "while": _while}


# Primitives that only move items, and which of their arguments hold those. The rest are indices.
_INDEXED = {"gather": [0], "scatter": [0, 2], "pad": [0, 1], "dynamic_update_slice": [0, 1]}
