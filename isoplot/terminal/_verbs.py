"""The public functions."""

from functools import partial
from typing import TextIO

from .._api.plots.choice import plot_of
from .._api.plots.request import Request, formulas_of, uses_t
from .._field.formula import Gradient, Variables
from .._space.camera import Camera
from .._util.arguments import Limits, optional_limits
from .._util.types import Params, Plottable
from ._layout import lines_of
from ._screen import Terminal


def show(
    f: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    zlim: Limits | None = None,
    *,
    heightmap: bool = False,
    size: tuple[int, int] | None = None,
    aspect: str | None = None,
    width: float = 1.5,
    color: object = None,
    cmap: object = "viridis",
    camera: Camera | None = None,
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    file: TextIO | None = None,
) -> None:
    """Print a curve, a region, a shaded surface or a height map, with its limits below.

    Args:
        f: Anything that `isoplot.Field` takes, or a list of such, which gets a legend. Three
            coordinates make a surface.
        xlim, ylim, zlim: The window or box in data units; those left out are chosen. For a
            height map, `zlim` gives the values at the ends of the colour map.
        heightmap: Show the values of f(x, y), instead of its zeros.
        size: The room to use, as (columns, rows) of characters. By default, the terminal's.
        aspect: "equal" or "auto". By default it is equal for an implicit curve or a height map
            whose spans are comparable.
        width: The full width of a stroke, in pixels. A character is 1 pixel wide and 2 high.
        color: A matplotlib colour, or a list with one for each curve. A single surface also
            takes a function of (x, y, z), as in `Frame.shade`.
        cmap: A matplotlib colour map or its name, for a height map.
        camera: The point of view on a surface. By default, one that shows all of it.
        where: A condition that limits a curve or region.
        params, variables, gradient: As for `isoplot.Field`.
        file: An open text file to write to. By default, `sys.stdout`.
    """
    screen, limits = Terminal(file, size), optional_limits(xlim, ylim, zlim)
    formulas = formulas_of(f, params, variables, gradient, where)
    request = Request(formulas, limits, heightmap, aspect, width, color, cmap, camera)
    screen.show(partial(lines_of, plot_of(request)))


def animate(
    f: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    zlim: Limits | None = None,
    *,
    spin: bool = False,
    frames: int | None = None,
    fps: float = 60,
    heightmap: bool = False,
    size: tuple[int, int] | None = None,
    aspect: str | None = None,
    width: float = 1.5,
    color: object = None,
    cmap: object = "viridis",
    camera: Camera | None = None,
    where: Plottable = None,
    params: Params | None = None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    file: TextIO | None = None,
) -> None:
    """Play a function of a parameter t, or spin a surface, until Ctrl-C, which just returns.

    t counts seconds, from `params["t"]` or 0. Where the output is no terminal, the frames are
    printed one after another, 1 / `fps` apart in t; without `frames`, only the first is.

    Args:
        f: As for `show`. A callable takes t as an argument of that name.
        spin: Turn a surface, once in 2π seconds. f then needs no t.
        frames: The number of frames after which to stop, leaving the last in view.
        fps: The most frames to draw in a second.
        xlim, ylim, zlim, heightmap, size, aspect, width, color, cmap, camera, where, params,
            variables, gradient, file: As for `show`.
    """
    screen, limits = Terminal(file, size), optional_limits(xlim, ylim, zlim)
    formulas = formulas_of(f, params, variables, gradient, where, runs_t=True)
    runs_t = any(map(uses_t, formulas))
    if not (runs_t or spin):
        raise ValueError("f has no parameter t, so nothing would move; add one, or pass spin=True")
    style = heightmap, aspect, width, color, cmap, camera
    request = Request(formulas, limits, *style, runs_t=runs_t, spin=spin)
    screen.play(partial(lines_of, plot_of(request)), frames, fps)
