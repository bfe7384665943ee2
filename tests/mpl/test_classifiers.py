"""A fitted model's classes are drawn where it predicts them."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import isoplot

ROWS = np.random.default_rng(0).uniform(0, 1, (90, 2))
NAMES = np.array(["ash", "birch", "cedar"])[(ROWS[:, 0] > 0.4) * (1 + (ROWS[:, 1] > 0.6))]
UNIT = (0, 1), (0, 1)
MODELS = [
    RandomForestClassifier(5, random_state=0),
    KNeighborsClassifier(1),
    make_pipeline(StandardScaler(), SVC()),
]


def axes():
    ax = FigureCanvasAgg(Figure((2, 2))).figure.add_axes((0, 0, 1, 1))
    ax.set_axis_off()
    return ax


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
@pytest.mark.parametrize("table", [np.array, lambda rows: pd.DataFrame(rows, columns=["a", "b"])])
def test_each_pixel_has_the_colour_of_its_class(model, table):
    regions = isoplot.contourf(model.fit(table(ROWS), NAMES).predict, *UNIT, ax=(ax := axes()))
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1].reshape(-1, 1, 4) / 255
    names = np.array(regions.legend_elements()[1])
    shown = names[np.abs(pixels - regions.get_facecolor()).sum(axis=-1).argmin(axis=1)]
    centres = (np.indices((200, 200))[::-1].reshape(2, -1).T + 0.5) / 200
    assert list(names) == ["ash", "birch", "cedar"]
    assert np.mean(shown == model.predict(table(centres))) > 0.995


def test_a_model_of_one_feature_is_a_graph():
    model = LinearRegression().fit(ROWS[:, :1], ROWS[:, 0] / 2)
    (line,) = isoplot.polylines(model.predict, *UNIT)
    assert line[:, 1] == pytest.approx(line[:, 0] / 2, abs=1e-3) and np.ptp(line[:, 0]) > 0.99


def test_the_usual_slips_are_named():
    model = LogisticRegression().fit(ROWS, NAMES == "ash")
    wide = LogisticRegression().fit(np.c_[ROWS, ROWS], NAMES)
    for f, cause in [
        (model, "predict"),
        (model.predict_proba, "choose one"),
        (wide.predict, "4 features"),
    ]:
        with pytest.raises(TypeError, match=cause):
            isoplot.contourf(f, *UNIT, ax=axes())


@pytest.mark.parametrize("budget", [2000, np.inf])
def test_the_zeros_of_classes_point_to_contour(budget):
    model = LogisticRegression().fit(ROWS, 1 * (NAMES == "ash"))
    with pytest.warns(isoplot.IsoplotWarning, match="contour"):
        isoplot.render(isoplot.Sampled(model.predict, budget=budget), *UNIT, size=(60, 60))
