"""The explorer's picture: graph paper, or a box in space, with the artists on it."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.backend_bases import MouseEvent
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._api.plots.flat import Curves, Flat
from .._api.plots.solid import Surfaces
from .._mpl.marks import add_marks
from .._mpl.space.plotting import plot3d
from .._util.arguments import limits
from .paper import AS_TYPED, add_curve, cross_at_origin

_PLACE = 0.42, 0.06, 0.56, 0.88  # in the figure, to the right of the panel
_ZOOM = 1.2  # for one step of the wheel
_SQUARE = 0.4  # inches, at least, between lines of the grid
_MOST_LABELS = 12  # in the legend, which would otherwise hide the picture


class Graph:
    """Axes with an artist for each formula. Their view changes only when the user changes it."""

    def __init__(self, figure: Figure, is_flat: bool) -> None:
        self.ax: Any = figure.add_axes(_PLACE, projection=None if is_flat else "3d")
        self.is_flat, self.artists, self.home = is_flat, list[Any](), dict[str, Any]()
        if is_flat:
            self.ax.grid(alpha=0.4)
            self.ax.set_axisbelow(True)
            self.ax.tick_params(labelsize="small")
        else:
            self.ax.set(xlabel="x", ylabel="y", zlabel="z")

    @property
    def window(self) -> list[tuple[float, float]]:
        return [getattr(self.ax, f"get_{name}lim")() for name in "xyz"[: 3 - self.is_flat]]

    def show(self, plot: Curves | Surfaces, has_sliders: bool) -> None:
        """Replace the artists, and make the plot's view the home. An error changes nothing."""
        home, request, artists = self._view_of(plot, has_sliders), plot.request, []
        if not self.home:
            self.look(home)
        with ExitStack() as on_error:
            for formula, color in zip(request.formulas, request.colors(), strict=True):
                if isinstance(plot, Surfaces):
                    own = plot.colors()[0] if len(request.formulas) == 1 else color
                    style: Any = {"color": own, "aspect": "auto" if plot.is_cube else "equal"}
                    artist = plot3d(formula, ax=self.ax, linewidth=request.width, **style)
                else:
                    artist = add_curve(formula, self.ax, color, request)
                artists.append(artist)
                on_error.callback(artist.remove)
            on_error.pop_all()
        for old in self.artists:
            old.remove()
        self.artists, self.home = artists, home
        for artist, formula in zip(artists, request.formulas, strict=True):
            artist.set_label(formula.label.replace("<lambda>", "f").lstrip("_"))
        if isinstance(plot, Curves) and plot.marks and artists:
            add_marks(artists, plot.marks)
        handles = self.ax.get_legend_handles_labels()[0][:_MOST_LABELS]
        legend = self.ax.legend(handles=handles, loc="upper right", fontsize="small")
        legend.set_visible(bool(handles))
        for text in legend.get_texts():
            text.set(**AS_TYPED)

    def _view_of(self, plot: Curves | Surfaces, has_sliders: bool) -> dict[str, Any]:
        """The properties of the Axes that show a plot, with room for sliders to make it grow."""
        request, spans = plot.request, np.ptp(plot.box, axis=1)
        room = np.clip(10 / spans.max(), 1.5, 4 if self.is_flat else 1.5) if has_sliders else 1
        box = [request.limits[k] or _scaled(ends, room) for k, ends in enumerate(plot.box)]
        if isinstance(plot, Surfaces):
            angles = {"elev": 30, "azim": -60, "roll": 0, **request.angles}
            return dict(zip(("xlim", "ylim", "zlim"), box, strict=True)) | {"angles": angles}
        is_square = plot.equal or not any(request.limits) and spans.max() < 10 * spans.min()
        request = replace(request, aspect=request.aspect or ("equal" if is_square else "auto"))
        size = self.ax.get_position(original=True).size * self.ax.figure.bbox.size
        (xlim, ylim), _ = Flat(request, *box, may_be_equal=True).fitted(size)
        return {"xlim": xlim, "ylim": ylim, "aspect": request.aspect}

    def look(self, view: dict[str, Any]) -> None:
        """Take up a view, such as `home`."""
        self.ax.set(**{name: value for name, value in view.items() if name != "angles"})
        vars(self.ax).update(view.get("angles", {}))

    def rule(self) -> None:
        """Fit the graph paper to the view."""
        if self.is_flat and self.ax.transData.is_affine:
            cross_at_origin(self.ax)
            inches = self.ax.bbox.size / self.ax.figure.dpi
            for axis, side in zip((self.ax.xaxis, self.ax.yaxis), inches, strict=True):
                axis.set_major_locator(MaxNLocator(max(side // _SQUARE, 2), steps=[1, 2, 5, 10]))

    def zoom(self, event: MouseEvent) -> None:
        """Zoom about the pointer, or in space about the box's centre, as far as floats allow."""
        fixed = [event.xdata, event.ydata] if self.is_flat else [None] * 3
        with suppress(ValueError):
            places = zip("xyz", self.window, fixed, strict=False)
            self.ax.set(**{f"{k}lim": _scaled(ends, _ZOOM**-event.step, x) for k, ends, x in places})


def _scaled(ends: Any, factor: float, fixed: float | None = None) -> tuple[float, float]:
    fixed = sum(ends) / 2 if fixed is None else fixed
    return limits("the view", [fixed + (end - fixed) * factor for end in ends])
