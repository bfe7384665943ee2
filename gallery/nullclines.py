"""Nullclines and fixed points

A damped pendulum under a steady torque. The fixed points are plotted as the solutions of two
equations at once, and are saddles where the Jacobian's determinant, cos θ, is negative.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot


def acceleration(angle: float, speed: float) -> float:
    return 0.25 - np.sin(angle) - 0.45 * speed


def at_rest(angle: float, speed: float) -> bool:
    return (speed == 0) & (acceleration(angle, speed) == 0)


fig, ax = plt.subplots(figsize=(6.4, 4.8), layout="constrained")
x, y = np.meshgrid(np.linspace(-7.5, 7.5, 100), np.linspace(-3.3, 3.3, 100))
ax.streamplot(x, y, y, acceleration(x, y), density=1.4, linewidth=0.7, color="0.7", arrowsize=0.8)
ax.set(xlim=(-7.5, 7.5), ylim=(-3.3, 3.3), xlabel=r"Angle $\theta$", ylabel=r"Speed $\omega$")

isoplot.plot("y = 0", linewidth=2, label=r"$\dot\theta = 0$")
isoplot.plot(acceleration, linewidth=2, label=r"$\dot\omega = 0$")
for label, where, face in [("Stable", "cos(x) > 0", "black"), ("Saddle", "cos(x) < 0", "white")]:
    dots = {"linestyle": "none", "marker": "o", "markersize": 8, "markerfacecolor": face}
    isoplot.plot(at_rest, where=where, color="black", label=label, **dots)
fig.legend(loc="outside upper center", ncols=4, frameon=False)
plt.show()
