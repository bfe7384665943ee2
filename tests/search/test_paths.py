"""Polar and parametric curves, against their exact points."""

import math

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy import cos, pi, sin
from scipy.spatial import KDTree

import isoplot
from isoplot import Parametric, Polar

SIDE = 200


def polar(r, low=0.0, high=2 * pi):
    angles = np.linspace(low, high, 100_001)
    return r(angles) * np.array([cos(angles), sin(angles)])


def traced(f, low, high):
    return np.array(f(np.linspace(low, high, 100_001)))


def assert_draws(f, points, reach=2.0, centre=(0, 0), **options):
    """Each pixel within 3 of the curve is at its true distance from it, and no other is near."""
    window = [(middle - reach, middle + reach) for middle in centre]
    found = isoplot.distance(f, *window, size=(SIDE, SIDE), reach=4, **options)
    pixels = (points.T - centre) * [1, -1] * SIDE / (2 * reach) + SIDE / 2
    grid = np.indices((SIDE, SIDE))[::-1].reshape(2, -1).T + 0.5
    exact = KDTree(pixels, balanced_tree=False).query(grid, distance_upper_bound=3)[0]
    assert np.abs(found.ravel().clip(0, 3) - exact.clip(0, 3)).max() < 0.15


LOBE = polar(lambda a: np.abs(2 * cos(2 * a)) ** 0.5, -pi / 4, pi / 4)
BRANCH = traced(lambda s: (np.cosh(s), np.sinh(s)), -3, 3)
CASES = {
    "rose": ("r = cos 2θ", polar(lambda a: cos(2 * a))),
    "negative radius": (Polar(lambda a: 0.4 + sin(a)), polar(lambda a: 0.4 + sin(a))),
    "long period": ("r = 1 + cos(θ/7)/3", polar(lambda a: 1 + cos(a / 7) / 3, 0, 14 * pi)),
    "spiral that leaves": ("r = θ/20", polar(lambda a: a / 20, 0, 62)),
    "spiral in r²": (
        "r^2 = θ/16",
        np.hstack([polar(lambda a, k=k: k * a**0.5, 0, 140) for k in (0.25, -0.25)]),
    ),
    "lower bound": ("r = θ/8 and -3 < θ < 9", polar(lambda a: a / 8, -3, 9)),
    "domain": (Polar(lambda a: a / 8, (-3, 9)), polar(lambda a: a / 8, -3, 9)),
    "lemniscate": ("r^2 = 2 cos 2θ", np.hstack([LOBE, -LOBE])),
    "conic": ("r (2 + cos θ) = 1", polar(lambda a: 1 / (2 + cos(a)))),
    "unsolved": (
        "r^3 + r = 1 + cos θ",
        polar(lambda a: 2 / 3**0.5 * np.sinh(np.arcsinh(27**0.5 * (1 + cos(a)) / 2) / 3)),
    ),
    "poles": (Parametric(lambda t: (1 / cos(t), np.tan(t))), np.hstack([BRANCH, -BRANCH])),
    "ever faster": (Parametric(lambda t: (cos(t**3), sin(t**3)), (-6, 6)), polar(np.ones_like)),
    "inked already": ("(cos(t^2), sin(t^2))", polar(np.ones_like)),
    "scalar code": (
        Parametric(lambda t: (math.sin(3 * t), math.sin(4 * t)), (0, 2 * pi)),
        traced(lambda t: (sin(3 * t), sin(4 * t)), 0, 2 * pi),
    ),
    "jumps": ("(t, floor(t)) and 0 <= t < 1.5", traced(lambda t: (t, np.floor(t)), 0, 1.5)),
    "slow approach to a limit": (
        "(t^-0.4, t^-0.8) and t >= 1",
        traced(lambda s: (s, s * s), 0, 1),
    ),
    "cycloid": (
        "x = t - sin t and y = 1 - cos t",
        traced(lambda t: (t - sin(t), 1 - cos(t)), -4, 4),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_path_is_where_it_should_be(name):
    assert_draws(*CASES[name])


def test_a_zoom_stays_sharp():
    angle = math.atan2(0.8, 0.6)
    arc = polar(np.ones_like, angle - 4e-7, angle + 4e-7)
    assert_draws("(cos t, sin t)", arc, reach=2e-7, centre=(0.6, 0.8))


@pytest.mark.parametrize("f", ["r = a", Parametric(lambda t, a: (a * cos(t), a * sin(t)))])
def test_parameters_and_where(f):
    assert_draws(f, 1.5 * polar(np.ones_like, 0, pi), params={"a": 1.5}, where="y > 0")


@pytest.mark.parametrize("f", ["r = 1/θ", "r = 1/sqrt(θ)"])
def test_a_spiral_is_followed_into_its_centre(f):
    image = isoplot.render(f, (-1, 1), (-1, 1), size=(SIDE, SIDE))
    assert image[97:103, 97:103].min() > 0.9


@pytest.mark.parametrize("f", ["r = cos(sqrt(2) θ)", "r^3 + r = sin(sqrt(2) θ)"])
def test_a_curve_that_never_repeats_asks_for_a_range(f):
    with pytest.warns(isoplot.IsoplotWarning, match="give a range"):
        isoplot.render(f, (0.3, 0.31), (0.3, 0.31), size=(50, 50))


def test_a_spiral_that_leaves_too_slowly_is_cut_short(monkeypatch):
    monkeypatch.setattr("isoplot._field.budget._STEPS", 5e8)
    with pytest.warns(isoplot.IsoplotWarning, match="give a range"):
        lines = isoplot.polylines("r = ln(1 + θ)", (-12, 12), (-12, 12), size=(SIDE, SIDE))
    assert np.hypot(*np.vstack(lines).T).max() == pytest.approx(np.log1p(200 * pi), abs=0.01)


def test_a_lemniscate_is_drawn_once():
    lines = isoplot.polylines("r^2 = cos 2θ", (-2, 2), (-2, 2))
    length = sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in lines)
    assert length == pytest.approx(5.244115, rel=1e-3)


@pytest.mark.parametrize(
    ("f", "area"),
    [
        ("r <= 1 + cos θ", 1.5 * pi),
        ("r < cos 2θ", pi / 4),
        ("r < 2 and 1 < θ < 2", 2),
        ("r < 1 and -1 < θ < 1", 1),
        (Polar(lambda a, r: r < a / 4), pi**3 / 12),
        ("r < 1 and |θ| < π/4", pi / 4),
        ("r < 1 and θ^2 < 1", 1),
        ("r < 1 and |θ| > 2", pi - 2),
        ("r < 1 and |θ| < 1 and θ >= 0", 0.5),
        ("r < 1 and θ < 1", 0.5),
        ("r < 1 and |θ + 1| < 1 or r < 0.5", 0.75 + pi / 4),
        ("max(r, |θ|) < 1", 1),
        (Polar(lambda a, r: (r < 1) & (abs(a) < 1)), 1),
    ],
)
def test_a_polar_region_has_its_area(f, area):
    image = isoplot.render(f, (-2.5, 2.5), (-2.5, 2.5), size=(SIDE, SIDE))
    assert image.mean() * 25 == pytest.approx(area, rel=5e-3)


@pytest.mark.parametrize(
    ("f", "area"),
    [
        ("r = 1 + cos θ {0 < θ < π/2}", 1 + 3 * pi / 8),
        ("r = 2 and |θ| < π/4", pi),
        ("r = -2 {0 < θ < 1 or 2 < θ < 3}", 4),
        ("r = 50 {0.1 < θ < 0.5}", 4.5 * (np.tan(0.5) - np.tan(0.1))),
        (Polar(lambda a: 2 + 0 * a, (0, 5)), 10),
        ("(2 cos t, 2 sin t) {0 < t < π/2}", pi - 2),
        ("(9 cos t, 9 sin t) {0.3 < t < π + 0.3}", 18),
    ],
)
def test_a_polar_arc_fills_its_sector_and_a_parametric_one_is_closed_by_a_chord(f, area):
    assert isoplot.polygons(f, (-3, 3), (-3, 3)).area == pytest.approx(area, rel=1e-3)


def test_polar_axes_show_all_petals():
    curve = isoplot.plot("r = cos 2θ", ax=Figure().add_subplot(projection="polar"))
    angle, radius = np.vstack(curve.polylines()).T
    assert radius == pytest.approx(np.abs(cos(2 * angle)), abs=0.01)
    assert set(np.round(angle[radius > 0.95] / (pi / 2)) % 4) == {0, 1, 2, 3}


@pytest.mark.parametrize("projection", [None, "polar"])
@pytest.mark.parametrize(("where", "reach"), [(None, 1), ("r < 0.6", 0.6)])
def test_a_filled_rose_is_the_same_on_any_axes(projection, where, reach):
    ax = Figure().add_subplot(projection=projection)
    window = ((0, 2 * pi), (0, 1.1)) if projection else ((-1.1, 1.1),) * 2
    region = isoplot.fill("r = cos 2θ", *window, ax=ax, where=where)
    angle, radius = np.random.default_rng(0).uniform(0, (2 * pi, 1), (500, 2)).T
    depth = np.minimum(np.abs(cos(2 * angle)), reach) - radius
    points = np.c_[angle, radius] if projection else (radius * [cos(angle), sin(angle)]).T
    inside = region.contains_points(ax.transData.transform(points))
    assert (inside == (depth > 0))[np.abs(depth) > 0.01].all()


def test_an_edge_along_the_first_ray_is_found_once():
    lines = isoplot.polylines("1 < r < 2 and 0 < θ < 2", (-3, 3), (-3, 3))
    length = sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in lines)
    assert length == pytest.approx(8, rel=2e-3)


def test_many_turns_on_polar_axes_are_no_star_of_chords():
    ax = Figure().add_subplot(projection="polar")
    curve = isoplot.plot(lambda angle: angle, (0, 64 * pi), (0, 64 * pi), ax=ax)
    (line,) = curve.polylines()
    assert np.ptp(line[:, 0]) == pytest.approx(64 * pi) and np.diff(line[:, 0]).max() < 0.05


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: isoplot.Field("(t, t)"), "no value at a point"),
        (lambda: isoplot.sample(Parametric(lambda t: (t, t)), (0, 1), (0, 1)), "no value"),
        (lambda: Parametric(lambda t: (t, t), (1, 1)), "domain is empty"),
        (lambda: Polar("r = 1"), "needs no wrapper"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
