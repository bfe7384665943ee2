"""Read a Python callable: trace it if that gives its true values, else keep it as a black box."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, product
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._graph.complexes import Complex, Scalar, Unordered
from .._graph.functions import as_number
from .._graph.node import COORDINATES, ONE, TRUE, Node, Y, apply, in_order, variable
from .._graph.opaque import Opaque
from .._graph.operations import Operation
from .._program.program import program
from .._util.arrays import quietly
from .._util.lazy import is_tracer, jax_is_loaded
from .._util.types import AnyFunction, Array, Params, Points
from .black_box.calls import BlackBox, ResultError, at_point, complex_result, wrong_shape
from .black_box.store import BoxOutput, Store
from .jax.arguments import Arguments, holds_jax_arrays
from .jax.scope import user_scope
from .jax.trace import JaxTrace, trace_users
from .numpy.trace import trace_numpy
from .points import Packing
from .reading import Reading
from .signatures import Caller, accepted, caller
from .tensors import Tensor

# Of both signs and not round, so that a false trace is unlikely to agree at them by chance.
TRIAL_POINTS = np.array([[0.37, -1.3, 2.9], [0.71, 0.19, -1.7], [0.53, -0.41, 1.1]])

_LONG = 1000  # operations, from which one call of f takes long enough to matter


class UserFunction:
    """A callable with its parameters, and the nodes for what it returns."""

    def __init__(self, call: Caller, params: Params, is_path: bool = False) -> None:
        self.call, self.params, self.is_path, self.arity = call, params, is_path, call.arity
        self.store: Store | None = None
        self._store_for: Callable[[Params, BlackBox], Store] | None = None  # if it must be sampled
        self._traced: list[Scalar] | None = None
        self._open: tuple[str, ...] = ()  # the parameters that are inputs of those nodes
        self._jax: tuple[JaxTrace, Arguments] | None = None
        self._is_sure = False  # whether the trace needs no trying
        self._parts: dict[BoxOutput, Node] = {}

    def traced(self, has_window: bool = False) -> "UserFunction":
        """This function traced, or else as a black box, whose calls will raise any real bug.

        A long f takes long to call, so if it `has_window` it is left to be tried there.
        """
        is_false = False
        for results in self._traces():
            if is_false and self._jax:
                continue  # what misled NumPy's trace, such as a test of type, misleads JAX's unseen
            self._traced = results
            nodes = self._nodes
            # A compiled function is f itself, and a loop in it may not end outside f's window.
            self._is_sure = any(isinstance(op.numpy, Opaque) for op in _unbounded(nodes))
            self._is_sure |= any(map(is_tracer, self.params.values()))
            self._is_sure |= any(node.is_traced for node in nodes)
            is_long = program(*nodes).size >= _LONG
            if is_long and has_window and not (self._open or self._jax):
                return self
            self._is_sure |= bool(is_long and self._jax)  # which would take long to compile
            if self.agrees(TRIAL_POINTS[: self.arity, : 1 if is_long else 3]):
                self._is_sure |= bool(self._jax)  # a jaxpr is the same wherever it is run
                return self
            is_false = True
        return self.sampled()

    def sampled(
        self, store_for: Callable[[Params, BlackBox], Store] | None = None
    ) -> "UserFunction":
        """The same callable as a black box, whose values are kept where `store_for` says."""
        other = UserFunction(self.call, self.params, self.is_path)
        box, other._store_for = BlackBox(partial(self.call, self.params), self.is_path), store_for
        other.store = store_for(self.params, box) if store_for else Store(box)
        return other

    def with_params(self, params: Params) -> "UserFunction":
        """The same callable with other parameters. It is traced again only if it must be."""
        other = UserFunction(self.call, params, self.is_path)
        changed = [name for name, new in params.items() if new is not self.params.get(name)]
        if self._store_for:
            return other.sampled(self._store_for)
        if self._jax and (arguments := Arguments.of(params, self._jax[1].names)).suits(
            self._jax[1]
        ):
            if not any(map(is_tracer, arguments.arrays)) or not self._jax[0].doubles:
                other._jax, other._is_sure = (self._jax[0], arguments), True
                other._traced = other._results_by_jax()
                return other
        elif self._traced and all(
            name in self._open and is_scalar(params[name]) for name in changed
        ):
            other._traced, other._open = self._traced, self._open
            other._is_sure = any(map(is_tracer, params.values()))
            return other
        return other.traced()

    @property
    def results(self) -> list[Scalar]:
        """What f returns. A black box is taken to be real until it has shown otherwise."""
        if self.store is None:
            assert self._traced
            return self._traced
        if self.is_path:
            return [self._part(k, "value") for k in range(self.store.box.components or 2)]
        if self.store.box.is_complex:
            return [Complex(self._part(0, "real"), self._part(0, "imag"))]
        value = self._part(0, "value")
        return [apply("less_equal", 0.5, value) if self.store.box.gives_truth else value]

    @property
    def reading(self) -> Reading:
        results, dimensions = self.results, max(self.arity, 2)
        if self.is_path:
            path = tuple(as_number(_real(part, "a parametric curve")) for part in results)
            return Reading(TRUE, len(path), path=path)
        (value,), is_graph = results, self.arity == 1
        if isinstance(value, Complex):
            re, im = (Y - value.re, -value.im) if is_graph else (value.re, value.im)
            return Reading(re, dimensions, imaginary=im)
        if is_graph and not value.is_condition:
            return Reading(Y - value, 2, explicit=True)
        return Reading(value, dimensions)

    def agrees(self, points: Points) -> bool:
        """Whether the trace gives what f gives. f may branch on its input's type, for one."""
        nodes = self._nodes
        if self._is_sure or stores_of(*nodes):
            return True  # a black box inside f may be costly, or fail outside its window
        numbers = {name: np.float64(v) for name, v in self.params.items() if is_number(v)}
        inputs = dict([*numbers.items(), *enumerate(points)])
        values = program(*nodes).evaluate(inputs)
        ours = np.array([np.broadcast_to(value, points[0].shape) for value in values], float)
        with user_scope(), quietly():
            try:
                theirs = np.transpose([self._parts_of(x, len(nodes)) for x in self._own(points)])
            except Exception:
                return False
            gap = np.where(np.isfinite(theirs) | np.isfinite(ours), np.abs(ours - theirs), 0)
            size = np.abs(ours).max(axis=0, initial=0, where=np.isfinite(ours))
            differs = ~(gap <= 1e-6 * size)  # f may round to float32
            if not differs.any():
                return True
            # Where terms cancel, two right ways of computing differ by their rounding errors.
            bounds = program(*nodes).bound(inputs, rounded=True)
            slack = np.array([np.broadcast_to(b.hi - b.lo, points[0].shape) for b in bounds])
            return bool((gap <= 8 * np.nan_to_num(slack, posinf=0) + 1e-300)[differs].all())

    def has_changed(self) -> bool:
        """Whether f now traces to something else, as when an object that it reads is changed."""
        fresh = UserFunction(self.call, self.params, self.is_path)
        return all(results != self._traced for results in fresh._traces())

    @property
    def _nodes(self) -> list[Node]:
        """The results, with each complex one as its two parts."""
        parts = ((r.re, r.im) if isinstance(r, Complex) else (r,) for r in self.results)
        return list(chain.from_iterable(parts))

    def _own(self, points: Points) -> Array:
        """What f itself gives at each point."""
        if self._jax:
            return self._jax[0].values(self._jax[1].arrays, points)
        return [at_point(partial(self.call, self.params), point) for point in points.T]

    def _parts_of(self, value: Array, count: int) -> Array:
        value = np.squeeze(value)
        if self.is_path or count == 1:
            return np.broadcast_to(np.where(np.imag(value) == 0, np.real(value), np.nan), count)
        return np.array([np.real(value), np.imag(value)] if np.isfinite(value) else [np.nan] * 2)

    def _part(self, component: int, kind: str) -> Node:
        assert self.store is not None
        if (part := BoxOutput(self.store, component, kind)) not in self._parts:
            self._parts[part] = apply(part.operation(self.arity), *COORDINATES[: self.arity])
        return self._parts[part]

    def _traces(self) -> Iterator[list[Scalar]]:
        """The results by each way of tracing that works, with most parameters open first."""
        ways = [self._by_numpy, self._by_jax] if jax_is_loaded() else [self._by_numpy]
        if jax_is_loaded() and any(map(holds_jax_arrays, self.params.values())):
            ways.reverse()
        for names, way in product(_symbolic_choices(self.params), ways):
            try:
                yield way(names)
            except Unordered as error:
                raise TypeError(str(error)) from None
            except ResultError:
                raise
            except Exception:
                continue

    def _by_numpy(self, names: tuple[str, ...]) -> list[Scalar]:
        names = tuple(name for name in names if is_scalar(self.params[name]))

        def f(*args: Array) -> Array:
            open_params = dict(zip(names, args[self.arity :], strict=True))
            return self.call({**self.params, **open_params}, *args[: self.arity])

        result = trace_numpy(f, [*COORDINATES[: self.arity], *map(variable, names)])
        self._open, self._jax = names, None
        return self._checked(result)

    def _by_jax(self, names: tuple[str, ...]) -> list[Scalar]:
        arguments, call, arity = Arguments.of(self.params, names), self.call, self.arity

        def f(*args: Array) -> Array:
            return call(arguments.params(args[:-arity]), *args[-arity:])

        self._open, self._jax = (), (trace_users(f, arguments.arrays, arity), arguments)
        return self._results_by_jax()

    def _results_by_jax(self) -> list[Scalar]:
        assert self._jax
        trace, arguments = self._jax
        return self._checked(trace.results(arguments.arrays, COORDINATES[: self.arity]))

    def _checked(self, result: Tensor) -> list[Scalar]:
        if result.size not in ((2, 3) if self.is_path else (1,)):
            raise wrong_shape(result.shape, self.is_path)
        return list(result.flat)


def read_gradient(
    gradient: AnyFunction, reading: Reading, params: Params, packing: Packing | None
) -> list[Node]:
    """The partial derivatives that the user's own function gives. It takes what f takes."""
    params = accepted(gradient, params)
    count = 1 if reading.explicit else reading.dimensions
    try:
        names = [f"coordinate {k}" for k in range(1 if packing else count)]
        call = replace(caller(gradient, params, names), packing=packing)
    except TypeError:
        raise TypeError(f"gradient must take the same {count} coordinate(s) as f") from None

    def read(f: AnyFunction) -> Node:
        return _real(UserFunction(replace(call, f=f), params).traced().results[0], "gradient")

    def component(axis: int, *args: Array, **named: object) -> Array:
        parts = gradient(*args, **named)
        parts = parts.T if packing and packing.is_rows else parts
        found = len(parts) if isinstance(parts, list | tuple) or np.ndim(parts) else 1
        if found != count:
            raise ValueError(f"gradient must return {count} partial derivatives, not {found}")
        return parts[axis]

    if reading.explicit:
        return [-read(gradient), ONE]
    return [read(partial(component, axis)) for axis in range(count)]


def stores_of(*roots: Node) -> list[Store]:
    """The stores of the black boxes under some nodes."""
    forms = (operation.numpy for operation in _unbounded(roots))
    return list(dict.fromkeys(form.store for form in forms if isinstance(form, BoxOutput)))


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _unbounded(roots: Sequence[Node]) -> list[Operation]:
    """The operations under some nodes that have no interval form."""
    nodes = in_order(root for root in roots if not root.has_bounds)
    return [node.operation for node in nodes if node.operation and not node.operation.bounds]


def _real(value: Scalar, use: str) -> Node:
    if isinstance(value, Complex):
        raise complex_result(use)
    return value


def is_scalar(value: Any) -> bool:
    """Whether a parameter is one real number, or a JAX tracer of one."""
    return is_number(value) or is_tracer(value) and not value.ndim


def _symbolic_choices(params: Params) -> list[tuple[str, ...]]:
    """Which parameters to leave open, most first. One that counts a loop must be a plain number."""
    fractional = tuple(name for name, value in params.items() if not isinstance(value, Integral))
    numbers = tuple(name for name in fractional if is_scalar(params[name]))
    return list(dict.fromkeys([tuple(params), fractional, numbers, ()]))
