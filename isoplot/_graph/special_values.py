"""Values of the special functions that SciPy lacks, or gives in only part of their domain."""

import math
from fractions import Fraction

import numpy as np

from .._util.types import Array
from .intervals.core import Form
from .intervals.special import from_scipy

BRANCH_POINT = -1 / math.e
AIRY_START = -(2.0**20)  # SciPy has no values further left

_gammaln, _zeta = from_scipy("gammaln"), from_scipy("zeta")
_BERNOULLI = "1/6 -1/30 1/42 -1/30 5/66 -691/2730 7/6 -3617/510"


def output(name: str, index: int, low: float = -np.inf, high: float = np.inf) -> Form:
    """One result of a SciPy function that has several, and is constant past `low` and `high`."""
    return lambda x: from_scipy(name)(np.clip(x, low, high))[index]


def airy(index: int) -> Form:
    """Ai, Ai', Bi or Bi'. Where the last two overflow, SciPy gives NaN."""

    def values(x: Array) -> Array:
        result = output("airy", index, high=1e3)(x)
        return np.where(np.isnan(result) & (x > 0), np.inf, result)

    return values


def within(f: Form, low: float, high: float = np.inf) -> Form:
    return lambda x: np.where((x >= low) & (x <= high), f(x), np.nan)


def sinhc(x: Array) -> Array:
    size = np.clip(np.abs(x), 1e-20, 1e3)  # to avoid 0 / 0 and inf / inf
    return np.sinh(size) / size


def lambertw(x: Array, branch: int) -> Array:
    """The complex W of a real x. Near the branch point SciPy's iteration stops short, or fails."""
    p = np.sqrt(2 * math.e * (x - BRANCH_POINT) + 0j) * (1 if branch == 0 else -1)
    near = np.polyval([769 / 17280, -43 / 540, 11 / 72, -1 / 3, 1, -1], p)
    return np.where(np.abs(p) < 0.01, near, from_scipy("lambertw")(x, branch))


def gammasgn(x: Array) -> Array:
    sign = from_scipy("gammasgn")(x)
    return np.where(sign == 0, np.nan, sign)  # at a pole, older releases of SciPy give 0


def upper_gamma(a: Array, x: Array) -> Array:
    a, x = np.broadcast_arrays(a, x)
    share, total = from_scipy("gammaincc")(a, x), from_scipy("gamma")(a)
    result = np.array(share * total)
    hard = (x >= 0) & ((a <= 0) | (x > a) & ((share < 1e-290) | np.isinf(total)))
    if hard.any():
        a, x = a[hard], x[hard]
        result[hard] = _gamma_tail(a, np.clip(x, 1, 1e300)) + _gamma_head(a, np.minimum(x, 1))
    return result


def _gamma_tail(a: Array, x: Array) -> Array:
    """The integral from x >= 1 on, by Legendre's continued fraction."""
    rest = 0.0
    for n in range(90, 0, -1):
        rest = n * (n - a) / (x - a + (2 * n + 1) - rest)
    return np.exp(a * np.log(x) - x) / (x - a + 1 - rest)


def _gamma_head(a: Array, x: Array) -> Array:
    """The integral from x up to 1, with exp(-t) expanded."""
    log, exprel = np.log(x), from_scipy("exprel")
    total = -log * sum((-1) ** n / math.factorial(n) * exprel((a + n) * log) for n in range(19))
    return np.where(np.isnan(total), np.inf, total)


def zeta_swing(x: Array) -> Array:
    """zeta(x) / sin(pi x / 2) for x < 0, by the functional equation."""
    return 2 * np.exp(_gammaln(1 - x) + (x - 1) * math.log(math.tau)) * _zeta(1 - x)


def zeta_slope(x: Array) -> Array:
    direct = _euler_maclaurin_slope(np.clip(np.where(x < -1, 1 - x, x), -1, 1e4))
    growth = math.log(math.tau) - from_scipy("psi")(1 - x) - direct / _zeta(1 - x)
    turn = np.pi / 2 * x
    mirrored = zeta_swing(x) * (growth * np.sin(turn) + np.pi / 2 * np.cos(turn))
    return np.where(x < -1, mirrored, np.where(x == 1, -np.inf, direct))


def _euler_maclaurin_slope(x: Array, count: int = 10, step: float = 1e-20) -> Array:
    """zeta' for x >= -1, as Im zeta(x + i step) / step."""
    s = x + 1j * step
    last = count**-s
    total = sum(n**-s for n in range(2, count)) + last * (count / (s - 1) + 0.5)
    term = last * s / count
    for k, number in enumerate(map(Fraction, _BERNOULLI.split()), start=1):
        total = total + term * (float(number) / math.factorial(2 * k))
        term = term * (s + (2 * k - 1)) * (s + 2 * k) / count**2
    return total.imag / step


def gcd(a: Array, b: Array) -> Array:
    known = (np.floor(a) == a) & (np.floor(b) == b) & (np.maximum(abs(a), abs(b)) <= 2**53)
    whole = (np.where(known, part, 0).astype(np.int64) for part in (a, b))
    return np.where(known, np.gcd(*whole), np.nan)


def lcm(a: Array, b: Array) -> Array:
    return np.abs(a / np.maximum(gcd(a, b), 1) * b)


def order_slope(f: Form, step: float = 1e-3) -> Form:
    """The slope of f(a, x) along a, which has no closed form, by differences of fourth order."""

    def slope(a: Array, x: Array) -> Array:
        near, far = (f(a + h, x) - f(a - h, x) for h in (step, 2 * step))
        return (8 * near - far) / (12 * step)

    return slope
