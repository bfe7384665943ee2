"""Smooth minima, with which models are blended, as single operations.

Each is min(a, b) - k φ(h), where h = max(1 - |a - b| / k, 0) and k is a fixed width. A profile φ
is convex and has slopes from 0 to 1/2, so the blend rises with a and with b, and its gradient is
a weighted mean of theirs. The profiles are Inigo Quilez's.
"""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from .._util.lazy import jnp
from .._util.types import Array
from .intervals.core import Form, Interval, Rule, all_of, any_of
from .intervals.families import increasing
from .node import Node, apply
from .operations import Operation

Profile = Callable[[Array], Array]

# φ and φ', for the quadratic, cubic, quartic and circular blends
_PROFILES: list[tuple[Profile, Profile]] = [
    (lambda h: 0.25 * h * h, lambda h: 0.5 * h),
    (lambda h: h * h * h / 6, lambda h: 0.5 * h * h),
    (lambda h: h * h * h * (4 - h) / 16, lambda h: h * h * (3 - h) / 4),
    (
        lambda h: (1 + h - (1 + h * (2 - h)) ** 0.5) / 2,
        lambda h: (1 - (1 - h) / (1 + h * (2 - h)) ** 0.5) / 2,
    ),
]


def _operation(name: str, arity: int, form: Form, bounds: Rule, **traits: Any) -> Operation:
    """An operation whose `form` takes NumPy or jax.numpy as its first argument."""
    in_numpy, in_jax = partial(form, np), partial(form, jnp)
    return Operation(name, arity, in_numpy, in_jax, bounds, cost=7, total=True, **traits)


def _smooth_minimum(profile: Profile, slope: Profile) -> Operation:
    def value(xp: ModuleType, width: Array, a: Array, b: Array) -> Array:
        return xp.minimum(a, b) - width * profile(xp.fmax(1 - abs(a - b) * (1 / width), 0))

    def bounds(width: Interval, a: Interval, b: Interval) -> Interval:
        return Interval(value(np, width.lo, a.lo, b.lo), value(np, width.lo, a.hi, b.hi))

    def share(xp: ModuleType, lead: Array) -> Array:
        lesser = slope(xp.maximum(1 - abs(lead), 0))
        return xp.where(lead > 0, 1 - lesser, lesser)

    def derivatives(_: Node, width: Node, a: Node, b: Node) -> tuple[Node]:
        """The derivative by a alone. The one by b is the rest of 1."""
        return (apply(share_of_first, (b - a) / width),)

    share_of_first = _operation("share", 1, share, increasing(partial(share, np)))
    return _operation("smooth_minimum", 3, value, bounds, derivatives=derivatives)


def _mix(xp: ModuleType, share: Array, a: Array, b: Array) -> Array:
    """A weighted mean, in which a value that has no share may be undefined."""
    return xp.where(share >= 1, a, xp.where(share <= 0, b, share * a + (1 - share) * b))


def _mix_bounds(share: Interval, a: Interval, b: Interval) -> Interval:
    lo = np.minimum(_mix(np, share.lo, a.lo, b.lo), _mix(np, share.hi, a.lo, b.lo))
    hi = np.maximum(_mix(np, share.lo, a.hi, b.hi), _mix(np, share.hi, a.hi, b.hi))
    continuous = all_of(any_of(a.continuous, share.hi <= 0), any_of(b.continuous, share.lo >= 1))
    return Interval(lo, hi, all_of(continuous, share.continuous))


SMOOTH_MINIMA = [_smooth_minimum(*profile) for profile in _PROFILES]
MIX = _operation("mix", 3, _mix, _mix_bounds, selective=True)
