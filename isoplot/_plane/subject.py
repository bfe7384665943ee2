"""What is to be drawn in the plane: f, with the condition that limits it."""

from dataclasses import dataclass, replace
from typing import Any

from .._field.field import model_of, params_for
from .._field.model import Gradient, Model, Variables
from .._field.relations import Relation, relation_of
from .._graph.node import TRUE, ZERO, Node, apply, inputs_of, substitute
from .._read.callables import Params
from .view import PixelFunction, View


@dataclass(frozen=True)
class Subject:
    """`filled` reads a value, or a lone equation, as f < 0."""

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
        only_there = _names_used(where) - set(self.model.params) if where else set()
        own = {name: value for name, value in values.items() if name not in only_there}
        return replace(self, model=self.model.with_params(own), where=where)

    def seen(self, view: View) -> tuple[PixelFunction, Relation]:
        function, root = self.model.within(view.window)
        if self.filled and not root.is_condition:
            root = apply("less", root, ZERO)
        elif self.filled and root.name == "equal":
            root = apply("less_equal", function.node, ZERO)
        relation = relation_of(
            root if self.level is None else self.model.function.node - self.level
        )
        if self.where:
            relation &= relation_of(self.limit(view))
        return PixelFunction(function, view), relation

    def limit(self, view: View) -> Node:
        """The condition `where`, with its parameters built in."""
        if self.where is None:
            return TRUE
        function, root = self.where.within(view.window)
        if not root.is_condition:
            raise TypeError("where must be a condition such as 'y > 0', but it gives a number")
        return substitute([root], function.constants)[0]


def subject_of(
    f: Any, where: Any, params: Params | None, variables: Variables, gradient: Gradient
) -> Subject:
    """`where` shares f's parameters and the names of its coordinates, and may have more."""
    if where is None:
        return Subject(model_of(f, params, variables, gradient))
    model = model_of(f, params_for(f, params), variables, gradient)
    shared = {**model.params, **(params or {})}
    names = None if callable(where) else model.variables
    subject = Subject(model, model_of(where, params_for(where, shared) or None, names, "auto"))
    unread = {name: value for name, value in shared.items() if name not in model.params}
    return subject.with_params(unread) if unread else subject


def _names_used(model: Model) -> set[Any]:
    return set(model.params) if callable(model.source) else inputs_of(model.formula.root)
