"""The one way into JAX, which is slow to import and has settings that belong to the user."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from ..._util.lazy import jax


@contextmanager
def jax_scope() -> Iterator[None]:
    """Turn on float64 and turn off the user's debugging checks, in this thread only."""
    with (
        jax.enable_x64(True),
        jax.debug_nans(False),
        jax.debug_infs(False),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
    ):
        yield


def jax_is_loaded() -> bool:
    return "jax" in sys.modules


def is_tracer(value: object) -> bool:
    return jax_is_loaded() and isinstance(value, sys.modules["jax"].core.Tracer)


def user_scope() -> AbstractContextManager[None]:
    """The scope for calling a user's function, which can use JAX only if it is loaded."""
    return jax_scope() if jax_is_loaded() else nullcontext()
