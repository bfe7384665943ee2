"""An animation

The levels of three blobs merge and part along a figure of eight. Each frame is one call of
`set_params`.
"""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation

import isoplot


def blobs(x: float, y: float, t: float) -> float:
    phases = [t, t + 2 * np.pi / 3, t + 4 * np.pi / 3]
    centres = [(1.9 * np.sin(phase), np.sin(2 * phase)) for phase in phases]
    return sum(1 / (1 + 4 * ((x - a) ** 2 + (y - b) ** 2)) for a, b in centres)


fig, ax = plt.subplots(figsize=(6.4, 4.8), layout="constrained")
ax.set(xlim=(-3.2, 3.2), ylim=(-2.4, 2.4), aspect="equal", xticks=[], yticks=[])
levels = [0.2, 0.3, 0.45, 0.7]
colors = plt.cm.plasma(np.linspace(0.1, 0.75, len(levels)))
rings = isoplot.contour(blobs, levels=levels, params={"t": 0}, colors=colors, linewidths=3)

times = np.linspace(0, 2 * np.pi / 3, 30, endpoint=False)
animation = FuncAnimation(fig, lambda t: rings.set_params(t=t), times, interval=60)
plt.show()
