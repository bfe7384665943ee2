"""The Surface artist, measured in the figure's own pixels."""

import io
import pickle

import numpy as np
import pypdfium2
import pytest
from matplotlib.backend_bases import MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

import isoplot
from isoplot import Camera

BALL = isoplot.Field("sqrt(x^2 + y^2 + z^2) = r", params={"r": 0.5})
BOX = [(-1, 1)] * 3
FRONT = Camera((0, -3, 0), (0, 0, -0.25), height=2)


@pytest.fixture
def ax():
    figure = Figure((2, 1), dpi=60)
    FigureCanvasAgg(figure)
    return figure.add_axes((0.5, 0, 0.5, 1))


def plot(ax, **options):
    return isoplot.plot3d(BALL, *BOX, ax=ax, lipschitz=1, **{"camera": FRONT, **options})


def disc(figure, dpi=60, format="png"):
    """The centre, from the top left, and the radius of what is drawn, in inches."""
    file = io.BytesIO()
    figure.savefig(file, dpi=dpi, transparent=True, format=format)
    if format == "pdf":
        with pypdfium2.PdfDocument(file.getvalue()) as document:
            page = document[0].render(dpi / 72, fill_color=(0, 0, 0, 0)).to_numpy().copy()
    else:
        page = np.asarray(Image.open(file))
    alpha = page[..., 3] / 255
    y, x = (((index + 0.5) * alpha).sum() / alpha.sum() for index in np.indices(alpha.shape))
    return np.array([x, y, np.sqrt(alpha.sum() / np.pi)]) / dpi


def send(ax, name, x, y, **details):
    canvas = ax.figure.canvas
    canvas.callbacks.process(name, MouseEvent(name, canvas, x, y, **details))


@pytest.mark.parametrize(("dpi", "format"), [(40, "png"), (200, "png"), (144, "pdf")])
def test_it_is_rendered_at_the_real_resolution(ax, dpi, format):
    plot(ax)
    assert disc(ax.figure, dpi, format) == pytest.approx([1.5, 0.375, 0.25], abs=0.2 / dpi)


def test_the_pixels_are_those_of_a_frame(ax, monkeypatch):
    monkeypatch.setattr("isoplot._space.raymarch.compiling._WORTH_COMPILING", 1e99)
    plot(ax, color="tomato")
    ax.figure.patch.set_visible(False)
    ax.figure.canvas.draw()
    frame = isoplot.raymarch(BALL, *BOX, size=(60, 60), camera=FRONT, lipschitz=1)
    expected, drawn = frame.shade(color="tomato"), np.asarray(ax.figure.canvas.buffer_rgba())
    solid = expected[..., 3] == 255
    assert np.array_equal(drawn[:, 60:][solid], expected[solid])


def test_the_outline_is_in_points(ax):
    plot(ax, outline=7.2)
    assert [disc(ax.figure, dpi)[2] for dpi in (60, 150)] == pytest.approx([0.3, 0.3], abs=0.003)


def test_set_params_and_alpha(ax):
    surface = plot(ax)
    disc(ax.figure)
    surface.set_params(r=0.6)
    assert surface.stale and disc(ax.figure)[2] == pytest.approx(0.3, abs=0.003)
    surface.set_alpha(0.25)
    both_sides = 1 - 0.75**2
    assert disc(ax.figure)[2] == pytest.approx(0.3 * both_sides**0.5, abs=0.003)


def test_the_mouse_orbits_and_zooms(ax):
    surface = plot(ax, camera=None, elev=0, azim=0)
    distance = surface.get_camera().distance
    send(ax, "button_press_event", 110, 40, button=1)
    send(ax, "motion_notify_event", 80, 30)
    send(ax, "button_release_event", 80, 30, button=1)
    send(ax, "motion_notify_event", 70, 20)
    expected = Camera.orbit(elev=30, azim=90, distance=distance)
    assert surface.get_camera().eye == pytest.approx(expected.eye)
    before = disc(ax.figure, 100)[2]
    send(ax, "scroll_event", 90, 30, step=2)
    assert disc(ax.figure, 100)[2] / before == pytest.approx(1.15**2, rel=0.01)


def test_a_drag_elsewhere_or_after_removal_does_nothing(ax):
    surface = plot(ax)
    send(ax, "button_press_event", 10, 40, button=1)
    send(ax, "motion_notify_event", 80, 30)
    surface.remove()
    send(ax, "scroll_event", 90, 30, step=2)
    assert surface.get_camera() == FRONT


def test_picking_follows_the_shape(ax):
    surface = plot(ax)
    ax.figure.canvas.draw()
    events = (MouseEvent("button_press_event", ax.figure.canvas, 90, y) for y in (48, 12))
    assert [surface.contains(event)[0] for event in events] == [True, False]


def test_a_figure_can_be_pickled_and_saved_as_postscript(ax):
    plot(ax)
    copy = pickle.loads(pickle.dumps(ax.figure))
    assert disc(copy) == pytest.approx(disc(ax.figure))
    file = io.BytesIO()
    copy.savefig(file, format="eps")
    assert b"colorimage" in file.getvalue()


def test_errors_come_from_the_call_and_leave_the_axes_alone(ax):
    with pytest.raises(ValueError, match="color must be"):
        plot(ax, color="nope")
    with pytest.raises(ValueError, match="not both"):
        plot(ax, elev=10)
    with pytest.raises(ValueError, match="camera of their own"):
        plot(Figure().add_subplot(projection="3d"))
    assert ax.axison and not ax.artists


def test_a_black_box_that_changes_before_the_draw_warns(ax):
    radius = [0.5]

    def f(x, y, z):
        return np.linalg.norm(np.array([x, y, z], float), axis=0) - radius[0]

    isoplot.plot3d(f, *BOX, ax=ax, camera=FRONT)
    radius[0] = 0.6
    with pytest.warns(isoplot.IsoplotWarning, match="have changed"):
        assert disc(ax.figure)[2] == pytest.approx(0.3, abs=0.003)


@pytest.mark.parametrize("alpha", [0.0009, 0.01, 0.1, 0.5])
def test_every_layer_counts_until_those_in_front_hide_the_rest(ax, alpha):
    onion = isoplot.Field(lambda x, y, z: np.sin(100 * np.sqrt(x * x + y * y + z * z) + 1))
    isoplot.plot3d(onion, *BOX, ax=ax, alpha=alpha, camera=Camera((0, -3, 0), height=0.01))
    file = io.BytesIO()
    ax.figure.savefig(file, transparent=True)
    layers = 2 * (101 // np.pi)
    opacity = np.array(Image.open(file))[20:40, 80:100, 3] / 255
    assert opacity == pytest.approx(1 - (1 - alpha) ** layers, abs=0.004)
