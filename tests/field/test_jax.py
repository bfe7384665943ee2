"""Functions as JAX's users write them, and JAX's transformations through isoplot."""

import math
import subprocess
import sys
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import interpolate, stats

import isoplot
from isoplot import Field, sdf

WINDOW = (-2.03, 1.98), (-1.49, 1.52)
SMALL = {"size": (48, 36), "refine": False}
TURN = np.array([[0.6, -0.8], [0.8, 0.6]])


def assert_unit_circle(f, **options):
    (loop,) = isoplot.polylines(f, *WINDOW, size=(200, 150), **options)
    assert np.allclose(np.hypot(*loop.T), 1, atol=2e-3) and (loop[0] == loop[-1]).all()


def assert_slope(loss, at, step=1e-2):
    """`jax.grad`, bare and under `jit`, agrees with a difference of plain calls."""
    expected = (float(loss(at + step)) - float(loss(at - step))) / (2 * step)
    assert abs(expected) > 1e-3
    for slope in jax.grad(loss), jax.jit(jax.grad(loss)):
        assert slope(at) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize(
    "f",
    [
        lambda p: p[0] ** 2 + p[1] ** 2 - 1,
        lambda p: float(p[0]) ** 2 + p[1] ** 2 - 1,
        lambda p: jnp.asarray(p) @ p - 1,
        lambda rows: np.hypot(rows[:, 0], rows[:, 1]) - 1,
        lambda rows: np.linalg.norm(rows, axis=1, keepdims=True) - 1,
        lambda rows: [float(x) ** 2 + y**2 - 1 for x, y in rows],
        jax.jit(jax.vmap(lambda p: jnp.linalg.norm(p) - 1)),
    ],
)
def test_a_function_of_a_point_or_of_rows(f):
    assert_unit_circle(f)


def test_a_function_of_a_number_or_a_point():
    def f(p):
        return jnp.linalg.norm(p) - 1

    with pytest.warns(isoplot.IsoplotWarning, match="variables=2"):
        assert Field(f)(3.0, 4.0) == 2
    assert Field(f, variables=1)(3.0, 4.0) == 2 and Field(f, variables=2)(3.0, 4.0) == 4
    assert Field(f, variables=3).gradient == "autodiff"
    assert isoplot.sample(f, (2, 4), (3, 5), size=(1, 1)) == 4
    assert isoplot.mesh(f, resolution=32).area == pytest.approx(4 * np.pi, rel=0.02)
    assert Field(lambda x: 3.0)(1.0, 5.0) == 2


def test_the_gradient_of_a_function_of_a_point_takes_a_point_too():
    field = Field(lambda p: p[0] * p[1], gradient=lambda p: 7 * p[::-1])
    assert field.grad(2.0, 3.0).tolist() == [21, 14]


def test_an_interpolator_of_rows_that_refuses_other_points():
    x = np.linspace(100, 104, 5)
    f = interpolate.RegularGridInterpolator((x, x), np.subtract.outer(x, x))
    assert np.allclose(*np.concatenate(isoplot.polylines(f, (101, 103), (101, 103))).T)


def test_numpy_weights_that_the_user_has_compiled():
    def f(x, y):
        return jnp.square(jnp.array([x, y]) @ TURN).sum() - 1

    trained = jax.jit(f)
    trained(0.0, 0.0)
    assert_unit_circle(f)
    assert_unit_circle(trained)
    assert f(1.0, 1.0) == pytest.approx(1) and trained(1.0, 1.0).dtype == np.float32


def random_plane(x, y):
    w = jax.random.normal(jax.random.key(0), (3,))
    return w[0] * x + w[1] * y + w[2]


@pytest.mark.parametrize(
    "f",
    [
        random_plane,
        lambda x, y: stats.norm.cdf(np.asarray(random_plane(x, y))),
        lambda x, y: jnp.sin(jnp.floor(x) * 127.1 + jnp.floor(y) * 311.7) * 43758.5 % 1,
    ],
)
def test_f_keeps_its_own_values(f):
    own = jax.jit(f) if "floor" in f.__code__.co_names else f  # which rounds a hash its own way
    x, y = np.array([[0.5, 7.5, -40.25], [0.25, 3.5, 19.5]])
    assert np.allclose(Field(f)(x, y), own(jnp.array(x), jnp.array(y)), atol=0.01)


def test_a_deep_zoom_of_a_formula_stays_exact():
    centre = np.array([1 + 3e-9, 0])

    def f(x, y):
        return jnp.square(jnp.array([x, y]) - centre).sum() - 1e-16

    (loop,) = isoplot.polylines(f, (1 - 2e-8, 1 + 2e-8), (-2e-8, 2e-8), size=(100, 100))
    assert np.allclose(np.hypot(*(loop - centre).T) * 1e8, 1, atol=0.01)


def cone_network(radius, dimensions=2, count=64, activation=jax.nn.relu):
    """Weights with which two hidden layers give about |p| - radius, and that function."""
    directions = np.random.default_rng(0).normal(size=(dimensions, count))
    first = jnp.array(directions / np.linalg.norm(directions, axis=0))

    def f(p, weights):
        hidden = jax.nn.relu(activation(p @ weights["first"]) @ weights["second"])
        return hidden.mean() * (np.pi if dimensions == 2 else 4) - weights["radius"]

    return f, {"first": first, "second": jnp.eye(count), "radius": jnp.array(radius)}


def test_a_training_loop_traces_and_compiles_once():
    f, weights = cone_network(0.5)
    calls, compiles = [], []

    def counted(p, weights):
        calls.append(p)
        return f(p, weights)

    ax = Figure(figsize=(2, 2)).add_subplot()
    curve = isoplot.plot(counted, *WINDOW, ax=ax, params={"weights": weights})
    steps = [weights | {"radius": jnp.array(radius)} for radius in (0.6, 0.9)]
    calls.clear()
    jax.monitoring.register_event_duration_secs_listener(
        lambda name, *_, **__: compiles.append(name)
    )
    for step in steps:
        curve.set_params(weights=step)
        points = curve.get_xydata()
        assert not calls and not any("backend_compile" in name for name in compiles)
    assert np.allclose(jax.vmap(f, (0, None))(points, step), 0, atol=2e-3)


@pytest.mark.parametrize("squash", [lambda v: v, lambda v: jnp.tanh(30 * v), lambda v: 1e4 * v**3])
def test_a_network_is_drawn_from_f_itself(squash):
    f, weights = cone_network(0.6)
    (loop,) = isoplot.polylines(lambda p: squash(f(p, weights)), *WINDOW, size=(400, 300))
    assert np.allclose(jax.vmap(f, (0, None))(loop, weights), 0, atol=2e-3)


def test_a_network_in_space_has_no_hole():
    f, weights = cone_network(0.6, 3)
    box, size = [(-1, 1)] * 3, (120, 90)
    solid = isoplot.mesh(lambda p: f(p, weights) < 0, *box, resolution=40)
    assert solid.is_volume
    assert np.allclose(jax.vmap(f, (0, None))(solid.vertices, weights), 0, atol=5e-3)
    camera = isoplot.Camera((0, -4, 0), height=2)
    depth = isoplot.raymarch(f, *box, size=size, camera=camera, params={"weights": weights}).depth
    shadow = solid.convex_hull.area_faces @ np.abs(solid.convex_hull.face_normals[:, 1]) / 2
    assert np.isfinite(depth).sum() * (2 / size[1]) ** 2 == pytest.approx(shadow, rel=0.02)


@pytest.mark.parametrize(
    "loss",
    [
        lambda r: Field("x^2 + y^2 = r^2", params={"r": r})(0.3, 0.4),
        lambda r: Field(lambda x, y: np.hypot(x, y) - r * r).distance(3.0, 4.0),
        lambda r: Field(lambda x, y: jnp.hypot(x, r * y)).normal(3.0, 4.0)[0],
        lambda r: Field("y = {x > 0: sqrt(a x), a}", params={"a": r})(jnp.array([-1, 2]), 0).sum(),
        lambda r: Field("J_0(a x) = y", params={"a": r})(1.0, 0.0),
        lambda r: isoplot.Grid([[0, 1], [2, 5]])(r / 2, 0.3),
        lambda r: isoplot.sample(lambda x, y: r * r * x * x + y, *WINDOW, size=(8, 6)).sum(),
        lambda r: isoplot.render("x^2 + y^2 < r^2", *WINDOW, params={"r": r}, **SMALL).sum(),
        lambda r: isoplot.render(
            sdf.circle(r), (-2, 2), (-2, 2), size=(65, 65), refine=False
        ).sum(),
        lambda r: isoplot.distance(lambda p: p[1] - r * p[0], *WINDOW, **SMALL)[0].sum(),
    ],
)
def test_gradients_pass_through(loss):
    assert_slope(loss, 1.1, step=2e-3)


@pytest.mark.parametrize(
    "shape",
    [
        lambda s: sdf.sphere(s).translate((s, 0, 0)) | sdf.box(0.2),
        lambda s: sdf.rounded_box((s, 2, 1), s / 9).rotate(30 * s, "y").scale(s),
        lambda s: sdf.box(8 * s),
        lambda s: sdf.torus(s, s / 3).twist(9 * s).shell(s / 9),
        lambda s: sdf.capsule((0, 0, 0), jnp.array([s, 1, 0]), s / 4).bend(s).offset(s),
        lambda s: sdf.cylinder(s, s).union(sdf.octahedron(s), smooth=s),
        lambda s: sdf.ellipsoid((s, 1, 2)).slice(s / 3).extrude(s),
    ],
)
def test_gradients_by_a_shapes_size(shape):
    assert_slope(lambda size: shape(size)(3.0, 0.4, 0.9), 1.1)


def test_gradients_are_finite_at_corners():
    assert jax.grad(lambda x: sdf.box(2)(x, 0.1, 0.2))(0.7) == 1
    assert jax.jit(Field("hypot(x, y) - 1").grad)(0.0, 0.0).tolist() == [0, 0]


def test_gradients_by_a_networks_weights():
    f, weights = cone_network(0.6)
    assert_slope(
        lambda r: isoplot.render(
            lambda p, w: f(p, w) < 0, *WINDOW, params={"w": weights | {"radius": r}}, **SMALL
        ).sum(),
        jnp.array(0.8),
        step=0.05,
    )


def test_many_pictures_at_once():
    def picture(r):
        return isoplot.render("x^2 + y^2 = r^2", *WINDOW, params={"r": r}, **SMALL)

    assert type(picture(1.0)) is np.ndarray
    assert np.allclose(jax.vmap(picture)(jnp.array([0.5, 1.0]))[1], picture(1.0), atol=1e-3)


@pytest.mark.parametrize(
    "loss",
    [
        lambda r: isoplot.polygons("x^2 + y^2 < r^2", *WINDOW, params={"r": r}).area,
        lambda r: isoplot.render(lambda x, y: jnp.hypot(x, y) - r, *WINDOW).sum(),
        lambda r: isoplot.polylines(sdf.circle(r))[0].sum(),
        lambda r: isoplot.mesh(sdf.sphere(r)).volume,
        lambda r: isoplot.raymarch(lambda x, y, z: x - r).depth.min(),
        lambda r: isoplot.plot("y = a x", params={"a": r}, ax=Figure().add_subplot()),
        lambda r: isoplot.sample(lambda x, y: stats.norm.cdf(x) * r, *WINDOW).sum(),
    ],
)
def test_a_gradient_is_never_silently_zero(loss):
    with pytest.raises(TypeError, match="refine=False"):
        jax.grad(loss)(1.0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_process_draws_or_raises_but_never_hangs():
    script = """
import math, multiprocessing, isoplot, jax.numpy as jnp, numpy as np
field = isoplot.Field(lambda x, y: jnp.sort(jnp.array([x, y]))[0])
field(1.0, 2.0)

def frames(_):
    return [isoplot.raymarch(isoplot.sdf.torus(), size=(64, 48)).depth.min() for _ in range(50)][-1]

def plain(_):
    return isoplot.Field(lambda x, y: math.hypot(x, y))(3, 4)

def values(kind):
    try:
        return isoplot.Field(lambda p: jnp.ones(2) @ p) if kind else field(1.0, 2.0)
    except RuntimeError as error:
        return str(error)

with multiprocessing.get_context("fork").Pool(1) as pool:
    print(np.isfinite(pool.map(frames, [0])), pool.map(plain, [0])[0] == 5)
    print(pool.map(values, [0, 1]))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert done.stdout.count("True") == done.stdout.count("get_context('spawn')") == 2


@pytest.mark.parametrize("options", [{}, {"variables": 2}])
def test_a_function_of_any_arguments_may_take_rows(options):
    def apply(radius, *inputs, train=False):
        return jnp.linalg.norm(inputs[0], axis=-1) - radius

    assert_unit_circle(partial(apply, 1.0), **options)
    assert_unit_circle(lambda *point: point[0] ** 2 + point[1] ** 2 - 1, variables=2)


def test_a_random_key_among_the_weights_needs_no_new_trace():
    def network(p, weights):
        calls.append(p)
        return jnp.tanh(jnp.tanh(p @ weights["first"]) @ weights["second"]).sum(-1)

    def weights(seed):
        key = jax.random.key(seed)
        first, second = (jax.random.normal(key, (rows, 16)) for rows in (2, 16))
        return {"first": first, "second": second, "key": key}

    calls, point = [], jnp.array([0.3, 0.4])
    field = Field(network, params={"weights": weights(0)})
    calls.clear()
    value = field.with_params(weights=weights(1))(*point)
    assert not calls and value == pytest.approx(float(network(point, weights(1))), abs=1e-5)


def test_a_wide_network_is_drawn_from_itself():
    random = np.random.default_rng(0)
    first, second = (random.normal(size=(n, 700)).astype("f4") / n**0.5 for n in (3, 700))

    def f(p):
        return jnp.linalg.norm(p) - 0.7 + jax.nn.relu(jax.nn.relu(p @ first) @ second).mean()

    mesh = isoplot.mesh(f, *[(-1, 1)] * 3, resolution=24)
    assert mesh.is_watertight and np.abs(jax.vmap(f)(mesh.vertices)).max() < 5e-3


@pytest.mark.parametrize(
    "loss",
    [
        lambda a: Field(lambda x, y: math.sin(x) - y)(a, 1.0),
        lambda a: isoplot.Grid(a * jnp.ones((3, 3)))(0.5, 0.5),
        lambda a: sdf.cone(a)(1.0, 1.0, 1.0),
    ],
)
def test_what_has_no_gradient_says_so(loss):
    with pytest.raises(TypeError, match="JAX tracer"):
        jax.grad(loss)(1.0)


def test_gradients_by_a_polygons_radius_and_through_an_integral():
    assert_slope(lambda r: sdf.regular_polygon(5, r)(1.0, 1.0), 1.0)
    assert_slope(lambda a: Field("integral(exp(-a t^2), t, 0, x)", params={"a": a})(1.0, 1.0), 1.0)
