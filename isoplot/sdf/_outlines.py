"""The signed distance to polygons, with holes and islands; and the outlines of lettering."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._graph.node import Node, apply, constant
from .._read.trace_numpy import Symbol, tensor_of
from .._types import Floats

_BLUNT = 0.05  # the sine of a turn so slight that rounding could mistake which edge is nearer
_EM = 256  # font units at which curves are flattened, to a part in a few thousand


class Edge(NamedTuple):
    """It has the inside on its left. A turn is 1 at a convex end, -1 at a concave one, or 0."""

    start: Floats
    end: Floats
    turns: tuple[float, float] | None  # None for a bare line, with no inside


def edges_of(shape: Any) -> list[Edge]:
    """Of shapely geometry. Where an outline crosses itself, the even-odd rule holds."""
    import shapely

    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shape)))
    return [edge for part in parts for edge in _edges(part)]


def _edges(part: Any) -> Iterator[Edge]:
    from shapely import remove_repeated_points
    from shapely.geometry.polygon import orient

    part = remove_repeated_points(part)
    if part.geom_type == "LineString":
        corners = np.array(part.coords)
        yield from (Edge(a, b, None) for a, b in zip(corners[:-1], corners[1:], strict=True))
    elif part.geom_type == "Polygon":
        for ring in (orient(part).exterior, *orient(part).interiors):
            corners = np.array(ring.coords)
            heading = np.diff(corners @ [1, 1j])
            turn = heading / np.roll(heading, 1)
            turns = np.where(np.abs(np.angle(turn)) < _BLUNT, 0, np.sign(turn.imag)).tolist()
            yield from map(
                Edge, corners[:-1], corners[1:], zip(turns, turns[1:] + turns[:1], strict=True)
            )


def distance(edges: list[Edge], x: Symbol, y: Symbol) -> Symbol:
    """The signed distance to the nearest edge, found by a tournament that bounds can cut short."""
    point = tensor_of(x).item(), tensor_of(y).item()
    rivals = [_to_edge(edge, *point) for edge in edges]
    while len(rivals) > 1:
        pairs = zip(rivals[::2], rivals[1::2], strict=False)
        winners = [
            (
                apply("where", apply("less_equal", a_size, b_size), a, b),
                apply("minimum", a_size, b_size),
            )
            for (a, a_size), (b, b_size) in pairs
        ]
        rivals = winners + rivals[2 * len(winners) :]
    return Symbol(apply("signed", *rivals[0]))


def _to_edge(edge: Edge, x: Node, y: Node) -> tuple[Node, Node]:
    """The signed distance, which is right wherever the edge is the nearest; and its size.

    Past an end, a point is outside if the corner there is convex.
    """
    (x0, y0), half = (
        ((edge.start + edge.end) / 2).tolist(),
        float(np.hypot(*(edge.end - edge.start))) / 2,
    )
    cos, sin = ((edge.end - edge.start) / (2 * half)).tolist()
    dx, dy = x - x0, y - y0
    across, along = dx * sin - dy * cos, dx * cos + dy * sin
    beyond = apply("absolute", along) - half
    size = apply("hypot", across, apply("maximum", beyond, 0.0))
    if edge.turns is None:
        return size, size
    side = apply("where", apply("less", across, 0.0), -1.0, 1.0)
    first, last = (constant(turn) if turn else side for turn in edge.turns)
    past_end = apply("where", apply("less", along, 0.0), first, last) * size
    return apply("where", apply("less", 0.0, beyond), past_end, across), size


def lettering(string: str, font: Any) -> Any:
    """Its ink as shapely geometry, for an em of 1."""
    import shapely
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    properties = FontProperties._from_any(font)  # type: ignore[attr-defined]
    rings = []
    for row, line in enumerate(string.splitlines()):
        vertices, codes = text_to_path.get_text_path(properties, line.expandtabs(4), ismath=False)
        if len(vertices):
            path = Path(np.array(vertices) * (_EM / text_to_path.FONT_SCALE), codes)
            rings += [
                np.array(ring) / _EM - (0, 1.2 * row)
                for ring in path.to_polygons()
                if len(ring) > 3
            ]
    faces = sorted(map(shapely.Polygon, rings), key=lambda face: -face.area)
    ink = shapely.Polygon()
    for face in faces:  # a hole runs the other way round
        is_ink = face.exterior.is_ccw == faces[0].exterior.is_ccw
        ink = (shapely.union if is_ink else shapely.difference)(ink, face.buffer(0))
    return ink
