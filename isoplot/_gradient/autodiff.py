"""The gradient by forward-mode automatic differentiation.

Each value v carries its change dv, and a step r = g(a, b) gives dr = ∂g/∂a da + ∂g/∂b db. JAX finds
the partial derivatives of each named function once, as a small graph. That runs in any arithmetic,
so the gradient has bounds like any other value, and a new formula needs no compiler.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from .._graph.blends import MIX
from .._graph.functions import Untraceable
from .._graph.node import ONE, ZERO, Node, apply, substitute, variable
from .._graph.operations import OPERATIONS, Derivatives, Operation
from .._program.arithmetic import Arithmetic, Dual, Nodes
from .._program.program import Inputs, Program
from .._read.jax.trace import trace_jax
from .._util.lazy import jax
from .rules import CHOICES, DERIVATIVES

_RESULT = "result"
_LINEAR = ("add", "subtract", "negative")
_NAMES = [(("argument", k), ("change", k)) for k in range(256)]  # of a tangent's inputs


class Duals(Arithmetic):
    """Forward-mode autodiff in another arithmetic. What doesn't vary stays a plain value.

    A change may hold several directions along a leading axis, so one pass gives a whole gradient.
    """

    def __init__(self, base: Arithmetic) -> None:
        self.base, self.effort = base, 4 * base.effort
        self.constant, self.traced = base.constant, base.traced  # type: ignore[method-assign]

    def apply(self, operation: Operation, args: list[Any]) -> Any:
        varying = tuple([type(arg) is Dual for arg in args])
        values = [arg.value if varies else arg for arg, varies in zip(args, varying, strict=True)]
        value = self.base.apply(operation, values)
        if operation.logical or not any(varying):
            return value
        if operation.name in _LINEAR:
            changes = [arg.change for arg in args if type(arg) is Dual]
            if all(varying):
                return Dual(value, self.base.apply(operation, changes))
            if varying[0] or operation.name == "add":
                return Dual(value, changes[0])
            return Dual(value, self.base.apply(OPERATIONS["negative"], changes))
        inputs: dict[Hashable, Any] = {_RESULT: value}
        for (argument, change), arg, plain in zip(_NAMES, args, values, strict=False):
            inputs[argument] = plain
            if type(arg) is Dual:
                inputs[change] = arg.change
        return Dual(value, _tangent_program(operation, varying).run(self.base, inputs)[0])

    def _errors(self) -> np.errstate:
        return self.base._errors()


def partials(steps: Program, base: Arithmetic, point: Sequence[Any], constants: Any = None) -> Any:
    """A program's value and each partial derivative, in an arithmetic with no spare axis."""
    one, gradient = base.constant(np.float64(1)), []
    for axis, x in enumerate(point):
        inputs: Inputs = {**dict(enumerate(point)), axis: Dual(x, one)}
        (result,) = steps.run(Duals(base), inputs, constants)
        value, slope = result if type(result) is Dual else (result, base.constant(np.float64(0)))
        gradient.append(slope)
    return value, gradient


def partial_derivative(node: Node, by: Node) -> Node:
    """The derivative of a formula by one of its inputs, as another formula."""
    steps = Program([node])
    inputs: Inputs = {key: variable(key) for key in steps.inputs.values()} | {by.key: Dual(by, ONE)}
    (result,) = steps.run(Duals(Nodes()), inputs)
    return result.change if type(result) is Dual else ZERO


@lru_cache(maxsize=1024)
def _tangent_program(operation: Operation, varying: tuple[bool, ...]) -> Program:
    return Program([_tangent(operation, varying)])


def is_differentiable(operations: Iterable[Operation]) -> bool:
    return all(operation.jax or _written_derivatives(operation) for operation in operations)


def _tangent(operation: Operation, varying: tuple[bool, ...]) -> Node:
    """The change in an operation's result, where only some of its arguments vary.

    Its inputs are `_RESULT`, and ("argument", k) and ("change", k) for each argument.
    """
    args = [variable(("argument", k)) for k in range(operation.arity)]
    changes = [variable(("change", k)) if varies else ZERO for k, varies in enumerate(varying)]
    if operation.name == "signed":
        return apply(operation, args[0], *changes[1:])
    if operation.name == "smooth_minimum":
        return apply(MIX, _derivative(apply(operation, *args), 0), *changes[1:])
    if operation.name in CHOICES:
        # Selecting, not weighting, keeps a NaN in the branch that lost out of the result.
        return apply("where", CHOICES[operation.name](*args), *changes[-2:])
    node = apply(operation, *args)
    slopes = ((_derivative(node, k), changes[k]) for k, varies in enumerate(varying) if varies)
    terms = (apply("chain", slope, change) for slope, change in slopes if slope is not ZERO)
    return substitute([reduce(Node.__add__, terms, ZERO)], {node: variable(_RESULT)})[0]


def _written_derivatives(operation: Operation) -> Derivatives | None:
    return operation.derivatives or DERIVATIVES.get(operation.name)


def _derivative(node: Node, index: int) -> Node:
    """The partial derivative of a step by one argument: the one written out, or else JAX's."""
    assert node.operation
    if written := _written_derivatives(node.operation):
        return written(node, *node.args)[index]
    if not (form := node.operation.jax):
        raise Untraceable(f"there is no rule for the derivative of {node.name}")

    def slope(*args: jax.Array) -> jax.Array:
        before, after = args[:index], args[index + 1 :]
        return jax.jvp(lambda arg: form(*before, arg, *after), (args[index],), (1.0,))[1]

    return trace_jax(slope, list(node.args)).item()
