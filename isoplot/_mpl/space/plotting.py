"""The public function that puts a surface, or a curve in space, on an Axes."""

import sys
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.typing import ColorType
from mpl_toolkits.mplot3d import Axes3D
from numpy.typing import ArrayLike

from ..._field.formula import Gradient, Variables, read
from ..._framing.box import Framings, checked, shared_box
from ..._framing.knots import within_knots
from ..._framing.survey import Given
from ..._space.camera import Camera, checked_camera
from ..._space.surfaces.formulas import at_level, is_height, members_in_space
from ..._space.surfaces.models import shape_of
from ..._util.arguments import Limits, describe, number, optional_limits, positive
from ..._util.types import Params, Plottable
from ..plotting import name_axes, next_line
from ..styles import styles_of_members
from ..window import axes_for
from .axes3d import data_limits, fixed_limits
from .hooks import AxesHooks, surfaces_on
from .levels import levels_of, styles_of
from .surface import Surface, SurfaceOptions

_SHADING = ("mode", "light", "shadows", "occlusion", "outline", "samples")


def plot3d(
    f: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    zlim: Limits | None = None,
    *,
    ax: Axes | None = None,
    camera: Camera | None = None,
    elev: float | None = None,
    azim: float | None = None,
    aspect: str | None = None,
    levels: int | ArrayLike | None = None,
    values: Plottable = None,
    backcolor: ColorType | None = None,
    linewidth: float | None = None,
    lipschitz: float | None = None,
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    **style: Any,
) -> Any:
    """Plot the surface f(x, y, z) = 0, shaded, or a curve in space.

    On 3D Axes it lines up with their ticks and artists. It fills ordinary Axes, and turns their
    frame off. Surfaces, and mplot3d's points, lines and polygons, hide each other by depth.

    Args:
        f, xlim, ylim, zlim, camera, lipschitz, params, variables, gradient: As for `raymarch`.
        ax: The Axes to draw on; by default, the current one.
        elev, azim: The angles of the automatic camera, or of 3D Axes, in degrees.
        aspect: "equal", or "auto", which stretches the box to a cube. By default it is equal,
            unless the fitted box of a graph is ten times as tall as it is wide, or as wide as tall.
        levels: Values of f, or about how many round ones to pick, for a surface each. They are
            coloured by `colors` or `cmap` in `style`, where `alpha` and `label` may be lists.
        values: A function of (x, y, z), or of t for a parametric curve, that gives the colour
            through the `cmap`, `norm`, `vmin` and `vmax` in `style`.
        backcolor: A colour for the side on which f < 0.
        linewidth: The width of a curve, in points.
        where: A condition on (x, y, z); only the part on which it holds is drawn.
        **style: The options of `Frame.shade` except `background`, with `outline` in points; and
            properties of an `Artist`, such as alpha, label and zorder.

    Returns:
        A `Surface`; or with `levels`, or for text that gives several, a list of them.
    """
    named = {"elev": elev, "azim": azim}
    angles = {name: number(name, angle) for name, angle in named.items() if angle is not None}
    if checked_camera(camera) and angles:
        raise ValueError("elev and azim place the automatic camera; give them or camera, not both")
    if aspect not in (None, "equal", "auto"):
        raise ValueError(f"aspect must be 'equal' or 'auto', but got {describe(aspect)}")
    formula = within_knots(read(f, params, variables, gradient, where, purpose="space"))
    formulas = members_in_space(formula)
    formula = formula if formula.is_union else formulas[0]
    given = optional_limits(xlim, ylim, zlim)
    ax = _current_axes() if ax is None else axes_for(ax, is_flat=False)
    if isinstance(ax, Axes3D) and camera:
        raise ValueError(
            "3D Axes have a camera of their own; give elev and azim, or use ordinary Axes"
        )
    width = style.pop("lw", linewidth)
    options = SurfaceOptions(
        angles=angles,
        aspect=aspect,
        backcolor=backcolor,
        linewidth=rcParams["lines.linewidth"] if width is None else positive("linewidth", width),
        lipschitz=None if lipschitz is None else positive("lipschitz", lipschitz),
        shading={name: style.pop(name) for name in _SHADING if name in style},
    )
    are_heights = all(map(is_height, formulas))
    if are_heights and values is None and style.get("cmap") is not None:
        values = "z"
    styles = styles_of_members(formulas, style | {"values": values})
    if levels is not None:
        chosen = levels_of(formula, given, levels)
        formulas, styles = [at_level(formula, x) for x in chosen], styles_of(chosen, styles[0])
    elif "colors" in style:
        raise TypeError("colors is for several surfaces, so it needs levels=; for one, give color")
    framings = [Framings(x, given, not (camera or isinstance(ax, Axes3D))) for x in formulas]
    surfaces = [Surface(x, camera, options, own) for x, own in zip(framings, styles, strict=True)]
    for each in surfaces:
        if width is None and each._formula.points is not None:
            each._options.linewidth = rcParams["lines.markersize"]
    _try_out(surfaces, ax, given)
    _add(surfaces, axes_for(ax, is_flat=False), given, angles)
    if isinstance(ax, Axes3D):
        name_axes([ax.xaxis, ax.yaxis, ax.zaxis], formula)
    return surfaces if levels is not None or formula.is_union else surfaces[0]


def _try_out(surfaces: list[Surface], ax: Axes | None, given: Given) -> None:
    """Frame and try the surfaces, so that errors come from the user's call and not from a draw."""
    framings, limits = [each._framings for each in surfaces], given
    if isinstance(ax, Axes3D):
        fixed = [a or b for a, b in zip(given, fixed_limits(ax), strict=True)]
        earlier = [each._framings for each in surfaces_on(ax)]
        limits = shared_box([*earlier, *framings], fixed, data_limits(ax))[0]
    latest = [[*each.found.values()][-1] if each.found else each.within() for each in framings]
    checked(min(latest, key=lambda framing: framing.extent is not None))
    values = [each._values_within(limits) for each in surfaces if each._values is not None]
    for each in surfaces:
        if values:
            each._fit_colors(np.hstack(values))
        each._try_out(limits)


def _add(surfaces: list[Surface], ax: Any, given: Given, angles: dict[str, float]) -> None:
    for surface in surfaces:
        clip_box, options = surface.get_clip_box(), surface._options
        ax.add_artist(surface)
        surface.set_clip_box(clip_box or surface.get_clip_box())  # the Axes put in their own
        is_plain = options.color is None and surface._values is None
        is_named = surface.get_label() or surface._is_curve
        if is_plain and is_named and not shape_of(surface._formula):
            options.color = next_line(ax).get_color()
        if surface.norm.scaled():
            ax._current_image = surface  # for a bare plt.colorbar()
        surface._update_handle()
        surface._orbit.listen()
    if isinstance(ax, Axes3D):
        ax.set(**{f"{name}lim": ends for name, ends in zip("xyz", given, strict=True) if ends})
        vars(ax).update(angles)  # `view_init` would reset the vertical axis
        (vars(ax).get("_isoplot") or AxesHooks(ax)).autoscale_view()
    else:
        ax.set_axis_off()
        ax.set_navigate(False)


def _current_axes() -> Axes | None:
    """The current Axes, if any. None are made, so that a call that fails leaves no figure."""
    plt = sys.modules.get("matplotlib.pyplot")
    return plt.gca() if plt and plt.get_fignums() and plt.gcf().axes else None
