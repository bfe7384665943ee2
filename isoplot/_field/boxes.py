"""What f is bounded on: cells or segments, and their parts in the data's units."""

from typing import Protocol

from .._graph.intervals.core import between
from .._util.types import Array, Floats, Points
from .view import View


class Boxes(Protocol):
    """Cells, or segments, which can be cut into equal parts."""

    @property
    def size(self) -> float: ...

    @property
    def number(self) -> int: ...

    def lattice(self, parts: int, apron: int = 0) -> list[Array]:
        """The parts' corners, as coordinates that broadcast to (parts + 1, ..., number)."""

    def centres(self) -> Points: ...

    def select(self, index: Array) -> "Boxes": ...

    def strides(self) -> Floats | None:
        """The move from each segment's start to its end, or None for cells."""


class Subdivision:
    """The equal parts of some boxes. Their `sides` broadcast to `shape`, or are flat if uncut."""

    def __init__(self, view: View, boxes: Boxes, parts: int = 1) -> None:
        lattice, is_cell = boxes.lattice(parts), boxes.strides() is None
        self.shape = (parts,) * (lattice[0].ndim - 1) + (boxes.number,)
        self.level = None
        if len(lattice) > len(view.axes):
            self.level = lattice.pop().reshape(-1, boxes.number)[0]
        self._lattice, self._parts, self._is_cell = lattice, parts, is_cell
        self.sides = [between(*self._ends(x, k)) for k, x in enumerate(view.to_data(lattice))]

    def centres(self) -> list[Array]:
        """The parts' centres, in the view's units."""
        pairs = (self._ends(nodes, k) for k, nodes in enumerate(self._lattice))
        return [(first + last) / 2 for first, last in pairs]

    def _ends(self, nodes: Array, axis: int) -> tuple[Array, Array]:
        if self._parts == 1:
            nodes = nodes.reshape(2, -1)
            return nodes[0], nodes[1]
        before = (slice(None),) * (axis if self._is_cell else 0)
        return nodes[*before, :-1], nodes[*before, 1:]
