"""A printable part and its mesh

A knob with a keyed bore and sunken lettering. The mesh is coarse here, to show that its edges stay
sharp; `isoplot.mesh(knob).export("knob.stl")` writes one to print.
"""

import matplotlib.pyplot as plt
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

import isoplot
from isoplot import sdf

flutes = [sdf.cylinder(5, 30).translate((22, 0, 0)).rotate(angle) for angle in range(0, 360, 45)]
boss = sdf.cylinder(8, 12).translate((0, 0, 8))
bore = sdf.cylinder(4.5, 40) & sdf.box(40).translate((17.5, 0, 0))
knob = sdf.cylinder(20, 8).subtract(*flutes).union(boss, smooth=3) - bore
label = sdf.text("ON", size=6.5, font="DejaVu Sans:bold").extrude(3)
knob -= label.translate((0, -13.6, 4)).rotate(22.5)

mesh = isoplot.mesh(knob, resolution=56)

fig = plt.figure(figsize=(6, 2.8), layout="constrained")
left, right = (fig.add_subplot(1, 2, k, projection="3d", elev=40) for k in (1, 2))
isoplot.plot3d(knob.color("darkorange"), ax=left)
right.add_collection(Poly3DCollection(mesh.triangles, fc="white", ec="0.25", linewidth=0.15))
for ax in (left, right):
    ax.set(xlim=(-20, 20), ylim=(-20, 20), zlim=(-10, 15))
    ax.set_box_aspect((40, 40, 25), zoom=1.35)
    ax.set_axis_off()
plt.show()
