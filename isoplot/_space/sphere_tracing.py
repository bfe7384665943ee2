"""John Hart's sphere tracing, compiled by XLA. It takes over where a compile pays for itself.

With a bound L on |∇f|, a step of |f| / L can't pass the surface. L is the user's, a shape's own, or
found by interval arithmetic. A formula's numbers are arguments, so they share one compile.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._arrays import chunks
from .._field.gradients import length
from .._graph.jax_scope import jax_scope
from .._program.arithmetic import Jax
from .._program.duals import partials
from .._program.program import Inputs, Program
from .._types import Array, Floats
from .lens import Lens, box_span, dot, ray_points
from .sheets import Sheet, extent_of

# Work is in the budget's steps. A frame counts for a fortieth of the price at least.
_WORTH_COMPILING = 1.5e9  # to start XLA
_START = 900  # operations that it compiles in the same time
_SHORT = 150  # operations; of a longer formula only the march is compiled
_COPIES = 7, 2  # of the formula in the whole kernel, and in the march alone
_UNPRUNED = 3  # steps that each operation adds to a compiled ray, with a margin
_WALK = 400  # steps that NumPy spends on a ray, beside those of f
_KEPT_KERNELS = 24
_SLACK = 5e-5  # of the box's diagonal: how near the surface tracing stops, at most
_HURRY = 3e-9  # times the turn squared is added to each step, so no ray takes over 1,000 turns
_PATIENCE = 160  # turns, after which NumPy goes on, unless L was given
_POLISH = 1  # px from where a ray stops, within which its root may be
_STOPPED = 1e-30  # keeps a ray that stops at once apart from one that has yet to start

# On a processor, small tiles finish early, and XLA runs them with no scheduling overhead if no
# array exceeds 512 bytes. A GPU wants one wide tile.
_CPU_TILES, _CPU_TILE_BYTES, _ACCELERATOR_LANES = 256, 512, 2**18
_XLA_OPTIONS: dict[str, Any] = {"xla_cpu_prefer_vector_width": 512}  # if the processor has it

_work_done: dict[Hashable, float] = {}
_kernels: OrderedDict[Hashable, Any] = OrderedDict()
_lock = threading.Lock()


class _Numbers(NamedTuple):
    """All that may change with no new compile. Lengths are in the units of the sheet's view."""

    lens: Lens
    extent: Array
    start: Array  # the data at the view's origin
    step: Array  # and their change over one unit
    constants: Array
    steepness: Array  # L, where |f| is below the ceiling
    ceiling: Array
    is_given: Array  # whether L was, and so is taken to be tight
    reach: Array  # px; if not 0, find how deep all rays that near are clear


def is_worth_compiling(sheet: Sheet, rays: int) -> bool:
    """Whether this frame, and earlier ones of formulas like it, would cost NumPy a compile."""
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
            work = _work_done.get(structure, 0) + max(
                rays * (sheet.leaves.work + _WALK), price / 40
            )
            _work_done[structure] = work
        if work < price:
            return False
    return sheet.pace is not None


def _can_compile(sheet: Sheet) -> bool:
    f = sheet.f
    return (
        f.method == sheet.whole.method == "auto"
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
        self.is_tight = sheet.lipschitz is not None
        # The shape of one call is fixed, so that no size of picture compiles again.
        self._batch = _CPU_TILES, _CPU_TILE_BYTES // np.dtype(pace.dtype).itemsize
        if jax.default_backend() != "cpu":
            self._batch = 1, _ACCELERATOR_LANES
        self._key = _structure_of(self._program), pace.dtype, self._batch, self._f.node.is_total
        frame = extent_of(view), view.to_data(origin), view.pitch(origin)
        parts = *frame, list(self._program.constants.values()), pace.steepness, pace.ceiling
        arrays: list[Array] = [np.asarray(part, pace.dtype) for part in parts]
        self._numbers = _Numbers._make([lens, *arrays, np.bool(self.is_tight), 0.0])

    def trace(self, u: Floats, v: Floats, start: Array, reach: float = 0) -> tuple[Floats, Floats]:
        """Depth, and the gradient's direction. That is NaN where NumPy must go on from there."""
        (tiles, lanes), count = self._batch, len(u)
        numbers, rows = (
            self._numbers._replace(reach=np.float64(reach)),
            np.broadcast_arrays(u, v, start),
        )
        depth, normal = np.empty(count), np.empty((3, count), np.float32)
        with jax_scope():
            for part in chunks(count, tiles * lanes):
                batch, used = np.empty((3, tiles * lanes), np.float32), len(depth[part])
                for row, given in zip(batch, rows, strict=True):
                    row[:used], row[used : used + lanes] = given[part], np.inf
                arguments = numbers, batch.reshape(3, tiles, lanes), np.int32(-(-used // lanes))
                results = self._compiled(arguments)(*arguments)
                for whole, result in zip([depth, *normal], results, strict=False):
                    whole[part] = np.asarray(result).reshape(-1)[:used]
        if self._program.size > _SHORT and not reach:
            met = np.flatnonzero(depth < np.inf)
            depth[met], normal[:, met] = self._landed(u[met], v[met], depth[met])
        return depth, normal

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
                kernel = partial(_first_hits, self._program)
                _kernels[self._key] = _compile(kernel, arguments, self._f.node.is_total)
                if len(_kernels) > _KEPT_KERNELS:
                    _kernels.popitem(last=False)
            _kernels.move_to_end(self._key)
            return _kernels[self._key]


def _compile(
    kernel: Callable[..., Sequence[Array]], arguments: tuple[Any, ...], is_total: bool
) -> Any:
    """Where f is defined everywhere, a minimum need not pass a NaN on, and is one instruction."""
    import jax
    import jax.numpy as jnp

    take = partial(jax.lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)
    put = partial(jax.lax.dynamic_update_index_in_dim, allow_negative_indices=False)

    def over_tiles(numbers: _Numbers, rows: Array, used: Array) -> list[Array]:
        on_tile = jax.jit(partial(kernel, numbers))

        def fill(k: Array, results: list[Array]) -> list[Array]:
            # The condition always holds. It keeps XLA from fusing the slices into the kernel,
            # which would stop that from being vectorized.
            parts = jax.lax.cond(k < used, on_tile, lambda *_: blanks, *take(rows, k, 1))
            return [put(whole, part, k, 0) for whole, part in zip(results, parts, strict=True)]

        blanks = [jnp.zeros(part.shape, part.dtype) for part in on_tile.eval_shape(*rows[:, 0])]
        return jax.lax.fori_loop(0, used, fill, [jnp.tile(b, (rows.shape[1], 1)) for b in blanks])

    options = _XLA_OPTIONS | {"xla_cpu_enable_fast_min_max": is_total}
    return jax.jit(over_tiles).lower(*arguments).compile(options)


def _first_hits(steps: Program, numbers: _Numbers, u: Array, v: Array, start: Array) -> list[Array]:
    """Rays are set up in float64 and marched from the box, so a distant eye costs no precision."""
    import jax.numpy as jnp

    lens, as_float = numbers.lens, numbers.extent.dtype

    stored = partial(_stored, numbers)

    def value(t: Array, constants: Array = numbers.constants) -> Array:
        inputs: Inputs = dict(enumerate(ray_points(first, heading, t)))
        return steps.run(Jax(), inputs, list(constants))[0].astype(as_float)

    diagonal = jnp.linalg.norm(numbers.extent)
    farthest = jnp.linalg.norm(lens.eye - numbers.extent / 2) + diagonal / 2
    margin = (numbers.reach * lens.footprint(farthest)).astype(as_float)
    eye, ahead = lens.rays(u.astype(float), v.astype(float), jnp)
    skipped = jnp.maximum(start, -dot(eye, ahead) - diagonal - 2 * margin)
    origin, direction = stored(
        [[x.astype(as_float) for x in each] for each in (ray_points(eye, ahead, skipped), ahead)]
    )
    entry, leaving = stored(
        box_span(origin, direction, [-margin] * 3, numbers.extent + margin, jnp)
    )
    far, near = leaving - entry, skipped + entry
    # From here on, a ray runs through the data's own coordinates.
    first = [
        numbers.start[k] + numbers.step[k] * x
        for k, x in enumerate(ray_points(origin, direction, entry))
    ]
    heading = [numbers.step[k] * x for k, x in enumerate(direction)]
    footprint = lens.footprint(jnp.maximum(near, (2 * near + far) / 8)).astype(as_float)
    slack = jnp.minimum(footprint / 16, _SLACK * diagonal) + margin / 4
    t = _march(value, numbers, far, margin, slack, diagonal)
    if steps.size > _SHORT:
        return [jnp.where(t <= far, near + t, jnp.inf)]
    point = ray_points(first, heading, t)
    height, slopes = stored(partials(steps, Jax(), point, list(numbers.constants)))
    gradient = [slope * numbers.step[k] + 0 * t for k, slope in enumerate(slopes)]
    # A grazing ray stops well short, and Newton's step may then lead it astray.
    step, slope = -height / dot(gradient, direction), length(gradient, jnp)
    is_root = (jnp.abs(step) < _POLISH * footprint) & (t + step < far) & (margin == 0)
    is_root &= jnp.abs(value(t + step)) <= jnp.abs(height) / 8 + numbers.steepness * slack / 256
    is_root, step, slope = stored((is_root, step, slope))
    depth = jnp.where(t <= far, near + jnp.where(is_root, t + step, t), jnp.inf)
    known = (t <= far) & jnp.isfinite(slope) & (slope > 0) & (is_root | numbers.is_given)
    return [depth, *(jnp.where(known, g / slope, jnp.nan).astype(np.float32) for g in gradient)]


def _stored(numbers: _Numbers, arrays: Any) -> Any:
    """XLA fuses nothing across a branch, and can't know that this one is always taken."""
    import jax

    blanks = jax.tree.map(jax.numpy.zeros_like, arrays)
    return jax.lax.cond(numbers.reach >= 0, lambda: arrays, lambda: blanks)


def _march(
    value: Any, numbers: _Numbers, far: Array, margin: Array, slack: Array, diagonal: Array
) -> Array:
    """How far each ray goes before the surface may be within `margin` + `slack`.

    XLA pays at every turn for each array that a loop carries. So a ray's whole state is how far it
    has gone, negated once it stops; and all the numbers that rays share are in one array.
    """
    import jax
    import jax.numpy as jnp

    side = jnp.nan_to_num(jnp.sign(value(jnp.zeros_like(far))))
    hurry = jnp.where(numbers.is_given, _HURRY * diagonal, 0)
    patience = jnp.where(numbers.is_given, jnp.inf, _PATIENCE)
    own = 1 / numbers.steepness, numbers.ceiling, margin, diagonal, hurry, patience
    packed = _stored(numbers, jnp.concatenate([jnp.array(own, far.dtype), numbers.constants]))

    def advance(state: tuple[Array, Array]) -> tuple[Array, Array]:
        (t, turn), (pace, ceiling, margin, diagonal, hurry, patience, *constants) = state, packed
        f = value(jnp.abs(t), constants)
        size = jnp.minimum(jnp.where(side == 0, jnp.abs(f), f * side), ceiling)
        room = jnp.where(jnp.isnan(size), diagonal * 0.005, size * pace - margin)
        overshoot = jnp.where(margin > 0, 0, 0.9 * slack)  # it would still land within the slack
        stride = jnp.minimum(room + overshoot + hurry * turn * turn, 2 * diagonal)
        goes_on = (t >= 0) & (t <= far) & (room > slack) & (turn < patience)
        return jnp.where(goes_on, t + stride, -jnp.abs(t) - _STOPPED), turn + 1

    first = jnp.zeros_like(far), jnp.zeros((), far.dtype)
    return -jax.lax.while_loop(lambda state: (state[0] >= 0).any(), advance, first)[0]
