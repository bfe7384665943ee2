"""The artist that raymarches surfaces and curves in space for the pixels its Axes really has."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist, allow_rasterization
from matplotlib.backend_bases import MouseButton, MouseEvent, RendererBase
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox, TransformedPath
from mpl_toolkits.mplot3d import Axes3D

from ..._framing.box import Framings, shared_enclosure, suits_a_cube, with_surfaces
from ..._framing.survey import Given
from ..._solve.report import SURFACE, report
from ..._space.camera import Camera, Projection, checked_camera
from ..._space.raymarch.searched import SearchedModel
from ..._space.scene import Scene3D, Style
from ..._space.shading.image import on_background, shaded
from ..._space.shading.layers import Layers
from ..._space.shading.paint import Lighting
from ..._space.surfaces.models import DEFAULT_COLOR, Model, placed
from ..._util.arguments import number, picture_size
from ..._util.arrays import quietly
from ..._util.types import Array, Floats, Params
from ..coloring import Colored
from ..painting import Keywords, draw_image
from ..watch import DragListener, FormulaArtist
from .axes3d import camera_of, limits_of_axes, matrix_of, model_on, projection_of_axes
from .depth import Splitter
from .hooks import is_drawn

_PREVIEW_PIXELS = 60_000  # at most in a drag, which must keep up with the mouse
_TRIAL_SIZE = (16, 16)  # enough to show errors
_UNSHADED: Keywords = {"shadows": False, "occlusion": False}
_PREVIEW = _UNSHADED | {"outline": 0, "samples": 1}
_DRAG_TURN = 180  # degrees for a drag across the Axes
_SCROLL_ZOOM = 1.15  # for one step of the wheel


@dataclass
class SurfaceOptions:
    """The options of `plot3d` that aren't properties of an `Artist`."""

    angles: dict[str, float]
    aspect: str | None
    backcolor: object
    linewidth: float
    lipschitz: float | None
    shading: Keywords
    color: object = None


class _Drawn(NamedTuple):
    key: object  # all that the image depends on
    image: Array
    owners: Array  # for each pixel, which of the group is seen there, or -1
    layers: Layers | None  # if mplot3d's artists are to go between them


class Surface(FormulaArtist, Colored):
    """A shaded surface, or a curve in space. Get one from `plot3d`.

    It is rendered at each draw that changes its size, camera or parameters. On ordinary Axes,
    dragging with the left button orbits it, and the wheel zooms. `colorbar` takes it.
    """

    zorder = 0

    def __init__(
        self, framings: Framings, camera: Camera | None, options: SurfaceOptions, style: Keywords
    ) -> None:
        Artist.__init__(self)
        self._formula, self._framings = framings.formula, framings
        self._options = replace(options, color=style.pop("color", None))
        self._camera = camera
        self._kept: _Drawn | None = None
        self._is_curve = False
        self._orbit, self._handle = _Orbit(self), Line2D([], [])
        self._take_colors(style.pop("values"), style)
        if mapping := style.pop("mapping", None):  # of levels to colours, for a colour bar
            self.cmap, self.norm = mapping.cmap, mapping.norm
        self.set(**style)

    def set_params(self, params: Params | None = None, /, **values: object) -> None:
        """Give new `values`, or a dict `params` of them, to f. Fitted limits are fitted again."""
        super().set_params(params, **values)
        self._framings = Framings(self._formula, self._framings.given, self._framings.for_camera)
        if isinstance(self.axes, Axes3D):
            self.axes.autoscale_view()

    def get_camera(self) -> Camera:
        """The camera in use. On 3D Axes, it stands in the space of their box."""
        if self._is_on_3d_axes:
            return camera_of(self.axes)
        size = self.axes.bbox.size if self.axes else (1, 1)
        group = self._group() or [self]
        framings = with_surfaces([each._framings.within() for each in group])
        framing = shared_enclosure(framings, _is_cube(group))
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
        if self.axes is None or self not in group:
            return
        still = [each for each in group if is_drawn(each)]
        if self not in still:  # it is being blitted over the picture of those
            self._blit(renderer, group, still)
        elif self is still[0]:
            self._orbit.listen()
            self._paint(renderer, self._drawn(renderer, still))

    def remove(self) -> None:
        """Take the surface off its Axes."""
        self._orbit.stop()
        if self._handle.axes:
            self._handle.remove()
        ax = self.axes
        super().remove()
        if isinstance(ax, Axes3D):
            ax.autoscale_view()

    def __getstate__(self) -> dict[str, object]:
        return {**super().__getstate__(), "_kept": None, "_orbit": _Orbit(self)}

    @property
    def _is_on_3d_axes(self) -> bool:
        return isinstance(self.axes, Axes3D)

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
            return each.zorder if self._is_on_3d_axes else each._camera or each._angles()

        shown = filter(Artist.get_visible, self._siblings())
        return sorted((each for each in shown if view(each) == view(self)), key=Artist.get_zorder)

    def _placed(
        self, group: list["Surface"], size: tuple[int, int]
    ) -> tuple[list[Model], Projection]:
        if self._is_on_3d_axes:
            models = [model_on(self.axes, each._formula, each._options.lipschitz) for each in group]
            return models, projection_of_axes(self.axes, size)
        parts = [(x._formula, x._framings.within().box, x._options.lipschitz) for x in group]
        return placed(parts, self.get_camera(), size, _is_cube(group))

    def _style(self, point: float) -> Style:
        options, alpha = self._options, 1.0 if (given := self.get_alpha()) is None else given
        values = None if self._values is None else self._value_function()
        colormap = values and (lambda *coordinates: self.to_rgba(values(*coordinates)))
        return Style(options.color, options.backcolor, alpha, options.linewidth * point, colormap)

    def _size(self, zoom: float) -> tuple[int, int]:
        # The size ignores the corner's rounding, so a layout's trial draw renders the real picture.
        size = np.rint(np.multiply(self.get_window_extent().size, zoom))
        return picture_size(np.maximum(size, 1), "the size of the Axes")

    def _drawn(self, renderer: RendererBase, group: list["Surface"]) -> _Drawn:
        """The picture of a group for the pixels that a renderer has, as kept or made anew."""
        box = limits_of_axes(self.axes) if self._is_on_3d_axes else None
        for each in group:
            each._check_unchanged(box or each._framings.within().box)
        is_preview = self._is_moving or self._group()[0]._orbit.is_held
        zoom = renderer.get_image_magnification()
        size = self._size(zoom)
        point = float(np.asarray(renderer.points_to_pixels(1))) * zoom
        least = math.ceil(math.sqrt(size[0] * size[1] / _PREVIEW_PIXELS))
        block = max(least, self._block) if is_preview else 1
        coarse = -(-size[0] // block), -(-size[1] // block)
        models, projection = self._placed(group, coarse)
        looks = [(each._version, each.get_alpha()) for each in group]
        view = np.hstack([np.ravel(x) for x in projection]).round(9).tolist()
        hooks = getattr(self.axes, "_isoplot", None)
        has_layers = bool(hooks and hooks.artists and not self.zorder)
        key = size, point, is_preview, looks, models, view, has_layers, self._blends
        if self._kept is None or self._kept.key != key:
            styles = [each._style(point / block) for each in group]
            # Surfaces that share a picture share its light. The last to give an option sets it.
            shading = dict(pair for each in group for pair in each._options.shading.items())
            with self._pacing(block):
                scene, layers = Scene3D(models, styles, projection, coarse), None
                if has_layers:
                    layers = Layers(scene, matrix_of(self.axes)[2:], self._blends)
                image = _shaded(scene, shading | _PREVIEW if is_preview else shading, point, layers)
            if not self._blends and any(style.alpha < 1 for style in styles):
                page = (self.axes if isinstance(self.axes, Axes3D) else self.figure).get_facecolor()
                is_shown, image = image[..., 3] > 0, on_background(on_background(image, page), "w")
                image[..., 3] *= is_shown
            depth, _, model = scene.picture
            owners = np.where(depth < np.inf, model.astype(np.int16), -1)
            self._kept = _Drawn(key, image, owners, layers)
            if not is_preview:
                report(scene.diagnostics, SURFACE, self._reported)
        return self._kept

    def _paint(self, renderer: RendererBase, drawn: _Drawn) -> None:
        """Draw a picture, from the back, with the parts of other artists between its layers."""
        _, image, _, layers = drawn
        if layers is None:
            self._show(renderer, image)
            return
        point = float(np.asarray(renderer.points_to_pixels(1)))
        splitter = Splitter(layers, image.shape[1::-1], self.get_window_extent(), point)
        hidden = vars(self.axes)["_isoplot"].take_hidden(renderer, splitter)
        cuts = sorted({0, layers.count, *hidden}, reverse=True)
        for last, part in zip(cuts, layers.parts(image, cuts), strict=False):
            for batch in hidden[last]:
                batch.draw(renderer)
            self._show(renderer, part)

    def _blit(self, renderer: RendererBase, group: list["Surface"], still: list["Surface"]) -> None:
        """Draw the pixels that animated surfaces change, except those of the other such."""
        moving = [each for each in group if each not in still]
        _, image, owners, _ = moving[0]._drawn(renderer, group)
        below = still[0]._kept.image if still and still[0]._kept else None
        is_own = ~np.isin(owners, [group.index(each) for each in moving if each is not self])
        if below is not None and below.shape == image.shape:
            is_own &= (image != below).any(axis=-1)
        self._show(renderer, image * is_own[..., None])

    def _show(self, renderer: RendererBase, image: Array) -> None:
        """Draw an image over the Axes, enlarged if it is a preview."""
        box, zoom = self.get_window_extent(), renderer.get_image_magnification()
        corner, (width, height) = np.rint(np.multiply(box.min, zoom)), self._size(zoom)
        if image.shape[:2] != (height, width):
            rows, columns = (
                np.arange(n) * k // n for n, k in zip((height, width), image.shape[:2], strict=True)
            )
            image = image[rows][:, columns]
        clip = self.get_clip_path()
        if not self._blends and self.get_clip_on() and isinstance(clip, TransformedPath):
            # PostScript's one clip path goes to the image's own outline.
            places = np.indices(image.shape[:2])[::-1, ::-1].reshape(2, -1).T + corner + 0.5
            is_inside = clip.get_fully_transformed_path().contains_points(places / zoom)
            image = image * is_inside.reshape(*image.shape[:2], 1)
        draw_image(renderer, image, corner, zoom, self)

    @property
    def _blends(self) -> bool:
        """Whether the output has transparency, which PostScript lacks."""
        return self.figure.canvas.get_default_filetype() != "ps"

    def _alone_within(self, limits: Given, aspect: str | None) -> tuple[list[Model], Projection]:
        framing, options = self._framings.within(limits), self._options
        self._check_unchanged(framing.box)
        parts = [(self._formula, framing.box, options.lipschitz)]
        camera = self._camera or framing.camera(_TRIAL_SIZE)
        return placed(parts, camera, _TRIAL_SIZE, suits_a_cube([aspect], [framing]))

    def _try_out(self, limits: Given) -> None:
        """Draw a tiny picture, so that errors come from the user's own call and not from a draw."""
        models, projection = self._alone_within(limits, self._options.aspect)
        scene = Scene3D(models, [self._style(0.1)], projection, _TRIAL_SIZE)
        self._is_curve = not scene.models[0].surfaces
        _shaded(scene, {"samples": 1} | self._options.shading | _UNSHADED, 1)

    def _values_within(self, limits: Given) -> Floats:
        (model,), _ = self._alone_within(limits, "auto")
        searched = SearchedModel(model, 1 / 300, 0)
        with quietly():
            curves = np.hstack([*searched.lines()])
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
        if self.axes and label and handle.axes is None:
            self.axes.add_artist(handle)


def _is_cube(group: list[Surface]) -> bool:
    framings = with_surfaces([each._framings.within() for each in group])
    return suits_a_cube([each._options.aspect for each in group], framings)


def _shaded(scene: Scene3D, shading: Keywords, point: float, layers: Layers | None = None) -> Array:
    lighting = Lighting(**{name: shading[name] for name in Lighting._fields if name in shading})
    outline = number("outline", shading.get("outline", 0)) * point
    return shaded(scene, lighting, outline, shading.get("samples", 16), layers)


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
