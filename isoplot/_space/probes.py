"""How a kernel reads f and loops over rays, so that one kernel serves both NumPy and JAX."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from operator import itemgetter
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .._field.function import Function
from .._types import Array
from .rays import Vectors
from .scene import Scene

State = TypeVar("State")
Fixed = TypeVar("Fixed")


class Numbers(NamedTuple):
    """What may change in a scene with no new compile."""

    centre: Array
    radius: Array
    steepness: Array  # the Lipschitz bound in box units, if there is one
    pitch: Array  # the width of a pixel in data units, which scales differences
    params: Mapping[str, Array]


class Probe(ABC):
    """f in box units. Its gradient is per box unit too."""

    xp: ModuleType

    def __init__(self, scene: Scene, numbers: Numbers) -> None:
        self.solid = scene.solid
        self.knows_steepness = scene.lipschitz is not None
        self.steepness = numbers.steepness
        self.float_type = scene.float_type
        self._function, self._pieces, self._numbers = scene.function, scene.pieces, numbers

    def value(self, point: Vectors) -> Array:
        return self._value(self._function, self._to_data(point))

    def piece(self, point: Vectors) -> Array:
        """A label that changes at the poles and jumps that f's formula shows."""
        return self._value(self._pieces, self._to_data(point))

    def value_and_gradient(self, point: Vectors, *, rough: bool = False) -> tuple[Array, Vectors]:
        """`rough` allows one-sided differences, which cost half as much as central ones."""
        f = self._function
        if rough and not f.slopes:
            f = replace(f, choice="forward")
        value, slopes = self._with_gradient(f, self._to_data(point), [self._numbers.pitch] * 3)
        return value, [slope * self._numbers.radius for slope in slopes]

    @abstractmethod
    def repeat(
        self,
        advance: Callable[[State, Fixed, Array], State],
        is_busy: Callable[[State, Fixed, Array], Array],
        state: State,
        fixed: Fixed,
    ) -> State:
        """Advance each ray's state while it is busy. Both functions also get the count of turns.

        `state` and `fixed` are nested tuples of arrays with one item a ray. A finished ray may
        be advanced further, so `advance` must keep its results.
        """

    def stored(self, arrays: State) -> State:
        """The same nested arrays, which a compiler is to compute once, not again at each use."""
        return arrays

    @abstractmethod
    def _value(self, f: Function, point: Vectors) -> Array: ...

    @abstractmethod
    def _with_gradient(self, f: Function, point: Vectors, pitch: Vectors) -> tuple[Array, Any]: ...

    def _to_data(self, point: Vectors) -> Vectors:
        return [self._numbers.centre[k] + self._numbers.radius * point[k] for k in range(3)]


class NumpyProbe(Probe):
    """For a function that JAX can't run. Finished rays are dropped at each turn."""

    xp = np

    def repeat(self, advance: Any, is_busy: Any, state: Any, fixed: Any) -> Any:
        result = _each_leaf(np.array, state)
        places, turn = np.arange(len(_leaves(state)[0])), 0
        while len(places):
            busy = is_busy(state, fixed, turn)
            if not busy.all():
                for whole, part in zip(_leaves(result), _leaves(state), strict=True):
                    whole[places[~busy]] = part[~busy]
                keep = itemgetter(np.flatnonzero(busy))
                places, state, fixed = _each_leaf(keep, (places, state, fixed))
            if len(places):
                state, turn = advance(state, fixed, turn), turn + 1
        return result

    def _value(self, f: Function, point: Vectors) -> Array:
        return f.values(point)

    def _with_gradient(self, f: Function, point: Vectors, pitch: Vectors) -> tuple[Array, Any]:
        return f.values_and_gradient(point, pitch)


class JaxProbe(Probe):
    """For tracing a kernel. A tile of rays goes on until the last of them finishes."""

    def __init__(self, scene: Scene, numbers: Numbers) -> None:
        import jax.numpy as jnp

        self.xp = jnp
        super().__init__(scene, numbers)

    def repeat(self, advance: Any, is_busy: Any, state: Any, fixed: Any) -> Any:
        from jax import lax

        return lax.while_loop(
            lambda carry: is_busy(carry[0], fixed, carry[1]).any(),
            lambda carry: (advance(carry[0], fixed, carry[1]), carry[1] + 1),
            (state, self.float_type(0)),
        )[0]

    def stored(self, arrays: Any) -> Any:
        from jax import lax

        # XLA fuses nothing across a branch, and can't know that this one is always taken.
        blanks = _each_leaf(self.xp.zeros_like, arrays)
        parts = lax.cond(self.steepness > 0, lambda: _leaves(arrays), lambda: _leaves(blanks))
        return _each_leaf(lambda _: parts.pop(0), arrays)

    def _value(self, f: Function, point: Vectors) -> Array:
        return f.emit(point, self._numbers.params).astype(self.float_type)

    def _with_gradient(self, f: Function, point: Vectors, pitch: Vectors) -> tuple[Array, Any]:
        value, slopes = f.emit_with_gradient(point, self._numbers.params, pitch)
        return value.astype(self.float_type), [slope.astype(self.float_type) for slope in slopes]


def _each_leaf(f: Callable[[Array], Array], tree: Any) -> Any:
    if not isinstance(tree, tuple | list):
        return f(tree)
    parts = [_each_leaf(f, part) for part in tree]
    return tree._make(parts) if hasattr(tree, "_make") else parts


def _leaves(tree: Any) -> list[Array]:
    if not isinstance(tree, tuple | list):
        return [tree]
    return [leaf for part in tree for leaf in _leaves(part)]
