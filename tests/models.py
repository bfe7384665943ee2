"""Long formulas of any size, as NumPy functions that are negative inside, within (-1, 1)².

The tests and the benchmark both draw these.
"""

from functools import reduce

import numpy as np


def _scattered(count, columns):
    return np.random.default_rng(7).uniform(-0.9, 0.9, (count, columns)).tolist()


def rubble(count):
    """A union of slanted bars, each with a hole: about 20 operations apiece."""
    side = 0.5 / count**0.5

    def bar(x, y, a, b, angle):
        cos, sin = np.cos(3 * angle), np.sin(3 * angle)
        u, v = cos * (x - a) + sin * (y - b), cos * (y - b) - sin * (x - a)
        box = np.maximum(abs(u) - side, abs(v) - side / 2)
        return np.maximum(box, side / 4 - np.sqrt(u * u + v * v))

    places = _scattered(count, 3)
    return lambda x, y: reduce(np.minimum, (bar(x, y, *place) for place in places))


def shards(count):
    """A union of quadrilaterals, each cut out by four half planes."""
    side = 0.5 / count**0.5

    def shard(x, y, a, b, slope):
        slants = slope * x + y - (slope * a + b + side), (b - a / 2 - side) - (y - 0.5 * x)
        return reduce(np.maximum, [*slants, 3 * x - 3 * (a + side), -(1.7 * x - 1.7 * (a - side))])

    places = _scattered(count, 3)
    return lambda x, y: reduce(np.minimum, (shard(x, y, *place) for place in places))


def blobs(count):
    """A level of a sum of Gaussians, each of which matters only nearby."""
    places = _scattered(count, 2)
    return lambda x, y: 0.8 - sum(np.exp(-count * ((x - a) ** 2 + (y - b) ** 2)) for a, b in places)


def drops(count):
    """Discs, each blended into those before it by a smooth minimum."""
    radius = 0.5 / count**0.5

    def blend(a, b):
        return np.minimum(a, b) - np.maximum(radius - abs(a - b), 0) ** 2 / (4 * radius)

    places = _scattered(count, 2)
    return lambda x, y: reduce(blend, (np.hypot(x - a, y - b) - radius for a, b in places))


def charges(count):
    """A line of equal potential, where every term matters everywhere, and has a pole."""
    places = _scattered(count, 3)
    return lambda x, y: sum(q / np.sqrt((x - a) ** 2 + (y - b) ** 2) for a, b, q in places)


def waves(count):
    """A nodal line of a sum of plane waves, whose terms cancel."""
    places = _scattered(count, 3)
    return lambda x, y: sum(np.sin(9 * a * x + 9 * b * y + 4 * phase) for a, b, phase in places)


def zones(count):
    """Patches, each laid over the others by `where`."""

    def f(x, y):
        value = 1 + 0 * x
        for a, b in _scattered(count, 2):
            gap = (x - a) ** 2 + (y - b) ** 2 - 0.2 / count
            value = np.where(gap < 0.1 / count, gap, value)
        return value

    return f
