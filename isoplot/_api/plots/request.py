"""What is to be drawn, how it changes with time, and the picture that answers it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.colors import is_color_like

from ..._field.field import Field
from ..._field.formula import Formula, Gradient, Texts, Variables, params_for, read, require_taken
from ..._field.wrappers import Parametric
from ..._read.callables import UserFunction
from ..._space.camera import Camera
from ..._util.arguments import Limits, number, rgb
from ..._util.types import Array, Params, Plottable

PERIOD = math.tau  # seconds for one turn, which also takes sin(t) once around
MAX_FAMILY = 200  # members, each of which is searched by itself

# A terminal's own background can't be known, and antialiased edges must blend with something.
BACKGROUND = np.array([0.06, 0.07, 0.09])

RGB = tuple[float, float, float]


@dataclass(frozen=True)
class Request:
    formulas: Sequence[Formula]
    limits: Sequence[Limits | None]
    heightmap: bool = False
    aspect: str | None = None
    width: float = 1.5
    color: object = None
    cmap: object = "viridis"
    camera: Camera | None = None
    angles: Mapping[str, float] = field(default_factory=dict)  # for the default camera
    runs_t: bool = False
    spin: bool = False
    ends: bool = False
    marks: bool = False
    grid: bool = False
    origin: bool = False

    @property
    def moves(self) -> bool:
        return self.runs_t or self.spin

    def at(self, seconds: float) -> list[Formula]:
        """The formulas, `seconds` into an animation."""
        return [
            formula.with_params({"t": number("params['t']", formula.params["t"]) + seconds})
            if self.runs_t and uses_t(formula)
            else formula
            for formula in self.formulas
        ]

    def moments(self) -> list[float]:
        """Times at which to look, so that a view that stays fixed suits the whole animation."""
        return list(np.linspace(0, PERIOD, 9)) if self.runs_t else [0.0]

    def colors(self) -> list[RGB]:
        """A colour for each formula. Any that wasn't given comes from matplotlib's cycle."""
        if self.color is None or is_color_like(self.color):
            given = [] if self.color is None else [self.color] * len(self.formulas)
        else:
            given = list(self.color) if isinstance(self.color, list | tuple) else [self.color]
        return [rgb(given[k] if k < len(given) else f"C{k}") for k in range(len(self.formulas))]

    def legend(self) -> list[tuple[str, RGB]]:
        """A label and a colour for each formula, if there are several."""
        if len(self.formulas) == 1:
            return []
        parts = [formula.label_parts for formula in self.formulas]
        is_family = len({part[0] for part in parts}) == 1 and all(part[1:] for part in parts)
        labels = (
            [", ".join(p[1:]) for p in parts] if is_family else [f.label for f in self.formulas]
        )
        return list(zip(labels, self.colors(), strict=True))


class Picture(NamedTuple):
    """A plot as a few pixels on a dark background."""

    rgb: Array  # (rows, columns, 3), from 0 to 1
    ink: Array  # (rows, columns), from 0 to 1: how dense a character shows it without colour
    box: Sequence[Limits]
    values: Limits | None = None  # the ends of a colour map
    marks: Sequence[str] = ()  # the coordinates of the points that are marked


def formulas_of(
    f: Plottable,
    params: Params | None,
    variables: Variables = None,
    gradient: Gradient = "auto",
    where: Plottable = None,
    *,
    runs_t: bool = False,
) -> list[Formula]:
    """A formula for each curve of one f or a list of them. Texts share their definitions.

    With `runs_t`, a name t is a parameter that starts at 0.
    """
    fs = f if isinstance(f, list | tuple) else [f]
    if not fs:
        raise ValueError("f is an empty list; pass a function or an equation, or a list of them")
    fs, formulas = [Texts(fs)] if all(isinstance(one, str) for one in fs) else fs, []
    for one in fs:
        own = params_for(one, params) if len(fs) > 1 else params
        may_take_t = runs_t and not isinstance(one, Field | Parametric)
        if may_take_t and isinstance(params, Mapping | None):
            own = {**(params_for(one, {"t": 0.0}) or {}), **(own or {})}
        formulas.append(read(one, own, variables, gradient, where))
    require_taken(params, formulas)
    return [member for formula in formulas for member in formula.members]


def family_of(formula: Formula, choices: Mapping[str, Sequence[float]]) -> list[Formula]:
    """One formula for each way of choosing values for the parameters that it uses."""
    used = {name: values for name, values in choices.items() if name in formula.used_names}
    if (count := math.prod(map(len, used.values()))) > MAX_FAMILY:
        raise ValueError(f"a family is limited to {MAX_FAMILY} members, but this one has {count:,}")
    rows, formula = product(*used.values()), formula.but(varied=(*formula.varied, *used))
    return [formula.with_params(dict(zip(used, row, strict=True))) for row in rows]


def uses_t(formula: Formula) -> bool:
    """Whether f depends on t. A callable that names t may have hidden it in a black box."""
    is_callable = isinstance(formula.reader, UserFunction)
    return "t" in formula.used_names or is_callable and "t" in formula.params
