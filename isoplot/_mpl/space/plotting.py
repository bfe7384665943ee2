"""The public function that puts a surface, or a curve in space, on an Axes."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes

from ..._field.formula import Formula, Gradient, Variables, read
from ..._framing.box import Enclosure, frame_surface, suits_a_cube
from ..._space.camera import Camera, checked_camera
from ..._space.surfaces.models import require_three_dimensions, shape_of
from ..._util.arguments import Limits, describe, number, optional_limits, positive
from ..._util.types import Params
from ..plotting import next_line
from ..window import axes_for
from .surface import Surface, SurfaceOptions

_SHADING = ("mode", "light", "shadows", "occlusion", "outline", "samples")
_MOST_OBLONG = 4  # the ratio of a framed box's sides up to which it keeps its true shape


def plot3d(
    f: Any,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    zlim: Limits | None = None,
    *,
    ax: Axes | None = None,
    camera: Camera | None = None,
    elev: float | None = None,
    azim: float | None = None,
    aspect: str | None = None,
    values: Any = None,
    backcolor: Any = None,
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
    angles = {
        name: number(name, a) for name, a in (("elev", elev), ("azim", azim)) if a is not None
    }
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
    kept = _kept_limits(ax, given) if is_3d else given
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
        _set_view(ax, framing, given, kept, angles, aspect)
    else:
        ax.set_axis_off()
        ax.set_navigate(False)
    _finish(surface, ax, formula)
    return surface


def _current_axes() -> Axes | None:
    """Without making one, so that a call that fails leaves no empty figure."""
    plt = sys.modules.get("matplotlib.pyplot")
    return plt.gca() if plt and plt.get_fignums() and plt.gcf().axes else None


def _kept_limits(ax: Any, given: Sequence[Limits | None]) -> list[Limits | None]:
    """3D Axes that have limits, or data other than ours, keep them."""
    ours = [child for child in ax.get_children() if isinstance(child, Surface)]
    has_data = not ours and ax.has_data()
    automatic = ax.get_autoscalex_on(), ax.get_autoscaley_on(), ax.get_autoscalez_on()
    limits = ax.get_xlim(), ax.get_ylim(), ax.get_zlim()
    return [
        a or (b if has_data or not auto else None)
        for a, b, auto in zip(given, limits, automatic, strict=True)
    ]


def _set_view(
    ax: Any, framing: Enclosure, given: Any, kept: Any, angles: dict[str, float], aspect: str | None
) -> None:
    is_first = sum(isinstance(child, Surface) for child in ax.get_children()) == 1
    ax.set(
        **{name: ends for name, ends in zip(("xlim", "ylim", "zlim"), given, strict=True) if ends}
    )
    if not all(kept):
        ax.auto_scale_xyz(*framing.box, had_data=not is_first)
    if angles:
        ax.view_init(**{"elev": ax.elev, "azim": ax.azim, "roll": ax.roll, **angles})
    sides = np.ptp([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()], axis=1)
    own, ours = np.array(ax.get_box_aspect()), getattr(ax, "_isoplot_shape", ())
    is_free = np.allclose(own / own[0], (1, 1, 0.75)) or np.array_equal(own, ours)
    is_compact = sides.max() <= _MOST_OBLONG * sides.min()
    if aspect == "equal" or aspect is None and is_free and is_compact and not any(kept):
        ax.set_box_aspect(sides)
        ax._isoplot_shape = np.array(ax.get_box_aspect())


def _finish(surface: Surface, ax: Axes, formula: Formula) -> None:
    options = surface._options
    is_plain = options.color is None and surface._values is None and not shape_of(formula)
    if is_plain and (surface.get_label() or surface._is_curve):
        options.color = next_line(ax).get_color()
    if surface._values is not None:
        ax._current_image = surface  # type: ignore[attr-defined]  # for a bare plt.colorbar()
    surface._update_handle()
    surface._orbit.listen()
