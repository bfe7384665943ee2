"""The explorer, driven by the mouse and key events that a window would send."""

import gc
import math
import sys
import types

import matplotlib.pyplot as plt
import numpy as np
import pytest
import sympy
from matplotlib.backend_bases import KeyEvent, MouseEvent, NavigationToolbar2

import isoplot
from isoplot._cli import main

SQUARE = {"xlim": (-4, 4), "ylim": (-4, 4)}
GYROID = "sin x cos y + sin y cos z + sin z cos x = a"


@pytest.fixture(autouse=True)
def figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def explore(*fs, **options):
    explorer = isoplot.explore(*fs, **options)
    explorer.figure.canvas.draw()
    return explorer


def mouse(explorer, name, place, **details):
    event = MouseEvent(f"{name}_event", explorer.figure.canvas, *place, **details)
    explorer.figure.canvas.callbacks.process(event.name, event)


def keys(explorer, *names):
    for name in names:
        event = KeyEvent("key_press_event", explorer.figure.canvas, name)
        explorer.figure.canvas.callbacks.process(event.name, event)


def drag(explorer, start, end, release=True):
    mouse(explorer, "button_press", start, button=1)
    mouse(explorer, "motion_notify", end, button=1)
    if release:
        mouse(explorer, "button_release", end, button=1)


def slide(explorer, name, value, release=True):
    slider = explorer.sliders[name]
    start, end = slider.ax.transData.transform([(slider.val, 0.5), (value, 0.5)])
    drag(explorer, np.maximum(start.round(), slider.ax.bbox.min + 1), end, release)


def retype(explorer, row, text, finish="enter"):
    entry = explorer._panel.entries[row]
    drag(explorer, *[entry.ax.transAxes.transform((0.5, 0.5))] * 2)
    entry.text_disp.set_text(text[:-1])  # each key draws, so only the last is sent
    keys(explorer, "end", text[-1] if text else "backspace", finish)


def at(explorer, x, y):
    return explorer.ax.transData.transform((x, y))


def points(explorer, number=0):
    return np.vstack(explorer.ax.lines[number].polylines()).T


def words(explorer):
    shown = (text.get_text() for text in explorer.figure.texts if text.get_visible())
    return " ".join(" ".join(shown).replace("●", "").split())


def picture(explorer):
    explorer.figure.canvas.draw()
    pixels = np.array(explorer.figure.canvas.buffer_rgba())
    return pixels[:, round(0.42 * pixels.shape[1]) :, :3]


def colored(explorer):
    return np.ptp(picture(explorer), axis=2) > 30


def legend(explorer):
    return [text.get_text() for text in explorer.ax.get_legend().get_texts()]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("y = a sin(b x)", "a b"),
        ("y = mx + b", "m b"),
        ("y = Ae^(kx)", "A k"),
        ("y = ax^3 + bx^2 + cx + d", "a b c d"),
        ("y = ab(x + 1)", "a b"),
        ("y = bcos(kx - wt)", "b k w t"),
        ("(x - h)^2 + (y - k)^2 = r^2", "h k r"),
        ("c = x^2 + y^2", "c"),
        ("y = a_1x + a2 + x0", "a_1 a2 x0"),
        (r"y = v_{max}x^{\alpha}", "v_max α"),
        ("y = exp(-(x - mu)^2/sigma) + gamma", "mu sigma gamma"),
        ("y = log_b(x) + J_n(x)", "b n"),
        ("r = a + cos(kθ - t)", "a k t"),
        ("x = r cos t, y = r sin t", "r"),
        ("f(x) = ax^2; y = f'(x); (p, f(p))", "a p"),
        ("y = [1, 2] x + c", "c"),
        ("y = e^x + pi", ""),
    ],
)
def test_unknown_letters_get_sliders(text, names):
    sliders = isoplot.explore(text, **SQUARE).sliders
    assert set(sliders) == set(names.split())
    assert all((each.val, each.valmin, each.valmax) == (1, -10, 10) for each in sliders.values())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y = sine(x)", "did you mean 'sin'"),
        ("y = a sqr(x)", "did you mean 'sqrt'"),
        ("y = abc(x)", "unknown name 'abc'"),
        ("y = a + x2", r"did you mean x\^2"),
        ("y = ax for x > 0", "limit a curve with 'and'"),
    ],
)
def test_a_slip_is_still_an_error_and_leaves_no_figure(text, message):
    with pytest.raises(isoplot.EquationError, match=message):
        isoplot.explore(text)
    assert not plt.get_fignums()


@pytest.mark.parametrize(
    ("f", "options", "message"),
    [
        ("y = ax", {"ranges": {"b": (0, 1)}}, "ranges names 'b'"),
        ("y = ax", {"ranges": {"a": (1, 1)}}, "is empty"),
        ("y = ax", {"ranges": {"a": (0, 1, -1)}}, "must be positive"),
        ("y = ax", {"ranges": (0, 1)}, "ranges must be a dict"),
        (np.sin, {"params": {"a": 1}}, "params names 'a'"),
        (3, {}, "f must be a function"),
    ],
)
def test_bad_arguments_are_refused(f, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        isoplot.explore(f, **options)
    assert not plt.get_fignums()


def test_a_slider_moves_the_curves_that_use_it_and_not_the_view():
    explorer = explore("y = a sin(b x)", "y = x + b")
    view = explorer.ax.axis()
    slide(explorer, "a", 2.52)
    slide(explorer, "b", -2)
    assert (explorer.sliders["a"].val, explorer.sliders["b"].val) == (2.5, -2)
    (x, y), (u, v) = points(explorer, 0), points(explorer, 1)
    assert y == pytest.approx(2.5 * np.sin(-2 * x), abs=0.02) and v == pytest.approx(u - 2)
    assert explorer.ax.axis() == view and legend(explorer) == ["y = a sin(b x)", "y = x + b"]


def test_every_kind_of_f_shares_the_sliders():
    x, y, a, k = sympy.symbols("x y a k")
    explorer = explore(
        lambda x, y, a, weights: np.hypot(x, y) - a * weights[0, 0],
        isoplot.Polar(lambda theta, a: a + 0 * theta),
        isoplot.Parametric(lambda t, a: (a * np.cos(t), a * np.sin(t))),
        isoplot.Field("x^2 + y^2 = a^2", params={"a": 1}),
        sympy.Eq(x**2 + y**2, (k * a) ** 2),
        "x^2 + y^2 = a^2",
        params={"a": 2, "weights": np.ones((1, 1))},
        **SQUARE,
    )
    assert list(explorer.sliders) == ["a", "k"]
    slide(explorer, "a", 3)
    for number in range(6):
        assert np.hypot(*points(explorer, number)) == pytest.approx(3, abs=0.01)


def test_a_radius_with_a_slider_leaves_polar_equations_alone():
    explorer = explore("x^2 + y^2 = r^2", "r = 2 cos θ", **SQUARE)
    x, y = points(explorer, 1)
    assert list(explorer.sliders) == ["r"] and np.hypot(x - 1, y) == pytest.approx(1, abs=0.01)
    assert len(explore(lambda x, r: r * x, "y = 1", params={"r": 2}).ax.lines) == 2


def test_ranges_give_ends_and_steps_and_a_whole_step_can_count_a_loop():
    def series(x, n, c):
        return c * sum(x**k for k in range(n))

    explorer = explore(series, ranges={"n": (2, 6, 1), "c": (0, 0.5)}, **SQUARE)
    assert [(s.valmin, s.val, s.valmax) for s in explorer.sliders.values()] == [
        (2, 2, 6),
        (0, 0.5, 0.5),
    ]
    slide(explorer, "n", 3.3)
    x, y = points(explorer)
    assert y == pytest.approx((1 + x + x * x) / 2, abs=0.02)


def test_a_bound_of_a_sum_or_a_list_moves_in_whole_steps():
    explorer = explore(r"y = \sum_{k=1}^{n} k", "x = [1, ..., n]", xlim=(-9, 9), ylim=(-9, 9))
    slide(explorer, "n", 3.3)
    assert explorer.sliders["n"].val == 3 and points(explorer)[1] == pytest.approx(6)
    assert [points(explorer, k)[0, 0] for k in (1, 2, 3)] == pytest.approx([1, 2, 3])


def test_a_defined_number_and_its_slider_follow_each_other():
    explorer = explore("a = 2; y = ax + b", params={"b": 250}, **SQUARE)
    a, b = explorer.sliders["a"], explorer.sliders["b"]
    assert (a.val, b.val) == (2, 250) and b.valmax > 250
    slide(explorer, "a", -3)
    assert explorer._panel.entries[0].text == "a = -3"
    retype(explorer, 0, "a = 1/4")
    retype(explorer, 2, "b = 0")
    x, y = points(explorer)
    assert (a.val, b.val) == (0.25, 0) and y == pytest.approx(x / 4)


def needs_positive(x, a):
    return 1 / int(a > 0) * x


@pytest.mark.parametrize(
    "f",
    [
        "y = sqrt(a) x",
        "y = x/(a + 1)",
        "y = sqrt(a - x^2)",
        "y < ln(a) + x",
        "(sqrt(a) cos t, sin t)",
        "z = sqrt(a) x",
        lambda x, a: math.sqrt(a) * math.sin(x),
        needs_positive,
        lambda x, a: [x][int(a < 0)],
    ],
)
def test_where_f_is_undefined_the_last_picture_stays_with_a_message(f):
    explorer = explore(f, params={"a": 1})
    before = picture(explorer)
    slide(explorer, "a", -1)
    assert "a = -1" in words(explorer) and np.array_equal(picture(explorer), before)
    slide(explorer, "a", 2)
    assert not words(explorer)


def test_a_curve_that_is_merely_empty_or_out_of_view_goes():
    explorer = explore("x^2 + y^2 = a", "y = sqrt(x + 9a)", **SQUARE)
    slide(explorer, "a", -1)
    assert not any(line.polylines() for line in explorer.ax.lines) and not words(explorer)


def test_a_warning_goes_to_the_panel():
    assert "undefined everywhere" in words(explore("y = sqrt(x - 9)", **SQUARE))


def test_the_wheel_zooms_about_the_pointer_and_a_key_goes_home():
    explorer = explore("y = x^2", **SQUARE)
    pointer = at(explorer, 2, 1).round()
    under = explorer.ax.transData.inverted().transform(pointer)
    mouse(explorer, "scroll", pointer, step=3)
    assert np.ptp(explorer.ax.get_xlim()) == pytest.approx(8 / 1.2**3)
    assert at(explorer, *under) == pytest.approx(pointer)
    keys(explorer, "h")
    assert explorer.ax.axis() == (-4, 4, -4, 4)


def test_the_wheel_stops_where_floats_do():
    explorer = explore("y = x", **SQUARE)
    for step in (150, 150, -3000, -3000):
        mouse(explorer, "scroll", at(explorer, *np.mean(explorer._graph.window, 1)) + 9, step=step)
        assert 1e-15 < np.ptp(explorer.ax.get_xlim()) < 1e301


def test_the_toolbar_goes_home_too():
    explorer = explore("y = x", **SQUARE)
    toolbar = NavigationToolbar2(explorer.figure.canvas)
    mouse(explorer, "scroll", at(explorer, 2, 1), step=3)
    retype(explorer, 0, "y = ax")
    assert explorer.ax.axis() != (-4, 4, -4, 4)
    toolbar.home()
    assert explorer.ax.axis() == (-4, 4, -4, 4)


def test_a_drag_pans_and_the_axes_stay_in_sight():
    explorer = explore("y = x", **SQUARE)
    assert explorer.ax.spines["left"].get_position() == ("data", 0)
    drag(explorer, at(explorer, 3, 0), at(explorer, -3, 1))
    assert explorer.ax.axis() == pytest.approx((2, 10, -5, 3), abs=0.03)
    assert explorer.ax.spines["left"].get_position() == ("data", explorer.ax.get_xlim()[0])
    mouse(explorer, "motion_notify", at(explorer, 5, 0))
    assert explorer.ax.axis() == pytest.approx((2, 10, -5, 3), abs=0.03)


@pytest.mark.parametrize(
    ("pointer", "label"),
    [
        ((math.pi / 2 + 0.05, 2.05), "(π/2, 2)"),
        ((-math.pi, 0.06), "(−π, 0)"),
        ((-math.pi / 6 + 0.04, -1), "(−π/6, −1)"),
        ((3, 3.05), "(3, 3)"),
        ((-3, 3), ""),
    ],
)
def test_the_readout_snaps_to_key_points_and_crossings(pointer, label):
    explorer = explore("y = 2 sin x", "y < -1", "(3, 3)", **SQUARE)
    mouse(explorer, "motion_notify", at(explorer, *pointer))
    assert words(explorer) == label


def test_the_readout_shows_the_nearest_point_until_the_pointer_leaves():
    explorer = explore("x^2 + y^2 = 9", **SQUARE)
    mouse(explorer, "motion_notify", at(explorer, 0.6 * 3.1, 0.8 * 3.1))
    assert list(map(float, words(explorer)[1:-1].split(","))) == pytest.approx([1.8, 2.4], abs=0.03)
    mouse(explorer, "motion_notify", (5, 5))
    assert not words(explorer)


def test_an_edit_changes_the_curves_and_sliders_and_keeps_the_rest():
    explorer = explore("y = ax + b", **SQUARE)
    ax, (own,) = explorer.ax, explorer.ax.plot([0, 1], "o")
    slide(explorer, "a", 2)
    retype(explorer, 0, "y = a + qx^2")
    retype(explorer, 1, "x^2 + y^2 < 1")
    x, y = points(explorer, 1)
    assert y == pytest.approx(2 + x * x, abs=0.02) and list(explorer.sliders) == ["a", "q"]
    assert explorer.ax is ax and own.axes and legend(explorer) == ["y = a + qx^2", "x^2 + y^2 < 1"]
    retype(explorer, 0, "")
    assert not explorer.sliders and legend(explorer) == ["x^2 + y^2 < 1"]


def test_typing_triggers_no_shortcut_and_a_click_elsewhere_submits():
    explorer, settings = explore(), dict(plt.rcParams)
    drag(explorer, *[explorer._panel.entries[0].ax.transAxes.transform((0.5, 0.5))] * 2)
    keys(explorer, *"y=qh")
    assert dict(plt.rcParams) == settings and plt.get_fignums()
    drag(explorer, (5, 5), (5, 5))
    assert list(explorer.sliders) == ["q", "h"]
    keys(explorer, "q")
    assert not plt.get_fignums()


@pytest.mark.parametrize(
    "text", ["y = sine(x)", "y = (x", "$y = \\nope{$", "y = [1, 2] x + [1, 2, 3]"]
)
def test_a_mistake_shows_its_message_and_the_last_picture_stays(text):
    explorer = explore("y = a sin x")
    before, ax = picture(explorer), explorer.ax
    retype(explorer, 0, text)
    assert len(words(explorer)) > 20 and np.array_equal(picture(explorer), before)
    slide(explorer, "a", 2)
    assert explorer.ax is ax and points(explorer)[1].max() == pytest.approx(2, abs=0.01)
    retype(explorer, 0, "y = a sin x")
    assert not words(explorer)


def test_a_surface_grows_with_its_slider_and_can_be_orbited_and_zoomed():
    explorer = explore("x^2 + y^2 + z^2 = r^2")
    explorer.ax.get_legend().set_visible(False)
    area, middle = colored(explorer).sum(), explorer.ax.transAxes.transform((0.5, 0.5))
    slide(explorer, "r", 0.5)
    assert colored(explorer).sum() == pytest.approx(area / 4, rel=0.1)
    mouse(explorer, "scroll", middle, step=2)
    assert colored(explorer).sum() == pytest.approx(area / 4 * 1.2**4, rel=0.1)
    drag(explorer, middle, middle + (60, 0))
    assert explorer.ax.azim != -60
    keys(explorer, "home")
    assert explorer.ax.azim == -60 and colored(explorer).sum() == pytest.approx(area / 4, rel=0.1)


def test_an_edit_can_add_and_remove_z():
    explorer = explore("y = ax")
    for text, kind in [("z = axy", "3d"), ("y = ax^2", "rectilinear")]:
        retype(explorer, 0, text)
        assert explorer.ax.name == kind and len(explorer.figure.axes) == 4
        assert legend(explorer) == [text] and colored(explorer).sum() > 500


def test_events_that_pile_up_cost_one_picture(monkeypatch):
    seen = set()

    def f(x, a):
        seen.add(a)
        return math.sin(a * x)

    explorer = explore(f, params={"a": 1}, **SQUARE)
    monkeypatch.setattr(explorer.figure.canvas, "draw_idle", lambda: None)
    for value in (2, 3, 4):
        slide(explorer, "a", value)
    explorer.figure.canvas.draw()
    assert {a for a in seen if isinstance(a, int | float)} == {1, 4}


@pytest.mark.parametrize("f", ["x^2 + y^2 = a", "x^2 + y^2 < a", GYROID])
def test_a_slow_f_is_coarse_while_the_mouse_is_down_and_then_exact(f, monkeypatch):
    monkeypatch.setattr("isoplot._mpl.live._SLOW_SEARCH", -1)
    monkeypatch.setattr("isoplot._mpl.watch._PREVIEW_SECONDS", 1e-9)
    explorer = explore(f, xlim=(-2, 2), ylim=(-2, 2))
    for value in (0.2, 0.4, 0.6, 0.8, 1):
        slide(explorer, "a", value, release=False)
    held = colored(explorer)
    mouse(explorer, "button_release", (5, 5), button=1)
    exact = colored(explorer)
    assert explorer._graph.artists[0]._block == 8 and not np.array_equal(held, exact)
    assert np.argwhere(held).mean(0) == pytest.approx(np.argwhere(exact).mean(0), abs=25)
    assert np.array_equal(exact, colored(explore(f, xlim=(-2, 2), ylim=(-2, 2))))


def test_the_figure_keeps_the_explorer_alive():
    slider = isoplot.explore("y = a", **SQUARE).sliders["a"]
    gc.collect()
    slider.set_val(3)
    assert plt.gca().lines[0].polylines()[0][:, 1] == pytest.approx(3)


def test_only_a_notebook_is_told_how_to_make_the_still_figure_live(monkeypatch, capsys):
    explore("y = x")
    assert not capsys.readouterr().out
    monkeypatch.setitem(sys.modules, "ipykernel", types.ModuleType("ipykernel"))
    explore("y = x")
    (line,) = capsys.readouterr().out.splitlines()
    assert "%matplotlib widget" in line


def test_show_opens_the_explorer_with_the_commands_options(monkeypatch):
    monkeypatch.setattr(plt, "get_backend", lambda: "tkagg")
    monkeypatch.setattr(plt, "show", lambda: plt.gcf().canvas.draw())
    options = ["-p", "c=0,1", "-p", "d=0,2", "--color", "red", "--title", "T", "--xlim", "0", "5"]
    assert main(["y = a sin(b x) + c + d", "--show", "--marks", *options]) == 0
    ax = plt.gca()
    assert len(ax.lines) == 4 and ax.lines[0].get_color() == (1, 0, 0)
    assert ax.get_xlim() == (0, 5) and ax.get_title() == "T"
    assert {"a", "b"} <= {text.get_text() for each in ax.figure.axes for text in each.texts}
