"""A whole program as one tape, with the range of values that matters at each of its steps."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from .._util.arrays import ranks
from .._util.types import Array
from .program import Program, Step
from .tapes import CONSTANT, ROW, Kind, Origins, Rows, Tapes
from .terms import heads_of, with_terms_joined

Range = tuple[float, float]

EVERYTHING: Range = (-math.inf, math.inf)

_CHOICES = ("minimum", "maximum", "smooth_minimum", "where", "signed", "logical_and", "logical_or")


def tape_of(program: Program, wanted: Range = EVERYTHING) -> Tapes:
    """The tape for a program's one result. Outside `wanted`, only its side has to be right."""
    chains = heads_of(program)
    steps = with_terms_joined(program, chains)
    numbers = {slot: float(value) for slot, value in program.constants.items()}
    kinds: dict[Any, int] = {kind: kind for kind in range(CONSTANT + 1)}
    records = _records(program, steps, numbers, kinds)
    slots = sorted({*program.outputs, *chain.from_iterable([x[2] for x in records.values()])})
    numbered, depths, links, held = zip(*map(records.get, slots), strict=True)
    place, own = np.zeros(program.size, np.int32), np.arange(len(slots), dtype=np.int32)
    place[slots] = own
    heads = np.take(chains, slots)
    low, high = np.array(_ranges(steps, program, numbers, wanted))
    origins = Origins(
        [k if k in range(ROW) else Kind(*k) for k in kinds],
        np.array(numbered),
        _padded(held, np.zeros(len(slots))),
        low[slots],
        high[slots],
        np.maximum(np.maximum(low, -high), 0)[heads],
    )
    table = Rows(
        own,
        np.array(depths, np.int32),
        place[_padded(links, np.array(slots))] - own,
        place[heads] - own,
        np.array([numbers.get(slot, 0.0) for slot in slots]),
    )
    return Tapes(origins, table, np.array([len(slots)]), place[program.outputs])


def _records(
    program: Program, steps: list[Step], numbers: dict[int, float], kinds: dict[Any, int]
) -> dict[int, Any]:
    """Each slot's kind, its depth, the slots that are its arguments, and the numbers that are.

    New kinds are added to `kinds`.
    """
    leaves: dict[int, Any] = {**program.inputs, **dict.fromkeys(numbers, CONSTANT)}
    records: dict[int, Any] = {slot: (kind, 0, (), ()) for slot, kind in leaves.items()}
    for operation, args, result in steps:
        # Either side of a choice must be a row, so that it can take the choice's place.
        known = {} if operation.name in _CHOICES else leaves
        sources, rows, held, depth = [], [], [], 0
        for arg in args:
            sources.append(source := known.get(arg, ROW))
            if source == ROW:
                rows.append(arg)
                depth = max(depth, records[arg][1])
            elif source == CONSTANT:
                held.append(numbers[arg])
        kind = kinds.setdefault((operation, tuple(sources)), len(kinds))
        records[result] = kind, depth + 1, rows, held
    return records


def _padded(lists: Sequence[Sequence[float]], fillers: Array) -> Array:
    """Ragged lists as the columns of an array, each padded with its filler."""
    column, row = ranks(np.array([*map(len, lists)]))
    table = np.tile(fillers, (row.max(initial=0) + 1, 1))
    table[row, column] = [*chain.from_iterable(lists)]
    return table


def _ranges(
    steps: list[Step], program: Program, numbers: dict[int, float], wanted: Range
) -> tuple[list[float], list[float]]:
    """The least and the greatest value that has to be exact, in each slot."""
    low, high = [math.inf] * program.size, [-math.inf] * program.size
    low[program.outputs[0]], high[program.outputs[0]] = wanted
    for operation, args, result in reversed(steps):
        a, b = _passed_down(operation.name, args, numbers, low[result], high[result])
        for arg in args:
            if a < low[arg]:
                low[arg] = a
            if b > high[arg]:
                high[arg] = b
        if operation.name == "where":
            low[args[0]], high[args[0]] = EVERYTHING
    return low, high


def _passed_down(
    name: str, args: tuple[int, ...], numbers: dict[int, float], low: float, high: float
) -> Range:
    """The range that matters in a step's arguments, given that which does in its result."""
    if name in ("minimum", "maximum", "where"):
        return low, high
    if name == "smooth_minimum":
        return low, high + numbers[args[0]]
    if name == "negative":
        return -high, -low
    if name == "sqrt" and high >= 0:
        return -math.inf, high * high
    first, last = numbers.get(args[0]), numbers.get(args[-1])
    number = last if first is None else first
    if number is None or not math.isfinite(number):
        return EVERYTHING
    if name in ("less", "less_equal"):
        return number, number
    if name == "add":
        return low - number, high - number
    if name == "subtract":
        return (low + number, high + number) if first is None else (number - high, number - low)
    if number and (name == "multiply" or name == "divide" and first is None):
        ends = [end / number if name == "multiply" else end * number for end in (low, high)]
        return min(ends), max(ends)
    return EVERYTHING
