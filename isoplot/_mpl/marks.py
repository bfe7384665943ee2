"""The dots and labels of `marks=`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from .._plane.points import marks_of
from .._search.segments import shortened
from .._util.types import Floats
from .decoration import paper_of
from .live import StrokedArtist
from .painting import copy_style
from .watch import DragListener

_DOT = 5.0  # points across
_MOST_LABELS = 200  # that are tried; no more would fit
_SIDES = np.array([(0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1), (1, 0), (-1, 0)])


def add_marks(artists: Sequence[StrokedArtist], names: Sequence[str]) -> None:
    """Mark some kinds of point on the artists of one call."""
    ax = artists[0]._ax
    layer = next((each for each in ax.artists if isinstance(each, Marks)), None)
    if layer is None:
        ax.add_artist(layer := Marks())
    layer.calls.append((list(artists), names))


class Marks(Artist):
    """All the marks of an Axes, in one artist so that labels keep clear of each other."""

    zorder = Text.zorder

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[tuple[list[Any], Sequence[str]]] = []
        self._drag = DragListener(self)

    def __getstate__(self) -> dict[str, object]:
        return {**super().__getstate__(), "_drag": DragListener(self)}  # type: ignore[dict-item]

    def draw(self, renderer: RendererBase) -> None:
        """Find the marks that are in view, and draw them; matplotlib calls this."""
        self.calls = [([x for x in artists if x.axes], names) for artists, names in self.calls]
        self._drag.listen()
        places, labels, ink = [], [], [np.empty((0, 2))]
        for artists, names in self.calls if self.get_visible() else ():
            if not (shown := [each for each in artists if each.get_visible()]):
                continue
            screen = shown[0]._screen_for(renderer)
            scenes = [each._scene(screen) for each in shown]
            if self._drag.is_held and not any(scene.point_finder for scene in scenes):
                continue  # finding them anew at each step would make a pan lag
            found = marks_of(scenes, names, [each._formula.points for each in shown])
            for point, label, owner in found:
                places.append(screen.transform.transform(point))
                labels.append((label, None if owner is None else shown[owner]))
            lines = (shortened(screen.inside(scene.outline), 2 * screen.zoom) for scene in scenes)
            ink += [screen.transform.transform(screen.to_data(line[0].T)) for line in lines]
        if places:
            self._draw_dots(renderer, np.array(places), [owner for _, owner in labels])
            self._draw_labels(renderer, np.array(places), [x for x, _ in labels], np.vstack(ink))
        self.stale = False

    def _draw_dots(self, renderer: RendererBase, places: Floats, owners: list[Any]) -> None:
        for owner in dict.fromkeys(owners):
            color = (
                owner.get_edgecolor() if isinstance(owner, Patch) else owner and owner.get_color()
            )
            own = places[[each is owner for each in owners]]
            copy_style(self, dots := Line2D(*own.T, ls="", marker="o", ms=_DOT))
            dots.set_color(color or rcParams["text.color"])
            if owner is None or owner._formula.points is None:  # a point has a marker of its own
                dots.draw(renderer)

    def _draw_labels(
        self, renderer: RendererBase, places: Floats, labels: list[str], ink: Floats
    ) -> None:
        """Put each label on the side of its dot that hides least ink, if any side is free.

        A side is free if it is inside the Axes, clear of labels, and well away from other dots.
        """
        ax: Any = self.axes
        paper = {"fc": to_rgba(paper_of(ax), 0.7), "lw": 0, "pad": 0.5}
        text = Text(size="small", ha="center", va="center", bbox=paper, usetex=False)
        copy_style(self, text)
        gap: Any = renderer.points_to_pixels(_DOT)
        texts = [ax.get_legend(), *ax.get_xticklabels(), *ax.get_yticklabels()]
        taken = [each.get_window_extent(renderer) for each in texts if each and each.get_visible()]
        for place, label in zip(places[:_MOST_LABELS], labels, strict=False):
            text.set_text(label)
            half = np.divide(text.get_window_extent(renderer).size, 2)
            middles = place + _SIDES * (half + gap / np.hypot(*_SIDES.T)[:, None])
            others = places[np.hypot(*(places - place).T) > gap, None]
            to_dots = np.hypot(*np.maximum(np.abs(middles - others) - half, 0).T)
            boxes = [Bbox([x - half, x + half]) for x in middles[(to_dots > 2 * gap).all(axis=1)]]
            boxes = [box for box in boxes if ax.bbox.count_contains(box.corners()) == 4]
            if boxes := [box for box in boxes if not box.padded(gap / 2).count_overlaps(taken)]:
                taken.append(box := min(boxes, key=lambda box: box.count_contains(ink)))
                text.set(position=box.min + half)
                text.draw(renderer)
