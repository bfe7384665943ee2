"""The curves of text or of SymPy: one for each statement, and for each value of its lists."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from .._graph.complexes import Complex, Scalar
from .._graph.node import ZERO, constant, inputs_of, substitute, variable
from .reading import Reading

MAX_LIST = 200  # values, each of which is searched by itself
MAX_TERMS = 2_000  # of sums and products, which are written out

Item = TypeVar("Item")
Place = tuple[int, int]  # of a curve: the number of its statement, and its position in the lists


@dataclass
class Member:
    """One curve: what it is read with, and what reading it has shown."""

    params: Mapping[Any, Any]  # each a number or a list of them
    place: Place = (0, 0)
    text: str = ""  # of its statement
    reading: Reading = Reading(ZERO, 2)
    length: int = 0  # of its lists
    values: dict[Any, float] = field(default_factory=dict)  # from the lists in `params`
    captions: dict[Hashable, str] = field(default_factory=dict)  # from the lists that are written
    built_in: set[Any] = field(default_factory=set)  # parameters that count, as a sum's bounds do
    terms: int = 0

    def item(self, items: Sequence[Item]) -> Item:
        """This curve's item of a list."""
        if not 0 < len(items) <= MAX_LIST:
            raise ValueError(f"a list must have from 1 to {MAX_LIST} values")
        if self.length not in (0, len(items)):
            cause = f"lists go in step, but one has {self.length} values and another {len(items)}"
            raise ValueError(f"{cause}; give them the same length")
        self.length = len(items)
        return items[min(self.place[1], len(items) - 1)]

    def use(self, name: Any) -> None:
        """Note that a name is used. If it is a parameter with a list, that gives it a value."""
        if isinstance(self.params.get(name), list):
            self.values[name] = self.item(self.params[name])

    def number(self, node: Scalar) -> float | None:
        """The real number that a node is, once its parameters are built in, if it is one."""
        if isinstance(node, Complex) or not (names := inputs_of(node)) <= self.params.keys():
            return None
        self.built_in |= names
        values = {variable(k): constant(float(self.values.get(k, self.params[k]))) for k in names}
        value = substitute([node], values)[0].value
        return None if value is None else float(value)

    def indices(self, first: Scalar, last: Scalar) -> range:
        """The values of a sum's index, which are counted before any is used."""
        low, high = self.number(first), self.number(last)
        if low is None or high is None:
            raise ValueError("the bounds of a sum or product must be numbers or parameters")
        if self.terms + max(high - low + 1, 1) > MAX_TERMS:
            cause = f"sums and products may have {MAX_TERMS:,} terms in all"
            raise ValueError(f"{cause}; take fewer, or pass a function")
        if not (low.is_integer() and high.is_integer()):
            raise ValueError("the bounds of a sum or product must be whole numbers")
        self.terms += max(int(high - low + 1), 1)
        return range(int(low), int(high) + 1)


class Family(NamedTuple):
    """All the curves of one f."""

    members: list[Member]
    definitions: Collection[str] = ()  # the names of the numbers that it defines

    @property
    def params(self) -> dict[str, Any]:
        """The parameters that it was read with, among which are numbers such as `a = 2`."""
        first, *others = self.members
        return {**first.params, **({} if others else first.values)}


def members_of(
    params: Mapping[str, Any], statement: int = 0, place: Place | None = None
) -> Iterator[Member]:
    """The curves of a statement, or the one at a `place`. Reading the first shows how many."""
    yield (first := Member(params, place or (statement, 0)))
    for position in range(1, 0 if place else first.length):
        yield Member(params, (statement, position))
