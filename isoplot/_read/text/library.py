"""The functions and constants that a typed equation may name."""

import math
import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from ..._graph.functions import call
from ..._graph.node import ONE, Node, constant


class Builtin(NamedTuple):
    build: Callable[..., Node]
    least: int = 1  # arguments
    most: float = 1


CONSTANTS = {
    **dict.fromkeys(("pi", "π"), constant(math.pi)),
    **dict.fromkeys(("tau", "τ"), constant(math.tau)),
    "e": constant(math.e),
    "inf": constant(math.inf),
    "nan": constant(math.nan),
}


def real_power(base: Node, exponent: Fraction) -> Node:
    """A power that, under an odd denominator, is defined for a negative base too."""
    if exponent.denominator == 1 or exponent.denominator % 2 == 0:
        return call("power", base, float(exponent))
    if exponent.denominator == 3:
        return call("cbrt", base) ** exponent.numerator
    if exponent.numerator % 2 == 0:
        return call("absolute", base) ** float(exponent)
    # Unlike sign(x) |x|^p, this form shows the interval rules that the root is continuous.
    size = abs(float(exponent))
    root = call("maximum", base, 0) ** size - call("maximum", call("negative", base), 0) ** size
    return root if exponent > 0 else 1 / root


def _root(a: Node, degree: Node) -> Node:
    if degree.value is None:
        size = call("absolute", a) ** (1 / degree)
        is_odd = call("equal", call("remainder", degree, 2), 1)
        return call("where", is_odd, call("sign", a) * size, a ** (1 / degree))
    if degree.value and float(degree.value).is_integer():
        return real_power(a, Fraction(1, int(degree.value)))
    return a ** (1 / degree)


def _log(a: Node, base: Node | None = None) -> Node:
    return call("log", a) if base is None else call("log", a) / call("log", base)


def _arctan(a: Node, b: Node | None = None) -> Node:
    return call("arctan", a) if b is None else call("arctan2", a, b)


def _factorial(a: Node) -> Node:
    return call("gamma", a + 1)


def _binomial(n: Node, k: Node) -> Node:
    return _factorial(n) / (_factorial(k) * _factorial(n - k))


def _beta(a: Node, b: Node) -> Node:
    return call("gamma", a) * call("gamma", b) / call("gamma", a + b)


def _same_as(name: str, count: int = 1) -> Builtin:
    return Builtin(partial(call, name), count, count)


def _of_many(name: str) -> Builtin:
    return Builtin(lambda *args: reduce(partial(call, name), args), 2, math.inf)


def _one_over(name: str) -> Builtin:
    return Builtin(lambda a: 1 / call(name, a))


def _of_one_over(name: str) -> Builtin:
    return Builtin(lambda a: call(name, 1 / a))


_AS_IN_NUMPY = """
    sin cos tan sinh cosh tanh arcsin arccos arcsinh arccosh arctanh sinc radians degrees
    sqrt cbrt square exp exp2 expm1 log2 log10 log1p floor ceil trunc sign
    gamma gammaln digamma erf erfc erfinv expit j0 j1 y0 y1 i0 i1 k0 k1
"""

_FUNCTIONS = {
    **{name: _same_as(name) for name in _AS_IN_NUMPY.split()},
    **{name: _same_as(name, 2) for name in ("arctan2", "fmod", "copysign", "logaddexp")},
    **{f"bessel{kind}": _same_as(f"{kind}v", 2) for kind in "jyik"},
    "abs": _same_as("absolute"),
    "round": _same_as("rint"),
    "mod": _same_as("remainder", 2),
    "pow": _same_as("power", 2),
    "clip": _same_as("clip", 3),
    "where": _same_as("where", 3),
    "min": _of_many("minimum"),
    "max": _of_many("maximum"),
    "hypot": _of_many("hypot"),
    "sec": _one_over("cos"),
    "csc": _one_over("sin"),
    "cot": Builtin(lambda a: call("cos", a) / call("sin", a)),
    "sech": _one_over("cosh"),
    "csch": _one_over("sinh"),
    "coth": _one_over("tanh"),
    "arctan": Builtin(_arctan, 1, 2),
    "arcsec": _of_one_over("arccos"),
    "arccsc": _of_one_over("arcsin"),
    "arccot": _of_one_over("arctan"),
    "arcsech": _of_one_over("arccosh"),
    "arccsch": _of_one_over("arcsinh"),
    "arccoth": _of_one_over("arctanh"),
    "ln": _same_as("log"),
    "log": Builtin(_log, 1, 2),
    "root": Builtin(_root, 2, 2),
    "frac": Builtin(lambda a: call("remainder", a, ONE)),
    "heaviside": Builtin(lambda a, at_zero=0.5: call("heaviside", a, at_zero), 1, 2),
    "factorial": Builtin(_factorial),
    "binomial": Builtin(_binomial, 2, 2),
    "beta": Builtin(_beta, 2, 2),
}

_CIRCULAR = ("sin", "cos", "tan", "sec", "csc", "cot")
INVERSES = {name + h: f"arc{name}{h}" for name in _CIRCULAR for h in ("", "h")}

_OTHER_NAMES = {
    **{f"a{name}": inverse for name, inverse in INVERSES.items()},
    **{f"ar{name}h": f"arc{name}h" for name in _CIRCULAR},
    **{f"{kind}{suffix}": f"bessel{kind}" for kind in "jyik" for suffix in "vn" if kind != "i"},
    **dict.fromkeys(("absolute", "fabs"), "abs"),
    **dict.fromkeys(("sgn", "signum"), "sign"),
    "lgamma": "gammaln",
    "iv": "besseli",
    "atan2": "arctan2",
    "cosec": "csc",
    "ceiling": "ceil",
    "rint": "round",
    "fract": "frac",
    "remainder": "mod",
    "power": "pow",
    "nthroot": "root",
    "minimum": "min",
    "maximum": "max",
    "clamp": "clip",
    "if": "where",
    "sigmoid": "expit",
    "Γ": "gamma",
}

FUNCTIONS = _FUNCTIONS | {other: _FUNCTIONS[name] for other, name in _OTHER_NAMES.items()}

_SUBSCRIPTED = re.compile(r"(log_?|[jyik]_|j)([0-9]{1,6})")


def builtin(name: str) -> Builtin | None:
    """The function with a lower-case name, which may end in a base or order: log_3, j_2."""
    if name in FUNCTIONS or not (match := _SUBSCRIPTED.fullmatch(name)):
        return FUNCTIONS.get(name)
    subscript = constant(float(match[2]))
    if name.startswith("log"):
        return Builtin(lambda a: _log(a, subscript))
    return Builtin(partial(call, f"{name[0]}v", subscript))
