"""Every pixel of the catalogue's curves, by each way of drawing them."""

from functools import cache

import numpy as np
import pytest
from catalogue import CATALOGUE
from exact import (
    SIZE,
    as_black_box,
    coordinates_of,
    count_wrong,
    distances,
    in_pixels,
    points_along,
    points_on,
)

import isoplot

ENTRIES = {entry.name: entry for entry in CATALOGUE}

# What samples can't show, as docs/accuracy.md explains.
HIDDEN_FROM_SAMPLES = {
    *("faint-pole", "hugged-asymptote", "pulse", "band", "burst"),
    *("saturated", "underflow", "softplus"),
}

pytestmark = pytest.mark.filterwarnings("ignore:the picture is empty:isoplot.IsoplotWarning")


@cache
def exact_distance(name):
    return distances(points_on(ENTRIES[name]), reach=10)


@pytest.mark.parametrize("name", ENTRIES)
def test_every_pixel_of_the_stroke(name):
    entry = ENTRIES[name]
    for width in (1.5, 4, 16):
        coverage = isoplot.render(entry.f, entry.xlim, entry.ylim, size=SIZE, width=width)
        assert count_wrong(coverage, exact_distance(name), width) == 0


@pytest.mark.parametrize("name", sorted(ENTRIES.keys() - HIDDEN_FROM_SAMPLES))
def test_every_pixel_of_a_black_box(name):
    entry = ENTRIES[name]
    box = as_black_box(entry.f, coordinates_of(entry.f))
    f = isoplot.Sampled(box, budget=2**23)  # the default goes by the clock
    coverage = isoplot.render(f, entry.xlim, entry.ylim, size=SIZE, width=4)
    assert count_wrong(coverage, exact_distance(name), 4) <= 4


@pytest.mark.parametrize("name", ENTRIES)
def test_polylines_lie_on_the_curve_and_cover_it(name):
    entry = ENTRIES[name]
    lines = isoplot.polylines(entry.f, entry.xlim, entry.ylim, size=SIZE)
    points = points_along(in_pixels(line, entry.xlim, entry.ylim) for line in lines)
    inner = np.s_[4:-4, 4:-4]
    found, exact = (np.minimum(d[inner], 3) for d in (distances(points, 3), exact_distance(name)))
    assert np.abs(found - exact).max() < (0.75 if entry.kind == "dense" else 0.4)


@pytest.mark.parametrize("name", ["circle", "cardioid", "secant", "pits", "outside"])
@pytest.mark.parametrize("reach", [8, 900])
def test_distance(name, reach):
    entry = ENTRIES[name]
    found = isoplot.distance(entry.f, entry.xlim, entry.ylim, size=SIZE, reach=reach)
    exact = exact_distance(name)
    assert found.dtype == np.float32
    assert found[exact < 7.5] == pytest.approx(exact[exact < 7.5], abs=0.2)
    assert np.isinf(found[exact > 8.5]).all() if reach == 8 else np.isfinite(found).all()


@pytest.mark.parametrize("left", [np.sin, np.cos])
@pytest.mark.parametrize("right", [np.sin, np.cos])
@pytest.mark.parametrize("join", [np.add, np.subtract])
def test_two_equal_waves_give_the_same_curve_factored_or_not(left, right, join):
    def f(x, y):
        return join(left(x * x + y), right(3 * x * y))

    factored, unfactored = (isoplot.render(g, (-2, 2), (-2, 2)) for g in (f, as_black_box(f, 2)))
    assert np.abs(factored - unfactored).max() < 0.25


@pytest.mark.parametrize("text", ["sin x = cos(x - pi/2)", "cos(xy) = cos(-xy)"])
def test_an_identity_between_waves_is_solid(text):
    assert isoplot.render(text, (-2, 2), (-2, 2), size=(120, 90)).min() == 1
