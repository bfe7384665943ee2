"""A shape's own colours, found within a budget of their own."""

import math
from collections.abc import Callable
from threading import Lock

import numpy as np

from ..._field.function import Function
from ..._field.view import View
from ..._graph.node import Node
from ..._solve.attempt import Attempt
from ..._util.lazy import spatial
from ..._util.types import Array, Floats, Points

DEFAULT_COLOR = np.array([0.33, 0.58, 0.85], np.float32)
_EFFORT = 0.5
_SHARE = 1 / 3  # of what is left of the budget, for one batch of points
_FEWEST = 500  # points, which take less than the calls for them


class Colors:
    """`unpacked` turns the node's value into red, green and blue, which are NaN if it has none."""

    def __init__(
        self,
        node: Node,
        unpacked: Callable[[Array], list[Array]],
        view: View,
        to_view: Callable[[Points], Points],
    ) -> None:
        self.attempt = Attempt(effort=_EFFORT)
        self._f = Function(node, view, self.attempt.budget)
        self._unpacked, self._to_view, self._lock = unpacked, to_view, Lock()

    def __call__(self, points: Points) -> Floats:
        """If only some of the points can be afforded, the rest take the colour of the nearest."""
        points, before = self._to_view(points), math.inf
        with self._lock:  # threads would only queue for its many calls, and each hold a batch
            while before > 1 and 2 * (stride := self._stride(points.shape[1])) <= before:
                # Pruning learns from these, and may then make more of them affordable.
                values, before = self._f.values(points[:, ::stride]), stride
        if before > 1:
            values = values[spatial.KDTree(points[:, ::before].T).query(points.T)[1]]
            self.attempt.diagnostics.blocky_colors = True
        return np.array(self._unpacked(values))

    def _stride(self, count: int) -> int:
        affordable = max(_SHARE * self._f.budget.steps / (self._f.cost + 1), _FEWEST)
        return max(math.ceil(count / affordable), 1)


def or_default(channels: Floats) -> Floats:
    channels = np.clip(channels, 0, 1).astype(np.float32)
    return np.where(np.isnan(channels), DEFAULT_COLOR[:, None], channels)
