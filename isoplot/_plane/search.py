"""Find the zeros of a function that has bounds: cull cells, and settle those that are simple.

Work grows with the curve's length, not the picture's area, and nothing thin is missed.
"""

import numpy as np

from .._graph.intervals.core import Array, Interval
from .budget import Budget
from .cells import LEAF, NEXT, Cells, coarse_cover
from .certify import change_over, flatness, is_one_arc, may_vanish, stays_clear
from .crossings import changes_sign, connect, edges_of, find_roots, outline
from .crowds import rough_pieces, thin_crowds
from .land import bent
from .leaves import resolve_leaves
from .pieces import Pieces, joined
from .view import PixelFunction

_LARGEST_ARC = 16  # px
_PARENTS, _HARD_LEAVES, _EDGES = 2048, 2048, 32_768  # in one batch, which bounds the memory


def search(f: PixelFunction, margin: float, budget: Budget) -> Pieces:
    """The zeros of f in its window, and up to `margin` px outside."""
    state = _Search(f, margin, budget)
    state.descend(coarse_cover(f.view.size, margin))
    state.land_arcs()
    return state.found


class _Search:
    def __init__(self, f: PixelFunction, margin: float, budget: Budget) -> None:
        self.f, self.margin, self.budget = f, margin, budget
        self.found = Pieces()
        self._crossed: list[tuple[Array, Array, Array]] = []  # edges, with f at their two ends

    def descend(self, cells: Cells) -> None:
        f = self.f.f
        self.budget.spend(f, cells.number)
        box = self.f.view.box(*cells)
        cells = cells.select(may_vanish(f, box, f.bounds(box))).near(self.f.view.size, self.margin)
        if cells.size <= _LARGEST_ARC and cells.number:
            cells = self._settle(cells)
        for parents in self._affordable(cells).batches(_PARENTS):
            self.descend(parents.split())

    def land_arcs(self) -> None:
        """Turn the crossed edges, two to a cell, into segments. One large batch is fastest."""
        if self._crossed:
            edges, *values = (np.concatenate(part, -1) for part in zip(*self._crossed, strict=True))
            shares = find_roots(self.f.values, edges, *values)[0]
            points = edges[0] + shares * (edges[1] - edges[0])
            self.found.lines.append(bent(self.f, np.array([points[:, ::2], points[:, 1::2]])))
            self._crossed = []

    def _affordable(self, cells: Cells) -> Cells:
        """The cells that may be split. The rest are drawn from samples."""
        if cells.size == 1 and self.budget.exceeded(self.f.f, cells, share=0.25).any():
            cells = thin_crowds(self.f, cells, self.found)
        over = self.budget.exceeded(self.f.f, cells)
        if not over.any():
            return cells
        self.found.add(rough_pieces(self.f, cells.select(over)))
        return cells.select(~over)

    def _settle(self, cells: Cells) -> Cells:
        """Deal with the cells that need no more splitting, and return the others."""
        f, view = self.f.f, self.f.view
        self.budget.spend(f, 3 * cells.number)
        x, y = view.data(*cells.corners())
        corners = f.values([x, y])
        bounds, gradient = f.bounds_with_gradient(view.box(*cells))
        across, down = change_over(gradient[0], x[1] - x[0]), change_over(gradient[1], y[3] - y[0])
        unsettled = ~(bounds.whole & stays_clear(corners, across, down))
        smooth = bounds.whole & gradient[0].whole & gradient[1].whole
        unsettled &= ~self._settle_areas(cells, corners, bounds, smooth)
        if cells.size == LEAF:
            self._settle_leaves(
                cells.select(unsettled), corners[:, unsettled], bounds.whole[unsettled]
            )
            return cells.select(np.s_[:0])
        simple = unsettled & bounds.whole & is_one_arc(corners, across, down, cells.size)
        self._keep_arcs(cells.select(simple), corners[:, simple])
        return cells.select(unsettled & ~simple)

    def _keep_arcs(self, cells: Cells, corners: Array) -> None:
        cell, edge = np.nonzero(changes_sign(corners).T)
        if len(cell):
            ends = corners[edge, cell], corners[NEXT][edge, cell]
            self._crossed.append((edges_of(cells)[..., edge, cell], *ends))
        if sum(len(values) for _, values, _ in self._crossed) > _EDGES:
            self.land_arcs()

    def _settle_areas(self, cells: Cells, corners: Array, bounds: Interval, smooth: Array) -> Array:
        """Fill cells in which the equation holds throughout, and drop those that only round to 0.

        A smooth function that vanishes with its gradient at four arbitrary points is 0 between.
        """
        spread = np.minimum(bounds.hi - bounds.lo, 1e300) * bounds.whole
        settled = np.abs(corners).max(axis=0) <= 1e-9 * np.where(spread < 1e300, spread, 0)
        if cells.size > LEAF:
            settled &= smooth
        if settled.any():
            suspects = cells.select(settled)
            zero, flat = flatness(self.f.f, *self.f.view.data(*suspects.corners()))
            self.found.solids.append(suspects.select(flat.all(axis=0)))
            settled[settled] = zero.all(axis=0) & (flat.all(axis=0) | ~flat.any(axis=0))
        return settled

    def _settle_leaves(self, cells: Cells, corners: Array, whole: Array) -> None:
        rest = np.ones(cells.number, bool)
        if any(solid.number for solid in self.found.solids) or not corners.all():
            rest = ~self._outline_areas(cells)
        crossings = changes_sign(corners)
        plain = rest & whole & corners.all(axis=0) & crossings.any(axis=0)
        single = plain & (crossings.sum(axis=0) == 2)
        self._keep_arcs(cells.select(single), corners[:, single])
        saddle = plain & crossings.all(axis=0)
        if saddle.any():
            shares = np.nan_to_num(corners / (corners - corners[NEXT]), nan=0.5)
            self.found.lines.append(connect(cells.select(saddle), shares[:, saddle]))
        self._resolve(cells.select(rest & ~plain), corners[:, rest & ~plain])

    def _outline_areas(self, cells: Cells) -> Array:
        def is_flat(u: Array, v: Array) -> Array:
            return flatness(self.f.f, *self.f.view.data(u, v))[1]

        flat = is_flat(*cells.corners())
        touched = flat.any(axis=0)
        self.found.solids.append(cells.select(flat.all(axis=0)))
        self.found.lines.append(outline(is_flat, cells.select(touched), flat[:, touched]))
        return touched

    def _resolve(self, cells: Cells, corners: Array) -> None:
        lines = []
        for start in range(0, cells.number, _HARD_LEAVES):
            batch = np.s_[start : start + _HARD_LEAVES]
            if self.budget.is_spent:
                self.found.undecided += (cells.number - start) // 4 + 1
                break
            self.budget.spend(self.f.f, 200 * cells.select(batch).number)
            lines.append(resolve_leaves(self.f, cells.select(batch), corners[:, batch]))
        self.found.lines.append(joined(lines))
