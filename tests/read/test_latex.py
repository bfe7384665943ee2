"""LaTeX, pieces and restrictions mean what they show, or are refused with the cause named."""

import math
import random

import numpy as np
import pytest
from numpy import cbrt, cos, exp, log, nan, sin, sqrt, where
from readings import reading
from scipy import special

from isoplot import EquationError, Field
from isoplot._program.program import program
from isoplot._read.text.latex import KNOWN

X, Y = np.random.default_rng(0).uniform(-3, 3, (2, 200))
PARAMS = {"a": 2.0, "k": 3.0, "omega_0": 1.5, "sigma": 0.5, "x_max": 4.0}


def root(text):
    return reading(text, PARAMS).root


def values(node):
    return program(node).evaluate({0: X, 1: Y, **PARAMS})[0]


def lines(block):
    return [line.strip() for line in block.strip().splitlines()]


def assert_graph_of(text, g):
    with np.errstate(all="ignore"):
        expected = Y - g(X)
    assert reading(text, PARAMS).explicit
    np.testing.assert_allclose(Field(text, params=PARAMS)(X, Y), expected, rtol=1e-10, atol=1e-11)


GRAPHS = {
    lambda x: x / 2: r"""
        y = \frac{x}{2}
        \frac12x
        \frac x2
        \dfrac 1 2 \, x
        y=\tfrac1{2}\cdot x.
        {x \over 2}
        y = {\textstyle{1 \over 2}}x
        \frac{\frac{x}{4}}{\frac12}
        \frac\pi{2\pi}\times x
        x\div2
        5\times10^{-1}x
        y = {x \mathord{\left/ {\vphantom {x 2}} \right. \kern-\nulldelimiterspace} 2}
        $y = x/2$
        $$y = x/2,$$
        \(y = x/2\).
        \[ y = x/2. \qquad (2.1) \]
        <math display="block">y = \frac x2</math>
        {\displaystyle f(x)={\frac {x}{2}}\,.}
        \begin{equation*} \label{eq:half} y \coloneqq x/2 \tag{3} \end{equation*}
        \begin{align} y &= x \nonumber \\[2pt] &\quad - \frac x2 \\ \end{align}
        \begin{eqnarray} y & = & x - \\ & & x/2 \end{eqnarray}
        \boxed{y = \textcolor{red}{x}/{\color{blue} 2}}
        f\left(x\right)=\frac{x}{a}
        {f_1}\left( u \right){\rm{ = }}\frac{u}{2}
        y~=~\sigma\ x
        \frac{x_{\text{max}}}{8}x + x_max - x_{\max}
    """,
    lambda x: x ** 2 * 4: r"""
        $4x^2$
        ${4x}^2$
        \left(2x\right)^2
        {\left( {x + x} \right)^2}
        {\bigl[ x+x \bigr]}^{2}
        ${|x+x|}^2$
        \left\{ x + x \right\}^2
        ${x^2}{2^2}$
        2x^{2}{+2x}^2\,
        \frac{{{x^2}}}{{{\sigma ^2}}}
    """,
    cbrt: r"""
        \sqrt[3]{x}
        \sqrt[3]x
        \sqrt [{3}] {x}
        \sqrt[k]{x}
        x^{\frac{1}{3}}
        x^\frac13
        x^{1\over3}
        \sum_{n=1}^1 x^{1/(2n+1)}
    """,
    lambda x: sqrt(2) * x: r"""
        \sqrt2x
        \sqrt 2 x
        x\sqrt{a}
        \sqrt(2)x
    """,
    lambda x: sin(2 * x): r"""
        \sin2x
        \sin 2x
        \sin{2x}
        \sin {2x}
        \sin{\left(2 x \right)}
        \sin\!\big(2x\big)
        \sin2\left(x\right)
        \sin ax
        \sin\frac{4x}{2}
        \sin\frac42x
        \sin {\frac {4}{2}}x
        \sin 4\frac{x}{2}
        \sin a\sqrt[3]{x^3}
        \sin{4x/2}
        \mathrm{sin}\,2x
        2\sin x\cos x
        2\sin{x}\cos{x}
        \operatorname{sin}\left(2x\right)
    """,
    lambda x: sin(x) ** 2: r"""
        \sin^2x
        \sin ^{2}x
        {\sin ^2}x
        {{\rm sin}^2}\left( x \right)
        \sin^{2}{\left(x \right)}
        \sin{\left(x \right)}^{2}
        {\sin{x}}^2
        1/{\csc ^2}x
    """,
    lambda x: cos(1.5 * x): r"""
        \cos\omega_0x
        \cos {\omega _0}x
        \cos(\omega_{\rm{0}} x)
        \cos({\omega}_{0}x)
    """,
    lambda x: sin(x) * exp(-x): r"""
        \sin{x}e^{-x}
        \sin x\,e^{-x}
        \sin x\,\mathrm{e}^{-x}
        \mathrm{e}^{-x}\sin x
        {{\rm{e}}^{ - x}}\sin x
        \exp\left\{-x\right\}\sin x
        \frac{\sin x}{\text{e}^x}
    """,
    np.arctan: r"""
        \tan^{-1}x
        {\tan ^{ - 1}}\left( x \right)
        \operatorname{atan2}{\left(x,1 \right)}
    """,
    lambda x: log(x) / log(2): r"""
        \log_2x
        \log_{2}\left(x\right)
        {\log _2}x
        \log_a{x}
        log_a(x)
        \frac{log(x)}{\ln 2}
        -\log_{1/2} x
        \log_{k-1}^1 x
        \lg x/\lg 2
    """,
    lambda x: 2 * abs(abs(x) - 1): r"""
        \left|2\left|x\right|-2\right|
        2\bigl\lvert \lvert x\rvert - 1 \bigr\rvert
        2\left| {\left| x \right| - 1} \right|
        2\left\vert \vert x\vert - 1\right\vert
    """,
    lambda x: x % 2: r"""
        x \bmod 2
        \operatorname{mod}\left(x,2\right)
        x - 2\left\lfloor \frac{x}{2} \right\rfloor
        x + 2\lceil -x/2\rceil
    """,
    lambda x: np.maximum(x, 1): r"""
        \max\{x, 1\}
        \max \left\{ {x,1} \right\}
        \max{\left(x, 1\right)}
    """,
    lambda x: x * special.jv(2, x): r"""
        xJ_2(x)
        x{J_2}\left( x \right)
        x\,J_{a}(x)
        x\mathrm{J}_{k-1}(x)
        \sum_{n=2}^2 xJ_n(x)
    """,
    lambda x: x * (x - 1) / 2: r"""
        \binom{x}{2}
        {x \choose 2}
        \frac{x!}{2!\,\Gamma(x-1)}
    """,
    lambda x: x * 2**x: r"""
        x2^{x}\,
        \frac{x}{2}2^{x+1}
        $x{2^x}$
    """,
    lambda x: x / 2 + 0 * x: r"""
        x\sin 30^\circ
        x\cos(60^{\circ})
    """,
    lambda x: where(x < 0, -x, where(x < 1, x * x, 2)): r"""
        y = {x < 0: -x, x < 1: x^2, 2}
        y=\left\{x<0:-x,0\le x<1:x^{2},2\right\}
        y = {x < 0: -x, {x < 1: x^2, 2}}
        y = 2{x < 0: -x/2, x >= 1, x^2/2}
        f(x)=\begin{cases}-x & x<0\\ x^2 & 0\le x<1 \\ 2 & \text{otherwise}\end{cases}
        \begin{dcases}-x,&\text{if $x<0$,}\\x^2,&\mbox{for } x\in[0,1);\\2,&\text{else.}\end{dcases}
        y={\begin{cases}-x&{\text{if }}x<0\\x^{2}&:x<1\\2&(x\geq 1)\\\end{cases}}
        \begin{cases}-x \quad x<0\\ x^2, x<1 \\ 2 \text{ when } x>1 \text{ or } x=1\end{cases}
        \left\{\begin{array}{ll} -x & x<0\\ x^2 & x<1\\ 2 & otherwise\end{array}\right.
        \left\{ {\begin{array}{*{20}{c}}{ - x}&{x<0}\\{{x^2}}&{x<1}\\2&{x>1}\end{array}} \right.
        \left\{\begin{matrix}-x&if\ x<0\\x^2&x<1\\2&x\geq1\\\end{matrix}\right\}
        \left\{\begin{aligned} &-x, && x<0\\ &x^2, && x<1\\ &2, && x\ge1 \end{aligned}\right.
        \begin{cases} y = -x & x<0 \\ y = x^2 & x<1 \\ y = 2 & x \ge 1 \end{cases}
    """,
    lambda x: where(x < 0, nan, where(x < 1, x, nan)): r"""
        y = {0 <= x < 1: x}
        y = {x < 1: x {x >= 0}}
        y = where(x < 1, x {x >= 0}, nan)
        \begin{cases} x & x \in \left[ {0,1} \right) \end{cases}
    """,
    lambda x: sum(sin(n * x) / n for n in range(1, 9)) + 1: r"""
        y=\sum_{n=1}^{8}\frac{\sin(nx)}{n}+1
        1+\sum_{i=1}^8\frac1i\sin ix
        \sum\limits_{k = 1}^8 {\frac{{\sin kx}}{k}} + 1
        \sum^{8}_{r=1}\sin(rx)/r + \prod_{n=1}^0 x
        ∑_(t=1)^8 sin(tx)/t + 1
        \sum _{n=-1}^{2\cdot3}{\frac {\sin((n+2)x)}{n+2}} + 1 + \sum_{n=3}^1 x
    """,
    lambda x: sum((-x) ** n / math.factorial(n) for n in range(6)): r"""
        \sum_{n=0}^{5}\frac{\left(-1\right)^{n}x^{n}}{n!}
        \sum_{n=0}^5\prod_{k=1}^n\frac{-x}{k}
    """,
    lambda x: 36 * x + 3: r"""
        \sum_{i=1}^3\sum_{j=1}^3 ijx + k
        \sum_{k=1}^3 k\sum_{k=1}^3 kx + k
        \sum_{n=1}^3\sum_{k=1}^3 x\,kn + 3
    """,
}  # fmt: skip


@pytest.mark.parametrize(
    ("text", "g"), [(t, g) for g, block in GRAPHS.items() for t in lines(block)]
)
def test_a_graph_is_read_in_every_spelling(text, g):
    assert_graph_of(text, g)


def test_lines_and_comments_are_space():
    text = "% MathType!MTEF!2!1!+-\n\\[\n\ty = \\frac{1}\n{2}%\nx\n e^{x}\r\n\\]\n% MathType!End!"
    assert_graph_of(text, lambda x: x * exp(x) / 2)


SAME = {
    "y = x^2 and x > 0": r"""
        y = x^2 {x > 0}
        x^2 {x > 0}
        f(x) = x^2 {x > 0}
        y = x^2, x > 0
        y=x^{2}\left\{x>0\right\}
        y=\left\{x>0\right\}x^{2}
        $y = x^2 {x > 0}$
        y = x^2, \quad x \gt 0.
        y = x^2 \qquad x > 0
        y = x^2 \quad (x > 0)
        y = x^2 \ (x > 0)
        y = x^2, \quad \text{for } x \in (0, \infty)
        y = x^2 \quad \text{and} \quad x > 0
        y = x^2 \wedge x > 0, x \in \mathbb{R}
        y = x^2 \text{ for all } x > 0
        $y = x^2$ where $x > 0$
        \begin{aligned} y &= x^2, \\ x &> 0 \end{aligned}
        \begin{cases} y = x^2 \\ x > 0 \end{cases}
    """,
    "y = sin x and -1 < x < 2 and y < 1": r"""
        y = sin x {-1 < x < 2} {y < 1}
        y = \sin x \quad -1 < x < 2, \; y < 1
        y = sin x and x ∈ (-1, 2) and y < 1
    """,
    "y = x and (x < 0 or x > 1)": r"""
        y = x {x < 0, x > 1}
        y = x \{x < 0 \lor x > 1\}
    """,
    "(y = x or y = -x) and x > 0": "(y = x or y = -x) {x > 0}",
    "y = ±sqrt(x)": r"y = \pm\sqrt x",
    "x^2 + y^2 = 1": r"""
        \begin{multline} x^2 \\ + y^2 = 1 \end{multline}
        x^2 + y^2 &= 1 \\
    """,
    "1 <= x < 2 and y != 0": r"1 \leqslant x \lt 2 \land y \not= 0",
    "x + y = 1 and x - y = 0": r"\left\{\begin{array}{l} x+y=1 \\ x-y=0 \end{array}\right.",
    "0 < 2x < 1": r"0 \; < \; 2\,x \; < \; 1",
    "x/2 = y = z": r"\frac x2 = y = z",
    "y = (x > 0) x": "y = {x > 0} x",
}


@pytest.mark.parametrize(
    ("text", "plain"), [(t, p) for p, block in SAME.items() for t in lines(block)]
)
def test_conditions_are_read_in_every_spelling(text, plain):
    assert root(text) is root(plain)


def test_a_restricted_function_of_two_coordinates_keeps_its_values():
    np.testing.assert_allclose(values(root("x + y {x > 0}")), where(X > 0, X + Y, nan))


# The text: what the message holds, and what is marked.
REFUSED = {
    r"y = \frac{x}": (r"missing; write \frac{a}{b}", r"\frac"),
    r"y = \frac{x}{2": ("never closed", "{"),
    r"y = \sqrt[3{x}": ("never closed", r"\sqrt["),
    r"y = \fract{x}{2}": (r"did you mean \frac?", r"\fract"),
    r"y = \frac{1}{\alpha}": ("parameter needs a value", r"\alpha"),
    r"y = \left( \mathrm{sine}\,x \right)": ("did you mean 'sin'", "sine"),
    r"y = \left| x": (r"add '\right|'", r"\left|"),
    r"y = x_{n+1}\pi": ("unknown name", "x"),
    r"y = 1 + \int_0^x t": ("lacks its dt", r"\int"),
    r"\frac{dy}{dx} = x": ("differential equation", r"\frac{dy}{dx}"),
    r"y = 2\log x": (r"\log_{10} or \ln", r"\log"),
    r"y = \mathrm{log}\left(x\right)": (r"\log_{10} or \ln", r"\mathrm{log}"),
    r"y = \sin \pi x/2": ("ambiguous", r"\sin \pi x/2"),
    r"y = 1 + x + \cdots": (r"\sum", r"\cdots"),
    r"y \approx x": ("needs =", r"\approx"),
    "$y = 0{,}5x$": ("comma", "0{,}5"),
    r"y = 0.\overline{3}x": ("conjugate", r"\overline"),
    r"y = 2\frac12 x": ("mixed number", r"2\frac12"),
    r"y = 2e-1\cdot x": ("ambiguous", "2e-1"),
    r"y = \sin^22\pi x": ("exponent in braces", "^22"),
    r"y = \log_10 x": ("base in braces", r"\log_10"),
    r"y = \sin2(x)": ("ambiguous", r"\sin2("),
    r"y = x/2\sigma": ("ambiguous", r"/2\sigma"),
    r"y = x/\pi x": ("ambiguous", r"/\pi x"),
    r"y = \ln x\frac1x": ("ambiguous", r"\ln x\frac"),
    r"y = \sin{x}^2": ("ambiguous", "{x}"),
    r"$y = {x+1}^2$": ("braces don't show", "{x+1}"),
    r"$y = 1 - {x+1}$": ("braces don't show", "{x+1}"),
    r"y = \{x\}": ("fractional part", r"\{x\}"),
    r"y = x^2 \; x > 0": ("comma", ">"),
    r"x > 0 \; y > 0": ("comma", ">"),
    r"y = \frac{2x}{2} = x": ("keep one form", "="),
    r"y = \\frac{x}{y}": ("doubled", r"\\frac"),
    r"y = \sqrt{x}(x > 1)": ("comma", "(x > 1)"),
    r"y = x, \quad y = 2x": ("'or'", ","),
    "y = x, 0 < x, y < 1": ("comma is ambiguous", "x, y"),
    r"\begin{align} y &= x + x \\ &= 2x \end{align}": ("derivation", "="),
    r"y = x {\displaystyle y=x}": ("twice", r"y = x {\displaystyle"),
    r"\{(x, y) \mid y = x\}": ("condition alone", r"\{(x, y"),
    r"y = \begin{vmatrix} x \end{vmatrix}": ("environment", r"\begin{vmatrix}"),
    r"y = \begin{cases} x & x < 0": ("never ends", r"\begin{cases}"),
    r"y = \begin{cases} x \\ 1 & x < 0 \end{cases}": ("must be the last", "x"),
    r"y = \begin{cases} 1 & x \end{cases}": ("must be a comparison", "1"),
    r"y = \begin{cases} 1 & x < 0, x > 1 \end{cases}": ("'and' or 'or'", "1"),
    r"y = \begin{cases} x \; x < 0 \end{cases}": ("then &", r"\begin{cases}"),
    r"y = \left(\begin{array}{c} x \\ 2 \end{array}\right)": ("stand alone", None),
    "y = {x < 0: y = 1}": ("needs a value", "x"),
    "y = {x, 1}": ("comma", "{x, 1}"),
    "y = x, x ∈ 1": ("interval", "∈"),
    r"y = \sum_k x": ("both its bounds", r"\sum"),
    r"y = \sum_{n=1}^{x} x": ("numbers or parameters", r"\sum"),
    r"y = \sum_{n=0.5}^{2} x": ("whole numbers", r"\sum"),
    r"y = \sum_{n=1}^{3} x + n": ("outside its sum", "n"),
    r"y = \sum_{n=1}^{3} \sin(2n-1)x": ("ambiguous", r"\sin(2n-1)x"),
    r"y = \prod_{n=1}^3 x \prod_{k=1}^3 x": ("where the product ends", r"\prod"),
    r"y = \sum_{n=1}^\infty x^n": ("2,000 terms", r"\sum"),
    r"y = \sum_{n=1}^{10^9} x^n": ("2,000 terms", r"\sum"),
    r"y = \sum_{n=1}^{999}\sum_{k=1}^{999} x": ("terms", r"\sum"),
    r"y = \sum_{n=1}^{999}(" + "x + " * 999 + "1)": ("written out", r"\sum"),
    r"\frac{1}{" * 201 + "x" + "}" * 201: ("nest more than 200", "{"),
    "y = \frac{x}{2}": ("raw string", " rac"),
    "r = \frac{a}{a}": ("raw string", " rac"),
    "r = \theta": ("raw string", " heta"),
    "y = \\sin x \tan x": ("raw string", " an"),
    "y = \beta x": ("raw string", "?eta"),
    "y = \\left(x\right)": ("raw string", " ight"),
    "y = \alpha x": ("raw string", "?lpha"),
    "x \neq 0": ("raw string", " eq"),
    "y = \varphi x": ("raw string", " arphi"),
}


@pytest.mark.parametrize("text", REFUSED, ids=lambda text: text[:60])
def test_a_refusal_names_its_cause_and_marks_it_as_typed(text):
    with pytest.raises(EquationError) as caught:
        root(text)
    cause, line, mark = str(caught.value).split("\n")
    words, marked = REFUSED[text]
    assert words in cause
    assert marked in (None, line[mark.index("^") : len(mark)])


def test_white_space_that_looks_like_a_lost_backslash_is_still_read():
    assert reading("y =\tan", {"a": 1, "n": 2}).explicit


def test_a_sum_may_have_the_stated_number_of_terms():
    assert_graph_of(r"\sum_{n=1}^{2000} nx", lambda x: x * sum(range(2001)))


def test_what_sympy_prints_is_read_back():
    sympy = pytest.importorskip("sympy")
    x, rng = sympy.Symbol("x", real=True), random.Random(0)
    unary = [sympy.sin, sympy.cos, sympy.atan, sympy.tanh, sympy.Abs, sympy.erf, sympy.Si]
    unary += [lambda a: a**2, lambda a: sympy.sqrt(a**2 + 1), lambda a: sympy.log(a**2 + 2)]
    binary = [sympy.Add, sympy.Mul, lambda a, b: a - b, lambda a, b: a / (b**2 + 1)]

    def expression(depth):
        if depth == 0:
            return rng.choice([x, x, 2 * x, x / 3, sympy.pi * x, sympy.exp(-x), x + 1])
        if rng.random() < 0.5:
            return rng.choice(unary)(expression(depth - 1))
        return rng.choice(binary)(expression(depth - 1), expression(rng.randrange(depth)))

    for expr in (expression(3) for _ in range(40)):
        assert_graph_of(sympy.latex(expr, ln_notation=True), sympy.lambdify(x, expr, "scipy"))


SCRAPS = [
    *"xyytθri12{}{}()[]^_&|,.:=<+-$ \\\n",
    *(r"\\", r"\{", r"\}", r"\left|", r"\right|", r"\frac", r"\sqrt[", r"\sin", r"\log_", r"\over"),
    *(r"\sum_{n=1}^3", r"\quad", r"\text{if }", r"\text{otherwise}", r"\in[0,1]", "J_", "{x>0}"),
    *(rf"\{end}{{{name}}}" for end in ("begin", "end") for name in ("cases", "matrix", "align")),
]


def test_any_latex_is_read_or_refused_with_a_short_printable_message():
    rng, read = random.Random(1), 0
    texts = [text for block in (*GRAPHS.values(), *SAME.values()) for text in lines(block)]
    commands = sorted(KNOWN)
    for _ in range(3000):
        text = rng.choice(texts) if rng.random() < 0.8 else ""
        for _ in range(rng.randint(1, 2 if text else 8)):
            place = rng.randint(0, len(text))
            scrap = rng.choice(SCRAPS) if rng.random() < 0.8 else f"\\{rng.choice(commands)} "
            text = text[:place] + scrap + text[place + rng.randrange(3) :]
        try:
            root(text)
            read += 1
        except EquationError as error:
            assert len(str(error)) < 400, text
            assert str(error).replace("\n", "").isprintable(), text
    assert 100 < read < 2000
