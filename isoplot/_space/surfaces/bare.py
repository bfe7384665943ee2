"""The curves and points of a zero set that lie in no surface, as the handle of x² = y²z does.

There f and ∇f vanish together, and f keeps its sign. So they are minima of |f|, which Newton's
method finds. Its step is taken along the Hessian's axes, from the stiffest: a zero that one axis
reaches is on a surface, one that takes two is on a curve, and one that takes three is a point.
"""

import numpy as np

from ..._field.function import Function
from ..._search.segments import cropped
from ..._util.arrays import length
from ..._util.lazy import spatial
from ..._util.types import Floats, Mask, Points, Segments
from .implicit import ImplicitSurface

_VANISHED = 1e-9  # of f's size at the corners of a cell
_STEPS = 24  # toward a zero of the sixth order, each takes f to a quarter
_SPACING = 0.2  # cells between the points of a curve, which is about two pixels
_MOST_CELLS = 4000  # a curve passes through far fewer
_NUDGES = 1e-5 * np.eye(3, 4, 1)[..., None]  # cells
_AROUND = np.indices((3, 3, 3)).reshape(3, -1) - 1.0


def bare_segments(surface: ImplicitSurface) -> Segments:
    """The bare curves, in cells and with a fourth coordinate of 0. A point has no length."""
    f, nothing = surface.f, np.empty((2, 4, 0))
    if surface.is_solid or surface.lipschitz is not None or not f.is_differentiable:
        return nothing
    leaves = surface.leaves
    corners = leaves.corners.reshape(8, -1)
    may_be_level = ((leaves.change[0] <= 0) & (leaves.change[1] >= 0)).all(axis=0)
    cells = np.flatnonzero(may_be_level & (np.abs(np.sign(corners).sum(axis=0)) == 8))
    if not len(cells):
        return nothing
    scale, centres = np.abs(corners[:, cells]).max(axis=0), leaves.cells.select(cells).at(0.5)
    nearest = np.argsort(np.abs(f.values(centres)) / scale)[:_MOST_CELLS]
    points, scale = centres[:, nearest], (scale * np.sign(corners[0, cells]))[nearest]
    points, tangents, scale = _bare_zeros(f, points, scale)
    if not len(scale):
        return nothing
    # More points along each tangent fill the gaps, and go on into cells that a surface crosses.
    steps = _SPACING * np.arange(-7, 8)[:, None]
    seeds = (points[:, None] + steps * tangents[:, None]).reshape(3, -1)
    seeds, scale = _thinned(seeds, np.tile(scale, len(steps)))
    points = _thinned(_bare_zeros(f, seeds, scale)[0])[0]
    points = points[:, surface.allows(points)]
    pairs = spatial.KDTree(points.T).query_pairs(2.2 * _SPACING, output_type="ndarray")
    segments = np.concatenate([[points, points], points[:, pairs.T].swapaxes(0, 1)], axis=-1)
    return np.pad(cropped(segments, f.view.extent.tolist()), ((0, 0), (0, 1), (0, 0)))


def _thinned(points: Points, *others: Floats) -> list[Floats]:
    """Points, and anything that goes with them, less those that are nearly the same."""
    kept = np.unique(np.rint(points / _SPACING), return_index=True, axis=1)[1]
    return [each[..., kept] for each in (points, *others)]


def _bare_zeros(f: Function, seeds: Points, scale: Floats) -> tuple[Points, Points, Floats]:
    """The bare zeros near seeds, with their tangents and `scale`s. That is f's size and sign."""
    points, axes, is_zero = _descended(f, seeds, scale, 2)
    rest = ~is_zero & (f.values(points) / scale > 0)
    points[:, rest], axes[rest], is_zero[rest] = _descended(f, points[:, rest], scale[rest], 3)
    is_zero &= length(points - seeds) < 1
    points, axes, scale = points[:, is_zero], axes[is_zero], scale[is_zero]
    around = points[:, None] + _SPACING * np.einsum("nij,jk->ikn", axes, _AROUND)
    is_bare = ~(f.values(around) / scale < -_VANISHED).any(axis=0)
    beside, _, is_zero = _descended(f, points + 2 * axes[..., 1].T, scale, 1)
    is_bare &= ~is_zero | (length(beside - points) < 1)  # or else f touches 0 on a whole sheet
    return points[:, is_bare], axes[is_bare, :, 2].T, scale[is_bare]


def _descended(f: Function, seeds: Points, scale: Floats, rank: int) -> tuple[Points, Floats, Mask]:
    """Where steps along `rank` axes lead; all three axes there, as columns; and if f vanishes."""
    points, axes = seeds.copy(), np.zeros((len(scale), 3, 3))
    is_zero, active = np.zeros(len(scale), bool), np.arange(len(scale))
    for _ in range(_STEPS):
        if not len(active) or f.budget.is_low:
            break
        values, gradients = f.value_and_gradient(points[:, None, active] + _NUDGES)
        value, gradients = values[0] / scale[active], np.nan_to_num(gradients / scale[active])
        hessian = (gradients[:, 1:] - gradients[:, :1]).T / _NUDGES.max()
        _, stiffness, vectors = np.linalg.svd(np.nan_to_num(hessian))
        axes[active], is_zero[active] = vectors.swapaxes(1, 2), np.abs(value) < _VANISHED
        pulls = np.einsum("nij,jn->ni", vectors, gradients[:, 0]) / stiffness
        step = np.einsum(
            "ni,nij->jn", np.nan_to_num(pulls).clip(-1, 1)[:, :rank], vectors[:, :rank]
        )
        goes_on = (value >= _VANISHED) & (length(step) > 1e-7)
        active = active[goes_on]
        points[:, active] -= step[:, goes_on]
    return points, axes, is_zero
