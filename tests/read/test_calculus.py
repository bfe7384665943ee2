"""Derivatives, integrals and sums in text have the values that calculus gives them."""

import numpy as np
import pytest
from numpy import cos, exp, inf, log, nan, pi, sin, sqrt, where
from scipy import special

import isoplot
from isoplot import EquationError, Field

X = np.random.default_rng(0).uniform(-3, 3, 40)


def heights(text, x=X, **params):
    x = np.asarray(x, float)
    return -Field(text, params=params)(x, 0 * x)


SPELLINGS = {
    lambda x: 3 * x**2: r"""
        d/dx x^3
        y = (d/dx)(x^3 + 1)
        y = d/dx x x x + 0
        d²/dx² x⁴/4
        ∂/∂x x^3
        \frac{d}{dx}\left(x^{3}\right)
        \frac{\mathrm{d}^2}{\mathrm{d}x^2}\frac{x^4}{4}
        \frac{d(x^3)}{dx}
        f(u) = u^3; y = f'(x)
        f(x) = x^4/4; f″(x)
        f(x) = x^4/4; f^{\prime\prime}\left(x\right)
        f(x) = x^6/120; f^{(4)}(x)
        f(x) = x^3; \frac{df}{dx}
        f(x) = d/dx x^3; f(2x)/4
        f(x, y) = x^2y^3; g(x, y) = \frac{\partial}{\partial y} f(x, y); g(x, 1)
        f(x, y) = x^3y; g(x, y) = \frac{\partial^2 f}{\partial x\partial y}; g(x, 5)
        u = x^3; d/dx u
        3x^2 sin'(0)
    """,
    lambda x: 1 - cos(x): r"""
        \int_0^x \sin t\,dt
        \int_{0}^{x}\sin tdt
        \int^{x}_{0}\sin\theta\,\mathrm{d}\theta
        \int\limits_0^x {\sin x\,dx}
        \int_0^x dt\,\sin t
        \int_0^x \sin t + 1\,dt - x
        \int_x^0 \frac{\sin t\,dt}{-2}\cdot 2
        ∫₀ˣ sin(s)*ds
        integral(sin t, t, 0, x)
        \int_0^x\int_0^s \cos t\,dt\,ds
        integral(integral(cos t, t, 0, s), s, 0, x)
        \Im(\int_0^x e^{it}dt)
        v = sin t; y = \int_0^x v\,dt
        c = 0; d = 1; \int_c^d x\sin(xy)\,dy
    """,
}


@pytest.mark.parametrize(
    ("text", "g"),
    [(line.strip(), g) for g, block in SPELLINGS.items() for line in block.strip().splitlines()],
)
def test_calculus_is_read_in_every_spelling(text, g):
    np.testing.assert_allclose(heights(text), g(X), rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        ("|x|", [-1, nan, 1]),
        ("sqrt(x^2)", [-1, nan, 1]),
        ("max(x, 0)", [0, nan, 1]),
        ("x + sign(x)", [1, nan, 1]),
        ("floor(x/2)", [0, nan, 0]),
        ("|sin(πx/2 + π)| + x", [1, nan, 1]),
        ("ln x", [nan, nan, 1]),
        ("{x < 0: x^2, x}", [-2, nan, 1]),
        ("{x < 0: x, sin x}", [1, 1, cos(1)]),
        ("x|x|", [2, 0, 2]),
        ("d/dx x|x|", [-2, nan, 2]),
        (r"\sum_{n=0}^2 x^n", [-1, 1, 3]),
        (r"\int_0^x \operatorname{sign}(t)\,dt", [-1, nan, 1]),
        (r"\int_{-1/2}^x t^{-2}\,dt", [1, nan, nan]),
    ],
)
def test_a_derivative_is_defined_only_where_f_has_one(f, expected):
    np.testing.assert_allclose(heights(f"f(x) = {f}; y = f'(x)", [-1, 0, 1]), expected, atol=1e-9)


def test_a_derivative_is_not_joined_across_a_corner():
    for text in ("y = d/dx |x - 0.3|", "y^3 = d/dx |x - 0.3|"):
        lines = isoplot.polylines(text, (-2, 2), (-2, 2))
        assert len(lines) == 2
        np.testing.assert_allclose([abs(line[:, 1]).min() for line in lines], 1, atol=1e-3)


INTEGRALS = [
    (r"\int_x^\infty e^{-t^2}dt", (-9, 9), lambda x: special.erfc(x) * sqrt(pi) / 2),
    (r"\int_0^\infty t^{x-1}e^{-t}dt", (-2, 20), lambda x: where(x > 0, special.gamma(x), nan)),
    (r"\int_0^1 t^{x-1}(1-t)^{x-1}dt", (0.1, 3), lambda x: special.beta(x, x)),
    (r"\int_0^x \frac{dt}{\sqrt{1-t^2}}", (-1.5, 1), np.arcsin),
    (
        r"\int_0^x \frac{dt}{\sqrt{2\cos t-2\cos x}}",
        (0.1, 3),
        lambda x: special.ellipk(sin(x / 2) ** 2),
    ),
    (r"x\int_0^{\pi/2}\sqrt{\tan t}\,dt", (1, 2), lambda x: x * pi / sqrt(2)),
    (r"\int_0^x \ln t\,dt", (0.01, 2), lambda x: x * log(x) - x),
    (r"\int_{-1}^x |t|^{-1/2}dt", (-0.9, 2), lambda x: 2 + 2 * np.sign(x) * sqrt(abs(x))),
    (r"\int_0^1 |t-x|dt", (0, 1), lambda x: x**2 - x + 0.5),
    (r"\int_0^x \sgn(t-1.1)dt", (0.1, 2), lambda x: abs(x - 1.1) - 1.1),
    (r"\int_0^x \lfloor 3t\rfloor dt", (1, 9), lambda x: 3 * x // 1 * (x - (3 * x // 1 + 1) / 6)),
    (r"\int_0^9 \{|t-x|<0.001: 1, 0\}dt", (1, 8), lambda x: 0.002 + 0 * x),
    (r"\int_0^\infty \{t<x: \sin t/t, 0\}dt", (9, 99), lambda x: special.sici(x)[0]),
    (r"\int_0^\pi \cos(x\sin t)dt", (0, 500), lambda x: pi * special.j0(x)),
    (r"\int_0^\infty \frac{\sin xt}{t}dt", (-9, 8), lambda x: pi / 2 * np.sign(x)),
    (r"\int_{-\infty}^\infty e^{-(t-x)^2}dt", (-2000, 2000), lambda x: sqrt(pi) + 0 * x),
    (r"x\int_{-\infty}^\infty \frac{e^t}{(1+e^t)^2}dt", (1, 2), lambda x: x),
    (r"\int_0^x e^{-t}dt", (1, 1e12), lambda x: 1 - exp(-x)),
    (r"\int_1^x 10^{-30}t\,dt", (1 + 1e-15, 9), lambda x: 1e-30 * (x - 1) * (x + 1) / 2),
    (r"\int_1^\infty t^{-x}dt", (0, 3), lambda x: where(x > 1, 1 / (x - 1), nan)),
    (r"\int_0^x \tan t\,dt", (-3, 3.1), lambda x: -log(cos(x))),
    (r"\int_{-x}^x dt/t", (1, 2), lambda x: nan * x),
    (r"\int_{-0.01}^x \sqrt{t}\,dt", (1, 2), lambda x: nan * x),
    (r"\int_0^\infty \sin xt\,dt", (1, 2), lambda x: nan * x),
    (r"x\int_2^\infty \frac{dt}{t\ln t}", (1, 2), lambda x: nan * x),
]


@pytest.mark.parametrize(("text", "span", "g"), INTEGRALS, ids=[case[0] for case in INTEGRALS])
def test_an_integral_has_eight_digits_or_diverges(text, span, g):
    x = np.r_[span, np.random.default_rng(1).uniform(*span, 60)]
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(heights(text, x), g(x), rtol=1e-8)


def _random_integrand(rng, depth):
    if depth == 0:
        return f"({rng.uniform(-2, 2):.2f}t + {rng.uniform(-1, 1):.2f})"
    a, b = (_random_integrand(rng, rng.integers(depth)) for _ in range(2))
    forms = ["sin{}", "atan{}", "abs{}", "floor{}", "({}{})", "({} + {})", "max({}, {})"]
    return f"({rng.choice(forms).format(a, b)})"


@pytest.mark.parametrize("seed", range(12))
def test_the_derivative_of_an_integral_is_its_integrand(seed):
    g = f"g(t) = {_random_integrand(np.random.default_rng(seed), 3)}; "
    integral, expected = "integral(g(t), t, 0.3, x)", heights(g + "g(x)")
    np.testing.assert_allclose(heights(g + f"d/dx {integral}"), expected, atol=1e-12)
    # Autodiff never looks at the quadrature's values, but differences do.
    after, before = (heights(g + integral, X + h) for h in (1e-4, -1e-4))
    np.testing.assert_allclose((after - before) / 2e-4, expected, atol=1e-4)


def test_a_derivative_passes_under_the_integral_sign():
    np.testing.assert_allclose(heights(r"d/dx \int_0^\pi \cos(x\sin t)dt"), -pi * special.j1(X))
    np.testing.assert_allclose(heights(r"d/dx \int_{-5}^5 \{t<x: t, 0\}dt"), X, atol=1e-5)
    np.testing.assert_allclose(Field(r"\int_x^y t^2dt").grad(1, 2), [-1, 4])


def test_a_fourier_series_follows_its_parameters():
    text = r"""f(x) = \{x < 0: -h, h\}
        b(n) = \frac1\pi\int_{-\pi}^{\pi} f(t)\sin(nt)\,dt
        y = \sum_{n=1}^{N} b(n)\sin(nx)"""
    field = Field(text, params={"N": 1, "h": 1})
    for count, h in [(1, 1), (5, 1), (5, 2), (0, 2)]:
        expected = sum(4 * h / pi * sin(n * X) / n for n in range(1, count + 1, 2))
        np.testing.assert_allclose(-field.with_params(N=count, h=h)(X, 0), expected, atol=1e-9)


def test_a_bound_may_also_be_used_as_a_number():
    field = Field(r"\sum_{n=1}^{2N} x/N + N", params={"N": 1})
    np.testing.assert_allclose(-field.with_params(N=3)(X, 0), 2 * X + 3)
    for bound, message in [(0.2, "whole numbers"), (1e9, "2,000 terms"), (inf, "finite")]:
        with pytest.raises(ValueError, match=message):
            field.with_params(N=bound)


def test_names_like_differentials_stay_names():
    np.testing.assert_allclose(heights("x dx/dt", dx=1, dt=2), X / 2)


REFUSED = {
    **dict.fromkeys(
        ["y' = x", "y'' + y = 0", "dy/dx = y", "f'(x) = f(x)", "dN/dt = 2N", "d/dx y^2 = x"]
        + [r"\dot{x} = x", r"\frac{d^2y}{dx^2} = -y", "f(x) = f'(x)"],
        "differential equation",
    ),
    r"\int_0^x t": "lacks its dt",
    "integral(t, 0, x)": "lacks its dt",
    r"\int x\,dx": "both limits",
    r"\int_0^i t\,dt": "must be real",
    r"s\int_0^x s\,ds": "outside its sum, product or integral",
    r"\int_0^1\int_0^1\int_0^x s\,ds\,dt\,du": "2 deep",
    "d/dx (x^2) * x": "ambiguous",
    r"\sum_{n=1}^{\exp(999)} x": "numbers or parameters",
    "d^2/dx x": "orders",
    "d^101/dx^101 x": "0 to 100",
    "d^60/dx^60 e^(sin x)/x": "20,000 steps",
    "d^2/dx^2 zeta(x)": "no rule",
    "f(x, y) = xy; f'(x, y)": "one argument",
}


@pytest.mark.parametrize("text", REFUSED)
def test_a_refusal_names_its_cause(text):
    with pytest.raises(EquationError, match=REFUSED[text]):
        Field(text)
