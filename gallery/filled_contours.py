"""Filled contours with a pole

The response of an oscillator with a cubic spring has a pole along its resonance. There the highest
band meets the lowest, with no sliver of those between, which a grid of samples would put in.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot


def response(frequency: float, amplitude: float) -> float:
    return 1 / (1 + 0.75 * amplitude**2 - frequency**2)


xlim, ylim = (0, 2.5), (-2, 2)
style = {"levels": np.linspace(-2, 2, 17), "cmap": "RdBu_r", "extend": "both"}
fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4.2), sharey=True, layout="constrained")
x, y = np.linspace(*xlim, 100), np.linspace(*ylim, 100)
left.contourf(x, y, response(x, y[:, None]), **style)
left.set(title="matplotlib, on 100 × 100 samples", xlabel="Frequency", ylabel="Amplitude")
bands = isoplot.contourf(response, xlim, ylim, ax=right, **style)
right.set(title="isoplot", xlabel="Frequency")
fig.colorbar(bands, label="Response")
plt.show()
