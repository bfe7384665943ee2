"""What the 2D artists share: a subject that is searched afresh whenever the view changes."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from .._plane.estimate import plain_coverage
from .._plane.paths import link
from .._plane.scene import Scene, find_scene
from .._plane.subject import Subject
from .._plane.view import View
from .._read.callables import Params
from .._types import Array
from .painting import Color, compound_path, paint
from .screen import Screen
from .watch import Watch

_LEAST_MARGIN = 8.0  # px; enough for most lines, so that a change of width needs no new search
_TRIAL_SIZE = (32, 32)


class Live(Artist):
    _subject: Subject
    _refine = True
    _anchors: Array = np.empty((0, 2))  # points that keep the Axes' data limits around it
    _chose_aspect = False
    _found: dict[Subject, tuple[Hashable, float, Scene]]
    _has_warned = False
    _watch: Watch | None = None

    def set_params(self, params: Params | None = None, /, **values: Any) -> None:
        """Give new `values`, or a dict `params` of them, to f, as `Field.with_params` does."""
        self._subject = self._subject.with_params({**(params or {}), **values})
        self._found, self._watch, self.stale = {}, None, True

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return {**state, "_found": {}}

    @property
    def _is_attached(self) -> bool:
        return self.axes is not None and hasattr(self, "_subject")

    @property
    def _ax(self) -> Axes:
        if not isinstance(self.axes, Axes):
            raise ValueError("this artist has been removed from its Axes, so it has no view")
        return self.axes

    def _scene(self, screen: Screen, margin: float = 0, subject: Subject | None = None) -> Scene:
        subject = subject or self._subject
        key, reached, scene = self._found.get(subject, (None, 0.0, None))
        if scene is None or key != screen.key or reached < margin:
            margin = max(margin, _LEAST_MARGIN)
            scene = find_scene(subject, screen.view, margin)
            self._found[subject] = screen.key, margin, scene
            if scene.undecided and not self._has_warned:
                self._has_warned = True
                scene.warn_if_misleading()
        return scene

    def _try_out(self) -> None:
        """Search once now, so that f's errors and our warnings come from the user's own call."""
        screen = Screen(self._ax)
        self._check_unchanged(screen)
        if not self._refine:
            xlim, ylim = screen.view.window
            plain_coverage(self._subject, View.linear(xlim, ylim, _TRIAL_SIZE), 1)
        elif not (scene := self._scene(screen)).undecided:
            scene.warn_if_misleading()

    def _check_unchanged(self, screen: Screen) -> None:
        if self._watch is None:
            self._watch = Watch(self._subject.model, screen.view.window)
        elif self._watch.warns_of_change():
            self._found = {}

    def _lines(self) -> list[NDArray[np.float64]]:
        screen = Screen(self._ax)
        lines = link(screen.inside(self._scene(screen).outline))
        return [screen.to_data(screen.densified(line)) for line in lines]

    def _paint_estimate(self, renderer: RendererBase, linewidth: float, color: Color) -> None:
        screen = Screen(self._ax, renderer.get_image_magnification())
        width = screen.pixels(renderer, linewidth)
        image = plain_coverage(self._subject, screen.raster_view(), width)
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
