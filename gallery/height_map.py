"""A map of heights

Land and sea floor around Vancouver Island, from matplotlib's sample data. One `Grid` gives the
bands, the coast, and a hatched region where two conditions hold.
"""

import matplotlib.pyplot as plt
from matplotlib.cbook import get_sample_data

import isoplot

with get_sample_data("topobathy.npz") as data:
    height = isoplot.Grid(data["topo"], x=data["longitude"] - 360, y=data["latitude"])

fig, ax = plt.subplots(figsize=(6, 4), layout="constrained")
isoplot.contourf(height, levels=[-1500, -500, -200, -100, 0], cmap="Blues_r", vmax=200)
land = isoplot.contourf(height, levels=range(0, 2500, 400), cmap="terrain", vmin=-800)
isoplot.plot(height, color="black", linewidth=0.7)
isoplot.fill(
    lambda x, y: (height(x, y) < -100) & (x > -124.5),
    facecolor="none",
    edgecolor="navy",
    hatch="////",
    linewidth=0,
    label="Over 100 m deep, east of 124.5° W",
)
ax.set(xlabel="Longitude", ylabel="Latitude", aspect=1.5)
ax.locator_params(nbins=5)
fig.legend(loc="outside lower center", frameon=False)
fig.colorbar(land, label="Height (m)", shrink=0.8)
plt.show()
