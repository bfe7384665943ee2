"""From f to a stroke

Thresholding f gives a band that swells wherever f is flat. Dividing by the gradient nearly evens
it out, and stepping onto the curve by that estimate makes it exact.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot


def fan(x: float, y: float) -> float:
    r, angle = np.hypot(x, y), np.arctan2(y, x)
    return r - 1 + np.sin(3 * angle + 2 * r**2) / 2


SIDE = (-1.8, 1.8)
fig, axes = plt.subplots(1, 4, figsize=(11, 3.1), layout="constrained")
raw, thresholded, estimated, refined = axes

values = isoplot.sample(fan, SIDE, SIDE, size=(600, 600))
raw.imshow(values, extent=SIDE + SIDE, cmap="RdBu_r", vmin=-1.2, vmax=1.2)
isoplot.fill(lambda x, y: abs(fan(x, y)) - 0.1, ax=thresholded, color="C0", alpha=1, linewidth=0)
isoplot.plot(fan, ax=estimated, refine=False, linewidth=6)
isoplot.plot(fan, ax=refined, linewidth=6)

titles = ["$f$", "$|f| < 0.1$", r"The estimate $|f|\,/\,|\nabla f|$", "The refined stroke"]
for ax, title in zip(axes, titles, strict=True):
    ax.set(title=title, xlim=SIDE, ylim=SIDE, aspect="equal", xticks=[], yticks=[])
plt.show()
