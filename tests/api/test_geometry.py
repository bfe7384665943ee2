"""Polygons, intersections and the direction of polylines, against closed forms."""

import math

import numpy as np
import pytest
from scipy.optimize import brentq

import isoplot

CIRCLE = "x^2 + y^2 = 1"
SQUARE = (-3, 3), (-3, 3)
SMALL = {"size": (200, 200)}
HALF = 0.5**0.5
DIAGONAL = [(-HALF, -HALF), (HALF, HALF)]


def black_circle(x, y):
    return np.array(x, float) ** 2 + np.array(y, float) ** 2 - 1


@pytest.mark.parametrize(
    ("f", "area", "holes"),
    [
        ("1 <= x^2 + y^2 <= 4 or x^2 + y^2 <= 1/4", 13 * np.pi / 4, [0, 1]),
        ("sin(π hypot(x, y)/0.7) < 0 and hypot(x, y) < 2.9", 0.49 * 10 * np.pi, [1, 1]),
        ("0 < y < 1/sqrt(x)", 2 * 3**0.5 - 1 / 3, [0]),
        ("y < tan x", 18, [0, 0, 0]),
        ("y < floor(x)", 15, [0]),
        ("x < 9", 36, [0]),
        ("x > 9", 0, []),
        ("r < 1 + cos θ", 1.5 * np.pi, [0]),
        ("(cos t, 2 sin t)", 2 * np.pi, [0]),
        ("(cos t, sin t) and 0 <= t <= π/2", np.pi / 4 - 0.5, [0]),
        ("r = 1/2 + cos θ", np.pi / 2 + 3 * 3**0.5 / 8, [0]),
        (black_circle, np.pi, [0]),
    ],
)
def test_polygons_have_their_area_holes_and_islands(f, area, holes):
    shape = isoplot.polygons(f, *SQUARE, **SMALL)
    assert shape.geom_type == "MultiPolygon" and shape.is_valid
    assert shape.area == pytest.approx(area, rel=3e-3)
    assert sorted(len(part.interiors) for part in shape.geoms) == holes


def test_polygons_stay_valid_at_crossings_and_in_a_window_that_runs_backward():
    shape = isoplot.polygons("sin(9x) sin(7y + x) > 0", (3, -3), (-3, 3), where="y > 0", **SMALL)
    assert shape.is_valid and shape.area == pytest.approx(9, rel=0.02)
    assert shape.bounds == pytest.approx((-3, 0, 3, 3), abs=1e-3)


def turning(loop):
    x, y = loop.T
    return np.sign(x[:-1] @ y[1:] - y[:-1] @ x[1:])


@pytest.mark.parametrize(
    ("f", "way"),
    [
        (CIRCLE, -1),
        ("1 = x^2 + y^2", 1),
        ("2 exp(x^2 + y^2) = 2e", -1),
        (black_circle, -1),
        ("x^2 + y^2 < 1", -1),
        ("x^2 + y^2 > 1", 1),
        ("r = 1", 1),
        ("r^2 = 1", 1),
        ("r (2 + cos θ) = 2", 1),
        ("(sin t, cos t)", -1),
    ],
)
@pytest.mark.parametrize("xlim", [(-3, 3), (3, -3)])
def test_a_loop_runs_its_own_way(f, way, xlim):
    (loop,) = isoplot.polylines(f, xlim, (-3, 3), **SMALL)
    assert (loop[0] == loop[-1]).all() and turning(loop) == way


def test_a_graph_runs_toward_larger_x_and_a_line_has_two_points():
    assert all((np.diff(line[:, 0]) > 0).all() for line in isoplot.polylines(np.tan, *SQUARE))
    (line,) = isoplot.polylines("y = x/2", *SQUARE)
    assert line == pytest.approx(np.array([(-3, -1.5), (3, 1.5)]))


@pytest.mark.parametrize(
    ("f", "g", "expected", "within"),
    [
        (CIRCLE, "y = x", DIAGONAL, 3e-16),
        (CIRCLE, "(t, t)", DIAGONAL, 1e-14),
        ("(x^2 + y^2 - 1)^2 = 0", "θ = π/4", DIAGONAL, 1e-14),
        ("x^2 + y^2 < 1", lambda x: x, DIAGONAL, 1e-14),
        (black_circle, "y = x", DIAGONAL, 1e-14),
        (
            isoplot.Parametric(lambda t: (math.cos(t), math.sin(t)), (0, 7)),
            "y = x",
            DIAGONAL,
            1e-10,
        ),
        (math.exp, "y = 2", [(math.log(2), 2)], 1e-12),
        ("(t, t^2)", "(t^2, t)", [(0, 0), (1, 1)], 1e-14),
        ("x = 1", CIRCLE + " or y = -2", [(1, -2), (1, 0)], 1e-7),
        (CIRCLE, "(x - 0.5)^2 + y^2 = 0.25", [(1, 0)], 1e-7),
        (CIRCLE, "y = 1.0000001", [], 0),
        (CIRCLE, "y = 0.9999999", [(-4.47213584e-4, 0.9999999), (4.47213584e-4, 0.9999999)], 1e-11),
        ("y = sin x", "y = x", [(0, 0)], 1e-4),
        ("y = x^8", "y = 0", [(0, 0)], 1e-2),
        ("y = |x|", "y = -|x|", [(0, 0)], 1e-12),
        ("y^2 = x^3", "x = 0", [(0, 0)], 1e-12),
        ("x^2 + y^2 = 0", "y = x", [(0, 0)], 1e-12),
        ("y = sqrt(1 - x^2)", "y = 0", [(-1, 0), (1, 0)], 1e-6),
        ("y = x^(1/3)", "y = x", [(-1, -1), (0, 0), (1, 1)], 1e-6),
        ("sqrt(x) + sqrt(y) = 1", "y = 0", [(1, 0)], 1e-6),
        ("r = 1 + cos θ", "r = 1 - cos θ", [(0, -1), (0, 0), (0, 1)], 1e-6),
        ("y = x and x >= 0", "y = -x", [(0, 0)], 1e-12),
        ("y = x and x > 0", "y = -x", [], 0),
        ("y = (x^2 - 1)/(x - 1)", "x = 1", [], 0),
        ("y = floor(x)", "y = x - 1", [], 0),
        ("y = 1/x", "x = 0", [], 0),
        ("x = 3", "y = 3", [(3, 3)], 1e-14),
    ],
)
def test_intersections(f, g, expected, within):
    points = isoplot.intersections(f, g, *SQUARE, **SMALL)
    assert points == pytest.approx(np.reshape(expected, (-1, 2)), abs=within)


def test_many_intersections_are_sorted_by_x_and_then_y():
    expected = np.indices((19, 19)).reshape(2, -1).T * np.pi / 10 - 0.9 * np.pi
    points = isoplot.intersections("sin 10x = 0", "sin 10y = 0", *SQUARE)
    assert points == pytest.approx(expected, abs=1e-14)


def test_a_crossing_has_all_its_digits_in_a_wide_window():
    points = isoplot.intersections("y = 3x - 1", "y = 1 - x/7", (-1e6, 1e6), (-1e6, 1e6))
    assert points == pytest.approx(np.array([(7 / 11, 10 / 11)]), abs=1e-15)


def test_no_term_of_a_long_sum_is_dropped_from_a_crossing():
    def f(x, y):
        return sum(np.exp(-9 * (x - k / 20) ** 2 - y * y) for k in range(-40, 40)) - 1

    height = brentq(lambda y: f(1.0, y), 0, 3, xtol=1e-16)
    points = isoplot.intersections(f, "x = 1", *SQUARE, **SMALL)
    assert points == pytest.approx(np.array([(1, -height), (1, height)]), abs=1e-14)


@pytest.mark.parametrize(
    ("f", "g", "expected"),
    [
        (CIRCLE, "(cos t, sin t)", []),
        ("y = (x - 1)^6", "y = x^6 - 6x^5 + 15x^4 - 20x^3 + 15x^2 - 6x + 1", []),
        ("y = |x|", "y = x or x = -1", [(-1, 1)]),
    ],
)
def test_a_shared_arc_gives_a_warning_and_no_points(f, g, expected):
    with pytest.warns(isoplot.IsoplotWarning, match="share an arc"):
        points = isoplot.intersections(f, g, *SQUARE, **SMALL)
    assert points == pytest.approx(np.reshape(expected, (-1, 2)))


def test_parameters_and_where_serve_both_curves():
    curves = lambda x, a: a * x, lambda x, y, r: x * x + y * y - r * r
    points = isoplot.intersections(*curves, *SQUARE, params={"a": 1, "r": 1}, where="x > 0")
    assert points == pytest.approx(np.array(DIAGONAL[1:]))
    with pytest.raises(ValueError, match="'b'"):
        isoplot.intersections(*curves, *SQUARE, params={"a": 1, "r": 1, "b": 0})


def test_a_loop_starts_at_one_place_at_any_size():
    sizes = [(200, 200), (333, 333), (900, 900)]
    starts = [isoplot.polylines("x^2 + y^2 = 4", (-3, 3), (-3, 3), size=s)[0][0] for s in sizes]
    assert np.ptp(starts, axis=0).max() < 0.15


def test_an_equation_that_can_have_no_zero_has_no_geometry():
    assert isoplot.polylines("exp(x + y) = 0", *SQUARE) == []
    assert isoplot.intersections("exp(x + y) = 0", "y = x", *SQUARE).shape == (0, 2)


def test_the_specks_of_noise_are_thinned_and_a_curve_beside_them_is_complete(monkeypatch):
    def f(x, y):
        return np.where(x > 1.5, np.sin(1e6 * x * y) + 0.3, x * x + y * y - 1)

    monkeypatch.setattr("isoplot._plane.curves.polylines._MOST_SPECKS", 500)
    with pytest.warns(isoplot.IsoplotWarning) as caught:
        lines = isoplot.polylines(f, *SQUARE, size=(256, 256))
    assert any("dense as noise" in str(each.message) for each in caught)
    (circle,) = (line for line in lines if line[0, 0] < 1.2)
    assert np.hypot(*np.diff(circle, axis=0).T).sum() == pytest.approx(2 * np.pi, rel=1e-3)
    assert 100 < len(lines) < 2000


def test_geometry_needs_no_window():
    points = isoplot.intersections("x^2 + y^2 = 25", "y = x + 1")
    assert points == pytest.approx(np.array([(-4, -3), (3, 4)]))
    assert isoplot.intersections("y = 2^x", "y = 1024") == pytest.approx(np.array([(10, 1024)]))
    assert isoplot.polygons("hypot(x - 900, y) < 20").area == pytest.approx(400 * np.pi, rel=1e-3)
    (line,) = isoplot.polylines("y = x^2", (0, 30))
    assert line[-1] == pytest.approx([30, 900], rel=1e-3)


def test_geometry_on_log_scales():
    logs = {"xscale": "log", "yscale": "log"}
    points = isoplot.intersections("y = sin(ln x)", "y = 0", (1e-5, 1e5), (-2, 2), xscale="log")
    assert np.log(points[:, 0]) == pytest.approx(np.pi * np.arange(-3, 4), abs=1e-9)
    (loop,) = isoplot.polylines("ln(x)^2 + ln(y)^2 = 81", **logs)
    assert np.hypot(*np.log(loop).T) == pytest.approx(9, abs=0.01)
    shape = isoplot.polygons("y < x^2", (1, 100), (1, 1e4), **logs)
    assert shape.area == pytest.approx(333_333 - 99, rel=1e-3)


def test_arrays_on_log_scales():
    window, options = ((1, 1e4), (1, 1e4)), {"size": (4, 4), "xscale": "log", "yscale": "log"}
    values = isoplot.sample("log10(x) + 0y", *window, **options)
    assert values[0] == pytest.approx(np.arange(4) + 0.5)
    assert isoplot.distance("y = 1000", *window, **options)[:, 0] == pytest.approx(
        [0.5, 0.5, 1.5, 2.5]
    )
    assert isoplot.render("x < 100", *window, **options).mean() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("scale", "message"), [("log", "positive"), ("symlog", "'log'")])
def test_a_scale_that_cannot_be_had_is_refused(scale, message):
    with pytest.raises(ValueError, match=message):
        isoplot.polylines("y = x", (-1, 1), (1, 2), xscale=scale)
