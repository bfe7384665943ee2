"""What the explorer shares with the command's figures: artists, a legend, and axes through 0."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import ScalarFormatter

from .._api.plots.flat import Curves
from .._api.plots.solid import Surfaces
from .._mpl.marks import add_marks
from .._mpl.plotting import is_region
from .._mpl.plotting import plot as plot_curve
from .._mpl.space.plotting import plot3d

AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}


def add_artists(plot: Curves | Surfaces, ax: Axes, *box: Any, **view: Any) -> list[Any]:
    """An artist for each formula, or after an error none. `box` and `view` are for `plot3d`."""
    request, artists = plot.request, []
    colors = plot.colors() if isinstance(plot, Surfaces) else request.colors()
    with ExitStack() as on_error:
        for formula, color in zip(request.formulas, colors, strict=True):
            style: dict[str, Any] = {"ax": ax, "color": color, "lw": request.width}
            if isinstance(plot, Surfaces):
                style |= {"aspect": "auto" if plot.is_cube else "equal", **view}
            elif formula.points is not None:
                style["markersize"] = 4 * request.width
            else:
                style["ends"] = request.ends and not is_region(formula)
            add = plot3d if isinstance(plot, Surfaces) else plot_curve
            artists.append(add(formula, *box, **style))
            on_error.callback(artists[-1].remove)
        on_error.pop_all()
    if request.marks and artists:
        add_marks(artists, plot.marks)  # type: ignore[union-attr]
    return artists


def add_legend(ax: Axes, artists: Sequence[Any], entries: Sequence[Any], place: Any) -> None:
    """A legend whose `entries` are a label, shown as typed, and a colour for each artist."""
    pairs = zip(artists, entries, strict=False)
    handles = [x if hasattr(x, "polylines") else Patch(color=color) for x, (_, color) in pairs]
    for text in ax.legend(handles, [label for label, _ in entries], loc=place).get_texts():
        text.set(**AS_TYPED)


def cross_at_origin(ax: Axes) -> tuple[float, float]:
    """Run each axis through 0, or else along the nearest side, and return where they cross."""
    x, y = (sorted((0.0, *ends))[1] for ends in (ax.get_xlim(), ax.get_ylim()))
    ax.spines[["top", "right"]].set_visible(False)
    for side, place, axis in (("left", x, ax.yaxis), ("bottom", y, ax.xaxis)):
        if ax.spines[side].get_position() != ("data", place):  # setting it makes the ticks anew
            ax.spines[side].set(position=("data", place), visible=True, zorder=1.9)
        axis.set_major_formatter(_WithoutZero() if x == y == 0 else ScalarFormatter())
    return x, y


class _WithoutZero(ScalarFormatter):
    """Leaves out the label of 0, which would be written over the other axis."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        is_zero = abs(x) < 1e-9 * np.ptp(self.axis.get_view_interval())  # type: ignore[union-attr]
        return "" if is_zero else super().__call__(x, pos)
