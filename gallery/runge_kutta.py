"""Stability regions of Runge–Kutta methods

A step h is stable for y′ = λy where |R(hλ)| ≤ 1. Up to order four R is the Taylor polynomial of
the exponential; Dormand–Prince adds z⁶/600 to that of degree five.
"""

from math import factorial

import matplotlib.pyplot as plt

import isoplot


def taylor(z: complex, degree: int) -> complex:
    return sum(z**k / factorial(k) for k in range(degree + 1))


METHODS = {
    "Dormand–Prince 5": lambda z: taylor(z, 5) + z**6 / 600,
    "Classical RK4": lambda z: taylor(z, 4),
    "Kutta 3": lambda z: taylor(z, 3),
    "Heun 2": lambda z: taylor(z, 2),
    "Euler 1": lambda z: taylor(z, 1),
}

fig, ax = plt.subplots(figsize=(6.4, 4.8), layout="constrained")
ax.set(xlim=(-4.2, 6.2), ylim=(-4.2, 4.2), aspect="equal")
for index, (name, growth) in enumerate(METHODS.items()):
    color = plt.cm.YlGnBu(0.12 + 0.17 * index)
    style = {"facecolor": color, "edgecolor": "#1b2a55", "linewidth": 1, "label": name}
    isoplot.fill(lambda x, y, R=growth: abs(R(x + 1j * y)) <= 1, **style)
ax.axhline(0, color="0.3", linewidth=0.6)
ax.axvline(0, color="0.3", linewidth=0.6)
ax.set(xlabel=r"Re $h\lambda$", ylabel=r"Im $h\lambda$")
ax.legend(loc="upper right")
plt.show()
