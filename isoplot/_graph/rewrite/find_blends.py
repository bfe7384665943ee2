"""Finding smooth minima and maxima by their values, in any spelling that takes a - b.

Written out, a blend uses each of its two values several times, so its bounds are loose and little
can be pruned. As one operation it has exact bounds, and ignores a value that is far the greater.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ..._util.arrays import quietly, spread
from ..._util.types import Array
from ..blends import SMOOTH_MINIMA
from ..node import Node, apply
from ..operations import Operation

_LONGEST = 24  # steps that follow from the difference of the two values
_ALGEBRAIC = {
    *("add", "subtract", "multiply", "divide", "negative", "whole_power", "sqrt"),
    *("absolute", "minimum", "maximum", "where", "less", "less_equal"),
}
_ROUNDING = 1e-14  # of the larger value, or of the depth

# Pairs of values, in units of a blend's depth at (0, 0): within it, at every scale, and undefined.
_SCALES = np.concatenate(
    [np.full(64, 8.0), np.geomspace(1e-3, 1e4, 96), np.geomspace(1e4, 1e99, 96)]
)
_TRIALS = np.hstack([(2 * spread(256, 2) - 1) * _SCALES, [[np.nan, 0], [0, np.nan]]])
_WIDTHS = np.array([-1 / blend.numpy(1.0, 0.0, 0.0) for blend in SMOOTH_MINIMA])
_EXPECTED = np.array([op.numpy(k, *_TRIALS) for op, k in zip(SMOOTH_MINIMA, _WIDTHS, strict=True)])
_SLACK = _ROUNDING * np.append(np.maximum(_SCALES, 8), [0, 0])


class _Blend(NamedTuple):
    operation: Operation
    width: float  # negative for a maximum
    a: Node
    b: Node

    def of(self, new: Mapping[Node, Node]) -> Node:
        operation, width, a, b = self.operation, self.width, new[self.a], new[self.b]
        return apply(operation, width, a, b) if width > 0 else -apply(operation, -width, -a, -b)


def with_blends(nodes: list[Node], uses: Mapping[Node, int]) -> Node:
    """The last of some nodes, which are in order, with each blend made one step."""
    blends, new = _blends_among(nodes, uses), dict[Node, Node]()
    for node in nodes if blends else ():
        if node in blends:
            new[node] = blends[node].of(new)
        elif node.operation:
            new[node] = apply(node.operation, *(new[arg] for arg in node.args))
        else:
            new[node] = node
    return new.get(nodes[-1], nodes[-1])


def _blends_among(nodes: list[Node], uses: Mapping[Node, int]) -> dict[Node, _Blend]:
    differences = [node for node in nodes if node.name == "subtract"]
    differences = [d for d in differences if all(uses[x] > 1 and x.value is None for x in d.args)]
    users: dict[Node, list[Node]] = defaultdict(list)
    for node in nodes if differences else ():
        for arg in node.args:
            users[arg].append(node)
    with quietly():
        return dict(found for difference in differences for found in _blends_of(difference, users))


def _blends_of(difference: Node, users: Mapping[Node, list[Node]]) -> Iterator[tuple[Node, _Blend]]:
    """The nodes that are made of its two values alone, and agree with a blend at every trial."""
    (a, b), followers = difference.args, [difference]
    at_zero = dict.fromkeys((a, b), np.float64(0))
    for node in followers:
        if (level := _value(node, at_zero, _LONGEST)) is None:
            continue
        if len(followers) < _LONGEST:
            followers += [user for user in users[node][:_LONGEST] if user not in followers]
        if node.name in ("add", "subtract", "where") and 1e-100 < abs(depth := -level) < 1e100:
            values = _value(node, {a: _TRIALS[0] * depth, b: _TRIALS[1] * depth}, _LONGEST) / depth
            agrees = (abs(values - _EXPECTED) <= _SLACK) | np.isnan(values) & np.isnan(_EXPECTED)
            for kind in np.flatnonzero(agrees.all(axis=1)):
                yield node, _Blend(SMOOTH_MINIMA[kind], float(_WIDTHS[kind] * depth), a, b)


def _value(node: Node, known: dict[Node, Array], most: int) -> Array:
    """A node's value, or None unless it follows from the known ones by a few steps of algebra."""
    if node.value is not None:
        return node.value
    if node not in known and most and node.operation and node.name in _ALGEBRAIC:
        known[node], args = None, []
        for arg in node.args:
            if (value := _value(arg, known, most - 1)) is None:
                return None
            args.append(value)
        known[node] = node.operation.numpy(*args)
    return known.get(node)
