"""A long formula is batched and pruned, and must still give what its steps give one by one."""

import numpy as np
import pytest
from models import blobs, charges, drops, rubble, shards, waves, zones
from scipy import ndimage

import isoplot
from isoplot._field.budget import Budget
from isoplot._field.formula import read
from isoplot._field.function import Function
from isoplot._field.view import View
from isoplot._graph.rewrite.canonical import canonical
from isoplot._plane.curves.branches import CurveFinder
from isoplot._plane.scene import SceneOptions, find_scene
from isoplot._search.cells import cells_at
from isoplot._solve.attempt import Attempt
from isoplot._solve.report import gravest

UNIT = (-1, 1)
VIEW = View.of_picture(UNIT, UNIT, (512, 512))
MODELS = [rubble, shards, blobs, drops, charges, waves, zones]


def function(f, **options):
    node = canonical(read(f).real_value("a test"))
    return Function(node, VIEW, Budget(effort=100), **options)


def points(count):
    return np.random.default_rng(0).uniform(0, 512, (2, count))


@pytest.mark.parametrize("model", MODELS)
def test_values_and_gradients_are_those_of_numpy(model):
    f, at = model(60), points(50_000)
    value, gradient = function(f).value_and_gradient(at)
    assert value == pytest.approx(f(*VIEW.to_data(at)), rel=1e-9, abs=1e-5)
    moved = (f(*VIEW.to_data(at + [[h], [0]])) for h in (1e-5, -1e-5))
    assert np.isclose(gradient[0], np.subtract(*moved) / 2e-5, 1e-3, 1e-6).mean() > 0.999


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("size", [1.0, 16.0])
def test_bounds_keep_the_sign_of_every_sample(model, size):
    f, cells = model(60), cells_at(points(20_000), 2, size)
    lo, hi, *_ = function(f, exact=False).bounds(cells)
    samples = f(*VIEW.to_data(cells.lattice(3)))
    assert not ((lo > 0) & (samples < -1e-5)).any() and not ((hi < 0) & (samples > 1e-5)).any()
    assert size > 1 or ((lo > 0) | (hi < 0)).mean() > 0.5


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("size, parts", [(1.0, 2), (4.0, 4), (4.0, 16), (16.0, 4)])
def test_the_parts_of_a_cell_each_get_their_own_values_and_bounds(model, size, parts):
    f, cells = model(60), cells_at(points(8000 // parts**2), 2, size)
    ours, samples = function(f, exact=False), f(*VIEW.to_data(cells.lattice(parts)))
    assert (ours.on_lattice(cells, parts) * samples > 0)[np.abs(samples) > 1e-5].all()
    (lo, hi, *_), first = ours.bounds(cells, parts), samples[:-1, :-1]
    assert not ((lo > 0) & (first < -1e-5)).any() and not ((hi < 0) & (first > 1e-5)).any()


@pytest.mark.parametrize("model", MODELS)
def test_a_region_agrees_with_a_sample_at_each_pixel(model):
    f, centres = model(80), (np.arange(300) + 0.5) / 150 - 1
    inside = f(*np.meshgrid(centres, -centres)) < 0
    ink = isoplot.render(lambda x, y: f(x, y) < 0, UNIT, UNIT, size=(300, 300))
    edge = ndimage.morphological_gradient(inside.view(np.uint8), 3) > 0
    assert ((ink > 0.5) != inside)[~edge].sum() <= 2 and 0.05 < inside.mean() < 0.95


@pytest.mark.parametrize("model", [rubble, blobs])
def test_work_grows_more_slowly_than_a_formula_of_local_parts(model):
    def work(count):
        budget = find_scene(read(model(count)), VIEW, SceneOptions()).finder.attempt.budget
        return Budget().steps - budget.steps

    assert work(400) < 10 * work(40)


def test_a_formula_whose_bounds_cost_too_much_is_drawn_all_the_same():
    f = waves(400)
    scene = find_scene(read(f), VIEW, SceneOptions(effort=0.04))
    ends = np.concatenate(scene.segments, axis=1)
    value, gradient = function(f).value_and_gradient(ends)
    assert not scene.diagnostics.undecided and ends.shape[1] > 1000
    assert np.median(np.abs(value) / np.hypot(*gradient)) < 0.3


def test_a_chain_has_no_limit_of_depth():
    def f(x, y):
        for _ in range(2000):
            x = np.maximum(x, -2 - y * y) + 1e-4
        return x

    (line,) = isoplot.polylines(f, UNIT, UNIT, size=(64, 64))
    assert line[:, 0] == pytest.approx(-0.2)


def terraces(count):
    def f(x, y):
        value = x * x + y * y
        for k, edge in enumerate(np.linspace(-1, 1, count)):
            value = np.where(x > edge, x * x + y * y - 0.5 + 0.2 * (-1) ** k, value)
        return value

    return f


def poles(count):
    places = np.random.default_rng(1).uniform(-1, 1, (count, 2))
    return lambda x, y: sum(0.01 / (x - a + 0.3 * b * y) + np.floor(y - b) / 9 for a, b in places)


@pytest.mark.parametrize("model", [terraces, poles])
def test_the_sides_of_discontinuities_hold_every_sample_and_leave_out_the_gap(model):
    f, cells = model(60), cells_at(points(20_000), 2, 1.0)
    lo, hi, *_ = function(f).side_bounds(cells)
    samples = f(*VIEW.to_data(cells.lattice(3)))[:, :, None]
    assert ((lo - 1e-5 <= samples) & (samples <= hi + 1e-5)).any(axis=2).all()
    discontinuous = ~function(f).bounds(cells).continuous[0, 0]
    assert (
        discontinuous.sum() > 1000 and (hi.min(axis=0) < lo.max(axis=0))[discontinuous].mean() > 0.4
    )


def test_a_long_chain_of_pieces_is_drawn_exactly_in_work_that_grows_as_its_jumps_do():
    few, many = (find_scene(read(terraces(count)), VIEW, SceneOptions()) for count in (40, 400))
    radii = np.hypot(*VIEW.to_data(np.concatenate(many.segments, axis=1)))
    assert np.abs(radii[:, None] - np.sqrt([0.3, 0.7])).min(axis=1).max() < 0.3 / 256
    first, second = (Budget().steps - scene.finder.attempt.budget.steps for scene in (few, many))
    assert not gravest(many.diagnostics) and second < 15 * first


@pytest.mark.parametrize("effort", [0.12, 0.13, 0.14, 0.15, 0.16])
def test_a_smooth_formula_is_drawn_in_full_wherever_its_budget_ends(effort):
    assert not gravest(find_scene(read(waves(200)), VIEW, SceneOptions(effort=effort)).diagnostics)


def test_samples_do_not_vouch_for_a_formula_with_poles():
    scene = find_scene(read(charges(200)), VIEW, SceneOptions(effort=0.08))
    assert scene.diagnostics.misses_poles


def test_a_graph_whose_bounds_prove_nothing_is_drawn_from_samples():
    def square_wave(x):
        return sum(np.sin(4 * k * x) / k for k in range(1, 2000, 2))

    ink = isoplot.render(square_wave, UNIT, UNIT, size=(800, 800), width=3)
    rows = np.arange(800) + 0.5
    for columns, sign in ((np.r_[:60, 430:690], 1), (np.r_[110:370, 740:800], -1)):
        gap = np.abs(rows - (400 - sign * 100 * np.pi))
        assert ink[gap < 0.5][:, columns].min() > 0.9 and not ink[gap > 15][:, columns].any()


def chebyshev(x, degree=24):
    before, now = 1, x
    for _ in range(degree):
        before, now = now, 2 * x * now - before
    return now


def test_a_recurrence_whose_bounds_explode_is_drawn_with_no_warning():
    lines = isoplot.polylines(lambda x, y: chebyshev(x) + chebyshev(y) - 0.3, UNIT, UNIT)
    x, y = np.concatenate(lines).clip(-0.99, 0.99).T
    residual = np.cos(25 * np.arccos(x)) + np.cos(25 * np.arccos(y)) - 0.3
    assert len(lines) == 13 * 13 and np.abs(residual[np.maximum(abs(x), abs(y)) < 0.9]).max() < 0.01


def test_a_power_series_whose_terms_cancel_is_drawn_with_no_warning():
    def sine(x):
        term = total = 30 * x
        for k in range(1, 60):
            term = -term * (30 * x) ** 2 / (2 * k * (2 * k + 1))
            total = total + term
        return 0.8 * total

    ink, exact = (isoplot.render(f, UNIT, UNIT) for f in (sine, "y = 0.8 sin(30 x)"))
    assert np.abs(ink - exact).max() < 0.15


def test_weierstrass_function_covers_the_range_of_each_column():
    def f(x):
        return sum(0.5**k * np.cos(3**k * np.pi * x) for k in range(16)) / 2.2

    ink = isoplot.render(f, UNIT, UNIT, size=(200, 400), width=2)
    rows = 200 - 200 * f(np.linspace(-1, 1, 200 * 2000, endpoint=False)).reshape(200, -1)
    top, bottom = rows.min(axis=1), rows.max(axis=1)
    centres = np.arange(400)[:, None] + 0.5
    assert ink[(centres > top) & (centres < bottom)].min() > 0.6
    top, bottom = ndimage.minimum_filter1d(top, 5), ndimage.maximum_filter1d(bottom, 5)
    assert not ink[(centres < top - 2) | (centres > bottom + 2)].any()


def test_a_spike_far_thinner_than_a_pixel_stands_out_of_loose_bounds():
    def f(x):
        ripples = sum(np.sin(5 * k * x) / k**2 for k in range(1, 200))
        return ripples / 9 + 0.8 * np.exp(-(((x - 0.3001) / 1e-6) ** 2))

    assert isoplot.render(f, UNIT, UNIT, size=(400, 400))[50:150, 260].min() > 0.5


def test_pruning_goes_on_below_cells_in_which_it_gained_little():
    """Every edge of a ring may be the nearest to a large cell inside it."""
    turns = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    ring = isoplot.sdf.polygon(0.7 * np.c_[np.cos(turns), np.sin(turns)]).offset(0.03)
    view = View.of_picture(UNIT, UNIT, (1920, 1080))
    scene = find_scene(read(ring), view, SceneOptions(effort=0.5))
    radii = np.hypot(*view.to_data(scene.segments[0]))
    assert not gravest(scene.diagnostics) and np.abs(radii - 0.73).max() < 1e-4


@pytest.mark.parametrize("effort", np.geomspace(0.002, 0.01, 8))
def test_dots_are_all_drawn_or_the_budget_is_named(effort):
    places = np.random.default_rng(2).uniform(-0.9, 0.9, (20, 2))

    def f(x, y):
        return np.prod([np.hypot(x - a, y - b) for a, b in places], axis=0) - 1e-40

    scene = find_scene(read(f), VIEW, SceneOptions(effort=effort))
    found = np.transpose(VIEW.to_data(scene.segments[0]))
    gaps = np.linalg.norm(found[:, None] - places, axis=-1).min(axis=0, initial=1)
    assert gaps.max() < 0.002 or scene.diagnostics.undecided


def test_the_last_samples_of_a_very_costly_formula_do_not_run_far_past_the_budget():
    turns = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    ring = isoplot.sdf.polygon(0.7 * np.c_[np.cos(turns), np.sin(turns)])
    finder = CurveFinder(VIEW, 0, Attempt(effort=0.01))
    finder.branches(read(ring).real_value("a test"))
    assert finder.attempt.diagnostics.undecided and finder.attempt.budget.steps > -2e9
