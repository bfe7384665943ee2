"""A sphere with a bite taken out

Subtracting one shape from another is `a - b`. The face of the cut takes the cutter's colour.
"""

import matplotlib.pyplot as plt
import numpy as np

import isoplot
from isoplot import sdf

angles = np.radians(np.arange(0, 360, 40))
teeth = [sdf.sphere(0.2).translate((0.36 * np.cos(a), 0.36 * np.sin(a), 0.88)) for a in angles]
bite = sdf.sphere(0.52).translate((0, 0, 1.02)).union(*teeth, smooth=0.03)
bite = bite.rotate(58, "y").rotate(-38).color("#f7ecc4")
apple = sdf.sphere(1).color("#d22f27").subtract(bite, smooth=0.02)

fig, ax = plt.subplots(figsize=(5, 5), layout="constrained")
isoplot.plot3d(apple, elev=20, light=(0.1, -1, 0.85))
plt.show()
