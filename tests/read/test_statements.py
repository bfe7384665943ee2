"""Text of several statements: its definitions, lists and points, and the curves that it gives."""

import pickle
import random
import warnings

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy import cos, pi, sin
from readings import reading

import isoplot
from isoplot import EquationError, Field, IsoplotWarning
from isoplot._field.formula import read

X = np.random.default_rng(0).uniform(-3, 3, 40)
WINDOW = (-3, 3), (-3, 3)


def heights(f):
    return -Field(f)(X, 0)


GRAPHS = {
    "f(x) = sin x; y = f(2x)": [sin(2 * X)],
    "y = g(a, cos x) - 1\r\n\r\ng(u, v) = u v\na = 2;": [2 * cos(X) - 1],
    "b = 2a; a = 3; y = bx": [6 * X],
    "f(x) = x^2; g(x) = f(x) + 1": [X**2 + 1],
    "f(x) = x; f(x) = 2x": [X, 2 * X],
    "y = f(x) = x^2; y = 2f": [X**2, 2 * X**2],
    "f(x, a) = a x; a = 3": [3 * X],
    "f(x, a) = a x; a = 3; y = f(x, 2) + a": [2 * X + 3],
    "f(x) = x, x > 0; y = {x > 0: f(x), 0}": [np.maximum(X, 0)],
    "f(u) = sin u (u + 1); y = f(1)": [2 * sin(1) + 0 * X],
    "f(x) = 2; y = sin x f(x)": [2 * sin(X)],
    "cost(x) = 2x; rate = 2; a = 1; xmax = 3; y = rate cost(x) + xmax": [4 * X + 3],
    "e = 2; t = 3; r = 4; y = e + t + r x": [5 + 4 * X],
    "r(θ) = 1 + cos θ; y = r(x)": [1 + cos(X)],
    "f(z) = z^2; y = re(f(x + i))": [X**2 - 1],
    "y = x\ny = -x +\n  1\n  + 1": [X, 2 - X],
    "y = {4x}^2; y = \\sin x\n\\cos x": [16 * X**2, sin(X), cos(X)],
    "e = 2\nu = 3\ny = \\sin(ux) + e": [sin(3 * X) + 2],
    "y = [1, 2]x + [3, 4]": [X + 3, 2 * X + 4],
    "[sin x, cos x]": [sin(X), cos(X)],
    "f(x) = [1, 2]x": [X, 2 * X],
    "y = [1, ..., 3]x": [X, 2 * X, 3 * X],
    r"y=\left[0.3,0.2...0\right]x": [0.3 * X, 0.2 * X, 0.1 * X, 0 * X],
    "N = 2; y = x^[N...1]; y = 0": [X**2, X, 0 * X],
    r"N = [1, 2]; y = \sum_{n=1}^N x^n": [X, X + X**2],
}


@pytest.mark.parametrize("text", GRAPHS)
def test_a_text_gives_its_curves_in_order(text):
    found = [heights(member) for member in read(text).members]
    np.testing.assert_allclose(found, GRAPHS[text], atol=1e-12)


@pytest.mark.parametrize(
    ("text", "one"),
    [
        ("x^2 +\ny^2\n= 1", "x^2 + y^2 = 1"),
        ("x^2\n-y^2 = 1", "x^2 - y^2 = 1"),
        ("y = sin\nx\nand x > 0", "y = sin x and x > 0"),
        ("a = 2\ny = x\n{x > 0}", "y = x and x > 0"),
        (r"y = \sin x; x > 0", "y = sin x and x > 0"),
        (r"x = \cos t; y = \sin t", "(cos t, sin t)"),
        ("γ(s) = (cos s, sin s); γ(t)", "[cos t, sin t]"),
    ],
)
def test_text_that_reads_as_one_equation_is_one(text, one):
    assert reading(text) == reading(one)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("y > x\n-1 < x < 1", ["y > x", "-1 < x < 1"]),
        (r"(\cos t, \sin t); y = x", [r"(\cos t, \sin t)", "y = x"]),
        ("r = 2; θ = 1", ["r = 2", "θ = 1"]),
        ("r = 2; x^2 + y^2 = r^2; r = cos θ", ["x^2 + y^2 = r^2", "r = cos θ"]),
        ("a = 2; ax = y; xy = 1", ["ax = y", "xy = 1"]),
        ("a = [1, 2]; y = ax; y = 0", ["y = ax, a = 1", "y = ax, a = 2", "y = 0"]),
        ("y = [π, 1]", ["y = [π, 1], π", "y = [π, 1], 1"]),
    ],
)
def test_each_curve_has_a_label(text, labels):
    assert [member.label for member in read(text).members] == labels


def test_params_override_a_definition_and_only_a_definition():
    for text in ("a = 2; y = a sin x", r"a = 2; y = a\sin x", "b = 1; a = 2b; y = a sin x"):
        np.testing.assert_allclose(heights(read(text, {"a": 3})), 3 * sin(X))
        np.testing.assert_allclose(heights(read(text).with_params({"a": 3})), 3 * sin(X))
    np.testing.assert_allclose(Field("k = x + y", params={"k": 1})(X, 0), 1 - X)


def test_a_formula_tells_its_numbers_and_which_of_them_count():
    formula = read(r"a = 2; N = 3; y = \sum_{n=1}^N ax^n; (a, b)", {"b": 1})
    assert formula.params == {"a": 2, "N": 3, "b": 1} and formula.counts == {"N"}


@pytest.mark.parametrize("values", [[1, 2], (1, 2), range(1, 3), np.array([1.0, 2])], ids=repr)
def test_a_member_follows_its_parameters_alone(values):
    text = r"y = 0; y = \sum_{n=1}^N ax^n + [0, 5]"
    _, first, second = read(text, {"N": values, "a": 1}).members
    changed = pickle.loads(pickle.dumps(second.with_params({"a": 2}).with_params({"N": 1})))
    np.testing.assert_allclose(heights(changed), 2 * X + 5)
    np.testing.assert_allclose([heights(first), heights(second)], [X, X + X**2 + 5])
    assert changed.label.endswith("5, N = 1")


def test_where_goes_in_step_with_a_list():
    lines = isoplot.polylines("y = a", *WINDOW, params={"a": [1, 2]}, where="x < a")
    np.testing.assert_allclose([line.max(axis=0) for line in lines], [[1, 1], [2, 2]], atol=1e-3)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("(1, 2), (3, 4)", [[1, 2], [3, 4]]),
        ("a = 2; f(x) = x^2; (a, f'(a))", [[2, 4]]),
        ("P = (1, 2, 3)", [[1, 2, 3]]),
        ("θ = π; (cos θ, ±1)", [[-1, 1], [-1, -1]]),
        ("a = 1; (a, 1) {a < 0}", [[np.nan, np.nan]]),
    ],
)
def test_points_have_their_coordinates(text, points):
    np.testing.assert_allclose(read(text).points, points)
    assert read("(t, 1)").points is None


def test_arrays_and_geometry_give_the_union():
    parts = ["y = x^2", "r = 2", "(t, sin t)", "(1, -2), (-1, -2)", "x > 2.5"]
    inks = [isoplot.render(part, *WINDOW, size=(120, 120)) for part in parts]
    assert all(ink.max() > 0.5 for ink in inks)
    union = isoplot.render("; ".join(parts), *WINDOW, size=(120, 120))
    np.testing.assert_allclose(union, np.max(inks, axis=0), atol=1e-6)
    crossings = isoplot.intersections("y = [1, 2]; r = 0.5", "x = 0", *WINDOW)
    np.testing.assert_allclose(crossings[:, 1], [-0.5, 0.5, 1, 2], atol=1e-9)
    discs = "r = 1; (cos(t)/2, -sin(t)/2)"  # which run opposite ways
    area = isoplot.polygons(f"{discs}; (x - 2)^2 + (y - 2)^2 = 1", *WINDOW).area
    assert area == pytest.approx(2 * pi, rel=1e-3)
    plain = isoplot.distance("y = 1; y = -1", *WINDOW, size=(6, 6), refine=False)
    np.testing.assert_allclose(plain[:, 0], [1.5, 0.5, 0.5, 0.5, 0.5, 1.5])


def test_several_curves_have_no_value():
    for call in (Field, lambda f: isoplot.sample(f, *WINDOW)):
        with pytest.raises(ValueError, match="several curves"):
            call("y = x; y = 2x")


def _doubling(first, step):
    return "; ".join([first, *(step.format(k + 1, k) for k in range(30))])


REFUSED = {
    "f(x) = g(x); g(x) = f(x) + 1; y = f(x)": "refers to itself",
    "a = a + 1; y = ax": "'a' refers to itself",
    "a = 1; a = 2; y = ax": "'a' is defined twice",
    "f(x) = x; f(x) = 2x; y = f(x)": "'f' is defined twice",
    "f(x) = x; y = g(x)": "unknown name 'g'",
    "f(x) = x; y = f(x, 1)": "f takes 1 argument, but got 2",
    "f(x) = x; y = f x": "brackets",
    "f(x) = x + y; y = f(1)": "not among the function's arguments",
    "a = 2; y = 1/ax": "ambiguous",
    "a = 2": "nothing is drawn",
    "a = 2 +; y = x": "ends too soon",
    "c = x^2 + y^2": "unknown name 'c'",
    "; \n;": "empty",
    "y = [1, 2]x + [1, 2, 3]": "2 values and another 3",
    "y = [1, ..., 201]": "1 to 200 values",
    "y = [1, 2, 4, ..., 9]": "even steps",
    "y = [1, ..., x]": "even steps",
    "L = [1, 2]; y = L[1]": "no index",
    "(1, 2), (1, 2, 3)": "2 coordinates, and some 3",
    "y = x;" * 1001: "1,000 statements",
    "y = [1, ..., 200];" * 6: "as many curves",
    _doubling("f0(x) = x", "f{0}(x) = f{1}(x) + f{1}(2x)"): "100,000 symbols",
}


@pytest.mark.parametrize("text", REFUSED, ids=lambda text: text[:50])
def test_a_refusal_names_its_cause(text):
    with pytest.raises(EquationError, match=REFUSED[text]):
        read(text)


def test_a_mistake_is_shown_in_its_own_statement():
    with pytest.raises(EquationError) as caught:
        read("y = f(x)\nf(x) = x + sin(x, 2)")
    assert str(caught.value).split("\n")[1:] == ["    f(x) = x + sin(x, 2)", " " * 15 + "^^^"]


FORMS = [
    *("f({0})", "f'({0})", "g({0}, {1})", "d/dx ({0})", r"\frac{{d}}{{dx}}({0})", "|{0}|"),
    *("[{0}, {1}]", "[1, ..., {0}]", "({0} + {1})", "({0})/({1})", "sqrt({0})", "({0}, {1})"),
    *("integral({0}, t, 0, {1})", r"(\int_{{{0}}}^1 {1} dt)", r"(\sum_{{n=1}}^{{a}} {0})"),
]
HEADS = ["y = ", "y = ", "", "", "y < ", "f(x) = ", "g(x, t) = ", "a = ", "r = "]
SCRAPS = [*";\n,'[]()=d∫∂_^", "...", "dt", "d/dx", "integral", "f", r"\int", r"\prime", "inf"]


def _random_expression(rng, depth):
    if depth == 0:
        return rng.choice(["x", "x", "x", "a", "a", "0", "2", "2", "t", "y"])
    return rng.choice(FORMS).format(*(_random_expression(rng, rng.randrange(depth)) for _ in "ab"))


def _random_text(rng):
    lines = [rng.choice(HEADS) + _random_expression(rng, 2) for _ in range(rng.randint(1, 2))]
    usual = ["f(x) = x|x|", "g(u, v) = u - v", "a = 2"]
    text = rng.choice(";\n").join([*lines, *(line for line in usual if line[0] != lines[0][0])])
    for _ in range(rng.choice([0, 0, 1, 2])):
        place = rng.randint(0, len(text))
        text = text[:place] + rng.choice(SCRAPS) + text[place + rng.randrange(2) :]
    return text


def test_any_text_gives_a_picture_or_an_equation_error():
    rng, formulas = random.Random(0), []
    for text in (_random_text(rng) for _ in range(800)):
        try:
            formulas.append(read(text))
        except EquationError as error:
            assert len(str(error)) < 400 and str(error).replace("\n", "").isprintable(), text
    assert 100 < len(formulas) < 600
    for formula in formulas[:25]:
        with warnings.catch_warnings(action="ignore", category=IsoplotWarning):
            ink = isoplot.render(formula, *WINDOW, size=(24, 18))
        assert ((ink >= 0) & (ink <= 1)).all(), formula.source
    for formula in formulas[25:35]:
        figure = Figure(figsize=(1, 1))
        with warnings.catch_warnings(action="ignore", category=IsoplotWarning):
            isoplot.plot(formula, ax=(ax := figure.add_subplot()), marks=True)
            figure.draw_without_rendering()
        assert len(ax.lines) + len(ax.patches) == len(formula.members), formula.source
