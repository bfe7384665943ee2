"""What SymPy's classes stand for, by their names. A rule that doesn't apply is Untraceable."""

import math
from collections.abc import Callable
from functools import partial

from ..._graph.complexes import Complex, Scalar, call_scalar
from ..._graph.functions import Untraceable, call
from ..._graph.node import ONE, TRUE, UNDEFINED, ZERO, Node
from ..text.library import FUNCTIONS, folded, reciprocal

Rule = Callable[..., Scalar]


def _product(*factors: Scalar) -> Scalar:
    """A product, with SymPy's a * b**-1 as a / b, which has tighter bounds and rounds less."""
    result: Scalar = ONE
    for factor in sorted(factors, key=_is_reciprocal):
        if isinstance(factor, Node) and _is_reciprocal(factor):
            result = call_scalar("divide", result, factor.args[1])
        else:
            result = call_scalar("multiply", result, factor)
    return result


def _is_reciprocal(a: Scalar) -> bool:
    return isinstance(a, Node) and a.name == "divide" and a.args[0].value == 1


def _piecewise(*parts: Scalar) -> Scalar:
    result: Scalar = UNDEFINED
    for value, condition in reversed(list(zip(parts[::2], parts[1::2], strict=True))):
        result = value if condition is TRUE else call_scalar("where", condition, value, result)
    return result


def _of_one_argument(name: str, a: Scalar, *more: Scalar) -> Scalar:
    if more:
        raise Untraceable(f"there is no rule for {name} of several arguments")
    return call_scalar(name, a)


def _from_below(name: str, a: Scalar) -> Scalar:
    """An inverse function, which right of 1 SymPy takes from below its cut, and NumPy above."""
    result = call_scalar(name, a)
    if not (isinstance(a, Complex) and isinstance(result, Complex) and a.im is ZERO):
        return result
    return Complex(result.re, result.im * -call("clip", a.re, -1, 1))


def _hankel(sign: int, order: Scalar, a: Scalar) -> Scalar:
    j, y = (call_scalar(name, order, a) for name in ("jv", "yv"))
    return call_scalar("add", j, call_scalar("multiply", sign * 1j, y))


def _singularity(x: Scalar, start: Scalar, order: Scalar) -> Node:
    """Macaulay's bracket. A negative order is an impulse, which is 0 wherever it could be drawn."""
    if not (isinstance(x, Node) and isinstance(start, Node) and isinstance(order, Node)):
        raise Untraceable("there is no rule for a complex argument")
    if order.value is not None and order.value > 0:
        return call("maximum", x - start, 0) ** order
    is_off = call("logical_or", call("less", x, start), call("less", order, 0))
    return call("where", is_off, 0, call("maximum", x - start, 0) ** order)


def _polygamma(order: Scalar, a: Scalar) -> Scalar:
    if order is not ZERO:
        raise Untraceable("there is no rule for polygamma")
    return call_scalar("digamma", a)


def _loggamma(a: Scalar) -> Scalar:
    if isinstance(a, Complex):
        return call_scalar("loggamma", a)
    return call("where", call("less", a, 0), math.nan, call("gammaln", a))


# These mean what their names, in lower case, mean in typed text.
_AS_IN_TEXT = """
    Pow Abs re im arg conjugate sign floor ceiling frac Mod Min Max Heaviside exp log LambertW
    sin cos tan sec csc cot sinh cosh tanh sech csch coth atan atan2 acot asinh acosh asech acsch
    factorial binomial gamma uppergamma beta erf erfc erfi erfinv erfcinv
    besselj bessely besseli besselk fresnels fresnelc Si Ci Shi Chi Ei li
"""
_RENAMED = {
    "Equality": "equal", "Unequality": "not_equal", "StrictLessThan": "less",
    "LessThan": "less_equal", "StrictGreaterThan": "greater", "GreaterThan": "greater_equal",
    "Not": "logical_not", "ITE": "where", "UnevaluatedExpr": "positive", "expint": "expint",
    "airyai": "airy_ai", "airybi": "airy_bi", "airyaiprime": "airy_ai_slope",
    "airybiprime": "airy_bi_slope", "elliptic_k": "ellipk",
}  # fmt: skip

RULES: dict[str, Rule] = {
    **{name: FUNCTIONS[name.lower()].build for name in _AS_IN_TEXT.split()},
    **{theirs: partial(call_scalar, ours) for theirs, ours in _RENAMED.items()},
    **{f"a{name}": partial(_from_below, f"arc{name}") for name in ("sin", "cos", "tanh")},
    **{name: folded(f"logical_{name.lower()}") for name in ("And", "Or", "Xor")},
    "asec": lambda a: _from_below("arccos", reciprocal(a)),
    "acsc": lambda a: _from_below("arcsin", reciprocal(a)),
    "acoth": lambda a: _from_below("arctanh", reciprocal(a)),
    "Add": folded("add"),
    "Mul": _product,
    "Implies": lambda a, b: call("logical_or", call("logical_not", a), b),
    "Piecewise": _piecewise,
    "sinc": lambda a: call_scalar("sinc", call_scalar("divide", a, math.pi)),
    "Li": lambda a: call_scalar("subtract", RULES["li"](a), RULES["li"](2.0)),
    "zeta": partial(_of_one_argument, "zeta"),
    "elliptic_e": partial(_of_one_argument, "ellipe"),
    "hankel1": partial(_hankel, 1),
    "hankel2": partial(_hankel, -1),
    "polygamma": _polygamma,
    "loggamma": _loggamma,
    "SingularityFunction": _singularity,
}

OF_COMPLEX = {"Abs", "re", "im", "arg"}
OF_REAL = {
    *("StrictLessThan", "LessThan", "StrictGreaterThan", "GreaterThan", "Equality", "Unequality"),
    *("Min", "Max", "Mod", "floor", "ceiling", "frac", "Heaviside", "atan2", "SingularityFunction"),
}

# Rules that can be given a real argument as a complex one.
CONTINUED = {"Pow", "log", "LambertW"}
CONTINUED |= {"asin", "acos", "asec", "acsc", "acosh", "atanh", "asech", "acoth"}
SOMETIMES_COMPLEX = {
    *CONTINUED,
    *("besselj", "bessely", "besseli", "besselk", "Ci", "Chi", "li", "Li", "expint", "uppergamma"),
    *("elliptic_k", "elliptic_e", "loggamma", "hankel1", "hankel2"),
}
