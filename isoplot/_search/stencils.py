"""Quadratics through 3 nodes a side, in any dimension.

A cell's own units run from -1 to 1, and its samples are shaped (3^d, cells). A *patch* is a cell
that has been halved, and so has 5 nodes a side.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import combinations

import numpy as np

from .._util.types import Array, Floats, Indices, Points


@lru_cache
def places(side: int, d: int) -> Indices:
    """Each node's number along each axis, shaped (d, side^d)."""
    return np.indices([side] * d).reshape(d, -1)


@lru_cache
def neighbours(side: int, d: int) -> Indices:
    """The two nodes of each edge, shaped (2, edges). Those along one axis are together."""
    nodes = np.arange(side**d).reshape([side] * d)
    return np.hstack([[np.delete(nodes, end, k).ravel() for end in (-1, 0)] for k in range(d)])


@lru_cache
def lines(d: int) -> Indices:
    """A cell's nodes in threes along each axis, shaped (3, lines)."""
    nodes = np.arange(3**d).reshape([3] * d)
    return np.hstack([np.moveaxis(nodes, k, 0).reshape(3, -1) for k in range(d)])


@lru_cache
def children_nodes(d: int) -> Indices:
    """Where each child's nodes are in its patch, shaped (nodes, children)."""
    nodes = places(3, d)[:, :, None] + 2 * places(2, d)[:, None]
    return np.ravel_multi_index(tuple(nodes), [5] * d)


@lru_cache
def parent_nodes(d: int) -> Indices:
    return np.ravel_multi_index(tuple(2 * places(3, d)), [5] * d)


@lru_cache
def prediction(d: int) -> Floats:
    """The matrix from a cell's samples to its quadratic's values on the patch."""
    return reduce(np.kron, [_weights(np.linspace(-1, 1, 5)).T] * d)


def quadratic(samples: Floats, local: Points) -> Floats:
    return _contracted(samples, [_weights(x) for x in local])


def multilinear(samples: Floats, local: Points) -> Floats:
    hats = [[np.maximum(-x, 0), 1 - np.abs(x), np.maximum(x, 0)] for x in local.clip(-1, 1)]
    return _contracted(samples, np.array(hats))


def nearest(samples: Floats, local: Points) -> Floats:
    place = np.rint(np.nan_to_num(local).clip(-1, 1) + 1).astype(int)
    node = np.ravel_multi_index(tuple(place), [3] * len(local))
    return samples[node, np.arange(len(node))]


def gradients(samples: Floats, d: int) -> Floats:
    """The quadratic's gradient at each node, shaped (d, nodes, cells)."""
    grid = samples.reshape(*[3] * d, samples.shape[1])
    return np.reshape([np.gradient(grid, axis=k, edge_order=2) for k in range(d)], (d, 3**d, -1))


def hessians(samples: Floats, d: int) -> Floats:
    """The quadratic's Hessian at the centre, shaped (cells, d, d)."""
    steps, middle = 3 ** np.arange(d)[::-1], 3**d // 2
    hessian = np.empty((samples.shape[1], d, d))
    for k, a in enumerate(steps):
        hessian[:, k, k] = samples[middle + a] - 2 * samples[middle] + samples[middle - a]
    for (j, a), (k, b) in combinations(enumerate(steps), 2):
        corners = samples[middle + np.array([a + b, -a - b, a - b, b - a])]
        hessian[:, j, k] = hessian[:, k, j] = [0.25, 0.25, -0.25, -0.25] @ corners
    return hessian


def lower_bound(samples: Floats, d: int) -> Floats:
    """The least of the quadratic's Bernstein coefficients."""
    matrix = reduce(np.kron, [np.array([[1, 0, 0], [-0.5, 2, -0.5], [0, 0, 1]])] * d)
    return (matrix @ samples).min(axis=0)


def bottom(samples: Floats, d: int) -> Points:
    """Where Newton's method puts the quadratic's least value, which may be outside the cell."""
    inverse = np.linalg.pinv(hessians(samples, d), hermitian=True)
    gradient, point = gradients(samples, d), np.zeros((d, samples.shape[1]))
    for _ in range(5):
        here = [quadratic(part, point) for part in gradient]
        point = (point - np.einsum("nij,jn->in", inverse, here)).clip(-2, 2)
    return point


def least_on_lines(samples: Floats, d: int) -> Floats:
    """The quadratic's least value on the lines that join its nodes."""
    a, b, c = samples[lines(d)]
    slope, curvature = (c - a) / 2, a - 2 * b + c
    lowest = np.where(np.abs(slope) < curvature, b - slope * (slope / curvature) / 2, np.inf)
    return np.minimum(samples.min(axis=0), lowest.min(axis=0))


def halved(nodes: Floats) -> Floats:
    """Nodes with their midpoints put in, so that neighbouring cells get the very same floats."""
    finer = np.empty((2 * len(nodes) - 1, *nodes.shape[1:]))
    finer[::2], finer[1::2] = nodes, (nodes[:-1] + nodes[1:]) / 2
    return finer


def _weights(x: Array) -> Floats:
    """Lagrange's weights at x, for the nodes -1, 0 and 1."""
    square = x * x
    return np.array([(square - x) / 2, 1 - square, (square + x) / 2])


def _contracted(samples: Floats, weights: Sequence[Floats] | Floats) -> Floats:
    for w in weights:
        rest = len(samples) // 3, samples.shape[1]
        samples = np.einsum("kjn,kn->jn", samples.reshape(3, *rest), w)
    return samples[0]
