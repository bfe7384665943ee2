"""How fast sphere tracing may go through a formula, and in what precision."""

from typing import NamedTuple

import numpy as np

from ..._field.function import Function
from ..._program.arithmetic import Values
from ..._program.program import Inputs
from ..._search.cells import cover
from ..._util.arrays import length, quietly, spread
from ..._util.types import Points
from .octree import Leaves

_CELL = 2  # leaves a side, of the cells on which |∇f| is bounded
_CEILINGS = np.array([2, 4, 8, 16, np.inf])  # in steps of a cell from the surface
_NEAR, _ACROSS = 8, 30  # steps that close in on a surface, and cells that a ray crosses besides
_MOST_STEPS = 120  # for a usual ray; beyond that, casting by NumPy is quicker
_TIGHT = _MOST_STEPS / _NEAR  # times the usual |∇f|, that a bound may then be
_ROUNDING = 1e-3  # cells, which is about a hundredth of a pixel


class LipschitzBound(NamedTuple):
    """min(|f|, `ceiling`) changes by no more than `constant` over a cell."""

    constant: float
    ceiling: float
    dtype: type
    is_tight: bool = False  # whether a ray that stops is taken to be at the surface
    slack: float = 1.0  # a factor on the value at which it stops, for |∇f| may be less


def given_bound(f: Function, constant: float) -> LipschitzBound | None:
    """The bound for a given Lipschitz constant, unless that is far over the usual |∇f|."""
    sizes = length(f.value_and_gradient(_trials(f))[1])
    usual = min(np.median(np.nan_to_num(sizes, nan=constant)), constant)
    if _TIGHT * usual < constant:
        return None
    return LipschitzBound(constant, np.inf, _precision(f, usual, np.inf), True, usual / constant)


def proven_bound(leaves: Leaves, given: float) -> LipschitzBound | None:
    """A bound from those on |∇f| in cells, or `given`. A ceiling hides steep parts far from 0."""
    f = Function(leaves.f.node, leaves.f.view)
    if not leaves.cells.number or leaves.undecided.size or not np.isfinite(leaves.change).all():
        return None
    usual = np.median(np.ptp(leaves.corners, axis=(0, 1, 2))) / 1.5
    steepest = np.zeros(len(_CEILINGS))
    for cells in cover(f.view.size, 0, _CELL).chunks(8192):
        value, change = f.gradient_bounds(cells)
        size = np.where(value.continuous, length(change.greatest_size()) / _CELL, np.inf)
        counts = ~(value.least_size() > usual * _CEILINGS[:, None])
        steepest = np.maximum(steepest, np.where(counts, size, 0).max(axis=1))
    steepest = np.fmin(steepest, given)
    steps = steepest / usual * (_NEAR + _ACROSS / _CEILINGS)
    if not steps[best := np.argmin(np.nan_to_num(steps, nan=np.inf))] < _MOST_STEPS:
        return None
    ceiling = usual * _CEILINGS[best]
    return LipschitzBound(steepest[best], ceiling, _precision(f, usual, ceiling))


def _trials(f: Function) -> Points:
    return spread(256, 3) * np.reshape(f.view.size, (3, 1))


def _precision(f: Function, usual: float, ceiling: float) -> type:
    """The type to trace in: single precision, if that moves the surface by no visible amount."""
    data = f.view.to_data(_trials(f))
    with Values() as values, quietly():
        constants = np.array(list(f.program.constants.values()), np.float32)
        (exact,) = f.program.run(values, dict(enumerate(data)))
        inputs: Inputs = {k: x.astype(np.float32) for k, x in enumerate(data)}
        (single,) = f.program.run(values, inputs, constants)
        errors = np.abs(single.clip(-ceiling, ceiling) - exact.clip(-ceiling, ceiling))
    is_close = (errors < _ROUNDING * usual) | np.isnan(exact)
    return np.float32 if is_close.all() and 1e-15 < usual < 1e15 else np.float64
