"""Pictures made from one evaluation at each pixel's centre."""

from collections.abc import Callable

import numpy as np

from .._field.gradients import distance_estimate
from .._graph.node import FALSE, TRUE
from .._types import Array
from .crossings import Sampler
from .stroke import coverage, smoothstep
from .subject import Subject
from .view import PixelFunction, View

_BATCH = 32_768  # pixels


def each_pixel(f: Sampler, size: tuple[int, int], dtype: type) -> Array:
    image: Array = np.empty(size[::-1], dtype)
    u, v = np.arange(size[0]) + 0.5, np.arange(size[1])[:, None] + 0.5
    rows = max(_BATCH // size[0], 1)
    with np.errstate(all="ignore"):
        for top in range(0, size[1], rows):
            image[top : top + rows] = f(u, v[top : top + rows])
    return image


def plain_distance(subject: Subject, view: View, then: Callable[[Array], Array] = abs) -> Array:
    """|f|/|∇f| in pixels, and inf where that is undefined; passed through `then`."""
    f, relation = subject.seen(view)

    def outside(u: Array, v: Array) -> Array:
        inside = f.of(relation.area).values(u, v)
        return then(np.where(inside, 0, _estimate(_valued(subject, f), u, v)))

    def nearest(u: Array, v: Array) -> Array:
        least = np.inf
        for equation in relation.equations:
            estimate = _estimate(f.of(equation.value), u, v)
            if equation.guard is not TRUE:
                estimate = np.where(f.of(equation.guard).values(u, v), estimate, np.inf)
            least = np.minimum(least, estimate)
        return then(least)

    return each_pixel(nearest if relation.area is FALSE else outside, view.size, np.float32)


def plain_coverage(subject: Subject, view: View, width: float) -> Array:
    """The stroke of the plain estimate; for an inequality, the area with an edge as soft."""
    f, relation = subject.seen(view)
    if relation.area is FALSE:
        return plain_distance(subject, view, lambda distance: coverage(distance, width))

    def shaded(u: Array, v: Array) -> Array:
        depth = _estimate(_valued(subject, f), u, v)
        return smoothstep(np.where(f.of(relation.area).values(u, v), depth, -depth))

    return each_pixel(shaded, view.size, np.float32)


def _valued(subject: Subject, f: PixelFunction) -> PixelFunction:
    return f.of(subject.model.function.node)


def _estimate(f: PixelFunction, u: Array, v: Array) -> Array:
    return np.fmin(distance_estimate(*f.values_and_slopes(u, v)), np.inf)
