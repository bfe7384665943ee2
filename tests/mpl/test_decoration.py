"""What goes along a curve, and the rest of what a Line2D and a Patch promise."""

import math

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.patheffects import withTickedStroke
from saving import at, click, colors, ink, new_axes
from scipy import ndimage

import isoplot

CIRCLE = "x^2 + y^2 = 1"
SQUARE = (-2, 2), (-2, 2)


def data_at(ax, rows, columns):
    shares = np.c_[columns + 0.5, 599.5 - rows] / 600
    return (ax.figure.transFigure + ax.transData.inverted()).transform(shares)


def blobs(ax, mask):
    """The centres, in data units, of the connected parts of a picture."""
    labels, count = ndimage.label(mask)
    centres = ndimage.center_of_mass(mask, labels, range(1, count + 1))
    return data_at(ax, *np.reshape(centres, (-1, 2)).T)


@pytest.mark.parametrize(
    ("f", "xlim", "is_outside"),
    [
        (CIRCLE, (-2, 2), True),
        (CIRCLE, (2, -2), False),
        ("1 = x^2 + y^2", (-2, 2), False),
        ("r = 1", (-2, 2), False),
    ],
)
def test_ticks_are_on_the_left(f, xlim, is_outside):
    ax = new_axes()
    isoplot.plot(f, xlim, (-2, 2), ax=ax, c="k", path_effects=[withTickedStroke(angle=90)])
    radii = np.hypot(*data_at(ax, *np.nonzero(ink(ax.figure) > 0.5)).T)
    assert (radii.max() > 1.1, radii.min() < 0.9) == (is_outside, not is_outside)


@pytest.mark.parametrize(("f", "way"), [("y = 0", 1), ("0 = y", -1), ("(-t^3, 0)", -1)])
@pytest.mark.parametrize("format", ["png", "pdf"])
def test_arrows_are_even_and_point_the_way(f, way, format):
    ax = new_axes()
    isoplot.plot(f, *SQUARE, ax=ax, c="k", lw=1, arrows=4)
    heights = ink(ax.figure, format).sum(axis=0)
    heads = ndimage.find_objects(ndimage.label(heights > 5)[0])
    places = data_at(ax, np.zeros(len(heads)), np.array([head.start for (head,) in heads]))[:, 0]
    assert places == pytest.approx([-1.5, -0.5, 0.5, 1.5], abs=0.12)
    assert all(np.sign(np.median(np.diff(heights[head]))) == -way for head in heads)


@pytest.mark.parametrize(
    ("f", "values", "expected", "projection"),
    [
        (CIRCLE, lambda x, y: y, np.sin, None),
        (CIRCLE, "a x", lambda angle: 2 * np.cos(angle), None),
        (CIRCLE, np.exp, lambda angle: np.exp(np.cos(angle)), None),
        (CIRCLE, lambda x, y: math.atan2(y, abs(x)), lambda angle: np.arcsin(np.sin(angle)), None),
        ("(cos t, sin t) and 0 < t < 2π", "t^2", np.square, None),
        ("r = 1 and 2π < θ < 4π", "θ", lambda angle: angle + 2 * np.pi, None),
        ("r = 1", np.sin, np.sin, None),
        ("r = 1", "r cos θ", np.cos, "polar"),
    ],
)
def test_colour_follows_the_values(f, values, expected, projection):
    ax, angles = new_axes(projection=projection), np.linspace(0.3, 6, 12)
    curve = isoplot.plot(f, ax=ax, values=values, lw=5, params={"a": 2}, cmap="gray")
    all_round = expected(np.linspace(0, 2 * np.pi, 1001))
    assert curve.get_clim() == pytest.approx((all_round.min(), all_round.max()), abs=0.02)
    points = (angles, 1) if projection else (np.cos(angles), np.sin(angles))
    shades = (expected(angles) - all_round.min()) / np.ptp(all_round)
    assert at(ax, colors(ax.figure), *points)[:, 0] == pytest.approx(shades, abs=0.03)


def test_colour_follows_t_along_a_straight_line_at_any_speed():
    ax, t = new_axes(), np.array([-0.9, -0.5, 0.4, 0.8])
    isoplot.plot("(t^3, 0) and |t| < 1", *SQUARE, ax=ax, values="t", lw=5, cmap="gray")
    assert at(ax, colors(ax.figure), t**3, 0)[:, 0] == pytest.approx((t + 1) / 2, abs=0.02)


@pytest.mark.parametrize("format", ["png", "pdf"])
def test_the_colour_scale_can_be_set_and_changed(format):
    ax = new_axes()
    curve = isoplot.plot("y = 0", *SQUARE, ax=ax, values="x", vmin=0, vmax=4, lw=5)
    curve.set_cmap("plasma")
    wanted = colormaps["plasma"]([0.0, 0.25])[:, :3]
    assert at(ax, colors(ax.figure, format), [-1, 1], 0) == pytest.approx(wanted, abs=0.03)


def dots(f, **options):
    """The filled and the hollow dots, each sorted. Hollow ones show the Axes' blue."""
    ax = new_axes(facecolor="b")
    isoplot.plot(f, (-1.8, 2.2), (-1.8, 2.2), ax=ax, c="r", lw=1, ms=8, ends=True, **options)
    red, green, blue = np.moveaxis(colors(ax.figure), -1, 0)
    filled = ndimage.binary_erosion((red > 0.5) & (green < 0.5), iterations=5)
    found = blobs(ax, filled), blobs(ax, (blue > 0.5) & (red < 0.5))
    return [sorted(map(tuple, np.round(each, 1).tolist())) for each in found]


@pytest.mark.filterwarnings("ignore:f has few samples")
def test_ends_stay_through_redraws_on_a_budget():
    ax, f = new_axes(), isoplot.Sampled(lambda x: np.floor(np.asarray(x)), budget=100_000)
    isoplot.plot(f, (-4.5, 4.5), (-5, 5), ax=ax, ends=True)
    first = colors(ax.figure).copy()
    assert all((colors(ax.figure) == first).all() for _ in range(2))


STEPS = [(-1, -1), (0, 0), (1, 1), (2, 2)], [(0, -1), (1, 0), (2, 1)]


@pytest.mark.parametrize(
    ("f", "filled", "hollow"),
    [
        ("y = floor(x)", *STEPS),
        ("floor(x) - y = 0", *STEPS),
        (isoplot.Sampled(math.floor, budget=math.inf), *STEPS),
        ("y = sign(x - 1)", [(1, 0)], [(1, -1), (1, 1)]),
        ("y = (x^2 - 1)/(x - 1)", [], [(1, 2)]),
        ("y = sin(x)/x {-1 <= x < 2}", [(-1, 0.8)], [(0, 1), (2, 0.5)]),
        ("y = sqrt(1 - x^2)", [(-1, 0), (1, 0)], []),
        ("y = x ln x", [], [(0, 0)]),
        ("y = {x = 1: -1, x}", [(1, -1)], [(1, 1)]),
        ("y = {x < 0: -x, x^2}", [], []),
        ("y = tan x", [], []),
        ("y = ln x", [], []),
    ],
)
def test_ends_are_marked_as_in_a_textbook(f, filled, hollow):
    assert dots(f) == [filled, hollow]


def test_ends_from_few_samples_come_with_a_warning():
    with pytest.warns(isoplot.IsoplotWarning, match="may miss ends"):
        dots(isoplot.Sampled(lambda x: math.sqrt(x * x), budget=500))


def test_where_makes_ends():
    assert dots(lambda x: x, where="-1 < y <= 1") == [[(1, 1)], [(-1, -1)]]


def marks(f, **style):
    ax = new_axes()
    ax.figure.set_dpi(200)
    curve = isoplot.plot(f, *SQUARE, ax=ax, c="w", marker="o", mfc="k", ms=4, **style)
    return curve, blobs(ax, ink(ax.figure) > 0.5)


def test_markers_are_spaced_along_the_curve():
    _, points = marks(CIRCLE, markevery=0.1)
    steps = np.sort(np.diff(np.sort(np.arctan2(*points.T))))
    assert len(points) == 12 and steps[1:] == pytest.approx(0.1 * np.hypot(4, 4), abs=0.02)


def test_markers_are_counted_among_the_points_in_view():
    curve, points = marks("y = x^2 - 1", markevery=[3])
    assert points == pytest.approx(curve.get_xydata()[[3]], abs=0.02)


def test_the_data_are_what_is_in_view_and_a_pick_indexes_them():
    ax = new_axes()
    curve = isoplot.plot("y = 1/x", *SQUARE, ax=ax)
    x, y = curve.get_data()
    assert np.isnan(x).sum() == 1 and np.nanmax(np.abs(x * y - 1)) < 1e-3
    assert curve.get_bbox().extents == pytest.approx([-2, -2, 2, 2])
    is_hit, details = curve.contains(click(ax, 1, 1))
    assert is_hit and np.abs(curve.get_xydata()[details["ind"]] - 1).max() < 0.3


def test_new_data_are_not_ignored_in_silence():
    curve = isoplot.plot(CIRCLE, ax=new_axes())
    with pytest.warns(isoplot.IsoplotWarning, match="set_params"):
        curve.set_data([0, 1], [0, 1])


@pytest.mark.parametrize(("cap", "extra"), [("butt", 0), ("round", np.pi / 4), ("projecting", 1)])
def test_the_cap_style_is_followed(cap, extra):
    ax = new_axes()
    isoplot.plot("y = 0 and |x| < 0.5", *SQUARE, ax=ax, c="k", lw=7.2, solid_capstyle=cap)
    assert ink(ax.figure).sum() == pytest.approx(20 * (120 + 20 * extra), rel=0.01)


@pytest.mark.parametrize("format", ["png", "pdf", "svg"])
def test_a_line_that_is_left_out_is_dashed(format):
    ax = new_axes()
    isoplot.fill("x != 1 and x <= 1.5", *SQUARE, ax=ax, facecolor="none", edgecolor="k")
    image, y = ink(ax.figure, format), np.linspace(-1.9, 1.9, 400)
    assert 0.5 < at(ax, image, 1, y).mean() < 0.85 and at(ax, image, 1.5, y).min() > 0.95


def test_a_black_box_has_a_smooth_dashed_edge():
    def f(x, y):
        return np.array(x, float) ** 2 + np.array(y, float) ** 2 - 1

    ax = new_axes()
    region = isoplot.fill(f, *SQUARE, ax=ax, facecolor="none", edgecolor="k", lw=2)
    (edge,) = region.polylines()
    assert np.hypot(*np.diff(edge, axis=0).T).sum() == pytest.approx(2 * np.pi, rel=1e-3)
    assert ink(ax.figure).sum() / (2 * np.pi * 120 * 400 / 72) == pytest.approx(0.7, abs=0.03)


def test_a_region_answers_as_a_patch():
    ax = new_axes()
    region = isoplot.fill("x^2 + 4y^2 < 1", *SQUARE, ax=ax)
    points = ax.transData.transform([(0.9, 0), (0, 0.6)])
    assert region.contains_points(points).tolist() == [True, False]
    for box in (region.get_extents(), region.get_window_extent()):
        extents = box.transformed(ax.transData.inverted()).extents
        assert extents == pytest.approx([-1, -0.5, 1, 0.5], abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((CIRCLE, "r--"), {}, "color='r' and linestyle='--'"),
        ((CIRCLE,), {"arrows": -1}, "arrows must be"),
        ((CIRCLE,), {"cmap": "gray"}, "needs values="),
        ((CIRCLE,), {"values": [1, 2]}, "values must be a function"),
        ((CIRCLE,), {"values": "x + i y"}, "abs"),
        (("x < y",), {"ends": True}, "f is a region"),
        ((CIRCLE,), {"arrows": 2, "refine": False}, "refine=False"),
        (["y = x"], {"values": "z"}, "third coordinate"),
    ],
)
def test_bad_input_is_named_and_leaves_no_artist(arguments, options, message):
    ax = new_axes()
    with pytest.raises((TypeError, ValueError), match=message):
        isoplot.plot(*arguments, ax=ax, **options)
    assert not ax.lines and not ax.patches
