"""`mesh`: a surface as triangles, from the same cells and gradient as its picture."""

from typing import TYPE_CHECKING, Any

from .._field.formula import Gradient, Variables, read
from .._framing.box import frame_surface
from .._solve.report import MESH, report
from .._space.meshing.triangles import find_triangles
from .._space.surfaces.models import require_three_dimensions
from .._util.arguments import Limits, integer
from .._util.types import Params

if TYPE_CHECKING:
    from trimesh import Trimesh

MAX_RESOLUTION = 768


def mesh(
    f: Any,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    zlim: Limits | None = None,
    *,
    resolution: int = 128,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> "Trimesh":
    """Make a surface into triangles, to measure, export or print.

    Args:
        f: Anything that `raymarch` takes. A shape or a condition is a solid, which is watertight,
            faces outward and is closed by the box. An equation or a value is a sheet, which
            faces f > 0 and has no caps.
        xlim, ylim, zlim: The box, in data units. Limits that are left out are fitted.
        resolution: The number of cells along the box's longest side, from 2 to 768.
        params, variables, gradient: As for `Field`.

    Returns:
        A `trimesh.Trimesh`, with a shape's colours on its vertices.
    """
    from trimesh import Trimesh

    resolution = integer("resolution", resolution, least=2, most=MAX_RESOLUTION)
    formula = read(f, params, variables, gradient)
    if formula.is_parametric:
        raise TypeError(
            "f is a parametric curve, which has no surface to mesh; draw it with plot3d"
        )
    require_three_dimensions(formula)
    box = frame_surface(formula, xlim, ylim, zlim, for_camera=False).box
    vertices, faces, colors, diagnostics = find_triangles(formula.within(box), box, resolution)
    report(diagnostics, MESH)
    return Trimesh(vertices.T, faces, vertex_colors=colors, process=False)
