"""How many of the catalogue's curves each way of drawing gets right on every pixel."""

import warnings
from collections import Counter, defaultdict

import numpy as np

import isoplot
from tests import exact
from tests.catalogue import CATALOGUE, Entry

from .peer import contour_lines
from .timing import print_header, print_row

WIDTH = 4
ALLOWED = 4  # wrong pixels in a picture that still counts as right


def report() -> None:
    right: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in CATALOGUE:
        distance = exact.distances(exact.points_on(entry), WIDTH)
        pictures = _pictures(entry)
        for kind in (entry.kind, "all"):
            right[kind]["curves"] += 1
            for name, picture in pictures.items():
                right[kind][name] += exact.count_wrong(picture, distance, WIDTH) <= ALLOWED
    print_header("Kind", "Curves", *pictures)
    for kind in sorted(right, key="all".__eq__):
        print_row(kind, *right[kind].values())


def _pictures(entry: Entry) -> dict[str, np.ndarray]:
    count = exact.coordinates_of(entry.f)
    implicit = entry.f if count == 2 else lambda x, y: y - entry.f(x)
    lines = contour_lines(implicit, entry.xlim, entry.ylim, exact.SIZE, margin=WIDTH)

    def render(f: object, refine: bool = True) -> np.ndarray:
        with warnings.catch_warnings(action="ignore", category=isoplot.IsoplotWarning):
            window = entry.xlim, entry.ylim
            return isoplot.render(f, *window, size=exact.SIZE, width=WIDTH, refine=refine)

    return {
        "isoplot": render(entry.f),
        "As a black box": render(exact.as_black_box(entry.f, count)),
        "`refine=False`": render(entry.f, refine=False),
        "`contour`": exact.ideal_stroke(exact.distances(exact.points_along(lines), WIDTH), WIDTH),
    }
