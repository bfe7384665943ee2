"""Making a costly f affordable: in one window, an interpolant takes its place in the graph."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from .._field.budget import CALL, Budget
from .._field.estimates import function_of
from .._field.formula import Formula
from .._field.function import Function
from .._field.view import TILE, Axis, View
from .._graph.intervals.core import between
from .._graph.node import COORDINATES, Node, Y, apply, in_order, substitute, unbounded_forms
from .._graph.opaque import Opaque, compiled, opaque
from .._graph.operations import Operation
from .._graph.relations import Relation
from .._graph.rewrite.canonical import canonical
from .._program.arithmetic import Values
from .._program.program import program
from .._program.recording import tape_of
from .._program.tapes import Tapes
from .._read.black_box.calls import BlackBox
from .._read.black_box.store import MOST_KEPT, Account, BoxOutput, SampledOptions, Store
from .._read.callables import stores_of
from .._search.cells import cells_at
from .._search.diagnostics import Diagnostics
from .._search.surrogate.fits import NOMINAL
from .._search.surrogate.goals import Goal, Heights, Levels
from .._search.surrogate.refinement import refined
from .._util.arguments import Limits
from .._util.arrays import quietly, spread
from .._util.types import Floats, Points, Sampler

_LEAST_DEFAULT = {1: 8192, 2: 8192, 3: 65_536}  # values, by dimension
_LEAST_PREVIEW = 2000  # values, however small a share of the budget a preview gets
_MOST_FITTED = 2**19  # values, by default: however cheap they are, fitting them takes seconds
_RAYS = 2**22  # values that a direct search takes for a picture in space
_LOOKS = 4  # at every pixel, that a budget must cover for a search to ask f directly
_STEPPED = 32  # pixels to a value of a default budget, up to which a stepped f is asked directly
_NUDGE = 2e-5  # of the window: too little to cross a jump, and enough to change a smooth float32
_RESERVE = 64  # values of a budget, for trying f and for watching it
_PATH_SHARE = 0.7  # of a budget; the rest is for finding a path's period, and for framing it
_FREE = 100_000  # values: a smaller budget than this can't afford a close look for framing
_STEPS = 3e9  # that the default budget of a formula buys
_COSTLY = 1000  # steps for one value, from which a sample at every pixel takes seconds
_MANY_USES = 300  # uses of the coordinates; each widens the bounds, and no pruning removes them
_LOOSE = 8  # times as wide as f's own range in a pixel, from which bounds prove little


class Sampling:
    """Decides how the values that one picture needs are to be had, and keeps count of them."""

    def __init__(self, budget: Budget, diagnostics: Diagnostics, sampled: Sequence[Node]) -> None:
        """Begin an attempt in which the `sampled` formulas get surrogates, despite their bounds."""
        self._budget, self._diagnostics, self._sampled = budget, diagnostics, sampled
        self._bounded: list[tuple[Node, View]] = []
        self._replacements: dict[Node, Node] = {}
        self._accounts: list[tuple[Account, tuple[int, ...]]] = []
        self._bars = ExitStack()
        self.flat_share = 0.0  # of the view, in which an f whose levels are sought is constant

    @contextmanager
    def open(self) -> Iterator[None]:
        with self._bars:
            yield
        for account, size in self._accounts:
            account.pictures[size] = min(self._budget.asked, self._budget.values)
            account.is_interpolated |= self.has_run_out

    @property
    def has_run_out(self) -> bool:
        """Whether a direct search ran out of values. The rest will then go to an interpolant."""
        return bool(self._accounts) and self._budget.lacks_values

    def costly(self) -> tuple[Node, ...]:
        """The formulas that were searched by their bounds, and that samples would make cheaper.

        Samples serve poles badly. So in the plane, where the budget's reserve draws what is left
        undecided, a formula that may have poles keeps what was proved unless that ran out too.
        """
        return tuple(
            node
            for node, view in self._bounded
            if program(node).cost >= _COSTLY
            and (node.is_total or self._budget.steps < 0 or len(view.axes) == 3)
        )

    @property
    def has_surrogates(self) -> bool:
        return bool(self._replacements)

    @property
    def is_stepped(self) -> bool:
        """Whether f is constant in patches, so that only their borders need many values."""
        return self.flat_share > 0.99

    def changed(self, node: Node) -> Node:
        return substitute([node], self._replacements)[0]

    def unchanged(self, node: Node) -> Node:
        """A node with its integrals back. Black boxes and long formulas keep their surrogates."""
        pairs = self._replacements.items()
        back = {new: old for old, new in pairs if not (old.has_bounds or stores_of(old))}
        return substitute([node], back)[0]

    def prepare(self, relation: Relation, view: View) -> None:
        """Find surrogates for those of a relation's values that need one."""
        values = [value for value in relation.values if self._takes(value, view)]
        for value in values:
            if len(view.axes) == 2 and (graph := _as_graph(value)):
                goal = Heights(_nominal(view.axes[1]), is_graph=True)
                if curve := self._surrogate(graph, view.along(0), goal, len(values)):
                    self._replacements[value] = substitute([value], {graph: curve})[0]
            else:
                partner = _partner_of(value, relation, len(view.axes))
                self._surrogate(value, view, Levels((0.0,), partner), len(values))

    def prepare_levels(self, value: Node, view: View, levels: Floats) -> None:
        self.flat_share = 0.0 if value.is_total else _flat_share(value, view)
        if self._takes(value, view):
            self._surrogate(value, view, Levels(tuple(levels), is_stepped=self.is_stepped), 1)

    def prepare_path(self, components: Sequence[Node], view: View, screen: View) -> None:
        for node, axis in zip(components, screen.axes, strict=True):
            if self._takes(node, view):
                goal = Heights(_nominal(axis), is_graph=False)
                self._surrogate(node, view, goal, len(components) / _PATH_SHARE)

    def _takes(self, node: Node, view: View) -> bool:
        """Whether a value needs a surrogate. One whose bounds prove little is sampled directly."""
        if node in self._sampled:
            self._diagnostics.misses_poles |= not _is_continuous(node, view)
            return True
        forms = unbounded_forms(node)
        if not all(isinstance(form, Opaque) for form in forms):
            return True
        if node.has_bounds and _proves_little(node, view):
            part = len(view.axes) == 2 and _as_graph(node) or node
            self._replacements[part] = _as_one_operation(part)
            forms = unbounded_forms(self._replacements[part])
        for form in forms:
            self._bars.enter_context(form.progress.watching(0))  # of no known total
        self._bounded.append((node, view))
        return False

    def _surrogate(self, node: Node, view: View, goal: Goal, sharers: float) -> Node | None:
        """An interpolant, unless the budget lets a search ask f itself at every pixel.

        A black box then needs none, and a formula is sampled as one.
        """
        kept, effort = _keeping(node, len(view.axes)), min(self._budget.effort, 1)
        stores = stores_of(kept)
        accounts = tuple(store.account(tuple(view.window)) for store in stores)
        account, total = accounts[0], _budget_of(stores, kept, view)
        is_given = any(store.options.budget is not None for store in stores)
        # A preview picture, as for framing or in a drag, takes a part of the budget.
        count = min(total, max(total * effort, _LEAST_PREVIEW)) - _RESERVE
        count -= account.of_others(view.size)
        for store in stores:
            self._bars.enter_context(store.progress.watching(count))
        if len(view.axes) == 3:
            # Rays are cast later, from any number of cameras, so they can't keep to a count.
            if total >= (math.inf if is_given else max(_RAYS, 2 * math.prod(view.size))):
                return None
        elif self.is_stepped and count * (1 if is_given else _STEPPED) > math.prod(view.size):
            return None
        elif self._admits_direct(account, view, count, sharers):
            return self._replacements.setdefault(node, kept) if node.has_bounds else None
        account.is_interpolated = True
        count -= account.pictures.get(view.size, 0)
        count = min(count, effort * (MOST_KEPT if is_given else _MOST_FITTED)) / sharers
        axes = tuple(map(_nominal, view.axes))
        self._replacements[node], error = _interpolated(kept, axes, count, goal, accounts)
        self._diagnostics.add(Diagnostics(surrogate_error=error / NOMINAL))
        return self._replacements[node]

    def _admits_direct(self, account: Account, view: View, count: float, sharers: float) -> bool:
        """Whether `count` covers a direct search. If so, hold the search to a part of it."""
        pixels = math.prod(side + 2 * TILE for side in view.size)  # a search covers whole tiles
        look = sharers * pixels * (16 if len(view.size) == 1 else 1)  # before it finds anything
        if account.is_interpolated or count < _LOOKS * look:
            return False
        self._budget.limit_values(0.75 * count, spare=1.5 * look)
        self._accounts.append((account, view.size))
        return True


@dataclass(frozen=True)
class _NodeValues:
    """A node's values, as a function of points in data units."""

    node: Node

    def __call__(self, points: Points) -> Floats:
        steps, count = program(self.node), points[0].size
        if self.node.has_bounds and steps.size > _COSTLY and 0 < count < CALL / 2:
            with Values() as floats:
                flat = list(points.reshape(len(points), count))
                values = self._tape.run(floats, np.zeros(count, int), flat)
            return values.reshape(points.shape[1:])
        return steps.at(*points)[0]

    @cached_property
    def _tape(self) -> Tapes:
        """The formula as a tape, for points so few that a call for each step is all the work."""
        return tape_of(program(self.node))


@lru_cache(maxsize=8)
def _interpolated(
    kept: Node, axes: tuple[Axis, ...], count: float, goal: Goal, accounts: tuple[Account, ...]
) -> tuple[Node, float]:
    """A surrogate and its error estimate. A store that forgets its values opens new `accounts`."""
    interpolant, d = refined(_NodeValues(kept), axes, count, goal), len(axes)
    operation = Operation("interpolant", d, interpolant, cost=100 * d)
    return apply(operation, *COORDINATES[:d]), interpolant.error


def _nominal(axis: Axis) -> Axis:
    return replace(axis, span=(0, NOMINAL))


def _budget_of(stores: list[Store], kept: Node, view: View) -> float:
    first, last = np.array([axis.span for axis in view.axes]).T[..., None]

    def try_out(count: int) -> None:
        points = first + spread(count, len(view.axes)) * (last - first)
        _NodeValues(kept)(np.array(view.to_data(points)))

    return min(store.budget(_LEAST_DEFAULT[len(view.axes)], try_out) for store in stores)


def is_costly(formula: Formula, window: Sequence[Limits]) -> bool:
    """Whether a black box is too slow, or on too small a budget, to be looked at freely."""

    def try_out(store: Store, count: int) -> None:
        with suppress(AssertionError, TypeError):  # one inside another f has arguments of its own
            store.values(formula.probes(window, count), keep=True)

    return any(store.budget(8192, partial(try_out, store)) < _FREE for store in formula.stores)


def _flat_share(node: Node, view: View) -> float:
    """The share of some points in view about which f is constant. A slow f is asked for few."""
    is_quick = all(store.is_quick for store in stores_of(node))
    points = spread(256 if is_quick else 8, 2) * np.reshape(view.size, (2, 1))
    here, beside = function_of(node, view).values(
        np.stack([points, points + _NUDGE * max(view.size)], 1)
    )
    return np.count_nonzero(np.isfinite(here) & (here == beside)) / max(np.isfinite(here).sum(), 1)


def _proves_little(node: Node, view: View) -> bool:
    """Whether f is a costly loop or sum whose bounds are far too wide."""
    if node.uses < _MANY_USES:
        return False
    node = canonical(node)
    return node.uses >= _MANY_USES and program(node).cost >= _COSTLY and _is_loose(node, view)


@lru_cache(maxsize=16)
def _as_one_operation(node: Node) -> Node:
    """A formula without its bounds: compiled, if it was written with JAX."""
    if not (known := compiled(node)).has_bounds:
        return known
    f, arity = Function(canonical(node), None), max(node.axes) + 1
    form = Opaque(_NodeValues(f.node))
    cost, total = f.program.cost, node.is_total
    operation = opaque(form, lambda points: f.value_and_gradient(points)[1], arity, cost, total)
    return apply(operation, *COORDINATES[:arity])


@lru_cache(maxsize=16)
def _is_loose(node: Node, view: View) -> bool:
    """Whether bounds on most pixels are far wider than f's range there."""
    d = len(view.axes)
    pixels = cells_at(spread(32, d) * np.reshape(view.size, (-1, 1)), d, 1.0)
    box = [axis.interval(x, x + 1) for axis, x in zip(view.axes, pixels.corner, strict=True)]
    (bounds,) = program(node).bound(dict(enumerate(box)))
    corners = program(node).at(*view.to_data(pixels.lattice(1)))
    with quietly():
        change, width = np.ptp(corners.reshape(2**d, -1), axis=0), bounds.hi - bounds.lo
    is_known = np.isfinite(change)
    return 2 * np.count_nonzero(is_known & ~(width <= _LOOSE * change)) > is_known.sum()


def _is_continuous(node: Node, view: View) -> bool:
    """Whether f is surely defined and continuous all over a window."""
    box = [between(*ends) for ends in np.array(view.window, float)[..., None]]
    return node.is_total or bool(program(canonical(node)).bound(dict(enumerate(box)))[0].continuous)


def _partner_of(value: Node, relation: Relation, dimensions: int) -> Sampler | None:
    """The other part of a complex f, without whose zeros those of this one don't matter."""
    if len(relation.equations) != 1 or len(relation.values) != 2:
        return None
    first, _, others = relation.equations[0]
    if not others or (other := others[0] if value is first else first).has_bounds:
        return None
    is_free = stores_of(other) == stores_of(value)
    return _NodeValues(_keeping(other, dimensions)) if is_free else None


def _as_graph(value: Node) -> Node | None:
    """g, for a value y - g(x) or g(x) - y."""
    if value.name != "subtract" or Y not in value.args:
        return None
    other = value.args[value.args[0] is Y]
    return other if other.axes == [0] else None


@lru_cache(maxsize=16)
def _keeping(node: Node, dimensions: int) -> Node:
    """A node with the same values, from stores that keep them."""
    if not stores_of(node):
        return _as_black_box(node, dimensions)
    kept = {}
    for box in in_order([node]):
        if box.operation and isinstance(output := box.operation.numpy, BoxOutput):
            kept[box] = apply(output._replace(keep=True).operation(len(box.args)), *box.args)
    return substitute([node], kept)[0]


def _as_black_box(node: Node, dimensions: int) -> Node:
    """A formula as a black box. With bounds its cost is known, so its budget needs no clock."""
    budget = 2.0 ** math.floor(math.log2(_STEPS / program(node).cost)) if node.has_bounds else None
    values = _NodeValues(canonical(node) if node.has_bounds else node)  # whose chains are balanced
    box = BlackBox(lambda *point: values(np.array(point)))
    box.takes_arrays = True
    store = Store(box, SampledOptions(budget and max(budget, 2048)))
    return apply(BoxOutput(store).operation(dimensions), *COORDINATES[:dimensions])
