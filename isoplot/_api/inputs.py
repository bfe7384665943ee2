"""The arguments that the plane's functions share, checked and read."""

from .._field.formula import Formula, Gradient, Variables, read
from .._field.view import View
from .._util.arguments import Limits, limits, picture_size
from .._util.types import Params, Plottable


def read_2d(
    f: Plottable,
    params: Params | None,
    variables: Variables,
    gradient: Gradient,
    where: Plottable = None,
    has_window: bool = False,
) -> Formula:
    """Read f, and refuse it if it has three coordinates."""
    formula = read(f, params, variables, gradient, where, has_window)
    for name, part in (("f", formula), ("where", formula.where)):
        if part and part.dimensions != 2:
            raise TypeError(
                f"{name} has three coordinates, but a plane has two; use plot3d or raymarch "
                "for a surface, or give the third argument a value with params="
            )
    return formula


def view_of(xlim: Limits, ylim: Limits, size: tuple[int, int]) -> View:
    return View.of_picture(limits("xlim", xlim), limits("ylim", ylim), picture_size(size))
