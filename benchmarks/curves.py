"""The speed of 2D pictures: as arrays, in a figure, and in a whole script."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import isoplot
from tests.catalogue import cardioid, fan
from tests.exact import as_black_box

from .peer import Limits, contour_picture
from .timing import Job, print_header, print_row, race

HD, UHD = (1920, 1080), (3840, 2160)

EASY = {
    "circle": lambda x, y: x**2 + y**2 - 2,
    "sine wave": lambda x, y: y - np.sin(4 * x),
    "three-lobed fan": fan,
    "cardioid": cardioid,
    "elliptic curve": lambda x, y: y**2 - x * x * x + 2 * x - 0.5,
}
HOSTILE = {
    "poles: tan 3x": lambda x, y: y - np.tan(3 * x),
    "a hole: sin(5x)/x": lambda x, y: y - np.sin(5 * x) / x / 4,
    "touching: cos r² = 1": lambda x, y: np.cos(x**2 + y**2) - 1,
    "endless: sin(1/x)": lambda x, y: y - np.sin(1 / x),
    "fills the picture": lambda x, y: np.sin(9 * (x * x + y * y)) - 0.8 * np.cos(9 * x * y),
    "2,000 crossings": lambda x, y: np.sin(20 * x) ** 2 + np.sin(20 * y) ** 2 - 1,
    "fan as a black box": as_black_box(fan, 2),
}


def window(turn: int) -> tuple[Limits, Limits]:
    return (turn / 50 - 3.2, turn / 50 + 3.2), (-1.8, 1.8)


def report_arrays() -> None:
    print_header("`render`", "First draw, 1920 × 1080", "Redraw", "Redraw, 3840 × 2160")
    for name, f in (EASY | HOSTILE).items():
        field = isoplot.Field(f)
        cells = [
            race(_peer(f, HD), partial(_first_draw, f)),
            race(_peer(f, HD), partial(_redraw, field, HD)),
            race(_peer(f, UHD), partial(_redraw, field, UHD), turns=3),
        ]
        print_row(name, *cells)


def report_figures() -> None:
    print_header("In matplotlib", "Time")
    for size in (HD, (640, 480)):
        cell = race(_pan_contours(size), _pan_curves(size))
        print_row(f"Pan Axes with five curves, {size[0]} × {size[1]}", cell)
    grid = "x, y = np.mgrid[-2:2:1000j, -2:2:1000j]; plt.contour(x, y, f(x, y), [0])"
    ours = "import isoplot; isoplot.plot(f, (-2, 2), (-2, 2))"
    for formula in ("x**2 + y**4 - 1", "x**2 + np.sin(3 * y) - 1"):
        cell = race(_script(formula, grid), _script(formula, ours), turns=5)
        print_row(f"A whole script, imports included: `{formula}`", cell)


def _peer(f: Callable, size: tuple[int, int]) -> Job:
    return lambda turn: contour_picture(f, *window(turn), size)


def _first_draw(f: Callable, turn: int) -> np.ndarray:
    """Moving the curve a hair makes every node of the graph new."""
    hair = 1e-9 * (turn + 2)
    return isoplot.render(lambda x, y: f(x + hair, y + hair), *window(turn), size=HD, width=3)


def _redraw(field: isoplot.Field, size: tuple[int, int], turn: int) -> np.ndarray:
    return isoplot.render(field, *window(turn), size=size, width=3)


def _new_axes(size: tuple[int, int]) -> Axes:
    return FigureCanvasAgg(Figure(figsize=np.divide(size, 100), dpi=100)).figure.add_subplot()


def _pan_curves(size: tuple[int, int]) -> Job:
    ax = _new_axes(size)
    for f in EASY.values():
        isoplot.plot(f, *window(0), ax=ax)

    def pan(turn: int) -> None:
        ax.set_xlim(window(turn + 2)[0])
        ax.figure.canvas.draw()

    return pan


def _pan_contours(size: tuple[int, int]) -> Job:
    ax = _new_axes(size)

    def pan(turn: int) -> None:
        for old in list(ax.collections):
            old.remove()
        xlim, ylim = window(turn + 2)
        columns, rows = ax.bbox.size.astype(int)
        x, y = np.meshgrid(np.linspace(*xlim, columns), np.linspace(*ylim, rows))
        for f in EASY.values():
            ax.contour(x, y, f(x, y), [0])
        ax.set(xlim=xlim, ylim=ylim)
        ax.figure.canvas.draw()

    return pan


def _script(formula: str, body: str) -> Job:
    lines = [
        "import io, matplotlib.pyplot as plt, numpy as np",
        f"f = lambda x, y: {formula}",
        body,
        "plt.savefig(io.BytesIO(), dpi=200)",
    ]
    return lambda _: subprocess.run([sys.executable, "-c", "\n".join(lines)], check=True)
