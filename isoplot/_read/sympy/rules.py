"""What SymPy's classes stand for, by their names. A rule that doesn't apply is Untraceable."""

import math
from collections.abc import Callable
from functools import partial, reduce

from ..._graph.complexes import Complex, Scalar, call_scalar
from ..._graph.functions import Untraceable, call
from ..._graph.node import ONE, TRUE, ZERO, Node, constant

Rule = Callable[..., Scalar]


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


def _named(name: str, *counts: int) -> Rule:
    """Our function `name`, for as many arguments as one of `counts`, if any are given."""

    def rule(*args: Scalar) -> Scalar:
        if counts and len(args) not in counts:
            raise Untraceable(f"there is no rule for {name} of {len(args)} arguments")
        return call_scalar(name, *args)

    return rule


def _one_over(a: Scalar) -> Scalar:
    return call_scalar("divide", 1.0, a)


def _from_below(name: str) -> Rule:
    """On the cut to the right of 1, SymPy takes the value from below, and NumPy from above."""

    def rule(a: Scalar) -> Scalar:
        result = call_scalar(name, a)
        if not (isinstance(a, Complex) and isinstance(result, Complex) and a.im is ZERO):
            return result
        return Complex(result.re, result.im * -call("clip", a.re, -1, 1))

    return rule


def _hankel(sign: int) -> Rule:
    def rule(order: Scalar, a: Scalar) -> Scalar:
        j, y = (call_scalar(name, order, a) for name in ("jv", "yv"))
        return call_scalar("add", j, call_scalar("multiply", sign * 1j, y))

    return rule


def _of_reals(rule: Rule) -> Rule:
    def checked(*args: Scalar) -> Scalar:
        if any(isinstance(arg, Complex) for arg in args):
            raise Untraceable("there is no rule for a complex argument")
        return rule(*args)

    return checked


def _singularity(x: Node, start: Node, order: Node) -> Node:
    """A negative order is an impulse, which is 0 wherever it could be drawn."""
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


_SAME_NAME = """
    exp sin cos tan sinh cosh tanh conjugate floor sign
    gamma beta erf erfc erfi erfinv erfcinv expint
"""
_RENAMED = {
    "Pow": "power", "Abs": "absolute", "re": "real", "im": "imag", "arg": "angle",
    "Equality": "equal", "Unequality": "not_equal", "StrictLessThan": "less",
    "LessThan": "less_equal", "StrictGreaterThan": "greater", "GreaterThan": "greater_equal",
    "Not": "logical_not", "ITE": "where", "UnevaluatedExpr": "positive", "ceiling": "ceil",
    "Mod": "remainder", "Heaviside": "heaviside", "atan": "arctan", "atan2": "arctan2",
    "asinh": "arcsinh", "acosh": "arccosh", "binomial": "binom", "uppergamma": "upper_gamma",
    "besselj": "jv", "bessely": "yv", "besseli": "iv", "besselk": "kv", "LambertW": "lambertw",
    "airyai": "airy_ai", "airybi": "airy_bi", "airyaiprime": "airy_ai_slope",
    "airybiprime": "airy_bi_slope", "fresnels": "fresnel_s", "fresnelc": "fresnel_c",
    "Si": "sine_integral", "Ci": "cosine_integral", "Shi": "sinh_integral", "Chi": "cosh_integral",
    "Ei": "expi", "li": "log_integral", "elliptic_k": "ellipk",
}  # fmt: skip
_RECIPROCALS = {"sec": "cos", "csc": "sin", "sech": "cosh", "csch": "sinh", "coth": "tanh"}

RULES: dict[str, Rule] = {
    **{name: _named(name) for name in _SAME_NAME.split()},
    **{theirs: _named(ours) for theirs, ours in _RENAMED.items()},
    **{f"a{name}": _from_below(f"arc{name}") for name in ("sin", "cos", "tanh")},
    **{name: lambda a, of=of: _one_over(RULES[of](a)) for name, of in _RECIPROCALS.items()},
    **{
        f"a{name}": lambda a, of=of: RULES[f"a{of}"](_one_over(a))
        for name, of in (_RECIPROCALS | {"cot": "tan"}).items()
    },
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
    "cot": lambda a: call_scalar("divide", call_scalar("cos", a), call_scalar("sin", a)),
    "sinc": lambda a: call_scalar("sinc", call_scalar("divide", a, math.pi)),
    "frac": lambda a: call_scalar("remainder", a, ONE),
    "factorial": lambda a: call_scalar("gamma", call_scalar("add", a, ONE)),
    "Li": lambda a: call_scalar("subtract", RULES["li"](a), RULES["li"](2.0)),
    "zeta": _named("zeta", 1),
    "elliptic_e": _named("ellipe", 1),
    "hankel1": _hankel(1),
    "hankel2": _hankel(-1),
    "polygamma": _polygamma,
    "loggamma": _loggamma,
    "SingularityFunction": _of_reals(_singularity),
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
