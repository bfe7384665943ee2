"""The public functions that give 2D pictures as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arguments import Limits, limits, picture_size, positive
from .._field.model import Gradient, Variables
from .._read.callables import Params
from .estimate import each_pixel, plain_coverage, plain_distance
from .paths import link
from .pieces import cropped
from .raster import distance_into, fill_into, filled, stroke_into
from .scene import find_scene
from .stroke import reach_of
from .subject import subject_of
from .view import View

MAX_REACH = 10_000  # px, of `width` and `reach`


def render(
    f: Any,
    xlim: Limits,
    ylim: Limits,
    *,
    size: tuple[int, int] = (800, 600),
    width: float = 2.0,
    refine: bool = True,
    where: Any = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> NDArray[np.float32]:
    """Draw a curve as a stroke of even width, or a region as an antialiased area.

    Args:
        f: Anything that `Field` takes, or a condition.
        xlim, ylim: The window in data units, from the outer edges of the outer pixels.
        size: (width, height) in pixels.
        width: The full width of the stroke, in pixels.
        refine: If False, use the plain estimate |f|/|∇f| at each pixel, as fractals need.
        where: A condition, as text or a callable, that limits what is drawn.
        params, variables, gradient: As for `Field`.

    Returns:
        Coverage from 0 to 1, shaped (rows, columns), with row 0 at the top.
    """
    view, width = _view(xlim, ylim, size), positive("width", width, most=MAX_REACH)
    subject = subject_of(f, where, params, variables, gradient)
    if not refine:
        return plain_coverage(subject, view, width)
    scene = find_scene(subject, view, reach_of(width))
    scene.warn_if_misleading()
    image = filled(scene)
    stroke_into(image, scene.curve.segments, width)
    return image


def distance(
    f: Any,
    xlim: Limits,
    ylim: Limits,
    *,
    size: tuple[int, int] = (800, 600),
    reach: float = 32.0,
    refine: bool = True,
    where: Any = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> NDArray[np.float32]:
    """Measure each pixel's distance to a curve. For a region it is 0 inside.

    Args:
        f, xlim, ylim, size, where, params, variables, gradient: As for `render`.
        reach: How far to measure, in pixels.
        refine: If False, give the plain estimate |f|/|∇f|, with no limit of reach.

    Returns:
        Distances in pixels, and inf beyond `reach`, shaped (rows, columns).
    """
    view = _view(xlim, ylim, size)
    subject = subject_of(f, where, params, variables, gradient)
    if not refine:
        return plain_distance(subject, view)
    reach = positive("reach", reach, most=MAX_REACH)
    scene = find_scene(subject, view, reach)
    scene.warn_if_misleading()
    image = np.full(view.size[::-1], np.inf, np.float32)
    distance_into(image, scene.outline, reach)
    fill_into(image, scene.solids, 0)
    return image


def sample(
    f: Any,
    xlim: Limits,
    ylim: Limits,
    *,
    size: tuple[int, int] = (800, 600),
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> NDArray[np.float64]:
    """Evaluate f at the centre of each pixel.

    Args:
        f, xlim, ylim, size, params, variables, gradient: As for `render`.

    Returns:
        The field's value, and NaN where it is undefined, shaped (rows, columns).
    """
    view = _view(xlim, ylim, size)
    function = subject_of(f, None, params, variables, gradient).model.function
    return each_pixel(lambda u, v: function.values(view.data(u, v)), view.size, np.float64)


def polylines(
    f: Any,
    xlim: Limits,
    ylim: Limits,
    *,
    size: tuple[int, int] = (800, 600),
    where: Any = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> list[NDArray[np.float64]]:
    """Find a curve, or the outline of an area, as ordered points.

    Args:
        f, xlim, ylim, where, params, variables, gradient: As for `render`.
        size: (width, height) of the picture, in pixels, at which the lines are to look exact.

    Returns:
        Arrays of shape (n, 2) in data units, cut at the window. A loop repeats its first point,
        and an isolated solution has one point.
    """
    view = _view(xlim, ylim, size)
    scene = find_scene(subject_of(f, where, params, variables, gradient), view, margin=1)
    scene.warn_if_misleading()
    return [
        np.stack(view.data(*line.T), axis=1) for line in link(cropped(scene.outline, view.size))
    ]


def _view(xlim: Limits, ylim: Limits, size: tuple[int, int]) -> View:
    return View.linear(limits("xlim", xlim), limits("ylim", ylim), picture_size(size))
