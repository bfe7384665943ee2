"""The functions and constants that a typed equation may name."""

import math
import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from ..._graph.complexes import Complex, Scalar, call_scalar
from ..._graph.functions import call
from ..._graph.node import COORDINATES, ONE, UNDEFINED, ZERO, constant, variable


class Builtin(NamedTuple):
    build: Callable[..., Scalar]
    least: int = 1  # arguments
    most: float = 1


CONSTANTS = {
    **dict.fromkeys(("pi", "π"), constant(math.pi)),
    **dict.fromkeys(("tau", "τ"), constant(math.tau)),
    "e": constant(math.e),
    "inf": constant(math.inf),
    "nan": UNDEFINED,
}

IMAGINARY_UNIT = Complex(ZERO, ONE)

# Placeholders, until the whole text shows what its coordinates are. No parameter has such a key.
RADIUS, ANGLE, TIME = (variable((name,)) for name in "rθt")
POLAR = {"r": RADIUS, "θ": ANGLE, "theta": ANGLE}
VARYING = (*COORDINATES, RADIUS, ANGLE, TIME)


def real_power(base: Scalar, exponent: Fraction) -> Scalar:
    """A power that, under an odd denominator, is real for a negative base too."""
    if isinstance(base, Complex) or exponent.denominator == 1 or exponent.denominator % 2 == 0:
        return call_scalar("power", base, float(exponent))
    if exponent.denominator == 3:
        return call("cbrt", base) ** exponent.numerator
    if exponent.numerator % 2 == 0:
        return call("absolute", base) ** float(exponent)
    # Unlike sign(x) |x|^p, this form shows the interval rules that the root is continuous.
    size = abs(float(exponent))
    root = call("maximum", base, 0) ** size - call("maximum", call("negative", base), 0) ** size
    return root if exponent > 0 else 1 / root


def _root(a: Scalar, degree: Scalar) -> Scalar:
    if isinstance(a, Complex) or isinstance(degree, Complex):
        return call_scalar("power", a, reciprocal(degree))
    if degree.value is None:
        size = call("absolute", a) ** (1 / degree)
        is_odd = call("equal", call("remainder", degree, 2), 1)
        return call("where", is_odd, call("sign", a) * size, a ** (1 / degree))
    if degree.value and float(degree.value).is_integer():
        return real_power(a, Fraction(1, int(degree.value)))
    return a ** (1 / degree)


def reciprocal(a: Scalar) -> Scalar:
    return call_scalar("divide", 1.0, a)


def folded(name: str) -> Callable[..., Scalar]:
    """The function `name` of two arguments, extended to any number of them."""
    return lambda *args: reduce(partial(call_scalar, name), args)


def _log(a: Scalar, base: Scalar | None = None) -> Scalar:
    natural = call_scalar("log", a)
    return natural if base is None else call_scalar("divide", natural, call_scalar("log", base))


def _arctan(a: Scalar, b: Scalar | None = None) -> Scalar:
    return call_scalar("arctan", a) if b is None else call_scalar("arctan2", a, b)


def _same_as(name: str, count: int = 1) -> Builtin:
    return Builtin(partial(call_scalar, name), count, count)


def _of_many(name: str) -> Builtin:
    return Builtin(folded(name), 2, math.inf)


def _one_over(name: str) -> Builtin:
    return Builtin(lambda a: reciprocal(call_scalar(name, a)))


def _of_one_over(name: str) -> Builtin:
    return Builtin(lambda a: call_scalar(name, reciprocal(a)))


_AS_IN_NUMPY = """
    sin cos tan sinh cosh tanh arcsin arccos arcsinh arccosh arctanh sinc radians degrees
    sqrt cbrt square exp exp2 expm1 log2 log10 log1p floor ceil trunc sign
    gamma gammaln digamma erf erfc erfinv expit j0 j1 y0 y1 i0 i1 k0 k1
"""

_RECIPROCALS = {"sec": "cos", "csc": "sin", "cot": "tan"}
_RECIPROCALS |= {f"{name}h": f"{of}h" for name, of in _RECIPROCALS.items()}

_FUNCTIONS = {
    **{name: _same_as(name) for name in _AS_IN_NUMPY.split()},
    **{name: _same_as(name, 2) for name in ("arctan2", "fmod", "copysign", "logaddexp")},
    **{f"bessel{kind}": _same_as(f"{kind}v", 2) for kind in "jyik"},
    **{name: _one_over(of) for name, of in _RECIPROCALS.items() if name != "cot"},
    **{f"arc{name}": _of_one_over(f"arc{of}") for name, of in _RECIPROCALS.items()},
    "abs": _same_as("absolute"),
    "round": _same_as("rint"),
    "mod": _same_as("remainder", 2),
    "pow": _same_as("power", 2),
    "clip": _same_as("clip", 3),
    "where": _same_as("where", 3),
    "min": _of_many("minimum"),
    "max": _of_many("maximum"),
    "hypot": _of_many("hypot"),
    "cot": Builtin(lambda a: call_scalar("divide", call_scalar("cos", a), call_scalar("sin", a))),
    "arctan": Builtin(_arctan, 1, 2),
    "ln": _same_as("log"),
    "log": Builtin(_log, 1, 2),
    "root": Builtin(_root, 2, 2),
    "frac": Builtin(lambda a: call_scalar("remainder", a, ONE)),
    "heaviside": Builtin(lambda a, at_zero=0.5: call_scalar("heaviside", a, at_zero), 1, 2),
    "factorial": Builtin(lambda a: call_scalar("gamma", call_scalar("add", a, 1.0))),
    "binomial": _same_as("binom", 2),
    "beta": _same_as("beta", 2),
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

# Many of these are also products, as in a + bi or r e^x, or would do as the name of one's own
# function. So they give way to any reading that the other names allow.
UNRESERVED = {
    **{name: _same_as(name) for name in ("erfi", "erfcinv", "ellipk", "ellipe", "zeta")},
    **dict.fromkeys(("re", "Re", "real"), _same_as("real")),
    **dict.fromkeys(("im", "Im", "imag"), _same_as("imag")),
    **dict.fromkeys(("arg", "Arg"), _same_as("angle")),
    **dict.fromkeys(("conj", "conjugate"), _same_as("conjugate")),
    **dict.fromkeys(("binom", "nCr"), _same_as("binom", 2)),
    "Ai": _same_as("airy_ai"),
    "Bi": _same_as("airy_bi"),
    "fresnels": _same_as("fresnel_s"),
    "fresnelc": _same_as("fresnel_c"),
    "Si": _same_as("sine_integral"),
    "Ci": _same_as("cosine_integral"),
    "Shi": _same_as("sinh_integral"),
    "Chi": _same_as("cosh_integral"),
    "Ei": _same_as("expi"),
    "li": _same_as("log_integral"),
    "uppergamma": _same_as("upper_gamma", 2),
    "lambertw": Builtin(lambda a, branch=ZERO: call_scalar("lambertw", a, branch), 1, 2),
    "ζ": _same_as("zeta"),
    "β": _same_as("beta", 2),
    "gcd": _of_many("gcd"),
    "lcm": _of_many("lcm"),
}

RESERVED = _FUNCTIONS | {other: _FUNCTIONS[name] for other, name in _OTHER_NAMES.items()}
FUNCTIONS = RESERVED | {name.lower(): function for name, function in UNRESERVED.items()}

_SUBSCRIPTED = re.compile(r"(log_?|[jyik]_|j)([0-9]{1,6})")


def builtin(name: str) -> Builtin | None:
    """The function with a lower-case name, which may end in a base or order: log_3, j_2."""
    if name in FUNCTIONS or not (match := _SUBSCRIPTED.fullmatch(name)):
        return FUNCTIONS.get(name)
    subscript = constant(float(match[2]))
    if name.startswith("log"):
        return Builtin(lambda a: _log(a, subscript))
    return Builtin(partial(call_scalar, f"{name[0]}v", subscript))
