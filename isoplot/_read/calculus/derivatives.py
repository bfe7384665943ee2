"""The derivative that a user writes: autodiff's, but undefined wherever f has none."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..._gradient.autodiff import partial_derivative
from ..._graph.complexes import Complex, Scalar, nodes_of
from ..._graph.functions import as_number, call
from ..._graph.intervals.core import Interval
from ..._graph.node import ONE, UNDEFINED, ZERO, Node, apply, in_order, substitute, variable
from ..._graph.operations import Operation
from ..._graph.relations import either
from ..._program.program import Program
from ..._util.arrays import quietly
from ..._util.types import Array, Mask

MAX_ORDER = 100
MAX_STEPS = 20_000  # of a derivative, whose formula may triple with each order

DIFFERENTIAL_EQUATION = "a differential equation can't be drawn; solve it, and plot the solution"

_STEP = 1e-7  # of the point's size, between the samples on each side of a corner


def new_variable() -> Node:
    """A variable of differentiation or integration, which no other formula holds."""
    return variable(object())


def enclosed(roots: Sequence[Node], first: Node) -> tuple[list[Node], list[Node]]:
    """Some nodes as functions of the inputs 0, 1, ..., and what those stand for, `first` first."""
    inputs = [node for node in in_order([first, *roots]) if node.key is not None]
    return substitute(roots, {node: variable(k) for k, node in enumerate(inputs)}), inputs


def derivative(f: Scalar, by: Node, order: float | None, at: Node) -> Scalar:
    """The derivative of some `order` by the input `by`, where that has the value `at`."""
    if order is None or order not in range(MAX_ORDER + 1):
        raise ValueError(f"a derivative's order must be a whole number from 0 to {MAX_ORDER}")
    if isinstance(f, Complex):
        return Complex(*nodes_of(*(derivative(part, by, order, at) for part in nodes_of(f))))
    # By the rule for powers, the slope of x^0 would be undefined at 0.
    ones = {node: ONE for node in in_order([f]) if node.name == "power" and node.args[1] is ZERO}
    orders = substitute([as_number(f)], ones)
    while len(orders) <= order:
        orders.append(partial_derivative(orders[-1], by))
        if len(in_order(orders)) > MAX_STEPS:
            raise ValueError(f"this derivative has over {MAX_STEPS:,} steps; take a lower order")
    result = orders[-1]
    if len(orders) > 1 and not all(node.is_total for node in orders):
        forms, inputs = enclosed(orders, by)
        is_undefined = either(call("isnan", orders[0]), apply(_break(len(inputs), *forms), *inputs))
        result = call("where", is_undefined, UNDEFINED, result)
    return substitute([result], {by: at})[0]


@lru_cache(maxsize=256)
def _break(arity: int, *orders: Node) -> Operation:
    """The condition that f or one of its derivatives jumps as input 0 passes a point.

    Bounds show where that may be so. Samples to each side then tell a corner from a smooth joint.
    """
    steps, bounded = Program(orders), Program([node for node in orders if node.has_bounds])

    @quietly()
    def may_break(*box: Interval) -> Mask:
        shape = np.broadcast_shapes(*(np.shape(end) for side in box for end in side))
        found, low = np.zeros(shape, bool), np.broadcast_to(box[0].lo, shape)
        for bounds in bounded.bound(dict(enumerate(box))):
            found |= ~bounds.continuous
        step = _STEP * (1 + np.abs(low))
        if (near := found & (box[0].hi - low <= step)).any():
            x, *others = (np.broadcast_to(side.lo, shape)[near] for side in box)
            values = steps.at(x + step[near] * np.arange(-2, 3)[:, None], *others)
            changes = np.abs(np.diff(values, axis=1))
            allowed = 16 * changes[:, ::3].max(axis=1) + 1e-11 * np.abs(values[:, 2])
            found[near] = ~(changes[:, 1:3].max(axis=1) <= allowed).all(axis=0)
        return found

    def at_points(x: Array, *others: Array) -> Mask:
        rounding = 2e-15 * np.where(x, np.abs(x), 1)  # so that π counts as a corner of |sin x|
        return may_break(Interval(x - rounding, x + rounding), *(Interval(a, a) for a in others))

    def in_boxes(*box: Interval) -> Interval:
        found = may_break(*box)
        return Interval(found * 0.0, found * 1.0, ~found)

    def in_jax(x: Array, *_: Array) -> Array:
        return x != x  # compiled code only samples, and doesn't meet single points

    cost = 6 * bounded.cost
    return Operation(
        "break", arity, at_points, in_jax, in_boxes, cost=cost, logical=True, selective=True
    )
