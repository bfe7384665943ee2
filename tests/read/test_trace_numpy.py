"""A trace of NumPy code has the values, shape and dtype of the code itself, or is refused."""

import functools
import itertools
import operator
import re
from fractions import Fraction

import numpy as np
import pytest
from scipy import special

from isoplot import Field
from isoplot._graph.complexes import Complex, Unordered, call_scalar, lifted
from isoplot._graph.functions import Untraceable
from isoplot._graph.intervals.core import Interval
from isoplot._graph.node import X, Y, in_order
from isoplot._program.program import program
from isoplot._read.numpy.symbol import TRACERS
from isoplot._read.numpy.trace import trace_numpy

POINTS = np.random.default_rng(0).uniform(-3, 3, (2, 14))
NAMES = {"np": np, "sp": special, "ft": functools, "op": operator, "Fraction": Fraction}

# Each of these is made only for code that names it.
SETUP = {
    "c": "x > 0",
    "d": "y > -1",
    "n": "np.floor(2 * x).astype(int)",
    "k": "np.floor(y).astype(int) ** 2 + 1",
    "r": "np.sqrt(x)",
    "z": "x + 1j * y",
    "v": "np.stack([x, y, x * y])",
    "m": "np.stack([np.stack([x, y, x * y]), np.stack([y - 1, 2 * x, x + y])])",
}


def function(code):
    *steps, result = code.split("; ")
    used = re.findall(r"\w+", code)
    lines = [f"{name} = {value}" for name, value in SETUP.items() if name in used]
    scope = dict(NAMES)
    exec("\n ".join(["def f(x, y):", *lines, *steps, f"return {result}"]), scope)
    return scope["f"]


def nodes(tensor):
    return [part for item in map(lifted, tensor.flat) for part in (item.re, item.im)]


def check(f, rtol=1e-11):
    """Compare with f itself, and tell whether the trace has bounds."""
    results = []
    tensor = trace_numpy(lambda x, y: results.append(f(x, y)) or results[0], [X, Y])
    steps = program(*nodes(tensor))
    parts = np.broadcast_arrays(*steps.evaluate(dict(enumerate(POINTS))), POINTS[0])[:-1]
    with np.errstate(all="ignore"):
        expected = [f(x, y) for x, y in POINTS.T]
    if hasattr(results[0], "is_array"):
        assert results[0].dtype == np.asarray(expected[0]).dtype
    assert tensor.shape == np.shape(expected[0])
    expected = np.reshape(expected, (len(expected), -1)).T.astype(complex)
    np.testing.assert_allclose(parts[::2], expected.real, rtol, 1e-14)
    np.testing.assert_allclose(parts[1::2], expected.imag, rtol, 1e-14)
    return all(operation.bounds for operation in steps.operations)


def cases(text):
    return [
        case.strip() for line in text.splitlines() for case in line.split(" ¦ ") if case.strip()
    ]


BOUNDED = """
    c + d ¦ c * d ¦ (c + d) * 1.5 ¦ c + d + 1 ¦ 1 + c + d ¦ c + True ¦ c / 2 ¦ 2**c ¦ c**2 ¦ c == d
    c ^ d ¦ ~c | d ¦ sum([c, d]) ¦ c * 1 - d ¦ abs(c) + abs(d) ¦ np.add(c, d, dtype=float)
    ft.reduce(op.add, [c, d]) ¦ np.sum(v > 0) ¦ np.prod(v > 0) ¦ np.mean(v > 0)
    np.sum(np.array([x, y]) ** 2) ¦ np.linalg.norm([x, y])
    n // 3 + n % -3 ¦ n / k ¦ n**2 ¦ np.fmod(n, 3) ¦ np.gcd(n, k) + np.lcm(n, k) ¦ (-x).astype(int)
    x // 0.7 + x % -0.7 ¦ np.stack(divmod(x, y)) ¦ np.stack(np.modf(x)) ¦ np.ldexp(x, n)
    x.astype(bool) ¦ c.astype(int) + d ¦ np.astype(v, complex) ¦ x * np.float32(0.1) ¦ 10**30 * x
    x * Fraction(1, 3) + y ¦ x * np.arange(3, dtype=np.uint8) ¦ x + [1, 2] ¦ x[..., None] ¦ x.copy()
    r != r ¦ np.fmin(r, y) ¦ np.minimum(r, y) ¦ np.where(r, 1, 2) ¦ np.logical_not(r) ¦ r < y
    np.nan_to_num(r) ¦ np.nan_to_num(r, nan=y) ¦ np.nan_to_num(x / c, posinf=3, neginf=-4)
    np.nan_to_num(np.log(c * 1.0)) ¦ np.isfinite(x / c) ¦ np.heaviside(n, y) ¦ np.copysign(y, x * y)
    np.nansum(np.sqrt(v)) ¦ np.nanprod(np.sqrt(m), 1) ¦ np.nanmax(np.sqrt(m**3 + [[0], [999]]), 0)
    np.nanmin(np.stack([r, y])) ¦ np.isclose(x, y, rtol=0.5, atol=0.2) ¦ np.isclose(x / c, -np.inf)
    np.where(c, 1, 0) ¦ np.where(c, d, 2.5) ¦ np.where(c, d, ~d) ¦ np.where(v > 0, m, z)
    np.select([c, d], [x, y], 7) ¦ np.select([c], [1]) ¦ np.piecewise(x, [c, d], [np.sin, 2])
    np.piecewise(x, [c], [lambda t, a: a * t, lambda t, a: -a], 3) ¦ np.piecewise(x, c, [1.5])
    np.clip(x, -1, y) ¦ np.clip(r, None, 1) ¦ x.clip(0) ¦ v.clip(max=y) ¦ np.clip(n, 0, 2)
    np.clip(0.5, x, y) ¦ np.round(x, 1) ¦ np.around(99 * v, -1) ¦ z.round(1) ¦ np.round(7 * n, -1)
    np.sinc(v) ¦ np.i0(x) ¦ np.angle(z, deg=True) ¦ np.angle(x) ¦ z.real + z.imag ¦ n.imag
    z.conj() ¦ np.isreal(z) ¦ np.hypot(*np.cos(np.array([x, y])))
    np.interp(x, [-2, 0, 1], [1, -1, 4]) ¦ np.interp(r, [0.5, 1], [1, 2]) ¦ np.interp(x, [0], [1])
    np.interp(v, np.arange(-2, 2), [3, 1, 4, 1], left=np.nan, right=9)
    np.polyval([1, -2, 3], v) ¦ np.polyval(v, 2) ¦ np.polyval([2], v) ¦ np.poly1d([1, 2, 3])(x)
    np.polynomial.Polynomial([1, 2, 3], domain=[0, 2])(x) ¦ np.polynomial.Chebyshev.basis(5)(x)
    np.polynomial.legendre.legval(x, [1, 2, 3]) ¦ np.polynomial.polynomial.polyval(x, [1, y])
    np.polynomial.polynomial.polyval2d(x, y, [[1, 2], [3, 4]]) ¦ np.vectorize(np.hypot)(x, y)
    np.sum(m, 0) ¦ m.sum(axis=(0, -1), keepdims=True) ¦ np.sum(x, axis=0) ¦ np.sum(m, axis=())
    np.sum(m, 1, where=m > 0, initial=2) ¦ np.sum(v, dtype=int) ¦ np.sum(v > 0, dtype=bool)
    np.sum(v[:0]) ¦ m.prod(1, where=[True, False, True]) ¦ np.max(m, 0, initial=0) ¦ m.min(-1)
    np.amin(v, where=v > 0, initial=9) ¦ np.amax(v > 0) ¦ np.all(m > -1, 0) ¦ m.any(keepdims=True)
    np.any(v > 0, where=v < 1) ¦ np.count_nonzero(v > 0) ¦ np.ptp(m, 1) ¦ np.cumsum(m > 0)
    m.cumprod(1) ¦ np.cumprod(v) ¦ m.mean(0) ¦ np.mean(m, 1, keepdims=True) ¦ np.mean(z)
    np.mean(v, where=[True, False, True]) ¦ np.average(m, 0, [1, 3]) ¦ np.average(v, weights=v**2)
    np.var(m, 1, ddof=1) ¦ np.std(v * z) ¦ np.add.reduce(m) ¦ np.subtract.reduce(m, 1)
    np.hypot.reduce(v[:1]) ¦ np.add.reduce(v > 0) ¦ np.logical_xor.reduce(v > 0)
    np.maximum.accumulate(m, 1) ¦ np.subtract.outer(v, [1, 2]) ¦ np.multiply.outer(x, m)
    np.linalg.norm(m) ¦ np.linalg.norm(m, "fro") ¦ np.linalg.norm(v * z) ¦ np.linalg.norm(v > 0, 1)
    np.stack([np.linalg.norm(m, p, 1) for p in (0, 1, 2, 3, -1, np.inf, -np.inf)])
    np.dot(m, v) ¦ v.dot(2) ¦ m @ m.T ¦ np.ones((4, 2, 2)) @ m ¦ np.dot(v > 0, [1, 2, 3])
    np.vdot(v * z, v) ¦ np.vecdot(m * z, v) ¦ np.inner(m, v) ¦ np.outer(v, v) ¦ np.kron(m, v)
    np.tensordot(m, m, axes=([1], [1])) ¦ np.cross(v, [1, 2, 3]) ¦ np.cross(m.T, m.T**2, axis=0)
    np.einsum("ij,j->i", m, v) ¦ np.einsum("i,ij,j", v, np.eye(3), v, optimize=True)
    np.linalg.cross(v, v**2) ¦ np.linalg.outer(v, v) ¦ np.linalg.matmul(m, v) ¦ np.linalg.trace(m)
    np.linalg.matrix_power(m[:, :2], 3) ¦ np.trace(m, 1) ¦ np.diag(v) ¦ np.tril(m) + np.triu(m, 1)
    np.diff(m, 2) ¦ np.trapezoid(m, dx=0.5) ¦ np.vander(v, 3) ¦ np.convolve(v, [1, 2], "same")
    np.concatenate([m, [[1, 2, 3]]]) ¦ np.hstack([c, 2]) ¦ np.vstack([v, m]) ¦ np.dstack([v, v])
    np.column_stack([v, v > 0]) ¦ np.stack([c, d], dtype=float) ¦ np.append(m, z) ¦ np.stack(m, 1)
    np.trapezoid(v, v**2) ¦ np.correlate(v * z, v + z) ¦ np.ediff1d(m) ¦ np.diagflat(v)
    np.polyder(v) ¦ np.polyadd(v, [1, 2]) ¦ np.polysub(2, v) ¦ np.resize(v, 5) ¦ np.iscomplex(z)
    np.linalg.vector_norm(m, ord=1) ¦ np.linalg.multi_dot([v, m.T, m, v]) ¦ np.linalg.vecdot(m, v)
    np.polynomial.polynomial.polygrid2d(x, v, m) ¦ np.polynomial.polynomial.polyval3d(x, y, x, [m])
    np.polynomial.polynomial.polygrid3d(x, y, 2, [m]) ¦ np.linalg.tensordot(m, m)
    np.block([[m, m], [v, v]]) ¦ np.pad(v, 1) ¦ np.pad(m, (1, 0), mode="edge")
    np.reshape(m, (3, 2), order="F") ¦ m.reshape(3, 2) ¦ np.ravel(m.T) ¦ m.flatten() ¦ np.copy(x)
    np.transpose(m) ¦ np.matrix_transpose(m) ¦ np.swapaxes(m, 0, 1) ¦ np.moveaxis(m, 0, 1)
    np.rollaxis(m, 1) ¦ np.squeeze(m[:1]) ¦ np.expand_dims(x, 0) ¦ np.flip(m, 1) ¦ np.flip(x)
    np.fliplr(m) + np.flipud(m) ¦ np.roll(v, 1) ¦ np.rot90(m) ¦ np.broadcast_to(x, (2,))
    np.tile(v, 2) ¦ np.repeat(v, [1, 0, 2]) ¦ np.take(m, 4) ¦ np.delete(v, 1) ¦ np.diagonal(m)
    np.split(v, 3)[1] ¦ np.array_split(v, 2)[0] ¦ np.hsplit(m, 3)[2] ¦ np.vsplit(m, 2)[1]
    np.dsplit(m[None], 3)[0] ¦ np.atleast_1d(x) ¦ np.atleast_2d(x, c)[1] ¦ np.atleast_3d(v)
    np.broadcast_arrays(x, [1, 2])[1] * y ¦ np.meshgrid(v, [1, 2])[0] ¦ m[[1, 0], ::-1] ¦ [*m][1]
    np.zeros_like(c) + d ¦ np.ones_like(v, int) ¦ np.full_like(n, 2.5) ¦ np.full_like(v, y)
    np.zeros_like(x, shape=(2,)) + y ¦ x * np.ones(np.shape(v)) * np.ndim(m) * np.size(m)
    x * np.iscomplexobj(z) * np.isrealobj(y) ¦ c.astype(np.result_type(c, 1.0)) ¦ np.asarray(x) + y
    t = x; t += 1; t * x ¦ t = np.zeros_like(x); u = t; u += y; t ¦ t = v[1:]; t *= 2; v
    t = np.where(c, x, y); u = t + 0; t -= 1; t * u ¦ t = v.copy(); t += 1; v ¦ t = v[0]; t += 1; v
    t = np.clip(v, None, 9); t += 1; v ¦ t = np.sum(m[:1], 0); t += 1; m ¦ t = m.T; t[0] = 2; m
    t = np.empty_like(v); t[:] = x; t[1] = c; t ¦ t = v.real; t += 1; v ¦ t = c; t ^= d; t + c
    t = v.astype(float); t += 1; v ¦ t = np.array([x, y]); u = t; t += x; u ¦ np.sin(v, out=v); v
    t = np.zeros(3); t += x; t += v; t ¦ t = np.zeros(()); t += x; t * y ¦ np.sum(m, 0, out=v); v
    np.divide(x, y, out=np.zeros_like(x), where=d) ¦ np.sqrt(x, out=np.ones(()), where=c)
    np.sqrt(x + 0j) ¦ np.sqrt(x, dtype=complex) ¦ np.log(x + 0j) ¦ (x + 0j) ** 1.5 ¦ (x + 0j) ** y
    np.arcsin(x + 0j) ¦ np.arccos(x + 0j) ¦ np.arccosh(x + 0j) ¦ np.arctanh(x + 0j) ¦ (-2) ** z
    z**-3 ¦ z**2.5 ¦ z**0.3 ¦ np.sinc(z) ¦ np.tanh(400 * z) ¦ np.tan(x + 0j) ¦ np.where(z, x, y)
"""
SAMPLED = """
    sp.struve(0, x) ¦ sp.eval_legendre(3, x) ¦ sp.yn(1.0 * k, abs(x)) ¦ sp.ellipj(x, 0.5)[1]
    sp.jv(0, z) ¦ sp.gamma(z) ¦ sp.airy(z)[2] ¦ sp.hankel1(0, x) ¦ sp.lambertw(z) ¦ sp.wofz(z)
    sp.lambertw(x, 1) ¦ sp.zeta(2 + x * x, 3) ¦ sp.jv(y, x) ¦ sp.ellipkm1(x) ¦ np.nextafter(x, y)
"""
REFUSED = """
    x.astype(np.float32) ¦ np.sqrt(c) ¦ c * np.float32(0.1) ¦ x.astype(np.uint8) ¦ n // k ¦ 2**n
    np.reciprocal(k) ¦ n & 1 ¦ n << 1 ¦ np.add.reduce([c, d]) ¦ np.sum([c, d])
    np.sum([c, d, True], axis=0) ¦ np.array([c, d]).sum() ¦ np.sum(~np.array([c, d]))
    np.prod([c, d]) + np.prod([d, c]) ¦ np.array([c, d]) + np.array([d, d])
    np.copysign(1, np.round(x)) ¦ np.signbit(-np.maximum(x, 0)) ¦ np.add(x, y, dtype="f4")
    np.sort(v) ¦ np.median(v) ¦ np.argmax(v) ¦ np.unwrap(v) ¦ np.real_if_close(z) ¦ v[v > 0]
    np.linalg.norm(m, 2) ¦ np.interp(x, [1, 0], [0, 1]) ¦ np.interp(x, [0, 1], [0, 1], period=2)
    np.interp(0, v, v) ¦ np.diff(v > 0) ¦ np.take(v, k % 2) ¦ np.add.reduceat(v, [0, 1])
    np.piecewise(v, [v > 0], [np.sum]) ¦ np.nan_to_num(v, copy=False) ¦ np.mean(v, dtype="f4")
    np.add(x, np.ma.array([1.0], mask=True)) ¦ np.frompyfunc(abs, 1, 1)(x) ¦ np.pad(v, 1, "median")
    t = np.zeros(1); np.add(x, y, out=t); t * 2 ¦ t = np.zeros(3); u = t; u += x; t * 2 + u
    t = np.zeros(3); u = t[:2]; u += x; u
"""


@pytest.mark.parametrize("code", cases(BOUNDED))
def test_ordinary_code_is_traced_exactly_with_bounds(code):
    assert check(function(code))


@pytest.mark.parametrize("code", cases(SAMPLED))
def test_other_ufuncs_are_traced_as_single_steps(code):
    assert not check(function(code))


@pytest.mark.parametrize("code", cases(REFUSED))
def test_what_is_not_known_exactly_is_refused(code):
    with pytest.raises(Untraceable):
        trace_numpy(function(code), [X, Y])


def test_every_listed_function_has_a_case():
    names = {key.__name__ for key in TRACERS if callable(key)} - set(np.emath.__all__)
    untested = {name for name in names if f".{name}" not in BOUNDED}
    assert untested <= {"fix", "unstack"}  # one is deprecated, and one is new


UFUNCS = sorted({f.__name__ for f in vars(np).values() if isinstance(f, np.ufunc)})
INFINITE = {"divide", "power", "float_power"}
W = "(y - 2j * x)"
ARGUMENTS = ["x", "r", "c", "n", "z"], ["y", "d", "k", "2", "-1.5", W]


@pytest.mark.parametrize("name", [name for name in UFUNCS if not getattr(np, name).signature])
def test_each_ufunc_on_each_dtype_is_exact_or_refused(name):
    ufunc = getattr(np, name)
    for args in itertools.product(*ARGUMENTS[: ufunc.nin]):
        f = function(f"np.{name}({', '.join(args)})" + "[0]" * (ufunc.nout > 1))
        if name in ("signbit", "copysign") and "r" in args:
            continue  # the sign of a NaN depends on the processor
        if args in [("r", W), ("c", W), ("n", W), ("z", "d")] and name in INFINITE:
            continue  # which parts of a complex NaN or infinity are NaN is a matter of convention
        try:
            check(f)
        except Untraceable:
            assert args not in [("x",), ("x", "y")] or name == "frexp"
        except TypeError:
            with pytest.raises(TypeError):
                f(*POINTS[:, 0])


SPECIAL = """
    cbrt(x) exp2(x) expm1(x) log1p(x) expit(x) logit(x/3) erf(x) erfc(x) erfi(x) erfinv(x) exp1(x)
    erfcinv(x) ndtr(x) ndtri(x/3) expi(x) gamma(x) gammaln(x) gammasgn(x) digamma(x) zeta(9*x)
    gammainc(x,y) gammaincc(x,y) ellipk(x) ellipe(x) j0(x) j1(x) i0(x) i1(x) k0(x) k1(x) i0e(x)
    i1e(x) jv(2,x) jn(2,x) iv(2,x) kv(0.3,x) kn(2,x) binom(x,y) binom(n,2) beta(x,y) lambertw(x)
    lambertw(x,-1) airy(x) fresnel(x) sici(x) shichi(x)
"""


@pytest.mark.parametrize("code", SPECIAL.split())
def test_scipy_keeps_its_values_and_gains_bounds(code):
    assert check(function(f"np.hstack([sp.{code}])"), rtol=1e-9)


COMPLEX_SPECIAL = {
    "gamma": special.gamma,
    "erfi": special.erfi,
    "airy_bi": lambda z: special.airy(z)[2],
    "cosine_integral": lambda z: special.sici(z)[1],
    "log_integral": lambda z: special.expi(np.log(z)),
    "lambertw": special.lambertw,
    "k1": lambda z: special.kv(1, z),
    "expit": lambda z: 1 / (1 + np.exp(-z)),
}


@pytest.mark.parametrize("name", COMPLEX_SPECIAL)
def test_special_functions_take_complex_arguments(name):
    result = call_scalar(name, Complex(X, Y))
    a, b = program(result.re, result.im).evaluate(dict(enumerate(POINTS)))
    np.testing.assert_allclose(a + 1j * b, COMPLEX_SPECIAL[name](POINTS[0] + 1j * POINTS[1]))


@pytest.mark.parametrize("code", ["z < 1", "np.maximum(z, x)", "np.clip(z, 0, 1)"])
def test_a_complex_number_has_no_order(code):
    with pytest.raises(Unordered, match=r"abs\(z\)"):
        trace_numpy(function(code), [X, Y])


def test_the_root_of_a_real_number_has_no_cut():
    root = trace_numpy(lambda x: np.sqrt(x + 0j), [X]).item()
    for part in program(root.re, root.im).bound({0: Interval(np.array([-4.0]), np.array([4.0]))}):
        assert part.continuous and (part.lo, part.hi) == (0, 2)


def test_a_table_has_tight_bounds_and_slopes():
    rng = np.random.default_rng(1)
    knots, heights = np.cumsum(rng.random(37)), rng.normal(size=37)
    node = trace_numpy(lambda x: np.interp(x, knots, heights), [X]).item()
    lo, hi = np.sort(rng.uniform(-2, 25, (2, 200)), axis=0)
    (bounds,) = program(node).bound({0: Interval(lo, hi)})
    samples = np.interp([lo, hi, *np.clip(knots[:, None], lo, hi)], knots, heights)
    assert (bounds.lo == samples.min(axis=0)).all() and (bounds.hi == samples.max(axis=0)).all()
    field = Field(lambda x, y: np.interp(x, knots, heights), gradient="autodiff")
    slopes = field.grad((knots[1:] + knots[:-1]) / 2, 0)[:, 0]
    np.testing.assert_allclose(slopes, np.diff(heights) / np.diff(knots))


def test_wide_and_long_code_is_traced_without_recursion():
    a, b = np.random.default_rng(2).normal(size=(2, 2000))

    def f(x, y):
        total = np.exp(-((x - a) ** 2 + (y - b) ** 2)).sum()
        for weight in a:
            total = total + weight * y
        return total

    root = trace_numpy(f, [X, Y]).item()
    assert len(in_order([root])) > 20_000
    assert program(root).evaluate({0: 0.3, 1: 0.4})[0] == pytest.approx(f(0.3, 0.4))


def test_code_too_wide_to_trace_keeps_its_values():
    weights = np.linspace(0, 1, 1_000_000)
    with pytest.raises(Untraceable, match="steps"):
        trace_numpy(lambda x: x * weights, [X])
    assert Field(lambda x, y: np.mean(x * weights) - y)(3.0, 0.5) == pytest.approx(1)
