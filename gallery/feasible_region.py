"""A feasible region

Constraints joined by `and` make one region, whose edge is dashed where the inequality is strict.
A linear objective is greatest on that edge, whose points `polylines` gives.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot

CONSTRAINTS = ["x² + y² ≤ 25", "x + 3y ≤ 13", "xy > 2", "y ≥ 0.5"]

fig, ax = plt.subplots(figsize=(6.4, 4.8), layout="constrained")
ax.set(xlim=(0, 7), ylim=(0, 5.4), aspect="equal", xlabel="$x$", ylabel="$y$")
levels = isoplot.contour("x + y", levels=range(1, 12), colors="0.55", linewidths=0.7)
ax.clabel(levels, fmt="x + y = %d", fontsize="small", manual=[(1, 1), (2.5, 2.5), (5.5, 2.5)])
region = isoplot.fill(" and ".join(CONSTRAINTS), linewidth=2.5, label="\n".join(CONSTRAINTS))
best = max(np.vstack(region.polylines()), key=sum)
ax.plot(*best, "o", color="C3", label=f"Greatest x + y = {sum(best):.2f}")
ax.legend(loc="upper right")
plt.show()
