"""Trace NumPy code, by calling it on stand-ins that record what is done to them."""

from collections.abc import Callable
from typing import Any

from ..._graph.node import Node
from ..._util.arrays import quietly
from ..tensors import Tensor, limited_trace
from . import functions as numpy_functions  # noqa: F401  (it fills the table of what symbols can do)
from .symbol import Symbol, checked_arrays, tensor_of

__all__ = ["Symbol", "tensor_of", "trace_numpy"]


def trace_numpy(f: Callable[..., Any], inputs: list[Node]) -> Tensor:
    """What `f` returns for one point, as a tensor of scalars."""
    with limited_trace(), checked_arrays(), quietly():
        return tensor_of(f(*map(Symbol, inputs)))
