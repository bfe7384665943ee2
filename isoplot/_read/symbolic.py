"""Read a SymPy expression or relation, by walking its tree into nodes."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np
import sympy
from sympy.core.function import AppliedUndef

from .._graph.complexes import Scalar, call_scalar, scalar
from .._graph.functions import call
from .._graph.node import COORDINATES, FALSE, TRUE, Node, apply, constant, variable
from .._graph.operations import Operation
from .._types import Array
from .black_box import complex_result
from .formula import Formula, formula_of
from .text.library import FUNCTIONS, INVERSES
from .text.mistakes import quoted


def read_sympy(
    expr: Any, parameter_names: Collection[str], variables: Sequence[str] | None
) -> Formula:
    """The formula for `expr`, whose symbols are matched by name."""
    declared = 3 if len(variables or ()) == 3 else 0
    if isinstance(expr, sympy.Eq) and isinstance(expr.lhs, AppliedUndef):  # as from dsolve
        expr = sympy.Lambda(expr.lhs.args, expr.rhs)
    if isinstance(expr, sympy.Lambda):
        arguments = [s.name for s in expr.variables if s.name not in parameter_names]
        expr, variables = expr.expr, variables or arguments
        declared = len(variables)
        if declared > 3:
            raise TypeError(
                f"f must take 1, 2 or 3 coordinates, but it takes {declared}; "
                "give the others values with params="
            )
    names = dict(zip(variables or "xyz", COORDINATES, strict=False))
    names |= {name: variable(name) for name in parameter_names}
    root = _walked(expr.as_expr() if isinstance(expr, sympy.Poly) else expr, names)
    if not isinstance(root, Node):
        raise complex_result()
    return formula_of(root, declared)


def _walked(root: Any, names: Mapping[str, Node]) -> Scalar:
    """A loop, not a recursion, and each shared subexpression once."""
    done: dict[Any, Scalar] = {}
    stack = [root]
    while stack:
        expr = stack[-1]
        parts = _parts(expr)
        if waiting := [part for part in parts if part not in done]:
            stack += waiting
        elif stack.pop() not in done:
            args = [done[part] for part in parts]
            done[expr] = _combined(expr, args) if args else _leaf(expr, names)
    return done[root]


def _parts(expr: Any) -> Sequence[Any]:
    if isinstance(expr, sympy.Piecewise):
        return [part for pair in expr.args for part in pair.args]
    is_function = isinstance(expr, sympy.Function) and not isinstance(expr, AppliedUndef)
    return expr.args if is_function or type(expr).__name__ in _RULES else ()


def _leaf(expr: Any, names: Mapping[str, Node]) -> Scalar:
    if isinstance(expr, sympy.Symbol):
        if expr.name in names:
            return names[expr.name]
        raise ValueError(
            f"f has the symbol {quoted(expr.name)}, but the names here are {', '.join(names)}; "
            "give it a value with params=, or name the coordinates with variables="
        )
    if expr is sympy.true or expr is sympy.false:
        return TRUE if expr else FALSE
    if not getattr(expr, "is_number", False):
        raise _unreadable(type(expr))
    value = complex(expr)
    return scalar(value.real if value.imag == 0 or math.isnan(value.imag) else value)


def _combined(expr: Any, args: list[Scalar]) -> Scalar:
    name = type(expr).__name__
    if name in _RULES:
        return _RULES[name](*args)
    real = [arg for arg in args if isinstance(arg, Node)]
    if len(real) < len(args):
        raise ValueError(f"f has {name} of a complex number, which isn't supported; use a callable")
    if name in _AS_IN_TEXT:
        return FUNCTIONS[name.lower()].build(*real)
    return apply(_by_scipy(expr.func, len(real)), *real)


@lru_cache(maxsize=256)
def _by_scipy(function: Any, arity: int) -> Operation:
    """A special function that the graph lacks. It is sampled, as it has no bounds."""
    dummies = sympy.symbols(f"a:{arity}", cls=sympy.Dummy)

    def real_values(*args: Array) -> Array:
        values = np.asarray(numeric(*args))
        return np.where(values.imag == 0, values.real, np.nan)

    try:
        numeric = sympy.lambdify(dummies, function(*dummies), "scipy")
        with np.errstate(all="ignore"):
            real_values(*[np.ones(2)] * arity)
    except (NameError, NotImplementedError, TypeError, ValueError):
        raise _unreadable(function) from None
    return Operation(f"sympy {function.__name__}", arity, real_values)


def _unreadable(kind: Any) -> ValueError:
    return ValueError(
        f"f has a SymPy {quoted(kind.__name__)}, which can't be evaluated here; "
        "remove it with .doit(), .subs() or .rewrite(), or pass a callable"
    )


def _folded(name: str) -> Callable[..., Scalar]:
    return lambda *args: reduce(partial(call_scalar, name), args)


def _product(*factors: Scalar) -> Scalar:
    """SymPy writes a / b as a * b**-1, but a quotient has tighter bounds and rounds less."""
    result: Scalar = constant(1.0)
    for factor in sorted(factors, key=_is_reciprocal):
        if isinstance(factor, Node) and _is_reciprocal(factor):
            result = call_scalar("divide", result, factor.args[1])
        else:
            result = call_scalar("multiply", result, factor)
    return result


def _is_reciprocal(a: Scalar) -> bool:
    return isinstance(a, Node) and a.name == "divide" and a.args[0].value == 1


def _piecewise(*parts: Scalar) -> Scalar:
    result: Scalar = constant(math.nan)
    for value, condition in reversed(list(zip(parts[::2], parts[1::2], strict=True))):
        result = value if condition is TRUE else call_scalar("where", condition, value, result)
    return result


def _polygamma(order: Node, a: Node) -> Node:
    if order.value == 0:
        return call("digamma", a)
    return apply(_by_scipy(sympy.polygamma, 2), order, a)


_NUMPY_NAMES = {
    **{name: name for name in ["exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "conjugate"]},
    "Pow": "power",
    "Abs": "absolute",
    "re": "real",
    "im": "imag",
    "arg": "angle",
    "Equality": "equal",
    "Unequality": "not_equal",
    "StrictLessThan": "less",
    "LessThan": "less_equal",
    "StrictGreaterThan": "greater",
    "GreaterThan": "greater_equal",
    "Not": "logical_not",
    "ITE": "where",
    "UnevaluatedExpr": "positive",
}

_RULES: dict[str, Callable[..., Scalar]] = {
    **{theirs: partial(call_scalar, ours) for theirs, ours in _NUMPY_NAMES.items()},
    "Add": _folded("add"),
    "Mul": _product,
    "Min": _folded("minimum"),
    "Max": _folded("maximum"),
    "And": _folded("logical_and"),
    "Or": _folded("logical_or"),
    "Xor": _folded("logical_xor"),
    "Implies": lambda a, b: call("logical_or", call("logical_not", a), b),
    "Piecewise": _piecewise,
    "log": lambda *args: _folded("divide")(*(call_scalar("log", arg) for arg in args)),
    "sinc": lambda a: call_scalar("sinc", call_scalar("divide", a, math.pi)),
    "polygamma": _polygamma,
}

_AS_IN_TEXT = {
    *INVERSES,
    *(f"a{name}" for name in INVERSES),
    *(f"bessel{kind}" for kind in "jyik"),
    *("atan2", "floor", "ceiling", "frac", "sign", "Mod", "Heaviside"),
    *("gamma", "factorial", "binomial", "beta", "erf", "erfc", "erfinv"),
}
