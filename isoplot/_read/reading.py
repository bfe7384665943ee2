"""What every source of f (a callable, text, SymPy) is read into."""

from dataclasses import dataclass, replace
from typing import Literal

from .._graph.node import ZERO, Node, Y, Z, inputs_of, substitute

# What an f of the plane stands for: itself; the same in space, where it ignores z; the numbers that
# it gives, as in a contour plot; or the surface z = f(x, y).
Role = Literal["plain", "extruded", "values", "height"]


@dataclass(frozen=True)
class Reading:
    root: Node  # a value, whose zeros are wanted, or a condition
    dimensions: int  # 2 or 3
    explicit: bool = False  # the value is y - g(x)
    imaginary: Node | None = None  # of a complex value, whose real part is the root
    polar: bool = False  # the coordinates X and Y stand for θ and r
    path: tuple[Node, ...] = ()  # a parametric curve, in X as t; the root is a condition on t
    is_mask: bool = False  # the value interpolates booleans, and stands for where they are true
    points: tuple[tuple[Node, ...], ...] = ()  # the root is the condition of being at one of them


def reading_of(root: Node, declared: int = 0) -> Reading:
    """What a written expression means, given how many coordinates its function is said to take."""
    inputs = inputs_of(root)
    if declared == 3 or Z.key in inputs:
        return Reading(root, 3)
    if declared < 2 and not root.is_condition and Y.key not in inputs:
        return Reading(Y - root, 2, explicit=True)
    is_solved = root.name == "equal" and root.args[0] is Y
    return Reading(root, 2, explicit=is_solved and Y.key not in inputs_of(root.args[1]))


def in_role(reading: Reading, role: Role) -> Reading:
    """A reading as it is meant in a role. One that doesn't suit the role stays as it is."""
    root = reading.root
    if role == "extruded":
        return replace(reading, dimensions=3, path=reading.path and (*reading.path, ZERO)[:3])
    if role == "plain" or reading.path or reading.imaginary:
        return reading
    if root.name == "equal" and root.args[0] is Z and Z.key not in inputs_of(root.args[1]):
        return Reading(root.args[1], 2) if role == "values" else reading
    if root.is_condition or reading.dimensions == 3:
        return reading
    value = -substitute([root], {Y: ZERO})[0] if reading.explicit else root
    return Reading(value, 2) if role == "values" else Reading(Z - value, 3)
