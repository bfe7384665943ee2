"""Everything that a relation puts in a window, and the warnings that go with it."""

from dataclasses import dataclass

import numpy as np

from .._errors import warn
from .._field.relations import Relation
from .._graph.node import FALSE, TRUE
from .budget import Budget
from .cells import Cells
from .curves import find_curve
from .pieces import Pieces, Segments, joined
from .regions import Area, find_area
from .subject import Subject
from .view import PixelFunction, View


@dataclass
class Scene:
    f: PixelFunction
    relation: Relation
    curve: Pieces
    area: Area | None

    @property
    def outline(self) -> Segments:
        """The curve, and the region's edge."""
        return joined([self.curve.segments, *([self.area.edge] if self.area else [])])

    @property
    def solids(self) -> list[Cells]:
        """The cells inside the region, and those in which an equation holds throughout."""
        return self.curve.solids + (self.area.inside.solids if self.area else [])

    @property
    def undecided(self) -> int:
        return self.curve.undecided + (self.area.inside.undecided if self.area else 0)

    def warn_if_misleading(self) -> None:
        if undecided := self.undecided:
            warn(
                f"the work budget ran out with about {undecided:,} pixels undecided, so parts of "
                "the curve may be missing; zoom in, simplify f, or use refine=False for a fractal"
            )
        elif not self.curve and not (self.area and self.area.inside) and (why := self._why_empty()):
            warn(f"the picture is empty because {why}")

    def _why_empty(self) -> str | None:
        f, (width, height) = self.f, self.f.view.size
        if any(box.gives_truth for box in f.function.black_boxes):
            return (
                "f is a condition that can't be traced, and is false at every sample; "
                "for an equation a == b, return a - b"
            )
        if f.function.node.is_condition or f.function.program.is_total:
            return None
        values = f.values(np.linspace(0, width, 97)[1:-1], np.linspace(0, height, 73)[1:-1, None])
        if np.isnan(values).all():
            return "f is undefined everywhere in view; check the window against its domain"
        unguarded = [equation.guard is TRUE for equation in self.relation.equations]
        if unguarded == [True] and (values > 0).any() and (values < 0).any():
            return "f changes sign in view only by jumping, at a pole, a step or a gap, not by 0"
        return None


def find_scene(subject: Subject, view: View, margin: float, effort: float = 1) -> Scene:
    """Search a window, and `margin` px around it, from where a stroke could reach in."""
    with np.errstate(all="ignore"):
        f, relation = subject.seen(view)
        budget, curve = Budget(view.size, effort), Pieces()
        for equation in relation.equations:
            curve.add(find_curve(f, equation, margin, budget))
        area = None if relation.area is FALSE else find_area(f, relation.area, margin, budget)
    return Scene(f, relation, curve, area)
