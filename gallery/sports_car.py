"""A 1960s sports car

The body is a cylinder, stretched and turned on its side, and pared down by a second. Then come
the wings, a roof and the wheels. Only the left half is modelled; the right is its mirror image.
"""

import matplotlib.pyplot as plt

import isoplot
from isoplot import sdf

RED, CHROME, GLASS, BLACK, LAMP = "#c8161d", "#e4e7ea", "#2b4352", "#19191b", "#fff6d5"
AXLES, TRACK, HUB = (1.22, -1.2), 0.68, 0.34


def egg(size, centre):
    return sdf.ellipsoid(size).translate(centre)


def sideways(shape):
    """Turn a shape's z axis to point out of the car's side."""
    return shape.rotate(-90, "x")


profile = sideways(sdf.cylinder(0.5, 2)).scale((4.6, 1, 0.76)).translate((0, 0, 0.47))
barrel = sdf.cylinder(0.5, 1).rotate(90, "y").scale((5, 1.62, 1.0)).translate((0, 0, 0.45))
plan = sdf.cylinder(0.5, 2).scale((4.6, 2.2, 1))
wings = egg((2.3, 0.56, 0.66), (1.08, 0.54, 0.52)) | egg((2, 0.58, 0.66), (-1.15, 0.54, 0.54))
body = profile.intersect(barrel, plan, smooth=0.1).union(wings, smooth=0.04)
body = body.union(egg((1.7, 0.4, 0.24), (0.95, 0, 0.745)), smooth=0.015)

roof = egg((2.5, 1.36, 1.2), (-0.72, 0, 0.66))
side_glass = sdf.polygon([(-0.16, 0.92), (-0.42, 1.1), (-0.95, 1.1), (-1.35, 0.92)]).offset(0.025)
side_glass = side_glass.extrude(2).swap_axes("y", "z")
windscreen = sdf.rounded_box((1.2, 2, 0.3), 0.05).translate((0.35, 0, 1.02))
windscreen &= sdf.plane((-1, 0.25, -0.9)).translate((-0.17, 0.42, 1.02))
panes = side_glass | windscreen
body = body.union(roof, smooth=0.025).color(RED)
body |= (roof.offset(0.004) & panes.offset(0.018)).color(CHROME)
body |= (roof.offset(0.008) & panes).color(GLASS)

arch = sideways(sdf.cylinder(0.385, 0.7)).color(BLACK)
body -= arch.repeat((AXLES[0] - AXLES[1], 0, 0), count=2).translate((0, 0.8, HUB))
body = body.intersect(sdf.plane((0, 0, -1)).translate((0, 0, 0.2)), smooth=0.03)
body -= egg((0.5, 0.72, 0.2), (2.27, 0, 0.46)).color(BLACK)

tyre = sdf.rectangle((0.13, 0.2), radius=0.055).translate((HUB - 0.065, 0)).revolve().color(BLACK)
spoke = sdf.capsule((0.03, 0, 0.08), (0.21, 0, 0.05), 0.007)
spokes = spoke.union(*[spoke.rotate(angle) for angle in (18, 36, 54, 72, 90)])
spokes = spokes.mirror("x").mirror("y")
rim = sdf.torus(0.21, 0.02).translate((0, 0, 0.075)) | egg((0.1, 0.1, 0.12), (0, 0, 0.08))
wheel = sideways(tyre | sdf.cylinder(0.22, 0.04).color(BLACK) | (rim | spokes).color(CHROME))
wheels = wheel.repeat((AXLES[0] - AXLES[1], 0, 0), count=2).translate((0, TRACK + 0.03, HUB))

cowl = sdf.capsule((1.95, 0.54, 0.63), (2.4, 0.54, 0.63), 0.105)
lamp = (wings.offset(0.005) & cowl.offset(0.016)).color(CHROME)
lamp |= (wings.offset(0.009) & cowl).color(LAMP)
bumper = sdf.capsule((2.26, 0.38, 0.44), (2.17, 0.66, 0.44), 0.024)
bumper |= sdf.capsule((2.17, 0.66, 0.44), (1.75, 0.76, 0.44), 0.024)
trim = bumper | sdf.capsule((2.22, 0, 0.46), (2.2, 0.34, 0.46), 0.012)
trim |= sdf.capsule((-0.62, 0.765, 0.68), (-0.48, 0.765, 0.68), 0.014)
car = (body | wheels | lamp | trim.color(CHROME)).mirror("y")
floor = sdf.rounded_box((5.1, 2.3, 0.08), 0.04).translate((0.05, 0, -0.04)).color("#e9e6e0")

fig, ax = plt.subplots(figsize=(8, 4), layout="constrained")
camera = isoplot.Camera.orbit(elev=15, azim=-50, distance=8.3, target=(0.2, -0.05, 0.27), fov=20)
isoplot.plot3d(car | floor, camera=camera, light=(0.3, -0.4, 1))
plt.show()
