"""SymPy expressions have the values that SymPy itself gives them."""

import numpy as np
import pytest
import sympy as sp
from readings import reading
from sympy.abc import a, k, t, w, x, y, z

from isoplot import Field
from isoplot._program.program import program

POINTS = np.random.default_rng(0).uniform(-2.5, 2.5, (12, 2))
X, Y = POINTS.T
Z = X - 2 * Y
S = x + sp.I * y

ELEMENTARY = "sin cos tan sec csc cot sinh cosh tanh sech csch coth"
OTHERS = """
    exp log sqrt cbrt Abs sign floor ceiling frac sinc Heaviside gamma digamma trigamma
    factorial erf erfc erfi LambertW airyai Si Ei fresnels
"""
UNARY = [prefix + name for name in ELEMENTARY.split() for prefix in ("", "a")] + OTHERS.split()

EXPRESSIONS = [getattr(sp, name)(x) + y for name in UNARY] + [
    (x**2 + y**2 - 1) ** 3 - x**2 * y**3 / 7,
    x / y / (x + 1) ** 2 - sp.pi * sp.E**y + sp.GoldenRatio + 10**20 * y / (10**20 + 1),
    sp.Max(x, y, 0) - sp.Min(x, 1) + sp.Mod(x, y) + sp.atan2(y, x),
    sp.besselj(2, x) + sp.besseli(1, y) + sp.bessely(0, x**2) + sp.besselk(y, x**2),
    sp.real_root(x, 3) * y + sp.binomial(x, y) + sp.log(x**2, 3, evaluate=False),
    sp.Piecewise((x * y, x < -1), (y, (x < 1) & (y > 0)), (2, True)),
    sp.Piecewise((y, x > 0)),
    sp.Abs(1 + S + S**2 / 2, evaluate=False) + sp.arg(1 / S),
    sp.re(sp.sin(S) * sp.exp(S), evaluate=False) + sp.im(sp.log(S) * S**S, evaluate=False),
]


def exact(expr, point):
    value = complex(expr.subs(dict(zip((x, y), point, strict=True))).evalf())
    return value.real if abs(value.imag) < 1e-14 else np.nan


@pytest.mark.parametrize("expr", EXPRESSIONS, ids=lambda expr: str(expr)[:30])
def test_values_agree_with_sympy(expr):
    np.testing.assert_allclose(Field(expr)(X, Y), [exact(expr, p) for p in POINTS], rtol=1e-9)


HALF = sp.S.Half
SPECIAL = [
    *(
        f(x)
        for f in (sp.airybi, sp.airyaiprime, sp.airybiprime, sp.fresnelc, sp.Ci, sp.Shi, sp.Chi)
    ),
    *(f(x) for f in (sp.li, sp.Li, sp.zeta, sp.elliptic_k, sp.elliptic_e, sp.loggamma)),
    *(sp.expint(n, x) for n in (1, 3, HALF)),
    *(sp.SingularityFunction(x, 1, n) for n in (0, 2, HALF, -1)),
    *(sp.uppergamma(y, x), sp.LambertW(x / 9, -1), sp.beta(x, y), sp.binomial(400, 80 * x)),
]


@pytest.mark.parametrize("expr", SPECIAL, ids=str)
def test_special_functions_have_their_values_and_bounds(expr):
    root = reading(sp.Lambda((x, y), expr)).root
    assert root.has_bounds
    expected = [exact(expr, p) for p in POINTS]
    np.testing.assert_allclose(program(root).evaluate({0: X, 1: Y})[0], expected, rtol=1e-9)


WITH_NO_RULE = [
    *(sp.polylog(2, x), sp.lowergamma(3 * HALF, x), sp.zeta(x, 2), sp.elliptic_e(x, HALF)),
    *(sp.hyper((1, 2), (HALF,), x), sp.jn(2, x), sp.dirichlet_eta(x), sp.ff(x, HALF)),
    *(sp.harmonic(x), sp.polygamma(2, x)),
]
CONTINUED = "sqrt cbrt log asin acos asec acsc acosh atanh asech acoth LambertW Ci li elliptic_k"
PARTS = [
    part(getattr(sp, name)(x), evaluate=False)
    for name in CONTINUED.split()
    for part in (sp.re, sp.im)
]


@pytest.mark.parametrize("expr", [*WITH_NO_RULE, *PARTS, sp.Abs(sp.sqrt(x)), sp.arg(x**y)], ids=str)
def test_other_functions_and_continued_ones_agree_with_sympy(expr):
    values = Field(sp.Lambda((x, y), expr))(X[:6], Y[:6])
    np.testing.assert_allclose(values, [exact(expr, p) for p in POINTS[:6]], 1e-9, 1e-14)


def test_a_root_that_is_always_real_stays_simple():
    ring = sp.sqrt(x**2 + y**2) - 1
    plain, size = (reading(e).root for e in (ring, sp.Abs(ring, evaluate=False)))
    assert (size.name, size.args) == ("absolute", (plain,))


COMPLEX = "asin acos atan asinh acosh atanh acot sec coth sign gamma zeta Ei li airyai elliptic_k"


@pytest.mark.parametrize(
    "expr",
    [getattr(sp, name)(S) for name in COMPLEX.split()]
    + [sp.besselj(0, S), sp.beta(S, 2), sp.binomial(S, HALF), sp.hankel1(0, x) + y]
    + [sp.sqrt(x) + sp.I * y],
    ids=str,
)
def test_a_complex_result_has_both_its_parts(expr):
    formula = reading(expr)
    re, im = program(formula.root, formula.imaginary).evaluate({0: X[:4], 1: Y[:4]})
    expected = [complex(expr.subs({x: p, y: q})) for p, q in POINTS[:4]]
    np.testing.assert_allclose(re + 1j * im, expected, rtol=1e-9)


def test_a_complex_result_of_x_alone_is_compared_with_y():
    formula = reading(sp.exp(sp.I * x))
    re, im = program(formula.root, formula.imaginary).evaluate({0: X, 1: Y})
    np.testing.assert_allclose(re + 1j * im, Y - np.exp(1j * X))
    assert (formula.dimensions, formula.explicit) == (2, False)


def test_gradients_are_by_autodiff_where_there_are_rules():
    expr = sp.gamma(x) * sp.besselj(1, y) / sp.cosh(x * y)
    gradients = [[exact(expr.diff(axis), point) for axis in (x, y)] for point in POINTS]
    field = Field(expr)
    assert field.gradient == "autodiff"
    np.testing.assert_allclose(field.grad(X, Y), gradients, rtol=1e-9)
    assert Field(sp.legendre(sp.S.Half, x)).gradient == "central"


@pytest.mark.parametrize(
    "relation",
    [
        (x > 0) & (y <= x) | (y >= 1),
        sp.Not((x < 0) & (y < 0)),
        sp.Xor(x > 0, y > 0),
        sp.Implies(x > 0, y > 0),
        sp.ITE(x > 0, y > 0, y < -1),
        sp.Ne(sp.floor(x), 0) & sp.Eq(sp.sign(y), 1),
    ],
    ids=str,
)
def test_relations_agree_with_sympy(relation):
    (truth,) = program(reading(relation).root).evaluate({0: X, 1: Y})
    assert list(truth) == [bool(relation.subs({x: p, y: q})) for p, q in POINTS]


@pytest.mark.parametrize(
    ("expr", "explicit", "expected"),
    [
        (x**2, True, Y - X**2),
        (sp.Integer(2), True, Y - 2),
        (sp.Eq(y, x**2), True, Y - X**2),
        (sp.Poly(x**2 - 1), True, Y - X**2 + 1),
        (sp.Lambda(t, t**2), True, Y - X**2),
        (sp.Eq(sp.Function("u")(t), t**2), True, Y - X**2),
        (sp.Eq(x, y**2), False, X - Y**2),
        (x > y, False, Y - X),
        (sp.Lambda((k, w), k - 1), False, X - 1),
        (sp.Symbol("x", positive=True) * sp.Dummy("y"), False, X * Y),
    ],
)
def test_each_kind_of_object_has_its_value(expr, explicit, expected):
    assert reading(expr).explicit == explicit
    np.testing.assert_allclose(Field(expr)(X, Y), expected)


@pytest.mark.parametrize(
    "expr",
    [
        sp.Derivative(sp.tan(x * y), x, 2, y),
        sp.Derivative(sp.Integral(sp.exp(x * t), (t, y, x**2)), x),
        sp.Integral(t * k * y, (t, 0, k), (k, 1, x)),
        sp.Abs(sp.Integral(sp.exp(sp.I * x * t), (t, 0, y))),
        sp.Sum(x**k * y**w / sp.factorial(k), (w, 0, k), (k, 0, 5)),
        sp.Product(1 - x * y / k**2, (k, 1, 6)),
    ],
    ids=str,
)
def test_calculus_agrees_with_sympy(expr):
    expected = [complex(expr.doit().subs({x: p, y: q})).real for p, q in POINTS]
    np.testing.assert_allclose(Field(expr)(X, Y), expected, rtol=1e-8)


def test_a_sum_follows_its_bound():
    field = Field(sp.Sum(x**k, (k, 0, a)), params={a: 1})
    np.testing.assert_allclose(field.with_params(a=2)(X, Y), Y - 1 - X - X**2)


def test_symbols_match_by_name():
    np.testing.assert_allclose(Field(sp.Eq(x * y, z))(X, Y, Z), X * Y - Z)
    field = Field(w - a * k, params={a: 2}, variables=(k, w))
    np.testing.assert_allclose(field(X, Y), Y - 2 * X)
    np.testing.assert_allclose(field.with_params(a=3)(X, Y), Y - 3 * X)


def test_shared_subexpressions_are_read_once():
    expr, expected = y, Y
    for _ in range(40):
        expr = sp.Add(*(f(expr, evaluate=False) for f in (sp.sin, sp.cos)), evaluate=False)
        expected = np.sin(expected) + np.cos(expected)
    np.testing.assert_allclose(Field(expr)(X, Y), expected)


@pytest.mark.parametrize(
    ("expr", "message"),
    [
        (a * x, "symbol 'a'.*params="),
        (sp.Max(x, sp.sin(S), evaluate=False), r"Max of a complex.*abs\(z\)"),
        (sp.Integral(sp.sin(x), x), r"indefinite.*doit\(\)"),
        (sp.Eq(sp.Function("u")(x).diff(x), x), "differential equation"),
        (sp.Sum(x**k, (k, 0, sp.oo)), "2,000 terms"),
        (sp.Function("g")(x) + y, "SymPy 'g'"),
        (sp.DiracDelta(x), "DiracDelta"),
        (sp.ImmutableMatrix([x, y]), "Matrix"),
        (sp.Lambda((x, y, z, t), x), "1, 2 or 3"),
    ],
)
def test_what_cannot_be_read_is_named(expr, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Field(expr)
