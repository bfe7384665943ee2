"""An orbital on 3D Axes

A surface of equal density of hydrogen's 4d state with m = 1, coloured by the phase of the wave
function. It lines up with the Axes' ticks, and `colorbar` takes it.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot


def psi(x, y, z):
    r = np.sqrt(x**2 + y**2 + z**2)
    return (6 - r / 2) * np.exp(-r / 4) * z * (x + 1j * y)


fig = plt.figure(figsize=(6, 4.6), layout="constrained")
ax = fig.add_subplot(projection="3d", xlabel="x / a₀", ylabel="y / a₀", zlabel="z / a₀")
orbital = isoplot.plot3d(
    lambda x, y, z: abs(psi(x, y, z)) ** 2 - 20,
    ax=ax,
    elev=8,
    values=lambda x, y, z: np.angle(psi(x, y, z), deg=True),
    cmap="twilight",
    vmin=-180,
    vmax=180,
)
fig.colorbar(orbital, label="phase / degrees", ticks=range(-180, 181, 90), shrink=0.6, pad=0.08)
plt.show()
