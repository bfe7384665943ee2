"""John Hart's sphere tracing, compiled by XLA. It takes over where a compile pays for itself.

With a bound L on |∇f|, a step of |f| / L can't pass the surface. L is the user's, a shape's own, or
found by interval arithmetic. A formula's numbers are arguments, so they share one compile.
"""

import math
import threading
from collections import OrderedDict
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np

from .._arrays import chunks
from .._field.gradients import length
from .._graph.jax_scope import jax_scope
from .._program.program import Program
from .._types import Array, Floats
from .kernel import March, Numbers, compiled_over_tiles, first_hits
from .lens import Lens, dot, ray_points
from .sheets import Sheet, extent_of

# Work is in the budget's steps. A frame counts for a fortieth of the price at least.
_WORTH_COMPILING = 1.5e9  # to start XLA
_START = 900  # operations that it compiles in the same time
_SHORT = 150  # operations; of a longer formula only the march is compiled
_LONGEST = 1600  # operations; more would take over 5 s and 400 MB to compile, and gain little
_COPIES = 7, 2  # of the formula in the whole kernel, and in the march alone
_UNPRUNED = 3  # steps that each operation adds to a compiled ray, with a margin
_TURN = 0.1  # steps, for one operation in one turn of a compiled ray
_WALK = 400  # steps that NumPy spends on a ray, beside those of f
_KEPT_KERNELS = 24
_HURRY = 3e-9  # times the turn squared is added to each step, so no ray takes over 1,000 turns
_PATIENCE = 160  # turns, after which NumPy goes on, unless L is tight

# On a processor, small tiles finish early, and XLA runs them with no scheduling overhead if no
# array exceeds 512 bytes. A GPU wants one wide tile.
_CPU_TILES, _CPU_TILE_BYTES, _ACCELERATOR_LANES = 256, 512, 2**18

_work_done: dict[Hashable, float] = {}
_kernels: OrderedDict[Hashable, Any] = OrderedDict()
_lock = threading.Lock()


def is_worth_compiling(sheet: Sheet, pixels: int, rays: float) -> bool:
    """Whether this frame, and earlier ones of formulas like it, would cost NumPy a compile.

    A first frame waits for one only if the budget may not cover its `rays` otherwise.
    """
    if not _can_compile(sheet):
        return False
    size, structure = sheet.f.program.size, _structure_of(sheet.f.program)
    price = _WORTH_COMPILING * (1 + _COPIES[size > _SHORT] * size / _START)
    if _work_done.get(structure, 0) < price:
        if sheet.leaves.work < _UNPRUNED * size:
            return False
        with _lock:
            if len(_work_done) > 1000:
                _work_done.clear()
            frame = max(pixels * (sheet.leaves.work + _WALK), price / 40)
            frame = frame if sheet.is_dear(rays) else min(frame, 0.75 * price)
            work = _work_done[structure] = _work_done.get(structure, 0) + frame
        if work < price:
            return False
    return sheet.pace is not None


def is_traced_tightly(sheet: Sheet) -> bool:
    """Whether compiled code could settle all its rays, by a bound that was given."""
    pace = sheet.pace if sheet.lipschitz is not None and _can_compile(sheet) else None
    return bool(pace and pace.is_tight)


def _can_compile(sheet: Sheet) -> bool:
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


def _structure_of(steps: Program) -> Hashable:
    """Programs of one structure differ only in their numbers."""
    return tuple(step[:2] for step in steps.steps), tuple(steps.inputs.items()), steps.size


class Tracer:
    """`lens` is in the units of the sheet's view."""

    def __init__(self, sheet: Sheet, lens: Lens) -> None:
        import jax

        self._f, self._program, self._lens = sheet.f, sheet.f.program, lens
        view, origin, pace = sheet.f.view, [0.0] * 3, sheet.pace
        assert pace
        self.is_tight = pace.is_tight
        # The shape of one call is fixed, so that no size of picture compiles again.
        self._batch = _CPU_TILES, _CPU_TILE_BYTES // np.dtype(pace.dtype).itemsize
        if jax.default_backend() != "cpu":
            self._batch = 1, _ACCELERATOR_LANES
        self._key = _structure_of(self._program), pace.dtype, self._batch, self._f.node.is_total
        self._pace, self._extent = pace, extent_of(view)
        self._to_data = view.to_data(origin), view.pitch(origin)

    def trace(self, u: Floats, v: Floats, start: Array, reach: float = 0) -> tuple[Floats, Floats]:
        """Depth, and the gradient's direction. That is NaN where NumPy must go on from there.

        With a `reach`, the depth is that to which all rays within so many pixels are clear.
        """
        (tiles, lanes), count, (numbers, moved) = self._batch, len(u), self._numbers(reach)
        rows = np.broadcast_arrays(u, v, start - moved)
        depth, normal = np.empty(count), np.empty((3, count), np.float32)
        with jax_scope():
            for part in chunks(count, tiles * lanes):
                if self._f.budget.is_low:
                    depth[part], normal[:, part] = rows[2][part], np.nan
                    continue
                batch, used = np.empty((3, tiles * lanes), np.float32), len(depth[part])
                for row, given in zip(batch, rows, strict=True):
                    row[:used], row[used : used + lanes] = given[part], np.inf
                arguments = numbers, batch.reshape(3, tiles, lanes), np.int32(-(-used // lanes))
                turns, *results = self._compiled(arguments)(*arguments)
                self._f.budget.steps -= _TURN * self._program.cost * lanes * np.asarray(turns).sum()
                for whole, result in zip([depth, *normal], results, strict=False):
                    whole[part] = np.asarray(result).reshape(-1)[:used]
        depth += moved
        if self._program.size > _SHORT and not (reach or self._f.budget.is_low):
            met = np.flatnonzero(depth < np.inf)
            depth[met], normal[:, met] = self._landed(u[met], v[met], depth[met])
        return depth, normal

    def _numbers(self, reach: float) -> tuple[Numbers, float]:
        """And the depth from which the compiled code measures."""
        lens, pace, extent = self._lens, self._pace, self._extent
        diagonal, to_centre = math.hypot(*extent), extent / 2 - lens.eye
        margin = reach * lens.footprint(math.hypot(*to_centre) + diagonal / 2)
        moved = max(float(to_centre @ lens.axes[0]) - diagonal / 2 - 2 * margin, 0.0)
        pixel = lens.footprint(moved), lens.pixel[1], moved
        eye = lens.eye + moved * lens.axes[0]
        setup = [eye, *lens.axes, pixel, (*lens.middle, 0), extent, *self._to_data]
        haste = (_HURRY * diagonal, np.inf) if self.is_tight else (0, _PATIENCE)
        march = March(1 / pace.steepness, pace.ceiling, pace.slack, margin, diagonal, *haste)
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
                kernel = partial(first_hits, self._program, self._program.size <= _SHORT)
                _kernels[self._key] = compiled_over_tiles(kernel, arguments, self._f.node.is_total)
                if len(_kernels) > _KEPT_KERNELS:
                    _kernels.popitem(last=False)
            _kernels.move_to_end(self._key)
            return _kernels[self._key]
