"""Regions, and equations that are joined with `and`, `or` and `where=`."""

import jax.numpy as jnp
import numpy as np
import pytest
from exact import ideal_stroke

import isoplot

WINDOW = (-2, 2), (-2, 2)


def area(f, **options):
    return isoplot.render(f, *WINDOW, size=(200, 200), **options).sum() / 50**2


def points(f, **options):
    return np.array(
        sorted(dot.round(3).tolist() for (dot,) in isoplot.polylines(f, *WINDOW, **options))
    )


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        ("x^2 + y^2 < 1", np.pi),
        ("1 < x^2 + y^2 <= 2", np.pi),
        ("-1 < x < 0.5", 6),
        ("x^2 + y^2 < 1 and y > x", np.pi / 2),
        ("y < sqrt(x) or x < -1", 4 + 2**1.5 * 2 / 3 + 4),
        ("not y < sqrt(x)", 4 - 2**1.5 * 2 / 3),
        ("y < floor(x)", 6),
        ("y < 1/x", 8),
        ("y < ln(x)", 2 * np.log(2) + 2 + np.exp(-2)),
        ("floor(x) <= 0", 12),
        (lambda x, y: (x > 0) & ~(y >= x), 6),
        (lambda x, y: jnp.logical_xor(x > 0, y > 1), 8),
        (lambda x: x > 1, 4),
        (lambda x, y: 0 < x < 1 and y > 0, 2),
        (lambda x, y: np.c_[x, y].astype(float).dot([1, 1]).round() == 0, 3.75),
    ],
)
def test_a_region_has_its_area(f, expected):
    assert area(f) == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize("f", ["y < 0.3x", lambda x, y: np.asarray(y - 0.3 * x, float) < 0])
def test_an_edge_is_the_smoothstep_of_the_distance(f):
    x, y = np.meshgrid(np.arange(-99.5, 100), np.arange(99.5, -100, -1))
    expected = ideal_stroke((y - 0.3 * x) / np.hypot(1, 0.3), 0)
    assert np.abs(isoplot.render(f, *WINDOW, size=(200, 200)) - expected).max() < 0.01


@pytest.mark.parametrize("f", ["y < x or y >= x", "y < sin x or y > sin x", "x < 1 or x > 0"])
def test_pieces_that_meet_leave_no_seam(f):
    assert isoplot.render(f, *WINDOW, size=(120, 120)).min() == 1


def test_a_region_far_thinner_than_a_pixel_is_seen_all_along():
    image = isoplot.render("|y - x/3| < 1e-5", *WINDOW, size=(120, 120))
    assert image.max(axis=0).min() > 0.05


@pytest.mark.parametrize(
    ("f", "where"),
    [("y = sin(2x) and y > 0", None), ("y = sin(2x)", "y > 0"), ("sin(2x)", lambda x, y: y > 0)],
)
def test_a_condition_limits_a_curve(f, where):
    spans = sorted(sorted(line[[0, -1], 0]) for line in isoplot.polylines(f, *WINDOW, where=where))
    assert np.array(spans) == pytest.approx(np.array([[-2, -np.pi / 2], [0, np.pi / 2]]), abs=1e-3)


def test_a_curve_on_the_closed_edge_of_its_condition_has_no_gaps():
    (loop,) = isoplot.polylines("x^2 + y^2 = 1 and hypot(x, y) <= 1", *WINDOW)
    assert (loop[0] == loop[-1]).all()


def test_or_gives_both_curves():
    assert len(isoplot.polylines("x^2 + y^2 = 1 or y = 1.5", *WINDOW)) == 2


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        ("y = x^3 and y = x", [(-1, -1), (0, 0), (1, 1)]),
        ("y = x^2 and y = 0", [(0, 0)]),
        ("1e6 (y - x) = 0 and 1e-6 (x + y - 1) = 0", [(0.5, 0.5)]),
        ("y = x^3 and y = x and x > 0.5", [(1, 1)]),
        (lambda x, y: (x * y == 1) & (x == y), [(-1, -1), (1, 1)]),
    ],
)
def test_and_gives_the_crossings(f, expected):
    assert points(f) == pytest.approx(np.array(expected), abs=3e-3)


def test_curves_that_only_come_close_do_not_cross():
    assert isoplot.polylines("y = x^2 + 1e-4 and y = 0", *WINDOW) == []


def test_distance_is_zero_inside_a_region():
    found = isoplot.distance("x < 0", *WINDOW, size=(8, 2))
    assert found[0] == pytest.approx([0, 0, 0, 0, 0.5, 1.5, 2.5, 3.5], abs=1e-3)


def test_the_plain_estimate_of_a_limited_region_has_no_ghost_of_the_rest():
    image = isoplot.render("x^2 + y^2 < 1", *WINDOW, where="y > 0", refine=False, size=(200, 200))
    assert not image[102:].any() and image.sum() / 50**2 == pytest.approx(np.pi / 2, abs=0.004)


def test_where_shares_the_parameters():
    assert area("y < a", where="x < a", params={"a": 1}) == pytest.approx(9, abs=0.004)


def test_a_polygon_by_the_parity_of_its_crossings_is_drawn_with_no_warning():
    turns = np.linspace(0, 2 * np.pi, 120, endpoint=False) + 0.01
    corners = 0.8 * np.c_[np.cos(turns), np.sin(turns)]

    def inside(x, y):
        odd = False
        for (a, b), (c, d) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
            odd = odd ^ (((b > y) != (d > y)) & (x < (c - a) * (y - b) / (d - b) + a))
        return odd

    ink = isoplot.render(inside, (-1, 1), (-1, 1), size=(800, 800))
    disc = isoplot.render("x^2 + y^2 < 0.64", (-1, 1), (-1, 1), size=(800, 800))
    is_off, is_edge = np.abs(ink - disc) > 0.2, (disc > 0) & (disc < 1)
    assert not is_off[~is_edge].any() and is_off[is_edge].mean() < 0.02


def test_a_line_on_which_opposite_comparisons_differ_is_kept():
    ink = isoplot.render(lambda x, y: (y > 0) ^ (y >= 0), (-1, 1), (-1, 1), size=(40, 41))
    assert (ink[20] > 0.4).all() and not ink[:19].any() and not ink[22:].any()
