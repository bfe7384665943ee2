"""John Hart's sphere tracing, compiled by XLA.

With a bound L on |∇f|, a step of |f| / L can't pass the surface. L is the user's, a shape's own, or
found by interval arithmetic. A formula's numbers are arguments, so they share one compile.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._gradient.distance import distance_along
from ..._read.jax.scope import is_forked, running
from ..._util.arrays import chunks
from ..._util.types import Array, Floats
from ..camera import Projection, ray_points
from ..surfaces.implicit import ImplicitSurface
from .kernel import SLACK, March, Numbers, has_accelerator, kernel_for
from .normals import normal_of

_LONGEST = 1600  # operations; more would take over 5 s and 400 MB to compile, and gain little
_TURN = 0.1  # steps of the budget, for one operation in one turn of a ray
_ACCELERATOR_TURN = _TURN / 100

# On a processor, small tiles finish early, and XLA runs them with no scheduling overhead if no
# array exceeds 512 bytes. A GPU wants one wide tile.
_CPU_TILES, _CPU_TILE_BYTES, _ACCELERATOR_LANES = 256, 512, 2**16


class Round(NamedTuple):
    """One march. It leaves open rays that run out of turns; with no overstep, all but roots."""

    turns: float
    slack: float = 1.0  # a factor on how near the surface a ray stops
    overstep: float = 0.0  # of the box's diagonal, times the turn squared, is added to each step


# A tile takes as long as its slowest ray, so the few rays that graze get a second round.
_TIGHT_ROUNDS = Round(32, overstep=3e-9), Round(math.inf, overstep=3e-9)  # none takes 1,000 turns
_LOOSE_ROUNDS = Round(160), Round(640, slack=1 / 8)  # or a slanting ray stops well short


def can_trace(surface: ImplicitSurface) -> bool:
    f = surface.f
    return (
        not is_forked()
        and f.method == surface.product.method == "auto"
        and f.program.size <= _LONGEST
        and surface.guard is None
        and f.is_differentiable
        and all(
            op.jax and (op.bounds or surface.lipschitz is not None) for op in f.program.operations
        )
        and f.view.is_linear
        and bool(f.node.axes)
    )


class Tracer:
    """Traces rays to one surface, through a `projection` in the units of that surface's view."""

    def __init__(self, surface: ImplicitSurface, projection: Projection) -> None:
        self._f, self._program, self._projection = surface.f, surface.f.program, projection
        view, origin, bound = surface.f.view, [0.0] * 3, surface.bound
        assert bound
        self.is_tight, self._kernel = bound.is_tight, kernel_for(surface.f)
        self._rounds = _TIGHT_ROUNDS if self.is_tight else _LOOSE_ROUNDS
        # The shape of one call is fixed, so that no size of picture compiles again.
        self._batch = _CPU_TILES, _CPU_TILE_BYTES // np.dtype(bound.dtype).itemsize
        if has_accelerator():
            self._batch = 1, _ACCELERATOR_LANES
        self._bound, self._extent = bound, view.extent
        self._to_data = view.to_data(origin), view.pitch(origin)

    def trace(self, u: Floats, v: Floats, start: Array) -> tuple[Floats, Floats]:
        """Each ray's depth and normal. The normal is NaN where a ray is left open at that depth."""
        if not self._kernel.gives_normals:
            depth, normal = self._march(u, v, start, self._rounds[self.is_tight])
            met = np.flatnonzero((depth < np.inf) & (not self._f.budget.is_low))
            depth[met], normal[:, met] = self._projected(u[met], v[met], depth[met])
            return depth, normal
        depth, normal = self._march(u, v, start, self._rounds[0])
        slow = np.flatnonzero(np.isnan(normal[0]) & (depth < np.inf))
        start = depth[slow] - SLACK * math.hypot(*self._extent)  # a step may overshoot so far
        depth[slow], normal[:, slow] = self._march(u[slow], v[slow], start, self._rounds[1])
        return depth, normal

    def clear_ahead(self, u: Floats, v: Floats, reach: float) -> Floats:
        """The depth to which all rays within `reach` px of these are clear."""
        return self._march(u, v, 0.0, self._rounds[1], reach)[0] * (1 - 1e-6)

    def _march(
        self, u: Floats, v: Floats, start: Array, limits: Round, reach: float = 0
    ) -> tuple[Floats, Floats]:
        (tiles, lanes), count, (numbers, moved) = self._batch, len(u), self._numbers(limits, reach)
        rows = np.broadcast_arrays(u, v, start - moved)
        depth, normal = np.empty(count), np.full((3, count), np.nan, np.float32)
        with running():
            for part in chunks(count, tiles * lanes):
                if self._f.budget.is_low:
                    depth[part] = rows[2][part]
                    continue
                batch, used = np.empty((3, tiles * lanes), np.float32), len(depth[part])
                for row, given in zip(batch, rows, strict=True):
                    row[:used], row[used : used + lanes] = given[part], np.inf
                results = self._run(numbers, batch.reshape(3, tiles, lanes), -(-used // lanes))
                for picture, result in zip([depth, *normal], results, strict=False):
                    picture[part] = np.asarray(result).reshape(-1)[:used]
        return depth + moved, normal

    def _run(self, numbers: Numbers, rows: Array, tiles: int) -> list[Array]:
        turns, *results = self._kernel(numbers, rows, np.int32(tiles))
        price = _ACCELERATOR_TURN if has_accelerator() else _TURN
        work = price * self._program.cost * rows.shape[2] * float(np.asarray(turns).sum())
        self._f.budget.steps -= work  # only now, as other threads spent theirs during that wait
        return results

    def _numbers(self, limits: Round, reach: float) -> tuple[Numbers, float]:
        """The kernel's numbers, and the depth from which it measures."""
        projection, bound, extent = self._projection, self._bound, self._extent
        diagonal, to_centre = math.hypot(*extent), extent / 2 - projection.eye
        margin = reach * projection.footprint(math.hypot(*to_centre) + diagonal / 2)
        moved = max(float(to_centre @ projection.axes[0]) - diagonal / 2 - 2 * margin, 0.0)
        pixel = projection.footprint(moved), projection.pixel[1], moved
        eye = projection.eye + moved * projection.axes[0]
        setup = [eye, *projection.axes, pixel, (*projection.middle, 0), extent, *self._to_data]
        overstep = limits.overstep * diagonal
        rules = bound.slack * limits.slack, margin, diagonal, overstep, limits.turns
        march = March(1 / bound.constant, bound.ceiling, *rules)
        parts = setup, [*march, *self._program.constants.values()]
        return Numbers(*(np.array(part, bound.dtype) for part in parts)), moved

    def _projected(self, u: Floats, v: Floats, depth: Floats) -> tuple[Floats, Floats]:
        """A step of Newton's method from where the march stopped, by the pruned formula."""
        origin, direction = self._projection.rays(u, v)
        value, gradient = self._f.value_and_gradient(np.array(ray_points(origin, direction, depth)))
        step = distance_along(direction, value, gradient)
        is_root = np.abs(step) < self._projection.footprint(depth) / 4
        normal = np.where(is_root | self.is_tight, normal_of(gradient), np.nan)
        return np.where(is_root, depth + step, depth), normal
