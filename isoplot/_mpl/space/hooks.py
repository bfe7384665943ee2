"""How surfaces take part in the autoscaling and the drawing of 3D Axes.

mplot3d has no callback for either, so two methods of the Axes are wrapped for as long as they hold
a surface. Whatever is changed during a call of one is put back at its end.
"""

from collections import defaultdict
from contextlib import ExitStack
from functools import partial, wraps
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.cbook import _setattr_cm as changed  # type: ignore[attr-defined]
from matplotlib.collections import LineCollection
from matplotlib.contour import ContourSet
from matplotlib.transforms import Bbox
from mpl_toolkits.mplot3d import Axes3D, art3d

from ..._framing.box import shared_box
from ..._framing.survey import keeping
from .axes3d import data_limits, fixed_limits, limits_of_axes
from .depth import Splitter
from .recording import PathBatch, recorded

_MOST_OBLONG = 4  # the ratio of a framed box's sides up to which it keeps its true shape
_FIRST_COMPUTED = 2.5  # the zorder from which mplot3d numbers collections and patches
_LOG_RANGE = 1000  # that a log axis shows of a surface which reaches down to 0


def surfaces_on(ax: Axes3D) -> list[Any]:
    return [each for each in ax.artists if hasattr(each, "_framings")]


def is_drawn(artist: Artist) -> bool:
    """Whether a draw of the figure shows an artist, and doesn't leave it to be blitted."""
    return artist.get_visible() and (not artist.get_animated() or artist.figure.canvas.is_saving())


class AxesHooks:
    """The wrappers on one 3D Axes, which have it as `_isoplot`."""

    def __init__(self, ax: Axes3D) -> None:
        self._ax, self._fitted_to = ax, fixed_limits(ax)
        self._shape: tuple[float, ...] = ()  # the box aspect that was chosen here, if any
        self._changes = ExitStack()
        self.artists: list[Any] = []  # during a draw, those that surfaces may hide
        self._blank = [*ax.xy_dataLim.get_points().T.tolist(), ax.zz_dataLim.intervalx.tolist()]
        if not any(data_limits(ax)):  # mplot3d would take their first values for data
            ax.xy_dataLim, ax.zz_dataLim = Bbox.null(), Bbox.null()
        vars(ax).update(_isoplot=self, draw=self.draw, autoscale_view=self.autoscale_view)

    def autoscale_view(self, *arguments: Any, **options: Any) -> None:
        """Autoscale as the Axes would, if the surfaces were among their data."""
        ax, surfaces, self._fitted_to = self._ax, surfaces_on(self._ax), fixed_limits(self._ax)
        framings = [each._framings for each in surfaces]
        box, suits_true_shape = shared_box(framings, self._fitted_to, data_limits(ax))
        is_log = [ax.get_xscale() == "log", ax.get_yscale() == "log", ax.get_zscale() == "log"]
        low, high = np.transpose(keeping(box, self._blank))
        corners = np.array([np.where(is_log & (low <= 0), high / _LOG_RANGE, low), high])
        with changed(ax, xy_dataLim=Bbox(corners[:, :2]), zz_dataLim=Bbox(corners[:, [2, 2]])):
            type(ax).autoscale_view(ax, *arguments, **options)
        self._reshape([each._options.aspect for each in surfaces], suits_true_shape > any(is_log))
        for name in () if surfaces else ("_isoplot", "draw", "autoscale_view"):
            delattr(ax, name)

    def _reshape(self, aspects: list[str | None], suits_true_shape: bool) -> None:
        """Give the box its true shape, if that was asked for or suits it, or take that back."""
        ax, now = self._ax, self._ax.get_box_aspect()
        sides, is_ours = np.ptp(limits_of_axes(ax), axis=1), tuple(now) == self._shape
        is_free = is_ours or np.allclose(np.sort(now) / max(now), (0.75, 1, 1))
        is_free &= not (any(self._fitted_to) and aspects or any(aspects))
        is_true = is_free and suits_true_shape and sides.max() <= _MOST_OBLONG * sides.min()
        is_true |= "equal" in aspects and (is_ours or not self._shape)
        if is_true or is_free and is_ours:
            ax.set_box_aspect(shape := sides if is_true else None)
            ax.set_box_aspect(shape, zoom=np.linalg.norm(now) / np.linalg.norm(ax.get_box_aspect()))
            self._shape = tuple(ax.get_box_aspect())

    @wraps(Axes3D.draw)
    def draw(self, renderer: RendererBase) -> None:
        ax = self._ax
        if self._fitted_to != fixed_limits(ax):
            self.autoscale_view()
        shown = [each for each in ax.get_children() if _is_in_space(each) and is_drawn(each)]
        free = [each for each in shown if not _has_own_zorder(each, ax.computed_zorder)]
        with self._changes, changed(self, artists=free):
            if ax.computed_zorder and len(free) < len(shown):  # it would overwrite the user's
                self._changes.enter_context(changed(ax, computed_zorder=False, M=ax.get_proj()))
                sortable = [each for each in free if not isinstance(each, art3d.Line3D)]
                for rank, each in enumerate(sorted(sortable, key=lambda a: -a.do_3d_projection())):
                    each.zorder = _FIRST_COMPUTED + rank
            type(ax).draw(ax, renderer)

    def take_hidden(self, renderer: RendererBase, splitter: Splitter) -> dict[int, list[PathBatch]]:
        """The parts of artists that lie behind a layer, by slot. They will draw only the rest."""
        hidden = defaultdict(list)
        for artist in sorted(self.artists, key=Artist.get_zorder):
            parts = [
                x for pair in recorded(artist, self._ax, renderer) for x in splitter.split(*pair)
            ]
            for slot, part in parts:
                hidden[slot].append(part)
            if any(slot for slot, _ in parts):
                front = partial(_draw_parts, artist, [part for slot, part in parts if not slot])
                self._changes.enter_context(changed(artist, draw=front))
        return hidden


def _draw_parts(artist: Artist, parts: list[PathBatch], renderer: RendererBase) -> None:
    renderer.open_group(type(artist).__name__, artist.get_gid())
    for part in parts:
        part.draw(renderer)
    renderer.close_group(type(artist).__name__)


def _is_in_space(artist: Artist) -> bool:
    return isinstance(artist, art3d.Line3D) or hasattr(artist, "do_3d_projection")


def _has_own_zorder(artist: Artist, computes_zorders: bool) -> bool:
    """Whether an artist's zorder is the user's, and not one that matplotlib gives."""
    zorder = artist.get_zorder()
    if isinstance(artist, art3d.Line3D):
        return zorder not in (2, 2.1)  # `errorbar` raises its line a little
    is_computed = computes_zorders and zorder >= _FIRST_COMPUTED and zorder % 1 == 0.5
    has_lines = isinstance(artist, LineCollection | ContourSet)
    return not (is_computed or zorder == 1 or zorder == 2 and has_lines)
