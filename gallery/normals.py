"""Normals from the gradient

The differences between samples on either side of a point add up to ∇f, which is perpendicular
to the surface. On the right, its x, y and z are shown as red, green and blue.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot
from isoplot import sdf

fig, (flat, solid) = plt.subplots(1, 2, figsize=(10, 4.8), layout="constrained")

disc, point, step = sdf.circle(1), np.array([0.8, 0.6]), 0.25
isoplot.fill(disc, (-0.15, 1.75), (-0.2, 1.55), ax=flat, color="0.45", alpha=0.2, linewidth=0)
isoplot.plot(disc, ax=flat, color="0.2", linewidth=2)


def arrow(start, change, color, label, place):
    flat.annotate("", start + change, start, arrowprops={"color": color, "width": 1.5})
    flat.annotate(label, start + change / 2, place, textcoords="offset points", color=color)


slopes = []
for offset, color in zip(step * np.eye(2), ["tab:red", "tab:green"], strict=True):
    samples = np.array([point - offset, point + offset])
    values = disc(*samples.T)
    slopes.append(offset / step * (values[1] - values[0]) / (2 * step))
    flat.plot(*samples.T, "o:", color=color)
    for sample, value in zip(samples, values, strict=True):
        place = (-14, 8 if sample[1] > point[1] else -17)
        flat.annotate(f"{value:+.2f}", sample, place, textcoords="offset points", color=color)
arrow(point, slopes[0], "tab:red", r"$\Delta f\,/\,\Delta x$", (18, -20))
arrow(point + slopes[0], slopes[1], "tab:green", r"$\Delta f\,/\,\Delta y$", (-50, -10))
arrow(point, sum(slopes), "black", r"$\nabla f$", (-12, 14))
flat.set(aspect="equal", xticks=[], yticks=[], title="Four samples of f give the normal")

spheres = sdf.sphere(1) | sdf.sphere(0.65).translate((0.95, -0.75, -0.2))
isoplot.plot3d(
    spheres, ax=solid, mode="normals", camera=isoplot.Camera((5, 1, 2.4), (0.3, -0.3, -0.1))
)
solid.set_title("The normal as a colour")
plt.show()
