"""The one way into JAX, which is slow to import and has settings that belong to the user."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

from ..._util.lazy import jax, jax_is_loaded

_first_process: list[int] = []  # to run compiled code
_FORKED = (
    "JAX can't run in a process that was forked after it had started; make the pool with "
    "mp_context=multiprocessing.get_context('spawn')"
)


class ForkError(RuntimeError):
    """JAX was about to run in a forked process, where it would hang."""


@contextmanager
def jax_scope(doubles: bool | None = True) -> Iterator[None]:
    """Set the precision, unless it is None, and turn off debugging checks, in this thread only."""
    with (
        nullcontext() if doubles is None else jax.enable_x64(doubles),
        jax.debug_nans(False),
        jax.debug_infs(False),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
    ):
        yield


def user_scope(doubles: bool | None = True) -> AbstractContextManager[None]:
    """The scope for calling a user's function, which can use JAX only if it is loaded."""
    return jax_scope(doubles) if jax_is_loaded() else nullcontext()


def is_forked() -> bool:
    """Whether this process was forked from one that had run compiled code, and so has no JAX."""
    return bool(_first_process) and _first_process[0] != os.getpid()


@contextmanager
def running(doubles: bool = True) -> Iterator[None]:
    """The scope for running compiled code at once, even within a user's own trace."""
    if is_forked():
        raise ForkError(_FORKED)
    _first_process[:] = [os.getpid()]
    with jax_scope(doubles), jax.core.eval_context():
        yield


def without_jax(job: Callable[[], Any]) -> Any:
    """A job's result, in a forked process. Any step of JAX's is traced and not run, and refused."""
    results: list[Any] = []
    with suppress(jax.errors.JAXTypeError):
        if not jax.make_jaxpr(lambda: results.append(job()))().eqns:
            return results[0]
    raise ForkError(_FORKED)
