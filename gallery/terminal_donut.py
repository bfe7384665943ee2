"""A spinning donut in the terminal

The equation of a torus, raymarched afresh for every frame. Ctrl-C ends it.
"""

import isoplot

isoplot.terminal.animate("(sqrt(x^2 + y^2) - 1)^2 + z^2 = 0.16", spin=True, color="orange")
