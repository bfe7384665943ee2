"""Colour by value: what lets `colorbar` take a curve or a surface."""

import numpy as np
from matplotlib.cm import ScalarMappable

from .._field.drawing import Chart
from .._field.formula import Formula, params_for, read
from .._field.function import Function
from .._graph.node import X, Y, substitute
from .._read.points import Purpose
from .._util.arguments import describe
from .._util.types import Array, Floats, Plottable
from .painting import Keywords

_OPTIONS = ("cmap", "norm", "vmin", "vmax")


class ColorFunction:
    """The function that gives the colours of `formula`, and shares its parameters and names."""

    def __init__(self, values: Plottable, formula: Formula) -> None:
        names = None if isinstance(formula.variables, int) else formula.variables
        if formula.is_parametric or formula.dimensions == 3:
            names = ("t",) if formula.is_parametric else names or ("x", "y", "z")
        if callable(values) and not formula.is_parametric and not formula.reading.polar:
            names = formula.variables if isinstance(formula.variables, tuple) else None
        purpose: Purpose = "space" if formula.dimensions == 3 else "field"
        params = params_for(values, formula.params) or None
        own = read(values, params, None if hasattr(values, "_formula") else names, purpose=purpose)
        if 2 in own.root.axes and formula.dimensions < 3:
            raise TypeError("values has a third coordinate, but a plane curve has only x and y")
        self._node, self._is_polar = own.real_value("values"), own.reading.polar
        # A function of one coordinate is read as y = g(x) or r = g(θ), of which g is wanted.
        if own.root.args and own.root.args[0] is Y:
            height = own.root.args[-1]
            if own.reading.explicit or self._is_polar and height.axes == [0]:
                self._node = height
                self._is_polar |= formula.reading.polar and callable(values)
        self.is_of_angle = self._is_polar and self._node.axes == [0]

    def __call__(self, *point: Array) -> Floats:
        """The values at its own coordinates, which may be t or θ alone."""
        return Function(self._node, None).values(np.broadcast_arrays(*point))

    def on(self, chart: Chart, *point: Array) -> Floats:
        """The values at the coordinates of a picture."""
        polar = {X: chart.angle(0.0), Y: chart.radius} if self._is_polar else {}
        return Function(substitute([self._node], polar)[0], None).values(point)


class Colored(ScalarMappable):
    """An artist that has a colour map whether or not it has `values`, as a collection does."""

    _formula: Formula
    _values: Plottable = None

    def _take_colors(self, values: Plottable, style: Keywords) -> None:
        """Remove the options of a colour map from `style`, and apply them."""
        options = {name: style.pop(name) for name in _OPTIONS if name in style}
        given = [name for name, option in options.items() if option is not None]
        if values is None and given:
            raise TypeError(f"{given[0]} colours by a function, so it needs values=, such as 'y'")
        is_function = callable(values) or isinstance(values, str) or hasattr(values, "free_symbols")
        if values is not None and not is_function:
            raise TypeError(
                "values must be a function of the coordinates, or text such as 'x y', "
                f"but got {describe(values)}"
            )
        ScalarMappable.__init__(self, options.get("norm"), options.get("cmap"))
        if "vmin" in given or "vmax" in given:
            self.set_clim(options.get("vmin"), options.get("vmax"))
        self._values = values

    def _value_function(self) -> ColorFunction:
        return ColorFunction(self._values, self._formula)

    def _fit_colors(self, values: Floats) -> None:
        if (finite := values[np.isfinite(values)]).size:
            self.norm.autoscale_None(finite)
        if not self.norm.scaled():
            self.set_clim(0.1, 1)
