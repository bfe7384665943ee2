"""The part of sphere tracing that XLA compiles: first hits of rays, a tile at a time."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from ..._field.function import Function
from ..._gradient.autodiff import partials
from ..._gradient.distance import distance_along
from ..._program.arithmetic import Jax
from ..._program.program import Inputs, Program
from ..._util.lazy import jax, jnp
from ..._util.types import AnyFunction, Array, Sampler
from ..camera import Projection, box_span, ray_points
from .normals import normal_of

SLACK = 5e-5  # of the box's diagonal: how near the surface tracing stops, at most
_SHORT = 150  # operations; a longer formula's normals would take too long to compile
_KEPT_KERNELS = 24  # each takes some megabytes
_POLISH = 1  # px from where a ray stops, within which its root may be
_STOPPED = 1e-30  # keeps a ray that stops at once apart from one that has yet to start
_CPU_OPTIONS: dict[str, int | str] = {
    "xla_cpu_prefer_vector_width": 512,  # if the processor has it
    "xla_disable_hlo_passes": "tree_reduction_rewriter",  # it makes two calls of a tile's `any`
}


class Numbers(NamedTuple):
    """All that may change with no new compile. Lengths are in the units of the surface's view."""

    setup: Array  # see `Setup`
    march: Array  # a `March`, and then the formula's constants


class Setup(NamedTuple):
    """The rows of an array. A projection that is moved up to the box needs no double precision."""

    eye: Array
    forward: Array
    right: Array
    up: Array
    pixel: Array  # as in a `Projection`, and then how far it was moved
    middle: Array
    extent: Array
    start: Array  # the data at the view's origin
    step: Array  # and their change over one unit


class March(NamedTuple):
    inverse_bound: Array  # 1 / L, where |f| is below the ceiling
    ceiling: Array
    slack: Array
    margin: Array  # if not 0, find how deep all rays that near are clear
    diagonal: Array
    overstep: Array  # times the turn squared, is added to each step
    most_turns: Array


def has_accelerator() -> bool:
    return bool(jax.default_backend() != "cpu")


@dataclass(unsafe_hash=True)
class Kernel:
    """The march through formulas that differ only in their numbers, compiled on first use."""

    structure: Hashable
    is_total: bool  # if so, a minimum need not pass a NaN on, and is one instruction
    steps: Program = field(compare=False)
    work_forgone: float = field(default=0.0, compare=False)  # that NumPy has done in its place

    @property
    def gives_normals(self) -> bool:
        return self.steps.size <= _SHORT

    def __call__(self, numbers: Numbers, rows: Array, used: Array) -> list[Array]:
        """`_first_hits` for the first `used` tiles of `rows`, which are u, v and the start."""
        return self._compiled(numbers, rows, used)

    @cached_property
    def _compiled(self) -> AnyFunction:
        options = _CPU_OPTIONS | {"xla_cpu_enable_fast_min_max": self.is_total}
        on_tile = partial(_first_hits, self.steps, self.gives_normals)
        march = partial(_over_tiles, on_tile)
        return jax.jit(march, compiler_options={} if has_accelerator() else options)


def kernel_for(f: Function) -> Kernel:
    steps = f.program
    structure = tuple(step[:2] for step in steps.steps), tuple(steps.inputs.items()), steps.size
    return _earlier(Kernel(structure, f.node.is_total, steps))


@lru_cache(maxsize=_KEPT_KERNELS)
def _earlier(kernel: Kernel) -> Kernel:
    return kernel


def _over_tiles(march: AnyFunction, numbers: Numbers, rows: Array, used: Array) -> list[Array]:
    take = partial(jax.lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)
    put = partial(jax.lax.dynamic_update_index_in_dim, allow_negative_indices=False)
    on_tile = jax.jit(partial(march, numbers))

    def fill(k: Array, results: list[Array]) -> list[Array]:
        # The condition always holds, but without it XLA would not vectorise the march.
        parts = jax.lax.cond(k < used, on_tile, lambda *_: blanks, *take(rows, k, 1))
        return [put(total, part, k, 0) for total, part in zip(results, parts, strict=True)]

    blanks = [jnp.zeros(part.shape, part.dtype) for part in on_tile.eval_shape(*rows[:, 0])]
    return jax.lax.fori_loop(0, used, fill, [jnp.tile(b, (rows.shape[1], 1)) for b in blanks])


def _first_hits(
    steps: Program, gives_normals: bool, numbers: Numbers, u: Array, v: Array, start: Array
) -> list[Array]:
    """The count of turns, and each ray's depth; with `gives_normals`, of a root and its normal."""
    setup, (rules, constants) = Setup(*numbers.setup), _unpacked(numbers)
    margin = rules.margin

    def value(t: Array) -> Array:
        """f along the rays. Constants are unpacked anew, so a loop carries them as one array."""
        inputs: Inputs = dict(enumerate(ray_points(first, heading, t)))
        return steps.run(Jax(), inputs, _unpacked(numbers)[1])[0].astype(t.dtype)

    origin, direction, near, far = _in_the_box(numbers, u, v, start)
    # From here on, a ray runs through the data's own coordinates.
    first = [setup.start[k] + setup.step[k] * x for k, x in enumerate(origin)]
    heading = [setup.step[k] * x for k, x in enumerate(direction)]
    width, spread, moved = setup.pixel
    footprint = width + spread * jnp.maximum(near, (2 * (moved + near) + far) / 8 - moved)
    slack = rules.slack * jnp.minimum(footprint / 16, SLACK * rules.diagonal) + margin / 4
    side = jnp.nan_to_num(jnp.sign(value(jnp.zeros_like(far))))
    t, turns = _march(value, numbers, side, far, slack)
    if not gives_normals:
        return [turns[None], jnp.where(t <= far, near + t, jnp.inf)]
    height, derivatives = partials(steps, Jax(), ray_points(first, heading, t), constants)
    gradient = [part * setup.step[k] + 0 * t for k, part in enumerate(derivatives)]
    # A grazing ray stops well short, and Newton's step may then lead it astray.
    step = distance_along(direction, height, gradient)
    is_root = (jnp.abs(step) < _POLISH * footprint) & (t + step < far) & (margin == 0)
    is_root &= jnp.abs(value(t + step)) <= jnp.abs(height) / 8 + slack / (256 * rules.inverse_bound)
    has_arrived = _room(height, side, numbers) < 2 * slack  # and has not just run out of turns
    is_root &= has_arrived
    depth = jnp.where(t <= far, near + jnp.where(is_root, t + step, t), jnp.inf)
    is_met = is_root | has_arrived & (rules.overstep > 0)
    normal = [jnp.where((t <= far) & is_met, x, jnp.nan) for x in normal_of(gradient, jnp)]
    return [turns[None], depth, *normal]


def _in_the_box(
    numbers: Numbers, u: Array, v: Array, start: Array
) -> tuple[list[Array], list[Array], Array, Array]:
    """Where rays begin, their directions, their depths there, and how far they have to go."""
    setup, margin = Setup(*numbers.setup), _unpacked(numbers)[0].margin
    projection = Projection(setup.eye, numbers.setup[1:4], setup.pixel[:2], setup.middle)
    u, v, start = (x.astype(margin.dtype) for x in (u, v, start))
    # A ray at θ to the axis has come further to the moved projection, by a factor of sec θ.
    off_axis = (u - projection.middle[0]) ** 2 + (v - projection.middle[1]) ** 2
    tan_squared = setup.pixel[1] ** 2 * off_axis
    lead = setup.pixel[2] * tan_squared / (1 + jnp.sqrt(1 + tan_squared))
    origin, direction = projection.rays(u, v, jnp)
    entry, leaving = box_span(origin, direction, [-margin] * 3, setup.extent + margin, jnp)
    entry = jnp.maximum(entry, start - lead)
    return ray_points(origin, direction, entry), direction, entry + lead, leaving - entry


def _unpacked(numbers: Numbers) -> tuple[March, list[Array]]:
    each, count = list(numbers.march), len(March._fields)
    return March(*each[:count]), each[count:]


def _room(f: Array, side: Array, numbers: Numbers) -> Array:
    """How far a ray may safely go on, if f had the sign `side` where it began."""
    rules = _unpacked(numbers)[0]
    size = jnp.minimum(jnp.where(side == 0, jnp.abs(f), f * side), rules.ceiling)
    room = size * rules.inverse_bound - rules.margin
    return jnp.where(jnp.isnan(size), rules.diagonal * 0.005, room)


def _march(
    value: Sampler, numbers: Numbers, side: Array, far: Array, slack: Array
) -> tuple[Array, Array]:
    """How far each ray goes before the surface may be within the margin and `slack`; and the turns.

    XLA pays at every turn for each array that a loop carries. So a ray's whole state is how far it
    has gone, negated once it stops; and all the numbers that rays share are in one array.
    """

    def advance(state: tuple[Array, Array]) -> tuple[Array, Array]:
        t, turn = state
        *_, margin, diagonal, overstep, most_turns = _unpacked(numbers)[0]
        room = _room(value(jnp.abs(t)), side, numbers)
        overshoot = jnp.where(margin > 0, 0, 0.9 * slack)  # it would still stop within the slack
        stride = jnp.minimum(room + overshoot + overstep * turn * turn, 2 * diagonal)
        goes_on = (t >= 0) & (t <= far) & (room > slack) & (turn < most_turns)
        return jnp.where(goes_on, t + stride, -jnp.abs(t) - _STOPPED), turn + 1

    first = jnp.zeros_like(far), jnp.zeros((), far.dtype)
    t, turns = jax.lax.while_loop(lambda state: (state[0] >= 0).any(), advance, first)
    return -t, turns
