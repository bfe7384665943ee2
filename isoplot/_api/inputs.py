"""The arguments that the plane's functions share, checked and read."""

from .._field.formula import Formula, Gradient, Variables, read
from .._field.view import LINEAR, LOG, Scale, View
from .._read.callables import UserFunction
from .._read.points import Purpose
from .._read.reading import Role
from .._util.arguments import Limits, describe, limits, picture_size
from .._util.types import Params, Plottable


def read_2d(
    f: Plottable,
    params: Params | None,
    variables: Variables,
    gradient: Gradient,
    where: Plottable = None,
    has_window: bool = False,
    role: Role = "plain",
    purpose: Purpose = "curve",
) -> Formula:
    """Read f, and refuse it if it has three coordinates. A callable of x is a graph in any role."""
    formula = read(f, params, variables, gradient, where, has_window, purpose)
    if role != "plain" and not (
        isinstance(formula.reader, UserFunction) and formula.reading.explicit
    ):
        formula = formula.but(role=role)
    for name, part in (("f", formula), ("where", formula.where)):
        if part and part.dimensions != 2:
            raise TypeError(
                f"{name} has three coordinates, but a plane has two; use plot3d or raymarch "
                "for a surface, or give the third argument a value with params="
            )
    return formula


def view_of(
    xlim: Limits,
    ylim: Limits,
    size: tuple[int, int],
    xscale: str = "linear",
    yscale: str = "linear",
) -> View:
    window = limits("xlim", xlim), limits("ylim", ylim)
    scales = list(map(scale_named, "xy", (xscale, yscale), window))
    return View.of_picture(*window, picture_size(size), scales)


def scale_named(axis: str, name: str, ends: Limits | None) -> Scale:
    """The scale of the x or y `axis`, which must be able to show any limits that it has."""
    if not isinstance(name, str) or name not in ("linear", "log"):
        raise ValueError(f"{axis}scale must be 'linear' or 'log', but got {describe(name)}")
    if name == "log" and ends and min(ends) <= 0:
        raise ValueError(f"{axis}lim must be positive on a log axis, but got {ends}")
    return LOG if name == "log" else LINEAR
