"""How far a black box's curve is from the true one, for the values that it is asked for."""

import math
import warnings
from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

import isoplot
from tests import exact
from tests.catalogue import CATALOGUE, Entry, over

from .peer import contour_lines
from .timing import print_header, print_row

SIZE = (800, 600)
BUDGETS = (1000, 3000, 10_000, 30_000)
WINDOW = (-2.03, 1.99), (-1.49, 1.525)
CENTRES = np.exp(2j * np.pi * np.arange(12) / 12) * np.resize([0.7, 1.2], 12)
WIDTH, ALLOWED = 4, 4  # px of stroke, and wrong pixels in a picture that still counts as right


def _polar(radius: Callable, centre: complex = 0) -> Callable:
    return over(
        0,
        2 * np.pi,
        lambda t: (centre.real + radius(t) * np.cos(t), centre.imag + radius(t) * np.sin(t)),
    )


def _entry(name: str, f: Callable, *arcs: Callable) -> Entry:
    return Entry("costly", name, f, list(arcs), *WINDOW)


def _flower(angle: np.ndarray) -> np.ndarray:
    return 1 + 0.3 * np.cos(5 * angle)


CIRCLE = _polar(np.ones_like)
CURVES = [
    _entry("Smooth", lambda x, y: np.hypot(x, y) - _flower(np.arctan2(y, x)), _polar(_flower)),
    _entry(
        "Twelve islands",
        lambda x, y: np.min([abs(x + 1j * y - c) for c in CENTRES], axis=0) - 0.15,
        *(_polar(lambda t: 0.15, c) for c in CENTRES),
    ),
    _entry("Beside a pole", lambda x, y: 1 / (x * x + y * y - 1.5) + 2, CIRCLE),
    _entry("Touching 0", lambda x, y: (x * x + y * y - 1) ** 2, CIRCLE),
    _entry("True or false", lambda x, y: np.hypot(x, y) < 1, CIRCLE),
]


def report() -> None:
    warnings.simplefilter("ignore", isoplot.IsoplotWarning)
    print_header("Budget", *(f"{budget:,}" for budget in BUDGETS))
    for entry in CURVES:
        truth = exact.points_on(entry, SIZE)
        print_row(entry.name, *(_errors(entry, budget, truth) for budget in BUDGETS))
    print()
    _report_catalogue()


def _errors(entry: Entry, budget: int, truth: np.ndarray) -> str:
    lines, asked = _sampled(entry, budget, SIZE)
    ours, grid = (_distance(each, truth) for each in (lines, _gridded(entry, budget, SIZE)))
    return f"**{ours}** ({asked:,}) / {grid}"


def _report_catalogue() -> None:
    right = np.zeros((2, len(BUDGETS)), int)
    for entry in CATALOGUE:
        distance = exact.distances(exact.points_on(entry), WIDTH)
        for column, budget in enumerate(BUDGETS):
            found = _sampled(entry, budget, exact.SIZE)[0], _gridded(entry, budget, exact.SIZE)
            right[:, column] += [_is_right(lines, distance) for lines in found]
    print_header(f"Right, of {len(CATALOGUE)}", *(f"{budget:,}" for budget in BUDGETS))
    print_row("isoplot", *right[0])
    print_row("Grid", *right[1])


def _is_right(lines: list[np.ndarray], distance: np.ndarray) -> bool:
    """The rim is left out, since the true stroke reaches in from outside the window."""
    ink = exact.ideal_stroke(exact.distances(exact.points_along(lines), WIDTH), WIDTH)
    inner = np.s_[WIDTH:-WIDTH, WIDTH:-WIDTH]
    return exact.count_wrong(ink[inner], distance[inner], WIDTH) <= ALLOWED


def _sampled(entry: Entry, budget: int, size: tuple[int, int]) -> tuple[list[np.ndarray], int]:
    """isoplot's lines in pixels, and the values that they took."""
    counts = []

    def counted(*point: np.ndarray) -> np.ndarray:
        counts.append(point[0].size)
        return entry.f(*point)

    box = exact.as_black_box(counted, exact.coordinates_of(entry.f))
    lines = isoplot.polylines(
        isoplot.Sampled(box, budget=budget), entry.xlim, entry.ylim, size=size
    )
    return [exact.in_pixels(line, entry.xlim, entry.ylim, size) for line in lines], sum(counts)


def _gridded(entry: Entry, budget: int, size: tuple[int, int]) -> list[np.ndarray]:
    """What `contour` finds on a square grid of that many values; for a graph, what `plot` joins."""
    if exact.coordinates_of(entry.f) == 1:
        x = np.linspace(*entry.xlim, budget)
        with np.errstate(all="ignore"):
            points = exact.in_pixels(np.c_[x, entry.f(x)], entry.xlim, entry.ylim, size)
        runs = np.ma.clump_unmasked(np.ma.masked_invalid(points[:, 1]))
        return [points[run].clip(-size[1], 2 * size[0]) for run in runs]

    def value(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        values = entry.f(x, y)
        return 0.5 - values if values.dtype == bool else values

    side = math.isqrt(budget)
    # The grid's outer samples lie on the window's edges.
    limits = (
        np.add(ends, np.diff(ends) * [-0.5, 0.5] / (side - 1)) for ends in (entry.xlim, entry.ylim)
    )
    lines = contour_lines(value, *limits, (side, side))
    return [(line - 0.5) / (side - 1) * size for line in lines]


def _distance(lines: list[np.ndarray], truth: np.ndarray) -> str:
    """The farthest that a point of either curve is from the other."""
    if not len(found := exact.points_along(lines)):
        return "none"
    worst = max(KDTree(a).query(b)[0].max() for a, b in ((found, truth), (truth, found)))
    return f"{worst:.2f}" if worst < 10 else f"{worst:.0f}"
