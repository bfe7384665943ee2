"""A moving height map in the terminal

Ripples from two sources interfere as t runs, shown through a colour map. Ctrl-C ends it.
"""

import numpy as np

import isoplot


def ripples(x, y, t):
    return sum(np.sin(2 * np.hypot(x - source, y) - 3 * t) for source in (-3, 3))


isoplot.terminal.animate(ripples, heightmap=True, cmap="magma")
