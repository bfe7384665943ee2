"""The command, run in this process where that will do, and in a real terminal where it won't."""

import io
import os
import re
import signal
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

from isoplot._cli import main

COMMAND = [sys.executable, "-m", "isoplot"]
WINDOW = ["--xlim", "-2", "2", "--ylim", "-2", "2"]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


def picture(*arguments):
    assert main([*arguments, "-o", "out.png"]) == 0
    with Image.open("out.png") as image:
        return np.asarray(image.convert("RGB"), dtype=int)


def redness(image):
    return (image[..., 0] - image[..., 1]) / 255


def extents(mask):
    return [np.ptp(indices) for indices in np.nonzero(mask)]


@pytest.mark.parametrize("options", [WINDOW, [], ["--bare"], ["--xlim", "-3", "3"]])
def test_a_circle_is_round(options):
    image = picture("x^2 + y^2 = 1", "--color", "red", *options)
    height, width = extents(redness(image) > 0.5)
    assert image.shape == (600, 800, 3) and height > 150 and abs(height - width) <= 1


def test_the_aspect_can_be_set():
    height, width = extents(
        redness(picture("x^2 + y^2 = 1", *WINDOW, "--color=red", "--aspect=auto", "--bare")) > 0.5
    )
    assert (height, width) == pytest.approx((301, 401), abs=1)


def test_a_bare_picture_has_the_size_width_and_place_asked_for():
    image = picture(
        *("-a", "-p", "a=-1/2", "--xlim", "-2pi", "-1e-3", "--ylim", "-1", "1", "--bare"),
        *("--size", "233", "402", "--dpi", "144", "--linewidth", "3", "--color", "red"),
    )
    column = redness(image)[:, 100]
    assert image.shape == (402, 233, 3) and (image[150:] == 255).all()
    assert column.sum() == pytest.approx(6, rel=0.02)
    assert column @ (np.arange(402) + 0.5) / column.sum() == pytest.approx(100.5, abs=0.1)


def test_labels_and_the_title_are_shown_as_typed():
    labels, title = ["-x^2 + _a", "y < x_1*x^{2}"], r"-$\nope{$ & <b>"
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert main([*labels, "-p", "_a=1", "-p", "x_1=2", "--title", title, "-o", "a.SVG"]) == 0
    with open("a.SVG", encoding="utf-8") as file:
        svg = file.read()
    shown = re.findall(r">([^<>]+)</text>", svg)
    assert {"-x^2 + _a", "y &lt; x_1*x^{2}", r"-$\nope{$ &amp; &lt;b&gt;"} <= set(shown)
    assert "<image" not in svg


def test_a_pdf_is_written_and_nothing_else_is_left():
    assert main(["y = x", "-o", "a.pdf"]) == 0
    with open("a.pdf", "rb") as file:
        assert file.read(5) == b"%PDF-"
    assert os.listdir() == ["a.pdf"]


def test_an_equation_with_z_is_a_shaded_surface_seen_from_the_view_given():
    options = ["x^2 + y^2 + 16z^2 = 1", "--color", "red", "--size", "200", "150"]
    above, beside = (redness(picture(*options, "--view", elev, "0")) for elev in ("90", "0"))
    assert np.divide(*extents(above > 0.1)) == pytest.approx(1, abs=0.03)
    assert np.divide(*extents(beside > 0.1)) == pytest.approx(0.25, abs=0.04)
    assert np.ptp(above[above > 0.1]) > 0.2


def test_a_height_map_has_y_upward():
    image = picture("y", *WINDOW, "--heightmap", "--cmap", "gray", "--bare", "--size", "64", "64")
    np.testing.assert_allclose(image[:, 9, 0], np.linspace(255, 0, 64), atol=3)


def gif_frames(*arguments):
    assert main([*arguments, "--bare", "--size", "120", "120", "-o", "a.gif"]) == 0
    with Image.open("a.gif") as gif:
        return [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]


def test_a_gif_runs_t_through_one_period():
    frames = gif_frames("y = sin t", *WINDOW, "--animate", "--frames", "4", "--color", "red")
    rows = [redness(frame)[:, 50].argmax() for frame in frames]
    assert rows == pytest.approx([60, 30, 60, 90], abs=1)


def test_a_gif_spins_a_surface():
    frames = gif_frames("x^2 + y^2 + 16z^2 = 1", "--spin", "--frames", "3", "--color", "red")
    first, second, third = (redness(frame) > 0.1 for frame in frames)
    assert (first != second).mean() > 0.05 and (second != third).mean() > 0.05


def test_with_no_output_it_draws_in_the_terminal(capsys):
    assert main(["y = x", "--", "--x = 1", "-y"]) == 0
    assert capsys.readouterr().out.endswith("-- y = x\n-- --x = 1\n-- -y\n")
    assert main(["y = x", *WINDOW, "--size", "40", "10", "--title", "a\x1b[2Jb"]) == 0
    title, *lines, caption = capsys.readouterr().out.splitlines()
    assert (title, len(lines), caption) == ("a?[2Jb", 8, "x: -2 to 2   y: -2 to 2")
    assert "@" in lines[0][-4:] and "@" in lines[-1][:4]


def test_ends_are_filled_and_hollow():
    options = ["--ends", "--bare", "--color", "red", "--linewidth", "1", "--size", "400", "400"]
    image = redness(picture("y = floor(x)", *WINDOW, *options))
    assert image[98, 300] > 0.9 and image[199:201, 299:301].max() < 0.1 and image[196, 300] > 0.5


def test_origin_and_grid_rule_even_a_bare_picture():
    options = ["x = 9", "--xlim", "-1", "3", "--ylim", "-3", "1", "--bare", "--size", "400", "400"]
    axes, grid = (255 - picture(*options, flag).min(axis=2) for flag in ("--origin", "--grid"))
    assert (
        axes.sum(axis=0).argmax() == axes.sum(axis=1).argmax() == 100 and not axes[110:, 110:].any()
    )
    assert grid[:, 100::100].min() > 50 and not grid[5, 5]


def test_a_list_of_values_gives_a_family(capsys):
    assert main(["y = a x + b", "y = 2", "-p", "a=1,max(1,2)", "-p", "b=1/2"]) == 0
    labels = re.findall("^-- (.*)", capsys.readouterr().out, re.M)
    assert labels == ["y = a x + b, a = 1", "y = a x + b, a = 2", "y = 2"]
    assert main(["y = a x", "-p", "a=1,2"]) == 0
    assert re.findall("^-- (.*)", capsys.readouterr().out, re.M) == ["a = 1", "a = 2"]
    image = picture("y = a", "-p", "a=-1,1", *WINDOW, "--color=red", "--color=red", "--bare")
    column = redness(image)[:, 400]
    assert [column[:300].argmax(), column[300:].argmax()] == pytest.approx([150, 150], abs=1)


def test_a_list_of_values_may_count_a_sum_or_replace_a_definition(capsys):
    assert main([r"N = 9; y = \sum_{n=1}^N x^n", "-p", "N=1,2"]) == 0
    assert re.findall("^-- (.*)", capsys.readouterr().out, re.M) == ["N = 1", "N = 2"]


def test_arguments_and_lines_share_their_definitions(monkeypatch, capsys):
    feed(monkeypatch, b"f(x) = a x^2\r\n\r\ny = f(x); y = f'(x)\r\n-x\r\n")
    assert main(["a = 2", "-", "(1, f(1))"]) == 0
    labels = re.findall("^-- (.*)", capsys.readouterr().out, re.M)
    assert labels == ["y = f(x)", "y = f'(x)", "-x", "(1, f(1))"]


def test_a_point_is_a_dot_in_its_own_colour():
    image = picture("y = 1; (1, -1)", *WINDOW, "--color=blue", "--color=red", "--bare")
    rows, columns = np.nonzero(redness(image) > 0.5)
    assert rows.mean() == pytest.approx(450, abs=1) and columns.mean() == pytest.approx(600, abs=1)
    assert 6 <= np.ptp(rows) <= 12


def test_marks_are_dots_in_a_picture_and_a_list_in_the_terminal(capsys):
    arguments = ["y = x^2 - 1", "y = 1", "--marks", *WINDOW]
    assert picture(*arguments, "--bare")[150, 400 + round(200 * 2**0.5)].max() < 30
    assert main(arguments) == 0
    labels = re.findall(r"\(.+?\)", capsys.readouterr().out)
    assert labels == ["(−√2, 1)", "(−1, 0)", "(0, −1)", "(0, 1)", "(1, 0)", "(√2, 1)"]
    assert main(["z = x", "--marks"]) == 2 and "--marks" in capsys.readouterr().err


def feed(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", data and io.TextIOWrapper(io.BytesIO(data)))


def test_equations_come_from_standard_input(monkeypatch, capsys):
    feed(monkeypatch, "\ufeff# two\r\n r = cos θ \r\n\r\n(t, t^2)".encode())
    assert main(["y = 1", "-", "y = 2"]) == 0
    labels = re.findall("^-- (.*)", capsys.readouterr().out, re.M)
    assert labels == ["y = 1", "r = cos θ", "(t, t^2)", "y = 2"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "holds no equation"),
        (b"\n# none", "holds no equation"),
        ("y = x".encode("utf-16"), "not UTF-8"),
        (b"y = x\n" * 1001, "1,000 equations"),
        (b"x" * 2**23, "4 MB"),
    ],
    ids=["closed", "empty", "UTF-16", "many", "long"],
)
def test_bad_standard_input_is_named(data, message, monkeypatch, capsys):
    feed(monkeypatch, data)
    assert main(["-"]) == 2
    assert message in capsys.readouterr().err


def test_a_warning_is_given_once_however_many_frames(capsys):
    assert main(["y = sqrt(x - 9 - t)", *WINDOW, "--animate", "--frames", "3"]) == 0
    output, errors = capsys.readouterr()
    assert output.count("t = ") == 3
    assert re.fullmatch("isoplot: warning: .*undefined everywhere.*\n", errors)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "required: EQUATION"),
        (["y = sine(x)"], "did you mean 'sin'"),
        (["y = x", "--xlimit", "1"], "unrecognized arguments: --xlimit"),
        (["y = x", "--xlim", "1"], "--xlim: expected 2"),
        (["y = x", "--xlim", "1", "1"], "xlim is empty"),
        (["y = x", "--ylim", "0", "inf"], "--ylim must be finite"),
        (["y = x", "--ylim", "0", "x\x1b"], "--ylim must be a number"),
        (["y = x", "--size", "0", "5"], "--size must be"),
        (["y = x", "--size", "99999", "5"], "--size is limited"),
        (["y = x", "--dpi", "0"], "--dpi must be"),
        (["y = x", "--linewidth", "-1"], "--linewidth must be positive"),
        (["y = x", "--color", "reddish"], "color must be"),
        (["y = x", "-p", "a"], "NAME=VALUE"),
        (["y = x", "-p", "a=1,2"], "no equation has it"),
        (["y = a x", "-p", "a=1,,2"], "--param a must be a number"),
        (["y = a x", "-p", "a=" + "1," * 200 + "1"], "limited to 200"),
        (["z = x y", "--ends"], "this picture has none"),
        (["z = x y", "--origin"], "for a flat picture"),
        (["y = x", "--spin"], "only a surface"),
        (["y = x", "--animate"], "no equation has a t"),
        (["y = x", "--frames", "3"], "--spin or --animate"),
        (["y = t", "--animate"], "saved as a .gif"),
        (["y = t", "--animate", "--frames", "0"], "frames must be a whole number"),
        (["y = t", "--animate", "--frames", "5000", "-o", "a.gif"], "GIF is limited"),
        (["y = x", "-o", "a.txt"], "must end in .png"),
        (["y = x", "-o", "missing/a.png"], "can't write 'missing/a.png': No such file"),
    ],
)
def test_bad_input_gets_one_message(arguments, message, capsys):
    assert main(["-o", "a.png", *arguments]) != 0
    output, errors = capsys.readouterr()
    assert errors.startswith("isoplot: error: ") and errors.count("isoplot:") == 1
    assert message in errors and "\x1b" not in errors
    assert not output and not os.listdir()


@pytest.mark.parametrize("failure", [OSError(28, "No space left"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file(failure, monkeypatch, tmp_path):
    def fail_halfway(self, path, **_):
        path.write_text("half")
        raise failure

    (tmp_path / "a.png").write_text("old")
    monkeypatch.setattr(Figure, "savefig", fail_halfway)
    assert main(["y = x", "-o", "a.png"]) != 0
    assert (tmp_path / "a.png").read_text() == "old" and os.listdir() == ["a.png"]


def test_show_says_so_when_there_is_no_display(capsys):
    matplotlib.use("agg")
    assert main(["y = x", "--show"]) == 1
    assert "needs a display" in capsys.readouterr().err


def test_help_has_examples_and_loads_no_library():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert 'isoplot "x^2 + y^2 = 1"' in done.stdout
    assert "argparse" in done.stderr and not re.search(r"\b(jax|numpy|matplotlib)\b", done.stderr)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_real_terminal_is_restored(ending):
    ours, theirs = os.openpty()
    command = [*COMMAND, "sin(x) + sin(y) + sin(t)", "--heightmap", "--animate"]
    options = {"stdout": theirs, "stderr": subprocess.PIPE, "env": {**os.environ, "TERM": "xterm"}}
    with subprocess.Popen(command, **options) as child, open(ours, "rb", buffering=0) as screen:
        os.close(theirs)
        shown = b""
        while shown.count(b"t = ") < 3:
            shown += screen.read(2**16)
        child.send_signal(ending)
        while not shown.endswith(b"\x1b[?25h\x1b[?1049l"):
            shown += screen.read(2**16)
        assert child.wait() == 0 and not child.stderr.read()
