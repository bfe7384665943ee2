"""What matplotlib's `contour` does: f on a grid of one sample a pixel, then marching squares."""

from collections.abc import Callable

import numpy as np
from contourpy import contour_generator
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

Limits = tuple[float, float]


def contour_lines(
    f: Callable, xlim: Limits, ylim: Limits, size: tuple[int, int], margin: int = 0
) -> list[np.ndarray]:
    """The zero level in pixels, from the top left, reaching `margin` px outside the window."""
    u, v = (np.arange(-margin, side + margin) + 0.5 for side in size)
    x, y = xlim[0] + u * np.diff(xlim) / size[0], ylim[1] - v * np.diff(ylim) / size[1]
    with np.errstate(all="ignore"):
        return contour_generator(u, v, np.ma.masked_invalid(f(*np.meshgrid(x, y)), False)).lines(0)


def contour_picture(f: Callable, xlim: Limits, ylim: Limits, size: tuple[int, int]) -> RendererAgg:
    canvas = RendererAgg(*size, dpi=72)
    pen = canvas.new_gc()
    pen.set_linewidth(3)
    lines = map(Path, contour_lines(f, xlim, ylim, size))
    canvas.draw_path(pen, Path.make_compound_path(*lines), IdentityTransform())
    return canvas
