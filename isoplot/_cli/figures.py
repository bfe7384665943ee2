"""A plot drawn on a matplotlib figure, and sent to a file or a window."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image
from tqdm import tqdm

from .._api.plots.choice import Plot
from .._api.plots.flat import Curves, Flat, HeightMap
from .._api.plots.request import PERIOD, uses_t
from .._api.plots.solid import Surfaces
from .._explore.paper import AS_TYPED, add_artists, add_legend, cross_at_origin
from .._util.arguments import Limits
from .files import replacing

MAX_GIF_FRAMES = 1000  # far more than one period can show at the shortest delay
MAX_GIF_PIXELS = 2**30  # in all frames together, which Pillow holds until it writes them

_FORMATS = ("png", "svg", "pdf", "gif")
_GIF_FRAMES = 63  # a tenth of a second each
_SHORTEST_GIF_FRAME = 2  # hundredths of a second; browsers slow down anything shorter
_PADDING = 0.12  # inches around the Axes
_LONGEST_MAP = 2048  # px a side at which a height map is sampled, which bounds its memory

Clock = Callable[[float], None]  # sets the figure to some seconds into the animation


class Look(NamedTuple):
    """The options that shape a figure, whatever is plotted on it."""

    size: tuple[int, int]
    dpi: float
    title: str
    bare: bool
    has_box: bool

    def figure_options(self) -> dict[str, Any]:
        inches = [side / self.dpi for side in self.size]
        layout = ConstrainedLayoutEngine(w_pad=_PADDING, h_pad=_PADDING, compress=True)
        return {"figsize": inches, "dpi": self.dpi, "layout": layout}


def save(plot: Plot, look: Look, name: str, frames: int | None) -> None:
    kind = Path(name).suffix.lower().removeprefix(".")
    if kind not in _FORMATS:
        raise ValueError(
            "-o must end in .png, .svg, .pdf or .gif, or for a mesh in .stl, .obj, .ply, .glb or "
            f".html, but got {name!r}"
        )
    if plot.request.moves and kind != "gif":
        raise ValueError(f"an animation is saved as a .gif, but -o is {name!r}")
    count = (frames or _GIF_FRAMES) if plot.request.moves else 1
    if count > MAX_GIF_FRAMES or count * look.size[0] * look.size[1] > MAX_GIF_PIXELS:
        raise ValueError(
            f"a GIF is limited to {MAX_GIF_FRAMES:,} frames and {MAX_GIF_PIXELS:,} px in all; "
            "ask for fewer --frames or a smaller --size"
        )
    with replacing(name) as draft:
        figure = Figure(**look.figure_options())
        clock = _draw(plot, figure, look)
        if kind == "gif":
            _write_gif(draft, FigureCanvasAgg(figure), clock, count)
        else:
            figure.savefig(draft, format=kind, dpi=look.dpi)


def open_window(plot: Plot, look: Look, frames: int | None, typed: Any) -> None:
    """Show a plot: in the explorer if its texts, parameters and choices are given as `typed`."""
    from matplotlib import pyplot
    from matplotlib.animation import FuncAnimation

    from .._explore.explorer import Explorer
    from .._explore.sheet import Sheet

    if pyplot.get_backend().lower() == "agg":
        raise OSError("--show needs a display and Tk or Qt; use -o to write a file instead")
    if typed:
        explorer = Explorer(Sheet(*typed), plot.request, look.figure_options() | {"num": "isoplot"})
        explorer.ax.set_title(look.title, **AS_TYPED)
    else:
        figure = pyplot.figure("isoplot", **look.figure_options())
        clock, start = _draw(plot, figure, look), time.monotonic()

    def advance(_: int) -> tuple[()]:
        clock(time.monotonic() - start)
        return ()

    if plot.request.moves:  # an animation lasts only as long as something refers to it
        options: dict[str, Any] = {"interval": 15, "repeat": False, "cache_frame_data": False}
        _playing = FuncAnimation(figure, advance, frames, **options)
    pyplot.show()


def _write_gif(path: Path, canvas: FigureCanvasAgg, clock: Clock, count: int) -> None:
    """Write `count` frames over one period, so that the picture loops."""

    def images() -> Iterator[Image.Image]:
        for index in tqdm(range(count), "drawing", unit="frame", leave=False, disable=None):
            clock(index * PERIOD / count)
            canvas.draw()
            canvas.figure.set_layout_engine("none")  # or the Axes would shift between frames
            yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    milliseconds = 10 * max(round(100 * PERIOD / count), _SHORTEST_GIF_FRAME)
    rest = images()
    next(rest).save(path, "gif", save_all=True, append_images=rest, duration=milliseconds, loop=0)


def _draw(plot: Plot, figure: Figure, look: Look) -> Clock:
    if look.has_box and (look.bare or not isinstance(plot, Surfaces)):
        raise ValueError("--axes puts a surface in a box; give an equation with a z, and no --bare")
    is_framed = look.has_box or not look.bare and not isinstance(plot, Surfaces)
    if is_framed:
        ax = figure.add_subplot(projection="3d" if look.has_box else None)
    else:
        ax = figure.add_axes((0, 0, 1, 1))
        figure.set_layout_engine("none")
        ax.set_axis_off()
    if look.title and is_framed:
        ax.set_title(look.title, **AS_TYPED)
    elif look.title:
        figure.suptitle(look.title, **AS_TYPED)
    if isinstance(plot, Surfaces):
        return _surfaces(plot, ax, look)
    return _curves(plot, ax, look) if isinstance(plot, Curves) else _height_map(plot, ax, look)


def _curves(plot: Curves, ax: Axes, look: Look) -> Clock:
    xlim, ylim = _window(plot, look)
    ax.set(xlim=xlim, ylim=ylim)
    artists = add_artists(plot, ax)
    ax.set_aspect("equal" if plot.equal else "auto")
    ax.grid(alpha=0.25)
    ax.set_axisbelow(True)
    _rule(ax, plot, look)
    _add_legend(plot, ax, look, artists)
    return partial(_set_time, plot, artists)


def _set_time(plot: Plot, artists: list[Any], seconds: float) -> None:
    for artist, formula in zip(artists, plot.request.at(seconds), strict=True):
        if uses_t(formula):
            artist.set_params(t=formula.params["t"])


def _rule(ax: Axes, plot: Flat, look: Look) -> None:
    """Name the axes, and add what --grid and --origin ask for, even to a bare picture."""
    request = plot.request
    if look.bare and (request.grid or request.origin):
        ax.set_axis_on()
        ax.grid(False)
        ax.spines[:].set_visible(False)
        ax.tick_params(which="both", length=0, labelbottom=False, labelleft=False)
    elif not request.origin:
        ax.set(xlabel="x", ylabel="y")
    if request.grid:
        ax.minorticks_on()
        ax.grid(which="major", color="0.45", alpha=0.6)
        ax.grid(which="minor", color="0.45", alpha=0.2, linewidth=0.5)
    if request.origin:
        x, y = cross_at_origin(ax)
    if request.origin and not look.bare:
        ax.annotate("x", (1, y), (4, 0), ax.get_yaxis_transform(), "offset points", va="center")
        ax.annotate("y", (x, 1), (0, 4), ax.get_xaxis_transform(), "offset points", ha="center")


def _height_map(plot: HeightMap, ax: Axes, look: Look) -> Clock:
    box = _window(plot, look)
    size = min(look.size[0], _LONGEST_MAP), min(look.size[1], _LONGEST_MAP)
    ends = plot.range(box)
    image = ax.imshow(
        plot.heights(box, size, 0.0),
        cmap=plot.cmap if ends[0] < ends[1] else plot.cmap.reversed(),
        vmin=min(ends),
        vmax=max(ends),
        extent=(*box[0], *box[1]),
        origin="upper",
        aspect="equal" if plot.equal else "auto",
    )
    _rule(ax, plot, look)
    if not look.bare:
        ax.figure.colorbar(image)
    return lambda seconds: image.set_data(plot.heights(box, size, seconds))


def _surfaces(plot: Surfaces, ax: Any, look: Look) -> Clock:
    request = plot.request
    view = request.angles if look.has_box else {"camera": plot.camera(look.size, 0.0)}
    surfaces = add_artists(plot, ax, *plot.box, **view)
    if look.has_box:
        ax.set(xlabel="x", ylabel="y", zlabel="z")
    _add_legend(plot, ax, look, surfaces)
    azim = getattr(ax, "azim", 0)

    def set_time(seconds: float) -> None:
        _set_time(plot, surfaces, seconds)
        if request.spin and look.has_box:
            ax.azim = azim - 360 * seconds / PERIOD
            ax.stale = True
        for surface in surfaces if request.spin and not look.has_box else ():
            surface.set_camera(plot.camera(look.size, seconds))

    return set_time


def _window(plot: Flat, look: Look) -> tuple[Limits, Limits]:
    """The window to show. A bare picture has no margins to give up, so it widens if it may."""
    return plot.fitted(look.size)[0] if look.bare else plot.box


def _add_legend(plot: Plot, ax: Axes, look: Look, artists: list[Any]) -> None:
    if (entries := plot.request.legend()) and not look.bare:
        is_fixed = plot.request.moves or isinstance(plot, Surfaces)
        add_legend(ax, artists, entries, "upper right" if is_fixed else "best")
