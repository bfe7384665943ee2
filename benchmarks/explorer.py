"""A step of the explorer's slider, beside a redraw of the same figure with plain lines."""

from statistics import median

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backend_bases import FigureCanvasBase, MouseEvent

import isoplot

from .timing import Job, print_header, print_row, seconds

TURNS = 31
WINDOW = {"xlim": (-6, 6), "ylim": (-5.5, 5.5)}

ORDINARY = {
    "three graphs": ["y = a sin x", "y = ax^2 - 3", "y = exp(-ax)"],
    "graph, circle, cubic": ["y = a sin x", "x^2 + y^2 = 9a", "y^2 = x^3 - ax"],
}
HEAVY = {
    "dense curve": "exp(sin x + cos y) = sin(exp(ax + y))",
    "gyroid": "sin x cos y + sin y cos z + sin z cos x = a - 1",
}


def report() -> None:
    plt.switch_backend("agg")
    print_header("A slider's step, drawn", "Explorer", "Three `Line2D`s", "Ratio (at most 2)")
    for name, texts in ORDINARY.items():
        jobs = _dragging(isoplot.explore(*texts, **WINDOW)), _plain(texts)
        times = np.array([[seconds(job, turn) for job in jobs] for turn in range(TURNS)])
        ours, plain = (f"{each * 1e3:.0f} ms" for each in np.median(times, axis=0))
        print_row(name, ours, plain, f"{np.median(times[:, 0] / times[:, 1]):.2f}")
    print()
    print_header("While the mouse is down", "Frames a second")
    for name, text in HEAVY.items():
        job = _dragging(isoplot.explore(text, **WINDOW))
        print_row(f"{name}, a slider", _rate(job))
    print_row("gyroid, orbited", _rate(_orbiting(isoplot.explore(HEAVY["gyroid"], **WINDOW))))
    plt.close("all")


def _rate(job: Job) -> str:
    return f"{1 / median(seconds(job, turn) for turn in range(TURNS)):.0f}"


def _orbiting(explorer: isoplot.Explorer) -> Job:
    canvas, (x, y) = explorer.figure.canvas, explorer.ax.transAxes.transform((0.5, 0.5))
    canvas.draw()
    _send(canvas, "button_press_event", x, y)
    return lambda turn: _send(canvas, "motion_notify_event", x + 3 * (turn + 1), y)


def _send(canvas: FigureCanvasBase, name: str, x: float, y: float) -> None:
    canvas.callbacks.process(name, MouseEvent(name, canvas, x, y, button=1))


def _dragging(explorer: isoplot.Explorer) -> Job:
    """Hold the slider's handle, and give it a new value at each turn. Agg then draws at once."""
    slider, canvas = explorer.sliders["a"], explorer.figure.canvas
    canvas.draw()
    _send(canvas, "button_press_event", *slider.ax.transData.transform((slider.val, 0.5)))
    return lambda turn: slider.set_val(1.1 + turn % 10 / 10)


def _plain(texts: list[str]) -> Job:
    """The same figure, in which each curve has given way to a line through its points."""
    explorer = isoplot.explore(*texts, **WINDOW)
    explorer.figure.canvas.draw()
    del explorer.figure.draw  # which leaves matplotlib's own, with none of the explorer's work
    for curve in list(explorer.ax.lines):
        explorer.ax.plot(*curve.get_xydata().T, color=curve.get_color(), lw=curve.get_linewidth())
        curve.remove()
    return lambda turn: explorer.figure.canvas.draw()
