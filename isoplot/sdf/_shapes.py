"""The shape types, whose methods are the operators."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._field.field import Field
from .._field.function import Function
from .._graph.functions import Untraceable
from .._graph.node import COORDINATES, Node, constant, in_order, uses_among
from .._graph.rewrite.find_blends import with_blends
from .._read.numpy.symbol import Symbol, tensor_of
from .._read.reading import Reading
from .._util import arguments as check
from .._util.arguments import Limits, describe, tracer_error
from .._util.arrays import rotation
from .._util.recursion import result_of
from .._util.types import Array
from . import _traceable as traceable
from ._parts import BARE, Boundary, Complement, Offset, Painted, Part, combine, packed, unpacked
from ._warps import Affine, Extruded, Mirrored, Repeated, Revolved, Sliced, Twisted

MAX_COPIES = 1000  # about an axis, each of which is a part of the formula


@dataclass(frozen=True, eq=False, repr=False)
class Shape:
    """What 2D and 3D shapes share. Get one from a function of `isoplot.sdf`.

    Every operator returns a new shape. `a | b`, `a & b` and `a - b` are `union`, `intersect`
    and `subtract`. Lengths are in data units.
    """

    _part: Part
    _dimensions: ClassVar[int]

    def __repr__(self) -> str:
        sides = " x ".join(f"[{low:.3g}, {high:.3g}]" for low, high in self.bounds)
        return f"<{type(self).__name__} within {sides}>"

    @property
    def bounds(self) -> tuple[Limits, ...]:
        """(low, high) along each axis, of a box that holds the shape. An end may be infinite."""
        try:
            return tuple((float(a), float(b)) for a, b in result_of(self._part.extent(0.0)))
        except Untraceable:
            raise tracer_error() from None

    def lipschitz(self, box: Sequence[Limits] | None = None) -> float:
        """A bound on |∇f|: 1 for most shapes, more once twisted or bent, and inf if unknown.

        Args:
            box: Where the bound must hold, as (low, high) along each axis. By default, `bounds`.
        """
        within = self.bounds if box is None else check.box_of("box", box, self._dimensions)
        return float(result_of(self._part.lipschitz(np.array(within))))

    def color_at(self, *coordinates: ArrayLike) -> NDArray[np.float64]:
        """RGB at the `coordinates` x, y[, z], along a new last axis; NaN where it has no colour."""
        count = len(coordinates)
        if count != self._dimensions:
            raise TypeError(f"this shape takes {self._dimensions} coordinates, not {count}")
        point = np.broadcast_arrays(*(np.asarray(x, float) for x in coordinates))
        return np.stack(unpacked(Function(self._color or constant(BARE), None).values(point)), -1)

    def union(self, *others: Self, smooth: float = 0) -> Self:
        """The points in this shape or any of `others`, with fillets about `smooth` wide."""
        return self._combined(self._parts_of(others), True, smooth)

    def intersect(self, *others: Self, smooth: float = 0) -> Self:
        """The points in this shape and all of `others`, with edges rounded over about `smooth`."""
        return self._combined(self._parts_of(others), False, smooth)

    def subtract(self, *others: Self, smooth: float = 0) -> Self:
        """The points in this shape and none of `others`, with edges rounded over about `smooth`."""
        return self._combined([Complement(part) for part in self._parts_of(others)], False, smooth)

    def __or__(self, other: Self) -> Self:
        return self.union(other)

    def __and__(self, other: Self) -> Self:
        return self.intersect(other)

    def __sub__(self, other: Self) -> Self:
        return self.subtract(other)

    def translate(self, offset: ArrayLike) -> Self:
        """Move by `offset`, which has a number for each axis."""
        shift = traceable.vector("offset", offset, self._dimensions)
        return type(self)(Affine(self._part, np.eye(self._dimensions), shift))

    def scale(self, factor: ArrayLike) -> Self:
        """Enlarge about the origin by a positive `factor`, or by one for each axis.

        With unequal factors the value is less than the true distance, and still safe to march.
        """
        factors, zeros = (
            traceable.sizes("factor", factor, self._dimensions),
            [0.0] * self._dimensions,
        )
        return type(self)(Affine(self._part, np.eye(self._dimensions), np.array(zeros), factors))

    def swap_axes(self, first: str, second: str) -> Self:
        """Exchange the axes `first` and `second`, each "x", "y" or "z"."""
        matrix = np.eye(self._dimensions)
        axes = [self._axis("first", first), self._axis("second", second)]
        matrix[axes] = matrix[axes[::-1]]
        return self._transformed(matrix)

    def mirror(self, axis: str) -> Self:
        """Keep the half where `axis` ("x", "y" or "z") is positive, and add its reflection."""
        return type(self)(Mirrored(self._part, self._axis("axis", axis)))

    def repeat(self, spacing: ArrayLike, *, count: ArrayLike | None = None) -> Self:
        """Copies on a grid that is centred where this shape is. They may touch, but not overlap.

        Args:
            spacing: The distance between copies, or one for each axis; 0 leaves an axis alone.
            count: The number of copies, or one for each axis. By default they have no end.
        """
        steps = check.sizes("spacing", spacing, self._dimensions, check.not_negative)
        counts = np.inf if count is None else check.sizes("count", count, len(steps), check.integer)
        counts = np.where(steps > 0, counts, 1)
        box = np.where(counts[:, None] > 1, self.bounds, 0)
        if (np.ptp(box, axis=1) > steps * (1 + 1e-9)).any():  # copies may touch, up to rounding
            raise ValueError(
                f"spacing must be at least the shape's size, {np.ptp(box, axis=1).tolist()}, but "
                f"got {spacing!r}; for copies that overlap, join translated ones with union"
            )
        return type(self)(Repeated(self._part, steps, counts, box.mean(axis=1)))

    def repeat_polar(self, count: int) -> Self:
        """`count` copies, evenly spaced about the z axis, or about the origin in the plane.

        They may overlap. The first stays where this shape is.
        """
        count, size = check.integer("count", count, most=MAX_COPIES), self._dimensions
        turns = (rotation(360 * k / count, np.eye(3)[2]) for k in range(1, count))
        return self.union(*(self._transformed(turn[:size, :size]) for turn in turns))

    def bend(self, rate: float) -> Self:
        """Curl the x axis toward y, turning each point by `rate` degrees for each unit of x."""
        return type(self)(Twisted(self._part, np.radians(traceable.number("rate", rate)), 0))

    def offset(self, distance: float) -> Self:
        """Grow by `distance` all round, which rounds corners. A negative one shrinks."""
        return type(self)(Offset(self._part, traceable.number("distance", distance)))

    def shell(self, thickness: float) -> Self:
        """A hollow wall of full `thickness`, centred on this shape's boundary."""
        return type(self)(
            Offset(Boundary(self._part), traceable.positive("thickness", thickness) / 2)
        )

    def color(self, color: object) -> Self:
        """Paint the whole shape in a matplotlib `color`, which shows when it is shaded in 3D."""
        return type(self)(Painted(self._part, packed(check.rgb(color))))

    def __getstate__(self) -> dict[str, Part]:
        return {"_part": self._part}

    @cached_property
    def _nodes(self) -> list[Node]:
        """The value, and the packed colour."""
        value, color = result_of(self._part.at(list(map(Symbol, COORDINATES[: self._dimensions]))))
        return [tensor_of(x).item() for x in (value, color)]

    @cached_property
    def _color(self) -> Node | None:
        """The packed colour, with its blends found; or None if no part has one."""
        nodes = in_order([self._nodes[1]])
        return None if nodes[-1].value == BARE else with_blends(nodes, uses_among(nodes))

    _unpacked = staticmethod(unpacked)

    @property
    def _reading(self) -> Reading:
        return Reading(self._nodes[0], self._dimensions)

    @cached_property
    def _value(self) -> Field:
        return Field(self)

    def _axis(self, name: str, value: object) -> int:
        return check.axis_index(name, value, self._dimensions)

    def _transformed(self, matrix: Array) -> Self:
        return type(self)(Affine(self._part, matrix, np.zeros(len(matrix))))

    def _parts_of(self, others: Sequence["Shape"]) -> list[Part]:
        for other in others:
            if type(other) is not type(self):
                raise TypeError(
                    f"a {type(self).__name__} combines only with another, but got {describe(other)}"
                    "; convert it with extrude, revolve, slice or sdf.from_function"
                )
        return [other._part for other in others]

    def _combined(self, others: list[Part], is_union: bool, smooth: float) -> Self:
        parts, smooth = [self._part, *others], traceable.not_negative("smooth", smooth)
        return type(self)(combine(parts, is_union, smooth))


class Shape2D(Shape):
    """A signed distance in the plane, for `isoplot.plot` and `isoplot.fill`."""

    _dimensions = 2

    def __call__(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.float64]:
        """The value at the points (`x`, `y`), in data units; negative inside."""
        return self._value(x, y)

    def rotate(self, angle: float) -> Self:
        """Turn anticlockwise about the origin by `angle` degrees."""
        return self._transformed(rotation(traceable.number("angle", angle), np.eye(3)[2])[:2, :2])

    def extrude(self, height: float) -> "Shape3D":
        """A prism of full `height` along z, centred on the xy plane."""
        return Shape3D(Extruded(self._part, traceable.positive("height", height) / 2))

    def revolve(self) -> "Shape3D":
        """Sweep the half with x > 0 around the z axis: x becomes the radius, and y becomes z."""
        return Shape3D(Revolved(self._part))


class Shape3D(Shape):
    """A signed distance in space, for `isoplot.plot3d` and `isoplot.raymarch`."""

    _dimensions = 3

    def __call__(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> NDArray[np.float64]:
        """The value at the points (`x`, `y`, `z`), in data units; negative inside."""
        return self._value(x, y, z)

    def rotate(self, angle: float, axis: str | ArrayLike = "z") -> Self:
        """Turn right-handedly by `angle` degrees about `axis`: "x", "y", "z" or a direction."""
        turn = rotation(traceable.number("angle", angle), check.unit_vector("axis", axis))
        return self._transformed(turn)

    def twist(self, rate: float) -> Self:
        """Turn each level about the z axis, by `rate` degrees for each unit of z."""
        return type(self)(Twisted(self._part, np.radians(traceable.number("rate", rate)), 2))

    def slice(self, z: float = 0) -> Shape2D:
        """The cross-section at the height `z`."""
        return Shape2D(Sliced(self._part, traceable.number("z", z)))
