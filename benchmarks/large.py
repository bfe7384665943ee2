"""Long formulas: the first picture's time and memory, at one size and at ten times that."""

import numpy as np

import isoplot
from tests import models

from .memory import run_apart
from .timing import print_header, print_row, seconds

SIDE, UNIT = 1000, (-1, 1)
CASES = {
    "rubble": "A region: the union of {:,} bars with holes",
    "blobs": "A level of {:,} Gaussians",
    "drops": "{:,} discs, blended in a loop",
    "charges": "A line of equal potential among {:,} charges",
    "waves": "A nodal line of {:,} plane waves",
    "zones": "{:,} patches, laid one on another by `where`",
}
COUNTS = (200, 2000)
BLOCK = 16  # rows of the peer's grid at a time, which then stay in the processor's cache


def report() -> None:
    print_header(f"First picture, {SIDE} × {SIDE}", "Time", "Peak memory")
    for name, title in CASES.items():
        for count in COUNTS:
            cell, _, peak = run_apart(_race, name, count)
            print_row(title.format(count), cell, peak)


def _race(name: str, count: int) -> str:
    """The peer only evaluates f, once a pixel."""
    f, centres = getattr(models, name)(count), np.linspace(*UNIT, SIDE)
    drawn = (lambda x, y: f(x, y) < 0) if name == "rubble" else f
    rows = np.array_split(centres, SIDE // BLOCK)
    isoplot.render("y = sin x", UNIT, UNIT)
    ours = seconds(lambda _: isoplot.render(drawn, UNIT, UNIT, size=(SIDE, SIDE)), 0)
    peer = seconds(lambda _: [f(*np.meshgrid(centres, y)) for y in rows], 0)
    return f"{ours:.2f} s, {peer / ours:.1f}×"
