"""The table of operations. Each has a NumPy form, and may have a JAX and an interval form."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from .._util.arrays import length
from .._util.lazy import jnp
from .._util.types import Array
from .intervals import angles, arithmetic, logic, special
from .intervals.core import Form, GapRule, Rule
from .intervals.families import (
    decreasing,
    even,
    gently_curved,
    increasing,
    never_zero,
    on_domain,
    short_of,
)
from .intervals.special import from_scipy

Derivatives = Callable[..., tuple[Any, ...]]  # a node for each argument, from (result, *args)


@dataclass(frozen=True, eq=False)
class Operation:
    """One elementwise step of a formula. NaN stands for "undefined" in every form."""

    name: str
    arity: int
    numpy: Form
    jax: Form | None = None  # without one, compiled code calls back into NumPy
    bounds: Rule | None = None  # without one, the formula is sampled
    gap: GapRule | None = None
    derivatives: Derivatives | None = None  # without them, JAX finds its own
    cost: int = 1  # roughly how many additions it is worth
    order: float = 0  # which member of a family: a power's exponent, a Bessel function's order
    exact: bool = False  # never rounds
    total: bool = False  # defined and continuous for all real arguments
    logical: bool = False  # gives a condition
    selective: bool = False  # can be defined where an argument is not
    body: Any = None  # the program of a composite operation


def _from_jax(module: str, name: str) -> Form:
    return lambda *args: getattr(import_module(module), name)(*args)


def _standard(name: str, bounds: Rule, **traits: Any) -> Operation:
    """An operation that NumPy and jax.numpy know by the same name."""
    numpy = getattr(np, name)
    arity = traits.pop("arity", None) or numpy.nin
    return Operation(name, arity, numpy, _from_jax("jax.numpy", name), bounds, **traits)


def _special(name: str, bounds: Rule, **traits: Any) -> Operation:
    """An operation that scipy.special and jax.scipy.special know by the same name."""
    jax = _from_jax("jax.scipy.special", name)
    return Operation(name, 1, from_scipy(name), jax, bounds, **{"cost": 15, **traits})


def _step(name: str) -> Operation:
    bounds = arithmetic.steps(getattr(np, name))
    return _standard(name, bounds, gap=arithmetic.step_gap, exact=True)


def _condition(name: str, bounds: Rule, **traits: Any) -> Operation:
    return _standard(name, bounds, exact=True, logical=True, selective=True, **traits)


def _last(*args: Array) -> Array:
    return args[-1]


def _chain(slope: Array, change: Array) -> Array:
    product = slope * change
    return product if np.isfinite(slope).all() else np.where(change == 0, 0.0, product)


def _chain_in_jax(slope: Array, change: Array) -> Array:
    return jnp.where(change == 0, 0.0, slope * change)


def _sinc_slope(x: Array) -> Array:
    return -np.pi * from_scipy("spherical_jn", 1)(np.pi * np.abs(x)) * np.sign(x)


# In NumPy and in JAX, whose own hypot guards against overflow at several times the cost.
_HYPOTS = lambda a, b: length([a, b]), lambda a, b: jnp.sqrt(a * a + b * b)
_COSINES = lambda a, b: a / length([a, b]), lambda a, b: a / jnp.maximum(_HYPOTS[1](a, b), 1e-37)

_TABLE = [
    _standard("add", arithmetic.add, total=True),
    _standard("subtract", arithmetic.subtract, total=True),
    _standard("multiply", arithmetic.multiply, total=True),
    _standard("divide", arithmetic.divide, gap=arithmetic.divide_gap, cost=2),
    _standard("power", arithmetic.power, gap=arithmetic.power_gap, cost=20),
    _standard("remainder", arithmetic.remainder, gap=arithmetic.remainder_gap, cost=15),
    _standard("negative", arithmetic.negative, exact=True, total=True),
    _standard("absolute", arithmetic.absolute, exact=True, total=True),
    _standard("minimum", arithmetic.minimum, exact=True, total=True),
    _standard("maximum", arithmetic.maximum, exact=True, total=True),
    Operation("hypot", 2, *_HYPOTS, arithmetic.hypot, cost=4, total=True),
    Operation("direction_cosine", 2, *_COSINES, arithmetic.direction_cosine),
    _standard("sqrt", on_domain(increasing(np.sqrt), 0), cost=2),
    _standard("cbrt", increasing(np.cbrt), total=True),
    _standard("exp", never_zero(increasing(np.exp)), total=True, cost=2),
    _standard("expm1", short_of(increasing(np.expm1), -1, np.inf), total=True),
    _standard("log", on_domain(increasing(np.log), 0, closed=False), cost=2),
    _standard("log1p", on_domain(increasing(np.log1p), -1, closed=False)),
    _standard("sin", angles.wave(np.sin, 0.25), total=True, cost=12),
    _standard("cos", angles.wave(np.cos, 0), total=True, cost=12),
    _standard("tan", angles.tan, gap=angles.tan_gap, cost=4),
    _standard("arcsin", on_domain(increasing(np.arcsin), -1, 1)),
    _standard("arccos", on_domain(decreasing(np.arccos), -1, 1)),
    _standard("arctan", short_of(increasing(np.arctan), -np.pi / 2, np.pi / 2), total=True),
    _standard("arctan2", angles.arctan2, gap=angles.arctan2_gap, cost=8),
    _standard("sinh", increasing(np.sinh), total=True),
    _standard("cosh", even(np.cosh), total=True),
    _standard("tanh", short_of(increasing(np.tanh), -1, 1), total=True),
    _standard("arcsinh", increasing(np.arcsinh), total=True),
    _standard("arccosh", on_domain(increasing(np.arccosh), 1)),
    _standard("arctanh", on_domain(increasing(np.arctanh), -1, 1, closed=False)),
    _standard("sinc", gently_curved(np.sinc, np.pi**2 / 3, -0.22, 1), arity=1, total=True),
    Operation("sinc_slope", 1, _sinc_slope, None, gently_curved(_sinc_slope, 7.8, -1.4, 1.4)),
    *map(_step, ("floor", "ceil", "rint", "trunc", "sign")),
    _special("erf", short_of(increasing(from_scipy("erf")), -1, 1), total=True),
    _special("erfc", short_of(decreasing(from_scipy("erfc")), 0, 2), total=True),
    _special("erfinv", on_domain(increasing(from_scipy("erfinv")), -1, 1, closed=False)),
    _special("expit", short_of(increasing(from_scipy("expit")), 0, 1), total=True),
    _special("gamma", special.gamma, gap=special.gamma_gap, cost=40),
    _special("gammaln", special.gammaln, cost=40),
    _special("digamma", special.digamma, cost=40),
    _condition("less", logic.less, gap=arithmetic.step_gap),
    _condition("less_equal", logic.less_equal, gap=arithmetic.step_gap),
    _condition("equal", logic.equal, gap=arithmetic.step_gap),
    _condition("isnan", logic.isnan),
    _condition("isinf", logic.isinf),
    _condition("logical_and", logic.both),
    _condition("logical_or", logic.either),
    _condition("logical_not", logic.negation),
    _standard("where", logic.where, arity=3, exact=True, selective=True),
    Operation("signed", 3, _last, _last, logic.signed, exact=True, total=True, selective=True),
    Operation("chain", 2, _chain, _chain_in_jax, arithmetic.chain, selective=True),
]

OPERATIONS = {operation.name: operation for operation in _TABLE}


@lru_cache(maxsize=1024)
def whole_power(n: int) -> Operation:
    """x**n for n >= 2. Its bounds know that the n factors are the same number."""
    numpy, bounds = partial(arithmetic.raised, n=n), arithmetic.whole_power(n)
    return Operation("whole_power", 1, numpy, lambda x: x**n, bounds, order=n, total=True)


@lru_cache(maxsize=1024)
def bessel(name: str, order: float) -> Operation:
    """The Bessel function that SciPy calls `name` (jv, yv, iv or kv), of a fixed order."""
    has_own_routine = order in (0, 1)
    numpy = from_scipy(f"{name[0]}{int(order)}") if has_own_routine else from_scipy(name, order)
    bounds = special.bessel(name, order, numpy)
    return Operation(name, 1, numpy, None, bounds, cost=30 if has_own_routine else 700, order=order)


@lru_cache(maxsize=256)
def foreign_ufunc(ufunc: np.ufunc) -> Operation:
    """An operation, with no bounds, for a ufunc that the table lacks."""
    return Operation(f"ufunc {ufunc.__name__}", ufunc.nin, ufunc, cost=100)
