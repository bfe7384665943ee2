"""How much of the key light and of the sky reaches a point. Only the surface casts shade.

Every length here is set by what the camera sees, and none by the box, which may be far larger.
"""

import math

import numpy as np

from ..._plane.raster.smoothstep import eased
from ..._util.arrays import chunks, dot, length
from ..._util.lazy import ndimage
from ..._util.types import Floats, Indices, Points
from ..camera import Camera, projection_of
from ..raymarch.searched import SearchedModel
from ..scene import Scene3D

_PENUMBRA = 0.06  # the key light's radius, as seen from the scene, in radians
_TEXEL = 2.8  # px; shadows are soft, and so need less detail than the picture
_MOST_TEXELS = 1400  # a side, which bounds the rays from the light
_SKY_REACH = 0.4  # of the subject's radius, within which one part hides the sky from another
_SKY_CELLS = 56  # along the longest side of a cascade
_NEAR, _GROWTH = 3, 4  # radii that the first cascade spans, and how much larger each next one is
_PATCH = 0.7  # of those cells: the radius of surface that one point stands for
_BATCH = 4096  # points, whose taps then stay in the processor's cache


def _disc(count: int) -> Floats:
    """Even points in the unit disc, on Vogel's spiral."""
    turns = np.sqrt((np.arange(count) + 0.5) / count) * np.exp(2.399963j * np.arange(count))
    return np.array([turns.real, turns.imag], np.float32)[..., None]


_BLOCKER_TAPS, _SHADOW_TAPS = _disc(16), _disc(40)


class Shade:
    """Shadows from a key light, and occlusion of the sky; each only if it is asked for.

    Their scale is that of the *subject*, a ball about the nearest of the points that are `seen`.
    They are worked out in cascades: finely around that ball, and more coarsely the farther out.
    """

    def __init__(self, scene: Scene3D, seen: Points, key: Floats | None, has_sky: bool) -> None:
        self._scene, points = scene, seen[:3]
        ahead = np.maximum(scene.projection.to_picture(points)[2], 1e-12)
        weights = (ahead.min() / ahead) ** 4
        self._centre = np.average(points, axis=1, weights=weights)
        pixel = scene.projection.footprint(distance := np.average(ahead, weights=weights))
        spread = length(points - (points.min(axis=1) + points.max(axis=1))[:, None] / 2).max()
        self._radius = min(max(spread, 8 * pixel), max(distance / 4, pixel * min(scene.size) / 2))
        self._used, self._cascades = np.unique(levels := self._levels(points)), []
        for level in self._used.tolist():
            own, zoom = seen[:, levels == level], _GROWTH**level
            sizes = self._radius * zoom, pixel * zoom
            shadows = None if key is None else Shadows(scene, key, own[:3], *sizes)
            self._cascades.append((shadows, self._sky(own, zoom) if has_sky else None))

    def reaching(self, points: Points, normals: Points) -> Floats:
        """The share of the key light, and below it of the sky's, that reaches each point."""
        light = np.ones((2, points.shape[1]), np.float32)
        which = np.searchsorted(self._used[:-1], self._levels(points))
        for number, cascade in enumerate(self._cascades):
            own = which == number if len(self._used) > 1 else np.s_[:]
            for share, source in zip(light, cascade, strict=True):
                share[own] = source.reaching(points[:, own], normals[:, own]) if source else 1
        return light

    def _levels(self, points: Points) -> Indices:
        spans = length(points - self._centre[:, None]) / (_NEAR * self._radius)
        return np.ceil(np.log(np.maximum(spans, 1)) / math.log(_GROWTH)).astype(int)

    def _sky(self, seen: Points, zoom: int) -> "Sky | None":
        reach = (_NEAR + _SKY_REACH) * self._radius * zoom
        # What the picture shows makes up for thin and broken parts, which the samples miss.
        samples = [seen] * self._scene.is_plain
        for each in self._scene.opaque:
            is_sparse = zoom == 1 and each.zoom * reach < 25 and not each.model.formula.stores
            part = is_sparse and each.model.cropped(self._centre, reach)
            samples.append((SearchedModel(part, reach / 300, 0) if part else each).samples())
        rows = np.hstack(samples)
        rows = rows[:, length(rows[:3] - self._centre[:, None]) < reach]
        return Sky(rows[:3], rows[3:], _SKY_REACH * self._radius) if rows.size else None


class Shadows:
    """A picture of depth from the light, softened by Fernando's percentage-closer method.

    `seen` are some of the points that will be asked about. `radius` and `pixel` are the sizes of
    the subject and of a pixel there.
    """

    def __init__(
        self, scene: Scene3D, toward_light: Floats, seen: Points, radius: float, pixel: float
    ) -> None:
        projection = projection_of(Camera(4 * toward_light, height=1), np.zeros(3), 1.0, (0, 1))
        projection = projection._replace(middle=np.zeros(2))
        places, margin = projection.to_picture(seen), 2 * _PENUMBRA * radius
        low, high = places[:2].min(axis=1) - margin, places[:2].max(axis=1) + margin
        self._texel = max(_TEXEL * pixel, (high - low).max() / _MOST_TEXELS)
        self._texel = min(self._texel, (high - low).max() / 96)
        size = np.ceil((high - low) / self._texel).astype(int).tolist()
        middle, front = -low / self._texel, places[2].min()
        projection = projection._replace(pixel=np.array([self._texel, 0]), middle=middle)
        # Depths are from the subject, so that single precision holds them in a box of any size.
        depth = scene.depth_through(projection, size) - front
        self._depth = (depth / self._texel).astype(np.float32)
        self._projection = projection._replace(eye=projection.eye - front * toward_light)
        # For each block of 4 x 4 texels, the nearest thing that could shade it.
        padded = np.pad(self._depth, [(0, -side % 4) for side in size[::-1]], "edge")
        blocks = padded.reshape(len(padded) // 4, 4, -1, 4).min(axis=(1, 3))
        reach = math.ceil(margin / self._texel / 4)
        self._nearest = ndimage.minimum_filter(blocks, 2 * reach + 1)

    def reaching(self, points: Points, normals: Points) -> Floats:
        light = np.ones(points.shape[1], np.float32)
        facing = np.flatnonzero(dot(normals, self._projection.axes[0]) < 0)
        for part in chunks(len(facing), _BATCH):
            light[facing[part]] = self._filtered(points[:, facing[part]], normals[:, facing[part]])
        return light

    def _filtered(self, points: Points, normals: Points) -> Floats:
        lifted = points + 1.5 * self._texel * normals
        places = self._projection.to_picture(lifted).astype(np.float32)
        places[2] /= self._texel
        forward, right, up = (self._projection.axes @ normals).astype(np.float32)
        # Taps are compared with the tangent plane, so that a slanting surface doesn't shade itself.
        gradient = np.array([-right, up]) / np.minimum(forward, -0.15)
        block = (places[:2].astype(int) // 4).T.clip(0, np.subtract(self._nearest.shape[::-1], 1))
        reach = _PENUMBRA * np.maximum(places[2] - self._nearest[block[:, 1], block[:, 0]], 0) + 1
        light = np.ones(len(reach), np.float32)
        taps = _BLOCKER_TAPS * reach, _BLOCKER_TAPS[:, ::3] * 1.5
        gaps = np.vstack([self._gaps(places, gradient, offsets) for offsets in taps])
        distances = np.r_[np.hypot(*_BLOCKER_TAPS) * reach, np.zeros((6, len(reach)))]
        blocks = gaps * _PENUMBRA > distances / 2
        if len(shaded := np.flatnonzero(blocks.any(axis=0))):
            gap = np.where(blocks, gaps, 0)[:, shaded].sum(axis=0) / blocks[:, shaded].sum(axis=0)
            offsets = _SHADOW_TAPS * np.hypot(_PENUMBRA * gap, 1.3).astype(np.float32)
            gaps = self._gaps(places[:, shaded], gradient[:, shaded], offsets)
            light[shaded] = 1 - gaps.clip(0, 1).mean(axis=0)
        return eased(light)

    def _gaps(self, places: Points, gradient: Points, offsets: Floats) -> Floats:
        """How far in front of the tangent plane the light is stopped, at each offset."""
        (height, width), (u, v) = self._depth.shape, places[:2, None] + offsets
        row, column = v.clip(0, height - 1).astype(np.int32), u.clip(0, width - 1).astype(np.int32)
        plane = places[2] + np.minimum(offsets[0] * gradient[0] + offsets[1] * gradient[1], 0)
        return plane - self._depth.take(row * width + column)


class Sky:
    """Ambient occlusion. In the open, a point some way along the normal is that far away.

    The distance to the surface is found on a grid, from points that lie on it.
    """

    def __init__(self, points: Points, normals: Points, reach: float) -> None:
        low, high = points.min(axis=1, keepdims=True), points.max(axis=1, keepdims=True)
        self._cell = (max((high - low).max(), 2 * reach) + reach) / _SKY_CELLS
        self._low, self._reach = low - reach / 2, reach
        shape = np.ceil((high - low + reach) / self._cell).astype(int).ravel() + 1
        places = ((points - self._low) / self._cell).astype(np.float32)
        owner = np.full(shape, -1, np.int32)
        owner[tuple(np.rint(places).astype(int))] = np.arange(places.shape[1])
        at = ndimage.distance_transform_edt(owner < 0, return_distances=False, return_indices=True)
        nearest = owner[tuple(at)]
        offset = np.indices(shape, np.float32) - places.take(nearest, axis=1)
        # Each point stands for the surface around it, but not so far as to overhang a convex edge.
        height = dot(offset, normals.astype(np.float32).take(nearest, axis=1))
        self._distance = np.sqrt(np.fmax(height**2, dot(offset, offset) - _PATCH**2))

    def reaching(self, points: Points, normals: Points) -> Floats:
        steps = np.geomspace(1.8, max(self._reach / self._cell, 3), 4, dtype=np.float32)[:, None]
        starts = ((points - self._low) / self._cell).astype(np.float32)
        last = np.reshape(self._distance.shape, (3, 1, 1)).astype(np.float32) - np.float32(1.001)
        light = np.empty(points.shape[1], np.float32)
        for part in chunks(len(light), _BATCH):
            places = starts[:, None, part] + steps * normals[:, None, part]
            inside = places.clip(0, last)
            distance = ndimage.map_coordinates(self._distance, inside, order=1)
            distance += np.abs(places - inside).sum(axis=0)
            light[part] = np.minimum(distance / (0.93 * steps), 1).mean(axis=0)
        return light
