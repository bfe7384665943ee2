"""Shorter tapes for smaller cells, after Matt Keeter's method in Fidget.

Where a cell's bounds decide a `min`, `max`, `where`, `and` or `or`, or show that a term of a sum is
negligible, the loser's rows are dropped. A step that stays outside the range that matters loses
too, or becomes a constant. Here a row and a lane make one flat index, an *entry*.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._graph.intervals.core import Interval, all_of, any_of
from .._util.types import Array, Floats, Indices, Mask
from .tapes import CONSTANT, ROW, Batch, Rows, Tapes

_ROUNDING = 1e-16  # of a sum
_UNSEEN = 1e-6  # of the level that a sum is compared with, and of its range over the cell


class _LiveEntries(NamedTuple):
    """The live entries of one group: those that are steps, and those that just copy another."""

    steps: Indices
    args: list[Indices]
    copies: Indices
    copied: Indices
    constants: Indices
    values: Floats


def pruned(batch: Batch, bounds: Interval, wanted: Mask) -> Tapes:
    """A tape for each wanted lane of each block, given the bounds on every entry."""
    lanes = wanted.shape[1]
    outputs = batch.outputs[:, None] * lanes + np.arange(lanes)
    return _Pruning(batch, bounds, lanes).tapes(outputs[wanted], np.cumsum(wanted) - 1)


class _Pruning:
    def __init__(self, batch: Batch, bounds: Interval, lanes: int) -> None:
        self.batch, self.lanes, self.origins = batch, lanes, batch.tapes.origins
        self.heads = batch.linked(batch.tapes.rows.head)
        self.bounds = bounds

    def tapes(self, outputs: Indices, tape_of_lane: Indices) -> Tapes:
        groups = self._live_groups(outputs)
        entries = np.concatenate([part for g in groups for part in (g.constants, g.steps)])
        number, args, depth, value = self._renumbered(groups, len(entries))
        row, lane = np.divmod(entries, self.lanes)
        tape = tape_of_lane[self.batch.block[row] * self.lanes + lane]
        order = np.argsort(tape.astype(np.min_scalar_type(tape_of_lane[-1])), kind="stable")
        own, place = np.arange(len(order), dtype=np.int32), np.empty(len(order), np.int32)
        place[order] = own
        row, lane, depth, old = row[order], lane[order], depth[order], self.batch.tapes.rows
        heads = np.where(depth, number[self.heads[row] * self.lanes + lane], order)
        rows = Rows(
            np.where(depth, old.origin[self.batch.source[row]], -1),
            np.maximum(depth - 1, 0),
            place[args.take(order, axis=1)] - own,
            place[heads] - own,
            value[order],
        )
        lengths = np.bincount(tape)
        starts = np.cumsum(lengths) - lengths
        return Tapes(self.origins, rows, lengths, place[number[outputs]] - starts)

    def _live_groups(self, outputs: Indices) -> list[_LiveEntries]:
        """The entries that the results need, found from the results backward."""
        live, groups = np.zeros(len(self.bounds.lo), bool), []
        live[outputs] = True
        for kind, rows in reversed(self.batch.groups):
            first = rows.start * self.lanes
            entries = np.flatnonzero(live[first : rows.stop * self.lanes]) + first
            if len(entries):
                groups.append(self._group(kind, entries))
                for needed in (*groups[-1].args, groups[-1].copied):
                    live[needed] = True
        return groups[::-1]

    def _group(self, kind: int, entries: Indices) -> _LiveEntries:
        rows, none = self.batch.tapes.rows, entries[:0]
        if kind <= CONSTANT:
            steps, constants = (none, entries) if kind == CONSTANT else (entries, none)
            values = rows.value[self.batch.source[constants // self.lanes]]
            return _LiveEntries(steps, [], none, none, constants, values)
        origin, own = rows.origin[self.batch.source[entries // self.lanes]], self._at(entries)
        is_above = own.lo > self.origins.high[origin]
        is_fixed = is_above | (own.hi < self.origins.low[origin]) | (own.lo == own.hi)
        is_fixed = any_of(all_of(is_fixed, own.continuous), own.empty)
        values = np.where(own.empty, np.nan, np.where(is_above, own.lo, own.hi))[is_fixed]
        constants, entries, origin = entries[is_fixed], entries[~is_fixed], origin[~is_fixed]
        operation, sources = self.origins.kinds[kind]
        args = [self._linked(links, entries) for links in self.batch.args[: sources.count(ROW)]]
        wins = self._wins(operation.name, entries, origin, args) if len(args) > 1 else None
        if wins is None:
            return _LiveEntries(entries, args, none, none, constants, values)
        decided = wins[0] | wins[1]
        steps, copies = np.flatnonzero(~decided), np.flatnonzero(decided)
        copied = np.where(wins[0], *args[-2:])[copies]
        args = [arg[steps] for arg in args]
        return _LiveEntries(entries[steps], args, entries[copies], copied, constants, values)

    def _wins(
        self, name: str, entries: Indices, origin: Indices, args: list[Indices]
    ) -> Sequence[Mask] | None:
        """Where each of a step's last two arguments is all that counts; None if it's no choice."""
        if name == "where":
            condition = self._at(args[0])
            return condition.lo > 0, condition.hi == 0
        if name == "signed":
            return self._at(args[0]).lo > 0, np.False_
        if name == "logical_and":
            return [self._at(arg).lo > 0 for arg in args[::-1]]
        if name == "logical_or":
            return [self._at(arg).hi == 0 for arg in args[::-1]]
        if name == "smooth_minimum":
            width, a, b = map(self._at, args)
            limit = np.minimum(np.minimum(a.hi, b.hi), self.origins.high[origin]) + width.hi
            return [all_of(rival.lo > limit, rival.continuous) for rival in (b, a)]
        if name not in ("minimum", "maximum", "add"):
            return None
        head = self._at(self._linked(self.heads, entries))
        rivals = map(self._at, args[::-1])
        if name == "minimum":
            limit = np.minimum(head.hi, self.origins.high[origin])
            return [all_of(rival.lo > limit, rival.continuous) for rival in rivals]
        if name == "maximum":
            limit = np.maximum(head.lo, self.origins.low[origin])
            return [all_of(rival.hi < limit, rival.continuous) for rival in rivals]
        unseen = _UNSEEN * np.minimum(self.origins.scale[origin], head.hi - head.lo)
        limit = np.maximum(_ROUNDING * head.least_size(), unseen)
        return [all_of(rival.greatest_size() <= limit, rival.continuous) for rival in rivals]

    def _renumbered(self, groups: list[_LiveEntries], count: int) -> tuple[Array, ...]:
        """Each live entry's new row; and the rows' arguments, depths (0 if constant) and values."""
        number = np.empty(len(self.bounds.lo), np.int32)
        args = np.tile(np.arange(count), (len(self.batch.tapes.rows.args), 1))
        depth, value, stop = np.zeros(count, np.int32), np.zeros(count), 0
        for group in groups:
            fixed = slice(stop, stop + len(group.constants))
            stop = fixed.stop + len(group.steps)
            steps = slice(fixed.stop, stop)
            number[group.constants], number[group.steps] = args[0, fixed], args[0, steps]
            number[group.copies], value[fixed], depth[steps] = number[group.copied], group.values, 1
            for links, arg in zip(args, group.args, strict=False):
                links[steps] = number[arg]
                depth[steps] = np.maximum(depth[steps], np.maximum(depth[links[steps]], 1) + 1)
        return number, args, depth, value

    def _at(self, entries: Indices) -> Interval:
        return Interval(*(part[entries] if part.ndim else part for part in self.bounds))

    def _linked(self, links: Indices, entries: Indices) -> Indices:
        row = entries // self.lanes
        return entries + (links[row] - row) * self.lanes
