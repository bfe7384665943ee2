"""The artist that raymarches surfaces and curves in space for the pixels its Axes really has."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist, allow_rasterization
from matplotlib.backend_bases import MouseButton, MouseEvent, RendererBase
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from ..._field.formula import Formula
from ..._framing.box import Enclosure, shared_enclosure
from ..._solve.report import SURFACE, report
from ..._space.camera import Camera, Projection, checked_camera
from ..._space.raymarch.searched import SearchedModel
from ..._space.scene import Scene3D, Style
from ..._space.shading.image import shaded
from ..._space.shading.paint import Lighting
from ..._space.surfaces.models import DEFAULT_COLOR, Model, placed
from ..._util.arguments import number, picture_size
from ..._util.arrays import quietly
from ..._util.types import Array, Floats
from ..coloring import Colored
from ..painting import Keywords, draw_image
from ..watch import DragListener, FormulaArtist
from .axes3d import camera_of, model_on, projection_of_axes

_PREVIEW_PIXELS = 60_000  # in a drag, which must keep up with the mouse
_TRIAL_SIZE = (16, 16)  # enough to show errors
_UNSHADED: Keywords = {"shadows": False, "occlusion": False}
_PREVIEW = _UNSHADED | {"outline": 0, "samples": 1}
_DRAG_TURN = 180  # degrees for a drag across the Axes
_SCROLL_ZOOM = 1.15  # for one step of the wheel


@dataclass
class SurfaceOptions:
    """The options of `plot3d` that aren't properties of an `Artist`."""

    angles: dict[str, float]
    is_cube: bool
    color: object
    backcolor: object
    linewidth: float
    lipschitz: float | None
    shading: Keywords


class _Drawn(NamedTuple):
    key: object  # all that the image depends on
    image: Array
    owners: Array  # for each pixel, which of the group is seen there, or -1


class Surface(FormulaArtist, Colored):
    """A shaded surface, or a curve in space. Get one from `plot3d`.

    It is rendered at each draw that changes its size, camera or parameters. On ordinary Axes,
    dragging with the left button orbits it, and the wheel zooms. `colorbar` takes it.
    """

    zorder = 0

    def __init__(
        self, formula: Formula, framing: Enclosure, camera: Camera | None, options: SurfaceOptions
    ) -> None:
        Artist.__init__(self)
        self._formula, self._framing, self._options = formula, framing, options
        self._camera = camera
        self._kept: _Drawn | None = None
        self._is_curve = False
        self._orbit, self._handle = _Orbit(self), Line2D([], [])

    def get_camera(self) -> Camera:
        """The camera in use. On 3D Axes, it stands in the space of their box."""
        if self._is_on_3d_axes:
            return camera_of(self.axes)
        size = self.axes.bbox.size if self.axes else (1, 1)
        group = self._group() or [self]
        framing = shared_enclosure([each._framing for each in group], _is_cube(group))
        return self._camera or framing.camera(tuple(np.maximum(size, 1)), **self._angles())

    def set_camera(self, camera: Camera | None) -> None:
        """Look through `camera`; None returns to the automatic one."""
        if self._is_on_3d_axes:
            raise ValueError("3D Axes have a camera of their own; use ax.view_init")
        self._camera = checked_camera(camera)
        self.stale = True

    def set_label(self, s: object) -> None:
        """Give it the legend entry `s`."""
        super().set_label(s)
        self._update_handle()

    def set_visible(self, b: bool) -> None:
        """Show it if `b` is true, and hide it otherwise."""
        super().set_visible(b)
        self._update_handle()

    def set_alpha(self, alpha: float | None) -> None:
        """Give it the opacity `alpha`, from 0 to 1."""
        super().set_alpha(alpha)
        self._update_handle()

    def changed(self) -> None:
        """Note that the colour map or its limits have changed; matplotlib calls this."""
        self._version += 1
        super().changed()

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        """The box that the picture fills, in display units. `renderer` is not needed."""
        return self.axes.bbox.frozen() if self.axes else Bbox.null()

    def contains(self, mouseevent: MouseEvent) -> tuple[bool, dict[str, object]]:
        """Whether `mouseevent` is over the surface, as it was last drawn."""
        group = self._group()
        if self not in group or group[0]._kept is None or mouseevent.inaxes is not self.axes:
            return False, {}
        owners, box = group[0]._kept.owners[::-1], self.get_window_extent()
        across, up = (np.array([mouseevent.x, mouseevent.y]) - box.p0) / box.size
        place = np.minimum(np.array([up, across]) * owners.shape, np.subtract(owners.shape, 1))
        return bool(owners[tuple(place.astype(int))] == group.index(self)), {}

    @allow_rasterization
    def draw(self, renderer: RendererBase) -> None:
        """Paint with `renderer`. The first of the surfaces that share a camera paints them all."""
        group, self.stale = self._group(), False
        if self.axes is None or group[:1] != [self]:
            return
        self._orbit.listen()
        for each in group:
            each._check_unchanged(each._framing.box)
        zoom = renderer.get_image_magnification()
        corner = np.rint(np.multiply(self.axes.bbox.min, zoom))
        # The size ignores the corner's rounding, so a layout's trial draw renders the real picture.
        width, height = np.maximum(np.rint(np.multiply(self.axes.bbox.size, zoom)), 1)
        size = picture_size((width, height), "the size of the Axes")
        point = float(np.asarray(renderer.points_to_pixels(1))) * zoom
        draw_image(renderer, self._image(group, size, point), corner, zoom, self)

    def remove(self) -> None:
        """Take the surface off its Axes."""
        self._orbit.stop()
        if self._handle.axes:
            self._handle.remove()
        super().remove()

    def __getstate__(self) -> dict[str, object]:
        return {**super().__getstate__(), "_kept": None, "_orbit": _Orbit(self)}

    @property
    def _is_on_3d_axes(self) -> bool:
        return self.axes is not None and self.axes.name == "3d"

    def _siblings(self) -> list["Surface"]:
        children = self.axes.get_children() if self.axes else []
        return [each for each in children if isinstance(each, Surface)]

    def _angles(self) -> dict[str, float]:
        """The automatic camera's angles. A surface that gives none takes another's."""
        automatic = (each._options.angles for each in self._siblings() if each._camera is None)
        return self._options.angles or next(filter(None, automatic), {})

    def _group(self) -> list["Surface"]:
        """The visible surfaces that share its camera, in the order in which they are drawn."""

        def view(each: Surface) -> object:
            return self._is_on_3d_axes or each._camera or each._angles()

        shown = filter(Artist.get_visible, self._siblings())
        return sorted((each for each in shown if view(each) == view(self)), key=Artist.get_zorder)

    def _placed(
        self, group: list["Surface"], size: tuple[int, int]
    ) -> tuple[list[Model], Projection]:
        parts = [(each._formula, each._framing.box, each._options.lipschitz) for each in group]
        if self._is_on_3d_axes:
            models = [model_on(self.axes, f, given) for f, _, given in parts]
            return models, projection_of_axes(self.axes, size)
        return placed(parts, self.get_camera(), size, _is_cube(group))

    def _style(self, point: float) -> Style:
        options, alpha = self._options, 1.0 if (given := self.get_alpha()) is None else given
        values = None if self._values is None else self._value_function()
        colormap = values and (lambda *coordinates: self.to_rgba(values(*coordinates)))
        return Style(options.color, options.backcolor, alpha, options.linewidth * point, colormap)

    def _image(self, group: list["Surface"], size: tuple[int, int], point: float) -> Array:
        is_preview = self._orbit.is_held
        block = math.ceil(math.sqrt(size[0] * size[1] / _PREVIEW_PIXELS)) if is_preview else 1
        coarse = -(-size[0] // block), -(-size[1] // block)
        models, projection = self._placed(group, coarse)
        looks = [(each._version, each.get_alpha()) for each in group]
        view = np.hstack([np.ravel(x) for x in projection]).round(9).tolist()
        key = size, point, is_preview, looks, models, view
        if self._kept is None or self._kept.key != key:
            styles = [each._style(point / block) for each in group]
            scene = Scene3D(models, styles, projection, coarse)
            # Surfaces that share a picture share its light. The last to give an option sets it.
            shading = dict(pair for each in group for pair in each._options.shading.items())
            image = _shaded(scene, shading | _PREVIEW if is_preview else shading, point)
            image = image.repeat(block, axis=0).repeat(block, axis=1)[: size[1], : size[0]]
            depth, _, model = scene.picture
            self._kept = _Drawn(key, image, np.where(depth < np.inf, model.astype(np.int16), -1))
            if not is_preview:
                report(scene.diagnostics, SURFACE, self._reported)
        return self._kept.image

    def _try_out(self) -> None:
        """Draw a tiny picture, so that errors come from the user's own call and not from a draw."""
        self._check_unchanged(self._framing.box)
        models, projection = self._placed([self], _TRIAL_SIZE)
        if self._values is not None:
            self._fit_colors(self._values_over(models[0]))
        scene = Scene3D(models, [self._style(0.1)], projection, _TRIAL_SIZE)
        self._is_curve = not scene.models[0].surfaces
        _shaded(scene, {"samples": 1} | self._options.shading | _UNSHADED, 1)

    def _values_over(self, model: Model) -> Floats:
        searched = SearchedModel(model, 1 / 300, 0)
        with quietly():
            curves = np.hstack([*searched.curves])
            if model.formula.is_parametric:
                return self._value_function()(curves[3])
            points = np.hstack([searched.samples()[:3], curves[:3]])
        return self._value_function()(*model.to_data(points))

    def _update_handle(self) -> None:
        """Restyle the empty line that shows it in a legend, which knows only lines and patches."""
        label, handle, options = self.get_label(), self._handle, self._options
        color = self.cmap(0.5) if self._values is not None else options.color
        handle.set(label=label, color=DEFAULT_COLOR if color is None or callable(color) else color)
        if self._is_curve:
            handle.set(linestyle="-", marker="None", linewidth=options.linewidth)
        else:
            handle.set(linestyle="None", marker="s", markersize=10, markeredgewidth=0)
        alpha = self.get_alpha()
        handle.set(visible=self.get_visible(), alpha=None if alpha is None else max(alpha, 0.3))
        # On 3D Axes it also counts as data, so that a later `plot` keeps the surface in view.
        if self.axes and (label or self._is_on_3d_axes) and handle.axes is None:
            self.axes.add_artist(handle)


def _is_cube(group: list[Surface]) -> bool:
    return any(each._options.is_cube for each in group)


def _shaded(scene: Scene3D, shading: Keywords, point: float) -> Array:
    lighting = Lighting(**{name: shading[name] for name in Lighting._fields if name in shading})
    outline = number("outline", shading.get("outline", 0)) * point
    return shaded(scene, lighting, outline, shading.get("samples", 16))


class _Orbit(DragListener):
    """Moves the camera of a group of surfaces, through its first. 3D Axes move their own."""

    _artist: Surface
    _last: tuple[float, float] | None = None

    def _handlers(self) -> dict[str, Callable[[MouseEvent], None]]:
        own = {"motion_notify_event": self._on_move, "scroll_event": self._on_scroll}
        return super()._handlers() | own

    def _takes(self, event: MouseEvent) -> bool:
        return super()._takes(event) and self._artist._group()[0] is self._artist

    def _on_press(self, event: MouseEvent) -> None:
        if self._takes(event):
            is_flat = not self._artist._is_on_3d_axes
            turns = is_flat and event.button == MouseButton.LEFT
            self.is_held, self._last = turns or not is_flat, (event.x, event.y) if turns else None

    def _on_move(self, event: MouseEvent) -> None:
        artist = self._artist
        if self.is_held and self._last and artist.axes:
            move = np.subtract(self._last, (event.x, event.y))
            azim, elev = _DRAG_TURN * move / artist.axes.bbox.size
            self._last = event.x, event.y
            self._look(artist.get_camera().turned(elev=elev, azim=azim), event)

    def _on_scroll(self, event: MouseEvent) -> None:
        if self._takes(event) and not self._artist._is_on_3d_axes:
            self._look(_zoomed(self._artist.get_camera(), _SCROLL_ZOOM**event.step), event)

    def _look(self, camera: Camera, event: MouseEvent) -> None:
        for each in self._artist._group():
            each.set_camera(camera)
        event.canvas.draw_idle()


def _zoomed(camera: Camera, factor: float) -> Camera:
    if camera.height is not None:
        return replace(camera, height=camera.height / factor)
    fov = 2 * math.degrees(math.atan(math.tan(math.radians(camera.fov) / 2) / factor))
    return replace(camera, fov=min(max(fov, 1e-3), 150))
