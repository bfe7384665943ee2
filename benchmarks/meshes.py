"""`mesh` beside NumPy with scikit-image's marching cubes."""

from functools import reduce

import numpy as np
from skimage.measure import marching_cubes
from trimesh import Trimesh

import isoplot
from isoplot import sdf

from .memory import run_apart
from .timing import print_header, print_row

LOW, HIGH = -1.03, 1.05
BOLTS = [(x, y) for x in (-0.75, 0.75) for y in (-0.55, 0.55)]
RIVETS = [(x, y) for x in (-0.75, 0.75) for y in (-0.15, 0.15)]
VOLUME = (
    2 * 1.6 * 0.3  # the plate
    + np.pi * (0.45**2 * 0.9 - 0.25**2 * 1.2 - 4 * 0.12**2 * 0.3)  # the hub, less the holes
    + 4 * 2 / 3 * np.pi * 0.1**3  # the rivets' heads
    + np.pi**2 * 0.55 * 0.08**2  # the bead
)


def flange() -> sdf.Shape3D:
    """A dozen shapes, whose volume is known."""
    rivets = [sdf.sphere(0.1).translate((x, y, 0.15)) for x, y in RIVETS]
    hub, bead = sdf.cylinder(0.45, 1).translate((0, 0, 0.55)), sdf.torus(0.55, 0.08)
    body = sdf.box((2, 1.6, 0.3)).union(hub, bead.translate((0, 0, 0.15)), *rivets)
    bolts = [sdf.cylinder(0.12, 1).translate((x, y, 0)) for x, y in BOLTS]
    return body.subtract(sdf.cylinder(0.25, 3), *bolts).translate((0, 0, -0.4))


def flange_in_numpy(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """The same solid, in the cheapest terms that keep its values near distances."""
    z, radius = z + 0.4, np.hypot(x, y)
    plate = np.maximum(np.maximum(abs(x) - 1, abs(y) - 0.8), abs(z) - 0.15)
    hub = np.maximum(radius - 0.45, abs(z - 0.55) - 0.5)
    bead = np.sqrt((radius - 0.55) ** 2 + (z - 0.15) ** 2) - 0.08
    rivets = (np.sqrt((x - a) ** 2 + (y - b) ** 2 + (z - 0.15) ** 2) - 0.1 for a, b in RIVETS)
    holes = reduce(np.minimum, (np.hypot(x - a, y - b) - 0.12 for a, b in BOLTS), radius - 0.25)
    return np.maximum(reduce(np.minimum, rivets, np.minimum(np.minimum(plate, hub), bead)), -holes)


def by_isoplot(resolution: int) -> Trimesh:
    return isoplot.mesh(flange(), *[(LOW, HIGH)] * 3, resolution=resolution)


def by_marching_cubes(resolution: int, sparse: bool = False) -> Trimesh:
    nodes, step = np.linspace(LOW, HIGH, resolution + 1, retstep=True)
    values = flange_in_numpy(*np.meshgrid(nodes, nodes, nodes, indexing="ij", sparse=sparse))
    vertices, faces, *_ = marching_cubes(values, 0, spacing=[step] * 3)
    return Trimesh(vertices + LOW, faces, process=False)


def by_broadcasting(resolution: int) -> Trimesh:
    return by_marching_cubes(resolution, sparse=True)


RUNS = [
    ("isoplot", by_isoplot, 256),
    ("NumPy on a `meshgrid`, and marching cubes", by_marching_cubes, 256),
    ("The same with `sparse=True`", by_broadcasting, 256),
    ("isoplot", by_isoplot, 512),
]


def report() -> None:
    print_header("Mesh of a dozen shapes", "Resolution", "Time", "Peak memory", "Error in volume")
    for name, make, resolution in RUNS:
        mesh, seconds, peak = run_apart(make, resolution)
        print_row(name, resolution, seconds, peak, f"{abs(abs(mesh.volume) / VOLUME - 1):.4%}")
