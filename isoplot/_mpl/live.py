"""What the 2D artists share: a formula that is searched afresh whenever the view changes."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from .._field.formula import Formula
from .._field.view import View
from .._framing.window import Framing
from .._plane.raster.plain import Plain
from .._plane.scene import Scene2D, SceneOptions, find_scene
from .._search.diagnostics import Diagnostics
from .._solve.report import CURVE, gravest, report
from .._util.types import Array, Params
from .painting import Color, compound_path, paint
from .screen import Screen
from .watch import ChangeDetector, DragListener

_LEAST_MARGIN = 8.0  # px; enough for most lines, so that a change of width needs no new search
_TRIAL_SIZE = (32, 32)
_PREVIEW_EFFORT = 1 / 16  # of the budget, while the view is being dragged


class LiveArtist(Artist):
    _formula: Formula
    _options = SceneOptions()
    _refine = True
    _framings: tuple[Framing, ...] = ()  # what it asked of the Axes' limits
    _anchors: Array = np.empty((0, 2))  # points that keep the Axes' data limits around it
    _chose_aspect = False
    _found: tuple[Hashable, float, Scene2D] | None = None
    _detector: ChangeDetector | None = None
    _drag: DragListener | None = None

    def set_params(self, params: Params | None = None, /, **values: Any) -> None:
        """Give new `values`, or a dict `params` of them, to f, as `Field.with_params` does."""
        self._formula = self._formula.with_params({**(params or {}), **values})
        self._found, self._detector, self.stale = None, None, True

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return {**state, "_found": None, "_detector": None, "_drag": None, "_framings": ()}

    @property
    def _is_attached(self) -> bool:
        return self.axes is not None and hasattr(self, "_formula")

    @property
    def _ax(self) -> Axes:
        if not isinstance(self.axes, Axes):
            raise ValueError("this artist has been removed from its Axes, so it has no view")
        return self.axes

    def _scene(self, screen: Screen, margin: float = 0) -> Scene2D:
        is_preview = bool(self._drag and self._drag.is_held)
        key, reached, scene = self._found or (None, 0.0, None)
        is_current = key in ((screen.key, False), (screen.key, is_preview)) and reached >= margin
        if scene is None or not is_current:
            margin, effort = max(margin, _LEAST_MARGIN), _PREVIEW_EFFORT if is_preview else 1
            options = replace(self._options, margin=margin, chart=screen.chart, effort=effort)
            scene = find_scene(self._formula, screen.view, options)
            self._found = (screen.key, is_preview), margin, scene
            is_slow = scene.finder.attempt.sampling.has_surrogates or gravest(scene.diagnostics)
            if is_slow and self._drag is None:
                self._drag = DragListener(self)
                self._drag.listen()
            self._report(scene.diagnostics)
        return scene

    @cached_property
    def _reported(self) -> set[str]:
        return set()

    def _report(self, diagnostics: Diagnostics) -> None:
        """Warn once of each kind of fault, but not of those in the rough pictures of a drag."""
        if not (self._drag and self._drag.is_held):
            report(diagnostics, CURVE, self._reported)

    def _try_out(self) -> None:
        """Search once now, so that f's errors and our warnings come from the user's own call."""
        screen = Screen(self._ax)
        self._check_unchanged(screen)
        if not self._refine:
            xlim, ylim = screen.view.window
            Plain(self._formula, View.of_picture(xlim, ylim, _TRIAL_SIZE)).coverage(_TRIAL_SIZE, 1)
        else:
            self._report(self._scene(screen).diagnosed())

    def _check_unchanged(self, screen: Screen) -> None:
        if self._detector is None:
            self._formula = self._formula.within(screen.view.window)
            self._detector = ChangeDetector(self._formula, screen.view.window)
        elif self._detector.warns_of_change():
            self._found = None

    def _lines(self) -> list[NDArray[np.float64]]:
        screen = Screen(self._ax)
        lines = screen.lines_of(scene := self._scene(screen))
        self._report(scene.diagnostics)
        return [screen.to_data(screen.densified(line)) for line in lines]

    def _paint_estimate(self, renderer: RendererBase, linewidth: float, color: Color) -> None:
        screen = Screen(self._ax, renderer.get_image_magnification())
        project = None if screen.is_rectangular else screen.unproject
        plain = Plain(self._formula, screen.view, screen.chart, project)
        image = plain.coverage(screen.size, screen.pixels(renderer, linewidth))
        paint(renderer, screen, image, color, self)

    def _footprint(self, find_lines: Callable[[], list[Array]]) -> Path:
        """The path that the legend avoids and `relim` measures.

        It is held inside the data limits, or each `relim` would widen the view a little more.
        """
        if not self._is_attached:
            return compound_path([])
        ax, lines = self._ax, find_lines() if self._refine else []
        corners = np.vstack([self._anchors, ax.dataLim.get_points()])
        known = np.where(np.isfinite(corners), corners, np.nan)
        fixed = np.array([not ax.get_autoscalex_on(), not ax.get_autoscaley_on()])
        low = np.where(fixed, -np.inf, np.fmin.reduce(known))
        high = np.where(fixed, np.inf, np.fmax.reduce(known))
        held = [] if np.isnan(low).any() else [line.clip(low, high) for line in lines]
        return compound_path([*held, *self._anchors[:, None]])

    def _extent(self) -> Bbox:
        lines = self._lines() if self._refine else []
        box = Bbox.null()
        for line in lines:
            box.update_from_data_xy(self._ax.transData.transform(line), ignore=False)
        return box if lines else self._ax.bbox.frozen()
