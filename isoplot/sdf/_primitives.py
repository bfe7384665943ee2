"""The shapes that models start from. All but the ellipsoid are exact distances.

The formulas are after Inigo Quilez's, and use only what can be traced.
"""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._field.field import Field
from .._field.formula import read
from .._graph.node import Node, apply
from .._program.terms import composite
from .._read.numpy.symbol import Symbol, tensor_of
from .._util import arguments as check
from .._util.arguments import Limits, describe
from .._util.lazy import shapely
from .._util.types import Array, Plottable
from . import _traceable as traceable
from ._outlines import distance_to_edges, edges_of, lettering
from ._parts import OUTWARD, Offset, Part, Primitive, norm, to_corner
from ._shapes import Shape2D, Shape3D
from ._warps import weighted_sum

MAX_LETTERS = 500  # each brings dozens of edges


def circle(radius: float = 1) -> Shape2D:
    """A disc of `radius`, in data units."""
    return Shape2D(_ball(radius, 2))


def rectangle(size: ArrayLike = 1, *, radius: float = 0) -> Shape2D:
    """A rectangle of full `size` (width, height), or a square, with corners of `radius`."""
    return Shape2D(_block(size, radius, 2))


def segment(start: ArrayLike, end: ArrayLike, *, radius: float = 0) -> Shape2D:
    """The points within `radius` of the line from `start` to `end`, each (x, y)."""
    return Shape2D(Offset(_segment(start, end, 2), traceable.not_negative("radius", radius)))


def polygon(vertices: ArrayLike) -> Shape2D:
    """The polygon through `vertices`, three or more (x, y) in either order. It may be concave."""
    if not np.iterable(vertices):
        raise TypeError(f"vertices must be a list of (x, y), but got {describe(vertices)}")
    points = np.array([check.numbers("each of vertices", v, 2) for v in vertices]).reshape(-1, 2)
    points = points[(points != np.roll(points, 1, axis=0)).any(axis=1)]
    if len(points) < 3:
        raise ValueError(f"vertices must hold 3 or more different points, but got {len(points)}")
    return _outlined(shapely.Polygon(points))


def text(string: str, *, size: float = 1.0, font: object = None) -> Shape2D:
    """Lettering, with its ink's box centred on the origin.

    Args:
        string: The text, as it is: `$` starts no mathematics. It may have several lines.
        size: The height of the font's em, in data units.
        font: A family's name, the `pathlib.Path` of a font file, or matplotlib's `FontProperties`.
    """
    if not isinstance(string, str):
        raise TypeError(f"string must be text, but got {describe(string)}")
    if len(string) > MAX_LETTERS:
        raise ValueError(f"string is limited to {MAX_LETTERS} characters, but has {len(string):,}")
    size, ink = check.positive("size", size), lettering(string, font)
    if ink.is_empty:
        raise ValueError(f"string has no ink: got {describe(string)}")
    middle = np.reshape(ink.bounds, (2, 2)).mean(axis=0)
    return _outlined(shapely.transform(ink, lambda points: (points - middle) * size))


def regular_polygon(sides: int, radius: float = 1) -> Shape2D:
    """A polygon of equal `sides`, with corners `radius` from its centre and one at the top."""
    sides = check.integer("sides", sides, least=3)
    angles = np.arange(sides) * (2 * np.pi / sides)
    corners = np.transpose([np.sin(angles), np.cos(angles)]).round(15)
    return polygon(corners).scale(traceable.positive("radius", radius))


def sphere(radius: float = 1) -> Shape3D:
    """A ball of `radius`, in data units."""
    return Shape3D(_ball(radius, 3))


def box(size: ArrayLike = 1) -> Shape3D:
    """A box of full `size` (x, y, z), or a cube."""
    return Shape3D(_block(size, 0, 3))


def rounded_box(size: ArrayLike = 1, radius: float = 0.1) -> Shape3D:
    """A box of full `size` (x, y, z), or a cube, with edges rounded off to `radius`."""
    return Shape3D(_block(size, radius, 3))


def torus(radius: float = 1, tube_radius: float = 0.25) -> Shape3D:
    """The points within `tube_radius` of a circle of `radius` around the z axis."""
    tube = Shape2D(_ball(tube_radius, 2, "tube_radius"))
    return tube.translate((traceable.positive("radius", radius), 0)).revolve()


def capsule(start: ArrayLike, end: ArrayLike, radius: float = 0.25) -> Shape3D:
    """The points within `radius` of the line from `start` to `end`, each (x, y, z)."""
    return Shape3D(Offset(_segment(start, end, 3), traceable.positive("radius", radius)))


def cylinder(radius: float = 1, height: float = 1) -> Shape3D:
    """A capped cylinder of `radius` and full `height`, along z."""
    return circle(radius).extrude(height)


def cone(radius: float = 1, height: float = 1) -> Shape3D:
    """A cone along z, with a base of `radius` at -`height` / 2 and its tip at `height` / 2."""
    radius, top = check.positive("radius", radius), check.positive("height", height) / 2
    return polygon([(-radius, -top), (radius, -top), (0, top)]).revolve()


def ellipsoid(size: ArrayLike) -> Shape3D:
    """An ellipsoid of full `size` (x, y, z). Its value is at most the true distance."""
    return sphere(0.5).scale(traceable.sizes("size", size, 3))


def plane(normal: str | ArrayLike = (0, 0, 1)) -> Shape3D:
    """All of space behind a plane through the origin. `normal` points out of it."""
    unit = check.unit_vector("normal", normal)
    is_flat_end = unit[:, None] == OUTWARD
    bounds = np.where(is_flat_end & (np.count_nonzero(unit) == 1), 0, np.inf * OUTWARD)
    return Shape3D(Primitive(partial(_to_plane, unit), bounds))


def octahedron(radius: float = 1) -> Shape3D:
    """A regular octahedron with its corners on the axes, `radius` from its centre."""
    radius = traceable.positive("radius", radius)
    return Shape3D(Primitive(partial(_to_octahedron, radius), _centred([radius] * 3)))


def from_function(
    f: Plottable, *, bounds: Sequence[Limits] | None = None, lipschitz: float | None = None
) -> Any:
    """Your own function as a `Shape2D` or a `Shape3D`, by its number of coordinates.

    Args:
        f: Anything that `isoplot.Field` takes, with a value that is negative inside. Blends,
            `offset` and `shell` treat that value as a distance.
        bounds: (low, high) along each axis, of a box that holds the shape. Without it, a
            picture's box is found by search.
        lipschitz: A bound on |∇f|. Without it, marching is slower but as safe.
    """
    formula = read(f)
    formula.real_value("a shape")
    count = formula.dimensions
    box = _centred([np.inf] * count) if bounds is None else check.box_of("bounds", bounds, count)
    bound = np.inf if lipschitz is None else check.positive("lipschitz", lipschitz)
    return (Shape2D if count == 2 else Shape3D)(Primitive(Field(formula), box, bound))


def _outlined(shape: "shapely.Geometry") -> Shape2D:
    bounds = np.reshape(shape.bounds, (2, 2)).T
    return Shape2D(Primitive(partial(distance_to_edges, edges_of(shape)), bounds))


def _ball(radius: float, count: int, name: str = "radius") -> Part:
    radius = traceable.positive(name, radius)
    return Primitive(partial(_to_ball, radius), _centred([radius] * count))


def _block(size: object, radius: float, count: int) -> Part:
    half_sides, radius = (
        traceable.sizes("size", size, count) / 2,
        traceable.not_negative("radius", radius),
    )
    if not traceable.is_traced(radius, half_sides) and radius > half_sides.min():
        raise ValueError(
            f"radius must be at most half the shortest side, {half_sides.min():g}, "
            f"but got {radius:g}"
        )
    core = np.array([half - radius for half in half_sides])
    return Offset(Primitive(partial(_to_block, core), _centred(core)), radius)


def _segment(start: object, end: object, count: int) -> Part:
    ends = np.array([traceable.vector("start", start, count), traceable.vector("end", end, count)])
    bounds = ends.T if traceable.is_traced(ends) else np.sort(ends.T)
    return Primitive(partial(_to_segment, *ends), bounds)


def _centred(half_sides: Array) -> Array:
    return np.array([(-half, half) for half in half_sides])


def _to_ball(radius: float, *point: Array) -> Array:
    return norm(point) - radius


def _to_block(half_sides: Array, *point: Array) -> Array:
    return to_corner([abs(x) - half for x, half in zip(point, half_sides, strict=True)])


def _to_plane(normal: Array, *point: Array) -> Array:
    return weighted_sum(normal, point)


def _to_segment(start: Array, end: Array, *point: Array) -> Array:
    """The distance to a segment as one step, so that the bars of a truss are batched together."""
    chord = end - start
    args = *point, *start, *chord, *(x / np.maximum(chord @ chord, 1e-37) for x in chord)
    return Symbol(apply(_TO_SEGMENT[len(point)], *(tensor_of(x).item() for x in args)))


def _segment_formula(*args: Node) -> Node:
    point, start, chord, weights = np.split(np.array(args, object), 4)
    offset = [Symbol(x - x0) for x, x0 in zip(point, start, strict=True)]
    share = np.clip(sum(x * Symbol(w) for x, w in zip(offset, weights, strict=True)), 0, 1)
    gap = [x - share * Symbol(dx) for x, dx in zip(offset, chord, strict=True)]
    return tensor_of(norm(gap)).item()


_TO_SEGMENT = {n: composite("to segment", _segment_formula, 4 * n) for n in (2, 3)}


def _to_octahedron(radius: float, *point: Array) -> Array:
    """The distance to an octahedron, by projection onto the face in the point's octant."""
    point = tuple(map(abs, point))
    least, greatest = reduce(np.minimum, point), reduce(np.maximum, point)
    excess = sum(point) - radius
    shift = np.maximum(greatest - radius, (excess - least) / 2)
    to_edge = norm([np.minimum(part, shift) for part in point])
    return np.where(excess / 3 <= least, excess / 3**0.5, to_edge)
