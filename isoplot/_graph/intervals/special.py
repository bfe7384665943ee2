"""Rules for the gamma function and its kin, Bessel functions, and whole numbers."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..._util.types import Array
from . import families
from .arithmetic import add, multiply, negative
from .core import Form, Gap, GapRule, Interval, Rule, between, gap_where, keeping_sign, without_nan

_LOG_ERROR = 1e-9  # relative: room for the rounding of large logarithms that cancel


def from_scipy(name: str, *first: float) -> Form:
    """A function of scipy.special, which is slow to import and so is fetched on use."""

    def call(*args: Array) -> Array:
        from scipy import special

        return getattr(special, name)(*first, *args)

    return call


_digamma, _gamma, _gammaln, _gammasgn = map(from_scipy, ("psi", "gamma", "gammaln", "gammasgn"))


def _poles(a: Interval) -> Array:
    """How many of 0, -1, -2, ... lie in the interval."""
    return np.maximum(np.minimum(np.floor(a.hi), 0) - np.ceil(a.lo) + 1, 0)


def _least_gammaln(a: Interval) -> Array:
    """A lower bound on log|gamma|, by the tangent at each end, as it is convex between poles."""
    poles = _poles(a)
    pole = np.minimum(np.floor(a.hi), 0)
    rightward = np.minimum(_digamma(a.lo), 0) * (np.where(poles > 0, pole, a.hi) - a.lo)
    leftward = np.maximum(_digamma(a.hi), 0) * (a.hi - np.where(poles > 0, pole, a.lo))
    from_left, from_right = _gammaln(a.lo) + rightward, _gammaln(a.hi) - leftward
    across = np.where(poles == 1, np.fmin(from_left, from_right), -np.inf)
    return np.where(poles == 0, np.fmax(from_left, from_right), across)


def gammaln(a: Interval) -> Interval:
    continuous = _poles(a) == 0
    hi = np.where(continuous, np.maximum(_gammaln(a.lo), _gammaln(a.hi)), np.inf)
    lo = np.where(~continuous & (a.lo == a.hi), np.inf, _least_gammaln(a))
    return without_nan(Interval(lo, hi, continuous))


def gammasgn(a: Interval) -> Interval:
    continuous, sign = _poles(a) == 0, _gammasgn(a.lo)
    return Interval(np.where(continuous, sign, -1.0), np.where(continuous, sign, 1.0), continuous)


def gammasgn_gap(result: Interval, _: Interval) -> Gap:
    return gap_where(~result.continuous, -1.0, 1.0)


def gamma(a: Interval) -> Interval:
    continuous = _poles(a) == 0
    ends = between(_gamma(a.lo), _gamma(a.hi))
    turns = (_digamma(a.lo) < 0) & (_digamma(a.hi) > 0)
    least = np.exp(_least_gammaln(a))
    positive = (a.lo > 0) | (np.floor(a.lo) % 2 == 0)
    lo = np.where(continuous, np.where(turns & positive, least, ends.lo), -np.inf)
    hi = np.where(continuous, np.where(turns & ~positive, -least, ends.hi), np.inf)
    result = without_nan(Interval(lo, hi, continuous))
    return keeping_sign(result, lambda: continuous * (2.0 * positive - 1))


def gamma_gap(result: Interval, a: Interval) -> Gap:
    least = np.exp(_least_gammaln(a)) * (1 - 1e-12)
    return gap_where(~result.continuous, -least, least)


def digamma(a: Interval) -> Interval:
    continuous = _poles(a) == 0
    lo = np.where(continuous, _digamma(a.lo), -np.inf)
    hi = np.where(continuous, _digamma(a.hi), np.inf)
    return without_nan(Interval(lo, hi, continuous))


class GammaRatio:
    """The rules for f(a, b), a product of gamma functions over another such product.

    Each of `terms` is (e, p, q, r), and stands for gamma(p a + q b + r) ** e, with e = 1 or -1.
    All sizes are handled as logarithms, so only the result can overflow.
    """

    def __init__(self, f: Form, *terms: tuple[int, int, int, int]) -> None:
        self._f, self._terms = f, terms

    def bounds(self, a: Interval, b: Interval) -> Interval:
        args = self._arguments(a, b)
        clear = [_poles(arg) == 0 for arg in args]
        above = (flags for flags, (e, *_) in zip(clear, self._terms, strict=True) if e > 0)
        continuous = reduce(np.logical_and, above)
        one_sign = reduce(np.logical_and, clear)
        middle = self._f((a.lo + a.hi) / 2, (b.lo + b.hi) / 2)
        plain, spread = self._size(args), np.exp(self._change(args, a, b))
        centred = one_sign & np.isfinite(middle) & (np.abs(middle) > 1e-300)
        least = np.where(centred, np.fmax(plain.lo, np.abs(middle) / spread), plain.lo)
        most = np.where(centred, np.fmin(plain.hi, np.abs(middle) * spread), plain.hi)
        sign = one_sign * reduce(np.multiply, (np.nan_to_num(_gammasgn(arg.lo)) for arg in args))
        lo, hi = np.where(sign > 0, least, -most), np.where(sign < 0, -least, most)
        known = (a.lo == a.hi) & (b.lo == b.hi) & np.isfinite(middle)
        result = Interval(np.where(known, middle, lo), np.where(known, middle, hi), continuous)
        return keeping_sign(result, lambda: sign)

    def gap(self, result: Interval, a: Interval, b: Interval) -> Gap:
        least = self._size(self._arguments(a, b)).lo
        return gap_where(~result.continuous & (result.lo < 0) & (result.hi > 0), -least, least)

    def _arguments(self, a: Interval, b: Interval) -> list[Interval]:
        return [_combined((p, q, r), (a, b, Interval(1.0, 1.0))) for _, p, q, r in self._terms]

    def _size(self, args: list[Interval]) -> Interval:
        logs = without_nan(_combined([e for e, *_ in self._terms], list(map(gammaln, args))))
        return Interval(np.exp(logs.lo) * (1 - _LOG_ERROR), np.exp(logs.hi) * (1 + _LOG_ERROR))

    def _change(self, args: list[Interval], a: Interval, b: Interval) -> Array:
        """How far log|f| can be from its value in the middle. The terms' slopes largely cancel."""
        slopes = list(map(digamma, args))
        by_a = _combined([e * p for e, p, _, _ in self._terms], slopes).greatest_size()
        by_b = _combined([e * q for e, _, q, _ in self._terms], slopes).greatest_size()
        return (by_a * (a.hi - a.lo) + by_b * (b.hi - b.lo)) / 2


def _combined(signs: Sequence[int], parts: Sequence[Interval]) -> Interval:
    pairs = zip(signs, parts, strict=True)
    return reduce(add, (part if sign > 0 else negative(part) for sign, part in pairs if sign))


def upper_gamma(f: Form) -> Rule:
    """The rule for the integral of t**(a - 1) / e**t from x on: falling in x, convex in a."""

    def bounds(a: Interval, x: Interval) -> Interval:
        start, end = np.maximum(x.lo, 0), np.maximum(x.hi, 0)
        lo = f(a.lo, end) * np.minimum(end, 1) ** (a.hi - a.lo)
        hi = np.maximum(f(a.lo, start), f(a.hi, start))
        continuous = (x.lo > 0) | (x.lo == 0) & (a.lo > 0)
        return keeping_sign(Interval(np.fmax(lo, 0), hi, continuous, x.hi < 0), lambda: 1.0)

    return bounds


def gamma_share(f: Form) -> Rule:
    """The rule for a regularised incomplete gamma function, in which a and x pull opposite ways."""

    def bounds(a: Interval, x: Interval) -> Interval:
        a_lo, a_hi, x_lo, x_hi = (np.maximum(end, 0) for end in (a.lo, a.hi, x.lo, x.hi))
        lo, hi, *_ = between(f(a_lo, x_hi), f(a_hi, x_lo))
        continuous, empty = (a.lo > 0) & (x.lo >= 0), (a.hi < 0) | (x.hi < 0)
        result = Interval(np.fmax(lo, 0), np.fmin(hi, 1), continuous, empty)
        return keeping_sign(result, lambda: 1.0 * (continuous & (x.lo > 0)))

    return bounds


def bessel(name: str, order: float, f: Form) -> Rule:
    """The rule for `f`, which is SciPy's jv, yv, iv or kv of a fixed order."""
    if name == "kv":
        return families.on_domain(families.never_zero(families.decreasing(f)), 0, closed=False)
    if name == "jv" and order % 1 == 0:
        return families.gently_curved(f, 1, -1, 1)
    if name == "iv" and order % 1 == 0:
        f = from_scipy("iv", order)
        return families.never_nan(families.increasing(f) if order % 2 else families.even(f))
    rule = _reflected(name, -order) if order < 0 else _rising_bessel(name, order, f)
    return families.on_domain(families.never_nan(rule), 0, closed=name != "yv" and order > 0)


def _rising_bessel(name: str, order: float, f: Form) -> Rule:
    """The rule for an order >= 0. J and Y rise at least until `turn`, and then swing.

    hypot(J, Y) falls with x and grows with the order, and f'' is a mean of the functions whose
    orders are within 2. So that of order + 2 bounds both f and f''.
    """
    if name == "iv":
        return families.increasing(f)
    turn = order + 1 if name == "yv" else (order * (order + 2)) ** 0.5
    size = np.hypot(*(from_scipy(kind, order + 2)(turn) for kind in ("jv", "yv")))
    swings = families.gently_curved(f, size, -min(size, 1), min(size, 1))
    return families.joined(families.increasing(f), turn, swings)


def _reflected(name: str, order: float) -> Rule:
    """A Bessel function of the order -`order`, from two of the order `order`."""
    cos, sin = (from_scipy(wave)(180 * order) for wave in ("cosdg", "sindg"))
    weights = {
        "jv": {"jv": cos, "yv": -sin},
        "yv": {"jv": sin, "yv": cos},
        "iv": {"iv": 1.0, "kv": 2 / np.pi * sin},
    }[name]
    terms = [(bessel(k, order, from_scipy(k, order)), w) for k, w in weights.items() if w]
    return lambda a: reduce(add, (multiply(rule(a), between(w, w)) for rule, w in terms))


def of_whole_numbers(f: Form, ceiling: Form) -> tuple[Rule, GapRule]:
    """The rule and the gap rule for gcd or lcm, which is from 0 to `ceiling`(|a|, |b|)."""

    def corners(a: Interval, b: Interval) -> tuple[Array, Array]:
        """The values at the outermost whole numbers, and whether there are no others."""
        xs, ys = ((np.ceil(c.lo), np.floor(c.hi)) for c in (a, b))
        values = np.array(np.broadcast_arrays(*(f(x, y) for x in xs for y in ys)))
        return values, (xs[1] <= xs[0] + 1) & (ys[1] <= ys[0] + 1) & ~np.isnan(values[0])

    def bounds(a: Interval, b: Interval) -> Interval:
        values, few = corners(a, b)
        least = 1.0 * ~(a.holds_zero() | b.holds_zero())
        lo = np.where(few, values.min(axis=0), least)
        hi = np.where(few, values.max(axis=0), ceiling(a.greatest_size(), b.greatest_size()))
        empty = (np.ceil(a.lo) > a.hi) | (np.ceil(b.lo) > b.hi)
        return Interval(lo, hi, few & _is_still(a) & _is_still(b) & ~empty, empty)

    def gap(result: Interval, a: Interval, b: Interval) -> Gap:
        values, few = corners(a, b)
        second = np.min(np.where(values > result.lo, values, result.hi), axis=0)
        return gap_where(result.lo < result.hi, result.lo, np.where(few, second, result.lo + 1))

    return bounds, gap


def _is_still(a: Interval) -> Array:
    """Whether an interval has no width but rounding error."""
    return a.hi - a.lo <= 1e-14 * np.abs(a.lo)
