"""John Hart's sphere tracing, compiled by XLA. It takes over once a surface has been drawn often.

With a bound L on |∇f|, a step of |f| / L can't pass the surface. L is the user's or a shape's own,
or else each leaf's of the octree. A formula's numbers are arguments, so they share one compile.
"""

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from .._field.gradients import length
from .._field.view import LINEAR, ORIGIN
from .._graph.jax_scope import jax_scope
from .._program.arithmetic import Jax
from .._program.duals import partials
from .._program.program import Program
from .._types import Array, Floats
from .lens import Lens, along, box_span, dot
from .sheets import Sheet, extent_of

# Rays that NumPy casts in about the time of one compile; a frame counts for a fortieth at least.
_WORTH_COMPILING = 3_000_000
_LONGEST = 400  # steps; pruning does better on a longer formula
_KEPT_KERNELS = 24
_SINGLE_RANGE = 50  # in diagonals of the box; float32 then rounds by under 1e-5 of one
_SLACK = 5e-5  # of the box's diagonal: how near the surface tracing stops, at most
_HURRY = 3e-9  # times the turn squared is added to each step, so no ray takes over 1,000 turns
_PATIENCE = 96  # turns, after which a ray that steps by the leaves' bounds is left to NumPy
_STOPPED = 1e-30  # keeps a ray that stops at once apart from one that has yet to start

# On a processor, small tiles finish early, and XLA runs them with no scheduling overhead if no
# array exceeds 512 bytes. A GPU wants one wide tile.
_CPU_TILES, _CPU_TILE_BYTES, _ACCELERATOR_LANES = 256, 512, 2**18
_XLA_OPTIONS: dict[str, Any] = {"xla_cpu_prefer_vector_width": 512}  # if the processor has it

_rays_cast: Counter[Hashable] = Counter()
_kernels: OrderedDict[Hashable, Any] = OrderedDict()
_lock = threading.Lock()


class _Numbers(NamedTuple):
    """All that may change with no new compile. Lengths are in the units of the sheet's view."""

    lens: Lens
    extent: Array
    start: Array  # the data at the view's origin
    step: Array  # and their change over one unit
    constants: Array
    steepness: Array  # L; or for each cell, its L, or minus the cells to the nearest leaf
    reach: Array  # px; if not 0, find how deep all rays that near are clear


def tracer_for(sheet: Sheet, lens: Lens, rays: int) -> "Tracer | None":
    """One for a frame of so many rays, if earlier frames of formulas like it have paid for it."""
    f, steps = sheet.f, sheet.f.program
    is_plain = (
        f.method == sheet.whole.method == "auto" and sheet.guard is None and f.is_differentiable
    )
    if (
        not is_plain
        or steps.size > _LONGEST
        or not all(op.jax and op.bounds for op in steps.operations)
    ):
        return None
    if any(axis.scale is not LINEAR for axis in f.view.axes) or not f.node.axes:
        return None
    tracer = Tracer(sheet, lens)
    with _lock:
        is_due = _rays_cast[tracer.key] >= _WORTH_COMPILING
        if len(_rays_cast) > 1000:
            _rays_cast.clear()
        _rays_cast[tracer.key] += max(rays, _WORTH_COMPILING // 40)
    return tracer if is_due else None


class Tracer:
    """`lens` is in the units of the sheet's view."""

    def __init__(self, sheet: Sheet, lens: Lens) -> None:
        self._sheet, self._lens, steps = sheet, lens, sheet.f.program
        self._constants = np.array(list(steps.constants.values()), float)
        self.knows_steepness = sheet.lipschitz is not None
        window = np.array(sheet.f.view.window)
        diagonal = np.linalg.norm(np.diff(window))
        is_modest = np.abs(np.r_[self._constants, window.ravel()]).max() < _SINGLE_RANGE * diagonal
        is_single = self.knows_steepness and is_modest and 1e-6 < diagonal < 1e6
        self._float = np.float32 if is_single else np.float64
        shape = tuple(step[:2] for step in steps.steps), tuple(steps.inputs.items()), steps.size
        self.key = shape, self._float, self.knows_steepness or max(sheet.f.view.size)

    def trace(self, u: Floats, v: Floats, start: Array, reach: float = 0) -> tuple[Floats, Floats]:
        """Depth, and the gradient's direction. That is NaN where NumPy must go on from there."""
        with jax_scope():
            tiles, lanes = self._batch
            rows = np.empty((3, -(-max(len(u), 1) // (tiles * lanes)) * tiles * lanes), np.float32)
            rows[0, : len(u)], rows[1, : len(u)], rows[2, : len(u)] = u, v, start
            rows[:, len(u) : len(u) + lanes] = np.inf
            numbers, parts = self._numbers._replace(reach=np.float64(reach)), []
            for first in range(0, rows.shape[1], tiles * lanes):
                batch = rows[:, first : first + tiles * lanes].reshape(3, tiles, lanes)
                arguments = numbers, batch, np.int32(min(-((first - len(u)) // lanes), tiles))
                parts.append(
                    [np.asarray(x).reshape(-1) for x in self._compiled(arguments)(*arguments)]
                )
        joined = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        depth, *normal = (result[: len(u)] for result in joined)
        return depth, np.array(normal)

    @cached_property
    def _batch(self) -> tuple[int, int]:
        """The fixed shape of one compiled call, so that no size of picture compiles again."""
        import jax

        if jax.default_backend() != "cpu":
            return 1, _ACCELERATOR_LANES
        return _CPU_TILES, _CPU_TILE_BYTES // np.dtype(self._float).itemsize

    @cached_property
    def _numbers(self) -> _Numbers:
        import jax

        sheet, view = self._sheet, self._sheet.f.view
        if sheet.lipschitz is None:
            leaves = sheet.leaves
            bounds = np.append(
                np.nan_to_num(length(np.abs(leaves.change).max(axis=0)), nan=np.inf, posinf=np.inf),
                0,
            )
            steepness = np.where(
                leaves.grid < 0, leaves.grid, bounds.take(leaves.grid, mode="clip") + 1e-300
            )
        else:
            steepness = sheet.lipschitz.max()
        origin = [0.0] * 3
        parts = (
            extent_of(view),
            view.to_data(origin),
            view.pitch(origin),
            self._constants,
            steepness,
        )
        arrays = [np.asarray(part, self._float) for part in parts]
        return jax.device_put(_Numbers._make([self._lens, *arrays, 0.0]))

    def _compiled(self, arguments: tuple[Any, ...]) -> Any:
        key = self.key, self._batch
        with _lock:
            if key not in _kernels:
                side = self._sheet.leaves.side if not self.knows_steepness else 0
                _kernels[key] = _compile(
                    partial(_first_hits, self._sheet.f.program, side), arguments
                )
                if len(_kernels) > _KEPT_KERNELS:
                    _kernels.popitem(last=False)
            _kernels.move_to_end(key)
            return _kernels[key]


def _compile(kernel: Callable[..., Sequence[Array]], arguments: tuple[Any, ...]) -> Any:
    import jax
    import jax.numpy as jnp

    take = partial(jax.lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)
    put = partial(jax.lax.dynamic_update_index_in_dim, allow_negative_indices=False)

    def over_tiles(numbers: _Numbers, rows: Array, used: Array) -> list[Array]:
        on_tile = jax.jit(partial(kernel, numbers._replace(constants=list(numbers.constants))))

        def fill(k: Array, results: list[Array]) -> list[Array]:
            # The condition always holds. It keeps XLA from fusing the slices into the kernel,
            # which would stop that from being vectorized.
            parts = jax.lax.cond(k < used, on_tile, lambda *_: blanks, *take(rows, k, 1))
            return [put(whole, part, k, 0) for whole, part in zip(results, parts, strict=True)]

        blanks = [jnp.zeros(part.shape, part.dtype) for part in on_tile.eval_shape(*rows[:, 0])]
        return jax.lax.fori_loop(0, used, fill, [jnp.tile(b, (rows.shape[1], 1)) for b in blanks])

    return jax.jit(over_tiles).lower(*arguments).compile(_XLA_OPTIONS)


def _first_hits(
    steps: Program, side: int, numbers: _Numbers, u: Array, v: Array, start: Array
) -> list[Array]:
    """Rays are set up in float64 and marched from the box, so a distant eye costs no precision."""
    import jax
    import jax.numpy as jnp

    lens, as_float = numbers.lens, numbers.extent.dtype

    def stored(arrays: Any) -> Any:
        """XLA fuses nothing across a branch, and can't know that this one is always taken."""
        return jax.lax.cond(
            numbers.reach >= 0, lambda: arrays, lambda: jax.tree.map(jnp.zeros_like, arrays)
        )

    def data(t: Array) -> list[Array]:
        return [
            numbers.start[k] + numbers.step[k] * x
            for k, x in enumerate(along(origin, direction, t))
        ]

    def value(t: Array) -> Array:
        return steps.run(Jax(), dict(enumerate(data(t))), numbers.constants)[0].astype(as_float)

    diagonal = jnp.linalg.norm(numbers.extent)
    margin = (numbers.reach * lens.footprint(jnp.linalg.norm(lens.eye) + diagonal)).astype(as_float)
    eye, ahead = lens.rays(u.astype(float), v.astype(float), jnp)
    skipped = jnp.maximum(start, -dot(eye, ahead) - diagonal - 2 * margin)
    origin, direction = stored(
        [[x.astype(as_float) for x in each] for each in (along(eye, ahead, skipped), ahead)]
    )
    entry, leaving = stored(
        box_span(origin, direction, [-margin] * 3, numbers.extent + margin, jnp)
    )
    origin, far, near = along(origin, direction, entry), leaving - entry, skipped + entry
    footprint = lens.footprint(jnp.maximum(near, (2 * near + far) / 8)).astype(as_float)
    slack = jnp.minimum(footprint / 16, _SLACK * diagonal) + margin / 4
    if side:
        t = _by_leaves(value, numbers.steepness, side, origin, direction, far, slack)
    else:
        t = _by_steepness(value, numbers.steepness, far, margin, slack, diagonal)
    f, slopes = stored(partials(steps, Jax(), data(t), numbers.constants))
    gradient = [slope * numbers.step[k] + 0 * t for k, slope in enumerate(slopes)]
    newton, slope = -f / dot(gradient, direction), length(gradient, jnp)
    # A grazing ray stops well short, and Newton's step may then lead it astray.
    is_polish = (jnp.abs(newton) < footprint / 2) & (numbers.reach == 0)
    is_polish &= jnp.abs(value(t + newton)) <= jnp.abs(f) * (
        0.05 if side else 1
    ) + 1e-5 * slope * bool(side)
    known = (t <= far) & jnp.isfinite(slope) & (is_polish | (not side))
    depth = jnp.where(t <= far, near + jnp.where(is_polish, t + newton, t), jnp.inf)
    return [depth, *(jnp.where(known, g / slope, jnp.nan).astype(np.float32) for g in gradient)]


def _march(step: Callable[[Array, Array], tuple[Array, Array]], far: Array) -> Array:
    """A ray's whole state is how far it has gone, negated once it stops.

    XLA pays at every turn for each array that a loop carries.
    """
    import jax
    import jax.numpy as jnp

    def advance(state: tuple[Array, Array]) -> tuple[Array, Array]:
        t, turn = state
        stride, goes_on = step(jnp.abs(t), turn)
        return jnp.where(
            (t >= 0) & (t <= far) & goes_on, t + stride, -jnp.abs(t) - _STOPPED
        ), turn + 1

    first = jnp.zeros_like(far), jnp.zeros((), far.dtype)
    return -jax.lax.while_loop(lambda state: (state[0] >= 0).any(), advance, first)[0]


def _by_steepness(
    value: Any, steepness: Array, far: Array, margin: Array, slack: Array, diagonal: Array
) -> Array:
    """How far each ray goes before the surface is within `margin` + `slack`."""
    import jax.numpy as jnp

    side = jnp.nan_to_num(jnp.sign(value(jnp.zeros_like(far))))
    overshoot = jnp.where(margin > 0, 0, 0.9 * slack)  # it would still land within the slack

    def step(t: Array, turn: Array) -> tuple[Array, Array]:
        f = value(t)
        size = jnp.where(side == 0, jnp.abs(f), f * side)
        room = jnp.where(jnp.isnan(size), diagonal / 200, size * (1 / steepness) - margin)
        return jnp.minimum(
            room + overshoot + _HURRY * diagonal * turn * turn, 2 * diagonal
        ), room > slack

    return _march(step, far)


def _by_leaves(
    value: Any, grid: Array, side: int, origin: Any, direction: Any, far: Array, slack: Array
) -> Array:
    """The same, by each leaf's own bound, which holds only as far as the leaf's far face."""
    import jax.numpy as jnp

    origin = [x - corner for x, corner in zip(origin, ORIGIN[:, 0], strict=True)]
    inverse = [1 / jnp.where(x == 0, 1e-30, x) for x in direction]

    def step(t: Array, turn: Array) -> tuple[Array, Array]:
        cell = [jnp.floor(x) for x in along(origin, direction, t + 1e-6)]
        steepness = grid.at[((cell[0] * side + cell[1]) * side + cell[2]).astype(np.int32)].get(
            mode="clip"
        )
        half = jnp.maximum(-steepness, 1) - 0.5
        exits = [
            (c + 0.5 - o) * i + half * jnp.abs(i)
            for c, o, i in zip(cell, origin, inverse, strict=True)
        ]
        room = jnp.where(steepness < 0, jnp.inf, jnp.abs(value(t)) / steepness)
        through = jnp.maximum(jnp.minimum(jnp.minimum(exits[0], exits[1]), exits[2]) - t, 1e-6)
        return jnp.minimum(room, through), (room > slack) & (turn < _PATIENCE)

    return _march(step, far)
