"""What a budget of values buys: curves, regions, zeros and surfaces of black boxes."""

import math
import warnings

import numpy as np
import pytest
from catalogue import Entry, over, y_of
from exact import SIZE, count_wrong, distances, points_on
from numpy import cos, exp, hypot, pi, sin, sqrt, tan
from scipy import special

import isoplot
from isoplot import IsoplotWarning, Sampled

WINDOW = (-2.03, 1.99), (-1.49, 1.525)
BOX = [(-1.1, 1.2)] * 3


class Counted:
    """A black box of any number of coordinates, which counts the values that it gives."""

    def __init__(self, f):
        self.asked = 0
        boxes = {1: lambda x: self(x), 2: lambda x, y: self(x, y), 3: lambda x, y, z: self(x, y, z)}
        self.f, self.box = f, boxes[f.__code__.co_argcount]

    def __call__(self, *point):
        point = [np.asarray(x, dtype=float) for x in point]
        self.asked += point[0].size
        return self.f(*point)


def circle(r, x=0.0, y=0.0):
    return over(0, 2 * pi, lambda t: (x + r * cos(t), y + r * sin(t)))


def dot(x, y):
    return lambda t: (x + 0 * t, y + 0 * t)


def distance_to(arcs, window=WINDOW):
    return distances(points_on(Entry("", "", abs, arcs, *window)), reach=5)


def wrong_pixels(f, arcs, window=WINDOW):
    return count_wrong(isoplot.render(f, *window, size=SIZE, width=4), distance_to(arcs, window), 4)


CURVES = {
    "cone": (lambda x, y: hypot(x, y) - 1, [circle(1)]),
    "steep": (lambda x, y: exp(-60 * (x * x + y * y)) - exp(-60), [circle(1)]),
    "sudden": (lambda x, y: np.tanh(3000 * (hypot(x, y) - 1)), [circle(1)]),
    "touching": (lambda x, y: (x * x + y * y - 1) ** 2, [circle(1)]),
    "crossing": (lambda x, y: (y - x / 3) * (hypot(x, y) - 1), [circle(1), *y_of(lambda x: x / 3)]),
    "islands": (
        lambda x, y: np.minimum(hypot(x - 1, y) - 0.03, hypot(x + 0.7, y - 0.4) - 0.5),
        [circle(0.03, 1), circle(0.5, -0.7, 0.4)],
    ),
    "pole": (lambda x, y: (hypot(x, y) - 0.5) / (x + y - 1.7), [circle(0.5)]),
    "ring of poles": (lambda x, y: 1 / (x * x + y * y - 1) + 2, [circle(sqrt(0.5))]),
    "jump": (lambda x, y: np.where(y > 1 + x / 5, -1, hypot(x, y) - 0.7), [circle(0.7)]),
    "domain": (lambda x, y: sqrt(1.5 - x * x - y * y) - sqrt(0.5), [circle(1)]),
    "graph": (lambda x: sin(5 * x), y_of(lambda x: sin(5 * x), -3, 3)),
    "graph with poles": (lambda x: tan(x), y_of(tan, -3, -1.6, -1.55, 1.55, 1.6, 3)[::2]),
    "graph with steps": (lambda x: np.floor(x) / 2, y_of(lambda x: np.floor(x) / 2, -3, 3)),
}


@pytest.mark.parametrize("name", CURVES)
def test_a_coarse_grids_values_give_every_pixel(name):
    f, arcs = CURVES[name]
    counted = Counted(f)
    assert wrong_pixels(Sampled(counted.box, budget=10_000), arcs) <= 4
    assert 0 < counted.asked <= 10_000


@pytest.mark.filterwarnings("ignore::isoplot.IsoplotWarning")
@pytest.mark.parametrize("budget", [500, 777, 3000])
@pytest.mark.parametrize(
    "f",
    [
        lambda x: tan(40 * x),
        lambda x, y: tan(9 * x * y),
        lambda x, y: abs(sin(5 * x) - y),
        lambda x, y: sin(7 * x + 5j * y) - 2,
        lambda x, y: sin(9 * x) > y,
        lambda x, y, z: sin(9 * x) + tan(7 * y) + z,
    ],
)
def test_a_budget_is_never_passed(f, budget):
    counted = Counted(f)
    if f.__code__.co_argcount == 3:
        isoplot.raymarch(Sampled(counted.box, budget=budget), *BOX, size=(16, 16)).shade()
    else:
        isoplot.render(Sampled(counted.box, budget=budget), *WINDOW, size=(48, 48))
    assert budget / 20 < counted.asked <= budget


def test_a_search_that_runs_out_of_direct_values_is_finished_from_samples():
    counted = Counted(lambda x, y: (sin(4 * x) - y) ** 2)
    ink = isoplot.render(Sampled(counted.box, budget=400_000), *WINDOW, size=(200, 150))
    exact = isoplot.render("y = sin 4x", *WINDOW, size=(200, 150))
    assert np.abs(ink - exact).max() < 0.3 and counted.asked <= 400_000


@pytest.mark.parametrize("budget", [20_000, 100_000, 1_000_000, math.inf])
def test_a_graph_is_right_on_any_budget(budget):
    assert wrong_pixels(Sampled(lambda x: math.exp(x), budget=budget), y_of(exp, -3, 3)) == 0


def test_a_cheap_graph_may_be_endlessly_dense():
    arcs = [over(0.4, 3000, lambda t, s=s: (s / t, s * sin(t))) for s in (-1, 1)]
    f = Sampled(lambda x: sin(1 / x), budget=math.inf)
    ink = isoplot.render(f, *WINDOW, size=SIZE, width=4)
    assert np.abs(ink - isoplot.render("sin(1/x)", *WINDOW, size=SIZE, width=4)).max() < 0.3
    assert all(ink[int((1.525 - arc(1)[1]) * 99.5), 201] == 1 for arc in arcs)


def test_a_cheap_black_box_gets_no_dots_on_its_poles():
    arcs = [circle(sqrt((pi / 4 + k * pi) / 3)) for k in range(8)]
    assert (
        wrong_pixels(Sampled(lambda x, y: tan(3 * (x * x + y * y)) - 1, budget=math.inf), arcs) == 0
    )


@pytest.mark.parametrize("budget", [1000, 2000])
@pytest.mark.parametrize(
    "f", [lambda x, y: 1 / sin(9 * x + 4 * y * y), lambda x, y: 1 / sin(6 * (x * x + y * y))]
)
def test_running_out_warns_and_draws_no_pole(f, budget):
    with pytest.warns(IsoplotWarning, match="budget of values"):
        assert not isoplot.render(Sampled(f, budget=budget), *WINDOW, size=(100, 75)).any()


@pytest.mark.parametrize("budget", [8000, 14_000])
def test_no_coarse_fit_is_trusted_against_its_neighbours(budget):
    centres = exp(2j * pi * np.arange(24) / 24) * np.resize([0.8, 1.2], 24)

    def f(x, y):
        return np.abs(np.subtract.outer(x + 1j * y, centres)).min(axis=-1) - 0.15

    x, y = np.vstack(isoplot.polylines(Sampled(f, budget=budget), *WINDOW)).T
    assert np.abs(f(x, y)).max() < 1 / 200


def test_every_smooth_pit_that_touches_zero_is_found():
    f = Sampled(lambda x, y: cos(2 * x) + cos(2 * y) - 2, budget=10_000)
    lines = isoplot.polylines(f, (-4.1, 3.9), (-2.95, 3.05), size=(400, 300))
    assert sorted(line[0, 0] for line in lines) == pytest.approx([-pi, 0, pi], abs=0.005)


def test_a_steep_wall_is_taken_for_no_valley():
    f = Sampled(lambda x, y: x**100 + y**100 - 1, budget=10_000)
    x, y = np.vstack(isoplot.polylines(f, *WINDOW)).T
    assert np.abs((x**100 + y**100) ** 0.01 - 1).max() < 1 / 200


def test_running_out_still_shows_a_wave():
    with pytest.warns(IsoplotWarning, match="budget of values"):
        f = Sampled(lambda x, y: sin(6 * (x * x + y * y)), budget=2000)
        ink = isoplot.render(f, *WINDOW, size=(200, 150))
    exact = isoplot.render("sin(6(x^2 + y^2)) = 0", *WINDOW, size=(200, 150))
    assert ink.sum() == pytest.approx(exact.sum(), rel=0.25)


def test_a_graphs_jumps_are_not_joined_on_the_least_budget():
    lines = isoplot.polylines(Sampled(lambda x: math.floor(x), budget=500), (-3, 3), (-3.1, 3))
    assert [np.ptp(line[:, 1]) for line in lines] == pytest.approx([0] * 6, abs=1e-9)


@pytest.mark.parametrize(("label", "budget", "px"), [(bool, 10_000, 0.3), (float, 4000, 1)])
def test_a_classifiers_region_has_a_smooth_edge(label, budget, px):
    def predict(x, y):
        return (hypot(x - 0.1, y) < 1.2).astype(label)

    f = Sampled(predict if label is bool else lambda x, y: 0.5 - predict(x, y), budget=budget)
    (polygon,) = isoplot.polygons(f, *WINDOW).geoms
    x, y = np.transpose(polygon.exterior.coords)
    assert np.abs(hypot(x - 0.1, y) - 1.2).max() < px / 200


def test_a_log_axis_is_sampled_evenly_on_the_screen():
    from matplotlib.figure import Figure

    ax = Figure().add_subplot(xscale="log", yscale="log")
    f = Sampled(lambda x, y: np.log(x * x * y), budget=1000)
    (line,) = isoplot.contour(f, (1e-3, 1e3), (1e-5, 1e5), levels=[0], ax=ax).get_paths()
    x, y = np.log10(line.vertices.T)
    assert np.abs(2 * x + y).max() < 0.005 and np.ptp(y) > 9.9


ROOTS = [dot(cos(2 * pi * k / 5), sin(2 * pi * k / 5)) for k in range(5)]


def quintic(x, y):
    return (x + 1j * y) ** 5 - 1


def both_parts(x, y):
    g = Sampled(quintic)(x, y)
    return (g.real == 0) & (g.imag == 0)


@pytest.mark.parametrize(
    "f",
    [
        quintic,
        Counted(quintic).box,
        Sampled(quintic, budget=5000),
        Sampled(lambda x, y: complex(x, y) ** 5 - 1, budget=5000),
        Sampled(lambda x, y: abs(quintic(x, y)), budget=10_000),
        Sampled(lambda x, y: quintic(x, y) / (x + 1j * y - 0.3 - 0.2j), budget=10_000),
        both_parts,
        lambda x, y: (special.erf(quintic(x, y) / 99).real == 0) & (quintic(x, y).imag == 0),
    ],
)
def test_a_complex_function_has_isolated_zeros(f):
    assert wrong_pixels(f, ROOTS) == 0


def test_equality_inside_a_black_box_is_told_its_remedy():
    with pytest.warns(IsoplotWarning, match="a complex number"):
        isoplot.render(Counted(lambda x, y: quintic(x, y) == 0).box, *WINDOW, size=(40, 30))


@pytest.mark.parametrize("budget", [None, 10_000, math.inf])
def test_a_complex_function_may_have_curves_of_zeros(budget):
    def f(x, y):
        return (hypot(x, y) - 1) * exp(2j * x + 1j * y)

    assert wrong_pixels(Sampled(f, budget=budget) if budget else f, [circle(1)]) <= 4


@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_a_complex_curve_may_be_a_branch_line(power):
    def f(x, y):
        return (y - x / 2 + 0j) ** power * exp(2j * x)

    assert wrong_pixels(f, y_of(lambda x: x / 2)) <= 4


def test_zeros_in_narrow_valleys_are_found():
    f = Counted(lambda x, y: hypot(sin(3 * x + y), 0.02 * sin(3 * y - x))).box
    zeros = np.linalg.solve([[3, 1], [-1, 3]], np.mgrid[-3:4, -3:4].reshape(2, -1) * pi)
    assert wrong_pixels(Sampled(f, budget=math.inf), [dot(*p) for p in zeros.T]) == 0


def test_a_long_loop_is_sampled_without_a_warning():
    def mathieu(q, a):
        h, u, v = pi / 64, 1 + 0 * q, 0 * q
        for t in np.arange(64) * h:
            rates = [2 * q * cos(2 * t + k * h) - a for k in (0, 1, 2)]
            k1 = rates[0] * u
            k2 = rates[1] * (u + h / 2 * v + h * h / 8 * k1)
            k3 = rates[2] * (u + h * v + h * h / 2 * k2)
            u, v = u + h * v + h * h / 6 * (k1 + 2 * k2), v + h / 6 * (k1 + 4 * k2 + k3)
        return abs(u) - 1

    edges = [(special.mathieu_a, n) for n in (0, 1, 2)] + [(special.mathieu_b, n) for n in (1, 2)]
    arcs = [over(0.5, 3.5, lambda q, g=g, n=n: (q, g(n, q))) for g, n in edges]
    assert wrong_pixels(mathieu, arcs, ((1, 3), (-3.1, 7))) <= 4


@pytest.mark.parametrize("wrap", [isoplot.Parametric, isoplot.Polar])
def test_a_path_is_sampled_in_its_parameter(wrap):
    def point(t):
        return cos(3 * t) * cos(t), cos(3 * t) * sin(t)

    counted = Counted(point if wrap is isoplot.Parametric else lambda t: cos(3 * t))
    f = wrap(Sampled(counted.box, budget=1000), (0, pi))
    assert wrong_pixels(f, [over(0, pi, point)]) == 0 and counted.asked <= 1000


def test_a_surface_and_its_mesh_share_a_budget():
    counted = Counted(lambda x, y, z: np.log(0.5 + x * x + y * y + z * z))
    f = Sampled(counted.box, budget=20_000)
    mesh = isoplot.mesh(f, *BOX, resolution=24)
    assert np.abs(np.linalg.norm(mesh.vertices, axis=1) - sqrt(0.5)).max() < 0.01
    depth = isoplot.raymarch(f, *BOX, size=(64, 48)).depth
    exact = isoplot.raymarch("x^2 + y^2 + z^2 = 0.5", *BOX, size=(64, 48)).depth
    both = np.isfinite(depth + exact)
    assert both.sum() >= np.isfinite(exact).sum() - 2 > 100
    assert np.median(np.abs(depth[both] - exact[both])) < 1e-3
    assert counted.asked <= 20_000


@pytest.mark.parametrize("f", [lambda x, y: hypot(x - 7, y) - 4, lambda x, y: hypot(x - 7, y) < 4])
def test_a_costly_curve_is_framed(f):
    from matplotlib.figure import Figure

    counted, ax = Counted(f), Figure().add_subplot()
    with warnings.catch_warnings(action="error"):
        isoplot.plot(Sampled(counted.box, budget=8000), ax=ax)
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    assert 0 < left < 3 and 11 < right < 14 and -6 < bottom < -4 and 4 < top < 6
    assert counted.asked <= 3 * 8000
