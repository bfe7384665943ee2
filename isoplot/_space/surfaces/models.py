"""A model is one formula in its box, placed in the world of a camera; and a shape's own colours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..._field.formula import Formula
from ..._field.function import Function
from ..._field.view import LINEAR, Axis, Scale, View
from ..._graph.node import Node
from ..._solve.attempt import Attempt
from ..._util.arguments import Limits, positive
from ..._util.lazy import spatial
from ..._util.types import Array, Floats, Points
from ..camera import Camera, Projection, projection_of
from .formulas import Level

Box = tuple[Limits, ...]

DEFAULT_COLOR = np.array([0.33, 0.58, 0.85], np.float32)
_CELLS = 31  # along the box, in which a long formula of colour is pruned
_EFFORT = 0.5  # of a picture's budget
_SHARE = 1 / 3  # of what is left of the budget, for one batch of points
_FEWEST = 500  # points, which take less than the calls for them


@runtime_checkable
class KnownShape(Protocol):
    """What an `isoplot.sdf` shape tells about itself."""

    @property
    def bounds(self) -> tuple[Limits, ...]: ...

    def lipschitz(self, box: Sequence[Limits] | None = None) -> float: ...

    @property
    def _color(self) -> Node | None: ...

    def _unpacked(self, color: Array) -> list[Array]: ...


def shape_of(formula: Formula) -> KnownShape | None:
    is_shape = isinstance(formula.source, KnownShape) and not isinstance(formula, Level)
    return formula.source if is_shape else None


def lipschitz_of(formula: Formula, box: Box, lipschitz: float | None = None) -> float | None:
    """The bound on |∇f| in a box that the user gave, or that a shape knows."""
    if lipschitz is not None:
        return positive("lipschitz", lipschitz)
    shape = shape_of(formula)
    bound = shape.lipschitz([(min(ends), max(ends)) for ends in box]) if shape else math.inf
    return bound if math.isfinite(bound) else None


@dataclass(frozen=True)
class Model:
    """A formula in its box. `corners` are the box's first and second limits in the world."""

    formula: Formula
    box: Box
    corners: tuple[tuple[float, ...], tuple[float, ...]]
    lipschitz: float | None = None
    scales: tuple[Scale, ...] = (LINEAR,) * 3

    def view(self, cells: int) -> View:
        """A view whose cells are cubes in the world, with `cells` along the longest side."""
        sides = np.diff(self.corners, axis=0)[0]
        spans = (sides / sides.max() * cells).tolist()
        axes = map(Axis, self.box, [(0.0, span) for span in spans], self.scales)
        return View(tuple(axes), tuple(math.ceil(span - 1e-9) for span in spans))

    def cropped(self, centre: Floats, reach: float) -> "Model | None":
        """The part of the model, if any, that lies within a cube of the world."""
        low, high = corners = np.clip(centre + [[-reach], [reach]], *self.corners)
        box = tuple(tuple(ends.tolist()) for ends in self.to_data(corners.T))
        part = replace(self, box=box, corners=(tuple(low), tuple(high)))
        return part if (low < high).all() else None

    def to_data(self, points: Points) -> list[Floats]:
        return self.view(1).to_data(self.to_shares(points))

    def to_shares(self, points: Points) -> Points:
        """Points of the world, from the box's first corner and in units of its longest side."""
        low, high = np.array(self.corners)[..., None]
        return (points - low) / (high - low).max()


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
        tried = formula.within(box)
        models.append(Model(tried, box, (low, high), lipschitz_of(formula, box, given)))
    return models, projection_of(camera, world.centre, world.radius, size)


class Colors:
    """A shape's red, green and blue at points of the world, which are NaN where it has none."""

    def __init__(self, model: Model, shape: KnownShape, node: Node) -> None:
        self.attempt = Attempt(effort=_EFFORT)
        self._f = Function(node, model.view(_CELLS), self.attempt.budget)
        self._model, self._shape, self._lock = model, shape, Lock()

    def __call__(self, points: Points) -> Floats:
        """The colours at points. Those that can't be afforded take the colour of the nearest."""
        points, before = self._model.to_shares(points) * _CELLS, math.inf
        with self._lock:  # threads would only queue for its many calls, and each hold a batch
            while before > 1 and 2 * (stride := self._stride(points.shape[1])) <= before:
                # Pruning learns from these, and may then make more of them affordable.
                values, before = self._f.values(points[:, ::stride]), stride
        if before > 1:
            values = values[spatial.KDTree(points[:, ::before].T).query(points.T)[1]]
            self.attempt.diagnostics.blocky_colors = True
        return np.array(self._shape._unpacked(values))

    def _stride(self, count: int) -> int:
        affordable = max(_SHARE * self._f.budget.steps / (self._f.cost + 1), _FEWEST)
        return max(math.ceil(count / affordable), 1)


def colors_of(model: Model) -> Colors | None:
    shape = shape_of(model.formula)
    return Colors(model, shape, shape._color) if shape and shape._color else None


def or_default(channels: Floats) -> Floats:
    channels = np.clip(channels, 0, 1).astype(np.float32)
    return np.where(np.isnan(channels), DEFAULT_COLOR[:, None], channels)
