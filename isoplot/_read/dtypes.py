"""What NumPy's and JAX's dtypes mean for scalars.

A bool is a condition, an integer is a node with whole values, and a complex number is a pair.
Arithmetic in a narrow dtype rounds or wraps in a way that the graph doesn't, so it isn't traced.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._graph.complexes import Complex, Scalar, call_scalar, lifted, truth_of
from .._graph.functions import FUNCTIONS, Untraceable, as_number, call
from .._graph.node import Node

DType = np.dtype[Any]
Step = Callable[..., Scalar]

BOOL, INT, FLOAT, COMPLEX = map(np.dtype, (bool, np.int64, float, complex))
_WIDE = {BOOL, np.dtype(np.int32), INT, FLOAT, COMPLEX}


def check_wide(*dtypes: DType) -> None:
    for dtype in dtypes:
        if dtype not in _WIDE:
            raise Untraceable(f"arithmetic in {dtype} can't be traced")


def conversion(source: DType, target: DType) -> Step | None:
    """What a cast does to a scalar, or None if it does nothing."""
    if source.kind == target.kind or source.kind in "iu" and target.kind in "if":
        return None
    if target.kind in "bc":
        return truth_of if target.kind == "b" else lifted
    if source.kind == "b":
        return as_number
    return _real_part if target.kind == "f" else lambda a: call("trunc", _real_part(a))


def _real_part(a: Scalar) -> Node:
    return a.re if isinstance(a, Complex) else as_number(a)


def typed_rule(name: str, kind: str) -> Step:
    """The function `name` as the libraries have it, for arguments of one dtype `kind`."""
    if kind == "i" and name in _ON_INTEGERS:
        return partial(_ON_INTEGERS[name], name)
    if kind == "f" and name in _ON_FLOATS:
        return partial(_ON_FLOATS[name], name)
    if kind in "bc" or name.startswith("logical_"):
        return partial(call_scalar, name)
    return FUNCTIONS[name]


def _quotient(name: str, a: Node, b: Node) -> Node:
    if not b.value:
        raise Untraceable("integer division by what may be 0 can't be traced")
    return call(name, a, b)


def _integer_power(name: str, a: Node, b: Node) -> Node:
    choices = b.args[1:] if b.name == "where" else [b]
    if not all(choice.value is not None and choice.value >= 0 for choice in choices):
        raise Untraceable("an integer to a power that may be negative can't be traced")
    return call(name, a, b)


def _refused(name: str, *_: Node) -> Node:
    raise Untraceable(f"{name} of an integer can't be traced")


def _sign_bit(name: str, *args: Node) -> Node:
    """signbit or copysign, unless a value may rest at 0: the graph's zeros have no sign."""
    seen: set[Node] = set()
    stack = [args[-1]]
    while stack:
        node = stack.pop()
        if node.name in _RESTING or node.value == 0 and (seen or np.signbit(node.value)):
            raise Untraceable(f"{name} of what may be -0.0 can't be traced")
        if node not in seen and node.name not in _ENDS_OF_ZEROS:
            seen.add(node)
            stack += node.args
    return call(name, *args)


def _not_equal(name: str, a: Node, b: Node) -> Node:
    return call("isnan", a) if a is b else call(name, a, b)


_RESTING = {"floor", "ceil", "rint", "trunc", "sign", "where", "minimum", "maximum"}
_ENDS_OF_ZEROS = {"add", "subtract", "exp", "cos", "cosh"}

_ON_INTEGERS: dict[str, Step] = {
    **dict.fromkeys(("floor_divide", "remainder", "fmod"), _quotient),
    "power": _integer_power,
    "reciprocal": _refused,
}
_ON_FLOATS: dict[str, Step] = {"signbit": _sign_bit, "copysign": _sign_bit, "not_equal": _not_equal}
