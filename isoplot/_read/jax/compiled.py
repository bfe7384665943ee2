"""One result of a jaxpr as a single operation, which JAX runs and differentiates itself."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from threading import Lock
from typing import Any

import numpy as np

from ..._graph.opaque import Opaque, opaque
from ..._graph.operations import Operation
from ..._util.arrays import chunks
from ..._util.lazy import jax, jnp
from ..._util.types import AnyFunction, Array, Floats, Points
from .scope import jax_scope, running

_BATCH, _ACCELERATOR_BATCH = 2048, 2**16  # points; one size takes one compile

_FOREIGN = {"custom_vjp_call", "pure_callback", "io_callback", "ffi_call", "nextafter"}


class Compiled:
    """A function of some arrays and of scalar coordinates. New arrays need no new compile."""

    def __init__(self, f: AnyFunction, inputs: Sequence[Any], arity: int, names: set[str]) -> None:
        """`inputs` are the types of the arrays and coordinates; `names`, f's primitives."""
        self._f, self._inputs, self._arity, self._names = f, inputs, arity, names
        self._doubles = inputs[-1].dtype == np.float64
        self._lock = Lock()  # or each thread that casts rays would compile the same function

    def operation(
        self, arrays: Sequence[Array], cost: int, is_stepped: bool, total: bool
    ) -> Operation:
        precision = float(np.finfo(self._inputs[-1].dtype).eps)
        form = Opaque(partial(self._run, "_values", arrays), precision, is_stepped)
        gradient = partial(self._run, "_gradients", arrays) if self._mode else None
        return opaque(form, gradient, self._arity, cost, total, partial(self._in_jax, arrays))

    def _at(self, arrays: Sequence[Array], point: Array) -> Array:
        with jax_scope(self._doubles):
            pairs = zip([*arrays, *point], self._inputs, strict=True)
            return self._f(*(jnp.asarray(x, like.dtype) for x, like in pairs))

    @cached_property
    def _mode(self) -> AnyFunction | None:
        """The mode of autodiff that suits it. A loop is best forward, and all else in reverse."""
        if not self._names & _FOREIGN:
            return (jax.jacfwd if self._names & {"while", "scan"} else jax.grad)(self._at, 1)
        *arrays, like = self._inputs[: len(self._inputs) - self._arity + 1]
        for mode in (jax.jacfwd(self._at, 1), jax.grad(self._at, 1)):
            with suppress(Exception), jax_scope(self._doubles):  # a rule is missing
                jax.eval_shape(mode, arrays, np.zeros(self._arity, like.dtype))
                return mode
        return None

    @cached_property
    def _values(self) -> AnyFunction:
        return jax.jit(jax.vmap(self._at, (None, 1), -1))

    @cached_property
    def _gradients(self) -> AnyFunction:
        assert self._mode
        return jax.jit(jax.vmap(self._mode, (None, 1), -1))

    def _run(self, name: str, arrays: Sequence[Array], points: Points) -> Floats:
        with running(self._doubles):
            batch = _BATCH if jax.default_backend() == "cpu" else _ACCELERATOR_BATCH
            count, arrays = points.shape[1], list(map(jnp.asarray, arrays))
            padded = np.empty(
                (len(points), count + -count % batch or batch), self._inputs[-1].dtype
            )
            padded[:, :count], padded[:, count:] = points, points[:, :1] if count else 0
            with self._lock:  # the calls only dispatch the work
                f = getattr(self, name)
                results = [f(arrays, padded[:, part]) for part in chunks(padded.shape[1], batch)]
            return np.concatenate(results, axis=-1, dtype=float)[..., :count]

    def _in_jax(self, arrays: Sequence[Array], axis: int | None) -> AnyFunction:
        def at(*point: Array) -> Array:
            stacked = jnp.array(point, float)
            if axis is None or self._mode is None:
                return self._at(arrays, stacked).astype(stacked.dtype)
            return self._mode(arrays, stacked)[axis].astype(stacked.dtype)

        return jnp.vectorize(at)
