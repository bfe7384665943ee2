"""Reading jax.numpy code, from its jaxpr."""
