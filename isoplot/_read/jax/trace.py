"""Trace jax.numpy code, by reading its jaxpr.

A formula is unrolled into scalars, which gives it bounds. A network keeps its matrix products, and
becomes one compiled operation, as does any function with a step that can't be read.
"""

import math
from collections.abc import Container, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._graph.complexes import Complex, Scalar
from ..._graph.functions import Untraceable
from ..._graph.node import ONE, ZERO, Node, apply, constant, in_order
from ..._graph.opaque import COMPILED
from ..._graph.operations import Operation
from ..._util.arrays import quietly, spread
from ..._util.lazy import is_tracer, jax, jnp
from ..._util.types import AnyFunction, Array
from ..tensors import Tensor, limited_trace
from .compiled import Compiled
from .jaxprs import as_tensor, read_jaxpr
from .primitives import by_rule
from .scope import jax_scope, running

if TYPE_CHECKING:
    from jax.extend.core import ClosedJaxpr, JaxprEqn

_LAYER = 8  # inputs and outputs, from which a matrix product is a network's hidden layer
_LONG = 500  # nodes, from which a formula runs far faster compiled
_ROUNDS = 30  # taken for a loop of unknown length
_MOST_COST = 400  # steps, at which the budget covers a picture or a mesh of any usual surface
_AGREEMENT = 1e-4  # of f's size; single precision errs less, unless a step magnifies its error
_TRIALS = 6 * spread(16, 3) - 3
_MAGNIFIERS = {"floor", "ceil", "round", "rem"}
_TOTAL = """
    add add_any sub mul neg max min abs square exp expm1 sin cos tanh logistic erf erfc atan
    dot_general reduce_sum reduce_max reduce_min broadcast_in_dim reshape squeeze transpose slice
    concatenate stack unstack split copy iota jit custom_jvp_call remat2 scan stop_gradient
"""
# These hold choices and quotients, between which they are continuous.
_ACTIVATIONS = "elu celu selu leaky_relu hard_tanh softplus logaddexp soft_sign norm"
_RANDOM = {"random_bits", "threefry2x32"}
_LOGIC = {
    "lt",
    "le",
    "gt",
    "ge",
    "eq",
    "and",
    "or",
    "not",
    "reshape",
    "squeeze",
    "broadcast_in_dim",
}
# Its second argument. The first is a tracer, which marks the formula as one that only JAX can run.
_AFTER = Operation("after", 2, lambda _, a: a, lambda _, a: a, derivatives=lambda *_: (ZERO, ONE))


def trace_jax(f: AnyFunction, inputs: Sequence[Node]) -> Tensor:
    """What a function of the library's own returns for one point, in double precision."""
    return _traced(f, [], len(inputs), True).results([], inputs)


def trace_users(f: AnyFunction, arrays: Sequence[Array], arity: int) -> "JaxTrace":
    """The trace of a user's function of some arrays, and then of its coordinates.

    It is in double precision, unless that would make it another function: random draws and hashes
    depend on the precision, and a network is known only to that of its weights.
    """
    trace, expected = partial(_traced, f, arrays, arity), None
    with suppress(OverflowError):  # a constant needs 64 bits
        own = trace(None)
        if own.doubles or own.is_network or own.names & _RANDOM or own.tracers(arrays):
            return own
        expected = own.values(arrays, _TRIALS[:arity]) if own.magnifies else None
        del own  # while it lives, JAX goes on rounding f's NumPy arrays to single precision
    with suppress(Exception):  # code that the user has compiled may not take doubles
        wide = trace(True)
        if expected is None or _agree(expected, wide.values(arrays, _TRIALS[:arity])):
            return wide
    return trace(None)


def _traced(
    f: AnyFunction, arrays: Sequence[Array], arity: int, doubles: bool | None
) -> "JaxTrace":
    def stacked(*args: Array) -> Array:  # a new function each time, since JAX caches by identity
        return jnp.asarray(f(*args))

    with jax_scope(doubles), quietly():
        scalar = jax.ShapeDtypeStruct((), jnp.result_type(float))
        return JaxTrace(jax.make_jaxpr(stacked)(*arrays, *[scalar] * arity), arity)


def _agree(a: Array, b: Array) -> bool:
    size = np.abs(b).max(initial=0, where=np.isfinite(b))
    return np.allclose(a, b, 0, _AGREEMENT * size, equal_nan=True)


class JaxTrace:
    """A jaxpr of some arrays and then of `arity` coordinates, which gives nodes for any arrays."""

    def __init__(self, closed: "ClosedJaxpr", arity: int) -> None:
        self._closed, self.arity = closed, arity
        self.doubles = closed.in_avals[-1].dtype == np.float64
        self._equations = list(_all_equations(closed.jaxpr))
        self.names = {equation.primitive.name for equation, _ in self._equations}
        self._compiled: dict[Hashable, Compiled] = {}

    @cached_property
    def is_network(self) -> bool:
        sizes = (_product_sizes(equation) for equation, _ in self._equations)
        return any(min(size) >= _LAYER for size in sizes)

    @cached_property
    def is_total(self) -> bool:
        """Whether it is made only of steps that are defined and continuous everywhere."""
        return all(map(_is_total, _all_equations(self._closed.jaxpr, skipped=_ACTIVATIONS.split())))

    @property
    def magnifies(self) -> bool:
        """Whether it has a step that can make a rounding error large, as in a shader's hash."""
        casts = (each.params.get("new_dtype", np.dtype(float)) for each, _ in self._equations)
        return bool(self.names & _MAGNIFIERS) or any(dtype.kind in "iu" for dtype in casts)

    def tracers(self, arrays: Sequence[Array]) -> list[Array]:
        return [x for x in (*arrays, *self._closed.consts) if is_tracer(x)]

    def values(self, arrays: Sequence[Array], points: Array) -> Array:
        """What JAX itself gives at a few points."""

        def at(*point: Array) -> Array:
            return self._evaluate(self._closed.jaxpr.outvars[0], *arrays, *point)

        with running(self.doubles):
            return np.asarray(jax.jit(jax.vmap(at))(*points)) * 1.0

    def results(self, arrays: Sequence[Array], inputs: Sequence[Node]) -> Tensor:
        """What the function returns for one point, as a tensor of scalars."""
        (output,) = self._closed.jaxpr.outvars
        if self.doubles and not self.is_network and not self.tracers(arrays):
            with suppress(Untraceable):
                return self._unrolled(arrays, inputs)
        return self._joined(output, partial(self._operations, arrays, inputs))

    def _unrolled(self, arrays: Sequence[Array], inputs: Sequence[Node]) -> Tensor:
        """The results, scalar by scalar. Long ones are noted with their compiled forms."""
        jaxpr = self._closed.jaxpr
        compared = self._compared(jaxpr.outvars[0])
        kinds = zip(arrays, self._closed.in_avals, strict=False)
        args = [np.asarray(x, aval.dtype) for x, aval in kinds]
        args += [np.asarray(node, dtype=object) for node in inputs]
        with jax_scope(), quietly(), limited_trace():
            found = read_jaxpr(self._closed, args, [*jaxpr.outvars, *compared])
            result, *parts = map(as_tensor, found)
        for var, part in zip(compared, parts, strict=True):
            node = part.flat[0] if part.size == 1 else None
            if isinstance(node, Node) and len(in_order([node])) >= _LONG:
                COMPILED[node] = self._operations(arrays, inputs, var).flat[0]
        return result

    def _comparison(self, var: Any) -> "JaxprEqn | None":
        """The comparison or connective that gives a variable, if one does."""
        if var.aval.dtype != bool or var.aval.size != 1:
            return None
        makers = (each for each in self._closed.jaxpr.eqns if var in each.outvars)
        return next((each for each in makers if each.primitive.name in _LOGIC), None)

    def _compared(self, var: Any) -> list[Any]:
        """The variables that the final comparisons take, or else the variable itself."""
        if (maker := self._comparison(var)) is None:
            return [var]
        return [each for arg in maker.invars for each in self._compared(arg)]

    def _joined(self, var: Any, value_of: AnyFunction) -> Tensor:
        """A variable's tensor. Final comparisons stay in the graph, which sees their sides."""
        if hasattr(var, "val"):
            return as_tensor(np.asarray(var.val))
        if (maker := self._comparison(var)) is None:
            return value_of(var)
        return by_rule(maker, [self._joined(arg, value_of) for arg in maker.invars])[0]

    def _operations(self, arrays: Sequence[Array], inputs: Sequence[Node], var: Any) -> Tensor:
        """A variable's items, each as one operation."""
        kind, tracers = var.aval.dtype.kind, self.tracers(arrays)

        def node(index: tuple[int, ...], part: AnyFunction) -> Node:
            compiled = self._compiled.setdefault(
                (var, index, part), self._compile(var, index, part)
            )
            found = apply(
                compiled.operation(arrays, self._cost, kind in "biu", self.is_total), *inputs
            )
            return apply(_AFTER, constant(tracers[0]), found) if tracers else found

        def item(index: tuple[int, ...]) -> Scalar:
            real = node(index, jnp.real)
            if kind == "c":
                return Complex(real, node(index, jnp.imag))
            return apply("less_equal", 0.5, real) if kind == "b" else real

        items = list(map(item, np.ndindex(var.aval.shape)))
        return np.array(items, dtype=object).reshape(var.aval.shape)

    def _compile(self, var: Any, index: tuple[int, ...], part: AnyFunction) -> Compiled:
        def f(*args: Array) -> Array:
            return part(self._evaluate(var, *args)[index]).astype(args[-1].dtype)

        return Compiled(f, self._closed.in_avals, self.arity, self.names)

    def _evaluate(self, var: Any, *args: Array) -> Array:
        jaxpr = self._closed.jaxpr.replace(outvars=[var])
        # JAX may have kept a NumPy array in the precision in which it first met it.
        pairs = zip(self._closed.consts, jaxpr.constvars, strict=True)
        consts = [np.array(x, v.aval.dtype) if isinstance(x, np.ndarray) else x for x, v in pairs]
        return jnp.asarray(jax.core.eval_jaxpr(jaxpr, consts, *args)[0])

    @cached_property
    def _cost(self) -> int:
        """What the work budget is charged for one value: about the nanoseconds that it takes.

        That is capped, since no interpolant can stand in for a large network. It is worth the wait.
        """
        items = sum(n * each.outvars[0].aval.size for each, n in self._equations if each.outvars)
        products = sum(n * math.prod(_product_sizes(each)) for each, n in self._equations)
        return min(30 + int(items / 4 + products / 50), _MOST_COST)


def _all_equations(
    jaxpr: Any, rounds: int = 1, skipped: Container[str] = ()
) -> Iterator[tuple[Any, int]]:
    """The equations at every depth, each with about how often it runs; less `skipped` calls."""
    for equation in jaxpr.eqns:
        if equation.params.get("name") in skipped:
            continue
        yield equation, rounds
        is_loop = equation.primitive.name == "while"
        inner = rounds * (_ROUNDS if is_loop else equation.params.get("length", 1))
        for value in equation.params.values():
            for part in value if isinstance(value, tuple) else [value]:
                if hasattr(part, "eqns"):
                    yield from _all_equations(part, inner, skipped)


def _is_total(item: tuple[Any, int]) -> bool:
    name, params, args = item[0].primitive.name, item[0].params, item[0].invars
    if name == "convert_element_type":
        return args[0].aval.dtype.kind == params["new_dtype"].kind or hasattr(args[0], "val")
    is_by_a_number = name == "div" and hasattr(args[1], "val")
    return name in _TOTAL.split() or is_by_a_number or name == "integer_pow" and params["y"] > 0


def _product_sizes(equation: Any) -> tuple[int, int]:
    """The terms in each result of a matrix product, and the number of results; or else zeros."""
    if equation.primitive.name != "dot_general":
        return 0, 0
    (summed, _), _ = equation.params["dimension_numbers"]
    left, result = (var.aval.shape for var in (equation.invars[0], equation.outvars[0]))
    return math.prod(left[axis] for axis in summed), math.prod(result)
