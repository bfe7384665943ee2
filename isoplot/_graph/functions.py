"""Real functions of nodes, by their NumPy and SciPy names, with NumPy's meaning."""

import math
from collections.abc import Callable
from functools import partial, reduce

from .node import ONE, ZERO, Node, Operand, apply, constant
from .operations import OPERATIONS, bessel, foreign_ufunc
from .special import SPECIAL


class Untraceable(TypeError):
    """The user's function does something that the graph can't express."""


def call(name: str, *operands: Operand) -> Node:
    """The node for a function in `FUNCTIONS`, with conditions and numbers converted as needed."""
    if name not in FUNCTIONS:
        raise Untraceable(f"there is no rule for {name}")
    args = [a if isinstance(a, Node) else constant(a) for a in operands]
    if name in _ON_CONDITIONS and all(arg.is_condition for arg in args):
        name = _ON_CONDITIONS[name]
    if name == "where":
        return _where(*args)
    convert = as_condition if name.startswith("logical_") else as_number
    return FUNCTIONS[name](*map(convert, args))


def as_number(a: Node) -> Node:
    return apply("where", a, 1.0, 0.0) if a.is_condition else a


def as_condition(a: Node) -> Node:
    return a if a.is_condition else call("not_equal", a, 0.0)


def _where(condition: Node, a: Node, b: Node) -> Node:
    condition = as_condition(condition)
    if a.is_condition and b.is_condition:
        otherwise = call("logical_and", call("logical_not", condition), b)
        return call("logical_or", call("logical_and", condition, a), otherwise)
    return apply("where", condition, as_number(a), as_number(b))


def _exclusive_or(a: Node, b: Node) -> Node:
    return _where(a, call("logical_not", b), b)


def _ignoring_nan(name: str, a: Node, b: Node) -> Node:
    return _where(call("isnan", a), b, _where(call("isnan", b), a, call(name, a, b)))


def _heaviside(a: Node, at_zero: Node) -> Node:
    return _where(call("equal", a, 0.0), at_zero, (call("sign", a) + 1) / 2)


def _logaddexp(a: Node, b: Node) -> Node:
    return call("maximum", a, b) + call("log1p", call("exp", -call("absolute", a - b)))


def _bessel(name: str, order: Operand, a: Node) -> Node:
    value = order.value if isinstance(order, Node) else order
    if value is None:
        from scipy import special

        return apply(foreign_ufunc(getattr(special, name)), order, a)
    return apply(bessel(name, float(value)), a)


def _lambertw(a: Node, branch: Node = ZERO) -> Node:
    lower = _where(call("equal", branch, -1), call("lambertw_lower", a), constant(math.nan))
    return _where(call("equal", branch, 0), call("lambertw_upper", a), lower)


def _small_count(a: Node) -> int | None:
    return int(a.value) if a.value in range(41) else None  # each adds steps to the graph


def _binom(n: Node, k: Node) -> Node:
    """n choose k. For a small whole k it is a polynomial, though its gammas have poles."""
    if not (count := _small_count(k)):
        return apply(SPECIAL["binom"], n, k)
    return reduce(lambda result, i: result * (n - i) / (i + 1), range(count), ONE)


def _upper_gamma(a: Node, x: Node) -> Node:
    """The upper incomplete gamma function, which for a whole a > 0 is real at x < 0 too."""
    result = apply(SPECIAL["upper_gamma"], a, x)
    if not (count := _small_count(a)):
        return result
    series = reduce(lambda rest, k: 1 + rest * x / k, range(count - 1, 0, -1), ONE)
    return _where(call("less", x, 0), call("gamma", a) * call("exp", -x) * series, result)


_ON_CONDITIONS = {
    "add": "logical_or",
    "maximum": "logical_or",
    "fmax": "logical_or",
    "bitwise_or": "logical_or",
    "multiply": "logical_and",
    "minimum": "logical_and",
    "fmin": "logical_and",
    "bitwise_and": "logical_and",
    "bitwise_xor": "logical_xor",
    "not_equal": "logical_xor",
    "invert": "logical_not",
}


def _only_on_conditions(*_: Node) -> Node:
    raise Untraceable("&, |, ^ and ~ need conditions")


FUNCTIONS: dict[str, Callable[..., Node]] = {
    **{name: partial(apply, name) for name in OPERATIONS},
    **{name: partial(apply, operation) for name, operation in SPECIAL.items()},
    **dict.fromkeys(("bitwise_and", "bitwise_or", "bitwise_xor", "invert"), _only_on_conditions),
    **dict.fromkeys(("positive", "real", "conjugate"), lambda a: a),
    **dict.fromkeys(("radians", "deg2rad"), lambda a: a * (math.pi / 180)),
    **dict.fromkeys(("degrees", "rad2deg"), lambda a: a * (180 / math.pi)),
    **{name: partial(_bessel, name) for name in ("jv", "yv", "iv", "kv")},
    **{f"{kind}n": partial(_bessel, f"{kind}v") for kind in "yk"},
    **{f"{kind}{n}": partial(_bessel, f"{kind}v", n) for kind in "jyik" for n in (0, 1)},
    "imag": lambda a: ZERO,
    "angle": lambda a: call("arctan2", 0.0, a),
    "fabs": partial(apply, "absolute"),
    "float_power": partial(apply, "power"),
    "psi": partial(apply, "digamma"),
    "square": lambda a: a * a,
    "reciprocal": lambda a: 1 / a,
    "exp2": lambda a: apply("power", 2.0, a),
    "log2": lambda a: call("log", a) / math.log(2),
    "log10": lambda a: call("log", a) / math.log(10),
    "logaddexp": _logaddexp,
    "logaddexp2": lambda a, b: _logaddexp(a * math.log(2), b * math.log(2)) / math.log(2),
    "ldexp": lambda a, n: a * apply("power", 2.0, n),
    "ndtr": lambda a: call("erfc", a * -math.sqrt(0.5)) / 2,
    "floor_divide": lambda a, b: call("floor", a / b),
    "fmod": lambda a, b: a - b * call("trunc", a / b),
    "fmin": partial(_ignoring_nan, "minimum"),
    "fmax": partial(_ignoring_nan, "maximum"),
    "clip": lambda a, low, high: call("minimum", call("maximum", a, low), high),
    "cosine_integral_re": lambda a: call("cosine_integral", call("absolute", a)),
    "cosh_integral_re": lambda a: call("cosh_integral", call("absolute", a)),
    "log_integral": lambda a: a if a is ZERO else call("expi", call("log", a)),
    "expint": lambda n, a: a ** (n - 1) * call("upper_gamma", 1 - n, a),
    "exp1": lambda a: call("upper_gamma", 0, a),
    "ndtri": lambda a: call("erfcinv", 2 * a) * -math.sqrt(2),
    "logit": lambda a: call("log", a) - call("log1p", -a),
    "lambertw": _lambertw,
    "binom": _binom,
    "upper_gamma": _upper_gamma,
    "heaviside": _heaviside,
    "copysign": lambda a, b: call("absolute", a) * call("where", call("less", b, 0.0), -1, 1),
    "signbit": lambda a: call("less", a, 0.0),
    "isfinite": lambda a: call("logical_not", call("add", call("isnan", a), call("isinf", a))),
    "greater": lambda a, b: apply("less", b, a),
    "greater_equal": lambda a, b: apply("less_equal", b, a),
    "not_equal": lambda a, b: apply("logical_not", apply("equal", a, b)),
    "logical_xor": _exclusive_or,
}
