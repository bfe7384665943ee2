"""The picture of a lone sheet, straight from compiled code. NumPy sees only the rays left open."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._util.types import Floats, Indices
from .ray_caster import PACKET, Sight
from .sphere_tracing import Tracer

Share = Callable[..., list[Any]]  # as `Stage.share`


def traced_picture(
    sight: Sight, depth: Floats, normals: Floats, unit: float, share: Share
) -> tuple[Floats, Floats]:
    """Depths, which are the world's multiplied by `unit`, and normals; for whole packets."""
    tracer, scale = sight.lone_tracer, unit / sight.zoom
    assert tracer
    if tracer.can_sweep:
        depth, normals, places = tracer.sweep(sight.shape, scale)
    else:
        places = _by_packets(tracer, sight.starts[0], depth, normals, scale, share)

    def go_on(part: slice) -> None:
        row, column = np.divmod(places[part], depth.shape[1])
        hits = sight.resume(column + 0.5, row + 0.5, depth[row, column] / scale)
        depth[row, column], met = np.inf, (row[hits.ray], column[hits.ray])
        depth[met], normals[met] = hits.depth * unit, hits.normal.T

    share(go_on, len(places))
    return depth, normals


def _by_packets(
    tracer: Tracer, starts: Floats, depth: Floats, normals: Floats, scale: float, share: Share
) -> Indices:
    """Fill the open packets of a blank picture, and tell which pixels are left open."""
    packets, width = np.flatnonzero(starts < np.inf), depth.shape[1]
    rows, columns = np.divmod(packets, width // PACKET)
    lower, further = np.indices((PACKET, PACKET), np.float32).reshape(2, -1) + 0.5

    def fill(part: slice) -> Indices:
        row, column = rows[part], columns[part]
        u = ((column * PACKET).astype(np.float32)[:, None] + further).ravel()
        v = ((row * PACKET).astype(np.float32)[:, None] + lower).ravel()
        found, normal = tracer.trace_in_two_rounds(u, v, starts[packets[part]].repeat(PACKET**2))
        for picture, values in ((depth, found * scale), (normals, np.stack([*normal], -1))):
            blocks = picture.reshape(len(picture) // PACKET, PACKET, width // PACKET, -1)
            blocks[row, :, column] = values.reshape(len(row), PACKET, -1)
        left = np.flatnonzero(np.isnan(normal[0]) & (found < np.inf))
        return v[left].astype(np.intp) * width + u[left].astype(np.intp)

    return np.concatenate([packets[:0], *share(fill, len(packets), PACKET**2)])
