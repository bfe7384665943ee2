"""`render`, `distance`, `sample` and `polylines`: their conventions, promises and errors."""

import gc
import math
import subprocess
import sys
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest
from catalogue import fan
from exact import ideal_stroke
from scipy.interpolate import RegularGridInterpolator, interp1d

import isoplot
from isoplot import IsoplotWarning
from isoplot._field.function import Function

WINDOW = (-2, 2), (-1.5, 1.5)


def circle(x, y):
    return x**2 + y**2 - 1


def centres(xlim, ylim, size):
    x, y = (np.linspace(*ends, 2 * n + 1)[1::2] for ends, n in zip((xlim, ylim), size, strict=True))
    return np.meshgrid(x, y[::-1])


@pytest.mark.parametrize("width", [0.5, 1, 1.5, 2, 3.3, 8, 40])
def test_ink_per_unit_length_is_the_width_at_every_angle(width):
    for degrees in (0, 1, 7, 22.5, 30, 45, 60, 89, 90, 135):
        c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        window = (-100, 100), (-100, 100)
        offset = (degrees * 0.37) % 1
        image = isoplot.render(
            lambda x, y, c=c, s=s, d=offset: y * c - x * s - d,
            *window,
            size=(200, 200),
            width=width,
        )
        x, y = centres(*window, (200, 200))
        weight = np.exp(-(((x * c + y * s) / 20) ** 2))
        assert (image * weight).sum() / (20 * np.sqrt(np.pi)) == pytest.approx(width, rel=0.02)


def test_unequal_axes_keep_the_width():
    image = isoplot.render(lambda x, y: x * y, (-1e-3, 1e-3), (-1e5, 1e5), size=(100, 100), width=5)
    assert image[10].sum() == pytest.approx(5, rel=0.01) == image[:, 10].sum()


def test_the_plain_estimate_equals_the_formula():
    x, y = centres(*WINDOW, (80, 30))
    estimate = np.abs(circle(x, y)) / np.hypot(2 * x * 0.05, 2 * y * 0.1)
    options = {"size": (80, 30), "refine": False}
    assert isoplot.distance(circle, *WINDOW, **options) == pytest.approx(estimate, rel=1e-6)
    image = isoplot.render(circle, *WINDOW, width=3, **options)
    assert image == pytest.approx(ideal_stroke(estimate, 3), abs=1e-6)


@pytest.mark.parametrize("gradient", ["autodiff", "central", "forward", np.cos])
def test_the_plain_estimate_of_a_graph(gradient):
    x, y = centres(*WINDOW, (40, 30))
    found = isoplot.distance(np.sin, *WINDOW, size=(40, 30), refine=False, gradient=gradient)
    assert found == pytest.approx(10 * np.abs(y - np.sin(x)) / np.hypot(1, np.cos(x)), rel=1e-3)


def test_sample_has_row_zero_on_top():
    values = isoplot.sample(lambda x, y: x + 10 * y, (0, 2), (0, 2), size=(2, 2))
    assert values.tolist() == [[15.5, 16.5], [5.5, 6.5]]


def test_reversed_limits_flip_the_picture():
    image = isoplot.render(fan, *WINDOW, size=(120, 90))
    flipped = isoplot.render(fan, (2, -2), (1.5, -1.5), size=(120, 90))
    assert np.abs(flipped[::-1, ::-1] - image).max() < 0.05


def test_tiles_join_with_no_seam():
    continuous = isoplot.render(fan, *WINDOW, size=(400, 300), width=9)
    rows = [
        [
            isoplot.render(fan, xlim, ylim, size=(w, h), width=9)
            for xlim, w in (((-2, 0.3), 230), ((0.3, 2), 170))
        ]
        for ylim, h in (((0.2, 1.5), 130), ((-1.5, 0.2), 170))
    ]
    assert np.abs(np.block(rows) - continuous).max() < 0.04


@pytest.mark.parametrize(
    "f", [circle, "(x^2 + y^2 - 1)^2", "x^2 + y^2 < 1", "cos(x^2 + y^2 - 1) = 1"]
)
def test_a_circle_is_one_closed_loop(f):
    (loop,) = isoplot.polylines(f, *WINDOW)
    assert (loop[0] == loop[-1]).all()
    assert np.hypot(*loop.T) == pytest.approx(1, abs=2e-4)
    assert len(loop) < 300
    assert np.abs(np.diff(np.unwrap(np.arctan2(*loop.T))).sum()) == pytest.approx(2 * np.pi)


def test_tan_is_one_line_a_branch_cut_at_the_window():
    lines = isoplot.polylines(np.tan, (-5, 5), (-3, 3))
    assert [sorted(line[[0, -1], 1]) for line in lines] == [pytest.approx([-3, 3])] * 3


def test_sharp_peaks_stay_joined():
    assert len(isoplot.polylines("y = sin(20x)", *WINDOW)) == 1


def test_an_isolated_solution_is_one_point():
    (dot,) = isoplot.polylines("(x - 0.3)^2 + (y + 1)^2", *WINDOW)
    assert dot == pytest.approx(np.array([[0.3, -1]]), abs=1e-4)


def test_an_equation_that_holds_over_an_area_is_solid_and_has_an_outline():
    f = "max(x^2 + y^2 - 1, 0) = 0"
    x, y = centres(*WINDOW, (200, 150))
    expected = ideal_stroke(np.maximum(np.hypot(x, y) - 1, 0) * 50, 4)
    assert np.abs(isoplot.render(f, *WINDOW, size=(200, 150), width=4) - expected).max() < 0.05
    (loop,) = isoplot.polylines(f, *WINDOW)
    assert np.hypot(*loop.T) == pytest.approx(1, abs=2e-4)


def test_an_identity_is_solid_in_spite_of_rounding():
    assert isoplot.render("sin(x y)^2 + cos(x y)^2 = 1", *WINDOW, size=(90, 70)).min() == 1


@pytest.mark.parametrize(
    "f",
    [
        lambda x, y: math.hypot(x, y) - 1,
        lambda x, y: np.linalg.norm(np.array([x, y], dtype=float)) - 1,
        lambda x, y: (np.c_[x, y].astype(np.float32) ** 2).sum(axis=1) - np.float32(1),
        lambda x, y: x * x + y * y - 1 if x > -1.2 else 1 / 0,
    ],
)
def test_black_boxes_draw_the_same_circle(f):
    image, expected = (isoplot.render(g, *WINDOW, size=(120, 90)) for g in (f, circle))
    assert np.abs(image - expected).max() < 0.05


def test_an_interpolator_can_be_drawn_up_to_the_ends_of_its_table():
    knots = np.linspace(-2, 2, 9)
    table = RegularGridInterpolator((knots, knots), knots[:, None] - knots)
    for f in (interp1d(knots, knots), lambda x, y: table(np.c_[x, y])):
        (line,) = isoplot.polylines(f, (-2, 2), (-2, 2), size=(100, 100))
        assert np.abs(line) == pytest.approx(2, abs=0.03)
    with pytest.raises(ValueError, match="interpolation range"):
        isoplot.render(interp1d(knots, knots), (-3, 3), (-2, 2))


@pytest.mark.parametrize(
    ("f", "why"),
    [("y = sqrt(x - 5)", "undefined everywhere"), ("1/x", None), ("floor(x) = 0.5", "jumping")],
)
def test_an_empty_picture_says_why(f, why):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        isoplot.render(f, *WINDOW, size=(80, 60))
    assert [(w.category, w.filename, why in str(w.message)) for w in caught] == (
        [(IsoplotWarning, __file__, True)] if why else []
    )


def test_running_out_of_budget_gives_one_warning_and_a_picture():
    def julia(x, y):
        z = x + 1j * y
        for _ in range(40):
            z = z * z - 0.8 + 0.156j
        return abs(z) - 2

    with pytest.warns(IsoplotWarning, match="budget") as caught:
        image = isoplot.render(julia, *WINDOW, size=(160, 120))
    assert len(caught) == 1
    assert 0.02 < image.mean() < 0.5


def test_work_grows_with_the_length_of_the_curve(monkeypatch):
    boxes, bound = [], Function.proven_bounds

    def counted(self, cells, parts=1, **options):
        boxes[-1] += cells.number * parts**2
        return bound(self, cells, parts, **options)

    monkeypatch.setattr(Function, "proven_bounds", counted)
    for size in ((1000, 750), (3160, 2370)):
        boxes.append(0)
        isoplot.polylines(fan, *WINDOW, size=size)
    assert boxes[1] < 3.5 * boxes[0]


def test_a_large_picture_needs_little_more_memory_than_its_result():
    tracemalloc.start()
    image = isoplot.render(fan, *WINDOW, size=(8192, 8192))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.1 * image.nbytes


def test_many_functions_do_not_pile_up():
    def live_objects(first):
        for k in range(first, first + 200):
            isoplot.render(lambda x, y, k=k: np.sin(x) - y * (1 + k / 999), *WINDOW, size=(16, 16))
        gc.collect()
        return len(gc.get_objects())

    assert live_objects(0) + 500 > live_objects(200)


def test_threads_get_the_right_pictures():
    def draw(radius):
        return isoplot.render(lambda x, y: jax.numpy.hypot(x, y) - radius, *WINDOW, size=(90, 70))

    radii = np.linspace(0.3, 1.4, 16).tolist()
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(draw, radii))
    assert np.array_equal(together, [draw(radius) for radius in radii])


def test_a_plot_compiles_nothing(caplog):
    field = isoplot.Field(lambda x, y, a: jax.numpy.sinh(x) - a * y, params={"a": 1})
    with jax.log_compiles():
        for k in range(1, 4):
            isoplot.render(field.with_params(a=k), (-k, k), (-1, 1), size=(50 * k, 50))
        assert "Compiling" not in caplog.text
        jax.jit(lambda x: x + 0.123)(1.0)
    assert "Compiling" in caplog.text


def test_nothing_global_changes():
    script = """
import sys, isoplot
assert "jax" not in sys.modules and "matplotlib" not in sys.modules
import jax, matplotlib, numpy as np
from matplotlib.figure import Figure
np.seterr(all="raise")
jax.config.update("jax_debug_nans", True)
state = lambda: (dict(jax.config.values), np.geterr(), matplotlib.rcParams.copy())
before = repr(state())
figure = Figure()
ax = figure.add_subplot()
for f in (lambda x, y: jax.numpy.sqrt(x) - 1 / y, np.tan, "y < sqrt(x)"):
    isoplot.plot(f, ax=ax, linestyle="--")
figure.draw_without_rendering()
assert repr(state()) == before and jax.numpy.ones(1).dtype == np.float32
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"xlim": (1, 1)}, "xlim is empty"),
        ({"ylim": (0, np.inf)}, "ylim must be finite"),
        ({"xlim": 3}, "xlim must be a pair"),
        ({"xlim": (1, 1 + 1e-15)}, "xlim is too narrow"),
        ({"width": 0}, "width must be positive"),
        ({"width": "2"}, "width must be a real number"),
        ({"size": (0, 10)}, "size must be two positive"),
        ({"size": (10.5, 10)}, "whole numbers"),
        ({"size": (40_000, 10)}, "size is limited"),
        ({"f": lambda x, y, z: x}, "plot3d"),
        ({"where": lambda x, y: x}, "where must be a condition"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        isoplot.render(**{"f": circle, "xlim": (-2, 2), "ylim": (-2, 2), **options})


def test_the_plain_distance_is_zero_inside_a_region():
    gap = isoplot.distance("x < 0", (-1, 1), (-1, 1), size=(20, 4), refine=False)
    assert gap[0] == pytest.approx(np.maximum(np.arange(20) - 9.5, 0))


def test_an_equality_in_scalar_code_is_explained():
    with pytest.warns(isoplot.IsoplotWarning, match="return a - b"):
        isoplot.render(lambda x, y: float(x) == float(y) + 0.1234, (-1, 1), (-1, 1), size=(20, 20))


def test_a_long_function_is_not_drawn_from_a_false_trace():
    def f(x, y):
        ripple = sum(np.sin(k * x) for k in range(400)) * 1e-9
        return y + ripple - (0.5 if isinstance(x, float | np.ndarray) else -0.5)

    (line,) = isoplot.polylines(f, (-1, 1), (-1, 1), size=(60, 60))
    assert line[:, 1] == pytest.approx(0.5, abs=1e-3)
