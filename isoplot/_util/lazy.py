"""Libraries that are slow to import, and so are imported on first use."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


if TYPE_CHECKING:
    import jax
    import jax.numpy as jnp
    import shapely
    from scipy import interpolate, ndimage, spatial
else:
    jax, jnp, shapely = map(_LazyModule, ("jax", "jax.numpy", "shapely"))
    interpolate = _LazyModule("scipy.interpolate")
    ndimage, spatial = map(_LazyModule, ("scipy.ndimage", "scipy.spatial"))

__all__ = [
    "interpolate",
    "is_tracer",
    "jax",
    "jax_is_loaded",
    "jnp",
    "ndimage",
    "shapely",
    "spatial",
]


def jax_is_loaded() -> bool:
    return "jax" in sys.modules


def is_tracer(value: object) -> bool:
    """Whether a value stands for numbers that a JAX transformation has yet to give."""
    return jax_is_loaded() and isinstance(value, sys.modules["jax"].core.Tracer)
