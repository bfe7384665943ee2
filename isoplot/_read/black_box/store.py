"""The values of a black box: asked for in batches, perhaps from an executor, and kept."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Hashable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from ..._graph.operations import Operation
from ..._util.progress import Progress
from ..._util.types import AnyFunction, Array, Indices, Mask, Points
from .calls import BlackBox, ResultError

MOST_KEPT = 2**21  # values: 32 MB, or 64 MB at most for a parametric curve in space

# Values that are timed. A cheap f needs many, or the cost of a call would pass for theirs.
_TRIALS = 64, 256, 2048, 16_384
_SECONDS = 3.0  # that a default budget buys
_BATCH_SECONDS = 0.2  # the most work that an interruption loses, and a progress bar's step
_LARGEST_BATCH = 2**15  # points, which bounds the memory that one call of f takes
_MOST_WINDOWS = 256  # whose accounts are kept, so that panning doesn't pile them up
_TASKS = 64  # into which a round is cut for an executor, which can't say how many workers it has

Batches = Generator[tuple[slice, Array], None, None]  # values, each with a slice of the points


class SampledOptions(NamedTuple):
    """The options that the user gave to `Sampled`."""

    budget: float | None = None
    executor: Any = None  # anything with `submit`
    progress: bool | None = None


@dataclass(eq=False)
class Account:
    """What the pictures of one window have taken from its budget."""

    pictures: dict[Hashable, float] = field(default_factory=dict)  # values asked for, by size
    is_interpolated: bool = False  # then so is every later picture, which needs no new values

    def of_others(self, size: Hashable) -> float:
        return sum(count for other, count in self.pictures.items() if other != size)


class Store:
    """A black box's values, found by a 64-bit hash of their point in a few sorted runs."""

    def __init__(self, box: BlackBox, options: SampledOptions | None = None) -> None:
        self.box, self.options = box, options or SampledOptions()
        self.always_keeps = options is not None
        self.progress = Progress("values", self.options.progress)
        self._accounts: dict[Hashable, Account] = {}
        self._runs: list[tuple[Indices, Array]] = []
        self._batch, self._value_seconds = 16, math.inf  # the least that a value has taken
        self._default: float | None = None
        self._tried = 0  # values that finding it took
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return sum(len(keys) for keys, _ in self._runs)

    @property
    def is_quick(self) -> bool:
        """Whether a few more values would go unnoticed: ten take under a millisecond."""
        return self.options.budget is None and self._value_seconds < 1e-4

    def forget(self) -> None:
        self._runs, self._accounts = [], {}

    def account(self, window: Hashable) -> Account:
        self._accounts[window] = self._accounts.pop(window, Account())
        if len(self._accounts) > _MOST_WINDOWS:
            del self._accounts[next(iter(self._accounts))]
        return self._accounts[window]

    def budget(self, least: int, try_out: Callable[[int], None]) -> float:
        """The values that one window may take. Finding the default asks for some of them."""
        if self.options.budget is not None:
            return self.options.budget
        if self._default is None:
            for self._tried in _TRIALS:
                try_out(self._tried)
                # A larger trial would take a noticeable part of the budget.
                is_slow = self._value_seconds * self._tried > _SECONDS / 500
                if is_slow and (self._tried > 64 or not self.box.takes_arrays):
                    break
            affordable = _SECONDS / np.clip(self._value_seconds, 1e-9, 1)
            self._default = 2.0 ** math.floor(math.log2(affordable))  # steady in spite of noise
        return max(self._default, least) - self._tried

    def values(self, points: Points, keep: bool) -> Array:
        """f at the points, shaped (components, n)."""
        finite: Mask = np.isfinite(points).all(axis=0)
        if finite.all() and finite.size:
            if keep:
                return self._kept(points)
            return _side_by_side([values for _, values in self._asked(points)])
        found = self.values(points[:, finite], keep) if finite.any() else np.empty((3, 0))
        result = np.full((len(found), len(finite)), np.nan, found.dtype)
        result[:, finite] = found
        return result

    def _kept(self, points: Points) -> Array:
        keys, first, same = np.unique(keys_of(points), return_index=True, return_inverse=True)
        with self._lock:
            places, found, missing = [], [], np.arange(len(keys))
            for known, values in self._runs:
                place = np.searchsorted(known, keys[missing]).clip(max=len(known) - 1)
                is_known = known[place] == keys[missing]
                places.append(missing[is_known])
                found.append(values[:, place[is_known]])
                missing = missing[~is_known]
            with closing(self._asked(points[:, first[missing]])) as batches:
                for part, values in batches:
                    self._keep(keys[missing[part]], values)
                    places.append(missing[part])
                    found.append(values)
        return _side_by_side(found)[:, np.argsort(np.concatenate(places))[same]]

    def _keep(self, keys: Indices, values: Array) -> None:
        runs = self._runs
        while runs and len(runs[-1][0]) <= 2 * len(keys) <= MOST_KEPT / 4:
            old_keys, old_values = runs.pop()
            keys, values = np.concatenate([old_keys, keys]), _side_by_side([old_values, values])
        order = np.argsort(keys, kind="stable")
        runs.append((keys[order], values[:, order]))
        while len(self) > MOST_KEPT:
            del runs[0]

    def _asked(self, points: Points) -> Batches:
        """New values. Those that were finished before an exception come before it is raised."""
        is_shared = _takes_tasks(self.options.executor)
        batches = self._from_executor(points) if is_shared else self._from_this_thread(points)
        with closing(batches):
            for part, values in batches:
                self.progress.advance(values.shape[1])
                yield part, values

    def _from_this_thread(self, points: Points) -> Batches:
        start = 0
        while start < points.shape[1]:
            part, began = slice(start, start + self._batch), time.perf_counter()
            finished: list[Array] = []
            try:
                values = self.box(points[:, part], finished)
            except BaseException as error:
                is_pointwise = self.box.takes_arrays is False
                if finished and is_pointwise and not isinstance(error, ResultError):
                    yield slice(start, start + len(finished)), self.box.gathered(finished)
                raise
            self._note_time(time.perf_counter() - began, values.shape[1])
            start += values.shape[1]
            yield part, values

    def _note_time(self, seconds: float, count: int) -> None:
        self._value_seconds = min(self._value_seconds, seconds / count)
        # A function of arrays may take as long for one point as for many.
        is_flat = self.box.takes_arrays and seconds / count < 1.01 * self._value_seconds
        wanted = max(_BATCH_SECONDS / max(self._value_seconds, 1e-9), 2 * count if is_flat else 1)
        self._batch = int(min(wanted, 8 * self._batch, _LARGEST_BATCH))

    def _from_executor(self, points: Points) -> Batches:
        """Values from the executor. Two go first, to show whether f takes arrays."""
        start = min(2 * (self.box.takes_arrays is None), points.shape[1])
        for first, last in ((0, start), (start, points.shape[1])):
            if first < last:
                yield from self._in_tasks(points, first, last)

    def _collect(self, future: Future) -> Array:
        return self.box.adopt(*future.result())

    @cached_property
    def _remote(self) -> tuple[Any, int]:
        """What stands for f in a task, and the most tasks in a round. Dask is sent f only once."""
        executor = self.options.executor
        if not hasattr(executor, "nthreads"):
            return self.box.f, _TASKS
        threads = sum(executor.nthreads().values())
        return executor.submit(_same, self.box.f, pure=False), 2 * threads or _TASKS

    def _in_tasks(self, points: Points, first: int, last: int) -> Batches:
        count, began = last - first, time.perf_counter()
        (f, most), box = self._remote, self.box.holding(_same)
        # Until it is known whether f takes arrays, each task would spend values on a trial.
        size = count if self.box.takes_arrays is None else -(-count // most)
        tasks: deque[tuple[slice, Future]] = deque()
        try:
            for start in range(first, last, size):
                part = slice(start, min(start + size, last))
                future = self.options.executor.submit(_evaluate, f, box, points[:, part])
                tasks.append((part, future))
            while tasks:
                yield tasks[0][0], self._collect(tasks[0][1])
                tasks.popleft()
        except BaseException as error:
            finished = [task for task in tasks if _has_succeeded(task[1])]
            for task in tasks:
                if task not in finished:
                    task[1].cancel()
            for part, future in () if isinstance(error, GeneratorExit) else finished:
                yield part, self._collect(future)
            raise
        self._value_seconds = min(self._value_seconds, (time.perf_counter() - began) / count)


class BoxOutput(NamedTuple):
    """One real output of a black box, as the NumPy form of an operation."""

    store: Store
    component: int = 0
    kind: str = "value"  # or "real" or "imag", once f is known to be complex
    keep: bool = False

    def __call__(self, *coordinates: Array) -> Array:
        arrays = np.broadcast_arrays(*coordinates)
        points = np.array(arrays, dtype=float).reshape(len(arrays), -1)
        values = self.store.values(points, self.keep or self.store.always_keeps)[self.component]
        if self.kind != "value":
            values = np.where(np.isnan(values), np.nan, getattr(values, self.kind))
        elif values.dtype == complex:
            values = np.where(values.imag == 0, values.real, np.nan)
        return values.reshape(arrays[0].shape)

    def operation(self, arity: int) -> Operation:
        return Operation("black box", arity, cast(AnyFunction, self), cost=30)


def keys_of(points: Points) -> Indices:
    """A 64-bit hash of each point, by xor-shifts and Fibonacci hashing."""
    code = np.zeros(points.shape[1], np.uint64)
    for row in points:
        code ^= (row + 0.0).view(np.uint64)  # the sum makes -0 into 0
        for _ in range(2):
            code = (code ^ code >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
        code ^= code >> np.uint64(29)
    return code


def _evaluate(f: AnyFunction, box: BlackBox, points: Points) -> tuple[BlackBox, Array]:
    """What a worker's copy of a box learns about f, and the values that it finds."""
    box = box.holding(f)
    values = box(points)
    return box.holding(_same), values


def _same(value: Any) -> Any:
    return value


def _has_succeeded(future: Future) -> bool:
    """Whether a future is known to have its result. Not every executor's futures can tell."""
    try:
        return future.done() and future.exception() is None
    except Exception:
        return False


def _side_by_side(batches: list[Array]) -> Array:
    """Batches as one. A batch in which a path is nowhere defined may have too few components."""
    rows = max(map(len, batches))
    return np.hstack([b if len(b) == rows else np.resize(b, (rows, b.shape[1])) for b in batches])


def _takes_tasks(executor: object) -> bool:
    """Whether there is an executor that is still open. A figure is often drawn after its `with`."""
    if not isinstance(executor, Executor):
        return executor is not None
    try:
        executor.submit(int).cancel()
    except RuntimeError as error:
        return isinstance(error, BrokenExecutor)  # f may have crashed it, and so mustn't run here
    return True
