"""The view that an Axes gets when a curve is plotted on it."""

import math

import numpy as np
import pytest
from matplotlib.figure import Figure

import isoplot

CIRCLE = "x^2 + y^2 = 1"


@pytest.fixture
def ax():
    return Figure().add_subplot()


def view(ax):
    return np.array([ax.get_xlim(), ax.get_ylim()])


@pytest.mark.parametrize("traced", [True, False])
@pytest.mark.parametrize(
    ("x0", "y0", "r"), [(0, 0, 1), (0, 0, 0.01), (40, -7, 0.01), (9e3, 2e4, 500)]
)
def test_a_circle_is_framed_wherever_it_is(ax, x0, y0, r, traced):
    def f(x, y):
        return ((x if traced else np.asarray(x, float)) - x0) ** 2 + (y - y0) ** 2 - r**2

    isoplot.plot(f, ax=ax)
    assert (view(ax) - [[x0], [y0]]) / r == pytest.approx(np.array([[-1.1, 1.1]] * 2), abs=0.02)
    assert ax.get_aspect() == 1


def test_a_long_thin_curve_is_not_given_equal_aspect(ax):
    isoplot.plot("(x/100)^2 + y^2 = 1", ax=ax)
    assert ax.get_aspect() == "auto"
    assert ax.get_ylim() == pytest.approx((-1.1, 1.1), abs=0.02)


@pytest.mark.parametrize(
    "f", ["x y = 1", "x = 1000", "y = 1e5 + x", "sqrt(x - 50)", "x^2 + y^2 = 0", "y > x^2"]
)
def test_a_curve_with_no_ends_or_no_size_is_in_view(ax, f):
    assert isoplot.plot(f, ax=ax).polylines()


@pytest.mark.parametrize(
    ("f", "turn"),
    [
        ("y = (x - 50)^2", (50, 0)),
        ("y = x^2/1000 - x", (500, -250)),
        ("y > x^2 - 900", (0, -900)),
        ("y^2 = x^3 - 400x", (-20, 0)),
        ("y^2 = x^3 - 400x", (20, 0)),
        ("x^3 + y^3 = 300 x y", (100 * 2 ** (1 / 3), 100 * 4 ** (1 / 3))),
        ("y^2 (30 - x) = x^2 (30 + x)", (-30, 0)),
    ],
)
def test_an_endless_polynomial_curve_is_framed_around_its_turns(ax, f, turn):
    isoplot.plot(f, ax=ax)
    low, high = view(ax).T
    assert ((low < turn) & (turn < high)).all()
    assert high[0] - low[0] < 5 * np.abs(turn).max()


@pytest.mark.parametrize(
    "f",
    ["x y = 1", "(x - y)^2 = x + y", "x^2 - 2x y + y^2 = 1", "(x^2 + y^2 - 1)(x - 3) = 0", "sin x"],
)
def test_an_endless_curve_with_no_far_turn_stays_near_the_origin(ax, f):
    isoplot.plot(f, ax=ax)
    assert np.abs(view(ax)).max() < 12


@pytest.mark.parametrize(
    ("f", "xlim", "least", "most"),
    [
        (np.tan, (-2 * np.pi, 2 * np.pi), 2, 20),
        ("1/x", (0, 3), 1, 20),
        ("1/x", (-3, 3), 1, 20),
        ("10 sinc(x)", (-50, 50), 10, 11),
        (np.exp, (0, 9), 8103, 9000),
    ],
)
def test_an_explicit_range_ignores_poles_and_keeps_peaks(ax, f, xlim, least, most):
    isoplot.plot(f, xlim, ax=ax)
    assert ax.get_xlim() == xlim
    assert least < ax.get_ylim()[1] < most


def test_with_only_xlim_y_is_framed(ax):
    isoplot.plot("x^2 + (y - 50)^2 = 4", (-3, 3), ax=ax)
    assert view(ax) == pytest.approx(np.array([[-3, 3], [47.8, 52.2]]), abs=0.05)


@pytest.mark.parametrize(
    "prepare",
    [
        lambda ax: ax.plot([0, 9], [0, 5]),
        lambda ax: ax.scatter([0, 9], [0, 5]),
        lambda ax: ax.imshow(np.eye(3)),
        lambda ax: ax.set(xlim=(3, 4), ylim=(5, 6)),
    ],
)
def test_no_endless_curve_widens_data_or_limits(ax, prepare):
    prepare(ax)
    before = view(ax)
    isoplot.plot("y = (x - 30)^2", ax=ax)
    isoplot.fill("x y > 900", ax=ax)
    isoplot.contour("x^2 + y^2 - 900", ax=ax)
    ax.figure.draw_without_rendering()
    assert view(ax) == pytest.approx(before)


def test_axhline_and_axvline_are_not_data(ax):
    ax.axhline(0)
    ax.axvline(0)
    isoplot.plot("x^2 + y^2 = 100", ax=ax)
    assert view(ax) == pytest.approx(np.array([[-11, 11]] * 2), abs=0.1)


def test_later_curves_and_lines_widen_the_frame(ax):
    isoplot.plot(CIRCLE, ax=ax)
    isoplot.plot("(x - 3)^2 + y^2 = 1", ax=ax)
    isoplot.plot("x + y = 0", ax=ax)
    ax.plot([0], [3])
    assert view(ax) == pytest.approx(np.array([[-1.25, 4.25], [-1.2, 3.2]]), abs=0.03)


def test_relim_neither_loses_nor_grows_the_frame(ax):
    isoplot.plot("x y = 1", ax=ax)
    isoplot.fill("y > x^2", ax=ax)
    before = view(ax)
    for _ in range(3):
        ax.figure.draw_without_rendering()
        ax.relim()
        ax.autoscale_view()
    assert view(ax) == pytest.approx(before)


def test_a_twin_keeps_x_and_frames_y(ax):
    ax.plot([0, 3], [0, 1])
    before, twin = ax.get_xlim(), ax.twinx()
    isoplot.plot("100 sin(x)", ax=twin)
    ax.figure.draw_without_rendering()
    assert twin.get_xlim() == before
    assert 100 < twin.get_ylim()[1] < 110


def test_panning_shows_more_of_the_curve(ax):
    curve = isoplot.plot(np.sin, (0, 1), (-2, 2), ax=ax)
    ax.set_xlim(100, 110)
    (line,) = curve.polylines()
    assert sorted(line[[0, -1], 0]) == pytest.approx([100, 110])


def test_log_axes_are_framed_with_positive_limits(ax):
    ax.set(xscale="log", yscale="log")
    curve = isoplot.plot("y = x^2", ax=ax)
    assert view(ax).min() > 0
    assert len(curve.polylines()) == 1


def test_polar_axes_are_framed_from_the_pole():
    ax = Figure().add_subplot(projection="polar")
    isoplot.plot(lambda theta: 3 * np.cos(2 * theta), ax=ax)
    assert view(ax) == pytest.approx(np.array([[0, 2 * np.pi], [0, 3.15]]), abs=0.01)


PLANCK = "1.19e-16 / x^5 / (exp(0.0144/(5000x)) - 1)"


@pytest.mark.parametrize(
    ("f", "xs", "ys"),
    [
        ("y = abs(x - 50)", (48, 52), (0, 2)),
        ("y = exp(-(x - 40)^2)", (38.5, 41.5), (0.01, 0.99)),
        (lambda x: math.exp(-((x - 40) ** 2)), (38.5, 41.5), (0.01, 0.99)),
        (math.log, (0.1, 2), (-1, 0.5)),
        (PLANCK, (1e-7, 1.5e-6), (0, 1.27e13)),
        ("1/(1 + exp((300 - x)/10))", (270, 330), (0.05, 0.95)),
        ("x exp(-x/1000)", (0, 2000), (0, 367)),
        ("x^10 exp(-x)/10!", (2, 18), (0, 0.125)),
        ("x^2 - 201x + 10100", (100, 101), (-0.25, 0)),
        ("(x^2 - 1)/(x^2 - 4)", (-4, 4), (0, 1.2)),
        ("4e-21 ((3.4e-10/x)^12 - (3.4e-10/x)^6)", (3e-10, 7e-10), (-1e-21, 0)),
        ("sqrt(1e-12 - x^2)", (-1e-6, 1e-6), (0, 0.99e-6)),
        ("1/x", (-2, 2), (-1, 1)),
        ("coth x", (-2, 2), (-2, 2)),
        ("atan(1/x)", (-2, 2), (-1.5, 1.5)),
        ("exp(-1/x^2)", (-2, 2), (0, 0.75)),
        ("(cosh t, sinh t)", (1, 4), (-4, 4)),
        ("exp(1/x)", (-2, 2), (0, 5)),
        ("cosh x", (-2, 2), (1, 8)),
        ("x = e^y", (0, 3), (-2, 1)),
        ("ln(1 + x^2)", (-2, 2), (0, 1.5)),
        ("1 - exp(-1000x) {x > 0}", (0, 0.002), (0, 0.85)),
        (lambda x: math.sqrt(1 + x * x) - 1, (-2, 2), (0, 1.2)),
        ("x/(e^x - 1)", (-2, 2), (0.4, 2.3)),
        ("x^x", (0, 1), (0.7, 1)),
        ("x!", (-3, 1), (-4, 4)),
        ("sin 100x", (-0.05, 0.05), (-1, 1)),
        ("sin(x - 1000)/(x - 1000)", (995, 1005), (-0.2, 1)),
        ("x = (y - 30)^2", (0, 2), (29, 31)),
        ("(x - 100)(y - 100) = 1", (98, 102), (98, 102)),
        ("exp(x - 40) + exp(y) = 1", (38, 40), (-2, 0)),
        ("(t - 50, |t - 100|)", (20, 60), (0, 30)),
        ("r = 1 + cos θ", (-0.25, 2), (-1.29, 1.29)),
        ("r^3 + r = θ and θ < 30", (-2.7, 2.7), (-2.7, 2.7)),
    ],
)
def test_the_view_holds_the_features_at_their_own_scale(ax, f, xs, ys):
    isoplot.plot(f, ax=ax)
    for (low, high), (first, last) in zip(view(ax), (xs, ys), strict=True):
        assert low <= first and last <= high and high - low < 7 * (last - first)


def test_a_log_axis_is_framed_about_a_knee(ax):
    ax.set_xscale("log")
    isoplot.plot("y = 1/sqrt(1 + (x/1e4)^2)", ax=ax)
    assert np.log10(ax.get_xlim()) == pytest.approx([2, 6], abs=0.6)


@pytest.mark.parametrize("order", [1, -1])
def test_a_bounded_curve_sets_the_frame_for_an_endless_one(ax, order):
    for f in ["y = x^2", CIRCLE][::order]:
        isoplot.plot(f, ax=ax)
    assert view(ax) == pytest.approx(np.array([[-1.1, 1.1]] * 2), abs=0.02)
