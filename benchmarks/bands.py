"""The speed of many levels, beside matplotlib's on one sample a pixel."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import isoplot

from .curves import HD, window
from .timing import Job, print_header, print_row, race

COUNT = 20

FIELDS = {  # each with its lowest and highest level
    "saddle": (lambda x, y: x * x - y * y, -3, 10),
    "two hills": (
        lambda x, y: np.exp(-((x - 1) ** 2) - y * y) - np.exp(-((x + 1) ** 2) - 2 * y * y),
        -1,
        1,
    ),
    "waves": (lambda x, y: np.sin(3 * x) * np.cos(2 * y) + x / 3, -2, 2),
    "dipole, with poles": (lambda x, y: 1 / np.hypot(x - 1, y) - 1 / np.hypot(x + 1, y), -2, 2),
}


def report() -> None:
    print_header(f"{COUNT} levels, 1920 × 1080, made and drawn", "`contourf`", "`contour`")
    for name, (f, low, high) in FIELDS.items():
        levels = np.linspace(low, high, COUNT)
        kinds = ("contourf", "contour")
        print_row(name, *(race(_peer(kind, f, levels), _ours(kind, f, levels)) for kind in kinds))


def _ours(kind: str, f: Callable, levels: np.ndarray) -> Job:
    def add(ax: Axes, turn: int) -> None:
        getattr(isoplot, kind)(f, *window(turn), levels=levels, extend="both", ax=ax)

    return _drawing(add)


def _peer(kind: str, f: Callable, levels: np.ndarray) -> Job:
    def add(ax: Axes, turn: int) -> None:
        x, y = (np.linspace(*ends, side) for ends, side in zip(window(turn), HD, strict=True))
        getattr(ax, kind)(x, y, f(x, y[:, None]), levels=levels, extend="both")
        ax.set(xlim=x[[0, -1]], ylim=y[[0, -1]])

    return _drawing(add)


def _drawing(add: Callable[[Axes, int], None]) -> Job:
    """On Axes that fill the figure, so that both have exactly its pixels."""
    canvas = FigureCanvasAgg(Figure(figsize=np.divide(HD, 100), dpi=100))
    ax = canvas.figure.add_axes((0, 0, 1, 1))
    ax.set_axis_off()

    def job(turn: int) -> None:
        for old in list(ax.collections):
            old.remove()
        add(ax, turn)
        canvas.draw()

    return job
