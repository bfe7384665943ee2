"""Cutting a mesh at its box, and at the condition that limits it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..._field.function import Function
from ..._graph.functions import call
from ..._graph.node import COORDINATES, Node, balanced
from ..._graph.rewrite.canonical import canonical
from ..._search.bisection import find_flips
from ..._util.arrays import along, chunks
from ..._util.types import Indices, Mask, Points
from ..surfaces.implicit import ImplicitSurface
from ..surfaces.models import Box
from .dual_contouring import Contour


def closed_by(box: Box, solid: ImplicitSurface) -> ImplicitSurface:
    walls = [
        wall
        for x, (low, high) in zip(COORDINATES, box, strict=True)
        for wall in (low - x, x - high)
    ]
    outside = balanced("maximum", walls)

    def closed(f: Function) -> Function:
        node: Node = canonical(call("maximum", f.node, outside))
        return type(f)(
            node, f.view, f.budget, method=f.method if isinstance(f.method, str) else "auto"
        )

    f = closed(solid.f)
    return ImplicitSurface(f, f if solid.product is solid.f else closed(solid.product), None, True)


def trimmed(surface: ImplicitSurface, contour: Contour) -> tuple[Points, Indices]:
    """A surface cut at the box and at its guard, and turned to face f > 0, whatever its factor."""
    vertices, faces = contour.vertices, contour.faces
    for k, axis in enumerate(surface.f.view.axes):
        for end, way in zip(axis.span, (1, -1), strict=True):
            vertices, faces = _clipped(vertices, faces, partial(_is_past, k, end, way))
    if surface.guard:
        vertices, faces = _clipped(vertices, faces, surface.allows)
    for part in chunks(len(faces) if surface.product.node is not surface.f.node else 0, 32_768):
        a, b, c = (vertices[:, corner] for corner in faces[part].T)
        gradients = (f.value_and_gradient((a + b + c) / 3)[1] for f in (surface.f, surface.product))
        is_turned = np.einsum("ij,ij->j", *gradients) < 0
        faces[part][is_turned] = faces[part][is_turned, ::-1]
    return vertices, faces


def _is_past(axis: int, end: float, way: int, points: Points) -> Mask:
    return way * (points[axis] - end) >= 0


def _clipped(
    vertices: Points, faces: Indices, holds: Callable[[Points], Mask]
) -> tuple[Points, Indices]:
    """The parts of the triangles on which a condition holds."""
    kept = holds(vertices)
    counts = kept[faces].sum(axis=1)
    cut, is_tip = faces[counts % 3 > 0], counts[counts % 3 > 0] == 1
    # Each is turned so that its odd corner comes first.
    a, b, c = np.take_along_axis(
        cut, ((kept[cut] == is_tip[:, None]).argmax(axis=1)[:, None] + np.arange(3)) % 3, 1
    ).T
    edges, which = np.unique(
        np.sort([np.r_[a, a], np.r_[b, c]], axis=0), return_inverse=True, axis=1
    )
    lines = vertices[:, edges].swapaxes(0, 1)
    new = along(lines, find_flips(holds, lines, kept[edges[0]], 24))
    ab, ac = which.reshape(2, -1) + vertices.shape[1]
    parts = np.c_[a, ab, ac][is_tip], np.c_[ab, b, c][~is_tip], np.c_[ab, c, ac][~is_tip]
    return np.hstack([vertices, new]), np.vstack([faces[counts == 3], *parts])


def compact(vertices: Points, faces: Indices) -> tuple[Points, Indices]:
    is_used = np.bincount(faces.ravel(), minlength=vertices.shape[1]) > 0
    return vertices[:, is_used], (np.cumsum(is_used) - 1)[faces]
