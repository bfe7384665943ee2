"""`plot3d`, and the artist that raymarches a surface for the pixels its Axes really has."""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist, allow_rasterization
from matplotlib.axes import Axes
from matplotlib.backend_bases import MouseButton, RendererBase
from matplotlib.transforms import Bbox, IdentityTransform, TransformedPath

from .._arguments import Limits, number, picture_size
from .._errors import warn
from .._field.field import model_of
from .._field.model import Gradient, Model, Params, Variables
from .._graph.intervals.core import Array
from .._plane.paths import polygons
from .._space.camera import Camera, checked_camera
from .._space.frame import Frame
from .._space.framing import Framing, frame_surface
from .._space.scene import require_three_dimensions, scene_of
from .painting import compound_path
from .window import axes_for

_SHADING = ("mode", "color", "light", "shadows", "occlusion", "outline", "samples")
_DRAG_TURN = 180  # degrees for a drag across the Axes
_SCROLL_ZOOM = 1.15
_PREVIEW_PIXELS = 60_000
_TRIAL_SIZE = (16, 16)


class Surface(Artist):
    """A shaded surface that fills its Axes. Get one from `plot3d`.

    It is rendered at each draw that changes its size, camera or parameters. Dragging with the
    left button orbits it, and the wheel zooms.
    """

    zorder = 0

    def __init__(
        self,
        model: Model,
        framing: Framing,
        lipschitz: float | None,
        camera: Camera | None,
        angles: dict[str, float],
        shading: dict[str, Any],
    ) -> None:
        super().__init__()
        self._model, self._framing, self._lipschitz = model, framing, lipschitz
        self._camera, self._angles, self._shading = camera, angles, shading
        self._grip: tuple[float, float] | None = None
        self._kept: tuple[Hashable, Array] | None = None
        self._connections: list[int] = []
        self._fingerprint = self._values_now()

    def set_params(self, **values: Any) -> None:
        """Give new `values` to parameters of f, in the same box, with no new trace or compile."""
        self._model = self._model.with_params(values)
        self._fingerprint = self._values_now()
        self.stale = True

    def get_camera(self) -> Camera:
        """The camera in use."""
        size = self.axes.bbox.size if self.axes else (1, 1)
        return self._camera or self._framing.camera(tuple(np.maximum(size, 1)), **self._angles)

    def set_camera(self, camera: Camera | None) -> None:
        """Look through `camera`; None returns to the automatic one."""
        self._camera = checked_camera(camera)
        self.stale = True

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        """The box that the picture fills, in display units. `renderer` is not needed."""
        return self.axes.bbox.frozen() if self.axes else Bbox.null()

    def contains(self, mouseevent: Any) -> tuple[bool, dict[Any, Any]]:
        """Whether `mouseevent` is over the surface, as it was last drawn."""
        if self._kept is None or self.axes is None or mouseevent.inaxes is not self.axes:
            return False, {}
        alpha = self._kept[1][::-1, :, 3]
        across, up = self.axes.transAxes.inverted().transform((mouseevent.x, mouseevent.y))
        place = np.minimum(np.array([up, across]) * alpha.shape, np.subtract(alpha.shape, 1))
        return bool(alpha[tuple(place.astype(int))]), {}

    @allow_rasterization
    def draw(self, renderer: RendererBase) -> None:
        """Paint the surface with `renderer`."""
        if not self.get_visible() or self.axes is None:
            return
        self._listen()
        self._check_unchanged()
        zoom = renderer.get_image_magnification()
        corner = np.rint(np.multiply(self.axes.bbox.min, zoom))
        # The size ignores the corner's rounding, so a layout's trial draw renders the real picture.
        width, height = np.maximum(np.rint(np.multiply(self.axes.bbox.size, zoom)), 1)
        image = self._image(picture_size((width, height), "the size of the Axes"), zoom, renderer)
        image = np.array(image[::-1])
        if (alpha := self.get_alpha()) is not None:
            image[..., 3] = np.rint(image[..., 3] * alpha)
        pen: Any = renderer.new_gc()
        if self.get_clip_on():
            pen.set_clip_rectangle(self.get_clip_box())
            pen.set_clip_path(self.get_clip_path())
        if self.axes.figure.canvas.get_default_filetype() == "ps":  # it has no transparency
            lines = [(corner + line) / zoom for line in polygons(image[..., 3] / 255)]
            pen.set_clip_path(
                TransformedPath(compound_path(lines, closed=True), IdentityTransform())
            )
        renderer.draw_image(pen, corner[0] / zoom, corner[1] / zoom, image)
        pen.restore()
        self.stale = False

    def remove(self) -> None:
        """Take the surface off its Axes."""
        if self.axes is not None:
            for connection in self._connections:
                self.axes.figure.canvas.mpl_disconnect(connection)
        self._connections = []
        super().remove()

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return {**state, "_kept": None, "_connections": [], "_grip": None}

    def _values_now(self) -> Array:
        model = self._model
        return model.fingerprint(self._framing.box) if model.whole.black_boxes else np.empty(0)

    def _check_unchanged(self) -> None:
        before, self._fingerprint = self._fingerprint, self._values_now()
        if not np.allclose(self._fingerprint, before, 1e-6, 0, equal_nan=True):
            self._kept = None
            warn(
                "f can't be traced, and its values have changed since it was plotted; if it reads "
                "a loop variable, bind that (lambda x, y, z, a=a: ...) or pass it in params="
            )

    def _image(self, size: tuple[int, int], zoom: float, renderer: RendererBase) -> Array:
        point = float(np.asarray(renderer.points_to_pixels(1))) * zoom
        key = size, point, self._model, self._camera, self._grip is None
        if self._kept is None or self._kept[0] != key:
            image = self._preview(size) if self._grip else self._render(size, point)
            self._kept = key, image
        return self._kept[1]

    def _render(self, size: tuple[int, int], point: float, **changes: Any) -> Array:
        """`point` is the number of pixels in a point."""
        scene = scene_of(self._model, self._framing.box, self._lipschitz)
        outline = number("outline", self._shading.get("outline", 0)) * point
        shading = {**self._shading, "outline": outline, **changes}
        return Frame(scene, self.get_camera(), size).shade(**shading)

    def _preview(self, size: tuple[int, int]) -> Array:
        """A coarse picture, quick enough to follow the mouse."""
        block = math.ceil(math.sqrt(size[0] * size[1] / _PREVIEW_PIXELS))
        image = self._render((-(-size[0] // block), -(-size[1] // block)), 0, samples=1)
        return image.repeat(block, axis=0).repeat(block, axis=1)[: size[1], : size[0]]

    def _listen(self) -> None:
        if not self._connections and self.axes is not None:
            connect: Any = self.axes.figure.canvas.mpl_connect
            self._connections = [
                connect("button_press_event", self._on_press),
                connect("motion_notify_event", self._on_move),
                connect("button_release_event", self._on_release),
                connect("scroll_event", self._on_scroll),
            ]

    def _takes(self, event: Any) -> bool:
        return self.axes is not None and event.inaxes is self.axes and self.get_visible()

    def _on_press(self, event: Any) -> None:
        if self._takes(event) and event.button == MouseButton.LEFT:
            self._grip = event.x, event.y

    def _on_move(self, event: Any) -> None:
        if self._grip and self.axes:
            azim, elev = np.subtract(self._grip, (event.x, event.y)) / self.axes.bbox.size
            self._grip = event.x, event.y
            self.set_camera(
                self.get_camera().turned(elev=elev * _DRAG_TURN, azim=azim * _DRAG_TURN)
            )
            event.canvas.draw_idle()

    def _on_release(self, event: Any) -> None:
        if self._grip:
            self._grip, self.stale = None, True
            event.canvas.draw_idle()

    def _on_scroll(self, event: Any) -> None:
        if self._takes(event):
            self.set_camera(_zoomed(self.get_camera(), _SCROLL_ZOOM**event.step))
            event.canvas.draw_idle()


def _zoomed(camera: Camera, factor: float) -> Camera:
    if camera.height is not None:
        return replace(camera, height=camera.height / factor)
    fov = 2 * math.degrees(math.atan(math.tan(math.radians(camera.fov) / 2) / factor))
    return replace(camera, fov=min(max(fov, 1e-3), 150))


def plot3d(
    f: Any,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    zlim: Limits | None = None,
    *,
    ax: Axes | None = None,
    camera: Camera | None = None,
    elev: float | None = None,
    azim: float | None = None,
    lipschitz: float | None = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    **style: Any,
) -> Surface:
    """Plot the surface f(x, y, z) = 0, shaded, in an ordinary Axes, whose frame it turns off.

    Args:
        f, xlim, ylim, zlim, camera, lipschitz, params, variables, gradient: As for `raymarch`.
        ax: The Axes to fill; by default, the current one.
        elev, azim: The angles of the automatic camera, in degrees, as in `Camera.orbit`.
        **style: The options of `Frame.shade`, but with `outline` in points; and properties of
            an `Artist`, such as alpha and zorder.
    """
    angles = {
        name: number(name, a) for name, a in (("elev", elev), ("azim", azim)) if a is not None
    }
    if checked_camera(camera) and angles:
        raise ValueError("elev and azim place the automatic camera; give them or camera, not both")
    model = model_of(f, params, variables, gradient)
    require_three_dimensions(model)
    shading = {name: style.pop(name) for name in _SHADING if name in style}
    surface = Surface(
        model, frame_surface(model, xlim, ylim, zlim), lipschitz, camera, angles, shading
    )
    surface.set(**style)
    surface._render(_TRIAL_SIZE, 1)  # so that errors come from this call, and not from a draw
    ax = axes_for(ax)
    ax.add_artist(surface)
    ax.set_axis_off()
    ax.set_navigate(False)
    surface._listen()
    return surface
