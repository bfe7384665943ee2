"""What every source of f (a callable, text, SymPy) is read into."""

from dataclasses import dataclass

from .._graph.node import Node, Y, Z, inputs_of


@dataclass(frozen=True)
class Reading:
    root: Node  # a value, whose zeros are wanted, or a condition
    dimensions: int  # 2 or 3
    explicit: bool = False  # the value is y - g(x)
    imaginary: Node | None = None  # of a complex value, whose real part is the root
    polar: bool = False  # the coordinates X and Y stand for θ and r
    path: tuple[Node, ...] = ()  # a parametric curve, in X as t; the root is a condition on t


def reading_of(root: Node, declared: int = 0) -> Reading:
    """What a written expression means, given how many coordinates its function is said to take."""
    inputs = inputs_of(root)
    if declared == 3 or Z.key in inputs:
        return Reading(root, 3)
    if declared < 2 and not root.is_condition and Y.key not in inputs:
        return Reading(Y - root, 2, explicit=True)
    is_solved = root.name == "equal" and root.args[0] is Y
    return Reading(root, 2, explicit=is_solved and Y.key not in inputs_of(root.args[1]))
