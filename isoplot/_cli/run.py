"""From the command's options to a picture in the terminal, a file or a window."""

import signal
import sys
from argparse import Namespace
from functools import partial
from typing import Any

from .._arguments import number, optional_limits, positive, whole
from .._errors import EquationError
from .._plots.choice import Plot, plot_of
from .._plots.request import Request, models_of, uses_t
from .._read.text import read_number
from ..terminal._interrupts import interruptible
from ..terminal._layout import lines_of
from ..terminal._screen import Screen

_TERMINAL_FPS = 60


@interruptible()
def run(options: Namespace) -> None:
    size = _numbers("--size", options.size)
    frames = (
        None if options.frames is None else whole("--frames", _number("--frames", options.frames))
    )
    request = _request(options)
    if frames and not request.moves:
        raise ValueError("--frames counts the frames of an animation; add --spin or --animate")
    if options.output is None and not options.show:
        _in_terminal(plot_of(request), options, size, frames)
        return

    from .figures import Look  # matplotlib's figures take a while to load
    from .output import open_window, save

    look = Look.checked(size, _number("--dpi", options.dpi), options.title, options.bare)
    plot = plot_of(request)
    if options.output is not None:
        save(plot, look, options.output, frames)
    if options.show:
        open_window(plot, look, frames)


def _in_terminal(plot: Plot, options: Namespace, size: Any, frames: int | None) -> None:
    screen = Screen(sys.stdout, size)
    lines = partial(lines_of, plot, title=options.title, bare=options.bare)
    if not plot.request.moves:
        screen.show(lines)
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # restores the screen too
    try:
        screen.play(lines, frames, _TERMINAL_FPS)
    finally:
        signal.signal(signal.SIGTERM, before)


def _request(options: Namespace) -> Request:
    limits = optional_limits(*(_numbers(f"--{a}lim", getattr(options, f"{a}lim")) for a in "xyz"))
    params = dict(map(_parameter, options.param))
    models = models_of(options.equations, params, None, "auto", runs_t=options.animate)
    if options.animate and not any(map(uses_t, models)):
        raise ValueError("--animate runs t, but no equation has a t; try 'y = sin(x - t)'")
    return Request(
        models,
        limits,
        heightmap=options.heightmap,
        aspect=options.aspect,
        width=positive("--linewidth", _number("--linewidth", options.linewidth), most=1000),
        color=options.color,
        cmap=options.cmap,
        angles=dict(zip(("elev", "azim"), _numbers("--view", options.view) or (), strict=False)),
        runs_t=options.animate,
        spin=options.spin,
    )


def _parameter(setting: str) -> tuple[str, float]:
    name, equals, value = setting.partition("=")
    if not equals or not name.strip().isidentifier():
        raise ValueError(f"--param must be NAME=VALUE, such as a=2, but got {setting[:40]!r}")
    return name.strip(), _number(f"--param {name.strip()}", value)


def _numbers(option: str, texts: list[str] | None) -> tuple[float, ...] | None:
    return tuple(_number(option, text) for text in texts) if texts else None


def _number(option: str, text: str) -> float:
    try:
        return number(option, read_number(text))
    except EquationError:
        raise ValueError(
            f"{option} must be a number, such as 1.5, -1e-3 or 2pi, but got {text[:40]!r}"
        ) from None
