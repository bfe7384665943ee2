"""Fewer triangles for the same surface, by manifold3d."""

from collections.abc import Callable

import numpy as np

from ..._util.types import Indices, Mask, Points

_SHARES = (1, 0.5, 0.15)  # of the tolerance; manifold3d's own measure of error is local


def simplified(
    vertices: Points,
    faces: Indices,
    is_fixed: Mask,
    tolerance: float,
    is_close: Callable[[Points, Indices], bool],
) -> tuple[Points, Indices]:
    """The coarsest mesh of the same genus that `is_close`, and keeps the faces that are fixed.

    manifold3d takes only solids, so any rim is joined for a time to one distant point.
    """
    import manifold3d

    reach, count = np.abs(vertices).max(), vertices.shape[1]
    first, last = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    is_rim = ~np.isin(first * count + last, last * count + first, assume_unique=True)
    cone = np.c_[last[is_rim], first[is_rim], np.full(is_rim.sum(), count)]
    groups = np.r_[is_fixed * np.arange(2, len(faces) + 2), np.ones(len(cone))].astype(np.uint64)
    points = np.vstack([vertices.T, reach * np.array([3, np.pi, np.e])]).copy("C")
    closed = np.vstack([faces, cone]).astype(np.uint64, "C")
    try:
        solid = manifold3d.Manifold(manifold3d.Mesh64(points, closed, face_id=groups))
    except getattr(manifold3d, "ManifoldError", ()):  # before version 4 it comes out empty
        return vertices, faces
    for share in _SHARES:
        coarse = (simple := solid.simplify(share * tolerance)).to_mesh64()
        points, kept = np.array(coarse.vert_properties).T, np.array(coarse.tri_verts, np.intp)
        kept = kept[(points[0, kept] < 2 * reach).all(axis=1)]
        is_whole = len(kept) and simple.genus() == solid.genus()
        if is_whole and (share == _SHARES[-1] or is_close(points, kept)):
            return points, kept
    return vertices, faces
