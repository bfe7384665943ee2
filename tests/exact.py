"""The exact stroke of a known curve, and the count of pixels that differ from it."""

import numpy as np
from scipy.spatial import KDTree

SIZE = (400, 300)
TOLERANCE = 0.3  # px
STEP = 0.04  # px between points of the exact curve
BORDER = 30  # px outside the window, from where a stroke may reach in


def ideal_stroke(distance, width):
    t = np.clip(0.5 + (width / 2 - distance) / 1.5, 0, 1)
    return 3 * t**2 - 2 * t**3


def in_pixels(points, xlim, ylim, size=SIZE):
    """(n, 2) points in data units, as columns and rows."""
    return (points - np.array([xlim[0], ylim[1]])) / [xlim[1] - xlim[0], ylim[0] - ylim[1]] * size


def points_on(entry, size=SIZE):
    """Points all along an entry's curve, in pixels. A gap that halving can't close is a jump."""
    found = [np.empty((0, 2))]
    for arc in entry.arcs:
        t = np.linspace(0, 1, 9001)
        for _ in range(36):
            with np.errstate(all="ignore"):
                points = in_pixels(np.transpose(arc(t)), entry.xlim, entry.ylim, size)
                held = points.clip(-BORDER, np.add(size, BORDER))
                wide = np.abs(np.diff(held, axis=0)).max(axis=1) > STEP
            if wide.sum() == 0:
                break
            t = np.insert(t, np.flatnonzero(wide) + 1, (t[:-1] + t[1:])[wide] / 2)
        found.append(points[(points == held).all(axis=1)])
    return np.concatenate(found)


def points_along(lines):
    """Points all along polylines that are in pixels."""
    found = [np.empty((0, 2))]
    for line in lines:
        run = np.r_[0, np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1))]
        stations = np.union1d(np.arange(0, run[-1], STEP), run)
        found.append(
            np.c_[np.interp(stations, run, line[:, 0]), np.interp(stations, run, line[:, 1])]
        )
    return np.concatenate(found)


def distances(points, reach, size=SIZE):
    centres = np.stack(np.meshgrid(np.arange(size[0]), np.arange(size[1])), axis=-1) + 0.5
    points = points[np.diff(points, axis=0, prepend=np.nan).any(axis=1)]
    tree = KDTree(points, balanced_tree=False, compact_nodes=False)
    return tree.query(centres, distance_upper_bound=reach)[0]


def count_wrong(coverage, distance, width):
    """Pixels whose coverage fits no distance within `TOLERANCE` of the exact one."""
    least, most = (ideal_stroke(distance + side * TOLERANCE, width) for side in (1, -1))
    return int((~((coverage >= least - 0.02) & (coverage <= most + 0.02))).sum())


def as_black_box(f, count):
    """f behind a conversion that no tracer gets through."""
    if count == 1:
        return lambda x: f(np.asarray(x, dtype=float))
    return lambda x, y: f(np.asarray(x, dtype=float), np.asarray(y, dtype=float))


def coordinates_of(f):
    return getattr(f, "nin", None) or f.__code__.co_argcount
