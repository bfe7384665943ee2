"""A graph made ready to run: values, gradients and bounds, on NumPy or XLA."""
