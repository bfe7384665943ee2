"""What every source of f (a callable, text, SymPy) is read into."""

from dataclasses import dataclass

from .._graph.node import Node


@dataclass(frozen=True)
class Formula:
    root: Node  # a value, whose zeros are wanted, or a condition
    dimensions: int  # 2 or 3
    explicit: bool = False  # the value is y - g(x)
