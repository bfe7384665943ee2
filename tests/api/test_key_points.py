"""Intercepts, turns and inflections, against closed forms and NumPy's roots."""

import math

import numpy as np
import pytest
from numpy import e, pi
from numpy.polynomial import Polynomial

import isoplot

WINDOW = (-4, 4.1), (-5, 5)
ROOT3 = 3**0.5


def assert_points(found, expected, tolerance=1e-9):
    np.testing.assert_allclose(found, np.reshape(expected, (-1, 2)), rtol=0, atol=tolerance)


@pytest.mark.parametrize("seed", range(12))
def test_the_key_points_of_a_polynomial_are_the_roots_of_its_derivatives(seed):
    rng = np.random.default_rng(seed)
    p = Polynomial(rng.normal(size=rng.integers(3, 8)))
    text = " + ".join(f"({c!r}) x^{k}" for k, c in enumerate(p.coef.tolist()))
    height = 1.1 * np.abs(p(np.linspace(-2, 2, 99))).max()
    found = isoplot.key_points(f"y = {text}", (-2, 2), (-height, height))

    def over_roots(q, is_kept=lambda x: True):
        roots = np.sort([x.real for x in q.roots() if not x.imag and abs(x) < 2])
        return [(x, p(x)) for x in roots if is_kept(x)]

    assert_points(found.x_intercepts, over_roots(p))
    assert_points(found.y_intercepts, (0, p(0)))
    assert_points(found.maxima, over_roots(p.deriv(), lambda x: p.deriv(2)(x) < 0))
    assert_points(found.minima, over_roots(p.deriv(), lambda x: p.deriv(2)(x) > 0))
    assert_points(found.inflections, over_roots(p.deriv(2)))


@pytest.mark.parametrize(
    ("f", "maxima", "minima"),
    [
        ("y = sin x", (pi / 2, 1), (-pi / 2, -1)),
        ("2y = x^3 - 3x", (-1, 1), (1, -1)),
        ("y = x ln x", (), (1 / e, -1 / e)),
        ("y = x^4 - 4x^3 + 6x^2 - 4x + 1", (), (1, 0)),
        ("y = |x^2 - 1|", (0, 1), [(-1, 0), (1, 0)]),
        ("y = x^(2/3)", (), (0, 0)),
        ("y = {x < 1: x^2, 2 - x}", (1, 1), (0, 0)),
        (r"y = \int_0^x (t^2 - 1) dt", (-1, 2 / 3), (1, -2 / 3)),
        ("x^2 + x y + y^2 = 3", (-1, 2), (1, -2)),
        ("x^3 + y^3 = 3x y", (2 ** (1 / 3), 2 ** (2 / 3)), ()),
        ("x^(2/3) + y^(2/3) = 1", (0, 1), (0, -1)),
        ("x^2 < y < x + 2", (2, 4), (0, 0)),
        ("x + y <= 4 and y <= 2x + 1 and y >= x/2 - 1", (1, 3), (-4 / 3, -5 / 3)),
        ("r = 1 + cos θ", (0.75, 0.75 * ROOT3), (0.75, -0.75 * ROOT3)),
        ("(sin t, cos t)", (0, 1), (0, -1)),
        ("(t - sin t, 1 - cos t)", [(-pi, 2), (pi, 2)], (0, 0)),
        ("(cos t, cos 2t)", (), (0, -1)),
        ("y = x^2; y = 1 - x^2", (0, 1), (0, 0)),
    ],
)
def test_turns_and_corners_are_found(f, maxima, minima):
    for xlim, ylim in (WINDOW, [ends[::-1] for ends in WINDOW]):
        found = isoplot.key_points(f, xlim, ylim)
        assert_points(found.maxima, maxima)
        assert_points(found.minima, minima)


@pytest.mark.parametrize(
    "f",
    [
        *("y = 1/x^2", "y = x^3/x", "y = sin x/x {|x| < 4}", "y = x^2 {x >= 0}", "y = x - floor x"),
        *("y = max(|x|, 1)", "y = sin^2 x + cos^2 x", "max(|x|, |y|) = 1", "x^2 + y^2 = 0"),
        *("|x| = |y|", "x^2 + y^2 = 4 {x >= 0}"),
    ],
)
def test_a_pole_a_hole_an_end_a_crossing_or_a_flat_stretch_is_no_turn(f):
    found = isoplot.key_points(f, *WINDOW)
    assert found.maxima.shape == found.minima.shape == (0, 2)


@pytest.mark.parametrize(
    ("f", "x", "y"),
    [
        ("y = (x - 1)^2 (x + 2)^3/8", [-2, 1], [1]),
        ("y = tan x", [-pi, 0, pi], [0]),
        ("y = sin x/x", [-pi, pi], []),
        ("y = max(0, x)", [], [0]),
        ("y = x^2 + 1e-9", [], [1e-9]),
        ("x = y^2 - 1", [-1], [-1, 1]),
        ("r = 1 + cos θ", [0, 2], [-1, 0, 1]),
    ],
)
def test_intercepts_are_single_points_of_the_curve(f, x, y):
    found = isoplot.key_points(f, *WINDOW)
    assert_points(found.x_intercepts, [(each, 0) for each in x])
    assert_points(found.y_intercepts, [(0, each) for each in y])


@pytest.mark.parametrize(
    ("a_to_b", "angle"),
    [(1, 0), (5, 0.4), (21.7199, 2.588), (36.909265, 2.9013556), (64.8, 1.31), (41.0116, 2.043478)],
)
def test_an_ellipse_has_one_top_however_thin_it_is(a_to_b, angle):
    c, s = math.cos(angle), math.sin(angle)
    text, params = "(c x + s y)^2 + k^2 (c y - s x)^2 = 9", {"c": c, "s": s, "k": a_to_b}
    found = isoplot.key_points(text, (-4, 4), (-4, 4), params=params)
    top = 3 * math.hypot(s, c / a_to_b)
    assert [*found.maxima[:, 1], *found.minima[:, 1]] == pytest.approx([top, -top], abs=1e-9)


def test_a_black_box_has_key_points_too():
    found = isoplot.key_points(lambda x: float(x) ** 3 - 3 * x, *WINDOW)
    assert_points(found.x_intercepts, [(-ROOT3, 0), (0, 0), (ROOT3, 0)])
    turns = [*found.maxima, *found.inflections, *found.minima]
    assert_points(turns, [(-1, 2), (0, 0), (1, -2)], 1e-6)
    found = isoplot.key_points(lambda x, y: math.hypot(x - 1, y) - 2, *WINDOW)
    assert_points([*found.maxima, *found.minima], [(1, 2), (1, -2)], 1e-6)


def test_a_log_scale_and_a_framed_window_give_the_same_points():
    logs = {"xlim": (0.01, 50), "ylim": (1e-5, 1), "xscale": "log", "yscale": "log"}
    for options in ({}, logs):
        found = isoplot.key_points("y = x e^(-x)", **options)
        assert_points([*found.maxima, *found.inflections], [(1, 1 / e), (2, 2 / e**2)])
