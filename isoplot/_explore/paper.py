"""What the explorer's picture shares with the command's: a curve's style, and axes through 0."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import ScalarFormatter

from .._api.plots.request import RGB, Request
from .._field.formula import Formula
from .._mpl.plotting import is_region, plot

AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}


def add_curve(formula: Formula, ax: Axes, color: RGB, request: Request) -> Any:
    style: dict[str, Any] = {"color": color, "lw": request.width}
    if not is_region(formula):
        style |= {"ends": request.ends, "markersize": 4 * request.width}
    return plot(formula, ax=ax, **style)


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
