"""What a GPU does around the compiled march, so that no ray is handled on the host."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..._util.types import Array


def has_accelerator() -> bool:
    import jax

    return bool(jax.default_backend() != "cpu")


@cache
def jitted(function: Callable[..., Any], *static: int) -> Any:
    """As `jax.jit`, which as a decorator would import JAX at once."""
    import jax

    return jax.jit(function, static_argnums=static)


def pixel_rays(count: int, first: int, height: int, width: int, start: float) -> Array:
    """One tile of (u, v, start), through a run of pixels. Those past the picture never start."""
    import jax.numpy as jnp

    row, column = jnp.divmod(first + jnp.arange(count), width)
    rows = column + 0.5, row + 0.5, jnp.where(row < height, start, jnp.inf)
    return jnp.stack(rows).astype(np.float32)[:, None]


def as_pixels(results: Sequence[Array], moved: float, scale: float) -> tuple[Array, Array, Array]:
    """A tile's depths and normals as a picture holds them, and which of its rays are left open."""
    import jax.numpy as jnp

    depth, *normal = (result[0] for result in results)
    is_open = jnp.isnan(normal[0]) & (depth < jnp.inf)
    return (depth.astype(float) + moved) * scale, jnp.stack(normal, -1), is_open
