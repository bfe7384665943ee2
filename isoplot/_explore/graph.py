"""The explorer's picture: graph paper, or a box in space, with the artists on it."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.backend_bases import MouseEvent
from matplotlib.figure import Figure

from .._api.plots.flat import Curves, Flat
from .._api.plots.solid import Surfaces
from .._graph.intervals.core import Interval
from .._graph.relations import relation_of
from .._program.arithmetic import Bounds
from .._program.program import program
from .._util.arguments import LARGEST, limits
from .._util.arrays import quietly
from .paper import add_artists, add_legend, cross_at_origin

_PLACE = 0.42, 0.06, 0.56, 0.88  # in the figure, to the right of the panel
_ZOOM = 1.2  # for one step of the wheel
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
            self.ax.locator_params(nbins=13, steps=[1, 2, 5, 10])
        else:
            self.ax.set(xlabel="x", ylabel="y", zlabel="z")
            self.ax.locator_params(nbins=6)

    @property
    def window(self) -> list[tuple[float, float]]:
        return [getattr(self.ax, f"get_{name}lim")() for name in "xyz"[: 3 - self.is_flat]]

    def show(self, plot: Curves | Surfaces, has_sliders: bool) -> None:
        """Replace the artists, and make the plot's view the home. An error changes nothing."""
        home, request = self._view_of(plot, has_sliders), plot.request
        self.look({} if self.artists else home)
        old, self.artists, self.home = self.artists, add_artists(plot, self.ax), home
        for artist in old:
            artist.remove()
        entries = request.legend() or [
            (each.label, request.colors()[0]) for each in request.formulas
        ]
        add_legend(self.ax, self.artists, entries[:_MOST_LABELS], "upper right")
        self.ax.get_legend().set_visible(bool(entries))

    def _view_of(self, plot: Curves | Surfaces, has_sliders: bool) -> dict[str, Any]:
        """The properties of the Axes that show a plot, with room for sliders to make it grow."""
        request, spans = plot.request, np.ptp(plot.box, axis=1)
        room = np.clip(10 / spans, (1, 1.5), 4) if self.is_flat else np.full(3, 1.5)
        room = room if has_sliders else np.ones(3)
        box = [request.limits[k] or _scaled(ends, room[k]) for k, ends in enumerate(plot.box)]
        if isinstance(plot, Surfaces):
            angles = {"elev": 30, "azim": -60, "roll": 0, **request.angles}
            return dict(zip(("xlim", "ylim", "zlim"), box, strict=True)) | {"angles": angles}
        width, height = np.ptp(box, axis=1)
        is_square = plot.equal or 0.5 < width / height < (2 if all(request.limits[:2]) else 10)
        request = replace(request, aspect=request.aspect or ("equal" if is_square else "auto"))
        size = self.ax.get_position(original=True).size * self.ax.figure.bbox.size
        (xlim, ylim), _ = Flat(request, *box, may_be_equal=True).fitted(size)
        return {"xlim": xlim, "ylim": ylim, "aspect": request.aspect}

    def look(self, view: dict[str, Any]) -> None:
        """Take up a view, such as `home`."""
        self.ax.set(**{name: value for name, value in view.items() if name != "angles"})
        vars(self.ax).update(view.get("angles", {}))

    def prepare(self, is_moving: bool) -> None:
        """Get ready for a draw, which may be rough while things move."""
        for artist in self.artists:
            artist._is_moving = is_moving
        if not self.is_flat:  # ticks and their labels take longer than a rough surface does
            is_rough = is_moving or self.ax.button_pressed
            for axis in (self.ax.xaxis, self.ax.yaxis, self.ax.zaxis):
                axis.draw = (lambda renderer: None) if is_rough else partial(type(axis).draw, axis)
        elif self.ax.transData.is_affine:
            cross_at_origin(self.ax)

    def zoom(self, event: MouseEvent) -> None:
        """Zoom about the pointer, or in space about the box's centre, as far as floats allow."""
        fixed = [event.xdata, event.ydata] if self.is_flat else [None] * 3
        places, factor = zip("xyz", self.window, fixed, strict=False), _ZOOM**-event.step
        with suppress(ValueError), quietly():
            self.ax.set(**{f"{k}lim": _scaled(ends, factor, x) for k, ends, x in places})


@quietly()
def is_undefined(artist: Any) -> bool:
    """Whether bounds prove that f has no value anywhere; or a black box has none in view."""
    formula, whole_line = artist._formula, Interval(np.array([-LARGEST]), np.array([LARGEST]))
    if formula.stores:
        return hasattr(artist, "_scene") and artist._scene(artist._screen()).diagnosed().undefined
    nodes = formula.path or relation_of(formula.root).values
    bounds = program(*nodes).run(Bounds(), dict.fromkeys(range(3), whole_line))
    return bool(bounds) and (any if formula.path else all)(np.all(each.empty) for each in bounds)


def _scaled(ends: Any, factor: float, fixed: float | None = None) -> tuple[float, float]:
    fixed = sum(ends) / 2 if fixed is None else fixed
    return limits("the view", [fixed + (end - fixed) * factor for end in ends])
