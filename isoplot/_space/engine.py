"""Running a kernel over many rays: compiled where JAX can run f, and by NumPy where it can't."""

import os
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .._graph.jax_scope import jax_scope
from .._types import Array
from .probes import JaxProbe, Numbers, NumpyProbe, Probe
from .scene import Scene

# A kernel takes a probe, settings that all rays share, and rows of numbers with one item a ray.
Kernel = Callable[[Probe, Any, Array], Sequence[Array]]
Item = TypeVar("Item")

_KEPT_KERNELS = 24
_FEWEST_RAYS = 8192  # that are worth a thread
_MOST_THREADS = 8  # beyond this, the NumPy work between kernels queues for the interpreter


class _Batch(NamedTuple):
    """The fixed shape of one compiled call, so that no size of picture compiles again."""

    tiles: int
    lanes: int


# On a processor, small tiles finish early, and XLA runs them with no scheduling overhead if no
# array exceeds 512 bytes. A GPU wants one wide tile.
_CPU_TILES, _CPU_TILE_BYTES = 256, 512
_ACCELERATOR_BATCH = _Batch(1, 2**18)
_XLA_OPTIONS: dict[str, Any] = {"xla_cpu_prefer_vector_width": 512}  # if the processor has it

_kernels: OrderedDict[tuple[Any, ...], Any] = OrderedDict()
_kernels_lock = threading.Lock()


class Engine:
    """Runs kernels on one scene. `pitch` is the width of a pixel there, in data units."""

    def __init__(self, scene: Scene, pitch: float) -> None:
        self.scene = scene
        as_float = scene.float_type
        self.numbers = Numbers(
            scene.centre.astype(as_float),
            as_float(scene.radius),
            as_float((scene.lipschitz or 1) * scene.radius),
            as_float(pitch),
            {name: as_float(value) for name, value in scene.function.params.items()},
        )

    @cached_property
    def host(self) -> Probe:
        """f by NumPy."""
        return NumpyProbe(self.scene, self.numbers)

    def run(self, kernel: Kernel, settings: Any, rows: Array) -> list[Array]:
        """The kernel's results for the rays that are the columns of `rows`."""
        if not self.scene.compiles:
            with np.errstate(all="ignore"):
                return list(kernel(self.host, settings, rows))
        count, size = rows.shape[1], self._batch.tiles * self._batch.lanes
        with jax_scope():
            parts = [
                self._run_batch(kernel, settings, rows[:, first : first + size])
                for first in range(0, max(count, 1), size)
            ]
        joined = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        return [result[:count] for result in joined]

    def share(
        self, job: Callable[[Any], Item], items: Array, *, rays_each: int = 1, in_turn: bool = False
    ) -> list[Item]:
        """The results of `job` on runs of `items`, spread over the cores unless `in_turn`."""
        threads = min(_cores(), _MOST_THREADS) if self.scene.compiles and not in_turn else 1
        longest = max(self._batch.tiles * self._batch.lanes // rays_each, 1)
        shortest = max(max(_FEWEST_RAYS, self._batch.lanes) // rays_each, 1)
        step = min(max(-(-len(items) // threads), shortest), longest)
        runs = [items[first : first + step] for first in range(0, len(items), step)]
        if threads == 1 or len(runs) < 2:
            return list(_with_progress(map(job, runs), len(runs)))
        with ThreadPoolExecutor(threads) as pool:
            try:
                return list(_with_progress(pool.map(job, runs), len(runs)))
            finally:
                pool.shutdown(cancel_futures=True)

    @cached_property
    def _batch(self) -> _Batch:
        if self.scene.compiles:
            import jax

            if jax.default_backend() != "cpu":
                return _ACCELERATOR_BATCH
        return _Batch(_CPU_TILES, _CPU_TILE_BYTES // np.dtype(self.scene.float_type).itemsize)

    def _run_batch(self, kernel: Kernel, settings: Any, rows: Array) -> list[Array]:
        tiles, lanes = self._batch
        count = rows.shape[1]
        used = -(-count // lanes)
        if count < tiles * lanes:
            padded = np.empty((len(rows), tiles * lanes), rows.dtype)
            padded[:, :count] = rows
            padded[:, count : used * lanes] = rows[:, -1:]
            rows = padded
        arguments = self.numbers, settings, rows.reshape(-1, tiles, lanes), np.int32(used)
        results = self._compiled(kernel, arguments)(*arguments)
        return [np.asarray(result).reshape(-1) for result in results]

    def _compiled(self, kernel: Kernel, arguments: tuple[Any, ...]) -> Any:
        scene, f = self.scene, self.scene.function
        traits = scene.solid, scene.lipschitz is None, scene.float_type, self._batch
        key = kernel, f.node, f.slopes, f.method, frozenset(f.params), traits
        with _kernels_lock:
            if key not in _kernels:
                _kernels[key] = _compile(kernel, scene, arguments)
                if len(_kernels) > _KEPT_KERNELS:
                    _kernels.popitem(last=False)
            _kernels.move_to_end(key)
            return _kernels[key]


def _compile(kernel: Kernel, scene: Scene, arguments: tuple[Any, ...]) -> Any:
    import jax
    import jax.numpy as jnp

    take = partial(jax.lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)
    put = partial(jax.lax.dynamic_update_index_in_dim, allow_negative_indices=False)

    def over_tiles(numbers: Numbers, settings: Any, rows: Array, used: Array) -> list[Array]:
        @jax.jit
        def on_tile(*tile: Array) -> Sequence[Array]:
            return kernel(JaxProbe(scene, numbers), settings, tile)

        def fill(k: Array, results: list[Array]) -> list[Array]:
            # The condition always holds. It keeps XLA from fusing the slices into the kernel,
            # which would stop that from being vectorized.
            parts = jax.lax.cond(k < used, on_tile, lambda *_: blanks, *take(rows, k, 1))
            return [put(whole, part, k, 0) for whole, part in zip(results, parts, strict=True)]

        blanks = [jnp.zeros(part.shape, part.dtype) for part in on_tile.eval_shape(*rows[:, 0])]
        return jax.lax.fori_loop(0, used, fill, [jnp.tile(b, (rows.shape[1], 1)) for b in blanks])

    return jax.jit(over_tiles).lower(*arguments).compile(_XLA_OPTIONS)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _with_progress(results: Iterable[Item], count: int) -> Iterable[Item]:
    if count <= _MOST_THREADS or not (sys.stderr and sys.stderr.isatty()):
        return results
    from tqdm import tqdm

    return tqdm(results, "rendering", count, leave=False, delay=1.5, unit="tile")
