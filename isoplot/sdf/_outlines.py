"""The signed distance to polygons, with holes and islands; and the outlines of lettering."""

import math
from collections.abc import Iterator
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

import numpy as np

from .._graph.intervals.core import Interval
from .._graph.node import Node, apply
from .._graph.operations import Operation
from .._program.terms import composite
from .._read.numpy.symbol import Symbol, tensor_of
from .._util.lazy import shapely
from .._util.types import Array, Floats
from ._parts import in_pairs

_MANY = 16  # edges, from which it pays to know the side on which a whole cell lies
_LINE_SPACING = 1.2  # ems, as in matplotlib
_EM = 256  # font units at which curves are flattened, to a part in a few thousand


class Edge(NamedTuple):
    """An edge with the inside on its left. Its turn at each end is tan(angle / 2)."""

    start: Floats
    end: Floats
    turns: tuple[float, float] | None  # None for a bare line, with no inside


def edges_of(shape: "shapely.Geometry") -> list[Edge]:
    """The edges of a shape. Where an outline crosses itself, the even-odd rule holds."""
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shape)))
    return [edge for part in parts for edge in _edges(part)]


def _edges(part: "shapely.Geometry") -> Iterator[Edge]:
    part = shapely.remove_repeated_points(part)
    if part.geom_type == "LineString":
        corners = np.array(part.coords)
        yield from (Edge(a, b, None) for a, b in pairwise(corners))
    elif part.geom_type == "Polygon":
        for ring in shapely.get_rings(shapely.geometry.polygon.orient(part)):
            corners = np.array(ring.coords)
            heading = np.diff(corners @ [1, 1j])
            turns = np.tan(np.angle(heading / np.roll(heading, 1)) / 2).tolist()
            yield from map(Edge, corners[:-1], corners[1:], pairwise([*turns, turns[0]]))


def distance_to_edges(edges: list[Edge], x: Symbol, y: Symbol) -> Symbol:
    """The signed distance to the nearest edge, found by a tournament that bounds can cut short."""
    point = tensor_of(x).item(), tensor_of(y).item()
    near, size = in_pairs(_nearer, [_to_edge(edge, *point) for edge in edges])
    if len(edges) < _MANY:
        return Symbol(apply("signed", size, near, near))
    far = apply("where", apply(_inside(edges), *point, size), -size, size)
    return Symbol(apply("signed", size, far, near))


def _inside(edges: list[Edge]) -> Operation:
    """A condition on x, y and their distance. It is the same all over a box that no edge meets."""
    lines = shapely.linestrings([edge[:2] for edge in edges if edge.turns] or np.empty((0, 2, 2)))
    area = shapely.build_area(shapely.multilinestrings(lines))
    shapely.prepare(area)

    def holds(x: Array, y: Array, size: Array) -> Array:
        with lock:  # a prepared geometry builds its index on first use
            return shapely.contains_xy(area, x, y)

    def bounds(x: Interval, y: Interval, size: Interval) -> Interval:
        *corner, is_clear = np.broadcast_arrays(x.lo, y.lo, size.lo > 0)
        surely = np.zeros(is_clear.shape)
        surely[is_clear] = holds(corner[0][is_clear], corner[1][is_clear], size)
        return Interval(surely, np.maximum(surely, ~is_clear), is_clear)

    def unused(x: Array, *_: Array) -> Array:
        return x < x  # compiled code takes its values from the tournament

    lock, traits = Lock(), {"exact": True, "logical": True, "selective": True}
    return Operation("inside", 3, holds, unused, bounds, cost=50, **traits)  # type: ignore[arg-type]


def _nearer(first: tuple[Node, Node], second: tuple[Node, Node]) -> tuple[Node, Node]:
    (a, a_size), (b, b_size) = first, second
    nearer = apply("where", apply("less_equal", a_size, b_size), a, b)
    return nearer, apply("minimum", a_size, b_size)


def _to_edge(edge: Edge, x: Node, y: Node) -> tuple[Node, Node]:
    """The signed distance, which is right wherever the edge is the nearest; and its size."""
    (x0, y0), (x1, y1) = edge.start.tolist(), edge.end.tolist()
    length = math.hypot(x1 - x0, y1 - y0)
    place = x, y, (x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / length, (y1 - y0) / length, length / 2
    size = apply(_SIZE, *place)
    return (size if edge.turns is None else apply(_SIGNED, *place, *edge.turns)), size


def _size(x: Node, y: Node, x0: Node, y0: Node, cos: Node, sin: Node, half: Node) -> Node:
    across, along = _local(x - x0, y - y0, cos, sin)
    return apply("hypot", across, apply("maximum", apply("absolute", along) - half, 0.0))


def _signed(*args: Node) -> Node:
    """Past an end, the side is that of the line which halves the turn there (its pseudonormal)."""
    x, y, x0, y0, cos, sin, half, first, last = args
    across, along = _local(x - x0, y - y0, cos, sin)
    before, after = (apply("maximum", t - half, 0.0) for t in (-along, along))
    size, is_inside = _size(*args[:-2]), apply("less", across + first * before + last * after, 0.0)
    past_end = apply("where", is_inside, -size, size)
    return apply("where", apply("less", half, apply("absolute", along)), past_end, across)


def _local(dx: Node, dy: Node, cos: Node, sin: Node) -> tuple[Node, Node]:
    return dx * sin - dy * cos, dx * cos + dy * sin


_SIZE, _SIGNED = composite("to edge", _size, 7), composite("from edge", _signed, 9)


def lettering(string: str, font: object) -> "shapely.Geometry":
    """The ink of some text, for an em of 1."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    properties = FontProperties._from_any(font)  # type: ignore[attr-defined]
    rings = []
    for row, line in enumerate(string.splitlines()):
        vertices, codes = text_to_path.get_text_path(properties, line.expandtabs(4), ismath=False)
        if np.size(vertices):
            path = Path(np.array(vertices) * (_EM / text_to_path.FONT_SCALE), codes)
            outlines = map(np.array, path.to_polygons())
            rings += [ring / _EM - (0, _LINE_SPACING * row) for ring in outlines if len(ring) > 3]
    faces = sorted(map(shapely.Polygon, rings), key=lambda face: -face.area)
    ink = shapely.Polygon()
    for face in faces:  # a hole runs the other way round
        is_ink = face.exterior.is_ccw == faces[0].exterior.is_ccw
        ink = (shapely.union if is_ink else shapely.difference)(ink, face.buffer(0))
    return ink
