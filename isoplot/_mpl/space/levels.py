"""The levels of `plot3d`, and the style of each."""

from numbers import Integral
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.ticker import MaxNLocator

from ..._field.formula import Formula
from ..._field.function import Function
from ..._framing.box import frame_surface
from ..._framing.survey import Given
from ..._util.arguments import integer, number
from ..._util.arrays import quietly, spread
from ..painting import Keywords
from ..styles import listed, shared_out

MAX_LEVELS = 50  # each is searched by itself, and no more could be told apart

_ALPHA = 0.3  # of nested surfaces, through which the inner ones then show


@quietly()
def levels_of(formula: Formula, given: Given, levels: Any) -> list[float]:
    """The levels that were given, or about so many round ones among f's values in its box."""
    if formula.role == "height":
        raise TypeError("levels need an f of (x, y, z); draw those of a height with contour")
    formula.real_value("levels")
    if not isinstance(levels, Integral):
        integer("the number of levels", len(listed(levels)), most=MAX_LEVELS)
        return [number("levels", level) for level in listed(levels)]
    locator = MaxNLocator(integer("levels", levels, most=MAX_LEVELS) + 1)
    box = np.array(frame_surface(formula, *given, for_camera=False).box)
    points = box[:, :1] + spread(4000, 3) * np.diff(box)
    values = Function(formula.within(box.tolist()).real_value("levels"), None).values(points)
    if len(values := np.unique(values[np.isfinite(values)])) < 2:
        raise ValueError("f is constant or undefined in the box, so it has no levels to choose")
    low, high = np.quantile(values, [0.002, 0.998])  # a pole would take all the levels
    return [x for x in locator.tick_values(low, high) if low < x < high] or [(low + high) / 2]


def styles_of(levels: list[float], style: Keywords) -> list[Keywords]:
    """For each level, a style with one colour, one alpha and one label."""
    colors, label = style.pop("colors", style.get("color")), style.get("label")
    if colors is None and style["values"] is None:
        mapping = ScalarMappable(style.pop("norm", None), style.pop("cmap", None))
        mapping.set_clim(style.pop("vmin", None), style.pop("vmax", None))
        colors, style["mapping"] = list(map(tuple, mapping.to_rgba(np.array(levels)))), mapping
    elif style["values"] is None and style.get("cmap") is not None:
        raise TypeError("give the levels either colors or cmap, not both")
    if label is None or isinstance(label, str):
        label = [f"{label} = {level:g}" if label else f"{level:g}" for level in levels]
    alpha = style.get("alpha", _ALPHA if levels[1:] else None)
    style = style | {"label": label, "alpha": alpha, "color": colors}
    return shared_out(style, len(levels), "levels")
