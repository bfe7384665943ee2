"""The public function that puts a surface, or a curve in space, on an Axes."""

import sys
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.typing import ColorType

from ..._field.formula import Gradient, Variables, read
from ..._framing.box import frame_surface, suits_a_cube
from ..._space.camera import Camera, checked_camera
from ..._space.surfaces.models import require_three_dimensions, shape_of
from ..._util.arguments import Limits, describe, number, optional_limits, positive
from ..._util.types import Params, Plottable
from ..plotting import next_line
from ..window import axes_for
from .axes3d import kept_limits, set_view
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
    values: Plottable = None,
    backcolor: ColorType | None = None,
    linewidth: float | None = None,
    lipschitz: float | None = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    **style: Any,
) -> Surface:
    """Plot the surface f(x, y, z) = 0, shaded, or a curve in space.

    On 3D Axes it lines up with their ticks and artists. It fills ordinary Axes, and turns their
    frame off. Surfaces on one Axes hide each other by depth.

    Args:
        f, xlim, ylim, zlim, camera, lipschitz, params, variables, gradient: As for `raymarch`.
        ax: The Axes to draw on; by default, the current one.
        elev, azim: The angles of the automatic camera, or of 3D Axes, in degrees.
        aspect: "equal", or "auto", which stretches the box to a cube. By default it is equal,
            unless only `zlim` is left out and the box comes out over ten times as tall as wide.
        values: A function of (x, y, z), or of t for a parametric curve, that gives the colour
            through the `cmap`, `norm`, `vmin` and `vmax` in `style`.
        backcolor: A colour for the side on which f < 0.
        linewidth: The width of a curve, in points.
        **style: The options of `Frame.shade`, but with `outline` in points; and properties of
            an `Artist`, such as alpha, label and zorder.
    """
    named = {"elev": elev, "azim": azim}
    angles = {name: number(name, angle) for name, angle in named.items() if angle is not None}
    if checked_camera(camera) and angles:
        raise ValueError("elev and azim place the automatic camera; give them or camera, not both")
    if aspect not in (None, "equal", "auto"):
        raise ValueError(f"aspect must be 'equal' or 'auto', but got {describe(aspect)}")
    formula, given = read(f, params, variables, gradient), optional_limits(xlim, ylim, zlim)
    require_three_dimensions(formula)
    ax = _current_axes() if ax is None else axes_for(ax, is_flat=False)
    is_3d = ax is not None and ax.name == "3d"
    if is_3d and camera:
        raise ValueError(
            "3D Axes have a camera of their own; give elev and azim, or use ordinary Axes"
        )
    kept = kept_limits(ax, given) if is_3d else given
    framing = frame_surface(formula, *kept, for_camera=not (camera or is_3d))
    width = style.pop("lw", linewidth)
    options = SurfaceOptions(
        angles=angles,
        is_cube=suits_a_cube(aspect, given, framing.box),
        color=style.pop("color", None),
        backcolor=backcolor,
        linewidth=rcParams["lines.linewidth"] if width is None else positive("linewidth", width),
        lipschitz=None if lipschitz is None else positive("lipschitz", lipschitz),
        shading={name: style.pop(name) for name in _SHADING if name in style},
    )
    surface = Surface(formula, framing, camera, options)
    surface._take_colors(values, style)
    surface.set(**style)
    surface._try_out()
    ax = axes_for(ax, is_flat=False)
    ax.add_artist(surface)
    if is_3d:
        set_view(ax, framing.box, given, kept, angles, aspect)
    else:
        ax.set_axis_off()
        ax.set_navigate(False)
    is_plain = options.color is None and values is None and not shape_of(formula)
    if is_plain and (surface.get_label() or surface._is_curve):
        options.color = next_line(ax).get_color()
    if values is not None:
        ax._current_image = surface  # type: ignore[attr-defined]  # for a bare plt.colorbar()
    surface._update_handle()
    surface._orbit.listen()
    return surface


def _current_axes() -> Axes | None:
    """The current Axes, if any. None are made, so that a call that fails leaves no figure."""
    plt = sys.modules.get("matplotlib.pyplot")
    return plt.gca() if plt and plt.get_fignums() and plt.gcf().axes else None
