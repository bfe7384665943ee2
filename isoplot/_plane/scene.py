"""Everything that a relation puts in a window, and the warnings that go with it."""

from dataclasses import dataclass, replace

import numpy as np

from .._errors import warn
from .._field.model import Model, Params
from .._field.relations import Relation, relation_of
from .._graph.node import FALSE, TRUE, ZERO, Node, apply, constant, substitute, variable
from .budget import Budget
from .curves import find_curve
from .pieces import Pieces, Segments, joined
from .regions import Area, find_area
from .view import PixelFunction, View


@dataclass(frozen=True)
class Subject:
    """What is drawn: f, with the condition that limits it. `filled` reads a value as f < 0."""

    model: Model
    where: Model | None = None
    filled: bool = False
    level: float | None = None  # if given, the curve is where f's value is this

    def __post_init__(self) -> None:
        for name, model in (("f", self.model), ("where", self.where)):
            if model and model.formula.dimensions != 2:
                raise TypeError(
                    f"{name} has three coordinates, but a plane has two; use plot3d or raymarch "
                    "for a surface, or give the third argument a value with params="
                )

    def with_params(self, values: Params) -> "Subject":
        where = self.where
        if where and (shared := {name: values[name] for name in where.params if name in values}):
            where = where.with_params(shared)
        return replace(self, model=self.model.with_params(values), where=where)

    def seen(self, view: View) -> tuple[PixelFunction, Relation]:
        function, root = self.model.within(view.window)
        if self.filled and not root.is_condition:
            root = apply("less", root, ZERO)
        relation = relation_of(
            root if self.level is None else self.model.function.node - self.level
        )
        if self.where:
            relation &= relation_of(self._limit(self.where, view))
        return PixelFunction(function, view), relation

    @staticmethod
    def _limit(where: Model, view: View) -> Node:
        function, root = where.within(view.window)
        if not root.is_condition:
            raise TypeError("where must be a condition such as 'y > 0', but it gives a number")
        values = {variable(name): constant(value) for name, value in function.params.items()}
        return substitute([root], values)[0]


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
        if f.f.node.is_condition or f.f.program.is_total:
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
