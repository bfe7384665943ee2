"""A picture peeled into layers by depth, so that other things can be drawn between them."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from ..._util.arrays import dot, quietly
from ..._util.color import premultiplied, straight, to_bytes, to_srgb
from ..._util.lazy import ndimage
from ..._util.types import Array, Floats
from ..raymarch.ray_caster import Hits
from ..scene import Scene3D, enlarged

_MOST = 6  # layers; the last takes in all that lie behind it
_STEEPEST = 4  # pixels of depth, at most, for each pixel by which a thing stands out of a surface
_FRINGE = 2  # px beyond the pixels that are hit, which an antialiased edge may tint


class Layers:
    """The first, second and later hits of each pixel's central ray.

    Depth is the ratio of the two rows of `matrix` at a point of the world. Unless the output
    `blends`, there is one layer, and only what is opaque has a depth.
    """

    def __init__(self, scene: Scene3D, matrix: Floats, blends: bool) -> None:
        self._scene, self._matrix = scene, matrix
        self._is_opaque = np.array([style.alpha == 1 for style in scene.styles])
        self.count = _MOST if blends and not self._is_opaque.all() else 1
        shape = self.count, *scene.picture.depth.shape
        self._depths = np.full((2, *shape), np.inf)  # at each hit, and a pixel beneath its surface
        self._light = np.zeros((4, *shape) if self.count > 1 else 0, np.float32)

    def add(self, u: Floats, v: Floats, hits: Hits, light: Floats) -> None:
        """Take in some rays' hits, each at its position and with the colour that it gives."""
        rank = np.arange(len(u)) - np.searchsorted(hits.ray, hits.ray)
        row, column = ((x - self._scene.block / 2).astype(int) for x in (v, u))
        place = np.array([np.minimum(rank, self.count - 1), row, column])
        points, heading = self._scene.points(u, v, hits.depth)
        slant = 1 / np.fmax(np.abs(dot(hits.normal, heading)), 1 / _STEEPEST)
        beneath = points + heading * slant * self._scene.projection.footprint(hits.depth)
        counts = self._is_opaque[hits.model] | (self.count > 1)
        for depths, there in zip(self._depths, (points, beneath), strict=True):
            z, w = self._matrix[:, :3] @ there + self._matrix[:, 3:]
            depths[*place[:, counts]] = (z / w)[counts]
        for channel, amount in zip(self._light, light, strict=False):
            np.add.at(channel, tuple(place), amount.astype(np.float32))

    @quietly()
    def beneath(self, u: Floats, v: Floats, depth: Floats) -> Floats:
        """By how many pixels some points lie beneath each layer, along a new first axis."""
        (height, width), (top, below) = self._depths.shape[2:], self._spread_depths
        row = np.nan_to_num(v).clip(0, height - 1).astype(int)
        column = np.nan_to_num(u).clip(0, width - 1).astype(int)
        top, below = top[:, row, column], below[:, row, column]
        return np.nan_to_num((depth - top) / (below - top), nan=-np.inf)

    @quietly()
    def parts(self, image: Array, cuts: list[int]) -> list[Array]:
        """An image parted at some layers, from the back. One over another, the parts give it."""
        if len(cuts) == 2:
            return [image]
        shown = image[..., 3] > 0
        light = np.cumsum([self._enlarged(x)[:, shown] for x in self._light], axis=1).swapaxes(0, 1)
        fronts = [premultiplied(np.vstack([to_srgb(straight(x)[:3]), x[3:]])) for x in light]
        sums = [whole := premultiplied(image[shown].T / np.float32(255))]
        for front in fronts[-2::-1]:
            # Light was added in linear RGB, but layers blend in sRGB; those in front make that up.
            own = np.where(fronts[-1] > 0, whole * front / fronts[-1], whole)
            least = sums[0][:3] - sums[0][3] + own[3]
            own[:3] = own[:3].clip(least, np.minimum(sums[0][:3], own[3]))
            sums.insert(0, own)
        sums.insert(0, 0 * whole)
        parts = np.zeros((len(cuts) - 1, *image.shape), np.uint8)
        for part, (last, first) in zip(parts, pairwise(cuts), strict=True):
            rgba = (sums[last] - sums[first]) / np.maximum(1 - sums[first][3], 1e-4)
            part[shown] = to_bytes(straight(rgba.clip(0, 1)))
        return list(parts)

    @cached_property
    def _spread_depths(self) -> list[Floats]:
        window = 1, 2 * _FRINGE + 1, 2 * _FRINGE + 1
        stacks = map(self._enlarged, self._depths)
        return [np.where(x < np.inf, x, ndimage.minimum_filter(x, window)) for x in stacks]

    def _enlarged(self, stack: Array) -> Array:
        height, width = stack.shape[1:]
        return np.array([enlarged(x, self._scene.block)[:height, :width] for x in stack])
