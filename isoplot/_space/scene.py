"""Models seen through one projection: what each ray meets first, or all that it meets."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache, cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from .._search.diagnostics import Diagnostics
from .._solve.driver import COARSEST_BLOCK, finest_block
from .._util.arrays import chunks, quietly
from .._util.progress import Progress
from .._util.threads import cores, in_threads
from .._util.types import Array, Floats, Indices, Mask, Points
from .camera import Projection, ray_points
from .raymarch.casting import nearest
from .raymarch.ray_caster import NO_HITS, PACKET, CurveCaster, Hits, Query, RayCaster, in_packets
from .raymarch.searched import search_models
from .surfaces.models import Model

Item = TypeVar("Item")

THINNEST = 1.2  # px; a curve this wide meets the central ray of a pixel in every row or column
FAINTEST = 1e-3  # the least share of a pixel's colour that counts

_FIRST, _DEPTH_ALONE = Query(), Query(normals=False, is_rough=True)
_STRIP = 2**21  # pixels handled at once, which bounds the memory
# Rays: the fewest that are worth a thread, and the most in a batch. A cast by NumPy makes many
# calls, which hold the interpreter. Compiled code has few, and gains by staying in the cache.
_CAST_BATCH, _TRACED_BATCH = (60_000, 200_000), (8192, 65_536)
_MOST_THREADS = 8  # beyond this, NumPy's calls queue for the interpreter


class Style(NamedTuple):
    """How one model looks."""

    color: object = None  # a colour, or a function of (x, y, z) that gives RGB
    backcolor: object = None
    alpha: float = 1.0
    width: float | None = None  # of a curve, in px. Without one, it is lit like a thin tube.
    colormap: Callable[..., Floats] | None = None  # RGB from (x, y, z), or from t alone

    @property
    def layers(self) -> int:
        """How many layers of it hide all that is behind."""
        loss = -math.log(min(max(1 - self.alpha, FAINTEST), 1 - FAINTEST))
        return math.ceil(-math.log(FAINTEST) / loss)


class Picture3D(NamedTuple):
    """What the rays of a picture meet first, by rows and columns."""

    depth: Floats  # in world units; inf for a miss
    normals: Floats
    model: Indices


class Scene3D:
    """The models of one picture, searched and ready for rays."""

    def __init__(
        self,
        models: Sequence[Model],
        styles: Sequence[Style],
        projection: Projection,
        size: tuple[int, int],
    ) -> None:
        self.projection, self.size, self.styles = projection, size, list(styles)
        self.pixel = float(projection.footprint(max(np.linalg.norm(projection.eye), 0.1)))
        self.models = search_models(models, self.pixel, size[0] * size[1])
        self._casters = [RayCaster(model, projection, size) for model in self.models]
        pairs = zip(self.models, styles, strict=True)
        curves = [model.lines() if style.width else model.curves for model, style in pairs]
        self._curve_casters = {
            number: CurveCaster(segments, projection, size, max(style.width or 0, THINNEST))
            for number, (segments, style) in enumerate(zip(curves, styles, strict=True))
            if segments.size
        }
        self.opaque = [self.models[k] for k, style in enumerate(styles) if style.alpha == 1]
        # If so, the first hit of each ray is all that shows.
        self.is_plain = len(self.opaque) == len(models) and not self._curve_casters
        self._progress = Progress("rays")
        self.block = 1  # px a side that share a ray

    @property
    def diagnostics(self) -> Diagnostics:
        found = Diagnostics(shared_rays=self.block * (self.block > 1))
        return found.add(*(model.diagnostics for model in self.models))

    def points(self, u: Floats, v: Floats, depth: Floats) -> tuple[Points, Points]:
        """Where rays have got to, and their directions."""
        origin, direction = self.projection.rays(u, v)
        return np.array(ray_points(origin, direction, depth)), np.array(direction)

    def cast(self, u: Floats, v: Floats, query: Query = _FIRST, every: bool = False) -> Hits:
        """Each ray's first hit; or `every` one that can show, in order along it."""
        found: list[tuple[Hits, int]] = []
        for number, style in enumerate(self.styles):
            own = query._replace(layers=style.layers) if every else query
            found += [(hits, number) for hits in self._casters[number].cast(u, v, own)]
            if stroke := self._curve_casters.get(number):
                ray, depth, t = stroke.cast(u, v)
                # A curve that lies in a surface stands out of it, as a tube would.
                depth = depth - self.projection.footprint(depth) * 1.5 * (style.width or 0)
                found.append((Hits(ray, depth, -self.points(u[ray], v[ray], depth)[1], t), number))
        return _in_order(found, len(u), every)

    @cached_property
    def picture(self) -> Picture3D:
        return self.take_picture()

    @quietly()
    def take_picture(self) -> Picture3D:
        """What the central ray of each pixel meets; or of each block, if the budget is short."""
        budgets = [each.attempt.budget for each in self.models if each.may_exceed_budget()]
        shoot = cache(self._shoot)
        if budgets:
            self.block = finest_block(budgets, partial(shoot, COARSEST_BLOCK))
        crop = slice(self.size[1]), slice(self.size[0])
        return Picture3D(*(enlarged(x, self.block)[crop] for x in shoot(self.block)))

    def _shoot(self, block: int) -> Picture3D:
        """A ray through the middle of each block of pixels, whose hit goes in the first of them."""
        shape = in_packets(self.size)
        depth, normals = np.full(shape, np.inf), np.full((*shape, 3), np.nan, np.float32)
        model = np.zeros(shape, np.min_scalar_type(len(self.models)))
        (down, across), width = (side // PACKET for side in depth.shape), depth.shape[1]
        rows, columns = np.divmod(np.flatnonzero(self._open_packets(across, down)), across)
        lower, further = np.indices([PACKET // block] * 2).reshape(2, -1) * block

        def fill(part: slice) -> None:
            row, column = rows[part, None] * PACKET, columns[part, None] * PACKET
            u, v = (column + block / 2) + further, (row + block / 2) + lower
            hits = self.cast(u.ravel(), v.ravel())
            place = (row * width + column + (lower * width + further)).take(hits.ray)
            depth.reshape(-1)[place] = hits.depth
            for axis in range(3):
                normals.reshape(-1, 3)[:, axis][place] = hits.normal[axis]
            if len(self.models) > 1:
                model.reshape(-1)[place] = hits.model

        self.share(fill, len(rows), len(lower))
        return Picture3D(depth, normals, model)

    def depth_through(self, projection: Projection, size: Sequence[int]) -> Floats:
        """A picture of the opaque surfaces' depth from somewhere else."""
        casters = [RayCaster(model, projection, size) for model in self.opaque]
        # Asking also finds where their packets start, once, before the threads need that.
        casters = [caster for caster in casters if caster.open_packets.any()]
        depth = np.full(size[0] * size[1], np.inf)

        def fill(part: slice) -> None:
            row, column = np.divmod(np.arange(len(depth))[part], size[0])
            own = depth[part]
            for caster in casters:
                for hits in caster.cast(column + 0.5, row + 0.5, _DEPTH_ALONE):
                    own[hits.ray] = np.minimum(own[hits.ray], hits.depth)

        self.share(fill, len(depth))
        return depth.reshape(size[::-1])

    def _open_packets(self, across: int, down: int) -> Mask:
        is_open = np.zeros(across * down, bool)
        for caster in self._casters:
            is_open |= caster.open_packets
        for stroke in self._curve_casters.values():
            v, u = (np.indices((down, across)).reshape(2, -1) + 0.5) * PACKET
            is_open |= stroke.near(u, v, PACKET)
        return is_open

    def share(
        self, job: Callable[[slice], Item], count: int, rays_each: int = 1, in_turn: bool = False
    ) -> list[Item]:
        """The results of `job` on runs of `count` items, spread over the cores unless `in_turn`."""
        in_turn = in_turn or any(model.model.formula.stores for model in self.models)
        is_traced = all(caster.is_traced for caster in self._casters) and not self._curve_casters
        (fewest, most), rays = _TRACED_BATCH if is_traced else _CAST_BATCH, count * rays_each
        wanted = cores() + is_traced  # a core idles while its thread and XLA's hand over
        threads = 1 if in_turn else max(min(wanted, _MOST_THREADS, rays // fewest), 1)
        runs = threads * max(-(-rays // (threads * most)), 1)
        parts = list(chunks(count, -(-count // runs)))

        run, results = quietly()(job), []
        with self._progress.watching(rays), closing(in_threads(run, parts, threads)) as done:
            for result in done:
                results.append(result)
                self._progress.advance(rays // len(parts))
        return results


def enlarged(picture: Array, block: int) -> Array:
    """A picture in which each block has the value of its first pixel."""
    return picture if block == 1 else picture[::block, ::block].repeat(block, 0).repeat(block, 1)


def strips(shape: tuple[int, ...]) -> Iterator[slice]:
    step = max(_STRIP // shape[1] // PACKET, 1) * PACKET
    return (slice(top, min(top + step, shape[0])) for top in range(0, shape[0], step))


def _in_order(found: list[tuple[Hits, int]], count: int, every: bool) -> Hits:
    """The hits of several models as one: `every` one of each ray in order, or only its first."""
    if len(found) == 1 and not every:
        hits, number = found[0]
        return hits._replace(model=np.full(len(hits.ray), number))
    parts = [NO_HITS, *(hits for hits, _ in found)]
    ray, depth, normal = (np.concatenate([each[k] for each in parts], -1) for k in range(3))
    t = None
    if any(each.t is not None for each in parts):
        t = np.concatenate([each.depth * np.nan if each.t is None else each.t for each in parts])
    model = np.repeat([0, *(number for _, number in found)], [len(each.ray) for each in parts])
    order = np.lexsort((depth, ray)) if every else nearest(ray, depth, count)
    return Hits(ray, depth, normal, t, model).select(order)
