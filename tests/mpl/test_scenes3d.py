"""Surfaces among mplot3d's artists: depth, the shared box, levels, and each kind of output."""

import io
import pickle

import matplotlib
import numpy as np
import pypdfium2
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, Rectangle
from matplotlib.projections import register_projection
from mpl_toolkits.mplot3d import Axes3D, art3d, proj3d
from PIL import Image

import isoplot

SIDE = 216  # px, at 72 dpi
BOX = [(-1, 1)] * 3
FLAT = {"shadows": False, "occlusion": False}
BALL = "x^2 + y^2 + z^2 = 0.25"
RED, GREEN, BLUE = range(3)


def axes(projection="3d", **options):
    figure = Figure((3, 3), dpi=72)
    FigureCanvasAgg(figure)
    ax = figure.add_axes((0, 0, 1, 1), projection=projection, **options)
    ax.set_axis_off()
    return ax


def from_the_x_axis(**options):
    limits = dict(zip(("xlim", "ylim", "zlim"), BOX, strict=True))
    return axes(elev=0, azim=0, proj_type="ortho", box_aspect=(1, 1, 1), **limits, **options)


def saved(ax, kind="png"):
    ax.figure.savefig(file := io.BytesIO(), format=kind)
    if kind == "png":
        return np.asarray(Image.open(file))[..., :3] / 255
    with pypdfium2.PdfDocument(file.getvalue()) as document:
        return document[0].render(rev_byteorder=True).to_numpy()[..., :3] / 255


def colors(ax, points, kind="png"):
    picture = saved(ax, kind)
    places = np.c_[proj3d.proj_transform(*np.transpose(points), ax.get_proj())[:2]]
    column, row = ax.transData.transform(places).astype(int).T
    return picture[SIDE - 1 - row, column]


def hues(ax, points, kind="png"):
    return colors(ax, points, kind).argmax(axis=1).tolist()


def limits(ax):
    return np.array([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()])


class Arrow(FancyArrowPatch):
    """The recipe that users copy."""

    def do_3d_projection(self):
        x, y, z = proj3d.proj_transform(*self.ends.T, self.axes.M)
        self.set_positions((x[0], y[0]), (x[1], y[1]))
        return z.min()


def arrow(ax, ends):
    patch = Arrow((0, 0), (0, 0), arrowstyle="-", color="b", linewidth=6)
    patch.ends = ends
    ax.add_artist(patch)


def ribbon(ends):
    return np.vstack([ends + (0, 0, 0.1), ends[::-1] - (0, 0, 0.1)])


ARTISTS = {
    "line": lambda ax, ends: ax.plot(*ends.T, "b", linewidth=6),
    "markers": lambda ax, ends: ax.plot(*np.linspace(*ends, 61).T, "bo", markersize=5),
    "scatter": lambda ax, ends: ax.scatter(*np.linspace(*ends, 61).T, c="b", depthshade=False),
    "quiver": lambda ax, ends: ax.quiver(*ends[0], *np.diff(ends.T).ravel(), color="b", lw=6),
    "polygon": lambda ax, ends: ax.add_collection3d(art3d.Poly3DCollection([ribbon(ends)], fc="b")),
    "arrow": arrow,
}


@pytest.mark.parametrize("kind", ["png", "pdf"])
@pytest.mark.parametrize("name", ARTISTS)
def test_an_artist_is_hidden_where_it_is_in_or_behind_a_surface(name, kind):
    ax, ends = from_the_x_axis(), np.array([[1.0, -0.7, 0], [-1, 0.7, 0]])
    isoplot.plot3d(BALL, ax=ax, color="r", **FLAT)
    ARTISTS[name](ax, ends)
    points = np.outer([0.85, 0.55, 0, -0.55, -0.85], ends[0])
    assert hues(ax, points, kind) == [BLUE, BLUE, RED, RED, BLUE]
    ax.view_init(0, 180)
    assert hues(ax, points, kind) == [BLUE, RED, RED, BLUE, BLUE]


def test_what_lies_in_a_surface_shows_on_its_near_side():
    ax, angle = from_the_x_axis(), np.linspace(0, 2 * np.pi, 200)
    isoplot.plot3d(BALL, ax=ax, color="r", **FLAT)
    ring = 0.5 * np.c_[np.cos(angle), 0.8 * np.sin(angle), 0.6 * np.sin(angle)]
    ax.plot(*ring.T, "b", linewidth=3)
    ax.scatter([0.3, -0.3], [0, 0], [0.4, -0.4], c="lime", depthshade=False)
    assert set(hues(ax, ring[:40])) == {BLUE}
    assert hues(ax, [(0.3, 0, 0.4), (-0.3, 0, -0.4)]) == [GREEN, RED]


@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_each_translucent_layer_in_front_dims_a_point(kind):
    ax = from_the_x_axis()
    isoplot.plot3d("x^2 + y^2 + z^2 = 0.64", ax=ax, color="k", alpha=0.4, mode="depth")
    points = np.array([[0.95, 0.2, 0], [0, 0, 0], [-0.95, -0.2, 0]])
    dots = ax.scatter(*points.T, c="w", s=60, depthshade=False)
    white = colors(ax, points, kind)
    dots.set_color("k")
    assert (white - colors(ax, points, kind))[:, 0] == pytest.approx([1, 0.6, 0.36], abs=0.02)


def test_a_point_shows_between_a_shell_and_its_opaque_core():
    ax = from_the_x_axis()
    style = {"colors": ["r", "w"], "alpha": [1, 0.1]}
    isoplot.plot3d("x^2 + y^2 + z^2", levels=[0.2, 0.8], ax=ax, **style, **FLAT)
    before, points = saved(ax), np.array([[0.6, 0.2, 0], [-0.6, -0.2, 0]])
    ax.scatter(*points.T, c="b", depthshade=False)
    assert hues(ax, points) == [BLUE, RED]
    assert (np.abs(saved(ax) - before).max(axis=-1) > 0.02).sum() < 80


def test_a_dense_cloud_is_hidden_too():
    ax, cloud = from_the_x_axis(), np.random.default_rng(0).uniform(-1, 1, (3, 20_000))
    ax.scatter(*(cloud * [[0.2], [1], [1]] - [[0.8], [0], [0]]), c="b", s=20)
    isoplot.plot3d(BALL, ax=ax, color="r", **FLAT)
    assert hues(ax, [(0, 0, 0), (0, 0.3, 0.2), (0, 0.7, 0)]) == [RED, RED, BLUE]


@pytest.mark.parametrize("add", [Axes3D.plot, Axes3D.scatter])
@pytest.mark.parametrize(
    ("x", "own", "surface", "hue"),
    [(-0.9, 5, 0, BLUE), (0.9, -1, 0, RED), (0.9, None, 9, RED), (-0.9, 12, 9, BLUE)],
)
def test_a_zorder_that_the_user_set_decides(add, x, own, surface, hue):
    ax = from_the_x_axis()
    add(ax, [x], [0], [0], marker="o", color="b", **({} if own is None else {"zorder": own}))
    isoplot.plot3d(BALL, ax=ax, color="r", zorder=surface, **FLAT)
    assert hues(ax, [(0, 0, 0)]) == hues(ax, [(0, 0, 0)]) == [hue]


def test_text_stays_on_top():
    ax = from_the_x_axis()
    ax.text(-0.9, 0, 0, "█", color="b", ha="center", va="center")
    isoplot.plot3d(BALL, ax=ax, color="r", **FLAT)
    assert hues(ax, [(0, 0, 0)]) == [BLUE]


def test_removing_a_surface_gives_the_figure_back():
    ax = axes()
    ax.scatter(*np.random.default_rng(0).normal(size=(3, 30)))
    ax.plot([-1, 1], [0, 2], [0, 1], "--")
    before = saved(ax)
    surface = isoplot.plot3d("x^2 + y^2 + z^2 = 16", ax=ax, label="ball")
    assert np.array_equal(saved(pickle.loads(pickle.dumps(ax))), saved(ax))
    surface.remove()
    assert np.array_equal(saved(ax), before) and "draw" not in vars(ax)


def test_a_registered_subclass_is_3d_too():
    register_projection(type("Mine", (Axes3D,), {"name": "mine"}))
    isoplot.plot3d("x^2 + y^2 + z^2 = 25", ax=(ax := axes("mine")))
    assert (np.abs(limits(ax)) > 5).all()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("f", "data", "held"),
    [
        ("x^2 + y^2 + z^2 = 25", [[0], [0], [0]], [(-5, 5)] * 3),
        ("x^2 + y^2 + z^2 = 25", [[0, 9], [0, 1], [0, 1]], [(-5, 9), (-5, 5), (-5, 5)]),
        ("z = 100 x", [[0, 1], [0, 2], [0, 3]], [(0, 1), (0, 2), (0, 3)]),
        ("z = x + y", [[10, 11], [20, 22], [30, 30]], [(10, 11), (20, 22), (30, 33)]),
    ],
)
def test_the_box_holds_the_data_and_every_bounded_surface(f, data, held, order):
    ax = axes()
    for add in [lambda: isoplot.plot3d(f, ax=ax), lambda: ax.scatter(*data)][::order]:
        add()
    margins = (limits(ax) - held) * [-1, 1] / np.ptp(held, axis=1)[:, None]
    assert (margins >= 0).all() and (margins < 0.2).all()


def test_limits_that_are_set_later_fit_the_rest():
    isoplot.plot3d("z = x + y", ax=(ax := axes()))
    ax.set(xlim=(10, 20), ylim=(10, 20))
    saved(ax)
    assert ax.get_zlim() == pytest.approx((20, 40), abs=3)


@pytest.mark.skipif(matplotlib.__version_info__ < (3, 11), reason="3D Axes had no log scale")
def test_a_log_scale_that_is_set_later_holds_the_surface():
    isoplot.plot3d("z = e^(x + y)", (0, 3), (0, 3), ax=(ax := axes()))
    ax.set_zscale("log")
    saved(ax)
    assert 0.1 < ax.get_zlim()[0] <= 1 and 403 < ax.get_zlim()[1] < 1000


def test_a_steep_graph_does_not_flatten_another():
    ax = axes(xlim=(-3, 3), ylim=(-3, 3))
    for f in "z = sin x cos y", "z = e^(2x)":
        isoplot.plot3d(f, ax=ax)
    assert ax.get_zlim()[0] < -1 and 1 < ax.get_zlim()[1] < 8


@pytest.mark.parametrize("projection", [None, "3d"])
def test_a_fitted_box_follows_the_parameters(projection):
    ax = axes(projection)
    surface = isoplot.plot3d("x^2 + y^2 + z^2 = r^2", params={"r": 1}, ax=ax, **FLAT)
    before = saved(ax)
    surface.set_params(r=30)
    assert np.abs(saved(ax) - before).mean() < 0.003


@pytest.mark.parametrize("projection", [None, "3d"])
@pytest.mark.parametrize("f", ["z = (x^2 + y^2)/4", "4z - x^2 = y^2"])
def test_a_low_graph_is_not_flattened(f, projection):
    pictures = []
    for scale in "", "1000":
        ax = axes(projection)
        isoplot.plot3d(
            f.replace("z", f"({scale} z)"), *BOX[:2], ax=ax, aspect=None if scale else "auto"
        )
        pictures.append(saved(ax))
    assert np.abs(pictures[0] - pictures[1]).mean() < 0.003


def test_the_vertical_axis_and_the_zoom_are_kept():
    ax = axes()
    ax.view_init(vertical_axis="y")
    ax.set_box_aspect(None, zoom=0.5)
    size = np.linalg.norm(ax.get_box_aspect())
    isoplot.plot3d("x^2 + y^2/9 + z^2 = 1", ax=ax, elev=0, azim=0, color="r", **FLAT)
    rows, columns = np.nonzero(saved(ax)[..., BLUE] < 0.5)
    assert np.ptp(rows) / np.ptp(columns) == pytest.approx(3, rel=0.1)
    assert np.linalg.norm(ax.get_box_aspect()) == pytest.approx(size)


@pytest.mark.parametrize("f", ["x^2 = y^2 z", "2 y^2 z - 2.0000001 x^2 = 0", "x^4 + y^4 + 0z = 0"])
@pytest.mark.parametrize("width", [2, 6])
def test_a_bare_line_is_drawn_at_its_width(f, width):
    isoplot.plot3d(f, ax=(ax := from_the_x_axis()), color="r", linewidth=width)
    ink = 1 - saved(ax)[SIDE // 2 + 10 : SIDE // 2 + 50, :, GREEN]
    assert ink.sum(axis=1) == pytest.approx(width, abs=0.5)


def test_a_bare_point_is_a_dot_and_a_double_sheet_has_no_lines():
    ax = from_the_x_axis()
    isoplot.plot3d("x^2 + y^2 = z^2 (z - 0.5)", ax=ax, color="r", linewidth=8)
    assert (1 - saved(ax)[SIDE // 2 - 15 :, :, GREEN]).sum() == pytest.approx(16 * np.pi, rel=0.1)
    ax = from_the_x_axis()
    isoplot.plot3d("x^2 - 2x y + y^2 + 0z = 0", ax=ax, mode="normals", linewidth=8)
    assert np.ptp(saved(ax)[80:130, 80:130], axis=(0, 1)).max() < 0.02


@pytest.mark.parametrize("f", [lambda x, y: x * y, "x y", isoplot.Field("x y")])
def test_a_number_for_each_x_and_y_is_a_height(f):
    pictures = []
    for each in f, "z = x y":
        isoplot.plot3d(each, *BOX, ax=(ax := axes()))
        pictures.append(saved(ax))
    assert np.abs(pictures[0] - pictures[1]).mean() < 1e-4


@pytest.mark.parametrize(
    "f", ["(0, t, 0)", isoplot.Parametric(lambda t: (0 * t, t, t * 0)), "x = 0z"]
)
def test_where_limits_a_curve_or_a_surface(f):
    ax = from_the_x_axis()
    isoplot.plot3d(f, ax=ax, where="y + z > 0", color="b", linewidth=4)
    kept, cut = colors(ax, [(0, 0.5, 0), (0, -0.5, 0)])
    assert kept[RED] < 0.5 and cut.min() == 1


def test_levels_are_surfaces_with_a_legend_entry_each():
    ax = axes()
    surfaces = isoplot.plot3d(
        "sqrt(x^2 + y^2 + z^2)/a",
        levels=[2, 1],
        cmap="bwr",
        alpha=[0.2, 1],
        label="r",
        params={"a": 1},
        ax=ax,
    )
    handles, labels = ax.get_legend_handles_labels()
    assert labels == ["r = 2", "r = 1"] and [each.get_alpha() for each in surfaces] == [0.2, 1]
    assert [handle.get_color()[:3] for handle in handles] == [(1, 0, 0), (0, 0, 1)]
    assert surfaces[0].get_clim() == (1, 2) and hues(ax, [(0, 0, 0)]) == [BLUE]
    surfaces[0].set_params(a=3)
    assert (np.abs(limits(pickle.loads(pickle.dumps(ax)))) > 6).all()


def test_a_count_of_levels_gives_round_ones_and_a_shape_has_levels_beyond_its_box():
    surfaces = isoplot.plot3d("x + 0y + 0z", *BOX, levels=3, ax=axes())
    assert [each.get_label() for each in surfaces] == ["-0.5", "0", "0.5"]
    isoplot.plot3d(isoplot.sdf.sphere(1), levels=[2], ax=(ax := axes()))
    assert (np.abs(limits(ax)) > 3).all()


@pytest.mark.parametrize(
    ("f", "options", "kind", "words"),
    [
        (BALL, {"levels": []}, ValueError, "number of levels"),
        (BALL, {"levels": range(51)}, ValueError, "limited to 50"),
        (BALL, {"levels": [1, "a"]}, TypeError, "levels must be"),
        (BALL, {"levels": [1, 2], "alpha": [1, 1, 1]}, ValueError, "each of the 2 levels"),
        (BALL, {"levels": [1, 2], "colors": ["r", "no"]}, ValueError, "'no'"),
        (BALL, {"levels": [1, 2], "colors": "r", "cmap": "bwr"}, TypeError, "not both"),
        (BALL, {"colors": ["r"]}, TypeError, "needs levels="),
        ("x y", {"levels": [1]}, TypeError, "contour"),
        ("x^2 + y^2 = 1", {}, TypeError, "three coordinates"),
        ("x < y", {}, TypeError, "three coordinates"),
        (isoplot.sdf.circle(), {}, TypeError, "three coordinates"),
        (lambda x, y: np.asarray(x, float) < y, {}, TypeError, "three coordinates"),
    ],
)
def test_bad_input_is_named_and_adds_nothing(f, options, kind, words):
    ax = axes()
    with pytest.raises(kind, match=words):
        isoplot.plot3d(f, ax=ax, **options)
    assert not ax.artists and "draw" not in vars(ax)


def postscript_image(ax, monkeypatch):
    """The pixels that reach PostScript, and the points of its clip path."""
    seen = []

    def note(self, gc, x, y, image):
        path, transform = gc.get_clip_path()
        seen.append((image, transform.transform(path.vertices)))

    monkeypatch.setattr("matplotlib.backends.backend_ps.RendererPS.draw_image", note)
    ax.figure.savefig(io.BytesIO(), format="eps")
    return seen[-1]


def test_postscript_shows_a_translucent_surface_within_its_clip_path(monkeypatch):
    surface = isoplot.plot3d(BALL, ax=(ax := axes(None)), color="r", alpha=0.1)
    expected = saved(ax)[SIDE // 2, SIDE // 2]
    surface.set_clip_path(Circle((0.5, 0.5), 0.1, transform=ax.transAxes))
    image, outline = postscript_image(ax, monkeypatch)
    assert image[SIDE // 2, SIDE // 2, :3] / 255 == pytest.approx(expected, abs=0.01)
    assert np.hypot(*(outline - SIDE / 2).T) == pytest.approx(SIDE / 10, abs=1)


def test_a_rectangle_that_is_given_as_the_clip_path_stays():
    ax = axes(None)
    isoplot.plot3d(BALL, ax=ax, clip_path=Rectangle((0, 0), 0.5, 1, transform=ax.transAxes))
    assert saved(ax)[:, : SIDE // 2].min() < 0.5 and saved(ax)[:, SIDE // 2 + 1 :].min() == 1


@pytest.mark.parametrize("animated", [(False, True), (True, False), (True, True)])
@pytest.mark.parametrize("projection", [None, "3d"])
def test_blitting_gives_the_picture_of_a_whole_draw(projection, animated):
    ax = axes(projection)
    surfaces = [
        isoplot.plot3d(f, *BOX, ax=ax, color=color, animated=flag, **FLAT)
        for f, color, flag in zip((BALL, "z = x/3"), "rb", animated, strict=True)
    ]
    whole = saved(ax)
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[..., :3]
    assert np.abs(pixels / 255 - whole).mean() > 0.005
    for surface in (each for each in surfaces if each.get_animated()):
        ax.draw_artist(surface)
    assert np.abs(pixels / 255 - whole).mean() < 0.001
