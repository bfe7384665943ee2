"""What the terminal shows, read back into pixels and held against the mathematics."""

import io
import re

import matplotlib
import numpy as np
import pytest

from isoplot import Camera, Field, terminal

RAMP = " .:-=+*#%@"
DONUT = "(sqrt(x^2 + y^2) - 1)^2 + z^2 = 0.16"
CELLS = re.compile(r"\x1b\[38;2;(\d+);(\d+);(\d+);48;2;(\d+);(\d+);(\d+)m(▀+)")


class Tty(io.StringIO):
    """A terminal whose user presses Ctrl-C at a given write."""

    def __init__(self, interrupt_at=None):
        super().__init__()
        self.writes, self.interrupt_at = [], interrupt_at

    def isatty(self):
        return True

    def write(self, text):
        self.writes.append(text)
        if len(self.writes) == self.interrupt_at:
            raise KeyboardInterrupt
        return super().write(text)


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "TERM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setenv("LINES", "22")


def printed(*args, verb=terminal.show, file=None, **options):
    file = file or io.StringIO()
    verb(*args, file=file, **options)
    return file.getvalue()


def pixels(text):
    """The colours of the half blocks, from 0 to 255."""
    rows = [
        [list(map(int, cell[:6])) for cell in CELLS.findall(line) for _ in cell[6]]
        for line in re.split(r"\n|\x1b\[\d+;1H", text)
        if "▀" in line
    ]
    cells = np.array(rows)
    return np.stack([cells[..., :3], cells[..., 3:]], axis=1).reshape(-1, cells.shape[1], 3)


def window(text):
    spans = re.findall(r"[xy]: (\S+) to (\S+)", text)
    return np.array(spans[:2], dtype=float)


def grid(text, shape):
    (left, right), (bottom, top) = window(text)
    x = left + (np.arange(shape[1]) + 0.5) / shape[1] * (right - left)
    y = top - (np.arange(shape[0]) + 0.5) / shape[0] * (top - bottom)
    return np.meshgrid(x, y)


def ink(lines, columns):
    return np.array([[RAMP.index(c) for c in line.ljust(columns)] for line in lines])


@pytest.mark.parametrize("limits", [(), ((-2, 2), (-2, 2)), ((-4, 4), (-1.5, 1.5)), ((-2, 3),)])
def test_a_circle_is_round_and_where_the_caption_says(limits):
    text = printed("x^2 + y^2 = 1", *limits, color="red", file=Tty())
    image = pixels(text)
    assert text.count("\n") <= 21 and image.shape[1] <= 60
    assert image.shape[0] == 40 or image.shape[1] >= 58
    on_curve = image[..., 0] > 150
    rows, columns = np.nonzero(on_curve)
    assert abs(np.ptp(rows) - np.ptp(columns)) <= 1
    x, y = grid(text, on_curve.shape)
    assert np.abs(np.hypot(x, y) - 1)[on_curve].max() < x[0, 1] - x[0, 0]
    np.testing.assert_array_equal(window(text)[: len(limits)], np.reshape(limits, (-1, 2)))


def test_the_window_holds_bounded_curves_at_every_time_and_lets_endless_ones_pass():
    assert window(printed(["x^2 + y^2 = 1", "y = x"]))[1] == pytest.approx([-1.1, 1.1], abs=0.05)
    assert window(printed(["x^2 + y^2 = 1", "y = 50"]))[1, 1] > 50
    pulse = printed("x^2 + y^2 = 4 sin t", verb=terminal.animate)
    assert window(pulse)[1] == pytest.approx([-2.2, 2.2], abs=0.1)


def test_a_pipe_gets_ascii_with_y_upward():
    text = printed("y > x", (-1, 1), (-1, 1), size=(20, 12))
    *lines, x_caption, y_caption = text.splitlines()
    assert text.isascii() and (x_caption, y_caption) == ("x: -1 to 1", "y: -1 to 1")
    x, y = grid(text, (10, 20))
    shaded = ink(lines, 20) > 0
    assert shaded[y > x + 0.2].all() and not shaded[y < x - 0.2].any()


def test_colour_follows_the_environment(monkeypatch):
    assert "▀" in printed("y = x", file=Tty())
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "▀" in printed("y = x")
    latin = io.TextIOWrapper(io.BytesIO(), "latin-1")
    terminal.show(["y = x", "y = π"], file=latin)
    assert b"@" in latin.buffer.getvalue() and b"y = ?" in latin.buffer.getvalue()
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in printed("y = x", file=Tty())


def test_numbers_near_overflow_are_drawn():
    assert printed("sinh(200x)", heightmap=True).count("@") > 100
    assert "1e+300" in printed("x = 1", (0, 1e300), (0, 1e-300), aspect="equal")


def test_a_deep_zoom_shows_limits_that_differ():
    limits = (0.6 - 1e-9, 0.6 + 1e-9), (0.8 - 1e-9, 0.8 + 1e-9)
    text = printed("x^2 + y^2 = 1", *limits, size=(80, 12))
    np.testing.assert_allclose(window(text), limits, rtol=0, atol=1e-11)


def test_each_curve_of_a_text_gets_its_colour_and_label():
    text = printed("y = [1, -1]; (0, 0)", (-2, 2), (-2, 2), color=["r", "r", "lime"], file=Tty())
    image = pixels(text)
    assert image[len(image) // 2, image.shape[1] // 2].tolist() == [0, 255, 0]
    labels = [line.partition("m ")[2] for line in text.splitlines()[-3:]]
    assert labels == ["y = [1, -1], 1", "y = [1, -1], -1", "(0, 0)"]


def test_several_equations_get_their_colours_and_a_printable_legend():
    equations = ["y = 1", "y =\x0b-1"]
    text = printed(equations, (-2, 2), (-2, 2), color=["red", "lime"], width=3, file=Tty())
    image = pixels(text)
    assert image[len(image) // 4, 3].tolist() == [255, 0, 0]
    assert image[3 * len(image) // 4, 3].tolist() == [0, 255, 0]
    assert text.splitlines()[-1] == "\x1b[38;2;0;255;0m██\x1b[0m y = -1"


@pytest.mark.parametrize(
    ("f", "height"),
    [
        ("x - 2y", lambda x, y: x - 2 * y),
        ("z = xy", lambda x, y: x * y),
        ("sin x", lambda x, y: np.sin(x)),
        (lambda x, y: np.array(x, dtype=float) * y, lambda x, y: x * y),
    ],
)
def test_a_height_map_shows_values_through_the_colour_map(f, height):
    text = printed(f, (-3, 3), (-2, 2), (-2, 2), heightmap=True, cmap="magma", file=Tty())
    image = pixels(text)
    expected = matplotlib.colormaps["magma"]((height(*grid(text, image.shape)) + 2) / 4)
    np.testing.assert_allclose(image, 255 * expected[..., :3], atol=3)


def test_a_height_map_ignores_poles_and_leaves_undefined_parts_blank():
    text = printed("sqrt(y) / x^2", (-3, 3), (-2, 2), heightmap=True, size=(60, 21))
    levels = ink(text.splitlines()[:-1], 60)
    assert levels[:10].all() and not levels[10:].any()
    assert float(text.split()[-1]) < 100
    assert printed("exp(-x^2 - y^2)", heightmap=True).split()[-1].startswith("0.99")


def test_a_sphere_is_round_and_shaded():
    camera = Camera((0, -5, 0), height=2.5)
    image = pixels(printed("x^2 + y^2 + z^2 = 1", camera=camera, color="red", file=Tty()))
    seen = image[..., 0] > 45
    assert seen.sum() == pytest.approx(np.pi * 16**2, rel=0.08)
    assert abs(seen.any(axis=0).sum() - seen.any(axis=1).sum()) <= 1
    assert image[12, 23, 0] > image[30, 37, 0] + 30


def test_several_surfaces_keep_their_colours():
    balls = [f"(x - {centre})^2 + y^2 + z^2 = 0.5" for centre in (-1, 1)]
    camera = Camera((0, -5, 0), height=3)
    image = pixels(printed(balls, camera=camera, color=["red", "blue"], file=Tty()))
    red, _, blue = image[len(image) // 2, [18, 42]].T
    assert red[0] > 2 * blue[0] and blue[1] > 2 * red[1]


def test_a_donut_is_seen_to_spin_and_comes_round_again():
    text = printed(DONUT, verb=terminal.animate, spin=True, frames=3, fps=1 / np.pi, size=(60, 21))
    first, half, full = (ink(text.splitlines()[21 * k :][:20], 60) > 0 for k in range(3))
    assert (first != half).mean() > 0.04 and (first != full).mean() < 0.002


@pytest.mark.parametrize(
    "f",
    [
        "y = t",
        lambda x, t: t + 0 * x,
        lambda x, y, t=0: np.array(y, dtype=float) - t,
        Field("y = t", params={"t": 7}),
    ],
)
def test_t_runs_from_its_given_value(f):
    options = {"size": (40, 5), "aspect": "auto", "params": {"t": 0.25}, "width": 1}
    lines = printed(f, (0, 1), (0, 4), verb=terminal.animate, frames=4, fps=1, **options)
    frames = [ink(lines.splitlines()[5 * k :][:4], 40) for k in range(4)]
    assert [frame.sum(axis=1).argmax() for frame in frames] == [3, 2, 1, 0]


def test_a_pipe_gets_one_frame_of_an_endless_animation():
    text = printed("y = sin(x - t)", verb=terminal.animate)
    assert text.count("t = ") == 1 and "\x1b" not in text


def test_frames_overwrite_each_other_and_the_last_one_stays():
    tty = Tty()
    terminal.animate("x + t", heightmap=True, frames=5, file=tty)
    enter, *frames, leave, last = tty.writes
    assert "\x1b[?1049h" in enter and "\x1b[?1049l" in leave and "▀" in last
    assert ["\x1b[2J" in frame for frame in frames] == [True] + [False] * 4
    assert all("\n" not in frame and pixels(frame).shape == (42, 60, 3) for frame in frames)


def test_ctrl_c_restores_the_cursor_and_the_screen():
    tty = Tty(interrupt_at=3)
    terminal.animate("y = sin(x - t)", file=tty)
    assert "\x1b[?25l" in tty.writes[0]
    assert tty.writes[-1].endswith("\x1b[0m\x1b[?25h\x1b[?1049l")


def test_a_ctrl_c_that_comes_in_a_finaliser_still_ends_the_animation():
    class Unlucky:
        def __del__(self):
            raise KeyboardInterrupt

    class UnluckyTty(Tty):
        def flush(self):
            if len(self.writes) == 2:
                Unlucky()

    tty = UnluckyTty()
    terminal.animate("x + t", heightmap=True, frames=300, file=tty)
    assert len(tty.writes) < 300 and tty.writes[-1].endswith("\x1b[?1049l")


def test_a_bug_in_f_restores_the_screen_and_is_raised():
    tty = Tty()

    def f(x, y, t):
        if tty.writes:
            raise KeyError("the user's own")
        return np.array(x, dtype=float) + t

    with pytest.raises(KeyError, match="the user's own"):
        terminal.animate(f, heightmap=True, file=tty)
    assert tty.writes[-1].endswith("\x1b[?1049l")


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (200, 2), (2, 50)])
def test_any_size_is_filled_no_further_than_its_width(size):
    lines = printed(["x^2 + y^2 = 1", "y = x"], (-2, 2), (-2, 2), size=size).splitlines()
    assert max(map(len, lines)) <= size[0] and len(lines) <= max(size[1], 3)


@pytest.mark.parametrize(
    ("f", "options", "message"),
    [
        ([], {}, "empty list"),
        ("y = x", {}, "no parameter t"),
        ("y = x", {"spin": True}, "only a surface"),
        ("y = t", {"size": (0, 5)}, "size must be whole"),
        ("y = t", {"size": 80}, "columns, rows"),
        ("y = t", {"frames": 1.5}, "frames must be a whole"),
        ("y = t", {"fps": 0}, "fps must be positive"),
        ("y = t", {"xlim": (1, 1)}, "xlim is empty"),
        ("y = t", {"zlim": (0, 1)}, "no z"),
        ("y = t", {"color": "reddish"}, "color must be"),
        ("y = t", {"aspect": 2}, "aspect must be"),
        ("y = t", {"file": "out.txt"}, "open text file"),
        ("z = t", {"where": "x > 0"}, "where limits only"),
        ("xy + t", {"heightmap": True, "cmap": "rainbows"}, "cmap must be"),
        ("xyz + t", {"heightmap": True}, "third coordinate"),
        (["x + t", "y"], {"heightmap": True}, "one function"),
    ],
)
def test_bad_input_is_named_before_anything_is_written(f, options, message):
    tty = Tty()
    with pytest.raises((TypeError, ValueError), match=message):
        terminal.animate(f, **{"file": tty, "frames": 1, **options})
    assert not tty.writes
