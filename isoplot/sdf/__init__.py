"""Model with signed distance functions: shapes that are negative inside and positive outside.

A shape is an immutable function of (x, y) or (x, y, z), so it goes wherever isoplot takes an f.
Shapes are centred on the origin, sizes are full extents, and angles are degrees.
"""

from ._primitives import (
    box,
    capsule,
    circle,
    cone,
    cylinder,
    ellipsoid,
    from_function,
    octahedron,
    plane,
    polygon,
    rectangle,
    regular_polygon,
    rounded_box,
    segment,
    sphere,
    text,
    torus,
)
from ._shapes import Shape, Shape2D, Shape3D

__all__ = [
    "Shape",
    "Shape2D",
    "Shape3D",
    "box",
    "capsule",
    "circle",
    "cone",
    "cylinder",
    "ellipsoid",
    "from_function",
    "octahedron",
    "plane",
    "polygon",
    "rectangle",
    "regular_polygon",
    "rounded_box",
    "segment",
    "sphere",
    "text",
    "torus",
]
