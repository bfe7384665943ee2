"""A surrogate for a costly f, on a tree of cells with 3 samples a side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..._field.estimates import Surrogate
from ..._field.view import Axis
from ..._util.arrays import chunks
from ..._util.types import Array, Floats, Indices, Mask, Points
from ..stencils import multilinear, nearest, quadratic

_BATCH = 32_768  # points, each of which takes a copy of its leaf's fit


class FitForm(IntEnum):
    """How a leaf gives f. Most are a function of a quadratic p, which `LeafFits.model` holds."""

    PLAIN = 0  # p
    EXPONENTIAL = 1  # for steep growth
    RECIPROCAL = 2  # at a pole
    ROOT = 3  # at the tip of a cone
    ABSOLUTE = 4  # along a sharp valley whose floor is a level
    SQUARE = 5  # and along a smooth one
    STEP = 6  # `level` where p < 0, and else `scale`: at a jump, or the edge of the domain
    LINEAR = 7  # between the model's values, where a quadratic would overshoot
    NEAREST = 8  # of those values, where f jumps and it isn't known just where


# With these, f is level + scale * outer(p).
OUTER: dict[FitForm, Callable[[Array], Array]] = {
    FitForm.EXPONENTIAL: np.exp,
    FitForm.RECIPROCAL: np.reciprocal,
    FitForm.ROOT: lambda p: np.copysign(np.sqrt(np.abs(p)), p),
    FitForm.ABSOLUTE: np.abs,
    FitForm.SQUARE: np.square,
}


@dataclass(eq=False)
class LeafFits:
    """Cells, each with its own fit to f. Every array has the cells along its last axis."""

    low: Points  # corners, scaled as the axes are: logarithms on a log axis
    high: Points
    form: Indices
    model: Floats  # at the 3^d nodes
    level: Floats
    scale: Floats
    is_barren: Mask  # whether the fit is known to meet no level, though it may jump past one

    def select(self, index: Any) -> Self:
        return type(self)(*(getattr(self, each.name)[..., index] for each in fields(self)))

    def put(self, index: Any, other: Self) -> None:
        for each in fields(self):
            getattr(self, each.name)[..., index] = getattr(other, each.name)

    def joined(self, other: Self) -> Self:
        pairs = ((getattr(self, each.name), getattr(other, each.name)) for each in fields(self))
        return type(self)(*(np.concatenate(pair, axis=-1) for pair in pairs))

    def values(self, leaf: Indices, point: Points) -> Floats:
        """Each of some leaves' fits, at a point of its own."""
        low = self.low.take(leaf, axis=1)
        local = 2 * (point - low) / (self.high.take(leaf, axis=1) - low) - 1
        local = local.clip(-16, 16)  # far past the window, the fit of a small leaf would soar
        model, form = self.model.take(leaf, axis=1), self.form[leaf]
        values = quadratic(model, local)
        if len(odd := np.flatnonzero(form)):
            level, scale = self.level[leaf[odd]], self.scale[leaf[odd]]
            values[odd] = through_forms(values[odd], form[odd], level, scale)
            for kind, between in ((FitForm.LINEAR, multilinear), (FitForm.NEAREST, nearest)):
                if len(chosen := odd[form[odd] == kind]):
                    values[chosen] = between(model[:, chosen], local[:, chosen])
        return values


def through_forms(p: Floats, form: Indices, level: Floats, scale: Floats) -> Floats:
    """The values of f for some of p, with the leaves along the last axis."""
    values = np.where(form == FitForm.STEP, np.where(p < 0, level, scale), p)
    for kind, outer in OUTER.items():
        if (chosen := form == kind).any():
            values[..., chosen] = level[chosen] + scale[chosen] * outer(p[..., chosen])
    return values


@dataclass(eq=False)
class Interpolant(Surrogate):
    """Called like f."""

    axes: Sequence[Axis]
    edges: list[Floats]  # of the top cells, along each axis
    cells: LeafFits  # and their ancestors
    child: Indices  # the first of each cell's children, or -1
    error: float  # in 1/800 of the window: how far off a curve that was found may be

    @cached_property
    def spacing(self) -> float:
        return min(1 / (8 * max(map(len, self.edges))), 1 / 200)

    def __call__(self, *coordinates: Array) -> Floats:
        arrays = np.broadcast_arrays(*coordinates)
        point = self._scaled(arrays).reshape(len(arrays), -1)
        values = np.empty(point.shape[1])
        for part in chunks(len(values), _BATCH):
            values[part] = self.cells.values(self.leaves_at(point[:, part]), point[:, part])
        return values.reshape(arrays[0].shape)

    def rules_out(self, *corners: Array) -> Mask:
        arrays, cells = np.broadcast_arrays(*corners), self.cells
        point = self._scaled(arrays).reshape(len(arrays), -1, arrays[0].shape[-1])
        leaf = self.leaves_at(point.reshape(len(point), -1)).reshape(point.shape[1:])
        # No smaller leaf fits between those that are as large as the box.
        is_large = cells.high[:, leaf] - cells.low[:, leaf] >= np.ptp(point, axis=1, keepdims=True)
        return (cells.is_barren[leaf] & is_large).all(axis=(0, 1))

    def _scaled(self, data: Sequence[Array]) -> Points:
        return np.array([axis.scale[0](x) for axis, x in zip(self.axes, data, strict=True)])

    def leaves_at(self, point: Points) -> Indices:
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
        return (self.cells.low + self.cells.high) / 2
