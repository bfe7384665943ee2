"""The public functions that give 2D pictures as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._field.drawing import in_the_plane
from .._field.formula import Gradient, Variables
from .._plane.raster.coverage import distance_into, fill_into, filled, stroke_into
from .._plane.raster.plain import PlainEstimate, sampled_values
from .._plane.raster.smoothstep import reach_of
from .._plane.scene import SceneOptions, find_scene
from .._solve.report import CURVE, report
from .._util.arguments import Limits, positive
from .._util.types import Params, Plottable
from .inputs import read_2d, view_of

MAX_REACH = 10_000  # px, of `width` and `reach`; the search reaches as far outside the window


def render(
    f: Plottable,
    xlim: Limits,
    ylim: Limits,
    *,
    size: tuple[int, int] = (800, 600),
    xscale: str = "linear",
    yscale: str = "linear",
    width: float = 2.0,
    refine: bool = True,
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> NDArray[np.float32]:
    """Draw a curve as a stroke of even width, or a region as an antialiased area.

    Args:
        f: Anything that `Field` takes, or a condition.
        xlim, ylim: The window in data units, from the outer edges of the outer pixels.
        size: (width, height) in pixels.
        xscale, yscale: How the pixels are spaced: "linear" or "log".
        width: The full width of the stroke, in pixels.
        refine: If False, use the plain estimate |f|/|∇f| at each pixel, as fractals need.
        where: A condition, as text or a callable, that limits what is drawn.
        params, variables, gradient: As for `Field`.

    Returns:
        Coverage from 0 to 1, shaped (rows, columns), with row 0 at the top.
    """
    view = view_of(xlim, ylim, size, xscale, yscale)
    width = positive("width", width, most=MAX_REACH)
    formula = read_2d(f, params, variables, gradient, where, has_window=True)
    if not refine:
        return PlainEstimate(formula, view).coverage(view.size, width)

    scene = find_scene(formula, view, SceneOptions(reach_of(width), is_fill=True))
    report(scene.diagnosed(), CURVE)
    image = filled(scene)
    stroke_into(image, scene.segments, width)
    return image


def distance(
    f: Plottable,
    xlim: Limits,
    ylim: Limits,
    *,
    size: tuple[int, int] = (800, 600),
    xscale: str = "linear",
    yscale: str = "linear",
    reach: float = 32.0,
    refine: bool = True,
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> NDArray[np.float32]:
    """Measure each pixel's distance to a curve. For a region it is 0 inside.

    Args:
        f, xlim, ylim, size, xscale, yscale, where, params, variables, gradient: As for `render`.
        reach: How far to measure, in pixels.
        refine: If False, give the plain estimate |f|/|∇f|, with no limit of reach.

    Returns:
        Distances in pixels, and inf beyond `reach`, shaped (rows, columns).
    """
    view = view_of(xlim, ylim, size, xscale, yscale)
    formula = read_2d(f, params, variables, gradient, where, has_window=True)
    if not refine:
        return PlainEstimate(formula, view).distance(view.size)
    reach = positive("reach", reach, most=MAX_REACH)
    scene = find_scene(formula, view, SceneOptions(reach))
    report(scene.diagnosed(), CURVE)
    image = np.full(view.size[::-1], np.inf, np.float32)
    distance_into(image, scene.outline, reach)
    fill_into(image, scene.solids, 0)
    if scene.area:
        image[scene.area.inside] = 0
    return image


def sample(
    f: Plottable,
    xlim: Limits,
    ylim: Limits,
    *,
    size: tuple[int, int] = (800, 600),
    xscale: str = "linear",
    yscale: str = "linear",
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
) -> NDArray[Any]:
    """Evaluate f at the centre of each pixel.

    Args:
        f, xlim, ylim, size, xscale, yscale, params, variables, gradient: As for `render`.

    Returns:
        The field's value, and NaN where it is undefined, shaped (rows, columns). It is complex
        if f is.
    """
    view = view_of(xlim, ylim, size, xscale, yscale)
    formula = read_2d(f, params, variables, gradient, purpose="field")
    _ = formula.parts  # as it is before a black box shows itself to be a condition
    tried = formula.within(view.window)
    formula = formula if any(store.box.gives_truth for store in tried.stores) else tried
    real, *imaginary = (sampled_values(node, view) for node in in_the_plane(formula, formula.parts))
    return real + 1j * imaginary[0] if imaginary else real
