"""Typed equations mean what the same mathematics means, or are refused with the cause named."""

import random
import re

import numpy as np
import pytest
from numpy import cbrt, cos, exp, log, pi, sin, sqrt
from readings import reading
from scipy import special

from isoplot import EquationError, Field
from isoplot._program.program import program
from isoplot._read.text import read_number
from isoplot._read.text.library import FUNCTIONS, RESERVED

X, Y, Z = np.random.default_rng(0).uniform(-3, 3, (3, 200))


def values(text, variables=None, **params):
    root = reading(text, params, variables).root
    return program(root).evaluate({0: X, 1: Y, 2: Z, **params})[0]


def assert_graph_of(text, g, **params):
    with np.errstate(all="ignore"):
        expected = Y - g(X)
    np.testing.assert_allclose(Field(text, params=params)(X, Y), expected, rtol=1e-11, atol=1e-12)


GRAPHS = [
    (lambda x: 1 - x**2, ["-x^2 + 1", "1 − x²", "1-x**2", "1 - x.^2", "f(x) = 1 - x^{2}"]),
    (lambda x: 1 - x**2, ["Y = 1 - X^2\r\n", "y(x) = 1-xx", "g(t) := 1 - t^2", "𝑦 = 1 – 𝑥²."]),
    (lambda x: 1 - x**2, ["y\u00a0=\u20091\u200b - x^2,", "（1 － x）［1 + x］", "F(θ) = 1 - θ×θ"]),
    (lambda x: x * (x - 2), ["x(x - 2)", "(x)(x-2)", "[x - 2]x", "x·(x − 2)", "x (x - 2)"]),
    (lambda x: x / 2, ["1/2x", ".5x", "5e-1x", "½x", "x÷2", "1/2 x", "x/4 * 2", "+x/2."]),
    (lambda x: x / 2, ["y = f(x) = x/2", "1_000x/2_000", "10^log10abs(x) sgn(x) / 2"]),
    (lambda x: 2 * np.e * x, ["2e x", "2ex", "2xE", "2 exp(1) x"]),
    (lambda x: 2.0**-x, ["2^-x", "2^(-x)", "2⁻ˣ", "pow(2, -x)", "1/2^x"]),
    (lambda x: x * 2**x, ["x 2^x", "x2^x", "(x)2^x", "x2^{x}", "x^1 2^x", "x 4^x 2^-x"]),
    (lambda x: 2 ** (x**2), ["2^x^2", "2^x²"]),
    (lambda x: x * exp(-(x**2)), ["xe^(-x^2)", "x e^-x^2", "e^-x^2 x", "xexp(-x²)"]),
    (lambda x: sin(2 * x), ["sin 2x", "sin2x", "SIN(2X)", "Sin[2 x]", "2sinxcosx", "sin 2(x)"]),
    (lambda x: sin(x) * cos(x), ["sin x cos x", "sin(x)cos(x)", "sin x*cos x"]),
    (lambda x: sin(x) ** 2, ["sin^2(x)", "sin²x", "sin^2 x", "sin^2x", "sin(x)^2", "sin^{2}(x)"]),
    (lambda x: sin(x) * exp(-x), ["sin x e^(-x)", "sinxe^-x", "sin x exp(-x)", "sin x E^{-x}"]),
    (lambda x: sin(3 * x) * 2**x, ["sin 3x 2^x", "sin 3x 2^(1 + x)/2", "sin 3x e^(x ln 2)"]),
    (lambda x: sin(2 * exp(x)), ["sin 2e^x"]),
    (lambda x: log(x) / log(2), ["ln x/ln 2", "ln|x|/2 * 2/ln 2 + 0√x"]),
    (lambda x: x + pi / 2, ["x + 1/2 pi", "x + 1/2*pi", "1/2x + 1/2x + π/2"]),
    (lambda x: sin(x**2), ["sin x^2", "sin x²"]),
    (lambda x: sin(x) / x + 1, ["sin x / x + 1", "sinx/x+1", "sinc(x/π) + 1"]),
    (lambda x: cos(pi * x), ["np.cos(np.pi*x)", "Math.cos(Math.PI * x)", "cos πx", "cos(pix)"]),
    (lambda x: sin(x * pi / 180), ["sin(x°)", "sin(radians(x))"]),
    (np.arcsin, ["asin(x)", "arcsin x", "sin^-1(x)", "sin⁻¹x", "sin^(-1)(x)", "ArcSin[x]"]),
    (lambda x: log(abs(x)), ["ln|x|", "log(abs(x))", "ln(x^2)/2"]),
    (lambda x: log(x) / log(3), ["log(x, 3)", "log_3(x)", "log₃ x", "log_{3} x", "log3(x)"]),
    (sqrt, ["√x", "√(x)", "sqrt x", "x^(1/2)", "x^.5", "x^½", "root(x, 2)", "∜x^2*sqrt(sgn x)"]),
    (lambda x: sqrt(x) + 1, ["√x + 1", "√x+1"]),
    (cbrt, ["x^(1/3)", "∛x", "x^⅓", "x**(1./3)", "x^(2/6)", "pow(x, 1/3)", "root(x, 3)"]),
    (lambda x: cbrt(x) ** 2, ["x^(2/3)", "x^(1 - 1/3)", "(x^2)^(1/3)"]),
    (lambda x: 1 / cbrt(x), ["x^(-1/3)", "x^-(1/3)", "x^(1/-3)"]),
    (lambda x: np.sign(x) * abs(x) ** 0.6, ["x^(3/5)", "1/x^(-3/5)", "root(x, 5)^3"]),
    (lambda x: abs(x) ** -0.4, ["x^(-2/5)"]),
    (lambda x: x**0.2, ["x^0.2"]),
    (lambda x: 2 * abs(abs(x) - 1), ["2||x| - 1|", "||x|-1|*2", "2 | |x| - 1 |", "2|1 - |x||"]),
    (lambda x: abs(x) * abs(x - 1), ["|x||x - 1|", "|x| |x-1|", "|x(|x - 1|)|"]),
    (
        lambda x: x % 2,
        ["x % 2", "x mod 2", "mod(x, 2)", "x - 2⌊x/2⌋", "x - 2*(x//2)", "2frac(x/2)"],
    ),
    (np.ceil, ["⌈x⌉", "ceiling(x)"]),
    (lambda x: special.gamma(x + 1), ["x!", "Γ(x + 1)", "scipy.special.gamma(x+1)"]),
    (lambda x: special.jv(2, x), ["besselj(2, x)", "jv(2, x)", "J_2(x)", "J₂(x)"]),
    (lambda x: np.where(x < 1, x * x, 2), ["where(x < 1, x^2, 2)", "(x<1)*x^2 + 2(x>=1)"]),
    (lambda x: np.clip(x, -1, 2), ["clamp(x, -1, 2)", "max(-1, min(x, 2, inf), -5)"]),
    (lambda x: 2 + 0 * x, ["2", "y = 2", "(1 < 2) + (2 < 3)"]),
]


@pytest.mark.parametrize(("text", "g"), [(text, g) for g, texts in GRAPHS for text in texts])
def test_a_graph_is_read_in_every_spelling(text, g):
    assert reading(text).explicit
    assert_graph_of(text, g)


DERIVED = {
    "sec": lambda x: 1 / cos(x),
    **dict.fromkeys(("csc", "cosec"), lambda x: 1 / sin(x)),
    "cot": lambda x: 1 / np.tan(x),
    "sech": lambda x: 1 / np.cosh(x),
    "csch": lambda x: 1 / np.sinh(x),
    "coth": lambda x: 1 / np.tanh(x),
    "round": np.rint,
    "heaviside": lambda x: 1.0 * (x > 0),
    "lgamma": special.gammaln,
    "sigmoid": special.expit,
    "ln": log,
    "ceiling": np.ceil,
    "factorial": lambda x: special.gamma(x + 1),
    "Γ": special.gamma,
    **dict.fromkeys(("sgn", "signum"), np.sign),
    **dict.fromkeys(("frac", "fract"), lambda x: x % 1),
}


@pytest.mark.parametrize("name", [name for name, f in RESERVED.items() if f.least == 1])
def test_each_function_of_one_argument_has_its_usual_meaning(name):
    if g := DERIVED.get(name) or getattr(np, name, None) or getattr(special, name, None):
        assert_graph_of(f"{name}(x)", g)
        return
    inverted = re.fullmatch(r"a(?:rc?)??((?:sin|cos|tan|sec|csc|cot)h?)", name)[1]
    round_trip = Y - values(f"{inverted}({name}(x))")
    defined = np.isfinite(round_trip)
    assert defined.sum() > 20
    np.testing.assert_allclose(round_trip[defined], X[defined])


SPECIAL = {
    "Ai": lambda x: special.airy(x)[0],
    "Bi": lambda x: special.airy(x)[2],
    "fresnels": lambda x: special.fresnel(x)[0],
    "fresnelc": lambda x: special.fresnel(x)[1],
    "Si": lambda x: special.sici(x)[0],
    "Ci": lambda x: special.sici(x)[1] + 0 * log(x),
    "Shi": lambda x: special.shichi(x)[0],
    "Chi": lambda x: special.shichi(x)[1] + 0 * log(x),
    "Ei": special.expi,
    "li": lambda x: special.expi(log(x)),
    **dict.fromkeys(("zeta", "ζ"), special.zeta),
    **{name: getattr(special, name) for name in ("erfi", "erfcinv", "ellipk", "ellipe")},
}


@pytest.mark.parametrize("name", SPECIAL)
def test_a_special_function_has_scipys_values(name):
    for text in (f"y = {name}(x)", f"{name.lower()}(x)", f"x{name}(x)/x"):
        assert_graph_of(text, SPECIAL[name])


def test_special_functions_of_two_arguments():
    assert_graph_of("uppergamma(1, x^2)", lambda x: exp(-(x**2)))
    assert_graph_of("lambertw(x^2 e^(x^2))", np.square)
    assert_graph_of("lambertw(-(2 + x^2) e^(-2 - x^2), -1)", lambda x: -2 - x**2)
    assert_graph_of(
        "gcd(12, 18, 8) + lcm(4, ⌈x^2⌉)", lambda x: 2 + np.lcm(4, (x**2).astype(int) + 1)
    )
    assert_graph_of("binomial(400, 2) beta(200, 1) x", lambda x: 399 * x)


def test_a_name_that_is_also_a_product_gives_way_to_declared_names_unless_it_is_called():
    airy = SPECIAL["Ai"]
    assert_graph_of("re(x) + re^x", lambda x: x + 2 * exp(x), r=2)
    assert_graph_of("Si x + bi(x)", lambda x: 18 * x, S=2, i=3, b=4)
    assert_graph_of("Si(x) + li", lambda x: SPECIAL["Si"](x) + 6, S=2, l=2, i=3)
    assert_graph_of("A Ai(x) + AAi(x)", lambda x: 4 * airy(x), A=2)
    assert_graph_of("Ai^2(x) + Ai x", lambda x: airy(x) ** 2 + airy(x))


def test_a_special_function_is_no_heading():
    np.testing.assert_allclose(Field("Si(x) = x^2")(X, Y), SPECIAL["Si"](X) - X**2)
    np.testing.assert_allclose(Field("Ai(x) = 0")(X, Y), SPECIAL["Ai"](X))
    np.testing.assert_allclose(Field("Si(x) = y")(X, Y), SPECIAL["Si"](X) - Y)
    np.testing.assert_allclose(Field(r"\zeta(x) = 1")(X, Y), special.zeta(X) - 1)


IMPLICIT = {
    "x^2 + y^2 = 1": X**2 + Y**2 - 1,
    "x^2 + y^2 - 1": X**2 + Y**2 - 1,
    "2xy == 1": 2 * X * Y - 1,
    "x^2y + xy^2": X**2 * Y + X * Y**2,
    "x = 1": X - 1,
    "x^2 = y": X**2 - Y,
    "y = xy": Y - X * Y,
    "x(y) = y^2": X - Y**2,
    "x(x) = y": X * X - Y,
    "f(x, y) = x - 1": X - 1,
    "f(u, v) = u - 2v": X - 2 * Y,
    "f(x, y) = xy = 1": X * Y - 1,
    "sin(x) = y": sin(X) - Y,
    "y > x": X - Y,
    "atan(y, x) + hypot(x, y, 1)": np.arctan2(Y, X) + sqrt(X**2 + Y**2 + 1),
    "binomial(x, y) + beta(x, y)": special.binom(X, Y) + special.beta(X, Y),
}


@pytest.mark.parametrize("text", IMPLICIT)
def test_an_implicit_equation_has_the_difference_of_its_sides_as_its_value(text):
    assert not reading(text).explicit
    np.testing.assert_allclose(Field(text)(X, Y), IMPLICIT[text], rtol=1e-10)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("xyz = 1", X * Y * Z - 1), ("z(x, y) = xy", Z - X * Y), ("f(x, y, z) = x", X), ("Z", Z)],
)
def test_z_makes_three_dimensions(text, expected):
    np.testing.assert_allclose(Field(text)(X, Y, Z), expected)


CONDITIONS = [
    ((X > 1) & (X <= 2), ["1 < x ≤ 2", "2 >= x > 1", "x>1 AND x=<2", "not (x <= 1 or x > 2)"]),
    ((X > 0) & (Y > 0), ["x>0 && y>0", "(x > 0) & (y > 0)", "x>0 ∧ y>0", "0<x and 0<y"]),
    ((X > 0) | (Y > 0), ["x>0||y>0", "x > 0 || y > 0", "(x > 0) | (y > 0)", "x>0 | y>0"]),
    ((X > 1) | (abs(Y) > 2), ["x > 1 || |y| > 2", "x>1 ∨ |y|>2", "~(x<=1) or !(|y|<=2)"]),
    ((X > 0) | (Y > 0) & (Y < 1), ["x > 0 or y > 0 and y < 1"]),
    (np.floor(X) != 1, ["floor(x) != 1", "⌊x⌋ ≠ 1", "not floor x = 1"]),
    (abs(np.floor(X)) == 2, ["floor(x) = ±2", "floor(x) ± 2 = 0"]),
]


@pytest.mark.parametrize(("text", "truth"), [(t, a) for a, texts in CONDITIONS for t in texts])
def test_conditions(text, truth):
    np.testing.assert_array_equal(values(text), truth)


def test_declared_names_come_first_and_by_case():
    assert_graph_of("ax^2 + Ax", lambda x: 2 * x**2 + 3 * x, a=2, A=3)
    assert_graph_of("gamma(x + e)", lambda x: 2 * (x + 3), gamma=2, e=3)
    assert_graph_of("ω₀x + a_{1} + a1", lambda x: 2 * x + 6, omega0=2, a_1=3)
    assert_graph_of("bsinbx + cost", lambda x: 2 * sin(2 * x) + cos(3), b=2, t=3)
    assert_graph_of("f(x, a) = a*asin(x/a)", lambda x: 4 * np.arcsin(x / 4), a=4)
    assert_graph_of("root(x, n)", cbrt, n=3)
    assert_graph_of("y = x + z", lambda x: x + 2, z=2)
    np.testing.assert_allclose(values("r - sin 2θ", ("theta", "r")), Y - sin(2 * X))
    assert reading("k = w", {}, ("k", "w", "h")).dimensions == 3
    with pytest.raises(EquationError, match="unknown name 'A'; did you mean 'a'"):
        values("A x", a=1)
    with pytest.raises(EquationError, match="unknown name 'x'.* k, w"):
        values("k + x", ("k", "w"))
    with pytest.raises(EquationError, match=r"write a\*sin or arcsin"):
        values("y = asin(x)", a=2)


REFUSED = {
    " \n": "empty",
    "y = sine(x)": "unknown name 'sine'; did you mean 'sin'",
    "sqr(x) = 1": "did you mean 'sqrt'",
    "y = q*x": "'q'; a parameter needs a value",
    "y - y0 = x": "'y0'; a parameter needs a value",
    "y = gamma*x": "'gamma'; a parameter needs a value",
    "y = γx": "unknown name",
    "x2 + y2 = 1": r"did you mean x\^2 or 2x",
    "y = (x + 1": r"'\(' is never closed",
    "y = (x + 1]": r"'\(' is never closed",
    "y = 2|x": r"'\|' is never closed",
    "y = x + 1)": "closes nothing",
    "y = x +": "ends too soon",
    "y = * x": r"but got '\*'",
    "y = 0,5x": "comma",
    "y = (0,5)x": "comma",
    "y = sin(x, y)": "sin takes 1 argument, but got 2",
    "y = max(x)": "2 or more arguments",
    "y = sin": "sin is a function",
    'y = open("notes")': "strings",
    "y = x.real": "dot",
    "y = __import__": "unknown name",
    "y = (x + 1)2": "operator .* is missing",
    "y = 1 000": "operator .* is missing",
    "y = (x\ny = 2x)": "between lines",
    "y = x 2": "operator .* is missing",
    "y = 1 000^x": "operator .* is missing",
    "x2^2 + y2^2 = 1": "unknown name 'x2'",
    "y = Li(x)": r"li\(x\) - li\(2\)",
    "y = ζx": "unknown name",
    "y = zeta x": "'zeta'; a parameter needs a value",
    "y = x:2": "colon",
    "y = x for x > 0": "'and'",
    "y = x if x > 0": "and x > 0",
    "x and y > 0": "'and' needs whole equations",
    "f(x) = x + y": "not among the function's arguments",
    "f(a, b, c, d) = a": "1, 2 or 3",
    "y = 9^9^9^9": "too large",
    "y = 1e999": "too large",
    "y = x!!": "double factorial",
    "±x": "whole equation",
    **dict.fromkeys(
        ["1/xy", "1/x(x+1)", "x/2y", "e^2x", "√2x", "sin2(x)", "log2x", "sin 2*x", "sin x(x+1)"]
        + ["2½", "|2|x|-1|", "ln^-1(x)", "±x = ±y", "sin x 2^3", "1/x2^x"]
        + ["cos x x^2", "sin xx", "sin x/2", "sin x / 2", "sin πx/2", "ln x/π", "sin^2 x/√2"]
        + ["1/2pi", "4/3πx^3", "1/2e", "1/2√2"],
        "ambiguous",
    ),
}


@pytest.mark.parametrize("text", REFUSED)
def test_a_refusal_names_its_cause(text):
    with pytest.raises(EquationError, match=REFUSED[text]):
        Field(text)


def test_an_ambiguous_form_is_shown_in_both_spellings():
    with pytest.raises(EquationError, match=re.escape("sin(πx/2) or (sin πx)/2")):
        Field("y = sin πx/2")
    with pytest.raises(EquationError, match=re.escape("1/(2pi) or (1/2)pi")):
        Field("y = x + 1/2pi")


@pytest.mark.parametrize("before", ["", "x² − ", "ｘ + ", "x + " * 500, "x\t+\n"])
def test_the_mark_stands_under_the_fault(before):
    with pytest.raises(EquationError) as caught:
        Field(f"{before}sine(x)" + " + 1" * 500)
    _, line, mark = str(caught.value).replace("ｘ", "xx").split("\n")
    assert line[mark.index("^") : len(mark)] == "sine"
    assert len(line) < 100


def test_text_up_to_the_limits_is_read():
    count = 20_000 // 2 - 1
    np.testing.assert_allclose(values("y" + "+y" * count), Y * (count + 1))
    np.testing.assert_allclose(values("y" + "^1" * count), Y)
    np.testing.assert_allclose(values("--" * count + "y"), Y)
    np.testing.assert_allclose(values("abs " * (count // 2) + "y"), abs(Y))
    np.testing.assert_allclose(values("(1+" * 200 + "y" + ")" * 200), Y + 200)


def test_text_past_the_limits_is_refused():
    with pytest.raises(EquationError, match="too long.*20,000"):
        Field("y" + "+y" * (20_000 // 2))
    for opener in ("(", "sin(", "|"):
        with pytest.raises(EquationError, match="nest more than 200"):
            Field(opener * 201 + "y")


def test_a_number_may_be_an_expression():
    assert [read_number(text) for text in ("-2pi", "-1e-3", "√4")] == [-2 * pi, -0.001, 2]
    assert read_number(r"\frac{\pi}{2}") == pi / 2
    for text in ("x", "1 < 2", "±1", "2i", "(1, 2)", "t"):
        with pytest.raises(EquationError):
            read_number(text)


SCRAPS = [
    *"xyzae0129.,+-*/^%!|()[]{}=<>&~ _²⁻½√π⌊⌋±°₂\n\x1b\x00\u202e\ud800\\'",
    *("9^9", "1e308", "inf", "nan", "(1/3)", "f(x)=", "np.", " and ", " or ", "not ", " mod "),
]


def _random_expression(rng, depth):
    if depth == 0:
        return rng.choice(["x", "y", "a", "0", "-1", "2", "1e308", "(1/3)", "inf", "nan", "(x<1)"])
    if rng.random() < 0.4:
        name = rng.choice(list(FUNCTIONS))
        args = [_random_expression(rng, depth - 1) for _ in range(FUNCTIONS[name].least)]
        return f"{name}({', '.join(args)})"
    left, right = (_random_expression(rng, rng.randrange(depth)) for _ in range(2))
    return f"({left}{rng.choice(['+', '-', '*', '/', '^', '%', '//', '<', '='])}{right})"


def _random_text(rng):
    parts = list(_random_expression(rng, 3)) if rng.random() < 0.6 else []
    for _ in range(rng.randrange(3 if parts else 9)):
        scrap = rng.choice(SCRAPS) if rng.random() < 0.9 else chr(rng.randrange(0x3400))
        parts.insert(rng.randint(0, len(parts)), scrap)
    return "".join(parts)


def test_any_text_is_read_or_refused_with_a_short_printable_message():
    rng, read = random.Random(1), 0
    for text in (_random_text(rng) for _ in range(6000)):
        try:
            reading(text, {"a": 2}).path or values(text, a=2.0)
            read += 1
        except EquationError as error:
            assert len(str(error)) < 400, text
            assert str(error).replace("\n", "").isprintable(), text
    assert 1000 < read < 5000


def test_arithmetic_has_pythons_precedence():
    rng = random.Random(2)
    for _ in range(500):
        terms = [rng.choice(["x", "y", "-x", "(x - y)", "(-y + x * y)"]) for _ in range(6)]
        text = "y" + "".join(rng.choice(["+", "-", "*", "/", "**", "%"]) + t for t in terms)
        with np.errstate(all="ignore"):
            expected = eval(text, {"x": X, "y": Y})
        agree = np.isclose(values(text), expected, rtol=1e-6, equal_nan=True)
        assert agree.mean() > 0.8, text
