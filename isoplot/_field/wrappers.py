"""The capitalised names that wrap an f and take its place."""

import math

import numpy as np

from .._read.black_box.calls import BlackBox
from .._read.black_box.store import Store
from .._util.arguments import Limits, describe, number
from .._util.types import AnyFunction


class Wrapper:
    """A capitalised name that holds a callable, and says how it is to be read."""

    _f: AnyFunction

    def _store(self, setting: object, box: BlackBox) -> Store:
        """Where a black box's values are kept. `setting` tells its parameters and coordinates."""
        return Store(box)


class CurveWrapper(Wrapper):
    def __init__(self, f: AnyFunction, domain: Limits | None = None) -> None:
        if not callable(f):
            raise TypeError(
                f"{type(self).__name__} takes a function, but got {describe(f)}; text such as "
                "'r = 1 + cos θ' or '(cos t, sin t)' needs no wrapper"
            )
        self._f, self._domain = f, None if domain is None else _checked_domain(domain)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._f!r}, {self._domain!r})"


class Parametric(CurveWrapper):
    """The curve of a function of t that returns (x, y), or (x, y, z) for `plot3d`.

    Args:
        f: A callable of t, and perhaps of parameters.
        domain: The range of t, as (low, high). By default, every real value.
    """


class Polar(CurveWrapper):
    """A curve or a region in polar coordinates.

    Args:
        f: A callable of θ that returns r; or one of (θ, r) that returns a number, whose zeros are
            drawn, or a condition.
        domain: The range of θ in radians, as (low, high). By default a curve runs upward from 0,
            and a region takes one turn.
    """


def _checked_domain(domain: Limits) -> Limits:
    if not np.iterable(domain) or isinstance(domain, str) or len(ends := list(domain)) != 2:
        raise TypeError(f"domain must be a pair (low, high), but got {describe(domain)}")
    low, high = sorted(x if x in (-math.inf, math.inf) else number("domain", x) for x in ends)
    if low == high:
        raise ValueError(f"domain is empty: got ({low:g}, {high:g}); give two different ends")
    return low, high
