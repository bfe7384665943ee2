"""What the 2D artists share: a formula that is searched afresh whenever the view changes."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Affine2D, Transform
from matplotlib.typing import ColorType
from numpy.typing import NDArray

from .._field.view import View
from .._framing.knots import within_knots
from .._graph.relations import value_of
from .._plane.raster.plain import PlainEstimate
from .._plane.raster.smoothstep import reach_of
from .._plane.scene import Scene2D, SceneOptions, find_scene
from .._search.diagnostics import Diagnostics
from .._solve.report import CURVE, gravest, report
from .._util.arguments import Limits
from .painting import paint
from .screen import Screen, checked_transform
from .watch import DragListener, FormulaArtist
from .window import Subject

_LEAST_MARGIN = 8.0  # px; enough for most lines, so that a change of width needs no new search
_VECTOR_ZOOM = 3.0  # pixels to a point, at least, at which vector output is worked out
_TRIAL_SIZE = (32, 32)  # enough to show f's errors
_PREVIEW_EFFORT = 1 / 16  # of the budget, while the view is being dragged
_SLOW_SEARCH = 0.1  # seconds, beyond which a moving curve is sketched rather than searched


class LiveArtist(FormulaArtist):
    """An artist in the plane, which keeps the scene that it last found."""

    _options = SceneOptions()
    _subject: Subject
    _found: tuple[Hashable, Scene2D] | None = None
    _drag: DragListener | None = None
    _search_seconds = 0.0

    @allow_rasterization
    def draw(self, renderer: RendererBase) -> None:
        """Draw on `renderer`; matplotlib calls this."""
        if self.get_visible():
            screen = self._screen_for(renderer)
            self._check_unchanged(screen.view.window)
            self._draw(renderer, screen)
            self.stale = False

    def get_transform(self) -> Transform:
        """The transform from f's coordinates to the display."""
        if not self._is_attached:
            return super().get_transform()
        # The last step hides `transData` from `relim`, which would take the part in view for data.
        return (self._subject.transform or self._ax.transData) + Affine2D()

    def set_transform(self, t: Transform | None) -> None:
        """Use `t` from f's coordinates to the display."""
        super().set_transform(t)
        if self._is_attached:
            self._subject = replace(self._subject, transform=checked_transform(t, self._ax))

    def _draw(self, renderer: RendererBase, screen: Screen) -> None:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, object]:
        return {**super().__getstate__(), "_found": None, "_drag": None}

    @property
    def _is_attached(self) -> bool:
        return self.axes is not None and hasattr(self, "_formula")

    @property
    def _is_preview(self) -> bool:
        return self._is_moving or bool(self._drag and self._drag.is_held)

    @property
    def _ax(self) -> Axes:
        if not isinstance(self.axes, Axes):
            raise ValueError("this artist has been removed from its Axes, so it has no view")
        return self.axes

    def _screen(self, zoom: float = 1) -> Screen:
        return self._subject.screen(self._ax, zoom)

    def _screen_for(self, renderer: RendererBase) -> Screen:
        zoom = max(renderer.get_image_magnification(), _VECTOR_ZOOM)
        return self._screen(1 if isinstance(renderer, RendererAgg) else zoom)

    def _check_unchanged(self, box: Sequence[Limits]) -> None:
        if self._samples is None:
            self._formula = within_knots(self._formula)
        super()._check_unchanged(box)

    def _search(self, view: View, options: SceneOptions) -> Scene2D:
        return find_scene(self._formula, view, options)

    def _scene(self, screen: Screen, margin: float = 0) -> Scene2D:
        if self._samples is None:
            self._check_unchanged(screen.view.window)
        is_preview, key = self._is_preview, (screen.key, self._version)
        last, scene = self._found or (None, None)
        if scene and last in ((key, False), (key, is_preview)) and scene.finder.margin >= margin:
            return scene
        margin, effort = max(margin, _LEAST_MARGIN), _PREVIEW_EFFORT if is_preview else 1
        options = replace(self._options, margin=margin, chart=screen.chart, effort=effort)
        start, scene = time.thread_time(), self._search(screen.view, options)
        self._found, self._search_seconds = ((key, is_preview), scene), time.thread_time() - start
        is_slow = scene.finder.attempt.sampling.has_surrogates or gravest(scene.diagnostics)
        if is_slow and self._drag is None:
            self._drag = DragListener(self)
            self._drag.listen()
        self._report(scene.diagnostics)
        return scene

    def _report(self, diagnostics: Diagnostics) -> None:
        """Warn once of each kind of fault, but not of those in the rough pictures of a drag."""
        if not self._is_preview:
            report(diagnostics, CURVE, self._reported)

    def _try_out(self, screen: Screen) -> None:
        """Search once now, so that f's errors and our warnings come from the user's own call."""
        self._report(self._scene(screen).diagnosed())


class StrokedArtist(LiveArtist):
    """A curve, or a region with its edge. Without `_refine` it shows the plain estimate."""

    _refine = True
    get_linewidth: Callable[..., float]

    def polylines(self) -> list[NDArray[np.float64]]:
        """The curve or the edge that is in view, in data units, as `isoplot.polylines` gives."""
        screen = self._screen()
        lines = screen.lines_of(scene := self._scene(screen))
        self._report(scene.diagnostics)
        return [screen.to_data(screen.densified(line)) for line in lines]

    def _draw(self, renderer: RendererBase, screen: Screen) -> None:
        renderer.open_group(type(self).__name__.lower(), self.get_gid())
        if self._refine and not self._is_sketched():
            scene = self._scene(screen, reach_of(screen.pixels(renderer, self.get_linewidth())))
            self._draw_scene(renderer, screen, scene)
            self._report(scene.diagnostics)
        else:
            block = self._block if self._is_moving else 1
            screen = self._screen(renderer.get_image_magnification() / block)
            project = None if screen.is_rectangular else screen.unproject
            with self._pacing(block):
                plain = PlainEstimate(self._formula, screen.view, screen.chart, project)
                image = plain.coverage(screen.size, screen.pixels(renderer, self.get_linewidth()))
            image = image.repeat(block, 0).repeat(block, 1) if block > 1 else image
            paint(renderer, screen, image, self._fill_color(), self)
        renderer.close_group(type(self).__name__.lower())

    def _is_sketched(self) -> bool:
        """Whether it is moving, and slow to search, and the plain estimate can stand in for it."""
        f, is_slow = self._formula, self._is_moving and self._search_seconds > _SLOW_SEARCH
        suits = is_slow and not (f.stores or f.reading.polar or f.is_parametric)
        return suits and value_of(f.root) is not None

    def _draw_scene(self, renderer: RendererBase, screen: Screen, scene: Scene2D) -> None:
        raise NotImplementedError

    def _fill_color(self) -> ColorType:
        raise NotImplementedError

    def _try_out(self, screen: Screen) -> None:
        if self._refine:
            super()._try_out(screen)
        else:
            xlim, ylim = screen.view.window
            PlainEstimate(self._formula, View.of_picture(xlim, ylim, _TRIAL_SIZE)).coverage(
                _TRIAL_SIZE, 1
            )
