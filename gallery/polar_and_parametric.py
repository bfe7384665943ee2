"""Polar and parametric curves

Each is typed as it stands under its picture. A curve with no range is followed for one period, or
until it leaves the view. The arrows point toward larger θ or t, and the last is coloured by t.
"""

import matplotlib.pyplot as plt

import isoplot

CURVES = {
    "Rose": "r = cos(5θ/3)",
    "Limaçon": "r = 1 + 2 cos θ",
    "Fermat's spiral": "r² = θ and θ < 6π",
    "Butterfly": "r = exp(sin θ) − 2 cos 4θ + sin((2θ − π)/24)^5",
    "Lissajous figure": "(sin 3t, sin 4t)",
    "Hypotrochoid": "(2 cos t + 5 cos(2t/3), 2 sin t − 5 sin(2t/3))",
    "Heart": "(16 sin(t)³, 13 cos t − 5 cos 2t − 2 cos 3t − cos 4t)",
    "Euler's spiral": "(fresnelc(t), fresnels(t)) and −5 ≤ t ≤ 5",
}
STYLES = {
    "Limaçon": {"arrows": 5},
    "Butterfly": {"linewidth": 0.7},
    "Lissajous figure": {"arrows": 7},
    "Euler's spiral": {"values": "t", "cmap": "plasma"},
}

fig, axes = plt.subplots(2, 4, figsize=(11, 6), layout="constrained")
for index, (ax, (name, equation)) in enumerate(zip(axes.flat, CURVES.items(), strict=True)):
    draw = isoplot.fill if name == "Heart" else isoplot.plot
    draw(equation, ax=ax, color=f"C{(index + 2) % 5}", **STYLES.get(name, {}))
    ax.set(title=name, xticks=[], yticks=[], frame_on=False)
    ax.set_xlabel(equation, color="0.35", size=7)
    ax.set_aspect("equal", adjustable="datalim")
plt.show()
