"""The curve of an equation, limited to where its guard holds."""

import numpy as np

from .._field.factors import factors_of
from .._field.gradients import distance_estimate
from .._field.relations import Equation, is_inequality, terms_of
from .._graph.node import TRUE, Node, substitute, variable
from .._program.program import program
from .._types import Array
from .budget import Budget
from .cells import LEAF, Cells
from .crossings import Sampler, find_flips, is_mixed, outline
from .land import landed
from .pieces import Pieces, Segments, along, joined, shortened
from .sampling import sample_search
from .search import search
from .view import PixelFunction

_ON_THE_EDGE = 1e-6  # px
_BATCH = 65_536


def find_curve(plane: PixelFunction, equation: Equation, margin: float, budget: Budget) -> Pieces:
    found = Pieces()
    for factor in factors_of(equation.value):
        f = plane.of(factor)
        pieces = find_zeros(f, margin, budget)
        found.add(pieces if equation.guard is TRUE else _guarded(f, pieces, equation.guard))
    return found


def find_zeros(f: PixelFunction, margin: float, budget: Budget) -> Pieces:
    return (search if f.function.program.has_bounds else sample_search)(f, margin, budget)


def kept_where(holds: Sampler, segments: Segments) -> Segments:
    """The parts of the segments on which a condition holds."""
    kept = []
    for start in range(0, segments.shape[-1], _BATCH):
        parts = shortened(segments[..., start : start + _BATCH], 2 * LEAF)
        at_start, at_end = holds(*parts[0]), holds(*parts[1])
        cut = at_start != at_end
        ends = along(parts[..., cut], find_flips(holds, parts[..., cut], at_start[cut]))
        inner = np.where(at_start[cut], parts[0][:, cut], parts[1][:, cut])
        kept += [parts[..., at_start & at_end], np.array([inner, ends])]
    return joined(kept)


def holds_on_curve(f: PixelFunction, condition: Node) -> Sampler:
    """A condition at points of f's curve. `<=` holds on its own edge, in spite of rounding."""
    terms = terms_of(condition)
    (logic,) = substitute(
        [condition], {term: variable(("term", k)) for k, term in enumerate(terms)}
    )

    def truth(term: Node, u: Array, v: Array) -> Array:
        if not is_inequality(term) or term.name == "less":
            return f.of(term).values(u, v)
        value, slopes = f.of(term.args[0]).values_and_slopes(u, v)
        return (value <= 0) | (distance_estimate(value, slopes) < _ON_THE_EDGE)

    def holds(u: Array, v: Array) -> Array:
        points = landed(f, np.array([u, v]), LEAF / 4)
        truths = {("term", k): truth(term, *points) for k, term in enumerate(terms)}
        return np.broadcast_to(program(logic).evaluate(truths)[0], u.shape)  # type: ignore[arg-type]

    return holds


def _guarded(f: PixelFunction, pieces: Pieces, guard: Node) -> Pieces:
    kept = Pieces([kept_where(holds_on_curve(f, guard), pieces.segments)], [], pieces.undecided)
    for cells in pieces.solids:
        parts = max(round(cells.size), 1)
        for batch in cells.batches(_BATCH // parts**2):
            kept.add(_solids_where(f.of(guard).values, batch.split(parts)))
    return kept


def _solids_where(holds: Sampler, cells: Cells) -> Pieces:
    corners = holds(*cells.corners())
    mixed = is_mixed(corners)
    inside = holds(cells.u + cells.size / 2, cells.v + cells.size / 2)
    return Pieces([outline(holds, cells.select(mixed), corners[:, mixed])], [cells.select(inside)])
