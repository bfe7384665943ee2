"""The rays of one picture, cast at one model's surfaces by compiled code or by NumPy."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._util.arrays import quietly
from ..._util.types import Array, Floats, Indices, Mask, Points
from ..surfaces.implicit import ImplicitSurface, SurfacePoints
from .casting import cast
from .normals import normals_at
from .projection import Projection, box_span, ray_points
from .searched import SearchedModel
from .spans import Rays, clear_ahead
from .sphere_tracing import Tracer

PACKET = 8  # px a side; the rays of a packet skip empty space together
ALL_THE_WAY = np.array([[0], [np.inf]])

_SHORT = 2e-4  # cells before a root; if f has a kink there, this finds the ray's own side of it
_BACK_OFF = 0.05  # cells before the place at which a tracer gave up


class Hits(NamedTuple):
    """What some rays meet, in world units. A curve's normal faces the eye."""

    ray: Indices
    depth: Floats
    normal: Points
    t: Floats | None = None  # on a curve, its parameter; and NaN on a surface

    def select(self, index: Indices) -> "Hits":
        return Hits._make(None if part is None else part.take(index, -1) for part in self)


NO_HITS = Hits(np.empty(0, np.intp), np.empty(0), np.empty((3, 0)))


class Query(NamedTuple):
    """What is wanted of some rays."""

    window: Floats = ALL_THE_WAY  # the least and the greatest depth, for all or for each
    layers: int = 1  # the roots of each, from the first
    normals: bool = True
    is_rough: bool = False


def in_packets(size: Sequence[int]) -> tuple[int, ...]:
    """The rows and columns of a picture of this size, made up to whole packets."""
    return tuple(-(-side // PACKET) * PACKET for side in size[::-1])


class RayCaster:
    """Inside it, lengths are in the cells of the model's view."""

    def __init__(
        self, searched: SearchedModel, projection: Projection, size: Sequence[int]
    ) -> None:
        self._searched, self.zoom = searched, searched.zoom
        eye, pixel = (projection.eye - searched.low) * self.zoom, projection.pixel * [self.zoom, 1]
        self._projection = projection._replace(eye=eye, pixel=pixel)
        self._packets = [side // PACKET for side in in_packets(size)]
        surfaces = searched.surfaces
        self._tracers = [
            Tracer(surface, self._projection) if surface in searched.compiled else None
            for surface in surfaces
        ]

    @cached_property
    @quietly()
    def starts(self) -> list[Floats]:
        """For each surface and each packet, by rows: a depth that all its rays can skip, or inf."""
        return list(map(self._packet_starts, self._searched.surfaces, self._tracers))

    @property
    def open_packets(self) -> Mask | np.bool:
        return np.isfinite(self.starts).any(axis=0) if self.starts else np.False_

    @property
    def is_traced(self) -> bool:
        """Whether compiled code settles its rays, with next to none left for NumPy."""
        return all(tracer and tracer.is_tight for tracer in self._tracers)

    def cast(self, u: Floats, v: Floats, query: Query) -> list[Hits]:
        down, across = self._packets
        packet = (v * (1 / PACKET)).astype(np.intp).clip(0, down - 1) * across
        packet += (u * (1 / PACKET)).astype(np.intp).clip(0, across - 1)
        first, last = np.broadcast_to(query.window * self.zoom, (2, len(u)))
        found = []
        for surface, tracer, starts in zip(
            self._searched.surfaces, self._tracers, self.starts, strict=True
        ):
            start = np.maximum(starts.take(packet), first)
            ray = np.flatnonzero(start < last)
            start = start[ray]
            if tracer and query.layers == 1:
                depth, normal = tracer.trace(u[ray], v[ray], start)
                is_met, is_sure = depth < last[ray], ~np.isnan(normal[0])
                sure = np.flatnonzero(is_met & is_sure)
                hits = Hits(ray, depth / self.zoom, normal).select(sure)
                found.append(self._facing(surface, hits, u, v) if query.normals else hits)
                ray, start = ray[is_met & ~is_sure], depth[is_met & ~is_sure] - _BACK_OFF
            if len(ray):
                hits = self._by_numpy(surface, u[ray], v[ray], [start, last[ray]], query)
                found.append(hits._replace(ray=ray[hits.ray]))
        return found

    def _facing(self, surface: ImplicitSurface, hits: Hits, u: Floats, v: Floats) -> Hits:
        """A factor's gradient may point the other way from f's."""
        if surface.product is surface.f:
            return hits
        origin, direction = self._projection.rays(u[hits.ray], v[hits.ray])
        points = np.array(ray_points(origin, direction, hits.depth * self.zoom))
        return hits._replace(
            normal=normals_at(surface, SurfacePoints(points, np.array(direction), hits.ray < 0))
        )

    def _by_numpy(
        self, surface: ImplicitSurface, u: Floats, v: Floats, window: Array, query: Query
    ) -> Hits:
        near, rays = self._rays(u, v, window, 0.0)
        roots, undecided = cast(surface, rays._replace(is_rough=query.is_rough), query.layers)
        self._searched.of_rays.undecided |= undecided
        normal = rays.direction.take(roots.ray, 1)
        if query.normals:
            points = rays.at(roots.ray, roots.t - _SHORT * ~roots.is_wall)
            normal = normals_at(surface, SurfacePoints(points, normal, roots.is_wall))
        return Hits(roots.ray, (near[roots.ray] + roots.t) / self.zoom, normal)

    def _rays(self, u: Floats, v: Floats, window: Array, margin: float) -> tuple[Floats, Rays]:
        """The depth at which rays enter both the box and the window, and their parts in there."""
        origin, direction = self._projection.rays(u, v)
        near, far = box_span(origin, direction, [-margin] * 3, self._searched.extent + margin)
        near = np.maximum(near, window[0])
        pixel = self._projection.footprint(np.maximum(near, (near + far) / 8))
        starts = np.array(ray_points(origin, direction, near))
        lengths = np.minimum(far, window[1]) - near
        return near, Rays(starts, np.array(direction), lengths, pixel)

    def _packet_starts(self, surface: ImplicitSurface, tracer: Tracer | None) -> Floats:
        v, u = (np.indices(self._packets).reshape(2, -1) + 0.5) * PACKET
        reach = (PACKET + 1) / 2**0.5
        if tracer and tracer.is_tight:
            return tracer.clear_ahead(u, v, reach)
        farthest = np.linalg.norm(self._projection.eye) + np.linalg.norm(self._searched.extent)
        near, rays = self._rays(u, v, ALL_THE_WAY, reach * self._projection.footprint(farthest))
        radius = reach * self._projection.footprint(near + rays.length)
        return near + clear_ahead(surface.leaves, rays, radius)
