"""Complex, polar and parametric text."""

import numpy as np
import pytest
from numpy import cos, exp, pi, sin
from readings import reading

from isoplot import EquationError
from isoplot._graph.node import TRUE, X, Y
from isoplot._program.program import program

U, V = np.random.default_rng(0).uniform(-3, 3, (2, 200))
W = U + 1j * V


def read(text, **params):
    return reading(text, params)


def values(node, **params):
    return program(node).evaluate({0: U, 1: V, **params})[0]


COMPLEX = {
    "(x + iy)^3 - 1": W**3 - 1,
    "f(x, y) = 1/(x + yi)": 1 / W,
    "x + y*2i + i^2": U + 2j * V - 1,
    "sqrt(x + 0i)": np.emath.sqrt(U),
    "e^(ix)": exp(1j * U),
    r"\mathrm{e}^{2\pi\mathrm{i}x}y": exp(2j * pi * U) * V,
    "a + bi + e^(imx)": 2 + 3j + exp(4j * U),
    "sqrt(x + iy) + ∛(x + iy) + root(x + iy, 5)": W**0.5 + W ** (1 / 3) + W**0.2,
    "cot(x + iy) sec(x + iy) + log(x + iy, 2)": 1 / sin(W) + np.log2(W),
    r"conj(x + iy) + \overline{x + iy} + \bar{i}": 2 * W.conj() - 1j,
    "{x < 0: i, y}": np.where(U < 0, 1j, V),
    r"\sum_{i=1}^2 ix + iy": 3 * U + 1j * V,
    r"\sum_{n=0}^3 e^{inx}": sum(exp(1j * n * U) for n in range(4)),
}


@pytest.mark.parametrize("text", COMPLEX)
def test_a_bare_complex_expression_has_two_parts(text):
    params = {"a": 2.0, "b": 3.0, "m": 4.0}
    formula = read(text, **params)
    assert formula.dimensions == 2 and not formula.explicit
    found = values(formula.root, **params) + 1j * values(formula.imaginary, **params)
    np.testing.assert_allclose(found, COMPLEX[text], rtol=1e-10)


REAL = {
    "|x + iy - 1|": abs(W - 1),
    "re((x + iy)^3) + r": (W**3).real + 2,
    r"\Re(x + iy) + \operatorname{Im}\left(x + iy\right) + xIm(iy)": U + V + U * V,
    r"\arg(x + iy)": np.angle(W),
    "im(re^(iy))": 2 * sin(V),
    "re(x) + im(y) + conj(y) + |i|": U + V + 1,
    "|i sqrt(x)| + y": np.where(U < 0, np.nan, abs(U) ** 0.5 + V),
}


@pytest.mark.parametrize("text", REAL)
def test_an_operation_is_complex_only_if_its_argument_is(text):
    formula = read(text, r=2.0)
    assert formula.imaginary is None
    np.testing.assert_allclose(values(formula.root, r=2.0), REAL[text])


def test_complex_sides_are_equal_where_both_parts_are():
    assert read("x + iy = 1 + 2i").root is read("x = 1 and y = 2").root
    assert read("x + iy != 1 + 2i").root is read("not (x = 1 and y = 2)").root
    assert read("x + iy + z").dimensions == 3


POLAR = {
    "r = 1 - cos θ": "y = 1 - cos x",
    "r(θ) = 1 - cos θ": "y = 1 - cos x",
    r"r\left(\theta\right) = \theta, \theta < 9": "y = x and x < 9",
    "1 - cos(theta)": "y = 1 - cos x",
    r"r=1-\cos\left(\vartheta\right)": "y = 1 - cos x",
    "r^2 - cos 2θ": "y^2 - cos 2x = 0",
    "rcosθ = 1": "y cos x = 1",
    "r = 2": "y = 2",
    "θ = 1": "x = 1",
    "0 <= r <= 1 + cos θ": "0 <= y <= 1 + cos x",
    "r = 8 ∧ 1 < θ < 5": "y = 8 and 1 < x < 5",
    "θ {0 < θ < 6π}": "y = x and 0 < x < 6π",
    r"r = \theta, \quad \theta \in [0, 2\pi)": "y = x and 0 <= x < 2π",
    "r = ±sqrt(θ)": "y = ±sqrt(x)",
    "re(re^(iθ)) = 1": "y cos x = 1",
}


@pytest.mark.parametrize("text", POLAR)
def test_polar_text_has_its_angle_as_x_and_its_radius_as_y(text):
    formula = read(text)
    assert formula.polar and not formula.explicit and formula.dimensions == 2
    assert formula.root is read(POLAR[text]).root


def test_declared_names_and_other_headings_are_not_polar():
    assert not read("x^2 + y^2 = r^2", r=1).polar
    assert read("r(x) = 1 + cos x") == read("f(θ) = 1 + cos θ") == read("y = 1 + cos x")
    assert read("r = t θ", t=1).polar
    assert not reading("r = θ", {}, ("θ", "r")).polar


CIRCLES = {
    "1 = 1": [
        "(cos t, sin t)",
        "x = cost and y = sint",
        "sin t = y ∧ x = cos t",
        "x(t) = cos t, y(t) = sin t",
        "(x, y) = (cos t, sin t)",
        "γ(s) = (cos s, sin s)",
        r"\vec{r}(t) = \langle \cos t, \sin t \rangle, t \in \mathbb{R}",
        r"\left( {\cos t,\sin t} \right)",
        r"x = \cos t \qquad y = \sin t",
        r"\begin{aligned} x &= \cos t \\ y &= \sin t \end{aligned}",
        r"\begin{pmatrix} x \\ y \end{pmatrix} = \begin{pmatrix} \cos t \\ \sin t \\ \end{pmatrix}",
    ],
    "-1 <= x <= 2": [
        "(cos t, sin t) and -1 ≤ t ≤ 2",
        "-1 ≤ t ≤ 2 and (cos t, sin t)",
        "(cos t, sin t) {-1 <= t <= 2}",
        "(cos t, sin t), t ∈ [-1, 2]",
        "x = cos t, y = sin t {-1 <= t <= 2}",
        r"\left(\cos t,\sin t\left\{-1\le t\le2\right\}\right)",
        r"(\cos t, \sin t) \quad -1 \le t \le 2",
        r"\begin{cases} x = \cos t \\ y = \sin t \end{cases} \quad (-1 \le t \le 2)",
        r"\begin{cases} x(t) = \cos t, \\ y(t) = \sin t, & -1 \le t \le 2 \end{cases}",
    ],
    "sin x > cos x": ["(cos t, sin t) {y > x}"],
}


@pytest.mark.parametrize(("text", "plain"), [(t, p) for p, texts in CIRCLES.items() for t in texts])
def test_parametric_text_has_a_path_and_a_condition_on_t(text, plain):
    formula = read(text)
    assert formula.dimensions == 2 and not formula.polar
    assert formula.root is read(plain).root
    np.testing.assert_allclose([values(part) for part in formula.path], [cos(U), sin(U)])


def test_a_path_may_be_in_space_and_have_constant_parts():
    for text in ("(t, 2, at)", "x = t and y = 2 and z = a t"):
        formula = read(text, a=3)
        assert formula.dimensions == 3 and formula.root is TRUE and formula.path[0] is X
        assert formula.path[1].value == 2
        np.testing.assert_allclose(values(formula.path[2], a=3.0), 3 * U)
    assert read("x = t and y = t", t=1).root.args[1].args[0] is Y


REFUSED = {
    "x + iy < 1": "no order.*abs",
    "floor(x + iy) = 1": "'floor' can't take a complex number",
    "(x + iy) % 2": "complex",
    "where(i, x, y)": "complex",
    "|z - i| = 1": r"write x \+ iy",
    r"\Re(z^2) = 1": r"write x \+ iy",
    "x + jy = 1": "unknown name",
    "x^2 + y^2 = r^2": "parameter.*polar",
    "x^2 + y^2 < r^2": "parameter.*polar",
    "y = sin θ": "'θ' has no value",
    "R = cos θ": "unknown name 'R'",
    "r = cos t": "runs in t",
    "f(x, y) = r": "unknown name 'r'",
    "y = t^2": "'t' has no value.*parameter.*parametric",
    "y = x + t": "'t' has no value",
    "x = t and y = x + t": "in t alone",
    "x = t and y = t or x = 1": "one parametric curve",
    "e^(it)": r"\(re\(...\), im\(...\)\)",
    "(t, t), y = x": "join equations",
    "(x, x^2)": "no t",
    "(cos θ, sin θ)": "runs in t",
    "(t, t, t, t)": "2 or 3 real",
    "(t, it)": "2 or 3 real",
    "2(cos t, sin t)": "stand alone",
    "sin((t, t))": "stand alone",
    "(t, ±t)": "±",
    "(t, t) {z > 0}": "no z",
    "(t, t, x)": "in t alone",
}


@pytest.mark.parametrize("text", REFUSED)
def test_a_refusal_names_its_cause(text):
    with pytest.raises(EquationError, match=REFUSED[text]):
        read(text)
