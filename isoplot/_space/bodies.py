"""One formula in its box, placed in the world: its sheets, its curves, and what rays meet."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from .._arguments import Limits, positive
from .._field.budget import Budget
from .._field.formula import Formula
from .._field.view import Scale, View
from .._types import Array, Floats, Indices, Points
from .casting import cast
from .lens import Lens, along, box_span
from .sheets import Parts, Sheet, extent_of, take_apart, too_few_values, view_of_box
from .spans import Rays, clear_ahead
from .sphere_tracing import Tracer, tracer_for
from .wires import Wires, find_wires

Box = tuple[Limits, ...]

TILE = 8  # px a side; the rays of a tile skip empty space together

_CELL = 9  # px, about: a smaller leaf costs more in bounds than it saves in samples
_CELLS = (31, 127)
_PAINT_CELLS = 15  # a colour is asked for just once a hit, which repays only coarse pruning


@runtime_checkable
class KnownShape(Protocol):
    """What an `isoplot.sdf` shape tells about itself."""

    @property
    def bounds(self) -> tuple[Limits, ...]: ...

    def lipschitz(self, box: Any = None) -> float: ...

    @property
    def _is_painted(self) -> bool: ...

    def _painter(self, view: View | None) -> Callable[[Any], list[Array]]: ...


def shape_of(formula: Formula) -> KnownShape | None:
    return formula.source if isinstance(formula.source, KnownShape) else None


def require_three_dimensions(formula: Formula) -> None:
    if formula.dimensions != 3:
        raise TypeError(
            "f must take three coordinates (x, y, z) to have a surface, but it takes fewer; "
            "for a height g(x, y) pass lambda x, y, z: z - g(x, y), for a 2D shape call its "
            "extrude or revolve, and for text without z give variables=('x', 'y', 'z')"
        )


def steepness_of(formula: Formula, box: Box, lipschitz: Any = None) -> float | None:
    if lipschitz is not None:
        return positive("lipschitz", lipschitz)
    steepness = shape.lipschitz(np.sort(box)) if (shape := shape_of(formula)) else math.inf
    return steepness if math.isfinite(steepness) else None


class Hits(NamedTuple):
    """What some rays meet, in world units. A curve's normal faces the eye."""

    ray: Indices
    depth: Floats
    normal: Points
    t: Floats | None = None  # on a curve, its parameter; and NaN on a sheet

    def select(self, index: Any) -> "Hits":
        return Hits(*(None if part is None else part[..., index] for part in self))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Body:
    """`corners` are the world's coordinates of the box's first and second limits."""

    formula: Formula
    box: Box
    corners: tuple[tuple[float, ...], tuple[float, ...]]
    lipschitz: float | None = None
    scales: tuple[Scale, ...] = ()

    def view(self, cells: int) -> View:
        return view_of_box(self.box, np.diff(self.corners, axis=0)[0], cells, self.scales)

    def to_data(self, points: Points) -> list[Floats]:
        return self.view(1).to_data(self.to_shares(points))

    def to_shares(self, points: Points) -> Points:
        """From the world's units to those of the box's longest side."""
        low, high = np.array(self.corners)[..., None]
        return (points - low) / (high - low).max()


@lru_cache(maxsize=4)
def paint_of(body: Body) -> Callable[[Points], Floats] | None:
    """A shape's own colours at points in the world, with NaN where it has none."""
    shape = shape_of(body.formula)
    if shape is None or not shape._is_painted:
        return None
    painter = shape._painter(body.view(_PAINT_CELLS))
    return lambda points: np.array(painter(body.to_shares(points) * _PAINT_CELLS))


@lru_cache(maxsize=4)
def _parts(body: Body, cells: int) -> tuple[Parts, Budget]:
    """Kept from frame to frame, with their octrees."""
    view, budget = body.view(cells), Budget()
    if body.formula.is_parametric:
        return Parts([], [], 0.0), budget
    with np.errstate(all="ignore"):
        return take_apart(body.formula, view, budget, body.lipschitz), budget


class Searched:
    """A body at the resolution that a picture needs."""

    def __init__(self, body: Body, pixel: float, pixels: int) -> None:
        self.body, self._pixel = body, pixel
        side = float(np.diff(body.corners, axis=0).max())
        cells = int(np.clip(2 ** round(math.log2(max(side / pixel / _CELL, 1))) - 1, *_CELLS))
        # A black box may have changed, so nothing of it is kept here.
        self._parts, self.budget = (_parts.__wrapped__ if body.formula.stores else _parts)(
            body, min(cells, 63) if pixels < 3e6 else cells
        )
        self.budget.renew(pixels)
        self._view = body.view(min(cells, 63) if pixels < 3e6 else cells)
        self._low, self._zoom = np.array(body.corners[0]), extent_of(self._view).max() / side
        self.undecided = 0

    @property
    def sheets(self) -> list[Sheet]:
        return self._parts.sheets

    @property
    def trouble(self) -> str | None:
        if self.undecided or any(
            sheet.leaves.undecided.size for sheet in self.sheets if "leaves" in vars(sheet)
        ):
            return (
                "the work budget ran out, so parts of the surface may be missing; "
                "choose a smaller box or picture, simplify f, or give lipschitz"
            )
        if self._parts.doubt > 1:
            return too_few_values("surface", self._parts.doubt)
        return self.wires.trouble

    @cached_property
    def wires(self) -> Wires:
        return find_wires(self.body, self._parts.equations, self._pixel)

    @cached_property
    def samples(self) -> tuple[Points, Points]:
        """Points all over its sheets, and their normals."""
        points, normals = np.concatenate(
            [np.empty((2, 3, 0)), *(sheet.samples for sheet in self.sheets)], -1
        )
        return points / self._zoom + self._low[:, None], normals

    def seen_through(self, lens: Lens, size: Sequence[int]) -> "Sight":
        inner = lens._replace(
            eye=(lens.eye - self._low) * self._zoom, pixel=lens.pixel * [self._zoom, 1]
        )
        return Sight(self, inner, size, self._zoom, extent_of(self._view))


class Sight:
    """Casts the rays of one picture at a body's sheets. Inside it, lengths are the sheets' own."""

    def __init__(
        self, searched: Searched, lens: Lens, size: Sequence[int], zoom: float, extent: Floats
    ) -> None:
        self._searched, self._lens, self._zoom, self._extent = searched, lens, zoom, extent
        self._tiles = [-(-side // TILE) for side in size]
        self._tracers = [tracer_for(sheet, lens, size[0] * size[1]) for sheet in searched.sheets]
        with np.errstate(all="ignore"):
            self._starts = list(map(self._tile_starts, searched.sheets, self._tracers))

    @property
    def is_compiled(self) -> bool:
        return all(self._tracers)

    @property
    def open_tiles(self) -> Array:
        """Flat, by rows."""
        return np.isfinite(self._starts).any(axis=0) if self._starts else np.False_

    def cast(self, u: Floats, v: Floats, every: bool = False, normals: bool = True) -> list[Hits]:
        """For each sheet, the first hits or `every` one."""
        column, row = (
            np.clip(x.astype(np.intp) // TILE, 0, n - 1)
            for x, n in zip((u, v), self._tiles, strict=True)
        )
        found = []
        for sheet, tracer, starts in zip(
            self._searched.sheets, self._tracers, self._starts, strict=True
        ):
            start = starts.take(row * self._tiles[0] + column)
            ray = np.flatnonzero(start < np.inf)
            start = start[ray]
            if tracer and not every:
                depth, *normal = tracer.trace(u[ray], v[ray], start)
                sure, unsure = (
                    np.flatnonzero(normal[0] == normal[0]),
                    np.flatnonzero(np.isnan(normal[0]) & (depth < np.inf)),
                )
                hits = Hits(
                    ray[sure], depth[sure] / self._zoom, np.array([part[sure] for part in normal])
                )
                found.append(
                    hits
                    if sheet.whole is sheet.f or not normals
                    else self._facing(sheet, hits, u, v)
                )
                ray, start = ray[unsure], depth[unsure] - 0.05
            if len(ray):
                hits = self._by_numpy(sheet, u[ray], v[ray], start, every, normals)
                found.append(hits._replace(ray=ray[hits.ray]))
        return found

    def _facing(self, sheet: Sheet, hits: Hits, u: Floats, v: Floats) -> Hits:
        """A factor's gradient may point the other way from f's."""
        origin, direction = self._lens.rays(u[hits.ray], v[hits.ray])
        points = np.array(along(origin, direction, hits.depth * self._zoom))
        return hits._replace(
            normal=sheet.normals(points, np.array(direction), np.zeros(len(hits.ray), bool))
        )

    def _by_numpy(
        self, sheet: Sheet, u: Floats, v: Floats, start: Floats, every: bool, normals: bool
    ) -> Hits:
        near, rays = self._rays(u, v, start, 0.0)
        (ray, t, is_wall), undecided = cast(sheet, rays, every)
        self._searched.undecided += undecided
        heading = rays.direction.take(ray, 1)
        normal = sheet.normals(rays.at(ray, t), heading, is_wall) if normals else heading
        return Hits(ray, (near[ray] + t) / self._zoom, normal)

    def _rays(self, u: Floats, v: Floats, start: Array, margin: float) -> tuple[Floats, Rays]:
        origin, direction = self._lens.rays(u, v)
        near, far = box_span(origin, direction, [-margin] * 3, self._extent + margin)
        near = np.maximum(near, start)
        pixel = self._lens.footprint(np.maximum(near, (near + far) / 8))
        return near, Rays(
            np.array(along(origin, direction, near)), np.array(direction), far - near, pixel
        )

    def _tile_starts(self, sheet: Sheet, tracer: Tracer | None) -> Floats:
        """For each tile, a depth that all its rays can skip, or inf."""
        v, u = (np.indices(self._tiles[::-1]).reshape(2, -1) + 0.5) * TILE
        reach = (TILE + 1) / 2**0.5
        if tracer and tracer.knows_steepness:
            return tracer.trace(u, v, 0.0, reach)[0] * (1 - 1e-6)
        widest = reach * self._lens.footprint(
            np.linalg.norm(self._lens.eye) + np.linalg.norm(self._extent)
        )
        near, rays = self._rays(u, v, 0.0, widest)
        return near + clear_ahead(
            sheet.leaves, rays, reach * self._lens.footprint(near + rays.length)
        )
