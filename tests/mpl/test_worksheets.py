"""Text that gives several curves or points, and the marks on them."""

import itertools
import math
import pickle

import numpy as np
import pytest
from matplotlib.backend_bases import MouseEvent
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.text import Text
from saving import at, click, colors, ink, new_axes, saved

import isoplot
from isoplot._util.numerals import numeral

WINDOW = (-3, 3), (-3, 3)


@pytest.fixture
def labels(monkeypatch):
    """A function that draws an Axes, and gives the box of each label of a mark."""
    found, draw = {}, Text.draw

    def record(text, renderer):
        if text.get_text().startswith("("):
            found[text.get_text()] = text.get_window_extent(renderer).frozen()
        draw(text, renderer)

    def of(ax):
        found.clear()
        ax.figure.draw(RendererAgg(*ax.figure.bbox.size.astype(int), ax.figure.dpi))
        return dict(found)

    monkeypatch.setattr(Text, "draw", record)
    return of


def test_each_curve_has_its_own_colour_label_and_parameters():
    ax = new_axes()
    first, second = isoplot.plot("y = x^n", *WINDOW, ax=ax, params={"n": [1, 2]})
    assert first.get_color() != second.get_color()
    first.set_params(n=3)
    for curve, n in ((first, 3), (second, 2)):
        x, y = curve.get_data()
        assert y == pytest.approx(x**n, abs=0.02)
    assert [x.get_text() for x in ax.legend().get_texts()] == ["y = x^n, n = 3", "y = x^n, n = 2"]


def test_a_label_stays_text():
    isoplot.plot(r"$y = \sqrt x$" + "\n" + r"$y = \operatorname{sin} x$", ax=(ax := new_axes()))
    assert not any(x._preprocess_math(x.get_text())[1] for x in ax.legend().get_texts())


def test_each_artist_takes_the_style_that_suits_it():
    options = {"hatch": "//", "marker": "s", "ends": True, "color": ["r", "b"], "label": [*"abc"]}
    curve, region, point = isoplot.plot("y = x; y < x^2; (1, 2)", ax=new_axes(), **options)
    assert (curve.get_marker(), region.get_hatch(), point.get_label()) == ("s", "//", "c")
    assert (curve.get_color(), region.get_edgecolor()) == ("r", to_rgba("b"))


def test_curves_that_are_coloured_by_value_share_their_scale():
    low, high = isoplot.plot("y = [1, 2]", *WINDOW, ax=new_axes(), values="y")
    assert low.get_clim() == high.get_clim() == pytest.approx((1, 2))


def test_a_failed_call_leaves_no_artist():
    with pytest.raises(AttributeError, match="colour"):
        isoplot.plot("y = x; y < 1", ax=(ax := new_axes()), colour="r")
    with pytest.raises(ValueError, match="each of the 2 curves"):
        isoplot.plot("y = x; y = 1", ax=ax, label=[*"abc"])
    assert not ax.lines and not ax.patches


def test_fill_gives_a_region_for_each_statement_and_markers_for_points():
    ax = new_axes()
    disc, half, point = isoplot.fill("x^2 + y^2 = 1; x > 2; (-2, 2)", *WINDOW, ax=ax, color="k")
    assert isinstance(disc, isoplot.Region) and isinstance(half, isoplot.Region)
    shades = at(ax, ink(ax.figure), [0, 2.5, -2.05, 1.5], [0, 0, 2, 0])
    assert shades == pytest.approx([0.3, 0.3, 1, 0], abs=0.02) and point.get_marker() == "o"


@pytest.mark.parametrize("format", ["png", "svg", "pdf"])
def test_a_point_is_a_marker_that_follows_its_parameters(format):
    ax = new_axes()
    isoplot.plot("(a, 1), (0, -1)", *WINDOW, ax=ax, params={"a": 0}, color="k").set_params(a=2)
    shades = at(ax, ink(ax.figure, format), [2.06, 0.06, 0, 1], [1, -1, 1, 0])
    assert shades == pytest.approx([1, 1, 0, 0], abs=0.02)


def test_points_are_held_in_view_but_set_no_scale():
    alone, beside, far, tiny = (new_axes() for _ in range(4))
    isoplot.plot("y = sin x", ax=alone)
    isoplot.plot("y = sin x; (0, 0)", ax=beside)
    isoplot.plot("x^2 + y^2 = 1; (30, 20); (1/0, 1)", ax=far)
    isoplot.plot("(0.001, 5); (0.002, 7)", ax=tiny)
    assert beside.get_xlim() == alone.get_xlim() and beside.get_aspect() == "auto"
    assert far.viewLim.contains(30, 20) and far.viewLim.contains(-1, -1)
    assert tiny.viewLim.extents == pytest.approx([0.00095, 4.9, 0.00205, 7.1])


def test_plot3d_gives_a_surface_for_each_statement():
    ax = new_axes(projection="3d")
    surfaces = isoplot.plot3d("x^2 + y^2 + z^2 = 1; x = 0; (0, 0, 2)", ax=ax)
    assert [each.get_label() for each in surfaces] == ["x^2 + y^2 + z^2 = 1", "x = 0", "(0, 0, 2)"]
    assert len({handle.get_color() for handle in ax.legend().legend_handles}) == 3
    assert ax.get_zlim()[1] > 2 and np.ptp(colors(ax.figure), axis=2).max() > 0.3
    assert len(isoplot.plot3d("[1, 2] x y", ax=new_axes())) == 2


def test_marks_follow_the_view_and_the_parameters(labels):
    ax = new_axes()
    curve = isoplot.plot("y = a sin x", *WINDOW, ax=ax, params={"a": 1}, marks=["maxima"], c="k")
    assert [*labels(ax)] == ["(π/2, 1)"]
    ax.set_xlim(6, 12)
    curve.set_params(a=2)
    assert [*labels(ax)] == ["(5π/2, 2)"] and at(ax, ink(ax.figure), 2.5 * math.pi, 2.06) > 0.9
    assert [*labels(pickle.loads(pickle.dumps(ax.figure)).axes[0])] == ["(5π/2, 2)"]
    assert "(5π/2, 2)" in saved(ax.figure, "svg").decode()


def test_only_curves_of_one_call_that_are_shown_have_intersections(labels):
    options = {"ax": (ax := new_axes()), "marks": "intersections"}
    circle, line, point = isoplot.plot("x^2 + y^2 = 4; y = 1; (1, -2.5)", *WINDOW, **options)
    isoplot.plot("x = 0", **options)
    assert {*labels(ax)} == {"(−√3, 1)", "(√3, 1)", "(1, −5/2)"}
    line.set_visible(False)
    point.remove()
    assert not labels(ax)


def test_labels_keep_clear_of_each_other_and_of_the_edges(labels):
    ax = new_axes()
    isoplot.plot("y = sin 2x; y = x/2", *WINDOW, ax=ax, marks=True)
    isoplot.plot("y = 2cos 2x", ax=ax, marks=True)
    boxes = labels(ax).values()
    assert 5 < len(boxes) < 20 and all(ax.bbox.count_contains(x.corners()) == 4 for x in boxes)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_marks_wait_for_the_end_of_a_pan(labels):
    isoplot.plot("y = x^2", *WINDOW, ax=(ax := new_axes()), marks=True)
    labels(ax)
    (press := click(ax, 1, 1))._process()
    assert labels(ax)
    ax.set_xlim(-2, 4)
    assert not labels(ax)
    MouseEvent("button_release_event", press.canvas, press.x, press.y, 1)._process()
    assert [*labels(ax)] == ["(0, 0)"]


def test_bad_marks_are_refused():
    with pytest.raises(ValueError, match="x_intercepts.*'roots'"):
        isoplot.plot("y = x", ax=new_axes(), marks=["roots"])
    with pytest.raises(TypeError, match="refine=False"):
        isoplot.plot("y = x", ax=new_axes(), marks=True, refine=False)


@pytest.mark.parametrize(
    ("value", "pitch", "text"),
    [
        *((x, 0.01, text) for x, text in [(1e-16, "0"), (-2, "−2"), (1 / 3, "1/3"), (0.1, "0.1")]),
        (-1.5 * math.pi, 0.01, "−3π/2"),
        (0.5**0.5, 0.01, "√2/2"),
        (1 / math.e, 0.01, "1/e"),
        (3.1416, 0.01, "3.14"),
        (1.0000001, 1e-9, "1.0000001"),
        (1234.5678, 0.1, "1234.6"),
        (250_000, 1000, "250000"),
        (2.5e-9, 1e-11, "2.5e−09"),
    ],
)
def test_a_numeral_is_exact_only_where_the_number_is(value, pitch, text):
    assert numeral(value, pitch) == text
