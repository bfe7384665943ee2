"""One attempt at a search: its plan, its budget and its diagnostics."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from .._field.budget import Budget
from .._field.drawing import Path
from .._field.estimates import function_of
from .._field.function import Function
from .._field.view import View
from .._graph.node import TRUE, Node
from .._graph.relations import Relation
from .._graph.rewrite.canonical import canonical
from .._graph.rewrite.logarithms import without_overflow
from .._read.callables import stores_of
from .._search.diagnostics import Diagnostics
from .._search.parametric.following import Polyline, follow, holds_along
from .._search.segments import cropped, kept_where
from .._util.arrays import quietly
from .._util.types import Floats
from .sampling import Sampling

Result = TypeVar("Result")


class Plan(NamedTuple):
    """How f is to be treated. A first attempt takes it as it is."""

    on_logarithms: bool = False  # for steps that overflow
    sampled: tuple[Node, ...] = ()  # values whose bounds cost too much, and so get a surrogate
    few_turns: bool = False  # of a path that leaves the window too slowly, as r = ln θ does


class Attempt:
    """What the driver hands to a search, which gets its f from it and leaves diagnostics in it."""

    def __init__(self, pixels: float = 0, effort: float = 1, plan: Plan | None = None) -> None:
        self.plan, self.budget = plan or Plan(), Budget(pixels, effort)
        self.diagnostics = Diagnostics()
        self.sampling = Sampling(self.budget, self.diagnostics, self.plan.sampled)
        self.work_ahead = 0.0  # steps that using the result will take, as for rays at a surface
        self.ran_out_on_a_path = False  # the budget ran out far along an endless path
        self._values: list[Node] = []

    def run(self, search: Callable[["Attempt"], Result]) -> Result:
        with quietly(), self.sampling.open():
            return search(self)

    def begin_picture(self, pixels: float) -> None:
        """Renew the budget, for another picture of what was found."""
        self.budget.renew(pixels)
        self.diagnostics.blocky_colors = False

    def function(self, node: Node, view: View, **options: Any) -> Function:
        """A node in a view, whose work counts against the budget. `options` are `Function`'s."""
        return function_of(node, view, self.budget, **options)

    def relation(self, relation: Relation, view: View) -> Relation:
        """A relation as the plan has it: on logarithms, or with surrogates for its values."""
        relation = relation.mapped(self._rewritten)
        self.sampling.prepare(relation, view)
        return relation.mapped(self.sampling.changed)

    def value_at_levels(self, value: Node, view: View, levels: Floats) -> Node:
        """A value as the plan has it, where some of its levels are sought."""
        value = self._rewritten(value)
        self.sampling.prepare_levels(value, view, levels)
        return self.sampling.changed(value)

    def follow(self, path: Path, screen: View, margin: float) -> Polyline:
        """The chords of a path, on the part of it where its guard holds."""
        path = path._replace(components=tuple(map(self._rewritten, path.components)))

        def components_over(view: View) -> list[Function]:
            self.sampling.prepare_path(path.components, view, screen)
            nodes = (canonical(self.sampling.changed(node)) for node in path.components)
            return [self.function(node, view) for node in nodes]

        found = follow(path, screen, margin, components_over, self.plan.few_turns)
        self.diagnostics.add(found.diagnostics)
        self.ran_out_on_a_path |= found.goes_far and found.diagnostics.undecided
        segments = cropped(found.segments, screen.size, margin + 1)
        if path.guard is not TRUE and found.components:
            holds = holds_along(self.sampling.changed(path.guard), found.components[0])
            segments = kept_where(holds, segments, len(screen.axes))
        return found._replace(segments=segments)

    @property
    def has_run_short(self) -> bool:
        """Whether the budget's steps were too few to finish the search."""
        return self.budget.steps < 0 or self.budget.is_low and self.diagnostics.undecided

    @property
    def has_underflowed(self) -> bool:
        """Whether a black box has given values so small that its zeros may be underflow."""
        return any(store.box.underflows for store in stores_of(*self._values))

    @property
    def has_large_steps(self) -> bool:
        """Whether f has any step that could be done on logarithms."""
        return any(without_overflow(value) is not value for value in self._values)

    def _rewritten(self, value: Node) -> Node:
        self._values.append(value)
        return without_overflow(value) if self.plan.on_logarithms else value
