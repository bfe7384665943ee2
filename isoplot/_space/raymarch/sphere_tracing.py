"""John Hart's sphere tracing, compiled by XLA.

With a bound L on |∇f|, a step of |f| / L can't pass the surface. L is the user's, a shape's own, or
found by interval arithmetic. A formula's numbers are arguments, so they share one compile.
"""

import math
import threading
from collections import OrderedDict
from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._gradient.differences import length
from ..._program.program import Program
from ..._read.jax.scope import jax_scope
from ..._util.arrays import chunks
from ..._util.types import Array, Floats, Indices
from ..surfaces.implicit import Sheet, extent_of
from .accelerator import as_pixels, has_accelerator, jitted, pixel_rays
from .kernel import SLACK, March, Numbers, compiled_over_tiles, first_hits
from .projection import Lens, dot, ray_points

_SHORT = 150  # operations; of a longer formula only the march is compiled
_LONGEST = 1600  # operations; more would take over 5 s and 400 MB to compile, and gain little
_TURN = 0.1  # steps of the budget, for one operation in one turn of a ray
_ACCELERATOR_TURN = _TURN / 100
_KEPT_KERNELS = 24
_QUICK = 32  # turns where L is f's slope, which leave about one ray in thirty open

# On a processor, small tiles finish early, and XLA runs them with no scheduling overhead if no
# array exceeds 512 bytes. A GPU wants one wide tile.
_CPU_TILES, _CPU_TILE_BYTES, _ACCELERATOR_LANES = 256, 512, 2**20


class Round(NamedTuple):
    """One march. It leaves open the rays that run out of turns; or all but roots, if unhurried."""

    turns: float
    slack: float = 1.0  # a factor on how near the surface a ray stops
    hurry: float = 0.0  # of the box's diagonal, times the turn squared, is added to each step


_TO_THE_END = Round(math.inf, hurry=3e-9)  # where L is tight; no ray takes over 1,000 turns
_USUAL = Round(160)  # where L is loose
_CAREFUL = Round(640, slack=1 / 8)  # a slanting ray then stops well short of its root

_kernels: OrderedDict[Hashable, Any] = OrderedDict()
_lock = threading.Lock()


def can_trace(sheet: Sheet) -> bool:
    f = sheet.f
    return (
        f.method == sheet.whole.method == "auto"
        and f.program.size <= _LONGEST
        and sheet.guard is None
        and f.is_differentiable
        and all(op.jax and op.bounds for op in f.program.operations)
        and f.view.is_linear
        and bool(f.node.axes)
    )


def compiles_normals(steps: Program) -> bool:
    return steps.size <= _SHORT


def structure_of(steps: Program) -> Hashable:
    """Programs of one structure differ only in their numbers."""
    return tuple(step[:2] for step in steps.steps), tuple(steps.inputs.items()), steps.size


class Tracer:
    """`lens` is in the units of the sheet's view."""

    def __init__(self, sheet: Sheet, lens: Lens) -> None:
        self._f, self._program, self._lens = sheet.f, sheet.f.program, lens
        view, origin, pace = sheet.f.view, [0.0] * 3, sheet.pace
        assert pace
        self.is_tight, self._lands = pace.is_tight, compiles_normals(self._program)
        self._usual, self._last = (_TO_THE_END,) * 2 if self.is_tight else (_USUAL, _CAREFUL)
        # The shape of one call is fixed, so that no size of picture compiles again.
        self._batch = _CPU_TILES, _CPU_TILE_BYTES // np.dtype(pace.dtype).itemsize
        if has_accelerator():
            self._batch = 1, _ACCELERATOR_LANES
        self.can_sweep = has_accelerator() and self._lands
        self._key = structure_of(self._program), pace.dtype, self._batch, self._f.node.is_total
        self._pace, self._extent = pace, extent_of(view)
        self._to_data = view.to_data(origin), view.pitch(origin)

    def trace(self, u: Floats, v: Floats, start: Array) -> tuple[Floats, Floats]:
        """Depth, and the gradient's direction. That is NaN where a ray is left open there."""
        depth, normal = self._march(u, v, start, self._usual)
        if not (self._lands or self._f.budget.is_low):
            met = np.flatnonzero(depth < np.inf)
            depth[met], normal[:, met] = self._landed(u[met], v[met], depth[met])
        return depth, normal

    def trace_in_two_rounds(self, u: Floats, v: Floats, start: Floats) -> tuple[Floats, Floats]:
        """A tile takes as long as its slowest ray, so the few that graze get tiles of their own."""
        if not self._lands:
            return self.trace(u, v, start)
        turns = _QUICK / self._pace.slack if self.is_tight else _USUAL.turns
        depth, normal = self._march(u, v, start, self._usual._replace(turns=turns))
        slow = np.flatnonzero(np.isnan(normal[0]) & (depth < np.inf))
        start = depth[slow] - SLACK * math.hypot(*self._extent)  # a step may overshoot so far
        depth[slow], normal[:, slow] = self._march(u[slow], v[slow], start, self._last)
        return depth, normal

    def clear_ahead(self, u: Floats, v: Floats, reach: float) -> Floats:
        """The depth to which all rays within `reach` px of these are clear."""
        return self._march(u, v, 0.0, self._usual, reach)[0] * (1 - 1e-6)

    def sweep(self, shape: tuple[int, ...], scale: float) -> tuple[Floats, Floats, Indices]:
        """A picture's depths, multiplied by `scale`; its normals; and the pixels left open.

        The accelerator makes the rays and lays out the results, so the host only copies those.
        """
        import jax

        numbers, moved = self._numbers(self._last)
        lanes, left = self._batch[1], []
        depth, normals = np.empty(shape), np.empty((*shape, 3), np.float32)
        with jax_scope():
            for part in chunks(depth.size, lanes):
                own, normal = depth.reshape(-1)[part], normals.reshape(-1, 3)[part]
                if self._f.budget.is_low:
                    own[:], normal[:], is_open = 0, np.nan, np.ones(len(own), bool)
                else:
                    rows = jitted(pixel_rays, 0)(lanes, part.start, *shape, -moved)
                    results = jitted(as_pixels)(self._run(numbers, rows, 1), moved, scale)
                    own[:], normal[:], is_open = (x[: len(own)] for x in jax.device_get(results))
                left.append(part.start + np.flatnonzero(is_open))
        return depth, normals, np.concatenate(left)

    def _march(
        self, u: Floats, v: Floats, start: Array, limits: Round, reach: float = 0
    ) -> tuple[Floats, Floats]:
        (tiles, lanes), count, (numbers, moved) = self._batch, len(u), self._numbers(limits, reach)
        rows = np.broadcast_arrays(u, v, start - moved)
        depth, normal = np.empty(count), np.full((3, count), np.nan, np.float32)
        with jax_scope():
            for part in chunks(count, tiles * lanes):
                if self._f.budget.is_low:
                    depth[part] = rows[2][part]
                    continue
                batch, used = np.empty((3, tiles * lanes), np.float32), len(depth[part])
                for row, given in zip(batch, rows, strict=True):
                    row[:used], row[used : used + lanes] = given[part], np.inf
                results = self._run(numbers, batch.reshape(3, tiles, lanes), -(-used // lanes))
                for whole, result in zip([depth, *normal], results, strict=False):
                    whole[part] = np.asarray(result).reshape(-1)[:used]
        return depth + moved, normal

    def _run(self, numbers: Numbers, rows: Array, tiles: int) -> list[Array]:
        arguments = numbers, rows, np.int32(tiles)
        turns, *results = self._compiled(arguments)(*arguments)
        price = _ACCELERATOR_TURN if has_accelerator() else _TURN
        work = price * self._program.cost * rows.shape[2] * float(np.asarray(turns).sum())
        self._f.budget.steps -= work  # only now, as other threads spent theirs during that wait
        return results

    def _numbers(self, limits: Round, reach: float = 0) -> tuple[Numbers, float]:
        """And the depth from which the compiled code measures."""
        lens, pace, extent = self._lens, self._pace, self._extent
        diagonal, to_centre = math.hypot(*extent), extent / 2 - lens.eye
        margin = reach * lens.footprint(math.hypot(*to_centre) + diagonal / 2)
        moved = max(float(to_centre @ lens.axes[0]) - diagonal / 2 - 2 * margin, 0.0)
        pixel = lens.footprint(moved), lens.pixel[1], moved
        eye = lens.eye + moved * lens.axes[0]
        setup = [eye, *lens.axes, pixel, (*lens.middle, 0), extent, *self._to_data]
        rules = pace.slack * limits.slack, margin, diagonal, limits.hurry * diagonal, limits.turns
        march = March(1 / pace.steepness, pace.ceiling, *rules)
        parts = setup, [*march, *self._program.constants.values()]
        return Numbers(*(np.array(part, pace.dtype) for part in parts)), moved

    def _landed(self, u: Floats, v: Floats, depth: Floats) -> tuple[Floats, Floats]:
        """A step of Newton's method from where the march stopped, by the pruned formula."""
        origin, direction = self._lens.rays(u, v)
        value, gradient = self._f.slopes(np.array(ray_points(origin, direction, depth)))
        step, slope = -value / dot(gradient, direction), length(gradient)
        is_root = np.abs(step) < self._lens.footprint(depth) / 4
        known = (slope > 0) & (is_root | self.is_tight)
        return np.where(is_root, depth + step, depth), np.where(known, gradient / slope, np.nan)

    def _compiled(self, arguments: tuple[Any, ...]) -> Any:
        with _lock:
            if self._key not in _kernels:
                kernel = partial(first_hits, self._program, self._lands)
                _kernels[self._key] = compiled_over_tiles(kernel, arguments, self._f.node.is_total)
                if len(_kernels) > _KEPT_KERNELS:
                    _kernels.popitem(last=False)
            _kernels.move_to_end(self._key)
            return _kernels[self._key]
