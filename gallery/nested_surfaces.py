"""Nested translucent surfaces

Three equipotentials of three equal charges, and a ring that threads them. Surfaces and curves on
one Axes hide each other by depth, and `alpha` shows what lies behind.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot

CHARGES = [(np.cos(angle), np.sin(angle)) for angle in np.radians([0, 120, 240])]


def potential(x, y, z, level):
    return sum(1 / np.sqrt((x - a) ** 2 + (y - b) ** 2 + z**2) for a, b in CHARGES) - level


fig = plt.figure(figsize=(5.5, 4.2), layout="constrained")
ax = fig.add_subplot(projection="3d", elev=32)
for level, color, alpha in [(2, "skyblue", 0.2), (2.8, "gold", 0.3), (4.2, "crimson", 1)]:
    style = {"color": color, "alpha": alpha, "label": f"V = {level}"}
    isoplot.plot3d(potential, params={"level": level}, ax=ax, shadows=False, **style)
isoplot.plot3d("(cos t, sin t, 0)", ax=ax, color="black", linewidth=1.2, label="r = 1")
ax.locator_params(nbins=4)
ax.legend(loc="upper left")
plt.show()
