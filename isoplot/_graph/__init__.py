"""The expression graph: operations, and their NumPy, JAX and interval forms."""
