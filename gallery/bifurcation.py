"""A bifurcation diagram

The equilibria of a subcritical pitchfork, with no continuation: they are one implicit curve. The
sign of the field's own derivative says where it is stable.
"""

import matplotlib.pyplot as plt

import isoplot

rate = isoplot.Field("r*x + x^3 - x^5", variables=("r", "x"))


def is_stable(r: float, x: float) -> bool:
    return rate.grad(r, x)[1] < 0


fig, ax = plt.subplots(figsize=(6.4, 4.8), layout="constrained")
ax.set(xlim=(-0.5, 0.4), ylim=(-1.4, 1.4), xlabel="$r$", ylabel="$x$")
isoplot.plot(rate, where=is_stable, linewidth=2.5, label="Stable")
isoplot.plot(rate, where=lambda r, x: ~is_stable(r, x), linewidth=2.5, ls="--", label="Unstable")
ax.axvspan(-1 / 4, 0, color="0.94", zorder=0, label="Hysteresis")
ax.legend(title=r"$\dot x = rx + x^3 - x^5$")
plt.show()
