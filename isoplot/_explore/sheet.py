"""What is being explored: the functions, the typed statements, and the numbers that may vary."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .._api.plots.request import family_of
from .._field.formula import Formula, Texts, checked_params, params_for, read, require_taken
from .._field.grid import as_function
from .._read.callables import UserFunction, is_number
from .._read.text.equation import number_defined, read_number, statements_in, unknown_letters
from .._util.arguments import describe, limits, positive
from .._util.types import Params, Plottable


class Range(NamedTuple):
    low: float
    high: float
    step: float | None = None


class Sheet:
    """Reads `fs`, with the text among them as it has been edited.

    `choices` are parameters with several values, and a curve for each combination of them.
    """

    def __init__(
        self, fs: Sequence[Plottable], params: Any, choices: Params, ranges: Any = None
    ) -> None:
        if not isinstance(ranges, Mapping | None):
            raise TypeError(
                f"ranges must be a dict such as {{'a': (0, 1)}}, not {describe(ranges)}"
            )
        self._ranges = {str(name): _range(name, given) for name, given in (ranges or {}).items()}
        self._others = [as_function(f) for f in fs if not isinstance(f, str)]
        self._params, self._choices = checked_params(params), choices
        texts = [f for f in fs if isinstance(f, str)]
        known = self._for_texts(texts, self._start(self._ranges) | self._params)
        rows = [row for text in texts for row in statements_in(text, known)]
        self.statements = [with_values(row, self._params) for row in rows]
        formulas = self.read(self.statements, {})
        require_taken(self._params if self._others and not rows else {}, formulas)
        if idle := self._ranges.keys() - self.numbers(formulas).keys():
            raise ValueError(f"ranges names {min(idle)!r}, but no f has a number of that name")

    def read(self, statements: Sequence[str], values: Params) -> list[Formula]:
        """A formula for each curve. A number that no statement defines has any of `values`."""
        texts = [text for text in statements if text.strip()]
        symbols = {str(s) for f in self._others for s in getattr(f, "free_symbols", ())} - {*"xyz"}
        given = self._start([*self._ranges, *sorted(symbols)]) | self._params
        given |= {name: values[name] for name in given if name in values}
        written = self._for_texts([], given)
        formulas = [read(f, params_for(f, given if callable(f) else written)) for f in self._others]
        if texts:
            defined = set(map(number_defined, texts))
            own = self._for_texts(texts, {k: v for k, v in given.items() if k not in defined})
            own |= {name: values[name] for name in own if name in values}
            # Once r is defined, and not merely given, it keeps its meaning in a polar equation.
            needs_r = "r" in unknown_letters(texts, {k: v for k, v in own.items() if k != "r"})
            formulas.append(read(Texts(texts + ["r = 1"] * needs_r), own))
        return [x for f in formulas for each in f.members for x in family_of(each, self._choices)]

    def numbers(self, formulas: Sequence[Formula]) -> dict[str, tuple[float, Range]]:
        """The value and the range of each parameter that is to have a slider."""
        found, counts = {}, set().union(*(formula.counts for formula in formulas))
        for name, value in (pair for formula in formulas for pair in numbers_of(formula).items()):
            size = abs(value) if math.isfinite(value) else 0
            reach = 10.0 ** math.floor(math.log10(size) + 1) if size > 10 or 0 < size < 0.1 else 10
            low, high, step = self._ranges.get(name, (-reach, reach, None))
            if name in counts:
                low, step = math.ceil(low), math.ceil(step or 1)
            found[name] = value, Range(min(low, value), max(high, value), step)
        return found

    def _for_texts(self, texts: Sequence[str], params: Params) -> dict[str, Any]:
        """The parameters, less the arrays that callables take, and with the unknown letters."""
        taken = {
            name for f in filter(callable, self._others) for name in params_for(f, params) or ()
        }
        own = {
            name: value for name, value in params.items() if is_number(value) or name not in taken
        }
        return own | self._start(unknown_letters(texts, own))

    def _start(self, names: Iterable[str]) -> dict[str, Any]:
        """The value of each name that was given none: 1, or the nearer end of its range."""
        starts = {name: sorted([1, *self._ranges.get(name, (1, 1))[:2]])[1] for name in names}
        return {name: start if start % 1 else int(start) for name, start in starts.items()}


def numbers_of(formula: Formula) -> dict[str, float]:
    """The parameters of a formula that a slider can change."""
    names = formula.params if isinstance(formula.reader, UserFunction) else formula.used_names
    own = {k: v for k, v in formula.params.items() if k in names and k not in formula.varied}
    return {name: value for name, value in own.items() if is_number(value)}


def with_values(statement: str, values: Mapping[Any, Any]) -> str:
    """A statement such as `a = 2` with the number from `values`; any other stays as it is."""
    value, (name, _, number) = values.get(number_defined(statement)), statement.partition("=")
    is_new = is_number(value) and value != read_number(number)
    return f"{name.strip()} = {value:.15g}" if is_new else statement


def _range(name: str, given: Any) -> Range:
    has_step = isinstance(given, tuple | list) and len(given) == 3
    low, high = sorted(limits(f"ranges[{name!r}]", given[:2] if has_step else given))
    return Range(low, high, positive(f"the step of {name}", given[2]) if has_step else None)
