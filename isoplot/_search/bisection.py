"""Bisection: halving many segments at once, to close in on where something changes."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from .._util.types import AnyFunction, Array, Floats, Indices, Mask, Sampler, Segments


def bisections(
    ends: Floats,
    look: Callable[[Floats, Indices], Floats],
    is_later: Callable[[Floats, Floats, Floats], Mask],
    goes_on: Callable[[Floats, Indices, int], Mask],
) -> Iterator[tuple[Indices, Floats]]:
    """Halve brackets in place, and yield at each turn which ones, and the halves that they drop.

    Args:
        ends: Shaped (2, rows, n). The rows are an end's position, and whatever is seen there.
        look: Gives the rows at the middle of some brackets, from their ends' mean and indices.
        is_later: Tells, from the rows at the start, middle and end, if the second half is kept.
        goes_on: Tells which brackets to halve, from their ends, their indices and the turn.
    """
    active = np.arange(ends.shape[-1])
    for turn in count():
        if not len(active := active[goes_on(ends[..., active], active, turn)]):
            return
        first, last = ends[..., active]
        middle = look((first + last) / 2, active)
        later = is_later(first, middle, last)
        ends[..., active] = np.where(later, [middle, last], [first, middle])
        yield active, np.where(later, [first, middle], [middle, last])


def bisect(ends: Floats, look: AnyFunction, is_later: AnyFunction, goes_on: AnyFunction) -> Floats:
    """The brackets that `bisections` ends with."""
    ends = ends.copy()
    for _ in bisections(ends, look, is_later, goes_on):
        pass
    return ends


def find_flips(holds: Sampler, lines: Segments, at_start: Array, halvings: int = 8) -> Floats:
    """The share of the way along each line at which a condition, or a label, changes.

    This is the plain case, in which only the middle of each bracket has to be kept.
    """
    share = np.full(lines.shape[-1], 0.5)
    start, change = lines[0], lines[1] - lines[0]
    for halving in range(halvings if len(share) else 0):
        share += ((holds(start + share * change) == at_start) - 0.5) / 2 ** (halving + 1)
    return share
