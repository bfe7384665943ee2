"""What is to be drawn, with its arguments checked, and how it changes with time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.colors import is_color_like

from .._arguments import Limits, number, rgb
from .._field.field import Field, model_of, params_for
from .._field.model import Gradient, Model, Variables
from .._graph.node import inputs_of
from .._read.callables import Params
from .._read.signatures import accepted
from .._read.text import printable
from .._space.camera import Camera

PERIOD = math.tau  # seconds for one turn, which also takes sin(t) once around

RGB = tuple[float, float, float]

_LONGEST_LABEL = 72


@dataclass(frozen=True)
class Request:
    models: Sequence[Model]
    limits: Sequence[Limits | None]
    heightmap: bool = False
    aspect: str | None = None
    width: float = 1.5
    color: Any = None
    cmap: Any = "viridis"
    where: Any = None
    camera: Camera | None = None
    angles: Mapping[str, float] = field(default_factory=dict)  # for the default camera
    runs_t: bool = False
    spin: bool = False

    @property
    def moves(self) -> bool:
        return self.runs_t or self.spin

    def at(self, seconds: float) -> list[Model]:
        """The models, `seconds` into an animation."""
        return [
            model.with_params({"t": number("params['t']", model.params["t"]) + seconds})
            if self.runs_t and "t" in model.params
            else model
            for model in self.models
        ]

    def moments(self) -> list[float]:
        """Times at which to look, so that a view that stays fixed suits the whole animation."""
        return list(np.linspace(0, PERIOD, 9)) if self.runs_t else [0.0]

    def colors(self) -> list[RGB]:
        """One for each model. Those that weren't given come from matplotlib's cycle."""
        if self.color is None or is_color_like(self.color):
            given = [] if self.color is None else [self.color] * len(self.models)
        else:
            given = list(self.color) if isinstance(self.color, list | tuple) else [self.color]
        return [rgb(given[k] if k < len(given) else f"C{k}") for k in range(len(self.models))]

    def legend(self) -> list[tuple[str, RGB]]:
        """A label and a colour for each model, if there are several."""
        if len(self.models) == 1:
            return []
        return list(zip(map(_label, self.models), self.colors(), strict=True))


def models_of(
    f: Any, params: Params | None, variables: Variables, gradient: Gradient, *, runs_t: bool = False
) -> list[Model]:
    """Read one f or a list of them. With `runs_t`, a name t is a parameter that starts at 0."""
    fs = f if isinstance(f, list | tuple) else [f]
    if not fs:
        raise ValueError("f is an empty list; pass a function or an equation, or a list of them")
    models = []
    for one in fs:
        own = params_for(one, params) if len(fs) > 1 else params
        if runs_t and not isinstance(one, Field) and isinstance(params, Mapping | None):
            start = accepted(one, {"t": 0.0}) if callable(one) else {"t": 0.0}
            own = {**start, **(own or {})}
        models.append(model_of(one, own, variables, gradient))
    unused = [name for name in params or () if all(str(name) not in m.params for m in models)]
    if unused:
        raise ValueError(f"params names {unused[0]!r}, but none of the functions takes it")
    return models


def uses_t(model: Model) -> bool:
    """A callable that names t may have hidden it in a black box; a formula shows it."""
    is_named = callable(model.source) and "t" in model.params
    return is_named or "t" in inputs_of(model.formula.root)


def _label(model: Model) -> str:
    label = printable(str(getattr(model.source, "__name__", model.source)).strip())
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 3] + "..."
