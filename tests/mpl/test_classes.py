"""Contours of an f that gives classes, or that is constant in patches."""

import numpy as np
import pytest
from saving import at, colors, ink, new_axes
from sklearn import ensemble, neighbors, svm, tree

import isoplot

SQUARE = (-1, 1), (-1, 1)
SITES = np.random.default_rng(0).uniform(-0.9, 0.9, (11, 2))


def opaque(f):
    return lambda x, y: f(np.asarray(x, float), np.asarray(y, float))


def nearest_site(x, y):
    return 10 * np.hypot(x[..., None] - SITES[:, 0], y[..., None] - SITES[:, 1]).argmin(axis=-1)


def length_of(path):
    return sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in path.to_polygons(None, 0, 0, 0))


@pytest.mark.parametrize("format", ["png", "pdf"])
@pytest.mark.parametrize("style", [{}, {"cmap": "viridis"}])
def test_each_class_has_a_colour_and_a_name(style, format):
    ax = new_axes()
    bands = isoplot.contourf(opaque(nearest_site), *SQUARE, ax=ax, **style)
    patches, names = bands.legend_elements()
    found = at(ax, colors(ax.figure, format), *SITES.T)
    assert found == pytest.approx(np.array([p.get_facecolor()[:3] for p in patches]), abs=0.01)
    assert len(np.unique(found, axis=0)) == 11
    ticks = ax.figure.colorbar(bands).ax.get_yticklabels()
    assert names == [tick.get_text() for tick in ticks] == [str(10 * k) for k in range(11)]


@pytest.mark.parametrize(
    ("f", "names"),
    [
        (lambda x, y: np.where(x > 0, 4, 3), ["3", "4"]),
        (lambda x, y: (x > 0).astype(int) - 2 * (y > 0), ["-2", "-1", "0", "1"]),
        (lambda x, y: 7 if x > y else 12, ["7", "12"]),
        (lambda x, y: (x > 0) & (y > 0), ["False", "True"]),
        (lambda x, y: "west" if x < 0 else "east$", [r"east\$", "west"]),
        (opaque(np.less), ["False", "True"]),
    ],
)
def test_integers_booleans_and_strings_are_classes_however_they_are_written(f, names):
    assert isoplot.contourf(f, *SQUARE, ax=new_axes()).legend_elements()[1] == names


def test_a_name_keeps_its_colour_whichever_is_met_first():
    ax = new_axes()
    bands = isoplot.contourf(
        lambda x, y, a: "b" if a * x < 0 else "a", *SQUARE, ax=ax, params={"a": 1}
    )
    before = at(ax, colors(ax.figure), np.array([-0.5, 0.5]), 0)
    bands.set_params(a=-1)
    assert np.array_equal(at(ax, colors(ax.figure), np.array([0.5, -0.5]), 0), before)


def test_many_integers_are_numbers():
    bands = isoplot.contourf(lambda x, y: np.floor(50 * x).astype(int), *SQUARE, ax=new_axes())
    assert len(bands.levels) < 13 and bands.levels[-1] >= 49


def test_a_class_that_comes_into_view_gets_a_colour_and_a_name():
    ax = new_axes()
    bands = isoplot.contourf(lambda x, y: np.floor(x).astype(int), (0.1, 1.9), (0, 1), ax=ax)
    bar = ax.figure.colorbar(bands)
    ax.set_xlim(0.1, 2.9)
    assert len(np.unique(at(ax, colors(ax.figure), np.arange(3) + 0.5, 0.5), axis=0)) == 3
    assert [tick.get_text() for tick in bar.ax.get_yticklabels()] == ["0", "1", "2"]


@pytest.mark.parametrize("wrap", [lambda f: f, opaque])
def test_each_border_is_drawn_once_and_each_level_along_its_jumps(wrap):
    f = wrap(lambda x, y: np.where(x > 0.1, np.where(y > 0.2, 9, 5), 0))
    borders = isoplot.contour(f, *SQUARE, ax=new_axes())
    assert list(map(length_of, borders.get_paths())) == pytest.approx([2, 0.9, 0], abs=0.02)
    ticks = borders.figure.colorbar(borders).ax.get_yticklabels()
    assert borders.legend_elements()[1] == [tick.get_text() for tick in ticks] == ["0", "5", "9"]
    lines = isoplot.contour(f, *SQUARE, ax=new_axes(), levels=[2, 7]).get_paths()
    assert list(map(length_of, lines)) == pytest.approx([2, 1.7], abs=0.02)


def test_a_jump_is_a_level_line_only_where_both_sides_are_constant():
    def f(x, y):
        return np.where(x > 0, 1.0 * (y > 0), 5 + y)

    (line,) = isoplot.contour(f, *SQUARE, ax=new_axes(), levels=[0.5]).get_paths()
    assert length_of(line) == pytest.approx(1, abs=0.02)


def test_a_strip_of_one_pixel_is_found():
    f = opaque(lambda x, y: 1 * (np.abs(x - 0.3) < 0.0042) * (np.abs(y) < 0.5))
    borders, _ = isoplot.contour(f, *SQUARE, ax=new_axes()).get_paths()
    assert length_of(borders) == pytest.approx(2, abs=0.04)


@pytest.mark.parametrize(("low", "high"), [(0.1, 0.3), (99.0, 100.0), (1e-9, 0.1 + 0.2)])
def test_no_plateau_is_left_blank(low, high):
    ax = new_axes()
    isoplot.contourf(lambda x, y: np.where(x > 0, high, low), *SQUARE, ax=ax)
    assert at(ax, ink(ax.figure), np.array([-0.5, 0.5]), 0).min() > 0.1


def test_a_sampled_plateau_on_the_top_level_is_filled_evenly():
    ax, f = new_axes(), opaque(lambda x, y: np.minimum(x + 0.7, 0.7))
    isoplot.contourf(isoplot.Sampled(f, budget=20_000), *SQUARE, ax=ax, levels=[-1, 0, 0.7])
    assert np.ptp(ink(ax.figure)[100:500, 330:520]) == 0


@pytest.mark.parametrize(
    "model",
    [
        tree.DecisionTreeClassifier(random_state=0),
        ensemble.RandomForestClassifier(10, random_state=0),
        neighbors.KNeighborsClassifier(3),
        svm.SVC(),
    ],
)
def test_a_model_is_drawn_right_from_fewer_values_than_pixels(model):
    rng, ax, counts = np.random.default_rng(1), new_axes(), []
    rows = rng.uniform(-1, 1, (60, 2))
    model.fit(rows, np.digitize(np.hypot(*rows.T), [0.6, 0.9]))

    def predict(x, y):
        counts.append(np.size(x))
        return model.predict(np.c_[x, y])

    bands = isoplot.contourf(predict, *SQUARE, ax=ax)
    points = rng.uniform(-0.99, 0.99, (2000, 2))
    is_inside = np.array([path.contains_points(points) for path in bands.get_paths()])
    assert sum(counts) < 240**2 and len(counts) < 100
    truth = model.predict(points)
    assert is_inside[truth, np.arange(2000)].mean() > 0.995
