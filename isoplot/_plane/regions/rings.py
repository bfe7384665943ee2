"""The outlines of the parts of a grid of labels, which close up and fit together.

A *crack* lies between two pixels with different labels. A *dart* is a crack seen from one of its
two pixels, which it keeps on its right. Pixels are flat places in the grid.
"""

import numpy as np

from ..._util.arrays import along
from ..._util.types import Floats, Indices
from ..curves.polylines import simplified


def rings_of(
    labels: Indices, keys: Indices, shares: Floats, origin: float
) -> dict[int, list[Floats]]:
    """The outlines, shaped (n, 2), of each label from 0 up. The first pixel lies at `origin`.

    `shares` tell where borders cross the cracks, in order of `keys`. A crack's key is twice its
    first pixel's place, plus 1 if it runs across.
    """
    height, flat = labels.shape[1], labels.ravel()
    own, other, ahead, following = _darts(labels)
    if not len(own):
        return {}

    def centres(places: Indices) -> Floats:
        return np.array(np.divmod(places, height)) + origin

    first, last = np.minimum(own, other), np.maximum(own, other)
    key = 2 * first + (last - first > 1)
    known = np.searchsorted(keys, key).clip(max=len(keys) - 1)
    share = np.where(keys[known] == key, shares[known], 0.5) if len(keys) else 0.5
    crossings = along(np.array([centres(first), centres(last)]), share)
    # Where three or four parts meet, each goes by way of the middle, so that no gap is left.
    square = flat[[own, other, other + ahead, own + ahead]]
    is_junction = (square != np.roll(square, 1, axis=0)).sum(axis=0) > 2
    middles = (centres(own) + centres(other + ahead)) / 2
    cycles, starts = _cycles(following)
    is_used = np.c_[np.ones(len(cycles), bool), is_junction[cycles]]
    vertices = np.stack([crossings.T, middles.T], axis=1)[cycles][is_used]
    cuts = np.cumsum(is_used.sum(axis=1))[starts[1:] - 1]
    lines = [np.vstack([ring, ring[:1]]) for ring in np.split(vertices, cuts)]
    # Thinning spares the junctions, which other rings share.
    is_pinned = np.c_[is_junction | is_junction[np.argsort(following)], is_junction][cycles]
    pins = np.insert(is_pinned[is_used], [*cuts, len(vertices)], True)
    rings: dict[int, list[Floats]] = {}
    for dart, ring in zip(cycles[starts], simplified(lines, 0.01, pins), strict=True):
        rings.setdefault(int(flat[own[dart]]), []).append(ring)
    return rings


def _darts(labels: Indices) -> tuple[Indices, Indices, Indices, Indices]:
    """Each dart's own pixel, the other one, the step ahead, and the dart that follows it."""
    height, flat = labels.shape[1], labels.ravel()
    down, across = np.flatnonzero(flat[:-1] != flat[1:]), np.flatnonzero(labels[:-1] != labels[1:])
    own = np.r_[down, down + 1, across, across + height]
    other = np.r_[down + 1, down, across + height, across]
    own, other = own[flat[own] >= 0], other[flat[own] >= 0]
    steps = np.array([1, height, -1, -height])
    out = (other - own == steps[:, None]).argmax(axis=0)
    ahead = steps[(out + 3) % 4]
    goes_on, turns_out = flat[own + ahead] == flat[own], flat[other + ahead] == flat[own]
    next_own = np.where(goes_on, np.where(turns_out, other + ahead, own + ahead), own)
    next_out = np.where(goes_on, np.where(turns_out, (out + 1) % 4, out), (out + 3) % 4)
    order = np.argsort(darts := 4 * own + out)
    return own, other, ahead, order[np.searchsorted(darts[order], 4 * next_own + next_out)]


def _cycles(following: Indices) -> tuple[Indices, Indices]:
    """The items of a permutation, cycle by cycle in order, and where each cycle starts."""
    least, skip = np.arange(len(following)), following
    for _ in range(len(following).bit_length()):
        least, skip = np.minimum(least, least[skip]), skip[skip]
    is_last = following == least
    to_go, skip = 1 - is_last, np.where(is_last, np.arange(len(least)), following)
    for _ in range(len(following).bit_length()):
        to_go, skip = to_go + to_go[skip], skip[skip]
    order = np.lexsort((-to_go, least))
    return order, np.flatnonzero(np.diff(least[order], prepend=-1))
