"""Sending a figure to a file or a window."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from tqdm import tqdm

from .._api.plots.choice import Plot
from .._api.plots.request import PERIOD
from .figures import Clock, Look, draw
from .files import replacing

MAX_GIF_FRAMES = 1000
MAX_GIF_PIXELS = 2**30  # in all frames together, which Pillow holds until it writes them

_FORMATS = ("png", "svg", "pdf", "gif")
_GIF_FRAMES = 63  # a tenth of a second each
_SHORTEST_GIF_FRAME = 2  # hundredths of a second; browsers slow down anything shorter


def save(plot: Plot, look: Look, name: str, frames: int | None) -> None:
    kind = Path(name).suffix.lower().removeprefix(".")
    if kind not in _FORMATS:
        raise ValueError(
            "-o must end in .png, .svg, .pdf or .gif, or for a mesh in .stl, .obj, .ply or .glb, "
            f"but got {name!r}"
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
        clock = draw(plot, figure, look)
        if kind == "gif":
            _write_gif(draft, FigureCanvasAgg(figure), clock, count)
        else:
            figure.savefig(draft, format=kind, dpi=look.dpi)


def open_window(plot: Plot, look: Look, frames: int | None) -> None:
    from matplotlib import pyplot
    from matplotlib.animation import FuncAnimation

    if pyplot.get_backend().lower() == "agg":
        raise OSError("--show needs a display and Tk or Qt; use -o to write a file instead")
    figure = pyplot.figure("isoplot", **look.figure_options())
    clock, start = draw(plot, figure, look), time.monotonic()

    def advance(_: int) -> tuple[()]:
        clock(time.monotonic() - start)
        return ()

    playing = []  # an animation lasts only as long as something refers to it
    if plot.request.moves:
        options = {"interval": 15, "repeat": False, "cache_frame_data": False}
        playing.append(FuncAnimation(figure, advance, frames, **options))  # type: ignore[arg-type]
    pyplot.show()


def _write_gif(path: Path, canvas: FigureCanvasAgg, clock: Clock, count: int) -> None:
    """`count` frames over one period, so that the picture loops."""

    def images() -> Iterator[Image.Image]:
        for index in tqdm(range(count), "drawing", unit="frame", leave=False, disable=None):
            clock(index * PERIOD / count)
            canvas.draw()
            canvas.figure.set_layout_engine("none")  # or the Axes would shift between frames
            yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    milliseconds = 10 * max(round(100 * PERIOD / count), _SHORTEST_GIF_FRAME)
    rest = images()
    next(rest).save(path, "gif", save_all=True, append_images=rest, duration=milliseconds, loop=0)
