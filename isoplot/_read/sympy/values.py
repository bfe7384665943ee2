"""Values for a SymPy function that has no rule: by SciPy, else by mpmath, else by SymPy itself.

lambdify matches functions by name, and the libraries' conventions differ. So a translation is
used only if it gives SymPy's own values at some trial points.
"""

import cmath
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import sympy

from ..._graph.operations import Operation
from ..._util.arrays import quietly
from ..._util.types import Array

Form = Callable[..., Array]
Symbols = tuple[sympy.Symbol, ...]

_NAN = complex(np.nan, np.nan)
_TRIALS = np.array([0.3, 1.7, -0.6, 3.0, -2.4, 0.8, 2.0])  # of both signs, and some whole
_FAST, _SLOW = 200, 100_000  # the cost of a value, in additions


class NumericForm(NamedTuple):
    values: Form  # complex
    arity: int
    cost: int


@lru_cache(maxsize=256)
def numeric_form(expr: sympy.Basic, is_complex: tuple[bool, ...]) -> NumericForm | None:
    """A way to evaluate an expression in a0, a1, ..., some of which stand for complex numbers."""
    symbols = sympy.symbols(f"a:{len(is_complex)}")
    trials = [
        np.roll(_TRIALS, k) + (1j * np.roll(_TRIALS, k + 2) if c else 0)
        for k, c in enumerate(is_complex)
    ]
    exact = _pointwise(partial(_substituted, expr, symbols), len(symbols))
    truth = exact(*trials)
    known = np.isfinite(truth)
    if not known.any():
        return None

    def translated(library: str, gaps_allowed: bool) -> Form | None:
        try:
            f = sympy.lambdify(symbols, expr, library)
            form = partial(_on_arrays, f) if library == "scipy" else _pointwise(f, len(symbols))
            values = form(*trials)
        except Exception:  # a name that the library lacks, or an argument that it won't take
            return None
        judged = known & ~np.isnan(values) if gaps_allowed else known
        # A library of another convention is wrong by far more than this.
        is_right = judged.any() and np.allclose(values[judged], truth[judged], 1e-8, 1e-12)
        return form if is_right else None

    fast, slow = translated("scipy", True), translated("mpmath", False) or exact
    values = partial(_filled, fast, slow) if fast else slow
    return NumericForm(values, len(symbols), _FAST if fast else _SLOW)


@lru_cache(maxsize=256)
def real_operation(form: NumericForm) -> Operation:
    def real_values(*args: Array) -> Array:
        values = form.values(*args)
        is_real = abs(values.imag) <= 1e-14 * abs(values.real)  # but for rounding
        return np.where(is_real, values.real, np.nan)

    return Operation("sympy function", form.arity, real_values, cost=form.cost)


def _substituted(expr: sympy.Basic, symbols: Symbols, *point: complex) -> sympy.Basic:
    numbers = (int(x.real) if x == int(x.real) else x for x in point)
    return expr.xreplace(dict(zip(symbols, map(sympy.sympify, numbers), strict=True)))


def _pointwise(f: Form, arity: int) -> Form:
    def at(*point: complex) -> complex:
        try:
            return complex(f(*point)) if all(map(cmath.isfinite, point)) else _NAN
        except Exception:  # poles, series that diverge and refused arguments have no common kind
            return _NAN

    return partial(_on_arrays, np.frompyfunc(at, arity, 1))


def _on_arrays(f: Form, *args: Array) -> Array:
    args = tuple(np.broadcast_arrays(*args))
    with quietly():
        values = np.asarray(f(*args), dtype=complex)
    return np.where(np.isnan(values), _NAN, np.broadcast_to(values, args[0].shape))


def _filled(fast: Form, slow: Form, *args: Array) -> Array:
    values = fast(*args)
    if (missing := np.isnan(values)).any():
        values[missing] = slow(*(arg[missing] for arg in np.broadcast_arrays(*args)))
    return values
