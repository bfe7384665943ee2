"""One surface in one box: all that a marcher needs to know, whatever the camera."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from .._arguments import Limits, positive
from .._field.function import Function
from .._field.model import Model
from .._graph.node import in_order
from .._program.program import program
from .._types import Array
from .zero_set import is_solid, piece_label, surface_value

Box = tuple[Limits, Limits, Limits]

_SINGLE_PRECISION_RANGE = 50  # in radii of the box; rounding then stays under 1e-5 of one


@runtime_checkable
class KnownShape(Protocol):
    """What an `isoplot.sdf` shape tells about itself."""

    @property
    def bounds(self) -> tuple[Limits, ...]: ...

    def lipschitz(self, box: Any = None) -> float: ...

    def color_at(self, *coordinates: Any) -> Array: ...


@dataclass(frozen=True, eq=False)
class Scene:
    """Marchers work in *box units*: from the box's centre, with its half diagonal as 1."""

    function: Function
    box: Box
    lipschitz: float | None
    solid: bool
    shape: KnownShape | None

    @cached_property
    def centre(self) -> NDArray[np.float64]:
        return np.array([low / 2 + high / 2 for low, high in self.box])

    @cached_property
    def radius(self) -> float:
        return math.hypot(*((high - low) / 2 for low, high in self.box))

    @cached_property
    def half_sides(self) -> NDArray[np.float64]:
        """In box units."""
        return np.array([(high - low) / 2 / self.radius for low, high in self.box])

    @cached_property
    def pieces(self) -> Function:
        return self.function.of(piece_label(self.function.node))

    @cached_property
    def compiles(self) -> bool:
        """Whether JAX can run f with no calls back into Python."""
        return program(self.function.node, *self.function.slopes).is_native_jax

    @cached_property
    def float_type(self) -> type[np.floating[Any]]:
        """float32, which is twice as fast, for a distance function with no large number in it."""
        if self.lipschitz is None or not (self.compiles and self.function.slopes):
            return np.float64
        constants = [node.value for node in in_order([self.function.node])]
        numbers = [*self.centre, *self.function.params.values(), *filter(None, constants)]
        sizes = self.radius, self.lipschitz
        modest = max(map(abs, numbers)) < _SINGLE_PRECISION_RANGE * self.radius
        return np.float32 if modest and 1e-6 < min(sizes) <= max(sizes) < 1e6 else np.float64

    def to_data(self, point: Array) -> list[Array]:
        """Coordinates in data units, from coordinates in box units."""
        return [middle + self.radius * x for middle, x in zip(self.centre, point, strict=True)]


def scene_of(model: Model, box: Box, lipschitz: float | None) -> Scene:
    function, root = model.within(box)
    shape = shape_of(model)
    if lipschitz is not None:
        lipschitz = positive("lipschitz", lipschitz)
    elif shape and math.isfinite(steepness := shape.lipschitz(box)):
        lipschitz = steepness
    return Scene(function.of(surface_value(root)), box, lipschitz, is_solid(root), shape)


def shape_of(model: Model) -> KnownShape | None:
    return model.source if isinstance(model.source, KnownShape) else None


def require_three_dimensions(model: Model) -> None:
    if model.formula.dimensions != 3:
        raise TypeError(
            "f must take three coordinates (x, y, z) to have a surface, but it takes fewer; "
            "for a height g(x, y) pass lambda x, y, z: z - g(x, y), for a 2D shape call its "
            "extrude or revolve, and for text without z give variables=('x', 'y', 'z')"
        )
