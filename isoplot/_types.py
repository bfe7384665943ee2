"""The type that every layer computes with."""

from typing import Any

Array = Any  # a NumPy or JAX array, or a scalar that broadcasts like one
