"""Landing: the step |f|/|∇f| along the gradient, which brings a nearby point onto the curve."""

import numpy as np

from .._field.gradients import distance_estimate, length
from .._graph.intervals.core import Array
from .pieces import Segments, along, joined, lengths
from .view import PixelFunction

_SAG = 0.015  # px that a segment may stray from the curve
_THIRDS = np.array([1 / 3, 2 / 3]).reshape(2, 1)


def land(f: PixelFunction, points: Array, longest: Array) -> tuple[Array, Array]:
    """The points after one step, and the steps' lengths. A step past `longest` is not taken."""
    value, slopes = f.values_and_slopes(*points)
    distance = distance_estimate(value, slopes)
    step = np.array(slopes) * (np.copysign(distance, value) / length(slopes))
    taken = (distance <= longest) & (distance > 0)
    return points - np.where(taken, step, 0), np.where(taken, distance, 0)


def bent(f: PixelFunction, chords: Segments) -> Segments:
    """Chords of the curve, cut in three and landed again until they lie along it."""
    done = []
    for _ in range(4):
        thirds, strayed = land(f, along(chords[:, :, None], _THIRDS), lengths(chords) / 3)
        bends = strayed.max(axis=0) > _SAG
        done.append(chords[..., ~bends])
        start, end = chords[..., bends]
        a, b = thirds[..., bends].swapaxes(0, 1)
        chords = joined([np.array([start, a]), np.array([a, b]), np.array([b, end])])
        if not bends.any():
            break
    return joined([*done, chords])
