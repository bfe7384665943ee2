"""From positions in the picture to what is seen there: depth and normal."""

from typing import NamedTuple

import numpy as np

from .._field.gradients import length
from .._types import Array
from .camera import Camera
from .engine import Engine
from .normals import mended_normals
from .probes import Probe
from .rays import Rays, View, along, box_span, dot, lines_of_sight, view_of
from .root_search import search_roots
from .scene import Scene
from .sphere_tracing import trace_spheres

TILE = 8  # pixels a side

_SLACK = 1e-4  # box units from the surface at which sphere tracing stops, at most


class Hits(NamedTuple):
    """What the rays at `u` px right of the picture's middle and `v` px above it meet."""

    u: Array
    v: Array
    depth: Array  # in box units; inf for a miss
    normal: Array  # x, y and z along the first axis; NaN for a miss

    def select(self, index: Array) -> "Hits":
        return Hits(*(part[..., index] for part in self))


class Marcher:
    """Casts rays into one scene from one camera."""

    def __init__(self, scene: Scene, camera: Camera, size: tuple[int, int]) -> None:
        self.scene, self.size = scene, size
        self.view = view_of(scene, camera, size[1])
        distance = max(float(np.linalg.norm(self.view.eye)), 0.1)
        self.engine = Engine(scene, self.view.footprint(distance) * scene.radius)

    def position(self, row: Array, column: Array) -> tuple[Array, Array]:
        """(u, v) of the centres of pixels."""
        return column + (1 - self.size[0]) / 2, (self.size[1] - 1) / 2 - row

    def cast(self, u: Array, v: Array, start: Array = 0.0) -> Hits:
        """`start` is a depth before which the rays are known to be clear."""
        depth, *parts = self._run(u, v, start, 0.0)
        hits = Hits(u, v, depth, np.array(parts))
        unknown = np.flatnonzero(~np.isfinite(parts[0]) & np.isfinite(depth))
        if len(unknown):
            point, direction = self.points(hits.select(unknown))
            is_wall = np.isinf(parts[0][unknown])
            footprint = self.view.footprint(depth[unknown])
            mended = mended_normals(self.engine, point, direction, footprint, is_wall)
            hits.normal[:, unknown] = mended
        return hits

    def points(self, hits: Hits) -> tuple[Array, Array]:
        """Where the rays landed, in box units, and their directions."""
        origin, direction = lines_of_sight(self.view, hits.u, hits.v)
        return np.array(along(origin, direction, hits.depth)), np.array(direction)

    def picture(self) -> tuple[Array, Array]:
        """Every pixel's depth, in data units, and normal."""
        across, down = (-(-side // TILE) for side in self.size)
        depth = np.empty((down, TILE, across, TILE))
        normals = np.empty((down, TILE, across, TILE, 3), np.float32)
        rows, columns = np.indices((down, across)).reshape(2, -1)
        u, v = self.position(TILE * rows, TILE * columns)
        starts = self._tile_starts(u + (TILE - 1) / 2, v - (TILE - 1) / 2)
        lower, further = np.indices((TILE, TILE), np.float32).reshape(2, -1)
        u, v = u.astype(np.float32)[:, None], v.astype(np.float32)[:, None]

        def clear(bands: Array) -> None:
            depth[bands[0] : bands[-1] + 1], normals[bands[0] : bands[-1] + 1] = np.inf, np.nan

        def fill(tiles: Array) -> None:
            start = np.repeat(starts[tiles], TILE * TILE)
            hits = self.cast((u[tiles] + further).ravel(), (v[tiles] - lower).ravel(), start)
            place = rows[tiles], slice(None), columns[tiles]
            depth[place] = hits.depth.reshape(-1, TILE, TILE) * self.scene.radius
            normals[place] = np.stack(list(hits.normal), axis=-1).reshape(-1, TILE, TILE, 3)

        self.engine.share(clear, np.arange(down), rays_each=across)
        self.engine.share(fill, np.flatnonzero(np.isfinite(starts)), rays_each=TILE * TILE)
        crop = slice(self.size[1]), slice(self.size[0])
        whole = down * TILE, across * TILE
        return depth.reshape(whole)[crop], normals.reshape(*whole, 3)[crop]

    def _tile_starts(self, u: Array, v: Array) -> Array:
        """For the tiles centred at (u, v), a depth that all their rays can skip, or inf."""
        reach = TILE / 2**0.5
        if self.scene.lipschitz is not None:
            depths = self.engine.share(
                lambda k: self._run(u[k], v[k], 0.0, reach)[0], np.arange(len(u))
            )
            return (np.concatenate(depths) * (1 - 1e-6)).astype(np.float32)
        margin = reach * self.view.footprint(np.linalg.norm(self.view.eye) + 1)
        near, far = box_span(*lines_of_sight(self.view, u, v), self.view.half_sides + margin)
        return np.where(near < far, 0, np.inf).astype(np.float32)

    def _run(self, u: Array, v: Array, start: Array, reach: float) -> list[Array]:
        rows = np.empty((3, len(u)), np.float32)
        rows[0], rows[1], rows[2] = u, v, start
        return self.engine.run(_first_hits, (self.view, np.float64(reach)), rows)


def _first_hits(probe: Probe, settings: tuple[View, Array], rows: Array) -> list[Array]:
    """Depth and normal. With a reach, how deep all rays within that many pixels are clear.

    A normal is NaN where the gradient fails, and inf at a wall.
    """
    xp, (view, reach) = probe.xp, settings
    margin = reach * view.footprint(xp.linalg.norm(view.eye) + 1)
    near, rays = _rays_in_box(probe, view, rows, margin)
    footprint = rays.footprint
    if probe.knows_steepness:
        margin = xp.full_like(footprint, margin)
        t = trace_spheres(probe, rays, margin, xp.minimum(footprint / 16, _SLACK) + margin / 4)
        is_wall, doubt = xp.zeros_like(t, bool), footprint / 2  # a grazing ray stops well short
    else:
        (t, is_wall), doubt = search_roots(probe, rays), xp.minimum(footprint / 2, 10 * _SLACK)
    value, gradient = probe.stored(probe.value_and_gradient(rays.at(t)))
    newton = -value / dot(gradient, rays.direction)
    is_polish = (xp.abs(newton) < doubt) & (reach == 0) & ~is_wall
    if probe.knows_steepness:
        is_polish &= xp.abs(probe.value(rays.at(t + newton))) <= xp.abs(value)
    t = xp.where(is_polish, t + newton, t)
    slope = length(gradient, xp)
    known = xp.isfinite(t) & xp.isfinite(slope)
    normal = [xp.where(is_wall, xp.inf, xp.where(known, g / slope, xp.nan)) for g in gradient]
    return [near + t, *(part.astype(np.float32) for part in normal)]


def _rays_in_box(probe: Probe, view: View, rows: Array, margin: Array) -> tuple[Array, Rays]:
    """The depth at which each ray's search starts, and the ray from there.

    Rays are set up in float64 and marched from the box, so a distant eye costs no precision.
    """
    xp, as_float = probe.xp, probe.float_type
    eye, ahead = lines_of_sight(view, rows[0], rows[1], xp)
    skipped = xp.maximum(rows[2], -dot(eye, ahead) - xp.linalg.norm(view.half_sides + margin))
    origin, direction = probe.stored(
        [
            [part.astype(as_float) for part in vector]
            for vector in (along(eye, ahead, skipped), ahead)
        ]
    )
    half_sides = (view.half_sides + margin).astype(as_float)
    entry, leaving = probe.stored(box_span(origin, direction, half_sides, xp))
    near = skipped + entry
    footprint = view.footprint(xp.maximum(near, (near + skipped + leaving) / 8)).astype(as_float)
    return near, Rays(along(origin, direction, entry), direction, leaving - entry, footprint)
