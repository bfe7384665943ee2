"""A piecewise quadratic stand-in for a costly f, on a tree of cells with 3 samples a side."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from .._field.view import Axis
from .._types import Array, Floats, Indices, Points


class Fit(IntEnum):
    """How a leaf's samples are joined."""

    QUADRATIC = 0
    LINEAR = 1  # where a quadratic would overshoot
    NEAREST = 2  # where f leaps, and it isn't known just where
    RAMP = 3  # a plane through roots that were found by bisection
    STEP = 4  # a value for each side of such a plane, at a pole, a jump or the domain's edge


@dataclass(eq=False)
class Interpolant:
    """Called like f. Coordinates inside it are scaled, as the axes are: logarithms on a log axis."""

    axes: Sequence[Axis]
    edges: list[Floats]  # of the top cells, along each axis
    low: Points  # of every cell
    high: Points
    child: Indices  # the first of a cell's children, or -1
    samples: Floats  # (3^d, cells)
    fit: Indices
    plane: Floats  # (d + 3, cells): a normal and an offset in the cell's own units, and two values
    doubt: float = 0.0  # in 1/800 of the window: how far off a curve that was found may be

    @cached_property
    def spacing(self) -> float:
        """A share of the window. Samples this close together show all that the first ones did."""
        return min(1 / (8 * max(map(len, self.edges))), 1 / 200)

    def __call__(self, *coordinates: Array) -> Floats:
        arrays = np.broadcast_arrays(*coordinates)
        point = np.array(
            [axis.scale[0](x.ravel()) for axis, x in zip(self.axes, arrays, strict=True)]
        )
        leaf = self._leaves(point)
        low = self.low.take(leaf, axis=1)
        local = 2 * (point - low) / (self.high.take(leaf, axis=1) - low) - 1
        samples, fit = self.samples.take(leaf, axis=1), self.fit[leaf]
        values = contracted(samples, [quadratic_weights(x) for x in local])
        if len(odd := np.flatnonzero(fit)):
            values[odd] = self._rough(
                samples[:, odd], local[:, odd], fit[odd], self.plane[:, leaf[odd]]
            )
        return values.reshape(arrays[0].shape)

    def _leaves(self, point: Points) -> Indices:
        cell: Any = 0
        for x, edges in zip(point, self.edges, strict=True):
            cell = cell * (len(edges) - 1) + np.searchsorted(edges[1:-1], x)
        active = np.flatnonzero(self.child[cell] >= 0)
        while len(active):
            parent = cell[active]
            is_upper = point.take(active, axis=1) > self._middles.take(parent, axis=1)
            cell[active] = self.child[parent] + 2 ** np.arange(len(point))[::-1] @ is_upper
            active = active[self.child[cell[active]] >= 0]
        return cell

    @cached_property
    def _middles(self) -> Points:
        return (self.low + self.high) / 2

    def _rough(self, samples: Floats, local: Points, fit: Indices, plane: Floats) -> Floats:
        hats = [
            np.array([np.maximum(-x, 0), 1 - np.abs(x), np.maximum(x, 0)])
            for x in local.clip(-1, 1)
        ]
        node = 3 ** np.arange(len(local))[::-1] @ np.rint(
            np.nan_to_num(local).clip(-1, 1) + 1
        ).astype(int)
        *normal, offset, first, second = plane
        side = (normal * local).sum(axis=0) - offset
        choices = [
            contracted(samples, hats),
            samples[node, np.arange(len(node))],
            first + second * side,
            np.where(side < 0, first, second),
        ]
        return np.choose(fit - 1, choices)


def quadratic_weights(x: Array) -> Floats:
    """Lagrange's, for nodes at -1, 0 and 1."""
    square = x * x
    return np.array([(square - x) / 2, 1 - square, (square + x) / 2])


def contracted(samples: Floats, weights: Sequence[Floats]) -> Floats:
    for w in weights:
        samples = np.einsum("kjn,kn->jn", samples.reshape(3, -1, samples.shape[-1]), w)
    return samples[0]
