"""Render the gallery's scripts and the manual's examples, and write the gallery's page."""

import argparse
import ast
import io
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure
from PIL import Image, ImageSequence
from tqdm import tqdm

from isoplot import IsoplotWarning

GALLERY = Path(__file__).resolve().parent

SECTIONS = {
    "At a glance": ["showcase", "explorer"],
    "Why it works": ["fan", "thickness", "gradient_error"],
    "Beside `contour`": ["beside_contour", "filled_contours"],
    "Real work": [
        "classical_curves",
        "polar_and_parametric",
        "textbook",
        "elliptic_curves",
        "three_body",
        "runge_kutta",
        "costly_chart",
        "nullclines",
        "bifurcation",
        "constrained_optimum",
        "moody_chart",
        "slider",
        "animation",
    ],
    "A calculus class": ["tangent_and_taylor", "area_and_bars", "key_points"],
    "Data and models": ["height_map", "volume", "decision_boundary"],
    "JAX": ["gradient_descent", "neural_field"],
    "Fractals": ["julia_set", "mandelbulb"],
    "3D": ["donut", "bitten_sphere", "normals", "algebraic_surface", "gyroid", "sports_car"],
    "3D at work": ["orbital", "fitted_surface", "nested_surfaces", "nanotube", "printable_part"],
    "Terminal": ["terminal_donut", "terminal_heightmap"],
}
NAMES = [name for names in SECTIONS.values() for name in names]

# A block of Python in the manual, and the name of any picture of it that directly follows.
EXAMPLE = re.compile(
    r"^```python\n(.*?)^```\n(?:\n!\[[^]]*\]\(\.\./gallery/manual/(\w+)\.png\))?", re.M | re.S
)
EXAMPLES = {
    path.name: EXAMPLE.findall(path.read_text("utf-8"))
    for path in sorted(GALLERY.parent.glob("docs/*.md"))
}
PAGES = [name for name, examples in EXAMPLES.items() if any(picture for _, picture in examples)]

INTRODUCTION = """# Gallery

Each picture links to the script that draws it, and each script runs alone:
`python gallery/fan.py`. `make gallery` rebuilds this page from the scripts and their docstrings,
and the manual's pictures from its examples. `python gallery/build.py --help` lists the options.
"""

EXAMPLE_SCALE = 0.7  # of the dpi, since these pictures stand among text
EXAMPLE_STYLE = {"figure.figsize": (5, 3.2), "figure.constrained_layout.use": True}
ANIMATION_SCALE = 0.5  # of the dpi, since every frame adds to the file
ANIMATION_COLORS = 32
PALETTE_ERROR = 6  # of 255
TERMINAL = {"FORCE_COLOR": "1", "COLUMNS": "120", "LINES": "42", "PYTHONIOENCODING": "utf-8"}
TERMINAL["PYTHON_COLORS"] = "0"  # so that a traceback stays plain
TERMINAL_WIDTH = 5  # inches
HALF_BLOCKS = re.compile(r"\x1b\[38;2;(\d+);(\d+);(\d+);48;2;(\d+);(\d+);(\d+)m(▀+)")


class GalleryError(Exception):
    """A reason why the gallery can't be built."""


def main(arguments: Sequence[str] | None = None) -> None:
    options = parse(arguments)
    plt.switch_backend("agg")
    try:
        check_sections()
        build(options.names or NAMES + PAGES, options.dpi, options.output)
    except GalleryError as error:
        if error.__cause__:
            traceback.print_exception(error.__cause__)
        sys.exit(f"error: {error}")


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help="scripts or pages, such as fan or tutorial.md (default: all)"
    )
    parser.add_argument("--dpi", type=int, default=130, help="dots per inch (default: %(default)s)")
    parser.add_argument(
        "-o", "--output", type=Path, default=GALLERY, help="folder for the page and the pictures"
    )
    options = parser.parse_args(arguments)
    known = NAMES + PAGES
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"nothing is named {', '.join(unknown)}; choose from {', '.join(known)}")
    if options.dpi <= 0:
        parser.error(f"--dpi must be positive, but got {options.dpi}")
    return options


def check_sections() -> None:
    scripts = {path.stem for path in GALLERY.glob("*.py")} - {Path(__file__).stem}
    if unlisted := sorted(scripts - set(NAMES)):
        raise GalleryError(f"add {', '.join(unlisted)} to SECTIONS in build.py")
    if missing := sorted(set(NAMES) - scripts):
        raise GalleryError(f"SECTIONS in build.py lists {', '.join(missing)}, with no script")


def build(names: Sequence[str], dpi: int, output: Path) -> None:
    """Render `names`, and change nothing in `output` unless all of them succeed."""
    with tempfile.TemporaryDirectory() as folder, tqdm(names, unit="script") as progress:
        staging = Path(folder)
        pictures = {path.stem: path.name for path in output.glob("images/*")}
        for name in progress:
            progress.set_postfix_str(name)
            destination = staging / ("manual" if name in PAGES else "images")
            destination.mkdir(exist_ok=True)
            try:
                if name in PAGES:
                    illustrate(name, round(dpi * EXAMPLE_SCALE), destination)
                else:
                    pictures[name] = render(script_of(name), dpi, destination).name
            except (Exception, SystemExit) as error:
                raise GalleryError(f"{name} failed") from error
        text = page(pictures, output)
        for picture in staging.glob("*/*"):
            (output / picture.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(picture, output / picture.relative_to(staging))
    (output / "README.md").write_text(text, encoding="utf-8")


def script_of(name: str) -> Path:
    return GALLERY / f"{name}.py"


def render(script: Path, dpi: int, folder: Path) -> Path:
    """Run `script`, and return the picture of it that is saved in `folder`."""
    if script.stem.startswith("terminal_"):
        return save_terminal(run_in_terminal(script), dpi, folder / f"{script.stem}.png")
    with drawing(dpi):
        variables = runpy.run_path(str(script), run_name="__main__")
        return save_figure(list(variables.values()), dpi, folder / script.stem)


def illustrate(name: str, dpi: int, folder: Path) -> None:
    """Run the examples of a page that have a picture, in order, and save their figures."""
    variables: dict[str, object] = {}
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), plt.rc_context(EXAMPLE_STYLE):
        for code, picture in EXAMPLES[name]:
            if picture:
                with drawing(dpi):
                    exec(compile(code, name, "exec"), variables)
                    save_figure([], dpi, folder / picture)


@contextmanager
def drawing(dpi: int) -> Iterator[None]:
    """A scope in which a misleading picture is an error, and after which no figure is open."""
    with warnings.catch_warnings(), plt.rc_context({"figure.dpi": dpi}):
        warnings.simplefilter("error", IsoplotWarning)
        warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
        try:
            yield
        finally:
            plt.close("all")


def save_figure(objects: list[object], dpi: int, stem: Path) -> Path:
    """Save the one open figure: as a GIF if `objects` holds its animation, or else as a PNG."""
    if (count := len(plt.get_fignums())) != 1:
        raise GalleryError(f"a script must make one figure, but this one made {count}")
    for animation in objects:
        if isinstance(animation, FuncAnimation):
            return save_animation(animation, dpi, stem.with_suffix(".gif"))
    compact(image_of(plt.gcf(), dpi)).save(stem.with_suffix(".png"), optimize=True)
    return stem.with_suffix(".png")


def save_animation(animation: FuncAnimation, dpi: int, path: Path) -> Path:
    animation.save(path, writer="pillow", dpi=dpi * ANIMATION_SCALE)
    with Image.open(path) as gif:
        first, *rest = (
            frame.convert("RGB").quantize(ANIMATION_COLORS, Image.Quantize.MAXCOVERAGE)
            for frame in ImageSequence.Iterator(gif)
        )
    first.save(path, save_all=True, append_images=rest)
    return path


def image_of(figure: Figure, dpi: int) -> Image.Image:
    """The figure with no alpha channel and no metadata, which keeps its file small and stable."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    return Image.open(buffer).convert("RGB")


def compact(image: Image.Image) -> Image.Image:
    """With a palette, at a third of the size, unless that would show or would tint the paper."""
    indexed = image.quantize(256, Image.Quantize.MAXCOVERAGE)
    error = np.abs(np.asarray(indexed.convert("RGB"), int) - np.asarray(image))
    return indexed if error.max() <= PALETTE_ERROR and not error[0, 0].any() else image


def run_in_terminal(script: Path) -> str:
    """What `script` prints in colour. Since its output is piped, an animation gives one frame."""
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    # -W can't name a class from site-packages, so the filter is set from inside.
    launcher = (
        "import runpy, sys, warnings, isoplot;"
        "warnings.simplefilter('error', isoplot.IsoplotWarning);"
        "runpy.run_path(sys.argv[1], run_name='__main__')"
    )
    command = [sys.executable, "-c", launcher, str(script)]
    result = subprocess.run(
        command, env=environment | TERMINAL, capture_output=True, encoding="utf-8"
    )
    if result.returncode:
        raise GalleryError(result.stderr)
    return result.stdout


def save_terminal(text: str, dpi: int, path: Path) -> Path:
    """Save the half blocks in `text`, each of which is two square pixels, one above the other."""
    rows = [
        [colors for *colors, blocks in HALF_BLOCKS.findall(line) for _ in blocks]
        for line in text.splitlines()
        if "▀" in line
    ]
    if not rows:
        raise GalleryError("the script printed no picture")
    cells = np.array(rows).astype(np.uint8)
    pixels = np.stack([cells[..., :3], cells[..., 3:]], axis=1).reshape(-1, cells.shape[1], 3)
    zoom = max(round(TERMINAL_WIDTH * dpi / cells.shape[1]), 1)
    Image.fromarray(pixels.repeat(zoom, axis=0).repeat(zoom, axis=1)).save(path, optimize=True)
    return path


def page(pictures: dict[str, str], output: Path) -> str:
    """The page for the folder `output`, given the file name of each script's picture."""
    parts = [INTRODUCTION]
    for section, names in SECTIONS.items():
        if entries := [entry(name, pictures[name], output) for name in names if name in pictures]:
            parts += [f"## {section}\n", *entries]
    return "\n".join(parts)


def entry(name: str, picture: str, output: Path) -> str:
    script = script_of(name)
    docstring = ast.get_docstring(ast.parse(script.read_text(encoding="utf-8")))
    title, _, caption = (docstring or "").partition("\n\n")
    if not caption:
        raise GalleryError(f"{script.name} needs a docstring: a title, a blank line and a caption")
    source = Path(os.path.relpath(script, output.resolve())).as_posix()
    return (
        f"### {title}\n\n{caption} [`{script.name}`]({source})\n\n"
        f"[![{title}](images/{picture})]({source})\n"
    )


if __name__ == "__main__":
    main()
