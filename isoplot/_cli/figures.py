"""A plot drawn on a matplotlib figure, for a file or a window."""

from collections.abc import Callable
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch

from .._arguments import picture_size, positive
from .._mpl.plotting import plot as plot_curve
from .._mpl.surface import Surface, plot3d
from .._plots.choice import Plot
from .._plots.flat import Curves, Flat, HeightMap
from .._plots.request import uses_t
from .._plots.solid import Surfaces
from .._read.text import printable
from .._space.camera import Camera

Clock = Callable[[float], None]  # sets the figure to some seconds into the animation

_AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
_PADDING = 0.12  # inches
_LONGEST_MAP = 2048  # px a side at which a height map is sampled


class Look(NamedTuple):
    size: tuple[int, int]
    dpi: float
    title: str
    bare: bool

    @classmethod
    def checked(cls, size: Any, dpi: float, title: str, bare: bool) -> "Look":
        if not 10 <= positive("--dpi", dpi) <= 10_000:
            raise ValueError(f"--dpi must be from 10 to 10,000, but got {dpi:g}")
        return cls(picture_size(size or (800, 600), "--size"), dpi, printable(title), bare)

    def figure_options(self) -> dict[str, Any]:
        inches = [side / self.dpi for side in self.size]
        layout = ConstrainedLayoutEngine(w_pad=_PADDING, h_pad=_PADDING, compress=True)
        return {"figsize": inches, "dpi": self.dpi, "layout": layout}


def draw(plot: Plot, figure: Figure, look: Look) -> Clock:
    is_framed = not look.bare and not isinstance(plot, Surfaces)
    ax = figure.add_subplot() if is_framed else figure.add_axes((0, 0, 1, 1))
    if not is_framed:
        figure.set_layout_engine("none")
        ax.set_axis_off()
    if look.title and is_framed:
        ax.set_title(look.title, **_AS_TYPED)
    elif look.title:
        figure.suptitle(look.title, **_AS_TYPED)
    if isinstance(plot, Surfaces):
        return _surfaces(plot, ax, look)
    return _curves(plot, ax, look) if isinstance(plot, Curves) else _height_map(plot, ax, look)


def _curves(plot: Curves, ax: Axes, look: Look) -> Clock:
    request, box = plot.request, _window(plot, look)
    artists = [
        plot_curve(model, *box, ax=ax, color=color, linewidth=request.width)
        for model, color in zip(request.models, request.colors(), strict=True)
    ]
    ax.set_aspect("equal" if plot.equal else "auto")
    ax.set(xlabel="x", ylabel="y")
    ax.grid(alpha=0.25)
    ax.set_axisbelow(True)
    _add_legend(plot, ax, look, artists)

    def set_time(seconds: float) -> None:
        for artist, model in zip(artists, request.at(seconds), strict=True):
            if uses_t(model):
                artist.set_params(t=model.params["t"])

    return set_time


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
    ax.set(xlabel="x", ylabel="y")
    if not look.bare:
        ax.figure.colorbar(image)
    return lambda seconds: image.set_data(plot.heights(box, size, seconds))


def _surfaces(plot: Surfaces, ax: Axes, look: Look) -> Clock:
    def surface_at(seconds: float, camera: Camera) -> Surface:
        color = plot.color(seconds)
        return plot3d(plot.model(seconds), *plot.box, ax=ax, camera=camera, color=color)

    surface = surface_at(0.0, plot.camera(look.size, 0.0))

    def set_time(seconds: float) -> None:
        nonlocal surface
        camera = plot.camera(look.size, seconds) if plot.request.spin else surface.get_camera()
        surface.remove()
        surface = surface_at(seconds, camera)

    _add_legend(plot, ax, look, [Patch(color=color) for _, color in plot.request.legend()])
    return set_time


def _window(plot: Flat, look: Look) -> Any:
    """A bare picture has no margins to give up to the aspect, so its window widens if it may."""
    return plot.fitted(look.size)[0] if look.bare else plot.box


def _add_legend(plot: Plot, ax: Axes, look: Look, handles: list[Any]) -> None:
    labels = [label for label, _ in plot.request.legend()]
    if labels and not look.bare:
        place: Any = "upper right" if plot.request.moves or isinstance(plot, Surfaces) else "best"
        for text in ax.legend(handles, labels, loc=place).get_texts():
            text.set(**_AS_TYPED)
