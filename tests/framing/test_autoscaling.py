"""The view that several curves and other data share, whatever the order of the calls."""

import math
import pickle
from itertools import permutations

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import integrate, interpolate, stats

import isoplot

YEARS, LATITUDES = np.arange(1990.0, 2021, 5), np.linspace(30, 40, 9)
HEIGHTS = np.array([3, 4, 3.5, 5, 7, 6.5, 8])
TABLE = np.add.outer(HEIGHTS, np.sin(LATITUDES))
BELL = "y = exp(-x^2/2)"


def view(ax):
    return np.array([ax.get_xlim(), ax.get_ylim()])


def drawn(*steps):
    """Axes on which each step was taken: text is plotted, and a callable is given the Axes."""
    ax = Figure().add_subplot()
    for step in steps:
        isoplot.plot(step, ax=ax) if isinstance(step, str) else step(ax)
    ax.figure.draw_without_rendering()
    return ax


def assert_shows(ax, xs, ys, within=2.0):
    for (low, high), (first, last) in zip(view(ax), (xs, ys), strict=True):
        assert low <= first and last <= high and high - low <= within * (last - first)


@pytest.mark.parametrize(
    ("steps", "xs", "ys"),
    [
        ([lambda ax: ax.plot(0, 0, "o"), "x^2 + y^2 = 25"], (-5, 5), (-5, 5)),
        ([lambda ax: ax.scatter(9, 0), "x^2 + y^2 = 25"], (-5, 9), (-5, 5)),
        ([lambda ax: ax.plot([0, 9], [0, 5]), "x^2 + y^2 = 1", "y = e^x"], (-1, 9), (-1, 5)),
        ([lambda ax: ax.plot([-1, 1], [0, 0]), "y = 50 x^2 - 50"], (-1, 1), (-50, 0)),
        ([lambda ax: (ax.axhline(0), ax.axvline(0), ax.plot(1, 0.5)), BELL], (-3, 3), (0, 1)),
        ([BELL, "0 < y < exp(-x^2/2) and 1.96 < x < 4"], (-2, 4), (0, 1)),
        (["y = 1/(1 + x^2)", "0 < y < 1/(1 + x^2) and x > 2"], (-2, 20), (0, 1)),
        ([BELL, "0 < y < exp(-x^2/2) and 2 < x < 5.5"], (-2, 5.5), (0, 1)),
        ([BELL, "x = 2"], (-3, 3), (0.01, 1)),
        (["y = exp(-1000 x^2)", "y = 0.5"], (-0.05, 0.05), (0.01, 1)),
        (["y = sin x", "y = e^x"], (-7, 7), (-1, 4)),
        (["y = sin x", "y = 2 e^x + 0.001", lambda ax: ax.set_xlim(0, 9)], (0, 9), (-1, 4)),
        (["y = sin x", "y = 100 sin x"], (-7, 7), (-100, 100)),
        (["y = x^2 - 4", "x^2 + y^2 = 1"], (-2, 2), (-4, 1)),
        (["y = x^2", "y = 400"], (-20, 20), (0, 400)),
        (["y = x^2", lambda ax: ax.set_xlim(0, 100)], (0, 100), (0, 1e4)),
        (["y = 1/(1 + x^2)", lambda ax: ax.loglog()], (0.01, 80), (0.001, 1)),
    ],
)
def test_every_order_gives_the_one_right_view(steps, xs, ys):
    first, *others = (drawn(*order) for order in permutations(steps))
    assert_shows(first, xs, ys, within=2.5)
    for ax in others:
        assert view(ax) == pytest.approx(view(first), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize(
    ("f", "value"),
    [
        ("atan(sinh x) + acos(tanh x)", math.pi / 2),
        ("2 (atan(sinh x) + acos(tanh x)) - pi", 0),
        ("sec(x)^2 - tan(x)^2", 1),
        (lambda x: math.sin(x) ** 2 + math.cos(x) ** 2 - 1, 0),
    ],
)
def test_a_constant_that_only_rounding_varies_is_level(f, value):
    ax = drawn(lambda ax: isoplot.plot(f, ax=ax))
    assert_shows(ax, (-10, 10), (value - 0.9, value + 0.9))


def test_a_small_true_wave_is_not_taken_for_rounding():
    assert np.ptp(drawn("1 + 1e-7 sin x").get_ylim()) == pytest.approx(2.2e-7, rel=0.01)


@pytest.mark.parametrize("f", ["x^y = y^x", lambda x, y: 2 * (x**y - y**x), "sinh x = cosh y"])
def test_a_curve_that_ends_only_in_overflow_is_endless(f):
    assert_shows(drawn(lambda ax: isoplot.plot(f, ax=ax)), (0, 4), (0, 4), within=4)


LINE, SPLINE = interpolate.interp1d(YEARS, HEIGHTS), interpolate.CubicSpline(YEARS, HEIGHTS)
SERIES, TCK = np.polynomial.Polynomial.fit(YEARS, HEIGHTS, 3), interpolate.splrep(YEARS, HEIGHTS)
ORBIT = integrate.solve_ivp(lambda t, y: -y / 9, (1990, 2020), [1.0], dense_output=True)


@pytest.mark.parametrize(
    "f",
    [
        LINE,
        SPLINE.derivative(),
        SERIES,
        interpolate.make_interp_spline(YEARS, HEIGHTS),
        interpolate.UnivariateSpline(YEARS, HEIGHTS),
        lambda x: 2 * LINE(x),
        lambda x: SERIES(x) - 1,
        lambda x: SPLINE(4010 - x),
        lambda x: interpolate.splev(x, TCK),
        lambda x: np.interp(x, YEARS, HEIGHTS),
        lambda x: ORBIT.sol(x)[0],
    ],
)
def test_an_interpolator_is_shown_over_its_knots(f):
    ax = Figure().add_subplot()
    (line,) = isoplot.plot(f, ax=ax).polylines()
    assert ax.get_xlim() == pytest.approx((1988.5, 2021.5))
    assert np.ptp(line[:, 0]) > 29.9 and np.ptp(line[:, 1]) > 0.85 * np.ptp(ax.get_ylim())


def test_a_table_is_shown_with_no_margin_and_its_own_way_round():
    table = interpolate.RegularGridInterpolator((YEARS, LATITUDES), TABLE)
    ax = drawn(lambda ax: isoplot.contourf(lambda x, y: table((y, x)), ax=ax))
    assert view(ax) == pytest.approx(np.array([[30, 40], [1990, 2020]]))


@pytest.mark.filterwarnings("ignore:the budget of values")  # which goes by the clock
def test_an_interpolator_that_refuses_other_points_ends_at_its_knots():
    ax = drawn(lambda ax: isoplot.plot(LINE, ax=ax), lambda ax: ax.plot([1900, 2100], [0, 9]))
    for each in (ax, pickle.loads(pickle.dumps(ax.figure)).axes[0]):
        (line,) = each.lines[0].polylines()
        assert line[[0, -1], 0] == pytest.approx([1990, 2020], abs=0.1)


@pytest.mark.parametrize("is_twin", [False, True])
def test_a_black_box_need_only_work_near_the_data(is_twin):
    def model(kelvin):
        if not 250 < float(kelvin) < 450:
            raise ValueError("out of range")
        return kelvin / 100

    ax = drawn(lambda ax: ax.plot([300, 400], [3, 4]))
    (line,) = isoplot.plot(model, ax=ax.twinx() if is_twin else ax).polylines()
    assert np.ptp(line[:, 0]) > 100


def test_the_aspect_is_equal_only_while_that_suits_and_the_user_has_not_chosen():
    circle, far = "x^2 + y^2 = 1", lambda ax: ax.plot([0, 50], [0, 1])
    assert drawn(lambda ax: ax.plot([0, 0.6], [0, 0.8]), circle).get_aspect() == 1
    assert drawn(circle, far).get_aspect() == drawn(far, circle).get_aspect() == "auto"
    assert drawn(circle, lambda ax: ax.set_aspect("equal"), far).get_aspect() == 1


def test_relim_measures_what_is_there_now():
    ax = drawn("(x - 9)^2 + y^2 = 1")
    circle = isoplot.plot("x^2 + y^2 = a^2", params={"a": 1}, ax=ax)
    circle.set_params(a=3)
    ax.lines[0].remove()
    ax.relim()
    ax.autoscale_view()
    assert_shows(ax, (-3, 3), (-3, 3), within=1.11)


def test_given_limits_stay_when_autoscaling_is_turned_on_again():
    ax = drawn(lambda ax: isoplot.plot("y = x", (0, 2), (0, 1), ax=ax), lambda ax: ax.autoscale())
    assert view(ax) == pytest.approx(np.array([[0, 2], [0, 1]]))


def test_axes_that_share_x_frame_y_over_all_of_it():
    top, bottom = Figure().subplots(2, sharex=True)
    isoplot.plot("y = x^2", ax=top)
    isoplot.plot("y = sqrt(900 - x^2)", ax=bottom)
    assert_shows(top, (-30, 30), (0.1, 899), within=1.4)


def test_automatic_levels_are_those_of_the_view_that_is_first_drawn():
    def bands(ax):
        ax.figure.colorbar(isoplot.contourf("x^2 + y^2", ax=ax))

    steps = bands, lambda ax: ax.plot([-30, 30], [-40, 40])
    first, second = (drawn(*order).collections[0] for order in permutations(steps))
    assert first.levels == pytest.approx(second.levels) and first.levels[-1] > 3000
    assert first.colorbar.vmax == first.levels[-1]


def test_a_filled_polar_arc_is_shown_with_its_tip():
    ax = drawn(lambda ax: isoplot.fill("r = 1 and 0 < θ < 1", ax=ax))
    assert ax.get_xlim()[0] <= 0 and ax.get_xlim()[1] >= 1


def test_a_density_is_not_framed_by_its_underflow():
    ax = drawn(lambda ax: isoplot.contour(stats.multivariate_normal([0, 0]).pdf, ax=ax))
    assert np.abs(view(ax)).max() < 7


@pytest.mark.filterwarnings("ignore:the budget of values")  # which goes by the clock
def test_an_interpolator_that_refuses_other_points_has_a_surface():
    table = interpolate.RegularGridInterpolator(((10, 20), (30, 40)), [[0, 0], [10, 10]])
    assert isoplot.mesh(table, resolution=8).area == pytest.approx(100 * 2**0.5, rel=1e-3)


@pytest.mark.parametrize(("f", "period"), [("100 sin x cos y", 6.3), ("100 sin(x/20) + 0y", 126)])
def test_tall_waves_are_shown_a_few_at_a_time(f, period):
    (low, high), _, heights = isoplot.raymarch(f"z = {f}", size=(8, 8)).limits
    assert period < high - low < 4 * period and np.ptp(heights) > 190
