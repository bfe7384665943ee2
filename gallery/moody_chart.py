"""A Moody chart

The Colebrook equation can't be solved for the friction factor in elementary terms, and needn't
be: its curves are the levels of the roughness, on log-log axes.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot

ROUGHNESSES = [1e-5, 5e-5, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 0.01, 0.02, 0.05]


def roughness(reynolds: float, friction: float) -> float:
    """The ε/D for which 1/√f = -2 log₁₀(ε/3.7D + 2.51/(Re √f))."""
    root = np.sqrt(friction)
    return 3.7 * (10 ** (-0.5 / root) - 2.51 / (reynolds * root))


fig, ax = plt.subplots(figsize=(6.4, 4.8), layout="constrained")
ax.set(xscale="log", yscale="log", xlim=(600, 1e8), ylim=(0.007, 0.1))
ax.set(xlabel="Reynolds number", ylabel="Darcy friction factor")
ticks = [0.01, 0.015, 0.02, 0.03, 0.04, 0.06, 0.08, 0.1]
ax.set_yticks(ticks, map(str, ticks))
ax.tick_params(which="minor", labelleft=False)
ax.grid(which="both", color="0.92")
ax.set_axisbelow(True)
ax.axvspan(2300, 4000, color="0.85", label="Transition")

isoplot.plot("y = 64/x", where="x < 2300", color="C3", linewidth=2, label="Laminar, 64/Re")
isoplot.plot(roughness, where="x > 4000", color="black", linewidth=2, label="Smooth pipe")
rough = isoplot.contour(roughness, levels=ROUGHNESSES, where="x > 4000", colors="C0")
places = [(2e7, (2 * np.log10(level / 3.7 + 1e-6)) ** -2) for level in ROUGHNESSES]
ax.clabel(rough, fmt="ε/D = %g", fontsize="small", manual=places)
ax.legend(loc="lower left")
plt.show()
