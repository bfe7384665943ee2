"""The rays of one picture, cast at a model's surfaces by XLA or NumPy, and at its curves."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._search.segments import cropped, nearest_share, shortened
from ..._util.arrays import along, quietly
from ..._util.lazy import spatial
from ..._util.types import Array, Floats, Indices, Mask, Points, Segments
from ..camera import Projection, box_span, ray_points
from ..surfaces.implicit import ImplicitSurface, SurfacePoints
from .casting import cast
from .normals import normals_at
from .searched import SearchedModel
from .spans import Rays, clear_ahead
from .sphere_tracing import Tracer

PACKET = 8  # px a side; the rays of a packet skip empty space together
ALL_THE_WAY = np.array([[0], [np.inf]])

_SHORT = 2e-4  # cells before a root; if f has a kink there, this finds the ray's own side of it
_BACK_OFF = 0.05  # cells before the place at which a tracer gave up
_NEIGHBOURS = 8  # pieces that are tried for each ray, which is enough for two polylines that cross


class Hits(NamedTuple):
    """What some rays meet, in world units. A curve's normal faces the eye."""

    ray: Indices
    depth: Floats
    normal: Points
    t: Floats | None = None  # on a curve, its parameter; and NaN on a surface
    model: Array = None  # in a scene, the number of the model that each belongs to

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
    """The rows and columns of a picture of this size, made up to full packets."""
    return tuple(-(-side // PACKET) * PACKET for side in size[::-1])


class RayCaster:
    """Casts rays at one model. Inside it, lengths are in the cells of the model's view."""

    def __init__(self, model: SearchedModel, projection: Projection, size: Sequence[int]) -> None:
        self._model, self.zoom = model, model.zoom
        eye, pixel = (projection.eye - model.low) * self.zoom, projection.pixel * [self.zoom, 1]
        self._projection = projection._replace(eye=eye, pixel=pixel)
        self._packets = [side // PACKET for side in in_packets(size)]
        self._tracers = {surface: Tracer(surface, self._projection) for surface in model.compiled}

    @cached_property
    @quietly()
    def starts(self) -> list[Floats]:
        """The depth that all of a packet's rays can skip, or inf, by surface and then by rows."""
        return list(map(self._packet_starts, self._model.surfaces))

    @property
    def open_packets(self) -> Mask | np.bool:
        return np.isfinite(self.starts).any(axis=0) if self.starts else np.False_

    @property
    def is_traced(self) -> bool:
        """Whether compiled code settles its rays, with next to none left for NumPy."""
        return sum(each.is_tight for each in self._tracers.values()) == len(self._model.surfaces)

    def cast(self, u: Floats, v: Floats, query: Query) -> list[Hits]:
        down, across = self._packets
        packet = (v * (1 / PACKET)).astype(np.intp).clip(0, down - 1) * across
        packet += (u * (1 / PACKET)).astype(np.intp).clip(0, across - 1)
        first, last = np.broadcast_to(query.window * self.zoom, (2, len(u)))
        found = []
        for surface, starts in zip(self._model.surfaces, self.starts, strict=True):
            start = np.maximum(starts.take(packet), first)
            ray = np.flatnonzero(start < last)
            start = start[ray]
            if surface in self._tracers and query.layers == 1:
                depth, normal = self._tracers[surface].trace(u[ray], v[ray], start)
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
        """The hits with the normals of f itself, since a factor's may point the other way."""
        if surface.product is surface.f:
            return hits
        origin, direction = self._projection.rays(u[hits.ray], v[hits.ray])
        points = np.array(ray_points(origin, direction, hits.depth * self.zoom))
        spots = SurfacePoints(points, np.array(direction), hits.ray < 0)
        return hits._replace(normal=normals_at(surface, spots))

    def _by_numpy(
        self, surface: ImplicitSurface, u: Floats, v: Floats, window: Array, query: Query
    ) -> Hits:
        near, rays = self._rays(u, v, window, 0.0)
        roots, undecided = cast(surface, rays._replace(is_rough=query.is_rough), query.layers)
        self._model.of_rays.undecided |= undecided
        normal = rays.direction.take(roots.ray, 1)
        if query.normals:
            points = rays.at(roots.ray, roots.t - _SHORT * ~roots.is_wall)
            normal = normals_at(surface, SurfacePoints(points, normal, roots.is_wall))
        return Hits(roots.ray, (near[roots.ray] + roots.t) / self.zoom, normal)

    def _rays(self, u: Floats, v: Floats, window: Array, margin: float) -> tuple[Floats, Rays]:
        """The depth at which rays enter both the box and the window, and their parts in there."""
        origin, direction = self._projection.rays(u, v)
        near, far = box_span(origin, direction, [-margin] * 3, self._model.extent + margin)
        near = np.maximum(near, window[0])
        pixel = self._projection.footprint(np.maximum(near, (near + far) / 8))
        starts = np.array(ray_points(origin, direction, near))
        lengths = np.minimum(far, window[1]) - near
        return near, Rays(starts, np.array(direction), lengths, pixel)

    def _packet_starts(self, surface: ImplicitSurface) -> Floats:
        v, u = (np.indices(self._packets).reshape(2, -1) + 0.5) * PACKET
        reach, tracer = (PACKET + 1) / 2**0.5, self._tracers.get(surface)
        if tracer and tracer.is_tight:
            return tracer.clear_ahead(u, v, reach)
        farthest = np.linalg.norm(self._projection.eye) + np.linalg.norm(self._model.extent)
        near, rays = self._rays(u, v, ALL_THE_WAY, reach * self._projection.footprint(farthest))
        radius = reach * self._projection.footprint(near + rays.length)
        return near + clear_ahead(surface.leaves, rays, radius)


class CurveCaster:
    """Casts rays at `segments` in world units, with t as a fourth coordinate, `width` px wide."""

    def __init__(
        self, segments: Segments, projection: Projection, size: tuple[int, ...], width: float
    ) -> None:
        self._projection, self._half = projection, width / 2
        ends = np.array([np.vstack([projection.to_picture(end[:3]), end[3:]]) for end in segments])
        ends = cropped(ends[..., (ends[:, 2] > 1e-6).all(axis=0)], size, width)
        longest = max(width / 2, 1.0)
        pieces = shortened(ends, longest)
        # Pieces that lie one on another would displace those of a second polyline.
        places = np.rint(pieces.mean(axis=0)[:3] * [[2 / longest], [2 / longest], [50]])
        self._pieces = pieces[..., np.unique(places, return_index=True, axis=1)[1]]
        self._reach = self._half + longest
        self._tree = spatial.KDTree(self._pieces.mean(axis=0)[:2].T)

    def near(self, u: Floats, v: Floats, slack: float) -> Mask:
        return self._tree.query(np.c_[u, v], distance_upper_bound=self._reach + slack)[0] < np.inf

    def cast(self, u: Floats, v: Floats) -> tuple[Indices, Floats, Floats]:
        """The rays that meet a curve, the depth at which they do, and t there."""
        nearest = self._tree.query(np.c_[u, v], _NEIGHBOURS, distance_upper_bound=self._reach)[1]
        ray, rank = np.nonzero(nearest < self._tree.n)
        pieces, places = self._pieces[..., nearest[ray, rank]], np.array([u[ray], v[ray]])
        points = along(pieces, nearest_share(pieces[:, :2], places))
        gap = np.hypot(*(points[:2] - places))
        # Depth is taken in coarse steps, so that along one polyline the nearest point wins.
        farthest = 1.0 + np.linalg.norm(self._projection.eye)
        step = 4 * self._reach * self._projection.footprint(farthest)
        order = np.lexsort((gap, np.rint(points[2] / step), ray))
        order = order[gap[order] <= self._half]
        best = order[np.diff(ray[order], prepend=-1) > 0]
        ray, (_, _, ahead, t) = ray[best], points[:, best]
        forward = self._projection.axes[0] @ np.array(self._projection.rays(u[ray], v[ray])[1])
        return ray, ahead / forward, t
