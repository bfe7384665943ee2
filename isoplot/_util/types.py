"""The types that every layer computes with. The last axis always counts the items."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

Array = Any  # a NumPy or JAX array, or a scalar that broadcasts like one

Floats = NDArray[Any]  # float64 or float32
Mask = Array  # bools, or one that stands for all
Indices = NDArray[Any]  # integers
Points = NDArray[Any]  # (coordinates, n)
Segments = NDArray[Any]  # (2, coordinates, n): the starts, then the ends. A dot has no length.
Vectors = Sequence[Array] | Points  # one array for each coordinate; they broadcast together

AnyFunction = Callable[..., Any]
Sampler = Callable[[Array], Array]  # gives one value for each of some points
Params = Mapping[str, Any]  # the values of f's named parameters
Plottable = Any  # what users give as f: a callable, text, a SymPy expression, a shape or a wrapper
