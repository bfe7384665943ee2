"""How much work a picture may take. It is counted in steps of f, never timed."""

import numpy as np

from .._field.function import Function
from .._types import Array
from .cells import TILE, Cells

_STEPS_PER_TILE = 800_000  # at each size of cell
_CELLS_PER_TILE = (1024, 24_576)  # however long or short f is
_STEPS_PER_PIXEL = 500
_LEAST_STEPS = 1_000_000_000
_LEAST_BATCH = 1500  # cells; fewer take as long, since NumPy's cost for each call is then the most
_OVERHEAD = 8  # steps that handling a cell costs, beside f's own


class Budget:
    """Each tile has its own allowance, so that windows rendered apart agree.

    The allowance for the whole picture is only a brake, for a formula that is hard everywhere.
    """

    def __init__(self, size: tuple[int, int], effort: float = 1) -> None:
        self._effort = effort
        self._left = effort * max(_STEPS_PER_PIXEL * size[0] * size[1], _LEAST_STEPS)
        self._reserve = self._left / 3

    @property
    def is_spent(self) -> bool:
        return self._left < 0

    @property
    def can_probe(self) -> bool:
        """Bounds may use most of the allowance. The rest is kept for sampling what they left."""
        return self._left > self._reserve

    def spend(self, f: Function, cells: int) -> None:
        self._left -= max(cells, _LEAST_BATCH) * (f.program.cost + _OVERHEAD)

    def exceeded(self, f: Function, cells: Cells, share: float = 1) -> Array:
        """Which cells lie in a tile that can't split them in 16 on a `share` of its budget."""
        affordable = self._effort * _STEPS_PER_TILE / (f.program.cost + _OVERHEAD)
        parents = share * min(max(affordable, _CELLS_PER_TILE[0]), _CELLS_PER_TILE[1]) / 16
        braked = not self.can_probe if f.program.has_bounds else self.is_spent
        if cells.size >= TILE or cells.number <= parents and not braked:
            return np.zeros(cells.number, bool)
        return (cells.company() > parents) | braked
