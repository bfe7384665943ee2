"""Newton's method: projecting points onto a curve or a surface, or onto two at once."""

from typing import NamedTuple, Protocol

import numpy as np

from .._gradient.distance import signed_distance
from .._util.arrays import length, unit
from .._util.types import Array, Floats, Points


class Differentiable(Protocol):
    def value_and_gradient(self, points: Points) -> tuple[Floats, Floats]: ...


class NewtonStep(NamedTuple):
    points: Points
    distance: Floats  # moved
    normals: Points


def project(f: Differentiable, points: Points, longest: Array) -> NewtonStep:
    """Take the step |f|/|∇f| toward a zero from each point, unless it would pass `longest`."""
    value, gradient = f.value_and_gradient(points)
    distance, normals = signed_distance(value, gradient), np.array(unit(gradient))
    taken = (np.abs(distance) <= longest) & np.isfinite(normals).all(axis=0)
    if not taken.all():
        distance, normals = np.where(taken, distance, 0), np.nan_to_num(normals)
    moved = points.copy()
    moved[: len(normals)] -= normals * distance
    return NewtonStep(moved, np.abs(distance), normals)


def projected(f: Differentiable, points: Points, longest: float, steps: int = 2) -> Points:
    """Points that were near a simple zero, projected onto it to within rounding."""
    for _ in range(steps):
        points = project(f, points, longest).points
    return points


def projected_on_any(f: Differentiable, points: Points, longest: float) -> Points:
    """Points that were near a zero of any order, projected onto it.

    Steps fall short of a square's zero, and overshoot a square root's, by a steady ratio. So two
    of them give the limit, by Aitken's extrapolation.
    """
    for _ in range(3):
        first = project(f, points, longest).points
        before, after = first - points, project(f, first, 2 * longest).points - first
        ratio = np.nan_to_num((before * after).sum(axis=0) / (before**2).sum(axis=0))
        points = first + after / (1 - ratio.clip(-4, 0.9))
    return points


def common_zeros(
    f: Differentiable, g: Differentiable, points: Points, longest: float
) -> tuple[Points, Floats]:
    """Where f and g are both 0, by Newton's method from nearby points; and how far off they are.

    Each step is the shortest onto both tangent planes. Where the zero sets touch, it halves the
    distance, until rounding takes over; so the best point on the way is kept.
    """
    best, least = points.copy(), np.full(points.shape[1], np.inf)
    active, last_step = np.arange(len(least)), np.full(len(least), np.inf)
    for _ in range(60):  # more halvings than a float has bits
        (a, da), (b, db) = f.value_and_gradient(points), g.value_and_gradient(points)
        a, b = signed_distance(a, da), signed_distance(b, db)
        da, db = np.nan_to_num(unit(da)), np.nan_to_num(unit(db))
        cosine = (da * db).sum(axis=0)
        across = db - cosine * da
        aside = (b - cosine * a) * across / (across**2).sum(axis=0)
        step = a * da + np.nan_to_num(aside, posinf=0, neginf=0)
        off = np.maximum(np.abs(a), np.abs(b))
        better = off <= least[active]
        best[:, active[better]], least[active[better]] = points[:, better], off[better]
        size = length(step)
        going = (size > 1e-14) & ((size < 0.9 * last_step) | (size > 1e-4)) & (off < 4 * longest)
        points = (points - step * np.minimum(longest / size, 1))[:, going]
        active, last_step = active[going], size[going]
        if not len(active):
            break
    return best, least
