"""A jaxpr, unrolled into a node for each scalar.

Primitives come and go between releases, so they are matched by name.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from ..._graph.complexes import Complex, Scalar, nodes_of
from ..._graph.functions import Untraceable, call
from ..._graph.node import Node, apply
from ..._graph.tables import interpolation
from ..._util.lazy import jax
from ..._util.types import Array, Params
from ..tensors import Tensor, constants, each, spend
from .primitives import by_rule, chosen, dtypes_of, library_rule

if TYPE_CHECKING:
    from jax.extend.core import ClosedJaxpr, JaxprEqn

Value = Any  # a tensor, or an array of constants that no rule has needed yet


def read_jaxpr(closed: "ClosedJaxpr", args: Sequence[Value], wanted: Any = None) -> list[Value]:
    """A jaxpr's results, or the `wanted` variables, for tensors of scalars or arrays of numbers."""
    jaxpr = getattr(closed, "jaxpr", closed)
    values = dict(zip(jaxpr.invars, args, strict=True))
    values.update(zip(jaxpr.constvars, getattr(closed, "consts", ()), strict=True))

    def value(atom: Any) -> Value:
        return np.asarray(atom.val, atom.aval.dtype) if hasattr(atom, "val") else values[atom]

    for equation in jaxpr.eqns:
        results = _read_equation(equation, [value(atom) for atom in equation.invars])
        values.update(zip(equation.outvars, results, strict=True))
    return [value(atom) for atom in wanted or jaxpr.outvars]


def _read_equation(equation: "JaxprEqn", args: list[Value]) -> Sequence[Value]:
    name, params = equation.primitive.name, equation.params
    if name in _CALLS:
        return _call(equation, params[_CALLS[name]], args)
    if name in _CONTROL:
        return _CONTROL[name](args, params)
    if name in _INDEXED and not _are_constant(args):
        return [_rearranged(equation, args)]
    try:
        return by_rule(equation, list(map(as_tensor, args)))
    except Untraceable:
        if not _are_constant(args) or equation.effects:
            raise
    return _run(equation, args)


def _is_tensor(value: Value) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == object


def as_tensor(value: Value) -> Tensor:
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
    with jax.ensure_compile_time_eval():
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
        tensor = as_tensor(args[place])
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
        return rule(*map(as_tensor, args[equation.params.get("num_consts", 0) :]))
    return read_jaxpr(body, args)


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
    return each(lambda a: apply(operation, call("positive", a)), as_tensor(x))


def _cond(args: list[Value], params: Params) -> list[Value]:
    which: Node = as_tensor(args[0]).item()
    if which.value is not None:
        return read_jaxpr(params["branches"][int(which.value)], args[1:])
    branches = [map(as_tensor, read_jaxpr(branch, args[1:])) for branch in params["branches"]]
    return [each(chosen, which, *cases) for cases in zip(*branches, strict=True)]


def _scan(args: list[Value], params: Params) -> list[Value]:
    if "num_consts" in params:
        fixed, carried = params["num_consts"], params["num_carry"]
    else:
        fixed, carried, _ = map(len, params["ft_in"].unpack())
    if not params["length"]:
        raise Untraceable("there is no rule for an empty scan")
    sequences = list(map(as_tensor, args[fixed + carried :]))
    carry, rows = args[fixed : fixed + carried], []
    order = slice(None, None, -1 if params["reverse"] else 1)
    spend(params["length"])
    for turn in range(params["length"])[order]:
        items = [sequence[turn, ...] for sequence in sequences]
        results = read_jaxpr(params["jaxpr"], [*args[:fixed], *carry, *items])
        carry = results[:carried]
        rows.append(list(map(as_tensor, results[carried:])))
    return [*carry, *map(np.stack, zip(*rows[order], strict=True))]


def _while(args: list[Value], params: Params) -> list[Value]:
    first, end = params["cond_nconsts"], params["cond_nconsts"] + params["body_nconsts"]
    carry = args[end:]
    while _array(*read_jaxpr(params["cond_jaxpr"], [*args[:first], *carry])).all():
        spend(1)
        carry = read_jaxpr(params["body_jaxpr"], [*args[first:end], *carry])
    return carry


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
