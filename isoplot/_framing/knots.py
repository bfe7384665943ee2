"""The interpolators that an f calls. The extent of their knots is f's default window."""

from contextlib import suppress
from functools import lru_cache, partial
from operator import attrgetter
from traceback import walk_tb
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

import numpy as np

from .._field.formula import Formula
from .._graph.node import COORDINATES, Node, in_order
from .._program.program import program
from .._read.bindings import Binding
from .._read.black_box.store import Store
from .._read.callables import UserFunction
from .._read.numpy.symbol import is_symbolic, symbol_of
from .._read.numpy.trace import trace_numpy
from .._util.arguments import Limits
from .._util.arrays import quietly
from .._util.types import AnyFunction, Array, Floats, Points
from .features import ladder

_LIBRARIES = ("numpy.polynomial", "scipy.integrate", "scipy.interpolate", "scipy.stats._kde")
# Where interpolators keep their knots: in an array for each axis, or in rows of points. For an
# operation of isoplot's own, give its NumPy form an `extent`, a (low, high) for each argument.
_PLACES: tuple[AnyFunction, ...] = (
    *map(attrgetter, ("extent", "grid", "points", "xi", "ts", "x", "t", "y", "dataset")),
    lambda spline: spline.get_knots(),
    lambda call: call.tck[0],
    lambda call: call.keywords["xp"],
    lambda series: series.domain[series.domain != series.window],
)


class InterpolatorCall(NamedTuple):
    """One call of an interpolator."""

    interpolator: Any
    extent: Floats  # of its knots, shaped (arguments, 2)
    arguments: list[Node]


@quietly()
def knots_of(formula: Formula) -> list[Limits | None]:
    """For each of f's coordinates, the range that takes what f calls over its knots."""
    nodes = in_order([formula.root, *formula.path])
    forms = (
        (n.operation.numpy, list(n.args)) for n in nodes if n.operation and not n.operation.jax
    )
    calls = [call for form, arguments in forms for call in _call_of(form, arguments)]
    ends, x = [set[float]() for _ in range(formula.dimensions)], ladder(30)
    calls += _calls_in(formula.reader) if isinstance(formula.reader, UserFunction) else []
    for call in calls:
        for limits, node in zip(call.extent, call.arguments, strict=True):
            values = program(node).at(x, x, x)[0]
            order = np.flatnonzero(np.isfinite(values) & (len(node.axes) == 1))
            for way in (order, order[::-1]):
                if len(way) and (np.diff(values[way]) >= 0).all():
                    places = np.interp(limits, values[way], x[way], np.nan, np.nan)
                    ends[node.axes[0]].update(places[~np.isnan(places)].tolist())
    return [(min(each), max(each)) if len(each) > 1 else None for each in ends]


def within_knots(formula: Formula) -> Formula:
    """f, undefined wherever it would make an interpolator refuse a point beyond its knots."""
    if isinstance(reader := formula.reader, UserFunction) and type(reader.store) is Store:
        for call in _calls_in(reader):
            if getattr(call.interpolator, "bounds_error", False):
                formula = formula.but(reader=reader.sampled(lambda _, box: _WithinKnots(box)))
                formula.stores[0].call = call  # type: ignore[attr-defined]
    return formula


class _WithinKnots(Store):
    call: InterpolatorCall

    def values(self, points: Points, keep: bool) -> Array:
        at, (low, high) = program(*self.call.arguments).at(*points).T, self.call.extent.T
        return super().values(np.where(((at < low) | (at > high)).any(1), np.nan, points), keep)


@lru_cache(maxsize=8)
def _calls_in(reader: UserFunction) -> list[InterpolatorCall]:
    """The interpolator in which a trace of a callable stops; or else those that it is, or names."""
    inputs, binding = list(COORDINATES[: reader.arity]), cast(Binding, reader.call.f)
    try:
        if reader.store is not None and not reader.store.always_keeps:
            trace_numpy(partial(reader.call, reader.params), inputs)
    except Exception as error:
        for frame, _ in walk_tb(error.__traceback__):
            if frame.f_globals.get("__name__", "").startswith(_LIBRARIES):
                names = dict(frame.f_locals)
                symbols = map(symbol_of, filter(is_symbolic, names.values()))
                arguments = [node for symbol in symbols for node in symbol.tensor.flat]
                if calls := _call_of(names.get("self", SimpleNamespace(**names)), arguments):
                    return calls
    named = [getattr(f := binding.f, "__self__", f), *(value for _, value in binding._bound)]
    named += getattr(f, "__defaults__", None) or ()
    named = [each for each in named if type(each).__module__.startswith(_LIBRARIES)]
    return [c for each in named if _is_on(each, inputs, reader) for c in _call_of(each, inputs)]


def _is_on(interpolator: Any, inputs: list[Node], reader: UserFunction) -> bool:
    """Whether f hands an interpolator its own coordinates, as far as a trace can tell."""
    with suppress(Exception):
        return trace_numpy(interpolator, inputs).item() in in_order([reader.reading.root])
    return callable(interpolator)


def _call_of(thing: Any, arguments: list[Node]) -> list[InterpolatorCall]:
    """The call of a thing with the first of some arguments, if it has knots."""
    for place in _PLACES:
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            if not isinstance(rows := place(thing), tuple | list):
                rows = min(np.atleast_2d(rows), np.atleast_2d(rows).T, key=len)
            extent = np.array([(np.min(row), np.max(row)) for row in rows], float)
            if len(extent) <= len(arguments) and np.isfinite(extent).all():
                return [InterpolatorCall(thing, extent, arguments[: len(extent)])]
    return []
