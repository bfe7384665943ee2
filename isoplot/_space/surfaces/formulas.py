"""What an f stands for in space: a height, one of its levels, or a path."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from ..._field.drawing import Chart, Path, drawing_of, guard_of
from ..._field.formula import Formula
from ..._graph.functions import as_number
from ..._graph.node import COORDINATES, Node, substitute
from ..._graph.relations import both, value_of
from ..._read.callables import UserFunction
from ..._read.reading import in_role
from ..._util.arguments import tracer_error


@dataclass(frozen=True, eq=False)
class Level(Formula):
    """The surface on which a formula has the value `level`."""

    level: float = 0.0

    @cached_property
    def root(self) -> Node:
        root = self.bound(self.reading.root)
        return (value_of(root) or as_number(root)) - self.level

    def __reduce__(self) -> tuple[Any, ...]:
        return at_level, (Formula(**_fields_of(self)), self.level)


def at_level(formula: Formula, level: float) -> Level:
    return Level(**_fields_of(formula), level=level)


def _fields_of(formula: Formula) -> dict[str, Any]:
    return {each.name: getattr(formula, each.name) for each in fields(Formula) if each.init}


def dimensions_of(formula: Formula) -> int:
    """How many coordinates f has, which a black-box curve shows only when it is called."""
    if formula.is_parametric and formula.stores:
        return formula.but(where=None).within([(-1, 1)]).dimensions
    return formula.dimensions


def in_space(formula: Formula) -> Formula:
    """A formula of three coordinates. One of two that gives a number is the height z = f(x, y)."""
    if formula.root.is_traced:
        raise tracer_error()
    # Neither a callable of one number nor a shape's value is a height.
    is_of_one = formula.reading.explicit and isinstance(formula.reader, UserFunction)
    if dimensions_of(formula) < 3 and not (is_of_one or hasattr(formula.source, "extrude")):
        gradient = "auto" if callable(formula.gradient) else formula.gradient
        formula = formula.but(role="height", gradient=gradient)
    require_three_dimensions(formula)
    return formula


def members_in_space(formula: Formula) -> list[Formula]:
    """Each of f's several surfaces. Beside one that has a z, an equation with none is a wall."""
    members, has_z = formula.members, formula.is_union and formula.dimensions == 3
    return [in_space(x.but(role="extruded") if has_z else x) for x in members]


def require_three_dimensions(formula: Formula) -> None:
    if dimensions_of(formula) != 3:
        if formula.is_parametric:
            raise TypeError("a curve in space must give (x, y, z); draw a plane curve with plot")
        raise TypeError(
            "f must take three coordinates (x, y, z) to have a surface, or be a height: a number "
            "for each (x, y). For a 2D shape call its extrude or revolve, and for an equation or "
            "a condition without z give variables=('x', 'y', 'z')"
        )


def path_of(formula: Formula) -> Path:
    """The curve of a parametric formula, on the part of it where its `where` holds."""
    (path,) = drawing_of(formula.but(where=None), Chart(), 0).paths
    places = dict(zip(COORDINATES, path.components, strict=True))
    return path._replace(guard=both(path.guard, *substitute([guard_of(formula, None)], places)))


def is_height(formula: Formula) -> bool:
    """Whether a surface is z = f(x, y), with those names."""
    is_solved = in_role(formula.reading, "values").dimensions == 2
    return (formula.role == "height" or is_solved) and not isinstance(formula.variables, tuple)
