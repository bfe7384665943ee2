"""Complex arithmetic, written out as pairs of real nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .functions import Untraceable, as_number, call
from .node import ONE, ZERO, Node, constant


@dataclass(frozen=True)
class Complex:
    re: Node
    im: Node


Scalar = Node | Complex


def scalar(value: Any) -> Scalar:
    """`value` if it is a node or a pair of them, else the constant that it is."""
    if isinstance(value, Node | Complex):
        return value
    if np.iscomplexobj(value):
        return Complex(constant(value.real), constant(value.imag))
    if value is None or isinstance(value, str | bytes):
        raise Untraceable(f"{value!r} is not a number")
    return constant(value)


def call_scalar(name: str, *values: Any) -> Scalar:
    """`functions.call`, for arguments that may be complex."""
    args = [scalar(value) for value in values]
    real = [arg for arg in args if isinstance(arg, Node)]
    if len(real) == len(args):
        return call(name, *real)
    if name == "where":
        a, b = map(_lifted, args[1:])
        return Complex(call(name, real[0], a.re, b.re), call(name, real[0], a.im, b.im))
    if name not in _FUNCTIONS:
        raise Untraceable(f"there is no rule for {name} of a complex number")
    return _FUNCTIONS[name](*map(_lifted, args))


def _lifted(a: Scalar) -> Complex:
    return a if isinstance(a, Complex) else Complex(as_number(a), ZERO)


def _times(a: Node, b: Node) -> Node:
    """The product of two parts, one of which may be absent."""
    return ZERO if a is ZERO or b is ZERO else a * b


def _multiply(a: Complex, b: Complex) -> Complex:
    if a == b:
        return Complex(a.re**2 - a.im**2, 2 * _times(a.re, a.im))
    re = _times(a.re, b.re) - _times(a.im, b.im)
    return Complex(re, _times(a.re, b.im) + _times(a.im, b.re))


def _divide(a: Complex, b: Complex) -> Complex:
    if b.im is ZERO:
        return Complex(a.re / b.re, a.im / b.re)
    product, norm = _multiply(a, Complex(b.re, -b.im)), b.re**2 + b.im**2
    return Complex(product.re / norm, product.im / norm)


def _polar(radius: Node, angle: Node) -> Complex:
    return Complex(radius * call("cos", angle), radius * call("sin", angle))


def _absolute(a: Complex) -> Node:
    return call("hypot", a.re, a.im)


def _angle(a: Complex) -> Node:
    return call("arctan2", a.im, a.re)


def _exp(a: Complex) -> Complex:
    return _polar(call("exp", a.re), a.im)


def _log(a: Complex) -> Complex:
    return Complex(call("log", _absolute(a)), _angle(a))


def _whole_power(a: Complex, n: int) -> Complex:
    if n < 0:
        return _divide(_lifted(ONE), _whole_power(a, -n))
    if n < 2:
        return a if n else _lifted(ONE)
    half = _whole_power(a, n // 2)
    square = _multiply(half, half)
    return _multiply(square, a) if n % 2 else square


def _power(a: Complex, b: Complex) -> Complex:
    if b.im is not ZERO:
        return _exp(_multiply(b, _log(a)))
    if b.re.value is not None and float(b.re.value).is_integer() and abs(b.re.value) < 2**20:
        return _whole_power(a, int(b.re.value))
    return _polar(_absolute(a) ** b.re, _angle(a) * b.re)


def _sum_rule(names: str, sign: float = 1) -> Callable[[Complex], Complex]:
    """A function whose parts are p(re) q(im) and sign r(re) s(im), for the `names` p q r s."""
    p, q, r, s = names.split()
    return lambda a: Complex(call(p, a.re) * call(q, a.im), sign * call(r, a.re) * call(s, a.im))


_sin, _cos = _sum_rule("sin cosh cos sinh"), _sum_rule("cos cosh sin sinh", -1)
_sinh, _cosh = _sum_rule("sinh cos cosh sin"), _sum_rule("cosh cos sinh sin")

_FUNCTIONS: dict[str, Callable[..., Scalar]] = {
    "add": lambda a, b: Complex(a.re + b.re, a.im + b.im),
    "subtract": lambda a, b: Complex(a.re - b.re, a.im - b.im),
    "negative": lambda a: Complex(0 - a.re, 0 - a.im),
    "positive": lambda a: a,
    "conjugate": lambda a: Complex(a.re, 0 - a.im),
    "real": lambda a: a.re,
    "imag": lambda a: a.im,
    "multiply": _multiply,
    "divide": _divide,
    "power": _power,
    "square": lambda a: _whole_power(a, 2),
    "reciprocal": lambda a: _whole_power(a, -1),
    "sqrt": lambda a: _power(a, _lifted(constant(0.5))),
    "absolute": _absolute,
    "angle": _angle,
    "exp": _exp,
    "log": _log,
    "sin": _sin,
    "cos": _cos,
    "tan": lambda a: _divide(_sin(a), _cos(a)),
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": lambda a: _divide(_sinh(a), _cosh(a)),
    "equal": lambda a, b: call("logical_and", call("equal", a.re, b.re), call("equal", a.im, b.im)),
}
