"""Curves, regions and contours in matplotlib, measured in the saved output."""

import copy
import io
import math
import pickle

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backend_bases import MouseEvent
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from saving import assert_is_ring, click, ink, new_axes, ring_in, saved

import isoplot

CIRCLE = "x^2 + y^2 = 1"


@pytest.mark.parametrize(
    ("format", "dpi"), [("png", 72), ("png", 150), ("png", 310), ("pdf", 300), ("svg", 300)]
)
def test_width_and_position_in_the_saved_output(format, dpi):
    ax = new_axes()
    isoplot.plot(CIRCLE, (-2, 2), (-2, 2), ax=ax, c="k", lw=2)
    assert_is_ring(ink(ax.figure, format, dpi), dpi, 2)


def test_a_zoom_by_a_million_is_as_sharp():
    ax = new_axes()
    isoplot.plot("(x^2 + y^2 - 1) (hypot(x - 0.5, y) - 1e-6)", (-2, 2), (-2, 2), ax=ax, c="k", lw=2)
    ax.figure.canvas.draw()
    ax.set(xlim=(0.5 - 2e-6, 0.5 + 2e-6), ylim=(-2e-6, 2e-6))
    assert_is_ring(ink(ax.figure), 200, 2)


@pytest.mark.parametrize("format", ["png", "pdf"])
@pytest.mark.parametrize(
    ("f", "axes"),
    [
        (
            "log10(x)^2 + log10(y)^2 = 1",
            {"xscale": "log", "yscale": "log", "xlim": (0.01, 100), "ylim": (0.01, 100)},
        ),
        (CIRCLE, {"xlim": (2, -2), "ylim": (2, -2)}),
        (lambda theta, r: r - 1, {"projection": "polar", "ylim": (0, 2)}),
    ],
)
def test_other_axes_keep_the_width_on_the_screen(f, axes, format):
    ax = new_axes(**axes)
    isoplot.plot(f, ax=ax, c="k", lw=3)
    assert_is_ring(ink(ax.figure, format), 200, 3)


@pytest.mark.parametrize("refine", [True, False])
def test_an_off_centre_circle_on_polar_axes(refine):
    ax = new_axes(projection="polar", ylim=(0, 2))
    isoplot.plot(lambda a, r: r**2 - r * np.cos(a) - 0.75, ax=ax, c="k", lw=2, refine=refine)
    assert ring_in(ink(ax.figure)) == pytest.approx((361.8, 307.8, 120, 400 / 72), abs=0.15)


def test_symlog_matches_a_finely_sampled_line():
    images, x = [], np.linspace(-9, 9, 20_001)
    for draw in (lambda ax: isoplot.plot("x^3", ax=ax, c="k"), lambda ax: ax.plot(x, x**3, c="k")):
        ax = new_axes(yscale="symlog", xlim=(-8, 8), ylim=(-99, 99))
        draw(ax)
        images.append(ink(ax.figure))
    assert np.abs(images[0] - images[1]).max() < 0.3
    assert images[0].sum() == pytest.approx(images[1].sum(), rel=0.02)


def test_tight_box_and_layout_engine():
    figure = Figure(figsize=(3, 3), layout="constrained")
    ax = figure.add_subplot(aspect="equal")
    ax.set_axis_off()
    isoplot.plot(CIRCLE, (-2, 2), (-2, 2), ax=ax, c="k", lw=2)
    image = ink(figure, bbox_inches="tight")
    x, y, radius, width = ring_in(image)
    assert (2 * x, 2 * y) == pytest.approx(image.shape[::-1], abs=1.5)
    assert (radius, width) == pytest.approx((ax.bbox.width / 2, 400 / 72), rel=0.01)


@pytest.mark.parametrize(
    ("format", "image"), [("pdf", b"/Subtype /Image"), ("svg", b"<image"), ("eps", b"colorimage")]
)
def test_vector_files_hold_no_image_unless_the_estimate_is_plain(format, image):
    ax = new_axes()
    isoplot.plot("floor(x) = floor(y)", (-2, 2), (-2, 2), ax=ax)
    isoplot.plot("x^2 + y^2 < 1", ax=ax, hatch="/", alpha=1)
    isoplot.contour("x y", ax=ax)
    assert image not in saved(ax.figure, format)
    isoplot.plot(CIRCLE, ax=ax, refine=False)
    assert image in saved(ax.figure, format)


@pytest.mark.parametrize("format", ["png", "pdf", "svg"])
def test_a_region_with_a_hole_has_its_area(format):
    ax = new_axes()
    isoplot.fill("1 < x^2 + y^2 < 2", (-2, 2), (-2, 2), ax=ax, facecolor="k", lw=0)
    assert ink(ax.figure, format).sum() == pytest.approx(np.pi * 120**2, rel=0.005)


def test_only_strict_edges_are_dashed():
    ax = new_axes()
    region = isoplot.plot(
        "x < 1 and y <= 1", (-2, 2), (-2, 2), ax=ax, facecolor="none", edgecolor="k"
    )
    image = ink(ax.figure)
    assert isinstance(region, isoplot.Region)
    assert image[185:191, 70:400].max(axis=0).min() == 1
    assert 0.5 < image[200:540, 419:425].max(axis=1).mean() < 0.85


def test_dashes_effects_and_alpha():
    def total(**style):
        ax = new_axes()
        isoplot.plot(CIRCLE, (-2, 2), (-2, 2), ax=ax, c="k", lw=2, **style)
        return ink(ax.figure).sum() / (2 * np.pi * 120 * 400 / 72)

    assert total(ls=(0, (2, 2))) == pytest.approx(0.5, abs=0.02)
    assert total(alpha=0.25) == pytest.approx(0.25, abs=0.01)
    assert total(path_effects=[withStroke(linewidth=6, foreground="k")]) == pytest.approx(
        3, abs=0.05
    )
    assert total(visible=False) == total(ls="none") == 0


def test_the_colour_cycle_and_style_sheets_are_shared_with_lines():
    with mpl.rc_context({"lines.linewidth": 5, "axes.prop_cycle": mpl.cycler(color="rgb")}):
        ax = new_axes()
        artists = [isoplot.plot(CIRCLE, ax=ax), *ax.plot([0, 1]), isoplot.plot("y = x", ax=ax)]
    assert [(a.get_color(), a.get_linewidth()) for a in artists] == [("r", 5), ("g", 5), ("b", 5)]
    artists[0].remove()
    assert list(ax.lines) == artists[1:]


@pytest.mark.parametrize("f", ["(x - 1.5)^2 + (y - 1.6)^2 = 0.1", "hypot(x - 1.5, y - 1.6) < 0.3"])
def test_the_legend_shows_and_avoids_the_artist(f):
    ax = new_axes(bare=False)
    isoplot.plot(f, (-2, 2), (-2, 2), ax=ax, label="mine")
    legend = ax.legend(loc="best")
    ax.figure.canvas.draw()
    assert [text.get_text() for text in legend.get_texts()] == ["mine"]
    assert legend.get_window_extent().x0 < ax.bbox.x0 + 20


def test_picking():
    ax = new_axes()
    curve = isoplot.plot(CIRCLE, (-2, 2), (-2, 2), ax=ax, picker=True)
    region = isoplot.fill(lambda x, y: x + y + 3, ax=ax, picker=True)
    picked = []
    ax.figure.canvas.mpl_connect("pick_event", lambda event: picked.append(event.artist))
    for point in ((0.6, 0.8), (0, 0), (-1.8, -1.8)):
        ax.figure.pick(click(ax, *point))
    assert picked == [curve, region]


@pytest.mark.parametrize("clone", [lambda f: pickle.loads(pickle.dumps(f)), copy.deepcopy])
def test_a_figure_survives_pickling(clone):
    ax = new_axes()
    isoplot.plot(np.sin, (-2, 2), (-2, 2), ax=ax)
    isoplot.plot("x^2 + y^2 < a", ax=ax, params={"a": 1}, where="y > 0")
    isoplot.contour(np.hypot, ax=ax)
    assert np.array_equal(ink(ax.figure), ink(clone(ax.figure)))


def test_set_params_redraws_with_no_new_trace():
    calls = []

    def f(x, y, r):
        calls.append(r)
        return x**2 + y**2 - r**2

    ax = new_axes()
    curve = isoplot.plot(f, (-2, 2), (-2, 2), ax=ax, params={"r": 0.3}, c="k", lw=2)
    ax.figure.canvas.draw()
    calls.clear()
    curve.set_params(r=1)
    assert ax.figure.stale
    assert_is_ring(ink(ax.figure), 200, 2)
    assert calls == []


def test_errors_come_from_plot_and_leave_no_artist():
    ax = new_axes()
    with pytest.raises(KeyError):
        isoplot.plot(lambda x, y: {}[1] if x > 1.98 else math.sin(y), (-2, 2), (-2, 2), ax=ax)
    assert not ax.lines


def test_a_black_box_that_changed_is_reported():
    ax, held = new_axes(), [1.0]
    isoplot.plot(lambda x: np.asarray(x, float) * held[0], (-2, 2), (-2, 2), ax=ax)
    held[0] = 2.0
    with pytest.warns(isoplot.IsoplotWarning, match="changed"):
        ax.figure.canvas.draw()


@pytest.mark.parametrize(
    ("axes", "options", "message"),
    [
        ({"projection": "3d"}, {}, "plot3d"),
        ({}, {"lw": -1}, "linewidth must be positive"),
        ({}, {"xlim": (0, np.nan)}, "xlim must be finite"),
        ({"xscale": "log"}, {"xlim": (-1, 1)}, "log axis"),
    ],
)
def test_bad_input_is_named(axes, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        isoplot.plot(CIRCLE, ax=new_axes(**axes), **options)


def test_contours_are_exact_and_follow_the_view():
    ax = new_axes()
    contours = isoplot.contour(
        np.hypot, (-2, 2), (-2, 2), levels=[1e-6, 1, 9], ax=ax, colors="k", lw=2
    )
    assert isinstance(contours, ContourSet)
    assert np.hypot(*contours.allsegs[1][0].T) == pytest.approx(1, abs=1e-3)
    ax.set(xlim=(-2e-6, 2e-6), ylim=(-2e-6, 2e-6))
    assert_is_ring(ink(ax.figure), 200, 2)


def test_automatic_levels_pass_over_poles_and_take_a_colorbar():
    ax = new_axes()
    contours = isoplot.contour("z0 + 1/(x^2 + y^2)", (-2, 2), (-2, 2), ax=ax, params={"z0": 0})
    bar = ax.figure.colorbar(contours)
    assert 4 <= len(contours.levels) <= 10 and contours.levels.max() < 10
    assert bar.vmax == contours.levels.max()
    assert ax.get_xlim() == (-2, 2)


def test_inline_labels_keep_their_gaps_after_a_redraw():
    ax = new_axes()
    contours = isoplot.contour(np.hypot, (-2, 2), (-2, 2), levels=[1], ax=ax, colors="k")
    unbroken = ink(ax.figure).sum()
    (label,) = ax.clabel(contours, colors="w")
    label.set_alpha(0)
    assert np.hypot(*label.get_position()) == pytest.approx(1, abs=0.01)
    assert 0.85 < ink(ax.figure).sum() / unbroken < 0.97


def test_the_plain_estimate_raises_from_the_call_and_not_from_a_draw():
    ax = new_axes()
    with pytest.raises(ValueError, match="compound"):
        isoplot.plot("x > 0 and y > 0", (-1, 1), (-1, 1), ax=ax, refine=False)
    assert not ax.patches


def test_filling_an_equation_shades_its_inside():
    ax = new_axes()
    region = isoplot.fill(CIRCLE, (-2, 2), (-2, 2), ax=ax)
    events = (MouseEvent("", ax.figure.canvas, *ax.transData.transform((x, 0))) for x in (0.9, 1.1))
    assert [region.contains(event)[0] for event in events] == [True, False]


def test_automatic_levels_lie_where_the_condition_holds():
    window = (-10, 10), (-10, 10)
    levels = isoplot.contour("x^2 + y^2", *window, where="x^2 + y^2 < 4", ax=new_axes()).levels
    assert len(levels) > 3 and levels.max() < 4


def test_a_parameter_may_belong_to_where_alone():
    ax = new_axes()
    curve = isoplot.plot(lambda x: x, (-2, 2), (-2, 2), where="y > a", params={"a": 0}, ax=ax)
    curve.set(params={"a": 1})
    (line,) = curve.polylines()
    assert line[:, 1].min() == pytest.approx(1, abs=0.01)
    with pytest.raises(ValueError, match="'b'"):
        isoplot.plot(lambda x: x, where="y > a", params={"a": 0, "b": 1}, ax=ax)


@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_a_black_box_need_not_work_past_the_limits(kind):
    def table(x):
        if np.abs(np.asarray(x, float)).max() > 1:
            raise ValueError("out of range")
        return np.asarray(x, float) / 2

    ax = new_axes()
    curve = isoplot.plot(table, (-1, 1), (-1, 1), ax=ax)
    ax.figure.savefig(io.BytesIO(), format=kind)
    (line,) = curve.polylines()
    assert np.sort(line[[0, -1], 0]) == pytest.approx([-1, 1], abs=0.01)


def test_a_logit_axis_keeps_its_limits():
    ax = new_axes(xscale="logit")
    isoplot.plot("y = x", ax=ax)
    assert 0 < min(ax.get_xlim()) < max(ax.get_xlim()) < 1
