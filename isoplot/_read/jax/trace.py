"""Trace jax.numpy code, by reading its jaxpr.

A function with a step that can't be read becomes a single operation, which JAX runs and
differentiates whole.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..._graph.complexes import Complex, Scalar
from ..._graph.functions import Untraceable
from ..._graph.node import Node, apply
from ..._graph.operations import Operation
from ..._util.arrays import quietly
from ..._util.lazy import jax, jnp
from ..._util.types import AnyFunction, Array
from ..tensors import Tensor, limited_trace
from .jaxprs import read_jaxpr
from .scope import jax_scope

_BATCHES = (256, 4096, 65536)  # padding to a few sizes keeps the compiles few


def trace_jax(f: AnyFunction, inputs: Sequence[Node]) -> Tensor:
    """What `f` returns for one point, as a tensor of scalars."""

    def stacked(*args: Any) -> Any:  # a new function each time, since JAX caches by identity
        result = f(*args)
        return jnp.asarray(result) if isinstance(result, list | tuple) else result

    with jax_scope(), quietly():
        traced = jax.make_jaxpr(stacked)(*[jax.ShapeDtypeStruct((), np.float64)] * len(inputs))
        try:
            with limited_trace():
                (result,) = read_jaxpr(traced, [np.asarray(node, dtype=object) for node in inputs])
            return result
        except Untraceable:
            return _as_one_operation(traced, inputs)


def _as_one_operation(traced: Any, inputs: Sequence[Node]) -> Tensor:
    def component(part: AnyFunction, index: tuple[int, ...], *args: Any) -> Any:
        doubles = (jnp.asarray(arg, float) for arg in args)
        (result,) = jax.core.eval_jaxpr(traced.jaxpr, traced.consts, *doubles)
        return part(jnp.asarray(result)[index]).astype(float)

    def node(part: AnyFunction, index: tuple[int, ...]) -> Node:
        return apply(jax_operation(partial(component, part, index), len(inputs)), *inputs)

    def item(index: tuple[int, ...]) -> Scalar:
        real = node(jnp.real, index)
        if output.dtype.kind == "c":
            return Complex(real, node(jnp.imag, index))
        return apply("less_equal", 0.5, real) if output.dtype == bool else real

    (output,) = traced.out_avals
    result = np.empty(output.shape, dtype=object)
    for index in np.ndindex(output.shape):
        result[index] = item(index)
    return result


def jax_operation(f: AnyFunction, arity: int) -> Operation:
    """An operation made from a JAX function of `arity` scalars."""
    if not _compiles(f, arity):
        raise Untraceable("JAX can't run the function on a batch of points")
    for mode in (jax.jacfwd, jax.grad):
        partials: list[AnyFunction] = [partial(_slope, mode(f, index)) for index in range(arity)]
        if _compiles(lambda *args, partials=partials: sum(g(*args) for g in partials), arity):
            return _with_derivatives(f, partials)
    # Without a JAX form, an operation is known to need finite differences.
    return Operation("jax function", arity, _on_numpy(f, arity))


def _with_derivatives(f: AnyFunction, partials: list[AnyFunction]) -> Operation:
    arity = len(partials)
    steps = [Operation("jax slope", arity, _on_numpy(g, arity), jnp.vectorize(g)) for g in partials]

    def derivatives(_: Node, *args: Node) -> tuple[Node, ...]:
        return tuple(apply(step, *args) for step in steps)

    return Operation(
        "jax function", arity, _on_numpy(f, arity), jnp.vectorize(f), derivatives=derivatives
    )


def _slope(derivative: AnyFunction, *args: Any) -> Any:
    return derivative(*(jnp.asarray(arg, float) for arg in args))


def _compiles(f: AnyFunction, arity: int) -> bool:
    """JAX reports a missing rule by many kinds of exception, and some only as it lowers."""
    try:
        jax.jit(jax.vmap(f)).lower(*[jax.ShapeDtypeStruct((2,), np.float64)] * arity)
    except Exception:
        return False
    return True


def _on_numpy(f: AnyFunction, arity: int) -> AnyFunction:
    compiled = jax.jit(jax.vmap(f))

    def values(*args: Array) -> Array:
        arrays = np.broadcast_arrays(*args)
        count = arrays[0].size
        batch = next((size for size in _BATCHES if size >= count), _BATCHES[-1])
        padded = np.zeros((arity, max(-(-count // batch), 1), batch))
        padded.reshape(arity, -1)[:] = [np.resize(a, padded[0].size) for a in arrays]
        with jax_scope():
            rows = [np.asarray(compiled(*padded[:, row])) for row in range(padded.shape[1])]
        return np.concatenate(rows)[:count].reshape(arrays[0].shape)

    return values
