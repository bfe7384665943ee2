"""Landing: the step |f|/|∇f| along the gradient, which brings a nearby point onto the curve."""

from typing import NamedTuple

import numpy as np

from .._field.gradients import distance_estimate, unit
from .._types import Array
from .pieces import Segments, joined, lengths
from .view import PixelFunction

_SAG = 0.02  # px that a segment may stray from the curve
_S_BEND = 0.19  # how far a cubic strays, for each px of chord and radian of tilt at its middle


class Landing(NamedTuple):
    points: Array
    distance: Array  # moved
    normals: Array


def land(f: PixelFunction, points: Array, longest: Array) -> Landing:
    """Take one step toward the curve from each point, unless it would pass `longest`."""
    value, slopes = f.values_and_slopes(*points)
    distance, normals = distance_estimate(value, slopes), np.array(unit(slopes))
    taken = (distance <= longest) & (distance > 0)
    if not taken.all():
        distance, normals = np.where(taken, distance, 0), np.nan_to_num(normals)
    return Landing(points - normals * np.copysign(distance, value), distance, normals)


def landed(f: PixelFunction, points: Array, longest: float) -> Array:
    """Points that were near the curve, two steps later: on it, to within rounding."""
    return land(f, land(f, points, longest).points, longest).points


def bent(f: PixelFunction, chords: Segments) -> Segments:
    """Chords of the curve, halved and landed again until they lie along it."""
    done = []
    for _ in range(6):
        start, end = chords
        span = lengths(chords)
        middle, moved, normals = land(f, (start + end) / 2, span / 2)
        if (far := moved > 0.05 * span).any():  # a long step may have overshot
            middle[:, far] = land(f, middle[:, far], moved[far]).points
        sag = moved + _S_BEND * np.abs(((end - start) * normals).sum(axis=0))
        done.append(chords.compress(sag <= _SAG, axis=-1))
        halves = np.array([[start, middle], [middle, end]])
        again = sag > 4 * _SAG  # halving a chord quarters its sag
        done += [*halves.compress((sag > _SAG) & ~again, axis=-1)]
        chords = joined(halves.compress(again, axis=-1))
        if not chords.size:
            break
    return joined([*done, chords])
