"""Classical curves

Each is typed as a book prints it. No limits are given: each is framed automatically.
"""

import matplotlib.pyplot as plt

import isoplot

CURVES = {
    "Lemniscate of Bernoulli": "(x² + y²)² = 2(x² − y²)",
    "Cardioid": "(x² + y² − x)² = x² + y²",
    "Astroid": "x^(2/3) + y^(2/3) = 1",
    "Folium of Descartes": "x³ + y³ = 3xy",
    "Deltoid": "(x² + y²)² + 18(x² + y²) = 8(x³ − 3xy²) + 27",
    "Quadrifolium": "(x² + y²)³ = 4x²y²",
    "Trisectrix limaçon": "(x² + y² − 2x)² = x² + y²",
    "Piriform": "y² = x³(2 − x)",
    "Bicorn": "y²(1 − x²) = (x² + 2y − 1)²",
    "Ampersand": "(y² − x²)(x − 1)(2x − 3) = 4(x² + y² − 2x)²",
    "Trott curve": "144(x⁴ + y⁴) + 350x²y² + 81 = 225(x² + y²)",
    "Heart": "(x² + y² − 1)³ = x²y³",
}

fig, axes = plt.subplots(3, 4, figsize=(11, 8.4), layout="constrained")
fig.get_layout_engine().set(hspace=0.1)
for index, (ax, (name, equation)) in enumerate(zip(axes.flat, CURVES.items(), strict=True)):
    isoplot.plot(equation, ax=ax, color=f"C{index % 5}", linewidth=2.5)
    ax.set(title=name, xticks=[], yticks=[], frame_on=False)
    ax.set_xlabel(equation, color="0.35", size=8)
    ax.set_aspect("equal", adjustable="datalim")
plt.show()
