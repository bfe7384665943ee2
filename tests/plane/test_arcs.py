"""What second derivatives prove about a cell, and the curves that are drawn by that."""

import numpy as np
import pytest
from exact import count_wrong, distances, in_pixels
from scipy import ndimage

import isoplot
from isoplot._field.formula import read
from isoplot._field.function import Function
from isoplot._field.view import View
from isoplot._graph.intervals.core import Interval
from isoplot._plane.curves.arcs import bent, judged_by_bends
from isoplot._plane.curves.squares import in_turn
from isoplot._search.cells import Cells

U, V = np.linspace(0, 1, 61)[:, None, None], np.linspace(0, 1, 61)[:, None]


def judged(values, bends, doubt=0.0):
    corners = in_turn(values[::60, ::60])
    with np.errstate(all="ignore"):
        return judged_by_bends(corners, Interval(bends - doubt, bends + doubt), 1e-9)


def test_a_clear_cell_has_one_sign_and_a_settled_one_has_one_arc():
    rng = np.random.default_rng(0)
    a, b, c = bends = rng.normal(size=(3, 3000))
    u, v = U - rng.uniform(-1, 2, 3000), V - rng.uniform(-1, 2, 3000)
    doubt, (p, q) = rng.uniform(0, 0.4, 3000), rng.uniform(1, 9, (2, 3000))
    ripple = doubt * np.sin(p * u + q * v) / np.maximum(p, q) ** 2
    values = a * u * u / 2 + b * u * v + c * v * v / 2 + ripple + rng.normal(0, 0.05, 3000)
    is_clear, turn = judged(values, bends, doubt)
    parts = np.array(
        [ndimage.label(x > 0)[1] + ndimage.label(x <= 0)[1] for x in np.moveaxis(values, -1, 0)]
    )
    assert (parts[is_clear] == 1).all() and is_clear.sum() > (parts == 1).sum() / 2
    assert (parts[turn < np.inf] == 2).all() and (turn < np.inf).sum() > (parts == 2).sum() / 2


@pytest.mark.parametrize("bends", [(2, 0, 2), (2, -2, 2), (2, 0, 0), (-8, 4, -2)])
def test_a_cell_in_which_f_just_touches_zero_is_not_clear(bends):
    u, v = np.random.default_rng(1).uniform(0.05, 0.95, (2, 500))
    u[0] = v[0] = 0.5
    a, b, c = bends = np.outer(bends, np.ones(500))
    values = a * (U - u) ** 2 / 2 + b * (U - u) * (V - v) + c * (V - v) ** 2 / 2
    assert not judged(values, bends)[0].any()


def test_a_far_larger_bound_does_not_hide_the_other():
    corners, lo, hi = np.full((4, 1), 0.1), np.full((3, 1), -1e30), np.full((3, 1), 8.0)
    with np.errstate(all="ignore"):
        assert not judged_by_bends(corners, Interval(lo, hi), 0.0)[0].any()


def test_bends_are_bounded_in_units_of_the_cell():
    view = View.of_picture((0, 4), (0, 1), (100, 100))
    f = Function(read(lambda x, y: np.sin(x * y) + x**3).root, view)
    cells = Cells(np.random.default_rng(2).uniform(0, 100, (2, 2000)), 2.0)
    x, y = view.to_data(cells.at([[0.2], [0.9]]))
    wave, u, v = np.sin(x * y), 0.08, -0.02
    exact = [(6 * x - y * y * wave) * u * u, (np.cos(x * y) - x * y * wave) * u * v]
    exact.append(-x * x * wave * v * v)
    lo, hi, *_ = f.bend_bounds(cells)
    assert ((lo <= exact) & (exact <= hi)).all()
    assert (np.median(hi - lo, axis=1) < 0.3 * np.median(np.abs(exact), axis=1)).all()


@pytest.mark.parametrize("scale", [1, 2])
def test_every_pixel_of_ellipses_that_cross_at_narrow_angles(scale, monkeypatch):
    """sin a = cos b where a ± b = π/2 + 2πk, and the constant moves that by under 0.01 px."""
    asked, bend_bounds = [], Function.bend_bounds
    monkeypatch.setattr(Function, "bend_bounds", lambda *a: asked.append(1) or bend_bounds(*a))
    window, size, t = ((-2.4, 2.4), (-1.8, 1.8)), (800, 600), np.linspace(0, 2 * np.pi, 20_000)
    rays = [
        np.c_[np.cos(t), np.sin(t)] / np.sqrt(1 + s * np.sin(2 * t) / 2)[:, None] for s in (1, -1)
    ]
    radii = np.sqrt((np.pi / 2 + 2 * np.pi * np.arange(21)) / 9)
    points = in_pixels(np.vstack([r * ray for r in radii for ray in rays]), *window, size)
    coverage = isoplot.render(
        lambda x, y: scale * (np.sin(9 * (x * x + y * y)) - 1.0000001 * np.cos(9 * x * y)),
        *window,
        size=size,
    )
    assert asked and count_wrong(coverage, distances(points, 3, size), 2) == 0


@pytest.mark.parametrize(
    "height",
    [
        lambda x: 0.6 * np.exp(-((x - 3.7) ** 2)),
        lambda x: -0.6 * np.exp(-((x - 13) ** 2)),
        lambda x: 0.3 * (1 - np.cos(np.pi * x / 2)),
        lambda x: 0.1 * (1 - np.cos(np.pi * x)),
    ],
)
def test_a_wobble_is_followed_though_the_chord_is_right_at_its_middle(height):
    view = View.of_picture((0, 16), (16, 0), (16, 16))
    f = Function(read(lambda x, y: y - 8 - height(x)).root, view)
    chords = bent(f, np.array([[[0.0], [8]], [[16], [8]]]), np.array([1.5]), 0.25)
    x, y = np.linspace(*chords, 20).swapaxes(0, 1)
    assert np.abs(y - 8 - height(x)).max() < 0.05


def test_a_straight_chord_stays_whole_however_loose_its_turn():
    f = Function(read(lambda x, y: x - y).root, View.of_picture((0, 16), (16, 0), (16, 16)))
    assert bent(f, np.array([[[0.0], [0]], [[16], [16]]]), np.array([3.0]), 0.25).shape[-1] == 1
