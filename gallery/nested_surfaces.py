"""Nested translucent surfaces

Three equipotentials of three equal charges, and a ring that threads them. `levels` gives one
surface for each value. They hide each other by depth, and `alpha` shows what lies behind.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot

CHARGES = [(np.cos(angle), np.sin(angle)) for angle in np.radians([0, 120, 240])]


def potential(x, y, z):
    return sum(1 / np.sqrt((x - a) ** 2 + (y - b) ** 2 + z**2) for a, b in CHARGES)


fig = plt.figure(figsize=(5.5, 4.2), layout="constrained")
ax = fig.add_subplot(projection="3d", elev=32)
style = {"colors": ["skyblue", "gold", "crimson"], "alpha": [0.2, 0.3, 1], "shadows": False}
isoplot.plot3d(potential, levels=[2, 2.8, 4.2], label="V", ax=ax, **style)
isoplot.plot3d("(cos t, sin t, 0)", ax=ax, color="black", linewidth=1.2, label="r = 1")
ax.locator_params(nbins=4)
ax.legend(loc="upper left")
plt.show()
