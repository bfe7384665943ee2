"""The zeros of a function of one variable, found as upright lines in a strip one pixel high."""

import numpy as np

from ..._field.view import Axis, View
from ..._graph.node import Node
from ..._search.newton import projected_on_any
from ..._solve.attempt import Attempt
from ..._util.types import Floats
from .branches import CurveFinder
from .quadtree import LEAF

_SAME = 1e-3  # px between zeros that count as one


def zeros_along(value: Node, line: View) -> Floats | None:
    """The zeros of a function of X, in the pixels of a view with one axis, in order.

    It is None if they fill a stretch, or are too many to find.
    """
    strip = View((*line.axes, Axis((0, 1), (0, 1))), (*line.size, 1))
    finder, found = CurveFinder(strip, 1, Attempt()), [np.empty(0)]
    for branch in finder.branches(value):
        if branch.solids:
            return None
        assert branch.f
        found.append(projected_on_any(branch.f, branch.segments[:, :2].mean(axis=0), LEAF)[0])
    zeros = np.sort(np.concatenate(found))
    is_new = np.diff(zeros, prepend=-np.inf) > _SAME
    return None if finder.attempt.diagnostics.undecided else zeros[is_new]
