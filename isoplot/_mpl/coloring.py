"""Colour by value: what lets `colorbar` take a curve or a surface."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable

from .._arguments import describe
from .._field.field import Field
from .._field.formula import Formula, params_for, read
from .._graph.node import Y
from .._read.signatures import accepted
from .._types import Floats

OPTIONS = ("cmap", "norm", "vmin", "vmax")


class Colored(ScalarMappable):
    """It has a colour map whether or not it has `values`, as a collection does."""

    _formula: Formula
    _values: Any = None

    def _take_colors(self, values: Any, style: dict[str, Any]) -> None:
        """Remove the options of a colour map from `style`, and apply them."""
        options = {name: style.pop(name) for name in OPTIONS if name in style}
        if values is None and any(option is not None for option in options.values()):
            raise TypeError(
                f"{next(iter(options))} colours by a function, so it needs values=, such as values='y'"
            )
        if values is not None and not (
            callable(values) or isinstance(values, str) or hasattr(values, "free_symbols")
        ):
            raise TypeError(
                f"values must be a function of the coordinates, or text such as 'x y', but got {describe(values)}"
            )
        ScalarMappable.__init__(self, options.get("norm"), options.get("cmap"))
        if options.get("vmin") is not None or options.get("vmax") is not None:
            self.set_clim(options.get("vmin"), options.get("vmax"))
        self._values = values

    def _value_function(self) -> Callable[..., Floats]:
        """Of the coordinates, or of t alone for a parametric curve."""
        formula, values = self._formula, self._values
        if callable(values):
            shared = (
                accepted(values, formula.params)
                if not isinstance(values, Field)
                else params_for(values, formula.params)
            )
        else:
            shared = formula.params
        if formula.is_parametric:
            of_t = Field(values, params=shared or None, variables=["t"])
            return lambda t: -of_t(t, 0 * t)
        names = formula.variables or ("xyz"[: formula.dimensions] if callable(values) else None)
        names = ["x", "y", "z"] if formula.dimensions == 3 and names is None else names
        own = read(
            values, shared or None, None if isinstance(values, Field) else names and list(names)
        )
        if (
            own.reading.explicit and own.root.name == "subtract" and own.root.args[0] is Y
        ):  # text in x alone
            return lambda x, y: -Field(own)(x, 0 * y)
        own.real_value("values")
        return Field(own)

    def _fit_colors(self, values: Floats) -> None:
        if (finite := values[np.isfinite(values)]).size:
            self.norm.autoscale_None(finite)
        if not self.norm.scaled():
            self.set_clim(0.1, 1)
