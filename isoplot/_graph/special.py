"""The table of special functions. SciPy computes them, so compiled code calls back for them.

A row names the values, the family of the bounds and the slope. Where a slope is no elementary
function it has a row of its own.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._util.types import Array
from . import special_values as values
from .intervals import special as rules
from .intervals.arithmetic import negative
from .intervals.core import Form, Interval, Rule
from .intervals.families import (
    Measure,
    decreasing,
    discontinuity_gap,
    even,
    increasing,
    joined,
    monotone,
    never_nan,
    never_zero,
    on_domain,
    short_of,
    signed,
    swinging,
)
from .intervals.special import from_scipy
from .node import ZERO, Node, Operand, apply
from .operations import Derivatives, Operation
from .special_values import AIRY_START, BRANCH_POINT, output, within

Family = Callable[[Form], Rule]

_PI, _INF = math.pi, math.inf


def _of(name: str, *args: Operand) -> Node:
    return apply(SPECIAL.get(name, name), *args)


def _row(
    name: str,
    f: Form,
    family: Family,
    slope: Callable[[Node, Node], Node] | None = None,
    discontinuity: float | None = None,
    **traits: Any,
) -> Operation:
    """A function of one argument. `slope` takes the result and the argument."""
    bounds = never_nan(family(f))
    gap = None if discontinuity is None else discontinuity_gap(bounds, discontinuity)
    derivatives = (lambda node, a: (slope(node, a),)) if slope else None
    return Operation(name, 1, f, None, bounds, gap, derivatives, **{"cost": 60, **traits})


def _pair(name: str, f: Form, rule: Rule, derivatives: Derivatives, **traits: Any) -> Operation:
    """A function of two arguments."""
    return Operation(name, 2, f, None, never_nan(rule), derivatives=derivatives, **traits)


def _on(low: float, high: float, family: Family, *, closed: bool = False) -> Family:
    return lambda f: on_domain(family(f), low, high, closed=closed)


def _falling_to_zero(f: Form) -> Rule:
    return never_zero(decreasing(f))


def _rising_to_zero(f: Form) -> Rule:
    return signed(increasing(f), lambda a: -1.0)


def _airy(right: Family, *, derived: bool = False) -> Family:
    """The family of an Airy function. For x < 0, f'' = x f, and DLMF 9.8 bounds f and f'."""

    def size(a: Interval) -> Array:
        return 0.57 * (1 - a.lo) ** 0.25 if derived else 0.57 * np.maximum(-a.hi, 0.39) ** -0.25

    def family(f: Form) -> Rule:
        return joined(swinging(f, size, lambda a: np.sqrt(2 * derived - a.lo)), 0, right(f))

    return _on(AIRY_START, _INF, family, closed=True)


def _settling(limit: float, scale: float, rate: Measure) -> Family:
    """The family of a function that rises until x = 1, then stays within scale / x of a limit."""
    return lambda f: joined(increasing(f), 1, swinging(f, lambda a: scale / a.lo, rate, limit))


def _odd(family: Family) -> Family:
    """The family of a continuous odd function, given the one for x >= 0."""
    return lambda f: joined(lambda a: negative(family(f)(negative(a))), 0, family(f))


_fresnel = _odd(_settling(0.5, 1 / _PI, lambda a: _PI * a.hi))


def _expi(f: Form) -> Rule:
    return signed(monotone(f, discontinuities={0: [-_INF]}), lambda a: -1.0 * (a.hi < 0))


def _zeta(order: int) -> Family:
    """The family of zeta or its slope. Left of -2, zeta is a sine times a log-convex factor."""

    def rate(a: Interval) -> Array:  # by which each derivative may be larger
        return 2 + np.log1p(-a.lo)

    def size(a: Interval) -> Array:
        return np.maximum(values.zeta_swing(a.lo), values.zeta_swing(a.hi)) * rate(a) ** order

    def family(f: Form) -> Rule:
        right = _rising_to_zero(f) if order else short_of(decreasing(f), 1, _INF)
        middle = monotone(f, discontinuities={1: [-_INF] if order else [-_INF, _INF]})
        return joined(swinging(f, size, rate), -2, joined(middle, 2, right))

    return family


def _lambertw_rows(name: str, branch: int) -> list[Operation]:
    """A branch where it is real, and the two parts that SciPy gives for any real x."""
    end = 0 if branch else _INF

    def re(x: Array) -> Array:
        return values.lambertw(x, branch).real

    def im(x: Array) -> Array:
        return values.lambertw(x, branch).imag

    def slopes(a: Node) -> tuple[Node, Node]:  # the parts of exp(-W) / (1 + W)
        u, v = _of(f"{name}_re", a), _of(f"{name}_im", a)
        cos, sin, scale = _of("cos", v), _of("sin", v), _of("exp", -u) / ((1 + u) ** 2 + v**2)
        return scale * ((1 + u) * cos - v * sin), -scale * ((1 + u) * sin + v * cos)

    def real_bounds(a: Interval) -> Interval:
        result = on_domain(monotone(real), BRANCH_POINT, end)(a)
        return result._replace(continuous=result.continuous & (a.hi < 0)) if branch else result

    def part_family(*limits_at_zero: float) -> Family:
        return lambda f: monotone(f, [BRANCH_POINT], {0: limits_at_zero} if branch else None)

    real, row = within(re, BRANCH_POINT, end), partial(_row, cost=300)
    jump = 0 if branch else None
    return [
        row(name, real, lambda _: real_bounds, lambda w, a: _of("exp", -w) / (1 + w)),
        row(f"{name}_re", re, part_family(-_INF), lambda _, a: slopes(a)[0], total=not branch),
        row(f"{name}_im", im, part_family(-_PI, 0), lambda _, a: slopes(a)[1], jump),
    ]


def _ellipk_slope(m: Array) -> Array:
    return from_scipy("elliprd", 0, 1)(1 - m) / 6


def _ellipe_slope(m: Array) -> Array:
    return from_scipy("elliprd", 0)(1 - m, 1) / -6


def _incomplete_gamma(name: str, sign: int, *, regularised: bool) -> Operation:
    """An integral of t**(a - 1) / e**t. `sign` is 1 for the one up to x, and -1 from x on."""
    f = from_scipy(name) if regularised else values.upper_gamma
    rule = rules.gamma_share(f) if regularised else rules.upper_gamma(f)
    by_order = Operation(f"{name}_order_slope", 2, values.order_slope(f), cost=400)

    def derivatives(_: Node, a: Node, x: Node) -> tuple[Node, Node]:
        log = (a - 1) * _of("log", x) - x - (_of("gammaln", a) if regularised else ZERO)
        return apply(by_order, a, x), sign * _of("exp", log)

    return _pair(name, f, rule, derivatives, cost=100)


def _gamma_ratio(name: str, *terms: tuple[int, int, int, int]) -> Operation:
    def derivatives(node: Node, a: Node, b: Node) -> tuple[Node, Node]:
        by_a = by_b = ZERO
        for e, p, q, r in terms:
            psi = _of("digamma", (p * a if p else ZERO) + (q * b if q else ZERO) + r)
            by_a += e * p * psi if p else ZERO
            by_b += e * q * psi if q else ZERO
        return node * by_a, node * by_b

    ratio = rules.GammaRatio(from_scipy(name), *terms)
    return _pair(name, from_scipy(name), ratio.bounds, derivatives, gap=ratio.gap, cost=60)


def _of_whole_numbers(name: str, f: Form, ceiling: Form) -> Operation:
    rule, gap = rules.of_whole_numbers(f, ceiling)
    return _pair(name, f, rule, lambda *_: (ZERO, ZERO), gap=gap, cost=20, exact=True)


# fmt: off
_TABLE = [
    _row("airy_ai", values.airy(0), _airy(_falling_to_zero),
         lambda _, a: _of("airy_ai_slope", a), cost=600),
    _row("airy_ai_slope", values.airy(1), _airy(_rising_to_zero, derived=True),
         lambda _, a: a * _of("airy_ai", a), cost=600),
    _row("airy_bi", values.airy(2), _airy(increasing),
         lambda _, a: _of("airy_bi_slope", a), cost=600),
    _row("airy_bi_slope", values.airy(3), _airy(increasing, derived=True),
         lambda _, a: a * _of("airy_bi", a), cost=600),
    _row("fresnel_s", output("fresnel", 0, -1e100, 1e100), _fresnel,
         lambda _, a: _of("sin", a**2 * (_PI / 2)), total=True),
    _row("fresnel_c", output("fresnel", 1, -1e100, 1e100), _fresnel,
         lambda _, a: _of("cos", a**2 * (_PI / 2)), total=True),
    _row("sine_integral", output("sici", 0), _odd(_settling(_PI / 2, 1, lambda a: 1.5)),
         lambda _, a: _of("sinc", a / _PI), total=True),
    _row("cosine_integral", within(output("sici", 1), 0),
         _on(0, _INF, _settling(0, 1, lambda a: 1.5)), lambda _, a: _of("cos", a) / a),
    _row("sinh_integral", output("shichi", 0), increasing,
         lambda _, a: _of("sinhc", a), total=True),
    _row("sinhc", values.sinhc, even, lambda f, a: (_of("cosh", a) - f) / a, cost=4, total=True),
    _row("cosh_integral", within(output("shichi", 1), 0), _on(0, _INF, increasing),
         lambda _, a: _of("cosh", a) / a),
    _row("expi", from_scipy("expi"), _expi, lambda _, a: _of("exp", a) / a, cost=150),
    _row("erfi", from_scipy("erfi"), increasing,
         lambda _, a: _of("exp", a**2) * (2 / _PI**0.5), total=True),
    _row("erfcinv", from_scipy("erfcinv"), _on(0, 2, decreasing),
         lambda f, _: _of("exp", f**2) * (-_PI**0.5 / 2)),
    _row("i0e", from_scipy("i0e"), partial(monotone, turns=[0]),
         lambda f, a: _of("i1e", a) - _of("sign", a) * f, total=True),
    _row("i1e", from_scipy("i1e"), partial(monotone, turns=[-1.5451272579, 1.5451272579]),
         lambda f, a: _of("i0e", a) - f * (_of("sign", a) + 1 / a), total=True),
    _row("ellipk", from_scipy("ellipk"), _on(-_INF, 1, increasing),
         lambda _, m: _of("ellipk_slope", m)),
    _row("ellipk_slope", _ellipk_slope, _on(-_INF, 1, increasing), cost=100),
    _row("ellipe", from_scipy("ellipe"), _on(-_INF, 1, decreasing, closed=True),
         lambda _, m: _of("ellipe_slope", m)),
    _row("ellipe_slope", _ellipe_slope, _on(-_INF, 1, decreasing), cost=100),
    _row("zeta", from_scipy("zeta"), _zeta(0),
         lambda _, a: _of("zeta_slope", a), discontinuity=1, cost=100),
    _row("zeta_slope", values.zeta_slope, _zeta(1), cost=1000),
    *_lambertw_rows("lambertw_upper", 0),
    *_lambertw_rows("lambertw_lower", -1),
    _incomplete_gamma("upper_gamma", -1, regularised=False),
    _incomplete_gamma("gammainc", 1, regularised=True),
    _incomplete_gamma("gammaincc", -1, regularised=True),
    _gamma_ratio("binom", (1, 1, 0, 1), (-1, 0, 1, 1), (-1, 1, -1, 1)),
    _gamma_ratio("beta", (1, 1, 0, 0), (1, 0, 1, 0), (-1, 1, 1, 0)),
    _of_whole_numbers("gcd", values.gcd, np.maximum),
    _of_whole_numbers("lcm", values.lcm, np.multiply),
    Operation("gammasgn", 1, values.gammasgn, None, rules.gammasgn, rules.gammasgn_gap,
              lambda *_: (ZERO,), exact=True),
]
# fmt: on

SPECIAL = {operation.name: operation for operation in _TABLE}
