"""Gentle arcs: the proofs that a cell holds just one, and the chords that follow it."""

import numpy as np

from ..._field.function import Function
from ..._graph.intervals.core import Interval
from ..._search.newton import project
from ..._search.parametric.chords import SAG
from ..._search.segments import left_normals, lengths
from ..._util.arrays import ranks
from ..._util.types import Array, Floats, Indices, Mask, Segments
from .squares import NEXT

WOBBLE = 4.0  # px: a cell's size times the tangent of the angle by which the normal may turn in it
MOST_TURN = 3.0  # the tangent of that angle, however small the cell
SLIGHT_TURN = 1 / 3  # for an arc that can't wobble, but isn't known to be straight

_STEEPENING = 30  # how much |∇f| may grow across a cell, for Newton's steps to stay in it
_INFLECTION_SAG = 0.19  # px that a cubic strays, per px of chord and radian of tilt at its middle
_OFF_BEAT = 0.381966  # of the way between gates, so that no ripple keeps step with ends and gates


def turn_of_one_arc(corners: Floats, change: Interval) -> Floats:
    """The tangent of the angle by which the normal may turn; inf if an edge may be met twice."""
    # Mirrored so that each change is mostly positive; `least` is negative if it has both signs.
    least, most = np.maximum(change.lo, -change.hi), np.maximum(change.hi, -change.lo)
    turns = least < 0
    sizes, may_turn = np.abs(corners), most * turns
    pairs = sizes + sizes[NEXT]
    clean = (pairs.reshape(2, 2, -1) > may_turn).all(axis=(0, 1)) & (sizes > 0).all(axis=0)
    # The gradient lies between the directions (far[0], near[1]) and (near[0], far[1]).
    unit = 1 / (most[0] + most[1])
    near, far = least * unit, np.where(turns[::-1], least, most) * unit
    cross, dot = far[0] * far[1] - near[0] * near[1], far[0] * near[0] + near[1] * far[1]
    is_arc = clean & (dot > 0) & (np.maximum(*near) > 1 / _STEEPENING)
    return np.where(is_arc, cross / dot, np.inf)


def refined_chords(f: Function, chords: Segments, turn: Floats, shortest: float) -> Segments:
    """Chords, halved and projected again until they lie along the curve and can hide no wobble.

    An arc strays from its chord by at most a quarter of its span times its turn. So it keeps near
    if it passes through narrow gates, which are set at most `WOBBLE` / 2 over that turn apart.
    """
    chords, turn = _halved(f, chords, turn, shortest, np.inf)
    if not len(wobbly := _wobbly(f, chords, turn)):
        return chords
    finer, _ = _halved(f, chords.take(wobbly, -1), turn[wobbly], shortest, WOBBLE / 2)
    return np.concatenate([np.delete(chords, wobbly, -1), finer], axis=-1)


def _wobbly(f: Function, chords: Segments, turn: Floats) -> Indices:
    """The chords that the curve leaves: at some gate across them, f has one sign at both posts."""
    span = lengths(chords)
    if not len(long := np.flatnonzero(span * turn > WOBBLE / 2)):
        return long
    start, end = chords = chords.take(long, -1)
    gates, posts = np.ceil(span[long] * turn[long] * (2 / WOBBLE)), np.zeros_like(start)
    posts[:2] = 2 * SAG * left_normals(chords)
    chord, rank = ranks(gates.astype(int))
    middles = start.take(chord, -1) + (rank + _OFF_BEAT) * ((end - start) / gates).take(chord, -1)
    left, right = f.values(middles[:, None] + posts.take(chord, -1)[:, None] * [[1], [-1]])
    return np.unique(long[chord[(left > 0) == (right > 0)]])


def _halved(
    f: Function, chords: Segments, turn: Floats, shortest: float, wobble: float
) -> list[Floats]:
    """Chords and turns, halved until each middle is on the curve and span × turn ≤ `wobble`."""
    done = []
    for _ in range(7):
        span = lengths(chords)
        if (is_done := (span < shortest) | (span * turn < 4 * SAG)).any():
            done.append(_chosen(is_done, chords, turn))
            chords, turn, span = _chosen(~is_done, chords, turn, span)
        if not len(span):
            break
        start, end = chords
        middle, moved, normals = project(f, (start + end) / 2, span)
        far, last = (moved > 0.05 * span).nonzero()[0], moved
        for _ in range(3):  # a long step may have overshot
            if len(far):
                middle[:, far], last, _ = project(f, middle[:, far], span[far] / 2)
                far = far[last > 0.1]
        sag = moved + _INFLECTION_SAG * np.abs(((end - start)[:2] * normals).sum(axis=0))
        again = (sag > 4 * SAG) | (span * turn > wobble)  # halving a chord quarters its sag
        is_split, may_wobble = (sag > SAG) | again, span * turn > WOBBLE
        done.append(_chosen(~is_split, chords, turn * may_wobble))  # its middle serves as a gate
        (start, end), middle, turn = _chosen(is_split, chords, middle, turn)
        again, moved, span = _chosen(is_split, again, moved, span)
        halves = np.concatenate([[start, middle], [middle, end]], axis=-1)
        if len(far := np.flatnonzero(moved > span / 4)):  # a middle that goes to an end is no gain
            again[far] &= lengths(halves[..., [far, far + len(span)]]).min(axis=0) > span[far] / 16
        turn, again = np.tile(turn, 2), np.tile(again, 2)
        done.append(_chosen(~again, halves, turn))
        chords, turn = _chosen(again, halves, turn)
    return [np.concatenate(part, -1) for part in zip(*done, (chords, turn), strict=True)]


def _chosen(mask: Mask, *arrays: Array) -> list[Array]:
    index = mask.nonzero()[0]
    return [array.take(index, -1) for array in arrays]
