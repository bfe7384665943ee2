"""From the command's options to a picture in the terminal, a file or a window."""

import re
import signal
import sys
from argparse import Namespace
from functools import partial
from typing import Any

from .._api.plots.choice import Plot, plot_of
from .._api.plots.request import Request, family_of, formulas_of, uses_t
from .._read.text import printable, read_number
from .._read.text.equation import unknown_letters
from .._util.arguments import integer, number, optional_limits, picture_size, positive
from .._util.errors import EquationError
from .._util.types import Params
from ..terminal._layout import lines_of
from ..terminal._screen import Terminal, interruptible
from .files import is_mesh, save_mesh

MAX_INPUT = 2**22  # bytes on standard input, so that an endless pipe can't fill the memory
MAX_LINES = 1000  # equations, each of which is searched by itself

_TERMINAL_FPS = 60


@interruptible()
def run(options: Namespace) -> None:
    size = _numbers("--size", options.size)
    frames = _count("--frames", options.frames)
    texts, choices = _equations(options.equations), dict(map(_parameter, options.param))
    params = {name: values[0] for name, values in choices.items()}
    varied = {name: values for name, values in choices.items() if len(values) > 1}
    is_plain = options.heightmap or options.spin or options.animate or options.bare
    letters = unknown_letters(texts, params) if options.show and not is_plain else []
    request = _request(options, texts, params | dict.fromkeys(letters, 1.0), varied)
    if frames and not request.moves:
        raise ValueError("--frames counts the frames of an animation; add --spin or --animate")
    if (options.resolution or options.tolerance) and not is_mesh(options.output):
        raise ValueError("--resolution or --tolerance is for a mesh; add -o a.stl, for example")
    if options.axes and not (options.output or options.show):
        raise ValueError("--axes needs a figure; add -o or --show")
    if is_mesh(options.output):
        tolerance = None if options.tolerance is None else _number("--tolerance", options.tolerance)
        save_mesh(request, options.output, _count("--resolution", options.resolution), tolerance)
    elif options.output is None and not options.show:
        _in_terminal(plot_of(request), options, size, frames)
    if options.show or options.output is not None and not is_mesh(options.output):
        _as_figure(request, options, size, frames, None if is_plain else (texts, params, varied))


def _as_figure(
    request: Request, options: Namespace, size: object, frames: int | None, typed: Any
) -> None:
    from .figures import Look, open_window, save  # matplotlib's figures take a while to load

    dpi = positive("--dpi", _number("--dpi", options.dpi))
    if not 10 <= dpi <= 10_000:
        raise ValueError(f"--dpi must be from 10 to 10,000, but got {dpi:g}")
    pixels = picture_size(size or (800, 600), "--size")
    look = Look(pixels, dpi, printable(options.title), options.bare, options.axes)
    plot = plot_of(request)
    if options.output is not None and not is_mesh(options.output):
        save(plot, look, options.output, frames)
    if options.show:
        open_window(plot, look, frames, typed)


def _in_terminal(plot: Plot, options: Namespace, size: object, frames: int | None) -> None:
    screen = Terminal(sys.stdout, size)
    lines = partial(lines_of, plot, title=options.title, bare=options.bare)
    if not plot.request.moves:
        screen.show(lines)
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # restores the screen too
    try:
        screen.play(lines, frames, _TERMINAL_FPS)
    finally:
        signal.signal(signal.SIGTERM, before)


def _request(options: Namespace, texts: list[str], params: Params, varied: Params) -> Request:
    limits = optional_limits(*(_numbers(f"--{a}lim", getattr(options, f"{a}lim")) for a in "xyz"))
    formulas = formulas_of(texts, params, runs_t=options.animate)
    if options.animate and not any(map(uses_t, formulas)):
        raise ValueError("--animate runs t, but no equation has a t; try 'y = sin(x - t)'")
    if idle := [name for name in varied if not any(name in f.used_names for f in formulas)]:
        raise ValueError(f"--param gives several values for {idle[0]!r}, but no equation has it")
    return Request(
        [member for formula in formulas for member in family_of(formula, varied)],
        limits,
        heightmap=options.heightmap,
        aspect=options.aspect,
        width=positive("--linewidth", _number("--linewidth", options.linewidth), most=1000),
        color=options.color,
        cmap=options.cmap,
        angles=dict(zip(("elev", "azim"), _numbers("--view", options.view) or (), strict=False)),
        runs_t=options.animate,
        spin=options.spin,
        ends=options.ends,
        marks=options.marks,
        grid=options.grid,
        origin=options.origin,
    )


def _equations(arguments: list[str]) -> list[str]:
    """The arguments, with the lines of standard input in place of a -."""
    if "-" not in arguments:
        return arguments
    if arguments.count("-") > 1:
        raise ValueError("standard input can be read only once; give one -")
    data = sys.stdin.buffer.read(MAX_INPUT + 1) if sys.stdin else b""
    if len(data) > MAX_INPUT:
        raise ValueError(f"standard input is limited to {MAX_INPUT >> 20} MB")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("standard input is not UTF-8 text; save it as UTF-8") from None
    lines = [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]
    if len(lines) > MAX_LINES:
        raise ValueError(f"standard input is limited to {MAX_LINES:,} equations")
    if not lines:
        raise ValueError("standard input holds no equation; give one on each line")
    place = arguments.index("-")
    return [*arguments[:place], *lines, *arguments[place + 1 :]]


def _parameter(setting: str) -> tuple[str, list[float]]:
    name, equals, value = setting.partition("=")
    if not equals or not name.strip().isidentifier():
        raise ValueError(f"--param must be NAME=VALUE, such as a=2, but got {setting[:40]!r}")
    texts = re.split(r",(?![^(]*\))", value)  # not within a function's brackets
    return name.strip(), [_number(f"--param {name.strip()}", text) for text in texts]


def _numbers(option: str, texts: list[str] | None) -> tuple[float, ...] | None:
    return tuple(_number(option, text) for text in texts) if texts else None


def _count(option: str, text: str | None) -> int | None:
    return None if text is None else integer(option, _number(option, text))


def _number(option: str, text: str) -> float:
    try:
        return number(option, read_number(text))
    except EquationError:
        raise ValueError(
            f"{option} must be a number, such as 1.5, -1e-3 or 2pi, but got {text[:40]!r}"
        ) from None
