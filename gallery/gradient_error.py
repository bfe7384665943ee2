"""The error of a gradient

A finite difference suffers from truncation at long steps and from rounding at short ones, while
automatic differentiation has no step at all. The level lines are what `Field` achieves.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot


def f(x: float, y: float) -> float:
    return np.exp(x * y) * np.sin(3 * x)


x, y = np.meshgrid(np.linspace(0.2, 1.5, 20), np.linspace(0.2, 1.5, 20))
exact = np.exp(x * y) * (y * np.sin(3 * x) + 3 * np.cos(3 * x))


def error(slope: np.ndarray) -> float:
    return np.linalg.norm(slope - exact) / np.linalg.norm(exact)


steps = np.logspace(-15, -1, 85)
forward = [error((f(x + h, y) - f(x, y)) / h) for h in steps]
central = [error((f(x + h, y) - f(x - h, y)) / (2 * h)) for h in steps]

fig, ax = plt.subplots(figsize=(6.4, 4.8), layout="constrained")
ax.loglog(steps, forward, linewidth=2, label="$(f(x + h) - f(x))\\ /\\ h$")
ax.loglog(steps, central, linewidth=2, label="$(f(x + h) - f(x - h))\\ /\\ 2h$")
for method, color in [("forward", "C0"), ("central", "C1"), ("autodiff", "C2")]:
    achieved = error(isoplot.Field(f, gradient=method).grad(x, y)[..., 0])
    ax.axhline(achieved, color=color, linestyle="--")
    ax.text(1.5 * steps[0], 1.5 * achieved, f'gradient="{method}"', color=color)
ax.set(xlabel="Step $h$", ylabel=r"Relative error in $\partial f / \partial x$")
ax.margins(x=0)
ax.legend(loc="upper center")
plt.show()
