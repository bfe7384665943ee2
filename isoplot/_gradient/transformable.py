"""A formula in JAX, for the user's own `jit`, `vmap` and `grad`.

Reverse mode multiplies the slope of every step by a weight. For a branch that was not taken the
weight is 0, but the slope may be NaN or infinite, as that of √x is at 0, and so would spoil the
whole gradient. Here such a slope counts as 0.
"""

from functools import lru_cache, partial
from types import ModuleType
from typing import Any

import numpy as np

from .._graph.operations import Operation
from .._program.arithmetic import Dual, Jax
from .._util.arguments import tracer_error
from .._util.lazy import jax, jnp
from .._util.types import AnyFunction, Array, Vectors
from .autodiff import Duals, is_differentiable
from .distance import distance_estimate, signed_distance


class Transformable(Jax):
    """The arithmetic of JAX arrays, in which each step has the library's own derivatives."""

    def apply(self, operation: Operation, args: list[Array]) -> Array:
        is_plain = operation.exact or operation.name in ("add", "subtract", "signed")
        # A user's own JAX code may hold tracers, and is differentiated as it was written.
        if is_plain or operation.jax and not (operation.bounds and is_differentiable([operation])):
            return super().apply(operation, args)
        return _step(operation)(*(jnp.asarray(arg, float) for arg in args))


def with_finite_slopes(f: AnyFunction, slope: AnyFunction | None = None) -> AnyFunction:
    """An elementwise f, whose slope by argument k is `slope(k, *args)` where that is finite."""
    guarded, slope = jax.custom_jvp(f), slope or partial(_slope_by_jax, f)

    @guarded.defjvp
    def _(args: tuple[Array, ...], changes: tuple[Array, ...]) -> tuple[Array, Array]:
        value = guarded(*args)
        slopes = (jnp.nan_to_num(slope(k, *args), posinf=0, neginf=0) for k in range(len(args)))
        return value, sum(map(jnp.multiply, slopes, changes), jnp.zeros_like(value))

    return guarded


def _slope_by_jax(f: AnyFunction, k: int, *args: Array) -> Array:
    def along(x: Array) -> Array:
        return f(*args[:k], x, *args[k + 1 :])

    return jax.jvp(along, [args[k]], [jnp.ones_like(args[k])])[1]


@lru_cache(maxsize=256)
def _step(operation: Operation) -> AnyFunction:
    def slope(k: int, *args: Any) -> Array:
        if not is_differentiable([operation]):
            raise tracer_error()
        return Duals(Jax()).apply(operation, [*args[:k], Dual(args[k], 1.0), *args[k + 1 :]]).change

    return with_finite_slopes(lambda *args: Jax().apply(operation, [*args]), slope)


def estimate(value: Array, gradient: Vectors, xp: ModuleType) -> Array:
    """The distance estimate, whose own gradient in JAX is finite where it is infinite or NaN."""
    if xp is np:
        return distance_estimate(value, gradient)
    guarded = with_finite_slopes(lambda value, *parts: signed_distance(value, parts, jnp))
    return jnp.abs(guarded(*jnp.broadcast_arrays(value, *gradient)))
