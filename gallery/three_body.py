"""Zero-velocity curves

A craft with Jacobi constant C can't enter the region 2Ω < C of the frame that turns with Pluto and
Charon. As C falls, a passage opens at each of the Lagrange points L₁, L₂ and L₃ in turn.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import brentq

import isoplot

MU = 0.1085  # Charon's share of the mass


def jacobi(x: float, y: float) -> float:
    """2Ω, the Jacobi constant of a craft at rest."""
    return x**2 + y**2 + 2 * (1 - MU) / np.hypot(x + MU, y) + 2 * MU / np.hypot(x - 1 + MU, y)


field = isoplot.Field(jacobi)
brackets = [(0.1 - MU, 0.9 - MU), (1.1 - MU, 2), (-2, -0.1 - MU)]
collinear = [(brentq(lambda x: field.grad(x, 0)[0], *ends), 0) for ends in brackets]
triangular = [(0.5 - MU, side * np.sqrt(3) / 2) for side in (1, -1)]

fig, ax = plt.subplots(figsize=(6.4, 4.8), layout="constrained")
ax.set(xlim=(-1.75, 2.55), ylim=(-1.7, 1.7), aspect="equal", xlabel="$x$", ylabel="$y$")
for number, point in enumerate(collinear, 1):
    c = jacobi(*point)
    isoplot.fill(
        lambda x, y, c=c: jacobi(x, y) <= c,
        color=plt.cm.YlGnBu(0.15 + 0.22 * number),
        label=f"$C_{number} = {c:.3f}$",
    )
for number, point in enumerate(collinear + triangular, 1):
    ax.plot(*point, "o", color="C3", markersize=4)
    offset = -15 if number in (1, 3) else 5
    ax.annotate(f"$L_{number}$", point, (offset, -3), textcoords="offset points")
for name, x, size in [("Pluto", -MU, 12), ("Charon", 1 - MU, 6)]:
    ax.plot(x, 0, "o", color="0.2", markersize=size)
    ax.text(x, -0.1, name, ha="center", va="top", size="x-small")
ax.legend(title="Forbidden at")
plt.show()
