"""Read a Python callable: trace it if that gives its true values, else keep it as a black box."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from numbers import Integral, Real

import numpy as np

from .._graph.complexes import Complex, Scalar, Unordered
from .._graph.functions import as_number
from .._graph.node import COORDINATES, ONE, TRUE, Node, Y, apply, in_order, variable
from .._graph.operations import Operation
from .._program.program import program
from .._util.arrays import quietly
from .._util.types import AnyFunction, Array, Params, Points
from .black_box.calls import BlackBox, at_point, complex_result, wrong_shape
from .black_box.store import BoxOutput, Store
from .jax.scope import jax_is_loaded, user_scope
from .jax.trace import trace_jax
from .numpy.trace import trace_numpy
from .reading import Reading
from .signatures import Caller, accepted, caller
from .tensors import Tensor

# Of both signs and not round, so that a false trace is unlikely to agree at them by chance.
TRIAL_POINTS = np.array([[0.37, -1.3, 2.9], [0.71, 0.19, -1.7], [0.53, -0.41, 1.1]])

_LONG = 1000  # operations, from which one call of f takes long enough to matter


class UserFunction:
    """A callable with its parameters, and the nodes for what it returns."""

    def __init__(self, call: Caller, params: Params, is_path: bool = False) -> None:
        self.call, self.params, self.is_path = call, params, is_path
        self.arity = len(call.coordinates)
        self.store: Store | None = None
        self._traced: list[Scalar] | None = None
        self._parts: dict[BoxOutput, Node] = {}

    def traced(self, has_window: bool = False) -> "UserFunction":
        """This function traced, or else as a black box, whose calls will raise any real bug.

        A long f takes long to call, so if it `has_window` it is left to be tried there.
        """
        for names in _symbolic_choices(self.params):
            self._traced = self._trace(names)
            if not self._traced:
                continue
            if any(operation.jax for operation in _unbounded(self._nodes)):
                return self  # a JAX `while_loop` may not end outside f's own window
            is_long = program(*self._nodes).size >= _LONG
            if is_long and has_window and not names:
                return self
            if self.agrees(TRIAL_POINTS[: self.arity, : 1 if is_long else 3]):
                return self
        return self.sampled()

    def sampled(self, store_for: Callable[[BlackBox], Store] = Store) -> "UserFunction":
        """The same callable as a black box."""
        other = UserFunction(self.call, self.params, self.is_path)
        other.store = store_for(BlackBox(partial(self.call, self.params), self.is_path))
        return other

    def with_params(self, params: Params) -> "UserFunction":
        """The same trace with other parameters. All that change must have been left open."""
        other = UserFunction(self.call, params, self.is_path)
        other._traced = self._traced
        return other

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
        if stores_of(*nodes):
            return True  # a black box inside f may be costly, or fail outside its window
        numbers = {name: np.float64(v) for name, v in self.params.items() if is_number(v)}
        inputs = dict([*numbers.items(), *enumerate(points)])
        values = program(*nodes).evaluate(inputs)
        ours = np.array([np.broadcast_to(value, points[0].shape) for value in values], float)
        with user_scope(), quietly():
            try:
                theirs = np.transpose([self._at(point, len(nodes)) for point in points.T])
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
        """Whether f now traces to something else, as when a variable that it reads is reset."""
        return all(self._trace(names) != self._traced for names in _symbolic_choices(self.params))

    @property
    def _nodes(self) -> list[Node]:
        """The results, with each complex one as its two parts."""
        parts = ((r.re, r.im) if isinstance(r, Complex) else (r,) for r in self.results)
        return list(chain.from_iterable(parts))

    def _at(self, point: Array, count: int) -> Array:
        value = at_point(partial(self.call, self.params), point)
        if self.is_path or count == 1:
            return np.broadcast_to(np.where(np.imag(value) == 0, np.real(value), np.nan), count)
        return np.array([np.real(value), np.imag(value)] if np.isfinite(value) else [np.nan] * 2)

    def _part(self, component: int, kind: str) -> Node:
        assert self.store is not None
        if (part := BoxOutput(self.store, component, kind)) not in self._parts:
            self._parts[part] = apply(part.operation(self.arity), *COORDINATES[: self.arity])
        return self._parts[part]

    def _trace(self, names: tuple[str, ...]) -> list[Scalar] | None:
        """The results with the parameters `names` left open, or None if f can't be traced so."""
        count = self.arity
        inputs = [*COORDINATES[:count], *map(variable, names)]

        def f(*args: Array) -> Array:
            open_params = dict(zip(names, args[count:], strict=True))
            return self.call({**self.params, **open_params}, *args[:count])

        result = _attempt(trace_numpy, f, inputs)
        if result is None and jax_is_loaded():
            result = _attempt(trace_jax, f, inputs)
        if result is not None and result.size not in ((2, 3) if self.is_path else (1,)):
            raise wrong_shape(result.shape, self.is_path)
        return None if result is None else list(result.flat)


def read_gradient(gradient: AnyFunction, reading: Reading, params: Params) -> list[Node]:
    """The partial derivatives that the user's own function gives."""
    params = accepted(gradient, params)
    count = 1 if reading.explicit else reading.dimensions
    try:
        call = caller(gradient, params, [f"coordinate {k}" for k in range(count)])
    except TypeError:
        raise TypeError(f"gradient must take the same {count} coordinate(s) as f") from None

    def read(f: AnyFunction) -> Node:
        return _real(UserFunction(replace(call, f=f), params).traced().results[0], "gradient")

    def component(axis: int, *args: Array, **named: object) -> Array:
        parts = gradient(*args, **named)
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


def _symbolic_choices(params: Params) -> list[tuple[str, ...]]:
    """Which parameters to leave open, most first. One that counts a loop must be a plain number."""
    numbers = tuple(name for name, value in params.items() if is_number(value))
    fractional = tuple(name for name in numbers if not isinstance(params[name], Integral))
    return list(dict.fromkeys([numbers, fractional, ()]))


def _attempt(trace: Callable[..., Tensor], f: AnyFunction, inputs: list[Node]) -> Tensor | None:
    try:
        return trace(f, inputs)
    except Unordered as error:
        raise TypeError(str(error)) from None
    except Exception:
        return None
