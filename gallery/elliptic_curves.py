"""Elliptic curves

The family y² = x³ - 3x + b is singular at b = 2, where it crosses itself, and at b = -2, where its
oval has shrunk to a point. Colours and legend work as they do for any line.
"""

import matplotlib.pyplot as plt

import isoplot

fig, ax = plt.subplots(figsize=(6.4, 4.8), layout="constrained")
ax.set(xlim=(-2.8, 3.6), ylim=(-3.4, 3.4), xlabel="$x$", ylabel="$y$")
for b in (-2, -1, 0.5, 2, 4):
    isoplot.plot("y^2 = x^3 - 3x + b", params={"b": b}, linewidth=2.5, label=f"$b = {b}$")
ax.legend(title="$y^2 = x^3 - 3x + b$")
ax.grid(alpha=0.25)
plt.show()
