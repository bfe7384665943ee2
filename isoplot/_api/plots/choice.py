"""Choosing the kind of plot for a request."""

from ..._space.camera import checked_camera
from ..._space.surfaces.formulas import dimensions_of
from ..._util.arguments import describe, positive
from .flat import Curves, HeightMap
from .request import Request
from .solid import Surfaces

Plot = Curves | HeightMap | Surfaces


def plot_of(request: Request) -> Plot:
    if request.aspect not in (None, "equal", "auto"):
        raise ValueError(f"aspect must be 'equal' or 'auto', but got {describe(request.aspect)}")
    positive("width", request.width)
    checked_camera(request.camera)
    has_z = any(dimensions_of(formula) == 3 for formula in request.formulas)
    kind = HeightMap if request.heightmap else Surfaces if has_z else Curves
    if kind is not Surfaces and (request.spin or request.camera or request.angles):
        raise ValueError(
            "only a surface can spin or be seen from an angle, but this picture is flat; "
            "give an equation with a z, such as z = sin(x) cos(y), and ask for no height map"
        )
    if kind is Curves and request.limits[2]:
        raise ValueError("zlim was given, but f has no z; leave it out, or ask for a height map")
    if kind is not Curves and request.formulas[0].where:
        raise ValueError("where limits only curves and regions; join a condition to f with 'and'")
    if kind is not Curves and request.ends:
        raise ValueError("--ends marks the ends of a graph y = f(x), but this picture has none")
    if kind is not Curves and request.marks:
        raise ValueError("--marks labels points of plane curves, but this picture has none")
    if kind is Surfaces and (request.grid or request.origin):
        raise ValueError("--grid and --origin are for a flat picture; give a surface --axes")
    return kind(request)
