"""A function is drawn as it was at the call, and means what it returns."""

import functools
import math
import pickle

import numpy as np
import pytest
from matplotlib import tri
from matplotlib.figure import Figure

import isoplot
from isoplot._read.bindings import Binding

SLOPE, CALLS = 1.0, 0


def line(x):
    return SLOPE * float(x)


def counted(x):
    global CALLS
    CALLS += 1
    return float(x)


def slopes_of(ax):
    ax.figure.draw_without_rendering()
    return [np.polyfit(*curve.get_data(), 1)[0] for curve in ax.lines]


def test_curves_made_in_a_loop_differ():
    ax = Figure().add_subplot(xlim=(-1, 1), ylim=(-3, 3))
    for slope in 0.5, 1, 2:
        isoplot.plot(lambda x: slope * float(x), ax=ax)  # noqa: B023
    assert slopes_of(ax) == pytest.approx([0.5, 1, 2])


@pytest.mark.parametrize(
    "wrap", [lambda f: f, lambda f: lambda x: f(x), np.vectorize, functools.partial]
)
def test_a_name_of_the_module_is_bound_through_wrappers(wrap, monkeypatch):
    ax = Figure().add_subplot(xlim=(-1, 1), ylim=(-3, 3))
    for slope in 0.5, 2:
        monkeypatch.setitem(globals(), "SLOPE", slope)
        isoplot.plot(wrap(lambda x: line(x)), ax=ax)
    monkeypatch.undo()
    assert slopes_of(ax) == pytest.approx([0.5, 2])


def test_a_name_that_f_sets_itself_stays_its_own():
    f, before = Binding(counted), CALLS
    assert [f(1), f(2), f(3)] == [1, 2, 3] and before + 3 == CALLS


def test_bound_values_go_with_f_to_another_process(monkeypatch):
    f = Binding(line)
    monkeypatch.setitem(globals(), "SLOPE", 5.0)
    assert pickle.loads(pickle.dumps(f))(2) == 2


@pytest.mark.parametrize("reach", [3, 30])
def test_a_masked_condition_is_undefined(reach):
    corners = np.array([[0, 0], [2, 0], [0, 2.0]])
    height = tri.LinearTriInterpolator(tri.Triangulation(*corners.T), corners[:, 0])
    area = isoplot.polygons(
        lambda x, y: height(x, y) < 1, (-1, reach), (-1, reach), size=(200, 200)
    )
    assert area.area == pytest.approx(1.5, rel=0.03)


@pytest.mark.parametrize("name", ["sqrt", "log", "log1p", "asin", "acosh", "atanh"])
def test_a_domain_error_of_math_is_undefined(name):
    assert np.isnan(isoplot.Field(lambda x, y: getattr(math, name)(x))(-1.7, 0))


def test_the_users_own_error_is_raised_however_it_is_worded():
    def f(x, y):
        if float(x) > 1:
            raise ValueError("expected a temperature below 1, got more")
        return x - y

    with pytest.raises(ValueError, match="temperature"):
        isoplot.render(f, (-2, 2), (-2, 2))


def test_emath_stays_real_where_numpy_keeps_it_so():
    assert isoplot.polygons(
        lambda x, y: np.emath.sqrt(x) < 1, (0.5, 2), (0, 1)
    ).area == pytest.approx(0.5, 1e-3)
    assert isoplot.sample(lambda x, y: np.emath.sqrt(x), (1, 2), (0, 1), size=(4, 4)).dtype == float
