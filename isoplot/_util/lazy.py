"""Libraries that are slow to import, and so are imported on first use."""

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
    from scipy import ndimage, spatial
else:
    jax, jnp, shapely = map(_LazyModule, ("jax", "jax.numpy", "shapely"))
    ndimage, spatial = map(_LazyModule, ("scipy.ndimage", "scipy.spatial"))

__all__ = ["jax", "jnp", "ndimage", "shapely", "spatial"]
