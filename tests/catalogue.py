"""Curves whose exact shape is known. The tests and the benchmark both draw these.

An entry's `arcs` are parametrisations that together cover its curve in the window. Each takes
t from 0 to 1, and owes nothing to any plotter.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy import (
    arccos,
    arcsin,
    arctan,
    arctan2,
    cbrt,
    cos,
    exp,
    floor,
    hypot,
    log,
    pi,
    sin,
    sqrt,
    tan,
    tanh,
)
from scipy import special


@dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    f: Callable
    arcs: list[Callable]
    xlim: tuple[float, float] = (-4.1, 3.9)
    ylim: tuple[float, float] = (-2.95, 3.05)


def over(first, last, point):
    return lambda t: point(first + t * (last - first))


def y_of(g, *stops):
    """The graph y = g(x), in one arc between each stop and the next."""
    stops = stops or (-5, 5)
    return [over(a, b, lambda x: (x, g(x))) for a, b in zip(stops, stops[1:], strict=False)]


def x_of(g, first=-4, last=4):
    return [over(first, last, lambda y: (g(y), y))]


def r_of(g, first=0, last=2 * pi):
    return [over(first, last, lambda a: (g(a) * cos(a), g(a) * sin(a)))]


def ring(radius, x=0, y=0):
    return [over(0, 2 * pi, lambda a: (x + radius * cos(a), y + radius * sin(a)))]


def through(*points):
    ends = zip(np.array(points, float), np.array(points[1:], float), strict=False)
    return [lambda t, a=a, b=b: a[:, None] + t * (b - a)[:, None] for a, b in ends]


def dots(*points):
    return [arc for point in points for arc in through(point, point)]


def union(arc_lists):
    return [arc for arcs in arc_lists for arc in arcs]


def fan(x, y):
    r = hypot(x, y)
    return r - 1 + sin(3 * arctan2(y, x) + 2 * r**2) / 2


def fan_point(phase):
    r = 1 - sin(phase) / 2
    angle = (phase - 2 * r**2) / 3
    return r * cos(angle), r * sin(angle)


def cardioid(x, y):
    return (x**2 + y**2 - x) ** 2 - x**2 - y**2


def pulse(x):
    return 2 / (1 + (3e4 * (x - 0.7)) ** 2)


def written_out(coefficients):
    return lambda x: sum(c * x**k for k, c in enumerate(coefficients.tolist()) if c)


def square_wave(x):
    return 2 * sum(sin(k * x) / k for k in range(1, 100, 2))


CHEBYSHEV = written_out(np.polynomial.chebyshev.cheb2poly([0] * 15 + [1]))
FOURTH_POWER = written_out(np.polynomial.polynomial.polypow([-1, 1], 4))
DIAGONAL, ANTIDIAGONAL = y_of(lambda x: x), y_of(lambda x: -x)
NEAR = 1e-10

CATALOGUE = [
    Entry("smooth", "circle", lambda x, y: x**2 + y**2 - 4, ring(2)),
    Entry("smooth", "fan", fan, [over(0, 6 * pi, fan_point)], (-2.1, 2.1), (-1.6, 1.55)),
    Entry("smooth", "cubic", lambda x: x**3 / 4 - x, y_of(lambda x: x**3 / 4 - x)),
    Entry("smooth", "outside", lambda x, y: x - 3.92, through((3.92, -4), (3.92, 4))),
    Entry(
        "smooth", "bessel", lambda x: 3 * special.j1(4 * x), y_of(lambda x: 3 * special.j1(4 * x))
    ),
    Entry(
        "scale",
        "zoomed",
        lambda x, y: x * y - 2,
        y_of(lambda x: 2 / x, 1 - 6 * NEAR, 1 + 6 * NEAR),
        (1 - 4 * NEAR, 1 + 4 * NEAR),
        (2 - 3 * NEAR, 2 + 3 * NEAR),
    ),
    Entry("scale", "faint", lambda x, y: 1e-250 * x**2 + 1e-250 * y**2 - 4e-250, ring(2)),
    Entry(
        "scale",
        "far",
        lambda x, y: hypot(x - 1e7, y + 1e7) - 2,
        ring(2, 1e7, -1e7),
        (1e7 - 4, 1e7 + 4),
        (-1e7 - 3, -1e7 + 3),
    ),
    Entry("singular", "cardioid", cardioid, r_of(lambda a: 1 + cos(a))),
    Entry(
        "singular",
        "node",
        lambda x, y: y**2 - x**3 - 2 * x**2,
        [over(-3, 3, lambda t: (t * t - 2, t * (t * t - 2)))],
    ),
    Entry(
        "singular",
        "trefoil",
        lambda x, y: (x**2 + y**2) ** 2 - 2 * x**3 + 6 * x * y**2,
        r_of(lambda a: 2 * cos(3 * a)),
    ),
    Entry("singular", "keel", lambda x, y: y**2 - x**5, [over(-2, 2, lambda t: (t * t, t**5))]),
    Entry("touching", "square", lambda x, y: (y - sin(2 * x)) ** 2, y_of(lambda x: sin(2 * x))),
    Entry(
        "touching",
        "crests",
        lambda x, y: cos(x**2 + y**2) - 1,
        union(ring(sqrt(2 * pi * k)) for k in range(5)),
    ),
    Entry("touching", "multiplied-out", lambda x, y: y * y - 2 * y * x**2 + x**4, y_of(np.square)),
    Entry(
        "touching",
        "pits",
        lambda x, y: cos(2 * x) + cos(2 * y) - 2,
        dots(*((i * pi, j * pi) for i in (-1, 0, 1) for j in (-1, 0, 1))),
    ),
    Entry("touching", "almost", lambda x, y: x * x - 2 * x * y + y * y + 1e-6, []),
    Entry("touching", "tip", lambda x, y: sqrt(x) + y**2, dots((0, 0))),
    Entry("pole", "secant", lambda x: 1 / cos(2 * x), y_of(lambda x: 1 / cos(2 * x))),
    Entry("pole", "hyperbola", lambda x, y: 1 / x + 1 / y - 1, y_of(lambda x: x / (x - 1))),
    Entry(
        "pole",
        "two-tangents",
        lambda x, y: tan(x) - tan(y),
        union(y_of(lambda x, k=k: x + k * pi) for k in range(-3, 4)),
    ),
    Entry(
        "pole",
        "faint-pole",
        lambda x: x + 1e-5 / (x - 1),
        y_of(lambda x: x + 1e-5 / (x - 1), -5, 1 - 1e-7)
        + y_of(lambda x: x + 1e-5 / (x - 1), 1 + 1e-7, 5),
    ),
    Entry(
        "pole",
        "hole",
        lambda x: (1 - cos(3 * x)) / x**2 / 2,
        y_of(lambda x: 2.25 * np.sinc(1.5 * x / pi) ** 2),
    ),
    Entry("pole", "digamma", special.digamma, y_of(special.digamma)),
    Entry("jump", "stairs", lambda x: floor(x**2) / 2, y_of(lambda x: floor(x**2) / 2)),
    Entry("jump", "arctangent", lambda x: arctan(1 / x), y_of(lambda x: arctan(1 / x))),
    Entry("jump", "spiral", lambda x, y: hypot(x, y) - arctan2(y, x), r_of(lambda a: a, 0, pi)),
    Entry(
        "jump",
        "saw-teeth",
        lambda x, y: x % 2,
        union(x_of(lambda y, k=k: k + 0 * y) for k in (-4, -2, 0, 2, 4)),
    ),
    Entry(
        "domain",
        "arches",
        lambda x: sqrt(sin(3 * x)),
        [
            over(0, pi, lambda s, k=k: ((s + 2 * pi * k) / 3, sqrt(abs(sin(s)))))
            for k in range(-3, 3)
        ],
    ),
    Entry("domain", "x-log-x", lambda x: x * log(x), y_of(lambda x: x * log(x), 1e-12, 5)),
    Entry("domain", "deep-log", log, x_of(exp, -1100, 3), ylim=(-1000, 10)),
    Entry(
        "domain",
        "arccosines",
        lambda x, y: arccos(x / 2) + arccos(y / 2) - 1,
        [lambda t: (2 * cos(t), 2 * cos(1 - t))],
    ),
    Entry("domain", "rim", lambda x, y: arccos(hypot(x, y) / 2), ring(2)),
    Entry("steep", "cube-root", lambda x: 2 * cbrt(x), x_of(lambda y: y**3 / 8)),
    Entry("steep", "saturated", lambda x, y: tanh(20 * x) - 1, []),
    Entry(
        "steep",
        "underflow",
        lambda x, y: exp(-90 * x**2) - exp(-90 * y**2),
        DIAGONAL + ANTIDIAGONAL,
    ),
    Entry(
        "steep",
        "overflow",
        lambda x, y: exp(900 * x) + exp(900 * y) - 1,
        x_of(lambda y: log(-np.expm1(900 * y)) / 900, -4, -1e-4)
        + y_of(lambda x: log(-np.expm1(900 * x)) / 900, -5, -1e-4),
    ),
    Entry(
        "dense",
        "burst",
        lambda x: x * sin(4 / x),
        [over(0.8, 900, lambda s, k=k: (4 * k / s, 4 * sin(s) / s)) for k in (-1, 1)],
    ),
    Entry("dense", "band", lambda x: sin(1500 * x) / 9, y_of(lambda x: sin(1500 * x) / 9)),
    Entry(
        "dense",
        "ripples",
        lambda x, y: sin(3 * (x**2 + y**2)),
        union(ring(sqrt(k * pi / 3)) for k in range(28)),
    ),
    Entry(
        "cancelling",
        "chebyshev",
        lambda x, y: CHEBYSHEV(x) - y,
        y_of(lambda x: cos(15 * arccos(x + 0j)).real, -1.1, 1.1),
        (-1.2, 1.2),
        (-1.5, 1.5),
    ),
    Entry("cancelling", "fourier", square_wave, y_of(square_wave)),
    Entry(
        "cancelling",
        "fourth-power",
        lambda x, y: FOURTH_POWER(x) - y**4,
        y_of(lambda x: x - 1) + y_of(lambda x: 1 - x),
    ),
    Entry("cancelling", "point", lambda x, y: x * x + 2 * x + 1 + y * y, dots((-1, 0))),
    Entry(
        "cancelling",
        "narrow-valley",
        lambda x, y: 2 * y * y - 2 * y * x * x + x**4,
        dots((0, 0)),
    ),
    Entry("cancelling", "absorbed", lambda x, y: 1 + y**7 - 1, y_of(lambda x: 0 * x)),
    Entry(
        "cancelling",
        "zoomed-hole",
        lambda x: (x * x - 1) / (x - 1),
        y_of(lambda x: x + 1, 1 - 5e-6, 1 + 5e-6),
        (1 - 4e-6, 1 + 4e-6),
        (2 - 3e-6, 2 + 3e-6),
    ),
    Entry(
        "pole",
        "hugged-asymptote",
        lambda x, y: tan(y) - exp(x),
        union(y_of(lambda x, k=k: arctan(exp(x)) + k * pi, -12, 42) for k in (-1, 0, 1)),
        (-10, 40),
    ),
    Entry(
        "steep",
        "softplus",
        lambda x: log(1 + exp(x)),
        y_of(lambda x: np.logaddexp(0, x), -600, 1600),
        (-500, 1500),
        (-200, 1300),
    ),
    Entry("corner", "wedge", lambda x: 12 * abs(x) - 2, through((-1, 10), (0, -2), (1, 10))),
    Entry("corner", "kinks", lambda x: arcsin(sin(3 * x)), y_of(lambda x: arcsin(sin(3 * x)))),
    Entry("thin", "mote", lambda x, y: hypot(x - 1, y - 1) - 1e-9, dots((1, 1))),
    Entry("thin", "pulse", pulse, y_of(pulse, -5, 0.69, 0.7, 0.71, 5)),
    Entry(
        "thin", "hair", lambda x, y: abs(y - sin(x)) + (x / 3) ** 2 * 1e-6 - 1e-6, y_of(sin, -3, 3)
    ),
]
