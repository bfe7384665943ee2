"""`plot3d`, and the artist that raymarches a surface for the pixels its Axes really has."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib.artist import Artist, allow_rasterization
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.transforms import Bbox

from .._arguments import Limits, number, picture_size
from .._field.field import model_of
from .._field.model import Gradient, Model, Variables
from .._read.callables import Params
from .._space.camera import Camera, checked_camera
from .._space.frame import Frame
from .._space.framing import Framing, frame_surface
from .._space.scene import require_three_dimensions, scene_of
from .._types import Array
from .orbit import Orbit
from .painting import draw_image
from .watch import Watch
from .window import axes_for

_SHADING = ("mode", "color", "light", "shadows", "occlusion", "outline", "samples")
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
        self._kept: tuple[Hashable, Array] | None = None
        self._orbit = Orbit(self)
        self._watch = Watch(self._model, self._framing.box)

    def set_params(self, params: Params | None = None, /, **values: Any) -> None:
        """Give new `values`, or a dict `params` of them, to f. The box stays as it is."""
        self._model = self._model.with_params({**(params or {}), **values})
        self._watch = Watch(self._model, self._framing.box)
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
        self._orbit.listen()
        if self._watch.warns_of_change():
            self._kept = None
        zoom = renderer.get_image_magnification()
        corner = np.rint(np.multiply(self.axes.bbox.min, zoom))
        # The size ignores the corner's rounding, so a layout's trial draw renders the real picture.
        width, height = np.maximum(np.rint(np.multiply(self.axes.bbox.size, zoom)), 1)
        image = self._image(picture_size((width, height), "the size of the Axes"), zoom, renderer)
        if (alpha := self.get_alpha()) is not None:
            image = np.rint(image * [1, 1, 1, alpha]).astype(np.uint8)
        draw_image(renderer, image, corner, zoom, self)
        self.stale = False

    def remove(self) -> None:
        """Take the surface off its Axes."""
        self._orbit.stop()
        super().remove()

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return {**state, "_kept": None, "_orbit": Orbit(self)}

    def _image(self, size: tuple[int, int], zoom: float, renderer: RendererBase) -> Array:
        point = float(np.asarray(renderer.points_to_pixels(1))) * zoom
        key = size, point, self._model, self._camera, self._orbit.is_held
        if self._kept is None or self._kept[0] != key:
            image = self._preview(size) if self._orbit.is_held else self._render(size, point)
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
    ax = ax and axes_for(ax)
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
    surface._orbit.listen()
    return surface
