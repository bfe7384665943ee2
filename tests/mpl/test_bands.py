"""Filled contours, and the choice of levels."""

import pickle

import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.colors import BoundaryNorm, LogNorm, PowerNorm, SymLogNorm
from matplotlib.ticker import MultipleLocator
from saving import assert_is_ring, at, colors, ink, new_axes, saved

import isoplot

SQUARE = (-2, 2), (-2, 2)
AXES = np.s_[70:545, 65:538]  # the pixels well inside those of `new_axes`


@pytest.mark.parametrize("format", ["png", "pdf", "svg"])
def test_each_band_has_its_colour_and_undefined_has_none(format):
    def f(x, y):
        return np.sqrt(3 - x * x - y * y) / (y - np.sin(3 * x))

    ax, levels = new_axes(), [-4, -1, 0, 1, 4]
    bands = isoplot.contourf(f, *SQUARE, levels=levels, extend="both", ax=ax)
    x, y = np.random.default_rng(0).uniform(-1.9, 1.9, (2, 3000))
    with np.errstate(invalid="ignore"):
        values = np.array([f(x + a, y + b) for a in (-0.03, 0, 0.03) for b in (-0.03, 0, 0.03)])
    index = np.where(np.isnan(values), 6, np.digitize(values, levels))
    calm = np.ptp(index, axis=0) == 0
    palette = np.vstack([bands.get_facecolor()[:, :3], np.ones(3)])
    found = at(ax, colors(ax.figure, format), x[calm], y[calm])
    assert len(set(index[0, calm])) == 7
    assert np.abs(found - palette[index[0, calm]]).max() < 0.02


@pytest.mark.parametrize(
    ("format", "alpha", "projection"),
    [
        ("png", 1, None),
        ("png", 0.5, None),
        ("pdf", 1, None),
        ("png", 1, "polar"),
        ("png", 0.5, "polar"),
    ],
)
def test_bands_have_no_seams(format, alpha, projection):
    ax, levels = new_axes(projection=projection), np.linspace(-3, 3, 14)
    isoplot.contourf(
        "r cos θ + sin r",
        ylim=(0, 2),
        xlim=(0, 2 * np.pi),
        levels=levels * 3,
        colors="k",
        alpha=alpha,
        ax=ax,
    )
    assert np.abs(ink(ax.figure, format)[150:460, 150:450] - alpha).max() < 0.06


@pytest.mark.parametrize("f", ["1/(x - y^2/3)", "3 sign(x - y^2/3) + 0.1"])
@pytest.mark.parametrize("format", ["png", "pdf"])
def test_a_pole_or_a_jump_shows_no_sliver_of_the_bands_between(f, format):
    ax = new_axes()
    style = {"levels": [-0.2, 0, 0.2], "colors": ["k", "r", "r", "k"], "extend": "both"}
    isoplot.contourf(f, *SQUARE, ax=ax, **style)
    assert colors(ax.figure, format)[AXES].max() < 0.05


@pytest.mark.parametrize("format", ["png", "pdf"])
def test_a_band_is_as_exact_as_a_stroke_after_a_zoom(format):
    ax, half = new_axes(), 3 / 72 / 0.6 / 2
    levels = 1e-6 * np.array([1 - half, 1 + half])
    isoplot.contourf(np.hypot, *SQUARE, levels=levels, colors="k", alpha=0.99, ax=ax)
    ax.set(xlim=(-2e-6, 2e-6), ylim=(-2e-6, 2e-6))
    assert_is_ring(ink(ax.figure, format) / 0.99, 200, 3)


@pytest.mark.parametrize(
    ("f", "axes", "options"),
    [
        (
            "hypot(log10 x, log10 y)",
            {"xscale": "log", "yscale": "log", "xlim": (0.01, 100), "ylim": (0.01, 100)},
            {},
        ),
        ("r", {"projection": "polar", "ylim": (0, 2)}, {}),
        (isoplot.Sampled(np.hypot, budget=2000), {"xlim": (-2, 2), "ylim": (-2, 2)}, {}),
        ("0.5 + 0x y", {"xlim": (2, -2), "ylim": (-2, 2)}, {"where": "x^2 + y^2 < 1"}),
    ],
)
def test_a_disc_has_its_area_on_any_axes_and_from_any_f(f, axes, options):
    ax = new_axes(**axes)
    isoplot.contourf(f, levels=[0, 1], colors="k", ax=ax, **options)
    assert ink(ax.figure).sum() == pytest.approx(np.pi * 120**2, rel=0.005)


def test_vector_files_hold_paths_and_hatches():
    ax = new_axes()
    style = {"levels": [-4, 0, 4], "colors": "none", "hatches": ["xx", None]}
    isoplot.contourf("x y", *SQUARE, ax=ax, **style)
    assert b"<image" not in saved(ax.figure, "svg")
    for format in ("png", "pdf"):
        image = ink(ax.figure, format)
        assert image[80:290, 80:290].mean() > 0.05 and image[80:290, 320:530].max() == 0


@pytest.mark.parametrize("draw", [isoplot.contour, isoplot.contourf])
def test_paths_follow_the_view_the_parameters_and_a_pickle(draw):
    ax = new_axes()
    contours = draw("hypot(x, y)/a", *SQUARE, levels=[-1, 1], params={"a": 1}, ax=ax)
    ax.figure.canvas.draw()
    ax.set(xlim=(-9, 9), ylim=(-9, 9))
    contours.set_params(a=5)
    for each in (contours, pickle.loads(pickle.dumps(ax.figure)).axes[0].collections[0]):
        assert np.hypot(*each.allsegs[-1][0].T) == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize(
    ("f", "ends", "extend"),
    [
        ("sin(x) cos(y)", (-1, 1), "neither"),
        ("x y", (-4, 4), "neither"),
        ("1.0001 cos(7x - 0.1) cos(9y - 0.1)", (-1.25, 1.25), "neither"),
        (isoplot.Sampled(lambda x, y: x * x + y, budget=600), (-2, 6), "neither"),
    ],
)
def test_automatic_bands_cover_the_values_and_no_more(f, ends, extend):
    bands = isoplot.contourf(f, *SQUARE, ax=new_axes())
    assert bands.levels[[0, -1]] == pytest.approx(ends) and bands.extend == extend


def test_automatic_bands_reach_the_top_of_a_narrow_peak():
    bands = isoplot.contourf("exp(-30(x^2 + y^2))", *SQUARE, ax=new_axes())
    assert bands.extend == "neither" and bands.levels[-1] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("f", ["1/(x^2 + y^2)", "1/|x - y - 0.123|"])
def test_automatic_bands_extend_over_a_pole(f):
    ax = new_axes()
    bands = isoplot.contourf(f, *SQUARE, ax=ax, colors="k")
    assert bands.extend == "max" and bands.levels[-1] < 20
    assert ink(ax.figure)[AXES].min() > 0.99


@pytest.mark.parametrize("count", [4, 12, 30])
@pytest.mark.parametrize("f", ["x^2 + y^2", "exp(5x y)", "10 + x + y"])
def test_a_count_of_levels_is_honoured_on_a_log_scale(f, count):
    levels = isoplot.contour(f, *SQUARE, levels=count, norm=LogNorm(), ax=new_axes()).levels
    assert abs(len(levels) - count) <= max(count / 3, 1) and levels[0] > 1e-10
    assert np.ptp(np.log(np.diff(np.log(levels)))) < 1


def test_a_locator_chooses_the_levels():
    lines = isoplot.contour("x^2 + y^2", *SQUARE, locator=MultipleLocator(2.5), ax=new_axes())
    assert lines.levels.tolist() == [2.5, 5, 7.5]


@pytest.mark.parametrize(
    "draw",
    [
        lambda: isoplot.contour("x y", *SQUARE),
        lambda: isoplot.contourf("x y", *SQUARE, norm="log"),
        lambda: isoplot.plot("x y = 1", *SQUARE, values="x"),
    ],
)
def test_pyplot_finds_the_artist_for_a_colour_bar(draw):
    plt.switch_backend("agg")
    artist = draw()
    assert plt.colorbar().mappable is artist
    plt.gcf().canvas.draw()
    plt.close()


@pytest.mark.parametrize(
    ("f", "options", "message"),
    [
        ("x y", {"levels": [1]}, "two levels"),
        ("x y", {"levels": 5000}, "from 1 to 1000"),
        ("0 x y", {}, "constant or undefined"),
        ("(t, t)", {}, "parametric"),
        ("x + i y", {}, "abs"),
    ],
)
def test_bad_input_is_named_and_leaves_no_artist(f, options, message):
    ax = new_axes()
    with pytest.raises((TypeError, ValueError), match=message):
        isoplot.contourf(f, *SQUARE, ax=ax, **options)
    assert not ax.collections


@pytest.mark.parametrize("f", ["sin x", "z = sin x", "2 sin(x)/2 + 0y"])
def test_an_expression_gives_its_own_values(f):
    (path,) = isoplot.contour(f, (0, 3), (-1, 1), levels=[0.5], ax=new_axes()).get_paths()
    assert np.sin(path.vertices[:, 0]) == pytest.approx(0.5, abs=1e-3)


def test_a_callable_of_one_number_is_still_a_graph():
    (path,) = isoplot.contour(np.sin, (0, 3), (0, 2), levels=[0.5], ax=new_axes()).get_paths()
    x, y = path.vertices.T
    assert y - np.sin(x) == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "norm"),
    [
        ("1 + x^2 + 1e6 exp(-20 (x^2 + y^2))", LogNorm()),
        ("x^2 + y^2", LogNorm()),
        ("sinh(5x) + 0y", SymLogNorm(1)),
        ("sinh(5x) + 0y", "asinh"),
        ("(x^2 + y^2)^4", PowerNorm(1 / 8)),
    ],
)
def test_automatic_bands_share_the_picture_under_any_norm(text, norm):
    bands = isoplot.contourf(text, (-2, 2), (-2, 2), norm=norm, ax=new_axes())
    values = isoplot.sample(text, (-2, 2), (-2, 2), size=(99, 99))
    assert np.bincount(np.searchsorted(bands.levels, values.ravel())).max() < 0.55 * values.size


def test_a_norm_with_limits_or_boundaries_gives_the_levels():
    def levels(norm):
        return isoplot.contourf("exp(9x) + 0y", (-2, 2), (0, 1), norm=norm, ax=new_axes()).levels

    assert levels(LogNorm(0.01, 100))[[0, -1]] == pytest.approx([0.01, 100])
    assert levels(BoundaryNorm([1, 2, 7], 256)) == pytest.approx([1, 2, 7])


def test_dashed_contours_have_flat_ends_and_a_point_is_still_a_dot():
    def total(level, style):
        ax = new_axes()
        options = {"levels": [level], "colors": "k", "linewidths": 4, "linestyles": [style]}
        isoplot.contour("x^2 + y^2", (-2, 2), (-2, 2), ax=ax, **options)
        return ink(ax.figure).sum()

    assert total(1, (0, (1, 1))) == pytest.approx(total(1, "-") / 2, rel=0.04)
    assert total(0, "--") == pytest.approx(np.pi * (400 / 72) ** 2, rel=0.15)


@pytest.mark.parametrize("kind", ["region", "bands"])
def test_a_hatch_takes_its_width_and_colour(kind):
    def picture(**style):
        ax = new_axes(xlim=(1, 2), ylim=(1, 2))
        if kind == "region":
            isoplot.fill("x > 0", ax=ax, facecolor="w", edgecolor="k", hatch="/", **style)
        else:
            isoplot.contourf("x y", ax=ax, levels=[0, 9], colors="w", hatches=["/"], **style)
        return (1 - colors(ax.figure)).sum(axis=(0, 1))

    assert picture(hatch_linewidth=3) == pytest.approx(3 * picture(hatch_linewidth=1), rel=0.05)
    if hasattr(isoplot.Region, "set_hatchcolor"):
        red, green, _ = picture(hatchcolor="r")
        assert red < green / 100


@pytest.mark.skipif(not hasattr(isoplot.Region, "set_edgegapcolor"), reason="from matplotlib 3.11")
def test_the_gaps_of_a_dashed_edge_take_their_colour():
    ax, style = new_axes(), {"facecolor": "none", "edgecolor": "k", "edgegapcolor": "k", "lw": 2}
    isoplot.fill("x^2 + y^2 < 1", (-2, 2), (-2, 2), ax=ax, **style)
    assert ink(ax.figure).sum() == pytest.approx(2 * np.pi * 120 * 400 / 72, rel=0.04)
