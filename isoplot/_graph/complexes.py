"""Complex arithmetic, written out as pairs of real nodes.

Functions take their principal values. On a branch cut they take NumPy's, from above.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Complex as Number

import numpy as np

from .._util.types import AnyFunction
from .foreign import COMPLEX_FORMS, parts_of
from .functions import Untraceable, as_condition, as_number, call
from .intervals.arithmetic import raised
from .node import ONE, ZERO, Node, apply, constant, in_order


@dataclass(frozen=True)
class Complex:
    re: Node
    im: Node


Scalar = Node | Complex


class Unordered(Untraceable):
    """An order is asked of a complex number. That is the user's mistake, not a missing rule."""

    def __init__(self) -> None:
        super().__init__(
            "complex numbers have no order; compare abs(z), or the real or imaginary part"
        )


def scalar(value: object) -> Scalar:
    """A node or a pair of them as it is, and a number as a constant."""
    if isinstance(value, Node | Complex):
        return value
    if isinstance(value, np.ndarray) and not value.ndim:
        return scalar(value[()])
    if isinstance(value, complex | np.complexfloating):
        return Complex(constant(value.real), constant(value.imag + 0.0))
    if not isinstance(value, Number | np.bool_):
        raise Untraceable(f"a {type(value).__name__} is not a number")
    return constant(value)


def call_scalar(name: str, *values: object) -> Scalar:
    """The result of `functions.call`, for arguments that may be complex."""
    args = [scalar(value) for value in values]
    real = [arg for arg in args if isinstance(arg, Node)]
    if len(real) == len(args):
        return call(name, *real)
    if name == "where":
        return _where(*args)
    if name.startswith("logical_"):
        return call(name, *map(truth_of, args))
    if name in _ORDERING:
        return call(name, *map(_ordered, args))
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*map(lifted, args))
    if name in COMPLEX_FORMS:
        return _special(name, *args)
    raise Untraceable(f"there is no rule for {name} of a complex number")


def has_complex_rule(name: str) -> bool:
    return name in _FUNCTIONS or name in _ORDERING or name.startswith("logical_")


def lifted(a: Scalar) -> Complex:
    return a if isinstance(a, Complex) else Complex(as_number(a), ZERO)


def truth_of(a: Scalar) -> Node:
    return as_condition(a) if isinstance(a, Node) else call("logical_or", a.re, a.im)


def nodes_of(*args: Scalar) -> list[Node]:
    """The real arguments of an operation from `foreign.parts_of`."""
    pairs = ((arg.re, arg.im) if isinstance(arg, Complex) else (as_number(arg),) for arg in args)
    return [node for pair in pairs for node in pair]


def sampled(f: AnyFunction, *args: Scalar, cost: int = 200) -> Complex:
    """The nodes for a function of arrays that has a complex result, and no bounds."""
    kinds = "".join("c" if isinstance(arg, Complex) else "f" for arg in args)
    return Complex(*(apply(part, *nodes_of(*args)) for part in parts_of(f, kinds, cost=cost)))


def _special(name: str, *args: Scalar) -> Complex:
    if name == "lambertw" and (result := _lambertw_of_real(*args)):
        return result
    try:
        COMPLEX_FORMS[name](*(1 + 1j if isinstance(arg, Complex) else 1.0 for arg in args))
    except TypeError:
        raise Untraceable(f"SciPy has no {name} of this complex argument") from None
    return sampled(COMPLEX_FORMS[name], *args)


def _lambertw_of_real(a: Scalar, branch: Scalar = ZERO) -> Complex | None:
    z, k = lifted(a), branch.value if isinstance(branch, Node) else None
    if z.im is not ZERO or k not in (0, -1):
        return None
    name = "lambertw_lower" if k else "lambertw_upper"
    return Complex(call(f"{name}_re", z.re), call(f"{name}_im", z.re))


def _ordered(a: Scalar) -> Node:
    if isinstance(a, Complex) and not _is_real(a):
        raise Unordered
    return a.re if isinstance(a, Complex) else a


def _where(condition: Scalar, a: Scalar, b: Scalar) -> Scalar:
    choose = partial(call, "where", truth_of(condition))
    if isinstance(a, Node) and isinstance(b, Node):
        return choose(a, b)
    a, b = lifted(a), lifted(b)
    return Complex(choose(a.re, b.re), choose(a.im, b.im))


def _is_real(a: Complex) -> bool:
    """Whether the imaginary part is the constant 0, whose sign picks a side of a cut."""
    return a.im.value == 0


def _side(a: Complex) -> float:
    return math.copysign(1, a.im.value)


def _times(a: Node, b: Node) -> Node:
    """The product of two parts, one of which may be absent."""
    return ZERO if a is ZERO or b is ZERO else a * b


def _add(a: Complex, b: Complex) -> Complex:
    return Complex(a.re + b.re, a.im + b.im)


def _subtract(a: Complex, b: Complex) -> Complex:
    return Complex(a.re - b.re, a.im - b.im)


def _multiply(a: Complex, b: Complex) -> Complex:
    if a == b:
        return Complex(a.re**2 - a.im**2, 2 * _times(a.re, a.im))
    re = _times(a.re, b.re) - _times(a.im, b.im)
    return Complex(re, _times(a.re, b.im) + _times(a.im, b.re))


def _scaled(a: Complex, factor: float) -> Complex:
    return _multiply(a, lifted(constant(factor)))


def _divide(a: Complex, b: Complex) -> Complex:
    if not _is_real(b):
        a, b = _multiply(a, Complex(b.re, -b.im)), lifted(b.re**2 + b.im**2)
    return Complex(a.re / b.re, ZERO if a.im is ZERO else a.im / b.re)


def _polar(radius: Node, angle: Node) -> Complex:
    return Complex(radius * call("cos", angle), _times(radius, call("sin", angle)))


def _absolute(a: Complex) -> Node:
    return call("absolute", a.re) if _is_real(a) else call("hypot", a.re, a.im)


def _angle(a: Complex) -> Node:
    if _is_real(a):
        return call("maximum", -call("sign", a.re), 0) * (_side(a) * math.pi)
    return call("arctan2", a.im, a.re)


def _exp(a: Complex) -> Complex:
    return _polar(call("exp", a.re), a.im)


def _expm1(a: Complex) -> Complex:
    re = call("expm1", a.re) * call("cos", a.im) - 2 * call("sin", a.im / 2) ** 2
    return Complex(re, _exp(a).im)


def _log(a: Complex) -> Complex:
    return Complex(call("log", _absolute(a)), _angle(a))


def _sqrt(a: Complex) -> Complex:
    if _is_real(a):  # the angle would jump at 0, where the root doesn't
        re, im = (call("sqrt", call("maximum", part, 0)) for part in (a.re, 0 - a.re))
        return Complex(re, im * _side(a))
    return _polar(call("sqrt", _absolute(a)), _angle(a) / 2)


def _whole_power(a: Complex, n: int) -> Complex:
    if n < 0:
        return _divide(lifted(ONE), _whole_power(a, -n))
    return raised(a, n, _multiply) if n else lifted(ONE)


def _power(a: Complex, b: Complex) -> Complex:
    if not _is_real(b):
        return _exp(_multiply(b, _log(a)))
    n = b.re.value
    if n is not None and abs(n) < 2**20 and 2 * n % 1 == 0:
        return _whole_power(_sqrt(a), int(2 * n)) if n % 1 else _whole_power(a, int(n))
    return _polar(_absolute(a) ** b.re, _times(_angle(a), b.re))


def _sum_rule(names: str, sign: float = 1) -> Callable[[Complex], Complex]:
    """A function whose parts are p(re) q(im) and sign r(re) s(im), for the `names` p q r s."""
    p, q, r, s = names.split()
    return lambda a: Complex(
        call(p, a.re) * call(q, a.im), _times(sign * call(r, a.re), call(s, a.im))
    )


_sin, _cos = _sum_rule("sin cosh cos sinh"), _sum_rule("cos cosh sin sinh", -1)
_sinh, _cosh = _sum_rule("sinh cos cosh sin"), _sum_rule("cosh cos sinh sin")


def _tanh(a: Complex) -> Complex:
    """sinh / cosh, in a form that can't overflow."""
    tanh, damped = call("tanh", a.re), call("cos", a.im) / call("cosh", a.re)
    im = _times(call("sin", a.im), damped / call("cosh", a.re))
    return _divide(Complex(tanh, im), lifted(tanh**2 + damped**2))


def _mirrored(name: str, f: Callable[[Complex], Complex]) -> Callable[[Complex], Complex]:
    """f(iz) / i for an odd f, which is real for a real z."""

    def g(a: Complex) -> Complex:
        if _is_real(a):
            return lifted(call(name, a.re))
        result = f(Complex(a.im, a.re))
        return Complex(result.im, result.re)

    return g


def _tan(a: Complex) -> Scalar:
    """The tangent. On a stretch of real arguments, as of a square root, it has plain poles.

    The general form is 0/0 there, on which bounds prove far less.
    """
    general = _mirrored("tan", _tanh)(a)
    if not any(node.name == "maximum" for node in in_order([a.im])):
        return general
    return _where(call("equal", a.im, 0), call("tan", a.re), general)


def _one_minus(a: Complex) -> Complex:
    return Complex(1 - a.re, -a.im)


def _one_plus(a: Complex) -> Complex:
    return Complex(1 + a.re, a.im)


# These three are Kahan's forms. Their square roots have cuts only where the functions do.
def _arcsin(a: Complex) -> Complex:
    p, q = _sqrt(_one_minus(a)), _sqrt(_one_plus(a))
    re = call("arctan2", a.re, p.re * q.re - p.im * q.im)
    return Complex(re, call("arcsinh", p.re * q.im - p.im * q.re))


def _arccos(a: Complex) -> Complex:
    p, q = _sqrt(_one_minus(a)), _sqrt(_one_plus(a))
    return Complex(2 * call("arctan2", p.re, q.re), call("arcsinh", p.im * q.re - p.re * q.im))


def _arccosh(a: Complex) -> Complex:
    p, q = _sqrt(Complex(a.re - 1, a.im)), _sqrt(_one_plus(a))
    return Complex(call("arcsinh", p.re * q.re + p.im * q.im), 2 * call("arctan2", p.im, q.re))


def _arctanh(a: Complex) -> Complex:
    return _scaled(_subtract(_log(_one_plus(a)), _log(_one_minus(a))), 0.5)


def _at_zero(value: Node, a: Complex, elsewhere: Complex) -> Scalar:
    return _where(call("equal", _absolute(a), 0), value, elsewhere)


def _sinc(a: Complex) -> Scalar:
    return _at_zero(ONE, a, _divide(_sin(_scaled(a, math.pi)), _scaled(a, math.pi)))


def _beta(a: Complex, b: Complex) -> Complex:
    first, second, both = (_special("loggamma", arg) for arg in (a, b, _add(a, b)))
    return _exp(_subtract(_add(first, second), both))


def _binom(n: Complex, k: Complex) -> Complex:
    beta = _beta(_one_plus(k), _one_plus(_subtract(n, k)))
    return _whole_power(_multiply(_one_plus(n), beta), -1)


def _of_parts(name: str, join: str) -> Callable[..., Node]:
    return lambda *args: call(
        join, call(name, *(a.re for a in args)), call(name, *(a.im for a in args))
    )


_ORDERING = {"less", "less_equal", "greater", "greater_equal"}
_ORDERING |= {"minimum", "maximum", "fmin", "fmax", "clip"}

_FUNCTIONS: dict[str, Callable[..., Scalar]] = {
    "add": _add,
    "subtract": _subtract,
    "negative": lambda a: Complex(0 - a.re, 0 - a.im),
    "positive": lambda a: a,
    "conjugate": lambda a: Complex(a.re, 0 - a.im),
    "real": lambda a: a.re,
    "imag": lambda a: a.im,
    "multiply": _multiply,
    "divide": _divide,
    "power": _power,
    "float_power": _power,
    "square": lambda a: _whole_power(a, 2),
    "reciprocal": lambda a: _whole_power(a, -1),
    "sqrt": _sqrt,
    "absolute": _absolute,
    "angle": _angle,
    "sign": lambda a: _at_zero(ZERO, a, _divide(a, lifted(_absolute(a)))),
    "rint": lambda a: Complex(call("rint", a.re), call("rint", a.im)),
    "exp": _exp,
    "exp2": lambda a: _exp(_scaled(a, math.log(2))),
    "expm1": _expm1,
    "expit": lambda a: _whole_power(_one_plus(_exp(_scaled(a, -1))), -1),
    "log": _log,
    "log2": lambda a: _scaled(_log(a), 1 / math.log(2)),
    "log10": lambda a: _scaled(_log(a), 1 / math.log(10)),
    "log1p": lambda a: _log(_one_plus(a)),
    "sin": _sin,
    "cos": _cos,
    "tan": _tan,
    "sinc": _sinc,
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": _tanh,
    "arcsin": _arcsin,
    "arccos": _arccos,
    "arctan": _mirrored("arctan", _arctanh),
    "arcsinh": _mirrored("arcsinh", _arcsin),
    "arccosh": _arccosh,
    "arctanh": _arctanh,
    "equal": _of_parts("equal", "logical_and"),
    "not_equal": _of_parts("not_equal", "logical_or"),
    "isnan": _of_parts("isnan", "logical_or"),
    "isinf": _of_parts("isinf", "logical_or"),
    "isfinite": _of_parts("isfinite", "logical_and"),
    "log_integral": lambda a: _special("expi", _log(a)),
    "beta": _beta,
    "binom": _binom,
    **{f"{k}{n}": partial(_special, f"{k}v", constant(n)) for k in "jyik" for n in (0, 1)},
}
