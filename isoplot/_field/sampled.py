"""`Sampled`: a black box with a budget, an executor and values that are kept."""

import math
import pickle
from collections.abc import Hashable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

from .._graph.complexes import Complex
from .._graph.node import Node
from .._read.black_box.calls import BlackBox
from .._read.black_box.store import MOST_KEPT, SampledOptions, Store
from .._read.callables import UserFunction
from .._util.arguments import describe, integer
from .._util.types import AnyFunction
from .field import values_at
from .formula import Formula, read
from .wrappers import Wrapper

_LEAST_BUDGET = 500  # values; some of any budget is held back for trials


class Sampled(Wrapper):
    """A callable as a black box that is sampled within a budget, and keeps its values.

    Args:
        f: A callable of one, two or three coordinates, and perhaps of parameters.
        budget: The most values to ask for in one window: 500 or more, or `math.inf`. By default,
            what about three seconds buy.
        executor: Where to compute them: a `concurrent.futures` pool, a Dask `Client`, or anything
            else whose `submit` returns an object with `result()` and `cancel()`.
        progress: Whether to show a bar. By default, in a terminal or a notebook after two seconds.
    """

    def __init__(
        self,
        f: AnyFunction,
        *,
        budget: float | None = None,
        executor: Any = None,
        progress: bool | None = None,
    ) -> None:
        if not callable(f) or isinstance(f, Sampled):
            raise TypeError(
                f"Sampled takes a function, but got {describe(f)}; text needs no sampling, and "
                "Sampled goes innermost, as in Polar(Sampled(f))"
            )
        if budget is not None and not (isinstance(budget, float) and budget == math.inf):
            budget = integer("budget", budget, least=_LEAST_BUDGET)
        _check_executor(executor, f)
        self._f = f
        progress = None if progress is None else bool(progress)
        self._options = SampledOptions(budget, executor, progress)
        self._is_remote = executor is not None
        self._stores: dict[Hashable, Store] = {}

    def __repr__(self) -> str:
        return f"Sampled({self._f!r}, budget={self._options.budget!r})"

    def __call__(self, *coordinates: Any, **params: Any) -> Any:
        """f at the `coordinates`, with `params`, from the kept values where it has them."""
        formula = read(self, params, len(coordinates))
        return values_at(formula, coordinates, _results)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_stores": {}, "_options": self._options._replace(executor=None)}

    def _store(self, setting: object, box: BlackBox) -> Store:
        """The store for one setting. The oldest stores give way when they hold too much."""
        key = _frozen(setting)
        store = self._stores.pop(key, None)
        while sum(len(other) + 1000 for other in self._stores.values()) > MOST_KEPT:
            del self._stores[next(iter(self._stores))]
        if store is None:
            _check_executor(self._options.executor, setting)
            store = Store(box, self._options)
        self._stores[key] = store
        return store


def _check_executor(executor: object, load: object) -> None:
    """Refuse what is no executor, or one that can't send `load` to its workers."""
    if isinstance(executor, type):
        raise TypeError(f"executor must be a pool, not a class; try {executor.__name__}()")
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise TypeError(
            "executor must have a submit method, as a pool from concurrent.futures or a Dask "
            f"Client has, but got {describe(executor)}"
        )
    try:
        if isinstance(executor, ProcessPoolExecutor):
            pickle.dumps(load)
    except Exception as error:
        raise TypeError(
            f"a process pool must pickle f and its parameters, but can't ({error}); define f with "
            "def at the top of a module, or use a ThreadPoolExecutor or a Dask Client"
        ) from None


def _frozen(value: object) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.str, value.tobytes()
    if isinstance(value, dict):
        return tuple((name, _frozen(value[name])) for name in sorted(value))
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    return value if isinstance(value, Hashable) else id(value)


def _results(formula: Formula) -> list[Node]:
    """What a callable itself returns, where a formula would give y - f(x)."""
    assert isinstance(formula.reader, UserFunction)
    (result,) = formula.reader.results
    return [result.re, result.im] if isinstance(result, Complex) else [result]
