"""A region: the pixels inside it, and its edge."""

from dataclasses import dataclass, field

import numpy as np

from .._field.factors import factors_of
from .._field.relations import is_inequality, terms_of
from .._graph.node import Node
from .._types import Array
from .budget import Budget
from .cells import TILE, Cells, coarse_cover, corners_of
from .crossings import is_mixed, outline
from .curves import find_zeros, holds_on_curve, kept_where
from .land import landed
from .pieces import Pieces, Segments, joined, lengths
from .view import PixelFunction

_SAMPLES = 131_072  # in one batch
_ASIDE = (1e-5, 0.03)  # px from an edge at which to look: for thin parts, and for blunt ones


@dataclass
class Area:
    inside: Pieces = field(default_factory=Pieces)  # solid cells, over the inner pixels' centres
    closed: list[Segments] = field(default_factory=list)  # the edge that belongs to the region
    open: list[Segments] = field(default_factory=list)  # the edge of a strict inequality

    @property
    def edge(self) -> Segments:
        return joined(self.closed + self.open)


def find_area(plane: PixelFunction, condition: Node, margin: float, budget: Budget) -> Area:
    """The edge is each inequality's own curve, where it matters, and wherever a term breaks."""
    area, truth = Area(), plane.of(condition)
    _fill(truth, coarse_cover(plane.view.size, margin), margin, budget, area)
    if not truth.function.program.has_bounds:
        return area
    for term in filter(is_inequality, terms_of(condition)):
        for factor in factors_of(term.args[0]):
            f = plane.of(factor)
            zeros = find_zeros(f, margin, budget)
            area.inside.undecided += zeros.undecided
            if zeros.undecided and not budget.can_probe:
                continue  # an edge so long that it used up the budget would cost as much again
            edge = _separating(f, truth, zeros.segments, is_closed=term.name == "less_equal")
            (area.open if term.name == "less" else area.closed).append(edge)
    return area


def _fill(truth: PixelFunction, cells: Cells, margin: float, budget: Budget, area: Area) -> None:
    cells = cells.near(truth.view.size, margin)
    bounded = truth.function.program.has_bounds
    if bounded:
        bounds = truth.function.bounds(truth.view.box(*cells))
        area.inside.solids.append(cells.select(bounds.lo > 0))
        cells = cells.select(bounds.lo < bounds.hi)
    if cells.size > (4 if bounded else TILE / 4):
        for parents in cells.batches(2048):
            _fill(truth, parents.split(), margin, budget, area)
        return
    parts = round(cells.size)
    for batch in cells.batches(_SAMPLES // parts**2):
        pixels, corners = batch.split(parts), corners_of(truth.values(*batch.lattice(parts)))
        mixed = is_mixed(corners)
        rim = pixels.select(mixed)
        at_centres = truth.values(*rim.pixel_centres())
        area.inside.solids += [pixels.select(corners.all(axis=0)), rim.select(at_centres)]
        _outline_breaks(truth, rim.select(_is_broken(truth, rim)), budget, area)


def _is_broken(truth: PixelFunction, pixels: Cells) -> Array:
    """Where the region's edge may be no curve of an inequality: a jump, or a domain's edge."""
    terms = terms_of(truth.function.node)
    if not (truth.function.program.has_bounds and all(map(is_inequality, terms))):
        return np.ones(pixels.number, bool)
    box = truth.view.box(*pixels)
    bounds = [truth.function.of(term.args[0]).bounds(box) for term in terms]
    broken = np.any([~each.whole & ~each.empty for each in bounds], axis=0)
    return np.broadcast_to(broken, pixels.number)


def _outline_breaks(truth: PixelFunction, pixels: Cells, budget: Budget, area: Area) -> None:
    crowded = budget.exceeded(truth.function, pixels, share=0.5)
    for cells in (pixels.select(crowded), pixels.select(~crowded).split()):
        if cells.number:
            corners = truth.values(*cells.corners())
            mixed = is_mixed(corners)
            edge = outline(truth.values, cells.select(mixed), corners[:, mixed])
            strict = _strict_term_flips(truth, edge)
            area.open.append(edge[..., strict])
            area.closed.append(edge[..., ~strict])


def _strict_term_flips(truth: PixelFunction, edge: Segments) -> Array:
    middle, aside = edge.mean(axis=0), _ASIDE[1] * _normals(edge)
    flips = np.zeros(edge.shape[-1], bool)
    for term in terms_of(truth.function.node):
        if term.name == "less":
            holds = truth.of(term).values
            flips |= holds(*(middle + aside)) != holds(*(middle - aside))
    return flips


def _normals(segments: Segments) -> Array:
    du, dv = segments[1] - segments[0]
    length = lengths(segments)
    return np.where(length > 0, np.array([dv, -du]) / length, np.array([[1.0], [0.0]]))


def _separating(
    f: PixelFunction, truth: PixelFunction, curve: Segments, is_closed: bool
) -> Segments:
    """The parts of an inequality's curve that bound the region. Elsewhere it would be a seam."""
    belongs = holds_on_curve(f, truth.function.node)

    def separates(u: Array, v: Array) -> Array:
        points = landed(f, np.array([u, v]), 0.06)
        sides = np.array([truth.values(*(points[:, None] + d * _COMPASS)) for d in _ASIDE])
        result: Array = is_mixed(sides, axis=1).any(axis=0)
        alone = ~sides.any(axis=(0, 1))
        if is_closed and alone.any():
            result[alone] = belongs(u[alone], v[alone])
        return result

    return kept_where(separates, curve)


_COMPASS = np.array([[0.96, -0.28, -0.96, 0.28], [0.28, 0.96, -0.28, -0.96]])[..., None]
