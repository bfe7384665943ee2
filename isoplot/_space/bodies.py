"""One formula in its box, placed in the world: its sheets, its curves and its paint."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Protocol, runtime_checkable

import numpy as np

from .._arguments import Limits, positive
from .._field.budget import Budget
from .._field.formula import Formula
from .._field.view import Scale, View
from .._types import Array, Floats, Points
from .sheets import Parts, Sheet, extent_of, take_apart, too_few_values, view_of_box
from .sphere_tracing import is_worth_compiling
from .wires import Wires, find_wires

Box = tuple[Limits, ...]

_CELL = 9  # px, about: a smaller leaf costs more in bounds than it saves in samples
_CELLS = (31, 63, 127)  # along the box: the fewest, the most, and the most for a large picture
_LARGE = 3e6  # px
_PAINT_CELLS = 31


@runtime_checkable
class KnownShape(Protocol):
    """What an `isoplot.sdf` shape tells about itself."""

    @property
    def bounds(self) -> tuple[Limits, ...]: ...

    def lipschitz(self, box: Any = None) -> float: ...

    @property
    def _is_painted(self) -> bool: ...

    def _painter(self, view: View | None) -> Callable[[Any], list[Array]]: ...


def shape_of(formula: Formula) -> KnownShape | None:
    return formula.source if isinstance(formula.source, KnownShape) else None


def require_three_dimensions(formula: Formula) -> None:
    if formula.dimensions != 3:
        raise TypeError(
            "f must take three coordinates (x, y, z) to have a surface, but it takes fewer; "
            "for a height g(x, y) pass lambda x, y, z: z - g(x, y), for a 2D shape call its "
            "extrude or revolve, and for text without z give variables=('x', 'y', 'z')"
        )


def steepness_of(formula: Formula, box: Box, lipschitz: Any = None) -> float | None:
    if lipschitz is not None:
        return positive("lipschitz", lipschitz)
    steepness = shape.lipschitz(np.sort(box)) if (shape := shape_of(formula)) else math.inf
    return steepness if math.isfinite(steepness) else None


@dataclass(frozen=True)
class Body:
    """`corners` are the world's coordinates of the box's first and second limits."""

    formula: Formula
    box: Box
    corners: tuple[tuple[float, ...], tuple[float, ...]]
    lipschitz: float | None = None
    scales: tuple[Scale, ...] = ()

    def view(self, cells: int) -> View:
        return view_of_box(self.box, np.diff(self.corners, axis=0)[0], cells, self.scales)

    def to_data(self, points: Points) -> list[Floats]:
        return self.view(1).to_data(self.to_shares(points))

    def to_shares(self, points: Points) -> Points:
        """From the world's units to those of the box's longest side."""
        low, high = np.array(self.corners)[..., None]
        return (points - low) / (high - low).max()


@lru_cache(maxsize=4)
def paint_of(body: Body) -> Callable[[Points], Floats] | None:
    """A shape's own colours at points in the world, with NaN where it has none."""
    shape = shape_of(body.formula)
    if shape is None or not shape._is_painted:
        return None
    painter = shape._painter(body.view(_PAINT_CELLS))
    return lambda points: np.array(painter(body.to_shares(points) * _PAINT_CELLS))


@lru_cache(maxsize=4)
def _parts(body: Body, cells: int) -> tuple[Parts, Budget]:
    """Kept from frame to frame, with their octrees."""
    view, budget = body.view(cells), Budget()
    if body.formula.is_parametric:
        return Parts([], [], 0.0), budget
    with np.errstate(all="ignore"):
        return take_apart(body.formula, view, budget, body.lipschitz), budget


class Searched:
    """A body at the resolution that a picture needs. A world unit is `zoom` of its cells."""

    def __init__(self, body: Body, pixel: float, pixels: int) -> None:
        self.body, self._pixel, self._pixels = body, pixel, pixels
        side = float(np.diff(body.corners, axis=0).max())
        most = _CELLS[1 if pixels < _LARGE else 2]
        wanted = 2 ** round(math.log2(max(side / pixel / _CELL, 1))) - 1
        cells = min(max(wanted, _CELLS[0]), most)
        # A black box may have changed, so nothing of it is kept here.
        find_parts = _parts.__wrapped__ if body.formula.stores else _parts
        self._parts, self.budget = find_parts(body, cells)
        self.budget.renew(pixels)
        self.extent, self.low = extent_of(body.view(cells)), np.array(body.corners[0])
        self.zoom = float(self.extent.max()) / side
        self.undecided = 0  # rays

    @property
    def sheets(self) -> list[Sheet]:
        return self._parts.sheets

    @cached_property
    def compiled(self) -> list[Sheet]:
        """The sheets that compiled code traces in this frame."""
        with np.errstate(all="ignore"):
            return [sheet for sheet in self.sheets if is_worth_compiling(sheet, self._pixels)]

    @property
    def trouble(self) -> str | None:
        searched = (sheet.leaves for sheet in self.sheets if "leaves" in vars(sheet))
        if self.undecided or any(leaves.undecided.size for leaves in searched):
            return (
                "the work budget ran out, so parts of the surface may be missing; "
                "choose a smaller box or picture, or simplify f"
            )
        if self._parts.doubt > 1:
            return too_few_values("surface", self._parts.doubt)
        return self.wires.trouble

    @cached_property
    def wires(self) -> Wires:
        return find_wires(self.body, self._parts.equations, self._pixel)

    def samples(self, roughly: bool = False) -> Points:
        """Points all over its sheets, and below them their normals. Rough ones ask nothing of f."""
        found = [sheet.flat_spots if roughly else sheet.samples for sheet in self.sheets]
        rows = np.hstack([np.empty((6, 0)), *found])
        return np.vstack([rows[:3] / self.zoom + self.low[:, None], rows[3:]])
