"""Rules for the gamma function and its kin, and for the modified Bessel functions."""

from typing import Any

import numpy as np

from ..._types import Array
from .core import (
    Form,
    Gap,
    Interval,
    Rule,
    between,
    even,
    gap_where,
    increasing,
    keeping_sign,
    without_nan,
)


def from_scipy(name: str, *first: float) -> Form:
    """A function of scipy.special, which is slow to import and so is fetched on use."""

    def call(*args: Any) -> Array:
        from scipy import special

        return getattr(special, name)(*first, *args)

    return call


_digamma, _gamma, _gammaln = from_scipy("psi"), from_scipy("gamma"), from_scipy("gammaln")


def _poles(a: Interval) -> Array:
    """How many of 0, -1, -2, ... lie in the interval."""
    return np.maximum(np.minimum(np.floor(a.hi), 0) - np.ceil(a.lo) + 1, 0)


def _least_gammaln(a: Interval) -> Array:
    """log|gamma| is convex between poles, so it stays above the tangent at each end."""
    poles = _poles(a)
    pole = np.minimum(np.floor(a.hi), 0)
    rightward = np.minimum(_digamma(a.lo), 0) * (np.where(poles > 0, pole, a.hi) - a.lo)
    leftward = np.maximum(_digamma(a.hi), 0) * (a.hi - np.where(poles > 0, pole, a.lo))
    from_left, from_right = _gammaln(a.lo) + rightward, _gammaln(a.hi) - leftward
    across = np.where(poles == 1, np.fmin(from_left, from_right), -np.inf)
    return np.where(poles == 0, np.fmax(from_left, from_right), across)


def gammaln(a: Interval) -> Interval:
    whole = _poles(a) == 0
    hi = np.where(whole, np.maximum(_gammaln(a.lo), _gammaln(a.hi)), np.inf)
    return without_nan(Interval(_least_gammaln(a), hi, whole))


def gamma(a: Interval) -> Interval:
    whole = _poles(a) == 0
    ends = between(_gamma(a.lo), _gamma(a.hi))
    turns = (_digamma(a.lo) < 0) & (_digamma(a.hi) > 0)
    least = np.exp(_least_gammaln(a))
    positive = (a.lo > 0) | (np.floor(a.lo) % 2 == 0)
    lo = np.where(whole, np.where(turns & positive, least, ends.lo), -np.inf)
    hi = np.where(whole, np.where(turns & ~positive, -least, ends.hi), np.inf)
    return keeping_sign(without_nan(Interval(lo, hi, whole)), lambda: whole * (2.0 * positive - 1))


def gamma_gap(result: Interval, a: Interval) -> Gap:
    least = np.exp(_least_gammaln(a)) * (1 - 1e-12)
    return gap_where(~result.whole, -least, least)


def digamma(a: Interval) -> Interval:
    whole = _poles(a) == 0
    lo, hi = np.where(whole, _digamma(a.lo), -np.inf), np.where(whole, _digamma(a.hi), np.inf)
    return without_nan(Interval(lo, hi, whole))


def bessel_i(order: int) -> Rule:
    f = from_scipy("iv", order)
    rule = increasing(f) if order % 2 else even(f)
    return lambda a: without_nan(rule(a))
