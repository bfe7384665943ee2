"""A camera's rays, and where they meet quadrics."""

import numpy as np
from scipy import ndimage

import isoplot
from isoplot import Camera

SIZE = (60, 45)
BOX = [(-1, 1)] * 3
CAMERA = Camera((2.9, -3.7, 2.3))
BALL = isoplot.Field(lambda x, y, z, r: np.sqrt(x * x + y * y + z * z) - r, params={"r": 0.8})


def march(f, camera=CAMERA, box=BOX, size=SIZE, **options):
    return isoplot.raymarch(f, *box, size=size, camera=camera, **options)


def rays(camera, size=SIZE):
    forward = np.subtract(camera.target, camera.eye) / camera.distance
    right = np.cross(forward, camera.up)
    right /= np.linalg.norm(right)
    u, v = np.meshgrid(*(np.arange(side) + 0.5 - side / 2 for side in size))
    aside = (u[..., None] * right - v[..., None] * np.cross(right, forward)) / size[1]
    if camera.height:
        return camera.eye + aside * camera.height, forward + 0 * aside
    direction = forward + aside * 2 * np.tan(np.radians(camera.fov / 2))
    return camera.eye + 0 * aside, direction / np.linalg.norm(direction, axis=-1, keepdims=True)


def quadric_depth(quadrics, camera=CAMERA, keep=lambda x, y, z: True):
    """The first root in the box of any of some polynomials of degree 2 or less."""
    origin, direction = (np.moveaxis(part, -1, 0) for part in rays(camera))
    depth, lead = np.full(SIZE[::-1], np.inf), 0.99 * camera.distance  # for precision
    for quadric in quadrics:
        behind, c, ahead = (quadric(*(origin + (lead + t) * direction)) for t in (-1, 0, 1))
        a, b = (ahead + behind) / 2 - c, (ahead - behind) / 2
        with np.errstate(all="ignore"):
            for sign in (-1, 1):
                t = lead + 2 * c / (-b + sign * np.sqrt(b * b - 4 * a * c))
                point = origin + t * direction
                counts = (t > 0) & (np.abs(point) <= 1).all(axis=0) & keep(*point)
                depth = np.where(counts, np.minimum(depth, t), depth)
    return depth


def assert_depths(found, expected, rim=False):
    """With `rim`, pixels within two of the outline may be hits."""
    hit = np.isfinite(expected)
    wrong = ~np.isclose(found, expected, rtol=0, atol=5e-4)
    if rim:
        wrong &= hit | ~ndimage.binary_dilation(hit, iterations=2)
    assert hit.sum() > 100
    assert wrong.sum() <= 0.005 * hit.sum()


def ball(x, y, z):
    return x * x + y * y + z * z - 0.64
