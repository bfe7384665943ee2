"""A definite integral, as an operation on its limits and on the other inputs of its integrand."""

from functools import lru_cache

from ..._gradient.autodiff import is_differentiable, partial_derivative
from ..._graph.complexes import Complex, Scalar, nodes_of
from ..._graph.functions import as_number
from ..._graph.node import Node, apply, in_order, inputs_of, substitute, variable
from ..._graph.operations import Operation
from ..._program.program import program
from .derivatives import enclosed
from .quadrature import Quadrature

MAX_DEPTH = 2  # of integrals within integrals, each of which multiplies the work by a hundred

_STEP = 2.0**-14  # of a central difference, which then has about 7 digits


def integral(integrand: Scalar, over: Node, low: Scalar, high: Scalar) -> Scalar:
    """The integral as the input `over` runs from `low` to `high`."""
    if isinstance(low, Complex) or isinstance(high, Complex):
        raise ValueError("the limits of an integral must be real")
    if isinstance(integrand, Complex):
        return Complex(*nodes_of(*(integral(g, over, low, high) for g in nodes_of(integrand))))
    (g,), (_, *inputs) = enclosed([as_number(integrand)], over)
    return apply(_operation(g, len(inputs)), as_number(low), as_number(high), *inputs)


@lru_cache(maxsize=4096)
def _operation(g: Node, count: int) -> Operation:
    """The integral of g over its input 0. It has no bounds, and so is sampled."""
    steps, over = program(g), variable(object())
    depth = 1 + max((op.order for op in steps.operations if op.name == "integral"), default=0)
    if depth > MAX_DEPTH:
        raise ValueError(f"integrals may be nested only {MAX_DEPTH} deep; pass a function instead")

    def derivatives(node: Node, low: Node, high: Node, *args: Node) -> tuple[Node, ...]:
        """Leibniz's rule. It would miss what a moving jump adds, so differences serve there."""
        (body,) = substitute([g], {variable(k): x for k, x in enumerate((over, *args))})
        slopes = [-substitute([body], {over: low})[0], substitute([body], {over: high})[0]]
        jumps = [inputs_of(step) for step in in_order([body]) if _may_jump(step)]
        for arg in args:
            if is_differentiable(steps.operations) and not any(arg.key in keys for keys in jumps):
                slopes += nodes_of(integral(partial_derivative(body, arg), over, low, high))
            else:
                after, before = (substitute([node], {arg: arg + h})[0] for h in (_STEP, -_STEP))
                slopes.append((after - before) / (2 * _STEP))
        return tuple(slopes)

    form, cost = Quadrature(g), 100 * (steps.cost + 10)
    return Operation("integral", 2 + count, form, derivatives=derivatives, cost=cost, order=depth)


def _may_jump(node: Node) -> bool:
    step = node.operation
    return bool(step and step.gap and (step.exact or step.name in ("remainder", "arctan2")))
