"""Special functions have mpmath's values and slopes, and bounds whose flags never lie."""

from dataclasses import replace

import mpmath as mp
import numpy as np
import pytest

from isoplot._gradient.autodiff import partials
from isoplot._graph.functions import call
from isoplot._graph.intervals import special as rules
from isoplot._graph.intervals.core import Interval
from isoplot._graph.node import COORDINATES, X, Y, apply
from isoplot._graph.operations import bessel
from isoplot._graph.special import SPECIAL
from isoplot._program.arithmetic import Nodes
from isoplot._program.program import program

TRUTH = {
    "airy_ai": mp.airyai,
    "airy_bi": mp.airybi,
    "fresnel_s": mp.fresnels,
    "fresnel_c": mp.fresnelc,
    "sine_integral": mp.si,
    "cosine_integral": mp.ci,
    "sinh_integral": mp.shi,
    "cosh_integral": mp.chi,
    "expi": mp.ei,
    "log_integral": mp.li,
    "erfi": mp.erfi,
    "erfcinv": lambda x: mp.erfinv(1 - x) if 0 < x < 2 else mp.nan,
    "ellipk": mp.ellipk,
    "ellipe": mp.ellipe,
    "zeta": mp.zeta,
    "lambertw": mp.lambertw,
    "i0e": lambda x: mp.besseli(0, x) * mp.exp(-abs(x)),
    "i1e": lambda x: mp.besseli(1, x) * mp.exp(-abs(x)),
}
CASES = {name: (call(name, X), f) for name, f in TRUTH.items()} | {
    "W-1": (call("lambertw", X, -1), lambda x: mp.lambertw(x, -1)),
    "Re W": (call("lambertw_upper_re", X), lambda x: mp.lambertw(x).real),
    "Im W-1": (call("lambertw_lower_im", X), lambda x: mp.lambertw(x, -1).imag),
    **{
        f"gamma({a}, x)": (call("upper_gamma", a, X), lambda x, a=a: mp.gammainc(a, x))
        for a in (-2.5, -1, -1e-9, 0.5, 3)
    },
    "gamma(x, 2)": (call("upper_gamma", X, 2), lambda x: mp.gammainc(x, 2)),
    "Q": (call("gammaincc", 2.5, X), lambda x: mp.gammainc(2.5, x, regularized=True)),
    "binom(x, 3)": (call("binom", X, 3), lambda x: mp.binomial(x, 3)),
    "binom(x, 1.5)": (call("binom", X, 1.5), lambda x: mp.binomial(x, 1.5)),
    "binom(400, x)": (call("binom", 400, 200 + X), lambda x: mp.binomial(400, 200 + x)),
    "beta(x, 2.5)": (call("beta", X, 2.5), lambda x: mp.beta(x, 2.5)),
    "beta(300, x)": (call("beta", 300, 200 + X), lambda x: mp.beta(300, 200 + x)),
}
POINTS = np.array([-14.3, -3.1, -1.2, -0.36787, -0.2, 0.01, 0.7, 1.3, 5.6, 21.5])


def real(value):
    return float(value.real) if value.imag == 0 else np.nan


def values(node, *point):
    return program(node).evaluate(dict(enumerate(point)))[0] * np.ones_like(point[0])


@pytest.mark.parametrize("name", CASES)
def test_values_and_slopes_agree_with_mpmath(name):
    node, f = CASES[name]
    expected = np.array([real(f(mp.mpf(x))) for x in POINTS])
    np.testing.assert_allclose(values(node, POINTS), expected, rtol=1e-10)
    inside = POINTS[np.isfinite(expected)][::2]
    slopes = [real(mp.diff(f, x)) for x in inside]
    slope = partials(program(node), Nodes(), COORDINATES)[1][0]
    np.testing.assert_allclose(values(slope, inside), slopes, rtol=1e-8, atol=1e-14)
    assert slope.has_bounds or name == "gamma(x, 2)"


def test_values_at_the_edges():
    assert call("lambertw", -1 / np.e).value == call("lambertw", -1 / np.e, -1).value == -1
    assert np.isnan(call("lambertw", 1, 1).value)
    assert call("log_integral", 0).value == 0
    assert program(call("airy_bi", 200)).at(0.0)[0] == np.inf
    assert call("upper_gamma", 200, 900).value == pytest.approx(float(mp.gammainc(200, 900)))
    assert call("binom", -1, 2).value == 1


def test_gcd_and_lcm_take_whole_numbers():
    a, b = np.mgrid[-12:13, -12:13]
    for name in ("gcd", "lcm"):
        assert (values(call(name, X, Y), a * 1.0, b * 1.0) == getattr(np, name)(a, b)).all()
        assert np.isnan(values(call(name, X, Y), a + 0.5, b * 1.0)).all()


def bounded_bessel(name, order):
    operation = bessel(name, order)
    return replace(operation, bounds=rules.bessel(name, order, operation.numpy))


FORMULAS = {name: apply(op, *COORDINATES[: op.arity]) for name, op in SPECIAL.items()}
FORMULAS |= {name: call(name, call("floor", X), call("floor", Y)) for name in ("gcd", "lcm")}
FORMULAS |= {
    "binom(5, x)": call("binom", 5, X),
    "binom(400, x)": call("binom", 400, 20 * X),
    "binom(x, floor y)": call("binom", X, call("floor", Y)),
    **{
        f"{name}({order})": apply(bounded_bessel(name, order), X)
        for name in ("jv", "yv", "iv")
        for order in (0.1, 2.5, 20.3, -0.5, -1.7)
    },
    **{f"yv({order})": apply(bounded_bessel("yv", order), X) for order in (0, 3, -1)},
}
LANDMARKS = [0, 0, 1, 1, -1, 2, -2, -3, -1 / np.e, 6, 30, -30, 150, -150]
BOXES, SAMPLES = 300, 17


def random_boxes(rng, widest=1):
    centre = np.where(
        rng.random(BOXES) < 0.4, rng.choice(LANDMARKS, BOXES), rng.normal(0, 4, BOXES)
    )
    below, above = 10 ** rng.uniform(-4, widest, (2, BOXES)) * (rng.random((2, BOXES)) < 0.8)
    return Interval(centre - below, centre + above)


@pytest.mark.parametrize("name", FORMULAS)
def test_bounds_gaps_and_flags_hold_for_every_sample(name):
    node, rng = FORMULAS[name], np.random.default_rng(3)
    boxes = [random_boxes(rng), random_boxes(rng)]
    shares = rng.uniform(-0.2, 1.2, (2, SAMPLES, BOXES)).clip(0, 1)
    point = [np.clip(b.lo + s * (b.hi - b.lo), *b[:2]) for b, s in zip(boxes, shares, strict=True)]
    samples = values(node, *point)
    (bounds,) = program(node).bound(dict(enumerate(boxes)))
    finite = np.isfinite(samples)
    slack = 1e-10 * np.abs(np.where(finite, samples, 0)) + 1e-300
    assert not np.isnan(bounds.lo).any() and not np.isnan(bounds.hi).any()
    assert ((bounds.lo <= samples + slack) & (samples - slack <= bounds.hi))[finite].all()
    assert not (finite & bounds.empty).any()
    assert not (np.isnan(samples) & bounds.continuous).any() and np.any(bounds.continuous)
    if node.operation.gap:
        args = [program(arg).bound(dict(enumerate(boxes)))[0] for arg in node.args]
        with np.errstate(all="ignore"):
            below, above = node.operation.gap(node.operation.bounds(*args), *args)
        assert not ((below < samples - slack) & (samples + slack < above)).any()


@pytest.mark.parametrize("name", FORMULAS)
def test_bounds_close_in_on_the_value(name):
    x, y = np.random.default_rng(4).uniform(-8, 8, (2, 100))
    x[0] = -0.2
    boxes = {0: Interval(x, x + 1e-7), 1: Interval(y, y + 1e-7)}
    (bounds,), middle = program(FORMULAS[name]).bound(boxes), values(FORMULAS[name], x, y)
    defined = ~np.isnan(middle)
    assert (bounds.continuous == defined).all() and (bounds.empty | defined).all()
    assert (bounds.hi[defined] - bounds.lo[defined] < 1e-2 * (1e-2 + abs(middle[defined]))).all()


@pytest.mark.parametrize(
    ("node", "place", "changes_sign"),
    [
        (call("zeta", X), 1, True),
        (call("beta", X, 2.5), -1, True),
        (call("binom", X, 0.5), -2, True),
        (call("expi", X), 0, False),
        (call("ellipk", X), 1, False),
        (call("cosine_integral", X), 0, False),
        (call("lambertw", X, -1), 0, False),
    ],
)
def test_a_pole_is_told_from_a_root(node, place, changes_sign):
    for start, end in (-0.01, 0.02), (-0.01, 0), (0, 0.01):
        boxes = {0: Interval(np.array([place + start]), np.array([place + end]))}
        (bounds,) = program(node).bound(boxes)
        assert not bounds.continuous.any()
        if changes_sign:
            args = [program(arg).bound(boxes)[0] for arg in node.args]
            with np.errstate(all="ignore"):
                below, above = node.operation.gap(bounds, *args)
            assert below < -0.1 and above > 0.1
        else:
            assert not bounds.holds_zero().any()


@pytest.mark.parametrize("name", SPECIAL)
def test_values_and_bounds_are_elementwise(name):
    steps = program(FORMULAS[name])
    x, y = np.array([[-3.0], [-0.25], [2.0]]), np.array([0.5, 4.0])

    def results(x, y):
        bounds = steps.bound({0: Interval(x, x + 0.1), 1: Interval(y, y + 0.1)})[0]
        return np.array(np.broadcast_arrays(*steps.evaluate({0: x, 1: y}), *bounds, x, y))

    singly = [[results(p, q) for q in y] for p in x[:, 0]]
    np.testing.assert_allclose(results(x, y), np.moveaxis(singly, -1, 0), rtol=1e-12)
