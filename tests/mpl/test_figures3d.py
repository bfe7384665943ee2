"""Surfaces in scientific figures: 3D Axes, depth, transparency, colour maps and curves in space."""

import math

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.backend_bases import MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d import proj3d
from scipy.spatial import ConvexHull

import isoplot
from isoplot import Camera
from isoplot._space.raymarch import searched

SIDE = 144  # px, at 72 dpi, so a point is a pixel
BOX = [(-1, 1)] * 3
ABOVE = Camera((0, 0, 5), height=2)
FLAT = {"shadows": False, "occlusion": False}
X, Y = np.meshgrid(*[(np.arange(SIDE) + 0.5) * 2 / SIDE - 1] * 2)
Y = -Y
RADIUS = np.hypot(X, Y)


def axes(projection=None, **options):
    figure = Figure((2, 2), dpi=72, facecolor="none")
    FigureCanvasAgg(figure)
    ax = figure.add_axes((0, 0, 1, 1), projection=projection, facecolor="none", **options)
    ax.set_axis_off()
    return ax


def drawn(ax):
    ax.figure.canvas.draw()
    return np.asarray(ax.figure.canvas.buffer_rgba()) / 255


def from_above(ax, f, **options):
    return isoplot.plot3d(f, *BOX, ax=ax, camera=ABOVE, **FLAT, **options)


def strongest(picture):
    return picture[..., :3].argmax(axis=-1)


def assert_outline(ax, points):
    """What is drawn must have the area and the middle of these points' hull, as mplot3d has it."""
    alpha = drawn(ax)[::-1, :, 3]
    places = ax.transData.transform(np.c_[proj3d.proj_transform(*points, ax.get_proj())[:2]])
    hull = ConvexHull(places)
    rows, columns = np.indices(alpha.shape) + 0.5
    outside = (np.stack([columns, rows, 0 * rows + 1], -1) @ hull.equations.T).max(axis=-1)
    assert alpha.sum() == pytest.approx(hull.volume, rel=0.02)
    assert (alpha[outside > 1.2] == 0).all() and (alpha[outside < -1.2] == 1).all()


def ellipsoid(centre, radii):
    points = np.random.default_rng(0).normal(size=(3, 5000))
    return (points.T / np.linalg.norm(points, axis=0)[:, None] * radii + centre).T


@pytest.mark.parametrize(
    "change",
    [
        lambda ax: None,
        lambda ax: ax.set_proj_type("ortho"),
        lambda ax: ax.set_proj_type("persp", focal_length=0.2),
        lambda ax: ax.view_init(-20, 110, 35),
        lambda ax: ax.view_init(vertical_axis="y"),
        lambda ax: ax.set_box_aspect((1, 3, 2), zoom=0.8),
        lambda ax: ax.set(xlim=(5, 1), zlim=(0, 1200)),
    ],
    ids=["plain", "orthographic", "wide", "roll", "y up", "box aspect", "new limits"],
)
def test_a_surface_lines_up_with_3d_axes(change):
    ax = axes("3d", xlim=(0, 4), ylim=(-1e-3, 1e-3), zlim=(100, 900))
    isoplot.plot3d("((x - 2.5)/1.2)^2 + (y/0.0008)^2 + ((z - 400)/250)^2 = 1", ax=ax, **FLAT)
    drawn(ax)
    change(ax)
    assert_outline(ax, ellipsoid((2.5, 0, 400), (1.2, 0.0008, 250)))


def test_empty_3d_axes_are_framed_and_given_options_set_them():
    ax = axes("3d")
    isoplot.plot3d("(x - 5)^2 + y^2/4 + z^2 = 1", zlim=(-3, 3), ax=ax, elev=10, azim=20)
    assert ax.get_zlim() == (-3, 3) and (ax.elev, ax.azim) == (10, 20)
    assert [*ax.get_xlim(), *ax.get_ylim()] == pytest.approx([4, 6, -2, 2], abs=0.7)
    assert_outline(ax, ellipsoid((5, 0, 0), (1, 2, 1)))


@pytest.mark.parametrize("add", ["plot", "scatter"])
def test_data_that_come_later_keep_a_surface_in_view(add):
    ax = axes("3d")
    isoplot.plot3d("z = x y", (-1, 1), (-1, 1), ax=ax)
    getattr(ax, add)([0], [0], [3])
    assert -1.5 < ax.get_zlim()[0] < -1 and ax.get_zlim()[1] >= 3


def test_a_drag_on_3d_axes_is_followed_coarsely_and_then_finely(monkeypatch):
    monkeypatch.setattr("isoplot._mpl.space.surface._PREVIEW_PIXELS", SIDE**2 / 16)
    ax = axes("3d")
    isoplot.plot3d("4 x^2 + y^2 + z^2 = 0.8", *BOX, ax=ax)

    def send(name, x):
        event = MouseEvent(name, ax.figure.canvas, x, 70, button=1)
        ax.figure.canvas.callbacks.process(name, event)

    drawn(ax)
    send("button_press_event", 70)
    send("motion_notify_event", 95)
    held = drawn(ax)
    assert ax.azim != -60 and np.array_equal(held[::4, ::4], held[3::4, 3::4])
    send("button_release_event", 95)
    assert_outline(ax, ellipsoid(0, 0.8**0.5 * np.array([0.5, 1, 1])))


@pytest.mark.parametrize("order", [1, -1])
def test_surfaces_hide_each_other_in_any_order(order):
    ax = axes()
    for f, color in [("z = 0", "r"), ("z = y", "b")][::order]:
        from_above(ax, f, color=color)
    assert (strongest(drawn(ax)) == 2 * (Y > 0))[abs(Y) > 0.02].all()


def test_a_hidden_or_removed_surface_hides_nothing():
    ax = axes()
    top, middle, _ = (from_above(ax, f"z = {-k / 4}", color=c) for k, c in enumerate("rgb"))
    assert (strongest(drawn(ax)) == 0).all()
    top.set_visible(False)
    assert (strongest(drawn(ax)) == 1).all()
    middle.remove()
    assert (strongest(drawn(ax)) == 2).all()


def test_each_layer_lets_through_its_share():
    ax = axes()
    from_above(ax, "x^2 + y^2 + z^2 = 0.81", alpha=0.2)
    from_above(ax, "x^2 + y^2 + z^2 = 0.36", alpha=0.5)
    from_above(ax, "x^2 + y^2 + z^2 = 0.04")
    alpha = drawn(ax)[..., 3]
    for radius, through in ((0.75, 0.8**2), (0.4, 0.8**2 * 0.5**2), (0.1, 0)):
        assert alpha[abs(RADIUS - radius) < 0.07] == pytest.approx(1 - through, abs=0.01)


@pytest.mark.parametrize(("f", "channel"), [("z = 0", 0), ("0 = z", 2)])
def test_backcolor_is_on_the_side_where_f_is_negative(f, channel):
    from_above(ax := axes(), f, color="r", backcolor="b")
    assert (strongest(drawn(ax)) == channel).all()


def test_labels_reach_the_legend_in_their_colours():
    ax = axes("3d")
    isoplot.plot3d("x^2 + y^2 + z^2 = 1", ax=ax, label="ball", color="r")
    isoplot.plot3d("(cos t, sin t, 0)", ax=ax, label="ring", color="b")
    isoplot.plot3d("z = 0", ax=ax)
    handles, labels = ax.get_legend_handles_labels()
    assert labels == ["ball", "ring"] and [each.get_color() for each in handles] == ["r", "b"]
    assert [(each.get_marker(), each.get_ls()) for each in handles] == [
        ("s", "None"),
        ("None", "-"),
    ]


def test_light_only_darkens_a_colour_map():
    ax = axes()
    from_above(ax, "x^2 + y^2 + z^2 = 0.81", values="x", cmap="plasma", vmin=-1, vmax=1)
    seen, mapped = drawn(ax)[RADIUS < 0.85, :3], colormaps["plasma"](X / 2 + 0.5)[RADIUS < 0.85, :3]
    share = seen.sum(axis=1, keepdims=True) / mapped.sum(axis=1, keepdims=True)
    assert share.min() > 0.65 and share.max() < 1.02
    assert np.abs(seen - share * mapped).max() < 0.03


def test_a_colour_bar_spans_hidden_parts_too_and_changes_the_picture():
    ax = axes()
    surface = from_above(ax, "x^2 + y^2 + z^2 = 0.81", values=lambda x, y, z: z, cmap="bwr")
    bar = ax.figure.colorbar(surface, cax=ax.figure.add_axes((0, 0, 0.05, 1)))
    assert (bar.vmin, bar.vmax) == pytest.approx((-0.9, 0.9), abs=0.02)
    assert strongest(drawn(ax))[72, 72] == 0
    surface.set_clim(0.8, 5)
    assert strongest(drawn(ax))[72, 72] == 2


@pytest.mark.parametrize(
    "f", ["(0.7 cos t, 0.7 sin t, sin(t)^3/2)", "x^2 + y^2 = 0.49 and z = x y"]
)
@pytest.mark.parametrize("width", [2, 7])
def test_a_curve_in_space_has_its_width(f, width):
    from_above(ax := axes(), f, linewidth=width)
    alpha, pixels_off = drawn(ax)[..., 3], abs(RADIUS - 0.7) * SIDE / 2
    assert alpha.sum() == pytest.approx(0.7 * np.pi * SIDE * width, rel=0.03)
    assert not alpha[pixels_off > width / 2 + 1].any()


def test_a_curve_is_hidden_behind_a_surface_and_coloured_by_t():
    ax = axes()
    from_above(
        ax, isoplot.Parametric(lambda t: (t, 0 * t, t), (-1, 1)), lw=6, values="t", cmap="bwr"
    )
    from_above(ax, "x^2 + y^2 + z^2 = 0.25", color="lime")
    row, x = strongest(drawn(ax))[72], X[72]
    assert (row[(x > -0.95) & (x < -0.52)] == 2).all() and (row[(x > 0.38) & (x < 0.95)] == 0).all()
    assert (row[(x > -0.48) & (x < 0.25)] == 1).all()


@pytest.mark.parametrize(("aspect", "ratio"), [("equal", 0.25), ("auto", 1)])
def test_aspect_stretches_the_box_to_a_cube(aspect, ratio):
    ax, box = axes(), [(-1, 1), (-0.25, 0.25), (-1, 1)]
    isoplot.plot3d("x^2 + 16 y^2 + z^2 = 0.8", *box, ax=ax, camera=ABOVE, aspect=aspect)
    assert drawn(ax)[..., 3].mean() == pytest.approx(np.pi * 0.8 * ratio / 4, rel=0.01)


def test_a_tall_graph_is_stretched_unasked():
    isoplot.plot3d("z = 100(y - x^2)^2 + (1 - x)^2", (-2, 2), (-1, 3), ax=(ax := axes()))
    assert drawn(ax)[..., 3].mean() > 0.1


def test_nothing_is_drawn_beyond_a_cusp():
    ax, side = axes(), Camera((5, 0.5, 0), (0, 0.5, 0), height=2)
    isoplot.plot3d("x^2 + z^2 = y^3 (1 - y)^3", (-1, 1), (-0.5, 1.5), (-1, 1), ax=ax, camera=side)
    alpha = drawn(ax)[..., 3]
    assert alpha[:, abs(X[0]) < 0.4].any(axis=0).all() and not alpha[abs(X) > 0.52].any()


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"aspect": 2}, ValueError, "aspect must be"),
        ({"backcolor": "nope"}, ValueError, "must be a matplotlib colour"),
        ({"linewidth": -1}, ValueError, "linewidth must be positive"),
        ({"cmap": "bwr"}, TypeError, "needs values="),
        ({"values": 3}, TypeError, "values must be a function"),
        ({"alpha": 2}, ValueError, "alpha"),
    ],
)
def test_bad_input_is_named_and_leaves_the_axes_alone(options, kind, words):
    ax = axes("3d")
    with pytest.raises(kind, match=words):
        isoplot.plot3d("x^2 + y^2 + z^2 = 1", ax=ax, **options)
    assert not ax.artists and not ax.has_data()


def helix(t):
    return 0.7 * math.cos(t), 0.7 * math.sin(t), float(t) / 8


@pytest.mark.parametrize("f", [helix, isoplot.Sampled(helix, budget=2000)])
def test_a_black_box_curve_in_space(f):
    from_above(ax := axes(), isoplot.Parametric(f, (0, math.tau)), linewidth=4)
    alpha = drawn(ax)[..., 3]
    assert alpha.sum() == pytest.approx(0.7 * np.pi * SIDE * 4, rel=0.03)
    assert not alpha[abs(RADIUS - 0.7) * SIDE / 2 > 3].any()


def test_the_legend_follows_visibility_and_alpha():
    surface = from_above(ax := axes(), "z = x", label="slope")
    surface.set(alpha=0.5, visible=False)
    (handle,), _ = ax.get_legend_handles_labels()
    assert handle.get_alpha() == 0.5 and not handle.get_visible()
    surface.set(alpha=None, visible=True)
    assert handle.get_alpha() is None and handle.get_visible()


def test_a_new_camera_searches_nothing_again_however_many_surfaces(monkeypatch):
    ax, searches = axes(), []
    fs = [*(f"z = x y + {k / 9}" for k in range(5)), "x^2 + y^2 = 0.3 and z = x"]
    surfaces = [from_above(ax, f) for f in fs]
    drawn(ax)
    for name in ("take_apart", "find_space_curves"):
        search = getattr(searched, name)
        monkeypatch.setattr(searched, name, lambda *a, f=search: searches.append(a) or f(*a))
    for surface in surfaces:
        surface.set_camera(Camera((0, 3, 4), height=2))
    assert drawn(ax)[..., 3].any() and not searches
    from_above(ax, "z = y")
    assert searches


@pytest.mark.parametrize("f", ["z = 5 + x y", "5 + x y", lambda x, y: 5 + x * y])
def test_a_colour_map_alone_colours_a_graph_by_height(f):
    surface = isoplot.plot3d(f, (0, 1), (0, 2), cmap="terrain", ax=Figure().add_subplot())
    assert surface.get_clim() == pytest.approx((5, 7), abs=0.2)
