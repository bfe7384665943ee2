"""A Julia set

Douady's rabbit. The potential G = log|zₙ| / 2ⁿ tends to zero at the set, so |G| / |∇G| estimates
the distance to it, and `refine=False` turns that into an outline of even thickness at any zoom.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot

C = -0.12256116687665 + 0.74486176661974j  # 0 comes back to itself in three steps


def potential(x: float, y: float) -> float:
    """Follow z until it nears infinity or, from inside the set, zero."""
    z, scale = x + 1j * y, 1.0
    for _ in range(60):
        is_undecided = (abs(z) > 1e-3) & (abs(z) < 1e3)
        z = np.where(is_undecided, z * z + C, z)
        scale = np.where(is_undecided, scale / 2, scale)
    return scale * np.log(abs(z))


def off_poles(x: float, y: float) -> bool:
    """The estimate also tends to zero where G is infinite, at the heart of each lobe."""
    return field(x, y) > -0.05


field = isoplot.Field(potential)
fig, (whole, detail) = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
for ax, xlim, ylim in [(whole, (-1.5, 1.5), (-1.2, 1.2)), (detail, (0.18, 0.56), (0.12, 0.424))]:
    inside = isoplot.sample(field, xlim, ylim) < 0
    ax.imshow(inside, extent=xlim + ylim, cmap="Blues", vmax=4)
    isoplot.plot(field, xlim, ylim, ax=ax, refine=False, where=off_poles, color="navy", linewidth=1)
    ax.set(xticks=[], yticks=[])
whole.indicate_inset_zoom(detail, edgecolor="C3", alpha=1)
plt.show()
