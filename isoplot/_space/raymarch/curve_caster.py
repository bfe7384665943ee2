"""Curves in space as a projection shows them, of even width on the screen."""

import numpy as np

from ..._search.segments import cropped, nearest_share, shortened
from ..._util.arrays import along
from ..._util.lazy import spatial
from ..._util.types import Floats, Indices, Mask, Segments
from .projection import Projection

_NEIGHBOURS = 8  # pieces that are tried for each ray, which is enough for two polylines that cross


class CurveCaster:
    """`segments` are in world units, with t as a fourth coordinate. `width` is in px."""

    def __init__(
        self, segments: Segments, projection: Projection, size: tuple[int, ...], width: float
    ) -> None:
        self._projection, self._half = projection, width / 2
        ends = np.array([np.vstack([projection.to_picture(end[:3]), end[3:]]) for end in segments])
        ends = cropped(ends[..., (ends[:, 2] > 1e-6).all(axis=0)], size, width)
        longest = max(width / 2, 1.0)
        pieces = shortened(ends, longest)
        # Pieces that lie one on another would crowd out those of a second polyline.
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
        step = (
            4 * self._reach * self._projection.footprint(1.0 + np.linalg.norm(self._projection.eye))
        )
        order = np.lexsort((gap, np.rint(points[2] / step), ray))
        order = order[gap[order] <= self._half]
        best = order[np.diff(ray[order], prepend=-1) > 0]
        ray, (_, _, ahead, t) = ray[best], points[:, best]
        forward = self._projection.axes[0] @ np.array(self._projection.rays(u[ray], v[ray])[1])
        return ray, ahead / forward, t
