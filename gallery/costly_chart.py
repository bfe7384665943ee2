"""A stability chart from a costly function

Solutions of Mathieu's equation u″ + (a − 2q cos 2t) u = 0 grow where the trace of the map over one
period passes ±2, so each value of f takes an ODE solve. A grid of 90 × 90 values breaks the thin
tongues into beads. `Sampled` spends no more than that, and most of it near the edges.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.integrate import solve_ivp

import isoplot

SIDE = 90
WINDOW = (-2, 11), (0, 5)
COLOR, EDGE = "#f2b880", "#8a3b12"
asked = []


def growth(a: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Positive where the equation is stable. It solves for a batch of points at once."""
    a, q = np.atleast_1d(a, q)
    asked.append(np.c_[a, q])

    def rates(t: float, state: np.ndarray) -> np.ndarray:
        u, v = state.reshape(2, -1)
        return np.r_[v, (2 * q * np.cos(2 * t) - a) * u]

    start = np.repeat([1.0, 0.0], a.size)
    end = solve_ivp(rates, (0, np.pi), start, "DOP853", [np.pi], rtol=1e-10, atol=1e-12).y
    return 1 - end[: a.size, 0] ** 2


fig, axes = plt.subplots(1, 3, figsize=(11, 3.9), sharex=True, sharey=True, layout="constrained")
grid, chart, places = axes
a, q = np.meshgrid(*(np.linspace(*ends, SIDE) for ends in WINDOW))
values = growth(a.ravel(), q.ravel()).reshape(a.shape)
grid.contourf(a, q, values, levels=[-np.inf, 0], colors=COLOR)
grid.contour(a, q, values, levels=[0], colors=EDGE, linewidths=1)
grid.set(title=f"plt.contourf: {a.size:,} values", ylabel="$q$")

asked.clear()
f = isoplot.Sampled(growth, budget=SIDE**2)
isoplot.fill(f, *WINDOW, ax=chart, facecolor=COLOR, edgecolor=EDGE, linewidth=1, linestyle="-")
points = np.vstack(asked)
chart.set_title(f"isoplot.fill: {len(points):,} values")
places.plot(*points.T, ".", color=EDGE, markersize=1)
places.set_title("Where they were taken")
fig.supxlabel("$a$", size="medium")
plt.show()
