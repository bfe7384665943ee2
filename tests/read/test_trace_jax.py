"""A trace of JAX code has the code's values, and a gradient whatever the code is."""

import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.special
from jax import lax
from jax.scipy import special

from isoplot import Field
from isoplot._graph.complexes import lifted
from isoplot._graph.node import X, Y
from isoplot._program.program import program
from isoplot._read.jax import primitives as jax_primitives
from isoplot._read.jax.trace import trace_jax

POINTS = np.random.default_rng(0).uniform(-3, 3, (2, 14))


@jax.custom_vjp
def backward_only(x):
    return lax.nextafter(x, x) ** 2


backward_only.defvjp(lambda x: (x**2, x), lambda x, change: (2 * x * change,))


def on_host(x):
    result = jax.ShapeDtypeStruct((), x.dtype)
    return jax.pure_callback(np.sin, result, x, vmap_method="sequential")


NAMES = {"jax": jax, "jnp": jnp, "np": np, "lax": lax, "sp": special}
NAMES |= {"backward_only": backward_only, "on_host": on_host}
SETUP = {
    "c": "x > 0",
    "d": "y > -1",
    "n": "jnp.floor(2 * x).astype(int)",
    "r": "jnp.sqrt(x)",
    "z": "x + 1j * y",
    "v": "jnp.stack([x, y, x * y])",
    "m": "jnp.array([[x, y, x * y], [y - 1, 2 * x, x + y]])",
}


def function(code):
    lines = [
        f"{name} = {value}" for name, value in SETUP.items() if re.search(rf"\b{name}\b", code)
    ]
    scope = dict(NAMES)
    exec("\n ".join(["def f(x, y):", *lines, f"return {code}"]), scope)
    return scope["f"]


def check(*codes, rtol=1e-10):
    """Compare with JAX, which compiles all the `codes` at once. Give those that have no bounds."""
    fs, unbounded = list(map(function, codes)), []
    with jax.enable_x64(True):
        together = jax.vmap(lambda x, y: [jnp.asarray(f(x, y)) for f in fs])
        truths = jax.jit(together, compiler_options={"xla_backend_optimization_level": 0})(*POINTS)
    for code, f, truth in zip(codes, fs, map(np.asarray, truths), strict=True):
        tensor = trace_jax(f, [X, Y])
        steps = program(*(part for item in map(lifted, tensor.flat) for part in (item.re, item.im)))
        parts = np.broadcast_arrays(*steps.evaluate(dict(enumerate(POINTS))), POINTS[0])[:-1]
        expected = truth.reshape(len(truth), -1).T.astype(complex)
        assert tensor.shape == truth.shape[1:], code
        np.testing.assert_allclose(parts[::2], expected.real, rtol, 1e-13, err_msg=code)
        np.testing.assert_allclose(parts[1::2], expected.imag, rtol, 1e-13, err_msg=code)
        unbounded += [] if all(operation.bounds for operation in steps.operations) else [code]
    return unbounded


def cases(text):
    return [
        case.strip() for line in text.splitlines() for case in line.split(" ¦ ") if case.strip()
    ]


UNARY = (
    "sqrt rsqrt square exp exp2 expm1 log log1p sin cos tan sinh cosh tanh sign neg abs logistic"
)
UNARY += " asin acos atan asinh acosh atanh"
REAL = "cbrt floor ceil round erf erfc erf_inv lgamma digamma is_finite bessel_i0e bessel_i1e"
BINARY = "add sub mul div pow rem min max atan2 lt le gt ge eq ne"

BOUNDED = {
    "real": [f"lax.{name}(x)" for name in f"{UNARY} {REAL}".split()],
    "complex": [f"lax.{name}(z)" for name in f"{UNARY} real imag conj".split()],
    "binary": [f"lax.{name}({a}, y)" for name in BINARY.split() for a in "xr"],
    "dtypes": cases("""
        c + d ¦ c * d ¦ c ^ d ¦ ~c | d & c ¦ (c + d) * 1.5 ¦ jnp.sum(v > 0) ¦ c == d ¦ c < d
        n // 3 ¦ n % -3 ¦ lax.div(n, 3) ¦ lax.rem(n, 3) ¦ n / 4 ¦ n**3 ¦ r.astype(int) ¦ abs(n)
        x.astype(bool) ¦ z.astype(bool) ¦ c.astype(complex) ¦ c.astype("float32") * y ¦ z != 1j
        jnp.where(c, jnp.float32(0.1), jnp.float32(2)) + y ¦ x * (jnp.float32(0.1) * 3)
        jnp.gcd(n, 6) + jnp.lcm(n, 4) ¦ jnp.isnan(r) ¦ jnp.isinf(x / c) ¦ jnp.nan_to_num(r, nan=2)
        x // 0.7 + x % -0.7 ¦ jnp.fmin(r, y) ¦ jnp.round(x, 1) ¦ jnp.copysign(y, x) ¦ z**-2 ¦ z**z
        lax.clamp(-1.0, x, y) ¦ jnp.heaviside(n, y) ¦ jnp.logaddexp2(x, y) ¦ jnp.log10(z)
        lax.complex(x, y) ¦ jnp.sqrt(x + 0j) ¦ jnp.angle(z) ¦ lax.stop_gradient(x) ¦ jnp.copy(x)
    """),
    "arrays": cases("""
        m.sum(0) ¦ m.prod(1) ¦ m.min() ¦ m.max(1, keepdims=True) ¦ (m > 0).any(0) ¦ (v > -1).all()
        jnp.sum(m, where=m > 0, initial=2.0) ¦ m.mean(1) ¦ m.std() ¦ jnp.nansum(jnp.sqrt(v))
        jnp.cumsum(m, 1) ¦ jnp.cumprod(v) ¦ lax.cummax(m, 1, reverse=True) ¦ lax.cummin(v)
        m @ v ¦ m.T @ m ¦ jnp.outer(v, v) ¦ jnp.einsum("ij,ij->i", m, m) ¦ jnp.cross(v, v**2)
        jnp.ones((2, 4, 3)) @ m[..., None] ¦ jnp.vdot(v * z, v) ¦ jnp.linalg.norm(m, axis=1)
        lax.reshape(m, (6,), (1, 0)) ¦ m.reshape(3, 2) ¦ m[::-1, ::2] ¦ jnp.tile(v, 2) ¦ [*m][1]
        jnp.roll(v, 1) ¦ jnp.split(v, [1])[1] ¦ lax.dynamic_slice(v, [5], [2]) ¦ jnp.trace(m)
        v[np.array([2, 0])] ¦ v.at[1].set(2.0) ¦ jnp.pad(v, 1) ¦ jnp.polyval(v, y) ¦ jnp.eye(3) @ v
        lax.dynamic_update_slice(v, v[:1], [2]) ¦ jnp.sort(jnp.array([3.0, 1, 2])) * v
    """),
    "control": cases("""
        lax.cond(c, jnp.sin, jnp.cos, y) ¦ lax.switch(n, [jnp.sin, jnp.cos, jnp.exp], y)
        lax.select_n(jnp.clip(n, 0, 2).astype("int32"), x, y, x * y) ¦ jax.checkpoint(jnp.sin)(x)
        lax.scan(lambda a, b: (a * b, a + b), x, v, reverse=True)[1] ¦ jnp.select([c, d], [x, y])
        lax.while_loop(lambda s: s[0] < 3, lambda s: (s[0] + 1, s[1] * y), (0, x))[1]
        jax.grad(lambda p: jnp.sin(p[0] * p[1]))(v) ¦ jnp.piecewise(x, [c], [jnp.sin, 2.0])
        jax.nn.relu(x) + jax.nn.softplus(y) ¦ sp.logsumexp(v)
        jnp.interp(v, jnp.array([-2.0, 0, 1]), jnp.array([1.0, -1, 4]) ** 2)
    """),
    "special": cases("""
        sp.i0(x) ¦ sp.i1(x) ¦ jnp.i0(x) ¦ sp.gamma(x) ¦ sp.gammasgn(x) ¦ sp.fresnel(x) ¦ sp.sici(x)
        sp.gammainc(x, y) ¦ sp.gammaincc(x, y) ¦ sp.zeta(x * x + 1.1, 1) ¦ sp.beta(x, y)
    """),
}
LEFT_TO_JAX = """
    x.astype("float32") * 3 ¦ n.astype("uint8") + 200 ¦ n // (n + 1) ¦ n & 3 ¦ v[n % 3]
    jnp.sort(v)[1] ¦ jnp.sort(v)[0] * z ¦ jnp.sort(v)[1] > 0 ¦ jnp.copysign(1.0, jnp.round(x / 3))
    jnp.interp(x, jnp.arange(3.0), jnp.arange(3.0), right="extrapolate")
"""


@pytest.mark.parametrize("group", BOUNDED)
def test_ordinary_code_is_traced_exactly_with_bounds(group):
    assert check(*BOUNDED[group], rtol=1e-6 if group == "special" else 1e-10) == []


def test_what_is_not_known_exactly_is_left_to_jax():
    assert check(*cases(LEFT_TO_JAX), rtol=1e-6) == cases(LEFT_TO_JAX)


def test_every_elementwise_rule_has_a_case():
    codes = [code for group in BOUNDED.values() for code in group]
    names = set(re.findall(r"lax\.(\w+)", " ".join(codes)))
    by_other_spellings = {"add_any", "and", "or", "xor", "not", "igamma", "igammac", "log2"}
    assert set(jax_primitives._ELEMENTWISE) <= names | by_other_spellings


@pytest.mark.parametrize(
    ("code", "slope", "method"),
    [
        ("sp.i0(x)", scipy.special.i1(1.3), "autodiff"),
        ("sp.expi(x)", np.exp(1.3) / 1.3, "autodiff"),
        ("sp.exp1(x)", -np.exp(-1.3) / 1.3, "autodiff"),
        ("jnp.interp(x, jnp.array([0.0, 3]), jnp.array([0.0, 9]))", 3, "autodiff"),
        ("jnp.sort(jnp.stack([x, 2 * x]))[1]", 2, "autodiff"),
        ("backward_only(x)", 2.6, "autodiff"),
        ("on_host(x)", np.cos(1.3), "central"),
    ],
)
def test_any_jax_function_has_a_gradient(code, slope, method):
    field = Field(function(f"{code} + y"))
    assert field.gradient == method
    assert field.grad(1.3, 1.0) == pytest.approx([slope, 1], rel=1e-5)
