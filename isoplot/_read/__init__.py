"""The ways in: NumPy and JAX code, black boxes, SymPy and text, each read into a formula."""
