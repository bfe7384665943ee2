"""`Sampled`: kept values, executors, interruptions, the progress bar and bad input."""

import io
import math
import multiprocessing
import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.backend_bases import MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy import interpolate

import isoplot
from isoplot import IsoplotWarning, Sampled
from isoplot._field import sampled
from isoplot._read.black_box import store
from isoplot._read.black_box.calls import BlackBox
from isoplot._solve import sampling
from isoplot._util import progress as _progress

WINDOW = (-2.03, 1.99), (-1.49, 1.525)
render = partial(isoplot.render, xlim=WINDOW[0], ylim=WINDOW[1], size=(80, 60))


def ring(x, y, r=1.0):
    return math.hypot(x, y) - r


def failing(x, y):
    if 0.4 < math.hypot(x - 1, y) < 0.5:
        raise LookupError("no convergence")
    return ring(x, y)


class Recorded:
    """Takes one point at a time, and raises `error` once, at its value number `stop`."""

    def __init__(self, f=ring, stop=None, error=KeyboardInterrupt):
        self.f, self.stop, self.error, self.points = f, stop, error, []

    def __call__(self, x, y, r=1.0):
        point = float(x), float(y), r
        if len(self.points) == self.stop:
            self.stop = None
            raise self.error
        self.points.append(point)
        return self.f(*point)

    @property
    def asks_once(self):
        """Whether no point came twice, but the first, which tries JAX's precision."""
        later = [point for point in self.points if point != self.points[0]]
        return len(set(later)) == len(later) >= len(self.points) - 3


def axes():
    figure = Figure(figsize=(2, 1.5))
    FigureCanvasAgg(figure)
    return figure.add_axes((0, 0, 1, 1), xlim=WINDOW[0], ylim=WINDOW[1])


def test_pictures_of_one_window_share_their_values():
    box = Recorded()
    f = Sampled(box, budget=3000)
    render(f)
    asked = len(box.points)
    render(f, size=(400, 300)), isoplot.polylines(f, *WINDOW), isoplot.polygons(f, *WINDOW)
    assert len(box.points) == asked and box.asks_once


@pytest.mark.parametrize("draw", [isoplot.plot, isoplot.fill, isoplot.contour, isoplot.contourf])
def test_a_figure_keeps_to_the_budget_in_every_format(draw):
    box, ax = Recorded(), axes()
    draw(Sampled(box, budget=3000), ax=ax)
    for options in ({}, {"dpi": 200}, {"format": "pdf"}, {"format": "svg"}):
        ax.figure.savefig(io.BytesIO(), **options)
    assert 300 < len(box.points) <= 3000


def test_a_figure_is_fitted_once_for_every_format(monkeypatch):
    fits, refined, ax = [], sampling.refined, axes()
    monkeypatch.setattr(sampling, "refined", lambda *a: fits.append(a) or refined(*a))
    isoplot.plot(Sampled(ring, budget=3000), ax=ax)
    ax.figure.canvas.draw()
    fits.clear()
    for options in ({"dpi": 200}, {"format": "pdf"}):
        ax.figure.savefig(io.BytesIO(), **options)
    assert not fits


def test_bands_and_their_lines_share_values():
    box, ax, levels = Recorded(), axes(), [-0.5, 0, 0.5]
    f = Sampled(box, budget=3000)
    isoplot.contourf(f, ax=ax, levels=levels)
    asked = len(box.points)
    isoplot.contour(f, ax=ax, levels=levels)
    assert len(set(box.points)) == len(set(box.points[:asked]))


def test_a_short_pan_asks_for_few_new_values():
    box = Recorded()
    f = Sampled(box, budget=4000)
    render(f)
    asked = len(box.points)
    render(f, xlim=(-1.83, 2.19))
    assert len(box.points) - asked < asked / 3


def test_a_drag_takes_a_part_of_the_budget_and_its_end_the_rest():
    box, ax = Recorded(lambda x, y, r: math.sin(3 * x) + math.sin(4 * y) - 0.3), axes()
    isoplot.plot(Sampled(box, budget=20_000), ax=ax)
    canvas, counts = ax.figure.canvas, []
    for name in ("button_press_event", "button_release_event"):
        box.points.clear()
        canvas.callbacks.process(name, MouseEvent(name, canvas, 100, 75, 1))
        ax.set_xlim(10, 14)
        canvas.draw()
        counts.append(len(box.points))
    assert 0 < counts[0] <= 2000 < counts[1]


def test_values_are_kept_by_parameters():
    box = Recorded()
    f = Sampled(box, budget=2000)
    small, large = (render(f, params={"r": r}) for r in (0.5, 1.0))
    asked = len(box.points)
    assert np.array_equal(render(f, params={"r": 0.5}), small) and len(box.points) == asked
    assert large.sum() == pytest.approx(2 * small.sum(), rel=0.02)


@pytest.mark.parametrize("error", [KeyboardInterrupt, RuntimeError])
def test_an_interrupted_run_loses_no_value(error):
    uninterrupted, box = Recorded(), Recorded(stop=700, error=error)
    expected, f = render(Sampled(uninterrupted, budget=3000)), Sampled(box, budget=3000)
    with pytest.raises(error):
        render(f)
    assert np.array_equal(render(f), expected)
    assert len(box.points) == len(uninterrupted.points)


def test_an_artist_forgets_a_black_box_that_has_changed():
    radius, ax = [1.0], axes()
    curve = isoplot.plot(Sampled(lambda x, y: ring(x, y, radius[0]), budget=1000), ax=ax)
    radius[0] = 0.5
    with pytest.warns(IsoplotWarning, match="changed"):
        ax.figure.canvas.draw()
    assert np.allclose(np.hypot(*curve.get_path().vertices[:-1].T), 0.5, atol=0.01)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("batch", [37, 900, 3000])
def test_a_store_is_bounded_and_keeps_the_newest(dimensions, batch, monkeypatch):
    monkeypatch.setattr(store, "MOST_KEPT", 4096)
    asked, rng = [], np.random.default_rng(0)
    kept = store.Store(BlackBox(lambda *p: (asked.append(np.size(p[0])), sum(p))[1]))
    for _ in range(20_000 // batch):
        points = rng.random((dimensions, batch))
        assert np.array_equal(kept.values(points, keep=True)[0], sum(points))
        assert 0 < len(kept) <= 4096
    asked.clear()
    kept.values(points, keep=True)
    assert sum(asked) <= batch / 4


def test_many_parameters_share_the_bound_and_the_oldest_give_way(monkeypatch):
    monkeypatch.setattr(sampled, "MOST_KEPT", 6000)
    box = Recorded()
    f = Sampled(box, budget=1000)
    for r in np.linspace(0.5, 1, 12):
        render(f, params={"r": r})
    for r, is_kept in ((1.0, True), (0.5, False)):
        box.points.clear()
        render(f, params={"r": r})
        assert (not box.points) == is_kept


def test_a_sampled_can_be_called_and_pickled():
    f = Sampled(ring, budget=1000)
    assert f([3, 0], [4, 2], r=2).tolist() == [3, 0]
    assert np.array_equal(render(pickle.loads(pickle.dumps(f))), render(f))


@pytest.fixture(scope="module", params=["threads", "processes", "dask"])
def executor(request):
    if request.param == "dask":
        distributed = pytest.importorskip("distributed")
        options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
        with distributed.Client(n_workers=1, threads_per_worker=2, **options) as client:
            yield client
    elif request.param == "processes":
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            yield pool
    else:
        with ThreadPoolExecutor(4) as pool:
            yield pool


def test_an_executor_gives_the_same_picture(executor):
    alone = render(Sampled(ring, budget=1000), params={"r": 0.8})
    shared = render(Sampled(ring, budget=1000, executor=executor), params={"r": 0.8})
    assert alone.any() and np.array_equal(alone, shared)


def test_a_workers_exception_reaches_the_caller(executor):
    with pytest.raises(LookupError, match="no convergence"):
        render(Sampled(failing, budget=1000, executor=executor))


def test_the_manuals_script_maps_values_frames_and_tiles_over_a_cluster(tmp_path):
    pytest.importorskip("distributed")
    manual = (Path(__file__).parents[2] / "docs" / "costly.md").read_text("utf-8")
    (tmp_path / "script.py").write_text(re.findall(r"```py\n(.*?)```", manual, re.S)[0], "utf-8")
    environment = {**os.environ, "PYTHONPATH": str(Path(isoplot.__file__).parents[1])}
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=environment, check=True)
    with np.load(tmp_path / "pictures.npz") as pictures:
        circle, frames, poster = (pictures[name] for name in ("circle", "frames", "poster"))
    square = (-2, 2), (-2, 2)
    assert np.abs(circle - isoplot.render("x^2 + y^2 = 1", (-2, 2), (-1.5, 1.5))).max() < 0.3
    assert np.array_equal(frames[-1], isoplot.render("y^2 = x^3 - x + 1", *square))
    assert np.abs(poster - isoplot.render("y^2 = x^3 - x", *square, size=(1000, 1000))).max() < 0.1


def test_a_scalar_function_keeps_every_worker_busy_from_the_start():
    sizes = []

    def submit(task, *args):
        sizes.append(args[-1].shape[1])
        return SimpleNamespace(result=partial(task, *args))

    render(Sampled(ring, budget=1000, executor=SimpleNamespace(submit=submit)))
    assert len(sizes) > 3 and max(sizes[:3]) <= 2


class Stalling:
    """Finishes `count` tasks at once. Waiting for a later one is interrupted."""

    def __init__(self, count):
        self.count, self.futures = count, []

    def submit(self, f, *args):
        self.futures.append(future := Future())
        if len(self.futures) <= self.count:
            future.set_result(f(*args))
        else:
            future.result = self.interrupt
        return future

    def interrupt(self):
        raise KeyboardInterrupt


def test_ctrl_c_cancels_what_is_pending_and_keeps_what_is_done():
    box, pool = Recorded(), Stalling(20)
    f = Sampled(box, budget=2000, executor=pool)
    with pytest.raises(KeyboardInterrupt):
        render(f)
    assert len(pool.futures) > 21 and all(future.cancelled() for future in pool.futures[20:])
    pool.count = math.inf
    assert render(f).any() and box.asks_once


def test_a_figure_can_be_drawn_after_its_pool_has_closed():
    with ThreadPoolExecutor(2) as pool:
        curve = isoplot.plot(Sampled(ring, budget=1000, executor=pool), ax=(ax := axes()))
    ax.set_xlim(0, 2)
    ax.figure.canvas.draw()
    assert np.hypot(*np.vstack(curve.polylines()).T) == pytest.approx(1, abs=0.01)


def test_a_cluster_is_sent_f_once_and_gets_few_tasks():
    def submit(job, *args, pure=True):
        jobs.append(job)
        args = [each.result() if isinstance(each, SimpleNamespace) else each for each in args]
        return SimpleNamespace(result=partial(job, *args), cancel=lambda: None)

    jobs = []
    cluster = SimpleNamespace(submit=submit, nthreads=lambda: {"worker": 2})
    assert render(Sampled(ring, budget=1000, executor=cluster)).any()
    assert jobs.count(jobs[0]) == 1 and len(jobs) < 100


def test_an_executor_needs_only_submit_result_and_cancel():
    def submit(*task):
        return SimpleNamespace(result=partial(*task), cancel=lambda: None)

    assert render(Sampled(ring, budget=1000, executor=SimpleNamespace(submit=submit))).any()
    with pytest.raises(LookupError):
        render(Sampled(failing, budget=1000, executor=SimpleNamespace(submit=submit)))


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "progress", "patience", "is_shown"),
    [
        (Terminal, None, 0, True),
        (Terminal, None, math.inf, False),
        (Terminal, False, 0, False),
        (io.StringIO, None, 0, False),
        (io.StringIO, True, math.inf, True),
    ],
)
def test_a_bar_shows_for_long_work_in_a_terminal(stream, progress, patience, is_shown, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(_progress, "_PATIENCE", patience)
    render(Sampled(ring, budget=1000, progress=progress))
    assert ("values" in sys.stderr.getvalue()) == is_shown == bool(sys.stderr.getvalue())


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"budget": 499}, ValueError, "500"),
        ({"budget": math.nan}, (TypeError, ValueError), "budget"),
        ({"budget": -math.inf}, (TypeError, ValueError), "budget"),
        ({"budget": "many"}, TypeError, "budget"),
        ({"executor": 4}, TypeError, "submit"),
        ({"executor": ThreadPoolExecutor}, TypeError, "class"),
        ({"f": "x^2 = y"}, TypeError, "function"),
        ({"f": isoplot.Polar(np.cos)}, TypeError, "innermost"),
    ],
)
def test_bad_options_are_named(options, error, words):
    with pytest.raises(error, match=words):
        Sampled(**{"f": ring, **options})


def test_a_process_pool_names_what_it_cannot_pickle():
    with ProcessPoolExecutor(1) as pool:
        with pytest.raises(TypeError, match="pickle f.*def"):
            Sampled(lambda x, y: x, executor=pool)
        with pytest.raises(TypeError, match="pickle"):
            render(Sampled(ring, executor=pool), params={"r": lambda: 1})


KNOTS = np.random.default_rng(0).uniform(-3, 3, (40, 2))
GRID = np.linspace(-3, 3, 5)


class Model:
    def predict(self, X):
        return np.asarray(X, float)[:, :2] @ [1, 2]


@pytest.mark.parametrize("wrap", [Sampled, lambda f: f])
@pytest.mark.parametrize(
    "f",
    [
        interpolate.RBFInterpolator(KNOTS, KNOTS[:, 0]),
        interpolate.RegularGridInterpolator((GRID, GRID), np.add.outer(GRID, GRID)),
        Model().predict,
        lambda p: np.linalg.norm(p, axis=1) - 1,
        lambda p: p[:, 0] - p[:, 1],
    ],
)
def test_a_function_of_rows_is_drawn_as_one_of_x_and_y(f, wrap):
    picture = render(wrap(f))
    assert picture.any()
    assert np.abs(picture - render(wrap(lambda x, y: f(np.c_[x, y])))).max() < 0.1
