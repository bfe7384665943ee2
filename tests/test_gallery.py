"""Every script of the gallery runs, and its command publishes all of the pictures or none."""

import ast
import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import isoplot
from gallery import build

SMALL = ["--dpi", "30"]
HEADER = '"""A title\n\nA caption.\n"""\nimport warnings, isoplot, matplotlib.pyplot as plt\n'
WARNS = "warnings.warn('misleading', isoplot.IsoplotWarning)\n"
DRAWS = "isoplot.plot('x = y')\nplt.show()\n"


@pytest.fixture
def gallery(tmp_path):
    """A copy of the gallery, with its page and pictures."""
    return Path(shutil.copytree(build.GALLERY, tmp_path / "gallery"))


def run(gallery, *arguments):
    runpy.run_path(gallery / "build.py")["main"]([*SMALL, *arguments])


def published(gallery):
    return {path: path.read_bytes() for path in [gallery / "README.md", *gallery.glob("images/*")]}


@pytest.mark.parametrize("name", build.NAMES)
def test_a_script_draws_a_picture_that_links_to_it(name, tmp_path):
    build.main([name, *SMALL, "--output", str(tmp_path)])
    page = (tmp_path / "README.md").read_text(encoding="utf-8")
    ((picture, source),) = re.findall(r"\[!\[.+\]\((.+)\)\]\((.+)\)", page)
    assert (tmp_path / source).resolve() == build.script_of(name)
    with Image.open(tmp_path / picture) as image:
        colorfulness = np.ptp(np.asarray(image.convert("RGB")), axis=2)
        assert (colorfulness > 30).mean() > 0.005  # Axes and their labels are grey
        assert (image.n_frames > 1) == (name in ("animation", "explorer"))


@pytest.mark.parametrize("name", build.NAMES)
def test_a_script_uses_only_public_names(name):
    nodes = list(ast.walk(ast.parse(build.script_of(name).read_text(encoding="utf-8"))))
    used = [ast.unparse(n) for n in nodes if isinstance(n, ast.Attribute | ast.alias)]
    used += [n.module for n in nodes if isinstance(n, ast.ImportFrom)]
    assert not [text for text in used if re.search(r"(^|\.)_", text)]
    assert set(re.findall(r"\bisoplot\.(\w+)", " ".join(used))) <= set(isoplot.__all__)


@pytest.mark.parametrize(
    ("name", "body", "reason"),
    [
        ("slider", "1 / 0\n", "ZeroDivisionError"),
        ("slider", WARNS + DRAWS, "IsoplotWarning: misleading"),
        ("slider", "raise SystemExit(0)\n", "SystemExit"),
        ("slider", "", "must make one figure"),
        ("terminal_donut", WARNS, "IsoplotWarning: misleading"),
        ("terminal_donut", "", "printed no picture"),
        ("unlisted", DRAWS, "add unlisted to SECTIONS"),
    ],
)
def test_a_bad_script_fails_the_command_and_changes_nothing(gallery, name, body, reason, capsys):
    (gallery / "fan.py").write_text(HEADER + "plt.plot([0, 1])\n")
    (gallery / f"{name}.py").write_text(HEADER + body)
    before = published(gallery)
    with pytest.raises(SystemExit, match=f"error: .*{name}") as stop:
        run(gallery, "fan", *[name] * (name in build.NAMES))
    assert reason in capsys.readouterr().err + stop.value.code
    assert published(gallery) == before


def test_rendering_one_script_keeps_the_rest_of_the_page(gallery, capsys):
    before = published(gallery)
    run(gallery, "elliptic_curves")
    assert "1/1" in capsys.readouterr().err
    changed = [path.name for path, data in published(gallery).items() if data != before[path]]
    assert changed == ["elliptic_curves.png"]


def test_a_page_of_the_manual_gets_a_picture_of_each_example_that_links_to_one(gallery):
    examples = {
        "red": "import isoplot\ndisc = 'x^2 + y^2 < 1'\nisoplot.fill(disc, color='r', alpha=1)",
        "blue": "isoplot.fill(disc, color='b', alpha=1)",
    }
    parts = [f"```python\n{x}\n```\n\n![](../gallery/manual/{k}.png)" for k, x in examples.items()]
    (gallery.parent / "docs").mkdir()
    (gallery.parent / "docs" / "page.md").write_text("\n\n```python\n1 / 0\n```\n\n".join(parts))
    run(gallery, "page.md")
    for name, color in [("red", (255, 0, 0)), ("blue", (0, 0, 255))]:
        with Image.open(gallery / "manual" / f"{name}.png") as image:
            centre = image.convert("RGB").getpixel((image.width // 2, image.height // 2))
        assert np.allclose(centre, color, atol=build.PALETTE_ERROR)


def test_the_committed_page_is_current_and_small():
    build.check_sections()
    pictures = list(build.GALLERY.glob("images/*"))
    assert sorted(path.stem for path in pictures) == sorted(build.NAMES)
    assert sum(path.stat().st_size for path in pictures) < 5e6
    page = build.page({path.stem: path.name for path in pictures}, build.GALLERY)
    assert (build.GALLERY / "README.md").read_text(encoding="utf-8") == page


@pytest.mark.parametrize("arguments", [["no_such_script"], ["--dpi", "0"]])
def test_bad_options_are_refused(arguments, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        build.main([*arguments, "--output", str(tmp_path)])
    assert arguments[0] in capsys.readouterr().err.splitlines()[-1]
    assert not list(tmp_path.iterdir())
