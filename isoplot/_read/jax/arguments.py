"""Parameters as the arguments of a jaxpr, so that new values of the same shapes need no trace."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._util.lazy import jax
from ..._util.types import Array, Params


class Arguments(NamedTuple):
    """The leaves of some parameters. The arrays of those named are open, and the rest built in."""

    names: tuple[str, ...]
    tree: Any
    leaves: list[Any]
    is_open: list[bool]

    @classmethod
    def of(cls, params: Params, names: tuple[str, ...]) -> "Arguments":
        found, tree = jax.tree.flatten_with_path(dict(params))
        is_open = [path[0].key in names and _is_array(leaf, len(path) == 1) for path, leaf in found]
        return cls(names, tree, [leaf for _, leaf in found], is_open)

    @property
    def arrays(self) -> list[Array]:
        return [leaf for leaf, is_open in zip(self.leaves, self.is_open, strict=True) if is_open]

    def params(self, arrays: Sequence[Array]) -> Params:
        """The parameters with other arrays in place of the open ones."""
        rest = iter(arrays)
        pairs = zip(self.leaves, self.is_open, strict=True)
        return self.tree.unflatten([next(rest) if is_open else leaf for leaf, is_open in pairs])

    def suits(self, earlier: "Arguments") -> bool:
        """Whether a jaxpr that was traced for the earlier arguments holds for these."""
        if (self.tree, self.is_open) != (earlier.tree, earlier.is_open):
            return False
        triples = zip(self.leaves, earlier.leaves, self.is_open, strict=True)
        return all(_kind(a) == _kind(b) if is_open else a is b for a, b, is_open in triples)


def holds_jax_arrays(value: object) -> bool:
    return any(isinstance(leaf, jax.Array) and leaf.ndim for leaf in jax.tree.leaves(value))


def _is_array(leaf: Any, is_alone: bool) -> bool:
    """Whether a leaf can be an argument. A whole number within a tree is more likely a setting."""
    if isinstance(leaf, jax.Array | np.ndarray | np.number):
        return isinstance(leaf, jax.Array) or leaf.dtype.kind in "biufc"
    return isinstance(leaf, float) or is_alone and type(leaf) is int


def _kind(array: Any) -> tuple[object, ...]:
    return jax.typeof(array).shape, jax.typeof(array).dtype
