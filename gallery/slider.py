"""A slider

Cassini's ovals are the points whose distances to two foci multiply to b². `set_params` changes b
with no new trace or compile.
"""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.widgets import Slider

import isoplot


def cassini(x: float, y: float, b: float) -> bool:
    return np.hypot(x - 1, y) * np.hypot(x + 1, y) <= b**2


fig, (ax, track) = plt.subplots(2, figsize=(6.4, 4.8), height_ratios=[14, 1], layout="constrained")
ovals = isoplot.fill(cassini, (-2, 2), (-1.4, 1.4), ax=ax, params={"b": 1.02}, linewidth=3)
ax.plot([-1, 1], [0, 0], "o", color="C3")
ax.set_aspect("equal")

slider = Slider(track, "$b$", 0.5, 1.6, valinit=1.02)
slider.on_changed(lambda b: ovals.set_params(b=b))
plt.show()
