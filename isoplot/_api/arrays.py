"""The public functions that give 2D pictures as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._field.drawing import in_the_plane
from .._field.estimates import function_of
from .._field.formula import Formula, Gradient, Variables, read
from .._field.view import View
from .._plane.raster.coverage import distance_into, fill_into, filled, stroke_into
from .._plane.raster.plain import Plain, each_pixel
from .._plane.raster.smoothstep import reach_of
from .._plane.scene import Wanted, find_scene
from .._read.callables import Params
from .._util.arguments import Limits, limits, picture_size, positive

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
    view, width = view_of(xlim, ylim, size), positive("width", width, most=MAX_REACH)
    formula = read_flat(f, params, variables, gradient, where, has_window=True)
    if not refine:
        return Plain(formula, view).coverage(view.size, width)

    scene = find_scene(formula, view, Wanted(reach_of(width), is_fill=True))
    scene.warn_if_misleading()
    image = filled(scene)
    stroke_into(image, scene.segments, width)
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
    view = view_of(xlim, ylim, size)
    formula = read_flat(f, params, variables, gradient, where, has_window=True)
    if not refine:
        return Plain(formula, view).distance(view.size)
    reach = positive("reach", reach, most=MAX_REACH)
    scene = find_scene(formula, view, Wanted(reach))
    scene.warn_if_misleading()
    image = np.full(view.size[::-1], np.inf, np.float32)
    distance_into(image, scene.outline, reach)
    fill_into(image, scene.solids, 0)
    if scene.area:
        image[scene.area.inside] = 0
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
) -> NDArray[Any]:
    """Evaluate f at the centre of each pixel.

    Args:
        f, xlim, ylim, size, params, variables, gradient: As for `render`.

    Returns:
        The field's value, and NaN where it is undefined, shaped (rows, columns). It is complex
        if f is.
    """
    view = view_of(xlim, ylim, size)
    formula = read_flat(f, params, variables, gradient)
    _ = formula.parts  # as it is before a black box shows itself to be a condition
    tried = formula.within(view.window)
    formula = formula if any(store.box.gives_truth for store in tried.stores) else tried
    real, *imaginary = (
        each_pixel(function_of(node, view).values, view.size, np.float64)
        for node in in_the_plane(formula, formula.parts)
    )
    return real + 1j * imaginary[0] if imaginary else real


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
        and an isolated solution has one point. Each runs with f > 0 on its left, or toward larger
        θ or t.
    """
    view = view_of(xlim, ylim, size)
    scene = find_scene(
        read_flat(f, params, variables, gradient, where, has_window=True), view, Wanted(1)
    )
    scene.warn_if_misleading()
    return [np.stack(view.to_data(line.T), axis=1) for line in scene.lines()]


def read_flat(
    f: Any,
    params: Params | None,
    variables: Variables,
    gradient: Gradient,
    where: Any = None,
    has_window: bool = False,
) -> Formula:
    formula = read(f, params, variables, gradient, where, has_window)
    for name, part in (("f", formula), ("where", formula.where)):
        if part and part.dimensions != 2:
            raise TypeError(
                f"{name} has three coordinates, but a plane has two; use plot3d or raymarch "
                "for a surface, or give the third argument a value with params="
            )
    return formula


def view_of(xlim: Limits, ylim: Limits, size: tuple[int, int]) -> View:
    return View.of_picture(limits("xlim", xlim), limits("ylim", ylim), picture_size(size))
