"""A model is one formula in its box, placed in the world in which a camera stands."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..._field.formula import Formula
from ..._field.view import Scale, View
from ..._graph.node import Node
from ..._util.arguments import Limits, positive
from ..._util.types import Array, Floats, Points
from ..camera import Camera
from ..raymarch.projection import Projection, projection_of
from .colors import Colors
from .implicit import view_of_box

Box = tuple[Limits, ...]

_COLOR_CELLS = 31


@runtime_checkable
class KnownShape(Protocol):
    """What an `isoplot.sdf` shape tells about itself."""

    @property
    def bounds(self) -> tuple[Limits, ...]: ...

    def lipschitz(self, box: Any = None) -> float: ...

    @property
    def _color(self) -> Node | None: ...

    def _unpacked(self, color: Array) -> list[Array]: ...


def shape_of(formula: Formula) -> KnownShape | None:
    return formula.source if isinstance(formula.source, KnownShape) else None


def dimensions_of(formula: Formula) -> int:
    """A black-box curve shows how many coordinates it has only when it is called."""
    if formula.is_parametric and formula.stores:
        return formula.but(where=None).within([(-1, 1)]).dimensions
    return formula.dimensions


def require_three_dimensions(formula: Formula) -> None:
    if dimensions_of(formula) != 3:
        if formula.is_parametric:
            raise TypeError("a curve in space must give (x, y, z); draw a plane curve with plot")
        raise TypeError(
            "f must take three coordinates (x, y, z) to have a surface, but it takes fewer; "
            "for a height g(x, y) pass lambda x, y, z: z - g(x, y), for a 2D shape call its "
            "extrude or revolve, and for text without z give variables=('x', 'y', 'z')"
        )


def lipschitz_of(formula: Formula, box: Box, lipschitz: Any = None) -> float | None:
    if lipschitz is not None:
        return positive("lipschitz", lipschitz)
    steepness = shape.lipschitz(np.sort(box)) if (shape := shape_of(formula)) else math.inf
    return steepness if math.isfinite(steepness) else None


@dataclass(frozen=True)
class Model:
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


def colors_of(model: Model) -> Colors | None:
    """A shape's own, at points in the world."""
    shape = shape_of(model.formula)
    if shape is None or shape._color is None:
        return None
    view = model.view(_COLOR_CELLS)
    return Colors(shape._color, shape._unpacked, view, lambda x: model.to_shares(x) * _COLOR_CELLS)


class World(NamedTuple):
    """The space in which a camera stands: the data's, perhaps stretched about its centre."""

    centre: Floats
    radius: float
    stretch: Floats

    @classmethod
    def around(cls, boxes: Sequence[Box], is_cube: bool = False) -> "World":
        low, high = np.min(boxes, axis=(0, 2)), np.max(boxes, axis=(0, 2))
        stretch = (high - low)[0] / (high - low) if is_cube else np.ones(3)
        return cls(low / 2 + high / 2, math.hypot(*(high - low) / 2 * stretch), stretch)


def placed(
    parts: Sequence[tuple[Formula, Box, float | None]],
    camera: Camera,
    size: tuple[int, int],
    is_cube: bool = False,
) -> tuple[list[Model], Projection]:
    """Models in one world, each from a formula, its box and any Lipschitz bound; and their view."""
    world, models = World.around([box for _, box, _ in parts], is_cube), []
    for formula, box, given in parts:
        low, high = map(tuple, (np.transpose(box) - world.centre) * world.stretch / world.radius)
        models.append(
            Model(formula.within(box), box, (low, high), lipschitz_of(formula, box, given))
        )
    return models, projection_of(camera, world.centre, world.radius, size)
