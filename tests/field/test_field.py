import math
import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.scipy import special as jax_special
from scipy import special
from scipy.interpolate import CubicSpline

from isoplot import Field
from isoplot._field.function import Function
from isoplot._gradient.autodiff import partials
from isoplot._graph.node import COORDINATES, apply
from isoplot._graph.operations import OPERATIONS, bessel
from isoplot._program.arithmetic import Jax, Nodes

X, Y, Z = np.random.default_rng(0).uniform(0.1, 0.9, (3, 40))


def pointwise(f, *coordinates):
    with jax.enable_x64(True):
        return np.array([float(f(*point)) for point in zip(*coordinates, strict=True)])


def plane_gradient(x, y):
    return np.cos(x) * np.exp(y), np.sin(x) * np.exp(y)


def space_gradient(x, y, z):
    return y * np.cos(z), x * np.cos(z), -x * y * np.sin(z)


@pytest.mark.parametrize("method", ["autodiff", "central", "forward", "own"])
@pytest.mark.parametrize(
    ("f", "gradient", "point"),
    [
        (lambda x, y: np.sin(x) * np.exp(y), plane_gradient, (X, Y)),
        (lambda x, y, z: x * y * np.cos(z), space_gradient, (X, Y, Z)),
    ],
)
def test_gradient_methods_agree_with_known_derivatives(method, f, gradient, point):
    field = Field(f, gradient=gradient if method == "own" else method)
    expected = np.stack(gradient(*point), axis=-1)
    size = np.linalg.norm(expected, axis=-1)
    assert field.gradient == (gradient if method == "own" else method)
    assert field.grad(*point) == pytest.approx(expected, abs=1e-6)
    assert field.normal(*point) == pytest.approx(expected / size[:, None], abs=1e-5)
    assert field.distance(*point) == pytest.approx(np.abs(f(*point)) / size, rel=1e-5)


@pytest.mark.parametrize("method", ["central", "forward"])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_differences_follow_the_scale_of_the_point(method, scale):
    field = Field(lambda x, y: np.sin(x / scale) * np.exp(y / scale), gradient=method)
    expected = np.stack(plane_gradient(X, Y), axis=-1)
    assert field.grad(X * scale, Y * scale) * scale == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("x", [0, 1e-17, 1e6])
def test_central_differences_find_the_scale_of_the_function(x):
    field = Field(lambda x, y: np.sin(x) + y + 1, gradient="central")
    assert field.grad(x, 0) == pytest.approx([np.cos(x), 1], abs=1e-6)


SMOOTH = [op for op in OPERATIONS.values() if not (op.logical or op.selective or not op.jax)]


@pytest.mark.parametrize(
    "op", SMOOTH + [bessel(f"{k}v", 2) for k in "jyik"], ids=lambda op: op.name
)
def test_every_operation_has_the_right_gradient_and_jax_form(op):
    f = Function(apply(op, *COORDINATES[: op.arity]), None, method="autodiff")
    point = [X + (op.name == "arccosh"), Y]
    value, gradient = f.value_and_gradient(point)
    expected = Function(f.node, None, method="central").value_and_gradient(point)[1]
    assert f.is_differentiable
    nodes = partials(f.program, Nodes(), COORDINATES[:2])[1]
    assert all(node.has_bounds for node in nodes) or op.name == "digamma"
    assert gradient == pytest.approx(expected, rel=1e-5, abs=1e-7)
    with jax.enable_x64(True):
        assert np.asarray(f.program.run(Jax(), dict(enumerate(point)))[0]) == pytest.approx(value)


def iterated(x, y):
    z = x + 1j * y
    for _ in range(4):
        z = z * z + (0.1 - 0.2j)
    return abs(z) - 1


TRACED = [
    "xp.hypot(x, y) + xp.arctan2(y, x) + x % 0.3 + x // 0.2",
    "xp.where(x > y, xp.sqrt(x), xp.log10(y)) + xp.clip(x, 0.3, 0.6)",
    "xp.linalg.norm(xp.array([x, y - 1]))",
    "xp.linalg.norm(xp.maximum(xp.stack([x, y], axis=-1) - 0.4, 0), axis=-1)",
    "xp.linalg.norm(xp.stack([xp.stack([x, y]), xp.stack([y, x * y])]), keepdims=True)[0, 0]",
    "xp.dot(xp.array([x, y]), xp.array([[1.0, 2], [3, 4]]) @ xp.array([y, x]))",
    "xp.sum(xp.stack([x, y, x * y]) ** 2) + xp.max(xp.stack([x, y])[::-1])",
    "xp.abs(xp.exp(x + 1j * y) / (1 + (x - 1j * y) ** 3)) + xp.angle(xp.sqrt(x + 1j * y))",
    "xp.real(xp.sin(x + 1j * y)) + xp.imag(xp.log(x + 1j * y) * xp.cosh(y * 1j + x))",
    "xp.polyval(xp.array([1.0, -2, 3]), x) + xp.sinc(y) + xp.round(5 * x) + xp.sign(y - 0.5)",
    "(x > 0.5) * y + xp.heaviside(x - y, 0.5) + xp.logaddexp(x, y) + xp.zeros_like(x)",
    "sp.gamma(x) + sp.erf(y) + sp.gammaln(y) + sp.expit(x) + 2**x + x**y + xp.log2(x)",
]


@pytest.mark.parametrize("library", [(np, special), (jnp, jax_special)], ids=["numpy", "jax"])
@pytest.mark.parametrize("formula", TRACED)
def test_ordinary_mathematics_is_traced_with_bounds(formula, library):
    f = eval(f"lambda x, y: {formula}", dict(zip(("xp", "sp"), library, strict=True)))
    field = Field(f)
    assert field.gradient == "autodiff"
    assert field._formula.root.has_bounds
    assert field(X[:6], Y[:6]) == pytest.approx(pointwise(f, X[:6], Y[:6]))
    assert field.grad(X, Y) == pytest.approx(Field(f, gradient="central").grad(X, Y), abs=1e-4)


def test_loops_of_fixed_length_are_traced():
    def looped(x, y):
        return jax.lax.fori_loop(0, 3, lambda k, value: jnp.sin(value) + k * y, x)

    for f in (looped, iterated):
        assert Field(f)._formula.root.has_bounds
        assert Field(f)(X[:4], Y[:4]) == pytest.approx(pointwise(f, X[:4], Y[:4]))


def test_jax_code_with_no_rule_still_gets_autodiff():
    field = Field(lambda x, y: jax.lax.while_loop(lambda v: v < 1, lambda v: 2 * v, x) * y)
    assert field.gradient == "autodiff"
    assert field.grad(0.3, 2.0) == pytest.approx([8, 1.2])


def in_place(x, y):
    x *= 2
    x[x > 1] = 1
    return x + y


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        (lambda x, y: math.sin(x) + y, np.sin(X) + Y),
        (lambda x, y: x if x > y else 2 * y, np.where(X > Y, X, 2 * Y)),
        (lambda x, y: np.linalg.norm(np.array([x, y], dtype=float)), np.hypot(X, Y)),
        (lambda x, y: np.linalg.det([[x, 1], [1, y]]), X * Y - 1),
        (lambda x, y: np.c_[x, y].astype(float) @ [1, 2], X + 2 * Y),
        (lambda x, y: special.struve(0, x) - y, special.struve(0, X) - Y),
        (lambda x, y: x if isinstance(x, float) else y, X),
        (lambda x, y: math.sqrt(x - 0.5), np.sqrt(np.where(X < 0.5, np.nan, X - 0.5))),
        (in_place, np.minimum(2 * X, 1) + Y),
    ],
)
def test_a_black_box_means_what_it_returns_for_one_point(f, expected):
    field = Field(f)
    assert field.gradient == "central"
    assert field(X, Y) == pytest.approx(expected, nan_ok=True)


def test_an_explicit_function_has_the_value_y_minus_f():
    spline = CubicSpline([0, 0.3, 0.6, 1], [0, 0.09, 0.36, 1])
    for field in (Field(spline), Field(np.square), Field(np.square, gradient=lambda x: 2 * x)):
        assert field(X, Y) == pytest.approx(Y - X**2)
        assert field.grad(X, Y) == pytest.approx(np.c_[-2 * X, 1 + 0 * X], abs=1e-6)


def test_the_value_of_a_comparison_is_negative_where_it_holds():
    assert Field(lambda x, y: x > y)(3, 1) == -2
    assert Field(lambda x, y: x < y)(3, 1) == Field(lambda x, y: x == y)(3, 1) == 2
    with pytest.raises(ValueError, match="compound"):
        Field(lambda x, y: (x > 0) & (y > 0))(1, 1)


def test_parameters_change_with_no_new_trace():
    calls = []

    def f(a, x, y):
        calls.append(a)
        return a * x + y

    field = Field(f, params={"a": 2})
    calls.clear()
    assert (field.with_params(a=5)(1, 1), field(1, 1), calls) == (6, 3, [])


def test_a_parameter_may_count_a_loop_or_have_a_default():
    field = Field(lambda x, y, n, a=1.0: sum(a * x**k for k in range(n)) + y, params={"n": 2})
    assert field.gradient == "autodiff"
    assert (field(2, 0), field.with_params(n=3)(2, 0), field.with_params(a=2)(2, 0)) == (3, 7, 6)


def test_variables_name_and_order_the_coordinates():
    assert Field(lambda k, w: k - 2 * w, variables=("w", "k"))(1, 5) == 3
    assert Field(lambda *p: p[0] - 2 * p[1], variables=("u", "v"))(1, 5) == -9


def test_a_callable_is_read_afresh_and_a_field_keeps_its_trace():
    for xp in (np, jnp):
        held = [1.0]

        def f(x, y, xp=xp, held=held):
            return xp.sin(x) + held[0]

        before = Field(f)
        held[0] = 2.0
        assert (before(0, 0), Field(f)(0, 0)) == (1, 2)


@pytest.mark.parametrize("xp", [np, jnp])
@pytest.mark.parametrize("method", ["autodiff", "central"])
def test_a_field_works_inside_another_function(xp, method):
    inner = Field(lambda x, y, a: x**2 + a * y**2, params={"a": 3}, gradient=method)
    outer = Field(lambda x, y: xp.sin(x) * inner.grad(x, y)[..., 1] + inner(y, x))
    assert outer(X, Y) == pytest.approx(np.sin(X) * 6 * Y + Y**2 + 3 * X**2)


def test_the_gradient_is_finite_inside_a_box():
    def box(x, y):
        a, b = abs(x) - 1, abs(y) - 1
        outside = np.sqrt(np.maximum(a, 0) ** 2 + np.maximum(b, 0) ** 2)
        return outside + np.minimum(np.maximum(a, b), 0)

    assert Field(box, gradient="autodiff").grad(0.9, 0.2).tolist() == [1, 0]


def test_a_field_pickles():
    assert pickle.loads(pickle.dumps(Field(np.hypot)))(3, 4) == 5


@pytest.mark.parametrize("sin", [np.sin, math.sin, jnp.sin])
def test_a_bug_in_f_is_the_users_to_see(sin):
    with pytest.raises(KeyError, match="oops"):
        Field(lambda x, y: sin(x) + {}["oops"])(X, Y)


@pytest.mark.parametrize(
    ("f", "options", "message"),
    [
        (3, {}, "f must be a function"),
        (lambda: 1, {}, "1, 2 or 3 coordinates"),
        (lambda a, b, c, d: 1, {}, "params="),
        (lambda x, y, *, a: 1, {}, "requires the argument 'a'"),
        (lambda x, y: x + 1j * y, {}, r"a gradient needs real ones; use abs\(f\)"),
        (lambda x, y: complex(x, y), {}, r"abs\(f\)"),
        (lambda x, y: (x, y), {}, "one number for each point"),
        (lambda x, y: np.zeros(3) + float(x), {}, "one number for each point"),
        (lambda x, y: None, {}, "must return a number"),
        (np.hypot, {"gradient": "exact"}, "gradient must be one of"),
        (np.hypot, {"gradient": lambda x, y: x}, "2 partial derivatives"),
        (np.hypot, {"params": {"a": 1}}, "params names 'a'"),
        (math.atan2, {"gradient": "autodiff"}, "black box"),
    ],
)
def test_bad_input_is_named(f, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Field(f, **options).grad(X, Y)


def test_another_gradient_keeps_what_a_field_read():
    radius = [1.0]
    field = Field(lambda x, y: x * x + y * y - radius[0])
    radius[0] = 5.0
    assert Field(field, gradient="central")(0, 0) == -1


def test_a_vectorized_function_has_the_arguments_of_the_plain_one():
    assert Field(np.vectorize(lambda x, y: max(x, y)))([1, 4], [3, 2]).tolist() == [3, 4]
