"""Holes, values that are only neared, and underflow are no zeros."""

import math

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import isoplot

WINDOW = (-2.5, 2.5), (-1, 1)
SIZES = [(800, 600), (640, 480), (496, 370), (1000, 1000), (333, 217)]


def assert_on_graph(x, y, exact, limits, size, poles=()):
    """Every point is within 2 px of the graph, and little of the graph is missing."""
    dx, dy = np.ptp(limits) / np.array(size)
    with np.errstate(all="ignore"):
        around = exact(x + dx * np.linspace(-2, 2, 40)[:, None])
        xs = np.linspace(*limits, 200)[1:-1]
        xs = xs[np.abs(exact(xs)) < 0.9 * limits[1]]
    is_off = (y < np.nanmin(around, 0) - 2 * dy) | (y > np.nanmax(around, 0) + 2 * dy)
    assert not (is_off & ~(np.abs(x[:, None] - poles) < 2 * dx).any(axis=1)).any()
    assert not len(xs) or x.min() <= xs.min() + dx and x.max() >= xs.max() - dx


def multiplied_out(roots):
    terms = zip(np.atleast_1d(np.poly(roots))[::-1], ["", "x", "x^2", "x^3"], strict=False)
    return "".join(f"{c:+.10g}{power}" for c, power in reversed(list(terms)) if c)


def points_by(way, f, limits, size):
    if way == "polylines":
        return np.concatenate(isoplot.polylines(f, limits, limits, size=size)).T
    if way == "render":
        row, column = np.nonzero(isoplot.render(f, limits, limits, size=size) > 0.5)
        shares = (column + 0.5) / size[0], 1 - (row + 0.5) / size[1]
        return limits[0] + np.array(shares) * np.ptp(limits)
    ax = Figure(figsize=np.divide(size, 100), dpi=100).add_axes((0, 0, 1, 1))
    points = isoplot.plot(f, limits, limits, ax=ax).get_xydata()
    points = np.linspace(points[:-1], points[1:], 1000).reshape(-1, 2)
    return points[np.abs(points).max(axis=1) <= limits[1]].T


@pytest.mark.parametrize("way", ["polylines", "render", "plot"])
def test_a_common_factor_is_a_hole_in_any_window(way):
    rng = np.random.default_rng(len(way))
    for _ in range(25):
        hole, zero, pole = rng.choice(np.arange(-6, 7), 3, replace=False) / rng.choice([1, 2, 10])
        holes, poles = [hole] * rng.choice([1, 1, 2]), [pole] * rng.integers(2)
        text = f"y = ({multiplied_out([*holes, zero])})/({multiplied_out(holes + poles)})"
        limits = tuple(rng.choice([7, 10, 20, 50]) * np.array([-1.0, 1]))
        size = SIZES[rng.integers(len(SIZES))]

        def exact(x, zero=zero, poles=poles):
            return (x - zero) / (x - poles[0] if poles else 1)

        assert_on_graph(*points_by(way, text, limits, size), exact, limits, size, poles)


@pytest.mark.parametrize("form", ["y = {}", "y + y^3/10^9 = {}"])
@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("sin(x)/(x - pi)", lambda x: -np.sinc(x / np.pi - 1)),
        ("sin(x)^2/(x - pi)^2", lambda x: np.sinc(x / np.pi - 1) ** 2),
        ("1000 sin(x)/(x - pi) + 999", lambda x: 999 - 1000 * np.sinc(x / np.pi - 1)),
        ("(x^2 - 2)/(x - sqrt(2))", lambda x: x + np.sqrt(2)),
        ("(3x - 1)/(x - 1/3)", lambda x: 3 + 0 * x),
    ],
)
def test_a_hole_that_rounding_splits_is_no_pole(text, exact, form):
    for reach, size in zip((10, 7, 100), SIZES, strict=False):
        limits = -reach, reach
        assert_on_graph(
            *points_by("polylines", form.format(text), limits, size), exact, limits, size
        )


@pytest.mark.parametrize(
    "f", ["y = (x^2 - 4 + 10^-8)/(x - 2)", lambda x: x + 1e-3 / (float(x) - 2)]
)
def test_a_faint_pole_is_still_a_pole(f):
    x, y = points_by("polylines", f, (-10, 10), SIZES[0])
    assert np.ptp(y[np.abs(x - 2) < 1e-3]) == pytest.approx(20)


@pytest.mark.filterwarnings("ignore:the picture is empty")
@pytest.mark.parametrize(
    "f",
    [
        "x - floor(x) = 1",
        "2 mod(x, 0.3) + 0y = 0.6",
        "mod(x + y, 1) = 1",
        "x - floor(x) = 1.0000001",
        "atan(1/x) = pi/2",
        "arctan2(y, x) = -pi",
        "y log y = 0 {y < 0.5}",
        "y^2 log(y^2) + y^3 sin(x) = 0 {|y| < 0.5}",
        "y = x + log(x - x)",
        isoplot.Sampled(lambda x, y: x - np.floor(x) - 1, budget=10**8),
    ],
)
def test_a_value_that_is_only_neared_is_no_zero(f):
    assert not isoplot.polylines(f, *WINDOW, size=(200, 100))


@pytest.mark.parametrize(
    ("f", "count"),
    [
        ("x - floor(x) = 0", 5),
        ("x - floor(x) = 0.99999999999", 5),
        ("mod(x, pi/2) = 0", 3),
        ("arctan2(y, x) = pi", 1),
        ("y^0.01 + y = 0", 1),
        (isoplot.Sampled(lambda x, y: x - np.floor(x), budget=10**8), 5),
    ],
)
def test_a_value_that_is_reached_at_a_jump_or_an_edge_is_a_zero(f, count):
    assert len(isoplot.polylines(f, *WINDOW, size=(200, 100))) == count


def test_a_black_box_that_underflows_is_not_solid():
    def f(x, y):
        return stats.norm.pdf(x) * (y - 0.5)

    with pytest.warns(isoplot.IsoplotWarning, match="underflows"):
        (line,) = isoplot.polylines(f, (-60, 60), (-1, 1), size=(200, 100))
    assert np.allclose(line[:, 1], 0.5, atol=1e-3) and np.ptp(line[:, 0]) > 70
    with pytest.warns(isoplot.IsoplotWarning, match="underflows"):
        assert not isoplot.render(f, (50, 60), (-1, 1), size=(200, 100)).any()


def test_a_black_box_that_is_truly_zero_is_solid_up_to_its_islands():
    f = isoplot.Sampled(lambda x, y: np.maximum(np.exp(-x * x - y * y) - 0.5, 0))
    image = isoplot.render(f, (-30, 30), (-3, 3), size=(400, 300), width=0.01)
    assert (1 - image).sum() * 60 / 400 * 6 / 300 == pytest.approx(np.pi * math.log(2), rel=0.15)


@pytest.mark.parametrize("f", ["y = 1/(x^5 (exp(1/x) - 1))", lambda x: x**-5 / np.expm1(1 / x)])
def test_plancks_law_goes_on_past_the_overflow_of_a_step(f):
    ax = Figure().add_subplot(xscale="log", yscale="log", xlim=(1e-4, 0.1), ylim=(1e-300, 1e3))
    x, y = isoplot.plot(f, ax=ax).get_data()
    assert np.allclose(np.log(y), -1 / x - 5 * np.log(x), atol=1) and y.min() < 1e-299


@pytest.mark.parametrize("factor", ["ln(e^1000)/1000", "200!/199!/200", "10^400/10^400"])
def test_a_constant_that_overflows_keeps_its_value(factor):
    (line,) = isoplot.polylines(f"y = x * {factor}", *WINDOW)
    assert np.allclose(line[:, 0], line[:, 1])


@pytest.mark.parametrize(
    ("f", "g", "points"),
    [
        ("y = tanh x", "y = 1", []),
        ("y = 0", "y = exp(-x^2)", []),
        ("x = atanh y", "y = 1", []),
        ("y = x^10", "y = 0", [(0, 0)]),
        ("y = 2 + 3(x - 1)^20", "2y = 4", [(1, 2)]),
        ("x^10 + y^10 = 1", "y = 1", [(0, 1)]),
        ("y = x^3 - 3x", "y = 2", [(-1, 2), (2, 2)]),
    ],
)
@pytest.mark.parametrize("xlim", [(-30, 30), (-2.1, 2.2)])
def test_flat_curves_meet_only_where_they_do(f, g, points, xlim):
    found = isoplot.intersections(f, g, xlim, (-3, 3))
    np.testing.assert_allclose(found, np.reshape(points, (-1, 2)), atol=1e-8)


def test_a_curve_between_two_poles_has_no_gap():
    def waves(fd, c):
        return np.pi * fd / c, *(np.pi * fd * np.emath.sqrt(v**-2 - c**-2) for v in (6.32, 3.13))

    def lamb(fd, c):
        k, p, q = waves(fd, c)
        return np.real(np.tan(q) / q + 4 * k * k * p * np.tan(p) / (q * q - k * k) ** 2)

    assert isoplot.render(lamb, (10, 12), (4, 5), size=(300, 200)).max(axis=0).min() > 0.9


def test_jumps_that_pile_up_give_a_warning():
    with pytest.warns(isoplot.IsoplotWarning, match="pile up"):
        isoplot.render("x y^2 = sin(floor(2.8/y/(x + y)))", *WINDOW, size=(160, 120))
