"""The command's arguments. Numbers stay as text here, since reading -2pi takes NumPy."""

import argparse
import re
from collections.abc import Iterator, Sequence
from typing import NoReturn

_DESCRIPTION = """\
Plot equations and inequalities in x and y, or surfaces in x, y and z.
With no -o and no --show, the picture is drawn in the terminal."""

_EXAMPLES = """\
examples:
  isoplot "x^2 + y^2 = 1" --xlim -2 2 --ylim -2 2 -o circle.png
  isoplot "y = tan x" "y = a sin x" -p a=2 --xlim -2pi 2pi -o waves.svg
  isoplot "f(x) = x^3 - 3x" "y = f(x)" "y = f'(x)" "(1, f(1))"
  isoplot "y = a sin(b x)" --show
  isoplot "1 < x^2 + y^2 <= 4 and y > x"
  isoplot "r = cos(a theta)" -p a=2,3 --origin --grid -o roses.pdf
  isoplot "x^4 + y^4 + z^4 < 1" -o die.stl
  isoplot "(sqrt(x^2 + y^2) - 1)^2 + z^2 = 0.16" --spin
  isoplot "sin(x) + sin(y) + sin(t)" --heightmap --animate -o ripple.gif"""

_OPTION = re.compile(r"-[hop]|--[a-z][a-z-]+(=.*)?", re.DOTALL)


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see isoplot --help")


def parse_options(argv: Sequence[str]) -> argparse.Namespace:
    return _parser().parse_intermixed_args(list(_escaped(argv)))


def _escaped(argv: Sequence[str]) -> Iterator[str]:
    """The arguments, with a space before -x^2 or -2pi, which argparse would take for options."""
    past_options = False
    for argument in argv:
        if argument == "--" and not past_options:
            past_options = True
        elif argument.startswith("-") and (past_options or not _OPTION.fullmatch(argument)):
            yield f" {argument}"
        else:
            yield argument


def _unescaped(argument: str) -> str:
    return argument[1:] if argument.startswith(" -") else argument


def _parser() -> argparse.ArgumentParser:
    parser = _ArgumentParser(
        prog="isoplot",
        usage="isoplot EQUATION [EQUATION ...] [options]",
        description=_DESCRIPTION,
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.register("type", None, _unescaped)
    add = parser.add_argument
    add("equations", nargs="+", metavar="EQUATION", help="in quotes, or - to read standard input")
    about = "set a parameter; a=1,2,3 gives a family"
    add("-p", "--param", action="append", default=[], metavar="NAME=VALUE", help=about)

    add = parser.add_argument_group("output").add_argument
    about = "write a .png, .svg, .pdf or .gif, or a mesh as .stl, .obj, .ply, .glb or .html"
    add("-o", "--output", metavar="FILE", help=about)
    add("--show", action="store_true", help="open the explorer, with a slider for each letter")
    add("--size", nargs=2, metavar=("W", "H"), help="pixels (800 600), or terminal characters")
    add("--dpi", default="100", help="pixels per inch, which scales text and lines (100)")
    add("--tolerance", metavar="DISTANCE", help="how far a mesh may lie from the surface")
    add("--resolution", metavar="CELLS", help="for an even mesh: along its box's longest side")

    add = parser.add_argument_group("view").add_argument
    ends = ("LOW", "HIGH")
    add("--xlim", nargs=2, metavar=ends, help="the window, such as -2pi 2pi; by default, fitted")
    add("--ylim", nargs=2, metavar=ends, help="likewise for y")
    add("--zlim", nargs=2, metavar=ends, help="likewise for z, or a height map's values")
    add("--aspect", choices=("equal", "auto"), help="by default, equal for an implicit shape")
    add("--view", nargs=2, metavar=("ELEV", "AZIM"), help="degrees to see a surface from (30 -60)")
    add("--heightmap", action="store_true", help="show the values of f(x, y), not its zeros")

    add = parser.add_argument_group("style").add_argument
    add("--linewidth", default="1.5", metavar="POINTS", help="pixels in the terminal (1.5)")
    add("--color", action="append", help="a matplotlib colour; repeat it for each curve")
    add("--cmap", default="viridis", help="a height map's colour map (viridis)")
    add("--title", default="", help="text above the picture")
    add("--ends", action="store_true", help="filled and hollow dots at a graph's ends and holes")
    add("--marks", action="store_true", help="label roots, extrema, inflections and crossings")
    add("--grid", action="store_true", help="rule the picture like graph paper")
    add("--origin", action="store_true", help="draw the axes through (0, 0)")
    add("--axes", action="store_true", help="put a surface in a box with ticks")
    add("--bare", action="store_true", help="the picture alone: no axes, limits or legend")

    add = parser.add_argument_group("motion").add_argument
    add("--spin", action="store_true", help="turn a surface")
    add("--animate", action="store_true", help="run the parameter t, in seconds")
    add("--frames", metavar="N", help="stop after N frames; a GIF has N for one period (63)")
    return parser
