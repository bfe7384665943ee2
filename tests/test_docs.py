"""The examples in the README and the manual run, and the public names are documented."""

import inspect
import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import trimesh
from trimesh.viewer.notebook import scene_to_html

import isoplot
from gallery import build
from isoplot._cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda **_: plt.gcf().canvas.draw())
    # What a notebook would be given to show.
    monkeypatch.setattr(trimesh.Trimesh, "show", lambda mesh: scene_to_html(mesh.scene()))
    yield
    plt.close("all")


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, scratch):
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), names)
        for number in plt.get_fignums():
            plt.figure(number).canvas.draw()  # since artists find their curves only then
        plt.close("all")


def test_each_picture_of_the_manual_comes_from_an_example():
    drawn = [picture for examples in build.EXAMPLES.values() for _, picture in examples if picture]
    pictures = list(ROOT.glob("gallery/manual/*"))
    assert sorted(path.stem for path in pictures) == sorted(drawn)
    assert max(path.stat().st_size for path in pictures) < 60_000


def test_the_calls_in_the_tables_for_newcomers_run(scratch):
    page, names = ROOT / "docs" / "migrating.md", {}
    exec(*blocks(page, "python"), names)
    calls = re.findall(r"\| `(isoplot\..+)` \|$", page.read_text("utf-8"), re.M)
    assert len(calls) > 15
    for call in calls:
        exec(call, names)
        plt.close("all")


def test_the_api_page_has_every_public_name():
    words = set(re.findall(r"`(\w+)", (ROOT / "docs" / "api.md").read_text("utf-8")))
    assert set(isoplot.__all__) <= words


COMMANDS = [
    shlex.split(line, comments=True)[1:]
    for page in PAGES
    for block in blocks(page, "sh")
    for line in block.replace("\\\n", " ").splitlines()
    if line.startswith("isoplot ")
]


@pytest.mark.parametrize("arguments", COMMANDS, ids=" ".join)
def test_commands_succeed(arguments, scratch):
    assert not main(arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.+)", path.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", title.replace(" ", "-")) for title in titles]


def public_members():
    for module in (isoplot, isoplot.sdf, isoplot.terminal):
        for name in module.__all__:
            member = getattr(module, name)
            yield f"{module.__name__}.{name}", member
            for attribute, value in vars(member).items() if inspect.isclass(member) else ():
                if not attribute.startswith("_") and (
                    callable(value) or isinstance(value, property)
                ):
                    yield f"{name}.{attribute}", value


def test_every_public_name_has_a_docstring_that_names_its_arguments():
    missing = []
    for name, member in public_members():
        words = set(re.findall(r"\w+", member.__doc__ or ""))
        arguments = inspect.signature(member).parameters if inspect.isfunction(member) else ()
        missing += [(name, a) for a in arguments if a != "self" and a not in words]
        missing += [] if words else [(name, "docstring")]
    assert missing == []
