"""The public functions of three coordinates: `raymarch`, with its `Frame`, and `mesh`."""

import io
from copy import copy
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._field.formula import Gradient, Variables, read
from .._framing.box import checked, frame_surface
from .._framing.knots import within_knots
from .._solve.report import MESH, SURFACE, report
from .._space.camera import Camera, checked_camera
from .._space.meshing.triangles import MOST_TRIANGLES, TooManyTriangles, find_triangles
from .._space.scene import Scene3D, Style
from .._space.shading.image import on_background, shaded
from .._space.shading.paint import Lighting
from .._space.surfaces.formulas import in_space
from .._space.surfaces.models import Box, World, placed
from .._util.arguments import Limits, integer, picture_size, positive
from .._util.types import Params, Plottable

if TYPE_CHECKING:
    from trimesh import Trimesh

MAX_RESOLUTION = 768  # cells, which bounds a mesh's time and memory
_TOLERANCE = 1e-3  # of the box's shortest side


class Frame:
    """What a camera sees of a surface. Get one from `raymarch`; it shows itself in Jupyter."""

    def __init__(self, scene: Scene3D, camera: Camera) -> None:
        self._scene, self._camera, self._reported = scene, camera, set[str]()
        self._picture, self._radius = scene.take_picture(), World.around([self.limits]).radius
        self._picture.depth[:] *= self._radius  # to data units, with no costly copy
        self.depth.flags.writeable = self.normals.flags.writeable = False  # shading reads them
        report(scene.diagnostics, SURFACE, self._reported)

    def __repr__(self) -> str:
        width, height = self._scene.size
        return f"<Frame of {width} x {height} px from {self._camera}>"

    @property
    def depth(self) -> NDArray[np.float64]:
        """The distance along each pixel's central ray, in data units; inf where it misses."""
        return self._picture.depth

    @property
    def normals(self) -> NDArray[np.float32]:
        """∇f / |∇f| where each pixel's ray hits, as (rows, columns, 3); NaN where it misses."""
        return self._picture.normals

    @property
    def camera(self) -> Camera:
        """The camera that was given or chosen."""
        return self._camera

    @property
    def limits(self) -> Box:
        """The box that was given or chosen, as (xlim, ylim, zlim) in data units."""
        return self._scene.models[0].model.box

    def shade(
        self,
        *,
        mode: str = "lit",
        color: object = None,
        light: ArrayLike | None = None,
        shadows: bool = True,
        occlusion: bool = True,
        outline: float = 0.0,
        samples: int = 16,
        background: object = None,
    ) -> NDArray[np.uint8]:
        """The picture, as (rows, columns, 4) sRGB with alpha.

        Args:
            mode: "lit"; "normals", which shows x, y and z as red, green and blue; or "depth",
                from white at the nearest pixel to near black at the farthest.
            color: A matplotlib colour, or a function of arrays (x, y, z) that returns
                (red, green, blue) or an (n, 3) array, from 0 to 1. The default is an `sdf`
                shape's own colours, or blue.
            light: The direction toward the key light, in data coordinates. By default it is
                above and to the left of the camera.
            shadows: Whether the key light casts soft shadows.
            occlusion: Whether creases and hollows get less ambient light.
            outline: The width in pixels of a dark line along silhouettes and creases.
            samples: The number of rays for each pixel on an edge; 1 turns antialiasing off.
            background: A matplotlib colour to show in place of transparency.
        """
        scene = copy(self._scene)
        scene.styles = [Style(color)]
        scene.picture = self._picture._replace(depth=self.depth / self._radius)
        scene.models[0].begin_picture()
        lighting = Lighting(mode, light, bool(shadows), bool(occlusion))
        image = shaded(scene, lighting, outline, samples)
        report(scene.diagnostics, SURFACE, self._reported.copy())
        return image if background is None else on_background(image, background)

    def _repr_png_(self) -> bytes:
        from PIL import Image

        file = io.BytesIO()
        Image.fromarray(self.shade()).save(file, "png")
        return file.getvalue()


def raymarch(
    f: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    zlim: Limits | None = None,
    *,
    size: tuple[int, int] = (800, 600),
    camera: Camera | None = None,
    lipschitz: float | None = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> Frame:
    """Find where each pixel's ray first meets the surface f(x, y, z) = 0.

    Args:
        f: Anything that `Field` takes, of three coordinates. An inequality gives the boundary
            of the solid where it holds. A number for each (x, y) is a height, z = f(x, y).
        xlim, ylim, zlim: The box to look in, as (low, high) in data units. Those left out are
            fitted to the surface. The box cuts the surface, and adds no caps.
        size: The picture's (width, height) in pixels.
        camera: The point of view. By default, one that shows the whole surface.
        lipschitz: An upper bound on |∇f| in the box, such as 1 for a distance function. It
            makes a run of frames faster. An `sdf` shape gives its own.
        params: Values for f's named parameters.
        variables: The names of the coordinates, where they can't be told from f.
        gradient: How normals are found; see `Field`.
    """
    size, camera = picture_size(size), checked_camera(camera)
    formula = in_space(within_knots(read(f, params, variables, gradient, purpose="space")))
    framing = checked(frame_surface(formula, xlim, ylim, zlim, for_camera=camera is None))
    camera = camera or framing.camera(size)
    models, projection = placed([(formula, framing.box, lipschitz)], camera, size)
    return Frame(Scene3D(models, [Style()], projection, size), camera)


def mesh(
    f: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    zlim: Limits | None = None,
    *,
    tolerance: float | None = None,
    resolution: int | None = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> "Trimesh":
    """Make a surface into triangles, to measure, export or print.

    Args:
        f: Anything that `raymarch` takes. A shape or a condition is a solid, which is watertight,
            faces outward and is closed by the box. An equation or a value is a surface,
            which faces f > 0 and has no caps.
        xlim, ylim, zlim: The box, in data units. Limits that are left out are fitted.
        tolerance: The farthest that the mesh may lie from the surface, in data units. By default,
            a thousandth of the box's shortest side. Cells shrink to meet it, and to keep every
            gap and thin part, and then the mesh is simplified.
        resolution: A fixed number of cells along the box's longest side, from 2 to 768. With no
            `tolerance`, the mesh is not simplified.
        params, variables, gradient: As for `Field`.

    Returns:
        A `trimesh.Trimesh`, with a shape's colours on its vertices.
    """
    from trimesh import Trimesh

    if resolution is not None:
        resolution = integer("resolution", resolution, least=2, most=MAX_RESOLUTION)
    tolerance = None if tolerance is None else positive("tolerance", tolerance)
    formula = within_knots(read(f, params, variables, gradient, purpose="space"))
    if formula.is_parametric:
        raise TypeError(
            "f is a parametric curve, which has no surface to mesh; draw it with plot3d"
        )
    formula = in_space(formula)
    box = checked(frame_surface(formula, xlim, ylim, zlim, for_camera=False)).box
    if not (resolution or tolerance):
        tolerance = _TOLERANCE * np.ptp(box, axis=1).min()
    try:
        parts, diagnostics = find_triangles(formula.within(box), box, resolution, tolerance)
    except TooManyTriangles as error:
        raise ValueError(
            f"a mesh is limited to {MOST_TRIANGLES:,} triangles, and this one would have more; "
            f"a resolution of {error.args[0]:.0f} fits, or mesh a smaller box"
        ) from None
    report(diagnostics, MESH)
    meshes = [Trimesh(x.vertices.T, x.faces, vertex_colors=x.colors, process=False) for x in parts]
    return sum(meshes[1:], meshes[0]) if meshes else Trimesh()
