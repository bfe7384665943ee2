"""A grid interpolates its values, has true bounds, and stands for f wherever f does."""

import pickle

import numpy as np
import pytest
import xarray as xr
from matplotlib.figure import Figure
from scipy.interpolate import RegularGridInterpolator

import isoplot
from isoplot import Grid
from isoplot._graph.intervals.core import between
from isoplot._program.program import program

X, Y = np.linspace(-2, 2, 81), np.linspace(-1.5, 1.5, 61)
RADIUS = np.hypot(X, Y[:, None])
SIDE = np.linspace(-2, 2, 41)
BALL = np.linalg.norm(np.meshgrid(SIDE, SIDE, SIDE), axis=0)


def uneven(random, shape):
    return [np.cumsum(random.uniform(0.1, 1, count)) for count in shape]


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_linear_grid_agrees_with_scipy_in_either_direction(dimensions):
    random = np.random.default_rng(dimensions)
    values = random.normal(size=(5, 6, 7)[:dimensions])
    axes = uneven(random, values.shape)
    axes[0] = axes[0][::-1]
    grid = Grid(values, order="xyz"[:dimensions], **dict(zip("xyz", axes, strict=False)))
    points = random.uniform(0, 4, (500, dimensions))
    expected = RegularGridInterpolator(axes, values, bounds_error=False)(points)
    assert np.isfinite(expected).any() and np.isnan(expected).any()
    np.testing.assert_allclose(grid(*points.T), expected, atol=1e-12)


def test_a_cubic_grid_gives_a_cubic_and_its_gradient_exactly():
    x, y = uneven(np.random.default_rng(0), (7, 6))
    field = isoplot.Field(Grid(x**3 - x * y[:, None] ** 2, x=x, y=y, method="cubic"))
    assert field(2.0, 1.5) == pytest.approx(3.5)
    assert np.ravel(field.grad(2.0, 1.5)) == pytest.approx([9.75, -6])


@pytest.mark.parametrize("method", ["linear", "cubic"])
@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_bounds_hold_every_value_in_a_box(method, dimensions, seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=(19, 11, 6)[:dimensions])
    values[random.random(values.shape) < 0.02 * seed] = np.nan
    axes = dict(zip("xyz", uneven(random, values.shape), strict=False))
    grid = Grid(values, order="xyz"[:dimensions], method=method, **axes)
    low = random.uniform(-0.5, [[x[-1]] for x in axes.values()], (dimensions, 400))
    high = low + 10 ** random.uniform(-3, 1, low.shape)
    (bounds,) = program(grid._reading.root).bound(dict(enumerate(map(between, low, high))))
    inside = grid(*(low[:, None] + random.random((dimensions, 200, 400)) * (high - low)[:, None]))
    assert not ((inside < bounds.lo - 1e-12) | (inside > bounds.hi + 1e-12)).any()
    assert np.isnan(inside[:, bounds.empty]).all() and bounds.empty.any()
    assert np.isfinite(inside[:, bounds.continuous]).all() and bounds.continuous.any()


def test_one_cell_in_a_million_is_not_overlooked():
    values = np.ones((1000, 1000), np.int8)
    values[617, 283] = -1
    points = np.vstack(isoplot.polylines(Grid(values), size=(100, 100)))
    assert np.abs(points - [283, 617]).max() < 2


def test_gaps_are_the_cells_around_a_masked_value():
    grid = Grid(np.ma.masked_equal(np.arange(25).reshape(5, 5), 12))
    assert np.isnan(grid([1.1, 2.9, 2], [2.9, 1.1, 2])).all()
    assert grid([0.9, 3.5], [2, 2]) == pytest.approx([10.9, 13.5])


@pytest.mark.parametrize("indexing", ["xy", "ij"])
def test_coordinates_may_come_from_meshgrid(indexing):
    x, y = np.meshgrid(X, Y, indexing=indexing)
    assert Grid(x + 10 * y, x=x, y=y)(0.33, -0.71) == pytest.approx(-6.77)


def test_a_grid_works_inside_a_condition_and_pickles():
    radius = pickle.loads(pickle.dumps(Grid(RADIUS, x=X, y=Y)))
    area = isoplot.polygons(lambda x, y: (radius(x, y) < 1) & (y > 0)).area
    assert area == pytest.approx(np.pi / 2, rel=0.005)


def test_booleans_stand_for_where_they_are_true():
    disc = Grid(RADIUS < 1, x=X, y=Y)
    assert isoplot.polygons(disc).area == pytest.approx(np.pi, rel=0.02)
    assert disc(0.0, 0.0) == 1
    (path,) = isoplot.contour(disc, levels=[0.5], ax=Figure().add_subplot()).get_paths()
    assert np.hypot(*path.vertices.T) == pytest.approx(1, abs=0.04)
    ball = isoplot.mesh(Grid(BALL < 1, x=SIDE, y=SIDE, z=SIDE), resolution=48)
    assert ball.volume == pytest.approx(4 / 3 * np.pi, rel=0.05)


def test_the_extent_is_the_window_of_a_slice_too():
    grid, ax = Grid(BALL, x=SIDE, y=SIDE + 5, z=SIDE / 2), Figure().add_subplot()
    isoplot.contourf(lambda x, y: grid(x, y, 0), ax=ax)
    assert ax.axis() == pytest.approx((-2, 2, 3, 7))


def test_a_tall_height_is_coloured_over_its_own_range():
    grid = Grid(500 + 100 * RADIUS, x=X, y=Y)
    surface = isoplot.plot3d(grid, cmap="terrain", ax=Figure().add_subplot(projection="3d"))
    assert surface.get_clim() == pytest.approx((500, 750), abs=15)


def test_a_data_array_labels_its_axes_and_colour_bar():
    array = xr.DataArray(RADIUS, {"lat": Y, "lon": X}, name="depth", attrs={"units": "m"})
    ax = (figure := Figure()).add_subplot()
    bar = figure.colorbar(isoplot.contourf(array, ax=ax))
    assert (ax.get_xlabel(), ax.get_ylabel(), bar.ax.get_ylabel()) == ("lon", "lat", "depth [m]")
    assert ax.axis() == pytest.approx((-2, 2, -1.5, 1.5))


@pytest.mark.parametrize(
    ("cause", "make"),
    [
        ("Grid", lambda: isoplot.polylines(RADIUS)),
        ("order", lambda: Grid(RADIUS.T, x=X, y=Y)),
        ("curvilinear", lambda: Grid(RADIUS, x=X + Y[:, None], y=Y)),
        ("date2num", lambda: Grid(RADIUS, x=np.arange(81).astype("datetime64[D]"))),
        ("rise or only fall", lambda: Grid(RADIUS, x=X**2)),
        ("real numbers", lambda: Grid(1j * RADIUS)),
    ],
)
def test_a_refusal_names_its_cause(cause, make):
    with pytest.raises((TypeError, ValueError), match=cause):
        make()


def test_a_volume_far_from_the_origin_is_framed():
    ball = isoplot.mesh(Grid(BALL - 1, x=SIDE + 90, y=SIDE, z=SIDE - 40), resolution=16)
    assert ball.bounds == pytest.approx(np.array([[89, -1, -41], [91, 1, -39]]), abs=0.1)
