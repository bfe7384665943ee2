"""The speed of arrays, classifiers and networks, beside what their users call today."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from skimage.measure import marching_cubes
from sklearn.datasets import make_moons
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import DecisionBoundaryDisplay

import isoplot

from .memory import run_apart
from .timing import Job, print_header, print_row, race

LEVELS = np.linspace(-1.5, 1.5, 10)
UNIT = (-1.0, 1.0)

Draw = Callable[[Axes], object]


def report() -> None:
    print_header("A whole figure, 640 × 480", "Peer", "Time")
    heights = _heights(1000)
    peer, ours = _figure(lambda ax: ax.contour(heights, LEVELS)), _figure(_levels_of(heights))
    print_row("Ten levels of a 1000 × 1000 grid", "`contour`", race(peer, ours))
    print_row("An isosurface of a 128³ volume", "marching cubes and `plot_trisurf`", _volume())
    print_row("The classes of a forest of 100 trees", "`DecisionBoundaryDisplay`", _forest())
    print()
    print_header("Ten levels of a grid", "Time", "Peak memory")
    for side in (1000, 3162):
        print_row(f"{side:,} × {side:,}", *run_apart(_draw_grid, side)[1:])


def report_networks() -> None:
    print_header("A new network of 6 layers of 64, beside `jax.jit` on a grid", "Time")
    square = partial(isoplot.render, xlim=UNIT, ylim=UNIT, size=(1000, 1000))
    cube = partial(isoplot.mesh, xlim=UNIT, ylim=UNIT, zlim=UNIT, resolution=128)
    print_row("`render`, 1000 × 1000", _race_on_networks(square, 2, 1000))
    print_row("`mesh`, 128³", _race_on_networks(cube, 3, 128))


def _heights(side: int) -> np.ndarray:
    x = np.linspace(-3, 3, side)
    return np.sin(2 * x) * np.cos(1.5 * x[:, None]) + x / 4


def _levels_of(heights: np.ndarray) -> Draw:
    return lambda ax: isoplot.contour(isoplot.Grid(heights), levels=LEVELS, ax=ax)


def _draw_grid(side: int) -> None:
    _figure(_levels_of(_heights(side)))(0)


def _volume() -> str:
    x, y, z = np.meshgrid(*[np.linspace(-2, 2, 128)] * 3, indexing="ij", sparse=True)
    volume = x**2 + y**2 + z**2 + np.sin(3 * x) * np.sin(3 * y) * np.sin(3 * z) - 2

    def peer(ax: Axes) -> None:
        vertices, faces, *_ = marching_cubes(volume, 0)
        ax.plot_trisurf(*vertices.T, triangles=faces)

    def ours(ax: Axes) -> None:
        isoplot.plot3d(isoplot.Grid(volume), ax=ax)

    return race(_figure(peer, "3d"), _figure(ours, "3d"), turns=3)


def _forest() -> str:
    rows, labels = make_moons(300, noise=0.25, random_state=0)
    forest = RandomForestClassifier(random_state=0).fit(rows, labels)
    window = np.transpose([rows.min(axis=0) - 1, rows.max(axis=0) + 1])
    display = partial(DecisionBoundaryDisplay.from_estimator, forest, rows, grid_resolution=800)
    peer = _figure(lambda ax: display(response_method="predict", ax=ax))
    return race(peer, _figure(lambda ax: isoplot.contourf(forest.predict, *window, ax=ax)), turns=3)


def _figure(draw: Draw, projection: str | None = None) -> Job:
    def job(turn: int) -> None:
        canvas = FigureCanvasAgg(Figure())
        draw(canvas.figure.add_subplot(projection=projection))
        canvas.draw()

    return job


def _race_on_networks(draw: Callable, dimensions: int, side: int) -> str:
    """The peer only evaluates. Each turn has a new network, so both times include a compile."""
    axes = np.meshgrid(*[np.linspace(*UNIT, side, dtype="f4")] * dimensions)
    batches = np.split(np.stack(axes, -1).reshape(-1, dimensions), 64)

    def peer(turn: int) -> None:
        f = jax.jit(jax.vmap(network(dimensions, turn + 1)))
        np.concatenate([f(batch) for batch in batches])

    return race(peer, lambda turn: draw(network(dimensions, turn + 1)), turns=3)


def network(dimensions: int, seed: int) -> Callable:
    """A ball that is dented by a network with random weights, as a function of a point."""
    random, sizes = np.random.default_rng(seed), [dimensions, *[64] * 6]
    shapes = zip(sizes, sizes[1:], strict=False)
    layers = [random.normal(0, (2 / rows) ** 0.5, (rows, n)).astype("f4") for rows, n in shapes]

    def f(point: jax.Array) -> jax.Array:
        hidden = point
        for weights in layers:
            hidden = jax.nn.relu(hidden @ weights + 0.1)
        return jnp.linalg.norm(point) - 0.6 + (hidden[::2] - hidden[1::2]).mean() / 2

    return f
