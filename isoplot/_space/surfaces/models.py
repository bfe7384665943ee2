"""One formula in its box, placed in the world: its sheets, its curves and its colours."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Protocol, runtime_checkable
from weakref import WeakValueDictionary

import numpy as np

from ..._field.budget import Budget
from ..._field.formula import Formula
from ..._field.view import Scale, View
from ..._graph.node import Node
from ..._util.arguments import Limits, positive
from ..._util.arrays import quietly
from ..._util.types import Array, Floats, Points
from ..raymarch.pricing import affordable, is_dear, is_worth_compiling
from ..shading.colors import Colors
from .curves import Wires, find_wires
from .implicit import Sheet, extent_of, view_of_box
from .parts import Parts, take_apart

Box = tuple[Limits, ...]

_CELL = 9  # px, about: a smaller leaf costs more in bounds than it saves in samples
_CELLS = (31, 63, 127)  # along the box: the fewest, the most, and the most for a large picture
_LARGE = 3e6  # px
_COLOR_CELLS = 31
_FINEST_PATH, _FINEST_MEETING = 4096, 511  # units along the box
_KEPT_PICTURES = 4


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


def colors_of(body: Body) -> Colors | None:
    """A shape's own, at points in the world."""
    shape = shape_of(body.formula)
    if shape is None or shape._color is None:
        return None
    view = body.view(_COLOR_CELLS)
    return Colors(shape._color, shape._unpacked, view, lambda x: body.to_shares(x) * _COLOR_CELLS)


class _Findings:
    """What is kept of a body from frame to frame: its sheets with their octrees, and its curves."""

    def __init__(self, body: Body, cells: int) -> None:
        self._body, self.budget, self.parts = body, Budget(), Parts([])
        self._view, self._wires = body.view(cells), dict[int, Wires]()
        if not body.formula.is_parametric:
            with quietly():
                self.parts = take_apart(body.formula, self._view, self.budget, body.lipschitz)

    @quietly()
    def afford(self, rays: float, pixels: int) -> None:
        """Begin a picture, with stand-ins if its budget calls for them."""
        formula, costly = self._body.formula, self.parts.costly
        sample = partial(take_apart, formula, self._view, self.budget, unaffordable=costly)
        self.parts = affordable(self.parts, self.budget, pixels, rays, sample)

    @cached_property
    def colors(self) -> Colors | None:
        return colors_of(self._body)

    def wires(self, units: int) -> Wires:
        """In world units, found to one part in `units` of the box."""
        if (wires := self._wires.get(units)) is None:
            body, (low, high) = self._body, np.array(self._body.corners)
            wires = find_wires(body.formula, self.parts.equations, body.view(units))
            wires.segments[:, :3] *= (high - low).max() / units
            wires.segments[:, :3] += low[:, None]
            self._wires = {units: wires}
        return wires


_findings: WeakValueDictionary[tuple[Body, int], _Findings] = WeakValueDictionary()
_pictures: deque[list[_Findings]] = deque(maxlen=_KEPT_PICTURES)  # which keep those alive


def search_bodies(bodies: Sequence[Body], pixel: float, pixels: int) -> list["Searched"]:
    """Those of one picture. What was found for the last few pictures is used again."""
    searched = [Searched(body, pixel, pixels) for body in bodies]
    _pictures.append([each.findings for each in searched if not each.body.formula.stores])
    return searched


def _findings_of(body: Body, cells: int) -> _Findings:
    if body.formula.stores:  # a black box may have changed
        return _Findings(body, cells)
    return _findings.get((body, cells)) or _findings.setdefault(
        (body, cells), _Findings(body, cells)
    )


class Searched:
    """A body at the resolution that a picture needs. A world unit is `zoom` of its cells."""

    def __init__(self, body: Body, pixel: float, pixels: int) -> None:
        side = float(np.diff(body.corners, axis=0).max())
        self.body, self._across, self._pixels = body, side / pixel, pixels
        most = _CELLS[1 if pixels < _LARGE else 2]
        wanted = 2 ** round(math.log2(max(self._across / _CELL, 1))) - 1
        cells = min(max(wanted, _CELLS[0]), most)
        self.findings = _findings_of(body, cells)
        self._rays = min(self._across**2, pixels)  # that meet the box
        self.findings.afford(self._rays, pixels)
        self.sheets, self.budget = self.findings.parts.sheets, self.findings.budget
        self.extent, self.low = extent_of(body.view(cells)), np.array(body.corners[0])
        self.zoom = float(self.extent.max()) / side
        self.undecided = 0  # rays
        self._colors: Colors | None = None

    @cached_property
    def compiled(self) -> list[Sheet]:
        """The sheets that compiled code traces in this frame."""
        with quietly():
            return [
                sheet
                for sheet in self.sheets
                if is_worth_compiling(sheet, self._pixels, self._rays)
            ]

    @quietly()
    def is_dear(self) -> bool:
        """Whether the budget may not cover a ray for each pixel."""
        return not self.compiled and any(is_dear(sheet, self._rays) for sheet in self.sheets)

    def renew(self) -> None:
        """Begin another picture."""
        self.budget.renew(self._pixels)
        self.undecided, self._colors = 0, None

    def colors(self) -> Colors | None:
        """A shape's own, with the budget for one painting."""
        self._colors = self.findings.colors
        if self._colors:
            self._colors.renew(self._pixels)
        return self._colors

    @property
    def trouble(self) -> str | None:
        searched = (sheet.leaves for sheet in self.sheets if "leaves" in vars(sheet))
        if self.undecided or any(leaves.undecided.size for leaves in searched):
            return (
                "the work budget ran out, so parts of the surface may be missing; "
                "choose a smaller box or picture, or simplify f"
            )
        in_colors = self._colors.trouble if self._colors else None
        return self.findings.parts.trouble("surface") or self.wires.trouble or in_colors

    @property
    def wires(self) -> Wires:
        finest = _FINEST_PATH if self.body.formula.is_parametric else _FINEST_MEETING
        return self.findings.wires(round(min(max(self._across, 63), finest)))

    def samples(self, roughly: bool = False) -> Points:
        """Points all over its sheets, and below them their normals. Rough ones ask nothing of f."""
        found = [sheet.flat_spots if roughly else sheet.samples for sheet in self.sheets]
        rows = np.hstack([np.empty((6, 0)), *found])
        return np.vstack([rows[:3] / self.zoom + self.low[:, None], rows[3:]])
